//! The tree that every expression and filter becomes, and its evaluator.
//!
//! Values are borrowed from the tree and from the feature where they can be, so comparing,
//! matching and arithmetic allocate nothing.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use super::convert::convert;
use super::curve::Curve;
use super::error::Failure;
use super::functions::{Body, Function, join};
use super::mix::{ColorSpace, mix};
use super::spatial::{Region, Targets};
use super::{Formatted, Input, Reads, Section, Type, Value};

/// An operator with its arguments, which are as many as the operator's comment says.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::scene) struct Expr {
    pub(in crate::scene) op: Op,
    pub(in crate::scene) args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::scene) enum Op {
    Constant(Value),
    /// Has no value.
    Fail,
    Zoom,
    LineProgress,
    Id,
    GeometryType,
    Properties,
    Within(Arc<Region>),
    Distance(Arc<Targets>),
    /// A key, and the object to look in if that is not the feature.
    Get,
    /// As for `Get`.
    Has,
    /// One truth.
    Not,
    /// Any number of truths.
    All,
    /// Any number of truths.
    Any,
    /// Two values.
    Compare(Comparison),
    /// Pairs of a condition and an output, and then the fallback.
    Case,
    /// The input, the outputs and the fallback. Holds the labels in [`Value::label_order`], each
    /// with the index of its argument.
    Match(Arc<[(Value, usize)]>),
    /// The input, and an output for each stop.
    Curve(Curve, ColorSpace),
    /// Candidates, of which the first that is not null counts.
    Coalesce,
    /// The same, but passing over images that the sprites lack.
    FirstImage,
    /// Candidates, of which the first that does not fail counts.
    Recover,
    /// Candidates, of which the first of this type counts.
    Assert(Type),
    /// Candidates, of which the first that converts to this type counts.
    Convert(Type),
    /// Any number of values.
    Concat,
    /// The items.
    List,
    /// For each section, its content and its [`Section::OPTIONS`].
    Format,
    Call(&'static Function),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum Comparison {
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(in crate::scene) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "==" => Self::Equal,
            "!=" => Self::Unequal,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            _ => return None,
        })
    }

    /// Numbers are ordered, and so are strings, but not against each other.
    fn holds(self, a: &Value, b: &Value) -> Result<bool, Failure> {
        let accepts = match self {
            Self::Equal => return Ok(a == b),
            Self::Unequal => return Ok(a != b),
            Self::Less => Ordering::is_lt,
            Self::LessOrEqual => Ordering::is_le,
            Self::Greater => Ordering::is_gt,
            Self::GreaterOrEqual => Ordering::is_ge,
        };
        match (a, b) {
            (Value::Number(a), Value::Number(b)) => Ok(a.partial_cmp(b).is_some_and(accepts)),
            _ => Ok(accepts(a.text()?.cmp(b.text()?))),
        }
    }
}

type Outcome<'a> = Result<Cow<'a, Value>, Failure>;

const NULL: Cow<'static, Value> = Cow::Borrowed(&Value::Null);

/// In the order of [`GeometryType`](super::GeometryType).
static GEOMETRY_TYPES: LazyLock<[Value; 3]> =
    LazyLock::new(|| ["Point", "LineString", "Polygon"].map(Value::from));

impl Op {
    pub(in crate::scene) fn of(self, args: impl Into<Vec<Expr>>) -> Expr {
        Expr { op: self, args: args.into() }
    }
}

impl Expr {
    pub(in crate::scene) fn constant(value: impl Into<Value>) -> Self {
        Op::Constant(value.into()).of([])
    }

    /// The feature's value for a key.
    pub(in crate::scene) fn get(key: &str) -> Self {
        Op::Get.of([Self::constant(key)])
    }

    /// Whether its value equals one of these scalars.
    pub(in crate::scene) fn among(self, values: impl IntoIterator<Item = Value>) -> Self {
        let mut labels: Vec<_> = values.into_iter().map(|value| (value, 1)).collect();
        labels.sort_by(|(a, _), (b, _)| a.label_order(b));
        Op::Match(labels.into()).of([self, Self::constant(true), Self::constant(false)])
    }

    pub(super) fn as_constant(&self) -> Option<&Value> {
        if let Op::Constant(value) = &self.op { Some(value) } else { None }
    }

