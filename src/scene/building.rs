//! How tall buildings are.

/// A height in true metres that comes from a feature's properties.
#[derive(Clone, Debug, PartialEq)]
pub struct Height {
    /// The first of these that the feature has a number for counts.
    pub keys: Vec<String>,
    /// The height if it has none.
    pub fallback_m: f32,
}

impl Height {
    /// The same height for every feature.
    pub fn constant(metres: f32) -> Self {
        Self { keys: Vec::new(), fallback_m: metres }
    }

    /// The value of one of some keys, or else `fallback_m`.
    pub fn from_keys(keys: &[&str], fallback_m: f32) -> Self {
        Self { keys: keys.iter().map(|&key| key.into()).collect(), fallback_m }
    }
}

/// How a building renderer extrudes polygons.
#[derive(Clone, Debug, PartialEq)]
pub struct Building {
    /// The roof, above the ground.
    pub height: Height,
    /// The underside, above the ground.
    pub base: Height,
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
        }
    }
}
