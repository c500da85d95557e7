//! From JSON to a tree, checking types and folding constants on the way up.
//!
//! An argument is parsed knowing which type is expected of it. Where its own type is only known at
//! run time, or converts to the expected one, a node that checks or converts it is put in.
//!
//! A `var` is replaced by a copy of what it stands for, so the evaluator has no scopes. Copies and
//! folded values are paid for from a budget, which refuses what would grow exponentially.

mod branches;
mod operators;

use std::ops::RangeBounds;

use foldhash::HashMap;
use serde_json::Value as Json;

pub(super) use self::operators::is_operator;
use super::{Expr, ExpressionError, Input, Op, Reads, Rules, Type, Value};

/// Bounds the recursion here, and in everything that walks the tree.
const MAX_DEPTH: usize = 100;
/// How many nodes an expression may gain by copying and folding.
const BUDGET: usize = 100_000;

type Parsed<T = (Expr, Type)> = Result<T, ExpressionError>;

fn refuse<T>(message: impl Into<String>) -> Parsed<T> {
    Err(ExpressionError::new(message))
}

fn too_deep<T>() -> Parsed<T> {
    refuse(format!("the expression nests more than {MAX_DEPTH} deep"))
}

/// Must pass before anything else recurses into the JSON.
pub(in crate::scene) fn check_nesting(json: &Json) -> Parsed<()> {
    fn fits(json: &Json, room: usize) -> bool {
        match json {
            Json::Array(items) => room > 0 && items.iter().all(|item| fits(item, room - 1)),
            Json::Object(members) => room > 0 && members.values().all(|it| fits(it, room - 1)),
            _ => true,
        }
    }
    if fits(json, MAX_DEPTH) { Ok(()) } else { too_deep() }
}

/// An array that starts with an operator's name, which is its item 0.
#[derive(Clone, Copy)]
struct Call<'a> {
    name: &'a str,
    items: &'a [Json],
    expected: Type,
}

impl Call<'_> {
    fn last(self) -> usize {
        self.items.len() - 1
    }

    /// Checks the number of arguments. `form` shows them to the user.
    fn takes(self, counts: impl RangeBounds<usize>, form: &str) -> Parsed<()> {
        self.check(counts.contains(&self.last()), form)
    }

    fn check(self, is_met: bool, form: &str) -> Parsed<()> {
        let (name, count) = (self.name, self.last());
        if is_met { Ok(()) } else { refuse(format!("`{name}` takes {form}, but is given {count}")) }
    }
}

/// Parses the parts of one property or filter.
pub(in crate::scene) struct Parser<'a> {
    state: Option<&'a serde_json::Map<String, Json>>,
    /// The variables of each `let` around the place that is being read.
    scopes: Vec<HashMap<&'a str, (Expr, Type)>>,
    depth: usize,
    budget: usize,
    /// Whether state has been read. It is constant here, but a failure is no longer the style's.
    has_state: bool,
    /// How often `zoom` is written, even in variables that are never used.
    pub(super) zooms: usize,
}

impl<'a> Parser<'a> {
    pub(in crate::scene) fn new(rules: &Rules<'a>) -> Self {
        let (state, scopes) = (rules.state, Vec::new());
        Self { state, scopes, depth: 0, budget: BUDGET, has_state: false, zooms: 0 }
    }

    /// A filter's expression.
    pub(in crate::scene) fn condition(&mut self, json: &'a Json) -> Parsed<Expr> {
        self.parse(json, Type::Boolean).map(|(expr, _)| expr)
    }

    /// A property's expression. One that is free text makes a string of whatever it gets.
    pub(super) fn property(&mut self, json: &'a Json, expected: Type, is_free: bool) -> Parsed {
        match self.parse_unchecked(json, expected)? {
            (expr, Type::Value) if is_free && expected == Type::String => {
                Ok((self.fold(Op::Convert(expected).of([expr]))?, expected))
            }
            parsed => self.fit(parsed, expected),
        }
    }

    fn parse(&mut self, json: &'a Json, expected: Type) -> Parsed {
        let parsed = self.parse_unchecked(json, expected)?;
        self.fit(parsed, expected)
    }

    fn arg(&mut self, call: Call<'a>, index: usize, expected: Type) -> Parsed {
        self.parse(&call.items[index], expected).map_err(|error| error.at(index))
    }

    /// All arguments from item `first` on, each of the same type.
    fn args(&mut self, call: Call<'a>, first: usize, expected: Type) -> Parsed<Vec<Expr>> {
        (first..=call.last()).map(|index| Ok(self.arg(call, index, expected)?.0)).collect()
    }

