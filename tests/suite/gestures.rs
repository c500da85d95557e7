//! Gestures keep the ground under the pointers. What they make of pointers is tested beside them.

use std::time::Duration;

use glam::DVec2;
use hairpin::{Camera, Engine, Gestures, LonLat, Pointer, Scene, ViewId, Viewport};

use crate::support::gpu::{Map, validated};
use crate::support::hills::{CHAMONIX, TERRARIUM_PNG, VIEWPORT, chamonix, elevation, hill_m};
use crate::support::world::{HOME, above, within};

const FRAME: Duration = Duration::from_millis(16);
const FINGERS: [Pointer; 2] = [Pointer::Finger(0), Pointer::Finger(1)];

struct User<'a> {
    engine: &'a mut Engine,
    view: ViewId,
    gestures: Gestures,
    now: Duration,
}

impl<'a> User<'a> {
    fn new(engine: &'a mut Engine, view: ViewId) -> Self {
        Self { engine, view, gestures: Gestures::default(), now: Duration::ZERO }
    }

    fn camera(&self) -> Camera {
        self.engine.camera(self.view).unwrap()
    }

    fn ground(&self, px: DVec2) -> LonLat {
        self.engine.screen_to_ground(self.view, px.into()).unwrap().unwrap()
    }

    fn miss_px(&self, ground: LonLat, px: DVec2) -> f64 {
        px.distance(self.engine.ground_to_screen(self.view, ground).unwrap().unwrap().into())
    }

    fn frame(&mut self) {
        self.gestures.apply(self.engine, self.view, self.now).unwrap();
        self.now += FRAME;
    }

    fn rest(&mut self) {
        (0..200).for_each(|_| self.frame());
        assert!(!self.gestures.is_moving());
    }

    /// Moves pointers along their ways from 0 to 1, and stops before it lets go. Returns by how
    /// much the ground between them ever missed its place.
    fn stroke<const N: usize>(
        &mut self,
        pointers: [Pointer; N],
        at: impl Fn(f64) -> [DVec2; N],
    ) -> f64 {
        let middle = |t| at(t).iter().sum::<DVec2>() / N as f64;
        let (ground, mut worst_px) = (self.ground(middle(0.0)), 0.0_f64);
        pointers.iter().zip(at(0.0)).for_each(|(&it, px)| self.gestures.press(it, px.into()));
        for t in (1..=12).map(|step| f64::from(step) / 12.0) {
            for (pointer, px) in pointers.into_iter().zip(at(t)) {
                self.gestures.move_to(pointer, px.into(), self.now);
            }
            self.frame();
            worst_px = worst_px.max(self.miss_px(ground, middle(t)));
        }
        self.now += 20 * FRAME;
        pointers.into_iter().for_each(|pointer| self.gestures.release(pointer, self.now));
        worst_px
    }

    /// A drag, a turn of the wheel, and a pinch with a twist.
    fn assert_the_ground_follows(&mut self, tolerance_px: f64) {
        let (start, way) = (DVec2::new(400.0, 300.0), DVec2::new(-170.0, 90.0));
        let dragged = self.stroke([Pointer::Drag], |t| [start + way * t]);

        let ground = self.ground(start);
        self.gestures.zoom(start.into(), 0.5, self.now);
        self.rest();
        let wheeled = self.miss_px(ground, start);

        let arm = |t: f64| DVec2::from_angle(t) * (150.0 - 75.0 * t);
        let pinched =
            self.stroke(FINGERS, |t| [-1.0, 1.0].map(|side| start - way * t * 0.3 + arm(t) * side));
        assert!(dragged.max(wheeled).max(pinched) < tolerance_px, "{dragged} {wheeled} {pinched}");
    }
}

