//! Each operator by its name, and the forms of those that do not branch.

use serde_json::Value as Json;

use super::{Call, Parsed, Parser, check_nesting, literal, refuse};
use crate::scene::expression::functions::{Body, Function};
use crate::scene::expression::mix::ColorSpace;
use crate::scene::expression::spatial::{Region, Targets};
use crate::scene::expression::{
    Comparison, Expr, ExpressionError, Op, Section, Type, Value, VerticalAlign,
};
use crate::scene::spelling::hint;

type Form = for<'a> fn(&mut Parser<'a>, Call<'a>) -> Parsed;

/// How to parse each operator that is no [`Function`] or [`Comparison`].
static FORMS: &[(&str, Form)] = &[
    ("literal", |_, call| only_item(call).map(|json| literal(json, call.expected))),
    ("semiliteral", |parser, call| parser.list(call)),
    ("let", |parser, call| parser.bind(call)),
    ("var", |parser, call| parser.variable(call)),
    ("case", |parser, call| parser.case(call)),
    ("match", |parser, call| parser.choose_by_label(call)),
    ("coalesce", |parser, call| parser.coalesce(call)),
    ("step", |parser, call| parser.step(call)),
    ("interpolate", |parser, call| parser.interpolate(call, ColorSpace::Rgb)),
    ("interpolate-lab", |parser, call| parser.interpolate(call, ColorSpace::Lab)),
    ("interpolate-hcl", |parser, call| parser.interpolate(call, ColorSpace::Hcl)),
    ("zoom", |parser, call| {
        parser.zooms += 1;
        reader(call, Op::Zoom, Type::Number)
    }),
    ("line-progress", |_, call| reader(call, Op::LineProgress, Type::Number)),
    ("id", |_, call| reader(call, Op::Id, Type::Value)),
    ("geometry-type", |_, call| reader(call, Op::GeometryType, Type::String)),
    ("properties", |_, call| reader(call, Op::Properties, Type::Object)),
    ("get", |parser, call| parser.look_up(call, Op::Get, Type::Value)),
    ("has", |parser, call| parser.look_up(call, Op::Has, Type::Boolean)),
    ("global-state", |parser, call| parser.global_state(call)),
    ("feature-state", |parser, call| parser.feature_state(call)),
    ("within", |_, call| {
        let region = Region::parse(only_item(call)?).map_err(|error| error.at(1))?;
        Ok((Op::Within(region.into()).of([]), Type::Boolean))
    }),
    ("distance", |_, call| {
        let targets = Targets::parse(only_item(call)?).map_err(|error| error.at(1))?;
        Ok((Op::Distance(targets.into()).of([]), Type::Number))
    }),
    ("!", |parser, call| only_item(call).and_then(|_| parser.logic(call, Op::Not))),
    ("all", |parser, call| parser.logic(call, Op::All)),
    ("any", |parser, call| parser.logic(call, Op::Any)),
    ("concat", |parser, call| {
        Ok((Op::Concat.of(parser.args(call, 1, Type::Value)?), Type::String))
    }),
    ("error", |_, call| only_item(call).map(|_| (Op::Fail.of([]), call.expected))),
    ("format", |parser, call| parser.format(call)),
    ("array", |parser, call| parser.assert_array(call)),
    ("boolean", |parser, call| parser.cast(call, Op::Assert, Type::Boolean, 1)),
    ("number", |parser, call| parser.cast(call, Op::Assert, Type::Number, 1)),
    ("string", |parser, call| parser.cast(call, Op::Assert, Type::String, 1)),
    ("object", |parser, call| parser.cast(call, Op::Assert, Type::Object, 1)),
    ("to-number", |parser, call| parser.cast(call, Op::Convert, Type::Number, 1)),
    ("to-color", |parser, call| parser.cast(call, Op::Convert, Type::Color, 1)),
    ("to-boolean", |parser, call| {
        only_item(call).and_then(|_| parser.cast(call, Op::Convert, Type::Boolean, 1))
    }),
    ("to-string", |parser, call| {
        only_item(call).and_then(|_| parser.cast(call, Op::Convert, Type::String, 1))
    }),
];

const UNSUPPORTED: [&str; 6] =
    ["collator", "resolved-locale", "number-format", "heatmap-density", "elevation", "accumulated"];

fn form(name: &str) -> Option<Form> {
    if UNSUPPORTED.contains(&name) {
        return Some(|_, call| Err(ExpressionError::unsupported(call.name)));
    }
    FORMS.iter().find(|(known, _)| *known == name).map(|(_, form)| *form)
}

