//! The scene as a whole, and its builder.

use std::collections::BTreeMap;

use super::{Color, Renderer, Source};
use crate::geo::{Camera, LonLat};

/// Raises the map into the shape of the ground.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Terrain {
    /// The name of an elevation source in the scene.
    pub source: String,
    /// From 0 for a flat map, through 1 for true heights, to 3.
    #[serde(default = "true_heights")]
    pub altitude_scale: f64,
}

fn true_heights() -> f64 {
    1.0
}

impl Terrain {
    /// Terrain at its true heights.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), altitude_scale: true_heights() }
    }

    /// Multiplies the heights.
    pub fn altitude_scale(self, altitude_scale: f64) -> Self {
        Self { altitude_scale, ..self }
    }
}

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
    /// The sources, by name.
    pub sources: BTreeMap<String, Source>,
    /// The terrain; the map is flat without it.
    pub terrain: Option<Terrain>,
    /// The renderers, from the bottom one up.
    pub renderers: Vec<Renderer>,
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
            sources: BTreeMap::new(),
            terrain: None,
            renderers: Vec::new(),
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

    /// Adds a source, or replaces the one of that name.
    pub fn source(mut self, name: impl Into<String>, source: Source) -> Self {
        self.sources.insert(name.into(), source);
        self
    }

    /// Sets the terrain.
    pub fn terrain(self, terrain: Terrain) -> Self {
        Self { terrain: Some(terrain), ..self }
    }

    /// Adds a renderer on top of the others.
    pub fn renderer(mut self, renderer: Renderer) -> Self {
        self.renderers.push(renderer);
        self
    }
}
