//! Sources on a server that behaves.

use std::collections::HashSet;
use std::io::Write;
use std::sync::Mutex;

use hairpin::source::TileSource;
use hairpin::{Camera, Encoding, Scene, SceneFile, Source, SourceKind, Terrain, TileId, Viewport};
use serde_json::json;

use crate::support::gpu::{BLUE, Map, RED, validated};
use crate::support::hills::TERRARIUM_PNG;
use crate::support::online::*;
use crate::support::server::{Response, Server};
use crate::support::world::{self, HOME, above, filled_tile};

const VIEWPORT: Viewport = Viewport::new(64, 64);

fn color_of(scene: Scene, camera: Camera) -> [u8; 4] {
    let settings = settings(network(|_| {}));
    let shot =
        validated(|device| Map::with_settings(device, scene, VIEWPORT, settings).shoot(camera));
    assert_eq!(shot.count(shot.at(0, 0)), shot.pixels.len());
    shot.at(0, 0)
}

#[test]
fn tilejson_gives_the_templates_levels_bounds_and_rows() {
    let [west, south, east, north] = HOME.bounds().to_degrees();
    let tilejson = json!({
        "tiles": ["../a/{z}/{x}/{y}", "/b/{z}/{x}/{y}"], "scheme": "tms", "minzoom": 14, "maxzoom": 14,
        "bounds": [west + 1e-4, south + 1e-4, east + 1e-4, north - 1e-4],
    });
    let server = Server::new(move |request| match &*request.path {
        "maps/streets" => Response::ok(format!("\u{feff}{tilejson}")),
        _ => red_under_blue(request),
    });
    let scene = red_and_blue(Source::vector(server.url("maps/streets")));
    let viewport = Viewport::new(4000, 3000);
    let mut engine = hairpin::Engine::new(scene.clone(), settings(network(|_| {}))).unwrap();
    engine.opening_camera(viewport).unwrap();
    let view = engine.add_view(viewport, Camera { zoom: 15.2, ..above(HOME) }).unwrap();
    eventually(|| engine.update(view).is_ok() && engine.stats().tiles.loaded == 2);

    let asked: HashSet<_> =
        server.take_requests().into_iter().map(|request| request.path).collect();
    let rows = [HOME, HOME.neighbour(1, 0).unwrap()].map(TileId::flipped);
    assert_eq!(
        asked,
        ["maps/streets".into(), format!("a/{}", rows[0]), format!("b/{}", rows[1])].into()
    );
    assert_eq!(color_of(scene, above(HOME)), RED);
}

#[test]
fn no_content_and_not_found_mean_no_tile() {
    for status in [204, 404] {
        let server = Server::new(move |request| match tile_of(request).z {
            14 => Response::status(status),
            _ => red_under_blue(request),
        });
        assert_eq!(open(&server, &impatient(None)).fetch_blocking(HOME).unwrap(), None);
        assert_eq!(color_of(red_and_blue(tiles_of(&server)), above(HOME)), BLUE);
    }
}

#[test]
fn content_encoding_is_undone_for_tiles_and_geojson_but_a_bomb_is_not() {
    let gzip = |plain: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(plain).unwrap();
        encoder.finish().unwrap()
    };
    let lake = world::boxes(&[([0.0, 0.0, 512.0, 512.0], json!({}))]).data.unwrap();
    let bomb = zstd::encode_all(std::io::Read::take(std::io::repeat(0), 40 << 20), 1).unwrap();
    let server = Server::new(move |request| match &*request.path {
        "lake" => Response::ok(gzip(lake.as_bytes())).header("Content-Encoding", "gzip"),
        "0/0/0" => Response::ok(&*bomb).header("Content-Encoding", "zstd"),
        // A tile that is stored compressed, from a server that compresses everything.
        _ => Response::ok(gzip(&gzip(&filled_tile("red")))).header("Content-Encoding", "gzip"),
    });
    assert_eq!(color_of(red_and_blue(tiles_of(&server)), above(HOME)), RED);
    let lake = red_and_blue(Source::new(SourceKind::GeoJson, server.url("lake")));
    assert_eq!(color_of(lake, above(HOME)), BLUE);
    let error = open(&server, &network(|_| {})).fetch_blocking(TileId::new(0, 0, 0)).unwrap_err();
    assert!(error.cause.contains("more than 32 MiB"), "{error}");
}

#[test]
fn https_needs_a_certificate_that_is_trusted() {
    let (server, certificate) = Server::secure(red_under_blue);
    let error = open(&server, &impatient(None)).fetch_blocking(HOME).unwrap_err();
    assert!(error.cause.contains("certificate"), "{error}");
    let trusting = network(|it| it.root_certificates.push(certificate));
    assert_eq!(open(&server, &trusting).fetch_blocking(HOME).unwrap(), Some(filled_tile("red")));
}

/// Enough tiles, at uneven sizes, that the directory needs leaves.
fn many_tiles(edition: &str) -> Vec<(TileId, Vec<u8>)> {
    let mut random = fastrand::Rng::with_seed(edition.len() as u64);
    let tiles = (0..256 * 160).map(|i| TileId::new(8, i % 256, i / 256));
    tiles
        .map(|tile| (tile, format!("{edition} {tile}{}", " ".repeat(random.usize(..60))).into()))
        .collect()
}

