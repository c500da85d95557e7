//! Circles at points.

use super::{Anchor, Color, Property};

/// The shape of what a circle renderer draws. Sizes are in logical pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Circle {
    /// The radius, without the rim.
    pub radius: Property<f32>,
    /// How far in from its edge it fades, as a share of its whole radius.
    pub blur: Property<f32>,
    /// The width of the rim.
    pub rim_width: Property<f32>,
    /// The colour of the rim.
    pub rim_color: Property<Color>,
    /// The opacity of the rim, which the material's intensity does not fade.
    pub rim_opacity: Property<f32>,
    /// Whether it lies on the map, or faces the camera.
    pub alignment: Anchor,
    /// Whether it shrinks with distance as the map does, or keeps its size in the picture.
    pub scale: Anchor,
}

impl Circle {
    /// Sharp circles with no rim, which face the camera.
    pub fn new(radius: impl Into<Property<f32>>) -> Self {
        Self {
            radius: radius.into(),
            blur: 0.0.into(),
            rim_width: 0.0.into(),
            rim_color: Color::hex(0x000000).into(),
            rim_opacity: 1.0.into(),
            alignment: Anchor::Viewport,
            scale: Anchor::Map,
        }
    }
}

impl Default for Circle {
    fn default() -> Self {
        Self::new(5.0)
    }
}
