//! Reading styles: as a scene and as a base, with mistakes, and with what is not supported.

use hairpin::{Color, Encoding, Scene, SceneFile, Shape, Source};
use image::{GrayImage, Luma, imageops};
use serde_json::{Value as Json, json};

use crate::command::hairpin;
use crate::support::data;
use crate::support::gpu::{BLUE, Map, RED, Shot, shoot, validated};
use crate::support::style::{feature, read, square, style};
use crate::support::world::{HOME, ONE_TILE, above};

fn red_square() -> Json {
    let fill = json!({ "id": "lake", "type": "fill", "paint": { "fill-color": "red" } });
    style(&[square([100.0; 2], 200.0, json!({}))], json!([fill]))
}

#[test]
fn a_mistake_quotes_its_line_and_names_what_was_meant() {
    for (pointer, value, message, quoted) in [
        (
            "/layers/1/paint",
            json!({ "fill-colour": "red" }),
            "did you mean `fill-color`?",
            "fill-colour",
        ),
        ("/layers/1/paint", json!({ "fill-color": "rde" }), "layer `lake`", "rde"),
        ("/layers/1/paint", json!({ "fill-opacity": ["+", 1, ["plus", 2]] }), "plus", "plus"),
        (
            "/layers/1/paint",
            json!({ "fill-translate-anchor": "screen" }),
            "`map` or `viewport`",
            "screen",
        ),
        (
            "/layers/1/paint",
            json!({ "fill-antialias": ["has", "a"] }),
            "cannot depend on a feature",
            "antialias",
        ),
        ("/layers/1/type", json!("fil"), "did you mean `fill`?", "fil"),
        ("/layers/1/type", json!("raster"), "needs a raster source", "shapes"),
        ("/layers/1/source", json!("shape"), "did you mean `shapes`?", "shape"),
        ("/layers/1/paint", json!({ "visibility": "none" }), "belongs in `layout`", "visibility"),
        ("/layers/1/layout", json!({ "fill-color": "red" }), "belongs in `paint`", "fill-color"),
        ("/layers/0/id", json!("lake"), "already a layer `lake`", "lake"),
        ("/terain", json!({}), "did you mean `terrain`?", "terain"),
        ("/terrain", json!({ "exageration": 2 }), "did you mean `exaggeration`?", "exageration"),
        ("/sources/shapes/encodng", json!("terrarium"), "did you mean `encoding`?", "encodng"),
        ("/sources/shapes/maxZoom", json!(3), "did you mean `maxzoom`?", "maxZoom"),
        ("/sources/shapes/tileSize", json!(8), "`shapes`: tileSize must be from 16", "tileSize"),
        (
            "/sources/a",
            json!({ "type": "vector", "url": "a.pmtiles", "minzoom": 9, "maxzoom": 8 }),
            "minzoom must not be above maxzoom",
            "minzoom",
        ),
        ("/center", json!([1]), "expected [longitude, latitude]", "center"),
        ("/layers", json!({}), "expected a list", "layers"),
        ("/version", json!(7), "not a MapLibre style", "version"),
    ] {
        let mut style = red_square();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        style.pointer_mut(parent).unwrap()[key] = value;
        let error = read(&style).unwrap_err().to_string();
        let (first, line) = error.split_once('\n').unwrap();
        assert!(
            first.starts_with("style.json:") && first.contains(message) && line.contains(quoted),
            "{error}"
        );
    }
    for (text, message) in [
        ("{\n  \"version\": 8,\n}", "style.json:3:1: not valid JSON: trailing comma"),
        (&format!("{{\"a\":{}", "[".repeat(200_000)), "recursion limit"),
    ] {
        let error = SceneFile::new(text, "style.json").scene().unwrap_err().to_string();
        assert!(error.contains(message) && error.len() < 300, "{error}");
    }
}

#[test]
fn a_style_as_people_save_it_is_the_same_scene() {
    let pretty = serde_json::to_string_pretty(&red_square()).unwrap();
    let saved = format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n"));
    assert!(
        SceneFile::new(saved, "no extension").scene().unwrap().renderers
            == read(&red_square()).unwrap().renderers
    );
}

#[test]
fn what_is_not_supported_costs_its_layer_and_one_warning() {
    let mut style = red_square();
    style["sources"]["film"] = json!({ "type": "video" });
    style["layers"].as_array_mut().unwrap().extend([
        json!({ "id": "hot", "type": "heatmap", "source": "shapes" }),
        json!({ "id": "moving", "type": "raster", "source": "film" }),
        json!({ "id": "near", "type": "fill", "source": "shapes", "filter": ["==", "a", ["resolved-locale", ["collator", {}]]] }),
        json!({ "id": "glowing", "ref": "lake", "paint": { "fill-color": "blue", "fill-emissive-strength": 1 } }),
    ]);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("style.json"), style.to_string()).unwrap();
    let ran = hairpin(folder.path(), "render style.json --size 64x64 -o out.png");
    assert_eq!((ran.code, ran.stderr.lines().count()), (0, 4), "{}", ran.stderr);
    for (warning, name) in ran.stderr.lines().zip(["`hot`", "`moving`", "`near`", "`glowing`"]) {
        assert!(warning.contains(name), "{warning}");
    }
    assert_eq!(shoot(read(&style).unwrap(), ONE_TILE, above(HOME)).at(200, 200), BLUE);
}

