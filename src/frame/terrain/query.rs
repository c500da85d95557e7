//! Answers questions about the surface that a view draws.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::morph::{Morphs, height_m};
use super::stance::Stance;
use crate::frame::cover::FAR;
use crate::frame::tiles::Demand;
use crate::geo::{LonLat, Projection, TileId};

/// A view's camera, over the ground of its last frame. Where that frame drew nothing, the ground is
/// the finest elevation in the cache.
pub struct Landscape<'a> {
    pub(in crate::frame) stance: Stance,
    pub(in crate::frame) morphs: &'a Morphs,
    pub(in crate::frame) demand: Demand<'a>,
}

impl Landscape<'_> {
    /// The true height of the ground, if its elevation is loaded.
    pub fn ground_height_m(&self, position: LonLat) -> Option<f64> {
        self.height_m(position.to_world())
    }

    fn height_m(&self, at: DVec2) -> Option<f64> {
        let source = self.stance.source.filter(|_| at.is_finite())?;
        // A flat map's grids are as coarse as can be, and say nothing of the heights.
        let drawn =
            self.morphs.height_m(at, self.stance.center_m).filter(|_| self.stance.relief > 0.0);
        drawn.or_else(|| {
            Some(height_m(
                &self.demand.cached_ground(source, TileId::containing(at, TileId::MAX_ZOOM))?,
                at,
                1,
            ))
        })
    }

    pub(in crate::frame) fn on_ground(&self, at: DVec2) -> DVec3 {
        at.extend(self.height_m(at).unwrap_or(0.0) * self.stance.z_per_metre())
    }

    /// Where a point of the ground appears, on the copy of the world that is nearest to the centre.
    pub fn ground_to_screen(&self, position: LonLat, center: LonLat) -> Option<DVec2> {
        let (at, center_x) = (position.to_world(), center.to_world().x.rem_euclid(1.0));
        self.stance.projection.project(self.on_ground(at.with_x(at.x - (at.x - center_x).round())))
    }

    /// The first ground along a pixel's ray.
    pub fn screen_to_ground(&self, px: DVec2) -> Option<LonLat> {
        let projection = &self.stance.projection;
        let hit = (projection.eye() + projection.ray(px) * self.depth_at(px)?).xy();
        (0.0..=1.0).contains(&hit.y).then(|| LonLat::from_world(hit.with_x(hit.x.rem_euclid(1.0))))
    }

    /// The depth of that ground.
    pub(in crate::frame) fn depth_at(&self, px: DVec2) -> Option<f64> {
        let (eye, ray) = (self.stance.projection.eye(), self.stance.projection.ray(px));
        let depth = if self.stance.relief > 0.0 { self.march(eye, ray)? } else { -eye.z / ray.z };
        (depth > 0.0).then_some(depth)
    }

    fn march(&self, eye: DVec3, ray: DVec3) -> Option<f64> {
        let gap = |depth: f64| (eye + ray * depth).z - self.on_ground((eye + ray * depth).xy()).z;
        // No ground rises faster than this towards the ray, except in cliffs that the least step
        // finds.
        let closing = ray.length() * (1.0 + 3.0 * self.stance.relief);
        let (mut above, mut below) = (Projection::NEAR, Projection::NEAR);
        while gap(below) > 0.0 {
            (above, below) = (below, below + (gap(below) / closing).max(5e-4 * below));
            if below > 100.0 * FAR {
                return None;
            }
        }
        for _ in 0..24 {
            let middle = above.midpoint(below);
            *if gap(middle) > 0.0 { &mut above } else { &mut below } = middle;
        }
        Some(below)
    }
}
