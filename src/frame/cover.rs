//! Chooses the cells that a view shows, by frustum and distance.
//!
//! Depths are those of [`Projection`]: 1 is the distance to the map's centre.

use std::collections::BinaryHeap;

use glam::DVec2;

use crate::geo::{Cell, Projection, Rect, TILE_EXTENT, TileId};

/// Without fog the map ends at this depth, where flat ground is within a few pixels of the horizon.
pub(super) const FAR: f64 = 100.0;
/// Unless a scene says otherwise, terrain goes on for at least this many true metres at any zoom,
/// so that mountains stay in view.
pub(super) const MOUNTAINS_M: f64 = 45_000.0;
/// How many copies of the world are drawn on either side.
const MAX_WRAPS: i32 = 16;

/// A visible cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Covered {
    pub(super) cell: Cell,
    /// The depth of its nearest point.
    pub(super) depth: f64,
}

/// How many levels coarser the ground can be at a depth because it is seen at a slant. Nothing
/// is lost up to a little beyond the centre, so a gently pitched view has one level throughout.
pub(super) fn slant_levels(depth: f64) -> f64 {
    (depth / 1.5).max(1.0).log2()
}

/// Returns cells that tile the visible ground, nearest first, and at most `limit` of them.
///
/// `reach` is how far along the ground the view goes. `level` gives the level wanted for a tile at
/// a depth, and `z_range` its lowest and highest ground. Near cells that are far from their level
/// are split first, so the limit coarsens the view gradually, and the distance most.
pub(super) fn cover(
    projection: &Projection,
    limit: usize,
    reach: f64,
    level: impl Fn(TileId, f64) -> f64,
    mut z_range: impl FnMut(TileId) -> [f64; 2],
) -> Vec<Covered> {
    let mut visit = |cell: Cell| {
        let [low, high] =
            (ground_distances(projection, cell)[0] < reach).then(|| z_range(cell.tile))?;
        let (min, max) = (cell.origin(), cell.origin() + DVec2::splat(cell.tile.size()));
        let depth = projection.depth_if_visible(min.extend(low), max.extend(high))?;
        let shortfall =
            level(cell.tile, depth).min(TileId::MAX_ZOOM.into()) - f64::from(cell.tile.z);
        let urgency = if shortfall < 1.0 { 0.0 } else { shortfall.exp2() / depth.max(1.0) };
        // The heap wants a total order, which the bits of a positive float have.
        Some((urgency.to_bits(), cell, depth.to_bits()))
    };
    let roots = (-MAX_WRAPS..=MAX_WRAPS).map(|wrap| Cell { tile: TileId::new(0, 0, 0), wrap });
    let mut cells: BinaryHeap<_> = roots.filter_map(&mut visit).collect();
    while let Some(&(urgency, cell, _)) = cells.peek()
        && urgency > 0
        && cells.len() + 3 <= limit
    {
        cells.pop();
        cells.extend(
            cell.tile.children().into_iter().filter_map(|child| visit(cell.with_tile(child))),
        );
    }
    let mut cells = cells.into_vec();
    cells.sort_unstable_by_key(|&(_, cell, depth)| (depth, cell));
    cells
        .into_iter()
        .map(|(_, cell, depth)| Covered { cell, depth: f64::from_bits(depth) })
        .collect()
}

/// How far a cell's nearest and furthest points are from the eye, along the ground.
pub(super) fn ground_distances(projection: &Projection, cell: Cell) -> [f64; 2] {
    let half = cell.tile.size() / 2.0;
    let offset = (cell.origin() + half - projection.eye().truncate()).abs();
    [(offset - half).max(DVec2::ZERO).length(), (offset + half).length()]
}

/// The box that a region takes in the coordinates of a tile that holds it.
pub(super) fn region_in(region: TileId, tile: TileId) -> Rect {
    let (corner, size) = region.within(tile);
    let [min, max] = [corner, corner + size].map(|share| share.as_vec2() * TILE_EXTENT);
    Rect { min, max }
}

/// Orders loading: by depth and, where that is level, from the middle of the view outwards.
pub(super) fn priority(projection: &Projection, Covered { cell, depth }: Covered) -> f32 {
    let middle = cell.origin() + cell.tile.size() / 2.0;
    let eye = projection.eye();
    (depth + 1e-3 * middle.distance(eye.truncate()) / projection.distance()) as f32
}

#[cfg(test)]
mod tests {
    use glam::Vec3Swizzles;

    use super::*;
    use crate::geo::{Camera, LonLat, Viewport};

    const VIEWPORT: Viewport = Viewport::new(1920, 720);

    fn flat_cover(camera: Camera, limit: usize) -> (Projection, Vec<Covered>) {
        let projection = Projection::new(&camera, &VIEWPORT, 0.0);
        let level = |_, depth| camera.zoom - 1.5 * slant_levels(depth);
        let cells = cover(&projection, limit, FAR * projection.distance(), level, |_| [0.0; 2]);
        (projection, cells)
    }

    #[test]
    fn every_visible_point_is_in_exactly_one_cell_and_the_count_is_bounded() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut points_seen = 0;
        for _ in 0..300 {
            let center = LonLat::new(random.f64() * 720.0 - 360.0, random.f64() * 160.0 - 80.0);
            let (zoom, pitch) = (random.f64() * 22.0, random.f64() * 85.0);
            let camera = Camera { center, zoom, pitch, bearing: random.f64() * 360.0 };
            let (projection, cells) = flat_cover(camera, 1000);
            assert!(cells.len() < 90, "{} cells for {camera:?}", cells.len());
            assert!(cells.is_sorted_by_key(|covered| covered.depth));
            for _ in 0..50 {
                let offset = (DVec2::new(random.f64(), random.f64()) - 0.5) * 20.0 / zoom.exp2();
                let point = projection.eye().xy() + offset;
                let on_screen = |px: DVec2| px.min_element() > 0.0 && px.x < 1920.0 && px.y < 720.0;
                if (0.0..1.0).contains(&point.y)
                    && projection.project(point.extend(0.0)).is_some_and(on_screen)
                {
                    let holds = |covered: &&Covered| {
                        let within = (point - covered.cell.origin()) / covered.cell.tile.size();
                        within.min_element() >= 0.0 && within.max_element() < 1.0
                    };
                    assert_eq!(cells.iter().filter(holds).count(), 1, "{camera:?}");
                    points_seen += 1;
                }
            }
        }
        assert!(points_seen > 500);
    }

    #[test]
    fn cells_are_coarser_far_away_and_under_a_limit() {
        let camera = Camera { zoom: 14.2, pitch: 85.0, ..Camera::default() };
        let (_, cells) = flat_cover(camera, 1000);
        assert_eq!(cells[0].cell.tile.z, 14);
        assert!(cells.last().unwrap().cell.tile.z < 9);
        assert!(flat_cover(camera, 12).1.len() <= 12 && cells.len() > 12);
    }
}
