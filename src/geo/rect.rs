//! Measures of points in tile coordinates.

use glam::Vec2;

use super::TILE_EXTENT;

/// An axis-aligned box, edges included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
    /// One tile.
    pub const TILE: Self = Self { min: Vec2::ZERO, max: Vec2::splat(TILE_EXTENT) };

    /// The smallest box that holds the points.
    #[inline]
    pub fn around(points: &[Vec2]) -> Self {
        points.iter().copied().collect()
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with a margin on every side.
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    /// How far a point lies outside.
    #[inline]
    pub fn distance(self, point: Vec2) -> f32 {
        (self.min - point).max(point - self.max).max(Vec2::ZERO).length()
    }

    /// Whether the two boxes share a point.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

impl FromIterator<Vec2> for Rect {
    fn from_iter<I: IntoIterator<Item = Vec2>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, |rect, p| rect.union(Self { min: p, max: p }))
    }
}

/// The area of a ring, positive if it runs clockwise with y down. Exact for whole coordinates.
pub fn signed_area(ring: &[Vec2]) -> f64 {
    let Some(mut previous) = ring.last().map(|point| point.as_dvec2()) else { return 0.0 };
    let mut twice = 0.0;
    for point in ring.iter().map(|point| point.as_dvec2()) {
        twice += previous.perp_dot(point);
        previous = point;
    }
    twice * 0.5
}
