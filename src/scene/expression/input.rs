//! What an expression can read, and what one does read.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use super::Value;
use crate::geo::TileId;

/// All that an expression is evaluated for.
#[derive(Clone, Copy, Default)]
pub struct Input<'a> {
    /// The camera's zoom.
    pub zoom: f64,
    /// How far along its line a point lies, from 0 to 1.
    pub line_progress: f64,
    /// The feature. Without one, every key is missing.
    pub feature: Option<&'a dyn Feature>,
    /// Says whether the sprites have an image. Without it, they have none.
    pub has_image: Option<&'a dyn Fn(&str) -> bool>,
}

/// A feature of a tile, as expressions see it.
pub trait Feature {
    /// The value of one key.
    fn get(&self, key: &str) -> Option<&Value>;
    /// All keys with their values.
    fn properties(&self) -> BTreeMap<String, Value>;
    /// Its id, or null.
    fn id(&self) -> &Value;
    /// What its parts are.
    fn geometry_type(&self) -> GeometryType;
    /// The tile that it is in.
    fn tile(&self) -> TileId;
    /// Its points, lines or rings, in that tile's coordinates.
    fn parts(&self) -> Vec<Vec<DVec2>>;
}

/// What `geometry-type` and `$type` give, whether a feature has one part or many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeometryType {
    /// Points.
    Point,
    /// Lines.
    LineString,
    /// Rings.
    Polygon,
}

/// What the value of an expression depends on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reads {
    /// The camera's zoom.
    pub zoom: bool,
    /// These properties of the feature.
    pub keys: BTreeSet<String>,
    /// Any of its properties, by `properties` or a computed key.
    pub all_keys: bool,
    /// Its id.
    pub id: bool,
    /// Whether it is a point, a line or a polygon.
    pub geometry_type: bool,
    /// Its coordinates.
    pub geometry: bool,
    /// The place along its line.
    pub line_progress: bool,
    /// Which images the sprites have.
    pub images: bool,
}

impl Reads {
    /// Whether features can differ in their values.
    pub fn feature(&self) -> bool {
        !self.keys.is_empty() || self.all_keys || self.id || self.geometry_type || self.geometry
    }

    /// Adds what another expression reads.
    pub fn add(&mut self, other: &Self) {
        self.zoom |= other.zoom;
        for key in &other.keys {
            if !self.keys.contains(key) {
                self.keys.insert(key.clone());
            }
        }
        self.all_keys |= other.all_keys;
        self.id |= other.id;
        self.geometry_type |= other.geometry_type;
        self.geometry |= other.geometry;
        self.line_progress |= other.line_progress;
        self.images |= other.images;
    }

    /// Whether the value of this key must be at hand.
    pub fn needs_key(&self, key: &str) -> bool {
        self.all_keys || self.keys.contains(key)
    }
}
