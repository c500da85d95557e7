//! A square around each point, which the shader sizes and rounds.

use glam::Vec2;

use super::writer::Shape;
use super::{snap, to_i16};
use crate::geo::Rect;
use crate::stage::CircleVertex;

/// Points in a tile's buffer are left to its neighbours.
pub(super) fn squares(points: &[Vec2], shape: &mut Shape<CircleVertex>) {
    shape.clear();
    let is_inside = |at: &Vec2| at.cmpge(Rect::TILE.min).all() && at.cmplt(Rect::TILE.max).all();
    for center in points.iter().copied().map(snap).filter(is_inside).map(to_i16) {
        let [a, b, c, d] = [[-1, -1], [1, -1], [-1, 1], [1, 1]]
            .map(|corner| shape.push_vertex(CircleVertex { center, corner }));
        shape.triangles.extend([a, b, c, c, b, d]);
    }
}
