//! PMTiles version 3, from a file or by range requests.
//!
//! The `pmtiles` crate inflates directories without a limit, so a small archive could exhaust
//! memory. This reader caps them, and reads by position so that a replaced file cannot raise
//! SIGBUS as a mapped one would.

pub(super) mod format;
mod medium;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use tokio::sync::OnceCell;

use self::format::{Entry, Header, LEAVES, METADATA, ROOT, TILES, id_of, parse_directory};
use self::medium::{Medium, has_changed};
use super::net::{Link, Role};
use super::{Compression, MAX_TILE_BYTES, Priority, SourceError, SourceInfo, blocking, locked};
use crate::geo::TileId;
use crate::scene::Address;

/// The root, and the three levels of leaves that the format's own readers follow.
const MAX_DIRECTORY_DEPTH: usize = 4;
/// Inflated. It has room for a million entries.
const MAX_DIRECTORY_BYTES: usize = 4 << 20;
/// How many entries of directories stay in memory, at 24 bytes each.
const CACHED_ENTRIES: usize = 1 << 17;

/// Filled by the first tile that needs it, for which the others wait.
type Directory = Arc<OnceCell<Vec<Entry>>>;

pub(super) struct PmTiles {
    link: Link,
    role: Role,
    /// Replaced when a server turns out to have a new one.
    edition: Mutex<Arc<Edition>>,
}

/// One version of an archive. Offsets from one mean nothing in another.
struct Edition {
    medium: Medium,
    header: Header,
    compression: Compression,
    /// By offset, the most recently used last.
    directories: Mutex<VecDeque<(u64, Directory)>>,
}

impl PmTiles {
    pub(super) async fn open(
        address: &Address,
        link: Link,
        role: Role,
    ) -> Result<(Self, SourceInfo), SourceError> {
        let edition = Edition::open(address, &link, false).await?;
        let info = edition.header.info();
        Ok((Self { link, role, edition: Arc::new(edition).into() }, info))
    }

    pub(super) fn is_remote(&self) -> bool {
        locked(&self.edition).medium.address.is_remote()
    }

    pub(super) async fn read(
        &self,
        tile: TileId,
        priority: &Priority,
    ) -> Result<Option<Bytes>, SourceError> {
        self.of_newest(|edition| async move { edition.read(tile, self.role, priority).await }).await
    }

    pub(super) async fn metadata(&self) -> Result<serde_json::Value, SourceError> {
        self.of_newest(|edition| async move {
            let parse = |json: &[u8]| Some(serde_json::from_slice(json).unwrap_or_default());
            match edition.header.section(METADATA) {
                range if range.is_empty() => Ok(serde_json::Value::Null),
                range => edition.parse("its metadata", range, MAX_TILE_BYTES, parse).await,
            }
        })
        .await
    }

    async fn of_newest<T, F: Future<Output = Result<T, SourceError>>>(
        &self,
        read: impl Fn(Arc<Edition>) -> F,
    ) -> Result<T, SourceError> {
        let edition = locked(&self.edition).clone();
        match read(edition.clone()).await {
            Err(error) if has_changed(&error) => {}
            outcome => return outcome,
        }
        if Arc::ptr_eq(&edition, &locked(&self.edition)) {
            // It may be only half uploaded, which is no fault of this tile.
            let newer = Edition::open(&edition.medium.address, &self.link, true).await;
            *locked(&self.edition) = newer.map_err(SourceError::refused)?.into();
        }
        let newest = locked(&self.edition).clone();
        read(newest).await
    }
}

impl Edition {
    async fn open(address: &Address, link: &Link, must_reload: bool) -> Result<Self, SourceError> {
        let medium = Medium::open(address.clone(), link, must_reload).await?;
        let header = Header::parse(&medium.start);
        let header = header.ok_or_else(|| medium.error("not a PMTiles archive of version 3"))?;
        if let Some(format) = header.foreign_format() {
            return Err(
                medium.error(format!("it holds {format} tiles, which Hairpin cannot decode"))
            );
        }
        let sections = [ROOT, LEAVES, TILES].map(|at| header.section(at));
        let ends = sections.iter().filter(|section| !section.is_empty()).map(|section| section.end);
        if let Some(end) = ends.max().filter(|&end| end > medium.size) {
            let size = medium.size;
            return Err(
                medium.error(format!("the archive is cut off: it has {size} of {end} bytes"))
            );
        }
        let unknown = || medium.error("its directories have an unknown compression");
        let compression = header.internal_compression().ok_or_else(unknown)?;
        let edition = Self { medium, header, compression, directories: Mutex::default() };
        edition.find(edition.header.section(ROOT), 0).await?;
        Ok(edition)
    }

    async fn read(
        &self,
        tile: TileId,
        role: Role,
        priority: &Priority,
    ) -> Result<Option<Bytes>, SourceError> {
        let within = |section, entry: Entry| {
            let start = self.header.section(section).start.saturating_add(entry.offset);
            start..start.saturating_add(entry.length.into())
        };
        let (id, mut directory) = (id_of(tile), self.header.section(ROOT));
        for _ in 0..MAX_DIRECTORY_DEPTH {
            match self.find(directory, id).await? {
                Some(entry) if entry.run == 0 => directory = within(LEAVES, entry),
                Some(entry) if id - entry.first_id < entry.run.into() => {
                    return self.medium.read(within(TILES, entry), role, priority).await.map(Some);
                }
                _ => return Ok(None),
            }
        }
        Err(self.medium.error("its directories nest too deep"))
    }

    /// The last entry of a directory that starts no later than `id`.
    async fn find(&self, directory: Range<u64>, id: u64) -> Result<Option<Entry>, SourceError> {
        let cell = self.directory_at(directory.start);
        let parse = || self.parse("a directory", directory, MAX_DIRECTORY_BYTES, parse_directory);
        let entries = cell.get_or_try_init(parse).await?;
        Ok(entries[..entries.partition_point(|entry| entry.first_id <= id)].last().copied())
    }

    fn directory_at(&self, offset: u64) -> Directory {
        let mut all = locked(&self.directories);
        let index = all.iter().rposition(|(known, _)| *known == offset);
        let directory = index.and_then(|index| all.remove(index)).unwrap_or_else(|| {
            let size = |(_, directory): &(u64, Directory)| directory.get().map_or(0, Vec::len) + 64;
            let mut held: usize = all.iter().map(size).sum();
            while held > CACHED_ENTRIES
                && let Some(oldest) = all.pop_front()
            {
                held = held.saturating_sub(size(&oldest));
            }
            (offset, Directory::default())
        });
        all.push_back(directory.clone());
        directory.1
    }

    async fn parse<T: Send + 'static>(
        &self,
        what: &'static str,
        range: Range<u64>,
        max_bytes: usize,
        parse: fn(&[u8]) -> Option<T>,
    ) -> Result<T, SourceError> {
        let stored = self.medium.read(range, Role::Document, &Priority::default()).await?;
        let compression = self.compression;
        let parsed = blocking(move || {
            Ok(compression.inflate_up_to(max_bytes, &stored, &mut Vec::new()).map(parse))
        });
        let unreadable = |error| self.medium.error(format!("{what} cannot be read: {error}"));
        let parsed = parsed.await?.map_err(unreadable)?;
        parsed.ok_or_else(|| self.medium.error(format!("{what} is damaged")))
    }
}
