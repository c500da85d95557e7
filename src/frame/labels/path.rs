//! The stretch of a line that one label follows, as the picture shows it.

use glam::{Vec2, Vec3};

use super::layout::Axes;
use super::sight::{Seen, Sight};
use crate::geo::Cell;
use crate::stage::Course;

/// On terrain the line is followed up and down in steps of this many pixels.
const STEP_PX: f32 = 12.0;
/// Ground that is seen at such a slant that a label needs more steps than this carries none.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy)]
struct Node {
    /// From the label's point: in pixels of the picture or, for a label that lies flat, of the map.
    distance: f32,
    place: Vec3,
    /// The same space as the distance.
    at: Vec2,
}

#[derive(Default)]
pub(super) struct Path {
    nodes: Vec<Node>,
    lies_flat: bool,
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
        let node = |at: Vec2, seen: &Seen| match lies_flat {
            true => ((at - origin) * px_per_unit, seen.place),
            false => (seen.px(), seen.px().extend(1.0)),
        };
        self.lies_flat = lies_flat;
        self.nodes.clear();
        let (at, place) = node(origin, seen);
        self.nodes.push(Node { distance: 0.0, place, at });
        for way in [-1.0f32, 1.0] {
            let (mut here, mut next) =
                (along, course.segment_at(along).wrapping_sub(usize::from(way < 0.0)));
            // No further than is needed, so that a long segment does not run behind the camera.
            let step = step.min(2.0 * reach_px * seen.place.z.max(1.0) / px_per_unit);
            while let Some(&last) = self.nodes.last().filter(|last| last.distance * way < reach_px)
            {
                let Some(&(_, corner)) =
                    course.points.get(next).filter(|_| self.nodes.len() < 2 * MAX_STEPS)
                else {
                    return false;
                };
                if (corner - here).abs() <= step {
                    (here, next) = (corner, next.wrapping_add_signed(way as isize));
                } else {
                    here += way * step;
                }
                let point = course.at(here).0;
                let Some((at, place)) = sight.see(cell, point).map(|seen| node(point, &seen))
                else {
                    return false;
                };
                if at.distance_squared(last.at) > 0.01 {
                    self.nodes.push(Node {
                        distance: last.distance + way * at.distance(last.at),
                        place,
                        at,
                    });
                }
            }
            if way < 0.0 {
                self.nodes.reverse();
            }
        }
        self.nodes.len() >= 2
    }

    /// Whether standing letters meet no turn in the picture that is sharper than this cosine.
    pub(super) fn is_even(&self, sharpest: f32) -> bool {
        self.lies_flat
            || self.nodes.windows(3).all(|three| {
                let [before, after] =
                    [0, 1].map(|index| (three[index + 1].at - three[index].at).normalize());
                before.dot(after) > sharpest
            })
    }

    fn node_at(&self, distance: f32) -> Node {
        let end = self
            .nodes
            .partition_point(|node| node.distance <= distance)
            .clamp(1, self.nodes.len() - 1);
        let (from, to) = (self.nodes[end - 1], self.nodes[end]);
        let share = (distance - from.distance) / (to.distance - from.distance);
        Node { distance, place: from.place.lerp(to.place, share), at: from.at.lerp(to.at, share) }
    }

    pub(super) fn px_at(&self, distance: f32) -> Vec2 {
        let Node { place, .. } = self.node_at(distance);
        place.truncate() / place.z
    }

    /// Axes one pixel long at a distance, along the chord to `half_chord` on either side of it.
    /// With a negative chord they point backwards.
    pub(super) fn axes_at(&self, distance: f32, half_chord: f32, sight: &Sight<'_>) -> Axes {
        let chord = self.node_at(distance + half_chord).at - self.node_at(distance - half_chord).at;
        let plane = if self.lies_flat { sight.ground } else { [Vec3::X, Vec3::Y] };
        Axes::new(self.node_at(distance).place, plane).turned(chord.normalize_or(Vec2::X))
    }
}
