//! Strokes one line.
//!
//! lyon lets two segments share the vertex on the inside of their corner, which spikes once the
//! width outgrows a segment. So lyon strokes the stretches whose corners are gentle, and each real
//! corner is closed here:
//!
//! - A plain stroke's stretches overlap on the inside, and a wedge fills the outside. These
//!   triangles are right at any width.
//! - A textured stroke must not overlap, so its stretches draw back to a shared inner vertex, and a
//!   fan around that vertex fills the corner. They draw back no further than the middle of a
//!   segment.
//! - A styled stroke has MapLibre's corners, which do share vertices while their miter is short.
//!
//! Caps are squares that the shader shapes, so they are smooth at any width.

mod corner;
mod point;
mod style;

use glam::Vec2;
use lyon::tessellation::{
    self as lyon_stroke, GeometryBuilder, GeometryBuilderError, LineJoin, Side,
    StrokeGeometryBuilder, StrokeOptions, VertexId, VertexSource,
};

use self::corner::{Corner, SHARPEST_SLANT};
use self::point::{Pack, Point};
pub(super) use self::style::Style;
use super::path::{Line, Node};
use super::writer::Shape;
use crate::scene::{Cap, Join};
use crate::stage::StrokeShape;
use crate::stage::shape::Corners;

/// The angle of one triangle of a round fan.
const ARC_STEP: f32 = 0.25;

#[derive(Default)]
pub(super) struct Stroker {
    lyon: lyon_stroke::StrokeTessellator,
    rim: Vec<Point>,
}

/// Where the triangles of one line go.
struct Output<'a, V> {
    shape: &'a mut Shape<V>,
    style: &'a Style<'a>,
    /// The stretch that lyon is stroking, and the corners at its ends.
    nodes: &'a [Node],
    ends: [Option<Corner<'a>>; 2],
}

impl Stroker {
    pub(super) fn line<'a, V: Pack>(
        &mut self,
        Line { nodes, is_closed }: Line<'_>,
        style: &Style<'_>,
        shape: &'a mut Shape<V>,
    ) -> &'a Shape<V> {
        shape.clear();
        shape.top_m = nodes.iter().map(|node| node.height_m).fold(0.0, f32::max);
        let last = nodes.len() - 1;
        let closing =
            is_closed.then(|| Corner::new([&nodes[last - 1], &nodes[last], &nodes[1]], style));
        let mut out = Output { shape, style, nodes, ends: [None, closing] };
        let (mut start, slant) =
            (0, if style.shape.is_patterned { SHARPEST_SLANT } else { f32::MAX });
        let unbroken = style.gentle_miter.min(slant);
        for index in 1..=last {
            let corner = nodes
                .get(index + 1)
                .map(|next| Corner::new([&nodes[index - 1], &nodes[index], next], style));
            if corner.is_some_and(|corner| corner.miters_within(unbroken)) {
                continue;
            }
            let corner = corner.or(closing);
            (out.nodes, out.ends) = (&nodes[start..=index], [out.ends[1], corner]);
            self.stretch(&mut out);
            corner.inspect(|corner| self.join(corner, &mut out));
            start = index;
        }
        // Only the soft edge of a butt cap is drawn, and MapLibre's has none.
        if !(is_closed || style.is_styled() && style.cap == Cap::Butt) {
            out.cap(nodes[0], [&nodes[0], &nodes[1]], -1, style.cap);
            out.cap(nodes[last], [&nodes[last - 1], &nodes[last]], 1, style.cap);
        }
        shape
    }

    fn stretch<V: Pack>(&mut self, out: &mut Output<'_, V>) {
        // Most stretches are one segment, which is a quad between its two ends.
        if out.nodes.len() == 2 {
            let corners = [(0, -1), (0, 1), (1, -1), (1, 1)];
            let corners = corners.map(|(index, across)| out.side(index, across, Vec2::ZERO));
            return out.quad(corners);
        }
        // At this width no gentle corner outgrows a segment, and only the normals are kept.
        let options = StrokeOptions::default()
            .with_line_width(4.0)
            .with_line_join(LineJoin::Miter)
            .with_miter_limit(2.0 * StrokeShape::LONGEST_MITER);
        let nodes = out.nodes;
        // lyon finds normals by subtracting positions, which is the more exact the smaller they
        // are.
        let point = |node: &Node| (node.at - nodes[0].at).to_array().into();
        let mut path = self.lyon.builder(&options, out);
        path.begin(point(&nodes[0]));
        nodes[1..].iter().for_each(|node| _ = path.line_to(point(node)));
        path.end(false);
        // The only errors are those of the output, and ours has none.
        _ = path.build();
    }

    fn join<V: Pack>(&mut self, corner: &Corner<'_>, out: &mut Output<'_, V>) {
        let ([previous, at, next], style, outside) = (corner.nodes, out.style, corner.outside);
        if corner.shares[1] {
            return;
        }
        if style.join == Join::Round && style.shape.corners != Corners::Fanned && !corner.shares[0]
        {
            return out.cap(*at, [previous, at], 1, Cap::Round);
        }
        let [from, to] = [-1, 1].map(|way| corner.side(way, outside));
        let on_rim = |extrusion| Point::new(*at, [previous, at], extrusion, outside);
        self.rim.clear();
        self.rim.push(from);
        self.rim.extend(corner.setback.map(|_| on_rim(from.extrusion)));
        match style.join {
            Join::Miter if corner.miters_within(style.miter_limit) => {
                self.rim.push(on_rim(corner.miter() * f32::from(outside)))
            }
            Join::Round => {
                let angle = corner.cosine.clamp(-1.0, 1.0).acos();
                let steps = (angle / ARC_STEP).ceil();
                let turn = |step: u8| {
                    Vec2::from_angle(-f32::from(outside) * angle * f32::from(step) / steps)
                };
                self.rim
                    .extend((1..steps as u8).map(|step| on_rim(turn(step).rotate(from.extrusion))));
            }
            Join::Miter | Join::Bevel => {}
        }
        self.rim.extend(corner.setback.map(|_| on_rim(to.extrusion)));
        self.rim.push(Point { node: Node { distance: at.distance, ..to.node }, ..to });

        let pivot = match corner.setback {
            Some((tangent, max_half_width)) => {
                // The texture's length is shared out along the rim, from one setback to the other.
                let reach = |point: &Point| point.extrusion + point.slide;
                let whole: f32 =
                    self.rim.windows(2).map(|ends| reach(&ends[0]).distance(reach(&ends[1]))).sum();
                let (mut passed, mut before) = (0.0, reach(&from));
                for point in &mut self.rim {
                    passed += reach(point).distance(std::mem::replace(&mut before, reach(point)));
                    point.distance_slide = tangent * (2.0 * passed / whole.max(1e-6) - 1.0);
                    point.max_half_width = max_half_width;
                }
                Point { distance_slide: 0.0, ..corner.side(-1, -outside) }
            }
            None if corner.shares[0] => corner.side(-1, -outside),
            // A little inside the centre, so that rounding opens no crack beside the wedge.
            None => Point {
                across: 0,
                ..on_rim((next.direction - at.direction).normalize_or_zero() * 0.04)
            },
        };
        let pivot = out.add(Point { is_pivot: true, ..pivot });
        self.rim.iter().for_each(|&point| _ = out.add(point));
        let rim = pivot + 1..pivot + self.rim.len() as u32;
        out.shape.triangles.extend(rim.flat_map(|index| [pivot, index, index + 1]));
    }
}

