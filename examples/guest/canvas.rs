//! The Vulkan that any application already has: an image, a command buffer, and a way to see the
//! result. Nothing here knows of Hairpin.

use hairpin::ash::prelude::VkResult;
use hairpin::ash::{Device, Instance, vk};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// An image that is drawn and read back, one frame at a time.
pub struct Canvas {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub extent: vk::Extent2D,
    device: Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    /// The image's and the buffer's.
    memory: [vk::DeviceMemory; 2],
}

impl Canvas {
    /// # Safety
    ///
    /// The handles must belong together and outlive it, and nothing else may use the family's queue.
    pub unsafe fn new(
        (instance, physical, device): (&Instance, vk::PhysicalDevice, &Device),
        family: u32,
        [width, height]: [u32; 2],
    ) -> VkResult<Self> {
        let extent = vk::Extent2D { width, height };
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        let view = vk::ImageViewCreateInfo::default()
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT)
            .subresource_range(whole);
        let buffer = vk::BufferCreateInfo::default()
            .size(4 * u64::from(width * height))
            .usage(vk::BufferUsageFlags::TRANSFER_DST);
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let commands = vk::CommandBufferAllocateInfo::default().command_buffer_count(1);
        // SAFETY: each object is made from those before it.
        unsafe {
            let kinds = instance.get_physical_device_memory_properties(physical).memory_types;
            let allocate = |needs: vk::MemoryRequirements, flags| {
                let fits = |&kind: &u32| {
                    needs.memory_type_bits >> kind & 1 == 1
                        && kinds[kind as usize].property_flags.contains(flags)
                };
                let kind = (0..32).find(fits).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
                let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
                device.allocate_memory(&info.memory_type_index(kind), None)
            };
            use vk::MemoryPropertyFlags as Is;
            let image = device.create_image(&image, None)?;
            let buffer = device.create_buffer(&buffer, None)?;
            let readable = Is::HOST_VISIBLE | Is::HOST_COHERENT;
            let memory = [
                allocate(device.get_image_memory_requirements(image), Is::DEVICE_LOCAL)?,
                allocate(device.get_buffer_memory_requirements(buffer), readable)?,
            ];
            device.bind_image_memory(image, memory[0], 0)?;
            device.bind_buffer_memory(buffer, memory[1], 0)?;
            let view = device.create_image_view(&view.image(image), None)?;
            let pool = device.create_command_pool(&pool, None)?;
            let commands = device.allocate_command_buffers(&commands.command_pool(pool))?[0];
            let (device, queue) = (device.clone(), device.get_device_queue(family, 0));
            Ok(Self { image, view, extent, device, queue, pool, commands, buffer, memory })
        }
    }

    /// Starts a frame.
    pub fn begin(&mut self) -> VkResult<vk::CommandBuffer> {
        // SAFETY: the frame before was waited for.
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default())?;
            self.device.begin_command_buffer(self.commands, &Default::default())?;
        }
        Ok(self.commands)
    }

    /// Submits the frame, waits for it, and returns its pixels.
    ///
    /// # Safety
    ///
    /// The frame must leave the image in `TRANSFER_SRC_OPTIMAL`.
    pub unsafe fn finish(&mut self) -> VkResult<Vec<[u8; 4]>> {
        let Self { device, commands, extent, .. } = &*self;
        let color = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let all =
            vk::BufferImageCopy::default().image_subresource(color).image_extent((*extent).into());
        let copied = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
        // SAFETY: the buffer is as large as the image, and is read once the queue is idle.
        unsafe {
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            device.cmd_copy_image_to_buffer(*commands, self.image, layout, self.buffer, &[all]);
            let flags = Default::default();
            device.cmd_pipeline_barrier(*commands, from, to, flags, &[copied], &[], &[]);
            device.end_command_buffer(*commands)?;
            device.queue_submit(self.queue, &[submit], vk::Fence::null())?;
            device.queue_wait_idle(self.queue)?;
            let mapped =
                device.map_memory(self.memory[1], 0, vk::WHOLE_SIZE, Default::default())?;
            let count = (extent.width * extent.height) as usize;
            let pixels = std::slice::from_raw_parts(mapped.cast(), count).to_vec();
            device.unmap_memory(self.memory[1]);
            Ok(pixels)
        }
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // SAFETY: every frame was waited for.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_image_view(self.view, None);
            self.device.destroy_image(self.image, None);
            self.device.destroy_buffer(self.buffer, None);
            self.memory.into_iter().for_each(|memory| self.device.free_memory(memory, None));
        }
    }
}
