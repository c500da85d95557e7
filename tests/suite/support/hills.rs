//! Made-up and real terrain, and the camera's arithmetic to check it by.

use glam::{DVec2, DVec3};
use hairpin::geo::TileId;
use hairpin::{Camera, Encoding, LonLat, Scene, Source, Terrain, Viewport};
use image::ImageFormat;

use super::data;
use super::world::{self, Folder, HOME, within};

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

/// The width of `HOME` in true metres.
pub fn home_width_m() -> f64 {
    40_075_016.686 * HOME.size() * world::above(HOME).center.lat.to_radians().cos()
}

/// A plane through 1000 m at the centre of `HOME` that rises by `grade` to the east and south.
pub fn plane_m(grade: DVec2) -> impl Fn(DVec2) -> f64 {
    move |at| 1000.0 + grade.dot(at - within(HOME, 0.5, 0.5)) / HOME.size() * home_width_m()
}

impl Folder {
    /// Puts a scene on these Terrarium tiles.
    pub fn under(&self, scene: Scene) -> Scene {
        on_terrain(scene, self.url(), Encoding::Terrarium, 1.0)
    }
}

pub fn terrain(scene: &mut Scene) -> &mut Terrain {
    scene.terrain.as_mut().unwrap()
}
