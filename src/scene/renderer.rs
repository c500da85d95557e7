//! Renderers: each draws the features of one layer in one way.

use super::{Color, Filter, Length, Width};

/// How a stroke ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cap {
    /// With a half disc.
    #[default]
    Round,
    /// Half a width past the end point.
    Square,
    /// At the end point.
    Butt,
}

/// How a stroke turns a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Join {
    /// With the corner cut off.
    #[default]
    Bevel,
    /// With an arc.
    Round,
    /// With a point, or a bevel where the point would reach more than a width from the line.
    Miter,
}

/// The shape of the lines that a stroke renderer draws.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The width.
    pub width: Width,
    /// The ends.
    pub cap: Cap,
    /// The corners.
    pub join: Join,
}

impl Stroke {
    /// A stroke with round caps and bevelled joins.
    pub fn new(width: impl Into<Width>) -> Self {
        Self { width: width.into(), cap: Cap::default(), join: Join::default() }
    }

    /// Sets the ends.
    pub fn cap(self, cap: Cap) -> Self {
        Self { cap, ..self }
    }

    /// Sets the corners.
    pub fn join(self, join: Join) -> Self {
        Self { join, ..self }
    }
}

impl Default for Stroke {
    fn default() -> Self {
        Self::new(Length::Pixels(1.0))
    }
}

/// What a renderer makes of its features.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Fills polygons.
    Area,
    /// Traces lines, and the outlines of polygons.
    Stroke(Stroke),
}

/// How a renderer's shapes are coloured.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Material {
    /// Black unless set.
    pub color: Color,
}

impl Default for Material {
    fn default() -> Self {
        Self { color: Color::hex(0x000000) }
    }
}

/// Draws the features of one layer that pass a filter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Renderer {
    /// The name of a vector source in the scene.
    pub source: String,
    /// The name of a layer in that source's tiles.
    pub layer: String,
    /// Which of the layer's features to draw; all of them if `None`.
    pub filter: Option<Filter>,
    /// The renderer draws from this camera zoom on.
    pub min_zoom: f64,
    /// The renderer draws below this camera zoom.
    pub max_zoom: f64,
    /// Whether to cut geometry at the tile's edge before it is tessellated. The picture is the
    /// same either way: this trades tile time for smaller meshes.
    pub clip: bool,
    /// What is drawn.
    pub shape: Shape,
    /// How it is coloured.
    pub material: Material,
}

impl Renderer {
    /// Fills a layer's polygons.
    pub fn area(source: impl Into<String>, layer: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            layer: layer.into(),
            filter: None,
            min_zoom: 0.0,
            max_zoom: f64::INFINITY,
            clip: false,
            shape: Shape::Area,
            material: Material::default(),
        }
    }

    /// Traces a layer's lines and polygon outlines.
    pub fn stroke(source: impl Into<String>, layer: impl Into<String>, stroke: Stroke) -> Self {
        Self { clip: true, shape: Shape::Stroke(stroke), ..Self::area(source, layer) }
    }

    /// Draws only the features that pass.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Draws nothing below this zoom.
    pub fn min_zoom(self, min_zoom: f64) -> Self {
        Self { min_zoom, ..self }
    }

    /// Draws nothing from this zoom on.
    pub fn max_zoom(self, max_zoom: f64) -> Self {
        Self { max_zoom, ..self }
    }

    /// Switches clipping on or off. It is on for strokes and off for areas unless set.
    pub fn clip(self, clip: bool) -> Self {
        Self { clip, ..self }
    }

    /// Sets the material's colour.
    pub fn color(mut self, color: Color) -> Self {
        self.material.color = color;
        self
    }

    pub(crate) fn draws_at(&self, zoom: f64) -> bool {
        (self.min_zoom..self.max_zoom).contains(&zoom)
    }
}
