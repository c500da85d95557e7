//! Lays the route's tiles on one frame's ground.
//!
//! The route is drawn on the bare ground, before all that stands on it. Where that hides it, it is
//! drawn again, faintly. A ridge must still hide it then, so the pixels where one does are marked
//! while the depths are those of the terrain alone.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::edition::STAND_IN_LEVELS;
use super::paint::{Gauge, paint};
use super::{Routes, arrows};
use crate::frame::atmosphere::Fog;
use crate::frame::cover::{FAR, cover, ground_distances, slant_levels};
use crate::frame::look::Look;
use crate::frame::plan::{Blocks, Op, Style};
use crate::frame::terrain::{Grids, Patches, Stance, Surface};
use crate::frame::{Handle, Program};
use crate::geo::{Camera, Cell, TileId};
use crate::shaders::{Grid, RoutePaint, RouteSizes};
use crate::stage::{ROUTE_CELLS, ROUTE_REACH_PX};

/// The most squares that a flat map's ground is cut into.
const MAX_SQUARES: usize = 200;

/// What one frame wants of the route.
pub(in crate::frame) struct Spread<'a> {
    routes: &'a Routes,
    gauge: Gauge,
    /// The ground of a flat map.
    squares: Vec<Cell>,
    /// The tiles that would be drawn if all were there, in rising order.
    best: Vec<TileId>,
}

impl<'a> Spread<'a> {
    pub(in crate::frame) fn new(
        routes: &'a Routes,
        program: &Program,
        stance: &Stance,
        patches: &Patches<'_>,
        fog: Option<Fog>,
    ) -> Self {
        let gauge = Gauge::new(&program.scene.route, stance.zoom);
        let mut spread = Self { routes, gauge, squares: Vec::new(), best: Vec::new() };
        if routes.route().is_none() || gauge.width_px <= 0.0 {
            return spread;
        }
        let deepest = gauge.level() as u8;
        if stance.relief > 0.0 {
            spread.best.extend(patches.cells().map(|cell| cell.tile.ancestor(deepest)));
        } else {
            let level = |_, depth| (stance.zoom - 1.5 * slant_levels(depth)).min(deepest.into());
            let reach = fog.map_or(FAR * stance.projection.distance(), Fog::reach);
            let covered = cover(&stance.projection, MAX_SQUARES, reach, level, |_| [0.0; 2]);
            spread.squares.extend(covered.iter().map(|covered| covered.cell));
            spread.best.extend(spread.squares.iter().map(|cell| cell.tile));
        }
        spread.best.sort_unstable();
        spread
    }

    /// The tiles to hold. Coarser ones stand in as the camera zooms out or moves on.
    pub(in crate::frame) fn wanted(&self) -> Arc<[TileId]> {
        let with_stand_ins = |tile: &TileId| {
            [0, 1, STAND_IN_LEVELS].map(|up| tile.ancestor(tile.z.saturating_sub(up)))
        };
        self.best.iter().flat_map(with_stand_ins).collect()
    }

