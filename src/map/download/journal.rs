//! The tiles that have come so far, in a file that a later run carries on from.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, Row};

use crate::geo::TileId;
use crate::map::Error;
use crate::source::write::Tile;

const NAME: &str = "download.journal";
/// A kill or a power cut loses at most the last few commits, and a second download fails to start.
const SCHEMA: &str = "
    PRAGMA busy_timeout = 0;
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, done INTEGER);
    CREATE TABLE IF NOT EXISTS tiles (job INTEGER, z INTEGER, x INTEGER, y INTEGER, bytes BLOB);";

/// A job's tiles always come in the same order, so a count says which of them are done.
pub(super) struct Journal {
    path: PathBuf,
    connection: Connection,
}

fn failure(path: &Path, error: rusqlite::Error) -> Error {
    let cause = match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::DatabaseBusy) => "another download is using it".into(),
        _ => error.to_string(),
    };
    Error::Write { path: path.into(), cause: io::Error::other(cause) }
}

impl Journal {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(NAME);
        let connection =
            Connection::open(&path).and_then(|it| it.execute_batch(SCHEMA).map(|()| it));
        Ok(Self { connection: connection.map_err(|error| failure(&path, error))?, path })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        work(&self.connection).map_err(|error| failure(&self.path, error))
    }

    /// How many of a job's tiles are done, be they kept or absent.
    pub(super) fn done(&self, job: i64) -> Result<u32, Error> {
        let query = "SELECT done FROM jobs WHERE id = ?";
        self.with(|it| {
            it.query_row(query, [job], |row| row.get(0)).optional().map(Option::unwrap_or_default)
        })
    }

    pub(super) fn is_empty(&self, job: i64) -> Result<bool, Error> {
        self.with(|it| Ok(!it.prepare("SELECT 1 FROM tiles WHERE job = ?")?.exists([job])?))
    }

    /// Notes a job's next tile. It only lasts once it has been committed.
    pub(super) fn add(&self, job: i64, tile: TileId, bytes: Option<&[u8]>) -> Result<(), Error> {
        let count = "INSERT INTO jobs VALUES (?, 1) ON CONFLICT DO UPDATE SET done = done + 1";
        self.with(|it| {
            if let Some(bytes) = bytes {
                let row = (job, tile.z, tile.x, tile.y, bytes);
                it.prepare_cached("INSERT INTO tiles VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
            }
            it.prepare_cached(count)?.execute([job]).map(drop)
        })
    }

    /// Has the next run ask again for all tiles of a job that has kept none.
    pub(super) fn restart(&self, job: i64) -> Result<(), Error> {
        self.with(|it| it.execute("DELETE FROM jobs WHERE id = ?", [job]))?;
        self.commit()
    }

    pub(super) fn commit(&self) -> Result<(), Error> {
        self.with(|it| it.execute_batch("COMMIT; BEGIN"))
    }

    /// Lends out a job's tiles, in the order in which they came.
    pub(super) fn replay(
        &self,
        job: i64,
        read: impl FnOnce(&mut dyn Iterator<Item = io::Result<Tile>>) -> io::Result<()>,
    ) -> io::Result<()> {
        let query = "SELECT z, x, y, bytes FROM tiles WHERE job = ? ORDER BY rowid";
        let tile =
            |row: &Row| Ok((TileId::new(row.get(0)?, row.get(1)?, row.get(2)?), row.get(3)?));
        let mut statement = self.connection.prepare(query).map_err(io::Error::other)?;
        let rows = statement.query_map([job], tile).map_err(io::Error::other)?;
        read(&mut rows.map(|row| row.map_err(io::Error::other)))
    }

    pub(super) fn remove(self) -> Result<(), Error> {
        drop(self.connection);
        std::fs::remove_file(&self.path).map_err(|cause| Error::Write { path: self.path, cause })
    }
}
