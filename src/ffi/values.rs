//! The small values that many calls pass. They have no version, because they will not grow.

use std::ffi::c_void;

use super::arguments::{array, finite};
use super::status::Result;
use crate::{Camera, Color, LonLat, Pose, Viewport};

/// Names a view of the engine that made it. It is never 0, and never used again.
pub type hairpin_view_id = u64;

/// Names a marker of the engine that made it. It is never 0, and never used again.
pub type hairpin_marker_id = u64;

/// A position on the Earth, in WGS 84 degrees.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_lon_lat {
    /// Degrees east.
    pub lon: f64,
    /// Degrees north.
    pub lat: f64,
}

/// Where something is, and which way it faces.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_pose {
    /// Where it is.
    pub position: hairpin_lon_lat,
    /// In degrees clockwise from north.
    pub heading: f64,
}

/// A point of a view, in logical pixels from its top left.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_point {
    /// To the right.
    pub x: f64,
    /// Down.
    pub y: f64,
}

/// A box of a view, in logical pixels from its top left.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct hairpin_box {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

/// An sRGB-encoded colour with straight alpha, each channel from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct hairpin_color {
    pub r: f32,
    pub g: f32,
    pub b: f32,
    pub a: f32,
}

/// MapLibre's camera: the world is 512 px wide at zoom 0, and on terrain the centre is on the ground.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_camera {
    /// The position in the middle of the picture.
    pub center: hairpin_lon_lat,
    /// From 0 to 22.
    pub zoom: f64,
    /// Degrees away from looking straight down, from 0 to 85.
    pub pitch: f64,
    /// The direction that is up in the picture, in degrees clockwise from north.
    pub bearing: f64,
}

/// The size of a view. Its target is that times the pixel ratio, rounded to the nearest pixel.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_viewport {
    /// In logical pixels. A view with a side of 0 records nothing.
    pub width: u32,
    /// In logical pixels.
    pub height: u32,
    /// Device pixels to a logical pixel, from 0.25 to 8.
    pub pixel_ratio: f64,
}

/// Bytes in memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct hairpin_bytes {
    pub data: *const c_void,
    pub size: usize,
}

impl hairpin_bytes {
    pub(super) unsafe fn as_slice(&self, name: &str) -> Result<&[u8]> {
        // SAFETY: the caller's promise.
        unsafe { array(self.data.cast(), self.size, name) }
    }
}

impl hairpin_lon_lat {
    pub(super) fn checked(self, name: &str) -> Result<LonLat> {
        finite([self.lon, self.lat], name).map(|[lon, lat]| LonLat::new(lon, lat))
    }
}

impl From<LonLat> for hairpin_lon_lat {
    fn from(LonLat { lon, lat }: LonLat) -> Self {
        Self { lon, lat }
    }
}

impl From<Pose> for hairpin_pose {
    fn from(Pose { position, heading }: Pose) -> Self {
        Self { position: position.into(), heading }
    }
}

impl hairpin_point {
    pub(super) fn checked(self, name: &str) -> Result<[f64; 2]> {
        finite([self.x, self.y], name)
    }
}

impl hairpin_color {
    pub(super) fn checked(self, name: &str) -> Result<Color> {
        finite([self.r, self.g, self.b, self.a], name).map(Color)
    }
}

impl From<Color> for hairpin_color {
    fn from(Color([r, g, b, a]): Color) -> Self {
        Self { r, g, b, a }
    }
}

impl From<hairpin_camera> for Camera {
    fn from(hairpin_camera { center, zoom, pitch, bearing }: hairpin_camera) -> Self {
        Self { center: LonLat::new(center.lon, center.lat), zoom, pitch, bearing }
    }
}

impl From<Camera> for hairpin_camera {
    fn from(Camera { center, zoom, pitch, bearing }: Camera) -> Self {
        Self { center: center.into(), zoom, pitch, bearing }
    }
}

impl From<hairpin_viewport> for Viewport {
    fn from(hairpin_viewport { width, height, pixel_ratio }: hairpin_viewport) -> Self {
        Self { width, height, pixel_ratio }
    }
}
