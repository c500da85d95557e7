//! The tiles of all views: requested, loaded, or known to be missing.
//!
//! Views *hold* the tiles that they want or draw. A request is cancelled when nobody holds its
//! tile any more. Other tiles that nobody holds stay, until the byte budget evicts those that were
//! let go longest ago.

use std::sync::Arc;

use foldhash::HashMap;

use super::entry::{Coming, ENTRY_BYTES, Entry, Handle, Ledger, Tile, UploadForm};
use super::feeds::Feeds;
use super::holding::{AHEAD, Wants};
use super::pressure::Pressure;
use super::room::Allowance;
use crate::frame::route::Routes;
use crate::frame::{Feed, Program};
use crate::pipeline::{Claim, Outcome, Pipeline, Ticket, TileKey};
use crate::source::{Delay, Network, SourceError, TileSource};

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
    /// Tiles that cannot be read. Each gives a warning, and its parent is drawn instead. Whatever
    /// else a panic on one of the engine's threads has cost counts here too.
    pub damaged: u64,
    /// Requests that were dropped because the tile left the view first.
    pub cancelled: u64,
    /// Tiles that were dropped to stay within the cache's budget.
    pub evicted: u64,
    /// Tiles that did not fit the memory caps, even with the map at its coarsest.
    pub crowded_out: u64,
    /// Broken features that were left out of otherwise sound tiles.
    pub dropped_features: u64,
}

impl TileCounts {
    fn note(&mut self, outcome: &Outcome) {
        *match outcome {
            Outcome::Meshes { meshes, dropped_features, .. } => {
                self.dropped_features += u64::from(*dropped_features);
                let has_labels = meshes.meshes.iter().any(|mesh| mesh.labels.is_some());
                if meshes.buffer.is_empty() && !has_labels {
                    &mut self.empty
                } else {
                    &mut self.loaded
                }
            }
            Outcome::Terrain(_) | Outcome::Image(_) => &mut self.loaded,
            Outcome::Absent => &mut self.absent,
            Outcome::Damaged(_) => &mut self.damaged,
        } += 1;
    }
}

/// The tile cache.
pub struct Cache {
    /// The sources.
    pub feeds: Feeds,
    /// The route, whose tiles come from no source.
    pub routes: Routes,
    /// How tiles have ended so far.
    pub counts: TileCounts,
    /// The memory that tiles may take.
    pub allowance: Allowance,
    /// Distant ground counts as 2 to this power times as far away.
    pub(super) lod_bias: f64,
    pub(super) entries: HashMap<TileKey, Entry>,
    pub(super) ledger: Ledger,
    pub(super) pressure: Pressure,
    /// Whether any tile may be from an earlier scene.
    pub(super) may_be_stale: bool,
    pub(super) finishes: u64,
    releases: u64,
}

impl Cache {
    /// An empty cache, whose sources use this network.
    pub fn new(network: Network, lod_bias: f64) -> Self {
        Self {
            feeds: Feeds::new(network),
            routes: Routes::default(),
            counts: TileCounts::default(),
            allowance: Allowance::default(),
            lod_bias,
            entries: HashMap::default(),
            ledger: Ledger::default(),
            pressure: Pressure::default(),
            may_be_stale: false,
            finishes: 0,
            releases: 0,
        }
    }

    /// The size of all tiles, wherever their data lies.
    pub fn bytes(&self) -> usize {
        self.ledger.weight.bytes() + self.routes.weight().bytes()
    }

    /// Takes the sources of a new scene.
    pub fn follow(&mut self, feeds: &[Feed], pipeline: &Pipeline) {
        self.feeds.set(feeds, pipeline);
        self.may_be_stale = true;
    }

