//! The heights of one elevation tile, as the terrain is drawn from them.

use glam::DVec2;

use super::roughness::Roughness;

/// The number of cells a side of a terrain grid at its finest.
pub const GRID_CELLS: u32 = 128;

/// Heights at the corners of a tile's cells, so that neighbouring tiles meet along their edges.
#[derive(Debug)]
pub struct Heights {
    /// The number of cells a side, a power of two. There is one more corner.
    pub cells: u32,
    /// The corners, row after row from the north-west, in steps above the lowest one.
    pub samples: Vec<u16>,
    /// The height of the lowest corner.
    pub lowest_m: f32,
    /// The height of one step.
    pub step_m: f32,
    pub(super) roughness: Roughness,
}

impl Heights {
    pub(super) fn row(&self, y: usize) -> &[u16] {
        let side = self.cells as usize + 1;
        &self.samples[y * side..][..side]
    }

    fn to_metres(&self, steps: f64) -> f64 {
        f64::from(self.lowest_m) + steps * f64::from(self.step_m)
    }

    /// The height at a point of the tile's unit square, on the grid of every `stride`th corner.
    /// Each cell is two triangles that share its diagonal from the north-west, as in
    /// `heights.wgsl`.
    pub fn height_m(&self, at: DVec2, stride: u32) -> f64 {
        let cells = f64::from(self.cells / stride);
        let at = at.clamp(DVec2::ZERO, DVec2::ONE) * cells;
        let cell = at.floor().min(DVec2::splat(cells - 1.0));
        let (within, x, y, stride) = (at - cell, cell.x as usize, cell.y as usize, stride as usize);
        let corner =
            |dx: usize, dy: usize| f64::from(self.row((y + dy) * stride)[(x + dx) * stride]);
        let third = if within.x > within.y { corner(1, 0) } else { corner(0, 1) };
        let rise = (third - corner(0, 0)) * within.max_element()
            + (corner(1, 1) - third) * within.min_element();
        self.to_metres(corner(0, 0) + rise)
    }

    /// The lowest and highest point of a square of the tile that is a descendant tile's.
    pub fn range_m(&self, corner: DVec2, size: f64) -> [f64; 2] {
        let cells = f64::from(self.cells);
        if size * cells < 1.0 {
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
            let heights = corners.map(|offset| self.height_m(corner + offset * size, 1));
            return [f64::min, f64::max].map(|pick| heights.into_iter().fold(heights[0], pick));
        }
        let square = [corner.x, corner.y, size].map(|part| (part * cells) as usize);
        let range = self.roughness.range(square).unwrap_or_else(|| self.scan_range(square));
        range.map(|steps| self.to_metres(steps.into()))
    }

    /// The lowest and highest sample of a square, given as column, row and width in cells.
    pub(super) fn scan_range(&self, [x, y, width]: [usize; 3]) -> [u16; 2] {
        let samples = (y..=y + width).flat_map(|y| &self.row(y)[x..=x + width]);
        samples.fold([u16::MAX, 0], |[low, high], &sample| [low.min(sample), high.max(sample)])
    }

    /// The most by which such a square's surface moves if only every `stride`th corner is drawn.
    pub fn error_m(&self, corner: DVec2, size: f64, stride: u32) -> f64 {
        let square = [corner.x, corner.y, size].map(|part| (part * f64::from(self.cells)) as usize);
        f64::from(self.roughness.error(square, stride) * self.step_m)
    }
}
