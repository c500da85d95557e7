//! The host's images.

use std::ffi::c_void;

use super::arguments::{Text, array};
use super::status::{create, destroy, hairpin_status, misuse};
use crate::Texture;

/// An image with straight alpha. Any thread may use it.
pub struct hairpin_image(pub(super) Texture);

/// Copies RGBA pixels of 4 bytes, row after row from the top left with no gaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_image_from_rgba(
    width: u32,
    height: u32,
    pixels: *const c_void,
    out: Option<&mut *mut hairpin_image>,
) -> hairpin_status {
    create(out, || {
        // A size that is refused says nothing about how many pixels may be read.
        let fits = width.max(height) <= Texture::MAX_SIZE_PX;
        let count = if fits { (width * height) as usize } else { 0 };
        // SAFETY: the caller's promise.
        let pixels = unsafe { array(pixels.cast::<[u8; 4]>(), count, "pixels") }?;
        Texture::from_rgba([width, height], pixels.into()).map(hairpin_image).map_err(misuse)
    })
}

/// Reads a PNG, JPEG or WebP file. This blocks.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_image_load(
    path: Text<'_>,
    out: Option<&mut *mut hairpin_image>,
) -> hairpin_status {
    create(out, || Ok(hairpin_image(Texture::load(path.required("path")?)?)))
}

/// Frees the handle. What shows the image keeps it.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_image_destroy(image: Option<Box<hairpin_image>>) {
    destroy(image);
}
