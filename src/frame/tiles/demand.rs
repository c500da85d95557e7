//! Finds the best tiles that the cache has for a region, and notes which tiles the view needs.
//!
//! A tile that is on its way is stood in for by its children, or else by an ancestor. A tile that
//! is absent, damaged or out of reach is replaced by its parent, which is then wanted in its stead.

use std::sync::Arc;

use foldhash::HashMap;

use super::cache::Cache;
use super::entry::{Data, Handle, Tile};
use super::holding::Wants;
use crate::frame::program::Pass;
use crate::frame::route::Routes;
use crate::geo::TileId;
use crate::pipeline::{SourceId, Supply, TileKey};
use crate::source::{Content, SourceInfo};
use crate::stage::{Heights, Mesh, Recipe};

/// How many levels down stand-ins are looked for.
const STAND_IN_DEPTH: u8 = 2;
/// How many levels up an image is looked for. Beyond that, one texel would be wider than the tile.
const IMAGE_ANCESTORS: u8 = 10;

/// A tile, and the region in which it is shown. Later pieces cover earlier ones.
#[derive(Clone, Copy)]
pub(in crate::frame) struct Piece<'a> {
    pub(in crate::frame) region: TileId,
    pub(in crate::frame) tile: TileId,
    pub(in crate::frame) handle: Handle,
    /// Its meshes and what they were made by, unless it is an image.
    pub(in crate::frame) meshes: Option<(&'a [Mesh], &'a Arc<Recipe>)>,
}

impl<'a> Piece<'a> {
    /// The tile's mesh for a pass or, if the tile is from an earlier scene, the nearest thing to
    /// it.
    pub(in crate::frame) fn mesh(&self, pass: &Pass) -> Option<&'a Mesh> {
        self.meshes?.0.get(self.mesh_index(pass)?)
    }

    /// That mesh's place in the tile's recipe.
    pub(in crate::frame) fn mesh_index(&self, pass: &Pass) -> Option<usize> {
        let ((_, recipe), wanted) = self.meshes.zip(pass.mesh.as_ref())?;
        let is_current = Arc::ptr_eq(recipe, &wanted.all);
        if is_current { Some(wanted.index) } else { recipe.stand_in_for(&wanted.all, wanted.index) }
    }

    pub(in crate::frame) fn is_image(&self) -> bool {
        self.meshes.is_none()
    }

    /// Whether the tile has anything for a pass to draw.
    pub(in crate::frame) fn has_geometry(&self, pass: &Pass) -> bool {
        self.mesh(pass).is_some_and(|mesh| !mesh.chunks.is_empty())
    }
}

/// An elevation tile.
#[derive(Clone, Debug)]
pub(in crate::frame) struct Ground {
    pub(in crate::frame) tile: TileId,
    pub(in crate::frame) handle: Handle,
    pub(in crate::frame) heights: Arc<Heights>,
}

/// How much of what a view wants is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    /// Tiles are on their way, or none can be had.
    #[default]
    Waiting,
    /// Some are, and the others are out of reach for now.
    Stalled,
    /// All.
    Whole,
}

pub(in crate::frame) struct Demand<'a> {
    cache: &'a Cache,
    /// The tiles to hold, each with its most urgent priority.
    held: HashMap<TileKey, f32>,
    readiness: Readiness,
    /// The camera's zoom, which says which labels the tiles must have.
    pub(in crate::frame) zoom: f64,
}

impl<'a> Demand<'a> {
    pub(in crate::frame) fn new(cache: &'a Cache) -> Self {
        let readiness = match cache.feeds.are_settled() && cache.feeds.failure().is_none() {
            true => Readiness::Whole,
            false if cache.feeds.is_any_due() => Readiness::Waiting,
            false => Readiness::Stalled,
        };
        Self { cache, held: HashMap::default(), readiness, zoom: 0.0 }
    }

