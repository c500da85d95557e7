//! Turns a value into one of another type, as `to-number` and its like do.

use super::error::Failure;
use super::{Formatted, Section, Type, Value};
use crate::scene::Color;

/// `None` if the value stands for nothing of that type.
pub(super) fn convert(value: &Value, to: Type) -> Option<Value> {
    let one_or_more = || value.items().unwrap_or(std::slice::from_ref(value));
    Some(match (to, value) {
        (Type::String, Value::String(_)) | (Type::Formatted, Value::Formatted(_)) => value.clone(),
        (Type::Boolean, _) => value.is_truthy().into(),
        (Type::Number, _) => number(value).filter(|number| !number.is_nan())?.into(),
        (Type::String, _) => Value::String(value.to_string().into()),
        (Type::Color, _) => Value::Color(color(value)?),
        (Type::Image, Value::String(name)) => Value::Image(name.clone()),
        (Type::Image, _) => Value::Image(value.to_string().into()),
        (Type::Formatted, _) => {
            let section = Section::new(value, [&Value::Null; 4]);
            Formatted::collect(std::iter::once(Ok(section))).ok()?
        }
        (Type::Numbers, _) => {
            let numbers = one_or_more().iter().map(|item| item.number().ok().map(Value::Number));
            Value::Array(numbers.collect::<Option<_>>()?)
        }
        (Type::Colors, _) => {
            let colors = one_or_more().iter().map(|item| color(item).map(Value::Color));
            Value::Array(colors.collect::<Option<_>>()?)
        }
        (Type::Padding, _) => {
            let sides = match one_or_more() {
                [all] => [all; 4],
                [y, x] => [y, x, y, x],
                [top, x, bottom] => [top, x, bottom, x],
                [top, right, bottom, left] => [top, right, bottom, left],
                _ => return None,
            };
            let sides = sides.iter().map(|side| side.number().ok().map(Value::Number));
            Value::Array(sides.collect::<Option<_>>()?)
        }
        _ => return to.includes(Type::of(value)).then(|| value.clone()),
    })
}

/// JavaScript's `Number(value)`.
fn number(value: &Value) -> Option<f64> {
    let text = match value {
        Value::Null => return Some(0.0),
        Value::Bool(truth) => return Some(u8::from(*truth).into()),
        Value::Number(number) => return Some(*number),
        Value::String(text) => text.trim(),
        _ => return None,
    };
    let in_radix = |radix| u64::from_str_radix(&text[2..], radix).ok().map(|whole| whole as f64);
    match text.trim_start_matches(['+', '-']).as_bytes() {
        _ if text.is_empty() => Some(0.0),
        [b'0', b'x' | b'X', ..] => in_radix(16),
        [b'0', b'o' | b'O', ..] => in_radix(8),
        [b'0', b'b' | b'B', ..] => in_radix(2),
        [b'0'..=b'9' | b'.', ..] | b"Infinity" => text.parse().ok(),
        _ => None,
    }
}

fn color(value: &Value) -> Option<Color> {
    match value {
        Value::Color(color) => Some(*color),
        // The parser also takes hex digits with no `#`, which would make a colour of "100".
        Value::String(text) if text.trim().bytes().all(|byte| byte.is_ascii_hexdigit()) => None,
        Value::String(text) => {
            text.parse().ok().map(|Color(it)| Color(it.map(|c| c.clamp(0.0, 1.0))))
        }
        Value::Array(items) => match &items[..] {
            [r, g, b] => rgba([r, g, b, &Value::Null]).ok(),
            [r, g, b, a] => rgba([r, g, b, a]).ok(),
            _ => None,
        },
        _ => None,
    }
}

/// From channels of 0 to 255, and an alpha of 0 to 1 or null.
pub(super) fn rgba([r, g, b, a]: [&Value; 4]) -> Result<Color, Failure> {
    let alpha = if *a == Value::Null { 1.0 } else { a.number()? };
    let channels = [r.number()? / 255.0, g.number()? / 255.0, b.number()? / 255.0, alpha];
    if channels.iter().all(|channel| (0.0..=1.0).contains(channel)) {
        Ok(Color(channels.map(|channel| channel as f32)))
    } else {
        Err(Failure("red, green and blue run from 0 to 255, and alpha from 0 to 1"))
    }
}
