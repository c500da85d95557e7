//! The types of expressions.

use std::fmt;

use super::Value;

/// What is known of an expression's values before it is evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// Anything.
    Value,
    /// Nothing.
    Null,
    /// True or false.
    Boolean,
    /// A number.
    Number,
    /// Text.
    String,
    /// A colour.
    Color,
    /// Values by name.
    Object,
    /// A list, with the type of its items and, if it is known, their number.
    Array(&'static Type, Option<usize>),
    /// The name of an image.
    Image,
    /// The text of a label.
    Formatted,
    /// A list of numbers, for which one number may be written.
    Numbers,
    /// A list of colours, for which one colour may be written.
    Colors,
    /// Four lengths, for which one to four may be written, as in CSS.
    Padding,
}

impl Type {
    pub(super) const STRINGS: Self = Self::Array(&Self::String, None);

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(items) => Self::list(items.iter().map(Self::of)),
            Value::Object(_) => Self::Object,
            Value::Color(_) => Self::Color,
            Value::Image(_) => Self::Image,
            Value::Formatted(_) => Self::Formatted,
        }
    }

    /// The type of a list whose items have these types.
    pub(super) fn list(items: impl ExactSizeIterator<Item = Self>) -> Self {
        let length = Some(items.len());
        let common = items.reduce(|a, b| if a == b { a } else { Self::Value });
        Self::Array(common.unwrap_or(Self::Value).as_item(), length)
    }

    /// What a list remembers of an item's type. The rest is checked when an item is used.
    pub(super) fn as_item(self) -> &'static Self {
        match self {
            Self::Null => &Self::Null,
            Self::Boolean => &Self::Boolean,
            Self::Number => &Self::Number,
            Self::String => &Self::String,
            Self::Color => &Self::Color,
            Self::Object => &Self::Object,
            _ => &Self::Value,
        }
    }

    /// Whether every value of the `other` type is one of this.
    pub(super) fn includes(self, other: Self) -> bool {
        match (self, other) {
            (Self::Value, _) => true,
            (Self::Array(item, length), Self::Array(other_item, other_length)) => {
                (other_length == Some(0) || item.includes(*other_item))
                    && (length.is_none() || length == other_length)
            }
            _ => self == other,
        }
    }

    /// Whether a value of the `other` type is converted where one of this type is expected.
    pub(super) fn is_made_from(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Color | Self::Formatted | Self::Image, Self::Value | Self::String)
                | (Self::Numbers | Self::Padding, Self::Value | Self::Number | Self::Array(..))
                | (Self::Colors, Self::Value | Self::String | Self::Color | Self::Array(..))
        )
    }

    /// Whether there are values between two of its values.
    pub(super) fn interpolates(self) -> bool {
        matches!(
            self,
            Self::Number
                | Self::Color
                | Self::Array(Self::Number, Some(_))
                | Self::Numbers
                | Self::Colors
                | Self::Padding
        )
    }
}

impl fmt::Display for Type {
    /// Writes the name that the style specification gives it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "value",
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::String => "string",
            Self::Color => "color",
            Self::Object => "object",
            Self::Array(Self::Value, None) => "array",
            Self::Array(item, None) => return write!(f, "array<{item}>"),
            Self::Array(item, Some(length)) => return write!(f, "array<{item}, {length}>"),
            Self::Image => "resolvedImage",
            Self::Formatted => "formatted",
            Self::Numbers => "numberArray",
            Self::Colors => "colorArray",
            Self::Padding => "padding",
        })
    }
}
