//! Plans the terrain: where the camera stands, which patches it sees, their shapes and their
//! drapes.
//!
//! A *patch* is a cell that is no larger on screen than its drape. What a patch is to look like
//! follows from the camera, and from tiles that the camera selects. Frames work towards that a
//! bounded step at a time, so the settled picture does not depend on what came before.

mod drapes;
mod grids;
mod morph;
mod patches;
mod query;
mod relief;
mod stance;
mod steer;

pub use drapes::DrapeLimits;
pub(super) use drapes::Drapes;
pub(super) use grids::{Grids, Surface};
pub(super) use morph::Morphs;
pub(super) use patches::Patches;
pub use query::Landscape;
pub(super) use relief::Relief;
pub(super) use stance::{Footing, Stance, ground_z};