    /// Adds up what `count` says of each node.
    pub(super) fn sum(&self, count: fn(&Op) -> usize) -> usize {
        count(&self.op) + self.args.iter().map(|arg| arg.sum(count)).sum::<usize>()
    }

    /// Equal trees have the same.
    pub(in crate::scene) fn fingerprint(&self) -> usize {
        self.sum(|op| {
            let hasher = foldhash::fast::FixedState::default();
            usize::from(match op {
                Op::Constant(value) => hasher.hash_one(value) as u16,
                Op::Match(labels) => hasher.hash_one(labels) as u16,
                _ => 1,
            })
        })
    }

    pub(super) fn height(&self) -> usize {
        1 + self.args.iter().map(Self::height).max().unwrap_or(0)
    }

    /// The curve over zoom whose outputs are those of the whole tree.
    pub(super) fn zoom_curve(&self) -> Option<&Curve> {
        match &self.op {
            Op::Curve(curve, _) if self.args[0].op == Op::Zoom => Some(curve),
            Op::Coalesce | Op::FirstImage => self.args.iter().find_map(Self::zoom_curve),
            _ => None,
        }
    }

    pub(in crate::scene) fn reads(&self) -> Reads {
        let mut reads = Reads::default();
        self.add_reads(&mut reads);
        reads
    }

    fn add_reads(&self, reads: &mut Reads) {
        match (&self.op, &self.args[..]) {
            (Op::Zoom, _) => reads.zoom = true,
            (Op::LineProgress, _) => reads.line_progress = true,
            (Op::Id, _) => reads.id = true,
            (Op::GeometryType, _) => reads.geometry_type = true,
            (Op::Properties, _) => reads.all_keys = true,
            (Op::Within(_) | Op::Distance(_), _) => reads.geometry = true,
            (Op::FirstImage, _) => reads.images = true,
            (Op::Get | Op::Has, [key]) => match key.as_constant() {
                Some(key) => _ = reads.keys.insert(key.to_string()),
                None => reads.all_keys = true,
            },
            _ => {}
        }
        self.args.iter().for_each(|arg| arg.add_reads(reads));
    }

    #[inline]
    pub(in crate::scene) fn evaluate<'a>(&'a self, input: &Input<'a>) -> Outcome<'a> {
        // Most nodes are constants, and need not pay for a call.
        self.as_constant().map_or_else(|| self.apply(input), |value| Ok(Cow::Borrowed(value)))
    }

