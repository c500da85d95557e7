//! Chooses a view's patches, with the shape and the drape that each should have.

use std::hash::BuildHasher;

use super::drapes::{DrapeLimits, Drapes};
use super::grids::{Grids, Part};
use super::morph::{Morph, Morphs, Shape};
use super::stance::Stance;
use crate::frame::atmosphere::Fog;
use crate::frame::cover::{Covered, FAR, MOUNTAINS_M, cover, priority, slant_levels};
use crate::frame::look::{Drawn, Look};
use crate::frame::meshes::Lens;
use crate::frame::plan::Canvas;
use crate::frame::sheet::{Pieces, Sheet};
use crate::frame::tiles::{Demand, Ground};
use crate::geo::{Cell, world_size_px};
use crate::scene::Source;
use crate::stage::GRID_CELLS;

/// How many pixels a grid may be off before one of twice the cells is drawn, by its cells a side.
/// Each step costs four times the triangles, so the last ones must earn more.
fn tolerance_px(cells: u32) -> f64 {
    match cells {
        ..32 => 1.5,
        32 => 4.0,
        _ => 8.0,
    }
}

/// The margin above and below a quarter, as a part of its width, when it is tested for being in
/// view.
const SLACK: f64 = 0.1;

struct Patch<'a> {
    cell: Cell,
    /// The shape of each quarter that is in view: the one that it should have, until it is morphed.
    quarters: [Option<Morph>; 4],
    /// What its drape shows.
    pieces: Vec<Pieces<'a>>,
    has_drape: bool,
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
        let (info, depth_scale) = (demand.info(source), demand.depth_scale());
        let level = |tile, depth: f64| {
            // A drape is 512 px wide, as a tile is at its own zoom, and may be stretched by a
            // seventh.
            let level = stance.zoom + 0.8 - depth.log2() - 0.75 * slant_levels(depth * depth_scale);
            // A patch takes its heights from one tile, so it cannot be wider than the source's
            // widest.
            let widest =
                info.filter(|info| info.touches(tile)).map_or(0.0, |info| info.min_zoom.into());
            if stance.zoom + f64::from(Source::MAX_UNDERZOOM) > widest {
                level.max(widest)
            } else {
                level
            }
        };
        let unfogged = (FAR * stance.projection.distance())
            .max(MOUNTAINS_M * stance.world_per_metre * stance.relief.min(1.0));
        let reach = fog.map_or(unfogged, Fog::reach);
        let cells =
            cover(&stance.projection, limit, reach, level, |tile| stance.z_range(tile, demand));
        let sources = draped.map(Look::sources).unwrap_or_default();
        let has_background = draped
            .iter()
            .flat_map(|look| &look.passes)
            .any(|painted| painted.pass.source.is_none());
        let patch = |covered @ Covered { cell, depth }: Covered| {
            let (tile, priority) = (cell.tile, priority(&stance.projection, covered));
            let mut pieces = Vec::new();
            for &Drawn { source, .. } in &sources {
                let mut found = Vec::new();
                let bias = demand.info(source).map_or(0.0, |info| info.level_bias);
                let z = (f64::from(tile.z).min(stance.zoom) + bias) as u8;
                demand.vector(source, tile, z, priority, &mut found);
                pieces.extend(
                    (!found.is_empty())
                        .then(|| (source, found.into_iter().map(|piece| (0, piece)).collect())),
                );
            }
            // Normals want an elevation pixel for every two on screen nearby, and fewer far away.
            let ground = demand.ground(source, tile, tile.z.saturating_sub(u8::from(depth > 1.5)));
            Patch {
                cell,
                quarters: tile.children().map(|quarter| {
                    shape(stance, cell.with_tile(quarter), &ground).map(Morph::settled)
                }),
                has_drape: has_background || !pieces.is_empty(),
                pieces,
            }
        };
        Self { patches: cells.into_iter().map(patch).collect(), stance }
    }

    pub(in crate::frame) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.patches.iter().map(|patch| patch.cell)
    }

    /// What the drapes show, patch by patch.
    pub(in crate::frame) fn pieces(&self) -> Vec<Pieces<'a>> {
        let of_patch = |Patch { cell, pieces, .. }: &Patch<'a>| {
            let mut pieces = pieces.clone();
            pieces.iter_mut().flat_map(|(_, it)| it).for_each(|(wrap, _)| *wrap = cell.wrap);
            pieces
        };
        self.patches.iter().flat_map(of_patch).collect()
    }

    /// Plans the drapes that this frame draws. `look_hash` stands for all that the look puts in
    /// them.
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
            self.patches.iter().filter(|patch| patch.has_drape).map(content).collect();
        let canvas = |(tile, number)| {
            let patch = self.patches.iter().find(|patch| patch.cell.tile == tile)?;
            let mut canvas = Canvas::default();
            Sheet::new(&patch.pieces, look, Lens::Drape(tile), [limits.size_px; 2], mask)
                .draw(&look.passes, &mut canvas.ops);
            Some((number, canvas))
        };
        drapes.choose(&wanted, limits).into_iter().filter_map(canvas).collect()
    }

    /// Moves the shape of each visible quarter on from the frame before, and returns them all.
    pub(in crate::frame) fn morph(&mut self, before: &Morphs, demand: &mut Demand<'_>) -> Morphs {
        let (mut morphs, source) = (Morphs::default(), self.stance.source);
        let mut keep = |ground: &Ground| source.is_some_and(|source| demand.keep(source, ground));
        for Patch { cell, quarters, .. } in &mut self.patches {
            for (quarter, morph) in cell.tile.children().into_iter().zip(quarters) {
                *morph = morph
                    .take()
                    .map(|wanted| morphs.advance(before, quarter, &wanted.new, &mut keep));
            }
        }
        morphs
    }

    /// One grid for each patch, or one for each visible quarter where they differ.
    pub(in crate::frame) fn into_grids(self, drapes: &Drapes) -> Grids<'a> {
        let mut parts = Vec::new();
        for Patch { cell, has_drape, quarters: morphs, .. } in self.patches {
            let children = cell.tile.children();
            let found = children.map(|quarter| drapes.find(quarter).filter(|_| has_drape));
            let is_alike =
                (1..4).all(|index| (&morphs[index], found[index]) == (&morphs[0], found[0]));
            let is_whole =
                is_alike && morphs[0].as_ref().is_some_and(|morph| morph.covers(cell.tile));
            let tiles = if is_whole { std::slice::from_ref(&cell.tile) } else { &children };
            let each = tiles.iter().zip(morphs).zip(found);
            parts.extend(each.filter_map(|((&tile, morph), drape)| {
                Some(Part { cell: cell.with_tile(tile), morph: morph?, drape })
            }));
        }
        Grids::new(parts, self.stance)
    }
}

