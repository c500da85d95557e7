//! MapLibre's filters from before expressions, such as `["in", "class", "trunk", "primary"]`.

use serde_json::Value as Json;

use super::compare_leniently;
use crate::scene::expression::{Comparison, Expr, Op, Parser};
use crate::scene::{ExpressionError, Value};

type Built = Result<Expr, ExpressionError>;

/// Reads a filter of either syntax. Each part of an `all`, `any` or `none` may have its own.
pub(super) fn condition<'a>(json: &'a Json, parser: &mut Parser<'a>) -> Built {
    let (name, args) = match json.as_array().map(Vec::as_slice) {
        Some([Json::String(name), args @ ..]) => (name.as_str(), args),
        Some([]) => return Ok(Op::All.of([])),
        None if json.is_null() => return Ok(Op::All.of([])),
        _ => return parser.condition(json),
    };
    let mut parts = || -> Result<Vec<_>, _> {
        let part = |(index, part)| condition(part, parser).map_err(|error| error.at(index));
        (1..).zip(args).map(part).collect()
    };
    let not = |expr| Op::Not.of([expr]);
    Ok(match (name, args, Comparison::named(name)) {
        ("all", ..) => Op::All.of(parts()?),
        ("any", ..) => Op::Any.of(parts()?),
        ("none", ..) => Op::All.of(parts()?.into_iter().map(not).collect::<Vec<_>>()),
        ("has", [Json::String(key)], _) => has(key),
        ("!has", [Json::String(key)], _) => not(has(key)),
        ("in", [_, Json::Array(_), ..], _) | (_, [_, Json::Array(_)], Some(_)) => {
            parser.condition(json)?
        }
        ("in", [Json::String(key), values @ ..], _)
        | ("==", [Json::String(key), values @ ..], _)
            if name == "in" || values.len() == 1 =>
        {
            is_one_of(key, values)?
        }
        ("!in", [Json::String(key), values @ ..], _)
        | ("!=", [Json::String(key), values @ ..], _)
            if name == "!in" || values.len() == 1 =>
        {
            not(is_one_of(key, values)?)
        }
        (_, [Json::String(key), limit], Some(comparison)) => {
            compare_leniently(subject(key), comparison, scalar(limit).map_err(|it| it.at(2))?)
        }
        ("!has" | "!in", ..) => {
            return Err(ExpressionError::new(format!("`{name}` takes a key as a plain string")));
        }
        _ => parser.condition(json)?,
    })
}

fn subject(key: &str) -> Expr {
    match key {
        "$type" => Op::GeometryType.of([]),
        "$id" => Op::Id.of([]),
        _ => Expr::get(key),
    }
}

fn has(key: &str) -> Expr {
    match key {
        "$type" | "$id" => Op::Not.of([subject(key).among([Value::Null])]),
        _ => Op::Has.of([Expr::constant(key)]),
    }
}

fn is_one_of(key: &str, values: &[Json]) -> Built {
    let value = |(index, json)| scalar(json).map_err(|error| error.at(index));
    let labels = (2..).zip(values).map(value).collect::<Result<Vec<_>, _>>()?;
    // Here, unlike in an expression, a missing key is not null.
    let must_exist = labels.contains(&Value::Null) && key != "$id";
    let test = subject(key).among(labels);
    Ok(if must_exist { Op::All.of([has(key), test]) } else { test })
}

fn scalar(json: &Json) -> Result<Value, ExpressionError> {
    if json.is_array() || json.is_object() {
        return Err(ExpressionError::new("expected a string, a number, a boolean or null"));
    }
    Ok(json.into())
}
