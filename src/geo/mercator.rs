//! Longitude and latitude, and the way to world coordinates and back.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

/// The width of the world in Web Mercator metres.
pub const EQUATOR_M: f64 = TAU * 6_378_137.0;

/// The latitude at which the square world ends.
const EDGE_LATITUDE: f64 = 85.051_128_779_806_6;

/// The width of the world in logical pixels.
pub fn world_size_px(zoom: f64) -> f64 {
    512.0 * zoom.exp2()
}

/// The length of a true metre in world units, which grows towards the poles.
pub fn world_per_metre(latitude: f64) -> f64 {
    1.0 / (EQUATOR_M * latitude.clamp(-EDGE_LATITUDE, EDGE_LATITUDE).to_radians().cos())
}

/// A position on the Earth, in WGS 84 degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LonLat {
    /// Degrees east.
    pub lon: f64,
    /// Degrees north.
    pub lat: f64,
}

impl LonLat {
    /// A position from degrees east and north.
    pub const fn new(lon: f64, lat: f64) -> Self {
        Self { lon, lat }
    }

    /// Whether the latitude is from -90 to 90, and the longitude within the camera's range.
    pub fn is_on_earth(self) -> bool {
        self.lon.abs() <= 1e9 && self.lat.abs() <= 90.0
    }

    /// The same place, with a longitude from -180 to 180.
    pub fn wrapped(self) -> Self {
        Self { lon: self.lon - 360.0 * (self.lon / 360.0).round_ties_even(), ..self }
    }

    /// The position in the Web Mercator unit square. Latitudes past its edge land on the edge.
    pub fn to_world(self) -> DVec2 {
        let latitude = self.lat.clamp(-EDGE_LATITUDE, EDGE_LATITUDE).to_radians();
        DVec2::new(self.lon / 360.0 + 0.5, 0.5 - latitude.tan().asinh() / TAU)
    }

    /// The inverse of [`LonLat::to_world`].
    pub fn from_world(world: DVec2) -> Self {
        let latitude = (PI - TAU * world.y).sinh().atan();
        Self::new((world.x - 0.5) * 360.0, latitude.to_degrees())
    }
}

/// A box of longitudes and latitudes. Only a track's may reach across the antimeridian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The north-west corner in world coordinates.
    pub min: DVec2,
    /// The south-east corner in world coordinates.
    pub max: DVec2,
}

impl Bounds {
    /// The box from west, south, east and north, or `None` if it is empty or inside out.
    pub fn from_degrees([west, south, east, north]: [f64; 4]) -> Option<Self> {
        let (min, max) = (LonLat::new(west, north).to_world(), LonLat::new(east, south).to_world());
        min.cmplt(max).all().then_some(Self { min, max })
    }

    /// West, south, east and north.
    pub fn to_degrees(self) -> [f64; 4] {
        let (min, max) = (LonLat::from_world(self.min), LonLat::from_world(self.max));
        [min.lon, max.lat, max.lon, min.lat]
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the two boxes share a point.
    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_published_web_mercator_metres() {
        // EPSG:3857 gives 45 degrees north as 5,621,521.486 m.
        let world = LonLat::new(90.0, 45.0).to_world();
        assert_eq!(world.x, 0.75);
        assert!(((0.5 - world.y) * EQUATOR_M - 5_621_521.486).abs() < 1e-3);
        assert!((LonLat::from_world(world).lat - 45.0).abs() < 1e-12);
    }

    #[test]
    fn the_poles_land_on_the_edge() {
        assert!(LonLat::new(0.0, 90.0).to_world().y.abs() < 1e-12);
        assert!(world_per_metre(-90.0) < 12.0 / EQUATOR_M);
    }
}
