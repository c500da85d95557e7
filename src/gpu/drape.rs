//! A view's drapes: mipmapped images that the flat pass draws into and the terrain pass samples.

use ash::vk::{self, ImageUsageFlags as Usage};

use super::barrier::Use;
use super::commands::Commands;
use super::descriptors::DescriptorSet;
use super::render_pass::{Framebuffer, RenderPass, Scratch};
use super::textures::ImageMaker;
use super::{GpuError, Image, ImageSpec, Owned};
use crate::frame::Canvas;

/// Enough for ground seen at a slant of one in sixteen.
const LEVELS: u32 = 5;

struct Drape {
    framebuffer: Framebuffer,
    set: DescriptorSet,
    _first_level: Owned<vk::ImageView>,
    image: Image,
}

/// The images of one planner's drapes.
#[derive(Default)]
pub struct Drapes {
    drapes: Vec<Drape>,
    /// Shared by all of them, for the masks.
    scratch: Scratch,
}

impl Drapes {
    /// Makes sure that there are `count` drapes of this size.
    pub(super) fn reserve(
        &mut self,
        count: usize,
        size_px: u32,
        maker: &ImageMaker,
        pass: &RenderPass,
    ) -> Result<(), GpuError> {
        let size_px = [size_px; 2];
        self.drapes.retain(|drape| drape.framebuffer.size_px == size_px);
        self.drapes.truncate(count);
        self.scratch.retain(|_| count > 0);
        while self.drapes.len() < count {
            let usage = Usage::COLOR_ATTACHMENT
                | Usage::SAMPLED
                | Usage::TRANSFER_SRC
                | Usage::TRANSFER_DST;
            let spec = ImageSpec::new("drape", size_px, pass.format, usage);
            let image = Image::new(&maker.context, ImageSpec { levels: LEVELS, ..spec })?;
            let first_level = image.first_level()?;
            let (framebuffer, set) = (
                pass.framebuffer(*first_level, size_px, &mut self.scratch)?,
                maker.descriptors.image_set(*image.view)?,
            );
            self.drapes.push(Drape { framebuffer, set, _first_level: first_level, image });
        }
        Ok(())
    }

    pub(super) fn set(&self, number: usize) -> vk::DescriptorSet {
        self.drapes[number].set.handle
    }

    /// Draws some drapes anew. They go through each step together, so that they share barriers.
    pub(super) fn redraw(
        &self,
        commands: &mut Commands<'_>,
        redraws: &[(usize, Canvas)],
        draw: impl Fn(&mut Commands<'_>, &Framebuffer, &Canvas),
    ) {
        let drapes = || redraws.iter().map(|(number, _)| &self.drapes[*number]);
        let images: Vec<_> = drapes().map(|drape| *drape.image.handle).collect();
        commands.transition(&images, 0..1, Use::DISCARDED, Use::DRAWN);
        for (drape, (_, canvas)) in drapes().zip(redraws) {
            draw(commands, &drape.framebuffer, canvas);
        }
        commands.transition(&images, 0..1, Use::DRAWN, Use::COPIED_FROM);
        commands.fill_levels(&drapes().map(|drape| &drape.image).collect::<Vec<_>>());
        commands.counts.drapes_drawn += redraws.len() as u32;
    }
}
