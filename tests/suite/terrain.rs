//! The map on terrain, against arithmetic and on real mountains.

use glam::DVec2;
use hairpin::source::mvt::GeometryKind::Rings;
use hairpin::{Camera, Encoding, LonLat, Viewport};
use image::ImageFormat;

use crate::support::gpu::{Map, shoot, validated};
use crate::support::hills::*;
use crate::support::world::{self, Folder, HOME, above, within};

#[test]
fn a_marker_on_a_hill_lands_where_the_arithmetic_puts_it() {
    let marker = world::rectangle([2048 - 40, 2560 - 40], [2048 + 40, 2560 + 40]);
    let tiles = Folder::of([(HOME, world::vector_tile("red", Rings, &[&[marker]]))]);
    let marker = within(HOME, 0.5, 0.625);
    validated(|device| {
        for (format, scale, zoom, pitch, bearing, pixel_ratio) in [
            (TERRARIUM_PNG, 1.0, 14.0, 60.0, 0.0, 1.0),
            (TERRARIUM_PNG, 1.5, 13.4, 75.0, 40.0, 2.0),
            ((256, ImageFormat::WebP, Encoding::Mapbox), 1.0, 14.3, 45.0, -70.0, 1.0),
            ((512, ImageFormat::WebP, Encoding::Terrarium), 0.5, 14.6, 30.0, 10.0, 1.0),
            ((512, ImageFormat::Png, Encoding::Mapbox), 1.0, 13.9, 55.0, 330.0, 1.0),
        ] {
            let (heights, center) = (elevation(format, hill_m), within(HOME, 0.62, 0.8));
            let camera = Camera { center: LonLat::from_world(center), zoom, pitch, bearing };
            let viewport = Viewport { pixel_ratio, ..VIEWPORT };
            let scene = on_terrain(tiles.scene(), heights.url(), format.2, scale);
            let (found, area) = Map::new(device, scene, viewport).shoot(camera).red_spot();
            let expected =
                expected_px(&camera, viewport, marker, (hill_m(marker) - hill_m(center)) * scale);
            assert!(area > 10.0 && found.distance(expected) < 2.0, "{found} is not {expected}");
            assert!(
                found.distance(expected_px(&camera, viewport, marker, 0.0)) > 15.0,
                "the hill is too low to tell"
            );
        }
    });
}

#[test]
fn level_terrain_shows_the_flat_map() {
    let diamond = vec![[2048, 300], [3800, 2048], [2048, 3800], [300, 2048]];
    let tiles = Folder::of([(HOME, world::vector_tile("red", Rings, &[&[diamond]]))]);
    let plateau = elevation(TERRARIUM_PNG, |_| 3000.0);
    let camera = Camera { pitch: 40.0, bearing: 20.0, ..above(HOME) };
    let flat = shoot(tiles.scene(), VIEWPORT, camera);
    let draped =
        shoot(on_terrain(tiles.scene(), plateau.url(), Encoding::Terrarium, 1.0), VIEWPORT, camera);
    assert!(draped.report.drawn.grids > 0 && flat.report.drawn.grids == 0);
    assert!(draped.differences(&flat, 130) <= 4, "more than the four tips differ");
}

