//! GeoJSON sources, and the 3D lines that they can hold.

use glam::DVec2;
use hairpin::Length::Pixels;
use hairpin::{
    Altitude, Camera, Color, Engine, Light, LonLat, Renderer, SceneFile, Source, Stroke,
};
use serde_json::json;

use crate::support::gpu::{BLUE, Map, RED, WHITE, assert_near, shoot, validated};
use crate::support::hills::{self, TERRARIUM_PNG, expected_px};
use crate::support::world::{HOME, ONE_TILE, above, lines, position, red_stroke, scene_of, within};

fn red_area() -> Renderer {
    Renderer::area("tiles", "").color(Color::hex(0xff0000))
}

#[test]
fn a_file_inline_text_and_the_api_draw_the_same_whatever_the_winding() {
    let ring = |from: f64, to: f64| {
        [[from, from], [to, from], [to, to], [from, to], [from, from]].map(|px| position(&px))
    };
    let document = |outer: &[Vec<f64>], hole: &[Vec<f64>]| {
        let polygon = json!({ "type": "GeometryCollection", "geometries": [{ "type": "Polygon", "coordinates": [outer, hole] }] });
        let features = [
            json!({ "type": "Feature", "properties": { "kind": "lake", "list": [1] }, "geometry": polygon }),
            json!({ "type": "Feature", "properties": null, "geometry": null }),
            json!({ "type": "Feature", "properties": {}, "geometry": { "type": "Polygon", "coordinates": [ring(0.0, 50.0)] } }),
        ];
        json!({ "type": "FeatureCollection", "features": features }).to_string()
    };
    let (outer, hole) = (ring(100.0, 400.0), ring(200.0, 300.0));
    let text = document(&outer, &hole);
    let folder = tempfile::tempdir().unwrap();
    let reversed: Vec<_> = outer.iter().rev().cloned().collect();
    std::fs::write(
        folder.path().join("a lake.geojson"),
        format!("\u{feff}{}", document(&reversed, &hole)),
    )
    .unwrap();
    let from_toml = |source: &str| {
        let renderer =
            "kind = 'area'\nsource = 'a'\nfilter = 'kind == lake'\nmaterial.color = 'red'";
        let text = format!("background = 'white'\n[source.a]\n{source}\n[[renderer]]\n{renderer}");
        SceneFile::new(text, folder.path().join("scene.toml")).scene().unwrap()
    };
    let built =
        scene_of(Source::geojson(&text), red_area().filter("kind == lake".parse().unwrap()));
    for scene in
        [built, from_toml(&format!("data = '''{text}'''")), from_toml("url = 'a lake.geojson'")]
    {
        assert_eq!(shoot(scene, ONE_TILE, above(HOME)).count(RED), 300 * 300 - 100 * 100);
    }
}

