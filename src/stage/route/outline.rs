//! A track at every level of detail, as the tree of Douglas and Peucker's splits.
//!
//! A chord's error is measured between points at the same distance along, and not just sideways.
//! So a simplified track still has each distance in its place, and still doubles back where the
//! track does.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec3, Vec3Swizzles};

use crate::geo::{Bounds, Track};

/// The chord between two points that are not neighbours.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// The point at which its two children meet.
    split: u32,
    /// How far the points between its ends stray from it, in world units.
    error: f32,
}

#[derive(Debug)]
pub(super) struct Outline {
    track: Track,
    /// Parents come first, so a chord over `n` segments heads a slice of `n - 1` nodes.
    nodes: Vec<Node>,
}

/// What one walk of the tree is after.
struct Trace<'a, F> {
    outline: &'a Outline,
    window: Bounds,
    tolerance: f64,
    emit: F,
}

impl Outline {
    pub(super) fn new(track: Track) -> Self {
        let last = track.world_points().len() - 1;
        let mut outline = Self { track, nodes: Vec::with_capacity(last) };
        outline.split(0, last);
        outline
    }

    pub(super) fn track(&self) -> &Track {
        &self.track
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(self.track.world_points())
            + size_of_val(self.track.distances_m())
    }

    /// A world position, and the metres to it.
    fn point(&self, index: usize) -> DVec3 {
        self.track.world_points()[index].extend(self.track.distances_m()[index])
    }

    fn split(&mut self, first: usize, last: usize) {
        if last - first < 2 {
            return;
        }
        let (from, to) = (self.point(first), self.point(last));
        let per_metre = (to - from).xy() / (to.z - from.z).max(f64::MIN_POSITIVE.sqrt());
        let (mut worst, mut squared) = (first.midpoint(last), 0.0);
        for index in first + 1..last {
            let offset = self.point(index) - from;
            let error = offset.xy().distance_squared(per_metre * offset.z);
            if error > squared {
                (worst, squared) = (index, error);
            }
        }
        // Kept away from the ends, so that no track makes the tree deep.
        let margin = (last - first) / 4;
        let split = worst.clamp(first + margin, last - margin);
        self.nodes.push(Node { split: split as u32, error: (squared.sqrt() as f32).next_up() });
        self.split(first, split);
        self.split(split, last);
    }

    /// Calls `emit`, in order, with chords that stand for all of the track that is in a window. Each
    /// end is a world position and the metres to it, and both run evenly from one to the other.
    pub(super) fn trace(&self, window: Bounds, tolerance: f64, emit: impl FnMut([DVec3; 2])) {
        let last = self.track.world_points().len() - 1;
        Trace { outline: self, window, tolerance, emit }.visit(0, 0, last);
    }
}

impl<F: FnMut([DVec3; 2])> Trace<'_, F> {
    fn visit(&mut self, node: usize, first: usize, last: usize) {
        let chord = [first, last].map(|index| self.outline.point(index));
        if last - first < 2 {
            return self.visit_segment(first, chord);
        }
        let Node { split, error } = self.outline.nodes[node];
        if self.needs_more_than(chord, error.into()) {
            self.visit(node + 1, first, split as usize);
            self.visit(node + split as usize - first, split as usize, last);
        }
    }

    /// Even a straight segment is halved until the map's scale is the same all along.
    fn visit_segment(&mut self, index: usize, chord @ [from, to]: [DVec3; 2]) {
        if self.needs_more_than(chord, 0.0) {
            let metres = from.z.midpoint(to.z);
            let middle = self.outline.track.on_segment(index, metres).extend(metres);
            self.visit_segment(index, [from, middle]);
            self.visit_segment(index, [middle, to]);
        }
    }

    /// Emits a chord or passes it over, unless it is in the window and too coarse.
    fn needs_more_than(&mut self, chord @ [from, to]: [DVec3; 2], error: f64) -> bool {
        let around = Bounds { min: from.min(to).xy() - error, max: from.max(to).xy() + error };
        if from.z == to.z || !around.touches(self.window) {
            return false;
        }
        // The most by which the change of Mercator's scale can move the middle.
        let way = (to - from).xy();
        let is_coarse = error + FRAC_PI_4 * way.length() * way.y.abs() > self.tolerance;
        if !is_coarse {
            (self.emit)(chord);
        }
        is_coarse
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::geo::LonLat;

    fn chords(outline: &Outline, window: Bounds, tolerance: f64) -> Vec<[DVec3; 2]> {
        let mut chords = Vec::new();
        outline.trace(window, tolerance, |chord| chords.push(chord));
        chords
    }

    #[test]
    fn every_distance_stays_within_the_tolerance_of_its_place() {
        let (mut random, mut at) = (fastrand::Rng::with_seed(3), LonLat::new(10.0, 60.0));
        let walk = (0..3000).map(|_| {
            let degrees = [0.0, 1e-4, 1e-3, 0.3][random.usize(..4)];
            at.lon += (random.f64() - 0.5) * degrees;
            at.lat += (random.f64() - 0.5) * degrees;
            at
        });
        let outline = Outline::new(Track::new(walk).unwrap());
        let track = outline.track();
        for tolerance in [1e-3, 1e-5, 1e-8] {
            let chords = chords(&outline, track.bounds(), tolerance);
            assert!(chords.windows(2).all(|pair| pair[0][1] == pair[1][0]));
            assert_eq!((chords[0][0].z, chords[chords.len() - 1][1].z), (0.0, track.length_m()));
            for [from, to] in chords {
                let point = from.lerp(to, random.f64());
                assert!(track.at(point.z).0.to_world().distance(point.xy()) <= tolerance);
            }
        }
    }

    #[test]
    fn the_chords_follow_what_is_in_view_and_not_the_number_of_points() {
        let wave = |step: f64| LonLat::new(step * 1e-4, 0.01 * (step / 300.0).sin());
        let outline = Outline::new(Track::new((0..100_000).map(f64::from).map(wave)).unwrap());
        assert_eq!(chords(&outline, outline.track().bounds(), 1e-4).len(), 1);
        let middle = wave(50_000.0).to_world();
        let window = Bounds { min: middle - 1e-6, max: middle + DVec2::splat(1e-6) };
        assert!((1..=10).contains(&chords(&outline, window, 1e-12).len()));
    }
}
