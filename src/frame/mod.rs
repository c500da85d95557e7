//! Decides what a frame shows, as plain data: no Vulkan here, so frames are tested without a GPU.
//!
//! For each view, `cover` finds the visible cells, `demand` finds the best tile in the [`Cache`]
//! for each and notes which are still wanted, and `flat` or `terrain` turns them into a
//! [`FramePlan`].

mod cache;
mod cover;
mod demand;
mod drapes;
mod flat;
mod plan;
mod planner;
mod program;
mod sheet;
mod terrain;

pub use cache::{Cache, Handle, TileCounts, Upload};
pub use plan::{Draw, FramePlan, Op, Paint, Patch, Primitive, Sheet, Surface};
pub use planner::{DrapeLimits, Planner};
pub use program::Program;
