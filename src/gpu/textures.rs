//! Sampled images that come from the CPU: materials' textures and tiles.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::arena::Span;
use super::barrier::Use;
use super::commands::Commands;
use super::descriptors::{DescriptorSet, Descriptors};
use super::{Context, GpuError, Image, ImageSpec};

pub(super) struct Sampled {
    pub(super) set: DescriptorSet,
    pub(super) image: Image,
    /// The pixels, until a frame copies them into the image.
    staged: Option<Span>,
}

/// Makes RGBA images from staged pixels.
pub(super) struct ImageMaker {
    pub(super) descriptors: Arc<Descriptors>,
    pub(super) context: Arc<Context>,
}

impl ImageMaker {
    pub(super) fn image(
        &self,
        name: &'static str,
        size_px: [u32; 2],
        levels: u32,
        staged: Span,
    ) -> Result<Sampled, GpuError> {
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
        let image = Image::new(
            &self.context,
            ImageSpec {
                levels,
                ..ImageSpec::new(name, size_px, vk::Format::R8G8B8A8_UNORM, usage)
            },
        )?;
        Ok(Sampled { set: self.descriptors.image_set(*image.view)?, image, staged: Some(staged) })
    }
}

/// Copies the pixels of those images that are new since the last frame.
pub(super) fn record_copies<'a>(
    images: impl Iterator<Item = &'a mut Sampled>,
    commands: &mut Commands<'_>,
) {
    let mut copies: Vec<_> =
        images.filter_map(|new| Some((new.staged.take()?, &new.image))).collect();
    let handles: Vec<_> = copies.iter().map(|(_, image)| *image.handle).collect();
    commands.transition(&handles, 0..1, Use::NEW, Use::COPIED_TO);
    copies.iter().for_each(|(staged, image)| {
        commands.copy_to_regions(staged, image, &[(0, [0; 2], image.spec.size_px)])
    });
    commands.transition(&handles, 0..1, Use::COPIED_TO, Use::COPIED_FROM);
    copies.sort_by_key(|(_, image)| image.spec.levels);
    for alike in copies.chunk_by(|a, b| a.1.spec.levels == b.1.spec.levels) {
        commands.fill_levels(
            &alike.iter().map(|(_, image)| *image).collect::<Vec<_>>(),
            Use::READ_BY_BOTH_STAGES,
        );
    }
}
