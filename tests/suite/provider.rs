//! A source that the host implements.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hairpin::{
    Device, Encoding, Scene, Source, SourceKind, Terrain, TileId, TileProvider, TileRequest,
    Viewport,
};

use crate::support::gpu::{BLUE, Map, RED, shoot, validated};
use crate::support::online::*;
use crate::support::world::{HOME, above, elevation_tile, filled_tile};

/// Hands each request to the test's own thread.
struct Forward(Sender<TileRequest>);

impl TileProvider for Forward {
    fn request(&self, request: TileRequest) {
        _ = self.0.send(request);
    }
}

fn map(device: &Arc<Device>, network: hairpin::Network) -> (Map, Receiver<TileRequest>) {
    let (sender, requests) = channel();
    let source = Source::provided(SourceKind::Vector, Arc::new(Forward(sender)));
    let scene = red_and_blue(source.min_zoom(HOME.z - 1).max_zoom(HOME.z));
    (Map::with_settings(device, scene, Viewport::new(64, 64), settings(network)), requests)
}

#[test]
fn the_host_answers_when_it_likes_and_is_asked_again_after_a_failure() {
    validated(|device| {
        let (mut map, requests) = map(device, network(|_| {}));
        for (is_ready, color) in [(false, BLUE), (true, RED)] {
            eventually(|| {
                requests.try_iter().for_each(|request| match request.tile() {
                    HOME if is_ready => request.answer(Some(filled_tile("red"))),
                    HOME => request.fail("the database is busy"),
                    _ => request.answer(Some(filled_tile("blue"))),
                });
                map.shoot_now(above(HOME)).at(32, 32) == color
            });
            let outage = map.host.engine().outage();
            assert_eq!(outage.is_some_and(|error| error.cause.contains("is busy")), !is_ready);
        }
    });
}

#[test]
fn a_request_is_cancelled_when_its_tile_leaves_the_view() {
    validated(|device| {
        let (mut map, requests) = map(device, network(|it| it.timeout = Duration::MAX));
        map.shoot_now(above(HOME));
        let request = requests.recv().unwrap();
        assert!(request.tile() == HOME && !request.is_cancelled());
        map.shoot_now(above(HOME.neighbour(9, 0).unwrap()));
        eventually(|| request.is_cancelled());
    });
}

#[test]
fn loading_does_not_wait_for_ever_for_a_host_that_never_answers() {
    validated(|device| {
        let times = (Duration::from_millis(50), Duration::ZERO);
        let (mut map, _requests) = map(device, network(|it| (it.timeout, it.patience) = times));
        map.host.engine().set_camera(map.view, above(HOME)).unwrap();
        let error = map.host.engine().load(map.view).unwrap_err();
        assert!(error.to_string().contains("no answer came in time"), "{error}");
    });
}

#[test]
fn loading_does_not_wait_for_ever_for_a_host_that_has_kept_every_thread() {
    struct Stuck(Mutex<Receiver<()>>);
    impl TileProvider for Stuck {
        fn request(&self, _: TileRequest) {
            _ = self.0.lock().unwrap().recv();
        }
    }
    validated(|device| {
        let (_keeps_it_stuck, released) = channel();
        let source = Source::provided(SourceKind::Vector, Arc::new(Stuck(released.into())));
        let limits = (1, Duration::from_millis(50), Duration::ZERO);
        let settings = settings(network(|it| (it.connections, it.timeout, it.patience) = limits));
        let scene = red_and_blue(source.min_zoom(HOME.z).max_zoom(HOME.z));
        let mut map = Map::with_settings(device, scene, Viewport::new(64, 64), settings);
        for (east, cause) in [(0, "no answer came in time"), (9, "have not returned")] {
            let camera = above(HOME.neighbour(east, 0).unwrap());
            map.host.engine().set_camera(map.view, camera).unwrap();
            let error = map.host.engine().load(map.view).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    });
}

#[test]
fn terrain_and_its_contours_share_the_hosts_answers() {
    struct Plain(Sender<TileId>);
    impl TileProvider for Plain {
        fn request(&self, request: TileRequest) {
            let (tile, form) = (request.tile(), (16, image::ImageFormat::Png, Encoding::Terrarium));
            _ = self.0.send(tile);
            request.answer(Some(elevation_tile(tile, form, |_| 500.0)));
        }
    }
    let (sender, asked) = channel();
    let source = Source::provided(SourceKind::Elevation, Arc::new(Plain(sender)));
    let mut terrain = Terrain::new("height");
    terrain.elevation_lines = true;
    let source = source.encoding(Encoding::Terrarium).min_zoom(9).max_zoom(9);
    shoot(
        Scene::new().source("height", source).terrain(terrain),
        Viewport::new(64, 64),
        above(HOME),
    );
    let asked = Vec::from_iter(asked.try_iter());
    assert_eq!(asked.iter().filter(|&&tile| tile == HOME.ancestor(9)).count(), 1, "{asked:?}");
}
