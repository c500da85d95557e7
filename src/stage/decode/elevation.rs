//! Reads heights from the colours of a PNG or WebP image.

use std::io::Cursor;

use image::{ImageError, ImageReader, Limits};

use super::DecodeError;
use crate::scene::Encoding;

const MAX_SIZE_PX: u32 = 1024;

/// A decoded elevation tile.
#[derive(Debug)]
pub struct Elevation {
    /// The number of pixels a side, a power of two from 2.
    pub size: usize,
    /// The height at the centre of each pixel, row after row from the north-west.
    pub heights_m: Vec<f32>,
}

pub(super) fn decode(bytes: &[u8], encoding: Encoding) -> Result<Elevation, DecodeError> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_SIZE_PX);
    limits.max_image_height = Some(MAX_SIZE_PX);
    limits.max_alloc = Some(32 << 20);
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(ImageError::from)?;
    reader.limits(limits);
    let image = reader.decode()?.into_rgb8();
    let (width, height) = image.dimensions();
    if width != height || width < 2 || !width.is_power_of_two() {
        return Err(DecodeError::ImageSize(width, height));
    }
    let (step_m, zero) = match encoding {
        Encoding::Terrarium => (1.0 / 256.0, 32768 * 256),
        Encoding::Mapbox => (0.1, 100_000),
    };
    let height_m = |&[r, g, b]: &[u8; 3]| (i32::from_be_bytes([0, r, g, b]) - zero) as f32 * step_m;
    let heights_m = image.as_raw().as_chunks().0.iter().map(height_m).collect();
    Ok(Elevation { size: width as usize, heights_m })
}
