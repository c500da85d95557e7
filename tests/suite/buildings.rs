//! Buildings, against the camera's arithmetic.

use glam::dvec2;
use hairpin::{Building, Camera, Color, Height, Light, LonLat, Material, Renderer, Scene, Source};
use serde_json::json;

use crate::support::gpu::{Map, RED, Shot, WHITE, assert_near, shoot, validated};
use crate::support::hills::{self, TERRARIUM_PNG, expected_px};
use crate::support::world::{self, Folder, HOME, ONE_TILE, above, boxes, scene_of, within};

fn town(source: Source, material: Material) -> Scene {
    scene_of(
        source,
        Renderer::building("tiles", "building", Building::default()).material(material),
    )
}

fn red() -> Material {
    Material::new(Color::hex(0xff0000))
}

fn pitched() -> Camera {
    Camera { pitch: 60.0, ..above(HOME) }
}

/// The first and the last row of a column that are not white.
fn extent(shot: &Shot, x: u32) -> [f64; 2] {
    let mut rows = (0..shot.size[1]).filter(|&y| shot.at(x, y) != WHITE);
    [rows.next().unwrap(), rows.next_back().unwrap() + 1].map(f64::from)
}

#[test]
fn roof_and_base_come_from_properties() {
    let constant = Building {
        height: Height::constant(90.0),
        base: Height::from_keys(&["floor"], 0.0),
        light: None,
    };
    for (building, properties, [base_m, roof_m]) in [
        (
            Building::default(),
            json!({ "render_height": 200, "render_min_height": 80, "height": 5 }),
            [80.0, 200.0],
        ),
        (Building::default(), json!({ "height": "150 m" }), [0.0, 150.0]),
        (Building::default(), json!({ "height": "tall" }), [0.0, 9.0]),
        (constant, json!({ "height": 300, "floor": 30 }), [30.0, 90.0]),
    ] {
        let renderer = Renderer::building("tiles", "", building).material(red());
        let shot = shoot(
            scene_of(boxes(&[([224.0, 224.0, 288.0, 288.0], properties)]), renderer),
            ONE_TILE,
            pitched(),
        );
        let row = |y: f64, height_m| {
            expected_px(&pitched(), ONE_TILE, within(HOME, 0.5, y / 512.0), height_m).y
        };
        let [top, bottom] = extent(&shot, 256);
        assert!(
            (top - row(224.0, roof_m)).abs() <= 0.6 && (bottom - row(288.0, base_m)).abs() <= 0.6,
            "{roof_m}"
        );
    }
}

#[test]
fn faces_are_lit_by_phongs_terms() {
    let source = boxes(&[([192.0, 192.0, 320.0, 320.0], json!({ "height": 300 }))]);
    let camera = Camera { bearing: 45.0, ..pitched() };
    let lit = |material: Material, azimuth, elevation| {
        let mut scene = town(source.clone(), material);
        scene.light = Light { azimuth, elevation, ..Light::default() };
        let shot = shoot(scene, ONE_TILE, camera);
        // The western wall, the southern one, and the middle of the roof.
        [
            shot.at(220, 250),
            shot.at(292, 250),
            shot.at_point(expected_px(&camera, ONE_TILE, within(HOME, 0.5, 0.5), 300.0)),
        ]
    };
    let [west, south, roof] = lit(red().phong(0.2, 0.6, 0.0, 1.0), 270.0, 30.0);
    for (found, share) in [(west, 0.2 + 0.6 * 0.866), (south, 0.2), (roof, 0.2 + 0.6 * 0.5)] {
        assert_near(found, [(share * 255.0f64).round() as u8, 0, 0, 255], 1);
    }
    // A light straight ahead glints on the roof, as seen from 25 degrees above it, and not on the
    // walls.
    let [west, _, roof] = lit(red().phong(0.2, 0.0, 0.5, 30.0), 45.0, 24.0);
    assert_near(west, [51, 0, 0, 255], 1);
    assert_near(roof, [51 + 127, 127, 127, 255], 3);
}

#[test]
fn a_translucent_town_shows_only_its_front_surface() {
    let block =
        |left: f64, top: f64| ([left, top, left + 90.0, top + 70.0], json!({ "height": 250 }));
    // Overlapping, touching, doubled, one behind another, and astride a tile border.
    let source = boxes(&[
        block(200.0, 300.0),
        block(240.0, 300.0),
        block(240.0, 300.0),
        block(330.0, 300.0),
        block(220.0, 180.0),
        block(470.0, 300.0),
    ]);
    let camera =
        Camera { center: LonLat::from_world(within(HOME, 0.7, 0.5)), bearing: 20.0, ..pitched() };
    let opaque = shoot(town(source.clone(), red()), ONE_TILE, camera);
    let half = shoot(town(source, red().intensity(0.5)), ONE_TILE, camera);
    assert!(opaque.count(RED) > 20_000);
    for (pixel, covered) in half.pixels.iter().zip(&opaque.pixels) {
        assert_near(*pixel, if *covered == RED { [255, 128, 128, 255] } else { WHITE }, 1);
    }
}