    pub(in crate::frame) fn into_draws(
        self,
        (program, look, camera): (&Program, &Look<'_>, &Camera),
        (stance, grids): (&Stance, &Grids<'_>),
        blocks: &mut Blocks,
    ) -> RouteDraws {
        let (Some(edition), Some(fixtures)) = (&self.routes.shown, &program.fixtures.guidance)
        else {
            return RouteDraws::default();
        };
        let style = &program.scene.route;
        let surfaces = if stance.relief > 0.0 {
            grids.surfaces.clone()
        } else {
            self.squares.iter().map(|&cell| Surface::level(cell, stance)).collect()
        };
        let mut sizes = HashMap::default();
        let piece = |Surface { cell, grid, heights }| {
            let best = cell.tile.ancestry().find(|tile| self.best.binary_search(tile).is_ok())?;
            let (id, entry) = edition.best(best)?;
            let cells_within =
                |px| Some(entry.tile.cells_in(cell.tile, id, px)).filter(|it| !it.is_empty());
            let all_cells = cells_within(ROUTE_REACH_PX)?;
            let (sizes, has_arrows) = *sizes.entry(id).or_insert_with(|| {
                let arrows = (camera.zoom >= style.arrow_min_zoom)
                    .then(|| arrows::in_tile((id, &entry.tile), edition, &self.gauge, camera));
                push_sizes(self.gauge.sizes(id), &arrows.unwrap_or_default(), blocks)
            });
            let [_, furthest] = ground_distances(&stance.projection, cell);
            let depth = (furthest / stance.projection.distance()).hypot(1.0);
            let cells = if has_arrows {
                all_cells
            } else {
                cells_within(self.gauge.line_px(id, depth, camera.pitch))?
            };
            // Each of the route's cells is cut into as many squares as the grid has there.
            let (corner, size) = cell.tile.within(id);
            let across = (size * f64::from(ROUTE_CELLS)).max(1.0) as u32;
            let (drape, squares) = (corner.extend(size).as_vec3().into(), grid.cells / across);
            let grid = Grid { drape, cells: squares.max(1), ..grid };
            Some(Piece { tile: entry.handle, cells, grid, heights, sizes })
        };
        let pieces = surfaces.into_iter().filter_map(piece).collect();

        let paint = paint(style, edition, camera.zoom);
        let mut with_opacity = |technique, opacity| {
            let mut style = look.fixture(technique);
            style.blocks[1] = blocks.push(bytemuck::bytes_of(&RoutePaint { opacity, ..paint }));
            style
        };
        let seen = with_opacity(fixtures.seen, 1.0);
        let hidden = (style.hidden_opacity > 0.0)
            .then(|| with_opacity(fixtures.hidden, style.hidden_opacity));
        let ridges = fixtures.ridges.and_then(|technique| Some(Style { technique, ..hidden? }));
        RouteDraws { pieces, seen: Some(seen), ridges, hidden }
    }
}

/// Adds a tile's block of uniforms. Returns where it starts, and whether it has arrows.
fn push_sizes(mut sizes: RouteSizes, arrows: &[[[f32; 4]; 2]], blocks: &mut Blocks) -> (u32, bool) {
    sizes.arrow_count = arrows.len() as u32;
    for (index, &arrow) in arrows.iter().enumerate() {
        [sizes.heads[index], sizes.shafts[index]] = arrow;
    }
    (blocks.push(bytemuck::bytes_of(&sizes)), !arrows.is_empty())
}

/// The cells of one tile that lie on one square of the ground.
struct Piece {
    tile: Handle,
    cells: Range<u32>,
    grid: Grid,
    heights: [Option<Handle>; 2],
    /// Where its tile's block of uniforms starts.
    sizes: u32,
}

/// The route in one frame, ready to be drawn.
#[derive(Default)]
pub(in crate::frame) struct RouteDraws {
    pieces: Vec<Piece>,
    seen: Option<Style>,
    ridges: Option<Style>,
    hidden: Option<Style>,
}

impl RouteDraws {
    pub(in crate::frame) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Appends the draws of what nothing hides so far.
    pub(in crate::frame) fn draw_seen(&self, ops: &mut Vec<Op>) {
        self.draw(self.seen, true, ops);
    }

    /// Appends the draws that mark where the terrain hides it.
    pub(in crate::frame) fn mark_ridges(&self, ops: &mut Vec<Op>) {
        self.draw(self.ridges, false, ops);
    }

    /// Appends the draws of what anything else hides.
    pub(in crate::frame) fn draw_hidden(&self, ops: &mut Vec<Op>) {
        self.draw(self.hidden, false, ops);
    }

    /// Skirts close the steps between two grids, but most of a skirt is under the ground.
    fn draw(&self, style: Option<Style>, has_skirts: bool, ops: &mut Vec<Op>) {
        let Some(mut style) = style else { return };
        for &Piece { tile, ref cells, mut grid, heights, sizes } in &self.pieces {
            style.blocks[2] = sizes;
            grid.skirts = if has_skirts { grid.skirts } else { [0.0; 4] };
            ops.extend([Op::Style(style), Op::Route { tile, cells: cells.clone(), grid, heights }]);
        }
    }
}
