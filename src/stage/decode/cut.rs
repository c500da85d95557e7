//! Cuts one tile out of GeoJSON, in `f64`, because a line may run for thousands of tiles.

use glam::{DVec2, DVec4, Vec3Swizzles, Vec4Swizzles};

use crate::geo::{Bounds, Clipper, EQUATOR_M, Rect, TILE_EXTENT, TileId};
use crate::scene::Reads;
use crate::source::mvt::GeometryKind;
use crate::source::{Feature, FeatureSet};
use crate::stage::layer::LayerBuilder;
use crate::stage::{Layer, Recipe};

/// What polygons and points are cut to. It is as much as any dynamic stroke keeps, so the clip
/// stage takes nothing from those, nor from the lines, which reach further.
const BUFFERED: Rect = Rect {
    min: glam::Vec2::splat(-Recipe::DYNAMIC_REACH),
    max: glam::Vec2::splat(TILE_EXTENT + Recipe::DYNAMIC_REACH),
};

/// Lines are cut further out, to leave room for strokes 128 px or 500 m wide.
fn line_box(tile: TileId) -> Rect {
    let in_tiles = (250.0 / EQUATOR_M / tile.size()).clamp(0.125, 2.0);
    Rect::TILE.grown(in_tiles as f32 * TILE_EXTENT)
}

#[derive(Default)]
pub(super) struct Cutter {
    /// Tile coordinates, the height, and the distance from the start of the part.
    points: Vec<DVec4>,
    clipper: Clipper<DVec4>,
}

impl Cutter {
    pub(super) fn cut(&mut self, set: &FeatureSet, tile: TileId, reads: &Reads) -> Layer {
        let mut builder = LayerBuilder::new("");
        let (scale, line_box) = (f64::from(TILE_EXTENT) / tile.size(), line_box(tile));
        // Data that runs past the antimeridian shows on the other side.
        for origin in [0.0, -1.0, 1.0].map(|wrap| tile.bounds().min + DVec2::X * wrap) {
            let [min, max] =
                [line_box.min, line_box.max].map(|corner| origin + corner.as_dvec2() / scale);
            for feature in set.touching(Bounds { min, max }) {
                self.add_parts(feature, origin, scale, line_box, &mut builder.layer);
                let record = &set.records[feature.record];
                let wanted = record.properties.iter().filter(|(key, _)| reads.needs_key(key));
                let properties = wanted.map(|(key, value)| (&**key, value.clone()));
                builder.end_feature(feature.kind, record.id.clone(), properties);
                builder.layer.raised.push(feature.is_raised);
            }
        }
        Layer { bounds: BUFFERED, ..builder.layer }
    }

    fn add_parts(
        &mut self,
        feature: &Feature,
        origin: DVec2,
        scale: f64,
        line_box: Rect,
        layer: &mut Layer,
    ) {
        for part in &feature.parts {
            self.points.clear();
            for point in part {
                let at = (point.xy() - origin) * scale;
                let distance =
                    self.points.last().map_or(0.0, |last| last.w + last.xy().distance(at));
                self.points.push(at.extend(point.z).extend(distance));
            }
            let whole_length = self.points.last().map_or(0.0, |last| last.w);
            let mut push = |part: &[DVec4]| {
                if !part.is_empty() {
                    layer.geometry.push_measured_part(part, whole_length);
                }
            };
            match feature.kind {
                GeometryKind::Lines => self.clipper.line(&self.points, line_box, push),
                GeometryKind::Rings => push(self.clipper.ring(&self.points, BUFFERED)),
                GeometryKind::Points => {
                    self.points
                        .retain(|point| BUFFERED.contains(Rect::around(&[point.xy().as_vec2()])));
                    push(&self.points);
                }
            }
        }
    }
}
