//! Prepares a line or a ring for stroking.

use glam::Vec2;

use super::snap;
use crate::geo::{Rect, TILE_EXTENT};

/// A point of a line, on whole tile coordinates and distinct from the one before.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) at: Vec2,
    pub(super) height_m: f32,
    /// From the start of the line, in tile coordinates.
    pub(super) distance: f32,
    /// The direction and length of the segment that ends here.
    pub(super) direction: Vec2,
    pub(super) length: f32,
}

/// At least two nodes.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) nodes: &'a [Node],
    /// Whether the last node repeats the first, and is joined to it.
    pub(super) is_closed: bool,
}

#[derive(Default)]
pub(super) struct Path {
    nodes: Vec<Node>,
}

impl Path {
    /// Calls `emit` with the lines that make up a part. For a ring, `cut` is the box that its
    /// tile's geometry was cut to: what runs along that box is no edge of the polygon.
    pub(super) fn trace(
        &mut self,
        points: &[Vec2],
        measures: &[Vec2],
        cut: Option<Rect>,
        mut emit: impl FnMut(Line<'_>),
    ) {
        let is_false = |from: usize| {
            cut.is_some_and(|cut| runs_along(cut, points[from], points[(from + 1) % points.len()]))
        };
        // A ring that has false edges starts after one, so that none of its lines is split in two.
        let first_false = cut.and_then(|_| (0..points.len()).position(is_false));
        let start = first_false.map_or(0, |index| index + 1);
        let count = points.len() + usize::from(cut.is_some() && !points.is_empty());
        self.nodes.clear();
        for index in (start..start + count)
            .map(|index| if index < points.len() { index } else { index % points.len() })
        {
            self.push(snap(points[index]), measures.get(index).filter(|_| cut.is_none()));
            if first_false.is_some() && is_false(index) {
                self.flush(false, &mut emit);
            }
        }
        self.flush(cut.is_some() && first_false.is_none(), &mut emit);
    }

    fn push(&mut self, at: Vec2, measure: Option<&Vec2>) {
        let (step, travelled) =
            self.nodes.last().map_or((Vec2::X, -1.0), |last| (at - last.at, last.distance));
        if step != Vec2::ZERO {
            let (direction, length) = step.normalize_and_length();
            let [height_m, distance] = measure.map_or([0.0, travelled + length], Vec2::to_array);
            self.nodes.push(Node { at, height_m, distance, direction, length });
        }
    }

    fn flush(&mut self, is_closed: bool, emit: &mut impl FnMut(Line<'_>)) {
        if self.nodes.len() >= 2 {
            emit(Line { nodes: &self.nodes, is_closed });
        }
        self.nodes.clear();
    }
}

/// Whether an edge lies on a side of the box that is on or beyond the tile's own.
fn runs_along(cut: Rect, from: Vec2, to: Vec2) -> bool {
    let is_side =
        |at: f32, axis: usize| at <= cut.min[axis].min(0.0) || at >= cut.max[axis].max(TILE_EXTENT);
    (0..2).any(|axis| from[axis] == to[axis] && is_side(from[axis], axis))
}
