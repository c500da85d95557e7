//! Sampled images that come from the CPU: materials' textures and tiles.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::arena::Span;
use super::barrier::Use;
use super::commands::{Commands, Patch};
use super::descriptors::{DescriptorSet, Descriptors};
use super::{Context, GpuError, Image, ImageSpec};
use crate::stage::MipChain;

const ALL_LEVELS: std::ops::Range<u32> = 0..vk::REMAINING_MIP_LEVELS;

pub(super) struct Sampled {
    pub(super) set: DescriptorSet,
    pub(super) image: Image,
    /// The pixels, until a frame copies them into the image.
    staged: Option<Span>,
}

/// Makes RGBA images from staged [`MipChain`]s.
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
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST;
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
    let copies: Vec<_> = images.filter_map(|new| Some((new.staged.take()?, &new.image))).collect();
    let handles: Vec<_> = copies.iter().map(|(_, image)| *image.handle).collect();
    commands.transition(&handles, ALL_LEVELS, Use::NEW, Use::COPIED_TO);
    for (staged, image) in &copies {
        let levels = (0..image.spec.levels).scan(0, |next, level| {
            let (size_px, at) = (MipChain::level_px(image.spec.size_px, level), *next);
            *next += 4 * u64::from(size_px[0] * size_px[1]);
            Some(Patch { at, level, corner: [0; 2], size_px })
        });
        commands.copy_patches(staged, image, &Vec::from_iter(levels));
    }
    commands.transition(&handles, ALL_LEVELS, Use::COPIED_TO, Use::READ_BY_BOTH_STAGES);
}
