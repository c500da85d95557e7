//! Where labels stand in a settled picture, and what they look like.

use glam::DVec2;
use hairpin::{
    Camera, Color, Label, Length, PlacedLabel, Renderer, Scene, SceneFile, Source, Viewport,
};
use image::{Rgba, RgbaImage};
use serde_json::{Value as Json, json};

use crate::support::gpu::{BLUE, Map, Shot, WHITE, validated};
use crate::support::hills::{self, TERRARIUM_PNG};
use crate::support::style::{line, point, read, square, style};
use crate::support::world::{HOME, ONE_TILE, above, scene_of, within};

/// A red symbol layer of each feature's `name`.
pub fn names(mut layout: Json) -> Json {
    layout.as_object_mut().unwrap().entry("text-field").or_insert("{name}".into());
    json!({ "type": "symbol", "layout": layout, "paint": { "text-color": "red" } })
}

pub fn named(px: [f64; 2], name: &str) -> Json {
    point(px, json!({ "name": name }))
}

fn place(scene: Scene, viewport: Viewport, camera: Camera) -> (Shot, Vec<PlacedLabel>) {
    validated(|device| {
        let mut map = Map::new(device, scene, viewport);
        (map.shoot(camera), map.labels())
    })
}

fn texts(features: &[Json], layers: Json) -> Vec<String> {
    let (_, labels) = place(read(&style(features, layers)).unwrap(), ONE_TILE, above(HOME));
    let mut texts: Vec<_> = labels.into_iter().map(|label| label.text).collect();
    texts.sort();
    texts
}

fn middle([left, top, right, bottom]: [f32; 4]) -> DVec2 {
    DVec2::new((left + right).into(), (top + bottom).into()) / 2.0
}

#[test]
fn a_summits_name_stands_on_it_and_one_behind_it_is_absent() {
    let heights = hills::elevation(TERRARIUM_PNG, hills::hill_m);
    let features = json!({ "type": "FeatureCollection", "features": [
        named([256.0, 256.0], "O"), named([256.0, 30.0], "Behind"),
        line(&[[130.0, 10.0], [380.0, 10.0]], json!({ "name": "Back Lane" })),
        line(&[[130.0, 600.0], [380.0, 600.0]], json!({ "name": "Front Lane" })),
    ] });
    let label = || Label::new("{name}".parse().unwrap()).size(20.0);
    let mut scene = scene_of(
        Source::geojson(features.to_string()),
        Renderer::label("tiles", "", label())
            .filter("name == {O, Behind}".parse().unwrap())
            .color(Color::hex(0xff0000)),
    );
    scene = scene.renderer(Renderer::label(
        "tiles",
        "",
        label().placement(hairpin::Placement::LineCenter),
    ));
    let center = within(HOME, 0.6, 1.0);
    let camera = Camera {
        center: hairpin::LonLat::from_world(center),
        zoom: 13.6,
        pitch: 75.0,
        bearing: -5.0,
    };
    let (shot, labels) = place(heights.under(scene.clone()), hills::VIEWPORT, camera);
    assert_eq!(Vec::from_iter(labels.iter().map(|label| &*label.text)), ["Front Lane", "O"]);
    let summit = hills::expected_px(
        &camera,
        hills::VIEWPORT,
        within(HOME, 0.5, 0.5),
        1600.0 - hills::hill_m(center),
    );
    assert!(middle(labels[1].boxes[0]).distance(summit) < 1.0, "{labels:?} {summit}");
    assert!(shot.red_spot().0.distance(summit) < 2.0, "{:?} {summit}", shot.red_spot());
    // Without the hill, nothing hides them.
    for (renderer, name) in scene.renderers.iter().zip(["Behind", "Back Lane"]) {
        let mut alone = scene.clone();
        alone.renderers =
            vec![renderer.clone().filter(format!("name == {name:?}").parse().unwrap())];
        let labels = place(alone, hills::VIEWPORT, camera).1;
        assert!(labels.iter().any(|label| label.text == name), "{labels:?}");
    }
}

#[test]
fn the_later_layer_wins_and_then_the_lesser_key() {
    let ranked = |px, name, rank| point(px, json!({ "name": name, "rank": rank }));
    let crowd = [
        ranked([250.0, 250.0], "first", 2),
        ranked([260.0, 255.0], "second", 1),
        ranked([250.0, 400.0], "far", 3),
    ];
    assert_eq!(texts(&crowd, json!([names(json!({}))])), ["far", "first"]);
    let keyed = names(json!({ "symbol-sort-key": ["get", "rank"] }));
    assert_eq!(texts(&crowd, json!([keyed])), ["far", "second"]);
    let mut top = names(json!({ "text-transform": "uppercase" }));
    top["filter"] = json!(["==", "name", "first"]);
    assert_eq!(texts(&crowd, json!([keyed, top])), ["FIRST", "far"]);
    assert_eq!(texts(&crowd, json!([names(json!({ "text-allow-overlap": true }))])).len(), 3);
    let sides =
        names(json!({ "text-variable-anchor": ["right", "left"], "text-radial-offset": 0.5 }));
    assert_eq!(texts(&crowd, json!([sides])).len(), 3);
}