#[test]
fn a_scene_draws_over_its_base_and_its_mistakes_keep_their_lines() {
    let folder = tempfile::tempdir().unwrap();
    let mut base = red_square();
    base["zoom"] = 9.into();
    std::fs::create_dir(folder.path().join("my styles")).unwrap();
    std::fs::write(folder.path().join("my styles/day.json"), base.to_string()).unwrap();
    let scene = |more: &str| {
        let text = format!(
            "base = 'my styles/day.json'\npitch = 10\nbackground = 'lime'\n[[renderer]]\nkind = 'stroke'\nsource = 'shapes'\nwidth = '8px'\nmaterial.color = 'blue'\n{more}"
        );
        SceneFile::new(text, folder.path().join("scene.toml")).scene()
    };
    let camera = scene("").unwrap().camera;
    assert_eq!((camera.zoom, camera.pitch), (Some(9.0), Some(10.0)));
    let shot = shoot(scene("").unwrap(), ONE_TILE, above(HOME));
    assert_eq!([50, 102, 200].map(|x| shot.at(x, 200)), [[0, 255, 0, 255], BLUE, RED]);
    assert!(scene("miter_limit = 99").unwrap_err().to_string().ends_with("9 | miter_limit = 99"));
    let error =
        SceneFile::new("\nbase = 'gone.json'", "scene.toml").scene().unwrap_err().to_string();
    assert!(error.starts_with("scene.toml:2:") && error.contains("gone.json"), "{error}");
}

#[test]
fn what_maplibre_tolerates_is_read() {
    let empty = feature("Point", json!([]), json!({}));
    let line = json!({ "type": "line", "paint": { "line-z-offset": 1 } });
    let fill = json!({ "type": "fill", "paint": { "fill-color": "red" } });
    let mut style = style(&[empty, square([100.0; 2], 200.0, json!({}))], json!([line, fill]));
    (style["version"], style["center"], style["lights"]) =
        (json!(8.0), json!([6, 45, 9]), json!([]));
    let scene = read(&style).unwrap();
    assert_eq!(scene.camera.center, Some(hairpin::LonLat::new(6.0, 45.0)));
    assert_eq!(shoot(scene, ONE_TILE, above(HOME)).at(200, 200), RED);
}

#[test]
fn a_layer_that_is_never_shown_warns_and_is_still_checked() {
    let (mut style, folder) = (red_square(), tempfile::tempdir().unwrap());
    style["layers"][1]["minzoom"] = 14.into();
    style["layers"][1]["maxzoom"] = 10.into();
    std::fs::write(folder.path().join("style.json"), style.to_string()).unwrap();
    let ran = hairpin(folder.path(), "check style.json");
    assert!(ran.code == 0 && ran.stderr.contains("`lake` is never shown"), "{}", ran.stderr);
    style["layers"][1]["paint"]["fill-color"] = "rde".into();
    assert!(read(&style).is_err());
}

#[test]
fn a_hillshades_lists_of_lights_may_change_with_the_zoom() {
    let list = |items: Json| json!(["literal", items]);
    let paint = json!({
        "hillshade-illumination-direction":
            ["interpolate", ["linear"], ["zoom"], 5, list(json!([0, 90])), 15, list(json!([30, 120]))],
        "hillshade-illumination-altitude": { "stops": [[5, [10, 20]], [15, [30, 60]]] },
        "hillshade-shadow-color":
            ["step", ["zoom"], list(json!(["red", "red"])), 10, list(json!(["red", "blue"]))],
        "hillshade-highlight-color": ["red", "blue"],
    });
    let mut style = style(&[], json!([{ "type": "hillshade", "source": "a", "paint": paint }]));
    style["sources"]["a"] = json!({ "type": "raster-dem", "url": "a.pmtiles" });
    let scene = read(&style).unwrap();
    let Shape::Hillshade(hillshade) = &scene.renderers[1].shape else { panic!("no hillshade") };
    let lights = hillshade.lights.iter().map(|it| {
        (it.direction.at(10.0), it.altitude.at(10.0), [it.shadow.at(10.0), it.highlight.at(10.0)])
    });
    let [red, blue] = [0xff0000, 0x0000ff].map(|rgb| [Color::hex(rgb); 2]);
    assert_eq!(Vec::from_iter(lights), [(15.0, 20.0, red), (105.0, 40.0, blue)]);

    style["state"] = json!({ "ways": { "default": [0, 90] } });
    style["layers"][1]["paint"]["hillshade-illumination-direction"] =
        json!(["array", ["global-state", "ways"]]);
    assert_eq!(read(&style).unwrap().renderers.len(), 1);
}

