//! The terrain-grid stage: from heights at the centres of pixels to heights at their corners.
//!
//! A corner takes the mean of the four pixels around it. On the tile's edge two of them belong to
//! the neighbour, so the slope is carried on outwards instead. Neighbours then agree wherever the
//! ground is straight, and the skirts hide what is left.

use super::{Elevation, Heights};

/// Below the deepest trench and above the highest peak.
const EARTH_M: [f32; 2] = [-11_000.0, 9_000.0];

/// Makes terrain grids.
#[derive(Default)]
pub struct TerrainGridStage {
    /// One row of corners' heights, still at the centres of the columns.
    row_m: Vec<f32>,
    corners_m: Vec<f32>,
}

impl TerrainGridStage {
    /// Makes the grid of one tile.
    pub fn run(&mut self, Elevation { size, heights_m }: &Elevation) -> Heights {
        let _span = tracing::debug_span!("terrain grid").entered();
        let row = |y: usize| &heights_m[y * size..][..*size];
        self.corners_m.clear();
        for y in 0..=*size {
            let (near, far, weight) = match y {
                0 => (0, 1, -0.5),
                _ if y == *size => (y - 1, y - 2, -0.5),
                _ => (y - 1, y, 0.5),
            };
            self.row_m.clear();
            self.row_m.extend(row(near).iter().zip(row(far)).map(|(a, b)| a + (b - a) * weight));
            let row = &self.row_m;
            self.corners_m.push(1.5 * row[0] - 0.5 * row[1]);
            self.corners_m.extend(row.iter().zip(&row[1..]).map(|(a, b)| 0.5 * (a + b)));
            self.corners_m.push(1.5 * row[size - 1] - 0.5 * row[size - 2]);
        }

        // In whole centimetres, because the least and greatest of integers vectorise.
        let to_cm = |metres: &f32| (metres * 100.0) as i32;
        let range = (self.corners_m.iter().map(to_cm))
            .fold([i32::MAX, i32::MIN], |[low, high], cm| [low.min(cm), high.max(cm)]);
        let [lowest_m, highest_m] =
            range.map(|cm| (cm as f32 / 100.0).clamp(EARTH_M[0], EARTH_M[1]));
        let step_m = (highest_m - lowest_m).max(1.0) / f32::from(u16::MAX);
        let per_metre = step_m.recip();
        let to_steps = |metres: &f32| ((metres - lowest_m) * per_metre + 0.5) as u16;
        let samples = self.corners_m.iter().map(to_steps).collect();
        Heights { cells: *size as u32, samples, lowest_m, step_m }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;

    #[test]
    fn a_slope_stays_a_slope_out_to_the_edges() {
        let slope = |at: DVec2| -200.0 + 900.0 * at.x + 300.0 * at.y;
        let center = |i: u32| (DVec2::new((i % 64).into(), (i / 64).into()) + 0.5) / 64.0;
        let heights_m = (0..64 * 64).map(|i| slope(center(i)) as f32).collect();
        let heights = TerrainGridStage::default().run(&Elevation { size: 64, heights_m });
        for at in [DVec2::ZERO, DVec2::ONE, DVec2::X, DVec2::new(0.123, 0.777)] {
            assert!((heights.height_m(at) - slope(at)).abs() < 0.03, "{at}");
        }
        for size in [0.25, 1.0 / 1024.0] {
            let corner = DVec2::new(0.5, 0.25);
            let [low, high] = heights.range_m(corner, size);
            assert!(
                (low - slope(corner)).abs() < 0.03 && (high - slope(corner + size)).abs() < 0.03
            );
        }
    }
}
