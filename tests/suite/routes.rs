//! How routes look on a flat map.

use glam::{DVec2, dvec2};
use hairpin::{
    Camera, Color, Congestion, Length, LonLat, Route, Scene, SceneFile, Track, TrafficSpan,
    Viewport,
};

use crate::support::gpu::{BLUE, Map, RED, Shot, WHITE, assert_near, validated};
use crate::support::routes::{metres_per_px, plain, redness, spot, track};
use crate::support::world::{HOME, ONE_TILE, above};

const SMALL: Viewport = Viewport::new(128, 96);
const GREEN: [u8; 4] = [0, 255, 0, 255];

fn shoot(scene: Scene, route: impl Into<Route>, progress_px: f64) -> Shot {
    validated(|device| {
        let mut map = Map::with_route(device, scene, ONE_TILE, route);
        map.progress(progress_px * metres_per_px()).shoot(above(HOME))
    })
}

fn distance_from(line: &[[f64; 2]], at: DVec2) -> f64 {
    let from_segment = |ends: &[[f64; 2]]| {
        let (from, way) = (DVec2::from(ends[0]), DVec2::from(ends[1]) - DVec2::from(ends[0]));
        at.distance(from + way * ((at - from).dot(way) / way.length_squared()).clamp(0.0, 1.0))
    };
    line.windows(2).map(from_segment).fold(f64::MAX, f64::min)
}

/// Where the part ahead starts in the middle column, if it runs to the top.
fn cut_px(shot: &Shot) -> f64 {
    (0..shot.size[1]).map(|y| redness(shot.at(shot.size[0] / 2, y))).sum()
}

#[test]
fn a_route_is_its_distance_field_and_blends_once_where_it_crosses_itself() {
    let line = [[-50.0, 40.0], [400.0, 90.0], [100.0, 110.0], [300.0, 20.0], [310.0, 470.0]];
    let mut scene = plain(Scene::new());
    scene.route.color = Color::hex(0xff0000).with_alpha(0.5);
    for (at, pixel) in shoot(scene, track(&line), 0.0).each() {
        let expected = 0.5 * (5.5 - distance_from(&line, at)).clamp(0.0, 1.0);
        assert!((redness(pixel) - expected).abs() < 0.02, "{pixel:?} at {at}");
    }
}

#[test]
fn the_cut_is_within_a_pixel_on_a_route_of_1000_km() {
    let ends = Track::new([LonLat::new(3.0, 43.0), LonLat::new(10.0, 51.0)]).unwrap();
    let step_m = ends.length_m() / 20_000.0;
    let steps = Track::new((0..=20_000).map(|step| ends.at(f64::from(step) * step_m).0)).unwrap();
    assert!(ends.length_m() > 1e6);
    validated(|device| {
        let mut worst_px = 0f64;
        for track in [&ends, &steps] {
            let mut map = Map::with_route(device, plain(Scene::new()), SMALL, track.clone());
            for zoom in [4.0, 7.9, 12.3, 17.0, 22.0] {
                for metres in [333_333.333, 900_001.007, 999_999.99] {
                    // Worked out afresh: at a constant heading, the latitude keeps step.
                    let lat = 43.0 + 8.0 * metres / ends.length_m();
                    let [from, to] = [0, 1].map(|end| ends.world_points()[end]);
                    let share = (LonLat::new(0.0, lat).to_world().y - from.y) / (to.y - from.y);
                    let center = LonLat::from_world(from.lerp(to, share));
                    let camera = Camera { center, zoom, pitch: 0.0, bearing: ends.at(0.0).1 };
                    // From far away, the end is in the picture.
                    if (ends.length_m() - metres) * zoom.exp2() > 3e6 {
                        let shot = map.progress(metres).shoot(camera);
                        assert_eq!(shot.at(64, 60), BLUE);
                        worst_px = worst_px.max((cut_px(&shot) - 48.0).abs());
                    }
                }
            }
        }
        println!("the cut is off by {worst_px:.3} px at most");
        assert!(worst_px < 0.5);
    });
}

#[test]
fn a_route_across_the_antimeridian_goes_the_short_way() {
    let route = Route::new([LonLat::new(179.9, 10.0), LonLat::new(-179.9, 10.0)]).unwrap();
    let looking = |lon| Camera { center: LonLat::new(lon, 10.0), zoom: 8.0, ..Camera::default() };
    validated(|device| {
        let mut map = Map::with_route(device, plain(Scene::new()), SMALL, route.clone());
        map.progress(route.track().length_m() * 0.75);
        for lon in [180.0, -180.0] {
            // It is 73 px long.
            let shot = map.shoot(looking(lon));
            let row = [15, 30, 63, 64, 80, 84, 98, 112].map(|x| shot.at(x, 48));
            assert_eq!(row, [WHITE, BLUE, BLUE, BLUE, BLUE, RED, RED, WHITE]);
        }
        assert_eq!(map.shoot(looking(0.0)).count(WHITE), 128 * 96);
    });
}

