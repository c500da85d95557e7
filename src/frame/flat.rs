//! Plans the flat map, which is drawn straight into the target.

use glam::{DVec2, DVec3};

use super::cover::{cover, priority, slant_levels};
use super::demand::{Demand, Piece, UNDERZOOM};
use super::plan::Sheet;
use super::sheet::{Look, SheetBuilder};
use crate::geo::Projection;

/// A source has 255 masks, and some go to stand-ins.
const MAX_CELLS: usize = 200;

/// A piece, with its source and its copy of the world.
type Shown<'a> = (usize, i32, Piece<'a>);

/// Finds the vector tiles for everything in view.
pub(super) fn gather<'a>(
    look: &Look<'_>,
    projection: &Projection,
    demand: &mut Demand<'a>,
) -> Vec<Shown<'a>> {
    let (mut shown, mut pieces) = (Vec::new(), Vec::new());
    for source in look.sources() {
        let Some(info) = demand.info(source) else { continue };
        let (min_zoom, max_zoom) = (f64::from(info.min_zoom), f64::from(info.max_zoom));
        let level = |depth| {
            // Ground shrinks with depth in one direction, and with its square in the other.
            let level = look.zoom - 1.5 * slant_levels(depth);
            if level + f64::from(UNDERZOOM) < min_zoom {
                level
            } else {
                level.clamp(min_zoom, max_zoom)
            }
        };
        for covered in cover(projection, MAX_CELLS, level, |_| [0.0; 2]) {
            let tile = covered.cell.tile;
            if tile.z >= info.min_zoom {
                demand.vector(source, tile, tile.z, priority(projection, covered), &mut pieces);
            }
            shown.extend(pieces.drain(..).map(|piece| (source, covered.cell.wrap, piece)));
        }
    }
    shown
}

pub(super) fn sheet(
    shown: &[Shown<'_>],
    look: &Look<'_>,
    projection: &Projection,
    size_px: [u32; 2],
) -> Sheet {
    let mut builder = SheetBuilder::new(look, size_px, |cell| projection.flat_cell_to_clip(cell));
    for &(source, wrap, piece) in shown {
        builder.add(source, wrap, piece, false);
    }
    Sheet { ground_edges: ground_edges(projection, size_px), ..builder.finish() }
}

/// The edges of the world in pixels, unless the ground fills the view.
fn ground_edges(projection: &Projection, size_px: [u32; 2]) -> Option<[glam::Vec3; 2]> {
    let half_size = DVec2::from(size_px.map(f64::from)) / 2.0;
    let edges = projection.ground_edges().map(|edge| edge / (edge.truncate() / half_size).length());
    let clears_corners = |edge: &DVec3| edge.z >= edge.x.abs() + edge.y.abs();
    (!edges.iter().all(clears_corners)).then(|| edges.map(|edge| edge.as_vec3()))
}
