//! What lies at a point of a view.

use glam::Vec2;

use super::{Engine, Error, ViewId};
use crate::frame::{MarkerId, Picked};

/// The point and the radius, if they make sense.
fn checked(px: [f64; 2], radius_px: f64) -> Result<(Vec2, f32), Error> {
    let (px, radius_px) = (Vec2::from(px.map(|px| px as f32)), radius_px as f32);
    let bad = Error::Usage("picking needs a finite point, and a radius of 0 to 100 px");
    (px.is_finite() && (0.0..=100.0).contains(&radius_px)).then_some((px, radius_px)).ok_or(bad)
}

impl Engine {
    /// The markers that a view's last frame showed within `radius_px` of a point, topmost first.
    /// Both are in logical pixels. This does not block.
    pub fn pick_markers(
        &self,
        view: ViewId,
        px: [f64; 2],
        radius_px: f64,
    ) -> Result<Vec<MarkerId>, Error> {
        let (px, radius_px) = checked(px, radius_px)?;
        let shown = self.shown(view)?.planner.markers_at(px, radius_px);
        Ok(shown.filter(|&id| self.markers.find(id).is_some()).collect())
    }

    /// The same for markers, labels and the map's features, each once for every renderer that
    /// draws it there.
    ///
    /// Tiles keep no properties, so this blocks while it reads and decodes again the few under the
    /// point. It fails if one of them cannot be had at the first attempt.
    ///
    /// ```no_run
    /// # fn tapped(engine: &hairpin::Engine, view: hairpin::ViewId) -> Result<(), hairpin::Error> {
    /// for picked in engine.pick(view, [640.0, 360.0], 12.0)? {
    ///     if let Some(name) = picked.feature().and_then(|it| it.properties.get("name")) {
    ///         println!("{name}");
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    pub fn pick(&self, view: ViewId, px: [f64; 2], radius_px: f64) -> Result<Vec<Picked>, Error> {
        let network = self.settings.network.settings();
        let limit = network.timeout.saturating_add(network.patience);
        let act = self.shown(view)?;
        let features = act.planner.features_at(
            (&act.program, &self.cache),
            checked(px, radius_px)?,
            &|key, supply| self.pipeline.read(key, supply, limit),
        )?;
        let markers = self.pick_markers(view, px, radius_px)?;
        Ok(markers.into_iter().map(Picked::Marker).chain(features).collect())
    }
}
