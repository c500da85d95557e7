//! The stretch of a line that one label follows, as the picture shows it.

use glam::Vec2;

use super::axes::{Axes, to_px};
use super::sight::{Seen, Sight};
use crate::geo::{Cell, Projection};
use crate::stage::Course;

/// On terrain the line is followed up and down in steps of this many pixels.
const STEP_PX: f32 = 12.0;
/// Ground that is seen at such a slant that a label needs more steps than this carries none.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy)]
struct Node {
    at: Vec2,
    /// From the label's point.
    distance: f32,
    /// The direction to the next node.
    ahead: Vec2,
}

/// It is measured in the plane of its label: in pixels of the picture or, for one that lies flat,
/// of the map.
#[derive(Default)]
pub(super) struct Path {
    pub(super) plane: Axes,
    nodes: Vec<Node>,
    lies_flat: bool,
    /// The node that starts the segment of the last chord, as the next is not far from it.
    cursor: usize,
}

impl Path {
    /// Follows a line both ways from a point on it. Returns false if it ends too soon.
    pub(super) fn trace(
        &mut self,
        (course, cell, along): (&Course, Cell, f32),
        seen: &Seen,
        reach_px: f32,
        lies_flat: bool,
        sight: &Sight<'_>,
    ) -> bool {
        let (px_per_unit, origin) = (sight.px_per_unit(cell), course.at(along).0);
        let step = if sight.is_flat() { f32::MAX } else { STEP_PX * seen.place.z / px_per_unit };
        let plane = if lies_flat { sight.ground_at(seen) } else { Axes::upright(Vec2::ZERO) };
        let in_plane = |point: Vec2| match lies_flat {
            true => Some((point - origin) * px_per_unit)
                .filter(|&at| f64::from(plane.at(at).z) >= Projection::NEAR),
            false => sight.see(cell, point).map(|seen| seen.px),
        };
        (self.plane, self.lies_flat) = (plane, lies_flat);
        self.nodes.clear();
        let at = if lies_flat { Vec2::ZERO } else { seen.px };
        self.nodes.push(Node { at, distance: 0.0, ahead: Vec2::ZERO });
        let segment = course.segment_at(along);
        for way in [-1.0f32, 1.0] {
            let (mut here, mut next) = (along, segment.wrapping_sub(usize::from(way < 0.0)));
            // No further than is needed, so that a long segment does not run behind the camera.
            let step = step.min(2.0 * reach_px * seen.place.z.max(1.0) / px_per_unit);
            while let Some(&last) = self.nodes.last().filter(|last| last.distance * way < reach_px)
            {
                let Some(corner) =
                    course.points.get(next).filter(|_| self.nodes.len() < 2 * MAX_STEPS)
                else {
                    return false;
                };
                let point = if (corner.distance - here).abs() <= step {
                    (here, next) = (corner.distance, next.wrapping_add_signed(way as isize));
                    corner.at
                } else {
                    here += way * step;
                    course.at(here).0
                };
                let Some(at) = in_plane(point) else { return false };
                let length = at.distance(last.at);
                if length > 0.1 {
                    self.nodes.push(Node { at, distance: last.distance + way * length, ..last });
                }
            }
            if way < 0.0 {
                self.nodes.reverse();
            }
        }
        for index in 1..self.nodes.len() {
            let (to, from) = (self.nodes[index], &mut self.nodes[index - 1]);
            from.ahead = (to.at - from.at) / (to.distance - from.distance);
        }
        self.nodes.dedup_by(|node, before| node.ahead.abs_diff_eq(before.ahead, 1e-4));
        self.cursor = 0;
        self.nodes.len() >= 2
    }

    /// Whether standing letters meet no turn in the picture that is sharper than this cosine.
    pub(super) fn is_even(&self, sharpest: f32) -> bool {
        self.lies_flat
            || self.nodes.windows(3).all(|three| three[0].ahead.dot(three[1].ahead) > sharpest)
    }

    /// The point at a distance, and the node that starts its segment.
    #[inline]
    fn point_at(&self, distance: f32) -> (Vec2, usize) {
        let mut index = self.cursor;
        while index > 0 && distance < self.nodes[index].distance {
            index -= 1;
        }
        while index + 2 < self.nodes.len() && self.nodes[index + 1].distance <= distance {
            index += 1;
        }
        let from = &self.nodes[index];
        (from.at + from.ahead * (distance - from.distance), index)
    }

    pub(super) fn px_at(&self, distance: f32) -> Vec2 {
        to_px(self.plane.at(self.point_at(distance).0))
    }

    /// The point at a distance, and the direction of the chord to `half_chord` on either side of
    /// it. A negative chord points backwards.
    #[inline]
    pub(super) fn chord_at(&mut self, distance: f32, half_chord: f32) -> (Vec2, Vec2) {
        let ((at, index), reach) = (self.point_at(distance), half_chord.abs());
        let (from, to) = (self.nodes[index], self.nodes[index + 1]);
        self.cursor = index;
        match from.distance <= distance - reach && distance + reach <= to.distance {
            true => (at, from.ahead * 1f32.copysign(half_chord)),
            false => (at, self.across_corners(distance - half_chord, distance + half_chord)),
        }
    }

    fn across_corners(&self, from: f32, to: f32) -> Vec2 {
        (self.point_at(to).0 - self.point_at(from).0).normalize_or(Vec2::X)
    }
}
