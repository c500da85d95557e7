//! How shapes are coloured and lit.

use super::{Color, ImageName, Length, Property, Shader, Texture, Uniform, Uniforms};

/// How a material covers what lies under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    /// Wholly: the alpha of the colour and the texture is ignored.
    Opaque,
    /// By its alpha. The texture has straight alpha, as image files do.
    #[default]
    Automatic,
    /// By its alpha. The texture's colours have already been multiplied by it.
    Premultiplied,
}

/// How a renderer's shapes are coloured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The colour, which also tints the texture.
    pub color: Property<Color>,
    /// The name of one of the scene's sprites, which runs along strokes and repeats over all else.
    pub pattern: Option<Property<ImageName>>,
    /// An image that runs along strokes, and repeats over areas and walls.
    pub texture: Option<Texture>,
    /// The width of one repeat on areas and walls; the image's own size in pixels unless set.
    pub texture_size: Option<Length>,
    /// How it covers what lies under it.
    pub blend: Blend,
    /// From 0 to 1: fades a blended material away, and darkens an opaque one.
    pub intensity: Property<f32>,
    /// Fades a renderer's areas or strokes as a whole, so that they have one alpha where they overlap.
    pub layer_opacity: Option<Property<f32>>,
    /// Whether the scene's light shades it, by Phong's model and the four values below.
    pub lit: bool,
    /// The brightness that needs no light.
    pub ambient: f32,
    /// The brightness that is added on a face turned to the light.
    pub diffuse: f32,
    /// The brightness of the highlight.
    pub specular: f32,
    /// How tight the highlight is.
    pub shininess: f32,
    /// A shader of the user's own.
    pub shader: Option<Shader>,
    /// Values for that shader, which override the scene's.
    pub uniforms: Uniforms,
}

impl Material {
    /// An unlit colour.
    pub fn new(color: impl Into<Property<Color>>) -> Self {
        Self {
            color: color.into(),
            pattern: None,
            layer_opacity: None,
            texture: None,
            texture_size: None,
            blend: Blend::default(),
            intensity: 1.0.into(),
            lit: false,
            ambient: 0.68,
            diffuse: 0.42,
            specular: 0.0,
            shininess: 24.0,
            shader: None,
            uniforms: Uniforms::new(),
        }
    }

    /// An unlit, untinted texture.
    pub fn textured(texture: Texture) -> Self {
        Self { texture: Some(texture), ..Self::new(Color::hex(0xffffff)) }
    }

    /// Sets the width of one repeat on areas and walls.
    pub fn texture_size(self, size: Length) -> Self {
        Self { texture_size: Some(size), ..self }
    }

    /// Sets how it covers what lies under it.
    pub fn blend(self, blend: Blend) -> Self {
        Self { blend, ..self }
    }

    /// Sets the blend intensity.
    pub fn intensity(self, intensity: impl Into<Property<f32>>) -> Self {
        Self { intensity: intensity.into(), ..self }
    }

    /// Switches lighting on or off.
    pub fn lit(self, lit: bool) -> Self {
        Self { lit, ..self }
    }

    /// Lights it, with these terms.
    pub fn phong(self, ambient: f32, diffuse: f32, specular: f32, shininess: f32) -> Self {
        Self { lit: true, ambient, diffuse, specular, shininess, ..self }
    }

    /// Sets a shader of the user's own.
    pub fn shader(self, shader: Shader) -> Self {
        Self { shader: Some(shader), ..self }
    }

    /// Sets a value for that shader.
    pub fn uniform(mut self, name: impl Into<String>, value: impl Into<Uniform>) -> Self {
        self.uniforms.insert(name.into(), value.into());
        self
    }

    /// One of its renderer's colours with blend mode and intensity applied, premultiplied.
    pub(crate) fn tint(&self, color: Color, zoom: f64) -> [f32; 4] {
        let (is_opaque, intensity) =
            (self.blend == Blend::Opaque, self.intensity.at(zoom).clamp(0.0, 1.0));
        let color = if is_opaque { color.with_alpha(1.0) } else { color };
        let [r, g, b, a] = color.premultiplied().map(|channel| channel * intensity);
        [r, g, b, if is_opaque { 1.0 } else { a }]
    }

    /// Whether it has a highlight, which only a shader that knows the eye can draw.
    pub(crate) fn glints(&self) -> bool {
        self.lit && self.specular > 0.0
    }

    /// Whether anything under it can show through.
    pub(crate) fn is_translucent(&self) -> bool {
        let has_holes = self.texture.as_ref().is_some_and(|texture| !texture.is_opaque());
        let is_solid = self.color.constant().is_some_and(|color| color.0[3] >= 1.0)
            && self.intensity.constant() == Some(&1.0);
        self.blend != Blend::Opaque
            && (!is_solid || has_holes || self.pattern.is_some() || self.shader.is_some())
    }
}

/// A light that is infinitely far away, and fixed to the map.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    /// Where it comes from, in degrees clockwise from north.
    pub azimuth: f32,
    /// Its height above the horizon, in degrees.
    pub elevation: f32,
    /// Its colour.
    pub color: Color,
}

impl Default for Light {
    fn default() -> Self {
        Self { azimuth: 235.0, elevation: 50.0, color: Color::hex(0xffffff) }
    }
}
