//! Drawing only when there is something new, each view at its own rate.

use std::sync::mpsc;
use std::time::Duration;

use hairpin::{Camera, Marker, Scene, Viewport};

use crate::support::gpu::{Map, Shot, validated};
use crate::support::world::{HOME, above};

const SMALL: Viewport = Viewport::new(256, 160);

/// Draws as a host would, sleeping until it is woken, and returns the first complete frame.
fn until_complete(map: &mut Map, woken: &mpsc::Receiver<()>, now: &mut Duration) -> Shot {
    loop {
        while !map.host.engine().needs_frame(map.view).unwrap() {
            woken.recv_timeout(Duration::from_secs(120)).expect("the host was never woken");
        }
        *now += Duration::from_millis(200);
        map.host.engine().set_time(*now);
        let shot = Shot::from(map.host.render_now(map.view).unwrap());
        if shot.report.is_complete {
            return shot;
        }
    }
}

#[test]
fn a_host_that_draws_on_demand_gets_every_change_and_then_rests() {
    let changes: [fn(&mut Map, Camera); 6] = [
        |_, _| {},
        |map, at| map.host.engine().set_camera(map.view, Camera { bearing: 200.0, ..at }).unwrap(),
        |map, at| {
            _ = map
                .host
                .engine()
                .add_marker(Marker::new(at.center).text("Here").through_terrain())
                .unwrap()
        },
        |map, _| map.host.engine().set_theme(map.view, "night", Duration::from_secs(1)).unwrap(),
        // This one needs new pipelines.
        |map, _| {
            map.edit(|it| it.renderers.iter_mut().for_each(|it| it.material.intensity = 0.5.into()))
        },
        |map, _| map.host.engine().set_scene(Scene::demo().unwrap()).unwrap(),
    ];
    validated(|device| {
        let (mut map, (wake, woken)) =
            (Map::new(device, Scene::demo().unwrap(), SMALL), mpsc::channel());
        map.host.engine().set_wake(move || _ = wake.send(()));
        let (mut now, mut last) = (Duration::ZERO, None);
        for (index, change) in changes.into_iter().enumerate() {
            let camera = map.host.engine().camera(map.view).unwrap();
            change(&mut map, camera);
            let shot = until_complete(&mut map, &woken, &mut now);
            assert!(last.is_none_or(|last| shot.differences(&last, 0) > 0), "{index}");
            last = Some(shot);
            let engine = map.host.engine();
            engine.set_camera(map.view, engine.camera(map.view).unwrap()).unwrap();
            engine.set_time(now + Duration::from_secs(60));
            assert_eq!(engine.next_frame_in(map.view).unwrap(), None, "{index}");
        }
    });
}

#[test]
fn each_view_keeps_its_rate_on_a_display_that_jitters() {
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), Viewport::new(8, 8));
        let slow = map.host.engine().add_view(Viewport::new(8, 8), above(HOME)).unwrap();
        map.host.engine().set_frame_interval(slow, Duration::from_secs(1) / 20).unwrap();
        let mut frames = [0; 2];
        for step in 0..60 {
            let jitter = f64::from(step % 2) * 0.001;
            map.host.engine().set_time(Duration::from_secs_f64(f64::from(step) / 60.0 + jitter));
            for (view, count) in [map.view, slow].into_iter().zip(&mut frames) {
                let engine = map.host.engine();
                engine
                    .set_camera(view, Camera { bearing: f64::from(step + 1), ..above(HOME) })
                    .unwrap();
                if engine.needs_frame(view).unwrap() {
                    map.host.render_now(view).unwrap();
                    *count += 1;
                }
            }
        }
        assert_eq!(frames, [60, 20]);
    });
}

#[test]
fn a_view_of_no_size_draws_nothing_and_holds_nothing() {
    validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), SMALL);
        let camera = map.host.engine().camera(map.view).unwrap();
        let (first, before) = (map.shoot(camera), map.stats());
        map.host.engine().set_viewport(map.view, Viewport::new(256, 0)).unwrap();
        assert!(!map.host.engine().needs_frame(map.view).unwrap());
        map.host.engine().trim();
        let shot = map.shoot(camera);
        assert!(shot.pixels.is_empty() && shot.report.drawn.draws == 0);
        assert!(map.stats().cache_bytes == 0 && map.stats().gpu_bytes < before.gpu_bytes / 2);
        map.host.engine().set_viewport(map.view, SMALL).unwrap();
        assert_eq!(map.shoot(camera).differences(&first, 0), 0);
    });
}
