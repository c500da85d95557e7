//! The terrain, and the three views of its elevation.

use super::{Color, Label, Length, Placement, Renderer, Stroke, Texture, Theme};

/// The layer in which renderers find the contours of an elevation source. Each line has its
/// height in `ele`, and every fifth has `index == true`.
pub const CONTOUR_LAYER: &str = "contours";

/// Raises the map into the shape of the ground, and shades it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Terrain {
    /// The name of an elevation source in the scene.
    pub source: String,
    /// From 0 for a flat map, through 1 for true heights, to 3.
    pub altitude_scale: f64,
    /// Whether the ground is shaded by the way that it faces.
    pub hillshade: bool,
    /// Whether the light turns with the map, and so always comes from the picture's top left.
    pub rotate_light: bool,
    /// The hillshade of a half sphere seen from above. Mid-grey leaves the map as it is.
    pub light_texture: Option<Texture>,
    /// Whether the ground is coloured by its steepness.
    pub slopes: bool,
    /// Rising angles in degrees, each with the colour from there on.
    pub slope_bands: Vec<(f32, Color)>,
    /// Whether contours and their heights are drawn, below the scene's first stroke or label.
    pub elevation_lines: bool,
}

impl Terrain {
    /// The greatest [`Terrain::altitude_scale`].
    pub const MAX_ALTITUDE_SCALE: f64 = 3.0;

    /// Terrain at its true heights, with none of the three views.
    pub fn new(source: impl Into<String>) -> Self {
        let ski_map = [(30.0, 0xf2e50a), (35.0, 0xf46f24), (40.0, 0xde055b), (45.0, 0x9a5fb5)];
        Self {
            source: source.into(),
            altitude_scale: 1.0,
            hillshade: false,
            rotate_light: true,
            light_texture: None,
            slopes: false,
            slope_bands: ski_map.map(|(from, rgb)| (from, Color::hex(rgb).with_alpha(0.5))).into(),
            elevation_lines: false,
        }
    }

    /// Multiplies the heights.
    pub fn altitude_scale(self, altitude_scale: f64) -> Self {
        Self { altitude_scale, ..self }
    }

    /// Switches the hillshade.
    pub fn hillshade(self, hillshade: bool) -> Self {
        Self { hillshade, ..self }
    }

    /// Lets the light turn with the map, or fixes it in the north-west.
    pub fn rotate_light(self, rotate_light: bool) -> Self {
        Self { rotate_light, ..self }
    }

    /// Replaces the hillshade's light.
    pub fn light_texture(self, texture: Texture) -> Self {
        Self { light_texture: Some(texture), ..self }
    }

    /// Switches the colouring by steepness.
    pub fn slopes(self, slopes: bool) -> Self {
        Self { slopes, ..self }
    }

    /// Switches the contours.
    pub fn elevation_lines(self, elevation_lines: bool) -> Self {
        Self { elevation_lines, ..self }
    }

    /// The ordinary renderers that `elevation_lines` stands for.
    pub(crate) fn contour_renderers(&self, theme: Theme) -> Vec<Renderer> {
        let colors = match theme {
            Theme::Day => [0x9c7a54, 0x5a3e1e, 0xffffff],
            Theme::Night => [0x5e584c, 0xb8a888, 0x11151e],
        };
        let [line, words, halo] = colors.map(Color::hex);
        let lines = [("index != true", 0.55), ("index == true", 1.1)].map(|(filter, width_px)| {
            let stroke = Stroke::new(Length::Pixels(width_px)).cap(super::Cap::Square);
            let renderer = Renderer::stroke(&self.source, CONTOUR_LAYER, stroke).min_zoom(9.0);
            Renderer { filter: filter.parse().ok(), ..renderer.color(line) }
        });
        let heights = "{ele}".parse().map(|text| {
            let label = Label::new(text)
                .size(12.0)
                .placement(Placement::Line)
                .halo(halo.with_alpha(0.9), 1.8);
            let renderer = Renderer::label(
                &self.source,
                CONTOUR_LAYER,
                Label { spacing: 400.0.into(), max_angle: 25.0.into(), ..label },
            );
            Renderer {
                filter: lines[1].filter.clone(),
                ..renderer.name("contour-heights").min_zoom(11.0).color(words)
            }
        });
        lines.into_iter().chain(heights).filter(|_| self.elevation_lines).collect()
    }
}
