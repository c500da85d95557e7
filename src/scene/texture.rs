//! Images for materials and for the hillshade's light.

use std::path::Path;
use std::sync::Arc;

use super::{SceneError, read_file};

const MAX_FILE_BYTES: usize = 128 << 20;

/// An RGBA image. Clones share their pixels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Texture(Arc<Pixels>);

#[derive(PartialEq, Eq)]
struct Pixels {
    size_px: [u32; 2],
    is_opaque: bool,
    rgba: Vec<[u8; 4]>,
}

impl Texture {
    /// The largest image that every Vulkan device has.
    pub const MAX_SIZE_PX: u32 = 4096;

    /// Reads a PNG, JPEG or WebP file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let read = || {
            let bytes = read_file(path, MAX_FILE_BYTES)?;
            Self::decode(&bytes, Self::MAX_SIZE_PX).map_err(std::io::Error::other)
        };
        let image = read().map_err(SceneError::reading(path))?.into_rgba8();
        Self::from_rgba(image.dimensions().into(), image.as_raw().as_chunks().0.into())
    }

    pub(crate) fn decode(
        bytes: &[u8],
        max_size_px: u32,
    ) -> image::ImageResult<image::DynamicImage> {
        let mut limits = image::Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(max_size_px), Some(max_size_px));
        limits.max_alloc = Some(16 * u64::from(max_size_px).pow(2));
        let mut reader =
            image::ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format()?;
        reader.limits(limits);
        reader.decode().map_err(|error| match error {
            image::ImageError::Limits(_) => {
                std::io::Error::other(format!("it is larger than {max_size_px} px a side")).into()
            }
            other => other,
        })
    }

    /// Takes pixels, row after row from the top left, at most 4096 a side.
    pub fn from_rgba(size_px: [u32; 2], rgba: Vec<[u8; 4]>) -> Result<Self, SceneError> {
        let fits = size_px.iter().all(|side| (1..=Self::MAX_SIZE_PX).contains(side));
        if !fits || rgba.len() != (size_px[0] * size_px[1]) as usize {
            let message = "the pixels must fill the size, which is 1 to 4096 px a side";
            return Err(SceneError::value("texture", message));
        }
        Ok(Self::new(size_px, rgba))
    }

    pub(crate) fn from_fn(size_px: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let mut rgba = Vec::with_capacity((size_px[0] * size_px[1]) as usize);
        (0..size_px[1]).for_each(|y| rgba.extend((0..size_px[0]).map(|x| pixel(x, y))));
        Self::new(size_px, rgba)
    }

    pub(super) fn new(size_px: [u32; 2], rgba: Vec<[u8; 4]>) -> Self {
        Self(Arc::new(Pixels {
            size_px,
            is_opaque: rgba.iter().all(|pixel| pixel[3] == 255),
            rgba,
        }))
    }

    /// The width and height.
    pub fn size_px(&self) -> [u32; 2] {
        self.0.size_px
    }

    /// The pixels, row after row from the top left.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.0.rgba
    }

    pub(crate) fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.0.rgba[(y * self.0.size_px[0] + x) as usize]
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.0.is_opaque
    }
}

impl std::hash::Hash for Pixels {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(self.rgba.as_flattened());
    }
}

/// A pixel with straight alpha, with its colour multiplied by that.
pub(crate) fn premultiplied([r, g, b, alpha]: [u8; 4]) -> [u8; 4] {
    let scaled = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
    [scaled(r), scaled(g), scaled(b), alpha]
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{})", self.0.size_px[0], self.0.size_px[1])
    }
}
