//! Draws under the validation layer, and looks at the result.

use std::sync::Arc;

use glam::DVec2;
use hairpin::{
    Camera, Device, Engine, FrameReport, Offscreen, Picture, Scene, Settings, Stats, ValidationLog,
    ViewId, Viewport,
};

/// Runs a test on a device of its own. It fails if the validation layer says anything, which it
/// also does about each object that is left when the device is destroyed.
pub fn validated<T>(test: impl FnOnce(&Arc<Device>) -> T) -> T {
    let log = ValidationLog::default();
    let device = Device::open(Some(&log)).unwrap();
    let result = test(&device);
    assert!(Arc::into_inner(device).is_some(), "something still holds the device");
    assert_eq!(log.messages(), [""; 0]);
    result
}

/// An engine with one view.
pub struct Map {
    pub host: Offscreen,
    pub view: ViewId,
}

impl Map {
    pub fn new(device: &Arc<Device>, scene: Scene, viewport: Viewport) -> Self {
        Self::with_settings(device, scene, viewport, Settings::default())
    }

    pub fn with_settings(
        device: &Arc<Device>,
        scene: Scene,
        viewport: Viewport,
        settings: Settings,
    ) -> Self {
        let mut engine = Engine::new(scene, settings).unwrap();
        let camera = engine.opening_camera(viewport).unwrap();
        let view = engine.add_view(viewport, camera).unwrap();
        Self { host: Offscreen::new(engine, device.clone()).unwrap(), view }
    }

    /// A complete frame.
    pub fn shoot(&mut self, camera: Camera) -> Shot {
        self.host.engine().set_camera(self.view, camera).unwrap();
        let shot = Shot::from(self.host.render(self.view).unwrap());
        assert!(shot.report.is_complete);
        shot
    }

    /// A frame with whatever is there.
    pub fn shoot_now(&mut self, camera: Camera) -> Shot {
        self.host.engine().set_camera(self.view, camera).unwrap();
        self.host.render_now(self.view).unwrap().into()
    }

    pub fn edit(&mut self, edit: impl FnMut(&mut Scene)) {
        self.host.engine().edit_scene(edit).unwrap();
    }

    /// A complete frame of another scene.
    pub fn shoot_scene(&mut self, scene: Scene, camera: Camera) -> Shot {
        self.host.engine().set_scene(scene).unwrap();
        self.shoot(camera)
    }

    pub fn labels(&mut self) -> Vec<hairpin::PlacedLabel> {
        self.host.engine().labels(self.view).unwrap()
    }

    pub fn stats(&mut self) -> Stats {
        self.host.engine().stats()
    }
}

/// One complete frame of a scene.
pub fn shoot(scene: Scene, viewport: Viewport, camera: Camera) -> Shot {
    validated(|device| Map::new(device, scene, viewport).shoot(camera))
}

/// A picture, with premultiplied alpha.
pub struct Shot {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
    pub report: FrameReport,
}

pub const CLEAR: [u8; 4] = [0; 4];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

#[track_caller]
pub fn assert_near(found: [u8; 4], expected: [u8; 4], tolerance: u8) {
    assert!(
        (0..4).all(|i| found[i].abs_diff(expected[i]) <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

impl From<Picture<'_>> for Shot {
    fn from(picture: Picture<'_>) -> Self {
        Self { size: picture.size_px, pixels: picture.pixels.into(), report: picture.report }
    }
}

impl Shot {
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    /// Each pixel's centre and colour.
    pub fn each(&self) -> impl Iterator<Item = (DVec2, [u8; 4])> {
        let center =
            |i: u32| DVec2::new((i % self.size[0]).into(), (i / self.size[0]).into()) + 0.5;
        (0..).map(center).zip(self.pixels.iter().copied())
    }

    pub fn at_point(&self, point: DVec2) -> [u8; 4] {
        self.at(point.x as u32, point.y as u32)
    }

    pub fn count(&self, color: [u8; 4]) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == color).count()
    }

    /// The centre and the area of what is red on white.
    pub fn red_spot(&self) -> (DVec2, f64) {
        let redness = |[red, green, ..]: [u8; 4]| f64::from(red.saturating_sub(green)) / 255.0;
        let area: f64 = self.pixels.iter().map(|&pixel| redness(pixel)).sum();
        (self.each().map(|(at, pixel)| at * redness(pixel)).sum::<DVec2>() / area, area)
    }

    /// How many pixels differ by more than `tolerance` in any channel.
    pub fn differences(&self, other: &Self, tolerance: u8) -> usize {
        assert_eq!(self.size, other.size);
        let differs =
            |(a, b): &(&[u8; 4], &[u8; 4])| (0..4).any(|i| a[i].abs_diff(b[i]) > tolerance);
        self.pixels.iter().zip(&other.pixels).filter(differs).count()
    }
}
