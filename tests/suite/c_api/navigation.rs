//! Routes, fixes and the camera's moves, through C.

use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use hairpin::ffi::hairpin_status::*;
use hairpin::ffi::*;
use hairpin::{Camera, Device};

use super::host::*;
use crate::support::gpu::{BLUE, RED, WHITE, assert_near, validated};

const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const SCENE: &str = "background = '#fff'
    route = { color = '#00f', travelled_color = '#000', heavy_color = '#f00', width = '8px' }
    puck = { color = '#0f0', size = '30px' }";
/// A hundredth of a degree of the equator.
const LENGTH_M: f64 = 1113.195;

fn eastward() -> Box<hairpin_route> {
    let points = [-0.005, 0.005].map(|lon| hairpin_lon_lat { lon, lat: 0.0 });
    made(|out| unsafe { hairpin_route_from_points(points.as_ptr(), points.len(), out) })
}

/// The route runs across the middle of the picture, and is 58 px long.
fn host(device: &Device) -> Host {
    let camera = Camera { zoom: 12.0, ..Camera::default() };
    let host = Host::new(device, engine_of(&mut scene_of(SCENE)), Some(camera));
    ok(hairpin_engine_set_time(host.engine(), 0.0));
    ok(hairpin_engine_set_route(host.engine(), Some(&eastward())));
    host
}

fn fix(time_s: f64, progress_m: f64) -> hairpin_fix {
    let (struct_size, speed_m_s) = (size_of::<hairpin_fix>(), 20.0);
    hairpin_fix {
        struct_size,
        time_s,
        speed_m_s,
        has_progress: true,
        progress_m,
        ..Default::default()
    }
}

fn shoot_at(host: &mut Host, time_s: f64) -> (Vec<[u8; 4]>, hairpin_camera) {
    ok(hairpin_engine_set_time(host.engine(), time_s));
    (host.shoot(), given(|out| hairpin_view_get_camera(host.engine(), host.view, out)))
}

#[test]
fn every_kind_of_input_gives_the_same_route() {
    let geojson = cr#"{"type": "LineString", "coordinates": [[-0.005, 0], [0.005, 0]]}"#;
    let gpx = cr#"<gpx><rte><rtept lon="-0.005" lat="0"/><rtept lon="0.005" lat="0"/></rte></gpx>"#;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, gpx.to_bytes()).unwrap();
    let routes = [
        eastward(),
        made(|out| hairpin_route_from_geojson(geojson.into(), out)),
        made(|out| hairpin_route_from_gpx(gpx.into(), out)),
        made(|out| hairpin_route_from_polyline(c"?f^?o}@".into(), 5, out)),
        made(|out| hairpin_route_load((*c(file.path().to_str().unwrap())).into(), out)),
    ];
    for route in routes {
        assert!((given(|out| hairpin_route_get_length(Some(&route), out)) - LENGTH_M).abs() < 0.01);
        let pose = given(|out| hairpin_route_get_pose(Some(&route), LENGTH_M / 2.0, out));
        assert!(pose.position.lon.abs() < 1e-7 && pose.heading == 90.0, "{pose:?}");
    }
}

#[test]
fn progress_traffic_and_details_show_and_a_new_route_keeps_the_progress() {
    validated(|device| unsafe {
        let mut host = host(device);
        let along = |host: &mut Host| {
            let pixels = host.shoot();
            [30.0, 55.0, 70.0].map(|x| at(&pixels, hairpin_point { x, ..MIDDLE }))
        };
        assert_eq!(along(&mut host), [BLUE; 3]);
        ok(hairpin_engine_set_progress(host.engine(), 500.0));
        assert_eq!(along(&mut host), [BLACK, BLUE, BLUE]);

        let mut route = eastward();
        let congestion = MaybeUninit::new(hairpin_congestion::HAIRPIN_CONGESTION_HEAVY);
        let jam = hairpin_traffic_span { start_m: 850.0, end_m: LENGTH_M, congestion };
        ok(hairpin_route_set_traffic(Some(&mut route), &jam, 1));
        ok(hairpin_route_set_manoeuvres(Some(&mut route), &100.0, 1));
        let north = [-0.005, 0.005].map(|lon| hairpin_lon_lat { lon, lat: 0.004 });
        let mut other = made(|out| hairpin_route_from_points(north.as_ptr(), 2, out));
        ok(hairpin_route_set_alternatives(Some(&mut route), &&raw mut *other, 1));
        let stop = hairpin_lon_lat { lon: 0.0, lat: -0.004 };
        ok(hairpin_route_set_waypoints(Some(&mut route), &stop, 1));
        ok(hairpin_engine_set_route(host.engine(), Some(&route)));
        hairpin_route_destroy(Some(route));
        assert_eq!(along(&mut host), [BLACK, BLUE, RED]);
        let pixels = host.shoot();
        let is_drawn = |rows: std::ops::Range<usize>| {
            pixels[rows.start * 96..rows.end * 96].iter().any(|&it| it != WHITE)
        };
        assert!(is_drawn(20..30) && is_drawn(66..76));

        ok(hairpin_engine_set_route(host.engine(), None));
        assert!(host.shoot().iter().all(|&pixel| pixel == WHITE));
    });
}

