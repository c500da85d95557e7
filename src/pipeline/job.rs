//! What goes into the pipeline, what travels through it, and what comes out.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use crossbeam::channel::Sender;
use tokio::sync::OwnedSemaphorePermit;

use super::Supply;
use crate::geo::TileId;
use crate::source::{SourceError, TileSource};
use crate::stage::{TerrainTile, TileMeshes};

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
    },
    /// An elevation tile's grid.
    Terrain(TerrainTile),
    /// The source has no such tile.
    Absent,
    /// The tile cannot be read or decoded, for this reason.
    Damaged(String),
}

/// News from the pipeline.
pub enum Event {
    /// The source that was asked for with this number has been opened, or cannot be.
    Opened(u64, Result<TileSource, SourceError>),
    /// A tile has ended. The number is the version of the [`Supply`] that it came from.
    Finished(TileKey, u64, Outcome),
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

pub(super) struct Request {
    pub(super) key: TileKey,
    pub(super) supply: Supply,
    ticket: Weak<AtomicU32>,
}

impl Request {
    pub(super) fn new(key: TileKey, supply: Supply, ticket: &Ticket) -> Self {
        Self { key, supply, ticket: Arc::downgrade(&ticket.0) }
    }

    /// `None` once the request has been cancelled.
    pub(super) fn priority(&self) -> Option<f32> {
        Some(f32::from_bits(self.ticket.upgrade()?.load(Ordering::Relaxed)))
    }
}

/// An admitted request. Dropping it makes room for the next.
pub(super) struct Job {
    pub(super) request: Request,
    pub(super) report: Sender<Event>,
    pub(super) _room: OwnedSemaphorePermit,
}

impl Job {
    pub(super) fn finish(self, outcome: Outcome) {
        // Nobody listens once the pipeline has been dropped.
        _ = self.report.send(Event::Finished(
            self.request.key,
            self.request.supply.version,
            outcome,
        ));
    }
}
