//! Small images that go by name, packed into one atlas.

use std::collections::BTreeMap;
use std::sync::Arc;

use etagere::{BucketedAtlasAllocator, size2};

use super::{SceneError, Texture};

/// An image to be packed.
#[derive(Clone, Debug)]
pub struct SpriteImage {
    /// What materials call it.
    pub name: String,
    /// Its pixels, with straight alpha.
    pub texture: Texture,
    /// How many of them make a logical pixel.
    pub pixel_ratio: f32,
    /// Whether it is for views with a pixel ratio above 1. A name with one image uses it in all.
    pub is_dense: bool,
}

/// Where an image lies in the atlas. One that is missing has no size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sprite {
    /// Its left, top, width and height.
    pub rect_px: [f32; 4],
    /// As [`SpriteImage::pixel_ratio`].
    pub pixel_ratio: f32,
}

/// Small images that go by name. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Sprites(Option<Arc<Atlas>>);

#[derive(Debug, PartialEq)]
struct Atlas {
    texture: Texture,
    /// For plain views and for dense ones.
    places: BTreeMap<String, [Sprite; 2]>,
}

impl PartialEq for Sprites {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other) || own == other,
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl Sprites {
    /// Packs images. Each gets a border from its opposite side, so that it repeats without a seam.
    pub fn new(mut images: Vec<SpriteImage>) -> Result<Self, SceneError> {
        images.sort_by_key(|image| std::cmp::Reverse(image.texture.size_px()[1]));
        let sides = (6..=Texture::MAX_SIZE_PX.ilog2()).map(|log| 1 << log);
        let packed = sides.into_iter().find_map(|side| Some((side, pack(&images, side)?)));
        let (width, corners) = packed.ok_or_else(|| {
            SceneError::value("sprite", "the sprites do not fit in an atlas of 4096 px a side")
        })?;
        let placed = || images.iter().zip(&corners);
        let bottoms = placed().map(|(image, [_, top])| top + image.texture.size_px()[1] + 2);
        let Some(height) = bottoms.max() else { return Ok(Self(None)) };

        let (mut pixels, mut places) = (vec![[0; 4]; (width * height) as usize], BTreeMap::new());
        for (SpriteImage { name, texture, pixel_ratio, is_dense }, &[left, top]) in placed() {
            let [columns, rows] = texture.size_px();
            for y in 0..rows + 2 {
                let line = &mut pixels[((top + y) * width + left) as usize..];
                for (x, pixel) in (0..columns + 2).zip(line) {
                    *pixel = texture.at((x + columns - 1) % columns, (y + rows - 1) % rows);
                }
            }
            let rect_px = [left + 1, top + 1, columns, rows].map(|px| px as f32);
            let sprite = Sprite { rect_px, pixel_ratio: *pixel_ratio };
            places.entry(name.clone()).or_insert([sprite; 2])[usize::from(*is_dense)] = sprite;
        }
        let texture = Texture::from_rgba([width, height], pixels)?;
        Ok(Self(Some(Atlas { texture, places }.into())))
    }

    /// Whether there is an image of this name.
    pub fn has(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|atlas| atlas.places.contains_key(name))
    }

    /// An image for plain views and for dense ones.
    pub(crate) fn find(&self, name: &str) -> [Sprite; 2] {
        self.0.as_ref().and_then(|atlas| atlas.places.get(name)).copied().unwrap_or_default()
    }

    pub(crate) fn atlas(&self) -> Option<&Texture> {
        self.0.as_ref().map(|atlas| &atlas.texture)
    }
}

/// The corner of each image's border in a square, if they all fit.
fn pack(images: &[SpriteImage], side: u32) -> Option<Vec<[u32; 2]>> {
    let mut shelves = BucketedAtlasAllocator::new(size2(side as i32, side as i32));
    let place = |image: &SpriteImage| {
        let [width, height] = image.texture.size_px().map(|px| px as i32 + 2);
        Some(shelves.allocate(size2(width, height))?.rectangle.min.to_u32().to_array())
    };
    images.iter().map(place).collect()
}