    /// Closes the sources of earlier scenes, except those that these programs read.
    pub fn retain(&mut self, programs: &[Arc<Program>]) {
        self.may_be_stale |= self.feeds.retain(|id| programs.iter().any(|it| it.reads(id)));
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

    /// Of the sources and tiles in view that are being tried again, the one with the longest to wait.
    pub fn longest_delay(&self) -> Option<Delay> {
        let in_view = self.entries.values().filter(|entry| !AHEAD.contains(&entry.priority));
        let of_tiles = in_view.filter_map(|entry| entry.ticket()?.delay());
        self.feeds.delays().chain(of_tiles).max_by_key(|delay| delay.until)
    }

    /// Holds tiles, and requests those that are new or out of date. The lowest priority goes first.
    pub(super) fn hold(&mut self, wants: &Wants, pipeline: &mut Pipeline) {
        for &(key, priority) in &wants.tiles {
            let entry = self.entries.entry(key).or_default();
            let is_also_in_view = entry.holders > 0 && AHEAD.contains(&priority);
            let priority = if is_also_in_view { priority.min(entry.priority) } else { priority };
            (entry.holders, entry.priority) = (entry.holders + 1, priority);
            // A request for an earlier scene that keeps failing would never make way.
            entry.coming.take_if(|coming| {
                matches!(coming, Coming::Requested { ticket, version, .. }
                    if !self.feeds.is_current(key.source, *version) && ticket.is_delayed())
            });
            match (&entry.coming, self.feeds.supply(key.source)) {
                // One for an earlier scene is left to finish, or constant change would starve it.
                (Some(Coming::Requested { ticket, .. }), _) => ticket.set_priority(priority),
                (None, Some(supply)) => {
                    let made = entry.ready.as_ref().filter(|tile| tile.version == supply.version);
                    let due = made.map_or(0.0, |tile| tile.next_due);
                    if made.is_some() && wants.zoom < due {
                        continue;
                    }
                    let supply = &supply.due_from(due, wants.zoom);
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
    pub(super) fn release(&mut self, tiles: &[(TileKey, f32)]) {
        self.releases += 1;
        for (key, _) in tiles {
            let Some(entry) = self.entries.get_mut(key) else { continue };
            (entry.holders, entry.released_at) = (entry.holders - 1, self.releases);
            if entry.holders == 0 {
                self.counts.cancelled += u64::from(self.ledger.cancel(entry));
                if entry.ready.is_none() {
                    self.entries.remove(key);
                }
            }
        }
    }

    /// Takes a finished tile. Returns false if it was cancelled on its way here.
    pub fn finish(&mut self, key: TileKey, version: u64, outcome: Outcome, claim: Claim) -> bool {
        let Some(entry) = self.entries.get_mut(&key) else { return false };
        let is_awaited = |coming: &mut Coming| matches!(*coming, Coming::Requested { version: asked, .. } if asked == version);
        let Some(Coming::Requested { recipe, .. }) = entry.coming.take_if(is_awaited) else {
            return false;
        };
        self.finishes += 1;
        let cpu_bytes = self.ledger.weight.cpu_bytes + outcome.bytes()[1] + ENTRY_BYTES;
        let fits = !self.pressure.is_at_end() || cpu_bytes <= self.allowance.most.cpu_bytes;
        let outcome = match outcome {
            Outcome::Meshes { meshes, due, .. } if due.start > 0.0 => {
                // If they are for a tile that has gone since, it is asked for again.
                let lacks_them =
                    |tile: &&mut Tile| (tile.version, tile.next_due) == (version, due.start);
                if let Some(tile) = entry.ready.as_mut().filter(lacks_them) {
                    tile.next_due = due.end;
                    match fits {
                        true => self.ledger.weight += tile.add_labels(meshes.meshes),
                        false => self.counts.crowded_out += 1,
                    }
                }
                return true;
            }
            whole => whole,
        };
        self.counts.note(&outcome);
        let fills_from_parent = self.feeds.info(key.source).is_none_or(|it| it.fills_from_parent);
        let (mut tile, mut cargo) =
            Tile::new((Handle::fresh(), version), outcome, recipe, fills_from_parent);
        if !fits {
            (tile, cargo) = (tile.emptied(), None);
            self.counts.crowded_out += 1;
        }
        self.ledger.weight += tile.weight;
        match cargo {
            Some(cargo) => entry.coming = Some(Coming::Uploading { tile, cargo, _claim: claim }),
            None => self.ledger.write_off(entry.ready.replace(tile)),
        }
        true
    }

    /// Whether a tile is waiting for [`Cache::upload`].
    pub fn has_uploads(&self) -> bool {
        self.routes.has_uploads() || self.entries.values().any(|entry| entry.uploading().is_some())
    }

    /// Passes at most `budget` bytes of tiles to `copy`, nearest first, until that says that there
    /// is no room. Returns how many, and whether there was room.
    pub fn upload<E>(
        &mut self,
        budget: usize,
        mut copy: impl FnMut(Upload<'_>) -> Result<bool, E>,
    ) -> Result<(usize, bool), E> {
        let mut waiting: Vec<_> =
            self.entries.values_mut().filter(|entry| entry.uploading().is_some()).collect();
        waiting.sort_by(|a, b| a.priority.total_cmp(&b.priority));
        let mut left = budget;
        for entry in waiting {
            let (1.., Some(Coming::Uploading { tile, cargo, .. })) = (left, &mut entry.coming)
            else {
                break;
            };
            // A copy that fails loses the parts before it.
            let (sent, bytes) = (std::mem::take(&mut cargo.sent), &cargo.bytes);
            let part = sent..bytes.len().min(sent.saturating_add(left));
            if !copy(Upload { handle: tile.handle, bytes, part: part.clone(), form: cargo.form })? {
                return Ok((budget - left, false));
            }
            (left, cargo.sent) = (left - part.len(), part.end);
            if cargo.sent == bytes.len()
                && let Some(Coming::Uploading { tile, .. }) = entry.coming.take()
            {
                self.ledger.write_off(entry.ready.replace(tile));
            }
        }
        Ok((budget - left, true))
    }
}