#[test]
fn a_steady_frame_draws_only_the_grids_and_deep_zooms_cost_no_more() {
    let (tiles, heights) =
        (Folder::of([(HOME, world::filled_tile("red"))]), elevation(TERRARIUM_PNG, hill_m));
    validated(|device| {
        let mut map = Map::new(
            device,
            on_terrain(tiles.scene(), heights.url(), Encoding::Terrarium, 1.0),
            VIEWPORT,
        );
        let camera = Camera { pitch: 25.0, ..above(HOME) };
        let first = map.shoot(camera).report.drawn;
        let steady = map.shoot(camera).report.drawn;
        assert!(first.drapes_drawn > 0 && steady.drapes_drawn == 0 && steady.draws == steady.grids);
        map.shoot(Camera { zoom: 17.0, ..camera });
        let before = map.stats();
        for zoom in [18.0, 20.0, 22.0] {
            let shot = map.shoot(Camera { zoom, ..camera });
            assert_eq!(shot.count(crate::support::gpu::RED), shot.pixels.len(), "zoom {zoom}");
        }
        assert_eq!(map.stats().tiles.loaded, before.tiles.loaded);
        assert!(map.stats().gpu_bytes < 2 * before.gpu_bytes);
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn chamonix_has_woods_roads_and_a_skyline() {
    let shot = shoot(chamonix(), VIEWPORT, Camera { pitch: 80.0, zoom: 12.0, ..CHAMONIX });
    let (wood, road) = ([0x9c, 0xc2, 0x8a, 255], [0xff, 0xcc, 0x66, 255]);
    assert!(shot.count(wood) > 20_000 && shot.count(road) > 20);
    let skyline: Vec<_> =
        (0..640).map(|x| (0..480).find(|&y| shot.at(x, y)[3] > 0).unwrap()).collect();
    assert!(skyline.iter().max().unwrap() - skyline.iter().min().unwrap() > 40);
}

#[test]
fn heights_fade_with_pitch_and_zoom_without_a_jump() {
    let marker = world::rectangle([2048 - 60; 2], [2048 + 60; 2]);
    let tiles = Folder::of([(HOME, world::vector_tile("red", Rings, &[&[marker]]))]);
    let (heights, summit, center) =
        (elevation(TERRARIUM_PNG, hill_m), within(HOME, 0.5, 0.5), within(HOME, 0.9, 0.7));
    validated(|device| {
        let mut map = Map::new(device, heights.under(tiles.scene()), VIEWPORT);
        let mut shares = Vec::new();
        for pitch in 0..=24 {
            let camera = Camera {
                center: LonLat::from_world(center),
                zoom: 13.5,
                pitch: pitch.into(),
                bearing: 0.0,
            };
            let found = map.shoot(camera).red_spot().0;
            let [flat, full] = [0.0, hill_m(summit) - hill_m(center)]
                .map(|rise_m| expected_px(&camera, VIEWPORT, summit, rise_m));
            shares.push((found - flat).dot(full - flat) / full.distance_squared(flat));
        }
        assert!(
            shares[0].abs() < 0.02 && shares[20..].iter().all(|share| (share - 1.0).abs() < 0.03),
            "{shares:?}"
        );
        assert!(
            shares.windows(2).all(|pair| (-0.03..0.11).contains(&(pair[1] - pair[0]))),
            "{shares:?}"
        );

        let mut grids =
            |zoom| map.shoot(Camera { zoom, pitch: 60.0, ..above(HOME) }).report.drawn.grids;
        assert!(grids(6.9) == 0 && grids(7.0) == 0 && grids(7.01) > 0);
        let far = LonLat::from_world(within(HOME, 30.0, -30.0));
        let [below, beyond] = [7.0, 7.01].map(|zoom| {
            map.shoot(Camera { zoom, pitch: 60.0, ..above(HOME) });
            DVec2::from(map.host.engine().ground_to_screen(map.view, far).unwrap().unwrap())
        });
        assert!(below.distance(beyond) < 1.0);
    });
}

#[test]
fn the_altitude_scale_animates_without_building_anything_and_at_zero_loads_nothing() {
    let (tiles, heights) =
        (Folder::of([(HOME, world::filled_tile("red"))]), elevation(TERRARIUM_PNG, hill_m));
    let camera = Camera { pitch: 60.0, zoom: 13.0, ..above(HOME) };
    validated(|device| {
        let mut map = Map::new(
            device,
            on_terrain(tiles.scene(), heights.url(), Encoding::Terrarium, 0.0),
            VIEWPORT,
        );
        let flat = map.shoot(camera);
        assert_eq!((map.stats().tiles.loaded, flat.report.drawn.grids), (1, 0));
        let scales = [0.5, 1.0, 2.0, 3.0];
        let mut shoot_at = |scale| {
            map.edit(|scene| terrain(scene).altitude_scale = scale);
            (map.shoot(camera), map.stats().uploaded_bytes)
        };
        let (first, again) = (scales.map(&mut shoot_at), scales.map(&mut shoot_at));
        assert!(again.iter().all(|(_, uploaded)| *uploaded == first[3].1));
        assert!(first.windows(2).all(|pair| pair[0].0.differences(&pair[1].0, 50) > 1000));
        assert_eq!(shoot_at(0.0).0.differences(&flat, 0), 0);
    });
}

#[test]
fn queries_use_the_surface_that_is_drawn() {
    let marker = world::rectangle([2400 - 30, 2300 - 30], [2400 + 30, 2300 + 30]);
    let tiles = Folder::of([(HOME, world::vector_tile("red", Rings, &[&[marker]]))]);
    let (heights, marker) =
        (elevation(TERRARIUM_PNG, hill_m), within(HOME, 2400.0 / 4096.0, 2300.0 / 4096.0));
    let center = LonLat::from_world(within(HOME, 0.6, 0.7));
    validated(|device| {
        let mut map = Map::new(
            device,
            on_terrain(tiles.scene(), heights.url(), Encoding::Terrarium, 1.5),
            VIEWPORT,
        );
        for pitch in [0.0, 10.0, 82.0] {
            let found =
                map.shoot(Camera { center, zoom: 13.6, pitch, bearing: -30.0 }).red_spot().0;
            let (view, engine, position) =
                (map.view, map.host.engine(), LonLat::from_world(marker));
            assert!(
                (engine.ground_height(view, position).unwrap().unwrap() - hill_m(marker)).abs()
                    < 4.0
            );
            let on_screen = engine.ground_to_screen(view, position).unwrap().unwrap();
            assert!(found.distance(on_screen.into()) < 0.6, "{found} {on_screen:?}");
            let back = engine.screen_to_ground(view, on_screen).unwrap().unwrap();
            assert!(back.to_world().distance(marker) < HOME.size() * 1e-5, "pitch {pitch}");
        }
        assert_eq!(map.host.engine().screen_to_ground(map.view, [5.0, 0.0]).unwrap(), None);
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn mont_blanc_and_the_town_have_their_heights() {
    let srtm = crate::support::data::path("areas/chamonix-srtm-only.terrain-rgb-png256.pmtiles");
    validated(|device| {
        for scene in [chamonix(), on_terrain(chamonix(), srtm, Encoding::Mapbox, 2.0)] {
            let mut map = Map::new(device, scene, Viewport::new(320, 240));
            for (center, expected_m) in
                [(LonLat::new(6.8652, 45.8326), 4791.0), (LonLat::new(6.8694, 45.9237), 1045.0)]
            {
                map.shoot(Camera { center, pitch: 45.0, ..CHAMONIX });
                let found_m = map.host.engine().ground_height(map.view, center).unwrap().unwrap();
                println!("{found_m:.1} m at {center:?}");
                assert!((found_m - expected_m).abs() < 20.0, "{found_m}");
            }
        }
    });
}