    /// The route, whose tiles are held apart from these.
    pub(in crate::frame) fn routes(&self) -> &'a Routes {
        &self.cache.routes
    }

    /// The tiles to hold, and how many of those that were wanted are there.
    pub(in crate::frame) fn finish(self) -> Wants {
        // Heights alone are no map.
        let is_blank =
            |&key| self.drawable(key).is_none_or(|it| matches!(it.data, Data::Heights(_)));
        let is_bare = self.readiness == Readiness::Stalled && self.held.keys().all(is_blank);
        let readiness = if is_bare { Readiness::Waiting } else { self.readiness };
        Wants { tiles: self.held.into_iter().collect(), zoom: self.zoom, readiness }
    }

    /// How many times as far away as it is distant ground counts, when its level is chosen.
    pub(in crate::frame) fn depth_scale(&self) -> f64 {
        self.cache.lod_bias.exp2()
    }

    /// `None` while the source is being opened.
    pub(in crate::frame) fn info(&self, source: SourceId) -> Option<&'a SourceInfo> {
        self.cache.feeds.info(source)
    }

    /// Likewise.
    pub(in crate::frame) fn supply(&self, source: SourceId) -> Option<&'a Supply> {
        self.cache.feeds.supply(source)
    }

    /// Appends the pieces that show a region with tiles of level `z`, or the nearest level
    /// that the source has. Under memory pressure they are coarser, by the depth that `priority` is.
    pub(in crate::frame) fn vector(
        &mut self,
        source: SourceId,
        region: TileId,
        z: u8,
        priority: f32,
        pieces: &mut Vec<Piece<'a>>,
    ) {
        let Some(info) = self.info(source).filter(|info| z + info.underzoom >= info.min_zoom)
        else {
            return;
        };
        if let Some(levels) = self.cache.pressure.levels_at(priority) {
            let z = z.min(info.max_zoom).saturating_sub(levels).max(info.min_zoom);
            self.fill(source, info, region, z, priority, pieces);
        }
    }

    fn fill(
        &mut self,
        source: SourceId,
        info: &SourceInfo,
        region: TileId,
        z: u8,
        priority: f32,
        pieces: &mut Vec<Piece<'a>>,
    ) {
        if z > region.z {
            for child in region.children() {
                self.fill(source, info, child, z, priority, pieces);
            }
            return;
        }
        // The margins of a vector tile may show beyond its source's bounds, but not a picture's.
        let is_image = info.content == Some(Content::Images);
        let spills = info.fills_from_parent && !is_image;
        if !(spills || info.touches(region.ancestor(z))) {
            return;
        }
        let start = pieces.len();
        let (best, awaited) = self.want(
            TileKey { source, tile: region.ancestor(z) },
            if is_image { z.saturating_sub(IMAGE_ANCESTORS) } else { 0 },
            priority,
        );
        let deepest = (z + STAND_IN_DEPTH).min(info.max_zoom);
        if !awaited.is_some_and(|tile| self.finer(source, region, tile.z + 1..=deepest, pieces)) {
            pieces.splice(start..start, best.and_then(|(tile, data)| piece(region, tile, data)));
        }
    }

    /// The elevation tile of level `z` above a region, or the nearest level that the source has;
    /// and whether a better one is on its way.
    pub(in crate::frame) fn ground(
        &mut self,
        source: SourceId,
        region: TileId,
        z: u8,
    ) -> (Option<Ground>, bool) {
        let Some(info) = self.info(source) else { return (None, self.cache.feeds.is_due(source)) };
        let z =
            z.min(info.max_zoom).saturating_sub(self.cache.pressure.levels_at(0.0).unwrap_or(0));
        let tile = region.ancestor(z.max(info.min_zoom));
        // Heights decide which other tiles are visible, so they come first, from the top down.
        let (best, awaited) = self.want(TileKey { source, tile }, 0, f32::from(tile.z) - 100.0);
        (best.and_then(|(tile, data)| ground(tile, data)), awaited.is_some())
    }

    /// The finest elevation tile above a region that is there, without asking for any.
    pub(in crate::frame) fn cached_ground(
        &self,
        source: SourceId,
        region: TileId,
    ) -> Option<Ground> {
        region.ancestry().find_map(|tile| ground(tile, self.cache.ready(TileKey { source, tile })?))
    }

    /// Holds on to an elevation tile from an earlier frame. Returns false if it has gone.
    pub(in crate::frame) fn keep(&mut self, source: SourceId, ground: &Ground) -> bool {
        let key = TileKey { source, tile: ground.tile };
        let is_there = self.cache.ready(key).is_some_and(|tile| tile.handle == ground.handle);
        if is_there {
            self.hold(key, f32::MAX);
        }
        is_there
    }

    /// Returns the tile or its nearest ready ancestor up to a level, and the tile that is awaited, if one is.
    fn want(
        &mut self,
        key: TileKey,
        shallowest: u8,
        priority: f32,
    ) -> (Option<(TileId, &'a Tile)>, Option<TileId>) {
        let Some(info) = self.info(key.source) else { return (None, None) };
        let mut awaited = None;
        for tile in key.tile.ancestry().filter(|&tile| tile.z >= shallowest && info.may_have(tile))
        {
            let (key, ready) = (TileKey { tile, ..key }, self.drawable(TileKey { tile, ..key }));
            if awaited.is_none() || ready.is_some() {
                self.hold(key, priority);
            }
            let is_current = self.cache.ready(key).is_some_and(|tile| {
                self.cache.feeds.is_current(key.source, tile.version) && self.zoom < tile.next_due
            });
            if !is_current {
                let is_delayed = self.cache.is_delayed(key);
                self.readiness = self.readiness.min(if is_delayed {
                    Readiness::Stalled
                } else {
                    Readiness::Waiting
                });
            }
            match ready {
                Some(data) => return (Some((tile, data)), awaited),
                None if is_current || self.cache.is_delayed(key) => {}
                None => awaited = awaited.or(Some(tile)),
            }
        }
        (None, awaited)
    }

    fn drawable(&self, key: TileKey) -> Option<&'a Tile> {
        self.cache.ready(key).filter(|tile| !matches!(tile.data, Data::Missing))
    }

    /// Appends ready tiles of the given levels, and returns whether they fill the region.
    fn finer(
        &mut self,
        source: SourceId,
        region: TileId,
        levels: std::ops::RangeInclusive<u8>,
        pieces: &mut Vec<Piece<'a>>,
    ) -> bool {
        for z in levels.clone() {
            if z > region.z {
                let children = region.children();
                let filled =
                    children.map(|child| self.finer(source, child, z..=*levels.end(), pieces));
                return filled == [true; 4];
            }
            let key = TileKey { source, tile: region.ancestor(z) };
            if let Some(data) = self.drawable(key) {
                self.hold(key, f32::MAX);
                pieces.extend(piece(region, key.tile, data));
                return true;
            }
        }
        false
    }

    fn hold(&mut self, key: TileKey, priority: f32) {
        self.held.entry(key).and_modify(|held| *held = held.min(priority)).or_insert(priority);
    }
}

fn piece(region: TileId, tile: TileId, data: &Tile) -> Option<Piece<'_>> {
    let meshes = match &data.data {
        Data::Meshes(meshes, recipe) => Some((&meshes[..], recipe)),
        Data::Image => None,
        Data::Heights(_) | Data::Missing => return None,
    };
    Some(Piece { region, tile, handle: data.handle, meshes })
}

fn ground(tile: TileId, data: &Tile) -> Option<Ground> {
    let Data::Heights(heights) = &data.data else { return None };
    Some(Ground { tile, handle: data.handle, heights: heights.clone() })
}
