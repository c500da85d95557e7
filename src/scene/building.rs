//! How tall buildings are, and how MapLibre lights them.

use super::{Anchor, Color, Property};

/// A height in true metres that comes from a feature's properties.
#[derive(Clone, Debug, PartialEq)]
pub enum Height {
    /// The first of some keys that the feature has a number for, or else a fallback.
    Keys(Vec<String>, f32),
    /// By zoom and by feature.
    Expression(Property<f32>),
}

impl Height {
    /// The same height for every feature.
    pub fn constant(metres: f32) -> Self {
        Self::Keys(Vec::new(), metres)
    }

    /// The value of one of some keys, or else `fallback_m`.
    pub fn from_keys(keys: &[&str], fallback_m: f32) -> Self {
        Self::Keys(keys.iter().map(|&key| key.into()).collect(), fallback_m)
    }
}

/// A style's light, which shades buildings as MapLibre does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildingLight {
    /// What its direction is measured against.
    pub anchor: Anchor,
    /// Its distance, the degrees clockwise from up, and the degrees from overhead.
    pub position: Property<[f32; 3]>,
    /// Its colour.
    pub color: Property<Color>,
    /// From 0 for no shading to 1.
    pub intensity: Property<f32>,
    /// Whether walls darken towards their foot.
    pub has_gradient: bool,
}

impl BuildingLight {
    pub(crate) const POSITION: [f32; 3] = [1.15, 210.0, 30.0];
}

impl Default for BuildingLight {
    fn default() -> Self {
        Self {
            anchor: Anchor::Viewport,
            position: Self::POSITION.into(),
            color: Color::hex(0xffffff).into(),
            intensity: 0.5.into(),
            has_gradient: true,
        }
    }
}

/// How a building renderer extrudes polygons.
#[derive(Clone, Debug, PartialEq)]
pub struct Building {
    /// The roof, above the ground.
    pub height: Height,
    /// The underside, above the ground.
    pub base: Height,
    /// Takes the place of the scene's light.
    pub light: Option<BuildingLight>,
}

impl Building {
    /// Heights above this are cut down to it.
    pub const TALLEST_M: f32 = 2000.0;
}

impl Default for Building {
    /// The keys of the OpenMapTiles, Protomaps and Mapbox Streets schemas, or else three storeys.
    fn default() -> Self {
        Self {
            height: Height::from_keys(&["render_height", "height"], 9.0),
            base: Height::from_keys(&["render_min_height", "min_height"], 0.0),
            light: None,
        }
    }
}
