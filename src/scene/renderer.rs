//! Renderers: each draws some features of a source in one way.

use super::{
    Area, Building, Circle, Color, Filter, Height, Hillshade, Label, Length, Material, Property,
    Raster, Stroke, Width,
};

/// What a renderer makes of its features.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Fills polygons.
    Area(Area),
    /// Traces lines, and the outlines of polygons.
    Stroke(Stroke),
    /// Extrudes polygons.
    Building(Building),
    /// Marks points, and the points of lines and polygons.
    Circle(Circle),
    /// Writes words and shows sprites on features, where there is room.
    Label(Box<Label>),
    /// Shows the pictures of a raster source.
    Raster(Raster),
    /// Shades the slopes of an elevation source.
    Hillshade(Hillshade),
    /// Covers all the ground, and has no source.
    Background,
}

/// Whose rules a renderer keeps, where Hairpin's and MapLibre's differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conventions {
    /// Translucent shapes have one alpha where they overlap, and flat ones lie under all buildings.
    #[default]
    Hairpin,
    /// Translucent shapes blend over each other, and flat ones cover the buildings before them.
    /// Strokes have MapLibre's edges and corners, and lines are filled as if they were closed.
    MapLibre,
}

/// What a direction is measured against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    /// The map, where up is north.
    #[default]
    Map,
    /// The picture, however the map is turned.
    Viewport,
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
    /// Whose rules it keeps.
    pub conventions: Conventions,
    /// Features with a greater key cover the others of their tile. Labels with a lesser key are
    /// placed first.
    pub sort_key: Option<Property<f32>>,
    /// Moves what it draws right and down, in logical pixels.
    pub translate: Property<[f32; 2]>,
    /// What that is measured against.
    pub translate_anchor: Anchor,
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
            clip: matches!(shape, Shape::Stroke(_) | Shape::Building(_)),
            draw_distance: None,
            fog_depth: None,
            conventions: Conventions::default(),
            sort_key: None,
            translate: [0.0; 2].into(),
            translate_anchor: Anchor::default(),
            shape,
            material: Material::new(color).lit(is_building),
        }
    }

    /// Fills a layer's polygons.
    pub fn area(source: impl Into<String>, layer: impl Into<String>) -> Self {
        Self::new(source.into(), vec![layer.into()], Shape::Area(Area::default()))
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

    /// Marks a layer's points.
    pub fn circle(source: impl Into<String>, layer: impl Into<String>, circle: Circle) -> Self {
        Self::new(source.into(), vec![layer.into()], Shape::Circle(circle))
    }

    /// Labels a layer's features.
    pub fn label(source: impl Into<String>, layer: impl Into<String>, label: Label) -> Self {
        Self::new(source.into(), vec![layer.into()], Shape::Label(label.into()))
    }

    /// Shows a raster source.
    pub fn raster(source: impl Into<String>, raster: Raster) -> Self {
        Self::new(source.into(), Vec::new(), Shape::Raster(raster))
    }

    /// Shades an elevation source.
    pub fn hillshade(source: impl Into<String>, hillshade: Hillshade) -> Self {
        Self::new(source.into(), Vec::new(), Shape::Hillshade(hillshade))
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
    pub fn color(mut self, color: impl Into<Property<Color>>) -> Self {
        self.material.color = color.into();
        self
    }

    /// The shape of its lines, if it draws strokes.
    pub fn stroke_mut(&mut self) -> Option<&mut Stroke> {
        if let Shape::Stroke(stroke) = &mut self.shape { Some(stroke) } else { None }
    }

    /// Whether it needs the shaders that take paint from features and draw sprites. The others have
    /// textures, highlights, static widths, 3D lines and users' own code instead.
    pub(crate) fn is_styled(&self) -> bool {
        let material = &self.material;
        let by_shape = match &self.shape {
            Shape::Area(area) => area.outline.iter().any(|color| color.reads().feature()),
            Shape::Stroke(stroke) => {
                self.conventions == Conventions::MapLibre
                    || matches!(&stroke.width, Width::Expression(width) if width.reads().feature())
                    || stroke.dash.reads().feature()
                    || stroke.gradient.is_some()
                    || !stroke.is_plain()
            }
            Shape::Building(building) => {
                building.light.is_some()
                    || [&building.height, &building.base]
                        .iter()
                        .any(|height| matches!(height, Height::Expression(_)))
            }
            Shape::Circle(_)
            | Shape::Label(_)
            | Shape::Raster(_)
            | Shape::Hillshade(_)
            | Shape::Background => true,
        };
        by_shape
            || material.color.reads().feature()
            || material.intensity.reads().feature()
            || material.pattern.is_some()
            || material.layer_opacity.is_some()
            || self.filter.as_ref().is_some_and(|filter| filter.reads().zoom)
    }

    pub(crate) fn needs_sprites(&self) -> bool {
        self.material.pattern.is_some()
            || matches!(&self.shape, Shape::Label(label) if label.icon.is_some())
    }

    pub(crate) fn draws_at(&self, zoom: f64) -> bool {
        self.visible && (self.min_zoom..self.max_zoom).contains(&zoom)
    }
}
