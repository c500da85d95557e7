//! A command buffer that is recorded anew for each frame.

use std::sync::Arc;

use ash::vk;

use crate::gpu::{Context, During, GpuError, Owned};

pub(super) struct Recorder {
    pub(super) commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
}

impl Recorder {
    pub(super) fn new(context: &Arc<Context>, queue_family: u32) -> Result<Self, GpuError> {
        let raw = context.device();
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue_family);
        // SAFETY: the family is the device's.
        let pool = context.own(unsafe { raw.create_command_pool(&info, None) })?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        // SAFETY: the buffer is freed with its pool.
        let made = unsafe { raw.allocate_command_buffers(&info) };
        Ok(Self { commands: made.during("vkAllocateCommandBuffers")?[0], pool })
    }

    /// Starts recording.
    ///
    /// # Safety
    ///
    /// `device` must be the context's, and have finished what was recorded before.
    pub(super) unsafe fn begin(&self, device: &ash::Device) -> Result<(), GpuError> {
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the caller's promise.
        unsafe {
            device
                .reset_command_pool(*self.pool, Default::default())
                .during("vkResetCommandPool")?;
            device.begin_command_buffer(self.commands, &once).during("vkBeginCommandBuffer")
        }
    }
}
