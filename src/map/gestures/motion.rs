//! What gestures come to, and how that runs on after them.

use std::collections::VecDeque;
use std::ops::{Add, Mul};
use std::time::Duration;

use glam::DVec2;

/// A release carries on at the speed of the time just before it.
const RECENT: Duration = Duration::from_millis(100);
/// The most of a pause that counts towards the move after it.
const LONGEST_MOVE: Duration = Duration::from_millis(50);
/// In pixels a second. A slower release stops at once.
const SLOWEST_THROW: f64 = 80.0;
const FASTEST_THROW: f64 = 4000.0;
/// The seconds in which a glide slows by a factor of e.
const THROW_DECAY: f64 = 0.25;
const WHEEL_DECAY: f64 = 0.07;
/// A glide ends when it has fewer pixels than this to go.
const AT_REST_PX: f64 = 0.5;

/// A change of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Change {
    pub(super) pan_px: DVec2,
    pub(super) zoom: f64,
    /// These two are in degrees.
    pub(super) bearing: f64,
    pub(super) pitch: f64,
}

impl Change {
    /// About how far a hand moves to make it.
    fn length_px(&self) -> f64 {
        let angles = self.bearing.abs() + self.pitch.abs();
        self.pan_px.length() + 400.0 * self.zoom.abs() + 5.0 * angles
    }
}

impl Add for Change {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            pan_px: self.pan_px + other.pan_px,
            zoom: self.zoom + other.zoom,
            bearing: self.bearing + other.bearing,
            pitch: self.pitch + other.pitch,
        }
    }
}

impl Mul<f64> for Change {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self {
            pan_px: self.pan_px * factor,
            zoom: self.zoom * factor,
            bearing: self.bearing * factor,
            pitch: self.pitch * factor,
        }
    }
}

/// A change, and what it is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Motion {
    pub(super) change: Change,
    /// The point whose ground is held, before the change. `None` turns about the camera's centre.
    pub(super) pivot_px: Option<DVec2>,
}

/// The last moments of a gesture.
#[derive(Debug, Default)]
pub(super) struct Trail(VecDeque<([Duration; 2], Motion)>);

impl Trail {
    pub(super) fn push(&mut self, motion: Motion, now: Duration) {
        let last = self.0.back().map_or(Duration::ZERO, |([_, end], _)| *end);
        self.0.push_back(([last.max(now.saturating_sub(LONGEST_MOVE)), now], motion));
        self.forget(now);
    }

    fn forget(&mut self, now: Duration) {
        let old = self.0.partition_point(|([_, end], _)| now.saturating_sub(*end) >= RECENT);
        self.0.drain(..old);
    }

    /// How the gesture runs on if it is let go now.
    pub(super) fn throw(mut self, now: Duration) -> Option<Glide> {
        self.forget(now);
        let (([start, _], _), (_, last)) = self.0.front().zip(self.0.back())?;
        let sum = self.0.iter().fold(Change::default(), |sum, (_, motion)| sum + motion.change);
        let seconds = now.saturating_sub(*start).as_secs_f64().max(sum.length_px() / FASTEST_THROW);
        let pivot_px = last.pivot_px.map(|px| px + last.change.pan_px);
        (sum.length_px() > SLOWEST_THROW * seconds).then(|| Glide {
            left: Motion { change: sum * (THROW_DECAY / seconds), pivot_px },
            decay: THROW_DECAY,
            time: now,
        })
    }
}

/// A motion that is spread over time, and slows down. Its sum does not depend on the frame rate.
#[derive(Debug)]
pub(super) struct Glide {
    left: Motion,
    decay: f64,
    time: Duration,
}

impl Glide {
    /// A turn of the wheel, on top of what is left of those before.
    pub(super) fn zoom(before: Option<Self>, px: DVec2, levels: f64, now: Duration) -> Self {
        let before = before.filter(|glide| glide.decay == WHEEL_DECAY);
        let (left, time) = before.map_or((0.0, now), |glide| (glide.left.change.zoom, glide.time));
        let change = Change { zoom: left + levels, ..Change::default() };
        Self { left: Motion { change, pivot_px: Some(px) }, decay: WHEEL_DECAY, time }
    }

    /// The part that is due by now, and the rest.
    pub(super) fn advance(self, now: Duration) -> (Motion, Option<Self>) {
        let kept = (-now.saturating_sub(self.time).as_secs_f64() / self.decay).exp();
        let part = |share| Motion { change: self.left.change * share, ..self.left };
        if part(kept).change.length_px() < AT_REST_PX {
            return (self.left, None);
        }
        (part(1.0 - kept), Some(Self { left: part(kept), time: now, ..self }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// Half a second of dragging right, reported at 100 Hz.
    fn dragged(px_per_second: f64) -> Trail {
        let change = Change { pan_px: DVec2::X * px_per_second / 100.0, ..Change::default() };
        let mut trail = Trail::default();
        (1..=50).for_each(|tick| trail.push(Motion { change, pivot_px: None }, ms(10 * tick)));
        trail
    }

    fn frames(glide: Glide, interval: Duration) -> Vec<Change> {
        let (mut now, mut glide) = (glide.time, Some(glide));
        let next = || {
            now += interval;
            let motion;
            (motion, glide) = glide.take()?.advance(now);
            Some(motion.change)
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn a_throw_starts_at_the_hands_speed_and_goes_as_far_at_any_frame_rate() {
        for interval in [ms(1), ms(16), ms(300)] {
            let steps = frames(dragged(1000.0).throw(ms(500)).unwrap(), interval);
            let distance: f64 = steps.iter().map(|step| step.pan_px.x).sum();
            assert!((distance - 250.0).abs() < 1e-9, "{distance}");
            assert!(interval > ms(1) || (steps[0].pan_px.x - 1.0).abs() < 0.01);
            assert!(interval * steps.len() as u32 <= ms(2000));
        }
    }

    #[test]
    fn a_slow_release_or_one_after_a_pause_is_no_throw() {
        assert!(dragged(50.0).throw(ms(500)).is_none());
        assert!(dragged(1000.0).throw(ms(600)).is_none());
    }

    #[test]
    fn a_throw_has_a_top_speed() {
        assert!((dragged(1e6).throw(ms(500)).unwrap().left.change.pan_px.x - 1000.0).abs() < 1e-9);
    }

    #[test]
    fn turns_of_the_wheel_add_up() {
        let (first, left) = Glide::zoom(None, DVec2::ZERO, 0.5, ms(0)).advance(ms(16));
        let rest = frames(Glide::zoom(left, DVec2::ZERO, 0.5, ms(20)), ms(16));
        let levels = first.change.zoom + rest.iter().map(|step| step.zoom).sum::<f64>();
        assert!(first.change.zoom < 0.2 && (levels - 1.0).abs() < 1e-12);
    }
}