fn on_flat_map(camera: Camera, test: impl FnOnce(&mut User<'_>)) {
    let mut engine = Engine::new(Scene::new(), Default::default()).unwrap();
    let view = engine.add_view(VIEWPORT, camera).unwrap();
    test(&mut User::new(&mut engine, view));
}

#[test]
fn flat_ground_stays_under_the_pointers_also_across_the_antimeridian() {
    for (lon, zoom, pitch) in [(6.0, 14.0, 0.0), (179.999, 12.0, 60.0), (-170.0, 3.0, 30.0)] {
        on_flat_map(
            Camera { center: LonLat::new(lon, 45.0), zoom, pitch, bearing: 80.0 },
            |user| {
                user.assert_the_ground_follows(1e-3);
                let Camera { zoom: end_zoom, bearing, .. } = user.camera();
                assert!((end_zoom - (zoom - 0.5)).abs() < 1e-9, "{end_zoom}");
                assert!((32.0..42.0).contains(&bearing), "{bearing}");
            },
        );
    }
}

#[test]
fn hills_stay_under_the_pointers() {
    let heights = elevation(TERRARIUM_PNG, hill_m);
    validated(|device| {
        let mut map = Map::new(device, heights.under(Scene::new()), VIEWPORT);
        for (pitch, y) in [(10.0, 0.5), (50.0, 0.7), (70.0, 0.9), (70.0, 0.5)] {
            let center = LonLat::from_world(within(HOME, 0.3, y));
            map.shoot(Camera { center, zoom: 13.5, pitch, bearing: 0.0 });
            User::new(map.host.engine(), map.view).assert_the_ground_follows(0.5);
        }
    });
}

#[test]
fn a_throw_glides_on_until_it_rests_or_is_caught() {
    for is_caught in [false, true] {
        on_flat_map(above(HOME), |user| {
            let ground = user.ground(DVec2::splat(100.0));
            user.gestures.press(Pointer::Drag, [100.0; 2]);
            for step in 1..=20 {
                user.frame();
                user.gestures.move_to(
                    Pointer::Drag,
                    [100.0 + 8.0 * f64::from(step), 100.0],
                    user.now,
                );
            }
            user.gestures.release(Pointer::Drag, user.now);
            if is_caught {
                user.gestures.press(FINGERS[0], [0.0; 2]);
            }
            user.rest();
            // 500 px a second, for a quarter of a second.
            let x = if is_caught { 260.0 } else { 385.0 };
            assert!(user.miss_px(ground, DVec2::new(x, 100.0)) < 0.01);
            assert_eq!(user.camera().zoom, 14.0);
        });
    }
}

#[test]
fn the_sky_the_limits_and_numbers_that_are_none_leave_a_sound_camera() {
    on_flat_map(Camera { pitch: 80.0, ..above(HOME) }, |user| {
        user.gestures.press(Pointer::Drag, [320.0, 400.0]);
        for y in [300.0, 120.0, 113.5, 20.0, f64::NAN, f64::INFINITY] {
            user.gestures.move_to(Pointer::Drag, [320.0, y], user.now);
            user.frame();
            assert!(
                user.camera().center.to_world().distance(within(HOME, 0.5, 0.5))
                    < 20.0 * HOME.size()
            );
        }
        user.gestures.cancel();
        for (levels, zoom) in [(1e300, 22.0), (f64::NAN, 22.0), (-99.0, 0.0)] {
            user.gestures.zoom([10.0, 10.0], levels, user.now);
            user.rest();
            assert!((user.camera().zoom - zoom).abs() < 1e-9);
        }
        user.gestures.press(Pointer::Turn, [0.0; 2]);
        user.gestures.move_to(Pointer::Turn, [-100.0, -900.0], user.now);
        user.frame();
        assert_eq!((user.camera().pitch, user.camera().bearing), (85.0, 330.0));
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_alps_stay_under_the_pointer_while_frames_are_drawn_and_ridges_cross_the_centre() {
    let mut scene = chamonix();
    scene.renderers.clear();
    validated(|device| {
        let mut map = Map::new(device, scene, Viewport::new(320, 240));
        for (bearing, way) in [
            (200.0, [-260.0, 0.0]),
            (130.0, [-60.0, 90.0]),
            (320.0, [-200.0, -30.0]),
            (320.0, [-100.0, 90.0]),
            (250.0, [-250.0, 60.0]),
            (110.0, [-250.0, -50.0]),
        ] {
            map.shoot(Camera { bearing, zoom: 12.0, ..CHAMONIX });
            let (start, mut gestures) = (DVec2::new(290.0, 140.0), Gestures::default());
            let ground = User::new(map.host.engine(), map.view).ground(start);
            gestures.press(Pointer::Drag, start.into());
            for px in (1..=15).map(|step| start + DVec2::from(way) * f64::from(step) / 15.0) {
                gestures.move_to(Pointer::Drag, px.into(), Duration::ZERO);
                gestures.apply(map.host.engine(), map.view, Duration::ZERO).unwrap();
                map.host.render_now(map.view).unwrap();
                let miss_px = User::new(map.host.engine(), map.view).miss_px(ground, px);
                assert!(miss_px < 4.0, "{miss_px} px at {px}, facing {bearing}");
            }
        }
    });
}
