//! Coordinates, tile ids and the camera.
//!
//! *World* coordinates are Web Mercator in `f64`, scaled so that the world is the unit square:
//! x runs east, y south, and z up in the same unit. *Tile* coordinates are `f32` and run from 0 to
//! [`TILE_EXTENT`] across one tile. World positions never reach the GPU, because an `f32` steps by
//! 2 m at the world's edge.

mod camera;
mod clip;
mod edges;
mod isolines;
mod mercator;
mod projection;
mod rect;
mod tile_id;
mod track;

pub(crate) use camera::check_range;
pub use camera::{Aim, Camera, CameraError, Viewport};
pub use clip::Clipper;
pub use edges::{edges, nearest_point, nearest_share, passes_east_of};
pub use isolines::Isolines;
pub use mercator::{Bounds, EQUATOR_M, LonLat, world_per_metre, world_size_px};
pub use projection::Projection;
pub use rect::{Rect, signed_area};
pub use tile_id::{Cell, TILE_EXTENT, TileId};
pub use track::{Pose, Track, TrackError};
