//! The bytes of a PMTiles header and directory.

use std::ops::Range;

use crate::geo::{Bounds, LonLat, TileId};
use crate::source::protobuf::Wire;
use crate::source::{Compression, Content, SourceInfo};

pub(in crate::source) const HEADER_BYTES: usize = 127;
/// The header and the root directory lie within this many bytes.
pub(in crate::source) const START_BYTES: u64 = 16384;
pub(in crate::source) const MAGIC: &[u8] = b"PMTiles\x03";

/// Where the header gives the offset and length of each section.
pub(super) const ROOT: usize = 8;
pub(super) const METADATA: usize = 24;
pub(super) const LEAVES: usize = 40;
pub(super) const TILES: usize = 56;

#[derive(Clone, Copy, Default)]
pub(in crate::source) struct Entry {
    pub(in crate::source) first_id: u64,
    pub(in crate::source) offset: u64,
    pub(in crate::source) length: u32,
    /// How many consecutive tiles share the bytes; 0 marks a leaf directory.
    pub(in crate::source) run: u32,
}

/// A tile's number in an archive.
pub(in crate::source) fn id_of(tile: TileId) -> u64 {
    let tiles_on_shallower_levels = ((1u64 << (2 * tile.z)) - 1) / 3;
    tiles_on_shallower_levels + tile.hilbert_index()
}

pub(super) struct Header([u8; HEADER_BYTES]);

impl Header {
    pub(super) fn parse(start: &[u8]) -> Option<Self> {
        start.first_chunk().filter(|bytes| bytes.starts_with(MAGIC)).copied().map(Self)
    }

    fn bytes<const N: usize>(&self, at: usize) -> [u8; N] {
        std::array::from_fn(|i| self.0[at + i])
    }

    pub(super) fn section(&self, at: usize) -> Range<u64> {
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

    /// That of the directories and the metadata.
    pub(super) fn internal_compression(&self) -> Option<Compression> {
        self.compression(97)
    }

    /// The name of the tiles' format, if it is one that Hairpin does not decode.
    pub(super) fn foreign_format(&self) -> Option<&'static str> {
        match self.0[99] {
            5 => Some("AVIF"),
            6 => Some("MLT"),
            _ => None,
        }
    }

    pub(super) fn info(&self) -> SourceInfo {
        SourceInfo {
            content: match self.0[99] {
                1 => Some(Content::Vector),
                2..=4 => Some(Content::Images),
                _ => None,
            },
            compression: self.compression(98),
            bounds: Bounds::from_degrees([102, 106, 110, 114].map(|at| self.degrees(at))),
            center: Some((LonLat::new(self.degrees(119), self.degrees(123)), self.0[118].into())),
            ..SourceInfo::with_zooms(self.0[100], self.0[101])
        }
    }
}

/// A count, then four columns of varints: id steps, runs, lengths and offsets.
pub(super) fn parse_directory(bytes: &[u8]) -> Option<Vec<Entry>> {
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
    Some(entries)
}