#[test]
fn a_building_has_no_wall_along_a_tile_border() {
    use hairpin::source::mvt::GeometryKind::Rings;
    // The tile to the east is absent, so a wall on the border would be in plain view from there.
    let folder = Folder::of([(
        HOME,
        world::vector_tile("building", Rings, &[&[world::rectangle([3500, 1500], [4200, 2600])]]),
    )]);
    let building = Building { height: Height::constant(200.0), ..Building::default() };
    let scene = folder
        .blank_scene()
        .renderer(Renderer::building("tiles", "building", building).material(red()));
    let border = within(HOME, 1.0, 0.5);
    let camera = Camera { center: LonLat::from_world(border), bearing: 270.0, ..pitched() };
    let shot = shoot(scene, ONE_TILE, camera);
    assert!((extent(&shot, 256)[1] - expected_px(&camera, ONE_TILE, border, 200.0).y).abs() <= 0.6);
}

#[test]
fn a_parent_that_stands_in_brings_only_the_buildings_of_the_gap() {
    use hairpin::source::mvt::GeometryKind::Rings;
    let corners = [[1000, 1000], [3000, 1000]]
        .map(|[x, y]| vec![world::rectangle([x, y], [x + 400, y + 400])]);
    let parent = world::vector_tile("building", Rings, &[&corners[0], &corners[1]]);
    let folder = Folder::of([(HOME, parent), (HOME.children()[0], Vec::new())]);
    let scene = folder
        .blank_scene()
        .renderer(Renderer::building("tiles", "building", Building::default()).material(red()));
    let shot =
        shoot(scene, hairpin::Viewport::new(1024, 1024), Camera { zoom: 15.0, ..above(HOME) });
    assert_eq!([shot.at(300, 300), shot.at(800, 300)], [WHITE, RED]);
}

#[test]
fn on_a_slope_a_building_neither_floats_nor_is_buried() {
    let slope_m = hills::plane_m(dvec2(0.5, 0.0));
    let heights = hills::elevation(TERRARIUM_PNG, &slope_m);
    let camera = Camera { zoom: 16.0, pitch: 80.0, ..above(HOME) };
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), ONE_TILE);
        // The ground rises by 52 m under it, so the low one would vanish at its upper end.
        for height_m in [60.0, 8.0] {
            let source = boxes(&[([240.0, 250.0, 272.0, 256.0], json!({ "height": height_m }))]);
            let shot = map.shoot_scene(heights.under(town(source, red())), camera);
            for x in [243.0, 256.0, 269.0] {
                let at = within(HOME, x / 512.0, 0.5);
                let px = |rise_m| expected_px(&camera, ONE_TILE, at, rise_m);
                let ground = px(slope_m(at) - 1000.0);
                assert_eq!(
                    [-1.5, 1.5].map(|down| shot.at_point(ground + dvec2(0.0, down))),
                    [RED, WHITE],
                    "{height_m} m at {x}"
                );
                if height_m > 50.0 {
                    assert_eq!(shot.at_point(px(height_m - 2.0)), RED);
                    assert_ne!(shot.at_point(px(height_m + 7.0)), RED);
                }
            }
        }
    });
}

/// So many that they are drawn in an image of their own, unless another pass needs their depth.
#[test]
fn a_crowd_of_translucent_buildings_looks_the_same_drawn_once_as_twice() {
    let block = |i: u32| {
        let [x, y] = [i % 32, i / 32].map(|step| f64::from(step) * 16.0);
        ([x + 3.0, y + 3.0, x + 12.0, y + 12.0], json!({ "height": 20 + i % 7 * 9 }))
    };
    let blocks = boxes(&Vec::from_iter((0..1024).map(block)));
    let once = town(blocks, red().lit(true).intensity(0.6));
    let none =
        Renderer::building("tiles", "", Building::default()).filter("has(x)".parse().unwrap());
    let [twice, once] =
        [once.clone().renderer(none), once].map(|it| shoot(it, ONE_TILE, pitched()));
    assert!(once.report.drawn.vertices * 3 < twice.report.drawn.vertices * 2);
    // Where two faces meet, either may win.
    let (differences, open) = (once.differences(&twice, 1), once.count(WHITE));
    assert!(differences < 300 && open < 200_000, "{differences} {open}");
}
