//! What `build.rs` makes of `shaders/`: each entry point as SPIR-V, each struct that they read as a
//! Rust twin with the same offsets, and the WGSL that users' shaders are joined with.

use std::borrow::Cow;
use std::ffi::CStr;

/// One entry point, compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name in the module.
    pub name: Cow<'static, CStr>,
    /// The module, as SPIR-V. Only those of built-in shaders are borrowed.
    pub words: Cow<'static, [u32]>,
}

impl Entry {
    const fn built_in(name: &'static CStr, words: &'static [u32]) -> Self {
        Self { name: Cow::Borrowed(name), words: Cow::Borrowed(words) }
    }
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
