//! MapLibre styles on a server: live, from the cache, and as offline regions.

use std::fs;
use std::path::Path;

use hairpin::{Camera, Encoding, Scene, SceneFile, Viewport};
use image::{ImageFormat, RgbImage};
use serde_json::{Value as Json, json};

use crate::command::hairpin;
use crate::download::{bbox_flag, names_in};
use crate::support::gpu::{BLUE, Map, RED, validated};
use crate::support::online::*;
use crate::support::server::{Request, Response, Server};
use crate::support::world::{self, HOME, above};

const KEY: &str = "key=s3cr3t";

fn picture(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let stripes = |x, _| color.map(|channel| if x < 4 { channel } else { channel / 2 }).into();
    RgbImage::from_fn(8, 8, stripes).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Every layer shows through those above it.
fn style() -> Json {
    let at = |path: &str| format!("../{path}?{KEY}");
    let pattern = |id, name| {
        let paint = json!({ "fill-pattern": name, "fill-opacity": 0.3 });
        json!({ "id": id, "type": "fill", "source": "../streets", "source-layer": "red", "paint": paint })
    };
    let dem = json!({ "type": "raster-dem", "url": at("height.json"), "tileSize": 256 });
    json!({
        "version": 8, "center": [above(HOME).center.lon, above(HOME).center.lat], "zoom": 14,
        "metadata": { "editor": KEY }, "glyphs": at("{fontstack}/{range}"),
        "sprite": [{ "id": "default", "url": at("both") }, { "id": "../more", "url": at("plain") }],
        "sources": {
            "../streets": { "type": "vector", "url": at("streets.json") },
            "photo": { "type": "raster", "tiles": [at("photo/{z}/{x}/{y}")], "tileSize": 256 },
            "globe": { "type": "raster", "tiles": [at("refused/{z}/{x}/{y}")] },
            "height": dem, "shade": dem,
            "track": { "type": "geojson", "data": at("track") },
        },
        "terrain": { "source": "height" },
        "layers": [
            { "id": "globe", "type": "raster", "source": "globe", "maxzoom": 5 },
            { "id": "photo", "type": "raster", "source": "photo" },
            pattern("a", "tile"), pattern("b", "../more:tile"),
            { "id": "shade", "type": "hillshade", "source": "shade" },
            { "id": "track", "type": "line", "source": "track", "paint": { "line-width": 5 } },
        ],
    })
}

fn serve(request: &Request) -> Response {
    let tilejson = |name, rest: Json| {
        let mut json = rest;
        json["tiles"] = json!([format!("{name}/{{z}}/{{x}}/{{y}}?{KEY}")]);
        Response::ok(json.to_string())
    };
    let index =
        |ratio| json!({ "tile": { "x": 0, "y": 0, "width": 8, "height": 8, "pixelRatio": ratio } });
    match request.path.split('/').next().unwrap() {
        _ if request.query != KEY => Response::status(401),
        "styles" => Response::ok(style().to_string()),
        "streets.json" => tilejson("streets", json!({ "maxzoom": 14 })),
        "height.json" => tilejson("height", json!({ "maxzoom": 13, "encoding": "terrarium" })),
        "both.json" | "plain.json" => Response::ok(index(1).to_string()),
        "both@2x.json" => Response::ok(index(2).to_string()),
        "both.png" => Response::ok(picture([255, 0, 0], ImageFormat::Png)),
        "both@2x.png" | "plain.png" => Response::ok(picture([0, 0, 255], ImageFormat::Png)),
        "track" => {
            Response::ok(world::lines(&[&[[0.0, 0.0], [512.0, 512.0]]]).data.unwrap().as_bytes())
        }
        "streets" => red_under_blue(request),
        "photo" => Response::ok(picture([0, 15 * tile_of(request).z, 0], ImageFormat::WebP)),
        "height" => {
            let format = (32, ImageFormat::Png, Encoding::Terrarium);
            let height_m = |at: glam::DVec2| 900.0 + 80.0 * (at.x * 150_000.0).sin();
            Response::ok(world::elevation_tile(tile_of(request), format, height_m))
        }
        _ => Response::status(403),
    }
}

fn render(folder: &Path, scene: &str) -> [Vec<u8>; 2] {
    ["--pitch 0", "--pitch 30 --pixel-ratio 2"].map(|view| {
        let ran = hairpin(folder, &format!("render {scene} {view} --size 160x160 -o map.png"));
        assert_eq!((ran.code, &*ran.stderr), (0, ""));
        fs::read(folder.join("map.png")).unwrap()
    })
}

#[test]
fn a_style_that_has_been_seen_starts_offline() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::new(serve));
    let url = server.url(&format!("styles/day?{KEY}"));
    let online = render(folder.path(), &url);
    // The 403 of the sheet that has no second size is the one reply that is not kept.
    server.answer_with(|request| match &*request.path {
        "plain@2x.json" => Response::status(403),
        _ => Response::status(503),
    });
    assert!(render(folder.path(), &url) == online);
    assert!(files_in(folder.path()).iter().all(|path| !mentions(&fs::read(path).unwrap(), KEY)));
}

