//! Makes smooth movement of fixes.
//!
//! The car is shown where its last fix says that it is by now, plus an error that glides away. The
//! error starts as whatever keeps position, velocity and heading unbroken when the fix arrives.
//! Between fixes all is a function of the time alone, so frame rates have no say in it.

use std::time::Duration;

use glam::DVec2;

use super::course::{Course, REACH};
use super::glide::Glide;
use super::{Fix, unwound, way};
use crate::geo::{LonLat, Pose, Track};

/// An error goes in twice the time between fixes, within these limits. With less, the heading
/// would turn in fits through a steady bend.
const BLEND: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(2)];
/// A car that is further from its fix than this, and than it drives in [`REACH`], jumps there.
const JUMP_M: f64 = 100.0;
/// A puck that overshoots a stop by no more than this stays there, rather than back up.
const OVERSHOOT_M: f64 = 5.0;
/// A fix that is this much older than the last shows that the clock was set back, unless the last
/// is in the past too.
const REWIND: Duration = Duration::from_secs(5);

/// The camera's bearing glides for this long towards the heading, anew at every step.
const TURN: Duration = Duration::from_secs(3);
const TURN_STEP: Duration = Duration::from_millis(100);
/// On a track it heads for the road that is so many seconds ahead, which makes up for most of that.
const TURN_LEAD_S: f64 = 1.5;
/// By this long after a fix has arrived, the camera has come to rest too.
const SETTLED: Duration = Duration::from_secs(5);

/// The car from the arrival of one fix to that of the next.
#[derive(Clone, Debug)]
pub struct Motion {
    course: Course,
    /// The time of the last fix, which may have been noise.
    fixed_at: Duration,
    start: Duration,
    rests_at: Duration,
    /// The errors: along the track, east and south in world units, and in degrees.
    ahead_m: Glide,
    offset: [Glide; 2],
    turn: Glide,
    /// The speed as the camera feels it.
    pace_m_s: Glide,
    /// The camera's bearing, for each [`TURN_STEP`] from the start.
    bearings: Vec<Glide>,
}

impl Motion {
    /// Starts from a fix that arrives `now`. Its progress is along `track`.
    pub fn new(fix: &Fix, track: Option<&Track>, now: Duration) -> Self {
        let mut motion = Self::on(Course::new(fix, track, None), fix, now);
        motion.plan_bearings(Glide::still(motion.wanted_bearing(motion.start)));
        motion
    }

    /// With no error, and no bearings yet.
    fn on(course: Course, fix: &Fix, now: Duration) -> Self {
        let start = now.max(fix.time);
        Self {
            fixed_at: fix.time,
            start,
            rests_at: if course.stands() { Duration::ZERO } else { start.saturating_add(SETTLED) },
            ahead_m: Glide::default(),
            offset: Default::default(),
            turn: Glide::default(),
            pace_m_s: Glide::still(course.speed_m_s.abs()),
            bearings: Vec::new(),
            course,
        }
    }

    /// Takes the next fix. Returns false if it changes nothing, being stale or noise.
    pub fn take(&mut self, fix: &Fix, track: Option<&Track>, now: Duration) -> bool {
        if let Some(older_by) = self.fixed_at.checked_sub(fix.time) {
            let was_rewound = older_by > REWIND && self.fixed_at > now;
            if was_rewound {
                *self = Self::new(fix, track, now);
            }
            return was_rewound;
        }
        let blend = (fix.time - self.fixed_at).saturating_mul(2).clamp(BLEND[0], BLEND[1]);
        let course = Course::new(fix, track, Some(&self.course));
        self.fixed_at = fix.time;
        if self.course.absorbs(&course) {
            return false;
        }
        *self = (Self::on(course, fix, now).taking_over(self, blend))
            .unwrap_or_else(|| Self::new(fix, track, now));
        true
    }

