//! The off-centre projection, and the camera's precision.

use std::time::Duration;

use glam::DVec2;
use hairpin::geo::{world_per_metre, world_size_px};
use hairpin::{
    Camera, Color, LonLat, Marker, Padding, Picked, Renderer, Route, Scene, Source, Viewport,
};
use serde_json::json;

use crate::support::car::at;
use crate::support::gpu::{CLEAR, Map, Shot, validated};
use crate::support::hills::*;
use crate::support::world::{Folder, HOME, above, boxes, filled_tile, scene_of, within};

fn pad(map: &mut Map, padding: Padding) {
    map.host.engine().set_padding(map.view, padding, Duration::ZERO).unwrap();
}

#[test]
fn padding_slides_the_picture_with_its_sky_fog_terrain_and_labels() {
    // The focal point goes 60 px to the right and 40 px up.
    let padding = Padding { left: 120.0, bottom: 80.0, ..Padding::default() };
    validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), Viewport::new(400, 300));
        let camera = map.host.engine().camera(map.view).unwrap();
        for altitude_scale in [1.0, 0.0] {
            map.edit(|scene| terrain(scene).altitude_scale = altitude_scale);
            let [centred, slid] = [Padding::default(), padding].map(|padding| {
                pad(&mut map, padding);
                (map.shoot(camera), map.labels().len())
            });
            let part = |shot: &Shot, [left, top]: [u32; 2]| Shot {
                size: [340, 260],
                pixels: (0..340 * 260).map(|i| shot.at(left + i % 340, top + i / 340)).collect(),
                report: shot.report,
            };
            let differences = part(&centred.0, [0, 40]).differences(&part(&slid.0, [60, 0]), 24);
            assert!(differences < 200 && slid.1 > 0, "{differences}");
            assert_eq!(slid.0.count(CLEAR), 0);
        }
    });
}

#[test]
fn queries_and_picking_follow_the_focal_point() {
    let red = Renderer::area("tiles", "").color(Color::hex(0xff0000));
    let scene = scene_of(boxes(&[([280.0, 200.0, 292.0, 212.0], json!({ "name": "box" }))]), red);
    let (heights, spot) = (elevation(TERRARIUM_PNG, hill_m), within(HOME, 0.5586, 0.4023));
    let camera = Camera { pitch: 35.0, bearing: 20.0, ..above(HOME) };
    validated(|device| {
        for (scene, scale) in [(scene.clone(), 0.0), (heights.under(scene), 1.0)] {
            let mut map = Map::new(device, scene, VIEWPORT);
            pad(&mut map, Padding { right: 240.0, top: 80.0, ..Padding::default() });
            map.host.engine().set_focus(map.view, [0.25, 0.75], Duration::ZERO).unwrap();
            let found = map.shoot(camera).red_spot().0;
            let rise_m = scale * (hill_m(spot) - hill_m(within(HOME, 0.5, 0.5)));
            let expected = expected_px(&camera, VIEWPORT, spot, rise_m) + DVec2::new(-220.0, 140.0);
            assert!(found.distance(expected) < 1.5, "{found} is not {expected}");

            let (view, position) = (map.view, LonLat::from_world(spot));
            let marker = map.host.engine().add_marker(Marker::new(position).text("X")).unwrap();
            map.shoot(camera);
            let engine = map.host.engine();
            let px = engine.ground_to_screen(view, position).unwrap().unwrap();
            assert!(found.distance(px.into()) < 0.6);
            let back = engine.screen_to_ground(view, px).unwrap().unwrap();
            assert!(back.to_world().distance(spot) < HOME.size() * 1e-5);
            // Picking goes by what was drawn, whatever has been asked for since.
            engine.set_focus(view, [1.0, 0.0], Duration::ZERO).unwrap();
            let picked = engine.pick(view, px, 3.0).unwrap();
            assert!(matches!(picked[..], [Picked::Marker(id), _] if id == marker), "{picked:?}");
        }
    });
}

