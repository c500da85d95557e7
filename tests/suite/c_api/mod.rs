//! The C API, called from Rust and from an installed library.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]
#![allow(clippy::undocumented_unsafe_blocks, reason = "these tests are the API's caller")]

mod arguments;
#[path = "../../../examples/guest/canvas.rs"]
mod canvas;
mod host;
mod installed;
mod lifetime;
mod navigation;
mod scenes;
mod views;
