//! The plan of the valley, which the ground and everything on it follow.
//!
//! The valley winds northwards. *Valley coordinates* are metres east of its axis, and metres north.

use glam::{Vec2, vec2};

use super::noise::{noise, ramp};

/// Where the floor ends below the highest peak.
pub(super) const HEAD_NORTH_M: f32 = 4300.0;
/// Where the pass road climbs the eastern side.
pub(super) const PASS_NORTH_M: f32 = 1250.0;
pub(super) const LAKE_NORTH_M: f32 = -1750.0;
const LAKE_RADII_M: Vec2 = vec2(430.0, 950.0);

fn axis_east_m(north_m: f32) -> f32 {
    420.0 * (north_m / 2100.0).sin() + 110.0 * (north_m / 800.0 + 1.0).sin()
}

/// From valley coordinates to a position.
pub(super) fn place(across_m: f32, north_m: f32) -> Vec2 {
    vec2(axis_east_m(north_m) + across_m, -north_m)
}

/// From a position to valley coordinates.
pub(super) fn locate(at: Vec2) -> Vec2 {
    vec2(at.x - axis_east_m(-at.y), -at.y)
}

/// The height of the floor, which is level along the lake.
pub(super) fn floor_m(north_m: f32) -> f32 {
    let from_lake = north_m - LAKE_NORTH_M;
    820.0 + 0.03 * (from_lake - from_lake.clamp(-1100.0, 1100.0))
}

/// Half the width of the floor.
pub(super) fn half_width_m(north_m: f32) -> f32 {
    620.0 - 480.0 * ramp(600.0, HEAD_NORTH_M, north_m)
}

/// How far east of the axis the river runs.
pub(super) fn river_across_m(north_m: f32) -> f32 {
    let meander = 55.0 * (north_m / 170.0).sin() + 50.0 * noise(vec2(north_m / 420.0, 0.5));
    meander * half_width_m(north_m) / 620.0 - 0.3 * half_width_m(north_m)
}

/// The lake's shore, clockwise.
pub(super) fn shore() -> Vec<Vec2> {
    let point = |step: u8| {
        let around = Vec2::from_angle(-f32::from(step) / 160.0 * std::f32::consts::TAU);
        let reach = around
            * LAKE_RADII_M
            * (1.0 + 0.16 * noise(around * 1.3 + 5.0) + 0.05 * noise(around * 4.0));
        place(reach.x - 110.0, LAKE_NORTH_M + reach.y)
    };
    (0..160).map(point).collect()
}
