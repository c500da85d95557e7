//! Following, overviews, eases and flights, on a flat map and with no device.

use std::time::Duration;

use glam::DVec2;
use hairpin::{Camera, Engine, Fix, Follow, LonLat, Overview, Padding, Route, ViewId, Viewport};

use crate::support::car::*;

fn frame(engine: &mut Engine, view: ViewId, seconds: f64) -> Camera {
    engine.set_time(at(seconds));
    engine.update(view).unwrap();
    engine.camera(view).unwrap()
}

fn on_screen(engine: &Engine, view: ViewId, position: LonLat) -> DVec2 {
    engine.ground_to_screen(view, position).unwrap().unwrap().into()
}

/// The largest change of a change, in a series.
pub fn jerk(series: impl Iterator<Item = f64>) -> f64 {
    let series: Vec<_> = series.collect();
    series.windows(3).map(|it| (turn(it[1], it[2]) - turn(it[0], it[1])).abs()).fold(0.0, f64::max)
}

#[test]
fn ease_and_fly_start_with_the_next_frame_and_go_the_short_way() {
    let from = Camera { center: LonLat::new(179.0, 10.0), zoom: 12.0, pitch: 0.0, bearing: 350.0 };
    let to = Camera { center: LonLat::new(-179.0, 11.0), zoom: 13.0, pitch: 40.0, bearing: 30.0 };
    for (go, lowest_zoom) in
        [(Engine::ease_to as fn(&mut _, _, _, _) -> _, 12), (Engine::fly_to, 7)]
    {
        let (mut engine, view) = engine();
        engine.set_camera(view, from).unwrap();
        go(&mut engine, view, to, at(2.0)).unwrap();
        // The host has slept for an hour since it last set the clock.
        let path: Vec<_> =
            (0..=100).map(|i| frame(&mut engine, view, 3600.0 + f64::from(i) / 50.0)).collect();
        assert!((path[0].center.lon - 179.0).abs() < 1e-9 && path[100] == to);
        assert!((path[50].bearing - 10.0).abs() < 1e-6 && (path[50].pitch - 20.0).abs() < 1e-6);
        assert!(path.iter().all(|camera| (178.99..=180.0).contains(&camera.center.lon.abs())));
        assert!(path.windows(2).all(|it| turn(it[0].center.lon, it[1].center.lon) > 0.0));
        assert_eq!(path.iter().map(|camera| (camera.zoom + 1e-9) as u8).min(), Some(lowest_zoom));

        go(&mut engine, view, from, at(2.0)).unwrap();
        frame(&mut engine, view, 3603.0);
        let halfway = frame(&mut engine, view, 3604.0);
        engine.set_camera(view, halfway).unwrap();
        assert_eq!(frame(&mut engine, view, 3610.0), halfway);
    }
}

#[test]
fn follow_is_entered_smoothly_keeps_the_car_at_the_focal_point_and_takes_hairpins_calmly() {
    let (route, (mut engine, view)) = (Route::demo().unwrap(), engine());
    let start = Camera { center: route.track().at(0.0).0, zoom: 13.0, ..Camera::default() };
    engine.set_camera(view, start).unwrap();
    engine.set_route(route.clone()).unwrap();
    engine.set_padding(view, Padding { left: 200.0, ..Padding::default() }, at(1.0)).unwrap();
    engine.set_focus(view, [0.5, 0.75], at(1.0)).unwrap();
    engine.follow(view, Follow::HEADING_UP, at(2.0)).unwrap();
    assert_eq!(frame(&mut engine, view, 0.0), start, "there is no car yet");

    let (mut car, mut path) = (Car::new(&route, 0.0, 50.0 / 3.0), vec![start]);
    for tick in 0..6000 {
        let seconds = f64::from(tick) / 30.0;
        car.drive(&mut engine, seconds);
        if tick == 5000 {
            engine.follow(view, Follow::NORTH_UP, at(3.0)).unwrap();
        }
        let (camera, puck) = (frame(&mut engine, view, seconds), engine.position().unwrap());
        if tick >= 60 {
            let px = on_screen(&engine, view, puck.position);
            assert!(px.distance(DVec2::new(500.0, 360.0)) < 1e-3, "{px} at {tick}");
        }
        if (60..5000).contains(&tick) {
            assert!(turn(camera.bearing, puck.heading).abs() < 60.0, "{camera:?} {puck:?}");
            assert!((camera.zoom - 16.0).abs() < 1e-9);
        }
        path.push(camera);
    }
    assert_eq!((path[6000].bearing, path[6000].pitch, path[6000].zoom), (0.0, 0.0, 15.0));
    let turned: f64 = path.windows(2).map(|it| turn(it[0].bearing, it[1].bearing).abs()).sum();
    assert!(turned > 400.0, "it has missed the hairpins");
    let jerks = [jerk(path.iter().map(|it| it.bearing)), jerk(path.iter().map(|it| it.zoom))];
    assert!(jerks[0] < 0.15 && jerks[1] < 0.01, "{jerks:?}");

    assert_eq!(engine.following(view).unwrap(), Some(Follow::NORTH_UP));
    engine.set_camera(view, path[6000]).unwrap();
    car.drive(&mut engine, 210.0);
    assert_eq!(frame(&mut engine, view, 210.0), path[6000]);
    assert_eq!(engine.following(view).unwrap(), None);
}

