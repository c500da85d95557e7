//! The indices of the skirted terrain grids, whose vertices the shader makes up.

use std::ops::Range;

use super::GpuError;
use super::arena::{Arena, Span};
use crate::stage::GRID_CELLS;

/// Cells are listed in bands this wide, so that a row's vertices are still cached for the next.
const BAND_CELLS: u16 = 8;

/// The indices of a grid of each size, which all patches share.
pub(super) struct Grids {
    pub(super) indices: Span,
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

    /// The indices of the grid with this many cells a side.
    pub(super) fn range(&self, cells: u32) -> Range<u32> {
        self.ranges[cells.ilog2() as usize].clone()
    }
}
