//! What lies at a point of the picture, against arithmetic and against the pixels that are drawn.

use glam::DVec2;
use hairpin::{
    Building, Camera, Circle, Color, Label, Length, LonLat, Picked, Renderer, Scene, Source,
    Stroke, Value, Viewport,
};
use serde_json::{Value as Json, json};

use crate::markers::{at, blank, block, with_map};
use crate::support::gpu::{Map, RED, WHITE};
use crate::support::hills::{self, TERRARIUM_PNG, VIEWPORT, elevation, expected_px, hill_m};
use crate::support::style::{self, line, point, square};
use crate::support::world::{self, HOME, ONE_TILE, above, within};

fn named(name: &str) -> Json {
    json!({ "name": name })
}

fn scene(features: &[Json], renderers: impl IntoIterator<Item = Renderer>) -> Scene {
    let data = json!({ "type": "FeatureCollection", "features": features }).to_string();
    let red = |renderer: Renderer| renderer.color(Color::hex(0xff0000));
    renderers
        .into_iter()
        .map(red)
        .fold(blank().source("shapes", Source::geojson(data)), Scene::renderer)
}

fn areas() -> Renderer {
    Renderer::area("shapes", "")
}

fn strokes(width_px: f64) -> Renderer {
    let mut stroke = Stroke::new(Length::Pixels(width_px));
    stroke.outlines = false;
    Renderer::stroke("shapes", "", stroke)
}

fn pick(map: &mut Map, px: impl Into<[f64; 2]>, radius_px: f64) -> Vec<Picked> {
    map.host.engine().pick(map.view, px.into(), radius_px).unwrap()
}

/// The `name` of each feature at a point.
fn names(map: &mut Map, px: impl Into<[f64; 2]>, radius_px: f64) -> Vec<String> {
    let name =
        |it: &Picked| it.feature().map_or("marker".into(), |it| it.properties["name"].to_string());
    pick(map, px, radius_px).iter().map(name).collect()
}

/// Something is picked exactly where the picture is not white, to within a pixel or two.
#[track_caller]
fn assert_picks_what_is_drawn(map: &mut Map, camera: Camera) {
    let (shot, mut counts) = (map.shoot(camera), [0; 2]);
    let steps = |side: u32| (2..side - 2).step_by(9);
    for (x, y) in steps(shot.size[0]).flat_map(|x| steps(shot.size[1]).map(move |y| (x, y))) {
        let drawn = (0..25).filter(|i| shot.at(x + i % 5 - 2, y + i / 5 - 2) != WHITE).count();
        if drawn % 25 == 0 {
            let picked = pick(map, [x, y].map(|px| f64::from(px) + 0.5), 0.0);
            assert_eq!(!picked.is_empty(), drawn > 0, "at {x}, {y}: {picked:?}");
            counts[drawn / 25] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 15), "{counts:?}");
}

#[test]
fn everything_under_a_point_comes_topmost_first_with_all_its_properties() {
    let mut park =
        square([200.0, 200.0], 100.0, json!({ "name": "park", "trees": 12, "open": true }));
    park["id"] = 7.into();
    let features = [
        point([256.0, 256.0], json!({ "name": "well", "kind": "poi" })),
        line(&[[0.0, 256.0], [512.0, 256.0]], named("road")),
        park,
        square([240.0, 240.0], 30.0, named("pond")),
    ];
    let only_pois = |renderer: Renderer| renderer.filter("kind == poi".parse().unwrap());
    let renderers = [
        only_pois(Renderer::label("shapes", "", Label::new("{name}".parse().unwrap()))),
        only_pois(Renderer::circle("shapes", "", Circle::new(6.0))),
        areas().name("land"),
        strokes(4.0),
    ];
    with_map(scene(&features, renderers), ONE_TILE, |map| {
        let marker = at(256.0, 280.0).image(block([10, 10], RED), 1.0);
        let id = map.host.engine().add_marker(marker).unwrap();
        assert_eq!(pick(map, [256.0, 256.0], 0.0), []);
        map.shoot(above(HOME));
        assert_eq!(
            names(map, [256.0, 256.0], 20.0),
            ["marker", "well", "well", "road", "pond", "park"]
        );
        let all = pick(map, [256.0, 256.0], 20.0);
        assert!(
            matches!(all[..3], [Picked::Marker(found), Picked::Label(_), Picked::Feature(_)] if found == id)
        );
        let park = all[5].feature().unwrap();
        assert_eq!((park.renderer.as_deref(), &*park.source), (Some("land"), "shapes"));
        assert_eq!(park.id, Value::from(7.0));
        let expected = [("name", "park".into()), ("open", true.into()), ("trees", 12.0.into())];
        assert_eq!(park.properties, expected.map(|(key, value)| (key.to_string(), value)).into());
    });
}

