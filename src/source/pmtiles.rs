//! PMTiles version 3.
//!
//! The `pmtiles` crate inflates directories without a limit, so a small archive could exhaust
//! memory. This reader caps them, and reads by position so that a replaced file cannot raise
//! SIGBUS as a mapped one would.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::protobuf::Wire;
use super::{Compression, Container, Content, MAX_TILE_BYTES, SourceError, SourceInfo};
use crate::geo::{Bounds, LonLat, TileId};

const HEADER_BYTES: usize = 127;
/// The root, and the three levels of leaves that the format's own readers follow.
const MAX_DIRECTORY_DEPTH: usize = 4;
/// How many entries of leaf directories stay in memory, at 24 bytes each.
const CACHED_ENTRIES: usize = 1 << 17;

#[derive(Clone, Copy, Default)]
struct Entry {
    first_id: u64,
    offset: u64,
    length: u32,
    /// How many consecutive tiles share the bytes; 0 marks a leaf directory.
    run: u32,
}

type Directory = Arc<[Entry]>;

pub(super) struct PmTiles {
    path: PathBuf,
    file: Mutex<File>,
    directory_compression: Compression,
    root: Directory,
    metadata: Range<u64>,
    leaves_at: u64,
    tiles_at: u64,
    /// Leaf directories by offset, the most recently used last.
    leaves: Mutex<VecDeque<(u64, Directory)>>,
}

struct Header([u8; HEADER_BYTES]);

impl Header {
    fn bytes<const N: usize>(&self, at: usize) -> [u8; N] {
        std::array::from_fn(|i| self.0[at + i])
    }

    fn section(&self, at: usize) -> Range<u64> {
        let [start, length] = [at, at + 8].map(|at| u64::from_le_bytes(self.bytes(at)));
        start..start.saturating_add(length)
    }

    fn degrees(&self, at: usize) -> f64 {
        f64::from(i32::from_le_bytes(self.bytes(at))) / 1e7
    }

    fn compression(&self, at: usize) -> Option<Compression> {
        let known = [Compression::None, Compression::Gzip, Compression::Brotli, Compression::Zstd];
        known.get(usize::from(self.0[at]).checked_sub(1)?).copied()
    }

    fn info(&self) -> SourceInfo {
        SourceInfo {
            content: match self.0[99] {
                1 => Some(Content::Vector),
                2..=5 => Some(Content::Images),
                _ => None,
            },
            compression: self.compression(98),
            bounds: Bounds::from_degrees([102, 106, 110, 114].map(|at| self.degrees(at))),
            center: Some((LonLat::new(self.degrees(119), self.degrees(123)), self.0[118].into())),
            ..SourceInfo::with_zooms(self.0[100], self.0[101])
        }
    }
}

impl PmTiles {
    pub(super) fn open(path: &Path) -> Result<(Self, SourceInfo), SourceError> {
        let fail = |cause: &dyn std::fmt::Display| SourceError::new(path.display(), cause);
        let mut file = File::open(path).map_err(|error| fail(&error))?;
        let size = file.metadata().map_err(|error| fail(&error))?.len();
        let mut header = Header([0; HEADER_BYTES]);
        if file.read_exact(&mut header.0).is_err() || !header.0.starts_with(b"PMTiles\x03") {
            return Err(fail(&"not a PMTiles archive of version 3"));
        }
        let [root, leaves, tiles] = [8, 40, 56].map(|at| header.section(at));
        let end = [&root, &leaves, &tiles].into_iter().filter(|s| !s.is_empty()).map(|s| s.end);
        if let Some(end) = end.max().filter(|&end| end > size) {
            return Err(fail(&format!("the archive is cut off: it has {size} of {end} bytes")));
        }
        let mut archive = Self {
            path: path.into(),
            file: file.into(),
            directory_compression: header
                .compression(97)
                .ok_or_else(|| fail(&"its directories have an unknown compression"))?,
            root: Directory::default(),
            metadata: header.section(24),
            leaves_at: leaves.start,
            tiles_at: tiles.start,
            leaves: Mutex::default(),
        };
        archive.root = archive.read_directory(root.start, root.end - root.start)?;
        Ok((archive, header.info()))
    }