fn assert_holds(source: &TileSource, tiles: &[(TileId, Vec<u8>)]) {
    let (ids, bytes): (Vec<_>, Vec<_>) = tiles.iter().step_by(997).cloned().unzip();
    let found = source.fetch_all_blocking(ids).unwrap();
    assert_eq!(found.into_iter().map(|tile| tile.unwrap().unwrap()).collect::<Vec<_>>(), bytes);
}

#[test]
fn an_archive_is_read_by_ranges_or_else_whole_and_once() {
    let tiles = many_tiles("first");
    let file = archive(tiles.clone());
    assert_ne!(file[48..56], [0; 8], "there are no leaves");
    let server = Server::new(move |request| match &*request.path {
        "ranges" => Response::ranged(request, &file),
        _ => Response::ok(&*file),
    });
    for (path, requests) in [("ranges", 43..60), ("whole", 1..2)] {
        let source = Source::vector(format!("pmtiles://{}", server.url(path)));
        let source = TileSource::open_blocking(&source, &impatient(None)).unwrap();
        assert_holds(&source, &tiles);
        assert_eq!(source.fetch_blocking(TileId::new(8, 0, 200)).unwrap(), None);
        let asked = server.take_requests();
        assert!(requests.contains(&asked.len()), "{} requests", asked.len());
        assert!(asked.iter().all(|request| request.repeat == 0));
    }
}

#[test]
fn an_archive_that_is_replaced_is_never_read_with_its_old_directories() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::new(|_| Response::status(404));
    let publish = |edition: &'static str, takes_ranges: bool| {
        let tiles = many_tiles(edition);
        let file = archive(tiles.clone());
        server.answer_with(move |request| {
            let response =
                if takes_ranges { Response::ranged(request, &file) } else { Response::ok(&*file) };
            response.header("ETag", format!("\"{edition}\"")).header("Cache-Control", "max-age=600")
        });
        tiles
    };
    let first = publish("first", true);
    let source = Source::vector(server.url("map.pmtiles"));
    let source = TileSource::open_blocking(&source, &impatient(Some(cache.path()))).unwrap();
    assert_holds(&source, &first);
    // Of the same size, so that only the ETag tells.
    assert_holds(&source, &publish("other", true)[1..]);
    assert_holds(&source, &publish("the last", false)[2..]);
}

#[test]
fn an_archive_on_a_server_is_a_scene_but_a_toml_file_is_not() {
    let file = archive([(HOME, filled_tile("water"))]);
    let server = Server::new(move |request| match &*request.path {
        "scene.toml" => Response::ok("source.a.url = '/etc/a.geojson'"),
        _ => Response::ranged(request, &file),
    });
    let read = |path| SceneFile::read_with(server.url(path), std::sync::Arc::new(impatient(None)));
    let scene = read("a.pmtiles?key=1").unwrap().scene().unwrap();
    let source = TileSource::open_blocking(&scene.sources["streets"], &impatient(None)).unwrap();
    assert_eq!(source.fetch_blocking(HOME).unwrap(), Some(filled_tile("water")));
    assert_eq!(server.take_requests()[0].query, "key=1");
    let error = read("scene.toml").and_then(|file| file.scene()).unwrap_err();
    assert!(error.to_string().contains("from a server"), "{error}");
}

fn slope(tile: TileId) -> Vec<u8> {
    let height_m = |at: glam::DVec2| 900.0 + 400.0 * (at.x * 9000.0).sin() * (at.y * 7000.0).cos();
    world::elevation_tile(tile, (32, TERRARIUM_PNG.1, TERRARIUM_PNG.2), height_m)
}

fn hills(server: &Server) -> Scene {
    let source = Source::elevation(server.url("{z}/{x}/{y}"), Encoding::Terrarium);
    let terrain = Terrain::new("height").hillshade(true).elevation_lines(true);
    let scene = Scene::new().background(hairpin::Color::hex(0xffffff));
    scene.source("height", source.min_zoom(12).max_zoom(13)).terrain(terrain)
}

#[test]
fn elevation_is_fetched_once_and_a_failed_neighbour_leaves_no_seam() {
    let server = Server::new(|request| Response::ok(slope(tile_of(request))));
    let camera = Camera { zoom: 13.2, ..above(HOME) };
    validated(|device| {
        let shoot = || {
            let settings = settings(network(|_| {}));
            Map::with_settings(device, hills(&server), Viewport::new(700, 700), settings)
                .shoot(camera)
        };
        let clean = shoot();
        let asked = server.take_requests();
        assert!(asked.len() > 20 && asked.iter().all(|request| request.repeat == 0), "{asked:#?}");

        server.answer_with(|request| match tile_of(request) {
            tile if (tile.x + tile.y) % 2 == 0 && request.repeat == 0 => Response::status(500),
            tile => Response::ok(slope(tile)),
        });
        assert_eq!(shoot().differences(&clean, 0), 0);
    });
}

#[test]
fn the_neighbours_of_an_elevation_tile_are_fetched_side_by_side() {
    let (tile, arrived) = (HOME.ancestor(12), Mutex::new(0));
    let server = Server::new(move |request| {
        // No neighbour is answered until all eight have been asked for.
        *arrived.lock().unwrap() += 1;
        eventually(|| tile_of(request) == tile || *arrived.lock().unwrap() == 9);
        Response::ok(slope(tile_of(request)))
    });
    let mut scene = hills(&server);
    scene.terrain = Some(Terrain::new("height").hillshade(true));
    let settings = settings(impatient(None));
    validated(|device| Map::with_settings(device, scene, VIEWPORT, settings).shoot(above(tile)));
    assert_eq!(server.take_requests().len(), 9);
}
