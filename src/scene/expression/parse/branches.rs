//! The operators that choose between outputs. These all have the expected type or, if any will do,
//! that of the first.

use serde_json::Value as Json;

use super::{Call, Parsed, Parser, adapter, refuse};
use crate::scene::expression::curve::{Curve, Easing};
use crate::scene::expression::mix::ColorSpace;
use crate::scene::expression::{Expr, ExpressionError, Op, Type, Value};

/// The arguments of a node so far, and the type of its outputs once that is known.
struct Branches {
    args: Vec<Expr>,
    result: Option<Type>,
}

impl Branches {
    fn new(expected: Type) -> Self {
        Self { args: Vec::new(), result: Some(expected).filter(|it| *it != Type::Value) }
    }

    fn result(&self) -> Type {
        self.result.unwrap_or(Type::Value)
    }

    fn add_output(&mut self, (expr, result): (Expr, Type)) {
        self.args.push(expr);
        self.result.get_or_insert(result);
    }

    fn finish(self, op: Op) -> (Expr, Type) {
        let result = self.result();
        (op.of(self.args), result)
    }
}

impl<'a> Parser<'a> {
    fn output(&mut self, call: Call<'a>, index: usize, branches: &mut Branches) -> Parsed<()> {
        self.arg(call, index, branches.result()).map(|output| branches.add_output(output))
    }

    pub(super) fn case(&mut self, call: Call<'a>) -> Parsed {
        let form = "conditions with outputs, then a fallback";
        call.check(call.last() >= 3 && call.last() % 2 == 1, form)?;
        let mut branches = Branches::new(call.expected);
        for index in (1..call.last()).step_by(2) {
            branches.args.push(self.arg(call, index, Type::Boolean)?.0);
            self.output(call, index + 1, &mut branches)?;
        }
        self.output(call, call.last(), &mut branches)?;
        Ok(branches.finish(Op::Case))
    }