#[test]
fn a_style_or_a_scene_on_top_of_it_looks_the_same_as_a_region() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::new(serve));
    let url = server.url(&format!("styles/day.json?{KEY}"));
    let on_top =
        format!("base = '{url}'\nterrain = {{ altitude_scale = 2, elevation_lines = true }}");
    fs::write(folder.path().join("in.toml"), on_top).unwrap();
    for (scene, out, result) in [(&*url, "a", "style.json"), ("in.toml", "b", "scene.toml")] {
        server.answer_with(serve);
        let online = render(folder.path(), &format!("{scene} --no-cache"));
        let region = format!("{} --zoom 14 --no-cache", bbox_flag(HOME));
        for flags in [format!("-o {out}"), format!("-o flat-{out} --no-elevation")] {
            let ran = hairpin(folder.path(), &format!("download {scene} {region} {flags}"));
            assert_eq!(ran.code, 0, "{}", ran.stderr);
        }
        assert_eq!(
            names_in(&folder.path().join(out)).join(" "),
            "height.pmtiles photo.pmtiles scene.toml sprite-2.json sprite-2.png sprite.json \
             sprite.png sprite@2x.json sprite@2x.png streets.pmtiles style.json track.geojson"
        );
        for bytes in files_in(&folder.path().join(out)).iter().map(|path| fs::read(path).unwrap()) {
            assert!(!mentions(&bytes, "s3cr3t") && !mentions(&bytes, "http"));
        }
        server.go_offline();
        assert!(render(folder.path(), &format!("{out}/{result}")) == online);
        assert!(render(folder.path(), &format!("flat-{out}/{result}"))[0] != online[0]);
    }
}

#[test]
fn in_a_style_a_parent_stands_in_for_a_failing_tile_but_not_for_an_absent_one() {
    let server = Server::new(|request| match tile_of(request) {
        HOME => Response::status(500),
        tile if tile == HOME.neighbour(2, 0).unwrap() => Response::status(404),
        _ => red_under_blue(request),
    });
    let fill = |color| json!({ "id": color, "type": "fill", "source": "a", "source-layer": color, "paint": { "fill-color": color } });
    let source = json!({ "type": "vector", "tiles": [server.url("{z}/{x}/{y}")], "maxzoom": 14 });
    let style =
        json!({ "version": 8, "sources": { "a": source }, "layers": [fill("red"), fill("blue")] });
    let scene = SceneFile::new(style.to_string(), "style.json").scene().unwrap();
    validated(|device| {
        let mut map =
            Map::with_settings(device, scene, Viewport::new(64, 64), settings(network(|_| {})));
        let east = |tiles| Camera { zoom: 15.5, ..above(HOME.neighbour(tiles, 0).unwrap()) };
        eventually(|| map.shoot_now(east(0)).at(32, 32) == BLUE);
        assert_eq!([1, 2].map(|tiles| map.shoot(east(tiles)).at(32, 32)), [RED, [0; 4]]);
    });
}

