//! The tiles that all views share, and how a view finds the ones that it needs.

mod cache;
mod demand;
mod entry;
mod feeds;
mod holding;
mod pressure;
mod room;

pub use cache::{Cache, TileCounts, Upload};
pub use demand::Readiness;
pub(super) use demand::{Demand, Ground, Piece};
pub use entry::{Handle, UploadForm, Weight};
pub(super) use holding::{Holding, Wants};
pub use room::Allowance;
