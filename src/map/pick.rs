//! What lies at a point of a view.

use glam::Vec2;

use super::{Engine, Error, ViewId};
use crate::frame::MarkerId;

/// The point and the radius, if they make sense.
fn checked(px: [f64; 2], radius_px: f64) -> Result<(Vec2, f32), Error> {
    let (px, radius_px) = (Vec2::from(px.map(|px| px as f32)), radius_px as f32);
    let bad = Error::Usage("picking needs a finite point, and a radius of 0 to 100 px");
    (px.is_finite() && (0.0..=100.0).contains(&radius_px)).then_some((px, radius_px)).ok_or(bad)
}

impl Engine {
    /// The markers that a view's last frame showed within `radius_px` of a point, topmost first.
    /// Both are in logical pixels.
    pub fn pick_markers(
        &self,
        view: ViewId,
        px: [f64; 2],
        radius_px: f64,
    ) -> Result<Vec<MarkerId>, Error> {
        let (px, radius_px) = checked(px, radius_px)?;
        let shown = self.planner(view)?.markers_at(px, radius_px);
        Ok(shown.filter(|&id| self.markers.find(id).is_some()).collect())
    }
}
