//! MapLibre's hillshade, which is one layer among the others. The terrain has a hillshade of its
//! own, which lies over the whole map.

use super::{Anchor, Color, Property, Resampling};

/// How slopes are turned into shades.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HillshadeMethod {
    /// By the way that a slope faces, with an accent on steep ground.
    #[default]
    Standard,
    /// By the angle at which the first light falls on a slope.
    Basic,
    /// The same, but the weaker the flatter the ground is.
    Combined,
    /// By the way that a slope faces, softly.
    Igor,
    /// By the angles at which all the lights fall on a slope.
    Multidirectional,
}

/// One light of a hillshade.
#[derive(Clone, Debug, PartialEq)]
pub struct HillshadeLight {
    /// Where it comes from, in degrees clockwise from up.
    pub direction: Property<f32>,
    /// Its height above the horizon, in degrees.
    pub altitude: Property<f32>,
    /// The colour of slopes that face it.
    pub highlight: Property<Color>,
    /// The colour of slopes that turn from it.
    pub shadow: Property<Color>,
}

/// How a hillshade renderer shades an elevation source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hillshade {
    /// How slopes are turned into shades.
    pub method: HillshadeMethod,
    /// From one to [`Hillshade::MAX_LIGHTS`].
    pub lights: Vec<HillshadeLight>,
    /// What their directions are measured against. On terrain it is always the map.
    pub anchor: Anchor,
    /// The strength, from 0 to 1.
    pub exaggeration: Property<f32>,
    /// The colour of steep ground, for the standard method.
    pub accent: Property<Color>,
    /// How the tiles are enlarged.
    pub resampling: Resampling,
}

impl Hillshade {
    /// The most lights that it may have.
    pub const MAX_LIGHTS: usize = 4;
}

impl Default for Hillshade {
    fn default() -> Self {
        let light = HillshadeLight {
            direction: 335.0.into(),
            altitude: 45.0.into(),
            highlight: Color::hex(0xffffff).into(),
            shadow: Color::hex(0x000000).into(),
        };
        Self {
            method: HillshadeMethod::default(),
            lights: vec![light],
            anchor: Anchor::Viewport,
            exaggeration: 0.5.into(),
            accent: Color::hex(0x000000).into(),
            resampling: Resampling::default(),
        }
    }
}
