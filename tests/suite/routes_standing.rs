//! Routes and the puck among terrain, buildings and labels.

use glam::{DVec2, dvec2};
use hairpin::{Building, Camera, Color, Length, Material, Pose, Renderer, Route, Scene, Viewport};
use serde_json::json;

use crate::support::data;
use crate::support::gpu::{Map, RED, Shot, WHITE, assert_near, validated};
use crate::support::hills::{CHAMONIX, TERRARIUM_PNG, VIEWPORT, chamonix, elevation, hill_m};
use crate::support::routes::{plain, redness, spot, track};
use crate::support::world::{self, HOME, ONE_TILE, above};

const BLACK: [u8; 4] = [0, 0, 0, 255];

/// The pixels that a column's soft edges take, on average over the columns that the route crosses.
fn softness(shot: &Shot) -> f64 {
    let count =
        |x, is: fn(f64) -> bool| (0..shot.size[1]).filter(|&y| is(redness(shot.at(x, y)))).count();
    let crossed: Vec<_> = (0..shot.size[0]).filter(|&x| count(x, |red| red > 0.95) > 0).collect();
    assert!(crossed.len() > 200);
    let soft: usize = crossed.iter().map(|&x| count(x, |red| (0.05..0.95).contains(&red))).sum();
    soft as f64 / crossed.len() as f64
}

/// Adds a black box of some opacity on pixels of `HOME`.
fn with_building(scene: Scene, footprint: [f64; 4], height_m: f64, alpha: f32) -> Scene {
    let black = Material::new(Color::hex(0x000000).with_alpha(alpha));
    let source = world::boxes(&[(footprint, json!({ "height": height_m }))]);
    let renderer = Renderer::building("boxes", "boxes", Building::default()).material(black);
    scene.source("boxes", source).renderer(renderer)
}

#[test]
fn a_route_is_as_sharp_on_terrain_as_on_a_flat_map() {
    let hills = elevation(TERRARIUM_PNG, hill_m);
    let camera = Camera { center: spot([256.0, 400.0]), zoom: 15.7, pitch: 45.0, bearing: 0.0 };
    let [flat, raised] = [Scene::new(), hills.under(Scene::new())].map(|scene| {
        let route = track(&[[0.0, 380.0], [512.0, 440.0]]);
        softness(&validated(|device| {
            Map::with_route(device, plain(scene), VIEWPORT, route).shoot(camera)
        }))
    });
    println!("soft pixels in a column: {flat:.2} flat, {raised:.2} on terrain");
    assert!(flat < 2.1 && raised < flat * 1.15);
}

#[test]
fn a_route_lies_on_the_ground_that_is_drawn_even_while_that_morphs() {
    let rough = |at: DVec2| {
        let px = at / HOME.size() * 512.0;
        hill_m(at) + 12.0 * (px.x / 11.0).sin() * (px.y / 13.0).cos()
    };
    let hills = elevation(TERRARIUM_PNG, rough);
    let line = track(&[[150.0, 480.0], [330.0, 420.0], [200.0, 350.0], [256.0, 290.0]]);
    validated(|device| {
        let mut map =
            Map::with_route(device, plain(hills.under(Scene::new())), VIEWPORT, line.clone());
        let looking =
            |zoom| Camera { center: spot([256.0, 390.0]), zoom, pitch: 35.0, bearing: 0.0 };
        map.shoot(looking(14.4));
        map.shoot(looking(13.0));
        let mut morphing = 0;
        for frame in 0..16 {
            let shot = map.shoot_now(looking(14.4));
            morphing += u32::from(!shot.report.is_complete);
            let steps = (0..=400).map(|step| line.at(line.length_m() * f64::from(step) / 400.0).0);
            for px in steps.map(|position| map.px(position)) {
                assert!(redness(shot.at_point(px)) > 0.9, "frame {frame}, at {px}");
            }
        }
        assert!(morphing > 5);
    });
}