#[test]
fn a_scene_or_an_override_changes_a_styles_source_key_by_key() {
    let (mut style, folder) = (red_square(), tempfile::tempdir().unwrap());
    style["sources"]["a"] = json!({
        "type": "raster-dem", "tiles": ["{z}/{x}/{y}"], "encoding": "terrarium", "tileSize": 256,
        "minzoom": 3, "headers": { "A": "1" },
    });
    let (path, text) = (folder.path().join("style.json"), format!("{style:#}"));
    std::fs::write(&path, &text).unwrap();
    let changed =
        |file: &SceneFile, change: &str| file.clone().with([change.parse().unwrap()]).scene();
    let on_top = SceneFile::new("base = 'style.json'", folder.path().join("scene.toml"));
    for file in [SceneFile::new(text, &path), on_top] {
        let own = file.scene().unwrap().sources["a"].clone();
        let mut moved = own.clone();
        (moved.url, moved.tiles, moved.max_zoom) =
            (Some(folder.path().join("b.json").into()), Vec::new(), None);
        for (change, expected) in [
            ("source.a.max_zoom=9", own.clone().max_zoom(9)),
            ("source.a.headers.B='2'", own.clone().header("B", "2")),
            ("source.a.encoding=mapbox", own.clone().encoding(Encoding::Mapbox)),
            ("source.a.url=b.json", moved),
            ("source.a={ kind = 'raster', url = '/c.pmtiles' }", Source::raster("/c.pmtiles")),
        ] {
            assert_eq!(changed(&file, change).unwrap().sources["a"], expected, "{change}");
        }
        let error = changed(&file, "source.a.max_zoom=2").unwrap_err().to_string();
        assert!(error.contains("style.json:") && error.contains("\"minzoom\": 3"), "{error}");
    }
}

#[test]
fn a_styles_constant_paint_changes_with_no_tile_rebuilt() {
    validated(|device| {
        let mut map = Map::new(device, read(&red_square()).unwrap(), ONE_TILE);
        let (day, before) = (map.shoot(above(HOME)), map.stats().tiles);
        let mut night = red_square();
        night["layers"][1]["paint"]["fill-color"] = "blue".into();
        let night = map.shoot_scene(read(&night).unwrap(), above(HOME));
        assert_eq!(
            ([day.at(200, 200), night.at(200, 200)], map.stats().tiles),
            ([RED, BLUE], before)
        );
    });
}

/// The share of the drawn pixels in which a premultiplied channel is more than 32 off, after a
/// blur of one pixel. Antialiasing may differ, and shapes and colours may not.
fn wrong_share(shot: &Shot, expected: &image::RgbaImage) -> f64 {
    let [width, height] = shot.size;
    let blurred = |channel: &dyn Fn(u32, u32) -> u8| {
        imageops::blur(&GrayImage::from_fn(width, height, |x, y| Luma([channel(x, y)])), 1.0)
            .into_raw()
    };
    let (mut drawn, mut wrong) = (vec![false; shot.pixels.len()], vec![false; shot.pixels.len()]);
    for channel in 0..4 {
        let alpha = |x, y| if channel == 3 { 255 } else { u32::from(expected[(x, y)][3]) };
        let want =
            blurred(&|x, y| (u32::from(expected[(x, y)][channel]) * alpha(x, y) / 255) as u8);
        let (got, backdrop) = (
            blurred(&|x, y| shot.at(x, y)[channel]),
            *want.clone().select_nth_unstable(want.len() / 2).1,
        );
        for (index, (got, want)) in got.into_iter().zip(want).enumerate() {
            drawn[index] |= want.abs_diff(backdrop) > 8;
            wrong[index] |= want.abs_diff(got) > 32;
        }
    }
    let [drawn, wrong] =
        [drawn, wrong].map(|flags| flags.into_iter().filter(|&flag| flag).count() as f64);
    wrong / drawn.max(100.0)
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_render_cases_match_but_for_those_in_the_docs() {
    let list = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let root = std::path::PathBuf::from(data::path("render-cases"));
    let cases = list(root.clone()).filter(|group| group.is_dir()).flat_map(list);
    let (mut count, mut failed) = (0, Vec::new());
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), ONE_TILE);
        for case in cases.filter(|case| case.join("expected.png").exists()) {
            let style: Json =
                serde_json::from_slice(&std::fs::read(case.join("style.json")).unwrap()).unwrap();
            let (view, scene) =
                (&style["metadata"]["view"], Scene::load(case.join("style.json")).unwrap());
            let (width, height) = view["size"].as_str().unwrap().split_once('x').unwrap();
            let size = hairpin::Viewport::new(width.parse().unwrap(), height.parse().unwrap());
            let viewport =
                hairpin::Viewport { pixel_ratio: view["pixel_ratio"].as_f64().unwrap(), ..size };
            map.host.engine().set_viewport(map.view, viewport).unwrap();
            let camera = scene.camera.or(Default::default());
            let expected = image::open(case.join("expected.png")).unwrap().into_rgba8();
            if wrong_share(&map.shoot_scene(scene, camera), &expected) > 0.03 {
                failed.push(case.strip_prefix(&root).unwrap().display().to_string());
            }
            count += 1;
        }
    });
    failed.retain(|case| !include_str!("../../docs/styles.md").contains(&format!("`{case}`")));
    assert!(count > 300 && failed.is_empty(), "{failed:?} of {count}");
}