#[test]
fn a_source_that_only_hidden_layers_read_fails_nothing_and_is_not_downloaded() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::new(serve));
    for url in ["gone.pmtiles".into(), server.url("refused.json")] {
        for (visibility, code) in [("visible", 1), ("none", 0)] {
            let layout = json!({ "visibility": visibility });
            let style = json!({
                "version": 8, "sources": { "a": { "type": "raster", "url": url } },
                "layers": [{ "id": "a", "type": "raster", "source": "a", "layout": layout }],
            });
            fs::write(folder.path().join("in.json"), style.to_string()).unwrap();
            for command in
                ["render --size 8x8 -o map.png", "download --bbox 0,0,1,1 --zoom 1 -o out"]
            {
                server.take_requests();
                let ran = hairpin(folder.path(), &format!("{command} in.json"));
                assert_eq!(ran.code, code, "{command}: {}", ran.stderr);
            }
        }
        assert!(server.take_requests().is_empty());
        assert!(Scene::load(folder.path().join("out/scene.toml")).unwrap().renderers.is_empty());
    }
}

fn patterned(sprite: &str) -> String {
    let layer =
        |id| json!({ "id": id, "type": "background", "paint": { "background-pattern": "tile" } });
    json!({ "version": 8, "sprite": sprite, "layers": [layer("a"), layer("b")] }).to_string()
}

#[test]
fn a_server_is_asked_again_for_a_sprite_sheet_only_while_there_is_neither_size() {
    let index = r#"{"tile": {"x": 0.0, "y": 0, "width": 8.0, "height": 8}, "broken": {"x": "a"}}"#;
    for (plain_failures, dense_status) in [(0, 403), (0, 500), (2, 500), (2, 404)] {
        let server = Server::new(move |request| match &*request.path {
            "sprite.json" if request.repeat < plain_failures => Response::status(500),
            "sprite.json" => Response::ok(index),
            "sprite.png" => Response::ok(picture([255, 0, 0], ImageFormat::Png)),
            _ => Response::status(dense_status),
        });
        let (style, fetch) = (patterned(&server.url("sprite")), network(|_| {}));
        let scene = SceneFile::new_with(style, "style.json", std::sync::Arc::new(fetch)).scene();
        assert!(scene.unwrap().sprites.has("tile"));
        let dense = server.take_requests().into_iter().filter(|it| it.path.contains("@2x"));
        assert!(dense.count() <= 1 + usize::from(plain_failures > 0));
    }
}

#[test]
fn a_missing_sprite_sheet_is_one_warning_but_an_excuse_does_not_enter_a_region() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::new(|request| match request.path.starts_with("quota") {
        true => Response::ok(r#"{"error":"quota exceeded"}"#),
        false => Response::status(404),
    });
    for (sprite, download_code) in [
        ("", 0),
        ("gone", 0),
        ("mapbox://a", 0),
        (&server.url("gone"), 0),
        (&server.url("quota"), 1),
    ] {
        fs::write(folder.path().join("in.json"), patterned(sprite)).unwrap();
        let ran = hairpin(folder.path(), "render in.json --size 8x8 -o map.png");
        assert_eq!((ran.code, ran.stderr.lines().count()), (0, 1), "{}", ran.stderr);
        let ran = hairpin(folder.path(), "download in.json --bbox 0,0,1,1 --zoom 1 -o out");
        assert_eq!(ran.code, download_code, "{}", ran.stderr);
        assert_eq!(ran.stderr.matches("a sprite sheet").count(), 1, "{}", ran.stderr);
    }
}
