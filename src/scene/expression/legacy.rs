//! What styles wrote before there were expressions: functions with `stops`, and `{token}` strings.

use serde_json::{Map, Value as Json};

use super::curve::{Curve, Easing};
use super::mix::ColorSpace;
use super::parse::{adapter, evaluate_now};
use super::{Expr, ExpressionError, Op, Rules, Type, Value};

type Built = Result<Expr, ExpressionError>;

/// A value written with no `literal` around it.
pub(super) fn literal(json: &Json, expected: Type, has_tokens: bool) -> Built {
    if let Some(text) = json.as_str().filter(|_| has_tokens).and_then(tokens) {
        return Ok(adapted(text, adapter(Type::String, expected)?));
    }
    let value = Value::from(json);
    let op = adapter(Type::of(&value), expected)?;
    evaluate_now(&adapted(Expr::constant(value), op)).map(Expr::constant)
}

fn adapted(expr: Expr, op: Option<Op>) -> Expr {
    match op {
        Some(op) => op.of([expr]),
        None => expr,
    }
}

/// The text with a property in place of each `{key}`. `None` if it has none.
fn tokens(text: &str) -> Option<Expr> {
    let (mut parts, mut done, mut open) = (Vec::new(), 0, None);
    for (at, brace) in text.match_indices(['{', '}']) {
        match (brace, open.take()) {
            ("{", _) => open = Some(at),
            (_, Some(start)) if at > start + 1 => {
                parts.extend([Expr::constant(&text[done..start]), Expr::get(&text[start + 1..at])]);
                done = at + 1;
            }
            _ => {}
        }
    }
    parts.push(Expr::constant(&text[done..]));
    (done > 0).then(|| Op::Concat.of(parts))
}

/// A function of zoom, of a property, or of both.
pub(super) fn function(members: &Map<String, Json>, expected: Type, rules: &Rules) -> Built {
    let member = |name| members.get(name).unwrap_or(&Json::Null);
    let wrong = |message| Err(ExpressionError::new(message));
    let smooth = Easing::Exponential(member("base").as_f64().unwrap_or(1.0));
    let kind = match member("type").as_str() {
        None if rules.interpolates => Kind::Curve(smooth),
        Some("exponential") if rules.interpolates => Kind::Curve(smooth),
        Some("exponential") => return wrong("this property cannot be interpolated"),
        None | Some("interval") => Kind::Curve(Easing::Step),
        Some("categorical") => Kind::Categorical,
        Some("identity") => Kind::Identity,
        Some(_) => {
            return wrong(
                "a function's `type` is `exponential`, `interval`, `categorical` or `identity`",
            );
        }
    };
    let space = match member("colorSpace").as_str() {
        None | Some("rgb") => ColorSpace::Rgb,
        Some("lab") => ColorSpace::Lab,
        Some("hcl") => ColorSpace::Hcl,
        Some(_) => return wrong("a function's `colorSpace` is `rgb`, `lab` or `hcl`"),
    };
    let default = members.get("default").map(|json| literal(json, expected, false)).transpose()?;
    let function = Function { kind, space, default, expected, rules };
    match (member("property").as_str(), kind) {
        (Some(key), Kind::Identity) => function.identity(key),
        (Some(key), _) => match stops(member("stops"))? {
            stops if stops[0].0.is_object() => function.of_both(key, &stops),
            stops => function.of_property(key, &stops),
        },
        (None, Kind::Curve(easing)) => {
            function.curve(Op::Zoom.of([]), easing, &stops(member("stops"))?, rules.tokens)
        }
        (None, _) => wrong("a function of this `type` needs a `property`"),
    }
}

/// An input and an output.
type Stop<'a> = (&'a Json, &'a Json);

fn stops(json: &Json) -> Result<Vec<Stop<'_>>, ExpressionError> {
    let pairs = json.as_array().into_iter().flatten().map(|stop| match &stop.as_array()?[..] {
        [input, output] => Some((input, output)),
        _ => None,
    });
    pairs.collect::<Option<Vec<_>>>().filter(|stops| !stops.is_empty()).ok_or_else(|| {
        ExpressionError::new("a function needs `stops`: a list of `[input, output]` pairs")
    })
}

