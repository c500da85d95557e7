//! Decides what a frame shows, as plain data: no Vulkan here, so frames are tested without a GPU.
//!
//! A scene is arranged once as a [`Program`]. Then, for each view and frame, `cover` finds the
//! visible cells, `tiles` finds the best tile for each and notes which are still wanted, and
//! `survey` has `sheet`, `terrain` and `solids` turn them into a [`FramePlan`].

mod atmosphere;
mod cover;
mod flat;
mod labels;
mod look;
mod meshes;
mod paint;
mod pick;
mod pictures;
mod plan;
mod planner;
mod program;
mod route;
mod scout;
mod sheet;
mod solids;
mod stack;
mod styling;
mod survey;
mod terrain;
mod tiles;

pub use labels::{ATLAS_PX, GlyphAtlas, GlyphUpload, LabelVertex, PlacedLabel};
pub use labels::{ImageUpload, MarkerId, Markers};
pub use pick::{Picked, PickedFeature};
pub use plan::{Canvas, FramePlan, Op, RIDGE_MASK, Style, UNIFORM_BYTES};
pub use planner::Planner;
pub use program::{Attribute, Input, Mode, Program, Technique};
pub use program::{Feed, Repertoire, Succession};
pub use scout::Scout;
pub use terrain::{DrapeLimits, Landscape};
pub use tiles::{Allowance, Cache, Handle, Readiness, TileCounts, Upload, UploadForm, Weight};
