//! A plane as the picture shows it: that of the picture itself, of the ground, or of one glyph.

use glam::{Vec2, Vec3A, Vec4};

use crate::geo::Rect;

/// A point, and steps right and down from it, in homogeneous logical pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Axes {
    pub(super) origin: Vec3A,
    pub(super) steps: [Vec3A; 2],
}

/// Where a place appears.
#[inline]
pub(super) fn to_px(place: Vec3A) -> Vec2 {
    (place / place.z).truncate()
}

impl Axes {
    /// Those of the picture, from a point of it.
    #[inline]
    pub(super) fn upright(px: Vec2) -> Self {
        Self { origin: Vec3A::new(px.x, px.y, 1.0), steps: [Vec3A::X, Vec3A::Y] }
    }

    /// With the step right changed to `right`, which may also scale them.
    #[inline]
    pub(super) fn turned(self, right: Vec2) -> Self {
        Self { steps: [self.step(right), self.step(right.perp())], ..self }
    }

    #[inline]
    pub(super) fn moved(self, by: Vec2) -> Self {
        Self { origin: self.at(by), ..self }
    }

    #[inline]
    pub(super) fn step(&self, offset: Vec2) -> Vec3A {
        self.steps[0] * offset.x + self.steps[1] * offset.y
    }

    #[inline]
    pub(super) fn at(&self, offset: Vec2) -> Vec3A {
        self.origin + self.step(offset)
    }

    /// The direction in the picture of a step from the origin, at any length.
    #[inline]
    pub(super) fn heading(&self, offset: Vec2) -> Vec2 {
        let step = self.step(offset);
        (step * self.origin.z - self.origin * step.z).truncate()
    }

    /// How many pixels of the picture a step is long, on average.
    #[inline]
    pub(super) fn scale(&self) -> f32 {
        let area = self.origin.dot(self.steps[0].cross(self.steps[1])) / self.origin.z.powi(3);
        area.abs().sqrt()
    }

    pub(super) fn is_upright(&self) -> bool {
        self.steps == [Vec3A::X, Vec3A::Y]
    }

    /// The box in the picture around a box of steps.
    pub(super) fn around(&self, Rect { min, max }: Rect) -> Rect {
        let (xs, ys) =
            (Vec4::new(min.x, max.x, min.x, max.x), Vec4::new(min.y, min.y, max.y, max.y));
        let corners =
            |axis| xs * self.steps[0][axis] + ys * self.steps[1][axis] + self.origin[axis];
        let depths = corners(2).max(Vec4::splat(1e-3));
        let (xs, ys) = (corners(0) / depths, corners(1) / depths);
        Rect {
            min: Vec2::new(xs.min_element(), ys.min_element()),
            max: Vec2::new(xs.max_element(), ys.max_element()),
        }
    }
}