#[test]
fn a_label_on_a_border_or_a_polygon_across_it_shows_once() {
    let features =
        [named([256.0, 256.0], "Cross"), square([206.0, 300.0], 100.0, json!({ "name": "Lake" }))];
    let scene = read(&style(&features, json!([names(json!({}))]))).unwrap();
    assert_eq!(place(scene, ONE_TILE, Camera { zoom: 15.0, ..above(HOME) }).1.len(), 2);
}

#[test]
fn words_follow_a_curve_and_are_never_upside_down() {
    let arc =
        |step: u8| (DVec2::from_angle(-f64::from(step) * 0.05 - 0.57) * 120.0 + 256.0).to_array();
    let bend = [line(&Vec::from_iter((0..=40).map(arc)), json!({ "name": "TTTTTTTTTTTT" }))];
    let scene = read(&style(
        &bend,
        json!([names(json!({ "symbol-placement": "line-center", "text-size": 24 }))]),
    ))
    .unwrap();
    validated(|device| {
        let mut map = Map::new(device, scene, ONE_TILE);
        for (bearing, top_is_outside) in [(0.0, true), (60.0, true), (180.0, false), (250.0, false)]
        {
            let shot = map.shoot(Camera { bearing, ..above(HOME) });
            let radii: Vec<_> = shot
                .each()
                .filter(|(_, pixel)| pixel[1] < 128)
                .map(|(at, _)| (at - 256.0).length())
                .collect();
            assert!(
                radii.len() > 500 && radii.iter().all(|radius| (radius - 120.0).abs() < 12.0),
                "{bearing}"
            );
            // Most of a T is its bar.
            let mean = radii.iter().sum::<f64>() / radii.len() as f64;
            assert!(
                (mean - 120.0).abs() > 1.5 && (mean > 120.0) == top_is_outside,
                "{mean} at {bearing}"
            );
        }
    });
}

#[test]
fn letters_are_sharp_at_any_size_and_have_their_halo() {
    for (size, pixel_ratio) in [(12, 2.0), (24, 1.0), (90, 1.0), (60, 3.0)] {
        let mut layer = names(json!({ "text-size": size }));
        layer["paint"] = json!({ "text-color": "red", "text-halo-color": "blue", "text-halo-width": size as f64 / 8.0 });
        let scene = read(&style(&[named([256.0; 2], "l")], json!([layer]))).unwrap();
        let (shot, _) =
            place(scene, Viewport { pixel_ratio, ..Viewport::new(128, 128) }, above(HOME));
        let row: Vec<_> = (0..shot.size[0]).map(|x| shot.at(x, shot.size[1] / 2)).collect();
        let blended = row
            .iter()
            .filter(|pixel| pixel.iter().any(|channel| (20..235).contains(channel)))
            .count();
        let halo: f64 = row.iter().map(|pixel| f64::from(255 - pixel[0]) / 255.0).sum();
        assert!(
            blended <= 6 && (halo / pixel_ratio - f64::from(size) / 4.0).abs() < 0.3,
            "{size}: {blended} {halo}"
        );
    }
}

#[test]
fn a_shield_fits_its_text_and_keeps_its_corners() {
    let folder = tempfile::tempdir().unwrap();
    let is_frame = |x: u32, y: u32| !(4..16).contains(&x) || !(4..16).contains(&y);
    RgbaImage::from_fn(20, 20, |x, y| Rgba(if is_frame(x, y) { BLUE } else { WHITE }))
        .save(folder.path().join("s.png"))
        .unwrap();
    let entry = json!({ "x": 0, "y": 0, "width": 20, "height": 20, "stretchX": [[6, 14]], "stretchY": [[6, 14]], "content": [4, 4, 16, 16] });
    std::fs::write(folder.path().join("s.json"), json!({ "shield": entry }).to_string()).unwrap();
    for name in ["A1", "D 1506 bis"] {
        let layer = names(
            json!({ "icon-image": "shield", "icon-text-fit": "both", "icon-text-fit-padding": [0, 3, 0, 3], "text-padding": 0, "icon-padding": 0 }),
        );
        let mut style = style(&[named([256.0; 2], name)], json!([layer]));
        style["sprite"] = json!(folder.path().join("s"));
        let (shot, labels) = place(read(&style).unwrap(), ONE_TILE, above(HOME));
        let [text, shield] = labels[0].boxes[..] else { panic!("{labels:?}") };
        assert!((0..4).all(|side| ((shield[side] - text[side]).abs() - [7.0, 4.0][side % 2]).abs() < 0.01), "{labels:?}");
        let frame: f64 = (0..512).map(|x| f64::from(255 - shot.at(x, 256)[0]) / 255.0).sum();
        assert!((frame - 8.0).abs() < 0.5, "{frame}");
    }
}

