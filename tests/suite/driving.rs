//! Following the car over terrain, what that loads, and `hairpin drive`.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::DVec2;
use hairpin::geo::{TileId, world_per_metre, world_size_px};
use hairpin::source::mvt::GeometryKind::Rings;
use hairpin::{
    Color, Engine, Fix, Follow, LonLat, Overview, Renderer, Route, Scene, Settings, Source,
    SourceKind, TileProvider, TileRequest, ViewId, Viewport,
};

use crate::camera::{jerk, room_px};
use crate::command::hairpin;
use crate::support::car::{Car, at, eastwards, place};
use crate::support::data;
use crate::support::gpu::{CLEAR, Map, Shot, validated};
use crate::support::hills::*;
use crate::support::online::eventually;
use crate::support::world::{self, HOME, scene_of, within};

const SMALL: Viewport = Viewport::new(160, 120);

fn white() -> Scene {
    Scene::new().background(Color::hex(0xffffff))
}

fn through(corners: &[[f64; 2]]) -> Route {
    Route::new(corners.iter().map(|&[x, y]| LonLat::from_world(within(HOME, x, y)))).unwrap()
}

fn start_following(map: &mut Map, route: &Route, follow: Follow) {
    let (view, engine) = (map.view, map.host.engine());
    engine.set_route(route.clone()).unwrap();
    engine.set_focus(view, [0.5, 0.7], Duration::ZERO).unwrap();
    engine.follow(view, follow, Duration::ZERO).unwrap();
}

/// How far the eye is above the ground, and how far from the puck the first ground towards it is.
fn clearance_and_gap_m(engine: &Engine, view: ViewId) -> (f64, f64) {
    let (camera, puck) = (engine.camera(view).unwrap(), engine.position().unwrap().position);
    let metre = world_per_metre(puck.lat);
    let distance =
        1.5 * f64::from(engine.viewport(view).unwrap().height) / world_size_px(camera.zoom);
    let (run, rise) = camera.pitch.to_radians().sin_cos();
    let back = DVec2::from_angle(camera.bearing.to_radians()).perp();
    let under_eye = LonLat::from_world(puck.to_world() + back * run * distance);
    let height_m = |position| engine.ground_height(view, position).unwrap().unwrap();
    let px = engine.ground_to_screen(view, puck).unwrap().unwrap();
    let seen = engine.screen_to_ground(view, px).unwrap().unwrap();
    (
        height_m(puck) + rise * distance / metre - height_m(under_eye),
        seen.to_world().distance(puck.to_world()) / metre,
    )
}

#[test]
fn the_camera_looks_over_a_ridge_without_a_jerk() {
    // A ridge of 220 m with flanks of up to 42 degrees, which the car crosses northwards.
    let ridge_m = |at: DVec2| {
        1000.0 + 220.0 * (-((at.y - within(HOME, 0.0, 0.5).y) / (0.12 * HOME.size())).powi(2)).exp()
    };
    let (heights, route) = (elevation(TERRARIUM_PNG, ridge_m), through(&[[0.5, 0.7], [0.5, -1.0]]));
    let follow = Follow { pitch: 75.0, slow_zoom: 14.5, fast_zoom: 14.5, bearing: None };
    validated(|device| {
        let mut map = Map::new(device, heights.under(white()), SMALL);
        start_following(&mut map, &route, follow);
        let (mut car, mut pitches, view) = (Car::new(&route, 0.0, 25.0), Vec::new(), map.view);
        for tick in 0..2400 {
            car.drive(map.host.engine(), f64::from(tick) / 30.0);
            map.host.engine().load_tiles(view).unwrap();
            pitches.push(map.host.engine().camera(view).unwrap().pitch);
            if tick % 30 == 0 {
                map.host.render(view).unwrap();
                let (clearance_m, gap_m) = clearance_and_gap_m(map.host.engine(), view);
                assert!(clearance_m > 20.0 && gap_m < 1.0, "{clearance_m} {gap_m} at {tick}");
            }
        }
        let lowest = pitches.iter().copied().fold(90.0, f64::min);
        assert!((pitches[0], pitches[2399]) == (75.0, 75.0) && (30.0..50.0).contains(&lowest));
        let jerk = jerk(pitches.into_iter());
        assert!(jerk < 0.03, "{jerk} degrees a frame, a frame");
    });
}

