//! Past each limit the command refuses with one short message, under a cap on its memory and time.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use flate2::write::GzEncoder;
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::command::{Ran, run};

const RENDER: &str = "render scene.toml --size 64x64 --zoom 0 -o map.png";
const DEPTH: usize = 200_000;

/// With 768 MiB, the driver's included. The caps on time only turn a hang into a failure.
fn capped(folder: &Path, arguments: &str) -> Ran {
    let mut command = Command::new("timeout");
    command.args(["300", "prlimit", "--data=805306368", "--cpu=60", env!("CARGO_BIN_EXE_hairpin")]);
    // Each of the software driver's threads has a stack, and there would be one for each core.
    run(command.args(arguments.split(' ')).env("LP_NUM_THREADS", "2"), folder)
}

#[track_caller]
fn assert_says(ran: &Ran, code: i32, cause: &str) {
    let is_short = ran.stderr.lines().count() <= 2 && ran.stderr.len() < 700;
    assert!(
        ran.code == code && is_short && ran.stderr.contains(cause),
        "expected {code} and `{cause}`, not {} and {:.1000}",
        ran.code,
        ran.stderr
    );
}

/// A folder with a scene of one tile.
fn one_tile(tile: &[u8], source_keys: &str, renderer_keys: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("0/0")).unwrap();
    fs::write(folder.path().join("0/0/0"), tile).unwrap();
    let scene = format!(
        "system_fonts = false\nsource.a = {{ url = '{{z}}/{{x}}/{{y}}', {source_keys} }}\n\
         renderer = [{{ source = 'a', {renderer_keys} }}]"
    );
    fs::write(folder.path().join("scene.toml"), scene).unwrap();
    folder
}

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2], &varint(bytes.len())[..], bytes].concat()
}

/// A tile whose layer `a` has the key `name` with one value.
fn tile_of(features: &[u8], name: &str) -> Vec<u8> {
    let value = field(4, &field(1, name.as_bytes()));
    field(3, &[&[15 << 3, 2], &field(1, b"a")[..], &field(3, b"name"), &value, features].concat())
}

/// A feature in the middle of the tile, which has that value.
fn points(id: usize, count: usize) -> Vec<u8> {
    let geometry = field(
        4,
        &[varint(count << 3 | 1), varint(4096).repeat(2), vec![0; 2 * count - 2]].concat(),
    );
    field(2, &[&[1 << 3], &varint(id)[..], &field(2, &[0, 0]), &[3 << 3, 1], &geometry].concat())
}

/// A small PNG whose header claims 60,000 px a side.
fn boastful_png() -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(4, 4).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let (mut png, mut checksum) = (png.into_inner(), flate2::Crc::new());
    png[16..24].copy_from_slice([60_000u32.to_be_bytes(); 2].as_flattened());
    checksum.update(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    png
}