#[test]
fn pitch_60_with_70_percent_top_padding_keeps_the_tile_count_bounded() {
    let asked = |device: &_, has_terrain, pitch, top| {
        let (tiles, heights) =
            (Folder::of([(HOME, filled_tile("red"))]), elevation(TERRARIUM_PNG, hill_m));
        // Every tile of every level may be there, so each that is in view is asked for.
        let source = Source::vector(tiles.url()).min_zoom(0).max_zoom(16);
        let scene = scene_of(source, Renderer::area("tiles", "red"));
        let scene = if has_terrain { heights.under(scene) } else { scene };
        let mut map = Map::new(device, scene, Viewport::new(960, 360));
        pad(&mut map, Padding { top, ..Padding::default() });
        let shot = map.shoot(Camera { zoom: 16.0, pitch, bearing: 30.0, ..above(HOME) });
        assert!((0..960).all(|x| shot.at(x, 359) != CLEAR));
        let tiles = map.stats().tiles;
        (tiles.loaded + tiles.absent + tiles.empty, shot.report.drawn.grids)
    };
    validated(|device| {
        for has_terrain in [false, true] {
            let counts = [(60.0, 0.0), (60.0, 252.0), (85.0, 360.0)]
                .map(|(pitch, top)| asked(device, has_terrain, pitch, top));
            println!("terrain {has_terrain}: (tiles, grids) {counts:?}");
            assert!(counts.iter().all(|&(tiles, grids)| tiles < 160 && grids < 200), "{counts:?}");
        }
    });
}

#[test]
fn pans_of_1_cm_at_zoom_22_near_longitude_179_do_not_jitter() {
    let start = LonLat::new(179.0, 0.0).to_world();
    let moved = |east_m, south_m| {
        LonLat::from_world(start + DVec2::new(east_m, south_m) * world_per_metre(0.0))
    };
    let ring = [(-0.4, -0.4), (0.4, -0.4), (0.4, 0.4), (-0.4, 0.4), (-0.4, -0.4)]
        .map(|(east_m, south_m)| moved(east_m, south_m))
        .map(|LonLat { lon, lat }| [lon, lat]);
    let square = Source::geojson(json!({ "type": "Polygon", "coordinates": [ring] }).to_string());
    let scene = scene_of(square, Renderer::area("tiles", "").color(Color::hex(0xff0000)));
    let step_px = 0.01 * world_per_metre(0.0) * world_size_px(22.0);
    validated(|device| {
        let mut map = Map::new(device, scene, Viewport::new(128, 128));
        pad(&mut map, Padding { top: 20.0, ..Padding::default() });
        let mut worst_px = |shoot: &mut dyn FnMut(&mut Map, f64) -> Shot| {
            let spots: Vec<_> =
                (0..40).map(|cm| shoot(&mut map, f64::from(cm) / 100.0).red_spot().0).collect();
            let errors = spots.windows(2).map(|it| (it[0] - it[1]).distance(DVec2::X * step_px));
            errors.fold(0.0, f64::max)
        };
        let camera =
            |east_m| Camera { center: moved(east_m, 0.0), zoom: 22.0, ..Camera::default() };
        let by_hand = worst_px(&mut |map, east_m| map.shoot(camera(east_m)));
        // A car at 1 m/s, on a route that began 100 km away.
        let route = Route::new([moved(-1e5, 0.0), moved(100.0, 0.0)]).unwrap();
        let follow =
            hairpin::Follow { slow_zoom: 22.0, fast_zoom: 22.0, ..hairpin::Follow::NORTH_UP };
        let (mut leader, view) = crate::support::car::engine();
        leader.set_route(route.clone()).unwrap();
        leader.follow(view, follow, Duration::ZERO).unwrap();
        let mut car = crate::support::car::Car::new(&route, 1e5 - 0.8, 1.0);
        let following = worst_px(&mut |map, east_m| {
            car.drive(&mut leader, 0.8 + east_m);
            leader.update(view).unwrap();
            map.host.engine().set_time(at(east_m));
            map.shoot(leader.camera(view).unwrap())
        });
        println!(
            "steps of {step_px:.3} px are off by {by_hand:.4} px, and {following:.4} following"
        );
        assert!(by_hand < 0.05 && following < 0.05);
    });
}
