//! The faults that draped maps are known for, one test each.

use glam::{DVec2, dvec2};
use hairpin::Length::Pixels;
use hairpin::geo::TileId;
use hairpin::{Camera, Color, Encoding, LonLat, Renderer, Scene, Settings, Stroke, Viewport};
use image::ImageFormat;
use serde_json::json;

use crate::support::gpu::{CLEAR, Map, RED, Shot, WHITE, shoot, validated};
use crate::support::hills::*;
use crate::support::world::{
    self, Folder, HOME, above, boxes, lines, red_stroke, scene_of, within,
};

fn white() -> Scene {
    Scene::new().background(Color::hex(0xffffff))
}

fn waves_m(at: DVec2) -> f64 {
    let phase = at / HOME.size();
    1500.0
        + 250.0 * (phase.x * 5.0).sin() * (phase.y * 4.0).cos()
        + 25.0 * (phase.x * 41.0 + phase.y * 33.0).sin()
}

fn ground_m(map: &mut Map, at: DVec2) -> f64 {
    map.host.engine().ground_height(map.view, LonLat::from_world(at)).unwrap().unwrap()
}

/// How many pixels it takes, on average, to cross an edge between red and white in the lower half.
fn edge_width_px(shot: &Shot) -> f64 {
    let (mut blur, mut contrast) = (0.0, 0.0);
    let green = |x, y| f64::from(shot.at(x, y)[1]) / 255.0;
    for (x, y) in
        (1..shot.size[0]).flat_map(|x| (shot.size[1] / 2..shot.size[1]).map(move |y| (x, y)))
    {
        // A linear ramp that is w wide adds w / 6 here, and 1 there.
        blur += 6.0 * green(x, y) * (1.0 - green(x, y));
        contrast += dvec2(green(x, y) - green(x - 1, y), green(x, y) - green(x, y - 1)).length();
    }
    blur / contrast
}

#[test]
fn roads_near_the_camera_are_about_as_sharp_as_on_the_flat_map() {
    let star: Vec<_> = (0..7)
        .map(|i| DVec2::from_angle(0.2 + f64::from(i) * 0.45) * 400.0)
        .map(|way| [dvec2(256.0, 290.0) + way, dvec2(256.0, 290.0) - way].map(<[f64; 2]>::from))
        .collect();
    let scene = scene_of(
        lines(&star.iter().map(|line| &line[..]).collect::<Vec<_>>()),
        red_stroke(Stroke::new(Pixels(10.0))),
    );
    let level = elevation(TERRARIUM_PNG, |_| 500.0);
    validated(|device| {
        for pixel_ratio in [1.0, 2.0] {
            let viewport = Viewport { pixel_ratio, ..VIEWPORT };
            let mut maps = [scene.clone(), level.under(scene.clone())]
                .map(|scene| Map::new(device, scene, viewport));
            for (zoom, pitch) in [(14.0, 30.0), (14.5, 45.0), (14.99, 45.0), (14.99, 65.0)] {
                let [flat, draped] = maps
                    .each_mut()
                    .map(|map| edge_width_px(&map.shoot(Camera { zoom, pitch, ..above(HOME) })));
                println!(
                    "ratio {pixel_ratio}, zoom {zoom}, pitch {pitch}: {flat:.2} px flat, {draped:.2} px draped"
                );
                assert!(draped < flat + 0.5, "{flat} {draped}");
            }
        }
    });
}

#[test]
fn the_distance_does_not_shimmer_and_drapes_have_no_seams() {
    let level = elevation(TERRARIUM_PNG, |_| 500.0);
    // Stripes across the view, which shrink to much less than a pixel, but not in their drapes.
    let stripes: Vec<_> =
        (0..600).map(|i| [-4000.0, 4000.0].map(|x| [x, 300.0 - 8.0 * f64::from(i)])).collect();
    let striped = scene_of(
        lines(&stripes.iter().map(|line| &line[..]).collect::<Vec<_>>()),
        red_stroke(Stroke::new(Pixels(4.0))),
    );
    let lake = Renderer::area("tiles", "").color(Color::hex(0xff0000).with_alpha(0.5));
    let lake = scene_of(boxes(&[([-9000.0, -9000.0, 9000.0, 9000.0], json!({}))]), lake);
    validated(|device| {
        let mut map = Map::new(device, level.under(striped), VIEWPORT);
        let [before, after] = [0.5, 0.503].map(|y| {
            map.shoot(Camera {
                center: LonLat::from_world(within(HOME, 0.5, y)),
                pitch: 80.0,
                ..above(HOME)
            })
        });
        let change = (140..200)
            .flat_map(|y| (0..640).map(move |x| (x, y)))
            .map(|(x, y)| before.at(x, y)[1].abs_diff(after.at(x, y)[1]));
        let mean = change.map(f64::from).sum::<f64>() / (60.0 * 640.0);
        assert!(mean < 12.0 && (60..190).contains(&before.at(320, 160)[1]), "{mean}");

        let shot = map
            .shoot_scene(level.under(lake), Camera { pitch: 60.0, bearing: 33.0, ..above(HOME) });
        assert!(shot.report.drawn.grids > 10 && shot.count(shot.at(0, 0)) == shot.pixels.len());
    });
}

