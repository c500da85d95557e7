//! Chooses a view's patches, and turns them into grids and drapes.

use std::hash::BuildHasher;

use glam::DVec2;

use super::drapes::{DrapeLimits, Drapes};
use super::morph::{Morph, Morphs, Shape};
use super::stance::Stance;
use crate::frame::atmosphere::Fog;
use crate::frame::cover::{Covered, cover, ground_distances, priority, slant_levels};
use crate::frame::look::Look;
use crate::frame::meshes::Lens;
use crate::frame::plan::{Canvas, Op, Style};
use crate::frame::sheet::{self, Pieces};
use crate::frame::tiles::{Demand, Ground};
use crate::geo::{Cell, EQUATOR_M, TileId, world_size_px};
use crate::shaders::Grid;
use crate::stage::GRID_CELLS;

/// How many pixels a grid may be off before one of twice the cells is drawn, by its cells a side.
/// Each step costs four times the triangles, so the last ones must earn more.
fn tolerance_px(cells: u32) -> f64 {
    match cells {
        ..32 => 0.75,
        32 => 1.5,
        _ => 3.0,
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

    /// Moves each patch's shape on from the frame before.
    pub(in crate::frame) fn morph(
        &self,
        before: &Morphs,
        demand: &mut Demand<'_>,
    ) -> (Morphs, Vec<Quarters>) {
        let mut morphs = Morphs::default();
        let mut keep =
            |ground: &Ground| self.stance.source.is_some_and(|source| demand.keep(source, ground));
        let quarters = self.patches.iter().map(|patch| {
            Quarters(
                patch
                    .cell
                    .tile
                    .children()
                    .map(|quarter| morphs.advance(before, quarter, &patch.shape, &mut keep)),
            )
        });
        let quarters = quarters.collect();
        (morphs, quarters)
    }

    /// Appends the grids. `styles` are for patches that are clear of fog, and for the others.
    pub(in crate::frame) fn draw(
        &self,
        quarters: &[Quarters],
        drapes: &Drapes,
        styles: [Style; 2],
        is_foggy: impl Fn(f64) -> bool,
        ops: &mut Vec<Op>,
    ) {
        let mut current = None;
        for (patch, Quarters(morphs)) in self.patches.iter().zip(quarters) {
            let style = styles
                [usize::from(is_foggy(ground_distances(&self.stance.projection, patch.cell)[1]))];
            ops.extend((current.replace(style) != Some(style)).then_some(Op::Style(style)));
            let (tile, children) = (patch.cell.tile, patch.cell.tile.children());
            let found =
                children.map(|quarter| drapes.find(quarter).filter(|_| !patch.pieces.is_empty()));
            let is_whole = (1..4)
                .all(|index| (&morphs[index], found[index]) == (&morphs[0], found[0]))
                && morphs[0].covers(tile);
            if is_whole {
                ops.push(self.grid(patch.cell, &morphs[0], found[0]));
            } else {
                ops.extend((0..4).map(|index| {
                    self.grid(patch.cell.with_tile(children[index]), &morphs[index], found[index])
                }));
            }
        }
    }

    fn grid(&self, cell: Cell, morph: &Morph, drape: Option<(TileId, usize)>) -> Op {
        let stance = self.stance;
        let window = |shape: &Shape| match shape {
            Shape::Grid(Ground { tile, heights, .. }, stride) => {
                let (corner, size) = cell.tile.within(*tile);
                let window = (corner.extend(size) * f64::from(heights.cells))
                    .as_vec3()
                    .extend(*stride as f32);
                (window, [heights.lowest_m, heights.step_m])
            }
            level => (glam::Vec4::W, [level.height_m(DVec2::ZERO, stance.center_m) as f32, 0.0]),
        };
        let [(old_window, old_scale), (window, scale)] = [&morph.old, &morph.new].map(window);
        let cells =
            (window.z / window.w).max(old_window.z / old_window.w).clamp(1.0, GRID_CELLS as f32);
        let (drape_corner, drape_size) =
            cell.tile.within(drape.map_or(cell.tile, |(shown, _)| shown));
        let grid = Grid {
            corner: ((cell.origin().extend(0.0) - stance.projection.eye()) * EQUATOR_M)
                .as_vec3()
                .into(),
            size: (cell.tile.size() * EQUATOR_M) as f32,
            drape: drape_corner.extend(drape_size).as_vec3().into(),
            cells: cells as u32,
            window: window.into(),
            old_window: old_window.into(),
            scale,
            old_scale,
            old_share: morph.old_share() as f32,
            skirt: (self.skirt(cell.tile, morph) * EQUATOR_M) as f32,
        };
        let heights =
            [&morph.new, &morph.old].map(|shape| shape.ground().map(|ground| ground.handle));
        Op::Grid { grid, drape: drape.map(|(_, number)| number), heights }
    }

    /// Grids that have settled differ by a few pixels, a small part of their width. One that is
    /// coarse for want of finer elevation can be off by as much as its cells are wide.
    fn skirt(&self, tile: TileId, morph: &Morph) -> f64 {
        let pixel = |ground: &Ground| ground.tile.size() / f64::from(ground.heights.cells);
        let coarsest = [&morph.old, &morph.new]
            .into_iter()
            .filter_map(Shape::ground)
            .map(pixel)
            .fold(0.0, f64::max);
        (tile.size() / 16.0).max(4.0 * coarsest) * self.stance.relief
    }
}

/// The shapes of a patch's four quarters.
pub(in crate::frame) struct Quarters([Morph; 4]);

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
