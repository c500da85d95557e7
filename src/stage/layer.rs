//! A decoded layer of a vector tile.

use super::Geometry;
use super::geometry::run;
use crate::geo::Rect;
use crate::scene::filter::Value;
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
    /// Each feature's id.
    pub ids: Vec<Option<u64>>,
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

    /// Completes a feature whose parts have been pushed, for sources that have no indices of their
    /// own.
    pub(super) fn end_feature<'a>(
        &mut self,
        kind: GeometryKind,
        properties: impl Iterator<Item = (usize, &'a Value)>,
    ) {
        for (key, value) in properties {
            self.tags.push([key as u32, self.values.len() as u32]);
            self.values.push(value.clone());
        }
        self.geometry.end_feature(kind);
        self.ids.push(None);
        self.tag_ends.push(self.tags.len() as u32);
    }

    /// A feature's properties, as pairs of a key's index and a value's.
    pub fn tags(&self, feature: u32) -> &[[u32; 2]] {
        &self.tags[run(&self.tag_ends, feature as usize)]
    }

    /// A feature's properties.
    pub fn properties(&self, feature: u32) -> impl Iterator<Item = (&str, &Value)> {
        (self.tags(feature).iter())
            .map(|&[key, value]| (self.keys[key as usize].as_str(), &self.values[value as usize]))
    }
}
