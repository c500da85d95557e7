//! Makes a motion in the picture into a move of a view's camera.

use glam::DVec2;

use super::motion::{Change, Motion};
use crate::geo::{Camera, LonLat};
use crate::map::{Engine, Error, ViewId};

/// The eye's height and the ground's follow the camera, so a drag may need correcting.
const MAX_ROUNDS: usize = 16;
const EXACT_PX: f64 = 0.01;
/// Ground that cannot be brought nearer to the pointer than this is let go.
const SLIPPED_PX: f64 = 4.0;

pub(super) struct Steered<'a> {
    pub(super) engine: &'a mut Engine,
    pub(super) view: ViewId,
}

impl Steered<'_> {
    /// Returns the ground that is held afterwards: `held`, or else what was at the pivot.
    pub(super) fn follow(
        &mut self,
        motion: Motion,
        held: Option<LonLat>,
    ) -> Result<Option<LonLat>, Error> {
        let (Change { pan_px, zoom, bearing, pitch }, view) = (motion.change, self.view);
        let (landscape, mut camera) = (self.engine.landscape(view)?, self.engine.camera(view)?);
        let held = held.or_else(|| landscape.screen_to_ground(motion.pivot_px?));
        if zoom != 0.0 {
            let zoom = (camera.zoom + zoom).clamp(0.0, Camera::MAX_ZOOM);
            let nearer =
                motion.pivot_px.and_then(|px| landscape.approach(&camera, px, zoom - camera.zoom));
            camera = nearer.unwrap_or(Camera { zoom, ..camera });
        }
        camera.bearing = (camera.bearing + bearing).rem_euclid(360.0);
        camera.pitch = (camera.pitch + pitch).clamp(0.0, Camera::MAX_PITCH);
        self.engine.set_camera(view, camera)?;

        let Some(pivot_px) = motion.pivot_px else { return Ok(None) };
        if let Some(position) = held
            && let Some(is_held) = self.drag(position, pivot_px + pan_px)?
        {
            return Ok(held.filter(|_| is_held));
        }
        // The sky and the horizon give no hold, so the centre stands in.
        if let Some(center_px) = self.engine.landscape(view)?.center_px(&camera) {
            self.drag(camera.center, center_px + pan_px)?;
        }
        Ok(None)
    }

    /// Returns whether the ground got there, or `None` if it gives no hold and nothing has moved.
    fn drag(&mut self, position: LonLat, px: DVec2) -> Result<Option<bool>, Error> {
        let step = |steered: &Self, share| {
            let camera = steered.engine.camera(steered.view)?;
            Ok::<_, Error>(
                steered.engine.landscape(steered.view)?.drag(&camera, position, px, share),
            )
        };
        let Some(first) = step(self, 1.0)? else { return Ok(None) };
        let (mut best, mut best_px, mut share) = (first, self.miss_px(first, position, px)?, 1.0);
        for _ in 0..MAX_ROUNDS {
            if best_px < EXACT_PX {
                break;
            }
            let Some(next) = step(self, share)? else { break };
            match self.miss_px(next, position, px)? {
                miss_px if miss_px < best_px => (best, best_px) = (next, miss_px),
                _ => share /= 2.0,
            }
            self.engine.set_camera(self.view, best)?;
        }
        let is_held = best_px < SLIPPED_PX;
        self.engine.set_camera(self.view, if is_held { best } else { first })?;
        Ok(Some(is_held))
    }

    /// Sets the camera, and measures how far from `px` it shows the ground.
    fn miss_px(&mut self, camera: Camera, position: LonLat, px: DVec2) -> Result<f64, Error> {
        self.engine.set_camera(self.view, camera)?;
        let shown = self.engine.ground_to_screen(self.view, position)?;
        Ok(shown.map_or(f64::INFINITY, |shown| px.distance(shown.into())))
    }
}