    /// Gives it the errors with which it continues `old`, unless the car has jumped.
    fn taking_over(mut self, old: &Self, length: Duration) -> Option<Self> {
        let (start, metre) = (self.start, self.course.world_per_metre);
        let speed_m_s = self.course.speed_m_s.abs().max(old.course.speed_m_s.abs());
        let jump_m = JUMP_M.max(speed_m_s * REACH.as_secs_f64());
        let away = |error: &dyn Fn(Duration) -> f64| {
            const MOMENT: Duration = Duration::from_micros(100);
            let (from, soon) = (error(start), error(start.saturating_add(MOMENT)));
            Glide { start, length, from, rate: (soon - from) / MOMENT.as_secs_f64(), to: 0.0 }
        };
        // The nearest that a glide can stop without turning back.
        let coasted = |glide: &Glide| glide.from + glide.rate * length.as_secs_f64() / 3.0;

        let is_same_track = self.course.track() == old.course.track();
        if let (true, Some(from_m)) = (is_same_track, self.course.progress_m(0.0)) {
            let shown_m = |now| old.course.progress_m(old.after_m(now)).unwrap_or(from_m);
            self.ahead_m = away(&|now| shown_m(now) - from_m - self.course.travelled_m(now));
            self.offset = old.offset.map(|glide| glide.towards(0.0, start, length));
            let beyond_m = coasted(&self.ahead_m);
            if self.course.stands() && (0.0..=OVERSHOOT_M).contains(&beyond_m) {
                self.ahead_m.to = beyond_m;
            }
        } else {
            let error = |now| way(self.position(now), old.position(now));
            self.offset = [0, 1].map(|axis| away(&|now| error(now)[axis]));
            let beyond = DVec2::from(self.offset.each_ref().map(coasted));
            let is_onward = beyond.dot(self.offset.map(|glide| glide.rate).into()) > 0.0;
            let may_stay = self.course.stands() && self.course.track().is_none();
            if may_stay && is_onward && beyond.length() <= OVERSHOOT_M * metre {
                [self.offset[0].to, self.offset[1].to] = beyond.to_array();
            }
        }
        let offset_m = DVec2::from(self.offset.map(|glide| glide.from)).length() / metre;
        if offset_m.max(self.ahead_m.from.abs()) > jump_m {
            return None;
        }
        let turned = unwound(old.heading(start) - self.heading(start), 0.0);
        self.turn = away(&|now| unwound(old.heading(now) - self.heading(now), turned));
        self.pace_m_s = old.pace_m_s.towards(self.pace_m_s.to, start, SETTLED);
        self.rests_at = start.saturating_add(SETTLED);
        self.plan_bearings(old.bearing_glide(start));
        Some(self)
    }

    fn plan_bearings(&mut self, mut glide: Glide) {
        for step in 0..SETTLED.div_duration_f64(TURN_STEP).round() as u32 {
            let (now, left) =
                (self.start.saturating_add(TURN_STEP * step), SETTLED - TURN_STEP * step);
            let wanted = unwound(self.wanted_bearing(now), glide.to);
            if wanted != glide.to {
                glide = glide.towards(wanted, now, TURN.min(left));
            }
            self.bearings.push(glide);
        }
    }

    fn wanted_bearing(&self, now: Duration) -> f64 {
        let lead_m = self.course.speed_m_s * TURN_LEAD_S;
        self.course.heading_over(self.after_m(now) + lead_m, lead_m.abs())
    }

    fn after_m(&self, now: Duration) -> f64 {
        self.course.travelled_m(now) + self.ahead_m.at(now)
    }

    pub(super) fn position(&self, now: Duration) -> DVec2 {
        self.course.position(self.after_m(now)) + DVec2::from(self.offset.map(|it| it.at(now)))
    }

    fn heading(&self, now: Duration) -> f64 {
        self.course.heading_over(self.after_m(now), 0.0) + self.turn.at(now)
    }

    /// Where the puck is.
    pub fn pose(&self, now: Duration) -> Pose {
        let position = LonLat::from_world(self.position(now)).wrapped();
        Pose { position, heading: self.heading(now).rem_euclid(360.0) }
    }

    /// How far along a track the puck is, if the last fix was on that track.
    pub fn progress_m(&self, track: &Track, now: Duration) -> Option<f64> {
        self.course.progress_m(self.after_m(now)).filter(|_| self.course.track() == Some(track))
    }

    /// Whether anything changes after this time, before the next fix.
    pub fn is_moving(&self, now: Duration) -> bool {
        now < self.rests_at
    }

    pub(super) fn pace_m_s(&self, now: Duration) -> f64 {
        self.pace_m_s.at(now).max(0.0)
    }

    /// The heading, calmed for a camera.
    pub(super) fn bearing(&self, now: Duration) -> f64 {
        self.bearing_glide(now).at(now)
    }

    fn bearing_glide(&self, now: Duration) -> Glide {
        let step = now.saturating_sub(self.start).div_duration_f64(TURN_STEP) as usize;
        self.bearings[step.min(self.bearings.len() - 1)]
    }
}
