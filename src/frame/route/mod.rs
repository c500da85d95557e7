//! Plans the route and the puck.
//!
//! `store` keeps the route's tiles for all views. For each frame, `spread` finds those that a view
//! wants and lays them on its ground, with the uniforms that `paint` and `arrows` work out.

mod arrows;
mod edition;
mod paint;
mod puck;
mod spread;
mod store;

pub(super) use puck::PlacedPuck;
pub(super) use spread::{RouteDraws, Spread};
pub use store::Routes;
