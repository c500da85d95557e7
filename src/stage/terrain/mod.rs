//! The terrain-grid stage: heights, bounds, normals and contours from an elevation tile.
//!
//! An image has heights at the centres of its pixels; a grid needs them at the corners. Each corner
//! takes its height and its normal from the four pixels around it. On a tile's edge some of those
//! are its neighbours', so both sides come to the same values and there is no seam.

mod contours;
mod heights;
mod rim;
mod roughness;
mod slopes;

pub use self::heights::{GRID_CELLS, Heights};
pub use self::rim::{Rim, Rims};
use super::{Decoded, Elevation, MipChain};
use crate::geo::TileId;

/// A finished elevation tile.
#[derive(Debug)]
pub struct TerrainTile {
    /// The heights, for the CPU.
    pub heights: Heights,
    /// For the GPU, each corner's sample as a low and a high byte, and then how far its normal
    /// leans east and south, in 127ths above 128.
    pub texels: Vec<[u8; 4]>,
}

/// Makes terrain grids and contours.
#[derive(Default)]
pub struct TerrainGridStage {
    padded_m: Vec<f32>,
    corners_m: Vec<f32>,
    contours: contours::ContourTracer,
}

/// The pixels north-west, north-east, south-west and south-east of each corner of one row.
fn around_corners(padded: &[f32], side: usize, y: usize) -> impl Iterator<Item = [f32; 4]> {
    let (north, south) = padded[y * side..][..2 * side].split_at(side);
    let pairs = |row| <[f32]>::iter(row).zip(&row[1..]);
    pairs(north).zip(pairs(south)).map(|((&a, &b), (&c, &d))| [a, b, c, d])
}

/// The nearest whole number from 0 to `most`. Unlike a cast, this vectorises.
#[inline]
fn nearest(value: f32, most: f32) -> u32 {
    // From here on an `f32` has steps of one, so that its low bits count them.
    const WHOLE: f32 = (1 << 23) as f32;
    (value.clamp(0.0, most) + WHOLE).to_bits() - WHOLE.to_bits()
}

impl TerrainGridStage {
    /// Makes the grid of one tile.
    pub fn grid(&mut self, elevation: &Elevation, rims: &Rims, tile: TileId) -> TerrainTile {
        let _span = tracing::debug_span!("terrain grid").entered();
        let mut heights = self.heights(elevation, rims);
        heights.roughness = roughness::Roughness::measure(&heights);

        let size = elevation.size;
        let per_metre = (tile.fraction_per_metre() * size as f64 / 2.0) as f32;
        let mut texels = Vec::with_capacity(heights.samples.len());
        for y in 0..=size {
            let corners = around_corners(&self.padded_m, size + 2, y).zip(heights.row(y));
            texels.extend(corners.map(|([a, b, c, d], sample)| {
                let (east, south) = ((a + c - b - d) * per_metre, (a + b - c - d) * per_metre);
                let scale = 127.0 / (1.0 + east * east + south * south).sqrt();
                let byte = |lean: f32| nearest(lean * scale + 128.0, 255.0);
                (u32::from(*sample) | byte(east) << 16 | byte(south) << 24).to_le_bytes()
            }));
        }
        TerrainTile { heights, texels }
    }

    /// Makes the image of one tile's slopes.
    pub fn slopes(&mut self, elevation: &Elevation, rims: &Rims, tile: TileId) -> MipChain {
        let _span = tracing::debug_span!("terrain grid").entered();
        rim::pad(elevation, rims, &mut self.padded_m);
        slopes::image(&self.padded_m, elevation.size, tile)
    }

    /// Traces the contours of `tile` from the elevation of `source`: itself or an ancestor.
    pub fn contours(
        &mut self,
        elevation: &Elevation,
        rims: &Rims,
        source: TileId,
        tile: TileId,
    ) -> Decoded {
        let _span = tracing::debug_span!("terrain grid").entered();
        let heights = self.heights(elevation, rims);
        Decoded { layers: vec![self.contours.trace(&heights, source, tile)], ..Decoded::default() }
    }

