//! How pictures are retouched.

use super::Property;

/// How an image is enlarged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resampling {
    /// Smoothly.
    #[default]
    Linear,
    /// Into squares.
    Nearest,
}

/// How a raster renderer shows its tiles. The material's intensity is their opacity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raster {
    /// Turns the hues, in degrees.
    pub hue_rotation: Property<f32>,
    /// From -1 for grey, through 0 for no change, to 1.
    pub saturation: Property<f32>,
    /// From -1 for none, through 0 for no change, to 1.
    pub contrast: Property<f32>,
    /// The brightness that black and white get, from 0 to 1.
    pub brightness: [Property<f32>; 2],
    /// How the tiles are enlarged.
    pub resampling: Resampling,
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            hue_rotation: 0.0.into(),
            saturation: 0.0.into(),
            contrast: 0.0.into(),
            brightness: [0.0.into(), 1.0.into()],
            resampling: Resampling::default(),
        }
    }
}
