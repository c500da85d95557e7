//! What the host says about the car.

use std::time::Duration;

use crate::geo::{CameraError, LonLat, check_range};

/// Where the car was at some time, and how it moved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fix {
    /// When it was measured, on the clock of [`Engine::set_time`](crate::Engine::set_time).
    pub time: Duration,
    /// Where the car was.
    pub position: LonLat,
    /// In metres a second, and negative in reverse.
    pub speed_m_s: f64,
    /// The way that it faced, in degrees clockwise from north. Without one, it faces the way that
    /// it has come since the fix before.
    pub heading: Option<f64>,
    /// How far along the engine's route it was. With this and a route, the car is shown on the
    /// route and facing along it, whatever `position` and `heading` say.
    pub progress_m: Option<f64>,
}

impl Fix {
    /// A fix with no heading and no progress.
    pub const fn new(time: Duration, position: LonLat, speed_m_s: f64) -> Self {
        Self { time, position, speed_m_s, heading: None, progress_m: None }
    }

    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), CameraError> {
        check_range("the fix's longitude", self.position.lon, -1e9..=1e9)?;
        check_range("the fix's latitude", self.position.lat, -90.0..=90.0)?;
        check_range("the fix's speed", self.speed_m_s, -1000.0..=1000.0)?;
        check_range("the fix's heading", self.heading.unwrap_or(0.0), -1e9..=1e9)?;
        check_range("the fix's progress", self.progress_m.unwrap_or(0.0), -1e9..=1e9)
    }
}
