//! The protocol buffer wire format, over borrowed bytes.
//!
//! The decode stage screens tiles with it before mvt-reader sees them. Reading allocates nothing,
//! and every length is checked against the bytes that are left.

/// Bytes that are not a protocol buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is cut off, or is not a vector tile")]
pub struct WireError;

/// The value of a field.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// An integer, enumeration or boolean.
    Varint(u64),
    /// Eight bytes.
    Fixed64([u8; 8]),
    /// A string, a message or a packed list.
    Bytes(&'a [u8]),
    /// Four bytes.
    Fixed32([u8; 4]),
}

/// A cursor over a message.
#[derive(Clone, Copy, Debug)]
pub struct Wire<'a> {
    rest: &'a [u8],
}

impl<'a> Wire<'a> {
    /// Starts at the first byte.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    /// The bytes not yet read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Reads a variable-length integer.
    #[inline]
    pub fn varint(&mut self) -> Result<u64, WireError> {
        // Most have one byte or two, in no pattern that a branch could learn.
        if let [low, high, ..] = *self.rest
            && low & high < 0x80
        {
            let is_long = low >> 7;
            self.rest = &self.rest[1 + usize::from(is_long)..];
            return Ok(u64::from(low & 0x7f) | u64::from(high * is_long) << 7);
        }
        let mut value = 0;
        for (index, &byte) in self.rest.iter().enumerate().take(10) {
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.rest = &self.rest[index + 1..];
                return Ok(value);
            }
        }
        Err(WireError)
    }

    /// Reads the next field's number and value, or `None` at the end.
    #[inline]
    pub fn field(&mut self) -> Result<Option<(u64, Field<'a>)>, WireError> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let tag = self.varint()?;
        let value = match tag & 7 {
            _ if tag >> 3 == 0 => return Err(WireError),
            0 => Field::Varint(self.varint()?),
            1 => Field::Fixed64(self.fixed()?),
            2 => {
                let length = self.varint()?.try_into().map_err(|_| WireError)?;
                Field::Bytes(self.rest.split_off(..length).ok_or(WireError)?)
            }
            5 => Field::Fixed32(self.fixed()?),
            _ => return Err(WireError),
        };
        Ok(Some((tag >> 3, value)))
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N], WireError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(WireError)?;
        self.rest = rest;
        Ok(*bytes)
    }
}

/// Appends a variable-length integer.
#[inline]
pub fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Appends a field that holds an integer.
#[inline]
pub fn put_integer(out: &mut Vec<u8>, number: u64, value: u64) {
    put_varint(out, number << 3);
    put_varint(out, value);
}

/// Appends a field that holds a string, a message or a packed list.
#[inline]
pub fn put_bytes(out: &mut Vec<u8>, number: u64, bytes: &[u8]) {
    put_varint(out, number << 3 | 2);
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}