pub(in crate::scene::expression) fn is_operator(name: &str) -> bool {
    form(name).is_some() || Comparison::named(name).is_some() || Function::named(name).is_some()
}

fn only_item(call: Call<'_>) -> Parsed<&Json> {
    call.takes(1..=1, "one argument").map(|()| &call.items[1])
}

fn reader(call: Call<'_>, op: Op, result: Type) -> Parsed {
    call.takes(0..=0, "no arguments").map(|()| (op.of([]), result))
}

impl<'a> Parser<'a> {
    pub(super) fn call(&mut self, call: Call<'a>) -> Parsed {
        if let Some(form) = form(call.name) {
            form(self, call)
        } else if let Some(comparison) = Comparison::named(call.name) {
            self.compare(call, comparison)
        } else if let Some(function) = Function::named(call.name) {
            self.function(call, function)
        } else {
            // Short names are a slip away from any word of an array that lacks its `literal`.
            let names = FORMS.iter().map(|(name, _)| *name).chain(Function::names());
            let mut advice = hint(call.name, names.filter(|name| name.len() > 2));
            if advice.is_empty() {
                advice = "; an array needs `[\"literal\", [...]]` around it".into();
            }
            let message = format!("there is no `{:.40}` expression{advice}", call.name);
            Err(ExpressionError::new(message).at(0))
        }
    }

    fn function(&mut self, call: Call<'a>, function: &'static Function) -> Parsed {
        let Function { parameters, required, .. } = *function;
        if let Body::Fold(..) = function.body {
            return Ok((Op::Call(function).of(self.args(call, 1, Type::Number)?), Type::Number));
        }
        if !(required..=parameters.len()).contains(&call.last()) {
            let names: Vec<_> = parameters.iter().map(Type::to_string).collect();
            call.check(false, &format!("the arguments ({})", names.join(", ")))?;
        }
        let (mut args, mut types) = (Vec::new(), [Type::Null; 4]);
        for (index, &parameter) in parameters[..call.last()].iter().enumerate() {
            let expected = match (call.name, parameter) {
                ("at", Type::Array(..)) => Type::Array(call.expected.as_item(), None),
                _ => parameter,
            };
            let (arg, actual) = self.arg(call, 1 + index, expected)?;
            args.push(arg);
            types[index] = actual;
        }
        // What a signature cannot say.
        let is_sequence = |it| matches!(it, Type::Value | Type::String | Type::Array(..));
        let result = match (call.name, types) {
            ("length" | "slice", [whole, ..]) if !is_sequence(whole) => {
                return refuse(format!("`{}` takes a string or an array, not {whole}", call.name));
            }
            ("in" | "index-of", [needle, ..]) if !may_be_scalar(needle) => {
                return refuse(format!("`{}` cannot search for {needle}", call.name));
            }
            ("slice", [Type::Array(item, _), ..]) => Type::Array(item, None),
            ("slice", [whole, ..]) => whole,
            ("at", [_, Type::Array(item, _), ..]) => *item,
            _ => function.result,
        };
        Ok((Op::Call(function).of(args), result))
    }

    fn compare(&mut self, call: Call<'a>, comparison: Comparison) -> Parsed {
        if call.last() == 3 {
            // Only a collator may come third, and parsing one says that it is not supported.
            self.arg(call, 3, Type::Value)?;
        }
        call.takes(2..=2, "two arguments")?;
        let mut side = |index| match (self.arg(call, index, Type::Value)?, comparison) {
            (side @ (_, Type::Value | Type::Number | Type::String), _) => Ok(side),
            (side, Comparison::Equal | Comparison::Unequal) if may_be_scalar(side.1) => Ok(side),
            ((_, other), _) => {
                let message = format!("`{}` cannot compare {other}", call.name);
                Err(ExpressionError::new(message).at(index))
            }
        };
        let ((a, a_type), (b, b_type)) = (side(1)?, side(2)?);
        if !a_type.includes(b_type) && !b_type.includes(a_type) {
            return refuse(format!("`{}` cannot compare {a_type} with {b_type}", call.name));
        }
        Ok((Op::Compare(comparison).of([a, b]), Type::Boolean))
    }

    fn logic(&mut self, call: Call<'a>, op: Op) -> Parsed {
        Ok((op.of(self.args(call, 1, Type::Boolean)?), Type::Boolean))
    }

