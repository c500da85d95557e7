//! Reads heights from the colours of a PNG or WebP image.

use super::DecodeError;
use crate::scene::{Encoding, Texture};

/// Heights outside the deepest trench and the highest peak stand for "no data".
const EARTH_M: std::ops::Range<f32> = -11_000.0..9_000.0;
const MAX_SIZE_PX: u32 = 1024;

/// A decoded elevation tile.
#[derive(Debug)]
pub struct Elevation {
    /// The number of pixels a side, a power of two from 2.
    pub size: usize,
    /// The height at the centre of each pixel, row after row from the north-west.
    pub heights_m: Vec<f32>,
}

pub(super) fn decode(bytes: &[u8], encoding: Encoding) -> Result<Option<Elevation>, DecodeError> {
    if bytes.is_empty() {
        return Ok(None);
    }
    let image = Texture::decode(bytes, MAX_SIZE_PX)?;
    let (width, height) = (image.width(), image.height());
    if width != height || width < 2 || !width.is_power_of_two() {
        return Err(DecodeError::ImageSize(width, height));
    }
    let mut heights_m = match image.as_rgb8() {
        Some(rgb) => heights_m::<3>(rgb, encoding),
        None => heights_m::<4>(&image.to_rgba8(), encoding),
    };
    let size = width as usize;
    match heights_m.iter().map(|height| u32::from(height.is_nan())).sum() {
        0u32 => {}
        holes if holes == width * height => {
            // A tile of no data is one colour all over. A landscape in the other encoding is not.
            let image = image.into_rgba8();
            let is_blank = image.pixels().all(|pixel| pixel[3] == 0 || pixel == &image[(0, 0)]);
            return if is_blank { Ok(None) } else { Err(DecodeError::Encoding) };
        }
        _ => {
            (0..size).for_each(|y| bridge(&mut heights_m[y * size..][..size], 1));
            (0..size).for_each(|x| bridge(&mut heights_m[x..], size));
        }
    }
    Ok(Some(Elevation { size, heights_m }))
}

/// The height of each pixel of `N` bytes, or NaN. The loops over the heights vectorise.
fn heights_m<const N: usize>(pixels: &[u8], encoding: Encoding) -> Vec<f32> {
    // Black and transparent pixels are two more ways in which writers say "no data".
    let steps = pixels.as_chunks::<N>().0.iter().map(|pixel| match pixel.get(3) {
        Some(0) => 0,
        _ => i32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]),
    });
    fn convert(steps: Vec<i32>, to_metres: impl Fn(i32) -> f32) -> Vec<f32> {
        let height_m = |steps| {
            let metres = to_metres(steps);
            if EARTH_M.contains(&metres) & (steps != 0) { metres } else { f32::NAN }
        };
        steps.into_iter().map(height_m).collect()
    }
    let steps = steps.collect();
    match encoding {
        Encoding::Terrarium => convert(steps, |steps| (steps - 32768 * 256) as f32 / 256.0),
        Encoding::Mapbox => convert(steps, |steps| (steps - 100_000) as f32 * 0.1),
        Encoding::Custom { factors, base_shift } => convert(steps, |steps| {
            let [_, r, g, b] = steps.to_be_bytes().map(f64::from);
            (glam::DVec3::new(r, g, b).dot(factors.into()) - base_shift) as f32
        }),
    }
}

/// Fills the gaps in every `step`th height with straight lines, and level ones at the ends.
fn bridge(heights_m: &mut [f32], step: usize) {
    let all = (0..heights_m.len()).step_by(step);
    let known: Vec<_> = all.clone().filter(|&index| !heights_m[index].is_nan()).collect();
    for index in all {
        let (before, after) = known.split_at(known.partition_point(|&known| known < index));
        let (Some(&from), Some(&to)) =
            (before.last().or(after.first()), after.first().or(before.last()))
        else {
            return;
        };
        let along = if from == to { 0.0 } else { (index - from) as f32 / (to - from) as f32 };
        heights_m[index] = heights_m[from] + (heights_m[to] - heights_m[from]) * along;
    }
}