impl<V: Pack> Output<'_, V> {
    fn add(&mut self, point: Point) -> u32 {
        self.shape.push_vertex(V::pack(point, self.style))
    }

    fn quad(&mut self, corners: [Point; 4]) {
        let [a, b, c, d] = corners.map(|corner| self.add(corner));
        self.shape.triangles.extend([a, b, c, c, b, d]);
    }

    fn cap(&mut self, node: Node, segment: [&Node; 2], along: i8, cap: Cap) {
        self.quad([(-1, 0), (1, 0), (-1, along), (1, along)].map(|(across, along)| {
            let side =
                Point::new(node, segment, segment[1].direction.perp() * f32::from(across), across);
            Point { along, cap, ..side }
        }));
    }

    /// The point beside a node of the stretch. `miter` is its extrusion if it is not at an end.
    fn side(&self, index: usize, across: i8, miter: Vec2) -> Point {
        let nodes = self.nodes;
        let segment = [&nodes[index.max(1) - 1], &nodes[index.max(1)]];
        // The ends are worked out as the caps and corners work them out, so that they meet exactly.
        match self.ends {
            [Some(corner), _] if index == 0 => corner.side(1, across),
            [_, Some(corner)] if index + 1 == nodes.len() => corner.side(-1, across),
            _ if index == 0 || index + 1 == nodes.len() => Point::new(
                nodes[index],
                segment,
                segment[1].direction.perp() * f32::from(across),
                across,
            ),
            _ => Point::new(nodes[index], segment, miter, across),
        }
    }
}

impl<V> GeometryBuilder for Output<'_, V> {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        self.shape.triangles.extend([a.0, b.0, c.0]);
    }
}

impl<V: Pack> StrokeGeometryBuilder for Output<'_, V> {
    fn add_stroke_vertex(
        &mut self,
        vertex: lyon_stroke::StrokeVertex<'_, '_>,
    ) -> Result<VertexId, GeometryBuilderError> {
        let VertexSource::Endpoint { id } = vertex.source() else {
            return Err(GeometryBuilderError::InvalidVertex);
        };
        let across = if vertex.side() == Side::Positive { 1 } else { -1 };
        let point = self.side(id.to_usize(), across, vertex.normal().to_array().into());
        Ok(VertexId(self.add(point)))
    }
}
