//! Finds the tiles that a camera sees directly: those of the flat map, and those of solids.

use super::cover::{FAR, cover, priority, slant_levels};
use super::look::Drawn;
use super::sheet::Pieces;
use super::tiles::Demand;
use crate::geo::{Projection, TileId};
use crate::source::SourceInfo;

/// A source has 255 masks, and some go to stand-ins.
const MAX_CELLS: usize = 200;

/// `z_range` gives the lowest and highest that a tile's content can be.
pub(super) fn gather<'a>(
    (sources, zoom): (Vec<Drawn>, f64),
    projection: &Projection,
    demand: &mut Demand<'a>,
    mut z_range: impl FnMut(&SourceInfo, TileId, &mut Demand<'a>) -> [f64; 2],
) -> Vec<Pieces<'a>> {
    let (mut all, mut pieces) = (Vec::new(), Vec::new());
    // A source is drawn above its shallowest level only as far as its tiles can all be shown.
    let tiles_in_view = (projection.size_px() / 512.0).element_product();
    let underzoom = (0.5 * (0.7 * MAX_CELLS as f64 / tiles_in_view).log2()).floor();
    let depth_scale = demand.depth_scale();
    for Drawn { source, reach } in sources {
        let Some(info) = demand.info(source) else { continue };
        let (min_zoom, max_zoom) = (f64::from(info.min_zoom), f64::from(info.max_zoom));
        let underzoom = underzoom.clamp(0.0, info.underzoom.into());
        let level = |tile: TileId, depth| {
            // Ground shrinks with depth in one direction, and with its square in the other.
            let level =
                (zoom + info.level_bias - 1.5 * slant_levels(depth * depth_scale)).min(max_zoom);
            if info.touches(tile) && level + underzoom >= min_zoom {
                level.max(min_zoom)
            } else {
                level
            }
        };
        let reach = reach.unwrap_or(FAR * projection.distance());
        let mut shown = Vec::new();
        for covered in
            cover(projection, MAX_CELLS, reach, level, |tile| z_range(info, tile, demand))
        {
            let tile = covered.cell.tile;
            if tile.z >= info.min_zoom {
                demand.vector(source, tile, tile.z, priority(projection, covered), &mut pieces);
            }
            shown.extend(pieces.drain(..).map(|piece| (covered.cell.wrap, piece)));
        }
        all.push((source, shown));
    }
    all
}
