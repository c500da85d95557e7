//! The tile pyramid.

use std::fmt;

use glam::DVec2;

use super::{Bounds, LonLat, world_per_metre};

/// The width of a tile in tile coordinates. It leaves an `i16` room for three tiles of overhang.
pub const TILE_EXTENT: f32 = 8192.0;

/// A tile in the XYZ scheme: row 0 is the northernmost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId {
    /// The zoom level, at most [`TileId::MAX_ZOOM`].
    pub z: u8,
    /// The column, below 2 to the power of `z`.
    pub x: u32,
    /// The row, below 2 to the power of `z`.
    pub y: u32,
}

impl TileId {
    /// The deepest level: the camera's deepest zoom, and two more for the ground nearest to it.
    pub const MAX_ZOOM: u8 = 24;

    /// The tile at a level, column and row.
    pub const fn new(z: u8, x: u32, y: u32) -> Self {
        Self { z, x, y }
    }

    /// The tile of level `z` that holds a world position, on whichever copy of the world.
    pub fn containing(world: DVec2, z: u8) -> Self {
        let count = 1u32 << z;
        let index = |along: f64| ((along * f64::from(count)) as u32).min(count - 1);
        Self::new(z, index(world.x.rem_euclid(1.0)), index(world.y))
    }

    /// The tile of level `z` that holds this one, or this one if `z` is no shallower.
    pub fn ancestor(self, z: u8) -> Self {
        let up = self.z.saturating_sub(z);
        Self::new(self.z - up, self.x >> up, self.y >> up)
    }

    /// The tile one level up.
    pub fn parent(self) -> Option<Self> {
        Some(self.ancestor(self.z.checked_sub(1)?))
    }

    /// The tile itself, and then each ancestor up to the world's.
    pub fn ancestry(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), |tile| tile.parent())
    }

    /// The four tiles one level down.
    pub fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|i| Self::new(self.z + 1, self.x * 2 + i % 2, self.y * 2 + i / 2))
    }

    /// The tile's width in world units.
    pub fn size(self) -> f64 {
        1.0 / f64::from(1u32 << self.z)
    }

    /// The length of a true metre at the tile's centre, as a fraction of its width.
    pub fn fraction_per_metre(self) -> f64 {
        let center = LonLat::from_world(self.bounds().min + self.size() / 2.0);
        world_per_metre(center.lat) / self.size()
    }

    /// The tile this many columns east and rows south, unless that is beyond a pole.
    pub fn neighbour(self, east: i32, south: i32) -> Option<Self> {
        let count = 1u32 << self.z;
        let y = self.y.checked_add_signed(south).filter(|&y| y < count)?;
        Some(Self::new(self.z, self.x.wrapping_add_signed(east) % count, y))
    }

    /// The same tile with its row counted from the other pole, as in TMS and MBTiles.
    pub fn flipped(self) -> Self {
        Self { y: ((1u32 << self.z) - 1).saturating_sub(self.y), ..self }
    }

    /// The tile's square.
    pub fn bounds(self) -> Bounds {
        let min = DVec2::new(self.x.into(), self.y.into()) * self.size();
        Bounds { min, max: min + self.size() }
    }

    /// This tile's square as fractions of an ancestor's: its north-west corner and its width.
    pub fn within(self, ancestor: Self) -> (DVec2, f64) {
        let corner = (self.bounds().min - ancestor.bounds().min) / ancestor.size();
        (corner, self.size() / ancestor.size())
    }

    /// The tile's place along the Hilbert curve through its level.
    pub fn hilbert_index(self) -> u64 {
        let (mut x, mut y, mut index) = (self.x, self.y, 0);
        for bit in (0..self.z).rev() {
            let (east, south) = (x >> bit & 1, y >> bit & 1);
            index = index << 2 | u64::from((3 * east) ^ south);
            if south == 0 {
                (x, y) = if east == 1 { (!y, !x) } else { (y, x) };
            }
        }
        index
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.z, self.x, self.y)
    }
}

/// A tile's square on one of the copies of the world, which repeats to the east and west.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The square.
    pub tile: TileId,
    /// How many worlds east of the prime one it lies.
    pub wrap: i32,
}

impl Cell {
    /// The north-west corner in world coordinates.
    pub fn origin(self) -> DVec2 {
        self.tile.bounds().min + DVec2::new(self.wrap.into(), 0.0)
    }

    /// Another tile on the same copy of the world.
    pub fn with_tile(self, tile: TileId) -> Self {
        Self { tile, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hilbert_curve_visits_every_tile_by_single_steps() {
        let mut tiles: Vec<_> = (0..1024).map(|i| TileId::new(5, i % 32, i / 32)).collect();
        tiles.sort_by_key(|tile| tile.hilbert_index());
        assert!(tiles.iter().map(|tile| tile.hilbert_index()).eq(0..1024));
        assert!(tiles.windows(2).all(|t| t[0].x.abs_diff(t[1].x) + t[0].y.abs_diff(t[1].y) == 1));
    }

    #[test]
    fn a_tile_knows_its_place_in_an_ancestor() {
        let tile = TileId::new(14, 8503, 5833);
        assert_eq!(tile.ancestor(12), TileId::new(12, 2125, 1458));
        assert_eq!(tile.within(tile.ancestor(12)), (DVec2::new(0.75, 0.25), 0.25));
        assert!(tile.children().iter().all(|child| child.parent() == Some(tile)));
    }

    #[test]
    fn positions_wrap_east_and_west_and_stop_at_the_poles() {
        assert_eq!(TileId::containing(DVec2::new(-0.1, 1.0), 2), TileId::new(2, 3, 3));
    }
}