#[test]
fn the_zoom_follows_the_speed_without_steps() {
    let (mut engine, view) = engine();
    engine.follow(view, Follow::HEADING_UP, Duration::ZERO).unwrap();
    let step = |tick: u32| {
        let seconds = f64::from(tick) / 30.0;
        engine.set_time(at(seconds));
        if tick.is_multiple_of(30) {
            let (sped, cruised) = (seconds.min(10.0), (seconds - 10.0).max(0.0));
            let east_m = 2.0 * sped * sped + 40.0 * cruised;
            engine.set_position(eastwards(seconds, east_m, 4.0 * sped)).unwrap();
        }
        frame(&mut engine, view, seconds).zoom
    };
    let zooms: Vec<_> = (0..750).map(step).collect();
    assert_eq!((zooms[0], zooms[749]), (17.0, 15.0));
    assert!(zooms.windows(2).all(|pair| (0.0..0.01).contains(&(pair[0] - pair[1]))));
}

#[test]
fn a_route_over_the_antimeridian_goes_the_short_way_with_the_puck_and_the_camera() {
    let route = Route::new([LonLat::new(179.9, 0.0), LonLat::new(-179.9, 0.0)]).unwrap();
    for has_progress in [true, false] {
        let (mut engine, view) = engine();
        engine.set_route(route.clone()).unwrap();
        engine.overview(view, Overview::default(), Duration::ZERO).unwrap();
        let whole = frame(&mut engine, view, 0.0);
        assert!((whole.center.lon.abs() - 180.0).abs() < 1e-6 && whole.zoom > 11.0, "{whole:?}");

        engine.follow(view, Follow::HEADING_UP, at(2.0)).unwrap();
        let mut last_lon = 179.9;
        for tick in 0..2800 {
            let seconds = f64::from(tick) / 4.0;
            engine.set_time(at(seconds));
            if tick % 4 == 0 {
                let fix = Fix::new(at(seconds), route.track().at(30.0 * seconds).0.wrapped(), 30.0);
                let progress_m = has_progress.then_some(30.0 * seconds);
                engine.set_position(Fix { progress_m, heading: Some(90.0), ..fix }).unwrap();
            }
            let (camera, puck) = (frame(&mut engine, view, seconds), engine.position().unwrap());
            let step_m = turn(last_lon, puck.position.lon) * 111_319.49;
            assert!(tick == 0 || (step_m - 7.5).abs() < 0.01, "{step_m} m at {tick}");
            assert!((179.89..=180.0).contains(&camera.center.lon.abs()), "{camera:?}");
            assert!(
                tick < 8 || camera.center == puck.position && (camera.bearing - 90.0).abs() < 1e-6
            );
            last_lon = puck.position.lon;
        }
        assert!((-179.92..-179.9).contains(&last_lon));
    }
}

/// The room that a route leaves at the left, top, right and bottom of a box.
pub fn room_px(engine: &Engine, view: ViewId, route: &Route, [min, max]: [DVec2; 2]) -> [f64; 4] {
    let seen = || route.track().points().map(|point| on_screen(engine, view, point));
    let [near, far] =
        [seen().fold(DVec2::MAX, DVec2::min) - min, max - seen().fold(DVec2::MIN, DVec2::max)];
    [near.x, near.y, far.x, far.y]
}