#[test]
fn markers_are_picked_topmost_first_until_they_are_removed() {
    with_map(blank(), ONE_TILE, |map| {
        let [under, over] = [100.0, 108.0].map(|x| {
            map.host.engine().add_marker(at(x, 100.0).image(block([10, 10], RED), 1.0)).unwrap()
        });
        map.shoot(above(HOME));
        let (engine, view) = (map.host.engine(), map.view);
        assert_eq!(engine.pick_markers(view, [104.0, 100.0], 0.0).unwrap(), [over, under]);
        // Three right of a corner, and four below it.
        assert_eq!(engine.pick_markers(view, [116.0, 109.0], 4.9).unwrap(), []);
        assert_eq!(engine.pick_markers(view, [116.0, 109.0], 5.1).unwrap(), [over]);
        engine.remove_marker(over).unwrap();
        assert_eq!(engine.pick_markers(view, [104.0, 100.0], 0.0).unwrap(), [under]);
        assert!(engine.pick(view, [f64::NAN, 0.0], 1.0).is_err());
        assert!(engine.pick_markers(view, [0.0, 0.0], -1.0).is_err());
    });
}

#[test]
fn a_finger_reaches_as_far_as_its_radius_from_a_stroke_at_any_pitch() {
    let road = [line(&[[0.0, 256.0], [512.0, 256.0]], named("road"))];
    with_map(scene(&road, [strokes(20.0)]), ONE_TILE, |map| {
        for pitch in [0.0, 60.0] {
            let camera = Camera { pitch, ..above(HOME) };
            map.shoot(camera);
            let edge = expected_px(&camera, ONE_TILE, within(HOME, 0.5, 266.0 / 512.0), 0.0);
            assert_eq!(names(map, edge + DVec2::Y * 7.5, 8.0), ["road"]);
            assert_eq!(names(map, edge + DVec2::Y * 8.5, 8.0), [""; 0]);
        }
    });
}

#[test]
fn a_feature_in_four_tiles_is_picked_once_and_the_cuts_of_their_buffers_are_not_its_outline() {
    let field = [square([-100.0, -100.0], 200.0, named("field"))];
    let outlines = Renderer::stroke("shapes", "", Stroke::new(Length::Pixels(2.0)));
    with_map(scene(&field, [areas(), outlines]), ONE_TILE, |map| {
        map.shoot(Camera { center: at(0.0, 0.0).position, ..above(HOME) });
        assert_eq!(names(map, [256.0, 256.0], 40.0), ["field"]);
        assert_eq!(names(map, [350.0, 256.0], 10.0), ["field"; 2]);
    });
}

#[test]
fn only_what_passes_its_filter_at_this_zoom_and_is_visible_is_picked() {
    let features = ["a", "b"].map(|name| square([200.0, 200.0], 100.0, named(name)));
    let by_zoom = json!(["==", ["get", "name"], ["step", ["zoom"], "a", 20, "b"]]);
    let layers = json!([
        { "id": "by zoom", "type": "fill", "filter": by_zoom },
        { "type": "fill", "minzoom": 22 },
        { "type": "fill", "layout": { "visibility": "none" } },
    ]);
    with_map(style::read(&style::style(&features, layers)).unwrap(), ONE_TILE, |map| {
        for (zoom, expected) in [(14.0, "a"), (19.5, "a"), (20.5, "b")] {
            map.shoot(Camera { zoom, ..above(HOME) });
            assert_eq!(names(map, [256.0, 256.0], 0.0), [expected]);
        }
    });
}

#[test]
fn a_styles_widths_offsets_circles_and_extrusions_are_picked_where_they_are_drawn() {
    let features = [
        line(&[[-200.0, 300.0], [700.0, 380.0]], json!({ "width": 40 })),
        point([120.0, 200.0], json!({ "width": 30 })),
        square([330.0, 150.0], 60.0, json!({ "width": 300 })),
    ];
    let (is, width) = (|kind| json!(["==", ["geometry-type"], kind]), json!(["get", "width"]));
    let layers = json!([
        { "type": "line", "filter": is("LineString"), "paint": { "line-width": width, "line-offset": 25 } },
        { "type": "circle", "filter": is("Point"), "paint": { "circle-radius": width, "circle-stroke-width": 9 } },
        { "type": "circle", "filter": is("Point"),
          "paint": { "circle-radius": 40, "circle-pitch-alignment": "map", "circle-translate": [60, -90] } },
        { "type": "fill-extrusion", "paint": { "fill-extrusion-height": width, "fill-extrusion-base": 120 } },
    ]);
    with_map(style::read(&style::style(&features, layers)).unwrap(), ONE_TILE, |map| {
        assert_picks_what_is_drawn(map, Camera { pitch: 50.0, bearing: 20.0, ..above(HOME) });
    });
}