#[test]
fn a_ridge_hides_a_route_and_a_building_before_the_ridge_does_not_show_it() {
    let hills = elevation(TERRARIUM_PNG, hill_m);
    let camera = Camera { center: spot([256.0, 480.0]), zoom: 13.5, pitch: 78.0, bearing: 0.0 };
    for alpha in [1.0, 0.7] {
        let scene =
            with_building(hills.under(Scene::new()), [100.0, 500.0, 400.0, 520.0], 700.0, alpha);
        validated(|device| {
            let behind = track(&[[200.0, 50.0], [310.0, 50.0]]);
            let mut map = Map::with_route(device, plain(scene), VIEWPORT, behind);
            let shot = map.shoot(camera);
            assert_ne!(shot.at_point(map.px(spot([256.0, 50.0]))), WHITE);
            assert!(shot.pixels.iter().all(|[red, green, ..]| red == green));
            assert!(map.shoot(Camera { pitch: 25.0, zoom: 13.0, ..camera }).count(RED) > 100);
        });
    }
}

#[test]
fn a_route_shows_dimmed_through_a_building_flat_and_on_terrain() {
    let plateau = elevation(TERRARIUM_PNG, |_| 1000.0);
    for ground in [Scene::new(), plateau.under(Scene::new())] {
        let mut scene = plain(with_building(ground, [200.0, 270.0, 300.0, 300.0], 300.0, 1.0));
        scene.route.hidden_opacity = 0.4;
        validated(|device| {
            let route = track(&[[50.0, 256.0], [450.0, 256.0], [450.0, 320.0], [50.0, 320.0]]);
            let mut map = Map::with_route(device, scene, ONE_TILE, route);
            let camera = Camera { pitch: 50.0, ..above(HOME) };
            let shot = map.shoot(camera);
            assert_eq!([shot.at(100, 256), shot.at(256, 245)], [RED, BLACK]);
            assert_near(shot.at(256, 256), [102, 0, 0, 255], 1);
            assert_eq!(shot.at_point(map.px(spot([256.0, 320.0]))), RED);
            map.edit(|scene| scene.route.hidden_opacity = 0.0);
            assert_eq!(map.shoot(camera).at(256, 256), BLACK);
        });
    }
}

/// A style with a black word in the middle of `HOME`, and a green line that comes after the word.
fn lettered() -> Scene {
    let [center, west, east] = [256.0, 0.0, 512.0].map(|x| world::position(&[x, 256.0]));
    let geojson = |kind, coordinates| json!({ "type": "geojson", "data": { "type": kind, "coordinates": coordinates } });
    let style = json!({
        "version": 8,
        "sources": { "point": geojson("Point", json!(center)), "line": geojson("LineString", json!([west, east])) },
        "layers": [
            { "id": "word", "type": "symbol", "source": "point", "layout": { "text-field": "HHH", "text-size": 40 } },
            { "id": "line", "type": "line", "source": "line", "paint": { "line-color": "lime", "line-width": 4 } },
        ],
    });
    plain(hairpin::SceneFile::new(style.to_string(), "style.json").scene().unwrap())
}

#[test]
fn a_route_is_over_every_line_and_under_every_label() {
    let shot = validated(|device| {
        let route = track(&[[100.0, 256.0], [400.0, 256.0]]);
        Map::with_route(device, lettered(), ONE_TILE, route).shoot(above(HOME))
    });
    assert_eq!([shot.at(50, 256), shot.at(150, 256)], [[0, 255, 0, 255], RED]);
    assert!((200..300).filter(|&x| shot.at(x, 259) == BLACK).count() >= 12);
}

fn with_puck(mut scene: Scene) -> Scene {
    (scene.puck.color, scene.puck.outline_color) = (Color::hex(0xff0000), Color::hex(0xff0000));
    scene.puck.size = Length::Pixels(40.0).into();
    scene.background(Color::hex(0xffffff))
}

/// The corners of the box around what is red.
fn red_box(shot: &Shot) -> [DVec2; 2] {
    let red =
        || shot.each().filter(|&(_, [red, green, ..])| red > 150 && green < 100).map(|it| it.0);
    [red().reduce(DVec2::min).unwrap() - 0.5, red().reduce(DVec2::max).unwrap() + 0.5]
}

