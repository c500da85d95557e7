//! Turns a symbol layer into a label renderer.

use super::node::Read;
use super::paint::Layer;
use super::section::Section;
use crate::scene::keyword::Keyword;
use crate::scene::{
    Case, Color, Formatted, ImageName, Ink, Justify, Label, LabelIcon, LabelText, Padding,
    Placement, Shape, Side,
};

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Alignment {
    Auto,
    Map,
    Viewport,
    ViewportGlyph,
}

#[derive(PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Overlap {
    Never,
    Always,
    Cooperative,
}

#[derive(PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Order {
    Auto,
    ViewportY,
    Source,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fit {
    None,
    Width,
    Height,
    Both,
}

/// Reads the properties that are the same for text and icons but for their prefix.
macro_rules! ink {
    ($layer:expr, $prefix:literal, $placement:expr, $size:expr, $keeps_upright:expr) => {{
        let Layer { paint, layout, .. } = $layer;
        let turning: Alignment = layout.keyword(concat!($prefix, "-rotation-alignment"), "auto")?;
        let pitch: Alignment = layout.keyword(concat!($prefix, "-pitch-alignment"), "auto")?;
        let turns = turning == Alignment::Map
            || (turning == Alignment::Auto && $placement != Placement::Point);
        let older = if layout.fixed(concat!($prefix, "-allow-overlap"), false)? {
            "always"
        } else {
            "never"
        };
        let overlap: Overlap = layout.keyword(concat!($prefix, "-overlap"), older)?;
        Ink {
            size: layout.driven(concat!($prefix, "-size"), $size)?,
            halo_color: paint.driven(concat!($prefix, "-halo-color"), Color::CLEAR)?,
            halo_width: paint.driven(concat!($prefix, "-halo-width"), 0.0)?,
            halo_blur: paint.driven(concat!($prefix, "-halo-blur"), 0.0)?,
            padding: layout.driven(concat!($prefix, "-padding"), Padding([2.0; 4]))?,
            translate: paint.zoomed(concat!($prefix, "-translate"), [0.0; 2])?,
            translate_anchor: paint.keyword(concat!($prefix, "-translate-anchor"), "map")?,
            turns,
            lies_flat: pitch == Alignment::Map || (pitch == Alignment::Auto && turns),
            keeps_upright: layout.fixed(concat!($prefix, "-keep-upright"), $keeps_upright)?,
            may_overlap: overlap == Overlap::Always,
            is_ignored: layout.fixed(concat!($prefix, "-ignore-placement"), false)?,
            is_optional: layout.fixed(concat!($prefix, "-optional"), false)?,
        }
    }};
}

pub(super) fn read(layer: &mut Layer<'_>) -> Read<Shape> {
    let placement = layer.layout.keyword("symbol-placement", "point")?;
    let text_ink = ink!(&mut *layer, "text", placement, 16.0, true);
    let icon_ink = ink!(&mut *layer, "icon", placement, 1.0, false);
    layer.sort_key("symbol-sort-key")?;
    let Layer { paint, layout, renderer, .. } = layer;
    renderer.material.color = paint.driven("text-color", Color::hex(0x000000))?;
    renderer.material.intensity = paint.driven("text-opacity", 1.0)?;
    let order: Order = layout.keyword("symbol-z-order", "auto")?;
    let may_stack = [&text_ink, &icon_ink].iter().any(|ink| ink.may_overlap || ink.is_ignored);
    let is_keyed = order == Order::Auto && renderer.sort_key.is_some();
    // Labels of all tiles are placed together, so there is no edge to avoid.
    layout.fixed("symbol-avoid-edges", false)?;
    let (text, icon) = (text(layout)?, icon(layout)?);
    Ok(Shape::Label(Box::new(Label {
        text: layout.has("text-field").then_some(text),
        icon: layout.has("icon-image").then_some(icon),
        text_ink,
        icon_ink,
        icon_color: paint.driven("icon-color", Color::hex(0x000000))?,
        icon_opacity: paint.driven("icon-opacity", 1.0)?,
        placement,
        spacing: layout.zoomed("symbol-spacing", 250.0)?,
        max_angle: layout.zoomed("text-max-angle", 45.0)?,
        stacks_downwards: may_stack && order != Order::Source && !is_keyed,
    })))
}

fn text(layout: &mut Section<'_>) -> Read<LabelText> {
    const SIDES: &str = "text-variable-anchor";
    let sides = layout.fixed(SIDES, Vec::<String>::new())?;
    let sides: Result<_, _> = sides.iter().map(|side| Side::named(side)).collect();
    Ok(LabelText {
        content: layout.shaping_with_tokens("text-field", Formatted::default())?,
        fonts: layout.shaping_in_steps("text-font", vec!["Open Sans Regular".into()])?,
        max_width: layout.shaping("text-max-width", 10.0)?,
        line_height: layout.shaping("text-line-height", 1.2)?,
        letter_spacing: layout.shaping("text-letter-spacing", 0.0)?,
        justify: layout.one_of("text-justify", Justify::Center)?,
        case: layout.one_of("text-transform", Case::None)?,
        side: layout.one_of("text-anchor", Side::Center)?,
        sides: sides.map_err(|error| layout.mistake(SIDES, error))?,
        offset: layout.shaping("text-offset", [0.0; 2])?,
        radial_offset: layout.shaping("text-radial-offset", 0.0)?,
        rotation: layout.shaping("text-rotate", 0.0)?,
    })
}

fn icon(layout: &mut Section<'_>) -> Read<LabelIcon> {
    Ok(LabelIcon {
        image: layout.shaping_with_tokens("icon-image", ImageName::default())?,
        side: layout.one_of("icon-anchor", Side::Center)?,
        offset: layout.shaping("icon-offset", [0.0; 2])?,
        rotation: layout.shaping("icon-rotate", 0.0)?,
        fits: match layout.keyword("icon-text-fit", "none")? {
            Fit::None => [false, false],
            Fit::Width => [true, false],
            Fit::Height => [false, true],
            Fit::Both => [true, true],
        },
        fit_padding: layout.shaping("icon-text-fit-padding", [0.0; 4])?,
    })
}
