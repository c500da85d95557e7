//! The tiles of all views: requested, loaded, or known to be missing.
//!
//! Views *hold* the tiles that they want or draw. A request is cancelled when nobody holds its
//! tile any more. Other tiles that nobody holds stay, until the byte budget evicts those that were
//! let go longest ago.

use foldhash::HashMap;

use crate::pipeline::{Outcome, Pipeline, Ticket, TileKey};
use crate::source::SourceInfo;
use crate::stage::{Chunk, Heights};

/// What an entry costs apart from its data, so that missing tiles cannot pile up for free.
const ENTRY_BYTES: usize = 256;

/// Names one loaded tile's data on the GPU. No two tiles ever have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(u64);

#[derive(Debug)]
pub(super) enum Data {
    /// The chunks of each mesh, and their buffer until it has been uploaded.
    Meshes(Vec<Vec<Chunk>>, Vec<u8>),
    Heights(Heights),
}

#[derive(Debug)]
pub(super) struct Tile {
    pub(super) handle: Handle,
    pub(super) data: Data,
    /// How many bytes have yet to reach the GPU.
    unsent: usize,
}

#[derive(Debug)]
enum State {
    Requested(Ticket),
    Loaded(Tile),
    /// Absent or damaged.
    Missing,
}

#[derive(Debug)]
struct Entry {
    state: State,
    bytes: usize,
    holders: u32,
    priority: f32,
    released_at: u64,
}

/// What can be drawn of a tile now.
pub(super) enum Lookup<'a> {
    Ready(&'a Tile),
    /// It is on its way, or will be once it is held.
    Pending,
    Missing,
}

/// A part of a tile's data, on its way to the GPU. Parts come in order.
pub struct Upload<'a> {
    /// The tile.
    pub handle: Handle,
    /// All of its data.
    pub bytes: &'a [u8],
    /// The part to copy now.
    pub part: std::ops::Range<usize>,
    /// For heights, the number of samples a side.
    pub image_size: Option<u32>,
}

/// How many tiles have ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct TileCounts {
    /// Tiles with something to draw.
    pub loaded: u64,
    /// Tiles that exist and have nothing for this scene. They draw nothing.
    pub empty: u64,
    /// Tiles that their source does not have. Their parent is drawn instead.
    pub absent: u64,
    /// Tiles that cannot be read. Each gives a warning, and its parent is drawn instead.
    pub damaged: u64,
    /// Requests that were dropped because the tile left the view first.
    pub cancelled: u64,
    /// Tiles that were dropped to stay within the cache's budget.
    pub evicted: u64,
    /// Broken features that were left out of otherwise sound tiles.
    pub dropped_features: u64,
}

/// The tile cache.
#[derive(Debug, Default)]
pub struct Cache {
    /// What each source says about itself, once it is open.
    pub sources: Vec<Option<SourceInfo>>,
    /// How tiles have ended so far.
    pub counts: TileCounts,
    entries: HashMap<TileKey, Entry>,
    bytes: usize,
    finishes: u64,
    releases: u64,
}

impl Cache {
    /// An empty cache for this many sources.
    pub fn new(sources: usize) -> Self {
        Self { sources: vec![None; sources], ..Self::default() }
    }

