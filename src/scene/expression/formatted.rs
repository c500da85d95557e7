//! The text of a label, in sections that each have their own look.

use std::sync::Arc;

use super::error::Failure;
use super::{PropertyValue, Type, Value};
use crate::scene::Color;

/// What `format` gives. Plain text is one section with no options.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formatted(pub Vec<Section>);

/// A run of text, or an image set in the text. An option that is `None` is the layer's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// The text, which is empty for an image.
    pub text: Arc<str>,
    /// The name of the image.
    pub image: Option<Arc<str>>,
    /// A factor on the text's size.
    pub scale: Option<f32>,
    /// The fonts, best first.
    pub fonts: Option<Vec<String>>,
    /// The text's colour.
    pub color: Option<Color>,
    /// How it lines up with taller sections.
    pub vertical_align: Option<VerticalAlign>,
}

/// Which part of a section lines up with the same part of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerticalAlign {
    /// The bottom.
    Bottom,
    /// The middle.
    Center,
    /// The top.
    Top,
}

impl VerticalAlign {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "bottom" => Some(Self::Bottom),
            "center" => Some(Self::Center),
            "top" => Some(Self::Top),
            _ => None,
        }
    }
}

impl Section {
    /// The names and types of the options, in the order in which [`Section::new`] takes them.
    pub(super) const OPTIONS: [(&str, Type); 4] = [
        ("font-scale", Type::Number),
        ("text-font", Type::STRINGS),
        ("text-color", Type::Color),
        ("vertical-align", Type::String),
    ];

    /// An option that is not set is null.
    pub(super) fn new(content: &Value, [scale, fonts, color, align]: [&Value; 4]) -> Self {
        let (text, image) = match content {
            Value::Image(name) => (Arc::default(), Some(name.clone())),
            Value::String(text) => (text.clone(), None),
            other => (other.to_string().into(), None),
        };
        Self {
            text,
            image: image.filter(|name| !name.is_empty()),
            scale: f32::from_value(scale),
            fonts: Vec::from_value(fonts),
            color: Color::from_value(color),
            vertical_align: align.text().ok().and_then(VerticalAlign::named),
        }
    }
}

impl Formatted {
    /// Fails as soon as the text is longer than any label.
    pub(super) fn collect(
        sections: impl Iterator<Item = Result<Section, Failure>>,
    ) -> Result<Value, Failure> {
        let mut room = Value::MAX_SIZE;
        let checked = sections.map(|section| {
            let section = section?;
            let fonts = section.fonts.iter().flatten().map(|font| 1 + font.len()).sum::<usize>();
            room = room.checked_sub(section.text.len() + fonts).ok_or(Failure::TOO_LONG)?;
            Ok(section)
        });
        Ok(Value::Formatted(Arc::new(Self(checked.collect::<Result<_, _>>()?))))
    }
}
