//! The C API, on the public Rust API alone. cbindgen makes `include/hairpin.h` of it, in the order
//! of the modules below, so its comments are written for C.
//!
//! A pointer to one value is an `Option` of a reference, and a string is a [`Text`], so only arrays,
//! enums, versioned structs and Vulkan's handles need `unsafe`. *The caller's promise* is that of
//! the header's first comment: a pointer that is not null is valid for what its type says.

#![allow(unsafe_code, non_camel_case_types)]
#![allow(clippy::missing_safety_doc, reason = "the caller's promise is the same for all")]

mod arguments;
mod callback;
mod draft;
mod ids;

mod status;

mod values;

mod log;

mod network;

mod provider;

mod source;

mod scene;

mod settings;

mod engine;

mod view;

mod vulkan;

mod pace;

mod gestures;

mod camera;

mod route;

mod position;

mod terrain;

mod image;

mod marker;

mod pick;

mod stats;

pub use arguments::Text;
pub use {camera::*, position::*, route::*};
pub use {
    engine::*, gestures::*, image::*, log::*, marker::*, network::*, pace::*, pick::*, provider::*,
    scene::*, settings::*,
};
pub use {source::*, stats::*, status::*, terrain::*, values::*, view::*, vulkan::*};
