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

use glam::Vec2;
use lyon::tessellation::{
    self as lyon_stroke, GeometryBuilder, GeometryBuilderError, LineJoin, Side,
    StrokeGeometryBuilder, StrokeOptions, VertexId, VertexSource,
};

use super::path::{Line, Node};
use super::to_i16;
use super::writer::Shape;
use crate::geo::{TILE_EXTENT, TileId};
use crate::scene::{Cap, Input, Join};
use crate::stage::shape::Corners;
use crate::stage::{MeasuredVertex, RibbonVertex, StrokeShape, StrokeVertex};

/// While a miter reaches less than this many half widths, the three joins look the same.
const GENTLE_MITER: f32 = 1.01;
/// MapLibre mitres a bevelled corner up to the first of these, and shares the inner vertex of any
/// up to the second.
const MITRED_BEVEL: f32 = 1.05;
const SHARPEST_SHARED: f32 = 2.0;
/// Dashes slant towards a shared vertex. At a corner sharper than this they are kept square.
const SHARPEST_SLANT: f32 = 1.26;
/// A corner whose miter would reach further is too sharp for its stretches to share a vertex.
const SHARPEST_FAN: f32 = 4.0;
/// The half width that a dynamic stroke's fans must have room for, or else the corner overlaps.
/// Vector tiles are enlarged by the time that a road is wide enough to show a texture, so 2 px at
/// the tile's own zoom will do. GeoJSON has tiles at nearly every zoom, and gets 24 px.
const FAN_ROOMS: [f32; 2] = [2.0 * TILE_EXTENT / 512.0, 24.0 * TILE_EXTENT / 512.0];
/// The angle of one triangle of a round fan.
const ARC_STEP: f32 = 0.25;

pub(super) struct Style<'a> {
    shape: &'a StrokeShape,
    pub(super) baked_half_width: f32,
    fan_room: f32,
    units_per_metre: f32,
    /// From here on, for the line in hand. A corner is mitred up to the `gentle_miter`.
    cap: Cap,
    join: Join,
    miter_limit: f32,
    gentle_miter: f32,
    whole_length: f32,
    /// Where its dashes start.
    first_distance: f32,
}

impl<'a> Style<'a> {
    pub(super) fn new(shape: &'a StrokeShape, tile: TileId, is_geojson: bool) -> Self {
        Self {
            shape,
            baked_half_width: shape.half_width(tile.z, tile.z.into()),
            fan_room: if shape.baked.is_some() {
                shape.widest_half_width(tile.z)
            } else {
                FAN_ROOMS[usize::from(is_geojson)]
            },
            units_per_metre: tile.fraction_per_metre() as f32 * TILE_EXTENT,
            cap: Cap::default(),
            join: Join::default(),
            miter_limit: 1.0,
            gentle_miter: GENTLE_MITER,
            whole_length: 1.0,
            first_distance: 0.0,
        }
    }

    /// Takes the ends and corners of a feature.
    pub(super) fn follow(&mut self, input: &Input<'_>) {
        let shape = self.shape;
        (self.cap, self.join) = (shape.cap.evaluate(input), shape.join.evaluate(input));
        self.miter_limit = shape.miter_limit.evaluate(input).min(StrokeShape::LONGEST_MITER);
        let gentle_miter = match self.join {
            _ if !self.is_styled() => GENTLE_MITER,
            Join::Bevel => MITRED_BEVEL,
            Join::Round => shape.round_limit.evaluate(input),
            Join::Miter => self.miter_limit,
        };
        self.gentle_miter = gentle_miter.clamp(GENTLE_MITER, StrokeShape::LONGEST_MITER);
    }

    /// Takes the length of the whole that a line was cut from, if that is known. MapLibre measures
    /// a ring from its last point.
    pub(super) fn measure(&mut self, line: Line<'_>, whole_length: Option<f32>) {
        let last = line.nodes[line.nodes.len() - 1];
        self.whole_length = whole_length.unwrap_or(last.distance);
        self.first_distance = if line.is_closed { last.length } else { 0.0 };
    }

    fn is_styled(&self) -> bool {
        matches!(self.shape.corners, Corners::Mitred | Corners::Shared)
    }
}