    fn heights(&mut self, elevation: &Elevation, rims: &Rims) -> Heights {
        let size = elevation.size;
        rim::pad(elevation, rims, &mut self.padded_m);
        self.corners_m.clear();
        for y in 0..=size {
            let corners = around_corners(&self.padded_m, size + 2, y);
            self.corners_m.extend(corners.map(|[a, b, c, d]| 0.25 * ((a + b) + (c + d))));
        }
        // In whole metres, because the least and greatest of integers vectorise.
        let metres = self.corners_m.iter().map(|&metres| metres as i32);
        let [low, high] =
            metres.fold([i32::MAX, i32::MIN], |[low, high], m| [low.min(m), high.max(m)]);
        // A step is a power of two, so that neighbours round to the same heights where they can.
        let steps_per_metre =
            (1u32 << (65_535 / (high - low + 2).min(65_535)).ilog2().min(6)) as f32;
        let lowest_m = (low - 1) as f32;
        let to_steps =
            |metres: &f32| nearest((metres - lowest_m) * steps_per_metre, 65_535.0) as u16;
        let samples = self.corners_m.iter().map(to_steps).collect();
        Heights {
            cells: size as u32,
            samples,
            lowest_m,
            step_m: steps_per_metre.recip(),
            roughness: Default::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;

    const TILE: TileId = TileId::new(12, 2000, 2048);

    /// `height_m` takes fractions of a tile, and the tile lies at `corner`.
    fn elevation(corner: DVec2, height_m: impl Fn(DVec2) -> f64) -> Elevation {
        let center = |i: u32| corner + (DVec2::new((i % 64).into(), (i / 64).into()) + 0.5) / 64.0;
        Elevation {
            size: 64,
            heights_m: (0..64 * 64).map(|i| height_m(center(i)) as f32).collect(),
        }
    }

    fn rough_m(at: DVec2) -> f64 {
        900.0 + 300.0 * (at.x * 47.0).sin() * (at.y * 31.0 + at.x * 5.0).cos()
    }

    #[test]
    fn a_slope_stays_a_slope_out_to_the_edges() {
        let slope = |at: DVec2| -200.0 + 900.0 * at.x + 300.0 * at.y;
        let tile = TerrainGridStage::default().grid(
            &elevation(DVec2::ZERO, slope),
            &Rims::default(),
            TILE,
        );
        for at in [DVec2::ZERO, DVec2::ONE, DVec2::X, DVec2::new(0.123, 0.777)] {
            assert!((tile.heights.height_m(at, 4) - slope(at)).abs() < 0.03, "{at}");
        }
        for size in [0.25, 1.0 / 16.0, 1.0 / 1024.0] {
            let corner = DVec2::new(0.5, 0.25);
            let [low, high] = tile.heights.range_m(corner, size);
            assert!(
                (low - slope(corner)).abs() < 0.03 && (high - slope(corner + size)).abs() < 0.03
            );
        }
        // The tile is 9784 m wide, so the normal leans 900 / 9830 west and 300 / 9830 north.
        assert!(tile.texels.iter().all(|texel| texel[2..] == [128 - 12, 128 - 4]));
        assert!(tile.heights.error_m(DVec2::ZERO, 1.0, 16) < 0.1);
    }

    #[test]
    fn neighbours_agree_along_their_edge_whichever_others_are_missing() {
        for rows in [0..=0, -1..=1, 0..=1] {
            let [west, east] = [0, 1].map(|column| {
                let rims = std::array::from_fn(|i| {
                    let (x, y) = (column + i as i32 % 3 - 1, i as i32 / 3 - 1);
                    let rim =
                        || Rim::of(&elevation(DVec2::new(x.into(), y.into()), rough_m)).into();
                    ((0..=1).contains(&x) && rows.contains(&y)).then(rim)
                });
                TerrainGridStage::default().grid(
                    &elevation(DVec2::X * f64::from(column), rough_m),
                    &rims,
                    TILE,
                )
            });
            for y in 0..=64 {
                let along = f64::from(y) / 64.0;
                let heights = [(&west, 1.0), (&east, 0.0)]
                    .map(|(tile, x)| tile.heights.height_m(DVec2::new(x, along), 1));
                assert!((heights[0] - heights[1]).abs() < 0.02, "{rows:?} {y}");
                assert_eq!(
                    west.texels[y as usize * 65 + 64][2..],
                    east.texels[y as usize * 65][2..]
                );
            }
        }
    }

    #[test]
    fn the_stated_error_of_a_coarser_grid_is_near_its_true_one() {
        let heights = TerrainGridStage::default()
            .grid(&elevation(DVec2::ZERO, rough_m), &Rims::default(), TILE)
            .heights;
        for stride in [2, 4, 8, 16] {
            let corners = (0..65 * 65).map(|i| DVec2::new((i % 65).into(), (i / 65).into()) / 64.0);
            let worst = corners
                .map(|at| (heights.height_m(at, stride) - heights.height_m(at, 1)).abs())
                .fold(0.0, f64::max);
            assert!(
                (0.75..1.6).contains(&(heights.error_m(DVec2::ZERO, 1.0, stride) / worst)),
                "{stride}"
            );
        }
    }
}
