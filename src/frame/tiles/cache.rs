//! The tiles of all views: requested, loaded, or known to be missing.
//!
//! Views *hold* the tiles that they want or draw. A request is cancelled when nobody holds its
//! tile any more. Other tiles that nobody holds stay, until the byte budget evicts those that were
//! let go longest ago.

use std::sync::Arc;

use foldhash::HashMap;

use super::feeds::Feeds;
use crate::frame::Program;
use crate::pipeline::{Outcome, Pipeline, Ticket, TileKey};
use crate::source::{Delay, Network, SourceError, TileSource};
use crate::stage::{Heights, Mesh, Recipe, TileImage};

/// What an entry costs apart from its data, so that missing tiles cannot pile up for free.
const ENTRY_BYTES: usize = 256;
/// The mip levels of an image. Coarser tiles take over before a picture shrinks further.
const IMAGE_LEVELS: u32 = 3;

/// Names one loaded tile's data on the GPU. No two tiles ever have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(u64);

pub(super) enum Data {
    /// Meshes, and the recipe that they were made by.
    Meshes(Vec<Mesh>, Arc<Recipe>),
    Heights(Arc<Heights>),
    Image,
    /// The tile is absent or damaged.
    Missing,
}

pub(super) struct Tile {
    pub(super) handle: Handle,
    pub(super) data: Data,
    /// The version of the supply that it came from.
    pub(super) version: u64,
    bytes: usize,
}

enum Coming {
    Requested { ticket: Ticket, version: u64, recipe: Arc<Recipe> },
    Uploading { tile: Tile, buffer: Vec<u8>, form: UploadForm, sent: usize },
}

/// A tile can have both: after a change to the scene, the old one shows until the new one is there.
#[derive(Default)]
struct Entry {
    ready: Option<Tile>,
    coming: Option<Coming>,
    holders: u32,
    priority: f32,
    released_at: u64,
}

impl Entry {
    fn tiles(&self) -> impl Iterator<Item = &Tile> {
        let uploading =
            if let Some(Coming::Uploading { tile, .. }) = &self.coming { Some(tile) } else { None };
        self.ready.iter().chain(uploading)
    }

    fn ticket(&self) -> Option<&Ticket> {
        if let Some(Coming::Requested { ticket, .. }) = &self.coming { Some(ticket) } else { None }
    }

    fn awaits_upload(&self) -> bool {
        self.holders > 0 && matches!(self.coming, Some(Coming::Uploading { .. }))
    }
}

/// A part of a tile's data, on its way to the GPU. Parts come in order.
pub struct Upload<'a> {
    /// The tile.
    pub handle: Handle,
    /// All of its data.
    pub bytes: &'a [u8],
    /// The part to copy now.
    pub part: std::ops::Range<usize>,
    /// What the data is.
    pub form: UploadForm,
}

/// What a tile's data is to the GPU.
#[derive(Clone, Copy)]
pub enum UploadForm {
    /// A table of paint, and then meshes.
    Meshes {
        /// The size of the table.
        table_bytes: usize,
    },
    /// RGBA texels.
    Image {
        /// The width and height.
        size_px: [u32; 2],
        /// How many mip levels to make.
        levels: u32,
    },
}

/// How many tiles have ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct TileCounts {
    /// Tiles with something to draw.
    pub loaded: u64,
    /// Tiles that exist and have nothing for this scene. They draw nothing.
    pub empty: u64,
    /// Tiles that their source does not have. Their parent is drawn instead, if the source says so.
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
pub struct Cache {
    /// The sources.
    pub feeds: Feeds,
    /// How tiles have ended so far.
    pub counts: TileCounts,
    entries: HashMap<TileKey, Entry>,
    bytes: usize,
    /// Tiles that have been replaced, and are still on the GPU.
    replaced: Vec<Handle>,
    /// Whether any tile may be from an earlier scene.
    may_be_stale: bool,
    finishes: u64,
    releases: u64,
}

impl Cache {
    /// An empty cache, whose sources use this network.
    pub fn new(network: Network) -> Self {
        Self {
            feeds: Feeds::new(network),
            counts: TileCounts::default(),
            entries: HashMap::default(),
            bytes: 0,
            replaced: Vec::new(),
            may_be_stale: false,
            finishes: 0,
            releases: 0,
        }
    }

