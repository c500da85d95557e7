//! An open source together with what is to be made of it, and what must be fetched for one tile.

use std::sync::{Arc, Mutex, Weak};

use bytes::Bytes;
use foldhash::HashMap;
use futures_util::future::join_all;

use crate::geo::TileId;
use crate::scene::Encoding;
use crate::source::{
    Content, FeatureSet, Priority, SourceError, SourceInfo, TileSource, Turnstile, locked,
};
use crate::stage::{Elevation, Purpose, Recipe, Rim};

/// The level from which contours have their closest spacing.
const DEEPEST_CONTOURS: u8 = 15;
/// How many rims are remembered, at about 4 kB each.
const MAX_RIMS: usize = 512;

/// What to make of a source's tiles.
#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    /// Meshes from vector tiles or GeoJSON.
    Meshes(Arc<Recipe>),
    /// Terrain grids from elevation tiles.
    Terrain(Encoding),
    /// Meshes of the contours of elevation tiles.
    Contours(Encoding, Arc<Recipe>),
    /// Images of the slopes of elevation tiles.
    Slopes(Encoding),
    /// Images from pictures.
    Raster,
}

impl Work {
    /// The meshes to make, if any.
    pub fn recipe(&self) -> Option<&Arc<Recipe>> {
        match self {
            Self::Meshes(recipe) | Self::Contours(_, recipe) => Some(recipe),
            Self::Terrain(_) | Self::Slopes(_) | Self::Raster => None,
        }
    }

    pub(super) fn encoding(&self) -> Option<Encoding> {
        match *self {
            Self::Terrain(encoding) | Self::Contours(encoding, _) | Self::Slopes(encoding) => {
                Some(encoding)
            }
            Self::Meshes(_) | Self::Raster => None,
        }
    }
}

/// What the decode stage starts from.
pub(super) enum Fetched {
    /// A vector tile or a picture.
    Bytes(Bytes),
    GeoJson(Arc<FeatureSet>),
    /// A stored tile, and the nine around and including it.
    Elevation(TileId, Bytes, Box<[Neighbour; 9]>),
}

pub(super) enum Neighbour {
    Known(Option<Arc<Rim>>),
    Fetched(TileId, Bytes),
}

/// Each tile's rim, and all its heights for as long as a worker keeps them.
type RimMemory = HashMap<TileId, Option<(Arc<Rim>, Weak<Elevation>)>>;

/// An open source, and what to make of its tiles.
#[derive(Clone)]
pub struct Supply {
    /// The source.
    pub source: TileSource,
    /// What to make of it.
    pub work: Work,
    /// The caller's number for this pair, which comes back with each tile.
    pub version: u64,
    /// As [`Purpose::due`].
    pub(super) due: [f64; 2],
    /// Limits the tiles that are read from afar without an [`Arrival`](super::arrivals::Arrival).
    pub(super) turns: Turnstile,
    /// Saves decoding an elevation tile again for each of its eight neighbours.
    rims: Arc<Mutex<RimMemory>>,
}

impl Supply {
    /// Pairs a source with some work.
    pub fn new(source: TileSource, work: Work, version: u64) -> Self {
        // An elevation tile brings its neighbours along.
        let turns = source.connections().div_ceil(if work.encoding().is_some() { 4 } else { 1 });
        let (due, turns) = (Purpose::default().due, Turnstile::new(turns));
        Self { source, work, version, due, turns, rims: Arc::default() }
    }

    /// The same for only the meshes that fall due from a zoom until the whole one after the camera's.
    pub fn due_from(&self, zoom: f64, camera_zoom: f64) -> Self {
        Self { due: [zoom, camera_zoom.max(0.0).floor() + 1.0], ..self.clone() }
    }

    /// The tiles that can be asked for. Contours go on below the source's deepest level.
    pub fn info(&self) -> SourceInfo {
        let info = self.source.info.clone();
        let (levels_finer, content) =
            ((512.0 / f64::from(info.tile_size)).log2(), Some(Content::Images));
        match self.work {
            Work::Contours(..) => {
                SourceInfo { max_zoom: DEEPEST_CONTOURS.max(info.max_zoom), ..info }
            }
            Work::Slopes(_) => SourceInfo { level_bias: levels_finer, content, ..info },
            // A picture is shrunk by up to half a level, rather than enlarged by up to a whole one.
            Work::Raster => SourceInfo { level_bias: levels_finer + 0.5, content, ..info },
            Work::Meshes(_) | Work::Terrain(_) => info,
        }
    }

