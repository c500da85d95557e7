//! MBTiles: tiles in SQLite. Its rows count from the south.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use serde_json::{Map, Value as Json};

use super::{Container, Content, MAX_TILE_BYTES, SourceError, SourceInfo, locked};
use crate::geo::{Bounds, LonLat, TileId};

/// `tiles` may be a view that never ends. This is enough to search millions of rows with no index.
const MAX_MILLIONS_OF_STEPS: u32 = 100;

pub(super) struct MbTiles {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl MbTiles {
    pub(super) fn open(path: &Path) -> Result<(Self, SourceInfo), SourceError> {
        // SQLite reports a missing file without saying so.
        std::fs::metadata(path).map_err(|error| SourceError::new(path.display(), error))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let open = || {
            let mut connection = Connection::open_with_flags(path, flags)?;
            let limit = rusqlite::limits::Limit::SQLITE_LIMIT_LENGTH;
            connection.set_limit(limit, MAX_TILE_BYTES as i32)?;
            let info = read_info(limited(&mut connection)?)?;
            Ok((Self { path: path.into(), connection: connection.into() }, info))
        };
        open().map_err(|error| {
            let error = cause(error);
            SourceError::new(path.display(), format!("not a readable MBTiles archive ({error})"))
        })
    }
}

/// Gives the next queries their number of steps.
fn limited(connection: &mut Connection) -> rusqlite::Result<&Connection> {
    let mut millions = 0..MAX_MILLIONS_OF_STEPS;
    connection.progress_handler(1_000_000, Some(move || millions.next().is_none()))?;
    Ok(connection)
}

fn cause(error: rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => {
            format!("a query takes more than {MAX_MILLIONS_OF_STEPS} million steps")
        }
        _ => error.to_string(),
    }
}

fn metadata(connection: &Connection, name: &str) -> Option<String> {
    connection
        .query_row("SELECT CAST(value AS TEXT) FROM metadata WHERE name = ?1", [name], |row| {
            row.get(0)
        })
        .ok()
}

/// The levels come from the tiles themselves, because metadata is often thin or out of date.
fn read_info(connection: &Connection) -> rusqlite::Result<SourceInfo> {
    let level = |end| {
        let query = format!(
            "SELECT zoom_level FROM tiles WHERE zoom_level BETWEEN 0 AND ?1 \
             ORDER BY zoom_level {end} LIMIT 1"
        );
        let level = connection.query_row(&query, [TileId::MAX_ZOOM], |row| row.get(0));
        level.optional().map(Option::unwrap_or_default)
    };
    let mut info = SourceInfo::with_zooms(level("ASC")?, level("DESC")?);

    let metadata = |name| metadata(connection, name);
    let numbers = |name| -> Option<Vec<f64>> {
        metadata(name)?.split(',').map(|number| number.trim().parse().ok()).collect()
    };
    info.content = metadata("format").and_then(|format| Content::from_format(&format));
    info.bounds = numbers("bounds").and_then(|box_| Bounds::from_degrees(box_.try_into().ok()?));
    if let Some(&[lon, lat, zoom]) = numbers("center").as_deref() {
        info.center = Some((LonLat::new(lon, lat), zoom));
    } else if info.bounds.is_none() {
        let z = info.max_zoom;
        let query = "SELECT tile_column, tile_row FROM tiles WHERE zoom_level = ?1 LIMIT 1";
        let tile = |row: &rusqlite::Row| Ok(TileId::new(z, row.get(0)?, row.get(1)?).flipped());
        if let Some(tile) = connection.query_row(query, [z], tile).optional()? {
            info.center_on(tile);
        }
    }
    Ok(info)
}

impl Container for MbTiles {
    fn metadata(&self) -> Json {
        let mut connection = locked(&self.connection);
        let Ok(connection) = limited(&mut connection) else { return Json::Null };
        let layers = metadata(connection, "json").and_then(|json| serde_json::from_str(&json).ok());
        let mut all: Map<_, _> = layers.unwrap_or_default();
        for name in ["name", "attribution"] {
            all.extend(metadata(connection, name).map(|value| (name.into(), value.into())));
        }
        all.into()
    }

    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        let TileId { z, x, y } = tile.flipped();
        let query = "SELECT CAST(tile_data AS BLOB) FROM tiles \
                     WHERE zoom_level = ?1 AND tile_column = ?2 AND tile_row = ?3";
        // A tile whose data is NULL exists, and is empty.
        let data = |row: &rusqlite::Row| row.get(0).map(Option::unwrap_or_default);
        let mut connection = locked(&self.connection);
        limited(&mut connection)
            .and_then(|connection| connection.prepare_cached(query))
            .and_then(|mut statement| statement.query_row((z, x, y), data).optional())
            .map_err(|error| SourceError::new(self.path.display(), cause(error)))
    }
}
