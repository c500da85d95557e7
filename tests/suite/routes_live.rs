//! What changes to a route cost, and what the frames between show.

use std::time::Duration;

use hairpin::{
    Camera, Color, Congestion, Length, LonLat, Offscreen, Route, Scene, Settings, Stroke, Track,
    TrafficSpan, Viewport,
};

use crate::support::gpu::{BLUE, Map, RED, Shot, WHITE, validated};
use crate::support::hills::{TERRARIUM_PNG, VIEWPORT, elevation, hill_m};
use crate::support::routes::{metres_per_px, plain, spot, track};
use crate::support::world::{self, HOME, ONE_TILE, above};

/// Four tiles meet in its middle, at pixel 0, 0 of `HOME`.
fn corner() -> Camera {
    Camera { center: spot([0.0; 2]), ..above(HOME) }
}

fn level(y: f64) -> Route {
    track(&[[-200.0, y], [200.0, y]]).into()
}

/// Frames with whatever is there, up to the first complete one.
fn frames(map: &mut Map, camera: Camera) -> Vec<Shot> {
    let mut shots = vec![map.shoot_now(camera)];
    while !shots[shots.len() - 1].report.is_complete {
        shots.push(map.shoot_now(camera));
    }
    shots
}

#[test]
fn progress_builds_nothing_uploads_nothing_and_redraws_no_drape() {
    let hills = elevation(TERRARIUM_PNG, hill_m);
    let road = world::red_stroke(Stroke::new(Length::Pixels(3.0))).color(Color::hex(0x00ff00));
    let scene = plain(hills.under(world::scene_of(world::lines(&[&[[0.0; 2], [512.0; 2]]]), road)));
    let route = Route::from(track(&[[100.0, 400.0], [400.0, 330.0]])).with_manoeuvres([500.0]);
    validated(|device| {
        let (mut map, camera) =
            (Map::new(device, scene, VIEWPORT), Camera { pitch: 50.0, ..above(HOME) });
        assert!(map.shoot(camera).report.drawn.drapes_drawn > 0);
        map.host.engine().set_route(route.ok()).unwrap();
        assert_eq!(map.shoot(camera).report.drawn.drapes_drawn, 0);
        let (before, mut blue) = (map.stats(), 0);
        for step in 1..10 {
            let shot = map.progress(f64::from(step) * 100.0).shoot_now(camera);
            assert!(
                shot.report.is_complete && std::mem::replace(&mut blue, shot.count(BLUE)) < blue
            );
            assert_eq!((shot.report.uploaded_bytes, shot.report.drawn.drapes_drawn), (0, 0));
        }
        let after = map.stats();
        assert_eq!((after.tiles, after.cache_bytes), (before.tiles, before.cache_bytes));
    });
}

#[test]
fn a_reroute_and_a_traffic_update_swap_in_whole_within_the_upload_budget() {
    let mut settings = Settings::default();
    settings.upload_bytes_per_frame = 4096;
    let jam = TrafficSpan { metres: 0.0..1e4, congestion: Congestion::Heavy };
    validated(|device| {
        let mut map = Map::with_settings(device, plain(Scene::new()), ONE_TILE, settings);
        map.host.engine().set_route(Some(level(-100.0))).unwrap();
        let mut old = map.progress(100.0 * metres_per_px()).shoot(corner());
        for is_reroute in [true, false] {
            let engine = map.host.engine();
            if is_reroute {
                engine.set_route(Some(level(2.0)))
            } else {
                engine.set_traffic([jam.clone()])
            }
            .unwrap();
            let mut shots = frames(&mut map, corner());
            let new = shots.pop().unwrap();
            assert!(shots.len() > 3 && new.differences(&old, 0) > 2000);
            assert_eq!([new.at(150, 258), new.at(150, 156)], [BLUE, WHITE]);
            assert!(shots.iter().all(|shot| shot.report.uploaded_bytes <= 4096));
            let mut rest = shots.iter().skip_while(|shot| shot.pixels == old.pixels);
            assert!(rest.all(|shot| shot.pixels == new.pixels));
            old = new;
        }
    });
}

#[test]
fn the_old_route_keeps_its_own_progress_until_it_has_gone() {
    validated(|device| {
        let mut map = Map::with_route(device, plain(Scene::new()), ONE_TILE, level(-100.0));
        let old = map.progress(300.0 * metres_per_px()).shoot(corner());
        map.host.engine().set_route(Some(level(100.0))).unwrap();
        assert!(map.progress(0.0).shoot_now(corner()).pixels == old.pixels);
        assert_eq!(map.shoot(corner()).count(BLUE), 0);
        assert!(map.host.engine().set_progress(f64::NAN).is_err());
    });
}

#[test]
fn a_reroute_in_every_frame_starves_nothing() {
    validated(|device| {
        let mut map = Map::with_route(device, plain(Scene::new()), ONE_TILE, level(-100.0));
        map.shoot(corner());
        for frame in 0.. {
            map.host.engine().set_route(Some(level(100.0 + f64::from(frame % 2)))).unwrap();
            let shot = map.shoot_now(corner());
            assert!(shot.count(RED) > 3000);
            if shot.at(256, 356) == RED {
                break;
            }
            assert!(frame < 5000);
        }
    });
}

