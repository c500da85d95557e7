//! Chooses the labels that a frame shows, and turns them into quads.
//!
//! Labels are no part of the draped sheet. Each is projected on the CPU, at the height of the
//! ground under it, and competes for room in the picture. A view keeps the labels that it shows
//! from frame to frame, whatever becomes of their tiles: see `placement`.

mod atlas;
mod axes;
mod collision;
mod draw;
mod icon;
mod ink;
mod layout;
mod markers;
mod path;
mod placement;
mod quads;
mod room;
mod round;
mod sight;
mod source;
mod spots;
mod stops;
mod twins;

pub use atlas::{ATLAS_PX, GlyphAtlas, GlyphUpload};
pub(super) use draw::Lettered;
pub(super) use ink::slots;
pub use markers::{ImageUpload, MarkerId, Markers};
pub(super) use placement::Board;
pub use placement::PlacedLabel;
pub use quads::LabelVertex;
pub(super) use round::Supply;
pub(super) use sight::Sight;
pub(super) use source::LabelSource;
