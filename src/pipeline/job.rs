//! What goes into the pipeline, what travels through it, and what comes out.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use tokio_util::sync::CancellationToken;

use super::outbox::{Claim, Outbox};
use super::{RouteTiles, Supply};
use crate::geo::TileId;
use crate::source::{Delay, Pass, Priority, SourceError, TileSource, locked};
use crate::stage::{MipChain, TerrainTile, TileMeshes};
use crate::text::Text;

/// The caller's name for a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u64);

/// A tile of one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    /// The source.
    pub source: SourceId,
    /// The tile.
    pub tile: TileId,
}

/// How a tile ended.
#[derive(Debug)]
pub enum Outcome {
    /// A vector tile's meshes. An empty tile has none.
    Meshes {
        /// The meshes.
        meshes: TileMeshes,
        /// How many broken features were left out of them.
        dropped_features: u32,
        /// They are all that fall due within these zooms. Unless those start at 0, they are labels
        /// to be added to what was made before.
        due: std::ops::Range<f64>,
    },
    /// An elevation tile's grid.
    Terrain(TerrainTile),
    /// A picture, or the slopes of an elevation tile.
    Image(MipChain),
    /// The source has no such tile.
    Absent,
    /// The tile cannot be read or decoded, for this reason.
    Damaged(String),
}

impl Outcome {
    /// The size of what goes to the GPU, and of what stays behind.
    pub fn bytes(&self) -> [usize; 2] {
        match self {
            Self::Meshes { meshes, .. } => {
                let kept = meshes.meshes.iter().map(|mesh| {
                    let labels = mesh.labels.as_ref().map_or(0, |labels| labels.bytes());
                    size_of_val(mesh) + size_of_val(&mesh.chunks[..]) + labels
                });
                [meshes.buffer.len(), kept.sum()]
            }
            Self::Terrain(tile) => {
                [size_of_val(&tile.texels[..]), size_of_val(&tile.heights.samples[..])]
            }
            Self::Image(image) => [size_of_val(&image.texels[..]), 0],
            Self::Absent | Self::Damaged(_) => [0; 2],
        }
    }
}

/// News from the pipeline.
pub enum Event {
    /// The source that was asked for with this number has been opened, or cannot be.
    Opened(u64, Result<TileSource, SourceError>),
    /// A tile has ended. The number is the version of the [`Supply`] that it came from.
    Finished(TileKey, u64, Outcome, Claim),
    /// The phrases that were sent with this number have been shaped. A blank one has no text.
    Shaped(u64, Vec<Option<Arc<Text>>>),
    /// The tiles of a route that were asked for with this number have been made.
    Routed(u64, RouteTiles),
    /// Some [`Ticket::delay`] has changed.
    Delayed,
    /// A panic has cost this, which is not a source's tile and is left blank.
    Lost(&'static str),
}

/// Keeps a request alive, and holds its priority.
#[derive(Debug)]
pub struct Ticket(pub(super) Arc<Stub>);

/// What a ticket shares with its request.
#[derive(Debug, Default)]
pub(super) struct Stub {
    pub(super) priority: Priority,
    delay: Mutex<Option<Delay>>,
    /// How many [`Event::Opened`] have been sent for it.
    pub(super) openings: AtomicUsize,
    cancellation: CancellationToken,
}

impl Ticket {
    pub(super) fn new(priority: f32) -> Self {
        Self(Arc::new(Stub { priority: Priority::new(priority), ..Stub::default() }))
    }

    /// Moves the request within the backlog.
    pub fn set_priority(&self, priority: f32) {
        self.0.priority.set(priority);
    }

    /// The last failure, if there has been one that may pass. The request goes on.
    pub fn delay(&self) -> Option<Delay> {
        locked(&self.0.delay).clone()
    }

    /// Whether it has a [`Ticket::delay`].
    pub fn is_delayed(&self) -> bool {
        locked(&self.0.delay).is_some()
    }

    /// How many [`Event::Opened`] have been sent for it, whether or not they have been taken.
    pub fn openings(&self) -> usize {
        self.0.openings.load(Ordering::Acquire)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.cancellation.cancel();
    }
}

impl Stub {
    pub(super) fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    pub(super) fn set_delay(&self, delay: Delay) {
        *locked(&self.delay) = Some(delay);
    }

    /// Starts a task that is dropped when the ticket is.
    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.cancellation.clone().run_until_cancelled_owned(task));
    }
}

pub(super) struct Request {
    pub(super) key: TileKey,
    pub(super) supply: Supply,
    pub(super) stub: Arc<Stub>,
}

/// An admitted request. Dropping it makes room for the next.
pub(super) struct Job {
    pub(super) request: Request,
    pub(super) report: Outbox,
    pub(super) _room: Pass,
}

impl Job {
    pub(super) fn finish(self, outcome: Outcome) {
        let (Request { key, supply, .. }, claim) =
            (self.request, self.report.claim(outcome.bytes().iter().sum()));
        self.report.send(Event::Finished(key, supply.version, outcome, claim));
    }
}
