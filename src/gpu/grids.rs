//! The indices of the skirted terrain grids, whose vertices the shader makes up.

use std::ops::Range;

use super::GpuError;
use super::arena::{Arena, Span};
use crate::shaders::Grid;
use crate::stage::GRID_CELLS;

/// Cells are listed in bands this wide, so that a row's vertices are still cached for the next.
const BAND_CELLS: u16 = 8;

/// Grids up to this size also come without a skirt, which would be most of them.
const SMALL_CELLS: u32 = 8;

/// The indices of a grid of each size, which all patches share.
pub(super) struct Grids {
    pub(super) indices: Span,
    /// By the logarithm of the number of cells a side.
    skirted: Vec<Range<u32>>,
    bare: Vec<Range<u32>>,
}

/// Appends the triangles of a grid. Its skirt is one more ring of cells, which the shader folds down.
fn push_grid(indices: &mut Vec<u16>, cells: u16, has_skirt: bool) -> Range<u32> {
    let (start, side) = (indices.len() as u32, cells + 3);
    let span = if has_skirt { 0..cells + 2 } else { 1..cells + 1 };
    for band in span.clone().step_by(BAND_CELLS.into()) {
        for row in span.clone() {
            for corner in (band..span.end.min(band + BAND_CELLS)).map(|column| row * side + column)
            {
                let opposite = corner + side + 1;
                indices.extend([corner, corner + 1, opposite, corner, opposite, opposite - 1]);
            }
        }
    }
    start..indices.len() as u32
}

impl Grids {
    pub(super) fn new(arena: &mut Arena) -> Result<Self, GpuError> {
        let mut indices = Vec::new();
        let [skirted, bare] =
            [(GRID_CELLS, true), (SMALL_CELLS, false)].map(|(most, has_skirt)| {
                (0..=most.ilog2()).map(|log| push_grid(&mut indices, 1 << log, has_skirt)).collect()
            });
        Ok(Self { indices: arena.store(bytemuck::cast_slice(&indices))?, skirted, bare })
    }

    /// The indices of a grid.
    pub(super) fn range(&self, grid: &Grid) -> Range<u32> {
        let size = grid.cells.ilog2() as usize;
        self.bare
            .get(size)
            .filter(|_| grid.skirts == [0.0; 4])
            .unwrap_or(&self.skirted[size])
            .clone()
    }
}
