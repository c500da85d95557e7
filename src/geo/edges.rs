//! Points against the edges of lines and rings.

use glam::Vec2;

/// The start and end of each edge of a line or, if it is closed, of a ring.
pub fn edges(points: &[Vec2], is_closed: bool) -> impl Iterator<Item = [Vec2; 2]> {
    let closing = points.last().zip(points.first()).filter(|_| is_closed);
    closing.into_iter().chain(points.iter().zip(points.iter().skip(1))).map(|(a, b)| [*a, *b])
}

/// How far along an edge it comes nearest to a point, from 0 to 1.
pub fn nearest_share([from, to]: [Vec2; 2], at: Vec2) -> f32 {
    ((at - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0)
}

/// The point of an edge that is nearest to another.
pub fn nearest_point(edge: [Vec2; 2], at: Vec2) -> Vec2 {
    edge[0] + (edge[1] - edge[0]) * nearest_share(edge, at)
}

/// Whether an edge crosses the way east from a point. An odd number of a polygon's edges do so
/// for a point inside it.
pub fn passes_east_of([from, to]: [Vec2; 2], at: Vec2) -> bool {
    let edge = to - from;
    (from.y > at.y) != (to.y > at.y) && (edge.perp_dot(at - from) > 0.0) == (edge.y > 0.0)
}
