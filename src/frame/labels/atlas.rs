//! Where each glyph lies in the one image that all views draw text from.

use std::sync::Arc;

use etagere::{BucketedAtlasAllocator, size2};
use foldhash::HashMap;

use crate::text::GlyphImage;

/// The width and height of an atlas. That of glyphs has room for about 1,500 Chinese characters.
pub const ATLAS_PX: u32 = 2048;

/// A glyph that is new to the atlas, and its top left there.
pub type GlyphUpload = (Arc<GlyphImage>, [u16; 2]);

/// The glyphs in the atlas. When it is full it starts afresh, with those of the frame in hand.
pub struct GlyphAtlas {
    shelves: BucketedAtlasAllocator,
    corners: HashMap<u64, [u16; 2]>,
    uploads: Vec<GlyphUpload>,
    is_full: bool,
}

impl Default for GlyphAtlas {
    fn default() -> Self {
        let shelves = BucketedAtlasAllocator::new(size2(ATLAS_PX as i32, ATLAS_PX as i32));
        Self { shelves, corners: HashMap::default(), uploads: Vec::new(), is_full: false }
    }
}

impl GlyphAtlas {
    /// `None` if there is no room.
    #[inline]
    pub(super) fn corner(&mut self, image: &Arc<GlyphImage>) -> Option<[u16; 2]> {
        self.corners.get(&image.id).copied().or_else(|| self.add(image))
    }

    #[cold]
    fn add(&mut self, image: &Arc<GlyphImage>) -> Option<[u16; 2]> {
        let [width, height] = image.size_px.map(|px| px as i32);
        let room = self.shelves.allocate(size2(width, height));
        self.is_full |= room.is_none();
        let corner = room?.rectangle.min.to_array().map(|px| px as u16);
        self.corners.insert(image.id, corner);
        self.uploads.push((image.clone(), corner));
        Some(corner)
    }

    /// Runs what looks up a frame's glyphs, and again on an empty atlas if they did not all fit.
    /// Returns its result, and the glyphs that are new.
    pub(in crate::frame) fn fill<T>(
        &mut self,
        mut write: impl FnMut(&mut Self) -> T,
    ) -> (T, Vec<GlyphUpload>) {
        self.is_full = false;
        let mut written = write(self);
        if self.is_full {
            *self = Self::default();
            written = write(self);
        }
        (written, std::mem::take(&mut self.uploads))
    }
}
