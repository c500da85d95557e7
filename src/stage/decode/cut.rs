//! Cuts one tile out of GeoJSON, in `f64`, because a line may run for thousands of tiles.

use std::collections::BTreeSet;

use glam::{DVec2, DVec4, Vec3Swizzles, Vec4Swizzles};

use crate::geo::{Bounds, Clipper, Rect, TILE_EXTENT, TileId};
use crate::source::mvt::GeometryKind;
use crate::source::{Feature, FeatureSet};
use crate::stage::{Layer, Recipe};

/// As much as any dynamic stroke keeps, so the clip stage has nothing left to take from those.
const BUFFERED: Rect = Rect {
    min: glam::Vec2::splat(-Recipe::DYNAMIC_REACH),
    max: glam::Vec2::splat(TILE_EXTENT + Recipe::DYNAMIC_REACH),
};

#[derive(Default)]
pub(super) struct Cutter {
    /// Tile coordinates, the height, and the distance from the start of the part.
    points: Vec<DVec4>,
    clipper: Clipper<DVec4>,
}

impl Cutter {
    pub(super) fn cut(&mut self, set: &FeatureSet, tile: TileId, keys: &BTreeSet<String>) -> Layer {
        let mut layer = Layer::new("", TILE_EXTENT as u32);
        layer.keys = keys.iter().cloned().collect();
        let scale = f64::from(TILE_EXTENT) / tile.size();
        // Data that runs past the antimeridian shows on the other side.
        for origin in [0.0, -1.0, 1.0].map(|wrap| tile.bounds().min + DVec2::X * wrap) {
            let [min, max] =
                [BUFFERED.min, BUFFERED.max].map(|corner| origin + corner.as_dvec2() / scale);
            for feature in
                set.features.iter().filter(|feature| feature.bounds.touches(Bounds { min, max }))
            {
                self.add_parts(feature, origin, scale, &mut layer);
                let index = |key: &String| keys.iter().position(|wanted| wanted == key);
                let properties = set.properties[feature.properties].iter();
                layer.end_feature(
                    feature.kind,
                    properties.filter_map(|(key, value)| Some((index(key)?, value))),
                );
                layer.raised.push(feature.is_raised);
            }
        }
        layer.bounds = BUFFERED;
        layer
    }

    fn add_parts(&mut self, feature: &Feature, origin: DVec2, scale: f64, layer: &mut Layer) {
        for part in &feature.parts {
            self.points.clear();
            for point in part {
                let at = (point.xy() - origin) * scale;
                let distance =
                    self.points.last().map_or(0.0, |last| last.w + last.xy().distance(at));
                self.points.push(at.extend(point.z).extend(distance));
            }
            let mut push = |part: &[DVec4]| {
                if !part.is_empty() {
                    layer.geometry.push_measured_part(part);
                }
            };
            match feature.kind {
                GeometryKind::Lines => self.clipper.line(&self.points, BUFFERED, push),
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
