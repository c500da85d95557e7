//! Prepares a line or a ring for stroking.

use glam::Vec2;

use super::snap;
use crate::geo::{Rect, TILE_EXTENT};
use crate::stage::GRID_CELLS;

/// The narrowest buffer that tile writers use: 4 px at a tile's own zoom.
const LEAST_BUFFER: f32 = TILE_EXTENT / 128.0;

/// A point of a line, distinct from the one before.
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
    /// tile's geometry was cut to: what runs along that box is no edge of the polygon. A line
    /// that `follows_ground` gets a point at least as often as the terrain does.
    pub(super) fn trace(
        &mut self,
        points: &[Vec2],
        measures: &[Vec2],
        cut: Option<Rect>,
        follows_ground: bool,
        mut emit: impl FnMut(Line<'_>),
    ) {
        let is_false = |from: usize| {
            cut.is_some_and(|cut| {
                runs_along(
                    cut,
                    measures.is_empty(),
                    points[from],
                    points[(from + 1) % points.len()],
                )
            })
        };
        // A ring that has false edges starts after one, so that none of its lines is split in two.
        let first_false = cut.and_then(|_| (0..points.len()).position(is_false));
        let start = first_false.map_or(0, |index| index + 1);
        let count = points.len() + usize::from(cut.is_some() && !points.is_empty());
        self.nodes.clear();
        for index in (start..start + count)
            .map(|index| if index < points.len() { index } else { index % points.len() })
        {
            if follows_ground && index > 0 {
                self.push_between(
                    [points[index - 1], points[index]],
                    [measures[index - 1], measures[index]],
                );
            }
            self.push(snap(points[index]), measures.get(index).filter(|_| cut.is_none()));
            if first_false.is_some() && is_false(index) {
                self.flush(false, &mut emit);
            }
        }
        self.flush(cut.is_some() && first_false.is_none(), &mut emit);
    }

    /// The points lie at fixed distances along the whole line, so neighbouring tiles share them.
    fn push_between(&mut self, [from, to]: [Vec2; 2], [start, end]: [Vec2; 2]) {
        if let Some(last) = self
            .nodes
            .last()
            .filter(|last| last.at.distance(snap(to)) < 1.0 && (last.height_m - end.x).abs() > 1.0)
        {
            // A segment that goes straight up leans a little, to have a direction.
            return self.push(last.at + last.direction * 0.71, Some(&end));
        }
        let spacing = TILE_EXTENT / GRID_CELLS as f32;
        // None lies so near an end that rounding would give it a direction of its own.
        let (first, last) = ((start.y / spacing + 0.25).ceil(), (end.y / spacing - 0.25).floor());
        for step in 0..(last - first + 1.0).clamp(0.0, 4.0 * GRID_CELLS as f32) as u16 {
            let along = ((first + f32::from(step)) * spacing - start.y) / (end.y - start.y);
            self.push(from.lerp(to, along), Some(&start.lerp(end, along)));
        }
    }

    fn push(&mut self, at: Vec2, measure: Option<&Vec2>) {
        let (step, travelled) =
            self.nodes.last().map_or((Vec2::X, -1.0), |last| (at - last.at, last.distance));
        if step.length_squared() >= 0.5 {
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

/// Whether an edge lies on a side of the box that is on or beyond the tile's own. A vector tile's
/// writer may have cut its polygons to several boxes, so there any edge that runs along the tile
/// well outside it counts too.
fn runs_along(cut: Rect, may_have_other_cuts: bool, from: Vec2, to: Vec2) -> bool {
    let buffer = Rect::TILE.grown(if may_have_other_cuts { LEAST_BUFFER } else { f32::MAX });
    let is_side = |at: f32, axis: usize| {
        at <= cut.min[axis].clamp(buffer.min[axis], 0.0)
            || at >= cut.max[axis].clamp(TILE_EXTENT, buffer.max[axis])
    };
    (0..2).any(|axis| from[axis] == to[axis] && is_side(from[axis], axis))
}
