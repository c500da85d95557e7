//! Changes to a scene file that are made as it is read, as by `--set`.

use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::scene::spelling::hint;
use crate::scene::{ParseError, SceneError};

/// A new value for one dotted key of a scene file.
///
/// It parses from `terrain.altitude_scale=2` or `renderer.0.material.color=#fc6`. A renderer goes
/// by its `name`, or by its number from 0. The value is TOML, or else it is taken as a string.
#[derive(Clone, PartialEq, Eq)]
pub struct Override {
    key: String,
    value: String,
}

impl FromStr for Override {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some((key, value)) if !key.is_empty() && key.split('.').count() <= 16 => {
                Ok(Self { key: key.into(), value: value.into() })
            }
            _ => Err(ParseError::new("expected KEY=VALUE, such as terrain.altitude_scale=2")),
        }
    }
}

impl Override {
    /// Writes the value into a document. Whatever it adds is marked as standing at `place`.
    pub(super) fn apply<'a>(
        &'a self,
        root: &mut DeTable<'a>,
        place: usize,
    ) -> Result<(), SceneError> {
        let mut document = at(place, DeValue::Table(std::mem::take(root)));
        let mut slot = &mut document;
        for step in self.key.split('.') {
            slot = match slot.get_mut() {
                DeValue::Table(table) => table
                    .entry(at(place, step.into()))
                    .or_insert_with(|| at(place, DeValue::Table(DeTable::new()))),
                DeValue::Array(items) => {
                    let index = position_of(items, step).map_err(|message| self.error(&message))?;
                    &mut items.as_mut()[index]
                }
                _ => return Err(self.error(&format!("there are no keys such as `{step}` here"))),
            };
        }
        let text = DeValue::String(self.value.as_str().into());
        *slot = moved_to(place, DeValue::parse(&self.value).map_or(text, Spanned::into_inner));
        if let DeValue::Table(table) = document.into_inner() {
            *root = table;
        }
        Ok(())
    }

    /// Whether it chooses or changes a theme, rather than what all of them have.
    pub(super) fn is_about_themes(&self) -> bool {
        matches!(self.key.split('.').next(), Some("theme" | "themes"))
    }

    pub(super) fn error(&self, message: &str) -> SceneError {
        SceneError::value(format!("{self:?}"), message)
    }
}

/// The value may hold an API key.
impl std::fmt::Debug for Override {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown = crate::scene::secrets::masked("", &format!("{}={}", self.key, self.value));
        write!(f, "{shown:.*}", self.key.len().min(200) + 61)
    }
}

/// Finds a renderer by its number, its name or its preset.
pub(super) fn position_of(items: &[Spanned<DeValue<'_>>], step: &str) -> Result<usize, String> {
    let names = items.iter().map(Spanned::get_ref).map(|item| {
        item.get("name").or_else(|| item.get("preset")).and_then(|name| name.get_ref().as_str())
    });
    let index = step.parse().ok().or_else(|| names.clone().position(|name| name == Some(step)));
    index.filter(|&index| index < items.len()).ok_or_else(|| {
        let hint = hint(step, names.clone().flatten());
        if !hint.is_empty() {
            return format!("there is no `{step}`{hint}");
        }
        let known: String = names.flatten().map(|name| format!(", or `{name}`")).collect();
        format!("there is no `{step}`; give a number below {}{known}", items.len())
    })
}

fn at<T>(place: usize, value: T) -> Spanned<T> {
    Spanned::new(place..place, value)
}

fn moved_to(place: usize, value: DeValue<'_>) -> Spanned<DeValue<'_>> {
    let value = match value {
        DeValue::Array(items) => DeValue::Array(
            items.into_iter().map(|item| moved_to(place, item.into_inner())).collect(),
        ),
        DeValue::Table(table) => DeValue::Table(
            table
                .into_iter()
                .map(|(key, item)| {
                    (at(place, key.into_inner()), moved_to(place, item.into_inner()))
                })
                .collect(),
        ),
        scalar => scalar,
    };
    at(place, value)
}
