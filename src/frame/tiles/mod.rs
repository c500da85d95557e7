//! The tiles that all views share, and how a view finds the ones that it needs.

mod cache;
mod demand;
mod feeds;

pub use cache::{Cache, Handle, TileCounts, Upload, UploadForm};
pub(super) use demand::{Demand, Ground, Piece};