    fn apply<'a>(&'a self, input: &Input<'a>) -> Outcome<'a> {
        let (args, feature) = (&self.args[..], input.feature);
        let arg = |index: usize| args[index].evaluate(input);
        let values = || args.iter().map(|arg| arg.evaluate(input));
        Ok(Cow::Owned(match &self.op {
            Op::Constant(value) => return Ok(Cow::Borrowed(value)),
            Op::Fail => return Err(Failure("the style asks for an error")),
            Op::Zoom => input.zoom.into(),
            Op::LineProgress => input.line_progress.into(),
            Op::Id => return Ok(feature.map_or(NULL, |feature| Cow::Borrowed(feature.id()))),
            Op::GeometryType => {
                let index = feature.map(|feature| feature.geometry_type() as usize);
                return Ok(index.map_or(NULL, |index| Cow::Borrowed(&GEOMETRY_TYPES[index])));
            }
            Op::Properties => {
                Value::Object(feature.map(|it| it.properties()).unwrap_or_default().into())
            }
            Op::Within(region) => feature.is_some_and(|feature| region.contains(feature)).into(),
            Op::Distance(targets) => feature
                .and_then(|feature| targets.distance_m(feature))
                .ok_or(Failure("there is no geometry"))?
                .into(),
            Op::Get => return Ok(look_up(args, input)?.unwrap_or(NULL)),
            Op::Has => look_up(args, input)?.is_some().into(),
            Op::Not => (!arg(0)?.truth()?).into(),
            Op::All => first(values(), |value| value.truth().is_ok_and(|it| !it))?.is_none().into(),
            Op::Any => first(values(), |value| value.truth().is_ok_and(|it| it))?.is_some().into(),
            Op::Compare(comparison) => comparison.holds(&*arg(0)?, &*arg(1)?)?.into(),
            Op::Case => {
                for [condition, output] in args.as_chunks().0 {
                    if condition.evaluate(input)?.truth()? {
                        return output.evaluate(input);
                    }
                }
                return arg(args.len() - 1);
            }
            Op::Match(labels) => {
                let value = arg(0)?;
                let found = labels.binary_search_by(|(label, _)| label.label_order(&value));
                return arg(found.map_or(args.len() - 1, |index| labels[index].1));
            }
            Op::Curve(curve, space) => match arg(0)?.number()? {
                at if at.is_nan() => return Err(Failure("the input is not a number")),
                at => match curve.locate(at) {
                    ([lower, upper], _) if lower == upper => return arg(1 + lower),
                    ([a, b], share) => mix(&*arg(1 + a)?, &*arg(1 + b)?, share, *space)?,
                },
            },
            Op::Coalesce => return Ok(first(values(), |it| *it != Value::Null)?.unwrap_or(NULL)),
            Op::FirstImage => {
                // If none is at hand, the one that was wanted most is the one to report as missing.
                let mut missing = None;
                for value in values() {
                    let value = value?;
                    match &*value {
                        Value::Null => {}
                        Value::Image(name) if !input.has_image.is_some_and(|has| has(name)) => {
                            missing.get_or_insert(value);
                        }
                        _ => return Ok(value),
                    }
                }
                return Ok(missing.unwrap_or(NULL));
            }
            Op::Recover => return values().find(Result::is_ok).unwrap_or(Ok(NULL)),
            Op::Assert(wanted) => {
                let found = first(values(), |value| wanted.includes(Type::of(value)))?;
                return found.ok_or(Failure::WRONG_TYPE);
            }
            Op::Convert(to) => values()
                .find_map(|value| value.map(|value| convert(&value, *to)).transpose())
                .unwrap_or(Err(Failure::WRONG_TYPE))?,
            Op::Concat => join(values(), "")?,
            Op::List => list(values())?,
            Op::Format => Formatted::collect(args.as_chunks::<5>().0.iter().map(|section| {
                let content = section[0].evaluate(input)?;
                with_values(&section[1..], input, |options| Ok(Section::new(&content, options)))
            }))?,
            Op::Call(function) => match function.body {
                Body::Fold(start, step) => {
                    values().try_fold(start, |sum, it| Ok(step(sum, it?.number()?)))?.into()
                }
                Body::Math(math) => math(arg(0)?.number()?).into(),
                Body::General(body) => with_values(args, input, body)?,
            },
        }))
    }
}

/// The first value that is wanted, unless one before it fails.
fn first<'a>(
    mut values: impl Iterator<Item = Outcome<'a>>,
    is_wanted: impl Fn(&Value) -> bool,
) -> Result<Option<Cow<'a, Value>>, Failure> {
    values.find(|outcome| outcome.as_deref().map_or(true, &is_wanted)).transpose()
}

fn look_up<'a>(args: &'a [Expr], input: &Input<'a>) -> Result<Option<Cow<'a, Value>>, Failure> {
    let key = args[0].evaluate(input)?;
    let key = key.text()?;
    Ok(match args.get(1) {
        Some(object) => object.evaluate(input)?.members()?.get(key).cloned().map(Cow::Owned),
        None => input.feature.and_then(|feature| feature.get(key)).map(Cow::Borrowed),
    })
}

fn list<'a>(items: impl Iterator<Item = Outcome<'a>>) -> Result<Value, Failure> {
    let mut room = Value::MAX_SIZE;
    let checked = items.map(|item| {
        let item = item?;
        room = room.checked_sub(item.size()).ok_or(Failure::TOO_LONG)?;
        Ok(item.into_owned())
    });
    checked.collect::<Result<_, _>>().map(Value::Array)
}

/// Calls `body` with the values of up to four arguments, and nulls for the rest.
fn with_values<'a, T>(
    args: &'a [Expr],
    input: &Input<'a>,
    body: impl FnOnce([&Value; 4]) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut values = [NULL; 4];
    for (value, arg) in values.iter_mut().zip(args) {
        *value = arg.evaluate(input)?;
    }
    body(values.each_ref().map(|value| &**value))
}
