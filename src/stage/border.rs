//! A tile's own outline and number, as a layer for the ordinary renderers.

use glam::Vec2;

use super::layer::LayerBuilder;
use super::{Decoded, Recipe};
use crate::geo::{Rect, TILE_EXTENT, TileId};
use crate::scene::{BORDER_LAYER, Value};
use crate::source::mvt::GeometryKind;

impl Decoded {
    /// Adds that layer, if the recipe reads it.
    pub fn add_border(&mut self, recipe: &Recipe, id: TileId) {
        if !recipe.layers.contains_key(BORDER_LAYER) {
            return;
        }
        let mut builder = LayerBuilder::new(BORDER_LAYER);
        let corners =
            [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO].map(|at| at * TILE_EXTENT);
        builder.layer.bounds = Rect::around(&corners);
        builder.layer.geometry.push_part(corners);
        builder.end_feature(GeometryKind::Lines, Value::Null, [("outline", Value::Bool(true))]);
        builder.layer.geometry.push_part([Vec2::splat(TILE_EXTENT / 2.0)]);
        builder.end_feature(
            GeometryKind::Points,
            Value::Null,
            [("id", id.to_string().as_str().into())],
        );
        self.layers.retain(|layer| layer.name != BORDER_LAYER);
        self.layers.push(builder.layer);
    }
}
