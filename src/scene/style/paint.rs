//! Turns the `paint` and `layout` of each type of layer into a renderer's shape and material.

use super::node::Read;
use super::section::Section;
use crate::scene::{
    Area, Building, BuildingLight, Cap, Circle, Color, Height, Hillshade, HillshadeLight,
    ImageName, Input, Join, Property, Raster, Renderer, Shape, Stroke, Texture, Width,
};

const BLACK: Color = Color::hex(0x000000);
const WHITE: Color = Color::hex(0xffffff);
/// Enough that a step in a gradient stays sharp along a line that fills the view.
const GRADIENT_TEXELS: u32 = 2048;

/// A layer's two sets of properties, and the renderer that they are read into.
pub(super) struct Layer<'a> {
    pub(super) paint: Section<'a>,
    pub(super) layout: Section<'a>,
    pub(super) light: &'a BuildingLight,
    pub(super) renderer: Renderer,
}

type Reader = fn(&mut Layer<'_>) -> Read<Shape>;

/// The types of layer that are drawn.
pub(super) const TYPES: [(&str, Reader); 8] = [
    ("background", background),
    ("fill", fill),
    ("line", line),
    ("fill-extrusion", extrusion),
    ("circle", circle),
    ("symbol", super::symbol::read),
    ("raster", raster),
    ("hillshade", hillshade),
];

impl Layer<'_> {
    /// A pattern takes the place of the colour.
    fn material(&mut self, [color, opacity, pattern]: [&'static str; 3]) -> Read<()> {
        let (material, paint) = (&mut self.renderer.material, &mut self.paint);
        material.color = paint.driven(color, BLACK)?;
        material.intensity = paint.driven(opacity, 1.0)?;
        if paint.has(pattern) {
            material.pattern = Some(paint.stepped(pattern, ImageName::default())?);
            material.color = WHITE.into();
        }
        Ok(())
    }

    fn translation(&mut self, [offset, anchor]: [&'static str; 2]) -> Read<()> {
        self.renderer.translate = self.paint.zoomed(offset, [0.0; 2])?;
        self.renderer.translate_anchor = self.paint.keyword(anchor, "map")?;
        Ok(())
    }

    pub(super) fn sort_key(&mut self, name: &'static str) -> Read<()> {
        self.renderer.sort_key =
            self.layout.optional(name, 0.0)?.filter(|key| key.reads().feature());
        Ok(())
    }

    fn layer_opacity(&mut self, name: &'static str) -> Read<()> {
        let opacity = Some(self.paint.zoomed(name, 1.0)?);
        self.renderer.material.layer_opacity = opacity.filter(|it| it.constant() != Some(&1.0));
        Ok(())
    }
}

fn background(layer: &mut Layer<'_>) -> Read<Shape> {
    layer.material(["background-color", "background-opacity", "background-pattern"])?;
    Ok(Shape::Background)
}

fn fill(layer: &mut Layer<'_>) -> Read<Shape> {
    layer.material(["fill-color", "fill-opacity", "fill-pattern"])?;
    layer.translation(["fill-translate", "fill-translate-anchor"])?;
    layer.sort_key("fill-sort-key")?;
    layer.layer_opacity("fill-layer-opacity")?;
    Ok(Shape::Area(Area {
        is_smooth: layer.paint.fixed("fill-antialias", true)?,
        outline: layer.paint.optional("fill-outline-color", Color::CLEAR)?,
    }))
}

fn line(layer: &mut Layer<'_>) -> Read<Shape> {
    layer.material(["line-color", "line-opacity", "line-pattern"])?;
    layer.translation(["line-translate", "line-translate-anchor"])?;
    layer.sort_key("line-sort-key")?;
    layer.layer_opacity("line-layer-opacity")?;
    let Layer { paint, layout, renderer: Renderer { material, .. }, .. } = layer;
    let mut stroke = Stroke {
        cap: layout.one_of("line-cap", Cap::Butt)?,
        join: layout.one_of("line-join", Join::Miter)?,
        miter_limit: layout.shaping("line-miter-limit", 2.0)?,
        round_limit: layout.shaping("line-round-limit", 1.05)?,
        dash: paint.stepped("line-dasharray", Vec::new())?,
        gap: paint.driven("line-gap-width", 0.0)?,
        offset: paint.driven("line-offset", 0.0)?,
        blur: paint.driven("line-blur", 0.0)?,
        gradient: paint.optional("line-gradient", Color::CLEAR)?.as_ref().map(gradient),
        ..Stroke::new(Width::Expression(paint.driven("line-width", 1.0)?))
    };
    if stroke.dash.constant().is_some_and(|dash| dash.len() > Stroke::MAX_DASH_LENGTHS) {
        return Err(paint.unsupported("line-dasharray", "it has more than 8 lengths of dash"));
    }
    if material.pattern.is_some() {
        (stroke.dash, stroke.gradient) = (Vec::new().into(), None);
    }
    if stroke.gradient.is_some() {
        material.color = WHITE.into();
    }
    Ok(Shape::Stroke(stroke))
}

fn gradient(color: &Property<Color>) -> Texture {
    Texture::from_fn([GRADIENT_TEXELS, 1], |x, _| {
        let line_progress = (f64::from(x) + 0.5) / f64::from(GRADIENT_TEXELS);
        let Color(channels) = color.evaluate(&Input { line_progress, ..Input::default() });
        channels.map(|channel| (channel * 255.0).round() as u8)
    })
}

fn extrusion(layer: &mut Layer<'_>) -> Read<Shape> {
    layer.material(["fill-extrusion-color", "fill-extrusion-opacity", "fill-extrusion-pattern"])?;
    layer.translation(["fill-extrusion-translate", "fill-extrusion-translate-anchor"])?;
    let has_gradient = layer.paint.fixed("fill-extrusion-vertical-gradient", true)?;
    Ok(Shape::Building(Building {
        height: Height::Expression(layer.paint.driven("fill-extrusion-height", 0.0)?),
        base: Height::Expression(layer.paint.driven("fill-extrusion-base", 0.0)?),
        light: Some(BuildingLight { has_gradient, ..layer.light.clone() }),
    }))
}

fn circle(layer: &mut Layer<'_>) -> Read<Shape> {
    layer.translation(["circle-translate", "circle-translate-anchor"])?;
    layer.sort_key("circle-sort-key")?;
    let (paint, material) = (&mut layer.paint, &mut layer.renderer.material);
    material.color = paint.driven("circle-color", BLACK)?;
    material.intensity = paint.driven("circle-opacity", 1.0)?;
    Ok(Shape::Circle(Circle {
        radius: paint.driven("circle-radius", 5.0)?,
        blur: paint.driven("circle-blur", 0.0)?,
        rim_width: paint.driven("circle-stroke-width", 0.0)?,
        rim_color: paint.driven("circle-stroke-color", BLACK)?,
        rim_opacity: paint.driven("circle-stroke-opacity", 1.0)?,
        alignment: paint.keyword("circle-pitch-alignment", "viewport")?,
        scale: paint.keyword("circle-pitch-scale", "map")?,
    }))
}

fn raster(layer: &mut Layer<'_>) -> Read<Shape> {
    let paint = &mut layer.paint;
    layer.renderer.material.intensity = paint.zoomed("raster-opacity", 1.0)?;
    let has_older_name = paint.has("raster-resampling");
    let resampling =
        if paint.has("resampling") || !has_older_name { "resampling" } else { "raster-resampling" };
    Ok(Shape::Raster(Raster {
        hue_rotation: paint.zoomed("raster-hue-rotate", 0.0)?,
        saturation: paint.zoomed("raster-saturation", 0.0)?,
        contrast: paint.zoomed("raster-contrast", 0.0)?,
        brightness: [
            paint.zoomed("raster-brightness-min", 0.0)?,
            paint.zoomed("raster-brightness-max", 1.0)?,
        ],
        resampling: paint.keyword(resampling, "linear")?,
    }))
}

fn hillshade(layer: &mut Layer<'_>) -> Read<Shape> {
    /// A list that is shorter than the others repeats its last value.
    fn nth<T: Clone>(list: &[T], index: usize) -> T {
        list[index.min(list.len() - 1)].clone()
    }
    let paint = &mut layer.paint;
    let directions = paint.each("hillshade-illumination-direction", 335.0)?;
    let altitudes = paint.each("hillshade-illumination-altitude", 45.0)?;
    let highlights = paint.each("hillshade-highlight-color", WHITE)?;
    let shadows = paint.each("hillshade-shadow-color", BLACK)?;
    let count = directions.len().max(altitudes.len()).max(highlights.len()).max(shadows.len());
    if count > Hillshade::MAX_LIGHTS {
        return Err(paint.unsupported("hillshade-method", "it has more than 4 lights"));
    }
    let light = |index| HillshadeLight {
        direction: nth(&directions, index),
        altitude: nth(&altitudes, index),
        highlight: nth(&highlights, index),
        shadow: nth(&shadows, index),
    };
    Ok(Shape::Hillshade(Hillshade {
        method: paint.keyword("hillshade-method", "standard")?,
        lights: (0..count).map(light).collect(),
        anchor: paint.keyword("hillshade-illumination-anchor", "viewport")?,
        exaggeration: paint.zoomed("hillshade-exaggeration", 0.5)?,
        accent: paint.zoomed("hillshade-accent-color", BLACK)?,
        resampling: paint.keyword("resampling", "linear")?,
    }))
}
