//! The last pass of a frame that cannot be drawn straight into the host's image: one that fades
//! between two pictures, or one for an sRGB image, in which colours would blend as linear values.

use std::sync::Arc;

use ash::vk;

use super::barrier::Use;
use super::commands::Commands;
use super::descriptors::DescriptorSet;
use super::render_pass::{Framebuffer, RenderPass};
use super::textures::ImageMaker;
use super::{Context, GpuError, Image, ImageSpec, Owned, Target, pipeline};
use crate::frame::Technique;
use crate::shaders::Composition;

/// A view's picture or a part of it, before it reaches the host's image.
pub(super) struct Layer {
    pub(super) set: DescriptorSet,
    pub(super) image: Image,
}

impl Layer {
    pub(super) fn new(
        maker: &ImageMaker,
        pass: &RenderPass,
        size_px: [u32; 2],
    ) -> Result<Self, GpuError> {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let image =
            Image::new(&maker.context, ImageSpec::new("a view", size_px, pass.format, usage))?;
        Ok(Self { set: maker.descriptors.image_set(*image.view)?, image })
    }
}

pub(super) struct Composer {
    pipeline: Owned<vk::Pipeline>,
    pass: RenderPass,
    pub(super) is_srgb: bool,
}

impl Composer {
    pub(super) fn new(
        context: &Arc<Context>,
        setup: pipeline::Setup,
        map_pass: &RenderPass,
    ) -> Result<Self, GpuError> {
        let pass = RenderPass::for_composing(context)?;
        let setup = pipeline::Setup { pass: *pass.handle, samples: pass.samples, ..setup };
        let pipeline = pipeline::create(context, setup, &Technique::composition())?;
        Ok(Self { pipeline, is_srgb: pass.format != map_pass.format, pass })
    }

    pub(super) fn framebuffer(&self, target: &Target) -> Result<Framebuffer, GpuError> {
        self.pass.framebuffer(target.view, target.size_px, &mut Default::default())
    }

    /// Takes one or two layers that have just been drawn, and `share` of the last.
    pub(super) fn record(
        &self,
        commands: &mut Commands<'_>,
        framebuffer: &Framebuffer,
        layers: &[&Layer],
        share: f32,
    ) {
        let images: Vec<_> = layers.iter().map(|layer| *layer.image.handle).collect();
        commands.transition(&images, 0..1, Use::DRAWN, Use::SAMPLED);
        let sets = [0, layers.len() - 1].map(|index| layers[index].set.handle);
        commands.pass(framebuffer, [0.0; 4], |commands| {
            commands.bind_pipeline(*self.pipeline);
            commands.bind_sets(1, &sets, &[]);
            commands.push(&Composition { share, is_srgb: self.is_srgb.into() });
            commands.draw_quad();
        });
    }
}
