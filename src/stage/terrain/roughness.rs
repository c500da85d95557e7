//! A tile's range of heights, and the error of its coarser grids, block by block.

use super::Heights;

/// The width of a block in cells, and the widest stride whose error is known.
const BLOCK_CELLS: usize = 16;
const STRIDES: usize = BLOCK_CELLS.ilog2() as usize;

#[derive(Debug)]
struct Block {
    range: [u16; 2],
    /// For strides of 2, 4, 8 and 16, in steps of height.
    errors: [f32; STRIDES],
}

/// Squares are given as column, row and width in cells.
#[derive(Debug, Default)]
pub(super) struct Roughness {
    blocks_a_side: usize,
    blocks: Vec<Block>,
}

impl Roughness {
    pub(super) fn measure(heights: &Heights) -> Self {
        let blocks_a_side = heights.cells as usize / BLOCK_CELLS;
        let block = |index: usize| {
            let (x, y) = (index % blocks_a_side * BLOCK_CELLS, index / blocks_a_side * BLOCK_CELLS);
            let mut errors = std::array::from_fn(|level| halving_error(heights, x, y, 1 << level));
            // Each halving moves the surface on from where the one before left it. The worst
            // moves seldom meet in one place, so they add like independent errors.
            (1..STRIDES).for_each(|level| errors[level] = errors[level].hypot(errors[level - 1]));
            Block { range: heights.scan_range([x, y, BLOCK_CELLS]), errors }
        };
        Self { blocks_a_side, blocks: (0..blocks_a_side.pow(2)).map(block).collect() }
    }

    fn blocks(&self, [x, y, width]: [usize; 3]) -> impl Iterator<Item = &Block> {
        let (x, y, count) = (x / BLOCK_CELLS, y / BLOCK_CELLS, (width / BLOCK_CELLS).max(1));
        (y..y + count)
            .filter_map(move |y| self.blocks.get(y * self.blocks_a_side + x..)?.get(..count))
            .flatten()
    }

    /// `None` for a square that is smaller than a block.
    pub(super) fn range(&self, square: [usize; 3]) -> Option<[u16; 2]> {
        let ranges = self.blocks(square).map(|block| block.range);
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).filter(|_| square[2] >= BLOCK_CELLS)
    }

    pub(super) fn error(&self, square: [usize; 3], stride: u32) -> f32 {
        let Some(level) = stride.ilog2().checked_sub(1) else { return 0.0 };
        let errors = self
            .blocks(square)
            .map(|block| block.errors.get(level as usize).map_or(f32::MAX, |&error| error));
        errors.reduce(f32::max).unwrap_or(f32::MAX)
    }
}

/// How far the corners of a block's grid of this stride lie from the grid of twice the stride.
fn halving_error(heights: &Heights, left: usize, top: usize, stride: usize) -> f32 {
    let mut worst = 0;
    for y in (top..top + BLOCK_CELLS).step_by(2 * stride) {
        let [north, middle, south] = [0, stride, 2 * stride].map(|down| heights.row(y + down));
        for x in (left..left + BLOCK_CELLS).step_by(2 * stride) {
            let (half, whole) = (x + stride, x + 2 * stride);
            let sag = |between: u16, far: u16| {
                (2 * i32::from(between) - i32::from(north[x]) - i32::from(far)).abs()
            };
            worst = worst
                .max(sag(north[half], north[whole]))
                .max(sag(middle[x], south[x]))
                .max(sag(middle[half], south[whole]));
        }
    }
    worst as f32 / 2.0
}
