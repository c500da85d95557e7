//! A decoded layer of a vector tile.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::DVec2;

use super::Geometry;
use super::geometry::run;
use crate::geo::{Rect, TILE_EXTENT, TileId};
use crate::scene::{Feature, GeometryType, Value};
use crate::source::mvt::GeometryKind;

/// A layer's features, with their properties as indices into its keys and values.
#[derive(Debug)]
pub struct Layer {
    /// The layer's name.
    pub name: String,
    /// The width of the tile in the layer's own coordinates, before they were scaled to ours.
    pub extent: u32,
    /// The features' shapes.
    pub geometry: Geometry,
    /// The box that its polygons were cut to or, if that is not known, the one around all features.
    pub bounds: Rect,
    /// Each feature's id, or null.
    pub ids: Vec<Value>,
    /// For GeoJSON, whether each feature is a 3D line. Empty for other sources.
    pub raised: Vec<bool>,
    /// The keys that were asked for and occur, each once.
    pub keys: Vec<String>,
    /// The values that those keys take.
    pub values: Vec<Value>,
    /// Pairs of a key's index and a value's, feature after feature.
    pub(super) tags: Vec<[u32; 2]>,
    pub(super) tag_ends: Vec<u32>,
}

impl Layer {
    pub(super) fn new(name: &str, extent: u32) -> Self {
        Self {
            name: name.into(),
            extent,
            geometry: Geometry::default(),
            bounds: Rect::EMPTY,
            ids: Vec::new(),
            raised: Vec::new(),
            keys: Vec::new(),
            values: Vec::new(),
            tags: Vec::new(),
            tag_ends: Vec::new(),
        }
    }

    pub(super) fn reserve(&mut self, features: usize, points: usize) {
        self.ids.reserve(features);
        self.tag_ends.reserve(features);
        self.geometry.reserve(features, points);
    }

    /// A feature's properties, as pairs of a key's index and a value's.
    #[inline]
    pub fn tags(&self, feature: u32) -> &[[u32; 2]] {
        &self.tags[run(&self.tag_ends, feature as usize)]
    }

    /// The index of a key, if the layer has it.
    pub fn key_index(&self, key: &str) -> Option<u32> {
        self.keys.iter().position(|known| known == key).map(|index| index as u32)
    }

    /// The index of a feature's value for the key of this index.
    #[inline]
    pub fn value_index(&self, feature: u32, key: u32) -> Option<u32> {
        self.tags(feature).iter().find(|tag| tag[0] == key).map(|tag| tag[1])
    }

    /// A feature's properties.
    pub fn properties(&self, feature: u32) -> impl Iterator<Item = (&str, &Value)> {
        (self.tags(feature).iter())
            .map(|&[key, value]| (self.keys[key as usize].as_str(), &self.values[value as usize]))
    }

    /// The bytes of text in all its features' properties, as if none were shared.
    pub(super) fn text_bytes(&self) -> u64 {
        let bytes = |&[key, value]: &[u32; 2]| match &self.values[value as usize] {
            Value::String(text) => self.keys[key as usize].len() + text.len(),
            _ => self.keys[key as usize].len(),
        };
        self.tags.iter().map(|tag| bytes(tag) as u64).sum()
    }

    /// A feature as expressions see it, given the tile that the layer is from.
    pub fn feature(&self, index: u32, tile: TileId) -> impl Feature + '_ {
        LayerFeature { layer: self, index, tile }
    }
}

struct LayerFeature<'a> {
    layer: &'a Layer,
    index: u32,
    tile: TileId,
}

impl Feature for LayerFeature<'_> {
    fn get(&self, key: &str) -> Option<&Value> {
        self.layer.properties(self.index).find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    fn properties(&self) -> BTreeMap<String, Value> {
        self.layer.properties(self.index).map(|(key, value)| (key.into(), value.clone())).collect()
    }

    fn id(&self) -> &Value {
        &self.layer.ids[self.index as usize]
    }

    fn geometry_type(&self) -> GeometryType {
        match self.layer.geometry.kind(self.index) {
            GeometryKind::Points => GeometryType::Point,
            GeometryKind::Lines => GeometryType::LineString,
            GeometryKind::Rings => GeometryType::Polygon,
        }
    }

    fn tile(&self) -> TileId {
        self.tile
    }

    fn parts(&self) -> Vec<Vec<DVec2>> {
        let parts = self.layer.geometry.parts(self.index);
        parts.map(|part| part.iter().map(|point| point.as_dvec2()).collect()).collect()
    }
}

/// Makes a layer for a source that has no indices of its own. Equal keys share an index, and so do
/// equal values.
pub(super) struct LayerBuilder<'a> {
    pub(super) layer: Layer,
    keys: HashMap<&'a str, u32>,
    values: HashMap<Value, u32>,
}

impl<'a> LayerBuilder<'a> {
    pub(super) fn new(name: &str) -> Self {
        let layer = Layer::new(name, TILE_EXTENT as u32);
        Self { layer, keys: HashMap::default(), values: HashMap::default() }
    }

    /// Completes a feature whose parts have been pushed.
    pub(super) fn end_feature(
        &mut self,
        kind: GeometryKind,
        id: Value,
        properties: impl IntoIterator<Item = (&'a str, Value)>,
    ) {
        let layer = &mut self.layer;
        for (key, value) in properties {
            let key = *self.keys.entry(key).or_insert_with(|| {
                layer.keys.push(key.into());
                layer.keys.len() as u32 - 1
            });
            let value = *self.values.entry(value).or_insert_with_key(|value| {
                layer.values.push(value.clone());
                layer.values.len() as u32 - 1
            });
            layer.tags.push([key, value]);
        }
        layer.geometry.end_feature(kind);
        layer.ids.push(id);
        layer.tag_ends.push(layer.tags.len() as u32);
    }
}