#[test]
fn an_overview_fills_the_padded_area_at_any_pitch_and_bearing() {
    let wiggle = |i: u16| [f64::from(i) * 9.0, (f64::from(i) / 300.0).sin() * 4000.0];
    let long = route(&(0..3000).map(wiggle).collect::<Vec<_>>());
    let padding = Padding { left: 250.0, top: 40.0, right: 10.0, bottom: 90.0 };
    let inside = [DVec2::new(270.0, 60.0), DVec2::new(770.0, 370.0)];
    for route in [Route::demo().unwrap(), long] {
        for (pitch, bearing, focus) in
            [(0.0, 0.0, 0.5), (45.0, 70.0, 0.8), (60.0, 200.0, 0.2), (85.0, -10.0, 0.9)]
        {
            let (mut engine, view) = engine();
            engine.set_route(route.clone()).unwrap();
            engine.set_padding(view, padding, at(1.0)).unwrap();
            engine.set_focus(view, [0.5, focus], at(1.0)).unwrap();
            let overview = Overview { pitch, bearing, margin_px: 20.0, ..Overview::default() };
            engine.overview(view, overview, at(1.0)).unwrap();
            frame(&mut engine, view, 0.0);
            let camera = frame(&mut engine, view, 1.0);
            let room @ [left, top, right, bottom] = room_px(&engine, view, &route, inside);
            assert!(room.iter().all(|&px| px > -0.01), "{room:?} for {camera:?}");
            assert!((left + right).min(top + bottom) < 12.0, "{room:?} for {camera:?}");
            assert_eq!((camera.pitch, camera.bearing), (pitch, bearing));
        }
    }
}

#[test]
fn an_overview_needs_a_route_and_adjusts_to_another_and_to_a_new_size() {
    let (mut engine, view) = engine();
    let refusal = engine.overview(view, Overview::default(), Duration::ZERO).unwrap_err();
    assert!(refusal.to_string().contains("route"));
    engine.set_route(route(&[[40.0, 40.0]])).unwrap();
    engine.overview(view, Overview::default(), Duration::ZERO).unwrap();
    let close = frame(&mut engine, view, 0.0);
    assert!(
        (close.zoom - 17.0).abs() < 1e-6
            && metres(close.center).distance(DVec2::splat(40.0)) < 1e-3
    );

    let longer = route(&[[0.0, 0.0], [9000.0, 0.0]]);
    engine.set_route(longer.clone()).unwrap();
    engine.set_viewport(view, Viewport::new(400, 400)).unwrap();
    let zooms = [1.0, 1.3, 2.0].map(|seconds| frame(&mut engine, view, seconds).zoom);
    assert!(zooms[0] > zooms[1] && zooms[1] > zooms[2], "{zooms:?}");
    let [left, _, right, _] = room_px(&engine, view, &longer, [DVec2::ZERO, DVec2::splat(400.0)]);
    assert!((left - 32.0).abs() < 0.01 && (right - 32.0).abs() < 0.01);
}

#[test]
fn values_out_of_range_are_refused_and_too_much_padding_shrinks() {
    let (mut engine, view) = engine();
    engine.set_route(Route::demo().unwrap()).unwrap();
    let (now, padding) = (Duration::ZERO, Padding::default());
    for (refusal, name) in [
        (engine.set_padding(view, Padding { top: -1.0, ..padding }, now), "padding"),
        (engine.set_focus(view, [0.5, f64::NAN], now), "focus"),
        (engine.follow(view, Follow { fast_zoom: 23.0, ..Follow::NORTH_UP }, now), "zoom"),
        (engine.overview(view, Overview { pitch: 90.0, ..Overview::default() }, now), "pitch"),
        (engine.fly_to(view, Camera { bearing: f64::NAN, ..Camera::default() }, now), "bearing"),
    ] {
        assert!(refusal.unwrap_err().to_string().contains(name), "{name}");
    }
    engine.set_padding(view, Padding { left: 3000.0, right: 1000.0, ..padding }, now).unwrap();
    assert!(on_screen(&engine, view, START).distance(DVec2::new(600.0, 240.0)) < 1e-6);
    engine.overview(view, Overview::default(), now).unwrap();
    frame(&mut engine, view, 0.0).validate().unwrap();
}
