//! Writes MBTiles 1.3.

use std::io;
use std::path::Path;

use rusqlite::Connection;
use serde_json::json;

use super::{Description, Format, Tile};
use crate::geo::TileId;

/// The file is of no use until it is whole, so it needs no journal.
const SCHEMA: &str = "
    PRAGMA application_id = 0x4d504258;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE metadata (name TEXT, value TEXT);
    CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB);
    CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row);";

pub(super) fn write(
    path: &Path,
    description: &Description,
    format: Format,
    tiles: impl Iterator<Item = io::Result<Tile>>,
) -> io::Result<()> {
    let write = || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let archive = Connection::open(path)?;
        archive.execute_batch(SCHEMA)?;
        for row in metadata(description, format) {
            archive.execute("INSERT INTO metadata VALUES (?, ?)", row)?;
        }
        let mut insert = archive.prepare("INSERT INTO tiles VALUES (?, ?, ?, ?)")?;
        for tile in tiles {
            let (tile, bytes) = tile?;
            let TileId { z, x, y } = tile.flipped();
            insert.execute((z, x, y, bytes))?;
        }
        Ok(archive.execute_batch("COMMIT")?)
    };
    write().map_err(io::Error::other)
}

fn metadata(description: &Description, format: Format) -> Vec<(&str, String)> {
    let Description { levels, bounds, center: (center, zoom), metadata, .. } = description;
    let format = match format {
        Format::Mvt => "pbf",
        Format::Png => "png",
        Format::Jpeg => "jpg",
        Format::WebP => "webp",
    };
    let mut rows = vec![
        ("format", format.into()),
        ("minzoom", levels[0].to_string()),
        ("maxzoom", levels[1].to_string()),
        ("bounds", bounds.to_degrees().map(|degrees| format!("{degrees:.7}")).join(",")),
        ("center", format!("{:.7},{:.7},{zoom}", center.lon, center.lat)),
    ];
    rows.extend(metadata.iter().map(|(name, value)| match value.as_str() {
        Some(text) => (&**name, text.into()),
        None => ("json", json!({ name: value }).to_string()),
    }));
    rows
}
