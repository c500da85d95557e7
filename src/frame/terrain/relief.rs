//! The ground of one frame, for the many questions that labels ask of it.

use std::cell::Cell;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::morph::Morphs;
use super::stance::Stance;

/// A ray is tested at least so many times on its way.
const LEAST_STEPS: f64 = 12.0;
/// And no more often than this.
const MOST_STEPS: f64 = 200.0;

pub(in crate::frame) struct Relief<'a> {
    morphs: &'a Morphs,
    stance: &'a Stance,
    /// The level of the quarter that the last question was about, which is tried first.
    last: Cell<u8>,
}

impl<'a> Relief<'a> {
    /// `None` if the map is flat.
    pub(in crate::frame) fn new(morphs: &'a Morphs, stance: &'a Stance) -> Option<Self> {
        (stance.relief > 0.0).then_some(Self { morphs, stance, last: Cell::new(0) })
    }

    /// The height in world units of the ground that is drawn at a position, if any is.
    pub(in crate::frame) fn z(&self, at: DVec2) -> Option<f64> {
        let (tile, morph) = self.morphs.quarter_at(at, self.last.get())?;
        self.last.set(tile.z);
        Some(morph.height_m(at, self.stance.center_m) * self.stance.z_per_metre())
    }

    /// Whether the ground rises above the straight line between two points.
    pub(in crate::frame) fn is_between(&self, from: DVec3, to: DVec3) -> bool {
        // How fast ground at 60 degrees could close in on the line. Steeper cliffs are thin.
        let (way, mut share) = (to - from, 0.0);
        let closing = (way.xy().length() * 1.7 * self.stance.relief - way.z).max(1e-12);
        while share < 1.0 {
            let point = from + way * share;
            let gap = self.z(point.xy()).map_or(f64::MAX, |ground| point.z - ground);
            if gap < 0.0 {
                return true;
            }
            share += (gap / closing).clamp(1.0 / MOST_STEPS, 1.0 / LEAST_STEPS);
        }
        false
    }
}
