//! Small images that go by name, packed into one atlas.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use etagere::{BucketedAtlasAllocator, size2};
use glam::Vec2;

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
    /// Whether its alpha is a distance field, so that a label gives it a colour and a halo.
    pub is_distance_field: bool,
    /// How it is stretched around words.
    pub stretch: Stretch,
}

/// How a sprite is stretched around words, in its own pixels. By default all of it stretches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stretch {
    /// The ranges of columns, and of rows, that stretch.
    pub zones: [Vec<[f32; 2]>; 2],
    /// The left, top, right and bottom of the part that holds the words.
    pub content: Option<[f32; 4]>,
}

/// A sprite, with what a label needs to know of it.
#[derive(Debug, PartialEq)]
pub struct Icon {
    /// Where it lies.
    pub sprite: Sprite,
    /// As [`SpriteImage::is_distance_field`].
    pub is_distance_field: bool,
    /// As [`SpriteImage::stretch`].
    pub stretch: Stretch,
}

impl Icon {
    /// Its own size in logical pixels.
    pub fn size_px(&self) -> Vec2 {
        Vec2::from_slice(&self.sprite.rect_px[2..]) / self.sprite.pixel_ratio
    }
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

#[derive(Debug)]
struct Atlas {
    /// Each image has a clear border.
    texture: Texture,
    /// The same with each border taken from the opposite side, so that images repeat seamlessly.
    tiled: OnceLock<Texture>,
    /// For plain views and for dense ones.
    places: BTreeMap<String, [Arc<Icon>; 2]>,
}

impl PartialEq for Sprites {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => {
                Arc::ptr_eq(own, other)
                    || (&own.texture, &own.places) == (&other.texture, &other.places)
            }
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl Sprites {
    /// Packs images.
    pub fn new(mut images: Vec<SpriteImage>) -> Result<Self, SceneError> {
        let is_sound = |image: &&SpriteImage| image.pixel_ratio > 0.0;
        if let Some(SpriteImage { name, .. }) = images.iter().find(|image| !is_sound(image)) {
            let message = format!("the pixel ratio of `{name:.40}` must be above 0");
            return Err(SceneError::value("sprite", message));
        }
        images.sort_by_key(|image| std::cmp::Reverse(image.texture.size_px()[1]));
        let mut sides = (6..=Texture::MAX_SIZE_PX.ilog2()).map(|log| 1 << log);
        let packed = sides.find_map(|side| Some((side, pack(&images, side)?)));
        let (width, corners) = packed.ok_or_else(|| {
            SceneError::value("sprite", "the sprites do not fit in an atlas of 4096 px a side")
        })?;
        let placed = || images.iter().zip(&corners);
        let bottoms = placed().map(|(image, [_, top])| top + image.texture.size_px()[1] + 2);
        let Some(height) = bottoms.max() else { return Ok(Self(None)) };

        let (mut pixels, mut places) = (vec![[0; 4]; (width * height) as usize], BTreeMap::new());
        for (image, &[left, top]) in placed() {
            let [columns, rows] = image.texture.size_px();
            for (y, row) in (top + 1..).zip(image.texture.pixels().chunks(columns as usize)) {
                pixels[(y * width + left + 1) as usize..][..row.len()].copy_from_slice(row);
            }
            let rect_px = [left + 1, top + 1, columns, rows].map(|px| px as f32);
            let icon = Arc::new(Icon {
                sprite: Sprite { rect_px, pixel_ratio: image.pixel_ratio },
                is_distance_field: image.is_distance_field,
                stretch: image.stretch.clone(),
            });
            let both = places.entry(image.name.clone()).or_insert([icon.clone(), icon.clone()]);
            both[usize::from(image.is_dense)] = icon;
        }
        let texture = Texture::from_rgba([width, height], pixels)?;
        Ok(Self(Some(Atlas { texture, tiled: OnceLock::new(), places }.into())))
    }

    /// Whether there is an image of this name.
    pub fn has(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|atlas| atlas.places.contains_key(name))
    }

    /// An image for plain views and for dense ones.
    pub(crate) fn icon(&self, name: &str) -> Option<&[Arc<Icon>; 2]> {
        self.0.as_ref()?.places.get(name)
    }

    pub(crate) fn find(&self, name: &str) -> [Sprite; 2] {
        self.icon(name).map(|icons| icons.each_ref().map(|icon| icon.sprite)).unwrap_or_default()
    }

    /// The atlas for icons.
    pub(crate) fn atlas(&self) -> Option<&Texture> {
        self.0.as_ref().map(|atlas| &atlas.texture)
    }

    /// The atlas for patterns.
    pub(crate) fn tiled_atlas(&self) -> Option<&Texture> {
        let Atlas { texture, tiled, places } = &**self.0.as_ref()?;
        Some(tiled.get_or_init(|| {
            let (mut pixels, width) = (texture.pixels().to_vec(), texture.size_px()[0]);
            for icon in places.values().flatten() {
                let [left, top, columns, rows] = icon.sprite.rect_px.map(|px| px as u32);
                let sides = (0..rows + 2).flat_map(|y| [(0, y), (columns + 1, y)]);
                for (x, y) in sides.chain((1..=columns).flat_map(|x| [(x, 0), (x, rows + 1)])) {
                    pixels[((top + y - 1) * width + left + x - 1) as usize] =
                        texture.at(left + (x + columns - 1) % columns, top + (y + rows - 1) % rows);
                }
            }
            Texture::new(texture.size_px(), pixels)
        }))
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
