//! Filters, which choose features.
//!
//! Hairpin's own language (`parse`) and MapLibre's legacy filters (`legacy`) are built into the
//! tree that MapLibre's expressions become, so there is one evaluator.

mod legacy;
mod parse;

use std::sync::Arc;

use serde_json::Value as Json;

use super::expression::{Comparison, Expr, Op, Parser, check_nesting};
use super::{ExpressionError, Input, ParseError, Reads, Rules, Value};

/// Chooses features by their properties.
///
/// ```
/// let filter: hairpin::Filter = "class == {motorway, trunk} && brunnel != tunnel".parse()?;
/// # Ok::<(), hairpin::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// Tells most filters apart at once, since a style's are all compared with each other.
    fingerprint: usize,
    terms: Arc<[Term]>,
    reads: Reads,
}

/// One of the conditions that a feature must all meet. Most read a single key, so few features
/// differ in what one of them reads.
#[derive(Debug, PartialEq)]
pub(crate) struct Term {
    condition: Expr,
    pub(crate) reads: Reads,
}

impl Term {
    /// A condition that cannot be evaluated is not met.
    pub(crate) fn passes(&self, input: &Input) -> bool {
        matches!(self.condition.evaluate(input).as_deref(), Ok(Value::Bool(true)))
    }
}

impl Filter {
    fn new(condition: Expr) -> Self {
        let fingerprint = condition.fingerprint();
        let (reads, mut terms, mut open) = (condition.reads(), Vec::new(), vec![condition]);
        while let Some(condition) = open.pop() {
            match condition.op {
                Op::All => open.extend(condition.args.into_iter().rev()),
                _ => terms.push(Term { reads: condition.reads(), condition }),
            }
        }
        Self { fingerprint, terms: terms.into(), reads }
    }

    /// Reads a MapLibre filter, which may be a legacy one or an expression. Of the rules, only the
    /// state matters.
    pub fn from_json(json: &Json, rules: &Rules) -> Result<Self, ExpressionError> {
        check_nesting(json)?;
        legacy::condition(json, &mut Parser::new(rules)).map(Self::new)
    }

    /// What its choice depends on.
    pub fn reads(&self) -> &Reads {
        &self.reads
    }

    /// Whether it chooses the feature.
    pub fn passes(&self, input: &Input) -> bool {
        self.terms.iter().all(|term| term.passes(input))
    }

    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// A value as Hairpin's filter language spells it, but with control characters escaped.
    pub(crate) fn spell(value: &Value) -> String {
        // `{:?}` would also escape accents and vowel signs, in a way that filters do not read.
        let escaped = |c: char| {
            if c.is_control() || "\"\\".contains(c) {
                c.escape_debug().to_string()
            } else {
                c.into()
            }
        };
        match value {
            Value::String(text) if !parse::is_bare_string(text) => {
                format!("\"{}\"", text.chars().map(escaped).collect::<String>())
            }
            _ => value.to_string(),
        }
    }
}

impl std::str::FromStr for Filter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse::parse(text).map(Self::new)
    }
}

/// A comparison that a value of another type merely does not meet, where an expression would fail
/// as a whole.
fn compare_leniently(subject: Expr, comparison: Comparison, limit: Value) -> Expr {
    let strict = Op::Compare(comparison).of([subject, Expr::constant(limit)]);
    Op::Recover.of([strict, Expr::constant(false)])
}
