//! Fills one polygon: with lyon's sweep, unless it is small and plain enough for `ears`.

use std::ops::Range;

use glam::Vec2;
use lyon::math::Point;
use lyon::path::{EndpointId, IdEvent, PositionStore};
use lyon::tessellation::{
    FillGeometryBuilder, FillOptions, FillTessellator, FillVertex, GeometryBuilder,
    GeometryBuilderError, VertexId,
};

use super::writer::Shape;
use super::{ears, snap, to_i16};
use crate::geo::{Rect, signed_area};
use crate::stage::AreaVertex;

#[derive(Default)]
pub(super) struct AreaTessellator {
    /// The polygon's rings. Point `i` becomes vertex `i`, shared by triangles and edges.
    points: Vec<Vec2>,
    rings: Vec<Range<usize>>,
    lyon: FillTessellator,
    shape: Shape<AreaVertex>,
}

impl AreaTessellator {
    /// Takes an outer ring and its holes. Where rings cross, the even-odd rule decides. Edges
    /// that lie on or beyond a side of `inside` are left out of the outline.
    pub(super) fn polygon<'a>(
        &mut self,
        rings: impl Iterator<Item = &'a [Vec2]>,
        inside: Rect,
    ) -> &Shape<AreaVertex> {
        self.shape.clear();
        self.points.clear();
        self.rings.clear();
        for ring in rings {
            let start = self.points.len();
            for point in ring.iter().copied().map(snap) {
                if self.points[start..].last() != Some(&point) {
                    self.points.push(point);
                }
            }
            if self.points.len() > start && self.points.last() == self.points.get(start) {
                self.points.pop();
            }
            if self.points.len() - start < 3 {
                self.points.truncate(start);
                continue;
            }
            let (ring, is_outer) = (&mut self.points[start..], start == 0);
            if (signed_area(ring) > 0.0) != is_outer {
                ring.reverse();
            }
            add_outline(ring, inside, &mut self.shape);
            self.rings.push(start..self.points.len());
        }
        match self.rings.len() {
            0 => {}
            1 if ears::fill(&self.points, &mut self.shape.triangles) => {}
            _ => self.sweep(),
        }
        &self.shape
    }

    fn sweep(&mut self) {
        let events = self.rings.iter().flat_map(|ring| {
            let id = |index: usize| EndpointId(index as u32);
            let (first, last) = (id(ring.start), id(ring.end - 1));
            let lines = (ring.start + 1..ring.end)
                .map(move |i| IdEvent::Line { from: id(i - 1), to: id(i) });
            let end = IdEvent::End { last, first, close: true };
            [IdEvent::Begin { at: first }].into_iter().chain(lines).chain([end])
        });
        let (points, options) = (Points(&self.points), FillOptions::even_odd());
        if self.lyon.tessellate_with_ids(events, &points, None, &options, &mut self.shape).is_err()
        {
            self.shape.clear();
        }
    }
}

/// Adds a ring's vertices, and the edges that reach into a box.
fn add_outline(ring: &[Vec2], inside: Rect, shape: &mut Shape<AreaVertex>) {
    let direction = |from: Vec2, to: Vec2| {
        let scaled = (to - from) * (127.0 / (to - from).abs().max_element());
        [scaled.x as i8, scaled.y as i8]
    };
    let base = shape.vertices.len() as u32;
    let mut arriving = direction(ring[ring.len() - 1], ring[0]);
    for (index, &point) in ring.iter().enumerate() {
        let next_index = if index + 1 == ring.len() { 0 } else { index + 1 };
        let next = ring[next_index];
        let leaving = direction(point, next);
        shape
            .vertices
            .push(AreaVertex { position: to_i16(point), directions: [arriving, leaving] });
        arriving = leaving;
        if point.max(next).cmpgt(inside.min).all() && point.min(next).cmplt(inside.max).all() {
            shape.edges.extend([base + index as u32, base + next_index as u32]);
        }
    }
}

struct Points<'a>(&'a [Vec2]);

impl PositionStore for Points<'_> {
    fn get_endpoint(&self, id: EndpointId) -> Point {
        self.0[id.to_usize()].to_array().into()
    }

    fn get_control_point(&self, id: lyon::path::ControlPointId) -> Point {
        self.0[id.to_usize()].to_array().into()
    }
}

impl<V> GeometryBuilder for Shape<V> {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        self.triangles.extend([a.0, b.0, c.0]);
    }
}

impl FillGeometryBuilder for Shape<AreaVertex> {
    /// Only a place where two edges cross needs a new vertex.
    fn add_fill_vertex(
        &mut self,
        vertex: FillVertex<'_>,
    ) -> Result<VertexId, GeometryBuilderError> {
        Ok(VertexId(vertex.as_endpoint_id().map_or_else(
            || {
                let position = to_i16(snap(vertex.position().to_array().into()));
                self.push_vertex(AreaVertex { position, directions: [[0; 2]; 2] })
            },
            |id| id.0,
        )))
    }
}
