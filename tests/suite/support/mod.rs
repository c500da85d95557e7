//! What the tests share.

pub mod car;
pub mod data;
pub mod gpu;
pub mod hills;
pub mod online;
pub mod profiled;
pub mod routes;
pub mod server;
pub mod style;
pub mod text;
pub mod world;
