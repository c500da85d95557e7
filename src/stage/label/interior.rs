//! Finds the point of a polygon that is furthest from its edges.

use std::collections::BinaryHeap;

use glam::Vec2;

use crate::geo::{Rect, TILE_EXTENT, edges, nearest_point, passes_east_of, signed_area};

/// A pixel at the tile's own zoom.
const PRECISION: f32 = TILE_EXTENT / 512.0;
/// Bounds the work on one polygon, in distances from a point to an edge.
const MAX_WORK: usize = 200_000;

/// One point for each outer ring, which is followed by its holes.
pub(super) fn of_polygons<'a>(rings: &'a [&'a [Vec2]]) -> impl Iterator<Item = Vec2> {
    let outer = rings.first().map_or(0.0, |ring| signed_area(ring));
    rings.chunk_by(move |_, next| signed_area(next) * outer <= 0.0).map(deepest)
}

/// How far a point is from the nearest edge, negative outside.
fn depth(rings: &[&[Vec2]], at: Vec2) -> f32 {
    let (mut nearest, mut is_inside) = (f32::MAX, false);
    rings.iter().flat_map(|ring| edges(ring, true)).for_each(|edge| {
        is_inside ^= passes_east_of(edge, at);
        nearest = nearest.min(at.distance_squared(nearest_point(edge, at)));
    });
    if is_inside { nearest.sqrt() } else { -nearest.sqrt() }
}

/// Quarters the square that could hold the deepest point, until none could hold a deeper one.
fn deepest(rings: &[&[Vec2]]) -> Vec2 {
    let Rect { min, max } = Rect::around(rings[0]);
    let points: usize = rings.iter().map(|ring| ring.len()).sum();
    let mut squares = vec![(min.midpoint(max), (max - min).max_element() / 2.0)];
    let (mut best, mut open) =
        ((depth(rings, squares[0].0), squares[0].0), BinaryHeap::from([(i32::MAX, 0)]));
    while let Some((promise, index)) = open.pop()
        && promise as f32 > best.0 + PRECISION
        && squares.len() * points < MAX_WORK
    {
        let (middle, half) = (squares[index].0, squares[index].1 / 2.0);
        for at in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .map(|way| middle + Vec2::from(way) * half)
        {
            let depth = depth(rings, at);
            best = if depth > best.0 { (depth, at) } else { best };
            open.push(((depth + half * std::f32::consts::SQRT_2) as i32, squares.len()));
            squares.push((at, half));
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_point_avoids_a_hole_and_finds_the_widest_arm() {
        let ring = |[left, top, right, bottom]: [f32; 4]| {
            [[left, top], [right, top], [right, bottom], [left, bottom]].map(Vec2::from)
        };
        let (outer, mut hole) =
            (ring([0.0, 0.0, 4000.0, 1000.0]), ring([100.0, 100.0, 3000.0, 900.0]));
        hole.reverse();
        let found: Vec<_> =
            of_polygons(&[&outer, &hole, &ring([5000.0, 0.0, 5200.0, 200.0])]).collect();
        assert!(found[0].distance(Vec2::new(3500.0, 500.0)) < 2.0 * PRECISION, "{found:?}");
        assert_eq!(found[1..], [Vec2::new(5100.0, 100.0)]);
    }
}