#[test]
fn an_overview_fits_the_route_at_its_heights() {
    let heights = elevation(TERRARIUM_PNG, hill_m);
    let corner = |i: u8| [0.5 + 0.2 * (f64::from(i) / 9.0).sin(), 1.1 - f64::from(i) / 100.0];
    let route = through(&(0..=60).map(corner).collect::<Vec<_>>());
    validated(|device| {
        let mut map = Map::new(device, heights.under(white()), Viewport::new(320, 240));
        let (view, engine) = (map.view, map.host.engine());
        engine.set_route(route.clone()).unwrap();
        let overview = Overview { pitch: 55.0, bearing: 15.0, ..Overview::default() };
        engine.overview(view, overview, Duration::ZERO).unwrap();
        assert!(map.host.render(view).unwrap().report.is_complete);
        let inside = [DVec2::splat(32.0), DVec2::new(288.0, 208.0)];
        let room @ [_, top, _, bottom] = room_px(map.host.engine(), view, &route, inside);
        assert!(room.iter().all(|&px| px > -2.0) && top + bottom < 4.0, "{room:?}");
    });
}

/// Has every tile, each with many squares, and notes which were asked for.
struct Everywhere(Vec<u8>, Mutex<Vec<TileId>>);

impl TileProvider for Everywhere {
    fn request(&self, request: TileRequest) {
        self.1.lock().unwrap().push(request.tile());
        request.answer(Some(self.0.clone()));
    }
}

fn everywhere() -> (Arc<Everywhere>, Scene) {
    let corner = |i: i32| [i % 20 * 200, i / 20 * 200];
    let squares: Vec<_> =
        (0..400).map(|i| world::rectangle(corner(i), corner(i).map(|c| c + 100))).collect();
    let bytes = world::vector_tile("red", Rings, &[&squares]);
    let provider = Arc::new(Everywhere(bytes, Mutex::default()));
    let source = Source::provided(SourceKind::Vector, provider.clone()).min_zoom(17).max_zoom(17);
    let mut scene = scene_of(source, Renderer::area("tiles", "red"));
    // The route has tiles of its own, which would blur the counts.
    scene.route.width = hairpin::Length::Pixels(0.0).into();
    (provider, scene)
}

const CLOSE: Follow = Follow { slow_zoom: 17.0, fast_zoom: 17.0, ..Follow::NORTH_UP };

#[test]
fn tiles_along_the_route_are_there_before_they_are_seen() {
    let ((provider, scene), route) = (everywhere(), through(&[[0.1, 0.1], [0.4, 0.1], [0.4, 2.0]]));
    let tile_at = |metres| TileId::containing(route.track().at(metres).0.to_world(), 17);
    validated(|device| {
        let mut map = Map::new(device, scene, SMALL);
        start_following(&mut map, &route, CLOSE);
        let (mut car, view, engine) = (Car::new(&route, 0.0, 30.0), map.view, map.host.engine());
        car.drive(engine, 0.0);
        eventually(|| {
            let loaded = engine.update(view).map(|_| engine.stats().tiles.loaded).unwrap();
            let asked = provider.1.lock().unwrap();
            asked.contains(&tile_at(900.0)) && loaded == asked.len() as u64
        });
        let asked = provider.1.lock().unwrap().clone();
        let turns =
            [0.0, 300.0, 600.0, 900.0].map(|m| asked.iter().position(|&it| it == tile_at(m)));
        assert!(turns.is_sorted() && !asked.contains(&tile_at(1300.0)), "{turns:?}");
        for second in 1..28 {
            car.drive(engine, second.into());
            assert!(engine.update(view).unwrap(), "tiles were missing after {second} s");
        }
        engine.trim();
        assert!(engine.stats().tiles.evicted as usize >= asked.len() - 2);
    });
}

#[test]
fn loading_ahead_stays_within_the_cache_and_does_not_churn() {
    let ((provider, scene), route) = (everywhere(), through(&[[0.1, 0.06], [9.0, 0.06]]));
    validated(|device| {
        let mut probe = Map::new(device, scene.clone(), SMALL);
        probe.shoot(hairpin::Camera { zoom: 17.0, ..world::above(HOME) });
        let mut settings = Settings::default();
        // Room for four tiles and a half, of the ten that lie ahead.
        settings.cache_bytes = probe.stats().cache_bytes / 4 * 9 / 2;
        provider.1.lock().unwrap().clear();
        let mut map = Map::with_settings(device, scene, SMALL, settings.clone());
        start_following(&mut map, &route, CLOSE);
        let mut car = Car::new(&route, 0.0, 70.0);
        for tick in 0..300 {
            car.drive(map.host.engine(), f64::from(tick) / 5.0);
            map.host.render(map.view).unwrap();
            assert!(map.stats().cache_bytes <= settings.cache_bytes);
        }
        let mut asked = provider.1.lock().unwrap().clone();
        let requests = asked.len();
        asked.sort();
        asked.dedup();
        assert!(requests <= asked.len() + 2, "{requests} requests for {} tiles", asked.len());
        let car_x = TileId::containing(route.track().at(4200.0).0.to_world(), 17).x;
        assert!(asked.iter().any(|tile| tile.x > car_x + 1), "nothing was loaded ahead");
    });
}

