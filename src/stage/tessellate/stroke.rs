//! Strokes one line.
//!
//! lyon lets two segments share the vertex on the inside of their corner, which spikes when a
//! segment is short for the width. So the line is cut at such corners, lyon strokes the stretches
//! between them, and a wedge closes the outside of each cut. Caps are squares that the shader
//! rounds, so they are smooth at any width.

use glam::Vec2;
use lyon::tessellation::{
    self as lyon_stroke, GeometryBuilderError, LineJoin, Side, StrokeGeometryBuilder,
    StrokeOptions, VertexId,
};

use super::writer::Shape;
use super::{snap_into, to_i16};
use crate::scene::{Cap, Join};
use crate::stage::StrokeVertex;

/// The furthest that a mitred corner reaches from the line, in half widths.
const MITER_LIMIT: f32 = 2.0;
/// Below this reach the three joins look the same, and a miter has the fewest vertices.
const GENTLE_MITER: f32 = 1.02;
/// How far a round join may stray from its arc, in half widths.
const ARC_TOLERANCE: f32 = 0.02;

/// How far a stroke's ends and corners reach from its points, in half widths.
pub fn reach(cap: Cap, join: Join) -> f32 {
    match (cap, join) {
        (_, Join::Miter) => MITER_LIMIT,
        (Cap::Square, _) => std::f32::consts::SQRT_2,
        _ => GENTLE_MITER,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) cap: Cap,
    pub(super) join: Join,
    /// The largest that the stroke will be drawn at, in tile coordinates.
    pub(super) half_width: f32,
}

#[derive(Clone, Copy)]
struct Segment {
    direction: Vec2,
    length: f32,
}

/// A corner between two segments.
#[derive(Clone, Copy)]
struct Corner {
    before: Segment,
    after: Segment,
}

impl Corner {
    fn cosine(self) -> f32 {
        self.before.direction.dot(self.after.direction)
    }

    /// Whether a miter here would reach no further than `limit` half widths.
    fn miters_within(self, limit: f32) -> bool {
        (1.0 + self.cosine()) * limit * limit >= 2.0
    }

    fn join(self, style: Style) -> LineJoin {
        match style.join {
            _ if self.miters_within(GENTLE_MITER) => LineJoin::Miter,
            Join::Miter if self.miters_within(MITER_LIMIT) => LineJoin::Miter,
            Join::Miter | Join::Bevel => LineJoin::Bevel,
            Join::Round => LineJoin::Round,
        }
    }

    /// Whether the shared inner vertex would slide past the middle of either segment.
    fn is_tight(self, half_width: f32) -> bool {
        let room = 0.5 * self.before.length.min(self.after.length);
        let sine = self.before.direction.perp_dot(self.after.direction).abs();
        !self.miters_within(4.0) || half_width * sine > room * (1.0 + self.cosine())
    }
}

#[derive(Default)]
pub(super) struct StrokeTessellator {
    points: Vec<Vec2>,
    segments: Vec<Segment>,
    lyon: lyon_stroke::StrokeTessellator,
    shape: Shape<StrokeVertex>,
}

impl StrokeTessellator {
    pub(super) fn line(
        &mut self,
        line: &[Vec2],
        is_ring: bool,
        style: Style,
    ) -> &Shape<StrokeVertex> {
        self.shape.clear();
        self.points.clear();
        snap_into(&mut self.points, line, is_ring);
        if self.points.len() < 2 {
            return &self.shape;
        }
        if is_ring {
            self.points.push(self.points[0]);
        }
        self.segments.clear();
        self.segments.extend(self.points.windows(2).map(|ends| {
            let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
            Segment { direction, length }
        }));

        let last = self.segments.len();
        let mut start = 0;
        for index in 1..last {
            let corner = Corner { before: self.segments[index - 1], after: self.segments[index] };
            if corner.is_tight(style.half_width) {
                self.stretch(start, index, style);
                self.wedge(self.points[index], corner, style);
                start = index;
            }
        }
        self.stretch(start, last, style);

        let (before, after) = (self.segments[last - 1], self.segments[0]);
        if is_ring {
            self.wedge(self.points[0], Corner { before, after }, style);
        } else {
            self.cap(self.points[0], after.direction, -1, style.cap);
            self.cap(self.points[last], before.direction, 1, style.cap);
        }
        &self.shape
    }

    /// Has lyon stroke the points from `first` to `last`, with butt ends.
    fn stretch(&mut self, first: usize, last: usize, style: Style) {
        // No corner here is tight, so any width up to the widest gives the same triangles. lyon
        // finds normals by subtracting positions, which needs the width well above their rounding.
        let half_width = style.half_width.max(0.5);
        let options = StrokeOptions::default()
            .with_line_width(2.0 * half_width)
            .with_tolerance((ARC_TOLERANCE * half_width).min(1.0));
        let mut path = self.lyon.builder(&options, &mut self.shape);
        path.begin(self.points[first].to_array().into());
        for index in first + 1..=last {
            if index < last {
                let corner =
                    Corner { before: self.segments[index - 1], after: self.segments[index] };
                path.inner_mut().set_line_join(corner.join(style));
            }
            path.line_to(self.points[index].to_array().into());
        }
        path.end(false);
        // The only errors are those of the output, and `Shape` has none.
        _ = path.build();
    }

    fn wedge(&mut self, at: Vec2, corner: Corner, style: Style) {
        let (before, after) = (corner.before.direction, corner.after.direction);
        let join = corner.join(style);
        if join == LineJoin::Round {
            return self.cap(at, before, 1, Cap::Round);
        }
        let outside: i8 = if before.perp_dot(after) > 0.0 { -1 } else { 1 };
        let [from, to] = [before, after].map(|direction| direction.perp() * f32::from(outside));
        let mut add = |extrusion, across| self.shape.push_vertex(side(at, extrusion, across));
        let [center, from_index, to_index] =
            [add(Vec2::ZERO, 0), add(from, outside), add(to, outside)];
        if join == LineJoin::Miter {
            let tip = add((from + to) / (1.0 + corner.cosine()), outside);
            self.shape.triangles.extend([center, from_index, tip, center, tip, to_index]);
        } else {
            self.shape.triangles.extend([center, from_index, to_index]);
        }
    }

    fn cap(&mut self, at: Vec2, direction: Vec2, along: i8, cap: Cap) {
        let [a, b, c, d] = [(-1, 0), (1, 0), (-1, along), (1, along)].map(|(across, along)| {
            let corner = side(at, direction.perp() * f32::from(across), across);
            self.shape.push_vertex(StrokeVertex { along, cap: cap as i8, ..corner })
        });
        self.shape.triangles.extend([a, b, c, c, b, d]);
    }
}

fn side(center: Vec2, extrusion: Vec2, across: i8) -> StrokeVertex {
    let extrusion = to_i16(extrusion * StrokeVertex::UNIT);
    StrokeVertex { center: to_i16(center), extrusion, across, along: 0, cap: 0, unused: 0 }
}

impl StrokeGeometryBuilder for Shape<StrokeVertex> {
    fn add_stroke_vertex(
        &mut self,
        vertex: lyon_stroke::StrokeVertex<'_, '_>,
    ) -> Result<VertexId, GeometryBuilderError> {
        let (center, normal) = (vertex.position_on_path().to_array(), vertex.normal().to_array());
        let across = if vertex.side() == Side::Positive { 1 } else { -1 };
        Ok(VertexId(self.push_vertex(side(center.into(), normal.into(), across))))
    }
}
