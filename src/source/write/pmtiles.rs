//! Writes PMTiles version 3: the header and the root, then the tiles, the metadata and the leaves.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use foldhash::HashMap;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::{Description, Format, Tile, gzip};
use crate::geo::TileId;
use crate::source::pmtiles::format::{Entry, HEADER_BYTES, MAGIC, START_BYTES, id_of};
use crate::source::protobuf::put_varint;

/// The tiles that repeat, such as open sea, are small. Only so many of those are remembered.
const MAX_REPEATED_BYTES: usize = 2048;
const MAX_REPEATED_TILES: usize = 8192;
const ENTRIES_PER_LEAF: usize = 4096;
const PLAIN: u8 = 1;
const GZIP: u8 = 2;

/// The tiles that have been written.
#[derive(Default)]
struct Index {
    entries: Vec<Entry>,
    offsets: HashMap<Vec<u8>, u64>,
    bytes: u64,
    tiles: u64,
    distinct_tiles: u64,
}

impl Index {
    fn add(&mut self, (tile, bytes): Tile, file: &mut impl Write) -> io::Result<()> {
        let (first_id, length) = (id_of(tile), bytes.len() as u32);
        let offset = self.offsets.get(&bytes).copied().unwrap_or(self.bytes);
        if offset == self.bytes {
            file.write_all(&bytes)?;
            self.bytes += u64::from(length);
            self.distinct_tiles += 1;
            if bytes.len() <= MAX_REPEATED_BYTES && self.offsets.len() < MAX_REPEATED_TILES {
                self.offsets.insert(bytes, offset);
            }
        }
        self.tiles += 1;
        match self.entries.last_mut() {
            Some(last)
                if last.offset == offset && last.first_id + u64::from(last.run) == first_id =>
            {
                last.run += 1;
            }
            _ => self.entries.push(Entry { first_id, offset, length, run: 1 }),
        }
        Ok(())
    }

    /// The root, and all the leaves that it takes for the root to fit behind the header.
    fn directories(&self) -> (Vec<u8>, Vec<u8>) {
        let (mut root, mut leaves) = (directory(&self.entries), Vec::new());
        let mut per_leaf = ENTRIES_PER_LEAF;
        while HEADER_BYTES + root.len() > START_BYTES as usize {
            leaves.clear();
            let add_leaf = |entries: &[Entry]| {
                let (leaf, offset) = (directory(entries), leaves.len() as u64);
                leaves.extend_from_slice(&leaf);
                Entry { first_id: entries[0].first_id, offset, length: leaf.len() as u32, run: 0 }
            };
            root = directory(&self.entries.chunks(per_leaf).map(add_leaf).collect::<Vec<_>>());
            per_leaf *= 2;
        }
        (root, leaves)
    }
}

pub(super) fn write(
    path: &Path,
    description: &Description,
    format: Format,
    mut tiles: impl Iterator<Item = io::Result<Tile>>,
) -> io::Result<()> {
    let (mut file, mut index) = (BufWriter::new(File::create_new(path)?), Index::default());
    file.write_all(&[0; START_BYTES as usize])?;
    tiles.try_for_each(|tile| index.add(tile?, &mut file))?;
    if index.entries.is_empty() {
        index.add(blank_tile(description)?, &mut file)?;
    }
    let metadata = gzip(&serde_json::to_vec(&description.metadata)?);
    let (root, leaves) = index.directories();
    file.write_all(&metadata)?;
    file.write_all(&leaves)?;

    let [root_bytes, metadata_bytes, leaf_bytes] =
        [&root, &metadata, &leaves].map(|it| it.len() as u64);
    let sections = [
        [HEADER_BYTES as u64, root_bytes],
        [START_BYTES + index.bytes, metadata_bytes],
        [START_BYTES + index.bytes + metadata_bytes, leaf_bytes],
        [START_BYTES, index.bytes],
    ];
    let counts = [index.tiles, index.entries.len() as u64, index.distinct_tiles];
    let Description { is_vector, levels, bounds, center: (center, zoom), .. } = *description;
    let degrees = |degrees: f64| ((degrees * 1e7).round() as i32).to_le_bytes();
    let (is_clustered, tile_compression) = (1, if is_vector { GZIP } else { PLAIN });

    let mut header = MAGIC.to_vec();
    header.extend(sections.into_iter().flatten().chain(counts).flat_map(u64::to_le_bytes));
    header.extend([is_clustered, GZIP, tile_compression, format as u8, levels[0], levels[1]]);
    header.extend(bounds.to_degrees().into_iter().flat_map(degrees));
    header.push(zoom);
    header.extend([center.lon, center.lat].into_iter().flat_map(degrees));
    file.rewind()?;
    file.write_all(&[header, root].concat())?;
    file.flush()
}

/// The format forbids a directory of no entries. So an archive of nothing gets a tile that shows
/// nothing, in the world's far corner, where no reader is likely to ask for it.
fn blank_tile(description: &Description) -> io::Result<Tile> {
    let (tile, mut png) = (TileId::new(description.levels[1], 0, 0), Vec::new());
    if description.is_vector {
        return Ok((tile, gzip(&[])));
    }
    let written = PngEncoder::new(&mut png).write_image(&[0; 16], 2, 2, ExtendedColorType::Rgba8);
    written.map(|()| (tile, png)).map_err(io::Error::other)
}

/// The inverse of the reader's `parse_directory`, gzipped.
fn directory(entries: &[Entry]) -> Vec<u8> {
    let before = || std::iter::once(None).chain(entries.iter().map(Some)).zip(entries);
    let steps = before().map(|(before, entry)| entry.first_id - before.map_or(0, |it| it.first_id));
    let offsets = before().map(|(before, entry)| match before {
        Some(before) if before.offset + u64::from(before.length) == entry.offset => 0,
        _ => entry.offset + 1,
    });
    let runs = entries.iter().map(|entry| entry.run.into());
    let lengths = entries.iter().map(|entry| entry.length.into());
    let mut bytes = Vec::new();
    put_varint(&mut bytes, entries.len() as u64);
    steps.chain(runs).chain(lengths).chain(offsets).for_each(|value| put_varint(&mut bytes, value));
    gzip(&bytes)
}
