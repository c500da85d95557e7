//! The values of features' properties, and of expressions.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde_json::Value as Json;

use super::Formatted;
use super::error::Failure;
use crate::scene::Color;

/// A feature's property, or the value of an expression. Cloning one copies no text.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Nothing, as of a key that a feature lacks.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// Any kind of number.
    Number(f64),
    /// Text.
    String(Arc<str>),
    /// A list.
    Array(Arc<[Value]>),
    /// Values by name.
    Object(Arc<BTreeMap<String, Value>>),
    /// A colour.
    Color(Color),
    /// The name of an image in a sprite sheet.
    Image(Arc<str>),
    /// The text of a label.
    Formatted(Arc<Formatted>),
}

impl Value {
    /// The largest [`Value::size`] that an expression may build.
    pub(super) const MAX_SIZE: usize = 10_000;

    /// The bytes of its text and the number of its items.
    pub(super) fn size(&self) -> usize {
        1 + match self {
            Self::String(text) | Self::Image(text) => text.len(),
            Self::Array(items) => items.iter().map(Self::size).sum(),
            Self::Object(members) => members.values().map(Self::size).sum(),
            Self::Formatted(formatted) => formatted.0.iter().map(|part| part.text.len()).sum(),
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::Color(_) => 0,
        }
    }

    pub(super) fn number(&self) -> Result<f64, Failure> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(Failure::WRONG_TYPE) }
    }

    pub(super) fn truth(&self) -> Result<bool, Failure> {
        if let Self::Bool(truth) = self { Ok(*truth) } else { Err(Failure::WRONG_TYPE) }
    }

    pub(super) fn text(&self) -> Result<&str, Failure> {
        if let Self::String(text) = self { Ok(text) } else { Err(Failure::WRONG_TYPE) }
    }

    pub(super) fn color(&self) -> Result<Color, Failure> {
        if let Self::Color(color) = self { Ok(*color) } else { Err(Failure::WRONG_TYPE) }
    }

    pub(super) fn items(&self) -> Result<&[Self], Failure> {
        if let Self::Array(items) = self { Ok(items) } else { Err(Failure::WRONG_TYPE) }
    }

    pub(super) fn members(&self) -> Result<&BTreeMap<String, Self>, Failure> {
        if let Self::Object(members) = self { Ok(members) } else { Err(Failure::WRONG_TYPE) }
    }

    /// JavaScript's idea of truth.
    pub(super) fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(truth) => *truth,
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::String(text) | Self::Image(text) => !text.is_empty(),
            _ => true,
        }
    }

    /// An order to look up the labels of a `match` by. Nothing but a scalar equals a label.
    pub(super) fn label_order(&self, other: &Self) -> Ordering {
        let rank = |value: &Self| match value {
            Self::Null => 0,
            Self::Bool(truth) => 1 + u8::from(*truth),
            Self::Number(number) if !number.is_nan() => 3,
            Self::String(_) => 4,
            _ => 5,
        };
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.partial_cmp(b),
            // Lengths mostly differ, and are quicker to compare.
            (Self::String(a), Self::String(b)) => Some((a.len(), a).cmp(&(b.len(), b))),
            _ => None,
        }
        .unwrap_or_else(|| rank(self).cmp(&rank(other)))
    }

    /// How a message shows it: as JSON, cut short.
    pub(super) fn quoted(&self) -> String {
        format!("`{:.40}`", AsJson(self).to_string())
    }
}

/// A NaN differs from itself, so a map keeps each one apart, which does no harm.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Bool(truth) => truth.hash(state),
            // The sum turns -0 into 0, which it equals.
            Self::Number(number) => (number + 0.0).to_bits().hash(state),
            Self::String(text) | Self::Image(text) => text.hash(state),
            Self::Array(items) => items.hash(state),
            Self::Object(members) => members.hash(state),
            Self::Null | Self::Color(_) | Self::Formatted(_) => {}
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::Array(items.iter().map(Self::from).collect()),
            Json::Object(members) => Self::Object(Arc::new(
                members.iter().map(|(key, member)| (key.clone(), member.into())).collect(),
            )),
        }
    }
}

impl fmt::Display for Value {
    /// Writes what `to-string` gives.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Number(number) => write_number(*number, f),
            Self::String(text) | Self::Image(text) => f.write_str(text),
            Self::Array(_) | Self::Object(_) => AsJson(self).fmt(f),
            Self::Color(Color([r, g, b, a])) => {
                let [r, g, b] = [r, g, b].map(|channel| (channel * 255.0).round());
                write!(f, "rgba({r},{g},{b},{a})")
            }
            Self::Formatted(formatted) => {
                formatted.0.iter().try_for_each(|section| f.write_str(&section.text))
            }
        }
    }
}

/// As JavaScript writes it.
fn write_number(number: f64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match number.abs() {
        0.0 => f.write_char('0'),
        f64::INFINITY => f.write_str(if number < 0.0 { "-Infinity" } else { "Infinity" }),
        ..1e-6 => write!(f, "{number:e}"),
        1e21.. => f.write_str(&format!("{number:e}").replace('e', "e+")),
        _ => write!(f, "{number}"),
    }
}

struct AsJson<'a>(&'a Value);

impl fmt::Display for AsJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self.0 {
            Value::Null => f.write_str("null"),
            Value::Bool(_) | Value::Number(_) => self.0.fmt(f),
            Value::Array(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{}", comma(index), AsJson(item))?;
                }
                f.write_char(']')
            }
            Value::Object(members) => {
                f.write_char('{')?;
                for (index, (key, member)) in members.iter().enumerate() {
                    write!(f, "{}{}:{}", comma(index), Json::from(key.as_str()), AsJson(member))?;
                }
                f.write_char('}')
            }
            other => write!(f, "{}", Json::String(other.to_string())),
        }
    }
}