    /// The result may be of another type than the `expected` one, which only guides its branches.
    fn parse_unchecked(&mut self, json: &'a Json, expected: Type) -> Parsed {
        let call = match json {
            Json::Array(items) => match items.first() {
                Some(Json::String(name)) => Call { name, items, expected },
                _ => return refuse("an array needs `[\"literal\", [...]]` around it"),
            },
            Json::Object(_) => return refuse("an object needs `[\"literal\", {...}]` around it"),
            _ => return Ok(literal(json, expected)),
        };
        self.depth += 1;
        let (expr, result) = self.call(call)?;
        self.depth -= 1;
        Ok((self.fold(expr)?, result))
    }

    fn fit(&mut self, (expr, actual): (Expr, Type), expected: Type) -> Parsed {
        match adapter(actual, expected)? {
            Some(op) => Ok((self.fold(op.of([expr]))?, expected)),
            None => Ok((expr, actual)),
        }
    }

    /// Evaluates a node now, if its arguments are constant and it reads nothing itself.
    fn fold(&mut self, expr: Expr) -> Parsed<Expr> {
        let is_foldable = !matches!(expr.op, Op::Constant(_) | Op::Fail)
            && expr.args.iter().all(|arg| arg.as_constant().is_some())
            && !(matches!(expr.op, Op::Get | Op::Has) && expr.args.len() == 1)
            && expr.reads() == Reads::default();
        if !is_foldable {
            return Ok(expr);
        }
        match evaluate_now(&expr) {
            Ok(value) => self.pay_for(Expr::constant(value)),
            Err(_) if self.has_state => Ok(expr),
            Err(error) => Err(error),
        }
    }

    /// Takes the cost of a part that is not written out from the budget.
    fn pay_for(&mut self, expr: Expr) -> Parsed<Expr> {
        let cost = expr.sum(|op| match op {
            Op::Constant(value) => 1 + value.size() / 16,
            Op::Within(_) | Op::Distance(_) => 1000,
            _ => 1,
        });
        if cost > self.budget {
            return refuse("the expression grows too large as it is worked out");
        }
        self.budget -= cost;
        Ok(expr)
    }

    fn bind(&mut self, call: Call<'a>) -> Parsed {
        call.check(call.last() >= 3 && call.last() % 2 == 1, "names with values, then a result")?;
        let mut scope = HashMap::default();
        for index in (1..call.last()).step_by(2) {
            let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let Some(name) = call.items[index].as_str().filter(is_name) else {
                let error = ExpressionError::new("a variable's name is letters, digits and `_`");
                return Err(error.at(index));
            };
            scope.insert(name, self.arg(call, index + 1, Type::Value)?);
        }
        self.scopes.push(scope);
        let result = self.arg(call, call.last(), call.expected);
        self.scopes.pop();
        result
    }

    fn variable(&mut self, call: Call<'a>) -> Parsed {
        let [_, Json::String(name)] = call.items else { return refuse("`var` takes one name") };
        let Some(bound) = self.scopes.iter().rev().find_map(|scope| scope.get(&**name)) else {
            let message = format!("no `let` around this has a variable `{name:.40}`");
            return Err(ExpressionError::new(message).at(1));
        };
        let (expr, result) = bound.clone();
        if self.depth + expr.height() > MAX_DEPTH {
            return too_deep();
        }
        Ok((self.pay_for(expr)?, result))
    }
}

fn literal(json: &Json, expected: Type) -> (Expr, Type) {
    let value = Value::from(json);
    let result = match (Type::of(&value), expected) {
        (Type::Array(_, Some(0)), Type::Array(_, None | Some(0))) => expected,
        (result, _) => result,
    };
    (Expr::constant(value), result)
}

/// What makes a value of the `actual` type into one of the `expected`, if it is not one already.
pub(super) fn adapter(actual: Type, expected: Type) -> Parsed<Option<Op>> {
    if expected.includes(actual) {
        Ok(None)
    } else if expected.is_made_from(actual) {
        Ok(Some(Op::Convert(expected)))
    } else if actual == Type::Value {
        Ok(Some(Op::Assert(expected)))
    } else {
        refuse(format!("expected {expected}, not {actual}"))
    }
}

/// The value of a node whose arguments are constant. A failure is a mistake in the style.
pub(super) fn evaluate_now(expr: &Expr) -> Parsed<Value> {
    expr.evaluate(&Input::default()).map(std::borrow::Cow::into_owned).or_else(|failure| {
        match (&expr.op, expr.args.last().and_then(Expr::as_constant)) {
            (Op::Assert(wanted) | Op::Convert(wanted), Some(value)) => {
                refuse(format!("expected {wanted}, not {}", value.quoted()))
            }
            _ => refuse(failure.0),
        }
    })
}
