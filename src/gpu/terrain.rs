//! The terrain pass: skirted grids, raised in the vertex shader, under their drapes.

use std::ops::Range;

use super::arena::{Arena, Span};
use super::commands::Commands;
use super::drape::Drapes;
use super::pipelines::Pipelines;
use super::tiles::Tiles;
use super::{GpuError, shaders};
use crate::frame::Patch;
use crate::stage::GRID_CELLS;

/// Cells are listed in bands this wide, so that a row's vertices are still cached for the next.
const BAND_CELLS: u16 = 8;

/// The indices of a grid of each size, which all patches share.
pub(super) struct Grids {
    indices: Span,
    /// By the logarithm of the number of cells a side.
    ranges: Vec<Range<u32>>,
}

impl Grids {
    pub(super) fn new(arena: &mut Arena) -> Result<Self, GpuError> {
        let (mut indices, mut ranges) = (Vec::<u16>::new(), Vec::new());
        for cells in (0..=GRID_CELLS.ilog2()).map(|log| 1 << log) {
            // The skirt is one more ring of cells, which the shader folds down.
            let (start, skirted, side) = (indices.len() as u32, cells + 2, cells + 3);
            for band in (0..skirted).step_by(BAND_CELLS.into()) {
                for row in 0..skirted {
                    for corner in
                        (band..skirted.min(band + BAND_CELLS)).map(|column| row * side + column)
                    {
                        let opposite = corner + side + 1;
                        indices.extend([
                            corner,
                            corner + 1,
                            opposite,
                            corner,
                            opposite,
                            opposite - 1,
                        ]);
                    }
                }
            }
            ranges.push(start..indices.len() as u32);
        }
        Ok(Self { indices: arena.store(bytemuck::cast_slice(&indices))?, ranges })
    }

    pub(super) fn record(
        &self,
        commands: &mut Commands<'_>,
        pipelines: &Pipelines,
        tiles: &Tiles,
        drapes: &Drapes,
        patches: &[Patch],
    ) {
        commands.bind_pipeline(*pipelines.terrain);
        commands.bind_indices(&self.indices);
        for &Patch { to_clip, cells, drape, heights, origin, span, lowest_m, step_m, skirt_m } in
            patches
        {
            let Some(heights) = tiles.heights(heights) else { continue };
            let (to_clip, origin) = (to_clip.to_cols_array_2d(), origin.to_array());
            commands.bind_sets(1, &[drapes.set(drape), heights], &[]);
            commands.push(&shaders::Grid {
                to_clip,
                origin,
                span,
                cells,
                lowest_m,
                step_m,
                skirt_m,
            });
            commands.draw_indexed(self.ranges[cells.ilog2() as usize].clone());
            commands.counts.patches += 1;
        }
    }
}