#[test]
fn the_language_switches_while_the_map_runs_and_the_host_keeps_its_boxes_clear() {
    let city = point(
        [256.0; 2],
        json!({ "name": "Genève", "name:de": "Genf", "name:zh": "Rineiwa", "name:it": "", "name:ko": "제네바" }),
    );
    let scene =
        read(&style(&[city, named([256.0, 60.0], "Gex")], json!([names(json!({}))]))).unwrap();
    validated(|device| {
        let mut map = Map::new(device, scene, ONE_TILE);
        let shown = |map: &mut Map| {
            map.shoot(above(HOME));
            Vec::from_iter(map.labels().into_iter().map(|label| label.text))
        };
        for (language, name) in [
            (None, "Genève"),
            (Some("de"), "Genf"),
            (Some("zh-Hant"), "Rineiwa"),
            (Some("fi"), "Genève"),
            (Some("DE_ch"), "Genf"),
            // An empty name, and one that no font has.
            (Some("it"), "Genève"),
            (Some("ko"), "Genève"),
        ] {
            map.edit(|scene| scene.language = language.map(String::from));
            assert_eq!(shown(&mut map), [name, "Gex"]);
        }
        map.host.engine().keep_clear(map.view, &[[0.0, 0.0, 512.0, 55.0]]).unwrap();
        assert_eq!(shown(&mut map), ["Genève"]);
    });
}

#[test]
fn a_shape_has_one_label_in_however_many_tiles_and_its_namesakes_have_their_own() {
    let lot = |left| square([left, 40.0], 60.0, json!({ "name": "Lot" }));
    let lake = square([-600.0, 150.0], 1700.0, json!({ "name": "Lake" }));
    let road = line(&[[-600.0, 120.0], [1100.0, 120.0]], json!({ "name": "Road" }));
    for (features, placement, expected) in [
        (vec![lot(40.0), lot(160.0), lake], "point", &["Lake", "Lot", "Lot"][..]),
        (vec![road], "line-center", &["Road"]),
    ] {
        let layers = json!([names(json!({ "symbol-placement": placement }))]);
        let scene = read(&style(&features, layers)).unwrap();
        let labels = place(scene, Viewport::new(1536, 512), above(HOME)).1;
        let mut texts = Vec::from_iter(labels.iter().map(|label| &*label.text));
        texts.sort();
        assert_eq!(texts, expected);
    }
}

#[test]
fn no_letter_goes_upside_down_around_a_roundabout() {
    let around = |radius: f64| {
        let step = |index| DVec2::from_angle(f64::from(index) / 10.0) * radius + 256.0;
        let ring = Vec::from_iter((16..79).map(|index| step(index).to_array()));
        let layers = json!([names(json!({ "symbol-placement": "line-center" }))]);
        texts(&[line(&ring, json!({ "name": "Place des Victoires" }))], layers).len()
    };
    assert_eq!([around(90.0), around(30.0)], [1, 0]);
}

#[test]
fn labels_fade_with_the_fog() {
    let camera = Camera { pitch: 60.0, ..above(HOME) };
    let ink = |draw_distance_px: f64| {
        let scene = read(&style(&[named([256.0; 2], "Fog")], json!([names(json!({}))]))).unwrap();
        place(scene.fog(Length::Pixels(draw_distance_px), Length::Pixels(200.0)), ONE_TILE, camera)
            .0
            .red_spot()
            .1
    };
    // The centre is 768 px from the eye, and so 665 px along the ground.
    let [clear, half, gone] = [900.0, 765.0, 660.0].map(ink);
    assert!(
        clear > 50.0 && (half / clear - 0.5).abs() < 0.02 && gone == 0.0,
        "{clear} {half} {gone}"
    );
}

#[test]
fn a_scene_file_has_label_renderers_and_contours_carry_their_heights() {
    let heights = hills::elevation(TERRARIUM_PNG, hills::hill_m);
    let text = format!(
        "system_fonts = false\nsource.height = {{ url = '{}', encoding = 'terrarium' }}\nsource.hut.data = '{}'\nterrain = {{ source = 'height', elevation_lines = true }}\n\
         [[renderer]]\nkind = 'label'\nsource = 'hut'\ntext = 'Hut {{name}}'\nfont = 'Bold'\nanchor = 'left'\noffset = [1, 0]\nsize = 20",
        heights.url(),
        named([256.0; 2], "7"),
    );
    let (_, labels) =
        place(SceneFile::new(text, "scene.toml").scene().unwrap(), ONE_TILE, above(HOME));
    assert_eq!((&*labels[0].text, labels[0].boxes[0][0].round()), ("Hut 7", 256.0 + 20.0 - 2.0));
    assert!(labels.len() > 4);
    for PlacedLabel { text, position, .. } in &labels[1..] {
        assert!(
            (text.parse::<f64>().unwrap() - hills::hill_m(position.to_world())).abs() < 5.0,
            "{text}"
        );
    }
}
