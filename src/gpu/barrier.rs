//! The uses of colour images, and the barriers between them.

use std::ops::Range;

use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};

use super::TargetUse;

/// How an image is used on one side of a barrier.
#[derive(Clone, Copy)]
pub(crate) struct Use(pub(crate) Layout, Stage, Access);

impl Use {
    /// Any earlier use of an image whose content is no longer needed.
    pub(super) const DISCARDED: Self = Self(
        Layout::UNDEFINED,
        Stage::from_raw(
            Self::DRAWN.1.as_raw() | Self::COPIED_TO.1.as_raw() | Self::SAMPLED.1.as_raw(),
        ),
        Access::from_raw(Access::COLOR_ATTACHMENT_WRITE.as_raw() | Access::TRANSFER_WRITE.as_raw()),
    );
    pub(super) const NEW: Self = Self(Layout::UNDEFINED, Stage::TOP_OF_PIPE, Access::empty());
    pub(super) const DRAWN: Self = Self(
        Layout::COLOR_ATTACHMENT_OPTIMAL,
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Access::from_raw(
            Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw(),
        ),
    );
    pub(super) const COPIED_FROM: Self =
        Self(Layout::TRANSFER_SRC_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_READ);
    pub(crate) const COPIED_TO: Self =
        Self(Layout::TRANSFER_DST_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_WRITE);
    pub(super) const SAMPLED: Self =
        Self(Layout::SHADER_READ_ONLY_OPTIMAL, Stage::FRAGMENT_SHADER, Access::SHADER_READ);
    pub(super) const READ_BY_BOTH_STAGES: Self = Self(
        Self::SAMPLED.0,
        Stage::from_raw(Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw()),
        Access::SHADER_READ,
    );
}

impl From<TargetUse> for Use {
    fn from(next: TargetUse) -> Self {
        match next {
            TargetUse::Copy => Self::COPIED_FROM,
            TargetUse::Sample => Self::SAMPLED,
            TargetUse::Draw => Self::DRAWN,
            TargetUse::Present => {
                Self(Layout::PRESENT_SRC_KHR, Stage::BOTTOM_OF_PIPE, Access::empty())
            }
        }
    }
}

/// One barrier that takes some levels of several images from one use to the next.
///
/// # Safety
///
/// `commands` must be recording outside a render pass, and have left the images in the first use.
pub(crate) unsafe fn transition(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    images: &[vk::Image],
    levels: Range<u32>,
    [from, to]: [Use; 2],
) {
    if images.is_empty() || levels.is_empty() {
        return;
    }
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .base_mip_level(levels.start)
        .level_count(levels.len() as u32)
        .layer_count(1);
    let barrier = vk::ImageMemoryBarrier::default()
        .subresource_range(range)
        .old_layout(from.0)
        .new_layout(to.0)
        .src_access_mask(from.2)
        .dst_access_mask(to.2)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
    let barriers: Vec<_> = images.iter().map(|&image| barrier.image(image)).collect();
    let flags = vk::DependencyFlags::empty();
    // SAFETY: the caller's promise.
    unsafe { device.cmd_pipeline_barrier(commands, from.1, to.1, flags, &[], &[], &barriers) };
}
