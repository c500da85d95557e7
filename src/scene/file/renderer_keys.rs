//! The keys of a `[[renderer]]`, each of which overrides its preset's or its kind's default.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Mistake, load, take_given};
use crate::scene::{
    Area, Blend, Building, Cap, Circle, Color, Height, Join, Label, LabelText, Length, Material,
    Palette, ParseError, Placement, Preset, Property, Raster, Renderer, Rules, SceneError, Shader,
    Shape, Side, Stroke, Style, Texture, Theme, Uniforms, Width,
};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Area,
    Stroke,
    Building,
    Circle,
    Label,
    Raster,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name, or a list of names")]
enum Names {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected the key of a property, a list of keys, or metres as a number"
)]
enum HeightKeys {
    Metres(f32),
    Keys(Names),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RendererKeys {
    kind: Option<Kind>,
    preset: Option<Preset>,
    theme: Option<Theme>,
    style: Option<Style>,
    name: Option<String>,
    visible: Option<bool>,
    source: String,
    layer: Option<Names>,
    filter: Option<String>,
    min_zoom: Option<f64>,
    max_zoom: Option<f64>,
    clip: Option<bool>,
    draw_distance: Option<Length>,
    fog_depth: Option<Length>,
    width: Option<Width>,
    dynamic_width: Option<bool>,
    cap: Option<Cap>,
    join: Option<Join>,
    miter_limit: Option<f32>,
    dash: Option<Vec<f32>>,
    outlines: Option<bool>,
    height: Option<HeightKeys>,
    base: Option<HeightKeys>,
    radius: Option<f32>,
    text: Option<String>,
    icon: Option<String>,
    font: Option<Names>,
    size: Option<f32>,
    halo_color: Option<Color>,
    halo_width: Option<f32>,
    placement: Option<Placement>,
    spacing: Option<f32>,
    anchor: Option<Side>,
    offset: Option<[f32; 2]>,
    sort_key: Option<String>,
    material: Option<MaterialKeys>,
    /// Known only to say where it belongs.
    #[serde(alias = "colour")]
    color: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MaterialKeys {
    color: Option<Color>,
    texture: Option<PathBuf>,
    texture_size: Option<Length>,
    blend: Option<Blend>,
    intensity: Option<f32>,
    lit: Option<bool>,
    ambient: Option<f32>,
    diffuse: Option<f32>,
    specular: Option<f32>,
    shininess: Option<f32>,
    shader: Option<PathBuf>,
    uniforms: Option<Uniforms>,
}

impl From<Names> for Vec<String> {
    fn from(names: Names) -> Self {
        match names {
            Names::One(name) => vec![name],
            Names::Many(names) => names,
        }
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Area => Self::Area(Area::default()),
            Kind::Circle => Self::Circle(Circle::default()),
            Kind::Label => Self::Label(Box::default()),
            Kind::Raster => Self::Raster(Raster::default()),
            Kind::Stroke => Self::Stroke(Stroke::default()),
            Kind::Building => Self::Building(Building::default()),
        }
    }
}

impl HeightKeys {
    fn apply(self, height: &mut Height) {
        match self {
            Self::Metres(metres) => *height = Height::constant(metres),
            Self::Keys(keys) => {
                if let Height::Keys(known, _) = height {
                    *known = keys.into();
                }
            }
        }
    }
}

impl RendererKeys {
    /// `key` is the renderer's own dotted key.
    pub(super) fn into_renderer(
        mut self,
        key: &str,
        palette: Palette,
        folder: &Path,
    ) -> Result<Renderer, Mistake> {
        if self.color.is_some() {
            Err(SceneError::value(format!("{key}.color"), "did you mean `material.color`?"))?;
        }
        let mut renderer = self
            .defaults(palette)
            .ok_or_else(|| SceneError::value(key, "a renderer needs a `kind` or a `preset`"))?;
        take_given!(self => renderer; name, visible, min_zoom, max_zoom, clip, draw_distance, fog_depth);
        renderer.layers = self.layer.take().map_or(renderer.layers, Vec::from);
        if let Some(text) = self.filter.take() {
            let wrong = |error: ParseError| {
                Mistake(SceneError::value(format!("{key}.filter"), &error), Some(error.offset))
            };
            // An empty filter takes a preset's away.
            renderer.filter =
                (!text.trim().is_empty()).then(|| text.parse()).transpose().map_err(wrong)?;
        }
        match &mut renderer.shape {
            Shape::Area(_) | Shape::Raster(_) | Shape::Hillshade(_) | Shape::Background => {}
            Shape::Label(label) => self.apply_to_label(label, key)?,
            Shape::Circle(circle) => {
                take_given!(self => circle; radius);
            }
            Shape::Stroke(stroke) => {
                take_given!(self => stroke; width, dynamic_width, cap, join, miter_limit, dash, outlines);
            }
            Shape::Building(building) => {
                self.height.take().into_iter().for_each(|keys| keys.apply(&mut building.height));
                self.base.take().into_iter().for_each(|keys| keys.apply(&mut building.base));
            }
        }
        if let Some(name) = self.sort_key.take() {
            let number =
                Property::parse(&serde_json::json!(["get", name]), f32::MAX, &Rules::default());
            renderer.sort_key =
                Some(number.map_err(|error| SceneError::value(format!("{key}.sort_key"), error))?);
        }
        if let Some((unused, kind)) = self.key_of_another_kind() {
            Err(SceneError::value(
                format!("{key}.{unused}"),
                format!("`{unused}` is for {kind} only"),
            ))?;
        }
        if let Some(keys) = self.material {
            keys.apply(&mut renderer.material, key, folder)?;
        }
        Ok(renderer)
    }

