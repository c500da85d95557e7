//! Hillshade, slopes and elevation lines.

use glam::{DVec2, dvec2};
use hairpin::geo::{TILE_EXTENT, TileId};
use hairpin::scene::Value;
use hairpin::source::TileSource;
use hairpin::stage::{DecodeStage, Layer, Rim, Rims, TerrainGridStage};
use hairpin::{Camera, Color, Encoding, LonLat, Scene, Texture};

use crate::support::data;
use crate::support::gpu::{Map, Shot, assert_near, shoot, validated};
use crate::support::hills::{self, TERRARIUM_PNG, VIEWPORT, elevation, hill_m, plane_m, terrain};
use crate::support::world::{self, Folder, HOME, above, within};

const GREY: [u8; 4] = [160, 160, 160, 255];

fn grey_map(heights: &Folder, set: impl FnOnce(&mut hairpin::Terrain)) -> Scene {
    let mut scene = heights.under(Scene::new().background(Color::hex(0xa0a0a0)));
    set(terrain(&mut scene));
    scene
}

/// How much brighter the hill's left side is than its right, as the picture shows it.
fn left_minus_right(shot: &Shot) -> i32 {
    i32::from(shot.at(260, 250)[1]) - i32::from(shot.at(380, 250)[1])
}

#[test]
fn the_light_turns_with_the_map_without_redrawing_drapes() {
    let (heights, tiles) =
        (elevation(TERRARIUM_PNG, hill_m), Folder::of([(HOME, world::filled_tile("grey"))]));
    let grey = hairpin::Renderer::area("tiles", "grey").color(Color::hex(0xa0a0a0));
    let mut scene = heights.under(tiles.blank_scene().renderer(grey));
    terrain(&mut scene).hillshade = true;
    validated(|device| {
        let mut map = Map::new(device, scene, VIEWPORT);
        for pitch in [0.0, 25.0] {
            let camera = |bearing| Camera { zoom: 13.0, pitch, bearing, ..above(HOME) };
            map.edit(|scene| terrain(scene).rotate_light = true);
            assert!(
                [0.0, 90.0, 180.0]
                    .into_iter()
                    .all(|bearing| left_minus_right(&map.shoot(camera(bearing))) > 25)
            );
            map.edit(|scene| terrain(scene).rotate_light = false);
            let fixed = map.shoot(camera(180.0));
            assert!(left_minus_right(&fixed) < -25 && fixed.report.drawn.drapes_drawn == 0);
            assert_eq!(map.shoot(camera(181.0)).report.drawn.drapes_drawn, 0);
        }
    });
}

#[test]
fn brightness_comes_from_the_light_texture() {
    // Black where the sphere faces west, mid-grey in the middle, and white to the east.
    let light = Texture::from_rgba(
        [5, 1],
        [0, 0, 128, 255, 255].map(|level| [level, level, level, 255]).into(),
    )
    .unwrap();
    for (grade, expected) in [(0.0, GREY), (1.0, [8, 15, 41, 255]), (-1.0, [255, 252, 237, 255])] {
        let heights = elevation(TERRARIUM_PNG, plane_m(dvec2(grade, 0.0)));
        let scene = grey_map(&heights, |terrain| {
            (terrain.hillshade, terrain.light_texture) = (true, Some(light.clone()))
        });
        assert_near(shoot(scene, VIEWPORT, above(HOME)).at(320, 240), expected, 2);
    }
}

#[test]
fn the_hillshade_has_no_seams_between_tiles() {
    // Waves that repeat four times a tile, so the picture must repeat too, borders and all.
    let tile = HOME.ancestor(12);
    let waves = |at: DVec2| {
        let phase = at / tile.size() * 4.0 * std::f64::consts::TAU;
        1000.0
            + 12.0 * (phase.x * 8.0 + 1.0).sin()
            + 15.0 * (phase.y * 7.0 + phase.x * 3.0 + 2.0).sin()
    };
    let heights = elevation(TERRARIUM_PNG, waves);
    let camera =
        Camera { center: LonLat::from_world(tile.bounds().min), zoom: 13.0, ..Camera::default() };
    let shot = shoot(
        grey_map(&heights, |terrain| terrain.hillshade = true),
        hairpin::Viewport::new(600, 600),
        camera,
    );
    assert!(shot.pixels.iter().any(|pixel| pixel[1] < 140));
    for (along, across) in (0..340).flat_map(|along| (290..310).map(move |across| (along, across)))
    {
        assert_near(shot.at(across, along), shot.at(across - 256, along), 2);
        assert_near(shot.at(along, across), shot.at(along, across - 256), 2);
    }
}

#[test]
fn slopes_have_ski_map_bands_flat_or_raised_and_with_no_hillshade() {
    for (degrees, expected) in [
        (27.0, GREY),
        (32.0, [201, 194, 85, 255]),
        (37.5, [202, 135, 98, 255]),
        (42.5, [191, 82, 125, 255]),
        (50.0, [157, 127, 170, 255]),
    ] {
        let heights = elevation(
            TERRARIUM_PNG,
            plane_m(DVec2::from_angle(-2.0) * f64::to_radians(degrees).tan()),
        );
        for (scale, pitch) in [(0.0, 40.0), (2.0, 40.0)] {
            let scene = grey_map(&heights, |terrain| {
                (terrain.slopes, terrain.altitude_scale) = (true, scale)
            });
            assert_near(
                shoot(scene, VIEWPORT, Camera { pitch, ..above(HOME) }).at(320, 240),
                expected,
                2,
            );
        }
    }
}

