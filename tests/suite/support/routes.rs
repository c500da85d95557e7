//! Red routes, and maps that show them.

use std::sync::Arc;

use glam::DVec2;
use hairpin::{Color, Device, Fix, Length, LonLat, Pose, Route, Scene, Track, Viewport};

use super::gpu::Map;
use super::world::{HOME, within};

/// A pixel of `HOME` at its own zoom.
pub fn spot([x, y]: [f64; 2]) -> LonLat {
    LonLat::from_world(within(HOME, x / 512.0, y / 512.0))
}

/// The track through such pixels.
pub fn track(px: &[[f64; 2]]) -> Track {
    Track::new(px.iter().copied().map(spot)).unwrap()
}

/// The ground metres in one of them.
pub fn metres_per_px() -> f64 {
    track(&[[256.0, 256.0], [257.0, 256.0]]).length_m()
}

/// White, with a route of 10 px and no casing that is red ahead and blue behind.
pub fn plain(scene: Scene) -> Scene {
    let mut scene = scene.background(Color::hex(0xffffff));
    (scene.route.color, scene.route.travelled_color) = (Color::hex(0xff0000), Color::hex(0x0000ff));
    scene.route.width = Length::Pixels(10.0).into();
    scene.route.casing_width = Length::Pixels(0.0).into();
    scene
}

/// How much of a pixel the part ahead covers, on white or on the part behind.
pub fn redness([red, _, blue, _]: [u8; 4]) -> f64 {
    f64::from(red.min(255 - blue)) / 255.0
}

impl Map {
    pub fn with_route(
        device: &Arc<Device>,
        scene: Scene,
        viewport: Viewport,
        route: impl Into<Route>,
    ) -> Self {
        let mut map = Self::new(device, scene, viewport);
        map.host.engine().set_route(Some(route.into())).unwrap();
        map
    }

    pub fn progress(&mut self, metres: f64) -> &mut Self {
        self.host.engine().set_progress(metres).unwrap();
        self
    }

    pub fn park(&mut self, pose: Pose) {
        let engine = self.host.engine();
        let fix = Fix::new(engine.time(), pose.position, 0.0);
        engine.clear_position();
        engine.set_position(Fix { heading: Some(pose.heading), ..fix }).unwrap();
    }

    /// Where a position of the ground is in the picture.
    pub fn px(&mut self, position: LonLat) -> DVec2 {
        self.host.engine().ground_to_screen(self.view, position).unwrap().unwrap().into()
    }
}