    /// The size of all tiles, wherever their data lies.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes the sources of a new scene.
    pub fn follow(&mut self, program: &Program, pipeline: &Pipeline) {
        self.feeds.set(&program.feeds, pipeline);
        self.may_be_stale = true;
    }

    /// Takes a source that the pipeline has opened.
    pub fn opened(
        &mut self,
        number: u64,
        outcome: Result<TileSource, SourceError>,
        pipeline: &Pipeline,
    ) {
        self.feeds.opened(number, outcome, pipeline);
        self.may_be_stale = true;
    }

    pub(super) fn ready(&self, key: TileKey) -> Option<&Tile> {
        self.entries.get(&key)?.ready.as_ref()
    }

    /// Whether a tile has failed for a reason that may pass, and is being tried again.
    pub(super) fn is_delayed(&self, key: TileKey) -> bool {
        self.entries.get(&key).and_then(Entry::ticket).is_some_and(Ticket::is_delayed)
    }

    /// Of the sources and held tiles that are being tried again, the one with the longest to wait.
    pub fn longest_delay(&self) -> Option<Delay> {
        let of_tiles = self.entries.values().filter_map(|entry| entry.ticket()?.delay());
        self.feeds.delays().chain(of_tiles).max_by_key(|delay| delay.until)
    }

    /// Holds tiles, and requests those that are new or out of date. The lowest priority goes first.
    pub(in crate::frame) fn hold(&mut self, tiles: &[(TileKey, f32)], pipeline: &mut Pipeline) {
        for &(key, priority) in tiles {
            let entry = self.entries.entry(key).or_default();
            (entry.holders, entry.priority) = (entry.holders + 1, priority);
            // A request for an earlier scene that keeps failing would never make way.
            entry.coming.take_if(|coming| {
                matches!(coming, Coming::Requested { ticket, version, .. }
                    if !self.feeds.is_current(key.source, *version) && ticket.is_delayed())
            });
            match (&entry.coming, self.feeds.supply(key.source)) {
                // One for an earlier scene is left to finish, or constant change would starve it.
                (Some(Coming::Requested { ticket, .. }), _) => ticket.set_priority(priority),
                (None, Some(supply))
                    if entry.ready.as_ref().is_none_or(|tile| tile.version != supply.version) =>
                {
                    let (ticket, recipe) =
                        (pipeline.request(key, supply, priority), supply.work.recipe());
                    let recipe = recipe.cloned().unwrap_or_default();
                    entry.coming =
                        Some(Coming::Requested { ticket, version: supply.version, recipe });
                }
                _ => {}
            }
        }
        pipeline.flush();
    }

    /// Undoes one [`Cache::hold`].
    pub(in crate::frame) fn release(&mut self, tiles: &[(TileKey, f32)]) {
        self.releases += 1;
        for (key, _) in tiles {
            let Some(entry) = self.entries.get_mut(key) else { continue };
            (entry.holders, entry.released_at) = (entry.holders - 1, self.releases);
            if entry.holders == 0 {
                let cancelled =
                    entry.coming.take_if(|coming| matches!(coming, Coming::Requested { .. }));
                self.counts.cancelled += u64::from(cancelled.is_some());
                if entry.tiles().next().is_none() {
                    self.entries.remove(key);
                }
            }
        }
    }

