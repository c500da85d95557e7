//! The five job queues, and what waits in each.

use crossbeam::queue::ArrayQueue;

use super::job::Job;
use super::supply::Fetched;
use crate::geo::TileId;
use crate::stage::{Batch, Decoded, Elevation, Rims};

/// A stage, with its input.
pub(super) enum Step {
    Decode(Fetched),
    Filter(Decoded),
    Clip(Decoded, Vec<Batch>),
    Tessellate(Decoded, Vec<Batch>),
    TerrainGrid(TileId, std::sync::Arc<Elevation>, Rims),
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
            Step::Tessellate(..) => 0,
            Step::Clip(..) => 1,
            Step::Filter(_) => 2,
            Step::TerrainGrid(..) => 3,
            Step::Decode(..) => 4,
        };
        let pushed = self.0[queue].push((job, step));
        debug_assert!(pushed.is_ok(), "the scheduler admitted more jobs than a queue holds");
        self.plot();
    }

    /// Takes from the latest stage that has work, which finishes tiles early and frees their
    /// memory before new ones are begun.
    pub(super) fn pop(&self) -> Option<(Job, Step)> {
        self.0.iter().find_map(ArrayQueue::pop).inspect(|_| self.plot())
    }

    fn plot(&self) {
        crate::profiler::plot! {
            "tessellate queue": self.0[0].len(),
            "clip queue": self.0[1].len(),
            "filter queue": self.0[2].len(),
            "terrain grid queue": self.0[3].len(),
            "decode queue": self.0[4].len(),
        }
    }
}
