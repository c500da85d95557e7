//! Writes PMTiles and MBTiles archives.

mod layers;
mod mbtiles;
mod pmtiles;

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, Value as Json};

use super::{Compression, InflateError};
use crate::geo::{Bounds, LonLat, TileId};
use crate::scene::Archive;

/// What an archive says about itself.
#[derive(Clone)]
pub struct Description {
    /// Whether it holds vector tiles, which are gzipped, rather than images.
    pub is_vector: bool,
    /// The shallowest and the deepest level.
    pub levels: [u8; 2],
    /// Where the tiles are.
    pub bounds: Bounds,
    /// Where to start looking, and at which zoom.
    pub center: (LonLat, u8),
    /// `name`, `attribution` and `vector_layers`, as in TileJSON.
    pub metadata: Map<String, Json>,
}

/// A tile as [`as_archived`] gives it.
pub type Tile = (TileId, Vec<u8>);

/// Writes a new file. The tiles must come level by level, each along its Hilbert curve. Those of no
/// bytes are left out, since PMTiles forbids them.
pub fn write_archive(
    archive: Archive,
    path: &Path,
    description: &Description,
    tiles: impl Iterator<Item = io::Result<Tile>>,
) -> io::Result<()> {
    let description = &mut description.clone();
    if let Some(Json::Array(layers)) = description.metadata.get_mut("vector_layers") {
        layers::conform(layers, archive, description.levels);
    }
    let mut tiles = tiles.filter(|tile| !tile.as_ref().is_ok_and(|it| it.1.is_empty())).peekable();
    let first = tiles.peek().and_then(|tile| tile.as_ref().ok());
    let format = match first.and_then(|(_, bytes)| image::guess_format(bytes).ok()) {
        _ if description.is_vector => Format::Mvt,
        Some(image::ImageFormat::Jpeg) => Format::Jpeg,
        Some(image::ImageFormat::WebP) => Format::WebP,
        _ => Format::Png,
    };
    match archive {
        Archive::PmTiles => pmtiles::write(path, description, format, tiles),
        Archive::MbTiles => mbtiles::write(path, description, format, tiles),
    }
}

/// The numbers are those of a PMTiles header.
#[derive(Clone, Copy)]
enum Format {
    Mvt = 1,
    Png = 2,
    Jpeg = 3,
    WebP = 4,
}

/// A tile as every reader of archives expects it: gzipped if it is a vector tile, and else plain.
pub fn as_archived(
    stored: Vec<u8>,
    stated: Option<Compression>,
    is_vector: bool,
) -> Result<Vec<u8>, InflateError> {
    match (Compression::of_tile(&stored, stated), is_vector) {
        (Compression::Gzip, true) | (Compression::None, false) => Ok(stored),
        (compression, true) => Ok(gzip(compression.inflate(&stored, &mut Vec::new())?)),
        (compression, false) => Ok(compression.inflate(&stored, &mut Vec::new())?.into()),
    }
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    let written = encoder.write_all(plain).and_then(|()| encoder.finish());
    written.expect("writing to memory cannot fail")
}