#[test]
fn buildings_are_picked_by_walls_and_roofs_nearest_first() {
    let tower = |top, name| square([240.0, top], 32.0, json!({ "name": name, "height": 400 }));
    let buildings = Renderer::building("shapes", "", Building::default());
    with_map(scene(&[tower(240.0, "near"), tower(180.0, "far")], [buildings]), ONE_TILE, |map| {
        let camera = Camera { pitch: 60.0, ..above(HOME) };
        assert_picks_what_is_drawn(map, camera);
        let on = |y: f64, up_m| expected_px(&camera, ONE_TILE, within(HOME, 0.5, y / 512.0), up_m);
        assert_eq!(names(map, on(272.0, 20.0), 0.0), ["near"]);
        assert_eq!(names(map, on(256.0, 400.0), 0.0), ["near", "far"]);
        assert_eq!(names(map, on(180.0, 400.0) - DVec2::Y * 5.0, 6.0), ["far"]);
        assert_eq!(names(map, on(180.0, 400.0) - DVec2::Y * 5.0, 4.0), [""; 0]);
    });
}

#[test]
fn a_line_in_the_air_is_picked_there() {
    let cable = world::lines(&[&[[50.0, 256.0, 100.0], [460.0, 256.0, 500.0]]]);
    let scene = world::scene_of(cable, world::red_stroke(Stroke::new(Length::Pixels(8.0))));
    with_map(scene, ONE_TILE, |map| {
        let camera = Camera { pitch: 60.0, ..above(HOME) };
        let shot = map.shoot(camera);
        let aloft = expected_px(&camera, ONE_TILE, within(HOME, 255.0 / 512.0, 0.5), 300.0);
        assert_eq!(shot.at_point(aloft), RED);
        assert_eq!([aloft, DVec2::splat(256.0)].map(|px| pick(map, px, 0.0).len()), [1, 0]);
    });
}

#[test]
fn on_terrain_features_are_picked_on_the_ground_and_not_through_it() {
    let features = [
        square([216.0, 216.0], 80.0, named("summit")),
        line(&[[-300.0, 450.0], [800.0, 450.0]], named("road")),
        square([236.0, -80.0], 40.0, json!({ "name": "behind", "height": 20 })),
        point([256.0, -60.0], json!({ "name": "behind", "height": 0 })),
        square([420.0, 320.0], 50.0, json!({ "name": "hut", "height": 200 })),
    ];
    let tall = |renderer: Renderer| renderer.filter("has(height)".parse().unwrap());
    let renderers = [
        areas(),
        strokes(20.0),
        tall(Renderer::building("shapes", "", Building::default())),
        Renderer::circle("shapes", "", Circle::new(4.0)).filter("height == 0".parse().unwrap()),
    ];
    let hill = elevation(TERRARIUM_PNG, hill_m);
    with_map(hill.under(scene(&features, renderers)), VIEWPORT, |map| {
        let center = within(HOME, 0.5, 1.3);
        let camera =
            Camera { center: LonLat::from_world(center), zoom: 12.5, pitch: 78.0, bearing: 0.0 };
        map.shoot(camera);
        let on = |x: f64, y: f64, up_m: f64| {
            let at = within(HOME, x / 512.0, y / 512.0);
            expected_px(&camera, VIEWPORT, at, hill_m(at) + up_m - hill_m(center))
        };
        assert_eq!(names(map, on(256.0, 285.0, 0.0), 0.0), ["summit"]);
        assert_eq!(names(map, on(256.0, 450.0, 0.0), 1.0), ["road"]);
        assert_eq!(names(map, on(445.0, 345.0, 190.0), 0.0), ["hut"]);
        assert!(!names(map, on(256.0, -60.0, 0.0), 3.0).contains(&"behind".into()));
    });
}

#[test]
fn what_the_fog_hides_is_not_picked() {
    let mut scene = scene(&[square([0.0, 0.0], 512.0, named("field"))], [areas()]);
    scene.draw_distance = Some(Length::Pixels(200.0));
    with_map(scene, ONE_TILE, |map| {
        map.shoot(above(HOME));
        assert_eq!([400.0, 470.0].map(|x| pick(map, [x, 256.0], 0.0).len()), [1, 0]);
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn each_label_of_a_real_valley_leads_to_the_feature_of_its_name() {
    let mut scene = hills::chamonix();
    let mut labels = Renderer::label("streets", "poi", Label::new("{name:latin}".parse().unwrap()));
    labels.layers.extend(["place".into(), "transportation_name".into()]);
    scene.fonts.system = false;
    with_map(scene.renderer(labels), Viewport::new(800, 480), |map| {
        map.shoot(Camera { zoom: 14.5, pitch: 50.0, ..hills::CHAMONIX });
        let labels = map.host.engine().labels(map.view).unwrap();
        assert!(labels.len() > 10);
        for label in labels {
            let [left, top, right, bottom] = label.boxes[0].map(f64::from);
            let picked = pick(map, [left.midpoint(right), top.midpoint(bottom)], 0.0);
            let Picked::Label(feature) = &picked[0] else { panic!("{picked:?}") };
            assert_eq!(feature.properties["name:latin"], Value::from(&*label.text));
            assert!(feature.properties.len() > 1, "{feature:?}");
        }
    });
}
