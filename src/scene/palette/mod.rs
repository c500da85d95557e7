//! Ready-made renderers for the OpenMapTiles, Protomaps, Shortbread and Mapbox Streets schemas.
//!
//! A preset names its layers and classes in all four schemas at once, and each tile has those of
//! its own. So the schema is recognised from the tiles themselves, with or without metadata.

mod labels;
mod presets;
mod textures;

pub use self::presets::Preset;
use super::{Color, Material, Placement, Renderer, Scene, Shape, Sky, Source};

/// The time of day that a palette is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// Dark on light.
    #[default]
    Day,
    /// Light on dark.
    Night,
}

/// Whether a palette uses textures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// Flat colours.
    #[default]
    Plain,
    /// Lane markings, ripples, stipples and windows, in the same colours.
    Textured,
}

/// Makes renderers from presets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Palette {
    /// Day or night.
    pub theme: Theme,
    /// Plain or textured.
    pub style: Style,
}

impl Palette {
    /// A preset's renderer for a source. It is named after the preset.
    pub fn renderer(self, preset: Preset, source: impl Into<String>) -> Renderer {
        let entry = preset.entry();
        let layers = entry.layers.iter().map(|&layer| layer.into()).collect();
        let mut base = Renderer::new(source.into(), layers, entry.shape);
        if let Shape::Label(label) = &mut base.shape {
            base.sort_key = (label.placement == Placement::Point).then(labels::importance);
            **label = std::mem::take(&mut **label).halo(labels::halo(self.theme), 1.5);
        }
        let (texture, texture_size) =
            entry.texture.filter(|_| self.style == Style::Textured).map(|make| make()).unzip();
        let color = Color::hex(entry.colors[self.theme as usize]);
        let material = Material {
            color: color.into(),
            texture,
            texture_size: texture_size.flatten(),
            ..base.material.clone()
        };
        Renderer {
            filter: entry.filter.parse().ok(),
            ..base.name(preset.name()).min_zoom(entry.min_zoom).material(material)
        }
    }

    /// A whole map of one source, named `streets`: every preset, under a sky. It opens in this
    /// palette's theme, and has the other too.
    pub fn scene(self, source: Source) -> Scene {
        let look = |theme: Theme| {
            let mut scene = Scene::new().sky(Sky::new(theme)).source("streets", source.clone());
            let renderer = |&preset| Self { theme, ..self }.renderer(preset, "streets");
            scene.renderers = Preset::ALL.iter().map(renderer).collect();
            scene.time_of_day = theme;
            scene.theme_name = ["day", "night"][theme as usize].into();
            scene
        };
        let other = look([Theme::Night, Theme::Day][self.theme as usize]);
        look(self.theme).theme(other.theme_name.clone(), other)
    }
}
