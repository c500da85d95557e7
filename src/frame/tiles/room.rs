//! Keeps the cache within its memory: first by evicting what nobody holds, then by making the
//! views coarser, and last by leaving out the tiles that still do not fit.

use super::cache::Cache;
use super::entry::{Coming, Data, Entry, Handle, Weight};
use super::holding::AHEAD;
use super::pressure::FULL;
use crate::pipeline::TileKey;

/// The memory that tiles may take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    /// The most for all of them.
    pub most: Weight,
    /// Those that nobody holds go while all together are larger than this.
    pub cache_bytes: usize,
}

impl Allowance {
    /// What is left beside a route. However large that is, tiles keep half.
    pub fn beside(self, route: Weight) -> Self {
        let left = |all: usize, taken: usize| all - taken.min(all / 2);
        let most = Weight {
            gpu_bytes: left(self.most.gpu_bytes, route.gpu_bytes),
            cpu_bytes: left(self.most.cpu_bytes, route.cpu_bytes),
        };
        Self { most, cache_bytes: left(self.cache_bytes, route.bytes()) }
    }
}

impl Cache {
    /// How many steps coarser than they should be the views are.
    pub fn coarsening(&self) -> usize {
        self.pressure.steps()
    }

    /// Of the tiles that nobody holds, drops those of earlier scenes, and others until the
    /// allowance is kept. Tells `free` of each tile that has gone since the last call.
    pub fn evict(&mut self, mut free: impl FnMut(Handle)) {
        let Allowance { most, cache_bytes } = self.allowance;
        self.evict_until(|weight| weight.bytes() <= cache_bytes && weight.share_of(most) <= 1.0);
        self.routes.evict(cache_bytes, &mut free);
        self.ledger.gone.drain(..).for_each(free);
    }

    /// Drops every tile that nobody holds.
    pub fn trim(&mut self) {
        self.evict_until(|_| false);
        self.routes.trim();
    }

    /// Whether the tiles that are held take more than a share of what they can without growing the
    /// cache or coarsening the map.
    pub(in crate::frame) fn holds_more_than(&self, share: f64) -> bool {
        let Allowance { most, cache_bytes } = self.allowance;
        let exceeds = |weight: Weight| {
            weight.bytes() as f64 > share * cache_bytes as f64
                || weight.share_of(most) > share * FULL
        };
        let held = || {
            let mut held = Weight::default();
            self.entries.values().filter(|it| it.holders > 0).for_each(|it| held += it.weight());
            held
        };
        self.coarsening() > 0 || exceeds(self.ledger.weight) && exceeds(held())
    }

    /// Makes the views a step coarser or finer, if what they want calls for that.
    pub fn weigh(&mut self) {
        if !self.pressure.heeds(self.ledger.weight.share_of(self.allowance.most)) {
            return;
        }
        let (mut wanted, mut are_all_there, before) = (Weight::default(), true, self.coarsening());
        // Tiles ahead make way by themselves, and stand-ins, which come last, go when theirs comes.
        for entry in self.entries.values().filter(|it| it.holders > 0 && it.priority < AHEAD.start)
        {
            wanted += entry.weight();
            are_all_there &= entry.coming.is_none();
        }
        let load = wanted.share_of(self.allowance.most);
        self.pressure.follow(load, are_all_there.then_some(self.finishes));
        if self.coarsening() < before && self.counts.crowded_out > 0 {
            // No supply has version 0, so they are asked for again.
            let ready = self.entries.values_mut().filter_map(|entry| entry.ready.as_mut());
            ready
                .filter(|tile| matches!(tile.data, Data::Missing))
                .for_each(|tile| tile.version = 0);
        }
    }

    /// Notes that a view has let go of its tiles, so that the others may get finer.
    pub fn ease(&mut self) {
        self.pressure.is_easing = true;
    }

    /// Answers an upload that the GPU's cap has refused, with the mildest thing that may help.
    pub fn make_room(&mut self) {
        let before = self.ledger.weight.gpu_bytes;
        self.evict_until(|weight| weight.gpu_bytes < before - before / 8);
        if self.ledger.weight.gpu_bytes < before {
            return;
        }
        if !self.pressure.is_at_end() {
            return self.pressure.raise();
        }
        let waiting = self.entries.values_mut().filter(|entry| entry.uploading().is_some());
        let Some(entry) = waiting.min_by(|a, b| a.priority.total_cmp(&b.priority)) else { return };
        if let Some(Coming::Uploading { tile, .. }) = entry.coming.take() {
            let emptied = tile.emptied();
            self.ledger.weight += emptied.weight;
            self.ledger.write_off(Some(tile));
            self.ledger.write_off(entry.ready.replace(emptied));
            self.counts.crowded_out += 1;
        }
    }

    /// Forgets every tile that had anything on the GPU, because the device is gone.
    pub fn forget_uploads(&mut self) {
        for entry in self.entries.values_mut() {
            if let Some(Coming::Uploading { cargo, .. }) = &mut entry.coming {
                cargo.sent = 0;
            }
            self.ledger.write_off(entry.ready.take_if(|tile| tile.weight.gpu_bytes > 0));
        }
        self.entries.retain(|_, entry| entry.holders > 0 || entry.ready.is_some());
        self.ledger.gone.clear();
        self.routes.forget_uploads();
    }

    fn evict_until(&mut self, fits: impl Fn(Weight) -> bool) {
        if fits(self.ledger.weight) && !self.may_be_stale {
            return;
        }
        let is_current = |key: &TileKey, entry: &Entry| {
            let asked = match entry.coming {
                Some(Coming::Requested { version, .. }) => Some(version),
                _ => entry.uploading().map(|tile| tile.version),
            };
            let mut versions = entry.ready.iter().map(|tile| tile.version).chain(asked);
            versions.all(|version| self.feeds.is_current(key.source, version))
        };
        self.may_be_stale = self.entries.iter().any(|(key, entry)| !is_current(key, entry));
        let idle = self.entries.iter().filter(|(_, entry)| entry.holders == 0);
        let mut idle: Vec<_> =
            idle.map(|(key, entry)| (is_current(key, entry), entry.released_at, *key)).collect();
        idle.sort_unstable();
        for (is_current, _, key) in idle {
            if is_current && fits(self.ledger.weight) {
                break;
            }
            let tile = self.entries.remove(&key).and_then(|entry| entry.ready);
            let has_data = tile.as_ref().is_some_and(|tile| !matches!(tile.data, Data::Missing));
            self.counts.evicted += u64::from(is_current && has_data);
            self.ledger.write_off(tile);
        }
    }
}