    pub(super) fn choose_by_label(&mut self, call: Call<'a>) -> Parsed {
        let form = "an input, labels with outputs, then a fallback";
        call.check(call.last() >= 4 && call.last().is_multiple_of(2), form)?;
        let (input, input_type) = self.arg(call, 1, Type::Value)?;
        let (mut branches, mut labels) = (Branches::new(call.expected), Vec::new());
        branches.args.push(input);
        for index in (2..call.last()).step_by(2) {
            add_labels(&call.items[index], branches.args.len(), &mut labels)
                .map_err(|error| error.at(index))?;
            self.output(call, index + 1, &mut branches)?;
        }
        self.output(call, call.last(), &mut branches)?;
        adapter(input_type, Type::of(&labels[0].0)).map_err(|error| error.at(1))?;
        labels.sort_by(|(a, _), (b, _)| a.label_order(b));
        if let Some([_, (label, arg)]) = labels.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let message = format!("the label {} is used twice", label.quoted());
            return Err(ExpressionError::new(message).at(2 * arg));
        }
        Ok(branches.finish(Op::Match(labels.into())))
    }

    /// Candidates are not checked or converted one by one, as a null must get through.
    pub(super) fn coalesce(&mut self, call: Call<'a>) -> Parsed {
        call.takes(1.., "at least one argument")?;
        let (mut branches, mut op) = (Branches::new(call.expected), Op::Coalesce);
        let mut is_mixed = false;
        for (index, item) in call.items.iter().enumerate().skip(1) {
            let at = |error: ExpressionError| error.at(index);
            let parsed = self.parse_unchecked(item, branches.result()).map_err(at)?;
            is_mixed |= adapter(parsed.1, branches.result()).map_err(at)?.is_some();
            if parsed.1 == Type::Image {
                op = Op::FirstImage;
            }
            branches.add_output(parsed);
        }
        let (expr, result) = branches.finish(op);
        Ok((expr, if is_mixed { Type::Value } else { result }))
    }

    pub(super) fn step(&mut self, call: Call<'a>) -> Parsed {
        let form = "an input, an output, then stops with outputs";
        call.check(call.last() >= 4 && call.last().is_multiple_of(2), form)?;
        let mut branches = Branches::new(call.expected);
        branches.args.push(self.arg(call, 1, Type::Number)?.0);
        self.output(call, 2, &mut branches)?;
        let inputs = self.stops(call, vec![f64::NEG_INFINITY], &mut branches)?;
        Ok(branches.finish(Op::Curve(Curve { inputs, easing: Easing::Step }, ColorSpace::Rgb)))
    }

    pub(super) fn interpolate(&mut self, call: Call<'a>, space: ColorSpace) -> Parsed {
        let form = "a kind of curve, an input, then stops with outputs";
        call.check(call.last() >= 4 && call.last().is_multiple_of(2), form)?;
        let easing = easing(&call.items[1]).map_err(|error| error.at(1))?;
        let is_color = space != ColorSpace::Rgb && call.expected != Type::Colors;
        let mut branches = Branches::new(if is_color { Type::Color } else { call.expected });
        branches.args.push(self.arg(call, 2, Type::Number)?.0);
        let inputs = self.stops(call, Vec::new(), &mut branches)?;
        if !branches.result().interpolates() {
            return refuse(format!("{} cannot be interpolated; use `step`", branches.result()));
        }
        Ok(branches.finish(Op::Curve(Curve { inputs, easing }, space)))
    }

    /// The pairs of an input and an output, which start at item 3 of both kinds of curve.
    fn stops(
        &mut self,
        call: Call<'a>,
        mut inputs: Vec<f64>,
        branches: &mut Branches,
    ) -> Parsed<Vec<f64>> {
        for index in (3..call.last()).step_by(2) {
            let rises = |input: &f64| inputs.last().is_none_or(|last| last < input);
            let Some(input) = call.items[index].as_f64().filter(rises) else {
                let message = "stops must be plain numbers, each larger than the one before";
                return Err(ExpressionError::new(message).at(index));
            };
            inputs.push(input);
            self.output(call, index + 1, branches)?;
        }
        Ok(inputs)
    }
}

/// Adds one label or a list of them, which lead to argument `arg`.
fn add_labels(json: &Json, arg: usize, labels: &mut Vec<(Value, usize)>) -> Parsed<()> {
    /// Beyond this, not every whole number has an `f64` of its own.
    const EXACT: f64 = (1u64 << 53) as f64;
    let written = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
    if written.is_empty() {
        return refuse("a branch needs at least one label");
    }
    for label in written.iter().map(Value::from) {
        match label {
            Value::String(_) => {}
            Value::Number(number) if number.fract() == 0.0 && number.abs() < EXACT => {}
            _ => return refuse(format!("{} is not a string or a whole number", label.quoted())),
        }
        if let Some((first, _)) = labels.first() {
            adapter(Type::of(&label), Type::of(first))?;
        }
        labels.push((label, arg));
    }
    Ok(())
}

fn easing(json: &Json) -> Parsed<Easing> {
    let number = |index: usize| json[index].as_f64();
    match json[0].as_str() {
        Some("linear") => Ok(Easing::Exponential(1.0)),
        Some("exponential") => match number(1) {
            Some(base) => Ok(Easing::Exponential(base)),
            None => refuse("`exponential` takes a plain number as its base"),
        },
        Some("cubic-bezier") => {
            match [1, 2, 3, 4].map(|index| number(index).filter(|it| (0.0..=1.0).contains(it))) {
                [Some(x1), Some(y1), Some(x2), Some(y2)] if json.get(5).is_none() => {
                    Ok(Easing::Bezier([x1, y1, x2, y2]))
                }
                _ => refuse("`cubic-bezier` takes four plain numbers from 0 to 1"),
            }
        }
        _ => refuse(r#"expected `["linear"]`, `["exponential", ...]` or `["cubic-bezier", ...]`"#),
    }
}
