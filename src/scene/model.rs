//! The scene as a whole, and its builder.

use std::collections::BTreeMap;

use super::{
    Color, FontSource, FontSources, Length, Light, PuckStyle, Renderer, RouteStyle, Shape, Sky,
    Source, Sprites, Terrain, Theme, Uniform, Uniforms,
};
use crate::geo::{Camera, LonLat};

/// A [`Camera`] of which any part may be left open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PartialCamera {
    /// See [`Camera::center`].
    pub center: Option<LonLat>,
    /// See [`Camera::zoom`].
    pub zoom: Option<f64>,
    /// See [`Camera::pitch`].
    pub pitch: Option<f64>,
    /// See [`Camera::bearing`].
    pub bearing: Option<f64>,
}

impl PartialCamera {
    /// Fills the open parts from another camera.
    pub fn or(self, fallback: Camera) -> Camera {
        Camera {
            center: self.center.unwrap_or(fallback.center),
            zoom: self.zoom.unwrap_or(fallback.zoom),
            pitch: self.pitch.unwrap_or(fallback.pitch),
            bearing: self.bearing.unwrap_or(fallback.bearing),
        }
    }
}

/// Which data to read and how to draw it.
///
/// ```
/// use hairpin::{Color, Encoding, Length, Renderer, Scene, Source, Stroke, Terrain};
///
/// let scene = Scene::new()
///     .background(Color::hex(0xf4f1ea))
///     .source("streets", Source::vector("chamonix.pmtiles"))
///     .source("height", Source::elevation("height.pmtiles", Encoding::Terrarium))
///     .terrain(Terrain::new("height"))
///     .renderer(Renderer::area("streets", "water").color(Color::hex(0x8fc1e3)))
///     .renderer(
///         Renderer::stroke("streets", "transportation", Stroke::new(Length::Metres(12.0)))
///             .filter("class == {motorway, trunk}".parse()?)
///             .color(Color::hex(0xffcc66)),
///     );
/// scene.validate()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// The colour of the ground where nothing else is drawn.
    pub background: Color,
    /// Where the scene opens. What is left open comes from its data.
    pub camera: PartialCamera,
    /// How far from the camera, along the ground, the map has faded away. Without it there is fog
    /// only under a sky, at a distance that follows the zoom.
    pub draw_distance: Option<Length>,
    /// How far before the draw distance the fading starts; a quarter of it unless set.
    pub fog_depth: Option<Length>,
    /// The sky, and the ground beyond the map. Without it, they are clear.
    pub sky: Option<Sky>,
    /// The light on lit materials.
    pub light: Light,
    /// Values for users' shaders, which every material inherits.
    pub uniforms: Uniforms,
    /// A tag such as `de` or `zh-Hant`. Labels show names in that language where the data has them.
    pub language: Option<String>,
    /// The images that patterns and icons name.
    pub sprites: Sprites,
    /// The fonts of labels.
    pub fonts: FontSources,
    /// The sources, by name.
    pub sources: BTreeMap<String, Source>,
    /// The terrain; the map is flat without it.
    pub terrain: Option<Terrain>,
    /// Whether the tiles of the first vector source are outlined and numbered.
    pub tile_borders: bool,
    /// How the engine's route looks.
    pub route: RouteStyle,
    /// How the puck looks.
    pub puck: PuckStyle,
    /// The renderers, from the bottom one up. See [`Conventions`](super::Conventions) for where
    /// buildings come.
    pub renderers: Vec<Renderer>,
    /// Whether the terrain's contours have the colours of the day or of the night.
    pub time_of_day: Theme,
    /// The name of the scene's own look, which views start with: `day` unless set.
    pub theme_name: String,
    /// Its other looks, by name. See [`Scene::theme`].
    pub themes: BTreeMap<String, Scene>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// A scene that draws nothing.
    pub fn new() -> Self {
        Self {
            background: Color::CLEAR,
            camera: PartialCamera::default(),
            draw_distance: None,
            fog_depth: None,
            sky: None,
            light: Light::default(),
            uniforms: Uniforms::new(),
            language: None,
            sprites: Sprites::default(),
            fonts: FontSources::default(),
            sources: BTreeMap::new(),
            terrain: None,
            tile_borders: false,
            route: RouteStyle::default(),
            puck: PuckStyle::default(),
            renderers: Vec::new(),
            time_of_day: Theme::Day,
            theme_name: "day".into(),
            themes: BTreeMap::new(),
        }
    }

    /// Sets the colour of the ground.
    pub fn background(self, background: Color) -> Self {
        Self { background, ..self }
    }

    /// Sets where the scene opens.
    pub fn camera(self, Camera { center, zoom, pitch, bearing }: Camera) -> Self {
        let (center, zoom, pitch, bearing) = (Some(center), Some(zoom), Some(pitch), Some(bearing));
        Self { camera: PartialCamera { center, zoom, pitch, bearing }, ..self }
    }

    /// Fades the map away over `fog_depth`, up to `draw_distance` from the camera, also in the
    /// themes so far.
    pub fn fog(mut self, draw_distance: Length, fog_depth: Length) -> Self {
        self.edit_each(|it| {
            (it.draw_distance, it.fog_depth) = (Some(draw_distance), Some(fog_depth))
        });
        self
    }

    /// Sets the sky.
    pub fn sky(self, sky: Sky) -> Self {
        Self { sky: Some(sky), ..self }
    }

    /// Sets a value for users' shaders, also in the themes so far.
    pub fn uniform(mut self, name: impl Into<String>, value: impl Into<Uniform>) -> Self {
        let (name, value) = (name.into(), value.into());
        self.edit_each(|look| _ = look.uniforms.insert(name.clone(), value.clone()));
        self
    }

    /// Adds a font file, a folder of them or a [`FontFace`](super::FontFace), after the others.
    pub fn font(mut self, font: impl Into<FontSource>) -> Self {
        self.fonts.given.push(font.into());
        self
    }

    /// Adds a source, or replaces the one of that name.
    pub fn source(mut self, name: impl Into<String>, source: Source) -> Self {
        self.sources.insert(name.into(), source);
        self
    }

    /// Sets the terrain, also in the themes so far.
    pub fn terrain(mut self, terrain: Terrain) -> Self {
        self.edit_each(|look| look.terrain = Some(terrain.clone()));
        self
    }

    /// Adds a renderer on top of the others, also in the themes so far.
    pub fn renderer(mut self, renderer: Renderer) -> Self {
        self.edit_each(|look| look.renderers.push(renderer.clone()));
        self
    }

    /// Whether the map as a whole fades with distance.
    pub(crate) fn has_fog(&self) -> bool {
        self.sky.is_some() || self.draw_distance.is_some()
    }

    /// The renderers at the bottom that only colour the ground, and so are drawn as part of the
    /// scene's background.
    pub(crate) fn plain_backgrounds(&self) -> &[Renderer] {
        let is_plain =
            |it: &&Renderer| it.shape == Shape::Background && it.material.pattern.is_none();
        &self.renderers[..self.renderers.iter().take_while(is_plain).count()]
    }

    /// The renderer of this name.
    pub fn renderer_mut(&mut self, name: &str) -> Option<&mut Renderer> {
        self.renderers.iter_mut().find(|renderer| renderer.name.as_deref() == Some(name))
    }
}
