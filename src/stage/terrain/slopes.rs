//! An image of an elevation tile's slopes, for hillshade renderers.

use glam::Vec2;

use super::around_corners;
use crate::geo::{LonLat, TileId, world_per_metre};
use crate::stage::TileImage;

/// How far the ground rises to the east and to the south at each pixel, in 32nds above 128.
///
/// A pixel takes the mean of its four corners, which is the Sobel filter that MapLibre uses. A
/// border of one texel makes the image blend to the corners' own values on the tile's edge. Its
/// neighbour has the same there, so no seam shows however far it is enlarged.
pub(super) fn image(padded_m: &[f32], size: usize, tile: TileId) -> TileImage {
    // MapLibre steepens the slopes of shallow levels, which would otherwise hardly show.
    let boost = match tile.z {
        0..2 => 0.4,
        2..5 => 0.35,
        _ => 0.3,
    } * f64::from(15u8.saturating_sub(tile.z));
    let pixel = tile.size() / size as f64;
    let mut corners = Vec::with_capacity((size + 1).pow(2));
    for y in 0..=size {
        let lat = LonLat::from_world(tile.bounds().min + pixel * y as f64).lat;
        let scale = (boost.exp2() * world_per_metre(lat) / pixel / 2.0) as f32;
        let slope = |[a, b, c, d]: [f32; 4]| Vec2::new(b + d - a - c, c + d - a - b) * scale;
        corners.extend(around_corners(padded_m, size + 2, y).map(slope));
    }

    // The two corners that a texel lies between, and the share of the second.
    let between = |at: usize| match at {
        0 => (0, -0.5),
        _ if at > size => (size - 1, 1.5),
        _ => (at - 1, 0.5),
    };
    let mut texels = Vec::with_capacity((size + 2).pow(2));
    for (row, down) in (0..size + 2).map(between) {
        let (north, south) = corners[row * (size + 1)..].split_at(size + 1);
        texels.extend((0..size + 2).map(between).map(|(x, across)| {
            let [north, south] = [north, south].map(|line| line[x].lerp(line[x + 1], across));
            let Vec2 { x, y } = north.lerp(south, down) * (255.0 / 8.0) + 128.5;
            [x as u8, y as u8, 0, 255]
        }));
    }
    TileImage { size_px: [size as u32 + 2; 2], texels }
}
