//! The scene: which data to read and how to draw it.
//!
//! There is one model. [`Scene::load`] fills it from a TOML file, and the builder methods fill it
//! from Rust. Both are checked by [`Scene::validate`].

mod color;
mod error;
mod file;
pub mod filter;
mod model;
mod renderer;
mod source;
mod validate;
mod width;

pub use color::Color;
pub use error::{ParseError, SceneError};
pub use file::Override;
pub use filter::Filter;
pub use model::{PartialCamera, Scene, Terrain};
pub use renderer::{Cap, Join, Material, Renderer, Shape, Stroke};
pub use source::{Encoding, Source};
pub use width::{Length, Width};
