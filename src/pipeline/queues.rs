//! The five job queues, and what waits in each.

use std::sync::Arc;

use crossbeam::queue::ArrayQueue;

use super::job::{Job, Work};
use crate::source::Compression;
use crate::stage::{Batch, Decoded, Elevation, Recipe};

/// A vector tile between decoding and tessellation.
pub(super) struct Features {
    pub(super) recipe: Arc<Recipe>,
    pub(super) tile: Decoded,
    pub(super) batches: Vec<Batch>,
}

/// A stage, with its input.
pub(super) enum Step {
    Decode(Vec<u8>, Option<Compression>, Work),
    Filter(Features),
    Clip(Features),
    Tessellate(Features),
    TerrainGrid(Elevation),
}

/// One queue a stage, in the order in which they are served.
pub(super) struct Queues([ArrayQueue<(Job, Step)>; 5]);

impl Queues {
    /// `capacity` must be at least the number of jobs that can exist at once.
    pub(super) fn new(capacity: usize) -> Self {
        Self(std::array::from_fn(|_| ArrayQueue::new(capacity)))
    }

    pub(super) fn push(&self, job: Job, step: Step) {
        let queue = match step {
            Step::TerrainGrid(_) => 0,
            Step::Tessellate(_) => 1,
            Step::Clip(_) => 2,
            Step::Filter(_) => 3,
            Step::Decode(..) => 4,
        };
        let pushed = self.0[queue].push((job, step));
        debug_assert!(pushed.is_ok(), "the scheduler admitted more jobs than a queue holds");
    }

    /// Takes from the latest stage that has work, which finishes tiles early and frees their
    /// memory before new ones are begun.
    pub(super) fn pop(&self) -> Option<(Job, Step)> {
        self.0.iter().find_map(ArrayQueue::pop)
    }
}