#[derive(Clone, Copy)]
enum Kind {
    Curve(Easing),
    Categorical,
    Identity,
}

struct Function<'a> {
    kind: Kind,
    space: ColorSpace,
    /// For features that the function has no output for.
    default: Option<Expr>,
    expected: Type,
    rules: &'a Rules<'a>,
}

impl Function<'_> {
    fn or_default(&self, expr: Expr) -> Expr {
        match &self.default {
            Some(default) => Op::Recover.of([expr, default.clone()]),
            None => expr,
        }
    }

    /// The default or, if there is none, a failure, which makes the property take its own.
    fn fallback(&self) -> Expr {
        self.default.clone().unwrap_or(Op::Fail.of([]))
    }

    fn identity(&self, key: &str) -> Built {
        let value = Expr::get(key);
        if self.default.is_some() && !self.rules.keywords.is_empty() {
            let is_known = value.clone().among(self.rules.keywords.iter().map(|&it| it.into()));
            return Ok(Op::Case.of([is_known, value, self.fallback()]));
        }
        // A missing key would convert to an empty label or name, and hide the default.
        let is_text = matches!(self.expected, Type::Formatted | Type::Image);
        let value = match &self.default {
            Some(default) if is_text => Op::Coalesce.of([value, default.clone()]),
            _ => value,
        };
        Ok(self.or_default(adapted(value, adapter(Type::Value, self.expected)?)))
    }

    fn of_property(&self, key: &str, stops: &[Stop]) -> Built {
        if let Kind::Curve(easing) = self.kind {
            return Ok(self.or_default(self.curve(Expr::get(key), easing, stops, false)?));
        }
        let (mut args, mut labels) = (vec![Expr::get(key)], Vec::new());
        for (label, output) in stops {
            if !(label.is_string() || label.is_number() || label.is_boolean()) {
                return Err(ExpressionError::new("a category is a string, a number or a boolean"));
            }
            labels.push((Value::from(*label), args.len()));
            args.push(literal(output, self.expected, false)?);
        }
        args.push(self.fallback());
        labels.sort_by(|(a, _), (b, _)| a.label_order(b));
        labels.dedup_by(|(a, _), (b, _)| a == b);
        Ok(Op::Match(labels.into()).of(args))
    }

    /// The stops of each zoom make a function of the property. Zoom mixes those linearly, whatever
    /// the function's type and base.
    fn of_both(&self, key: &str, stops: &[Stop]) -> Built {
        let levels = stops.chunk_by(|(a, _), (b, _)| a["zoom"].as_f64() == b["zoom"].as_f64());
        let outputs = levels.map(|level| {
            let stops: Vec<_> = level.iter().map(|&(input, out)| (&input["value"], out)).collect();
            Ok((&level[0].0["zoom"], self.of_property(key, &stops)?))
        });
        let easing = if self.rules.interpolates { Easing::Exponential(1.0) } else { Easing::Step };
        self.curve_through(Op::Zoom.of([]), easing, outputs)
    }

    fn curve(&self, input: Expr, easing: Easing, stops: &[Stop], has_tokens: bool) -> Built {
        let stop = |&(input, output)| Ok((input, literal(output, self.expected, has_tokens)?));
        self.curve_through(input, easing, stops.iter().map(stop))
    }

    fn curve_through<'a>(
        &self,
        input: Expr,
        easing: Easing,
        stops: impl Iterator<Item = Result<(&'a Json, Expr), ExpressionError>>,
    ) -> Built {
        let (mut args, mut inputs) = (vec![input], Vec::<f64>::new());
        for stop in stops {
            let (input, output) = stop?;
            let input = match (input.as_f64(), inputs.last()) {
                (Some(_), None) if easing == Easing::Step => f64::NEG_INFINITY,
                // Of stops with the same input, the first counts.
                (Some(input), Some(&last)) if input == last => continue,
                (Some(input), last) if last.is_none_or(|&last| last < input) => input,
                _ => return Err(ExpressionError::new("stops must be numbers in rising order")),
            };
            inputs.push(input);
            args.push(output);
        }
        Ok(Op::Curve(Curve { inputs, easing }, self.space).of(args))
    }
}
