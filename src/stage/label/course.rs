//! A line that labels follow, and where along it they go.

use foldhash::HashMap;
use glam::{IVec2, Vec2};

use super::{Candidate, Site};
use crate::geo::{Rect, TILE_EXTENT};

/// At least two points, each distinct from the one before, in tile coordinates.
#[derive(Debug)]
pub struct Course {
    /// Each point, with its distance from the start.
    pub points: Vec<(Vec2, f32)>,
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
        let mut points: Vec<(Vec2, f32)> = Vec::with_capacity(line.len());
        for &at in line {
            match points.last() {
                Some(&(last, _)) if last.distance_squared(at) < 0.25 => {}
                last => {
                    points.push((at, last.map_or(0.0, |(last, before)| before + last.distance(at))))
                }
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
    pub fn length(&self) -> f32 {
        self.points[self.points.len() - 1].1
    }

    /// The index of the point that ends the segment at a distance.
    pub fn segment_at(&self, distance: f32) -> usize {
        self.points.partition_point(|point| point.1 <= distance).clamp(1, self.points.len() - 1)
    }

    /// The point at a distance, and the line's direction there.
    pub fn at(&self, distance: f32) -> (Vec2, Vec2) {
        let end = self.segment_at(distance);
        let ((from, start), (to, finish)) = (self.points[end - 1], self.points[end]);
        let direction = (to - from) / (finish - start);
        (from + direction * (distance - start), direction)
    }

    /// Whether a label fits on the line around a distance, and does not bend too sharply.
    pub fn carries(&self, distance: f32, pacing: Pacing) -> bool {
        let (from, to) = (distance - pacing.length / 2.0, distance + pacing.length / 2.0);
        if from < 0.0 || to > self.length() {
            return false;
        }
        let turn = |corner: usize| {
            let [before, at, after] =
                [corner - 1, corner, corner + 1].map(|index| self.points[index].0);
            (at - before).angle_to(after - at).abs()
        };
        let (mut oldest, mut turned) = (self.segment_at(from), 0.0);
        (oldest..self.segment_at(to)).all(|corner| {
            turned += turn(corner);
            while self.points[corner].1 - self.points[oldest].1 > 0.6 * pacing.em {
                (turned, oldest) = (turned - turn(oldest), oldest + 1);
            }
            turned <= pacing.max_turn
        })
    }

    /// The distances at which MapLibre would try labels. A line that comes from another tile
    /// starts half a spacing in, and any other as soon as its label fits.
    pub fn stops(&self, pacing: Pacing, enlargement: f32) -> impl Iterator<Item = f32> + use<> {
        let spacing = pacing.spacing.max(pacing.length + pacing.spacing / 4.0);
        let is_continued =
            self.points[0].0.to_array().iter().any(|&at| at <= 0.0 || at >= TILE_EXTENT);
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
        (candidate.content, points[if is_last { points.len() - 1 } else { 0 }].0.as_ivec2())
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
        let line: Vec<_> = courses.flat_map(|course| &course.points).map(|point| point.0).collect();
        Some(Candidate { site: Site::Line(Course::new(&line)?), ..head })
    };
    firsts.filter_map(&mut chain).collect()
}
