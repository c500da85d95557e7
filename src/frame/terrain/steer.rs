//! Finds the camera that has a point of the ground at a point of the picture.
//!
//! These move the eye, and then look for the ground ahead of it to be the new centre. So the picture
//! moves evenly over hills, and on terrain the zoom follows the distance to that ground.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Landscape;
use crate::geo::{Camera, LonLat};

/// Nearer to the horizon than this sine, or deeper than this, a pixel covers too much ground to
/// drag by.
const MIN_SLANT: f64 = 0.05;
const MAX_DEPTH: f64 = 12.0;
/// The new centre is looked for in steps of this factor, up to 16 times as near or as far.
const SEARCH_STEP: f64 = 1.02;
const SEARCH_STEPS: i32 = 140;

impl Landscape<'_> {
    /// Where the camera's centre is in the picture.
    pub fn center_px(&self, camera: &Camera) -> Option<DVec2> {
        self.stance.projection.project(self.center(camera))
    }

    /// The camera, moved straight towards the ground at `px` until that looks `levels` of zoom
    /// larger. `None` for the sky.
    pub fn approach(&self, camera: &Camera, px: DVec2, levels: f64) -> Option<Camera> {
        let depth = self.depth_at(px).filter(|&depth| depth < MAX_DEPTH)?;
        let way = self.stance.projection.ray(px) * depth;
        Some(self.with_eye_moved(camera, way * (1.0 - (-levels).exp2()), levels))
    }

    /// The camera, moved on the level by a share of the way that brings `position` to `px`.
    /// `None` if that is too near to the horizon.
    pub fn drag(&self, camera: &Camera, position: LonLat, px: DVec2, share: f64) -> Option<Camera> {
        let (eye, ray) = (self.stance.projection.eye(), self.stance.projection.ray(px));
        let held = self.on_ground(position.to_world());
        let depth = (held.z - eye.z) / ray.z;
        let shift = held.xy() - (eye + ray * depth).xy();
        // To the nearest copy of the world.
        let shift = DVec3::new(shift.x - shift.x.round(), shift.y, 0.0);
        let is_sound = ray.normalize().z.abs() > MIN_SLANT && depth > 0.0 && depth < MAX_DEPTH;
        is_sound.then(|| self.with_eye_moved(camera, shift * share, 0.0))
    }

    fn center(&self, camera: &Camera) -> DVec3 {
        let center = camera.center.to_world();
        DVec3::new(center.x.rem_euclid(1.0), center.y, self.stance.center_z())
    }

    /// Over flat ground, the shift must change the zoom by `levels`.
    fn with_eye_moved(&self, camera: &Camera, shift: DVec3, levels: f64) -> Camera {
        let (eye, center) = (self.stance.projection.eye(), self.center(camera));
        let ahead = |depth: f64| eye + shift + (center - eye) * depth;
        // The camera stands on finer heights than are drawn.
        let excess = center.z - self.on_ground(center.xy()).z;
        let is_above = |depth| ahead(depth).z > self.on_ground(ahead(depth).xy()).z + excess;
        let flat = (-levels).exp2();
        // An eye that a mountain has lifted would drop back if the centre came nearer.
        let is_lifted = (eye - center).normalize().z > camera.pitch.to_radians().cos() + 1e-6;
        let found = (self.stance.relief > 0.0 && !is_lifted).then(|| crossing(flat, is_above));
        let depth = found.flatten().unwrap_or(flat);
        let at = ahead(depth);
        Camera {
            center: LonLat::from_world(DVec2::new(at.x.rem_euclid(1.0), at.y.clamp(0.0, 1.0))),
            zoom: (camera.zoom + levels + (flat / depth).log2()).clamp(0.0, Camera::MAX_ZOOM),
            ..*camera
        }
    }
}

/// The depth next to `start` at which a ray enters the ground.
fn crossing(start: f64, is_above: impl Fn(f64) -> bool) -> Option<f64> {
    let starts_above = is_above(start);
    let factor = if starts_above { SEARCH_STEP } else { SEARCH_STEP.recip() };
    let mut depths = (1..=SEARCH_STEPS).map(|steps| start * factor.powi(steps));
    let mut past = depths.find(|&depth| is_above(depth) != starts_above)?;
    let mut short = past / factor;
    for _ in 0..24 {
        let middle = short.midpoint(past);
        *if is_above(middle) == starts_above { &mut short } else { &mut past } = middle;
    }
    Some(short)
}
