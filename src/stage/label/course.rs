//! A line that labels follow, and where along it they go.

use foldhash::HashMap;
use glam::{IVec2, Vec2};

use super::{Candidate, Site};
use crate::geo::{Rect, TILE_EXTENT};

/// A point of a [`Course`].
#[derive(Clone, Copy, Debug)]
pub struct Knot {
    /// Where it is.
    pub at: Vec2,
    /// From the start.
    pub distance: f32,
    /// The sum of the line's turns to either side before this point, in radians.
    turned: f32,
}

/// At least two points, each distinct from the one before, in tile coordinates.
#[derive(Debug)]
pub struct Course {
    /// The points.
    pub points: Vec<Knot>,
    /// The box around them.
    pub bounds: Rect,
}

/// How labels are spread along a line, in tile coordinates.
#[derive(Clone, Copy)]
pub struct Pacing {
    /// From the middle of one to the middle of the next.
    pub spacing: f32,
    /// The length of one.
    pub length: f32,
    /// The height of an em.
    pub em: f32,
    /// How far the line may turn within about a letter, in radians.
    pub max_turn: f32,
}

impl Course {
    pub(super) fn new(line: &[Vec2]) -> Option<Self> {
        let (mut points, mut ahead) = (Vec::with_capacity(line.len()), None::<Vec2>);
        let mut last = Knot { at: *line.first()?, distance: 0.0, turned: 0.0 };
        points.push(last);
        for &at in line {
            let step = at - last.at;
            if step.length_squared() >= 0.25 {
                let turn = ahead.replace(step).map_or(0.0, |ahead| ahead.angle_to(step).abs());
                let distance = last.distance + step.length();
                last = Knot { at, distance, turned: last.turned + turn };
                points.push(last);
            }
        }
        (points.len() >= 2).then(|| Self { points, bounds: Rect::around(line) })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.points[..])
    }

    /// Whether it goes on in another tile.
    pub fn is_cut(&self) -> bool {
        super::reaches_edge(self.bounds)
    }

    /// Its whole length.
    #[inline]
    pub fn length(&self) -> f32 {
        self.points[self.points.len() - 1].distance
    }

    /// The index of the point that ends the segment at a distance.
    #[inline]
    pub fn segment_at(&self, distance: f32) -> usize {
        self.points
            .partition_point(|point| point.distance <= distance)
            .clamp(1, self.points.len() - 1)
    }

    /// The point at a distance, and the line's direction there.
    #[inline]
    pub fn at(&self, distance: f32) -> (Vec2, Vec2) {
        let end = self.segment_at(distance);
        let (from, to) = (self.points[end - 1], self.points[end]);
        let direction = (to.at - from.at) / (to.distance - from.distance);
        (from.at + direction * (distance - from.distance), direction)
    }

    /// Whether a label fits on the line around a distance, and does not bend too sharply.
    pub fn carries(&self, distance: f32, pacing: Pacing) -> bool {
        let (from, to) = (distance - pacing.length / 2.0, distance + pacing.length / 2.0);
        if from < 0.0 || to > self.length() {
            return false;
        }
        if self.points[self.points.len() - 1].turned <= pacing.max_turn {
            return true;
        }
        let (points, mut oldest) = (&self.points[self.segment_at(from)..], 0);
        points.windows(2).take_while(|pair| pair[0].distance <= to).all(|pair| {
            while pair[0].distance - points[oldest].distance > 0.6 * pacing.em {
                oldest += 1;
            }
            pair[1].turned - points[oldest].turned <= pacing.max_turn
        })
    }

    /// The distances at which MapLibre would try labels. A line that comes from another tile
    /// starts half a spacing in, and any other as soon as its label fits.
    #[inline]
    pub fn stops(&self, pacing: Pacing, enlargement: f32) -> impl Iterator<Item = f32> + use<> {
        let spacing = pacing.spacing.max(pacing.length + pacing.spacing / 4.0);
        let is_continued =
            self.points[0].at.to_array().iter().any(|&at| at <= 0.0 || at >= TILE_EXTENT);
        let first =
            if is_continued { spacing / 2.0 } else { pacing.length / 2.0 + 2.0 * pacing.em };
        let (first, length) = (first * enlargement % spacing, self.length());
        (0..u16::MAX)
            .map(move |step| first + f32::from(step) * spacing)
            .take_while(move |&at| at < length)
    }
}

/// Joins lines with the same content where one starts at the end of another, as the stretches of a
/// street between its junctions do.
pub(super) fn joined(candidates: Vec<Candidate>) -> Vec<Candidate> {
    let end_of = |candidate: &Candidate, is_last: bool| {
        let Site::Line(Course { points, .. }) = &candidate.site else { return (0, IVec2::ZERO) };
        (candidate.content, points[if is_last { points.len() - 1 } else { 0 }].at.as_ivec2())
    };
    let mut starts: HashMap<_, _> =
        candidates.iter().enumerate().map(|(index, it)| (end_of(it, false), index)).collect();
    let (mut next, mut has_previous) =
        (vec![None; candidates.len()], vec![false; candidates.len()]);
    for (index, candidate) in candidates.iter().enumerate() {
        next[index] = starts.remove(&end_of(candidate, true));
        next[index].inspect(|&next| has_previous[next] = true);
    }
    // Chains are followed from their first line. What is then left are loops.
    let all = 0..candidates.len();
    let firsts = all.clone().filter(|&index| !has_previous[index]).chain(all);
    let mut left: Vec<_> = candidates.into_iter().map(Some).collect();
    let mut chain = |first: usize| {
        let mut links = std::iter::successors(Some(first), |&index| next[index])
            .map_while(|index| left[index].take());
        let (head, rest): (_, Vec<_>) = (links.next()?, links.collect());
        if rest.is_empty() {
            return Some(head);
        }
        let courses = [&head]
            .into_iter()
            .chain(&rest)
            .filter_map(|it| if let Site::Line(line) = &it.site { Some(line) } else { None });
        let line: Vec<_> =
            courses.flat_map(|course| &course.points).map(|point| point.at).collect();
        Some(Candidate { site: Site::Line(Course::new(&line)?), ..head })
    };
    firsts.filter_map(&mut chain).collect()
}
