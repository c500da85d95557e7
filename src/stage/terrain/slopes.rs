//! An image of an elevation tile's slopes, for hillshade renderers.

use glam::FloatExt;

use super::{around_corners, nearest};
use crate::geo::{LonLat, TileId, world_per_metre};
use crate::stage::MipChain;

/// How far the ground rises to the east and to the south at each pixel, in 32nds above 128.
///
/// A pixel takes the mean of its four corners, which is the Sobel filter that MapLibre uses. A
/// border of one texel makes the image blend to the corners' own values on the tile's edge. Its
/// neighbour has the same there, so no seam shows however far it is enlarged.
pub(super) fn image(padded_m: &[f32], size: usize, tile: TileId) -> MipChain {
    // MapLibre steepens the slopes of shallow levels, which would otherwise hardly show.
    let boost = match tile.z {
        0..2 => 0.4,
        2..5 => 0.35,
        _ => 0.3,
    } * f64::from(15u8.saturating_sub(tile.z));
    let pixel = tile.size() / size as f64;
    let side = size + 2;
    // The slopes to the east and to the south, above each texel of a row and then below it.
    let [mut above, mut below] = [(); 2].map(|()| [vec![0.0; side], vec![0.0; side]]);
    let (mut corners, mut texels) = (Vec::new(), Vec::with_capacity(side * side));
    for y in 0..=size {
        let lat = LonLat::from_world(tile.bounds().min + pixel * y as f64).lat;
        let scale = (boost.exp2() * world_per_metre(lat) / pixel / 2.0) as f32;
        std::mem::swap(&mut above, &mut below);
        for (slopes, way) in below.iter_mut().zip([1.0, -1.0]) {
            let slope = |[a, b, c, d]: [f32; 4]| (d - a + way * (b - c)) * scale;
            corners.clear();
            corners.extend(around_corners(padded_m, side, y).map(slope));
            slopes.clear();
            slopes.push(corners[0].lerp(corners[1], -0.5));
            slopes
                .extend(corners.iter().zip(&corners[1..]).map(|(west, east)| (west + east) * 0.5));
            slopes.push(corners[size - 1].lerp(corners[size], 1.5));
        }
        let rows = [(y == 1, -0.5), (y > 0, 0.5), (y == size, 1.5)];
        for (_, down) in rows.into_iter().filter(|(is_here, _)| *is_here) {
            let [east, south] = [0, 1].map(|axis| {
                let pairs = above[axis].iter().zip(&below[axis]);
                pairs.map(move |(above, &below)| above.lerp(below, down) * (255.0 / 8.0) + 128.0)
            });
            let texel =
                |(east, south)| nearest(east, 255.0) | nearest(south, 255.0) << 8 | 255 << 24;
            texels.extend(east.zip(south).map(|slopes| texel(slopes).to_le_bytes()));
        }
    }
    MipChain::new([side as u32; 2], texels, MipChain::TILE_LEVELS)
}
