//! Hands Hairpin's `tracing` events to the host.

use std::ffi::{c_char, c_void};
use std::fmt::{Debug, Write};
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use self::hairpin_log_level::*;
use super::arguments::choice;
use super::callback::Slot;
use super::status::{c_string, call, hairpin_status, misuse};

/// How serious a message is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum hairpin_log_level {
    /// Something has failed.
    HAIRPIN_LOG_ERROR = 0,
    /// Something was skipped, such as a damaged tile or a part of a style.
    HAIRPIN_LOG_WARNING = 1,
    /// Something of note.
    HAIRPIN_LOG_INFO = 2,
    /// Details.
    HAIRPIN_LOG_DEBUG = 3,
}

type Log = unsafe extern "C" fn(*mut c_void, hairpin_log_level, *const c_char);

/// Takes a message, which lasts until it returns.
pub type hairpin_log_callback = Option<
    unsafe extern "C" fn(user: *mut c_void, level: hairpin_log_level, message: *const c_char),
>;

static LOG: Slot<Log> = Slot::empty();
static LAST_LEVEL: AtomicI32 = AtomicI32::new(0);

struct ToHost;

impl<S: Subscriber> Layer<S> for ToHost {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = match *event.metadata().level() {
            Level::ERROR => HAIRPIN_LOG_ERROR,
            Level::WARN => HAIRPIN_LOG_WARNING,
            Level::INFO => HAIRPIN_LOG_INFO,
            _ => HAIRPIN_LOG_DEBUG,
        };
        if level as i32 > LAST_LEVEL.load(Ordering::Relaxed) {
            return;
        }
        let mut message = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => _ = write!(message, "{value:?}"),
            name => _ = write!(message, " {name}={value:?}"),
        });
        // SAFETY: the caller's promise.
        LOG.run(|log, user| unsafe { log(user, level, c_string(message).as_ptr()) });
    }
}

/// Other crates' events could hold an API key, which Hairpin's own mask.
fn is_message(metadata: &Metadata<'_>) -> bool {
    metadata.is_event()
        && *metadata.level() <= Level::DEBUG
        && metadata.target().starts_with("hairpin")
}

/// Becomes the process's subscriber, unless it has another.
pub(super) fn subscribe() -> bool {
    static IS_SUBSCRIBED: OnceLock<bool> = OnceLock::new();
    *IS_SUBSCRIBED.get_or_init(|| {
        let layers = tracing_subscriber::registry().with(ToHost.with_filter(filter_fn(is_message)));
        #[cfg(feature = "tracy")]
        let layers = layers.with(crate::tracy_layer());
        tracing::subscriber::set_global_default(layers).is_ok()
    })
}

/// Sends the messages of all engines, from errors down to `level`, to a callback. Without one,
/// Hairpin prints nothing. When this returns, the callback before is no longer running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_set_log(
    level: MaybeUninit<hairpin_log_level>,
    callback: hairpin_log_callback,
    user: *mut c_void,
) -> hairpin_status {
    call(|| {
        // SAFETY: the caller's promise.
        let level = unsafe { choice(level, "level") }?;
        if !subscribe() {
            return Err(misuse("the process has a `tracing` subscriber, which gets the messages"));
        }
        LAST_LEVEL.store(level as i32, Ordering::Relaxed);
        LOG.set(callback, user);
        Ok(())
    })
}
