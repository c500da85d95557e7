//! A region, and the tiles of a source that a map of it needs.

use std::ops::RangeInclusive;

use glam::DVec2;

use crate::geo::{Bounds, Camera, LonLat, TileId};
use crate::map::Error;
use crate::scene::{PartialCamera, SourceKind};
use crate::source::SourceInfo;

const WORLD: Bounds = Bounds { min: DVec2::ZERO, max: DVec2::ONE };

/// A part of the world, and the zooms at which it is to be shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// It may reach east beyond the antimeridian.
    bounds: Bounds,
    zooms: [u8; 2],
}

impl Region {
    /// From west, south, east and north in degrees. Across the antimeridian, west is above east.
    pub fn new(
        [west, south, east, north]: [f64; 4],
        zooms: RangeInclusive<u8>,
    ) -> Result<Self, Error> {
        if zooms.is_empty() || f64::from(*zooms.end()) > Camera::MAX_ZOOM {
            return Err(Error::Usage("the zooms must rise, and lie from 0 to 22"));
        }
        let is_on_earth = [west / 2.0, south, east / 2.0, north].iter().all(|it| it.abs() <= 90.0);
        let east = if east < west { east + 360.0 } else { east };
        let bounds = Bounds::from_degrees([west, south, east, north]).filter(|_| is_on_earth);
        let message = "the box must be west, south, east and north in degrees, and not empty";
        Ok(Self { bounds: bounds.ok_or(Error::Usage(message))?, zooms: zooms.into_inner().into() })
    }

    /// Whether something that ends at this zoom is ever shown. Deeper zooms enlarge the region.
    pub(super) fn shows(&self, max_zoom: f64) -> bool {
        max_zoom > self.zooms[0].into()
    }

    pub(super) fn center(&self) -> LonLat {
        let middle = self.bounds.min.midpoint(self.bounds.max);
        LonLat::from_world(middle.with_x(middle.x.fract()))
    }

    /// The centre and zoom at which a scene of the region opens: its own, if they lie within.
    pub(super) fn opening(&self, own: PartialCamera) -> (LonLat, f64) {
        let is_within = |center: &LonLat| {
            let at = center.to_world();
            overlap(self.bounds, Bounds { min: at, max: at })
        };
        let center = own.center.filter(is_within);
        let fitting = (self.bounds.max - self.bounds.min).max_element().recip().log2().ceil();
        let zoom = own.zoom.filter(|_| center.is_some()).unwrap_or(fitting);
        (center.unwrap_or(self.center()), zoom.clamp(self.zooms[0].into(), self.zooms[1].into()))
    }
}

/// The tiles of one source for a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Selection {
    pub(super) levels: [u8; 2],
    region: Bounds,
    /// How many more tiles are taken on each side.
    margin: f64,
    /// Where the source has tiles.
    available: Bounds,
}

impl Selection {
    pub(super) fn new(region: &Region, kind: SourceKind, info: &SourceInfo) -> Self {
        let [first, last] = region.zooms;
        let (levels, margin) = match kind {
            // Terrain finds what is in view from the top down, takes heights up to a level deeper
            // than the zoom, and needs each tile's neighbours for its rim.
            SourceKind::Elevation => ([0, last + 1], 1.0),
            // Smaller pictures are shown a level or more earlier.
            SourceKind::Raster => {
                ([first, last + (512 / info.tile_size).max(1).ilog2() as u8], 0.0)
            }
            SourceKind::Vector | SourceKind::GeoJson => ([first, last], 0.0),
        };
        let levels = levels.map(|z| z.clamp(info.min_zoom, info.max_zoom));
        Self { levels, region: region.bounds, margin, available: info.bounds.unwrap_or(WORLD) }
    }

    fn area(&self, z: u8) -> Bounds {
        let margin = self.margin * TileId::new(z, 0, 0).size();
        Bounds { min: self.region.min - margin, max: self.region.max + margin }
    }

    /// A box that every tile touches.
    pub(super) fn bounds(&self) -> Bounds {
        let mut area = self.area(self.levels[0]);
        if area.min.x < 0.0 || area.max.x > 1.0 {
            (area.min.x, area.max.x) = (0.0, 1.0);
        }
        let within = |a: Bounds, b: Bounds| Bounds { min: a.min.max(b.min), max: a.max.min(b.max) };
        let area = within(area, WORLD);
        Some(within(area, self.available)).filter(|it| it.min.cmplt(it.max).all()).unwrap_or(area)
    }

    /// In the order of a PMTiles archive. It takes no memory to speak of, however many there are.
    pub(super) fn tiles(self) -> impl Iterator<Item = TileId> {
        (self.levels[0]..=self.levels[1]).flat_map(move |z| {
            let (area, mut ahead) = (self.area(z), vec![TileId::new(0, 0, 0)]);
            std::iter::from_fn(move || {
                while let Some(tile) = ahead.pop() {
                    if !overlap(area, tile.bounds()) || !self.available.touches(tile.bounds()) {
                        continue;
                    }
                    if tile.z == z {
                        return Some(tile);
                    }
                    let mut children = tile.children().map(|child| (child.hilbert_index(), child));
                    children.sort_unstable();
                    ahead.extend(children.into_iter().rev().map(|(_, child)| child));
                }
                None
            })
        })
    }
}

/// Whether a box reaches into an area on any copy of the world, by more than a rounding error.
fn overlap(area: Bounds, other: Bounds) -> bool {
    let (min, max) = (other.min + 1e-12, other.max - 1e-12);
    [DVec2::NEG_X, DVec2::ZERO, DVec2::X]
        .into_iter()
        .any(|wrap| area.min.cmplt(max + wrap).all() && (min + wrap).cmplt(area.max).all())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tiles(bbox: [f64; 4], zooms: RangeInclusive<u8>, kind: SourceKind) -> Vec<TileId> {
        let region = Region::new(bbox, zooms).unwrap();
        Selection::new(&region, kind, &SourceInfo::with_zooms(2, 12)).tiles().collect()
    }

    #[test]
    fn the_box_of_a_tile_takes_that_tile_and_for_elevation_its_neighbours_on_all_levels() {
        let tile = TileId::new(10, 531, 364);
        let bbox = tile.bounds().to_degrees();
        let vector = tiles(bbox, 10..=20, SourceKind::Vector);
        assert!(vector.len() == 1 + 4 + 16 && vector.iter().all(|it| it.ancestor(10) == tile));
        assert!(vector.is_sorted_by_key(|tile| (tile.z, tile.hilbert_index())));
        assert_eq!(tiles(bbox, 15..=16, SourceKind::Vector).len(), 16);
        assert_eq!(tiles(bbox, 10..=10, SourceKind::Elevation).len(), 9 * 9 + 16);
    }

    #[test]
    fn a_box_may_cross_the_antimeridian() {
        let found = tiles([179.0, -17.0, -179.0, -16.0], 3..=3, SourceKind::Vector);
        assert_eq!(found, [TileId::new(3, 0, 4), TileId::new(3, 7, 4)]);
    }
}