#[test]
fn a_parked_car_with_a_noisy_compass_and_position_draws_no_frames() {
    validated(|device| {
        let mut map = Map::new(device, white(), SMALL);
        let (view, mut random) = (map.view, fastrand::Rng::with_seed(4));
        map.host.engine().follow(view, Follow::HEADING_UP, at(1.0)).unwrap();
        let mut drawn_at = Vec::new();
        for tick in 0..1000 {
            let (seconds, engine) = (f64::from(tick) / 10.0, map.host.engine());
            engine.set_time(at(seconds));
            let mut noise = || 2.0 * random.f64() - 1.0;
            let fix = match tick {
                ..30 => eastwards(seconds, 3.0 * seconds, 3.0),
                900.. => eastwards(seconds, 3.0 * seconds - 261.0, 3.0),
                _ => Fix {
                    position: place(DVec2::new(9.0 + 3.0 * noise(), 3.0 * noise())),
                    heading: Some(180.0 * noise()),
                    ..eastwards(seconds, 0.0, 0.4 * noise().abs())
                },
            };
            if tick % 10 == 0 {
                engine.set_position(fix).unwrap();
            }
            if engine.needs_frame(view).unwrap() {
                map.host.render_now(view).unwrap();
                drawn_at.push(tick);
            }
            assert!((map.host.engine().position().unwrap().heading - 90.0).abs() < 1e-6);
        }
        assert_eq!(drawn_at, (0..=80).chain(900..1000).collect::<Vec<_>>());
    });
}

/// Clear pixels that have ground above them.
fn holes(shot: &Shot) -> usize {
    let column = |x| {
        let pixels = (0..shot.size[1]).map(|y| shot.at(x, y));
        pixels.skip_while(|&pixel| pixel == CLEAR).filter(|pixel| pixel[3] < 255).count()
    };
    let is_bottom_open = (0..shot.size[0]).any(|x| shot.at(x, shot.size[1] - 1) == CLEAR);
    (0..shot.size[0]).map(column).sum::<usize>() + usize::from(is_bottom_open)
}

/// In a [`SMALL`] view, as far from the car as one of 720 px is at zoom 16.6.
const FROM_600_M: Follow = Follow { slow_zoom: 14.0, fast_zoom: 14.0, ..Follow::HEADING_UP };

