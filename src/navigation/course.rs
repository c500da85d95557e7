//! Where one fix says that the car will be.

use std::time::Duration;

use glam::DVec2;

use super::{Fix, direction, heading_of, way};
use crate::geo::{Track, world_per_metre};

/// For so long after a fix the car keeps going, which bridges one that is lost.
const TRUSTED_S: f64 = 2.0;
/// Then it stops within this time.
const STOPPING_S: f64 = 1.0;
/// The age of a fix at which the car has stopped.
pub(super) const REACH: Duration = Duration::from_secs((TRUSTED_S + STOPPING_S) as u64);

/// Below this speed a car stands. One that stands needs twice as much to drive off.
const STANDING_M_S: f64 = 0.5;
/// Fixes of a standing car that are no further apart than this are noise.
const DEAD_BAND_M: f64 = 10.0;
/// A shorter step between two fixes says nothing of the heading.
const LEAST_STEP_M: f64 = 0.5;
/// On a track, a corner is taken over at least this distance each way.
const CORNER_M: f64 = 4.0;

/// A fix, carried forward.
#[derive(Clone, Debug)]
pub(super) struct Course {
    time: Duration,
    origin: DVec2,
    pub(super) world_per_metre: f64,
    /// Exactly 0 for a car that stands.
    pub(super) speed_m_s: f64,
    /// How much speed it loses a second. Gains are not counted on, since a puck that has run ahead
    /// would have to back up.
    braking: f64,
    pub(super) heading: f64,
    /// The track that it is on, and how far along.
    along: Option<(Track, f64)>,
}

impl Course {
    /// `before` is the course that this one continues, if any.
    pub(super) fn new(fix: &Fix, track: Option<&Track>, before: Option<&Self>) -> Self {
        let along = (track.zip(fix.progress_m))
            .map(|(track, metres)| (track.clone(), metres.clamp(0.0, track.length_m())));
        let position = along.as_ref().map_or(fix.position, |(track, metres)| track.at(*metres).0);
        let speed_m_s = if fix.speed_m_s.abs() < STANDING_M_S { 0.0 } else { fix.speed_m_s };
        let mut course = Self {
            time: fix.time,
            origin: position.to_world(),
            world_per_metre: world_per_metre(position.lat),
            speed_m_s,
            braking: 0.0,
            heading: fix.heading.unwrap_or(0.0),
            along,
        };
        let Some(before) = before else { return course };
        let seconds = fix.time.saturating_sub(before.time).as_secs_f64();
        course.braking = ((before.speed_m_s.abs() - speed_m_s.abs()) / seconds).max(0.0);
        let step = way(before.origin, course.origin) / course.world_per_metre;
        // The compass of a car that has just stopped is no better than its last heading.
        let has_stopped = course.stands() && !before.stands();
        course.heading = match fix.heading.filter(|_| !has_stopped) {
            Some(heading) => heading,
            None if course.stands() || step.length() < LEAST_STEP_M => {
                before.heading_over(before.travelled_m(fix.time), 0.0)
            }
            None => heading_of(step * speed_m_s.signum()),
        };
        course
    }

    pub(super) fn stands(&self) -> bool {
        self.speed_m_s == 0.0
    }

    pub(super) fn track(&self) -> Option<&Track> {
        self.along.as_ref().map(|(track, _)| track)
    }

    /// Whether this car stands, and the next course is only its noise.
    pub(super) fn absorbs(&self, next: &Self) -> bool {
        let along_m = self.progress_m(0.0).zip(next.progress_m(0.0)).map(|(a, b)| (a - b).abs());
        let apart_m = way(self.origin, next.origin).length() / self.world_per_metre;
        self.stands()
            && next.speed_m_s.abs() < 2.0 * STANDING_M_S
            && self.track() == next.track()
            && along_m.unwrap_or(apart_m) <= DEAD_BAND_M
    }

    /// How far the car has come since the fix.
    pub(super) fn travelled_m(&self, now: Duration) -> f64 {
        let age_s = now.saturating_sub(self.time).min(REACH).as_secs_f64();
        let seconds = age_s - (age_s - TRUSTED_S).max(0.0).powi(2) / (2.0 * STOPPING_S);
        let seconds = seconds.min(self.speed_m_s.abs() / self.braking);
        seconds * (self.speed_m_s - (self.braking * seconds / 2.0).copysign(self.speed_m_s))
    }

    /// The distance along the track, so many metres after the fix.
    pub(super) fn progress_m(&self, after_m: f64) -> Option<f64> {
        self.along.as_ref().map(|(track, metres)| (metres + after_m).clamp(0.0, track.length_m()))
    }

    /// The world position so many metres after the fix.
    pub(super) fn position(&self, after_m: f64) -> DVec2 {
        match &self.along {
            Some((track, metres)) => track.at(metres + after_m).0.to_world(),
            None => self.origin + direction(self.heading) * after_m * self.world_per_metre,
        }
    }

    /// The heading there, which on a track is taken over `reach_m` each way.
    pub(super) fn heading_over(&self, after_m: f64, reach_m: f64) -> f64 {
        (self.track().zip(self.progress_m(after_m)))
            .map_or(self.heading, |(track, metres)| heading_on(track, metres, reach_m))
    }
}

/// The heading of the chord from `reach_m` before a point of a track to as far after it. Unlike
/// that of a segment, it turns gradually at corners.
pub(super) fn heading_on(track: &Track, metres: f64, reach_m: f64) -> f64 {
    let reach_m = reach_m.max(CORNER_M);
    let [from, to] = [-reach_m, reach_m].map(|reach_m| track.at(metres + reach_m).0.to_world());
    if from == to { track.at(metres).1 } else { heading_of(to - from) }
}