    fn error(&self, cause: impl ToString) -> SourceError {
        SourceError::new(self.path.display(), cause)
    }

    fn read_at(&self, offset: u64, length: u64) -> Result<Vec<u8>, SourceError> {
        if length > MAX_TILE_BYTES as u64 {
            return Err(self.error(format!("an entry of {length} bytes is too large")));
        }
        let mut bytes = vec![0; length as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(|error| self.error(error))
    }

    fn read_directory(&self, offset: u64, length: u64) -> Result<Directory, SourceError> {
        let (stored, mut scratch) = (self.read_at(offset, length)?, Vec::new());
        let plain = (self.directory_compression.inflate(&stored, &mut scratch))
            .map_err(|error| self.error(format!("a directory cannot be read: {error}")))?;
        parse_directory(plain).ok_or_else(|| self.error("a directory is damaged"))
    }

    fn leaf(&self, entry: Entry) -> Result<Directory, SourceError> {
        let mut leaves = self.leaves.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = leaves.iter().rposition(|(offset, _)| *offset == entry.offset);
        let leaf = match cached.and_then(|index| leaves.remove(index)) {
            Some((_, leaf)) => leaf,
            None => {
                let offset = self.leaves_at.saturating_add(entry.offset);
                let leaf = self.read_directory(offset, entry.length.into())?;
                let mut held: usize = leaves.iter().map(|(_, leaf)| leaf.len()).sum();
                while held + leaf.len() > CACHED_ENTRIES
                    && let Some((_, oldest)) = leaves.pop_front()
                {
                    held -= oldest.len();
                }
                leaf
            }
        };
        leaves.push_back((entry.offset, leaf.clone()));
        Ok(leaf)
    }
}

impl Container for PmTiles {
    fn metadata(&self) -> serde_json::Value {
        let stored = self.read_at(self.metadata.start, self.metadata.end - self.metadata.start);
        let (stored, mut scratch) = (stored.unwrap_or_default(), Vec::new());
        let json = self.directory_compression.inflate(&stored, &mut scratch).unwrap_or_default();
        serde_json::from_slice(json).unwrap_or_default()
    }

    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        let tiles_on_shallower_levels = ((1u64 << (2 * tile.z)) - 1) / 3;
        let id = tiles_on_shallower_levels + tile.hilbert_index();
        let mut directory = self.root.clone();
        for _ in 0..MAX_DIRECTORY_DEPTH {
            let not_after = &directory[..directory.partition_point(|entry| entry.first_id <= id)];
            match not_after.last().copied() {
                Some(entry) if entry.run == 0 => directory = self.leaf(entry)?,
                Some(entry) if id - entry.first_id < entry.run.into() => {
                    let offset = self.tiles_at.saturating_add(entry.offset);
                    return self.read_at(offset, entry.length.into()).map(Some);
                }
                _ => return Ok(None),
            }
        }
        Err(self.error("its directories nest too deep"))
    }
}

/// A count, then four columns of varints: id steps, runs, lengths and offsets.
fn parse_directory(bytes: &[u8]) -> Option<Directory> {
    let mut wire = Wire::new(bytes);
    let mut next = || wire.varint().ok();
    let count = usize::try_from(next()?).ok().filter(|&count| count <= bytes.len() / 4)?;
    let mut entries = vec![Entry::default(); count];
    let mut id = 0u64;
    for entry in &mut entries {
        id = id.checked_add(next()?)?;
        entry.first_id = id;
    }
    for entry in &mut entries {
        entry.run = next()?.try_into().ok()?;
    }
    for entry in &mut entries {
        entry.length = next()?.try_into().ok()?;
    }
    // An offset is stored plus one, and 0 means "straight after the previous entry".
    let mut previous_end = None;
    for entry in &mut entries {
        entry.offset = next()?.checked_sub(1).or(previous_end)?;
        previous_end = entry.offset.checked_add(entry.length.into());
    }
    Some(entries.into())
}
