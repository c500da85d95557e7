//! From fixes to the puck's motion. None of this needs a device.

use std::time::Duration;

use glam::DVec2;
use hairpin::{Engine, Fix, Follow, LonLat, Route};

use crate::support::car::*;

/// Where the puck is in metres from [`START`], and its heading.
fn puck(engine: &mut Engine, seconds: f64) -> (DVec2, f64) {
    engine.set_time(at(seconds));
    let pose = engine.position().unwrap();
    (metres(pose.position), pose.heading)
}

/// Sends each fix `late_s` after its time, and returns the puck at every hundredth of a second.
fn trace(engine: &mut Engine, fixes: &[Fix], late_s: f64, seconds: u32) -> Vec<(DVec2, f64)> {
    let mut fixes = fixes.iter().peekable();
    let first = (late_s * 100.0).round() as u32;
    let step = |tick| {
        let now = Duration::from_millis(10) * tick;
        engine.set_time(now);
        while let Some(fix) = fixes.next_if(|fix| fix.time + at(late_s) <= now) {
            engine.set_position(*fix).unwrap();
        }
        puck(engine, now.as_secs_f64())
    };
    (first..seconds * 100).map(step).collect()
}

fn velocities(trace: &[(DVec2, f64)]) -> Vec<DVec2> {
    trace.windows(2).map(|pair| (pair[1].0 - pair[0].0) * 100.0).collect()
}

#[test]
fn late_and_noisy_fixes_round_a_bend_become_smooth_motion() {
    // 15 m/s clockwise round a circle of 150 m, through north.
    let truth = |seconds: f64| DVec2::from_angle(seconds / 10.0 - 4.0) * 150.0;
    let heading = |seconds: f64| (seconds / 10.0 - 4.0).to_degrees() + 180.0;
    let mut random = fastrand::Rng::with_seed(1);
    let mut noisy = |second: u8| {
        let (seconds, noise) = (f64::from(second), DVec2::new(random.f64(), random.f64()) - 0.5);
        let fix = Fix::new(at(seconds), place(truth(seconds) + 2.0 * noise), 15.0);
        Fix { heading: Some(heading(seconds).rem_euclid(360.0)), ..fix }
    };
    let fixes: Vec<_> = (0..30).map(&mut noisy).collect();
    for has_heading in [true, false] {
        let fixes: Vec<_> = (fixes.iter())
            .map(|&fix| Fix { heading: fix.heading.filter(|_| has_heading), ..fix })
            .collect();
        let (mut engine, _) = engine();
        assert_eq!(engine.position(), None);
        let trace = trace(&mut engine, &fixes, 0.2, 30).split_off(500);
        for (tick, (found, facing)) in (520..).zip(&trace) {
            let seconds = f64::from(tick) / 100.0;
            assert!(found.distance(truth(seconds)) < 7.0, "{found} at {seconds}");
            assert!(turn(*facing, heading(seconds)).abs() < 18.0, "{facing} at {seconds}");
        }
        assert!(velocities(&trace).windows(2).all(|pair| pair[0].distance(pair[1]) < 0.15));
        assert!(trace.windows(2).all(|pair| turn(pair[0].1, pair[1].1).abs() < 0.2));
    }
}

#[test]
fn without_fixes_the_puck_stops_within_three_seconds_and_frames_end() {
    let (mut engine, _) = engine();
    let trace = trace(&mut engine, &[eastwards(0.0, 0.0, 20.0)], 0.0, 10);
    assert!((trace[200].0.x - 40.0).abs() < 1e-3 && (trace[300].0.x - 50.0).abs() < 1e-3);
    assert_eq!(trace[300], puck(&mut engine, 1e9));
    assert!(velocities(&trace).windows(2).all(|pair| pair[0].distance(pair[1]) < 0.21));
}

