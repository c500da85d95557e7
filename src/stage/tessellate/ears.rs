//! Fills a small ring without holes by cutting off its corners, several times faster than a sweep.
//! Nearly all buildings are such rings.

use glam::Vec2;

/// The corners fit the bits of a `u64`, and the cost is still below a sweep's.
const MAX_CORNERS: usize = 64;

/// Twice the area of a triangle, positive if it runs clockwise. Exact for whole coordinates.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    (b - a).as_dvec2().perp_dot((c - b).as_dvec2())
}

/// Appends the triangles of a clockwise ring. Returns false, and appends nothing, if the ring is
/// too large or crosses itself.
pub(super) fn fill(ring: &[Vec2], triangles: &mut Vec<u32>) -> bool {
    let count = ring.len();
    if count > MAX_CORNERS {
        return false;
    }
    let (mut before, mut after) = ([0u8; MAX_CORNERS], [0u8; MAX_CORNERS]);
    let (mut dents, mut laps) = (0u64, 0);
    for index in 0..count {
        let previous = if index == 0 { count - 1 } else { index - 1 };
        let next = if index + 1 == count { 0 } else { index + 1 };
        (before[index], after[index]) = (previous as u8, next as u8);
        let (a, b, c) = (ring[previous], ring[index], ring[next]);
        let is_dent = turn(a, b, c) < 0.0;
        dents |= u64::from(is_dent) << index;
        let heads_south = |from: Vec2, to: Vec2| (to.y, to.x) > (from.y, from.x);
        if heads_south(a, b) != heads_south(b, c) {
            laps += if is_dent { -1 } else { 1 };
        }
    }
    // The heading of a ring that does not cross itself makes one turn, which is two half laps.
    if laps != 2 {
        return false;
    }

    let start = triangles.len();
    let (mut left, mut tip, mut passed_over) = (count, 0, 0);
    while left > 2 {
        let (previous, next) = (usize::from(before[tip]), usize::from(after[tip]));
        let (a, b, c) = (ring[previous], ring[tip], ring[next]);
        let area = turn(a, b, c);
        // If any corner lies in an ear, a dent does.
        let is_inside =
            |p: Vec2| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
        let others = dents & !(1 << previous | 1 << next);
        if area < 0.0 || (area > 0.0 && bits(others).any(|dent| is_inside(ring[dent]))) {
            (tip, passed_over) = (next, passed_over + 1);
            if passed_over > left {
                triangles.truncate(start);
                return false;
            }
            continue;
        }
        if area > 0.0 {
            triangles.extend([previous as u32, tip as u32, next as u32]);
        }
        (after[previous], before[next]) = (next as u8, previous as u8);
        for corner in bits(dents & (1 << previous | 1 << next)) {
            let (a, c) = (ring[usize::from(before[corner])], ring[usize::from(after[corner])]);
            dents ^= u64::from(turn(a, ring[corner], c) > 0.0) << corner;
        }
        dents &= !(1 << tip);
        // Cutting every other corner makes squatter triangles than a fan, which are quicker to draw.
        (left, tip, passed_over) = (left - 1, after[next].into(), 0);
    }
    true
}

fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::signed_area;

    #[test]
    fn triangles_add_up_to_the_ring_or_it_is_refused() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut filled = 0;
        for round in 0..4000 {
            // Stars never cross themselves; points in any order nearly always do.
            let (count, is_star) = (random.u8(5..40), round % 2 == 0);
            let corner = |i| {
                let part = if is_star { f32::from(i) / f32::from(count) } else { random.f32() };
                (Vec2::from_angle(part * std::f32::consts::TAU) * (50.0 + random.f32() * 200.0))
                    .round()
            };
            let (ring, mut triangles) = ((0..count).map(corner).collect::<Vec<_>>(), Vec::new());
            if fill(&ring, &mut triangles) {
                let area =
                    |corners: &[u32; 3]| signed_area(&corners.map(|i| ring[i as usize])).abs();
                assert_eq!(
                    triangles.as_chunks().0.iter().map(area).sum::<f64>(),
                    signed_area(&ring)
                );
                filled += 1;
            } else {
                assert!(!is_star && triangles.is_empty());
            }
        }
        assert!((2000..2100).contains(&filled), "{filled}");
    }
}
