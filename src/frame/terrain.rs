//! Plans the map on terrain: which patches to draw, from which heights, under which drapes.
//!
//! A *patch* is a cell that is no larger on screen than its drape, so one near the camera is a
//! fraction of a vector tile. Every choice here follows from the camera and from tiles that the
//! camera selects, so the settled picture does not depend on what else is cached.

use std::hash::BuildHasher;

use glam::{DMat3, DVec2};

use super::cover::{Covered, cover, priority, slant_levels};
use super::demand::{Demand, Ground, Piece};
use super::drapes::Drapes;
use super::plan::{Patch, Sheet, Surface};
use super::sheet::{Look, SheetBuilder};
use crate::geo::{Camera, Cell, Projection, TileId, Viewport, world_per_metre};
use crate::stage::GRID_CELLS;

/// Cells shallower than this are so wide that the Earth's whole range of heights bounds them well.
const FIRST_MEASURED_LEVEL: u8 = 8;
const EARTH_RANGE_M: [f64; 2] = [-500.0, 9000.0];
/// The number of cells a side with which a cell's range of heights is measured.
const MEASURING_CELLS: u32 = 32;
/// The number of pixels a side that an elevation tile is taken to have until it is loaded.
const ELEVATION_PX: u32 = 256;

/// How much of the true heights a camera shows: none from straight above, or from so far that
/// mountains are a few pixels high.
pub(super) fn relief(camera: &Camera) -> f64 {
    let ease = |t: f64| t.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * t.clamp(0.0, 1.0));
    ease(camera.pitch / 20.0) * ease(camera.zoom - 7.0)
}

/// The level of the elevation tiles that give a tile this many cells a side.
fn elevation_level(tile: TileId, cells: u32) -> u8 {
    tile.z.saturating_sub((ELEVATION_PX / cells).ilog2() as u8)
}

/// A camera above terrain, and the cells that it sees.
pub(super) struct Landscape {
    pub(super) projection: Projection,
    source: usize,
    zoom: f64,
    /// The world's z for a metre of height, exaggeration included.
    z_per_metre: f64,
    metres_per_world: f64,
    cells: Vec<Covered>,
}

impl Landscape {
    pub(super) fn new(
        camera: &Camera,
        viewport: &Viewport,
        (source, scale): (usize, f64),
        max_patches: usize,
        demand: &mut Demand<'_>,
    ) -> Self {
        let metres_per_world = 1.0 / world_per_metre(camera.center.lat);
        let z_per_metre = scale / metres_per_world;
        let center = camera.center.to_world();
        let under_center = TileId::containing(center, camera.zoom as u8 + 1);
        let ground = demand.ground(source, under_center, elevation_level(under_center, GRID_CELLS));
        let center_m = ground.map_or(0.0, |Ground { tile, heights, .. }| {
            let center = center.with_x(center.x.rem_euclid(1.0));
            heights.height_m((center - tile.bounds().min) / tile.size())
        });
        let projection = Projection::new(camera, viewport, center_m * z_per_metre);

        // A drape is 512 px wide, as a tile is at its own zoom, and may be stretched by a seventh.
        let level = |depth: f64| camera.zoom + 0.8 - depth.log2() - 0.5 * slant_levels(depth);
        let z_range =
            |tile| range_m(source, tile, metres_per_world, demand).map(|m| m * z_per_metre);
        let cells = cover(&projection, max_patches, level, z_range);
        Self { projection, source, zoom: camera.zoom, z_per_metre, metres_per_world, cells }
    }

    /// Finds the heights and the vector tiles of every patch.
    pub(super) fn gather<'a>(&self, look: &Look<'_>, demand: &mut Demand<'a>) -> Vec<Draped<'a>> {
        let sources = look.sources();
        let draped = |&covered: &Covered| {
            let tile = covered.cell.tile;
            let z = tile.z.min(self.zoom as u8);
            let pieces = |&source: &usize| {
                let mut pieces = Vec::new();
                demand.vector(source, tile, z, priority(&self.projection, covered), &mut pieces);
                (source, pieces)
            };
            let pieces = sources.iter().map(pieces).collect();
            Draped { cell: covered.cell, pieces, patch: self.patch(covered, demand) }
        };
        self.cells.iter().map(draped).collect()
    }