#[test]
fn the_route_does_not_jitter_under_pans_of_1_cm_at_zoom_22_near_longitude_179() {
    let (lon, lat) = (179.0123, -16.8);
    let route = Route::new([LonLat::new(lon, lat - 9.0), LonLat::new(lon, lat + 1.0)]).unwrap();
    let (metres_per_degree, cosine) = (111_319.490_793_273_57, f64::to_radians(lat).cos());
    let px_per_cm = 0.01 / (360.0 * metres_per_degree * cosine) * 512.0 * 22f64.exp2();
    validated(|device| {
        let mut map = Map::with_route(device, plain(Scene::new()), SMALL, route);
        map.progress(9.0 * metres_per_degree);
        let mut worst_px = 0f64;
        for cm in (0..40).map(f64::from) {
            let degrees = 0.01 * cm / metres_per_degree;
            let center = LonLat::new(lon + degrees / cosine, lat + degrees);
            let shot = map.shoot(Camera { center, zoom: 22.0, ..Camera::default() });
            let row = || (0..128).map(|x| (f64::from(x) + 0.5, redness(shot.at(x, 10))));
            let x = row().map(|(x, red)| x * red).sum::<f64>() / row().map(|it| it.1).sum::<f64>();
            let y = (0..96).map(|y| redness(shot.at(x as u32, y))).sum();
            let expected = dvec2(64.0 - cm * px_per_cm, 48.0 + cm * px_per_cm);
            worst_px = worst_px.max(dvec2(x, y).distance(expected));
        }
        println!("the route and its cut are off by {worst_px:.3} px at most");
        assert!(worst_px < 0.05);
    });
}

#[test]
fn the_part_ahead_is_on_top_where_a_route_crosses_or_doubles_back() {
    let there_and_back = track(&[[50.0, 256.0], [450.0, 256.0], [250.0, 256.0]]);
    let shot = shoot(plain(Scene::new()), there_and_back, 500.0);
    let row = [100, 240, 260, 348, 351, 440].map(|x| shot.at(x, 256));
    assert_eq!(row, [BLUE, BLUE, RED, RED, BLUE, BLUE]);

    let line = [[50.0, 256.0], [300.0, 256.0], [300.0, 200.0], [256.0, 200.0], [256.0, 400.0]];
    let shot = shoot(plain(Scene::new()), track(&line), 230.0);
    assert_eq!([245, 256, 267, 285].map(|x| shot.at(x, 256)), [BLUE, RED, BLUE, RED]);
}

#[test]
fn a_clear_travelled_part_vanishes_with_its_casing() {
    let text = "background = 'white'\n[route]\ncolor = 'red'\ntravelled_color = 'transparent'\n\
        width = '10px'\ncasing_color = 'lime'\ncasing_width = '3px'";
    let scene = SceneFile::new(text, "route.toml").scene().unwrap();
    let line = track(&[[50.0, 256.0], [450.0, 256.0]]);
    let shot = shoot(scene.clone(), line.clone(), 200.0);
    assert!(shot.each().all(|(at, pixel)| at.x > 250.0 || pixel == WHITE));
    let column = [247, 248, 250, 251, 260, 261, 263, 264].map(|y| shot.at(251, y));
    assert_eq!(column, [WHITE, GREEN, GREEN, RED, RED, GREEN, GREEN, WHITE]);
    assert_eq!(shoot(scene, line, 1e6).count(WHITE), 512 * 512);
}

#[test]
fn traffic_alternatives_and_waypoints_have_their_colours() {
    let span = |from_px: f64, to_px: f64, congestion| TrafficSpan {
        metres: from_px * metres_per_px()..to_px * metres_per_px(),
        congestion,
    };
    let spans = [
        span(50.0, 200.0, Congestion::Slow),
        span(200.0, 350.0, Congestion::Heavy),
        span(250.0, 300.0, Congestion::Blocked),
    ];
    let route = Route::from(track(&[[0.0, 256.0], [500.0, 256.0]]))
        .with_traffic(spans)
        .and_then(|it| it.with_alternatives([track(&[[420.0, 100.0], [420.0, 400.0]])]))
        .and_then(|it| it.with_waypoints([spot([460.0, 256.0]), spot([511.0, 50.0])]))
        .unwrap();
    let mut scene = plain(Scene::new());
    let style = &mut scene.route;
    [style.slow_color, style.heavy_color, style.blocked_color] = [0x10, 0x20, 0x30].map(Color::hex);
    [style.alternative_color, style.waypoint_color] = [0x40, 0x50].map(Color::hex);
    let shot = shoot(scene, route, 100.0);
    let blues = [98, 101, 198, 201, 248, 251, 298, 301, 348, 351].map(|x| shot.at(x, 256)[2]);
    assert_eq!(blues, [0xff, 0x10, 0x10, 0x20, 0x20, 0x30, 0x30, 0x20, 0x20, 0]);
    assert_eq!([shot.at(420, 240), shot.at(420, 256)], [[0, 0, 0x40, 255], RED]);
    assert_eq!([shot.at(460, 256), shot.at(508, 50)], [[0, 0, 0x50, 255]; 2]);
}

