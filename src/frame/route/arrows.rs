//! The arrows that follow the route through its manoeuvres.

use super::edition::Edition;
use super::paint::{ARROW, Gauge, along};
use crate::geo::{Camera, TileId, world_per_metre, world_size_px};
use crate::shaders::ROUTE_ARROWS;
use crate::stage::{ROUTE_TILE_PX, RouteTile};

/// How far a shaft runs before and after its manoeuvre, in widths of the route.
const SHAFT: [f64; 2] = [3.5, 2.2];

/// The arrows in one tile, each as a row of `RouteSizes::heads` and one of `shafts`.
///
/// An arrow goes when the progress reaches its head. One that would run into the arrow before it
/// waits until then.
pub(super) fn in_tile(
    (id, tile): (TileId, &RouteTile),
    edition: &Edition,
    gauge: &Gauge,
    camera: &Camera,
) -> Vec<[[f32; 4]; 2]> {
    let (track, all_m) = (edition.route.track(), edition.route.manoeuvres_m());
    let width = f64::from(gauge.width_px) / world_size_px(camera.zoom);
    let [before_m, after_m, head_m] = [SHAFT[0], SHAFT[1], ARROW.z.into()]
        .map(|it| it * width / world_per_metre(camera.center.lat));
    let shaft_end_m = |index: usize| (all_m[index] + after_m).min(track.length_m() - head_m);
    let is_passed = |index: usize| shaft_end_m(index) <= edition.progress_m;
    let has_room = |index: usize| {
        index.checked_sub(1).is_none_or(|previous| {
            is_passed(previous) || shaft_end_m(previous) + head_m < all_m[index] - before_m
        })
    };
    let arrow = |index: usize| {
        let end_m = shaft_end_m(index);
        let [base, tip] = [end_m, end_m + head_m].map(|metres| track.at(metres).0.to_world());
        let way = (tip - base).try_normalize()?.as_vec2();
        let from_middle = base - id.bounds().min - id.size() / 2.0;
        let share = from_middle.with_x(from_middle.x - from_middle.x.round()) / id.size() + 0.5;
        let (px, [blocks, beyond_m]) = (share.as_vec2() * ROUTE_TILE_PX, along(end_m));
        let length_m = (end_m - all_m[index] + before_m) as f32;
        Some([[px.x, px.y, way.x, way.y], [blocks, beyond_m, length_m, 0.0]])
    };
    let ahead = &tile.manoeuvres[tile.manoeuvres.partition_point(|&index| is_passed(index))..];
    let shown = ahead.iter().copied().filter(|&index| has_room(index)).filter_map(arrow);
    shown.take(ROUTE_ARROWS as usize).collect()
}
