//! The documents that a scene names, and how each kind is told from whatever else a server sends.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::{Address, SceneError, lossy_text};

/// Reads the documents that a scene names: styles, and their sprites and fonts.
///
/// An error of kind `NotFound` says that there is no such document, and one of kind `NetworkDown`
/// that it may be had later.
pub trait Fetch: fmt::Debug + Send + Sync {
    /// A whole document, unless it is too large. This blocks. What comes may not be what is
    /// `expected`, and must then not be cached.
    fn read(&self, address: &Address, expected: Document) -> Result<Vec<u8>, SceneError>;

    /// The same with no second try, for a document that another can stand in for.
    fn read_once(&self, address: &Address, expected: Document) -> Result<Vec<u8>, SceneError> {
        self.read(address, expected)
    }
}

/// A kind of document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Document {
    /// A MapLibre style.
    Style,
    /// A source's TileJSON.
    TileJson,
    /// GeoJSON.
    GeoJson,
    /// The JSON half of a sprite sheet.
    SpriteIndex,
    /// An image.
    Picture,
    /// A font file.
    Font,
    /// Anything.
    Other,
}

const GEOJSON_TYPES: [&str; 9] = [
    "FeatureCollection",
    "Feature",
    "GeometryCollection",
    "Point",
    "MultiPoint",
    "LineString",
    "MultiLineString",
    "Polygon",
    "MultiPolygon",
];
const FONT_SIGNATURES: [&[u8]; 6] = [b"\0\x01\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2"];

impl Document {
    /// Whether bytes look like this kind, rather than like a server's excuse. They may still have
    /// mistakes.
    pub fn fits(self, bytes: &[u8]) -> bool {
        let is_object_with = |test: fn(&str, &str) -> bool| {
            let text = lossy_text(bytes).0;
            serde_json::from_str::<HashMap<String, &RawValue>>(&text).is_ok_and(|members| {
                (members.is_empty() && self == Self::SpriteIndex)
                    || members.iter().any(|(key, value)| test(key, value.get()))
            })
        };
        match self {
            Self::Style => is_object_with(|key, value| key == "layers" && value.starts_with('[')),
            Self::TileJson => is_object_with(|key, value| key == "tiles" && value.starts_with('[')),
            Self::GeoJson => is_object_with(|key, value| {
                key == "type" && GEOJSON_TYPES.contains(&value.trim_matches('"'))
            }),
            Self::SpriteIndex => is_object_with(|_, entry| entry.contains("\"width\"")),
            Self::Picture => image::guess_format(bytes).is_ok(),
            Self::Font => FONT_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)),
            Self::Other => true,
        }
    }

    /// The bytes that came from an address, if they fit.
    pub(crate) fn checked(self, address: &Address, bytes: Vec<u8>) -> Result<Vec<u8>, SceneError> {
        let name = match self {
            _ if self.fits(&bytes) => return Ok(bytes),
            Self::Style => "a style",
            Self::TileJson => "valid TileJSON",
            Self::GeoJson => "valid GeoJSON",
            Self::SpriteIndex => "a sprite index",
            Self::Picture => "a picture",
            Self::Font => "a font",
            Self::Other => "a document",
        };
        Err(SceneError::value(address.to_string(), format!("not {name}")))
    }
}

/// A whole file, unless it is larger than `max_bytes`.
pub(crate) fn read_file(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(max_bytes as u64) as usize);
    if file.take(max_bytes as u64 + 1).read_to_end(&mut bytes)? > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", max_bytes >> 20)));
    }
    Ok(bytes)
}
