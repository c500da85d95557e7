//! What goes into the pipeline, what travels through it, and what comes out.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use crossbeam::channel::Sender;
use tokio::sync::OwnedSemaphorePermit;

use crate::geo::TileId;
use crate::scene::{Encoding, Source};
use crate::source::{SourceError, SourceInfo};
use crate::stage::{Heights, Recipe, TileMeshes};

/// What to make of a source's tiles.
#[derive(Clone, Debug)]
pub enum Work {
    /// Meshes from vector tiles.
    Meshes(Arc<Recipe>),
    /// Terrain grids from elevation tiles.
    Heights(Encoding),
}

/// A source for the pipeline to open.
#[derive(Clone, Debug)]
pub struct SourceSpec {
    /// Where its tiles are.
    pub source: Source,
    /// What to make of them.
    pub work: Work,
}

/// A tile of one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    /// The source's index among those that the pipeline was started with.
    pub source: usize,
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
    },
    /// An elevation tile's grid.
    Heights(Heights),
    /// The source has no such tile.
    Absent,
    /// The tile cannot be read or decoded, for this reason.
    Damaged(String),
}

/// News from the pipeline.
#[derive(Debug)]
pub enum Event {
    /// The source with this index has been opened, or cannot be.
    Opened(usize, Result<SourceInfo, SourceError>),
    /// A tile has ended.
    Finished(TileKey, Outcome),
}

/// Keeps a request alive, and holds its priority.
#[derive(Debug)]
pub struct Ticket(Arc<AtomicU32>);

impl Ticket {
    pub(super) fn new(priority: f32) -> Self {
        Self(Arc::new(priority.to_bits().into()))
    }

    /// Moves the request within the backlog.
    pub fn set_priority(&self, priority: f32) {
        self.0.store(priority.to_bits(), Ordering::Relaxed);
    }
}

#[derive(Debug)]
pub(super) struct Request {
    pub(super) key: TileKey,
    ticket: Weak<AtomicU32>,
}

impl Request {
    pub(super) fn new(key: TileKey, ticket: &Ticket) -> Self {
        Self { key, ticket: Arc::downgrade(&ticket.0) }
    }

    /// `None` once the request has been cancelled.
    pub(super) fn priority(&self) -> Option<f32> {
        Some(f32::from_bits(self.ticket.upgrade()?.load(Ordering::Relaxed)))
    }
}

/// An admitted request. Dropping it makes room for the next.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) request: Request,
    pub(super) report: Sender<Event>,
    pub(super) _room: OwnedSemaphorePermit,
}

impl Job {
    pub(super) fn finish(self, outcome: Outcome) {
        // Nobody listens once the pipeline has been dropped.
        _ = self.report.send(Event::Finished(self.request.key, outcome));
    }
}