#[test]
fn there_are_no_cracks_and_no_skirt_shows_through() {
    let (heights, half) = (elevation(TERRARIUM_PNG, waves_m), Color::hex(0xffffff).with_alpha(0.5));
    validated(|device| {
        let mut map = Map::new(
            device,
            on_terrain(Scene::new().background(half), heights.url(), Encoding::Terrarium, 2.0),
            VIEWPORT,
        );
        for step in 0..24 {
            let step = f64::from(step);
            let camera = Camera {
                zoom: 13.2 + step * 0.21,
                pitch: 30.0 + step * 7.0 % 25.0,
                bearing: step * 77.0,
                ..above(HOME)
            };
            // Both while the ground morphs, and once it has settled.
            for shot in [map.shoot_now(camera), map.shoot_now(camera), map.shoot(camera)]
                .iter()
                .skip(if step == 0.0 { 2 } else { 0 })
            {
                assert_eq!(shot.count(shot.at(320, 240)), shot.pixels.len(), "{camera:?}");
                assert!(shot.at(320, 240)[3].abs_diff(128) <= 1);
            }
        }
    });
}

#[test]
fn a_missing_damaged_or_late_elevation_tile_takes_its_parents_heights() {
    let (home, plateau) =
        (HOME.ancestor(12), |tile| (tile, world::elevation_tile(tile, TERRARIUM_PNG, |_| 3000.0)));
    let [west, north] =
        [(-1, 0), (0, -1)].map(|(east, south)| home.neighbour(east, south).unwrap());
    let heights =
        Folder::of([plateau(HOME.ancestor(6)), plateau(home), (north, b"garbage".into())]);
    let camera = Camera {
        center: LonLat::from_world(home.bounds().min + 1e-7),
        zoom: 13.0,
        pitch: 55.0,
        bearing: 120.0,
    };
    let mut settings = Settings::default();
    settings.upload_bytes_per_frame = 100_000;
    validated(|device| {
        let mut map = Map::with_settings(device, heights.under(white()), VIEWPORT, settings);
        let frames = std::iter::repeat_with(|| map.shoot_now(camera));
        let whole = frames.inspect(|shot| assert_eq!(shot.count(WHITE), shot.pixels.len()));
        assert!(whole.take_while(|shot| !shot.report.is_complete).count() > 2);
        for tile in [home, west, north] {
            assert!((ground_m(&mut map, within(tile, 0.5, 0.5)) - 3000.0).abs() < 0.1);
        }
    });
}

#[test]
fn neither_the_ground_nor_the_camera_jumps_when_the_detail_changes() {
    // Each level is 120 m higher than the one above it, so any change of level shows.
    let levels = (8..=13).flat_map(|z| {
        (0..9).map(move |i| HOME.ancestor(z).neighbour(i % 3 - 1, i / 3 - 1).unwrap())
    });
    let heights = Folder::of(levels.map(|tile: TileId| {
        (
            tile,
            world::elevation_tile(tile, (32, ImageFormat::Png, Encoding::Terrarium), |_| {
                120.0 * f64::from(tile.z)
            }),
        )
    }));
    let points = [within(HOME, 0.5, 0.5), within(HOME, 0.9, 0.1), within(HOME, 0.2, 0.8)];
    validated(|device| {
        let mut map = Map::new(device, heights.under(white()), Viewport::new(320, 240));
        let camera = |zoom| Camera { zoom, pitch: 50.0, ..above(HOME) };
        map.shoot(camera(9.5));
        let measure = |map: &mut Map| {
            let on_screen =
                map.host.engine().ground_to_screen(map.view, camera(0.0).center).unwrap().unwrap();
            (points.map(|at| ground_m(map, at)), on_screen[1])
        };
        let (mut before, mut range_m) = (measure(&mut map), [f64::MAX, 0.0]);
        for step in (0..100).chain((0..100).rev()) {
            map.shoot_now(camera(9.5 + f64::from(step) * 0.038));
            let now = measure(&mut map);
            // A twelfth of two levels' difference, and of the 14 px that one is on screen.
            assert!(
                (0..3).all(|i| (now.0[i] - before.0[i]).abs() <= 20.1)
                    && (now.1 - before.1).abs() < 2.5,
                "{step}: {before:?} {now:?}"
            );
            (before, range_m) = (now, [range_m[0].min(now.0[0]), now.0[0].max(range_m[1])]);
        }
        assert!(range_m[1] - range_m[0] > 200.0);
    });
}

