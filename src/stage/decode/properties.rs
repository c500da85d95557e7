//! Keeps a layer's properties as indices, and decodes only the values that a wanted key takes.

use super::DecodeError;
use crate::scene::{Reads, Value};
use crate::source::mvt;
use crate::source::protobuf::{Field, Wire, WireError};
use crate::stage::Layer;

const MAX_KEYS: usize = 100_000;
const MAX_VALUES: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Properties<'a> {
    /// The wanted keys, with the index that each has among them.
    kept_keys: foldhash::HashMap<&'a [u8], u32>,
    /// For each key on the wire, its index among the wanted ones.
    keys: Vec<Option<u32>>,
    /// For each value on the wire, its bytes and, once decoded, its index in the layer.
    values: Vec<(&'a [u8], Option<u32>)>,
}

impl<'a> Properties<'a> {
    /// Takes the layer's next key. All keys are wanted if `wanted` is `None`.
    pub(super) fn add_key(
        &mut self,
        key: &'a [u8],
        wanted: Option<&Reads>,
    ) -> Result<(), DecodeError> {
        if self.keys.len() == MAX_KEYS {
            return Err(DecodeError::TooMany(MAX_KEYS, "keys in a layer"));
        }
        let is_wanted = wanted.is_none_or(|reads| reads.needs_key(&String::from_utf8_lossy(key)));
        let next = self.kept_keys.len() as u32;
        self.keys.push(is_wanted.then(|| *self.kept_keys.entry(key).or_insert(next)));
        Ok(())
    }

    /// Takes the layer's next value.
    pub(super) fn add_value(&mut self, value: &'a [u8]) -> Result<(), DecodeError> {
        if self.values.len() == MAX_VALUES {
            return Err(DecodeError::TooMany(MAX_VALUES, "values in a layer"));
        }
        // The first byte is a field number and a wire type, which must suit each other.
        if !matches!(value, [] | [0x0a | 0x15 | 0x19 | 0x20 | 0x28 | 0x30 | 0x38 | 0x40.., ..]) {
            return Err(WireError.into());
        }
        self.values.push((value, None));
        Ok(())
    }

    /// Appends a feature's wanted tags to the layer. `None` if they are broken.
    pub(super) fn append_tags(&mut self, tags: &[u8], layer: &mut Layer) -> Option<()> {
        let mut wire = Wire::new(tags);
        while !wire.rest().is_empty() {
            let mut index = || usize::try_from(wire.varint().ok()?).ok();
            let (key, (bytes, decoded)) =
                (self.keys.get(index()?)?, self.values.get_mut(index()?)?);
            // Some writers store a null as a value with nothing in it.
            let Some(key) = key.filter(|_| !bytes.is_empty()) else { continue };
            if decoded.is_none() {
                layer.values.push(decode_value(bytes)?);
                *decoded = Some(layer.values.len() as u32 - 1);
            }
            layer.tags.push([key, (*decoded)?]);
        }
        Some(())
    }

    /// The wanted keys, in the order of their indices.
    pub(super) fn into_keys(self) -> Vec<String> {
        let mut keys = vec![String::new(); self.kept_keys.len()];
        for (key, index) in self.kept_keys {
            keys[index as usize] = String::from_utf8_lossy(key).into();
        }
        keys
    }
}

fn decode_value(bytes: &[u8]) -> Option<Value> {
    let mut wire = Wire::new(bytes);
    // The format leaves the numbers from 8 on to extensions.
    Some(match std::iter::from_fn(|| wire.field().ok()?).find(|&(number, _)| number < 8)? {
        (1, Field::Bytes(text)) => match str::from_utf8(text) {
            Ok(text) => text.into(),
            Err(_) => Value::String(String::from_utf8_lossy(text).into()),
        },
        // By way of its shortest decimal, so that a filter's `3.1` equals a stored 3.1.
        (2, Field::Fixed32(bits)) => {
            Value::Number(f32::from_le_bytes(bits).to_string().parse().ok()?)
        }
        (3, Field::Fixed64(bits)) => Value::Number(f64::from_le_bytes(bits)),
        (4, Field::Varint(signed)) => Value::Number(signed as i64 as f64),
        (5, Field::Varint(unsigned)) => Value::Number(unsigned as f64),
        (6, Field::Varint(zigzag)) => Value::Number(mvt::unzigzag(zigzag) as f64),
        (7, Field::Varint(truth)) => Value::Bool(truth != 0),
        _ => return None,
    })
}