#[test]
fn an_arrow_turns_with_the_route_until_it_is_passed() {
    let corner = track(&[[100.0, 256.0], [256.0, 256.0], [256.0, 50.0]]);
    let route = Route::from(corner.clone()).with_manoeuvres([corner.distances_m()[1]]).unwrap();
    let mut scene = plain(Scene::new());
    scene.route.arrow_color = Color::hex(0x00ff00);
    let shot = shoot(scene.clone(), route.clone(), 0.0);
    // The shaft is thinner than the route, and the head is wider.
    let [before, shaft, beside, head, beyond] =
        [[215, 256], [230, 256], [230, 252], [262, 232], [256, 210]].map(|[x, y]| shot.at(x, y));
    assert_eq!([before, shaft, beside, head, beyond], [RED, GREEN, RED, GREEN, RED]);
    assert!((226..256).all(|y| shot.at(256, y) == GREEN));

    assert_eq!(shoot(scene.clone(), route.clone(), 190.0).count(GREEN), 0);
    scene.route.arrow_min_zoom = 15.0;
    assert_eq!(shoot(scene, route, 0.0).count(GREEN), 0);
}

#[test]
fn dashes_run_on_unbroken_across_tiles_far_along_a_route() {
    let mut scene = plain(Scene::new());
    scene.route.dash = vec![2.0, 1.3];
    let route = track(&[[-300_000.0, 256.0], [2000.0, 256.0]]);
    let camera = Camera { center: spot([512.0, 256.0]), ..above(HOME) };
    let shot = validated(|device| {
        Map::with_route(device, scene, Viewport::new(1400, 32), route).shoot(camera)
    });
    let row: Vec<_> = (0..1400).map(|x| redness(shot.at(x, 16))).collect();
    assert!((row[..33].iter().sum::<f64>() - 20.0).abs() < 0.1);
    assert!(row.iter().zip(&row[33..]).all(|(a, b)| (a - b).abs() < 0.03));
}

#[test]
fn a_route_fades_with_the_fog() {
    let scene = plain(Scene::new()).fog(Length::Metres(5000.0), Length::Metres(3000.0));
    validated(|device| {
        let route = track(&[[256.0, 400.0], [256.0, -3000.0]]);
        let mut map = Map::with_route(device, scene, ONE_TILE, route);
        let shot = map.shoot(Camera { pitch: 50.0, ..above(HOME) });
        let [near, fading, far] =
            [400.0, 100.0, -220.0].map(|y| shot.at_point(map.px(spot([256.0, y]))));
        assert_near(near, RED, 20);
        assert!((0.1..0.9).contains(&redness(fading)), "{fading:?}");
        assert_eq!(far, WHITE);
    });
}

#[test]
fn gaps_repeats_and_single_points_draw_nothing_of_their_own() {
    let parts = [[50.0, 50.0, 200.0], [300.0, 450.0, 450.0]].map(|xs| xs.map(|x| spot([x, 256.0])));
    let shot = shoot(plain(Scene::new()), Track::from_parts(parts).unwrap(), 200.0);
    assert_eq!([100, 250, 340, 360].map(|x| shot.at(x, 256)), [BLUE, WHITE, BLUE, RED]);
    assert_eq!(shoot(plain(Scene::new()), track(&[[256.0; 2]]), 0.0).count(WHITE), 512 * 512);
}

#[test]
fn a_thousand_laps_look_like_one() {
    let lap = |laps: u32| {
        let angles = (0..=laps * 60).map(|step| f64::from(step) * 6f64.to_radians());
        Track::new(angles.map(|angle| spot((DVec2::from_angle(angle) * 90.0 + 256.0).into())))
    };
    let [one, many] = [1, 1000].map(|laps| shoot(plain(Scene::new()), lap(laps).unwrap(), 0.0));
    assert!(one.count(RED) > 4000);
    assert_eq!(one.differences(&many, 70), 0);
}

#[test]
fn mistakes_in_the_route_s_keys_are_named() {
    for (keys, cause) in [
        ("[route]\nwidth = '-2px'", "zero or more"),
        ("[route]\ndash = [1]", "dash, gap"),
        ("[route]\nhidden_opacity = 2", "from 0 to 1"),
        ("[route]\ncolour = 'red'", "colour"),
        ("[puck]\nsize = []", "at least one"),
    ] {
        let message = SceneFile::new(keys, "route.toml").scene().unwrap_err().to_string();
        assert!(message.contains("route.toml:2") && message.contains(cause), "{message}");
    }
}
