//! One route as the host gave it, and the tiles that have been made of it.

use std::sync::Arc;

use foldhash::HashMap;

use crate::frame::program::fresh_number;
use crate::frame::{Handle, Upload, UploadForm, Weight};
use crate::geo::TileId;
use crate::pipeline::{Pipeline, RouteSource, RouteTiles, Ticket};
use crate::scene::Route;
use crate::stage::{RouteIndex, RouteTile};

/// A tile stands in for those up to this many levels below it.
pub(super) const STAND_IN_LEVELS: u8 = 4;
/// What an entry costs apart from its data, so that empty tiles cannot pile up for free.
const ENTRY_BYTES: usize = 1024;

pub(super) struct Entry {
    pub(super) handle: Handle,
    /// Its table is let go once it is on the GPU.
    pub(super) tile: RouteTile,
    sent: usize,
    weight: Weight,
    held_at: u64,
}

impl Entry {
    fn is_ready(&self) -> bool {
        self.tile.table.is_empty()
    }
}

pub(super) struct Edition {
    pub(super) route: Route,
    /// It stays as it was once the host has set a route with another track.
    pub(super) progress_m: f64,
    pub(super) index: Option<Arc<RouteIndex>>,
    entries: HashMap<TileId, Entry>,
    /// The tiles that are being made. One request is under way at a time.
    asked: Option<(u64, Ticket)>,
    /// Whether the last request left some tiles out.
    pub(super) is_cut: bool,
}

impl Edition {
    pub(super) fn new(route: Route, progress_m: f64) -> Self {
        Self {
            route,
            progress_m,
            index: None,
            entries: HashMap::default(),
            asked: None,
            is_cut: false,
        }
    }

    /// That of each tile.
    pub(super) fn weights(&self) -> impl Iterator<Item = Weight> {
        self.entries.values().map(|entry| entry.weight)
    }

    pub(super) fn ready(&self, tile: TileId) -> Option<&Entry> {
        self.entries.get(&tile).filter(|entry| entry.is_ready())
    }

    /// The tile itself, or the nearest that can stand in for it.
    pub(super) fn best(&self, tile: TileId) -> Option<(TileId, &Entry)> {
        let mut near = tile.ancestry().take(usize::from(STAND_IN_LEVELS) + 1);
        near.find_map(|tile| Some((tile, self.ready(tile)?)))
    }

    pub(super) fn has_uploads(&self) -> bool {
        !self.entries.values().all(Entry::is_ready)
    }

    /// Whether all that was asked for is on the GPU.
    pub(super) fn is_idle(&self) -> bool {
        self.asked.is_none() && !self.has_uploads()
    }

    /// Asks for those of some tiles that it lacks, and notes when it last needed the others.
    pub(super) fn hold(
        &mut self,
        (tiles, now): (&[TileId], u64),
        before: Option<&Self>,
        pipeline: &Pipeline,
    ) {
        let mut missing = Vec::new();
        for tile in tiles {
            match self.entries.get_mut(tile) {
                Some(entry) => entry.held_at = now,
                None => missing.push(*tile),
            }
        }
        self.is_cut &= !missing.is_empty();
        let is_busy = self.asked.is_some() || self.is_cut && self.has_uploads();
        if is_busy || (missing.is_empty() && self.index.is_some()) {
            return;
        }
        let new = || RouteSource::New(self.route.clone(), before.and_then(|it| it.index.clone()));
        let (source, number) =
            (self.index.clone().map_or_else(new, RouteSource::Index), fresh_number());
        self.asked = Some((number, pipeline.make_route(number, source, missing)));
    }

    pub(super) fn awaits(&self, number: u64) -> bool {
        self.asked.as_ref().is_some_and(|&(asked, _)| asked == number)
    }

    pub(super) fn finish(&mut self, RouteTiles { index, tiles, is_cut }: RouteTiles, now: u64) {
        (self.asked, self.index, self.is_cut) = (None, Some(index), is_cut);
        self.entries.extend(tiles.into_iter().map(|(id, tile)| {
            let weight = Weight {
                gpu_bytes: size_of_val(&tile.table[..]),
                cpu_bytes: tile.kept_bytes() + ENTRY_BYTES,
            };
            (id, Entry { handle: Handle::fresh(), tile, sent: 0, weight, held_at: now })
        }));
    }

    /// Passes tables to `copy`, coarse tiles first, and takes their bytes from `budget`.
    pub(super) fn upload<E>(
        &mut self,
        budget: &mut usize,
        copy: &mut impl FnMut(Upload<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut waiting: Vec<_> = self.entries.iter_mut().filter(|it| !it.1.is_ready()).collect();
        waiting.sort_unstable_by_key(|&(&id, _)| id);
        for (_, Entry { handle, tile, sent, .. }) in waiting {
            let bytes: &[u8] = bytemuck::cast_slice(&tile.table);
            let part = *sent..bytes.len().min(sent.saturating_add(*budget));
            if part.is_empty() {
                break;
            }
            let form = UploadForm::Meshes { table_bytes: bytes.len() };
            // A copy that fails loses the parts before it.
            *sent = 0;
            copy(Upload { handle: *handle, bytes, part: part.clone(), form })?;
            (*budget, *sent) = (*budget - part.len(), part.end);
            if *sent == bytes.len() {
                tile.table = Vec::new();
            }
        }
        Ok(())
    }

    /// Of the tiles that were not held at `now`, keeps the most recent that fit in `budget`.
    pub(super) fn evict(&mut self, now: u64, budget: usize, mut free: impl FnMut(Handle)) {
        let idle = self.entries.iter().filter(|(_, entry)| entry.held_at < now);
        let mut idle: Vec<_> =
            idle.map(|(&id, entry)| (entry.held_at, id, entry.weight.bytes())).collect();
        let mut total: usize = idle.iter().map(|&(.., bytes)| bytes).sum();
        if total > budget {
            idle.sort_unstable_by(|a, b| b.cmp(a));
        }
        while let Some((_, id, bytes)) = idle.pop_if(|_| total > budget) {
            total -= bytes;
            self.entries.remove(&id).into_iter().for_each(|entry| free(entry.handle));
        }
    }

    /// Drops all tiles, and returns their names on the GPU.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Handle> {
        self.entries.drain().map(|(_, entry)| entry.handle)
    }
}
