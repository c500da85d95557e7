//! Filters, which choose features by their properties.
//!
//! This module holds the tree and what one test means for one value. The filter stage applies
//! the tests once to each distinct value of a layer, and then works on indices.

mod parse;

use std::cmp::Ordering;
use std::fmt;

use super::ParseError;

/// A feature's property, or the value that a filter compares it with.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Text.
    String(Box<str>),
    /// Any kind of number.
    Number(f64),
    /// True or false.
    Bool(bool),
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

impl fmt::Display for Value {
    /// Writes the value as a filter would spell it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String(text) if parse::is_bare_string(text) => f.write_str(text),
            Self::String(text) => write!(f, "{text:?}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Bool(truth) => write!(f, "{truth}"),
        }
    }
}

/// A question about the value of one key. A feature without the key fails it.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// Any value passes.
    Exists,
    /// The value is one of these.
    OneOf(Vec<Value>),
    /// The value is on one side of a limit. Numbers are ordered, and so are strings, but not
    /// against each other.
    Beyond {
        /// The side that passes.
        side: Ordering,
        /// Whether the limit itself passes.
        inclusive: bool,
        /// The limit.
        limit: Value,
    },
}

impl Test {
    /// Whether a value passes.
    pub fn passes(&self, value: &Value) -> bool {
        match self {
            Self::Exists => true,
            Self::OneOf(values) => values.contains(value),
            Self::Beyond { side, inclusive, limit } => match (value, limit) {
                (Value::Number(value), Value::Number(limit)) => value.partial_cmp(limit),
                (Value::String(value), Value::String(limit)) => Some(value.cmp(limit)),
                _ => None,
            }
            .is_some_and(|order| order == *side || (*inclusive && order.is_eq())),
        }
    }
}

/// A filter's tree. `key != value` is the negation of `key == value`, so a missing key passes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A key and a test of its value.
    Test(String, Test),
    /// The opposite.
    Not(Box<Node>),
    /// Every one passes.
    All(Vec<Node>),
    /// At least one passes.
    Any(Vec<Node>),
}

impl Node {
    /// Calls `visit` with each key that the tree reads.
    pub fn for_each_key(&self, visit: &mut impl FnMut(&str)) {
        match self {
            Self::Test(key, _) => visit(key),
            Self::Not(node) => node.for_each_key(visit),
            Self::All(nodes) | Self::Any(nodes) => {
                nodes.iter().for_each(|node| node.for_each_key(visit));
            }
        }
    }
}

/// Chooses features by their properties.
///
/// ```
/// let filter: hairpin::Filter = "class == {motorway, trunk} && brunnel != tunnel".parse()?;
/// # Ok::<(), hairpin::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Filter(pub(crate) Node);

impl std::str::FromStr for Filter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse::parse(text).map(Self)
    }
}
