//! What the tests share.

pub mod data;
pub mod gpu;
pub mod hills;
pub mod world;