#[test]
fn elevation_lines_are_spaced_by_zoom_with_every_fifth_stronger_and_unbroken() {
    let heights = elevation(TERRARIUM_PNG, plane_m(dvec2(0.2, 0.0)));
    // Over a border between elevation tiles, which the lines cross.
    let center = LonLat::from_world(within(HOME, 0.5, 0.0));
    validated(|device| {
        let scene = grey_map(&heights, |terrain| {
            (terrain.elevation_lines, terrain.altitude_scale) = (true, 0.0)
        });
        let mut map = Map::new(device, scene.background(Color::hex(0xffffff)), VIEWPORT);
        for (zoom, interval_m) in [(13.0, 50.0), (14.0, 20.0), (15.5, 10.0)] {
            let shot = map.shoot(Camera { center, zoom, ..Camera::default() });
            let spacing_px =
                interval_m / 0.2 / hills::home_width_m() * 512.0 * f64::exp2(zoom - 14.0);
            for (line, y) in (-6..=6).flat_map(|line| (200..280).map(move |y| (line, y))) {
                let x = (320.0 + f64::from(line) * spacing_px) as u32;
                let ink = |x| f64::from(255 - shot.at(x, y)[2]) / f64::from(255 - 0x54);
                let width_px: f64 = (x - 2..=x + 2).map(ink).sum();
                let expected_px = if line % 5 == 0 { 1.1 } else { 0.55 };
                assert!(
                    (0.9..1.8).contains(&(width_px / expected_px)) && ink(x + 8) == 0.0,
                    "zoom {zoom}, line {line}, row {y}: {width_px}"
                );
            }
        }
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn real_contours_lie_on_their_heights_and_meet_across_tiles() {
    let source =
        TileSource::open_url(&data::path("areas/chamonix.terrarium-png256.pmtiles")).unwrap();
    let decode = |tile| {
        DecodeStage::default()
            .elevation(&source.fetch_blocking(tile).unwrap()?, None, Encoding::Terrarium)
            .unwrap()
    };
    let traced = |tile: TileId| {
        let rims: Rims = std::array::from_fn(|i| {
            Some(Rim::of(&decode(tile.neighbour(i as i32 % 3 - 1, i as i32 / 3 - 1)?)?).into())
        });
        let (mut stage, elevation) = (TerrainGridStage::default(), decode(tile).unwrap());
        (
            stage.grid(&elevation, &rims, tile).heights,
            stage.contours(&elevation, &rims, tile, tile).layers.remove(0),
        )
    };
    let height_of = |layer: &Layer, feature| match layer.properties(feature).collect::<Vec<_>>()[..]
    {
        [("ele", &Value::Number(height_m)), ("index", &Value::Bool(is_index))]
            if is_index == (height_m % 500.0 == 0.0) =>
        {
            height_m
        }
        ref other => panic!("{other:?}"),
    };
    let tiles = [2125, 2126].map(|x| traced(TileId::new(12, x, 1458)));
    let mut crossings = [Vec::new(), Vec::new()];
    for (side, (heights, layer)) in tiles.iter().enumerate() {
        assert!(layer.geometry.points().len() > 5000);
        for feature in 0..layer.ids.len() as u32 {
            for point in layer.geometry.parts(feature).flatten() {
                let off_m = heights.height_m((*point / TILE_EXTENT).as_dvec2(), 1)
                    - height_of(layer, feature);
                assert!(off_m.abs() < 0.15, "{off_m}");
                if point.x == [TILE_EXTENT, 0.0][side] {
                    crossings[side].push((point.y, height_of(layer, feature)));
                }
            }
        }
        crossings[side].sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    assert!(crossings[0].len() > 15 && crossings[0].len() == crossings[1].len());
    assert!(
        crossings[0]
            .iter()
            .zip(&crossings[1])
            .all(|(west, east)| west.1 == east.1 && (west.0 - east.0).abs() < 2.0)
    );
}

#[test]
fn elevation_lines_keep_their_spacing_where_a_tile_falls_back_on_its_parent() {
    let slope = |tile| (tile, world::elevation_tile(tile, TERRARIUM_PNG, plane_m(dvec2(0.2, 0.0))));
    // The picture's upper half lies north of the one tile of level 12.
    let heights = Folder::of([HOME.ancestor(8), HOME.ancestor(12)].map(slope));
    let camera = Camera {
        center: LonLat::from_world(within(HOME, 1.5, 0.0)),
        zoom: 14.0,
        ..Camera::default()
    };
    let shot =
        shoot(grey_map(&heights, |terrain| terrain.elevation_lines = true), VIEWPORT, camera);
    let count =
        |y| (1..640).filter(|&x| shot.at(x, y) != GREY && shot.at(x - 1, y) == GREY).count();
    assert!(count(400) >= 20 && count(400) == count(80), "{} {}", count(400), count(80));
}

#[test]
fn the_wrong_encoding_is_named() {
    let bytes = world::elevation_tile(HOME, TERRARIUM_PNG, hill_m);
    let error = DecodeStage::default().elevation(&bytes, None, Encoding::Mapbox).unwrap_err();
    assert!(error.to_string().contains("`encoding` is probably wrong"));
}
