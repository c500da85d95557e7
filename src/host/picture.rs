//! A frame that has been read back.

use std::path::Path;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::map::{Error, FrameReport};

/// A frame that has been read back. It borrows the host's memory until the next one is drawn.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    /// The width and height in device pixels.
    pub size_px: [u32; 2],
    /// RGBA with premultiplied alpha, row after row from the top left.
    pub pixels: &'a [[u8; 4]],
    /// What the frame did.
    pub report: FrameReport,
}

impl<'a> Picture<'a> {
    pub(super) fn new(size_px: [u32; 2], bytes: &'a [u8], report: FrameReport) -> Self {
        let pixels = &bytes.as_chunks().0[..size_px[0] as usize * size_px[1] as usize];
        Self { size_px, pixels, report }
    }

    /// The pixels with straight alpha, as image files hold them.
    pub fn to_straight_alpha(&self) -> Vec<[u8; 4]> {
        let straighten = |&[r, g, b, alpha]: &[u8; 4]| {
            if alpha == 0 || alpha == 255 {
                return [r, g, b, alpha];
            }
            let divide = |c: u8| {
                ((u32::from(c) * 255 + u32::from(alpha / 2)) / u32::from(alpha)).min(255) as u8
            };
            [divide(r), divide(g), divide(b), alpha]
        };
        self.pixels.iter().map(straighten).collect()
    }

    /// Writes an RGBA PNG file.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let ([width, height], mut png) = (self.size_px, Vec::new());
        PngEncoder::new(&mut png)
            .write_image(
                self.to_straight_alpha().as_flattened(),
                width,
                height,
                image::ExtendedColorType::Rgba8,
            )
            .map_err(std::io::Error::other)
            .and_then(|()| std::fs::write(&path, png))
            .map_err(|cause| Error::Write { path: path.as_ref().into(), cause })
    }
}
