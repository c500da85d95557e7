//! A made-up car, and metres around the place where it starts.

use std::time::Duration;

use glam::DVec2;
use hairpin::geo::world_per_metre;
use hairpin::{Camera, Engine, Fix, LonLat, Route, Scene, Settings, Track, ViewId, Viewport};

pub const START: LonLat = LonLat::new(7.0, 0.0);

pub fn at(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

/// The position so many metres east and south of [`START`].
pub fn place(metres: DVec2) -> LonLat {
    LonLat::from_world(START.to_world() + metres * world_per_metre(START.lat))
}

/// The inverse of that.
pub fn metres(position: LonLat) -> DVec2 {
    (position.to_world() - START.to_world()) / world_per_metre(START.lat)
}

pub fn route(corners: &[[f64; 2]]) -> Route {
    Route::new(corners.iter().map(|&corner| place(corner.into()))).unwrap()
}

/// The shorter arc from one compass direction to another.
pub fn turn(from: f64, to: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

pub fn eastwards(seconds: f64, east_m: f64, speed_m_s: f64) -> Fix {
    Fix { heading: Some(90.0), ..Fix::new(at(seconds), place(DVec2::X * east_m), speed_m_s) }
}

/// An engine with no tiles and no device, at time 0.
pub fn engine() -> (Engine, ViewId) {
    let mut engine = Engine::new(Scene::new(), Settings::default()).unwrap();
    let camera = Camera { center: START, zoom: 14.0, ..Camera::default() };
    let view = engine.add_view(Viewport::new(800, 480), camera).unwrap();
    engine.set_time(Duration::ZERO);
    (engine, view)
}

/// Drives along a route at a steady speed, with one fix a second.
pub struct Car {
    track: Track,
    start_m: f64,
    speed_m_s: f64,
    second: u32,
}

impl Car {
    pub fn new(route: &Route, start_m: f64, speed_m_s: f64) -> Self {
        Self { track: route.track().clone(), start_m, speed_m_s, second: 0 }
    }

    /// Sends the fixes that are due, and sets the clock.
    pub fn drive(&mut self, engine: &mut Engine, seconds: f64) {
        while f64::from(self.second) <= seconds {
            let time = at(self.second.into());
            let metres = self.start_m + self.speed_m_s * time.as_secs_f64();
            let fix = Fix::new(time, self.track.at(metres).0, self.speed_m_s);
            engine.set_time(time);
            engine.set_position(Fix { progress_m: Some(metres), ..fix }).unwrap();
            self.second += 1;
        }
        engine.set_time(at(seconds));
    }
}