#[test]
fn the_puck_points_its_way_and_keeps_its_size() {
    validated(|device| {
        let mut map = Map::new(device, with_puck(Scene::new()), ONE_TILE);
        assert_eq!(map.shoot(above(HOME)).count(WHITE), 512 * 512);
        for (heading, bearing, front) in
            [(0.0, 0.0, dvec2(0.0, -1.0)), (120.0, 30.0, dvec2(1.0, 0.0))]
        {
            map.park(Pose { position: spot([256.0; 2]), heading });
            let shot = map.shoot(Camera { bearing, ..above(HOME) });
            let is_red = |ahead: f64, right: f64| {
                shot.at_point(256.0 + front * ahead + front.perp() * right)[1] == 0
            };
            let found = [(17.0, 0.0), (17.0, 9.0), (-14.0, 12.0), (-14.0, -12.0), (-15.0, 0.0)]
                .map(|(a, b)| is_red(a, b));
            assert_eq!(found, [true, false, true, true, false]);
        }
        let widths =
            [(12.0, 256.0), (14.0, -300.0), (14.0, 420.0), (20.0, 256.0)].map(|(zoom, y)| {
                map.park(Pose { position: spot([256.0, y]), heading: 0.0 });
                let [min, max] = red_box(&map.shoot(Camera { zoom, pitch: 60.0, ..above(HOME) }));
                (max - min).x
            });
        assert!(widths.iter().all(|px| (px - 32.0).abs() <= 1.0), "{widths:?}");
    });
}

#[test]
fn the_puck_is_on_the_terrain_and_over_buildings() {
    let hills = elevation(TERRARIUM_PNG, hill_m);
    let scene = with_building(hills.under(Scene::new()), [200.0, 370.0, 400.0, 400.0], 900.0, 1.0);
    validated(|device| {
        let mut map = Map::new(device, with_puck(scene), VIEWPORT);
        let (camera, position) = (Camera { pitch: 50.0, ..above(HOME) }, spot([300.0, 350.0]));
        let bare = map.shoot(camera);
        map.park(Pose { position, heading: 0.0 });
        let [min, max] = red_box(&map.shoot(camera));
        assert_eq!(bare.at_point(map.px(position)), BLACK);
        assert!(min.midpoint(max).distance(map.px(position)) < 3.0);
    });
}

#[test]
fn labels_keep_clear_of_the_puck() {
    validated(|device| {
        let mut map = Map::new(device, with_puck(lettered()), ONE_TILE);
        let counts = [256.0, 380.0].map(|x| {
            map.park(Pose { position: spot([x, 256.0]), heading: 0.0 });
            map.shoot(above(HOME));
            map.labels().len()
        });
        assert_eq!(counts, [0, 1]);
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_real_track_shows_on_real_mountains_wherever_its_ground_does() {
    let route = Route::load(data::path("areas/utmb.gpx")).unwrap().with_waypoints([]).unwrap();
    validated(|device| {
        let viewport = Viewport::new(640, 360);
        let mut map = Map::with_route(device, plain(chamonix()), viewport, route.clone());
        let shot = map.shoot(Camera { zoom: 12.0, pitch: 55.0, ..CHAMONIX });
        let (mut seen, mut missed) = (0, 0);
        for position in route.track().points() {
            let engine = map.host.engine();
            let Some(px) = engine.ground_to_screen(map.view, position).unwrap() else { continue };
            let is_inside = (0.0..640.0).contains(&px[0]) && (1.0..359.0).contains(&px[1]);
            let first = is_inside.then(|| engine.screen_to_ground(map.view, px).unwrap()).flatten();
            if first.is_some_and(|first| first.to_world().distance(position.to_world()) < 1e-8) {
                // On a ridge, the middle of the point's own pixel may lie on what is behind.
                let around = [-1.0, 0.0, 1.0].map(|down| shot.at_point(dvec2(px[0], px[1] + down)));
                let is_red = around.iter().any(|&[red, green, ..]| red.saturating_sub(green) > 60);
                (seen, missed) = (seen + 1, missed + u32::from(!is_red));
            }
        }
        println!("{missed} of {seen} points in sight are not red");
        assert!(seen > 300 && missed == 0);
    });
}