#[test]
fn stale_fixes_change_nothing_and_far_ones_jump() {
    let fixes: Vec<_> = (0..4).map(|s| eastwards(s.into(), 10.0 * f64::from(s), 10.0)).collect();
    let (mut engine, _) = engine();
    trace(&mut engine, &fixes, 0.0, 4);
    let before = puck(&mut engine, 4.0);
    for stale in [fixes[3], fixes[1], eastwards(3.0, 900.0, 0.0)] {
        engine.set_position(stale).unwrap();
    }
    assert!((puck(&mut engine, 4.5).0.x - before.0.x - 5.0).abs() < 1e-3);

    engine.set_position(eastwards(4.5, 5000.0, 10.0)).unwrap();
    assert!((puck(&mut engine, 4.5).0.x - 5000.0).abs() < 1e-3);
    // One fix from the far future does not shut out those that follow.
    engine.set_position(eastwards(1e6, 5010.0, 10.0)).unwrap();
    engine.set_position(eastwards(5.0, 5005.0, 10.0)).unwrap();
    assert!((puck(&mut engine, 6.0).0.x - 5015.0).abs() < 1e-3);
    engine.clear_position();
    assert_eq!(engine.position(), None);
}

#[test]
fn a_car_that_brakes_does_not_back_up() {
    let braking = |second: u8| {
        let seconds = (f64::from(second) - 3.0).min(4.6);
        let lost = 3.0 * seconds.max(0.0);
        eastwards(second.into(), 100.0 + seconds * (13.8 - lost / 2.0), 13.8 - lost)
    };
    for is_on_route in [false, true] {
        let (mut engine, _) = engine();
        engine.set_route(route(&[[0.0, 0.0], [500.0, 0.0]])).unwrap();
        let along =
            |fix: Fix| Fix { progress_m: is_on_route.then(|| metres(fix.position).x), ..fix };
        let fixes: Vec<_> = (0..12).map(braking).map(along).collect();
        let trace = trace(&mut engine, &fixes, 0.0, 14);
        let slowest = velocities(&trace).iter().map(|it| it.x).fold(0.0, f64::min);
        assert!(slowest > -0.05, "{slowest} m/s");
        assert!(trace[1399].0.distance(metres(fixes[11].position)) < 2.0, "{}", trace[1399].0);
    }
}

#[test]
fn on_a_route_that_crosses_itself_the_puck_and_the_cut_stay_together() {
    let corners = [[0.0, 0.0], [200.0, 0.0], [200.0, 100.0], [100.0, 100.0], [100.0, -200.0]];
    let (route, (mut engine, view)) = (route(&corners), engine());
    engine.set_route(route.clone()).unwrap();
    let (mut random, mut last_m) = (fastrand::Rng::with_seed(2), 0.0);
    for tick in 0..680 {
        let seconds = f64::from(tick) / 10.0;
        engine.set_time(at(seconds));
        if tick % 10 == 0 {
            // The position says the crossing throughout, and must not count.
            let progress_m = Some(10.0 * seconds + 3.0 * random.f64());
            engine.set_position(Fix { progress_m, ..eastwards(seconds, 100.0, 10.0) }).unwrap();
        } else if tick == 305 {
            // New traffic, on a route that has been read again.
            engine.set_route(crate::support::car::route(&corners)).unwrap();
        }
        engine.update(view).unwrap();
        let progress_m = engine.progress();
        assert!(
            puck(&mut engine, seconds).0.distance(metres(route.track().at(progress_m).0)) < 1e-6
        );
        assert!(tick == 0 || (0.7..1.3).contains(&(progress_m - last_m)), "{progress_m} at {tick}");
        last_m = progress_m;
    }
}

