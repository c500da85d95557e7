//! Servers that are slow, busy, broken or gone. The map keeps drawing, and recovers.

use std::time::{Duration, SystemTime};

use hairpin::{Camera, Color, Encoding, Engine, Renderer, Source, Terrain, TileId, Viewport};

use crate::command::hairpin;
use crate::support::gpu::{BLUE, Map, RED, validated};
use crate::support::online::*;
use crate::support::server::{Fault, Request, Response, Server};
use crate::support::world::{Folder, HOME, above, filled_tile};

const VIEWPORT: Viewport = Viewport::new(64, 64);

fn silence(_: &Request) -> Response {
    Response::default().fault(Fault::Silence)
}

fn faults() -> Vec<(Response, &'static str)> {
    let faulty = |fault| Response::ok(filled_tile("red")).fault(fault);
    vec![
        (faulty(Fault::Drop), "no reply"),
        (faulty(Fault::Silence), "no reply within"),
        (faulty(Fault::CutOff), "cut off"),
        (faulty(Fault::Trickle), "too slowly"),
        (Response::status(500), "500 Internal Server Error"),
        (Response::status(429), "429 Too Many Requests"),
        (Response::ok("\n<!DOCTYPE html><p>Sign in to this hotspot"), "web page"),
    ]
}

#[test]
fn a_parent_stands_in_for_a_failing_tile_until_it_comes() {
    validated(|device| {
        for (fault, cause) in faults() {
            let server = Server::new(move |request| {
                if tile_of(request) == HOME { fault.clone() } else { red_under_blue(request) }
            });
            let settings = settings(network(|it| it.timeout = Duration::from_millis(500)));
            let mut map =
                Map::with_settings(device, red_and_blue(tiles_of(&server)), VIEWPORT, settings);
            eventually(|| map.shoot_now(above(HOME)).at(32, 32) == BLUE);
            assert!(!map.shoot_now(above(HOME)).report.is_complete);
            eventually(|| map.host.engine().outage().is_some_and(|it| it.cause.contains(cause)));

            server.answer_with(red_under_blue);
            eventually(|| map.shoot_now(above(HOME)).report.is_complete);
            assert_eq!(map.shoot_now(above(HOME)).at(32, 32), RED);
            assert!(map.stats().tiles.damaged == 0 && map.host.engine().outage().is_none());
        }
    });
}

#[test]
fn loading_outlasts_a_passing_fault_and_names_a_lasting_one() {
    validated(|device| {
        for (fault, cause) in faults() {
            let server = Server::new(move |request| {
                let fails = request.repeat == 0 || tile_of(request) != HOME;
                if fails { fault.clone() } else { red_under_blue(request) }
            });
            let map = |patience_s| {
                // Only a fault that is meant to time out may do so, however busy the machine.
                let is_slow = ["no reply within", "too slowly"].contains(&cause);
                let times =
                    [if is_slow { 2 } else { 100 }, patience_s].map(Duration::from_secs).into();
                let settings = settings(network(|it| (it.timeout, it.patience) = times));
                let scene = red_and_blue(tiles_of(&server).min_zoom(HOME.z));
                Map::with_settings(device, scene, VIEWPORT, settings)
            };
            assert_eq!(map(100).shoot(above(HOME)).at(32, 32), RED);
            let (mut map, other) = (map(0), HOME.neighbour(1, 0).unwrap());
            map.host.engine().set_camera(map.view, above(other)).unwrap();
            let error = map.host.engine().load(map.view).unwrap_err().to_string();
            assert!(
                error.starts_with(&server.url(&other.to_string())) && error.contains(cause),
                "{error}"
            );
        }
    });
}

