//! A property of a style's layer, with values of a Rust type.

use std::fmt::Debug;
use std::sync::{Arc, LazyLock};

use serde_json::Value as Json;

use super::curve::Curve;
use super::{Expression, ExpressionError, Formatted, Input, Reads, Rules, Type, Value};
use crate::scene::Color;

/// A value that may depend on zoom and on the feature.
///
/// ```
/// use hairpin::{Property, Rules};
///
/// let json = serde_json::json!(["interpolate", ["linear"], ["zoom"], 10, 2, 14, 10]);
/// let width = Property::parse(&json, 1.0, &Rules { interpolates: true, ..Rules::default() })?;
/// assert_eq!(width.at(11.0), 4.0);
/// # Ok::<(), hairpin::ExpressionError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Property<T> {
    /// The constant, or what stands in where the expression gives nothing of use.
    value: T,
    varying: Option<Arc<Varying>>,
}

#[derive(Debug, PartialEq)]
struct Varying {
    expression: Expression,
    keywords: Vec<Value>,
}

impl Varying {
    fn allows(&self, value: &Value) -> bool {
        self.keywords.is_empty() || self.keywords.contains(value)
    }
}

impl<T> From<T> for Property<T> {
    fn from(value: T) -> Self {
        Self { value, varying: None }
    }
}

impl<T: PropertyValue> Property<T> {
    /// Reads a literal, a legacy function or an expression. `default` is used for `null`, and where
    /// evaluation fails or gives null, an unknown keyword or a number that is not finite.
    pub fn parse(json: &Json, default: T, rules: &Rules) -> Result<Self, ExpressionError> {
        if json.is_null() {
            return Ok(default.into());
        }
        let expression = Expression::parse(json, T::TYPE, rules)?;
        let is_constant = expression.reads == Reads::default();
        let keywords = rules.keywords.iter().map(|&keyword| keyword.into()).collect();
        let varying = Varying { expression, keywords };
        if let Some(word) = json.as_str().filter(|&word| !varying.allows(&word.into())) {
            let known = rules.keywords.join("`, `");
            return Err(ExpressionError::new(format!("`{word:.40}` is not one of `{known}`")));
        }
        let property = Self { value: default, varying: Some(varying.into()) };
        Ok(if is_constant { property.at(0.0).into() } else { property })
    }

    /// Its value, if that depends on nothing.
    pub fn constant(&self) -> Option<&T> {
        self.varying.is_none().then_some(&self.value)
    }

    /// What its value depends on.
    pub fn reads(&self) -> &Reads {
        static NOTHING: LazyLock<Reads> = LazyLock::new(Reads::default);
        self.varying.as_ref().map_or_else(|| &*NOTHING, |varying| &varying.expression.reads)
    }

    /// Its value with no feature.
    pub fn at(&self, zoom: f64) -> T {
        self.evaluate(&Input { zoom, ..Input::default() })
    }

    /// Its value.
    pub fn evaluate(&self, input: &Input) -> T {
        let evaluated = self.varying.as_ref().and_then(|varying| {
            let value = varying.expression.root.evaluate(input).ok()?;
            T::from_value(&value).filter(|_| varying.allows(&value))
        });
        evaluated.unwrap_or_else(|| self.value.clone())
    }

    fn zoom_curve(&self) -> Option<&Curve> {
        self.varying.as_ref()?.expression.zoom_curve.as_ref()
    }

    /// How many outputs its curve over zoom has, or 1 if it reads no zoom. With these worked out
    /// for a feature once, its value at any zoom is a mix of two: see [`Property::stops_at`].
    pub fn stop_count(&self) -> usize {
        self.zoom_curve().map_or(1, |curve| curve.inputs.len())
    }

    /// One of those outputs. The zoom of `input` is not read.
    pub fn at_stop(&self, stop: usize, input: &Input) -> T {
        let zoom = self.zoom_curve().and_then(|curve| curve.inputs.get(stop));
        self.evaluate(&Input { zoom: zoom.copied().unwrap_or(f64::INFINITY), ..*input })
    }

    /// The two outputs to mix linearly at a zoom, and the share of the second.
    pub fn stops_at(&self, zoom: f64) -> ([usize; 2], f32) {
        let (stops, share) = self.zoom_curve().map_or(([0; 2], 0.0), |curve| curve.locate(zoom));
        (stops, share as f32)
    }
}

/// A Rust type that a [`Property`] can have.
pub trait PropertyValue: Clone + Debug + PartialEq {
    /// The type that its expressions must have.
    const TYPE: Type;

    /// `None` if the value is of no use.
    fn from_value(value: &Value) -> Option<Self>;
}

/// The name of an image in a sprite sheet. It is empty for none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ImageName(pub String);

/// A list of numbers for which a style may write one, as for the lights of a hillshade.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers(pub Vec<f32>);

/// Lengths at the top, right, bottom and left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padding(pub [f32; 4]);

fn list<T: PropertyValue>(value: &Value) -> Option<Vec<T>> {
    value.items().ok()?.iter().map(T::from_value).collect()
}

/// Implements [`PropertyValue`] from a table of the Rust type, the expression's and the conversion.
macro_rules! property_values {
    ($($rust:ty: $kind:expr, $convert:expr;)*) => {$(
        impl PropertyValue for $rust {
            const TYPE: Type = $kind;

            fn from_value(value: &Value) -> Option<Self> {
                let convert: fn(&Value) -> Option<Self> = $convert;
                convert(value)
            }
        }
    )*};
}

property_values! {
    f32: Type::Number, |value| Some(value.number().ok()? as f32).filter(|it| it.is_finite());
    bool: Type::Boolean, |value| value.truth().ok();
    Color: Type::Color, |value| value.color().ok();
    String: Type::String, |value| value.text().ok().map(String::from);
    Vec<f32>: Type::Array(&Type::Number, None), list;
    Vec<String>: Type::STRINGS, list;
    Vec<Color>: Type::Colors, list;
    Numbers: Type::Numbers, |value| list(value).map(Numbers);
    Padding: Type::Padding, |value| PropertyValue::from_value(value).map(Padding);
    ImageName: Type::Image, |value| match value {
        Value::Image(name) => Some(ImageName(name.to_string())),
        _ => None,
    };
    Formatted: Type::Formatted, |value| match value {
        Value::Formatted(formatted) => Some(Formatted::clone(formatted)),
        _ => None,
    };
}

impl<const N: usize> PropertyValue for [f32; N] {
    const TYPE: Type = Type::Array(&Type::Number, Some(N));

    fn from_value(value: &Value) -> Option<Self> {
        list(value)?.try_into().ok()
    }
}