#[test]
fn the_camera_stays_out_of_a_ridge_and_sees_its_own_feet_on_a_plateau() {
    // A ridge of 1500 m, just where a camera at this zoom and pitch would be.
    let ridge_m = |at: DVec2| {
        3000.0 + 1500.0 * (-((at.y - within(HOME, 0.0, 1.2).y) / (0.3 * HOME.size())).powi(2)).exp()
    };
    let (ridge, plateau) =
        (elevation(TERRARIUM_PNG, ridge_m), elevation(TERRARIUM_PNG, |_| 3000.0));
    let marked = scene_of(
        boxes(&[([246.0, 246.0, 266.0, 266.0], json!({}))]),
        Renderer::area("tiles", "").color(Color::hex(0xff0000)),
    );
    validated(|device| {
        let mut map = Map::new(device, ridge.under(marked.clone()), VIEWPORT);
        let shot = map.shoot(Camera { zoom: 15.0, pitch: 80.0, ..above(HOME) });
        assert_eq!((shot.at(320, 240), shot.count(CLEAR)), (RED, 0));
        for zoom in [13.0, 16.0, 19.0, 22.0] {
            let shot = map.shoot_scene(
                plateau.under(marked.clone()),
                Camera { zoom, pitch: 85.0, ..above(HOME) },
            );
            assert!(shot.each().all(|(at, pixel)| at.y < 230.0 || pixel[3] == 255), "zoom {zoom}");
        }
    });
}

#[test]
fn a_camera_gives_one_picture_whatever_was_cached() {
    let mut scene = Scene::demo().unwrap();
    terrain(&mut scene).elevation_lines = true;
    let camera = Camera { zoom: 13.3, ..scene.camera.or(Camera::default()) };
    let fresh = shoot(scene.clone(), Viewport::new(400, 240), camera);
    validated(|device| {
        let mut map = Map::new(device, scene, Viewport::new(400, 240));
        for (zoom, bearing) in [(15.0, 0.0), (13.2, 100.0), (11.0, 200.0)] {
            map.shoot(Camera { zoom, bearing, ..camera });
            while !map.shoot_now(camera).report.is_complete {}
            // Labels hold their places on purpose, until `load` starts them afresh.
            assert_eq!(map.shoot(camera).differences(&fresh, 0), 0);
        }
    });
}

#[test]
fn no_data_makes_no_spikes_and_the_ground_may_be_below_the_sea() {
    let is_hole = |at: DVec2| {
        (at / HOME.size() * 64.0).floor().element_sum() % 7.0 == 0.0
            || at.distance(within(HOME, 0.3, 0.3)) < HOME.size() / 8.0
    };
    let marked = scene_of(
        boxes(&[([300.0, 300.0, 310.0, 310.0], json!({}))]),
        Renderer::area("tiles", "").color(Color::hex(0xff0000)),
    );
    let camera = Camera { pitch: 55.0, ..above(HOME) };
    validated(|device| {
        for (encoding, no_data_m) in [
            (Encoding::Terrarium, -32768.0),
            (Encoding::Terrarium, 32767.0),
            (Encoding::Mapbox, -10000.0),
        ] {
            let heights = elevation((256, ImageFormat::Png, encoding), |at| {
                if is_hole(at) { no_data_m } else { -420.0 }
            });
            let mut map = Map::new(
                device,
                on_terrain(marked.clone(), heights.url(), encoding, 3.0),
                VIEWPORT,
            );
            let shot = map.shoot(camera);
            let expected =
                expected_px(&camera, VIEWPORT, within(HOME, 305.0 / 512.0, 305.0 / 512.0), 0.0);
            assert!(shot.red_spot().0.distance(expected) < 0.5 && shot.count(CLEAR) == 0);
            assert!((0..100).all(|i| {
                (ground_m(&mut map, within(HOME, f64::from(i) / 100.0, 0.3)) + 420.0).abs() < 0.1
            }));
        }
    });
}