    /// The source's tile from which a tile is made, and its bytes. Contours start one level up,
    /// which has a cell for every four pixels or so. They take whichever ancestor there is, so that
    /// they keep their spacing where the terrain falls back on it.
    pub(super) async fn stored(
        &self,
        tile: TileId,
        priority: &Priority,
    ) -> Result<Option<(TileId, Bytes)>, SourceError> {
        let info = &self.source.info;
        let levels = match self.work {
            Work::Contours(..) => {
                info.min_zoom..=tile.z.saturating_sub(1).clamp(info.min_zoom, info.max_zoom)
            }
            _ => tile.z..=tile.z,
        };
        for tile in levels.rev().map(|z| tile.ancestor(z)) {
            if let Some(bytes) = self.source.fetch_shared(tile, priority).await? {
                return Ok(Some((tile, bytes)));
            }
        }
        Ok(None)
    }

    /// `None` if the tile is absent.
    pub(super) async fn fetch(
        &self,
        tile: TileId,
        priority: &Priority,
    ) -> Result<Option<Fetched>, SourceError> {
        if let Some(features) = self.source.features() {
            return Ok(Some(Fetched::GeoJson(features.clone())));
        }
        self.complete(self.stored(tile, priority).await?, priority).await
    }

    /// About what a stored tile of this size takes once it is [complete](Supply::complete).
    pub(super) fn complete_bytes(&self, bytes: usize) -> usize {
        if self.work.encoding().is_some() { 9 * bytes } else { bytes }
    }

    /// Fetches whatever else a [stored](Supply::stored) tile needs.
    pub(super) async fn complete(
        &self,
        stored: Option<(TileId, Bytes)>,
        priority: &Priority,
    ) -> Result<Option<Fetched>, SourceError> {
        let Some((tile, bytes)) = stored else { return Ok(None) };
        if self.work.encoding().is_none() {
            return Ok(Some(Fetched::Bytes(bytes)));
        }
        let neighbours = (0..9).map(|index| {
            let neighbour = tile.neighbour(index % 3 - 1, index / 3 - 1).filter(|_| index != 4);
            self.neighbour(neighbour, priority)
        });
        // All are waited for, so that those that come are at hand for the next attempt.
        let mut around = Box::new([const { Neighbour::Known(None) }; 9]);
        for (slot, neighbour) in around.iter_mut().zip(join_all(neighbours).await) {
            *slot = neighbour?;
        }
        Ok(Some(Fetched::Elevation(tile, bytes, around)))
    }

    /// Fails if the neighbour may yet come: a tile made without it would keep its seam.
    async fn neighbour(
        &self,
        tile: Option<TileId>,
        priority: &Priority,
    ) -> Result<Neighbour, SourceError> {
        let Some(tile) = tile.filter(|&tile| self.source.info.may_have(tile)) else {
            return Ok(Neighbour::Known(None));
        };
        if let Some(rim) = self.known_rim(tile) {
            return Ok(Neighbour::Known(rim));
        }
        match self.source.fetch_shared(tile, priority).await {
            Ok(bytes) => Ok(Neighbour::Fetched(tile, bytes.unwrap_or_default())),
            Err(error) if error.retry_after.is_some() => Err(error),
            Err(_) => Ok(Neighbour::Known(None)),
        }
    }

    /// The outer `None` means not known, and the inner one known to be missing.
    pub(super) fn known_rim(&self, tile: TileId) -> Option<Option<Arc<Rim>>> {
        Some(locked(&self.rims).get(&tile)?.as_ref().map(|(rim, _)| rim.clone()))
    }

    pub(super) fn known_elevation(&self, tile: TileId) -> Option<Arc<Elevation>> {
        locked(&self.rims).get(&tile)?.as_ref()?.1.upgrade()
    }

    /// Returns its rim.
    pub(super) fn remember(
        &self,
        tile: TileId,
        elevation: Option<&Arc<Elevation>>,
    ) -> Option<Arc<Rim>> {
        let known = elevation.map(|it| (Arc::new(Rim::of(it)), Arc::downgrade(it)));
        let mut rims = locked(&self.rims);
        if rims.len() >= MAX_RIMS {
            rims.clear();
        }
        rims.insert(tile, known.clone());
        Some(known?.0)
    }
}