/// Drives all 170 km twice, with a frame every so many metres.
fn drive_round_mont_blanc(step_m: f64) {
    let route = Route::load(data::path("areas/utmb.gpx")).unwrap();
    let mut settings = Settings::default();
    settings.cache_bytes = 24 << 20;
    validated(|device| {
        let mut map = Map::with_settings(device, chamonix(), SMALL, settings.clone());
        start_following(&mut map, &route, FROM_600_M);
        let (mut car, view) = (Car::new(&route, 0.0, 20.0), map.view);
        let (mut bytes, mut holed) = (Vec::new(), Vec::new());
        let (mut least_clearance_m, mut widest_gap_m, mut least_pitch) = (f64::MAX, 0f64, 90f64);
        let last = (route.track().length_m() / step_m).ceil() as u32;
        for step in (0..=last).chain(0..=last) {
            if step == 0 {
                car = Car::new(&route, 0.0, 20.0);
            }
            car.drive(map.host.engine(), f64::from(step) * step_m / 20.0);
            // As the car's display would draw it, and then with all its tiles.
            let hurried = Shot::from(map.host.render_now(view).unwrap());
            let settled = Shot::from(map.host.render(view).unwrap());
            holed.extend((step > 0 && holes(&hurried) + holes(&settled) > 0).then_some(step));
            let (clearance_m, gap_m) = clearance_and_gap_m(map.host.engine(), view);
            least_clearance_m = least_clearance_m.min(clearance_m);
            widest_gap_m = widest_gap_m.max(gap_m);
            least_pitch = least_pitch.min(map.host.engine().camera(view).unwrap().pitch);
            bytes.push([map.stats().cache_bytes as u64, map.stats().gpu_bytes]);
        }
        let peaks = |part: &[[u64; 2]]| [0, 1].map(|i| part.iter().map(|it| it[i]).max().unwrap());
        let laps: Vec<_> = bytes.chunks(bytes.len() / 2).map(peaks).collect();
        println!(
            "{} steps: the eye is at least {least_clearance_m:.0} m up, the pitch at least \
            {least_pitch:.0}, and ground hides the car by at most {widest_gap_m:.1} m. Peak \
            [cache, GPU] bytes of each lap: {laps:?}; {:?}",
            bytes.len(),
            map.stats().tiles,
        );
        assert!(holed.is_empty(), "holes at steps {holed:?}");
        assert_eq!(map.host.engine().progress(), route.track().length_m());
        assert!(least_clearance_m > 10.0 && widest_gap_m < 30.0 && least_pitch < 55.0);
        assert!(map.stats().tiles.evicted > 0, "the cache was never full");
        assert!(laps.iter().all(|peak| peak[0] <= settings.cache_bytes as u64));
        // Tiles come in another order, which may take one more block.
        assert!(laps[1][1] <= laps[0][1] + (8 << 20));
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn round_mont_blanc_the_camera_is_above_ground_no_frame_has_a_hole_and_memory_levels_off() {
    drive_round_mont_blanc(1500.0);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn down_a_real_mountainside_the_camera_does_not_jerk() {
    let route = Route::load(data::path("areas/utmb.gpx")).unwrap();
    let heights = data::path("areas/chamonix.terrarium-png256.pmtiles");
    validated(|device| {
        let scene = on_terrain(white(), heights, hairpin::Encoding::Terrarium, 1.0);
        let mut map = Map::new(device, scene, SMALL);
        start_following(&mut map, &route, FROM_600_M);
        let (mut car, view, engine) =
            (Car::new(&route, 15_000.0, 15.0), map.view, map.host.engine());
        let camera = |tick| {
            car.drive(engine, f64::from(tick) / 30.0);
            engine.load_tiles(view).and_then(|()| engine.camera(view)).unwrap()
        };
        let path: Vec<_> = (0..9000).map(camera).collect();
        let jerks = [jerk(path.iter().map(|it| it.pitch)), jerk(path.iter().map(|it| it.bearing))];
        let lowest = path.iter().map(|it| it.pitch).fold(90.0, f64::min);
        println!("pitch from {lowest:.1}; its jerk and the bearing's: {jerks:.3?}");
        assert!(lowest < 55.0 && jerks[0] < 0.05 && jerks[1] < 0.4);
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_seam_that_runs_straight_away_from_the_eye_has_no_crack() {
    let center = LonLat::new(6.790403214564136, 45.889383142786414);
    let camera = hairpin::Camera { center, zoom: 14.0, pitch: 60.0, bearing: 286.04771832442106 };
    validated(|device| {
        let mut map = Map::new(device, chamonix(), SMALL);
        map.host.engine().set_focus(map.view, [0.5, 0.7], Duration::ZERO).unwrap();
        assert_eq!(holes(&map.shoot(camera)), 0);
    });
}

#[test]
#[ignore = "takes minutes, and needs HAIRPIN_TEST_DATA"]
fn round_mont_blanc_in_short_steps() {
    drive_round_mont_blanc(200.0);
}

#[test]
fn drive_writes_the_same_frames_every_time() {
    let folder = tempfile::tempdir().unwrap();
    let frames = ["a", "b/c"].map(|name| {
        let flags = "--size 200x120 --zoom 14 --speed 300 --fps 4 --seconds 5";
        let ran = hairpin(folder.path(), &format!("drive -o {name} {flags}"));
        assert_eq!((ran.code, &*ran.stderr), (0, ""));
        assert!(ran.stdout.starts_with("20 frames"), "{}", ran.stdout);
        assert_eq!(folder.path().join(name).read_dir().unwrap().count(), 20);
        let read = |i| std::fs::read(folder.path().join(format!("{name}/{i:05}.png"))).unwrap();
        (0..20).map(read).collect::<Vec<_>>()
    });
    assert!(frames[0] == frames[1] && frames[0].windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn drive_ends_with_the_route_and_refuses_what_makes_no_sense() {
    let folder = tempfile::tempdir().unwrap();
    let way = r#"{"type": "LineString", "coordinates": [[7, 0], [7.001, 0]]}"#;
    std::fs::write(folder.path().join("way.geojson"), way).unwrap();
    std::fs::write(folder.path().join("plain.toml"), "background = 'white'").unwrap();
    let run = |flags: &str| hairpin(folder.path(), &format!("drive plain.toml {flags}"));
    let ran = run("--route way.geojson --progress 60 --speed 36 --fps 1 --size 32x32 -o out");
    assert_eq!((ran.code, &*ran.stdout), (0, "7 frames in out, to 111 of 111 m\n"));
    for (flags, code, cause) in [
        ("-o out", 2, "--route"),
        ("--route way.geojson -o out --speed -3", 2, "must be from 2"),
        ("--route way.geojson -o out --fps nan", 2, "must be from"),
        ("--route way.geojson --frames 3", 2, "--output"),
        ("--route gone.gpx -o out", 1, "gone.gpx"),
        ("--route way.geojson -o plain.toml", 1, "cannot write plain.toml"),
    ] {
        let ran = run(flags);
        assert!(ran.code == code && ran.stderr.contains(cause), "{flags}: {}", ran.stderr);
    }
}