#[test]
fn retry_after_holds_back_every_request_to_the_server() {
    // The server's clock is years off.
    let date =
        |seconds| httpdate::fmt_http_date(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
    for (status, wait) in [(429, "2".into()), (503, date(1002))] {
        let busy = Response::status(status).header("Date", date(1000)).header("Retry-After", wait);
        let server = Server::new(move |request| {
            if tile_of(request) == HOME && request.repeat == 0 {
                busy.clone()
            } else {
                red_under_blue(request)
            }
        });
        let source = open(&server, &network(|it| it.connections = 1));
        let tiles = source.fetch_all_blocking(HOME.ancestry().take(3).collect()).unwrap();
        assert!(tiles.iter().all(Result::is_ok));
        let asked = server.take_requests();
        assert_eq!(asked.len(), 4);
        assert!(asked[1].time - asked[0].time >= Duration::from_secs(2));
    }
}

#[test]
fn a_drive_goes_on_without_the_network_and_catches_up() {
    let server = Server::new(red_under_blue);
    let road = |step| above(TileId { x: HOME.x + step, ..HOME });
    validated(|device| {
        let settings = settings(network(|_| {}));
        let mut map =
            Map::with_settings(device, red_and_blue(tiles_of(&server)), VIEWPORT, settings);
        map.shoot(above(HOME.ancestor(10)));
        assert_eq!(map.shoot(road(0)).at(32, 32), RED);
        server.go_offline();
        for step in 1..6 {
            eventually(|| {
                assert_eq!(map.shoot_now(road(step)).at(32, 32), BLUE);
                map.host.engine().outage().is_some()
            });
        }
        server.answer_with(red_under_blue);
        eventually(|| map.shoot_now(road(5)).at(32, 32) == RED);
        assert_eq!(map.shoot(road(3)).at(32, 32), RED);
        assert_eq!(map.stats().tiles.damaged, 0);
    });
}

#[test]
fn a_map_that_starts_offline_draws_what_it_has_and_then_the_rest() {
    let file = archive([(HOME, filled_tile("blue"))]);
    let server = Server::unplugged(move |request| match &*request.path {
        "map.pmtiles" => Response::ranged(request, &file),
        _ => Response::status(404),
    });
    let (local, camera) =
        (Folder::of([(HOME, filled_tile("red"))]), Camera { pitch: 30.0, ..above(HOME) });
    let scene = (local.scene().camera(camera))
        .source("far", Source::vector(server.url("map.pmtiles")))
        .renderer(Renderer::area("far", "blue").color(Color::hex(0x0000ff)))
        .source(
            "height",
            Source::elevation(server.url("{z}/{x}/{y}"), Encoding::Mapbox).max_zoom(9),
        )
        .terrain(Terrain::new("height"));
    validated(|device| {
        let mut map = Map::with_settings(device, scene, VIEWPORT, settings(impatient(None)));
        eventually(|| map.shoot_now(camera).at(32, 32) == RED);
        let error = map.host.engine().load(map.view).unwrap_err();
        assert!(error.to_string().contains("cannot connect"), "{error}");
        server.plug_in();
        eventually(|| map.shoot_now(camera).report.is_complete);
        assert_eq!(map.shoot_now(camera).at(32, 32), BLUE);
    });
}

#[test]
fn a_silent_server_holds_up_nothing_else_and_is_hung_up_on() {
    let (silent, other) = (Server::new(silence), Server::new(red_under_blue));
    let local = Folder::of([(HOME, filled_tile("red"))]);
    let mut scene = local.scene();
    for (name, server) in [("silent", &silent), ("other", &other)] {
        scene = scene.source(name, tiles_of(server)).renderer(Renderer::area(name, "red"));
    }
    let mut settings = settings(network(|it| (it.connections, it.timeout) = (3, Duration::MAX)));
    settings.workers = 1;
    let (mut engine, viewport) = (Engine::new(scene, settings).unwrap(), Viewport::new(1400, 1400));
    let view = engine.add_view(viewport, above(HOME)).unwrap();
    eventually(|| !engine.update(view).unwrap() && engine.stats().tiles.loaded == 1 + 9);
    eventually(|| silent.silenced() == 3);
    let asked = silent.take_requests();
    assert!(asked.len() == 3 && asked.iter().any(|request| tile_of(request) == HOME));

    engine.remove_view(view).unwrap();
    eventually(|| silent.silenced() == 0);
    let view = engine.add_view(viewport, above(HOME)).unwrap();
    eventually(|| !engine.update(view).unwrap() && silent.silenced() == 3);
    drop(engine);
    eventually(|| silent.silenced() == 0);
}

#[test]
fn a_source_that_never_opens_can_be_replaced() {
    let (silent, local) = (Server::new(silence), Folder::of([(HOME, filled_tile("red"))]));
    let scene = red_and_blue(Source::vector(silent.url("tiles.json")));
    let mut engine =
        Engine::new(scene, settings(network(|it| it.timeout = Duration::MAX))).unwrap();
    eventually(|| silent.silenced() == 1);
    engine.set_scene(local.scene()).unwrap();
    assert_eq!(engine.opening_camera(VIEWPORT).unwrap().zoom, 14.0);
}

#[test]
fn render_fails_with_one_message_rather_than_draw_a_wrong_picture() {
    let folder = tempfile::tempdir().unwrap();
    let (gone, refusing) = (Server::unplugged(silence), Server::new(|_| Response::status(401)));
    let busy = Server::new(|_| Response::status(429).header("Retry-After", u64::MAX));
    for (url, cause) in [
        (gone.url("{z}/{x}/{y}"), "cannot connect"),
        (gone.url("tiles.json"), "cannot connect"),
        (refusing.url("{z}/{x}/{y}"), "401 Unauthorized"),
        (busy.url("map.pmtiles"), "asks to wait"),
        (busy.url("map.mbtiles"), "local file"),
        ("mapbox://streets".into(), "a source must be"),
    ] {
        let scene = format!("source.a.url = '{url}'\n[[renderer]]\npreset = 'water'\nsource = 'a'");
        std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
        let ran = hairpin(folder.path(), "render scene.toml --patience 1 -o map.png");
        assert!(
            ran.code == 1 && ran.stderr.lines().count() == 1 && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
        assert!(!folder.path().join("map.png").exists());
    }
}