#[test]
fn drapes_stay_within_their_memory_and_the_nearest_are_drawn_first() {
    let level = elevation(TERRARIUM_PNG, |_| 0.0);
    let scene = level.under(red_plain());
    let mut settings = Settings::default();
    (settings.drape_bytes, settings.drapes_per_frame) = (20 << 20, 2);
    validated(|device| {
        let mut map = Map::with_settings(device, scene, VIEWPORT, settings);
        let camera = Camera { pitch: 60.0, ..above(HOME) };
        map.shoot(Camera { pitch: 0.0, ..camera });
        let without_drapes = map.stats().gpu_bytes;
        for bearing in 0..6 {
            assert_eq!(
                map.shoot(Camera { bearing: f64::from(bearing) * 60.0, ..camera }).count(RED),
                640 * 480
            );
        }
        assert!(map.stats().gpu_bytes - without_drapes < 26 << 20);
        map.shoot(camera);
        map.edit(|scene| scene.renderers[0].material.color = Color::hex(0x000000).into());
        let first = map.shoot_now(camera);
        assert_eq!((first.report.drawn.drapes_drawn, first.report.is_complete), (2, false));
        assert!(
            (0..640).all(|x| first.at(x, 0) == RED) && (0..640).any(|x| first.at(x, 479) != RED)
        );
    });
}

fn red_plain() -> Scene {
    let red = Renderer::area("tiles", "").color(Color::hex(0xff0000));
    scene_of(boxes(&[([-9000.0, -9000.0, 9000.0, 9000.0], json!({}))]), red)
}

#[test]
fn tilting_a_flat_map_leaves_no_ground_bare_and_constant_change_reaches_every_drape() {
    let level = elevation(TERRARIUM_PNG, |_| 0.0);
    validated(|device| {
        let mut map = Map::new(device, level.under(red_plain()), Viewport::new(1400, 700));
        let camera = Camera { zoom: 14.4, ..above(HOME) };
        map.shoot(camera);
        let tilted = map.shoot_now(Camera { pitch: 1.0, ..camera });
        assert!(tilted.report.drawn.drapes_drawn > 12 && tilted.count(WHITE) == 0);
        let frames = (0..12).map(|blue| {
            map.edit(|scene| scene.renderers[0].material.color = Color::hex(blue).into());
            map.shoot_now(Camera { pitch: 1.0, ..camera })
        });
        let frames: Vec<_> = frames.collect();
        assert!(
            frames.iter().all(|shot| shot.report.drawn.drapes_drawn == 6)
                && frames[11].count(RED) == 0
        );
    });
}

#[test]
fn from_a_summit_the_lowland_fades_into_the_sky_with_no_band() {
    let peak = elevation(TERRARIUM_PNG, |at| 6.0 * (hill_m(at) - 1000.0));
    let mut sky = hairpin::Sky::default();
    (sky.ground, sky.ground_horizon) = (Color::hex(0x00ff00).into(), Color::hex(0x00ff00).into());
    let scene = peak.under(Scene::new().background(Color::hex(0xff0000))).sky(sky);
    let scene = scene.fog(hairpin::Length::Metres(30_000.0), hairpin::Length::Metres(20_000.0));
    let shot = shoot(scene, VIEWPORT, Camera { pitch: 80.0, ..above(HOME) });
    (1..480).for_each(|y| crate::support::gpu::assert_near(shot.at(3, y), shot.at(3, y - 1), 6));
    crate::support::gpu::assert_near(shot.at(3, 479), RED, 10);
}

#[test]
fn elevation_that_starts_at_a_deep_level_still_carries_the_camera() {
    let heights = elevation(TERRARIUM_PNG, |_| 3000.0);
    let mut scene = heights.under(scene_of(
        boxes(&[([200.0, 200.0, 312.0, 312.0], json!({}))]),
        red_plain().renderers.remove(0),
    ));
    scene.sources.get_mut("height").unwrap().min_zoom = Some(12);
    validated(|device| {
        let mut map = Map::new(device, scene, VIEWPORT);
        for zoom in [12.0, 11.9, 11.0, 10.4, 9.9] {
            let (found, _) = map.shoot(Camera { zoom, pitch: 60.0, ..above(HOME) }).red_spot();
            assert!(found.distance(dvec2(320.0, 240.0)) < 0.5, "zoom {zoom}: {found}");
        }
    });
}
