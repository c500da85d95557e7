//! MapLibre's expressions, which also carry every filter.
//!
//! JSON is parsed, checked for types and folded in one pass (`parse`), into a tree whose nodes all
//! have one form (`tree`). Legacy functions and `{token}` strings are built into the same tree
//! (`legacy`), as are both filter syntaxes. A [`Property`] gives the result a Rust type.
//!
//! A tree knows what it [`Reads`], so that callers evaluate it once for all features that are alike
//! in those things. Its height and size are limited when it is parsed, so walking it is safe.

mod convert;
mod curve;
mod error;
mod formatted;
mod functions;
mod input;
mod legacy;
mod mix;
mod parse;
mod property;
mod spatial;
mod tree;
mod types;
mod value;

use serde_json::Value as Json;

use self::curve::Curve;
pub use self::error::ExpressionError;
pub use self::formatted::{Formatted, Section, VerticalAlign};
pub use self::input::{Feature, GeometryType, Input, Reads};
pub(super) use self::parse::{Parser, check_nesting};
pub use self::property::{ImageName, Numbers, Padding, Property, PropertyValue};
pub(super) use self::tree::{Comparison, Expr, Op};
pub use self::types::Type;
pub use self::value::Value;

/// What the style specification says of a property, and what the style gives to all of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules<'a> {
    /// Whether it may change smoothly with zoom, rather than only in steps.
    pub interpolates: bool,
    /// The strings that it may be. Empty if it may be any.
    pub keywords: &'a [&'a str],
    /// Whether `{key}` in a plain string stands for a feature's property.
    pub tokens: bool,
    /// The values of `global-state`, by name.
    pub state: Option<&'a serde_json::Map<String, Json>>,
}

/// The value of a style's property, before it is given a Rust type.
#[derive(Debug, PartialEq)]
pub struct Expression {
    root: Expr,
    result: Type,
    reads: Reads,
    /// The only place where zoom is read.
    zoom_curve: Option<Curve>,
}

impl Expression {
    /// Reads a literal, a legacy function or an expression that gives the `expected` type.
    pub fn parse(json: &Json, expected: Type, rules: &Rules) -> Result<Self, ExpressionError> {
        check_nesting(json)?;
        let mut parser = Parser::new(rules);
        let (root, result) = match json {
            Json::Object(function) => (legacy::function(function, expected, rules)?, expected),
            Json::String(_) if rules.tokens => (legacy::literal(json, expected, true)?, expected),
            Json::Array(items) if is_bare_list(items, expected) => {
                (legacy::literal(json, expected, false)?, expected)
            }
            _ => parser.property(json, expected, rules.keywords.is_empty())?,
        };
        let zoom_curve = root.zoom_curve().cloned();
        let zooms = parser.zooms.max(root.sum(|op| usize::from(*op == Op::Zoom)));
        if zooms > usize::from(zoom_curve.is_some()) {
            return Err(ExpressionError::new(
                "`zoom` may be read only once, as the input of the outermost `step` or \
                 `interpolate`",
            ));
        }
        if !rules.interpolates && zoom_curve.as_ref().is_some_and(|curve| !curve.is_stepped()) {
            return Err(ExpressionError::new(
                "this property cannot be interpolated by zoom; use `step`",
            ));
        }
        Ok(Self { reads: root.reads(), root, result, zoom_curve })
    }

    /// The type of its values.
    pub fn result(&self) -> Type {
        self.result
    }

    /// What its value depends on.
    pub fn reads(&self) -> &Reads {
        &self.reads
    }

    /// Its value, or `None` if evaluation fails, as it does for a property of the wrong type.
    pub fn evaluate(&self, input: &Input) -> Option<Value> {
        self.root.evaluate(input).ok().map(std::borrow::Cow::into_owned)
    }
}

/// Whether this is a list such as `[2, 1]` or `["Noto Sans"]`, rather than an expression.
fn is_bare_list(items: &[Json], expected: Type) -> bool {
    match (items.first(), expected) {
        (Some(Json::String(head)), Type::Array(Type::String | Type::Value, _) | Type::Colors) => {
            !parse::is_operator(head)
        }
        (Some(Json::String(_)), _) => false,
        _ => matches!(expected, Type::Array(..) | Type::Numbers | Type::Colors | Type::Padding),
    }
}
