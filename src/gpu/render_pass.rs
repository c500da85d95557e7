//! The one render pass, which serves the target and the drapes alike.
//!
//! It is shaped for tilers: both attachments are cleared on load, and depth and stencil are never
//! stored. The colour image's layout is changed by barriers outside it.

use std::sync::Arc;

use ash::vk;

use super::{Context, GpuError, Image, ImageSpec, Owned};

pub(super) struct RenderPass {
    pub(super) handle: Owned<vk::RenderPass>,
    depth_format: vk::Format,
    context: Arc<Context>,
}

/// A framebuffer and its size.
pub(super) struct Framebuffer {
    pub(super) pass: vk::RenderPass,
    pub(super) handle: Owned<vk::Framebuffer>,
    pub(super) size_px: [u32; 2],
}

impl RenderPass {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self, GpuError> {
        let host = &context.host;
        if ![vk::Format::R8G8B8A8_UNORM, vk::Format::B8G8R8A8_UNORM].contains(&host.format) {
            let formats = "R8G8B8A8_UNORM or B8G8R8A8_UNORM";
            return Err(GpuError::Unsupported(format!(
                "the target must be {formats}, not {:?}",
                host.format
            )));
        }
        // Every device has one of these two.
        let (small, large) = (vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT);
        // SAFETY: the host has promised that the physical device belongs to the instance.
        let support =
            unsafe { host.instance.get_physical_device_format_properties(host.physical, small) };
        let has_small = support
            .optimal_tiling_features
            .contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let depth_format = if has_small { small } else { large };

        let color = vk::AttachmentReference {
            attachment: 0,
            layout: vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        };
        let depth = vk::AttachmentReference {
            attachment: 1,
            layout: vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        };
        let cleared = vk::AttachmentDescription::default()
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::DONT_CARE)
            .stencil_load_op(vk::AttachmentLoadOp::CLEAR)
            .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE);
        let attachments = [
            (cleared.format(host.format).store_op(vk::AttachmentStoreOp::STORE))
                .initial_layout(color.layout)
                .final_layout(color.layout),
            cleared.format(depth_format).final_layout(depth.layout),
        ];
        let subpass = [vk::SubpassDescription::default()
            .color_attachments(std::slice::from_ref(&color))
            .depth_stencil_attachment(&depth)];
        // One depth image serves pass after pass, and frame after frame.
        let tests = vk::PipelineStageFlags::EARLY_FRAGMENT_TESTS
            | vk::PipelineStageFlags::LATE_FRAGMENT_TESTS;
        let write = vk::AccessFlags::DEPTH_STENCIL_ATTACHMENT_WRITE;
        let dependency = [vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(tests)
            .src_access_mask(write)
            .dst_stage_mask(tests)
            .dst_access_mask(write | vk::AccessFlags::DEPTH_STENCIL_ATTACHMENT_READ)];
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpass)
            .dependencies(&dependency);
        // SAFETY: the subpass refers only to the attachments above, whose formats are supported.
        let handle = context.own(unsafe { context.device().create_render_pass(&info, None) })?;
        Ok(Self { handle, depth_format, context: context.clone() })
    }

    /// The depth and stencil image in `slot`, made anew if it is not of this size.
    pub(super) fn depth<'a>(
        &self,
        slot: &'a mut Option<Image>,
        size_px: [u32; 2],
    ) -> Result<&'a Image, GpuError> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT
            | vk::ImageUsageFlags::TRANSIENT_ATTACHMENT;
        let spec =
            ImageSpec { name: "depth", size_px, format: self.depth_format, levels: 1, usage };
        let kept = slot.take().filter(|image| image.spec.size_px == size_px);
        Ok(slot.insert(kept.map_or_else(|| Image::new(&self.context, spec), Ok)?))
    }

    /// A framebuffer of the depth image's size.
    pub(super) fn framebuffer(
        &self,
        color: vk::ImageView,
        depth: &Image,
    ) -> Result<Framebuffer, GpuError> {
        let (views, size_px) = ([color, *depth.view], depth.spec.size_px);
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(*self.handle)
            .attachments(&views)
            .width(size_px[0])
            .height(size_px[1])
            .layers(1);
        // SAFETY: both views have the pass's formats, and this size.
        let framebuffer =
            self.context.own(unsafe { self.context.device().create_framebuffer(&info, None) })?;
        Ok(Framebuffer { pass: *self.handle, handle: framebuffer, size_px })
    }
}
