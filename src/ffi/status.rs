//! How a call ends: a status, a message for its thread, and never a panic.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::hairpin_status::*;
use super::callback;
use crate::{Error, GpuError, SceneError};

/// How a call ended. Unless it is `HAIRPIN_OK`, `hairpin_last_error` gives the cause.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum hairpin_status {
    /// It succeeded.
    HAIRPIN_OK = 0,
    /// An argument is null, not finite, out of range or stale, or the call is not allowed now.
    HAIRPIN_ERROR_USAGE = 1,
    /// A scene, settings, a route or an image cannot be read, or has a mistake.
    HAIRPIN_ERROR_INPUT = 2,
    /// A source cannot be opened or reached.
    HAIRPIN_ERROR_SOURCE = 3,
    /// Vulkan failed, or the device or the target is not one that Hairpin can draw with.
    HAIRPIN_ERROR_GPU = 4,
    /// The device was lost. Detach the engine, and attach it to a new device.
    HAIRPIN_ERROR_DEVICE_LOST = 5,
    /// Vulkan is out of memory, or the cap is too low for the views. Free some, or trim the engine, and try again.
    HAIRPIN_ERROR_OUT_OF_MEMORY = 6,
    /// A bug in Hairpin, or its threads cannot run. Destroy the engine.
    HAIRPIN_ERROR_INTERNAL = 7,
}

/// A status other than success, and its message.
pub(super) struct Failure(pub(super) hairpin_status, pub(super) String);

pub(super) type Result<T = ()> = std::result::Result<T, Failure>;

pub(super) fn misuse(message: impl ToString) -> Failure {
    Failure(HAIRPIN_ERROR_USAGE, message.to_string())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Camera(_) | Error::Usage(_) => HAIRPIN_ERROR_USAGE,
            Error::Source(_) => HAIRPIN_ERROR_SOURCE,
            Error::Gpu(GpuError::DeviceLost) => HAIRPIN_ERROR_DEVICE_LOST,
            Error::Gpu(GpuError::OutOfMemory { .. }) => HAIRPIN_ERROR_OUT_OF_MEMORY,
            Error::Gpu(_) => HAIRPIN_ERROR_GPU,
            Error::Threads(_) => HAIRPIN_ERROR_INTERNAL,
            _ => HAIRPIN_ERROR_INPUT,
        };
        Self(status, error.to_string())
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        Error::from(error).into()
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Text for C, which would take a zero byte for its end.
pub(super) fn c_string(text: impl ToString) -> CString {
    CString::new(text.to_string().replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Runs the body of a function that a callback may call too.
pub(super) fn reentrant_call(body: impl FnOnce() -> Result) -> hairpin_status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Failure(HAIRPIN_ERROR_INTERNAL, format!("a bug in Hairpin: {cause}")))
    });
    let Err(Failure(status, message)) = outcome else { return HAIRPIN_OK };
    // The thread's storage is gone if the host calls from a destructor of its own.
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(message)));
    status
}

/// Runs the body of a function. From a callback it could wait for itself, so there it is refused.
pub(super) fn call(body: impl FnOnce() -> Result) -> hairpin_status {
    reentrant_call(|| match callback::is_running() {
        true => Err(misuse("a callback may not call Hairpin; hand the work to another thread")),
        false => body(),
    })
}

/// Runs a constructor. It leaves null if it fails, so that its result can always be destroyed.
pub(super) fn create<T>(
    out: Option<&mut *mut T>,
    make: impl FnOnce() -> Result<T>,
) -> hairpin_status {
    let Some(out) = out else { return call(|| Err(misuse("`out` is null"))) };
    *out = std::ptr::null_mut();
    call(|| make().map(|made| *out = Box::into_raw(made.into())))
}

/// Runs a destructor.
pub(super) fn destroy<T>(handle: Option<Box<T>>) {
    _ = reentrant_call(|| {
        drop(handle);
        Ok(())
    });
}

/// Why this thread's last failed call failed. It is never null, and lasts until another fails.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
