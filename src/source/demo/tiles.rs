//! Cuts the demo's world into tiles.

use glam::{DVec2, IVec2, Vec2, vec2};
use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use super::features::Features;
use super::relief::Relief;
use super::{HOME, SIZE_M};
use crate::geo::{Clipper, Rect, TileId};
use crate::source::mvt::GeometryKind;
use crate::source::mvt_writer::LayerWriter;

const EXTENT: u32 = 4096;
const ELEVATION_PX: u16 = 256;
const FIRST_LEVEL_WITH_BUILDINGS: u8 = 12;

/// A tile's square in the demo's metres.
fn square(tile: TileId) -> Rect {
    let to_metres =
        |world: DVec2| ((world - HOME.bounds().min) / HOME.size() - 0.5).as_vec2() * SIZE_M;
    Rect { min: to_metres(tile.bounds().min), max: to_metres(tile.bounds().max) }
}

pub(super) fn vector(features: &Features, tile: TileId) -> Vec<u8> {
    let square = square(tile);
    let unit_m = (square.max.x - square.min.x) / EXTENT as f32;
    let buffered = square.grown(128.0 * unit_m);
    let (mut bytes, mut clipper, mut points) =
        (Vec::new(), Clipper::<Vec2>::default(), Vec::<IVec2>::new());
    for (&name, features) in &features.0 {
        if name == "building" && tile.z < FIRST_LEVEL_WITH_BUILDINGS {
            continue;
        }
        let mut layer = LayerWriter::default();
        for feature in features.iter().filter(|feature| feature.bounds.touches(buffered)) {
            let mut push = |part: &[Vec2]| {
                points.clear();
                points
                    .extend(part.iter().map(|&at| ((at - square.min) / unit_m).round().as_ivec2()));
                points.dedup();
                layer.push_part(feature.kind, &points);
            };
            for part in &feature.parts {
                match feature.kind {
                    GeometryKind::Points => push(part),
                    GeometryKind::Lines => clipper.line(part, buffered, &mut push),
                    GeometryKind::Rings => push(clipper.ring(part, buffered)),
                }
            }
            layer.end_feature(feature.kind, &feature.properties);
        }
        layer.finish(name, EXTENT, &mut bytes);
    }
    bytes
}

pub(super) fn elevation(relief: &Relief, tile: TileId) -> image::ImageResult<Vec<u8>> {
    let square = square(tile);
    let pixel_m = (square.max.x - square.min.x) / f32::from(ELEVATION_PX);
    let pixel = |x: u16, y: u16| {
        let height_m = relief.at(square.min + (vec2(x.into(), y.into()) + 0.5) * pixel_m);
        let [_, red, green, blue] = (((height_m + 32768.0) * 256.0) as u32).to_be_bytes();
        [red, green, blue]
    };
    let pixels: Vec<_> =
        (0..ELEVATION_PX).flat_map(|y| (0..ELEVATION_PX).map(move |x| pixel(x, y))).collect();
    let (mut png, size) = (Vec::new(), ELEVATION_PX.into());
    PngEncoder::new_with_quality(&mut png, CompressionType::Uncompressed, FilterType::NoFilter)
        .write_image(pixels.as_flattened(), size, size, image::ExtendedColorType::Rgb8)?;
    Ok(png)
}
