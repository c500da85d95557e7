//! Traces a tile's elevation lines, as a layer for the ordinary stroke renderer.

use glam::Vec2;

use super::Heights;
use crate::geo::{Isolines, Rect, TILE_EXTENT, TileId};
use crate::scene::CONTOUR_LAYER;
use crate::scene::Value;
use crate::source::mvt::GeometryKind;
use crate::stage::Layer;
use crate::stage::layer::LayerBuilder;

/// The height between two lines on a tile of level `z`.
fn interval_m(z: u8) -> f32 {
    match z {
        ..=9 => 500.0,
        10 => 200.0,
        11 | 12 => 100.0,
        13 => 50.0,
        14 => 20.0,
        15.. => 10.0,
    }
}

#[derive(Default)]
pub(super) struct ContourTracer {
    values: Vec<f32>,
    isolines: Isolines,
}

impl ContourTracer {
    /// `heights` belong to `source`, which is `tile` or an ancestor of it.
    pub(super) fn trace(&mut self, heights: &Heights, source: TileId, tile: TileId) -> Layer {
        let (corner, size) = tile.within(source);
        let cells = heights.cells as usize;
        let (origin, span) = ((corner * cells as f64).as_vec2(), (size * cells as f64) as f32);
        // Two more cells all round, where there are any, so that lines run on under the mask.
        let width = (span as usize + 4).min(cells);
        let [left, top] =
            origin.to_array().map(|at| (at as usize).saturating_sub(2).min(cells - width));

        let interval_m = interval_m(tile.z);
        // The tenth of a metre keeps level ground, such as a lake or the sea, from lying on a line.
        let in_intervals = |&sample: &u16| {
            (heights.lowest_m + f32::from(sample) * heights.step_m + 0.1) / interval_m
        };
        self.values.clear();
        for y in top..=top + width {
            self.values.extend(heights.row(y)[left..=left + width].iter().map(in_intervals));
        }

        let mut builder = LayerBuilder::new(CONTOUR_LAYER);
        let offset = Vec2::new(left as f32, top as f32) - origin;
        self.isolines.trace(&self.values, width + 1, |level, line| {
            let points = line.iter().map(|&at| (at + offset) * (TILE_EXTENT / span));
            builder.layer.geometry.push_part(points);
            let properties = [
                ("ele", Value::Number(f64::from(level) * f64::from(interval_m))),
                ("index", Value::Bool(level % 5 == 0)),
            ];
            builder.end_feature(GeometryKind::Lines, Value::Null, properties);
        });
        let mut layer = builder.layer;
        layer.bounds = Rect::around(layer.geometry.points());
        layer
    }
}
