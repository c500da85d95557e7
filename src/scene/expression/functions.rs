//! The operators that evaluate all of their arguments, and read nothing else.

use std::f64::consts;
use std::fmt::{self, Write};

use super::convert::rgba;
use super::error::Failure;
use super::{Type, Value};

/// An operator's signature and its work.
pub(in crate::scene) struct Function {
    pub(super) name: &'static str,
    pub(super) parameters: &'static [Type],
    /// How many arguments it cannot do without.
    pub(super) required: usize,
    pub(super) result: Type,
    pub(super) body: Body,
}

pub(super) enum Body {
    /// Takes any number of numbers, starting from this one.
    Fold(f64, fn(f64, f64) -> f64),
    Math(fn(f64) -> f64),
    /// Arguments that are left out are null.
    General(General),
}

type General = fn([&Value; 4]) -> Result<Value, Failure>;

impl Function {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        FUNCTIONS.iter().map(|function| function.name)
    }

    const fn optional(mut self, count: usize) -> Self {
        self.required -= count;
        self
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

const fn fold(name: &'static str, start: f64, step: fn(f64, f64) -> f64) -> Function {
    Function { name, parameters: &[], required: 0, result: NUMBER, body: Body::Fold(start, step) }
}

const fn math(name: &'static str, body: fn(f64) -> f64) -> Function {
    Function { name, parameters: &[NUMBER], required: 1, result: NUMBER, body: Body::Math(body) }
}

const fn general(
    name: &'static str,
    parameters: &'static [Type],
    result: Type,
    body: General,
) -> Function {
    Function { name, parameters, required: parameters.len(), result, body: Body::General(body) }
}

const ANY: Type = Type::Value;
const BOOLEAN: Type = Type::Boolean;
const NUMBER: Type = Type::Number;
const STRING: Type = Type::String;

static FUNCTIONS: &[Function] = &[
    fold("+", 0.0, |a, b| a + b),
    fold("*", 1.0, |a, b| a * b),
    fold("min", f64::INFINITY, |a, b| if a < b || a.is_nan() { a } else { b }),
    fold("max", f64::NEG_INFINITY, |a, b| if a > b || a.is_nan() { a } else { b }),
    general("-", &[NUMBER; 2], NUMBER, |[a, b, ..]| match b {
        Value::Null => Ok((-a.number()?).into()),
        _ => Ok((a.number()? - b.number()?).into()),
    })
    .optional(1),
    general("/", &[NUMBER; 2], NUMBER, |[a, b, ..]| Ok((a.number()? / b.number()?).into())),
    general("%", &[NUMBER; 2], NUMBER, |[a, b, ..]| Ok((a.number()? % b.number()?).into())),
    general("^", &[NUMBER; 2], NUMBER, |[a, b, ..]| Ok(a.number()?.powf(b.number()?).into())),
    math("abs", f64::abs),
    math("round", f64::round),
    math("floor", f64::floor),
    math("ceil", f64::ceil),
    math("sqrt", f64::sqrt),
    math("ln", f64::ln),
    math("log2", f64::log2),
    math("log10", f64::log10),
    math("sin", f64::sin),
    math("cos", f64::cos),
    math("tan", f64::tan),
    math("asin", f64::asin),
    math("acos", f64::acos),
    math("atan", f64::atan),
    general("e", &[], NUMBER, |_| Ok(consts::E.into())),
    general("pi", &[], NUMBER, |_| Ok(consts::PI.into())),
    general("ln2", &[], NUMBER, |_| Ok(consts::LN_2.into())),
    general("rgb", &[NUMBER; 3], Type::Color, |channels| rgba(channels).map(Value::Color)),
    general("rgba", &[NUMBER; 4], Type::Color, |channels| rgba(channels).map(Value::Color)),
    general("to-rgba", &[Type::Color], Type::Array(&NUMBER, Some(4)), |[color, ..]| {
        let [r, g, b, a] = color.color()?.0;
        let channels = [r * 255.0, g * 255.0, b * 255.0, a];
        Ok(Value::Array(channels.map(|channel| f64::from(channel).into()).into()))
    }),
    general("typeof", &[ANY], STRING, |[value, ..]| Ok((*Type::of(value).to_string()).into())),
    general("image", &[STRING], Type::Image, |[name, ..]| Ok(Value::Image(name.text()?.into()))),
    general("upcase", &[STRING], STRING, |[text, ..]| Ok((*text.text()?.to_uppercase()).into())),
    general("downcase", &[STRING], STRING, |[text, ..]| Ok((*text.text()?.to_lowercase()).into())),
    general("is-supported-script", &[STRING], BOOLEAN, |_| Ok(true.into())),
    general("split", &[STRING; 2], Type::STRINGS, split),
    general("join", &[Type::STRINGS, STRING], STRING, |[items, separator, ..]| {
        join(items.items()?.iter().map(Ok), separator.text()?)
    }),
    general("length", &[ANY], NUMBER, |[whole, ..]| Ok((length(whole)? as f64).into())),
    general("at", &[NUMBER, Type::Array(&ANY, None)], ANY, at),
    general("slice", &[ANY, NUMBER, NUMBER], ANY, slice).optional(1),
    general("in", &[ANY; 2], BOOLEAN, |[needle, haystack, ..]| {
        Ok((haystack.is_truthy() && find(needle, haystack, 0.0)?.is_some()).into())
    }),
    general("index-of", &[ANY, ANY, NUMBER], NUMBER, |[needle, haystack, from, _]| {
        let found = find(needle, haystack, from.number().unwrap_or(0.0))?;
        Ok(found.map_or(-1.0, |index| index as f64).into())
    })
    .optional(1),
];

/// Writes the values one after another.
pub(super) fn join(
    items: impl Iterator<Item = Result<impl fmt::Display, Failure>>,
    separator: &str,
) -> Result<Value, Failure> {
    let mut text = String::new();
    for (index, item) in items.enumerate() {
        // Writing to a string cannot fail.
        _ = write!(text, "{}{}", if index == 0 { "" } else { separator }, item?);
        if text.len() > Value::MAX_SIZE {
            return Err(Failure::TOO_LONG);
        }
    }
    Ok(text.as_str().into())
}

fn split([text, separator, ..]: [&Value; 4]) -> Result<Value, Failure> {
    let text = text.text()?;
    Ok(Value::Array(match separator.text()? {
        _ if text.len() > Value::MAX_SIZE => return Err(Failure::TOO_LONG),
        "" => text.split_inclusive(|_| true).map(Value::from).collect(),
        separator => text.split(separator).map(Value::from).collect(),
    }))
}

/// Text is counted in code points.
fn length(whole: &Value) -> Result<usize, Failure> {
    whole.text().map(|text| text.chars().count()).or(whole.items().map(<[_]>::len))
}

/// A negative index counts back from the end.
fn place(index: f64, length: usize) -> usize {
    let index = index.trunc();
    (if index < 0.0 { index + length as f64 } else { index } as usize).min(length)
}

fn at([index, items, ..]: [&Value; 4]) -> Result<Value, Failure> {
    let (index, items) = (index.number()?, items.items()?);
    let item = items.get(index as usize).filter(|_| index >= 0.0 && index.fract() == 0.0);
    item.cloned().ok_or(Failure("the array has no item at that index"))
}

fn slice([whole, from, to, _]: [&Value; 4]) -> Result<Value, Failure> {
    let length = length(whole)?;
    let from = place(from.number()?, length);
    let to = to.number().map_or(length, |to| place(to, length)).max(from);
    Ok(match whole {
        Value::String(text) => (*text.chars().take(to).skip(from).collect::<String>()).into(),
        _ => Value::Array(whole.items()?[from..to].into()),
    })
}

fn find(needle: &Value, haystack: &Value, from: f64) -> Result<Option<usize>, Failure> {
    if !matches!(needle, Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_)) {
        return Err(Failure::WRONG_TYPE);
    }
    let Value::String(text) = haystack else {
        let items = haystack.items()?;
        return Ok((place(from, items.len())..items.len()).find(|&index| items[index] == *needle));
    };
    let start = text.char_indices().nth(from as usize).map_or(text.len(), |(byte, _)| byte);
    let found = match needle {
        Value::String(needle) => text[start..].find(&**needle),
        Value::Null => text[start..].find("null"),
        other => text[start..].find(&other.to_string()),
    };
    Ok(found.map(|byte| text[..start + byte].chars().count()))
}
