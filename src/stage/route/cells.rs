//! Sorts a tile's segments into its cells, and writes the table that `route.wgsl` reads.
//!
//! The table is rows of four words: first the points, and then for each reach its cells and their
//! runs.
//!
//! | Row | 0 | 1 | 2 | 3 |
//! |---|---|---|---|---|
//! | Cell | column | row | its first run | the end of its runs |
//! | Point | x | y | traffic, and blocks from bit 2 | metres beyond those blocks |
//! | Run | its first point | its last point | its layer | |

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use glam::{IVec2, Vec2};

use super::{
    Point, ROUTE_BLOCK_M, ROUTE_CELLS, ROUTE_REACH_PX, ROUTE_REACHES_PX, ROUTE_TILE_PX, RouteLayer,
    Segment, crowds,
};
use crate::geo::{TileId, nearest_point};

const SIDE: i32 = ROUTE_CELLS as i32;
const CELL_PX: f32 = ROUTE_TILE_PX / ROUTE_CELLS as f32;
const HALF_DIAGONAL_PX: f32 = CELL_PX * FRAC_1_SQRT_2;

type Row = [u32; 4];

/// One tile of a route.
#[derive(Debug, Default)]
pub struct RouteTile {
    /// The table, for the GPU.
    pub table: Vec<Row>,
    /// The indices of the manoeuvres whose arrows may reach into it, in rising order.
    pub manoeuvres: Vec<usize>,
    /// One for each of [`ROUTE_REACHES_PX`].
    bands: [Band; ROUTE_REACHES_PX.len()],
}

/// The cells within one reach of the route.
#[derive(Debug, Default)]
struct Band {
    first_row: u32,
    /// Each cell's place along the Z-order curve, in rising order. So the cells of any quarter of
    /// the tile, and of its quarters, are neighbours in the table.
    order: Vec<u16>,
}

/// A distance as whole blocks and the metres beyond them. One `f32` would step by 6 cm at
/// 1,000 km, which is several pixels at the deepest zoom.
pub fn split_metres(metres: f64) -> (i32, f32) {
    ((metres / ROUTE_BLOCK_M).floor() as i32, metres.rem_euclid(ROUTE_BLOCK_M) as f32)
}

fn z_order(cell: IVec2) -> u16 {
    let bits = |bit: u32| (cell.x >> bit & 1 | (cell.y >> bit & 1) << 1) << (2 * bit);
    (0..ROUTE_CELLS.ilog2()).map(bits).sum::<i32>() as u16
}

/// A waypoint is wider than the line, so it always has the longest reach.
fn reaches(segment: &Segment, cell: IVec2, reach_px: f32) -> bool {
    let reach_px = if segment.layer == RouteLayer::Waypoint { ROUTE_REACH_PX } else { reach_px };
    let middle = (cell.as_vec2() + 0.5) * CELL_PX;
    nearest_point(segment.edge(), middle).distance(middle) < reach_px + HALF_DIAGONAL_PX
}

/// The cells that any segment comes within reach of, each with those segments, in Z-order.
fn lists(segments: &[Segment]) -> Vec<(IVec2, Vec<u32>)> {
    let all = (0..SIDE * SIDE).map(|at| IVec2::new(at % SIDE, at / SIDE));
    let mut lists: Vec<_> = all.map(|cell| (cell, Vec::new())).collect();
    let cell_at = |px: Vec2| (px / CELL_PX).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE - 1));
    for (index, segment) in (0..).zip(segments) {
        let [from, to] = segment.edge();
        let (min, max) =
            (cell_at(from.min(to) - ROUTE_REACH_PX), cell_at(from.max(to) + ROUTE_REACH_PX));
        for row in min.y..=max.y {
            let cells = (row * SIDE + min.x) as usize..=(row * SIDE + max.x) as usize;
            for (cell, list) in &mut lists[cells] {
                list.extend(reaches(segment, *cell, ROUTE_REACH_PX).then_some(index));
            }
        }
    }
    lists.retain(|(_, list)| !list.is_empty());
    lists.sort_by_cached_key(|&(cell, _)| z_order(cell));
    lists
}

fn point_row(Point { px, metres, traffic }: Point) -> Row {
    let (blocks, beyond_m) = split_metres(metres);
    [px.x.to_bits(), px.y.to_bits(), (blocks as u32) << 2 | u32::from(traffic), beyond_m.to_bits()]
}

impl RouteTile {
    pub(super) fn new(segments: &[Segment], manoeuvres: Vec<usize>) -> Self {
        let mut tile = Self { manoeuvres, ..Self::default() };
        if segments.is_empty() {
            return tile;
        }
        let starts = tile.add_points(segments);
        let mut lists = lists(segments);
        for (cell, list) in &mut lists {
            crowds::keep_nearest(list, segments, cell.as_vec2() * CELL_PX, CELL_PX);
        }
        for (band, reach_px) in ROUTE_REACHES_PX.into_iter().enumerate().rev() {
            lists.retain_mut(|(cell, list)| {
                list.retain(|&index| reaches(&segments[index as usize], *cell, reach_px));
                !list.is_empty()
            });
            tile.bands[band] = tile.add_band(&lists, segments, &starts);
        }
        tile
    }

    /// Returns the row of each segment's first point, which it shares with the segment that it
    /// carries on.
    fn add_points(&mut self, segments: &[Segment]) -> Vec<u32> {
        let (mut starts, mut open_end) = (Vec::new(), None);
        for &Segment { ends: [from, to], layer } in segments {
            if open_end.replace((to, layer)) != Some((from, layer)) {
                self.table.push(point_row(from));
            }
            starts.push(self.table.len() as u32 - 1);
            self.table.push(point_row(to));
        }
        starts
    }

    fn add_band(
        &mut self,
        lists: &[(IVec2, Vec<u32>)],
        segments: &[Segment],
        starts: &[u32],
    ) -> Band {
        let (table, start) = (&mut self.table, |index: u32| starts[index as usize]);
        let first_row = table.len();
        table.resize(first_row + lists.len(), Row::default());
        for (row, (cell, list)) in (first_row..).zip(lists) {
            let first_run = table.len() as u32;
            for run in list.chunk_by(|&a, &b| start(a) + 1 == start(b)) {
                let layer = segments[run[0] as usize].layer as u32;
                table.push([start(run[0]), start(run[run.len() - 1]) + 1, layer, 0]);
            }
            table[row] = [cell.x as u32, cell.y as u32, first_run, table.len() as u32];
        }
        let order = lists.iter().map(|&(cell, _)| z_order(cell)).collect();
        Band { first_row: first_row as u32, order }
    }

    /// The memory that it holds beside its table.
    pub fn kept_bytes(&self) -> usize {
        let orders: usize = self.bands.iter().map(|band| size_of_val(&band.order[..])).sum();
        orders + size_of_val(&self.manoeuvres[..])
    }

    /// The rows of the cells that it takes to draw as far as `reach_px` from the route in `region`,
    /// if this is the tile of its ancestor `tile`.
    pub fn cells_in(&self, region: TileId, tile: TileId, reach_px: f32) -> Range<u32> {
        let too_short = ROUTE_REACHES_PX.partition_point(|&px| px < reach_px.min(ROUTE_REACH_PX));
        let Band { first_row, order } = &self.bands[too_short];
        let ((corner, size), cells) = (region.within(tile), f64::from(ROUTE_CELLS));
        let first = z_order((corner * cells).as_ivec2());
        let end = first + (size * cells).max(1.0).powi(2) as u16;
        let row = |place: u16| first_row + order.partition_point(|&it| it < place) as u32;
        row(first)..row(end)
    }
}
