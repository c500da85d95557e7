//! An image with its mip levels, as the GPU takes it.
//!
//! They are made here and not by blits, for which a software driver compiles shaders at every start.

/// RGBA texels, premultiplied if they are colours.
#[derive(Debug, PartialEq, Eq)]
pub struct MipChain {
    /// The width and height of the first level.
    pub size_px: [u32; 2],
    /// How many levels it has.
    pub levels: u32,
    /// Level after level, and row after row from the top left.
    pub texels: Vec<[u8; 4]>,
}

impl MipChain {
    /// The levels of a tile. Coarser tiles take over before it shrinks further.
    pub(super) const TILE_LEVELS: u32 = 3;

    /// Takes the first level, and adds others until it has `most_levels` or is down to one texel.
    pub fn new(size_px: [u32; 2], mut texels: Vec<[u8; 4]>, most_levels: u32) -> Self {
        let levels = most_levels.min(size_px[0].max(size_px[1]).ilog2() + 1);
        let size = |level| Self::level_px(size_px, level).map(|px| px as usize);
        let area = |level| size(level).iter().product::<usize>();
        let more = (1..levels).map(area).sum::<usize>();
        texels.reserve_exact(more);
        texels.resize(area(0) + more, [0; 4]);
        let mut rest = &mut texels[..];
        for level in 1..levels {
            let (from, to) = rest.split_at_mut(area(level - 1));
            shrink((from, size(level - 1)), (to, size(level)));
            rest = to;
        }
        Self { size_px, levels, texels }
    }

    /// The size of a level, given that of the first.
    pub fn level_px(size_px: [u32; 2], level: u32) -> [u32; 2] {
        size_px.map(|px| (px >> level).max(1))
    }
}

/// Makes each texel the mean of the four that are nearest to its middle.
fn shrink(
    (from, [from_width, from_height]): (&[[u8; 4]], [usize; 2]),
    (to, [width, height]): (&mut [[u8; 4]], [usize; 2]),
) {
    let pairs = |from: usize, to: usize| {
        let first = move |index: usize| ((2 * index + 1) * from - to) / (2 * to);
        (0..to).map(first).map(move |first| [first, (first + 1).min(from - 1)])
    };
    let columns: Vec<_> = pairs(from_width, width).collect();
    for (row, sources) in to.chunks_exact_mut(width).zip(pairs(from_height, height)) {
        let [upper, lower] = sources.map(|y| &from[y * from_width..][..from_width]);
        for (texel, &[left, right]) in row.iter_mut().zip(&columns) {
            *texel = mean([upper[left], upper[right], lower[left], lower[right]]);
        }
    }
}

/// Two channels at a time, with room above each for their sum.
fn mean(texels: [[u8; 4]; 4]) -> [u8; 4] {
    const TWO_CHANNELS: u32 = 0x00ff_00ff;
    let two_means = |shift: u32| {
        let sum: u32 =
            texels.iter().map(|&it| u32::from_ne_bytes(it) >> shift & TWO_CHANNELS).sum();
        ((sum + 0x0002_0002) >> 2 & TWO_CHANNELS) << shift
    };
    (two_means(0) | two_means(8)).to_ne_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_of_a_ramp_is_that_ramp() {
        for size_px @ [width, height] in [[64, 64], [63, 33], [50, 1], [1, 7], [1, 1]] {
            let ramp =
                |index: u32| [index % width * 4, index / width * 4, 255, 7].map(|it| it as u8);
            let chain = MipChain::new(size_px, (0..width * height).map(ramp).collect(), u32::MAX);
            assert_eq!(MipChain::level_px(size_px, chain.levels - 1), [1, 1]);
            let mut texels = chain.texels.iter();
            for level in 0..chain.levels {
                let [columns, rows] = MipChain::level_px(size_px, level);
                for (index, texel) in (0..columns * rows).zip(&mut texels) {
                    let places =
                        [(index % columns, columns, width), (index / columns, rows, height)];
                    for (&channel, (at, count, whole)) in texel.iter().zip(places) {
                        let step = whole as f32 / count as f32;
                        let error = f32::from(channel) / 4.0 - ((at as f32 + 0.5) * step - 0.5);
                        let allowed = if whole.is_power_of_two() { 0.0 } else { 0.5 * step };
                        assert!(error.abs() <= allowed, "{size_px:?} {level} {index}: {error}");
                    }
                    assert_eq!(texel[2..], [255, 7]);
                }
            }
            assert_eq!(texels.len(), 0);
        }
    }
}
