//! The map on terrain, against arithmetic and on real mountains.

use glam::{DVec2, DVec3};
use hairpin::geo::TileId;
use hairpin::source::mvt::GeometryKind::Rings;
use hairpin::{Camera, Encoding, LonLat, Scene, Source, Terrain, Viewport};
use image::ImageFormat;

use crate::support::data;
use crate::support::gpu::{Map, shoot, validated};
use crate::support::world::{self, Folder, HOME, above, within};

pub const VIEWPORT: Viewport = Viewport::new(640, 480);
pub const TERRARIUM_PNG: (u32, ImageFormat, Encoding) =
    (256, ImageFormat::Png, Encoding::Terrarium);

/// A round hill of 600 m in the middle of `HOME`, on a plain at 1000 m.
pub fn hill_m(at: DVec2) -> f64 {
    1000.0 + 600.0 * (-(at.distance(within(HOME, 0.5, 0.5)) / (0.45 * HOME.size())).powi(2)).exp()
}

/// Elevation tiles around `HOME`, down to level 12.
pub fn elevation(format: (u32, ImageFormat, Encoding), height_m: impl Fn(DVec2) -> f64) -> Folder {
    let around = |z| {
        let home = HOME.ancestor(z);
        (0..9).map(move |i| TileId::new(z, home.x + i % 3 - 1, home.y + i / 3 - 1))
    };
    let tiles = [HOME.ancestor(5)].into_iter().chain([11, 12].into_iter().flat_map(around));
    Folder::of(tiles.map(|tile| (tile, world::elevation_tile(tile, format, &height_m))))
}

pub fn on_terrain(scene: Scene, url: String, encoding: Encoding, scale: f64) -> Scene {
    scene
        .source("height", Source::elevation(url, encoding))
        .terrain(Terrain::new("height").altitude_scale(scale))
}

/// Where a point lands, by MapLibre's camera written out afresh. `rise_m` is above the centre.
pub fn expected_px(camera: &Camera, viewport: Viewport, point: DVec2, rise_m: f64) -> DVec2 {
    let world_px = 512.0 * camera.zoom.exp2();
    let px_per_metre = world_px / (40_075_016.686 * camera.center.lat.to_radians().cos());
    let offset = (point - camera.center.to_world()) * world_px;
    let turned = DVec2::from_angle(-camera.bearing.to_radians()).rotate(offset);
    let seen =
        DVec3::new(turned.x, turned.y, rise_m * px_per_metre).rotate_x(camera.pitch.to_radians());
    let size = DVec2::new(viewport.width.into(), viewport.height.into());
    let distance = size.y / 2.0 / (36.87f64 / 2.0).to_radians().tan();
    (size / 2.0 + seen.truncate() * distance / (distance - seen.z)) * viewport.pixel_ratio
}

pub fn chamonix() -> Scene {
    let streets = data::street_scene(&data::path("areas/chamonix.omt.pmtiles"));
    on_terrain(
        streets,
        data::path("areas/chamonix.terrarium-png256.pmtiles"),
        Encoding::Terrarium,
        1.0,
    )
}

pub const CHAMONIX: Camera =
    Camera { center: LonLat::new(6.875, 45.925), zoom: 13.0, pitch: 70.0, bearing: 200.0 };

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
    assert!(draped.report.drawn.patches > 0 && flat.report.drawn.patches == 0);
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
        assert!(
            first.drapes_drawn > 0 && steady.drapes_drawn == 0 && steady.draws == steady.patches
        );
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
