//! Chooses a view's patches, with the shape and the drape that each should have.

use std::hash::BuildHasher;

use super::drapes::{DrapeLimits, Drapes};
use super::grids::{Grids, Part};
use super::morph::{Morph, Morphs, Shape};
use super::stance::Stance;
use crate::frame::atmosphere::Fog;
use crate::frame::cover::{Covered, cover, priority, slant_levels};
use crate::frame::look::Look;
use crate::frame::meshes::Lens;
use crate::frame::plan::Canvas;
use crate::frame::sheet::{self, Pieces};
use crate::frame::tiles::{Demand, Ground};
use crate::geo::{Cell, TileId, world_size_px};

use crate::stage::GRID_CELLS;

/// How many pixels a grid may be off before one of twice the cells is drawn, by its cells a side.
/// Each step costs four times the triangles, so the last ones must earn more.
fn tolerance_px(cells: u32) -> f64 {
    match cells {
        ..32 => 1.5,
        32 => 3.0,
        _ => 6.0,
    }
}

struct Patch<'a> {
    cell: Cell,
    shape: Shape,
    /// What its drape shows.
    pieces: Vec<Pieces<'a>>,
}

/// The patches of one frame, nearest first.
pub(in crate::frame) struct Patches<'a> {
    patches: Vec<Patch<'a>>,
    stance: &'a Stance,
}

impl<'a> Patches<'a> {
    /// Finds the patches and their elevation and, for a look that is draped, their vector tiles.
    pub(in crate::frame) fn gather(
        stance: &'a Stance,
        draped: Option<&Look<'_>>,
        fog: Option<Fog>,
        limit: usize,
        demand: &mut Demand<'a>,
    ) -> Self {
        let Some(source) = stance.source else { return Self { patches: Vec::new(), stance } };
        // A drape is 512 px wide, as a tile is at its own zoom, and may be stretched by a seventh.
        let level = |depth: f64| stance.zoom + 0.8 - depth.log2() - 0.75 * slant_levels(depth);
        let cells = cover(&stance.projection, limit, fog.map(Fog::reach), level, |tile| {
            stance.z_range(tile, demand)
        });
        let sources = draped.map(Look::sources).unwrap_or_default();
        let patch = |covered @ Covered { cell, depth }: Covered| {
            let (tile, priority) = (cell.tile, priority(&stance.projection, covered));
            let mut pieces = Vec::new();
            for &(source, _) in &sources {
                let mut found = Vec::new();
                demand.vector(source, tile, tile.z.min(stance.zoom as u8), priority, &mut found);
                pieces.extend(
                    (!found.is_empty())
                        .then(|| (source, found.into_iter().map(|piece| (0, piece)).collect())),
                );
            }
            // Normals want an elevation pixel for every two on screen nearby, and fewer far away.
            let shape =
                match demand.ground(source, tile, tile.z.saturating_sub(u8::from(depth > 1.5))) {
                    (Some(ground), _) => {
                        let px_per_metre =
                            stance.z_per_metre() * world_size_px(stance.zoom) / depth;
                        let stride = stride(&ground, tile, px_per_metre);
                        Shape::Grid(ground, stride)
                    }
                    (None, true) => Shape::Awaited,
                    (None, false) => Shape::Sea,
                };
            Patch { cell, shape, pieces }
        };
        Self { patches: cells.into_iter().map(patch).collect(), stance }
    }

    /// Plans the drapes that this frame draws. `look_hash` stands for all that the look puts in them.
    pub(in crate::frame) fn redraw(
        &self,
        look: &Look<'_>,
        look_hash: u64,
        mask: usize,
        drapes: &mut Drapes,
        limits: DrapeLimits,
    ) -> Vec<(usize, Canvas)> {
        let content = |patch: &Patch| {
            let pieces = patch.pieces.iter().flat_map(|(_, pieces)| pieces);
            let tiles: Vec<_> = pieces.map(|(_, piece)| (piece.region, piece.handle)).collect();
            (patch.cell.tile, foldhash::quality::FixedState::default().hash_one((tiles, look_hash)))
        };
        let wanted: Vec<_> =
            self.patches.iter().filter(|patch| !patch.pieces.is_empty()).map(content).collect();
        let canvas = |(tile, number)| {
            let patch = self.patches.iter().find(|patch| patch.cell.tile == tile)?;
            let mut canvas = Canvas::default();
            sheet::draw(
                &patch.pieces,
                look,
                Lens::Drape(tile),
                [limits.size_px; 2],
                mask,
                &mut canvas.ops,
            );
            Some((number, canvas))
        };
        drapes.choose(&wanted, limits).into_iter().filter_map(canvas).collect()
    }

    /// Moves each patch's shape on from the frame before, and returns those of its four quarters.
    pub(in crate::frame) fn morph(
        &self,
        before: &Morphs,
        demand: &mut Demand<'_>,
    ) -> (Morphs, Vec<[Morph; 4]>) {
        let mut morphs = Morphs::default();
        let mut keep =
            |ground: &Ground| self.stance.source.is_some_and(|source| demand.keep(source, ground));
        let quarters = self.patches.iter().map(|patch| {
            patch
                .cell
                .tile
                .children()
                .map(|quarter| morphs.advance(before, quarter, &patch.shape, &mut keep))
        });
        let quarters = quarters.collect();
        (morphs, quarters)
    }

    /// One grid for each patch, or four where its quarters differ in shape or drape.
    pub(in crate::frame) fn grids(&self, quarters: Vec<[Morph; 4]>, drapes: &Drapes) -> Grids<'a> {
        let mut parts = Vec::new();
        for (Patch { cell, pieces, .. }, morphs) in self.patches.iter().zip(quarters) {
            let children = cell.tile.children();
            let found = children.map(|quarter| drapes.find(quarter).filter(|_| !pieces.is_empty()));
            let is_alike =
                (1..4).all(|index| (&morphs[index], found[index]) == (&morphs[0], found[0]));
            let tiles =
                if is_alike && morphs[0].covers(cell.tile) { &[cell.tile][..] } else { &children };
            let each = tiles.iter().zip(morphs).zip(found);
            parts.extend(each.map(|((&tile, morph), drape)| Part {
                cell: cell.with_tile(tile),
                morph,
                drape,
            }));
        }
        Grids { parts, stance: self.stance }
    }
}

/// The widest stride between corners at which a patch's error on screen is tolerable.
fn stride(ground: &Ground, patch: TileId, px_per_metre: f64) -> u32 {
    let (corner, size) = patch.within(ground.tile);
    let span = (size * f64::from(ground.heights.cells)) as u32;
    if px_per_metre == 0.0 {
        return span.max(1);
    }
    let mut stride = (span / GRID_CELLS).max(1);
    while 2 * stride <= span
        && ground.heights.error_m(corner, size, 2 * stride) * px_per_metre
            <= tolerance_px(span / stride / 2)
    {
        stride *= 2;
    }
    stride
}
