//! The engine's route, its progress, and the tiles of it that views share.
//!
//! A new route waits beside the one that is shown until it can be drawn wherever any view looks,
//! and then takes its place between two frames.

use std::sync::{Arc, Weak};

use super::edition::Edition;
use crate::frame::{Handle, Upload, Weight};
use crate::geo::TileId;
use crate::pipeline::{Pipeline, RouteTiles};
use crate::scene::Route;

/// Tiles that no view wants may take one such part of the cache. They are quick to make again.
const IDLE_SHARE: usize = 32;

/// The route that is shown, and those that follow it.
#[derive(Default)]
pub struct Routes {
    pub(super) shown: Option<Edition>,
    /// It is left to finish when a newer is set, or constant change would starve it.
    coming: Option<Edition>,
    /// The newest, until its turn has come.
    waiting: Option<Edition>,
    progress_m: f64,
    /// The tiles that each view wants, for as long as it does.
    holds: Vec<Weak<[TileId]>>,
    /// Counts the calls of [`Routes::hold`].
    now: u64,
    /// Tiles of routes that are over, which are still on the GPU.
    replaced: Vec<Handle>,
}

impl Routes {
    /// The route that was last set.
    pub fn route(&self) -> Option<&Route> {
        self.editions().last().map(|edition| &edition.route)
    }

    /// Replaces the route. Without one, nothing is shown from the next frame on.
    pub fn set(&mut self, route: Option<Route>) {
        self.waiting = route.map(|route| Edition::new(route, self.progress_m));
        if self.waiting.is_none() {
            for mut edition in [self.shown.take(), self.coming.take()].into_iter().flatten() {
                self.replaced.extend(edition.drain());
            }
        }
    }

    /// The progress that was last set.
    pub fn progress_m(&self) -> f64 {
        self.progress_m
    }

    /// Sets the progress along the newest route.
    pub fn set_progress(&mut self, metres: f64) {
        self.progress_m = metres;
        let Some(track) = self.route().map(|route| route.track().clone()) else { return };
        for edition in self.editions_mut().filter(|it| it.route.track().is_clone_of(&track)) {
            edition.progress_m = metres;
        }
    }

    /// The memory of all routes and their tiles.
    pub fn weight(&self) -> Weight {
        let cpu_bytes = self.editions().filter_map(|it| Some(it.index.as_ref()?.bytes())).sum();
        let mut sum = Weight { gpu_bytes: 0, cpu_bytes };
        self.editions().flat_map(Edition::weights).for_each(|weight| sum += weight);
        sum
    }

    /// Whether the newest route is shown, and has all of some tiles.
    pub(in crate::frame) fn has_all(&self, tiles: &[TileId]) -> bool {
        let is_whole = |shown: &Edition| tiles.iter().all(|&tile| shown.ready(tile).is_some());
        self.coming.is_none() && self.waiting.is_none() && self.shown.as_ref().is_none_or(is_whole)
    }

    /// Holds some tiles until the caller drops them, and asks for all held tiles that are missing.
    pub(in crate::frame) fn hold(&mut self, tiles: &Arc<[TileId]>, pipeline: &Pipeline) {
        self.holds.retain(|hold| hold.strong_count() > 0);
        self.holds.push(Arc::downgrade(tiles));
        self.now += 1;
        self.coming = self.coming.take().or_else(|| self.waiting.take());
        let held = self.held();
        if let Some(shown) = &mut self.shown {
            shown.hold((&held, self.now), None, pipeline);
        }
        if let Some(coming) = self.coming.as_mut().filter(|coming| coming.is_idle()) {
            coming.hold((&held, self.now), self.shown.as_ref(), pipeline);
        }
    }

    /// Takes the tiles that were asked for with this number.
    pub fn finish(&mut self, number: u64, tiles: RouteTiles) {
        let now = self.now;
        if let Some(edition) = self.editions_mut().find(|edition| edition.awaits(number)) {
            edition.finish(tiles, now);
        }
    }

    /// Whether [`Routes::upload`] has anything to do.
    pub fn has_uploads(&self) -> bool {
        self.editions().any(Edition::has_uploads) || self.can_swap()
    }

    /// Passes at most `budget` bytes to `copy`, and returns how many. Then it shows the route that
    /// is coming, if that is ready.
    pub fn upload<E>(
        &mut self,
        budget: usize,
        mut copy: impl FnMut(Upload<'_>) -> Result<(), E>,
    ) -> Result<usize, E> {
        let mut left = budget;
        self.editions_mut().try_for_each(|edition| edition.upload(&mut left, &mut copy))?;
        if self.can_swap() {
            let mut old = std::mem::replace(&mut self.shown, self.coming.take());
            self.replaced.extend(old.iter_mut().flat_map(Edition::drain));
        }
        Ok(budget - left)
    }

    /// Drops the tiles that nobody holds, above a small share of the cache. Tells `free` of each
    /// tile that has gone since the last call.
    pub(in crate::frame) fn evict(&mut self, cache_bytes: usize, free: impl FnMut(Handle)) {
        self.keep_idle(cache_bytes / IDLE_SHARE);
        self.replaced.drain(..).for_each(free);
    }

    /// Drops every tile that nobody holds.
    pub(in crate::frame) fn trim(&mut self) {
        self.keep_idle(0);
    }

    /// Has every tile made anew, because the device that had them is gone.
    pub(in crate::frame) fn forget_uploads(&mut self) {
        self.editions_mut().for_each(|edition| edition.drain().for_each(drop));
    }

    fn keep_idle(&mut self, bytes: usize) {
        if let Some(shown) = &mut self.shown {
            shown.evict(self.now, bytes, |tile| self.replaced.push(tile));
        }
    }

    fn can_swap(&self) -> bool {
        let covers_all = |it: &Edition| self.held().iter().all(|&tile| it.best(tile).is_some());
        self.coming
            .as_ref()
            .is_some_and(|coming| coming.is_idle() && !coming.is_cut && covers_all(coming))
    }

    fn held(&self) -> Vec<TileId> {
        let mut held = Vec::new();
        self.holds.iter().filter_map(Weak::upgrade).for_each(|tiles| held.extend(&*tiles));
        held.sort_unstable();
        held.dedup();
        held
    }

    fn editions(&self) -> impl Iterator<Item = &Edition> {
        [&self.shown, &self.coming, &self.waiting].into_iter().flatten()
    }

    fn editions_mut(&mut self) -> impl Iterator<Item = &mut Edition> {
        [&mut self.shown, &mut self.coming, &mut self.waiting].into_iter().flatten()
    }
}
