//! Made-up tiles in a temporary folder.

use glam::{DVec2, IVec2};
use hairpin::geo::TileId;
use hairpin::source::mvt::GeometryKind;
use hairpin::source::mvt_writer::LayerWriter;
use hairpin::{Camera, Color, Encoding, LonLat, Renderer, Scene, Source};
use image::{ImageFormat, RgbImage};
use serde_json::json;

/// A tile in the Alps, about 1.7 km wide.
pub const HOME: TileId = TileId::new(14, 8504, 5832);

/// A tile's position from fractions of its width.
pub fn within(tile: TileId, x: f64, y: f64) -> DVec2 {
    tile.bounds().min + DVec2::new(x, y) * tile.size()
}

/// Looks straight down on a tile's centre, so that the tile is 512 px wide.
pub fn above(tile: TileId) -> Camera {
    Camera {
        center: LonLat::from_world(within(tile, 0.5, 0.5)),
        zoom: tile.z.into(),
        ..Camera::default()
    }
}

/// A GeoJSON position, from the pixel of `HOME` at its own zoom and perhaps a height.
pub fn position(px: &[f64]) -> Vec<f64> {
    let LonLat { lon, lat } = LonLat::from_world(within(HOME, px[0] / 512.0, px[1] / 512.0));
    [lon, lat].into_iter().chain(px.get(2).copied()).collect()
}

/// A GeoJSON source of lines through such pixels.
pub fn lines<const N: usize>(lines: &[&[[f64; N]]]) -> Source {
    let positions = |line: &&[[f64; N]]| line.iter().map(|px| position(px)).collect::<Vec<_>>();
    let coordinates: Vec<_> = lines.iter().map(positions).collect();
    Source::geojson(json!({ "type": "MultiLineString", "coordinates": coordinates }).to_string())
}

/// A GeoJSON source of rectangles between such pixels, each with its properties.
pub fn boxes(boxes: &[([f64; 4], serde_json::Value)]) -> Source {
    let feature = |&([left, top, right, bottom], ref properties): &([f64; 4], _)| {
        let ring = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
            .map(|px| position(&px));
        json!({ "type": "Feature", "properties": properties, "geometry": { "type": "Polygon", "coordinates": [ring] } })
    };
    let features: Vec<_> = boxes.iter().map(feature).collect();
    Source::geojson(json!({ "type": "FeatureCollection", "features": features }).to_string())
}

/// A white scene with one renderer of the source `tiles`.
pub fn scene_of(source: Source, renderer: Renderer) -> Scene {
    Scene::new().background(Color::hex(0xffffff)).source("tiles", source).renderer(renderer)
}

/// A red stroke renderer of the source `tiles`.
pub fn red_stroke(stroke: hairpin::Stroke) -> Renderer {
    Renderer::stroke("tiles", "line", stroke).color(Color::hex(0xff0000))
}

/// Shows `HOME` exactly, from `above` it.
pub const ONE_TILE: hairpin::Viewport = hairpin::Viewport::new(512, 512);

/// A clockwise ring, in a layer's 4096 units.
pub fn rectangle([left, top]: [i32; 2], [right, bottom]: [i32; 2]) -> Vec<[i32; 2]> {
    vec![[left, top], [right, top], [right, bottom], [left, bottom]]
}

/// A vector tile of one layer, in which each feature is a list of parts.
pub fn vector_tile(layer: &str, kind: GeometryKind, features: &[&[Vec<[i32; 2]>]]) -> Vec<u8> {
    let (mut writer, mut tile) = (LayerWriter::default(), Vec::new());
    for parts in features {
        for part in *parts {
            writer.push_part(kind, &part.iter().copied().map(IVec2::from).collect::<Vec<_>>());
        }
        writer.end_feature(kind, &[]);
    }
    writer.finish(layer, 4096, &mut tile);
    tile
}

/// A vector tile that one polygon fills, with a buffer around it.
pub fn filled_tile(layer: &str) -> Vec<u8> {
    vector_tile(layer, GeometryKind::Rings, &[&[rectangle([-128; 2], [4224; 2])]])
}

/// An elevation tile from the height in metres at each world position.
pub fn elevation_tile(
    tile: TileId,
    (size, format, encoding): (u32, ImageFormat, Encoding),
    height_m: impl Fn(DVec2) -> f64,
) -> Vec<u8> {
    let image = RgbImage::from_fn(size, size, |x, y| {
        let fraction = |index| (f64::from(index) + 0.5) / f64::from(size);
        let height_m = height_m(within(tile, fraction(x), fraction(y)));
        let steps = match encoding {
            Encoding::Terrarium => (height_m + 32768.0) * 256.0,
            Encoding::Mapbox => (height_m + 10000.0) * 10.0,
            Encoding::Custom { factors, base_shift } => (height_m + base_shift) / factors[2],
        };
        let [_, red, green, blue] = (steps.round() as u32).to_be_bytes();
        [red, green, blue].into()
    });
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A `{z}/{x}/{y}` folder, deleted when it is dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn of(tiles: impl IntoIterator<Item = (TileId, Vec<u8>)>) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("tüiles ").tempdir().unwrap());
        for (tile, bytes) in tiles {
            let path = folder.0.path().join(format!("{tile}.tile"));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        folder
    }

    pub fn url(&self) -> String {
        format!("{}/{{z}}/{{x}}/{{y}}.tile", self.0.path().display())
    }

    /// A white scene whose source `tiles` is this folder.
    pub fn blank_scene(&self) -> Scene {
        Scene::new().background(Color::hex(0xffffff)).source("tiles", Source::vector(self.url()))
    }

    /// The same, with the layers `red` and `blue` filled in those colours.
    pub fn scene(&self) -> Scene {
        (self.blank_scene())
            .renderer(Renderer::area("tiles", "red").color(Color::hex(0xff0000)))
            .renderer(Renderer::area("tiles", "blue").color(Color::hex(0x0000ff)))
    }
}
