//! Finds the best tiles that the cache has for a region, and notes which tiles the view needs.
//!
//! A tile that is on its way is stood in for by its children, or else by an ancestor. A tile that
//! is absent or damaged is replaced by its parent, which is then wanted in its stead.

use foldhash::HashMap;

use super::cache::{Cache, Data, Handle, Lookup, Tile};
use crate::geo::TileId;
use crate::pipeline::TileKey;
use crate::source::SourceInfo;
use crate::stage::{Chunk, Heights};

/// How many levels below its shallowest a source is still drawn. Each costs four times the tiles.
pub(super) const UNDERZOOM: u8 = 2;
/// How many levels down stand-ins are looked for.
const STAND_IN_DEPTH: u8 = 2;

/// A vector tile, and the region in which it is shown. Later pieces cover earlier ones.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub(super) region: TileId,
    pub(super) tile: TileId,
    pub(super) handle: Handle,
    pub(super) meshes: &'a [Vec<Chunk>],
}

/// An elevation tile.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub(super) tile: TileId,
    pub(super) handle: Handle,
    pub(super) heights: &'a Heights,
}

pub(super) struct Demand<'a> {
    cache: &'a Cache,
    /// The tiles to hold, each with its most urgent priority.
    held: HashMap<TileKey, f32>,
    is_met: bool,
}

impl<'a> Demand<'a> {
    pub(super) fn new(cache: &'a Cache) -> Self {
        Self { cache, held: HashMap::default(), is_met: true }
    }

    /// The tiles to hold, and whether all that were wanted are there.
    pub(super) fn finish(self) -> (Vec<(TileKey, f32)>, bool) {
        (self.held.into_iter().collect(), self.is_met)
    }

    /// `None` while the source is being opened.
    pub(super) fn info(&mut self, source: usize) -> Option<&'a SourceInfo> {
        let info = self.cache.sources[source].as_ref();
        self.is_met &= info.is_some();
        info
    }

    /// Appends the pieces that show a region with vector tiles of level `z`, or the nearest level
    /// that the source has.
    pub(super) fn vector(
        &mut self,
        source: usize,
        region: TileId,
        z: u8,
        priority: f32,
        pieces: &mut Vec<Piece<'a>>,
    ) {
        let Some(info) = self.info(source).filter(|info| z + UNDERZOOM >= info.min_zoom) else {
            return;
        };
        let z = z.clamp(info.min_zoom, info.max_zoom);
        if z > region.z {
            for child in region.children() {
                self.vector(source, child, z, priority, pieces);
            }
            return;
        }
        let start = pieces.len();
        let (best, awaited) = self.want(TileKey { source, tile: region.ancestor(z) }, priority);
        let deepest = (z + STAND_IN_DEPTH).min(info.max_zoom);
        if !awaited.is_some_and(|tile| self.finer(source, region, tile.z + 1..=deepest, pieces)) {
            pieces.splice(start..start, best.and_then(|(tile, data)| piece(region, tile, data)));
        }
    }

    /// The elevation tile of level `z` above a region, or the nearest level that the source has.
    pub(super) fn ground(&mut self, source: usize, region: TileId, z: u8) -> Option<Ground<'a>> {
        let info = self.info(source)?;
        let tile = region.ancestor(z.clamp(info.min_zoom, info.max_zoom));
        // Heights decide which other tiles are visible, so they come first, from the top down.
        let priority = f32::from(tile.z) - 100.0;
        match self.want(TileKey { source, tile }, priority).0? {
            (tile, Tile { handle, data: Data::Heights(heights), .. }) => {
                Some(Ground { tile, handle: *handle, heights })
            }
            _ => None,
        }
    }

    /// Returns the tile or its nearest ready ancestor, and the tile that is awaited, if one is.
    fn want(
        &mut self,
        key: TileKey,
        priority: f32,
    ) -> (Option<(TileId, &'a Tile)>, Option<TileId>) {
        let Some(info) = self.info(key.source) else { return (None, None) };
        let mut awaited = None;
        let ancestry = std::iter::successors(Some(key.tile), |tile| tile.parent());
        for tile in ancestry.filter(|&tile| info.may_have(tile)) {
            let key = TileKey { tile, ..key };
            match self.cache.lookup(key) {
                Lookup::Ready(data) => {
                    self.hold(key, priority);
                    return (Some((tile, data)), awaited);
                }
                _ if awaited.is_some() => continue,
                Lookup::Pending => (awaited, self.is_met) = (Some(tile), false),
                Lookup::Missing => {}
            }
            self.hold(key, priority);
        }
        (None, awaited)
    }

    /// Appends ready tiles of the given levels, and returns whether they fill the region.
    fn finer(
        &mut self,
        source: usize,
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
            if let Lookup::Ready(data) = self.cache.lookup(key) {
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
    let Data::Meshes(meshes, _) = &data.data else { return None };
    Some(Piece { region, tile, handle: data.handle, meshes })
}
