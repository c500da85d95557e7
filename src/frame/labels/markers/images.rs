//! The images of markers: the host's own in an atlas of fixed size, and the scene's sprites.

use std::sync::Arc;

use etagere::{Allocation, AtlasAllocator, size2};
use glam::Vec2;

use super::pool::{Pool, Share};
use crate::frame::labels::atlas::ATLAS_PX;
use crate::scene::{Icon, MarkerImage, SceneError, Sprite, Sprites, Texture, premultiplied};
use crate::stage::SetIcon;

/// A quad takes in one clear texel around its image, which blends with the next.
const BORDER_PX: u32 = 2;

/// An image that is new to the atlas, premultiplied, and its top left there.
pub type ImageUpload = (Texture, [u16; 2]);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// With the bits of its pixel ratio.
    Texture(Texture, u32),
    Sprite(String),
}

pub(super) struct Image {
    /// `None` for a sprite that the scene no longer has.
    pub(super) icon: Option<SetIcon>,
    /// `None` for a sprite.
    pub(super) room: Option<Allocation>,
    is_uploaded: bool,
}

/// An image takes its room when it is added. So a full atlas fails that call, and never a frame.
pub(super) struct Images {
    pool: Pool<Key, Image>,
    shelves: AtlasAllocator,
    sprites: Sprites,
}

impl Default for Images {
    fn default() -> Self {
        let shelves = AtlasAllocator::new(size2(ATLAS_PX, ATLAS_PX).to_i32());
        Self { pool: Pool::default(), shelves, sprites: Sprites::default() }
    }
}

fn plain(images: [Arc<Icon>; 2]) -> SetIcon {
    let (side, offset_px) = (Vec2::ZERO, Vec2::ZERO);
    SetIcon { images, side, offset_px, rotation: 0.0, fit_padding_px: [0.0; 4] }
}

impl Images {
    pub(super) fn share(&mut self, image: MarkerImage) -> Result<Share, SceneError> {
        let key = match image {
            MarkerImage::Texture { texture, pixel_ratio } => {
                Key::Texture(texture, pixel_ratio.to_bits())
            }
            MarkerImage::Sprite(name) => Key::Sprite(name),
        };
        if let Some(share) = self.pool.share_known(&key) {
            return Ok(share);
        }
        let (icon, room) = match &key {
            Key::Sprite(name) => (self.sprites.icon(name).cloned().map(plain), None),
            Key::Texture(texture, bits) => {
                let (icon, room) = self.place(texture, f32::from_bits(*bits))?;
                (Some(plain([icon.clone(), icon])), Some(room))
            }
        };
        Ok(self.pool.share_new(key, Image { icon, room, is_uploaded: false }))
    }

    fn place(
        &mut self,
        texture: &Texture,
        pixel_ratio: f32,
    ) -> Result<(Arc<Icon>, Allocation), SceneError> {
        let [width, height] = texture.size_px();
        let bordered = size2(width + 2 * BORDER_PX, height + 2 * BORDER_PX);
        let room = self.shelves.allocate(bordered.to_i32()).ok_or_else(|| {
            let message = format!(
                "there is no room for {width}x{height} px in the atlas of {ATLAS_PX} px a side \
                 that all markers share"
            );
            SceneError::value("marker.image", message)
        })?;
        let [left, top] = room.rectangle.min.to_u32().to_array().map(|px| px + BORDER_PX);
        let sprite =
            Sprite { rect_px: [left, top, width, height].map(|px| px as f32), pixel_ratio };
        Ok((Icon { sprite, is_distance_field: false, stretch: Default::default() }.into(), room))
    }

    pub(super) fn get(&self, share: &Share) -> Option<&Image> {
        self.pool.get(share)
    }

    pub(super) fn release(&mut self, share: Share) {
        if let Some(room) = self.pool.release(share).and_then(|image| image.room) {
            self.shelves.deallocate(room.id);
        }
    }

    pub(super) fn follow(&mut self, sprites: &Sprites) {
        self.sprites = sprites.clone();
        for (key, image) in self.pool.iter_mut() {
            if let Key::Sprite(name) = key {
                image.icon = sprites.icon(name).cloned().map(plain);
            }
        }
    }

    /// The images that the GPU lacks, which from now on count as there.
    pub(super) fn take_uploads(&mut self) -> Vec<ImageUpload> {
        let upload = |(key, image): (&Key, &mut Image)| {
            let (Key::Texture(texture, _), Some(room)) = (key, image.room) else { return None };
            let corner = room.rectangle.min.to_array().map(|px| px as u16);
            (!std::mem::replace(&mut image.is_uploaded, true)).then(|| (bordered(texture), corner))
        };
        self.pool.iter_mut().filter_map(upload).collect()
    }

    pub(super) fn forget_uploads(&mut self) {
        self.pool.iter_mut().for_each(|(_, image)| image.is_uploaded = false);
    }
}

fn bordered(texture: &Texture) -> Texture {
    let [width, height] = texture.size_px();
    Texture::from_fn([width, height].map(|px| px + 2 * BORDER_PX), |x, y| {
        let [x, y] = [x, y].map(|px| px.wrapping_sub(BORDER_PX));
        if x < width && y < height { premultiplied(texture.at(x, y)) } else { [0; 4] }
    })
}