    fn patch(&self, Covered { cell, depth }: Covered, demand: &mut Demand<'_>) -> Patch {
        let coarser = u32::from(depth > 1.0) + u32::from(depth > 3.0);
        let cells = GRID_CELLS >> coarser;
        let mut patch = Patch {
            to_clip: self.projection.cell_to_clip(cell, self.z_per_metre).as_mat4(),
            cells: 1,
            drape: 0,
            heights: None,
            origin: glam::Vec2::ZERO,
            span: 0.0,
            lowest_m: 0.0,
            step_m: 0.0,
            skirt_m: 0.0,
        };
        let level = elevation_level(cell.tile, cells);
        if let Some(Ground { tile, handle, heights }) = demand.ground(self.source, cell.tile, level)
        {
            let (corner, size) = cell.tile.within(tile);
            patch.heights = Some(handle);
            patch.origin = (corner * f64::from(heights.cells)).as_vec2();
            patch.span = (size * f64::from(heights.cells)) as f32;
            patch.cells = cells.min(patch.span as u32).max(1);
            (patch.lowest_m, patch.step_m) = (heights.lowest_m, heights.step_m);
            // Deep enough for a cliff between this grid and a neighbour two levels coarser.
            let widest_cell = (cell.tile.size() / f64::from(patch.cells))
                .max(tile.size() / f64::from(heights.cells));
            patch.skirt_m = (8.0 * widest_cell * self.metres_per_world) as f32;
        }
        patch
    }
}

/// The lowest and highest ground that a tile can have.
fn range_m(
    source: usize,
    tile: TileId,
    metres_per_world: f64,
    demand: &mut Demand<'_>,
) -> [f64; 2] {
    let Some(info) = demand.info(source) else { return [0.0; 2] };
    if tile.z < FIRST_MEASURED_LEVEL.max(info.min_zoom) {
        return EARTH_RANGE_M;
    }
    let Some(ground) = demand.ground(source, tile, elevation_level(tile, MEASURING_CELLS)) else {
        return [0.0; 2];
    };
    let (corner, size) = tile.within(ground.tile);
    let [low, high] = ground.heights.range_m(corner, size);
    // Finer levels have peaks and gorges that this one smooths away.
    let cell_m = ground.tile.size() / f64::from(ground.heights.cells) * metres_per_world;
    let hidden = if ground.tile.z < info.max_zoom { cell_m.min(1000.0) } else { 0.0 };
    [low - hidden, high + hidden]
}

/// A patch, and what its drape shows.
pub(super) struct Draped<'a> {
    cell: Cell,
    pieces: Vec<(usize, Vec<Piece<'a>>)>,
    patch: Patch,
}

impl Draped<'_> {
    fn content(&self, look: &Look<'_>) -> u64 {
        let pieces = self.pieces.iter().flat_map(|(_, pieces)| pieces);
        let tiles: Vec<_> = pieces.map(|piece| (piece.region, piece.handle)).collect();
        // Without tiles there is only the background, which no zoom changes.
        let style = (!tiles.is_empty()).then(|| {
            let renderers: Vec<_> = look.passes.iter().map(|pass| pass.index).collect();
            (look.zoom.to_bits(), renderers)
        });
        foldhash::quality::FixedState::default().hash_one((tiles, style))
    }

    fn sheet(&self, look: &Look<'_>, drape_px: u32) -> Sheet {
        let patch = self.cell.tile;
        let to_clip = |cell: Cell| {
            let (corner, size) = cell.tile.within(patch);
            DMat3::from_scale_angle_translation(DVec2::splat(2.0 * size), 0.0, 2.0 * corner - 1.0)
        };
        let mut builder = SheetBuilder::new(look, [drape_px; 2], to_clip);
        for (source, pieces) in &self.pieces {
            for &piece in pieces {
                builder.add(*source, 0, piece, piece.region == patch);
            }
        }
        builder.finish()
    }
}

/// Gives each patch a drape, and plans those that are out of date.
pub(super) fn surface(
    draped: &[Draped<'_>],
    look: &Look<'_>,
    drape_px: u32,
    drapes: &mut Drapes,
) -> Surface {
    drapes.assign(draped.iter().map(|draped| draped.cell.tile));
    let (mut redraws, mut patches) = (Vec::new(), Vec::new());
    for draped in draped {
        let Some((drape, is_stale)) = drapes.show(draped.cell.tile, draped.content(look)) else {
            continue;
        };
        if is_stale {
            redraws.push((drape, draped.sheet(look, drape_px)));
        }
        patches.push(Patch { drape, ..draped.patch });
    }
    Surface::Terrain { drape_px, redraws, patches }
}
