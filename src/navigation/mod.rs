//! Where the car is and where each view looks, at any time on the host's clock.
//!
//! [`Motion`] makes smooth movement of the host's fixes, and belongs to the engine. A [`Rig`] moves
//! the camera of one view. Neither knows of tiles: the ground comes as a [`Ground`] function.

mod course;
mod fix;
mod flight;
mod follow;
mod framing;
mod glide;
mod lookahead;
mod motion;
mod overview;
mod rig;

use glam::DVec2;

pub use fix::Fix;
pub use follow::Follow;
pub use framing::Padding;
pub use lookahead::Lookahead;
pub use motion::Motion;
pub use overview::Overview;
pub use rig::Rig;

use crate::geo::Camera;

/// The height of the ground at a world position, in world units and as a camera would show it.
/// `None` while it is on its way.
pub type Ground<'a> = dyn FnMut(&Camera, DVec2) -> Option<f64> + 'a;

/// The angle that points the same way as `degrees`, and is nearest to `near`.
fn unwound(degrees: f64, near: f64) -> f64 {
    degrees + 360.0 * ((near - degrees) / 360.0).round()
}

/// The short way from one world position to another.
fn way(from: DVec2, to: DVec2) -> DVec2 {
    let way = to - from;
    way.with_x(way.x - way.x.round())
}

/// The unit vector of a compass direction.
fn direction(heading: f64) -> DVec2 {
    let (east, north) = heading.to_radians().sin_cos();
    DVec2::new(east, -north)
}

/// The compass direction of a vector.
fn heading_of(way: DVec2) -> f64 {
    way.x.atan2(-way.y).to_degrees()
}
