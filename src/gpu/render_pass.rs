//! The render pass that serves the target and the drapes alike, and the one that composes.
//!
//! They are shaped for tilers: attachments are cleared on load, and depth, stencil and samples are
//! never stored. The colour image's layout is changed by barriers outside them.

use std::sync::Arc;

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, Format};
use ash::vk::{ImageLayout as Layout, ImageUsageFlags as Usage, SampleCountFlags as Samples};

use super::slicer::Slicer;
use super::{Context, GpuError, Image, ImageSpec, Owned};

pub(super) struct RenderPass {
    pub(super) handle: Owned<vk::RenderPass>,
    /// That of the colour image.
    pub(super) format: Format,
    pub(super) samples: Samples,
    /// The attachments after the colour image: depth and stencil, and then multisampled colour.
    transient: Vec<(Format, Usage)>,
    context: Arc<Context>,
}

/// The images that only last through a pass. Framebuffers of one size can share them.
pub(super) type Scratch = Vec<Image>;

/// A framebuffer and its size.
pub(super) struct Framebuffer {
    pub(super) pass: vk::RenderPass,
    pub(super) handle: Owned<vk::Framebuffer>,
    pub(super) size_px: [u32; 2],
}

impl RenderPass {
    /// Draws into the host's format or, if that is sRGB, into its UNORM twin.
    pub(super) fn for_map(context: &Arc<Context>, is_multisampled: bool) -> Result<Self, GpuError> {
        let host = &context.host;
        let format = match host.format {
            Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => Format::R8G8B8A8_UNORM,
            Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => Format::B8G8R8A8_UNORM,
            other => {
                let formats = "R8G8B8A8 or B8G8R8A8, UNORM or SRGB";
                return Err(GpuError::Unsupported(format!(
                    "the target must be {formats}, not {other:?}"
                )));
            }
        };
        // Every device has one of these two, and can give it four samples.
        let (small, large) = (Format::D24_UNORM_S8_UINT, Format::D32_SFLOAT_S8_UINT);
        // SAFETY: the host has promised that the physical device belongs to the instance.
        let support =
            unsafe { host.instance.get_physical_device_format_properties(host.physical, small) };
        let has_small = support
            .optimal_tiling_features
            .contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let depth = (if has_small { small } else { large }, Usage::DEPTH_STENCIL_ATTACHMENT);
        let samples = is_multisampled.then_some((format, Usage::COLOR_ATTACHMENT));
        Self::new(context, format, [depth].into_iter().chain(samples).collect())
    }

    /// Draws into the host's format, with no depth.
    pub(super) fn for_composing(context: &Arc<Context>) -> Result<Self, GpuError> {
        Self::new(context, context.host.format, Vec::new())
    }

    fn new(
        context: &Arc<Context>,
        format: Format,
        transient: Vec<(Format, Usage)>,
    ) -> Result<Self, GpuError> {
        let references = [
            (0, Layout::COLOR_ATTACHMENT_OPTIMAL),
            (1, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
            (2, Layout::COLOR_ATTACHMENT_OPTIMAL),
        ]
        .map(|(attachment, layout)| [vk::AttachmentReference { attachment, layout }]);
        let [color, [depth], multisampled] = &references;
        let subpass = vk::SubpassDescription::default().color_attachments(color);
        let (subpass, samples, load) = match transient.len() {
            0 => (subpass, Samples::TYPE_1, Load::DONT_CARE),
            1 => (subpass.depth_stencil_attachment(depth), Samples::TYPE_1, Load::CLEAR),
            _ => {
                let subpass = subpass.color_attachments(multisampled).resolve_attachments(color);
                (subpass.depth_stencil_attachment(depth), Samples::TYPE_4, Load::DONT_CARE)
            }
        };
        let cleared = vk::AttachmentDescription::default()
            .samples(samples)
            .load_op(Load::CLEAR)
            .store_op(Store::DONT_CARE)
            .stencil_load_op(Load::CLEAR)
            .stencil_store_op(Store::DONT_CARE);
        let stored =
            (cleared.format(format).samples(Samples::TYPE_1).load_op(load).store_op(Store::STORE))
                .initial_layout(color[0].layout)
                .final_layout(color[0].layout);
        let others = transient.iter().zip(&references[1..]);
        let others =
            others.map(|(&(format, _), [it])| cleared.format(format).final_layout(it.layout));
        let attachments: Vec<_> = [stored].into_iter().chain(others).collect();

        // One set of scratch images serves pass after pass, and frame after frame.
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let stages = Stage::EARLY_FRAGMENT_TESTS
            | Stage::LATE_FRAGMENT_TESTS
            | Stage::COLOR_ATTACHMENT_OUTPUT;
        let writes = Access::DEPTH_STENCIL_ATTACHMENT_WRITE | Access::COLOR_ATTACHMENT_WRITE;
        let reads = Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_READ;
        let before = vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(stages)
            .src_access_mask(writes)
            .dst_stage_mask(stages)
            .dst_access_mask(writes | reads);
        let within = context.is_software.then(Slicer::dependency);
        let dependencies: Vec<_> = [before].into_iter().chain(within).collect();
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(std::slice::from_ref(&subpass))
            .dependencies(&dependencies);
        // SAFETY: the subpass refers only to the attachments above, whose formats are supported.
        let handle = context.own(unsafe { context.device().create_render_pass(&info, None) })?;
        Ok(Self { handle, format, samples, transient, context: context.clone() })
    }

    /// A framebuffer for a colour image. The scratch images are made anew if they are not its size.
    pub(super) fn framebuffer(
        &self,
        color: vk::ImageView,
        size_px: [u32; 2],
        scratch: &mut Scratch,
    ) -> Result<Framebuffer, GpuError> {
        scratch.retain(|image| image.spec.size_px == size_px);
        for &(format, usage) in &self.transient[scratch.len()..] {
            let spec = ImageSpec::new(
                "depth and samples",
                size_px,
                format,
                usage | Usage::TRANSIENT_ATTACHMENT,
            );
            scratch.push(Image::new(&self.context, ImageSpec { samples: self.samples, ..spec })?);
        }
        let views: Vec<_> = [color].into_iter().chain(scratch.iter().map(|it| *it.view)).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(*self.handle)
            .attachments(&views)
            .width(size_px[0])
            .height(size_px[1])
            .layers(1);
        // SAFETY: the views have the pass's formats, and this size.
        let framebuffer =
            self.context.own(unsafe { self.context.device().create_framebuffer(&info, None) })?;
        Ok(Framebuffer { pass: *self.handle, handle: framebuffer, size_px })
    }
}