#[test]
fn leaving_the_route_and_a_reroute_do_not_jolt_the_puck() {
    let (mut engine, view) = engine();
    engine.set_route(route(&[[0.0, 0.0], [500.0, 0.0]])).unwrap();
    let mut trace = Vec::new();
    for tick in 0..900 {
        let seconds = f64::from(tick) / 100.0;
        engine.set_time(at(seconds));
        if tick == 550 {
            engine.set_route(route(&[[50.0, 12.0], [500.0, 12.0]])).unwrap();
        }
        if tick % 100 == 0 {
            let (east_m, south_m) = (10.0 * seconds, if tick < 300 { 0.0 } else { 9.0 });
            let progress_m = match tick {
                ..300 => Some(east_m),
                300..600 => None,
                _ => Some(east_m - 50.0),
            };
            let position = place(DVec2::new(east_m, south_m));
            engine
                .set_position(Fix { position, progress_m, ..eastwards(seconds, 0.0, 10.0) })
                .unwrap();
        }
        engine.update(view).unwrap();
        assert!(!(300..600).contains(&tick) || (engine.progress() - 30.0).abs() < 0.2);
        trace.push(puck(&mut engine, seconds));
    }
    assert!(velocities(&trace).windows(2).all(|pair| pair[0].distance(pair[1]) < 0.2));
    assert!(trace[899].0.distance(DVec2::new(89.9, 12.0)) < 0.3, "{}", trace[899].0);
    assert!((engine.progress() - 39.9).abs() < 0.01);
}

#[test]
fn views_at_different_rates_see_the_same_motion() {
    let route = Route::demo().unwrap();
    let cameras = [1, 7].map(|stride| {
        let (mut engine, view) = engine();
        engine.set_route(route.clone()).unwrap();
        engine.follow(view, Follow::HEADING_UP, Duration::ZERO).unwrap();
        let mut car = Car::new(&route, 0.0, 20.0);
        let frame = |tick| {
            car.drive(&mut engine, f64::from(tick) / 70.0 * 3.0);
            engine.update(view).unwrap();
            (tick % 7 == 0).then(|| (engine.camera(view).unwrap(), engine.position()))
        };
        (0..2100).step_by(stride).filter_map(frame).collect::<Vec<_>>()
    });
    assert!(cameras[0].len() == 300 && cameras[0] == cameras[1]);
}

#[test]
fn a_fix_that_is_no_number_is_refused_and_extreme_ones_are_not() {
    let (mut engine, view) = engine();
    let good = eastwards(0.0, 0.0, 10.0);
    for (fix, name) in [
        (Fix { position: LonLat::new(0.0, 91.0), ..good }, "latitude"),
        (Fix { speed_m_s: f64::NAN, ..good }, "speed"),
        (Fix { heading: Some(f64::INFINITY), ..good }, "heading"),
        (Fix { progress_m: Some(f64::NAN), ..good }, "progress"),
    ] {
        assert!(engine.set_position(fix).unwrap_err().to_string().contains(name));
    }
    assert_eq!(engine.position(), None);

    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..3000 {
        let mut any = |all: &[f64]| all[random.usize(..all.len())];
        let now = at(f64::from(round) + any(&[0.0, 0.0, 0.0, 1e-9, 50.0]));
        let time = if round % 500 == 499 { Duration::MAX } else { now };
        let position = LonLat::new(any(&[180.0, -180.0, 1e9]), any(&[0.0, 0.0, 1e-4, 90.0, -90.0]));
        let fix = Fix {
            heading: Some(any(&[0.0, 180.0, -1e9, 7.0])).filter(|&it| it != 7.0),
            progress_m: Some(any(&[0.0, -5.0, 1e9, 7.0])).filter(|&it| it != 7.0),
            ..Fix::new(time, position, any(&[0.0, 0.6, -1000.0, 1000.0]))
        };
        if round % 100 == 0 {
            let ends = [LonLat::new(180.0, 0.0), LonLat::new(180.0, any(&[0.0, 1e-4]))];
            engine.set_route(Route::new(ends).unwrap()).unwrap();
            let follow = Follow { pitch: any(&[0.0, 85.0]), ..Follow::HEADING_UP };
            engine.follow(view, follow, at(any(&[0.0, 30.0]))).unwrap();
        }
        engine.set_position(fix).unwrap();
        engine.set_time(if round == 2000 { Duration::MAX } else { now });
        engine.update(view).unwrap();
        let pose = engine.position().unwrap();
        assert!(pose.position.is_on_earth() && (0.0..=360.0).contains(&pose.heading), "{pose:?}");
        engine.camera(view).unwrap().validate().unwrap();
    }
}
