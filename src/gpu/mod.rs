//! The Vulkan back end: carries out a [`FramePlan`](crate::frame::FramePlan) in the host's command
//! buffer and image.
//!
//! It needs Vulkan 1.1 and no optional feature. It never submits and never waits. Every object is
//! an owned value that, when dropped, retires until the frames that may use it have completed.

#![allow(unsafe_code)]

mod arena;
mod backend;
mod barrier;
mod commands;
mod compose;
mod context;
mod descriptors;
mod drape;
mod draw;
mod error;
mod glyphs;
mod grids;
mod handover;
mod memory;
mod pipeline;
mod pipeline_cache;
mod pipelines;
mod record;
mod render_pass;
mod resident;
mod slicer;
#[cfg(feature = "tracy")]
mod stopwatch;
mod textures;

pub use backend::{Backend, GpuLimits};
#[cfg(feature = "window")]
pub(crate) use barrier::{Use, transition};
pub use commands::DrawCounts;
pub use context::{Context, Owned};
pub use drape::Drapes;
pub(crate) use error::During;
pub use error::GpuError;
pub use handover::{Completed, Frame, HostDevice, Target, TargetUse};
#[cfg(feature = "window")]
pub(crate) use memory::view;
pub use memory::{Buffer, Image, ImageSpec};
pub use record::{Sitting, ViewImages};