#[test]
fn a_view_follows_the_puck_between_fixes_at_its_focal_point() {
    validated(|device| unsafe {
        let mut host = host(device);
        let position = |host: &Host| {
            found(|out, found| hairpin_engine_get_position(host.engine(), out, found))
        };
        assert_eq!(position(&host), None);
        let padding = hairpin_padding { left: 40.0, ..Default::default() };
        ok(hairpin_view_set_padding(host.engine(), host.view, padding, 0.0));
        ok(hairpin_view_set_focus(host.engine(), host.view, 0.5, 0.75, 0.0));
        ok(hairpin_view_follow(host.engine(), host.view, null(), 0.0));
        ok(hairpin_engine_set_position(host.engine(), &fix(0.0, 100.0)));
        shoot_at(&mut host, 0.0);

        let (pixels, camera) = shoot_at(&mut host, 0.5);
        assert!(
            (given(|out| hairpin_engine_get_progress(host.engine(), out)) - 110.0).abs() < 0.01
        );
        let puck = position(&host).unwrap();
        assert!((puck.position.lon - camera.center.lon).abs() < 1e-7, "{puck:?} {camera:?}");
        assert_eq!([camera.bearing, camera.pitch].map(f64::round), [90.0, 60.0]);
        let [focus, ahead] = [71.0, 30.0].map(|y| hairpin_point { x: 68.0, y });
        // Half of the puck is in shade.
        assert_near(at(&pixels, focus), GREEN, 60);
        assert_eq!(at(&pixels, ahead), BLUE);

        let north_up =
            hairpin_follow { is_heading_up: false, pitch: 0.0, ..defaults(hairpin_follow_init) };
        ok(hairpin_view_follow(host.engine(), host.view, &north_up, 0.0));
        let (_, camera) = shoot_at(&mut host, 0.6);
        assert_eq!([camera.bearing, camera.pitch].map(f64::round), [0.0; 2]);
        assert!(given(|out| hairpin_view_is_following(host.engine(), host.view, out)));

        ok(hairpin_engine_clear_position(host.engine()));
        assert!(position(&host).is_none() && !host.shoot().contains(&GREEN));
    });
}

#[test]
fn a_view_eases_flies_and_fits_the_route() {
    validated(|device| {
        let mut host = host(device);
        let mut halfway = |go: extern "C" fn(Option<&_>, _, Option<&_>, _) -> _, lon, start_s| {
            let center = hairpin_lon_lat { lon, lat: 0.0 };
            let there = hairpin_camera { center, zoom: 12.0, ..Default::default() };
            ok(go(host.engine(), host.view, Some(&there), 2.0));
            let [_, half, end] = [0.0, 1.0, 2.0].map(|s| shoot_at(&mut host, start_s + s).1);
            assert!((end.center.lon - lon).abs() < 1e-9 && (half.center.lon - 0.5).abs() < 0.01);
            half.zoom
        };
        assert_eq!(halfway(hairpin_view_ease_to, 1.0, 0.0), 12.0);
        assert!(halfway(hairpin_view_fly_to, 0.0, 2.0) < 9.0);

        let overview = hairpin_overview { margin_px: 8.0, ..defaults(hairpin_overview_init) };
        ok(unsafe { hairpin_view_overview(host.engine(), host.view, &overview, 0.0) });
        host.shoot();
        let end = hairpin_lon_lat { lon: 0.005, lat: 0.0 };
        let px = found(|out, found| {
            hairpin_view_ground_to_screen(host.engine(), host.view, end, out, found)
        });
        assert!(px.is_some_and(|px| (px.x - 88.0).abs() < 0.5), "{px:?}");
    });
}

#[test]
fn mistakes_in_navigation_are_refused() {
    let (engine, mut route) = (engine_of(&mut scene_of(SCENE)), eastward());
    let (engine, nan) = (Some(&*engine), f64::NAN);
    let view = given(|out| hairpin_view_add(engine, VIEWPORT, None, out));
    let mut out = null_mut();
    fails(hairpin_route_from_gpx(c"<gpx".into(), Some(&mut out)), HAIRPIN_ERROR_INPUT, "GPX");
    refused(hairpin_route_get_pose(Some(&route), nan, Some(&mut Default::default())), "`metres`");
    refused(hairpin_engine_set_progress(engine, nan), "progress");
    refused(hairpin_view_set_focus(engine, view, nan, 0.5, 0.0), "foc");
    refused(hairpin_view_set_padding(engine, view, Default::default(), nan), "`duration_s`");
    refused(hairpin_view_fly_to(engine, view, None, 1.0), "`camera` is null");
    unsafe {
        refused(hairpin_route_from_points(null(), 0, Some(&mut out)), "no points");
        refused(hairpin_route_set_manoeuvres(Some(&mut route), &nan, 1), "manoeuvre 1");
        refused(hairpin_route_set_alternatives(Some(&mut route), &null_mut(), 1), "`others`");
        refused(hairpin_engine_set_position(engine, null()), "`fix` is null");
        refused(hairpin_engine_set_position(engine, &fix(nan, 0.0)), "`time_s`");
        refused(hairpin_engine_set_position(engine, &fix(0.0, nan)), "progress");
        let follow = hairpin_follow { pitch: nan, ..defaults(hairpin_follow_init) };
        refused(hairpin_view_follow(engine, view, &follow, 0.0), "pitch");
        refused(hairpin_view_overview(engine, view, null(), 0.0), "route");
    }
}