#[test]
fn a_route_stays_in_the_picture_while_the_camera_zooms_and_pans() {
    validated(|device| {
        let route = track(&[[-5000.0, 0.0], [5000.0, 0.0]]);
        let mut map = Map::with_route(device, plain(Scene::new()), Viewport::new(256, 64), route);
        map.shoot(corner());
        for (x, zoom) in [(0.0, 16.5), (300.0, 15.6), (1500.0, 15.0), (1500.0, 14.0)] {
            let camera = Camera { center: spot([x, 0.0]), zoom, ..corner() };
            for shot in frames(&mut map, camera) {
                assert_eq!(shot.count(RED), 256 * 10, "at {x}, zoom {zoom}");
            }
        }
    });
}

#[test]
fn a_route_outlives_its_scene_and_gives_its_memory_back() {
    validated(|device| {
        let mut map = Map::new(device, plain(Scene::new()), ONE_TILE);
        let bare = (map.shoot(corner()).pixels, map.stats().cache_bytes);
        map.host.engine().set_route(Some(level(0.0))).unwrap();
        let red = map.shoot(corner()).count(RED);
        let before = map.stats();
        assert!(red > 4000 && before.cache_bytes as u64 > bare.1 as u64 + before.uploaded_bytes);

        let mut other = plain(Scene::new());
        other.route.color = Color::hex(0x0000ff);
        assert_eq!(map.shoot_scene(other, corner()).count(BLUE), red);
        assert_eq!(map.stats().uploaded_bytes, before.uploaded_bytes);

        map.host.engine().set_route(None).unwrap();
        assert!((map.shoot_now(corner()).pixels, map.stats().cache_bytes) == bare);
    });
}

#[test]
fn a_route_is_untouched_by_a_theme_and_outlives_the_device() {
    let night = plain(Scene::new()).background(Color::hex(0x000000));
    let scene = plain(Scene::new()).theme("night", night);
    let (engine, view, before) = validated(|device| {
        let mut map = Map::with_route(device, scene, ONE_TILE, level(0.0));
        let day = map.progress(100.0 * metres_per_px()).shoot(corner());
        map.host.engine().set_theme(map.view, "night", Duration::from_secs(1)).unwrap();
        for tenths in 0..12 {
            map.host.engine().set_time(Duration::from_millis(100) * tenths);
            let shot = map.shoot_now(corner());
            assert_eq!([shot.count(RED), shot.count(BLUE)], [day.count(RED), day.count(BLUE)]);
            assert_eq!(shot.report.uploaded_bytes, 0);
        }
        let night = map.shoot_now(corner());
        assert!(night.count(WHITE) == 0 && night.count(BLUE) > 900);
        (map.host.into_engine(), map.view, night)
    });
    validated(|device| {
        let mut map = Map { host: Offscreen::new(engine, device.clone()).unwrap(), view };
        assert_eq!(map.shoot(corner()).differences(&before, 0), 0);
    });
}

#[test]
fn a_host_that_draws_on_demand_gets_the_whole_route_in_every_view_and_then_rests() {
    validated(|device| {
        let mut map = Map::new(device, plain(Scene::new()), ONE_TILE);
        let (engine, (wake, woken)) = (map.host.engine(), std::sync::mpsc::channel());
        engine.set_wake(move || _ = wake.send(()));
        engine.set_camera(map.view, corner()).unwrap();
        let views =
            [map.view, engine.add_view(ONE_TILE, Camera { zoom: 13.0, ..corner() }).unwrap()];
        for y in [-100.0, 100.0] {
            map.host.engine().set_route(level(y)).unwrap();
            let mut shots: [Option<Shot>; 2] = [None, None];
            while !shots.iter().all(|shot| shot.as_ref().is_some_and(|it| it.report.is_complete)) {
                match views.iter().position(|&view| map.host.engine().needs_frame(view).unwrap()) {
                    Some(due) => shots[due] = Some(map.host.render_now(views[due]).unwrap().into()),
                    None => woken.recv_timeout(Duration::from_secs(60)).unwrap(),
                }
            }
            let [near, far] = shots.map(Option::unwrap);
            assert_eq!(
                [near.at(256, (256.0 + y) as u32), far.at(256, (256.0 + y / 2.0) as u32)],
                [RED; 2]
            );
        }
        let engine = map.host.engine();
        for (metres, needs_frame) in [(0.0, false), (1.0, true)] {
            engine.set_progress(metres).unwrap();
            assert_eq!(views.map(|view| engine.needs_frame(view).unwrap()), [needs_frame; 2]);
        }
    });
}

#[test]
fn a_million_points_cost_what_is_in_view() {
    // A road of 1,100 km, with a point at every metre.
    let road = |step: f64| {
        LonLat::new(step * 1e-5, 45.0 + 0.3 * (step / 4e4).sin() + 0.002 * (step / 300.0).sin())
    };
    let track = Track::new((0..1_000_000).map(f64::from).map(road)).unwrap();
    validated(|device| {
        let mut map = Map::with_route(device, plain(Scene::new()), VIEWPORT, track.clone());
        for zoom in [0.0, 5.0, 9.0, 13.0, 17.0, 22.0] {
            let before = map.stats().uploaded_bytes;
            let shot = map.shoot(Camera { center: road(5e5), zoom, pitch: 60.0, bearing: 80.0 });
            let (bytes, vertices) =
                (map.stats().uploaded_bytes - before, shot.report.drawn.vertices);
            println!("zoom {zoom}: {bytes} bytes, {vertices} vertices");
            assert_eq!(shot.at(320, 240), RED);
            assert!(bytes < 1 << 20 && vertices < 250_000);
        }
    });
}