    /// Takes a finished tile. Returns false if it was cancelled on its way here.
    pub fn finish(&mut self, key: TileKey, version: u64, outcome: Outcome) -> bool {
        let Some(entry) = self.entries.get_mut(&key) else { return false };
        let is_awaited = |coming: &mut Coming| matches!(*coming, Coming::Requested { version: asked, .. } if asked == version);
        let Some(Coming::Requested { recipe, .. }) = entry.coming.take_if(is_awaited) else {
            return false;
        };
        let counts = &mut self.counts;
        let mut form = UploadForm::Meshes { table_bytes: 0 };
        let (count, data, buffer, kept_bytes) = match outcome {
            Outcome::Meshes { meshes, dropped_features } => {
                form = UploadForm::Meshes { table_bytes: meshes.table_bytes };
                counts.dropped_features += u64::from(dropped_features);
                let table = meshes
                    .meshes
                    .iter()
                    .map(|mesh| {
                        size_of_val(mesh)
                            + size_of_val(&mesh.chunks[..])
                            + mesh.labels.as_ref().map_or(0, |labels| labels.bytes())
                    })
                    .sum();
                let count = if meshes.buffer.is_empty()
                    && meshes.meshes.iter().all(|mesh| mesh.labels.is_none())
                {
                    &mut counts.empty
                } else {
                    &mut counts.loaded
                };
                (count, Data::Meshes(meshes.meshes, recipe), meshes.buffer, table)
            }
            Outcome::Terrain(tile) => {
                form = UploadForm::Image { size_px: [tile.heights.cells + 1; 2], levels: 1 };
                let kept_bytes = size_of_val(&tile.heights.samples[..]);
                (
                    &mut counts.loaded,
                    Data::Heights(tile.heights.into()),
                    tile.texels.into_flattened(),
                    kept_bytes,
                )
            }
            Outcome::Image(TileImage { size_px, texels }) => {
                form = UploadForm::Image {
                    size_px,
                    levels: IMAGE_LEVELS.min(size_px[0].max(size_px[1]).ilog2() + 1),
                };
                (&mut counts.loaded, Data::Image, texels.into_flattened(), 0)
            }
            Outcome::Absent
                if self.feeds.info(key.source).is_some_and(|info| !info.fills_from_parent) =>
            {
                (&mut counts.absent, Data::Meshes(Vec::new(), recipe), Vec::new(), 0)
            }
            Outcome::Absent => (&mut counts.absent, Data::Missing, Vec::new(), 0),
            Outcome::Damaged(_) => (&mut counts.damaged, Data::Missing, Vec::new(), 0),
        };
        *count += 1;
        self.finishes += 1;
        let tile = Tile {
            handle: Handle(self.finishes),
            data,
            version,
            bytes: buffer.len() + kept_bytes + ENTRY_BYTES,
        };
        self.bytes += tile.bytes;
        if buffer.is_empty() {
            replace(&mut entry.ready, tile, &mut self.bytes, &mut self.replaced);
        } else {
            entry.coming = Some(Coming::Uploading { tile, buffer, form, sent: 0 });
        }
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
        let mut waiting: Vec<_> =
            self.entries.values_mut().filter(|entry| entry.awaits_upload()).collect();
        waiting.sort_by(|a, b| a.priority.total_cmp(&b.priority));
        let mut left = budget;
        for entry in waiting {
            let (1.., Some(Coming::Uploading { tile, buffer, form, sent })) =
                (left, &mut entry.coming)
            else {
                break;
            };
            let part = *sent..buffer.len().min(sent.saturating_add(left));
            copy(Upload { handle: tile.handle, bytes: buffer, part: part.clone(), form: *form })?;
            (left, *sent) = (left - part.len(), part.end);
            if *sent == buffer.len()
                && let Some(Coming::Uploading { tile, .. }) = entry.coming.take()
            {
                replace(&mut entry.ready, tile, &mut self.bytes, &mut self.replaced);
            }
        }
        Ok(budget - left)
    }

    /// Of the tiles that nobody holds, drops those of earlier scenes, and others until `budget` is
    /// kept. Tells `free` of each tile that has gone since the last call.
    pub fn evict(&mut self, budget: usize, mut free: impl FnMut(Handle)) {
        self.replaced.drain(..).for_each(&mut free);
        if self.bytes <= budget && !self.may_be_stale {
            return;
        }
        let is_current = |key: &TileKey, entry: &Entry| {
            let asked = if let Some(Coming::Requested { version, .. }) = entry.coming {
                Some(version)
            } else {
                None
            };
            entry
                .tiles()
                .map(|tile| tile.version)
                .chain(asked)
                .all(|version| self.feeds.is_current(key.source, version))
        };
        self.may_be_stale = self.entries.iter().any(|(key, entry)| !is_current(key, entry));
        let idle = self.entries.iter().filter(|(_, entry)| entry.holders == 0);
        let mut idle: Vec<_> =
            idle.map(|(key, entry)| (is_current(key, entry), entry.released_at, *key)).collect();
        idle.sort_unstable();
        for (is_current, _, key) in idle {
            if is_current && self.bytes <= budget {
                break;
            }
            for tile in self.entries.remove(&key).iter().flat_map(Entry::tiles) {
                self.counts.evicted += u64::from(is_current && !matches!(tile.data, Data::Missing));
                self.bytes -= tile.bytes;
                free(tile.handle);
            }
        }
    }
}

fn replace(ready: &mut Option<Tile>, tile: Tile, bytes: &mut usize, replaced: &mut Vec<Handle>) {
    if let Some(old) = ready.replace(tile) {
        *bytes -= old.bytes;
        replaced.push(old.handle);
    }
}
