//! What the cache holds for one tile, and how a finished tile becomes that.

use std::ops::{AddAssign, SubAssign};
use std::sync::Arc;

use crate::frame::program::fresh_number;
use crate::pipeline::{Claim, Outcome, Ticket};
use crate::stage::{Heights, Mesh, MipChain, Recipe};

/// What an entry costs apart from its data, so that missing tiles cannot pile up for free.
pub(super) const ENTRY_BYTES: usize = 256;

/// Names one loaded tile's data on the GPU. No two tiles ever have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(u64);

impl Handle {
    pub(in crate::frame) fn fresh() -> Self {
        Self(fresh_number())
    }
}

/// An amount of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    /// Meshes and images.
    pub gpu_bytes: usize,
    /// Labels, heights and bounds.
    pub cpu_bytes: usize,
}

impl Weight {
    /// Both together.
    pub fn bytes(self) -> usize {
        self.gpu_bytes.saturating_add(self.cpu_bytes)
    }

    /// How much of a limit it takes, in the kind of memory of which it takes more.
    pub(super) fn share_of(self, limit: Self) -> f64 {
        let share = |bytes: usize, limit: usize| bytes as f64 / limit.max(1) as f64;
        share(self.gpu_bytes, limit.gpu_bytes).max(share(self.cpu_bytes, limit.cpu_bytes))
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.gpu_bytes += other.gpu_bytes;
        self.cpu_bytes += other.cpu_bytes;
    }
}

impl SubAssign for Weight {
    fn sub_assign(&mut self, other: Self) {
        self.gpu_bytes -= other.gpu_bytes;
        self.cpu_bytes -= other.cpu_bytes;
    }
}

pub(super) enum Data {
    /// Meshes, and the recipe that they were made by.
    Meshes(Vec<Mesh>, Arc<Recipe>),
    Heights(Arc<Heights>),
    Image,
    /// The tile is absent or damaged, or there was no room for it.
    Missing,
}

pub(super) struct Tile {
    pub(super) handle: Handle,
    pub(super) data: Data,
    /// The version of the supply that it came from.
    pub(super) version: u64,
    /// The camera zoom from which it lacks labels. It may be infinite.
    pub(super) next_due: f64,
    pub(super) weight: Weight,
}

/// What a tile's data is to the GPU.
#[derive(Clone, Copy)]
pub enum UploadForm {
    /// A table of paint, and then meshes.
    Meshes {
        /// The size of the table.
        table_bytes: usize,
    },
    /// RGBA texels.
    Image {
        /// The width and height.
        size_px: [u32; 2],
        /// How many mip levels they hold.
        levels: u32,
    },
}

/// What of a tile has yet to reach the GPU.
pub(super) struct Cargo {
    pub(super) bytes: Vec<u8>,
    pub(super) form: UploadForm,
    pub(super) sent: usize,
}

impl Tile {
    /// `fills_from_parent` is whether the parent shows where a tile is absent.
    pub(super) fn new(
        (handle, version): (Handle, u64),
        outcome: Outcome,
        recipe: Arc<Recipe>,
        fills_from_parent: bool,
    ) -> (Self, Option<Cargo>) {
        let [gpu_bytes, kept_bytes] = outcome.bytes();
        let image = |size_px, levels, texels: Vec<[u8; 4]>| {
            Some((UploadForm::Image { size_px, levels }, texels.into_flattened()))
        };
        let mut next_due = f64::INFINITY;
        let (data, cargo) = match outcome {
            Outcome::Meshes { meshes, due, .. } => {
                next_due = due.end;
                let form = UploadForm::Meshes { table_bytes: meshes.table_bytes };
                (Data::Meshes(meshes.meshes, recipe), Some((form, meshes.buffer)))
            }
            Outcome::Terrain(tile) => {
                let cargo = image([tile.heights.cells + 1; 2], 1, tile.texels);
                (Data::Heights(tile.heights.into()), cargo)
            }
            Outcome::Image(MipChain { size_px, levels, texels }) => {
                (Data::Image, image(size_px, levels, texels))
            }
            Outcome::Absent if !fills_from_parent => (Data::Meshes(Vec::new(), recipe), None),
            Outcome::Absent | Outcome::Damaged(_) => (Data::Missing, None),
        };
        let weight = Weight { gpu_bytes, cpu_bytes: kept_bytes + ENTRY_BYTES };
        let cargo = cargo.filter(|(_, bytes)| !bytes.is_empty());
        (
            Self { handle, data, version, next_due, weight },
            cargo.map(|(form, bytes)| Cargo { bytes, form, sent: 0 }),
        )
    }

    /// Takes the labels that have fallen due, and returns their weight.
    pub(super) fn add_labels(&mut self, more: Vec<Mesh>) -> Weight {
        let mut added = Weight::default();
        if let Data::Meshes(meshes, _) = &mut self.data {
            for (mesh, Mesh { labels, .. }) in meshes.iter_mut().zip(more) {
                let Some(labels) = labels else { continue };
                added.cpu_bytes += mesh.labels.insert(labels).bytes();
            }
        }
        self.weight += added;
        added
    }

    /// What is left of it when there is no room for its data.
    pub(super) fn emptied(&self) -> Self {
        Self {
            data: Data::Missing,
            next_due: f64::INFINITY,
            weight: Weight { gpu_bytes: 0, cpu_bytes: ENTRY_BYTES },
            ..*self
        }
    }
}

pub(super) enum Coming {
    Requested { ticket: Ticket, version: u64, recipe: Arc<Recipe> },
    Uploading { tile: Tile, cargo: Cargo, _claim: Claim },
}

/// A tile can have both: after a change to the scene, the old one shows until the new one is there.
/// Only one that is held has anything coming.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) ready: Option<Tile>,
    pub(super) coming: Option<Coming>,
    pub(super) holders: u32,
    pub(super) priority: f32,
    pub(super) released_at: u64,
}

impl Entry {
    pub(super) fn uploading(&self) -> Option<&Tile> {
        if let Some(Coming::Uploading { tile, .. }) = &self.coming { Some(tile) } else { None }
    }

    /// That of its newest tile.
    pub(super) fn weight(&self) -> Weight {
        self.uploading().or(self.ready.as_ref()).map_or_else(Weight::default, |tile| tile.weight)
    }

    pub(super) fn ticket(&self) -> Option<&Ticket> {
        if let Some(Coming::Requested { ticket, .. }) = &self.coming { Some(ticket) } else { None }
    }
}

/// The weight of all tiles, and those that have gone but are still on the GPU.
#[derive(Default)]
pub(super) struct Ledger {
    pub(super) weight: Weight,
    pub(super) gone: Vec<Handle>,
}

impl Ledger {
    pub(super) fn write_off(&mut self, tile: Option<Tile>) {
        if let Some(tile) = tile {
            self.weight -= tile.weight;
            self.gone.push(tile.handle);
        }
    }

    /// Drops what is coming, and returns whether anything was.
    pub(super) fn cancel(&mut self, entry: &mut Entry) -> bool {
        let coming = entry.coming.take();
        let was_coming = coming.is_some();
        if let Some(Coming::Uploading { tile, .. }) = coming {
            self.write_off(Some(tile));
        }
        was_coming
    }
}
