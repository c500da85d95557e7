//! A made-up car.

use std::time::Duration;

use hairpin::{Engine, Error, Fix, Track};

/// Keeps its speed to the end of a track, and sends one fix a second.
pub struct Car {
    track: Track,
    start_m: f64,
    speed_m_s: f64,
    /// The second of the next fix.
    second: u64,
}

impl Car {
    pub fn new(track: Track, start_m: f64, speed_m_s: f64) -> Self {
        Self { start_m: start_m.clamp(0.0, track.length_m()), track, speed_m_s, second: 0 }
    }

    pub fn length_m(&self) -> f64 {
        self.track.length_m()
    }

    /// When it gets to the end.
    pub fn arrival_s(&self) -> f64 {
        (self.length_m() - self.start_m) / self.speed_m_s
    }

    /// Sets the engine's clock, and sends the fixes that are due by then, each at its own time.
    pub fn drive(&mut self, engine: &mut Engine, now: Duration) -> Result<(), Error> {
        while self.second <= now.as_secs() {
            let time = Duration::from_secs(self.second);
            let metres = (self.start_m + self.speed_m_s * time.as_secs_f64()).min(self.length_m());
            let speed_m_s = if metres < self.length_m() { self.speed_m_s } else { 0.0 };
            let fix = Fix::new(time, self.track.at(metres).0, speed_m_s);
            engine.set_time(time);
            engine.set_position(Fix { progress_m: Some(metres), ..fix })?;
            self.second += 1;
        }
        engine.set_time(now);
        Ok(())
    }
}