/// A vertex before it is packed. Its fields are those of [`RibbonVertex`].
#[derive(Clone, Copy)]
pub(super) struct Point {
    node: Node,
    /// The height gained per tile coordinate along `node.direction`, in metres.
    grade: f32,
    extrusion: Vec2,
    slide: Vec2,
    max_half_width: f32,
    distance_slide: f32,
    across: i8,
    along: i8,
    cap: Cap,
    is_pivot: bool,
}

impl Point {
    /// A point beside a node. The segment from `from` to `to` gives the slope.
    fn new(node: Node, [from, to]: [&Node; 2], extrusion: Vec2, across: i8) -> Self {
        Self {
            node: Node { direction: to.direction, ..node },
            grade: (to.height_m - from.height_m) / to.length,
            extrusion,
            slide: Vec2::ZERO,
            max_half_width: 0.0,
            distance_slide: 0.0,
            across,
            along: 0,
            cap: Cap::Round,
            is_pivot: false,
        }
    }
}

pub(super) trait Pack: bytemuck::Pod {
    fn pack(point: Point, style: &Style<'_>) -> Self;
}

impl Pack for StrokeVertex {
    fn pack(Point { node, extrusion, across, along, cap, .. }: Point, style: &Style<'_>) -> Self {
        let extrusion = to_i16(extrusion * Self::UNIT);
        Self {
            center: to_i16(node.at),
            extrusion,
            across,
            along,
            cap: cap as i8,
            dash_cap: style.cap as i8,
        }
    }
}

impl Pack for MeasuredVertex {
    fn pack(point: Point, style: &Style<'_>) -> Self {
        Self {
            side: Pack::pack(point, style),
            distance: style.first_distance + point.node.distance,
            distance_slide: point.distance_slide,
            progress_per_unit: style.whole_length.recip(),
        }
    }
}

impl Pack for RibbonVertex {
    fn pack(point: Point, style: &Style<'_>) -> Self {
        let Point { node, max_half_width, distance_slide, across, along, cap, .. } = point;
        let [extrusion, slide] =
            [point.extrusion, point.slide].map(|vector| to_i16(vector * StrokeVertex::UNIT));
        let unpacked = |vector: [i16; 2]| Vec2::from(vector.map(f32::from)) / StrokeVertex::UNIT;
        let baked = style.baked_half_width;
        let beyond = if cap == Cap::Butt { 0.0 } else { f32::from(along) * baked };
        let position = node.at
            + unpacked(extrusion) * baked
            + unpacked(slide) * baked.min(max_half_width)
            + node.direction * beyond;
        let normal =
            (-node.direction * point.grade * style.units_per_metre).extend(1.0).normalize() * 127.0;
        Self {
            position: position.into(),
            height_m: node.height_m,
            distance: node.distance,
            extrusion,
            slide,
            max_half_width,
            distance_slide,
            across,
            along,
            cap: cap as i8,
            is_pivot: point.is_pivot.into(),
            normal: normal.extend(0.0).to_array().map(|part| part as i8),
        }
    }
}

/// A corner at the middle one of three nodes.
#[derive(Clone, Copy)]
struct Corner<'a> {
    nodes: [&'a Node; 3],
    cosine: f32,
    /// The side of the line that is on the outside: -1 or 1.
    outside: i8,
    /// How far the stretches draw back, in half widths, and up to which half width.
    setback: Option<(f32, f32)>,
    /// Whether the stretches share their inner vertex, and whether the outer one too.
    shares: [bool; 2],
}

impl<'a> Corner<'a> {
    fn new(nodes: [&'a Node; 3], style: &Style<'_>) -> Self {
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

    fn miters_within(&self, limit: f32) -> bool {
        (1.0 + self.cosine) * limit * limit >= 2.0
    }

    /// The end of the stretch before the corner (`way` is -1) or the start of the one after (1).
    fn side(&self, way: i8, across: i8) -> Point {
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
    fn miter(&self) -> Vec2 {
        (self.nodes[1].direction + self.nodes[2].direction).perp() / (1.0 + self.cosine)
    }
}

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
