//! The traffic at each distance along a route.

use glam::{DVec3, Vec3Swizzles};

use super::Point;
use crate::scene::TrafficSpan;

/// The metres at which the traffic changes, in rising order, and what it is from there on.
#[derive(Debug, Default)]
pub(super) struct Traffic(Vec<(f64, u8)>);

impl Traffic {
    pub(super) const FREE: Self = Self(Vec::new());

    /// From spans in the order of their starts. Each covers those before it.
    pub(super) fn new(spans: &[TrafficSpan]) -> Self {
        let ends = spans.iter().flat_map(|span| [span.metres.start, span.metres.end]);
        let mut changes: Vec<_> = ends.map(|metres| (metres, 0)).collect();
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut coming, mut begun) = (spans.iter().peekable(), Vec::new());
        for (metres, traffic) in &mut changes {
            begun.extend(std::iter::from_fn(|| coming.next_if(|it| it.metres.start <= *metres)));
            while begun.pop_if(|span| span.metres.end <= *metres).is_some() {}
            *traffic = begun.last().map_or(0, |span| span.congestion as u8 + 1);
        }
        changes.dedup_by_key(|change| change.1);
        Self(changes)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    fn changes_up_to(&self, metres: f64) -> usize {
        self.0.partition_point(|change| change.0 <= metres)
    }

    fn at(&self, metres: f64) -> u8 {
        self.0[..self.changes_up_to(metres)].last().map_or(0, |change| change.1)
    }

    /// Emits a chord in pieces, with a point on each side of each change, `blend_m` apart. Changes
    /// that are much closer together than that are only sampled.
    pub(super) fn split(
        &self,
        [from, to]: [DVec3; 2],
        blend_m: f64,
        mut emit: impl FnMut([Point; 2]),
    ) {
        let point =
            |at: DVec3| Point { px: at.xy().as_vec2(), metres: at.z, traffic: self.at(at.z) };
        let (half_m, mut last) = (blend_m / 2.0, point(from));
        let near = &self.0[self.changes_up_to(from.z - half_m)..self.changes_up_to(to.z + half_m)];
        for metres in near.iter().flat_map(|change| [change.0 - half_m, change.0 + half_m]) {
            let room_m = if last.metres == from.z { 0.0 } else { half_m };
            if metres > last.metres + room_m && metres < to.z {
                let next = point(from.lerp(to, (metres - from.z) / (to.z - from.z)));
                emit([std::mem::replace(&mut last, next), next]);
            }
        }
        emit([last, point(to)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Congestion::{Blocked, Heavy, Slow};

    #[test]
    fn a_span_shows_again_after_one_that_lies_within_it() {
        let spans = [(10.0..50.0, Slow), (20.0..30.0, Blocked), (40.0..f64::INFINITY, Heavy)];
        let traffic =
            Traffic::new(&spans.map(|(metres, congestion)| TrafficSpan { metres, congestion }));
        let found = [5.0, 15.0, 25.0, 35.0, 45.0, 1e9].map(|metres| traffic.at(metres));
        assert_eq!(found, [0, 1, 3, 1, 2, 2]);
    }
}
