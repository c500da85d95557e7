//! Renderers: each draws some features of a source in one way.

use super::{Building, Color, Filter, Length, Material, Stroke};

/// What a renderer makes of its features.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Fills polygons.
    Area,
    /// Traces lines, and the outlines of polygons.
    Stroke(Stroke),
    /// Extrudes polygons.
    Building(Building),
}

/// Draws the features of a source that pass its layer filter and its filter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Renderer {
    /// A name to find it by.
    pub name: Option<String>,
    /// Whether it draws. A hidden renderer keeps its meshes, so it comes back at once.
    pub visible: bool,
    /// The name of a source in the scene.
    pub source: String,
    /// The layers to draw from. GeoJSON has none, so for it they are not read.
    pub layers: Vec<String>,
    /// Which of their features to draw; all of them if `None`.
    pub filter: Option<Filter>,
    /// The renderer draws from this camera zoom on.
    pub min_zoom: f64,
    /// The renderer draws below this camera zoom.
    pub max_zoom: f64,
    /// Whether to cut geometry at the tile's edge before it is tessellated. The picture is the
    /// same either way: this trades tile time for smaller meshes. Buildings are always cut.
    pub clip: bool,
    /// Overrides the scene's, except for what is draped on terrain.
    pub draw_distance: Option<Length>,
    /// Overrides the scene's, except for what is draped on terrain.
    pub fog_depth: Option<Length>,
    /// What is drawn.
    pub shape: Shape,
    /// How it is coloured.
    pub material: Material,
}

impl Renderer {
    pub(super) fn new(source: String, layers: Vec<String>, shape: Shape) -> Self {
        let is_building = matches!(shape, Shape::Building(_));
        let color = Color::hex(if is_building { 0xd9d4cb } else { 0x000000 });
        Self {
            name: None,
            visible: true,
            source,
            layers,
            filter: None,
            min_zoom: 0.0,
            max_zoom: f64::INFINITY,
            clip: shape != Shape::Area,
            draw_distance: None,
            fog_depth: None,
            shape,
            material: Material::new(color).lit(is_building),
        }
    }

    /// Fills a layer's polygons.
    pub fn area(source: impl Into<String>, layer: impl Into<String>) -> Self {
        Self::new(source.into(), vec![layer.into()], Shape::Area)
    }

    /// Traces a layer's lines and polygon outlines.
    pub fn stroke(source: impl Into<String>, layer: impl Into<String>, stroke: Stroke) -> Self {
        Self::new(source.into(), vec![layer.into()], Shape::Stroke(stroke))
    }

    /// Extrudes a layer's polygons, with a lit material.
    pub fn building(
        source: impl Into<String>,
        layer: impl Into<String>,
        building: Building,
    ) -> Self {
        Self::new(source.into(), vec![layer.into()], Shape::Building(building))
    }

    /// Gives it a name to find it by.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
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

    /// Gives it a draw distance and a fog depth of its own.
    pub fn fog(self, draw_distance: Length, fog_depth: Length) -> Self {
        Self { draw_distance: Some(draw_distance), fog_depth: Some(fog_depth), ..self }
    }

    /// Sets the material.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Sets the material's colour.
    pub fn color(mut self, color: Color) -> Self {
        self.material.color = color;
        self
    }

    /// The shape of its lines, if it draws strokes.
    pub fn stroke_mut(&mut self) -> Option<&mut Stroke> {
        if let Shape::Stroke(stroke) = &mut self.shape { Some(stroke) } else { None }
    }

    pub(crate) fn draws_at(&self, zoom: f64) -> bool {
        self.visible && (self.min_zoom..self.max_zoom).contains(&zoom)
    }
}
