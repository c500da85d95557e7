//! What a server sends neither reads the user's files nor writes outside the folders it is given.

use std::fs;

use serde_json::{Value as Json, json};

use crate::command::hairpin;
use crate::support::online::{archive, files_in, mentions};
use crate::support::server::{Response, Server};
use crate::support::world::filled_tile;

const PRIVATE: &str = "on the user's disk";
const DOWNLOAD: &str = "download --bbox 0,0,1,1 --zoom 0";

fn style_of(source: Json) -> Json {
    let layers = json!([
        { "id": "a", "type": "fill", "source": "a", "source-layer": "a", "paint": { "fill-pattern": "a" } },
        { "id": "b", "type": "symbol", "source": "a", "source-layer": "a" },
    ]);
    json!({ "version": 8, "sources": { "a": source }, "layers": layers })
}

fn sheet() -> (String, Vec<u8>) {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(4, 4).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let entry = json!({ "x": 0, "y": 0, "width": 4, "height": 4 });
    (json!({ "a": entry, PRIVATE: entry }).to_string(), png.into_inner())
}

#[test]
fn a_style_from_a_server_cannot_read_local_files() {
    let (folder, (index, png)) = (tempfile::tempdir().unwrap(), sheet());
    let point = json!({ "type": "Point", "coordinates": [0, 0], "id": PRIVATE });
    for (name, bytes) in [
        ("my.geojson", point.to_string().into()),
        ("my.pmtiles", archive([(hairpin::TileId::new(0, 0, 0), filled_tile("a"))])),
        ("my.json", index.into()),
        ("my.png", png),
        ("my.ttf", format!("OTTO{PRIVATE}").into()),
        ("0-0-0", filled_tile("a")),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (server, root) = (Server::new(|_| Response::status(404)), folder.path().display());
    for (start, cause) in [
        (format!("file://{root}/"), "cannot name a file"),
        // These are paths on the server.
        (format!("{root}/"), "no such file"),
        (String::new(), "no such file"),
    ] {
        let with = |key: &str, value: Json| {
            let mut style = style_of(json!({ "type": "geojson", "data": {} }));
            style[key] = value;
            style
        };
        let template = format!("{start}{{z}}-{{x}}-{{y}}");
        let tilejson = json!({ "tiles": [template], "maxzoom": 0 }).to_string();
        let vector = |url: &str| style_of(json!({ "type": "vector", "url": url }));
        let no_tiles = if cause == "no such file" { "" } else { cause };
        for (style, cause) in [
            (style_of(json!({ "type": "geojson", "data": format!("{start}my.geojson") })), cause),
            (style_of(json!({ "type": "geojson", "data": "moved" })), "not safe"),
            (vector(&format!("pmtiles://{start}my.pmtiles")), cause),
            (vector("tiles.json"), no_tiles),
            (style_of(json!({ "type": "vector", "tiles": [template] })), no_tiles),
            (with("sprite", format!("{start}my").into()), cause),
            (with("font-faces", json!({ "a": format!("{start}my.ttf") })), cause),
        ] {
            let (text, tilejson) = (style.to_string(), tilejson.clone());
            let moved =
                Response::status(302).header("Location", format!("file://{root}/my.geojson"));
            server.answer_with(move |request| match &*request.path {
                "style.json" => Response::ok(text.clone()),
                "tiles.json" => Response::ok(tilejson.clone()),
                "moved" => moved.clone(),
                _ => Response::status(404),
            });
            let address = server.url("style.json");
            for command in ["check".into(), format!("{DOWNLOAD} -o out")] {
                let ran = hairpin(folder.path(), &format!("{command} --no-cache {address}"));
                assert!(ran.stderr.contains(cause), "{command} {style}: {}", ran.stderr);
                let asked = server.take_requests();
                assert!(!cause.is_empty() || asked.iter().any(|it| it.path.ends_with("0-0-0")));
            }
        }
    }
    let written = files_in(&folder.path().join("out"));
    assert!(written.iter().all(|path| !mentions(&fs::read(path).unwrap(), PRIVATE)));
}

#[test]
fn names_from_a_server_stay_within_the_region_and_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let (work, absolute) = (folder.path().join("a/b/c"), format!("{}/d", folder.path().display()));
    fs::create_dir_all(&work).unwrap();
    let mut style = style_of(json!({ "type": "geojson", "data": "..%2F..%2Fd.geojson" }));
    for name in ["../../d", "..\\..\\d", "..", "", &absolute] {
        let tiles = format!("{{z}}/{{x}}/{{y}}/..%2F..%2F..%2Fd?{name}");
        style["sources"][name] = json!({ "type": "vector", "tiles": [tiles] });
        let layer = json!({ "id": name, "type": "line", "source": name, "source-layer": "a" });
        style["layers"].as_array_mut().unwrap().push(layer);
    }
    style["sprite"] = json!([{ "id": "../../d", "url": "..%2F..%2Fsheet" }]);
    style["font-faces"] = json!({ "../../d": "..%2F..%2F..%5Cd.ttf" });
    let server = Server::new(move |request| {
        let body = match &*request.path {
            "style.json" => style.to_string().into(),
            path if path.ends_with(".geojson") => {
                br#"{"type": "Point", "coordinates": [0, 0]}"#.into()
            }
            path if path.ends_with(".json") => sheet().0.into(),
            path if path.ends_with(".png") => sheet().1,
            path if path.ends_with(".ttf") => b"OTTO".into(),
            _ => filled_tile("a"),
        };
        Response::ok(body).header("Content-Disposition", "attachment; filename=../../d")
    });
    for command in ["check".into(), format!("{DOWNLOAD} -o out")] {
        let ran = hairpin(&work, &format!("{command} {}", server.url("style.json")));
        assert_eq!(ran.code, 0, "{}", ran.stderr);
    }
    let [region, cache] = ["out", "cache/v1"].map(|name| files_in(&work.join(name)));
    // The scene and the style, five archives, GeoJSON, a sheet in two sizes and a font.
    assert_eq!(region.len(), 2 + 5 + 1 + 4 + 1, "{region:?}");
    assert!(region.iter().all(|path| path.parent() == Some(&work.join("out"))));
    assert!(!cache.is_empty() && files_in(folder.path()).len() == region.len() + cache.len());
}