/// A quarter's shape, from its patch's elevation and whether better is on its way. `None` if it is
/// out of view.
fn shape(
    stance: &Stance,
    cell @ Cell { tile, .. }: Cell,
    ground: &(Option<Ground>, bool),
) -> Option<Shape> {
    let ground = match ground {
        (Some(ground), _) => ground,
        (None, true) => return Some(Shape::Awaited),
        (None, false) => return Some(Shape::Sea),
    };
    let (corner, size) = tile.within(ground.tile);
    let span = (size * f64::from(ground.heights.cells)) as u32;
    if stance.relief == 0.0 {
        return Some(Shape::Grid(ground.clone(), (2 * span).max(1)));
    }
    // What is drawn may stray from the true heights by its error, or by more while it morphs.
    let ([low, high], slack) = (
        ground.heights.range_m(corner, size).map(|metres| metres * stance.z_per_metre()),
        SLACK * tile.size(),
    );
    let origin = cell.origin();
    let depth = stance.projection.depth_if_visible(
        origin.extend(low - slack),
        (origin + tile.size()).extend(high + slack),
    )?;
    // An error matters less the further away it is, even at the same size on screen.
    let px_per_metre =
        stance.z_per_metre() * world_size_px(stance.zoom) / (depth * depth.clamp(1.0, 2.0));
    let mut stride = (2 * span / GRID_CELLS).max(1);
    while stride <= span
        && ground.heights.error_m(corner, size, 2 * stride) * px_per_metre
            <= tolerance_px(span / stride)
    {
        stride *= 2;
    }
    Some(Shape::Grid(ground.clone(), stride))
}