/// Two gibibytes of zeros. Blocks that follow a flush can be repeated, which saves deflating them.
fn gzip_bomb() -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    let [first, _] = [(); 2].map(|()| {
        encoder.write_all(&vec![0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        encoder.get_ref().len()
    });
    let (start, blocks) = encoder.get_ref().split_at(first);
    [start, &blocks.repeat(2047)].concat()
}

#[test]
fn a_vector_tile_past_a_limit_is_skipped() {
    for (tile, cause) in [
        (gzip_bomb(), "32 MiB"),
        (tile_of(&points(1, 1).repeat(1_000_001), "b"), "more than 1000000 features"),
        (tile_of(&points(1, 4_000_001), "b"), "more than 4000000 points"),
        (tile_of(&points(1, 1).repeat(100_000), &"long ".repeat(200_000)), "64 MiB of text"),
    ] {
        let folder = one_tile(&tile, "", "kind = 'label', layer = 'a', text = '{name}'");
        assert_says(&capped(folder.path(), RENDER), 0, cause);
        assert_says(&capped(folder.path(), "inspect 0/0/0"), 1, cause);
    }
}

#[test]
fn labels_that_all_differ_are_set_only_as_far_as_there_is_room() {
    let features: Vec<_> = (0..100_000).flat_map(|id| points(id, 1)).collect();
    let folder = one_tile(&tile_of(&features, &"long ".repeat(120)), "", "");
    let style = json!({
        "version": 8, "sources": { "a": { "type": "vector", "tiles": ["{z}/{x}/{y}"] } },
        "layers": [{
            "id": "a", "type": "symbol", "source": "a", "source-layer": "a",
            "layout": { "text-field": ["concat", ["id"], ["get", "name"]] },
        }],
    });
    fs::write(folder.path().join("style.json"), style.to_string()).unwrap();
    let ran = capped(folder.path(), &RENDER.replace("scene.toml", "style.json"));
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
    let picture = image::open(folder.path().join("map.png")).unwrap().into_rgba8();
    assert!(picture.pixels().any(|pixel| pixel[3] > 0));
}

#[test]
fn a_picture_that_claims_a_vast_size_is_not_believed() {
    let png = boastful_png();
    let raster = one_tile(&png, "kind = 'raster'", "kind = 'raster'");
    assert_says(&capped(raster.path(), RENDER), 0, "larger than 4096 px a side");
    let heights = one_tile(&png, "encoding = 'terrarium'", "kind = 'stroke', layer = 'contours'");
    let on_terrain = format!("{RENDER} --set terrain.source=a");
    assert_says(&capped(heights.path(), &on_terrain), 0, "larger than 1024 px a side");
    let texture = one_tile(&png, "", "kind = 'area', layer = 'a', material.texture = '0/0/0'");
    assert_says(&capped(texture.path(), "check scene.toml"), 1, "larger than 4096 px a side");

    let layer = json!({ "id": "a", "type": "background", "paint": { "background-pattern": "a" } });
    let style = json!({ "version": 8, "sprite": "sheet", "sources": {}, "layers": [layer] });
    let (folder, index) =
        (texture.path(), json!({ "a": { "x": 0, "y": 0, "width": 4, "height": 4 } }));
    fs::write(folder.join("style.json"), style.to_string()).unwrap();
    fs::write(folder.join("sheet.json"), index.to_string()).unwrap();
    fs::write(folder.join("sheet.png"), png).unwrap();
    assert_says(&capped(folder, "check style.json"), 0, "sheet.png: it is larger than 4096 px");
}

#[test]
fn deep_nesting_and_long_text_are_refused() {
    let folder = tempdir().unwrap();
    let (open, deep) = ("[".repeat(DEPTH), "[".repeat(DEPTH) + &"]".repeat(DEPTH));
    let nested = |start: &str, middle: &str, end: &str, depth| {
        [&start.repeat(depth), middle, &end.repeat(depth)].concat()
    };
    let filtered = |filter: String| {
        format!("[[renderer]]\nkind = 'area'\nsource = 'a'\nlayer = 'a'\nfilter = '{filter}'")
    };
    let layered = |layers: &str| format!(r#"{{"version": 8, "layers": [{layers}]}}"#);
    let painted = |opacity: String| {
        layered(&format!(
            r#"{{"id": "a", "type": "background", "paint": {{"background-opacity": {opacity}}}}}"#
        ))
    };
    let collection = r#"{"type": "GeometryCollection", "geometries": ["#;
    let feature =
        format!(r#"{{"type": "Feature", "geometry": null, "properties": {{"a": {deep}}}}}"#);
    fs::write(folder.path().join("geojson.toml"), "source.a.url = 'a.geojson'").unwrap();
    let tilejson = "source.a = { url = 'tiles.json', kind = 'vector' }";
    fs::write(folder.path().join("tilejson.toml"), tilejson).unwrap();
    let shaded = "source.a.url = 'demo://streets'\n\
                  renderer = [{ preset = 'water', source = 'a', material.shader = 'a.wgsl' }]";
    fs::write(folder.path().join("shader.toml"), shaded).unwrap();
    let themes: String = (0..65).map(|number| format!("[themes.t{number}]\n")).collect();
    for (file, text, cause) in [
        ("a.toml", format!("zoom = {open}"), "a.toml:1:"),
        ("a.toml", format!("zoom = {}", "{a = ".repeat(DEPTH)), "a.toml:1:"),
        ("a.toml", format!("{}a = 1", "a.".repeat(DEPTH)), "a.toml:1:"),
        ("a.toml", filtered("(".repeat(DEPTH)), "64"),
        ("a.toml", filtered("!".repeat(DEPTH)), "64"),
        ("a.toml", format!("background = '{open}'"), "is not a colour"),
        ("a.toml", format!("{} = 1", "a".repeat(DEPTH)), "unknown field"),
        ("a.toml", "#".repeat(17 << 20), "larger than 16 MiB"),
        ("a.toml", format!("center = [{}]", "0,".repeat(1 << 20)), "1000000 values"),
        ("a.toml", themes, "more than 64 themes"),
        ("a.json", layered(&open), "recursion limit"),
        ("a.json", layered(&["{}"; 4001].join(",")), "more than 4000 layers"),
        ("a.json", painted(nested(r#"["abs", "#, "1", "]", DEPTH)), "recursion limit"),
        ("a.json", painted(nested(r#"["abs", "#, "1", "]", 110)), "100"),
        ("a.geojson", open.clone(), "not valid GeoJSON"),
        ("a.geojson", feature.clone(), "recursion limit"),
        ("a.geojson", nested(collection, "", "]}", DEPTH), "recursion limit"),
        ("tiles.json", format!(r#"{{"tiles": {deep}}}"#), "recursion limit"),
        ("a.wgsl", format!("const a = {};", "(".repeat(DEPTH / 2)), "a.wgsl"),
        ("a.wgsl", format!("const a = {}true;", "!".repeat(130_000)), "a function `material`"),
        ("a.wgsl", format!("const a = 1{};", "+1".repeat(DEPTH)), "larger than 128 KiB"),
        ("way.json", feature, "recursion limit"),
        ("way.gpx", format!("<gpx>{}", "<trk>".repeat(DEPTH)), "not valid GPX"),
        ("path.json", open.clone(), "path.json"),
        ("profile.toml", format!("workers = {open}"), "profile.toml:1:"),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
        let arguments = match file {
            "a.geojson" => "check geojson.toml".into(),
            "tiles.json" => "check tilejson.toml".into(),
            "a.wgsl" => "check shader.toml".into(),
            "way.json" | "way.gpx" => format!("drive -o out geojson.toml --route {file}"),
            "path.json" => format!("bench --path {file}"),
            "profile.toml" => format!("drive -o out --profile {file}"),
            _ => format!("check {file}"),
        };
        assert_says(&capped(folder.path(), &arguments), 1, cause);
    }
}

#[test]
fn a_route_or_a_picture_that_is_too_large_is_refused() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("scene.toml"), "").unwrap();
    let line = |points: &str, count| {
        format!(r#"{{"type": "LineString", "coordinates": [{}[0,0]]}}"#, points.repeat(count))
    };
    for (text, cause) in [
        ("??".repeat(2_000_001), "more than 2000000 points"),
        (format!("<gpx>{}", "<rtept/>".repeat(2_000_001)), "more than 2000000 points"),
        (line("[0,0],", 4_000_001), "points"),
        (line("[0,0],[90,0],", 6), "100000 km"),
    ] {
        fs::write(folder.path().join("way"), text).unwrap();
        assert_says(&capped(folder.path(), &format!("{RENDER} --route way")), 1, cause);
    }
    fs::File::create(folder.path().join("way")).unwrap().set_len(8 << 30).unwrap();
    assert_says(&capped(folder.path(), &format!("{RENDER} --route way")), 1, "256 MiB");
    assert_says(&capped(folder.path(), "bench --path way"), 1, "16 MiB");

    let vast = "render --size 16384x16384 --pixel-ratio 8 -o map.png";
    assert_says(&capped(folder.path(), vast), 1, "too large");
    let ran = capped(folder.path(), "render --size 60000x60000 -o map.png");
    assert!(ran.code == 2 && ran.stderr.contains("16384"), "{}", ran.stderr);
}
