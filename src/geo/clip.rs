//! Cuts lines and rings to a box.

use glam::{DVec4, Vec2, Vec4Swizzles};

use super::Rect;

/// A point that can be clipped: a position and, perhaps, values that vary along a line.
pub trait ClipPoint: Copy + PartialEq {
    /// The position, and those values.
    fn widen(self) -> DVec4;
    /// The inverse of [`ClipPoint::widen`].
    fn narrow(wide: DVec4) -> Self;
}

impl ClipPoint for Vec2 {
    fn widen(self) -> DVec4 {
        self.as_dvec2().extend(0.0).extend(0.0)
    }

    fn narrow(wide: DVec4) -> Self {
        wide.xy().as_vec2()
    }
}

impl ClipPoint for DVec4 {
    fn widen(self) -> DVec4 {
        self
    }

    fn narrow(wide: DVec4) -> Self {
        wide
    }
}

/// Clips one part at a time, and keeps its scratch space between calls.
#[derive(Debug, Default)]
pub struct Clipper<P> {
    kept: Vec<P>,
    spare: Vec<P>,
}

fn bounds<P: ClipPoint>(points: &[P]) -> Rect {
    points.iter().map(|point| Vec2::narrow(point.widen())).collect()
}

/// One side of a box: the axis that it cuts, where, and 1 or -1 for the direction that is inside.
#[derive(Clone, Copy)]
struct Side(usize, f32, f32);

impl Side {
    fn all(Rect { min, max }: Rect) -> [Self; 4] {
        [Self(0, min.x, 1.0), Self(0, max.x, -1.0), Self(1, min.y, 1.0), Self(1, max.y, -1.0)]
    }

    fn keeps(self, point: impl ClipPoint) -> bool {
        (point.widen()[self.0] as f32 - self.1) * self.2 >= 0.0
    }

    fn crossing<P: ClipPoint>(self, a: P, b: P) -> P {
        let (axis, at, a, b) = (self.0, f64::from(self.1), a.widen(), b.widen());
        let mut point = a.lerp(b, ((at - a[axis]) / (b[axis] - a[axis])).clamp(0.0, 1.0));
        point[axis] = at;
        P::narrow(point)
    }
}

impl<P: ClipPoint> Clipper<P> {
    /// Calls `emit` with each stretch of the line that lies in the box.
    pub fn line(&mut self, line: &[P], rect: Rect, mut emit: impl FnMut(&[P])) {
        let bounds = bounds(line);
        if rect.contains(bounds) {
            return emit(line);
        }
        if !rect.touches(bounds) {
            return;
        }
        self.kept.clear();
        for segment in line.windows(2) {
            let Some([from, to]) = clip_segment([segment[0], segment[1]], rect) else { continue };
            if self.kept.is_empty() {
                self.kept.push(from);
            }
            self.kept.push(to);
            if to != segment[1] {
                emit(&self.kept);
                self.kept.clear();
            }
        }
        if !self.kept.is_empty() {
            emit(&self.kept);
        }
    }

    /// The part of a ring that lies in the box, with its winding kept; empty if there is none.
    /// Where the ring leaves the box, the result runs along the box's edge.
    pub fn ring<'a>(&'a mut self, ring: &'a [P], rect: Rect) -> &'a [P] {
        let bounds = bounds(ring);
        if rect.contains(bounds) {
            return ring;
        }
        if !rect.touches(bounds) {
            return &[];
        }
        self.kept.clear();
        self.kept.extend_from_slice(ring);
        for side in Side::all(rect) {
            let Some(mut previous) = self.kept.last().copied() else { break };
            if side.keeps(bounds.min) && side.keeps(bounds.max) {
                continue;
            }
            self.spare.clear();
            for &point in &self.kept {
                if side.keeps(point) != side.keeps(previous) {
                    self.spare.push(side.crossing(previous, point));
                }
                if side.keeps(point) {
                    self.spare.push(point);
                }
                previous = point;
            }
            std::mem::swap(&mut self.kept, &mut self.spare);
        }
        if self.kept.len() < 3 { &[] } else { &self.kept }
    }
}

fn clip_segment<P: ClipPoint>([mut a, mut b]: [P; 2], rect: Rect) -> Option<[P; 2]> {
    for side in Side::all(rect) {
        match (side.keeps(a), side.keeps(b)) {
            (true, true) => {}
            (false, true) => a = side.crossing(a, b),
            (true, false) => b = side.crossing(a, b),
            (false, false) => return None,
        }
    }
    Some([a, b])
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;
    use crate::geo::signed_area;

    const BOX: Rect = Rect { min: Vec2::ZERO, max: Vec2::splat(10.0) };

    #[test]
    fn a_line_that_leaves_and_returns_becomes_two() {
        let line = [vec2(5.0, 2.0), vec2(15.0, 2.0), vec2(15.0, 8.0), vec2(-5.0, 8.0)];
        let mut parts = Vec::new();
        Clipper::default().line(&line, BOX, |part| parts.push(part.to_vec()));
        assert_eq!(parts, [[vec2(5.0, 2.0), vec2(10.0, 2.0)], [vec2(10.0, 8.0), vec2(0.0, 8.0)]]);
    }

    #[test]
    fn the_four_quarters_of_any_ring_add_up_to_its_area_and_length() {
        let length = |line: &[Vec2]| line.windows(2).map(|it| it[0].distance(it[1])).sum::<f32>();
        let mut random = fastrand::Rng::with_seed(1);
        let mut clipper = Clipper::default();
        for _ in 0..500 {
            let ring: Vec<_> = (0..random.usize(3..12))
                .map(|_| vec2(random.f32(), random.f32()) * 20.0 - 10.0)
                .collect();
            let (mut sum, mut sum_of_lengths) = (0.0, 0.0);
            for shift in [vec2(0.0, 0.0), vec2(10.0, 0.0), vec2(0.0, 10.0), vec2(10.0, 10.0)] {
                let quarter = Rect { min: BOX.min - shift, max: BOX.max - shift };
                let clipped = clipper.ring(&ring, quarter);
                assert!(quarter.contains(Rect::around(clipped)));
                sum += signed_area(clipped);
                clipper.line(&ring, quarter, |part| {
                    assert!(quarter.contains(Rect::around(part)));
                    sum_of_lengths += length(part);
                });
            }
            assert!((sum - signed_area(&ring)).abs() < 1e-3);
            assert!((sum_of_lengths - length(&ring)).abs() < 1e-3);
        }
    }
}