    fn apply_to_label(&mut self, label: &mut Label, key: &str) -> Result<(), SceneError> {
        let wrong =
            |name| move |error: ParseError| SceneError::value(format!("{key}.{name}"), error);
        if let Some(text) = self.text.take().map(|text| text.parse::<LabelText>()) {
            let text = text.map_err(wrong("text"))?;
            label.text = Some(LabelText {
                content: text.content.clone(),
                ..label.text.take().unwrap_or(text)
            });
        }
        if let Some(icon) = self.icon.take() {
            label.icon = Some(icon.parse().map_err(wrong("icon"))?);
        }
        if let Some(placement) = self.placement.take() {
            *label = std::mem::take(label).placement(placement);
        }
        take_given!(self => label; spacing);
        take_given!(self => label.text_ink; size, halo_color, halo_width);
        let (fonts, side, offset) = (self.font.take(), self.anchor.take(), self.offset.take());
        if let Some(text) = &mut label.text {
            fonts.into_iter().for_each(|fonts| text.fonts = Vec::from(fonts).into());
            side.into_iter().for_each(|side| (text.side, text.sides) = (side.into(), Vec::new()));
            offset.into_iter().for_each(|offset| text.offset = offset.into());
        } else if fonts.is_some() || side.is_some() || offset.is_some() {
            return Err(SceneError::value(key, "`font`, `anchor` and `offset` need a `text`"));
        }
        Ok(())
    }

    fn defaults(&self, palette: Palette) -> Option<Renderer> {
        let palette = Palette {
            theme: self.theme.unwrap_or(palette.theme),
            style: self.style.unwrap_or(palette.style),
        };
        let of_kind =
            self.kind.map(|kind| Renderer::new(self.source.clone(), Vec::new(), kind.into()));
        match (self.preset.map(|preset| palette.renderer(preset, &self.source)), of_kind) {
            (Some(preset), Some(other))
                if std::mem::discriminant(&preset.shape)
                    != std::mem::discriminant(&other.shape) =>
            {
                let Renderer { shape, clip, material, .. } = other;
                Some(Renderer {
                    shape,
                    clip,
                    material: Material { color: preset.material.color.clone(), ..material },
                    ..preset
                })
            }
            (preset, of_kind) => preset.or(of_kind),
        }
    }

    /// A key that is still there after the renderer's own kind has taken its keys.
    fn key_of_another_kind(&self) -> Option<(&'static str, &'static str)> {
        let left = [
            (self.width.is_some(), "width", "strokes"),
            (self.dynamic_width.is_some(), "dynamic_width", "strokes"),
            (self.cap.is_some(), "cap", "strokes"),
            (self.join.is_some(), "join", "strokes"),
            (self.miter_limit.is_some(), "miter_limit", "strokes"),
            (self.dash.is_some(), "dash", "strokes"),
            (self.outlines.is_some(), "outlines", "strokes"),
            (self.height.is_some(), "height", "buildings"),
            (self.text.is_some(), "text", "labels"),
            (self.icon.is_some(), "icon", "labels"),
            (self.font.is_some(), "font", "labels"),
            (self.size.is_some(), "size", "labels"),
            (self.halo_color.is_some(), "halo_color", "labels"),
            (self.halo_width.is_some(), "halo_width", "labels"),
            (self.placement.is_some(), "placement", "labels"),
            (self.spacing.is_some(), "spacing", "labels"),
            (self.anchor.is_some(), "anchor", "labels"),
            (self.offset.is_some(), "offset", "labels"),
            (self.radius.is_some(), "radius", "circles"),
            (self.base.is_some(), "base", "buildings"),
        ];
        left.into_iter().find_map(|(is_left, key, kind)| is_left.then_some((key, kind)))
    }
}

impl MaterialKeys {
    fn apply(
        mut self,
        material: &mut Material,
        key: &str,
        folder: &Path,
    ) -> Result<(), SceneError> {
        if let Some(texture) =
            load(format!("{key}.material.texture"), self.texture, folder, Texture::load)?
        {
            // The user's image shows in its own colours, unless they ask for a tint.
            *material = Material::textured(texture).lit(material.lit);
        }
        material.shader =
            load(format!("{key}.material.shader"), self.shader, folder, Shader::load)?;
        material.lit |= self.ambient.or(self.diffuse).or(self.specular).is_some();
        take_given!(self => material; color, texture_size, blend, intensity, uniforms);
        take_given!(self => material; lit, ambient, diffuse, specular, shininess);
        Ok(())
    }
}
