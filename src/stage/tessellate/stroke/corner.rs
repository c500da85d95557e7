//! Where two stretches end at their corner. Miters are in half widths.

use glam::Vec2;

use super::{Point, Style};
use crate::stage::shape::Corners;
use crate::stage::tessellate::path::Node;

/// MapLibre shares the inner vertex of any corner up to this.
const SHARPEST_SHARED: f32 = 2.0;
/// Dashes slant towards a shared vertex. At a corner sharper than this they are kept square.
pub(super) const SHARPEST_SLANT: f32 = 1.26;
/// A corner whose miter would reach further is too sharp for its stretches to share a vertex.
const SHARPEST_FAN: f32 = 4.0;

/// A corner at the middle one of three nodes.
#[derive(Clone, Copy)]
pub(super) struct Corner<'a> {
    pub(super) nodes: [&'a Node; 3],
    pub(super) cosine: f32,
    /// The side of the line that is on the outside: -1 or 1.
    pub(super) outside: i8,
    /// How far the stretches draw back, in half widths, and up to which half width.
    pub(super) setback: Option<(f32, f32)>,
    /// Whether the stretches share their inner vertex, and whether the outer one too.
    pub(super) shares: [bool; 2],
}

impl<'a> Corner<'a> {
    pub(super) fn new(nodes: [&'a Node; 3], style: &Style<'_>) -> Self {
        let [_, at, next] = nodes;
        let (cosine, sine) =
            (at.direction.dot(next.direction), at.direction.perp_dot(next.direction));
        let mut corner = Self {
            nodes,
            cosine,
            outside: if sine > 0.0 { -1 } else { 1 },
            setback: None,
            shares: [false; 2],
        };
        let is_mitred = style.is_styled() && corner.miters_within(style.gentle_miter);
        let is_shared =
            style.shape.corners == Corners::Shared && corner.miters_within(SHARPEST_SHARED);
        corner.shares = [is_mitred || is_shared, is_mitred];
        if style.shape.corners == Corners::Fanned && corner.miters_within(SHARPEST_FAN) {
            let tangent = sine.abs() / (1.0 + cosine);
            let max_half_width = (0.5 * at.length.min(next.length) / tangent).min(1e9);
            corner.setback =
                (max_half_width >= style.fan_room).then_some((tangent, max_half_width));
        }
        corner
    }

    pub(super) fn miters_within(&self, limit: f32) -> bool {
        (1.0 + self.cosine) * limit * limit >= 2.0
    }

    /// The end of the stretch before the corner (`way` is -1) or the start of the one after (1).
    pub(super) fn side(&self, way: i8, across: i8) -> Point {
        let [previous, at, next] = self.nodes;
        let segment = if way < 0 { [previous, at] } else { [at, next] };
        let node =
            if way < 0 { *at } else { Node { distance: next.distance - next.length, ..*at } };
        let direction = segment[1].direction;
        let point = Point::new(node, segment, direction.perp() * f32::from(across), across);
        if self.shares[usize::from(across == self.outside)] {
            let extrusion = self.miter() * f32::from(across);
            let distance_slide =
                if self.miters_within(SHARPEST_SLANT) { 0.0 } else { extrusion.dot(direction) };
            return Point { extrusion, distance_slide, ..point };
        }
        let Some((tangent, max_half_width)) = self.setback else { return point };
        let distance_slide = f32::from(way) * tangent;
        let (extrusion, slide) = if across == self.outside {
            (point.extrusion, direction * distance_slide)
        } else {
            (Vec2::ZERO, self.miter() * f32::from(across))
        };
        Point { extrusion, slide, max_half_width, distance_slide, ..point }
    }

    /// The extrusion at which the two right-hand sides meet.
    pub(super) fn miter(&self) -> Vec2 {
        (self.nodes[1].direction + self.nodes[2].direction).perp() / (1.0 + self.cosine)
    }
}
