//! The cameras that a view will have further along the route.

use super::Follow;
use super::course::heading_on;
use crate::geo::{Camera, Track};

/// There are so many stations, so many seconds of driving apart, but no closer than this.
const STATIONS: f64 = 15.0;
const STEP_S: f64 = 2.0;
const LEAST_STEP_M: f64 = 25.0;

/// The stretch of a track ahead of a car, as a row of *stations*: distances along the track, each
/// with the camera that will follow the car there.
#[derive(Clone, Copy, Debug)]
pub struct Lookahead<'a> {
    pub(super) follow: Follow,
    pub(super) track: &'a Track,
    /// How far along the car is.
    pub progress_m: f64,
    pub(super) speed_m_s: f64,
}

impl Lookahead<'_> {
    /// The distance between stations.
    pub fn step_m(&self) -> f64 {
        LEAST_STEP_M.max(STEP_S * self.speed_m_s)
    }

    /// The station after the one at `last_m`, or the first, unless that is too far ahead.
    pub fn after(&self, last_m: Option<f64>) -> Option<(f64, Camera)> {
        let (last_m, step_m) = (last_m.unwrap_or(self.progress_m), self.step_m());
        let metres = last_m + step_m;
        (last_m < self.track.length_m() && metres <= self.progress_m + STATIONS * step_m).then(
            || {
                let heading = heading_on(self.track, metres, step_m);
                (metres, self.follow.behind(self.track.at(metres).0, heading, self.speed_m_s))
            },
        )
    }

    /// Whether an earlier station still lies ahead, on this track and for a camera of this pitch.
    pub fn holds(&self, metres: f64, camera: &Camera) -> bool {
        (0.0..=2.0 * STATIONS * self.step_m()).contains(&(metres - self.progress_m))
            && camera.center == self.track.at(metres).0.wrapped()
            && camera.pitch == self.follow.pitch
    }
}
