//! Has a software rasteriser draw a pass a slice at a time.
//!
//! Left alone, such a driver sets up every triangle of a pass on one thread, at about 300 bytes
//! each, before its other threads draw any. A timestamp makes it start on what it has, and a barrier
//! makes it finish that and free it. A GPU gets neither.

use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags as Stage};

use super::{Context, GpuError, Owned};

/// A multiple of 2 and of 3, so that a slice holds whole lines and triangles.
pub(super) const SLICE_INDICES: u32 = 12_000;
const SLICES_PER_BARRIER: u32 = 5;
const TIMESTAMPS: u32 = 256;

/// Timestamps that nobody reads.
pub(super) struct Slicer(Owned<vk::QueryPool>);

impl Slicer {
    /// `None` for a GPU.
    pub(super) fn new(context: &Arc<Context>) -> Result<Option<Self>, GpuError> {
        let is_needed =
            context.is_software && context.properties.limits.timestamp_compute_and_graphics != 0;
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(TIMESTAMPS);
        // SAFETY: the count is above zero.
        let pool = || context.own(unsafe { context.device().create_query_pool(&info, None) });
        is_needed.then(|| pool().map(Self)).transpose()
    }

    /// What a render pass needs for the barriers within it.
    pub(super) fn dependency() -> vk::SubpassDependency {
        vk::SubpassDependency::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .dst_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .dependency_flags(vk::DependencyFlags::BY_REGION)
    }

    /// # Safety
    ///
    /// `buffer` must be recording, outside a render pass.
    pub(super) unsafe fn start(&self, device: &ash::Device, buffer: vk::CommandBuffer) {
        // SAFETY: the caller's promise. Earlier frames wrote these queries earlier on the same queue.
        unsafe { device.cmd_reset_query_pool(buffer, *self.0, 0, TIMESTAMPS) };
    }

    /// Ends the slice with this number, counted from 0 at [`Slicer::start`].
    ///
    /// # Safety
    ///
    /// `buffer` must be recording, in a render pass that has [`Slicer::dependency`].
    pub(super) unsafe fn cut(&self, device: &ash::Device, buffer: vk::CommandBuffer, slice: u32) {
        let vk::SubpassDependency { src_stage_mask: stage, dependency_flags: flags, .. } =
            Self::dependency();
        // SAFETY: the caller's promise, and each query is written once after its reset.
        unsafe {
            if (slice + 1).is_multiple_of(SLICES_PER_BARRIER) {
                device.cmd_pipeline_barrier(buffer, stage, stage, flags, &[], &[], &[]);
            } else if slice < TIMESTAMPS {
                device.cmd_write_timestamp(buffer, Stage::BOTTOM_OF_PIPE, *self.0, slice);
            }
        }
    }
}