    /// The size of all tiles, wherever their data lies.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn lookup(&self, key: TileKey) -> Lookup<'_> {
        match self.entries.get(&key).map(|entry| &entry.state) {
            Some(State::Loaded(tile)) if tile.unsent == 0 => Lookup::Ready(tile),
            Some(State::Missing) => Lookup::Missing,
            _ => Lookup::Pending,
        }
    }

    /// Holds tiles, and requests those that are new. The lowest priority loads first.
    pub(super) fn hold(&mut self, tiles: &[(TileKey, f32)], pipeline: &mut Pipeline) {
        for &(key, priority) in tiles {
            let entry = self.entries.entry(key).or_insert_with(|| {
                let state = State::Requested(pipeline.request(key, priority));
                Entry { state, bytes: 0, holders: 0, priority, released_at: 0 }
            });
            entry.holders += 1;
            entry.priority = priority;
            if let State::Requested(ticket) = &entry.state {
                ticket.set_priority(priority);
            }
        }
        pipeline.flush();
    }

    /// Undoes one [`Cache::hold`].
    pub(super) fn release(&mut self, tiles: &[(TileKey, f32)]) {
        self.releases += 1;
        for (key, _) in tiles {
            let Some(entry) = self.entries.get_mut(key) else { continue };
            entry.holders -= 1;
            entry.released_at = self.releases;
            if entry.holders == 0 && matches!(entry.state, State::Requested(_)) {
                self.entries.remove(key);
                self.counts.cancelled += 1;
            }
        }
    }

    /// Takes a finished tile. Returns false if it was cancelled on its way here.
    pub fn finish(&mut self, key: TileKey, outcome: Outcome) -> bool {
        let entry = self.entries.get_mut(&key);
        let Some(entry) = entry.filter(|entry| matches!(entry.state, State::Requested(_))) else {
            return false;
        };
        self.finishes += 1;
        let (counts, handle) = (&mut self.counts, Handle(self.finishes));
        let loaded = |data, unsent| State::Loaded(Tile { handle, data, unsent });
        let (count, state, bytes) = match outcome {
            Outcome::Meshes { meshes, dropped_features } => {
                counts.dropped_features += u64::from(dropped_features);
                let size = meshes.buffer.len();
                let table: usize =
                    meshes.meshes.iter().map(|chunks| size_of_val(&chunks[..])).sum();
                let count = if size == 0 { &mut counts.empty } else { &mut counts.loaded };
                (count, loaded(Data::Meshes(meshes.meshes, meshes.buffer), size), size + table)
            }
            Outcome::Heights(heights) => {
                // The heights stay here too, for the camera and the cover.
                let size = size_of_val(&heights.samples[..]);
                (&mut counts.loaded, loaded(Data::Heights(heights), size), 2 * size)
            }
            Outcome::Absent => (&mut counts.absent, State::Missing, 0),
            Outcome::Damaged(_) => (&mut counts.damaged, State::Missing, 0),
        };
        *count += 1;
        (entry.state, entry.bytes) = (state, bytes + ENTRY_BYTES);
        self.bytes += entry.bytes;
        true
    }

    /// Whether a held tile is waiting for [`Cache::upload`].
    pub fn has_uploads(&self) -> bool {
        self.entries.values().any(Entry::awaits_upload)
    }

    /// Passes at most `budget` bytes of held tiles to `copy`, nearest first, and returns how many.
    pub fn upload<E>(
        &mut self,
        budget: usize,
        mut copy: impl FnMut(Upload<'_>) -> Result<(), E>,
    ) -> Result<usize, E> {
        let mut waiting: Vec<_> = self.entries.values_mut().filter(|e| e.awaits_upload()).collect();
        waiting.sort_by(|a, b| a.priority.total_cmp(&b.priority));
        let mut left = budget;
        for entry in waiting {
            let State::Loaded(tile) = &mut entry.state else { continue };
            if left == 0 {
                break;
            }
            let (bytes, image_size) = match &tile.data {
                Data::Meshes(_, buffer) => (&buffer[..], None),
                Data::Heights(grid) => (bytemuck::cast_slice(&grid.samples), Some(grid.cells + 1)),
            };
            let (start, count) = (bytes.len() - tile.unsent, tile.unsent.min(left));
            copy(Upload { handle: tile.handle, bytes, part: start..start + count, image_size })?;
            left -= count;
            tile.unsent -= count;
            if let (0, Data::Meshes(_, buffer)) = (tile.unsent, &mut tile.data) {
                *buffer = Vec::new();
            }
        }
        Ok(budget - left)
    }

    /// Drops tiles that nobody holds until `budget` is kept, and tells `free` of each.
    pub fn evict(&mut self, budget: usize, mut free: impl FnMut(Handle)) {
        if self.bytes <= budget {
            return;
        }
        let idle = self.entries.iter().filter(|(_, entry)| entry.holders == 0);
        let mut idle: Vec<_> = idle.map(|(&key, entry)| (entry.released_at, key)).collect();
        idle.sort_unstable();
        for (_, key) in idle {
            if self.bytes <= budget {
                break;
            }
            let Some(entry) = self.entries.remove(&key) else { continue };
            self.bytes -= entry.bytes;
            if let State::Loaded(tile) = entry.state {
                self.counts.evicted += 1;
                free(tile.handle);
            }
        }
    }
}

impl Entry {
    fn awaits_upload(&self) -> bool {
        self.holders > 0 && matches!(&self.state, State::Loaded(tile) if tile.unsent > 0)
    }
}
