//! A disc in the picture, and what it covers of the ground and of the air above.

use glam::{DMat2, DMat3, DVec2, DVec3, Vec2, Vec3Swizzles};

use crate::frame::atmosphere::Fog;
use crate::frame::terrain::Landscape;
use crate::geo::{Projection, Rect, nearest_share};

/// Where the ground is seen edge-on, a finger covers no more of it than so many times its size.
const LONGEST_SMEAR: f64 = 8.0;
/// What the fog leaves less of cannot be picked.
const FAINTEST: f32 = 0.05;
/// The ground hides only what is this much further away, as it does for circles in `circle.wgsl`.
const DEPTH_SLACK: f64 = 1.1;

/// The ground under a finger, in world units.
pub(super) struct Print {
    pub(super) center: DVec3,
    /// From the unit disc to the ellipse that is covered, transposed.
    spread: DMat2,
    /// No part of it is further from the centre.
    pub(super) radius: f64,
}

impl Print {
    /// How far it extends in a direction of length 1.
    pub(super) fn reach(&self, direction: DVec2) -> f64 {
        (self.spread * direction).length().min(self.radius)
    }
}

pub(super) struct Finger<'a> {
    pub(super) landscape: &'a Landscape<'a>,
    pub(super) eye: DVec3,
    /// From the eye to what lies under its centre at depth 1.
    pub(super) ray: DVec3,
    /// `None` if its centre is on the sky.
    pub(super) print: Option<Print>,
    px: Vec2,
    radius_px: f32,
    to_pixels: DMat3,
}

impl<'a> Finger<'a> {
    pub(super) fn new(
        landscape: &'a Landscape<'a>,
        px: Vec2,
        radius_px: f32,
        world_px: f64,
    ) -> Self {
        let projection = &landscape.stance.projection;
        let (eye, ray) = (projection.eye(), projection.ray(px.as_dvec2()));
        let print = |depth: f64| {
            let (center, step) = (landscape.on_ground((eye + ray * depth).xy()), depth / world_px);
            let moved = |axis: DVec2| {
                let there = projection.project(landscape.on_ground(center.xy() + axis * step))?;
                Some((there - projection.project(center)?) / step)
            };
            let to_px = DMat2::from_cols(moved(DVec2::X)?, moved(DVec2::Y)?);
            let spread = to_px.inverse().transpose() * f64::from(radius_px);
            Some(Print { center, spread, radius: LONGEST_SMEAR * f64::from(radius_px) * step })
        };
        let print = landscape.depth_at(px.as_dvec2()).and_then(print);
        Self { landscape, eye, ray, print, px, radius_px, to_pixels: projection.to_pixels() }
    }

    /// The box around it in normalised device coordinates.
    pub(super) fn window(&self) -> Rect {
        let size_px = self.landscape.stance.projection.size_px().as_vec2();
        let [min, max] =
            [-self.radius_px, self.radius_px].map(|px| (self.px + px) / size_px * 2.0 - 1.0);
        Rect { min, max }
    }

    /// Homogeneous logical pixels, whose last is the depth.
    fn place(&self, point: DVec3) -> DVec3 {
        self.to_pixels * (point - self.eye)
    }

    pub(super) fn depth(&self, point: DVec3) -> f64 {
        self.place(point).z
    }

    /// False only if it is clear of everything between these points.
    pub(super) fn may_touch(&self, points: impl Iterator<Item = DVec3>) -> bool {
        let around: Option<Rect> = points
            .map(|point| self.landscape.stance.projection.project(point).map(|px| px.as_vec2()))
            .collect();
        around.is_none_or(|rect| rect.distance(self.px) <= self.radius_px)
    }

    /// The point of a rod that it touches, if it does. The rod is as thick in the picture as twice
    /// what `half_width_px` gives for that point's depth.
    pub(super) fn touch(
        &self,
        [a, b]: [DVec3; 2],
        half_width_px: impl Fn(f64) -> f64,
    ) -> Option<DVec3> {
        let (mut near, far) = if self.depth(a) < self.depth(b) { (a, b) } else { (b, a) };
        let depths = [near, far].map(|end| self.depth(end));
        if depths[1] < Projection::NEAR {
            return None;
        } else if depths[0] < Projection::NEAR {
            near = near.lerp(far, (Projection::NEAR - depths[0]) / (depths[1] - depths[0]));
        }
        let places = [near, far].map(|end| self.place(end));
        let edge = places.map(|place| (place.xy() / place.z).as_vec2());
        let share = nearest_share(edge, self.px);
        // Equal steps in the picture are longer in the distance.
        let weights = [f64::from(1.0 - share) / places[0].z, f64::from(share) / places[1].z];
        let point = near.lerp(far, weights[1] / (weights[0] + weights[1]));
        let gap_px = edge[0].lerp(edge[1], share).distance(self.px) - self.radius_px;
        (f64::from(gap_px) <= half_width_px(self.depth(point))).then_some(point)
    }

    pub(super) fn is_out_of_fog(&self, point: DVec3, fog: Option<Fog>) -> bool {
        fog.is_none_or(|fog| fog.visibility(point.xy().distance(self.eye.xy())) >= FAINTEST)
    }

    /// Whether no ridge stands before a point.
    pub(super) fn is_in_sight(&self, point: DVec3) -> bool {
        let place = self.place(point);
        let ground = self.landscape.depth_at(place.xy() / place.z);
        ground.is_none_or(|depth| place.z <= depth * DEPTH_SLACK)
    }
}
