//! The shape of the ground.

use glam::{Vec2, vec2};

use super::SIZE_M;
use super::noise::{noise, ramp, ridges};
use super::valley::{self, HEAD_NORTH_M, PASS_NORTH_M};

/// Samples a side: one for each pixel of the deepest elevation tiles.
pub(super) const SAMPLES: usize = 1024;
pub(super) const STEP_M: f32 = SIZE_M / SAMPLES as f32;

/// Each peak's name, its valley coordinates, and how far it stands above the range.
pub(super) const PEAKS: [(&str, Vec2, f32); 4] = [
    ("Piz Furcla", vec2(1500.0, 6900.0), 820.0),
    ("Dent Blava", vec2(-2900.0, 4300.0), 380.0),
    ("Corn da Glatsch", vec2(4700.0, 4300.0), 820.0),
    ("Munt Suleglia", vec2(3600.0, -2300.0), 450.0),
];

/// Heights at the centres of a square of samples, row after row from the north-west.
pub(super) struct Relief(Vec<f32>);

impl Relief {
    pub(super) fn generate() -> Self {
        let position = |index: usize| (index as f32 + 0.5) * STEP_M - SIZE_M / 2.0;
        let row = |y| (0..SAMPLES).map(move |x| height_m(vec2(position(x), position(y))));
        Self((0..SAMPLES).flat_map(row).collect())
    }

    /// The height at a position, which is sea level outside the world.
    pub(super) fn at(&self, position: Vec2) -> f32 {
        let at = (position + SIZE_M / 2.0) / STEP_M - 0.5;
        if at.min_element() < 0.0 || at.max_element() >= (SAMPLES - 1) as f32 {
            return 0.0;
        }
        let (x, y) = (at.x as usize, at.y as usize);
        let row = |y: usize| {
            let (west, east) = (self.0[y * SAMPLES + x], self.0[y * SAMPLES + x + 1]);
            west + (east - west) * (at.x - x as f32)
        };
        row(y) + (row(y + 1) - row(y)) * (at.y - y as f32)
    }

    /// The rise per metre to the east and to the south, measured over `reach_m` each way.
    pub(super) fn gradient(&self, at: Vec2, reach_m: f32) -> Vec2 {
        let rise = |step: Vec2| self.at(at + step * reach_m) - self.at(at - step * reach_m);
        vec2(rise(Vec2::X), rise(Vec2::Y)) / (2.0 * reach_m)
    }
}

fn height_m(at: Vec2) -> f32 {
    let island = ramp(SIZE_M / 2.0 - 100.0, SIZE_M / 2.0 - 4000.0, at.length());
    if island == 0.0 {
        return 0.0;
    }
    let valley @ Vec2 { x: across_m, y: north_m } = valley::locate(at);
    let from_axis_m = vec2(across_m, (north_m - HEAD_NORTH_M).max(0.0)).length();
    let from_floor_m = from_axis_m - valley::half_width_m(north_m);

    // The pass is a smooth saddle in the eastern range, so that a road can climb it.
    let pass = ramp(1500.0, 450.0, (north_m - PASS_NORTH_M).abs()) * ramp(0.0, 300.0, across_m);
    let warp = vec2(noise(at / 2600.0), noise(at / 2600.0 + 40.0)) * 330.0;
    let crests = ridges((at + warp) / 3900.0 + vec2(3.1, 8.4));
    let range_m = 330.0 + 1750.0 * crests;
    let saddle_m = (720.0 + 130.0 * crests) * (1.0 - 0.8 * ramp(3000.0, 8500.0, across_m));
    let range_m = range_m + (saddle_m - range_m) * pass;

    let peak_m = |&(_, summit, rise_m): &(&str, Vec2, f32)| {
        // Between a cone and a pyramid, which gives a summit its arêtes.
        let offset = (valley + warp * 0.3 - summit).abs();
        let distance_m = 0.45 * (offset.length() + offset.element_sum());
        rise_m * (1.0 - distance_m / 2700.0).max(0.0).powi(2)
    };
    let side = (from_floor_m / 2300.0).clamp(0.0, 1.0);
    let side = 0.5 * ramp(0.0, 1.0, side) + 0.5 * side * (2.0 - side) * ramp(0.0, 0.15, side);
    island * (valley::floor_m(north_m) + side * (range_m + PEAKS.iter().map(peak_m).sum::<f32>()))
}
