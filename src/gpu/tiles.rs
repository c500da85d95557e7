//! The tiles' data on the GPU.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use foldhash::HashMap;

use super::arena::{Arena, Span};
use super::commands::{Commands, Use};
use super::descriptors::{DescriptorSet, Descriptors};
use super::{Context, GpuError, Image, ImageSpec};
use crate::frame::{Handle, Upload};

struct HeightImage {
    set: DescriptorSet,
    image: Image,
    /// The samples, until a frame copies them into the image.
    staged: Option<Span>,
}

pub(super) struct Tiles {
    /// Meshes, and heights that have only partly arrived.
    buffers: HashMap<Handle, Span>,
    /// Under `None`, one flat cell for patches that have no elevation tile.
    heights: HashMap<Option<Handle>, HeightImage>,
    descriptors: Arc<Descriptors>,
    context: Arc<Context>,
}

impl Tiles {
    pub(super) fn new(
        context: &Arc<Context>,
        descriptors: &Arc<Descriptors>,
        arena: &mut Arena,
    ) -> Result<Self, GpuError> {
        let (context, descriptors) = (context.clone(), descriptors.clone());
        let mut tiles =
            Self { buffers: HashMap::default(), heights: HashMap::default(), descriptors, context };
        tiles.add_heights(None, 2, arena.store(&[0; 8])?)?;
        Ok(tiles)
    }

    pub(super) fn upload(&mut self, upload: Upload<'_>, arena: &mut Arena) -> Result<(), GpuError> {
        let mut span = match self.buffers.entry(upload.handle) {
            Entry::Occupied(span) => span,
            Entry::Vacant(slot) => slot.insert_entry(arena.allocate(upload.bytes.len())?),
        };
        span.get_mut().write(upload.part.start, &upload.bytes[upload.part.clone()]);
        match upload.image_size {
            Some(size) if upload.part.end == upload.bytes.len() => {
                let staged = span.remove();
                self.add_heights(Some(upload.handle), size, staged)
            }
            _ => Ok(()),
        }
    }

    fn add_heights(
        &mut self,
        key: Option<Handle>,
        size: u32,
        staged: Span,
    ) -> Result<(), GpuError> {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let spec = ImageSpec {
            name: "heights",
            size_px: [size; 2],
            format: vk::Format::R16_UINT,
            levels: 1,
            usage,
        };
        let image = Image::new(&self.context, spec)?;
        let set = self.descriptors.image_set(*image.view)?;
        self.heights.insert(key, HeightImage { set, image, staged: Some(staged) });
        Ok(())
    }

    pub(super) fn free(&mut self, handle: Handle) {
        self.buffers.remove(&handle);
        self.heights.remove(&Some(handle));
    }

    /// Copies the heights that have arrived since the last frame into their images.
    pub(super) fn record_copies(&mut self, commands: &mut Commands<'_>) {
        let copies: Vec<_> = self
            .heights
            .values_mut()
            .filter_map(|new| Some((new.staged.take()?, &new.image)))
            .collect();
        let images: Vec<_> = copies.iter().map(|(_, image)| *image.handle).collect();
        commands.transition(&images, 0..1, Use::NEW, Use::COPIED_TO);
        copies.iter().for_each(|(staged, image)| commands.copy_to_image(staged, image));
        commands.transition(&images, 0..1, Use::COPIED_TO, Use::READ_BY_VERTICES);
    }

    pub(super) fn buffer(&self, handle: Handle) -> Option<&Span> {
        self.buffers.get(&handle)
    }

    pub(super) fn heights(&self, handle: Option<Handle>) -> Option<vk::DescriptorSet> {
        self.heights.get(&handle).map(|heights| heights.set.handle)
    }
}
