//! Checks what C passes. Each error names the argument.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::time::Duration;

use bytemuck::CheckedBitPattern;

use super::status::{Result, misuse};

/// A C string, or null.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> From<&'a CStr> for Text<'a> {
    fn from(text: &'a CStr) -> Self {
        Self(text.as_ptr(), PhantomData)
    }
}

impl<'a> Text<'a> {
    /// The string, unless it is null.
    pub fn as_c_str(self) -> Option<&'a CStr> {
        // SAFETY: it was made from a `CStr`, or under the caller's promise.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    pub(super) fn optional(self, name: &str) -> Result<Option<&'a str>> {
        let text = self.as_c_str().map(CStr::to_str).transpose();
        text.map_err(|_| misuse(format!("`{name}` is not UTF-8")))
    }

    pub(super) fn required(self, name: &str) -> Result<&'a str> {
        required(self.optional(name)?, name)
    }
}

pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| misuse(format!("`{name}` is null")))
}

/// Hands a result to C.
pub(super) fn give<T>(out: Option<&mut T>, value: T) -> Result {
    required(out, "out").map(|out| *out = value)
}

/// Hands C a result that there may not be.
pub(super) fn give_any<T: Default>(
    out: Option<&mut T>,
    found: Option<&mut bool>,
    value: Option<T>,
) -> Result {
    *required(found, "found")? = value.is_some();
    give(out, value.unwrap_or_default())
}

/// Hands C bytes in a buffer that it provides, or only their number.
pub(super) unsafe fn give_bytes(out: *mut u8, size: Option<&mut usize>, bytes: &[u8]) -> Result {
    let room = std::mem::replace(required(size, "size")?, bytes.len());
    if out.is_null() {
        return Ok(());
    }
    if room < bytes.len() {
        return Err(misuse(format!("`size` is {room}, but {} bytes are needed", bytes.len())));
    }
    // SAFETY: the caller's promise, for as many bytes as it has said.
    unsafe { out.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    Ok(())
}

pub(super) fn finite<T: Copy + Into<f64>, const N: usize>(
    values: [T; N],
    name: &str,
) -> Result<[T; N]> {
    let are_finite = values.iter().all(|&value| value.into().is_finite());
    are_finite.then_some(values).ok_or_else(|| misuse(format!("`{name}` is not finite")))
}

/// The limit leaves room for Unix time, and keeps sums of times from overflowing.
pub(super) fn seconds(value: f64, name: &str) -> Result<Duration> {
    match value {
        0.0..=1e10 => Ok(Duration::from_secs_f64(value)),
        _ => Err(misuse(format!("`{name}` is {value}, but must be from 0 to 1e10 seconds"))),
    }
}

/// An enum, to which C may have given any value.
pub(super) unsafe fn choice<T>(value: MaybeUninit<T>, name: &str) -> Result<T>
where
    T: CheckedBitPattern<Bits: Display>,
{
    // SAFETY: the caller has set it, and any bits are an integer.
    let number = unsafe { value.as_ptr().cast::<T::Bits>().read() };
    if !T::is_valid_bit_pattern(&number) {
        return Err(misuse(format!("`{name}` is {number}, which its enum does not have")));
    }
    // SAFETY: it has just been checked.
    Ok(unsafe { value.assume_init() })
}

/// An array, which may be null if it is empty.
pub(super) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(misuse(format!("`{name}` is null"))),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(misuse(format!("`{name}` cannot have {count} items")))
        }
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

fn check_size<T>(size: usize, name: &str) -> Result {
    let expected = size_of::<T>();
    let wrong = || misuse(format!("the `struct_size` of `{name}` is {size}, and not {expected}"));
    (size == expected).then_some(()).ok_or_else(wrong)
}

/// A struct that starts with its size. No more of it is touched until that is known to be right.
pub(super) unsafe fn versioned<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the caller's promise, for the first member.
    check_size::<T>(*required(unsafe { pointer.cast::<usize>().as_ref() }, name)?, name)?;
    // SAFETY: and so for all.
    Ok(unsafe { &*pointer })
}

/// [`versioned`], where null stands for the defaults.
pub(super) unsafe fn versioned_or_null<'a, T>(
    pointer: *const T,
    name: &str,
) -> Result<Option<&'a T>> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { versioned(pointer, name) }).transpose()
}

/// [`versioned`], for a struct that Hairpin fills.
pub(super) unsafe fn versioned_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: the caller's promise, and the check of the size.
    unsafe { versioned(pointer, name).map(|_| &mut *pointer) }
}

/// Writes a versioned struct's defaults over memory that may hold anything.
pub(super) unsafe fn initialize<T>(out: *mut T, struct_size: usize, defaults: T) -> Result {
    check_size::<T>(struct_size, "out")?;
    let out = required(std::ptr::NonNull::new(out), "out")?;
    // SAFETY: the caller's promise, and the check of the size.
    unsafe { out.write(defaults) };
    Ok(())
}
