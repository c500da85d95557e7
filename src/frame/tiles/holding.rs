//! The tiles that somebody wants, and their hold on them.

use std::ops::Range;

use super::{Cache, Readiness};
use crate::pipeline::{Pipeline, TileKey};

/// The priorities of tiles that no view shows yet. Those in view are far below.
pub(super) const AHEAD: Range<f32> = 1e5..f32::MAX;

/// Tiles with their priorities, and how many of those that were wanted are there.
#[derive(Debug, Default)]
pub(in crate::frame) struct Wants {
    pub(super) tiles: Vec<(TileKey, f32)>,
    /// That of the camera.
    pub(super) zoom: f64,
    pub(super) readiness: Readiness,
}

impl Wants {
    /// The same, behind all that any view is waiting for.
    pub(in crate::frame) fn ahead(mut self) -> Self {
        // Twice, since those of elevation are negative.
        let later = |priority: f32| priority.min(AHEAD.start) + 2.0 * AHEAD.start;
        self.tiles.iter_mut().for_each(|(_, priority)| *priority = later(*priority));
        self
    }
}

/// Tiles that are held in the cache, until they are replaced or released.
#[derive(Debug, Default)]
pub(in crate::frame) struct Holding(Wants);

impl Holding {
    pub(in crate::frame) fn readiness(&self) -> Readiness {
        self.0.readiness
    }

    /// Requests the tiles that are new, and lets go of those that are no longer wanted.
    pub(in crate::frame) fn replace(
        &mut self,
        wants: Wants,
        cache: &mut Cache,
        pipeline: &mut Pipeline,
    ) {
        cache.hold(&wants, pipeline);
        cache.release(&std::mem::replace(&mut self.0, wants).tiles);
    }

    pub(in crate::frame) fn release(&mut self, cache: &mut Cache) {
        cache.release(&std::mem::take(&mut self.0).tiles);
    }
}