#[test]
fn mistakes_name_their_cause() {
    for (text, cause) in [
        ("{\"type\": \"Point\", \"coordinates\": [1, 2", "line 1"),
        (
            r#"{"type": "LineString", "coordinates": [[765000, 5768000], [1, 2]]}"#,
            "feature 1: [765000.0, 5768000.0] is not a longitude",
        ),
    ] {
        let mut engine =
            Engine::new(scene_of(Source::geojson(text), red_area()), Default::default()).unwrap();
        let error = engine.opening_camera(ONE_TILE).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_long_line_is_exact_at_the_deepest_zoom_and_across_the_antimeridian() {
    let source =
        Source::geojson(r#"{"type": "LineString", "coordinates": [[100, -40], [260, 40]]}"#);
    let scene = scene_of(source, red_stroke(Stroke::new(Pixels(8.0))));
    let shot = shoot(
        scene,
        ONE_TILE,
        Camera { center: LonLat::new(-180.0, 0.0), zoom: 22.0, ..Camera::default() },
    );
    assert!(shot.red_spot().0.distance(DVec2::splat(256.0)) < 1.5 && shot.red_spot().1 > 4000.0);
}

#[test]
fn a_flyover_is_in_the_air_and_above_the_road_that_it_crosses() {
    let (high, low) = (
        [[236.0, 256.0, 200.0], [276.0, 256.0, 200.0]],
        [[256.0, 100.0, 20.0], [256.0, 400.0, 20.0]],
    );
    let stroke = Stroke::new(Pixels(10.0));
    let camera = Camera { pitch: 50.0, ..above(HOME) };
    let alone = shoot(scene_of(lines(&[&high]), red_stroke(stroke.clone())), ONE_TILE, camera);
    let expected = expected_px(&camera, ONE_TILE, within(HOME, 0.5, 0.5), 200.0);
    assert!(alone.red_spot().0.distance(expected) < 0.5 && expected.y < 220.0);

    // The lower line is drawn later, and must still pass under.
    let lower = Renderer::stroke("low", "", stroke.clone()).color(Color::hex(0x0000ff));
    let both = scene_of(lines(&[&high]), red_stroke(stroke.clone()))
        .source("low", lines(&[&low]))
        .renderer(lower);
    let both = shoot(both, ONE_TILE, camera);
    assert_eq!([both.at_point(expected), both.at(256, 256)], [RED, BLUE]);

    let draped = shoot(
        scene_of(lines(&[&high]).altitude(Altitude::Ignore), red_stroke(stroke)),
        ONE_TILE,
        camera,
    );
    assert_eq!([draped.at_point(expected), draped.at(256, 256)], [WHITE, RED]);
}

#[test]
fn a_3d_line_is_lit_by_its_true_normal() {
    // Up at 30 degrees from the west, and down again.
    let rise_m = 30f64.to_radians().tan() * hills::home_width_m() * 100.0 / 512.0;
    let ramp = [
        [156.0, 256.0, 1.0],
        [256.0, 256.0, 1.0 + rise_m],
        [256.0, 300.0, 1.0 + rise_m],
        [356.0, 300.0, 1.0],
    ];
    let material = hairpin::Material::new(Color::hex(0xff0000)).phong(0.0, 1.0, 0.0, 1.0);
    let mut scene =
        scene_of(lines(&[&ramp]), red_stroke(Stroke::new(Pixels(10.0))).material(material));
    scene.light = Light { azimuth: 270.0, elevation: 60.0, ..Light::default() };
    let shot = shoot(scene, ONE_TILE, above(HOME));
    assert_near(shot.at(200, 256), RED, 2);
    assert_near(shot.at(256, 280), [221, 0, 0, 255], 2);
    assert_near(shot.at(310, 302), [128, 0, 0, 255], 3);
}

#[test]
fn on_terrain_heights_count_from_the_sea_or_the_ground() {
    let (plateau, camera) =
        (hills::elevation(TERRARIUM_PNG, |_| 1000.0), Camera { pitch: 60.0, ..above(HOME) });
    validated(|device| {
        for (altitude, height_m, above_ground_m) in [
            (Altitude::Sea, 1150.0, 150.0),
            (Altitude::Sea, 150.0, 0.0),
            (Altitude::Ground, 150.0, 150.0),
        ] {
            let source =
                lines(&[&[[236.0, 256.0, height_m], [276.0, 256.0, height_m]]]).altitude(altitude);
            let scene = plateau.under(scene_of(source, red_stroke(Stroke::new(Pixels(10.0)))));
            let (found, area) = Map::new(device, scene, ONE_TILE).shoot(camera).red_spot();
            let expected = expected_px(&camera, ONE_TILE, within(HOME, 0.5, 0.5), above_ground_m);
            assert!(
                found.distance(expected) < 0.5 && area > 180.0,
                "{altitude:?}: {found}, {area}"
            );
        }
    });
}

#[test]
fn a_line_above_the_ground_follows_it_between_its_points() {
    let (hill, summit) = (hills::elevation(TERRARIUM_PNG, hills::hill_m), within(HOME, 0.5, 0.5));
    let source =
        lines(&[&[[-900.0, 256.0, 100.0], [1400.0, 256.0, 100.0]]]).altitude(Altitude::Ground);
    let camera = Camera { zoom: 13.5, pitch: 60.0, ..above(HOME) };
    let shot =
        shoot(hill.under(scene_of(source, red_stroke(Stroke::new(Pixels(8.0))))), ONE_TILE, camera);
    for at in (0..=20).map(|step| within(HOME, f64::from(step) / 20.0, 0.5)) {
        let rise_m = hills::hill_m(at) + 100.0 - hills::hill_m(summit);
        assert!(shot.at_point(expected_px(&camera, ONE_TILE, at, rise_m))[1] < 128, "{at}");
    }
}

#[test]
fn a_very_wide_stroke_is_whole_beside_a_tile_border() {
    let scene = scene_of(
        lines(&[&[[0.0, 246.0], [512.0, 246.0]]]),
        red_stroke(Stroke::new(hairpin::Length::Metres(200.0))),
    );
    let width_px = 200.0 / 40_075_016.686 * 512.0 * f64::exp2(17.0);
    let (_, area) = shoot(scene, ONE_TILE, Camera { zoom: 17.0, ..above(HOME) }).red_spot();
    assert!((area / 512.0 - width_px).abs() < 0.5, "{area}");
}

#[test]
fn a_3d_line_may_go_straight_up_and_shows_while_its_ground_is_out_of_view() {
    let step = lines(&[&[
        [256.0, 900.0, 100.0],
        [256.0, 600.0, 100.0],
        [256.0, 600.0, 1400.0],
        [256.0, 590.0, 1400.0],
    ]]);
    let camera = Camera { pitch: 60.0, ..above(HOME) };
    let shot = shoot(scene_of(step, red_stroke(Stroke::new(Pixels(8.0)))), ONE_TILE, camera);
    let at = |height_m| expected_px(&camera, ONE_TILE, within(HOME, 0.5, 600.0 / 512.0), height_m);
    assert!(
        at(0.0).y > 512.0
            && [400.0, 800.0, 1100.0]
                .into_iter()
                .all(|height_m| shot.at_point(at(height_m)) == RED)
    );
}