    fn look_up(&mut self, call: Call<'a>, op: Op, result: Type) -> Parsed {
        call.takes(1..=2, "a key, and perhaps an object")?;
        let mut args = vec![self.arg(call, 1, Type::String)?.0];
        args.extend(self.args(call, 2, Type::Object)?);
        Ok((op.of(args), result))
    }

    fn global_state(&mut self, call: Call<'a>) -> Parsed {
        let Json::String(name) = only_item(call)? else {
            return refuse("`global-state` takes a plain string");
        };
        let json = self.state.and_then(|state| state.get(name)).unwrap_or(&Json::Null);
        check_nesting(json)?;
        self.has_state = true;
        Ok((self.pay_for(Expr::constant(json))?, Type::Value))
    }

    /// Nothing gives features a state.
    fn feature_state(&mut self, call: Call<'a>) -> Parsed {
        only_item(call)?;
        self.arg(call, 1, Type::String)?;
        self.has_state = true;
        Ok((Expr::constant(Value::Null), Type::Value))
    }

    /// The candidates start at item `first`.
    fn cast(&mut self, call: Call<'a>, op: fn(Type) -> Op, to: Type, first: usize) -> Parsed {
        call.takes(first.., "at least one argument")?;
        Ok((op(to).of(self.args(call, first, Type::Value)?), to))
    }

    fn assert_array(&mut self, call: Call<'a>) -> Parsed {
        let wrong = |index, message| Err(ExpressionError::new(message).at(index));
        let item = match call.items {
            [_] | [_, _] => &Type::Value,
            [_, item, ..] if item == "string" => &Type::String,
            [_, item, ..] if item == "number" => &Type::Number,
            [_, item, ..] if item == "boolean" => &Type::Boolean,
            _ => return wrong(1, "an array's items are `string`, `number` or `boolean`"),
        };
        let length = match call.items {
            [_, _, length, _, ..] if !length.is_null() => match length.as_f64() {
                Some(length) if length >= 0.0 && length.fract() == 0.0 => Some(length as usize),
                _ => return wrong(2, "an array's length is a plain whole number, or null"),
            },
            _ => None,
        };
        self.cast(call, Op::Assert, Type::Array(item, length), call.last().clamp(1, 3))
    }

    fn list(&mut self, call: Call<'a>) -> Parsed {
        let json = only_item(call)?;
        let Json::Array(items) = json else { return Ok(literal(json, call.expected)) };
        let item = match call.expected {
            Type::Array(item, _) => *item,
            _ => Type::Value,
        };
        let (args, types): (Vec<_>, Vec<_>) = (items.iter().enumerate())
            .map(|(index, json)| self.parse(json, item).map_err(|error| error.at(index).at(1)))
            .collect::<Parsed<_>>()?;
        Ok((Op::List.of(args), Type::list(types.into_iter())))
    }

    fn format(&mut self, call: Call<'a>) -> Parsed {
        call.takes(1.., "at least one section")?;
        let (mut args, mut index) = (Vec::new(), 1);
        while index <= call.last() {
            let (content, kind) = self.arg(call, index, Type::Value)?;
            if !matches!(kind, Type::Value | Type::Null | Type::String | Type::Image) {
                let message = format!("a section is a string or an image, not {kind}");
                return Err(ExpressionError::new(message).at(index));
            }
            args.push(content);
            let options = call.items.get(index + 1).and_then(Json::as_object);
            for (name, expected) in Section::OPTIONS {
                let option = self.option(name, options.and_then(|it| it.get(name)), expected);
                // A path cannot lead into an object, so it ends at the options.
                args.push(option.map_err(|mut error| {
                    error.path = vec![index + 1];
                    error
                })?);
            }
            index += 1 + usize::from(options.is_some());
        }
        Ok((Op::Format.of(args), Type::Formatted))
    }

    fn option(&mut self, name: &str, json: Option<&'a Json>, expected: Type) -> Parsed<Expr> {
        match (name, json) {
            (_, None) => Ok(Expr::constant(Value::Null)),
            ("vertical-align", Some(Json::String(it))) if VerticalAlign::named(it).is_none() => {
                refuse(format!("`{name}` is `bottom`, `center` or `top`, not `{it:.40}`"))
            }
            (_, Some(json)) => Ok(self.parse(json, expected)?.0),
        }
    }
}

fn may_be_scalar(kind: Type) -> bool {
    matches!(kind, Type::Value | Type::Null | Type::Boolean | Type::Number | Type::String)
}
