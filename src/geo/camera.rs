//! What the application says about a view: where it looks, and how large it is.

use std::ops::RangeInclusive;

use glam::DVec2;

use super::LonLat;

/// A value of a camera, a viewport or a fix that is out of range, or not a number.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{key} is {value}, but must be from {} to {}", range.start(), range.end())]
pub struct CameraError {
    /// The name of the value.
    pub key: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
}

/// Fails unless a value is in a range.
pub(crate) fn check_range(
    key: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<(), CameraError> {
    if range.contains(&value) { Ok(()) } else { Err(CameraError { key, value, range }) }
}

/// MapLibre's camera: the world is 512 px wide at zoom 0, the vertical field of view is
/// 36.87 degrees, and on terrain the centre lies on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    /// The position at the view's focal point, which is the middle of the picture unless it is moved.
    pub center: LonLat,
    /// From 0 to 22; each step doubles the scale.
    pub zoom: f64,
    /// Degrees away from looking straight down, from 0 to 85.
    pub pitch: f64,
    /// The compass direction that is up in the picture, in degrees clockwise from north.
    pub bearing: f64,
}

impl Camera {
    /// The deepest zoom.
    pub const MAX_ZOOM: f64 = 22.0;
    /// The greatest pitch.
    pub const MAX_PITCH: f64 = 85.0;

    /// Checks that every value is in its range. Longitude and bearing may run on for many turns.
    pub fn validate(&self) -> Result<(), CameraError> {
        check_range("longitude", self.center.lon, -1e9..=1e9)?;
        check_range("latitude", self.center.lat, -90.0..=90.0)?;
        check_range("zoom", self.zoom, 0.0..=Self::MAX_ZOOM)?;
        check_range("pitch", self.pitch, 0.0..=Self::MAX_PITCH)?;
        check_range("bearing", self.bearing, -1e9..=1e9)
    }
}

/// A camera, and where in the picture its centre is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// The camera.
    pub camera: Camera,
    /// The focal point, in shares of the picture's width and height from its top left.
    pub focus: DVec2,
}

impl From<Camera> for Aim {
    fn from(camera: Camera) -> Self {
        Self { camera, focus: DVec2::splat(0.5) }
    }
}

/// The size of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The width in logical pixels.
    pub width: u32,
    /// The height in logical pixels.
    pub height: u32,
    /// Device pixels to a logical pixel.
    pub pixel_ratio: f64,
}

impl Viewport {
    /// A viewport with a pixel ratio of 1.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height, pixel_ratio: 1.0 }
    }

    /// The width and height of the image that the view is drawn into.
    pub fn size_in_device_px(&self) -> [u32; 2] {
        let scaled = |px: u32| ((f64::from(px) * self.pixel_ratio).round() as u32).max(px.min(1));
        [scaled(self.width), scaled(self.height)]
    }

    /// Whether a side is zero, as for a window that is minimised.
    pub fn is_empty(&self) -> bool {
        self.width == 0 || self.height == 0
    }

    pub(crate) fn at_least_a_pixel(self) -> Self {
        Self { width: self.width.max(1), height: self.height.max(1), ..self }
    }

    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), CameraError> {
        check_range("width", self.width.into(), 0.0..=16384.0)?;
        check_range("height", self.height.into(), 0.0..=16384.0)?;
        check_range("pixel ratio", self.pixel_ratio, 0.25..=8.0)
    }
}
