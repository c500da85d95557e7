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

/// The sweep looks at every open edge for each corner and crossing, so a scribble or a comb could
/// take hours and gigabytes. A tile may take this many such steps: a few seconds' worth.
const SWEEP_STEPS: u64 = 1_000_000_000;
/// What a vertex counts as at the least, which bounds the memory of crossings.
const STEPS_PER_VERTEX: u64 = 256;

#[derive(Default)]
pub(super) struct AreaTessellator {
    /// How many polygons could not be filled since [`AreaTessellator::start_tile`].
    pub(super) dropped: u32,
    steps_left: u64,
    /// The polygon's rings. Point `i` becomes vertex `i`, shared by triangles and edges.
    points: Vec<Vec2>,
    rings: Vec<Range<usize>>,
    lyon: FillTessellator,
    shape: Shape<AreaVertex>,
}

impl AreaTessellator {
    pub(super) fn start_tile(&mut self) {
        (self.dropped, self.steps_left) = (0, SWEEP_STEPS);
    }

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
        // Half of what is left, so that one damaged polygon does not cost the others.
        let steps_per_vertex = STEPS_PER_VERTEX.max(self.mean_open_edges());
        let max_vertices = (self.steps_left / 2 / steps_per_vertex) as usize;
        let mut output = Output { points: &self.points, shape: &mut self.shape, max_vertices };
        let is_begun = self.points.len() <= max_vertices;
        let is_filled = is_begun
            && self.lyon.tessellate_with_ids(events, &points, None, &options, &mut output).is_ok();
        if is_begun {
            self.steps_left -= self.shape.vertices.len() as u64 * steps_per_vertex;
        }
        if !is_filled {
            self.shape.clear();
            self.dropped += 1;
        }
    }

    /// How many edges a level line through the polygon meets, on average.
    fn mean_open_edges(&self) -> u64 {
        let edges = self.rings.iter().flat_map(|ring| self.points[ring.clone()].windows(2));
        let rise: f64 = edges.map(|edge| f64::from((edge[1].y - edge[0].y).abs())).sum();
        let Rect { min, max } = Rect::around(&self.points);
        (rise / f64::from(max.y - min.y + 1.0)) as u64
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

struct Output<'a> {
    points: &'a [Vec2],
    shape: &'a mut Shape<AreaVertex>,
    max_vertices: usize,
}

impl GeometryBuilder for Output<'_> {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        self.shape.triangles.extend([a.0, b.0, c.0]);
    }
}

impl FillGeometryBuilder for Output<'_> {
    /// Only a place where two edges cross needs a new vertex.
    fn add_fill_vertex(
        &mut self,
        vertex: FillVertex<'_>,
    ) -> Result<VertexId, GeometryBuilderError> {
        // A crossing right beside a corner names that corner too.
        let point = Vec2::from(vertex.position().to_array());
        if let Some(id) = vertex.as_endpoint_id().filter(|id| self.points[id.to_usize()] == point) {
            return Ok(VertexId(id.0));
        }
        if self.shape.vertices.len() >= self.max_vertices {
            return Err(GeometryBuilderError::TooManyVertices);
        }
        let position = to_i16(snap(point));
        Ok(VertexId(self.shape.push_vertex(AreaVertex { position, directions: [[0; 2]; 2] })))
    }
}
