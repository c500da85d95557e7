//! Buffers and images, with their memory.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::context::BLOCK_BYTES;
use super::{Context, During, GpuError, Owned};

/// From this size on, a buffer or an image has memory of its own, which goes back with it.
const OWN_MEMORY_BYTES: u64 = BLOCK_BYTES / 32;

/// A device may allow as few as 4,096 allocations. Only one in so many is spent on a single buffer
/// or image, and the rest are left for shared blocks and for the host.
const OWN_MEMORY_DIVISOR: u32 = 4;

/// An allocation that retires when it is dropped. Its name shows in reports of leaks.
struct Memory {
    allocation: Allocation,
    is_own: bool,
    context: Arc<Context>,
}

impl Memory {
    fn new(
        context: &Arc<Context>,
        name: &'static str,
        mut requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        own: AllocationScheme,
    ) -> Result<Self, GpuError> {
        // Only buffers are mapped.
        let linear = location != MemoryLocation::GpuOnly;
        // Only transient attachments are offered lazy memory, and the allocator never prefers it.
        let lazy_types = requirements.memory_type_bits & context.lazy_types;
        if lazy_types != 0 {
            requirements.memory_type_bits = lazy_types;
        }
        let most = context.properties.limits.max_memory_allocation_count / OWN_MEMORY_DIVISOR;
        let is_own = lazy_types != 0
            || requirements.size >= OWN_MEMORY_BYTES
                && context.dedicated.load(Ordering::Relaxed) < most;
        let (allocation_scheme, growth_bytes) = match is_own {
            true => (own, requirements.size),
            false => (AllocationScheme::GpuAllocatorManaged, requirements.size.max(BLOCK_BYTES)),
        };
        let (mut allocator, cap_bytes) = (context.allocator(), context.cap_bytes());
        if allocator.capacity() + growth_bytes > cap_bytes {
            return Err(GpuError::OutOfMemory { name, cap_bytes: Some(cap_bytes) });
        }
        let request =
            AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation =
            allocator.allocate(&request).map_err(|error| GpuError::of_allocator(name, error))?;
        context.dedicated.fetch_add(is_own.into(), Ordering::Relaxed);
        Ok(Self { allocation, is_own, context: context.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let (allocation, is_own) = (std::mem::take(&mut self.allocation), self.is_own);
        self.context.retire(move |context| {
            // Freeing fails only for an allocation of another allocator.
            _ = context.allocator().free(allocation);
            context.dedicated.fetch_sub(is_own.into(), Ordering::Relaxed);
        });
    }
}

/// A buffer that stays mapped, in coherent memory.
pub struct Buffer {
    /// The buffer.
    pub handle: Owned<vk::Buffer>,
    memory: Memory,
}

impl Buffer {
    /// `location` is `CpuToGpu` or `GpuToCpu`.
    pub fn new(
        context: &Arc<Context>,
        name: &'static str,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self, GpuError> {
        let (device, info) =
            (context.device(), vk::BufferCreateInfo::default().size(size).usage(usage));
        // SAFETY: the buffer is new, and is bound once, to memory that meets its requirements.
        unsafe {
            let handle = context.own(device.create_buffer(&info, None))?;
            let requirements = device.get_buffer_memory_requirements(*handle);
            let memory = Memory::new(
                context,
                name,
                requirements,
                location,
                AllocationScheme::DedicatedBuffer(*handle),
            )?;
            (device.bind_buffer_memory(
                *handle,
                memory.allocation.memory(),
                memory.allocation.offset(),
            ))
            .during("vkBindBufferMemory")?;
            Ok(Self { handle, memory })
        }
    }

    /// The mapped bytes. Parts that a frame in flight uses must be left alone.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().unwrap_or_default()
    }
}

/// What kind of image to make.
#[derive(Clone, Copy)]
pub struct ImageSpec {
    /// Shows in errors and in reports of leaks.
    pub name: &'static str,
    /// The width and height.
    pub size_px: [u32; 2],
    /// The format.
    pub format: vk::Format,
    /// The number of mip levels.
    pub levels: u32,
    /// The number of samples.
    pub samples: vk::SampleCountFlags,
    /// The uses.
    pub usage: vk::ImageUsageFlags,
}

impl ImageSpec {
    /// With one level and one sample.
    pub fn new(
        name: &'static str,
        size_px: [u32; 2],
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Self {
        Self { name, size_px, format, levels: 1, samples: vk::SampleCountFlags::TYPE_1, usage }
    }
}

/// A 2D image in the device's memory.
pub struct Image {
    /// A view of all its levels.
    pub view: Owned<vk::ImageView>,
    /// The image.
    pub handle: Owned<vk::Image>,
    /// What it was made as.
    pub spec: ImageSpec,
    memory: Memory,
}

impl Image {
    /// Makes an image whose layout is undefined.
    pub fn new(context: &Arc<Context>, spec: ImageSpec) -> Result<Self, GpuError> {
        let (device, [width, height]) = (context.device(), spec.size_px);
        let limits = &context.properties.limits;
        let most = (limits.max_image_dimension2_d)
            .min(limits.max_framebuffer_width)
            .min(limits.max_framebuffer_height);
        if width.max(height) > most {
            let problem = format!(
                "{width}x{height} px is too large: this device's limit is {most} px a side"
            );
            return Err(GpuError::Unsupported(problem));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(spec.levels)
            .array_layers(1)
            .samples(spec.samples)
            .usage(spec.usage);
        // SAFETY: the image is new, and is bound once, to memory that meets its requirements.
        let (handle, memory) = unsafe {
            let handle = context.own(device.create_image(&info, None))?;
            let requirements = device.get_image_memory_requirements(*handle);
            let memory = Memory::new(
                context,
                spec.name,
                requirements,
                MemoryLocation::GpuOnly,
                AllocationScheme::DedicatedImage(*handle),
            )?;
            (device.bind_image_memory(
                *handle,
                memory.allocation.memory(),
                memory.allocation.offset(),
            ))
            .during("vkBindImageMemory")?;
            (handle, memory)
        };
        Ok(Self { view: view(context, *handle, spec)?, handle, spec, memory })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.memory.allocation.size()
    }

    /// A view of the first level alone, for drawing into.
    pub(super) fn first_level(&self) -> Result<Owned<vk::ImageView>, GpuError> {
        view(&self.memory.context, *self.handle, ImageSpec { levels: 1, ..self.spec })
    }
}

/// A view of an image that has this format and at least these levels.
pub(crate) fn view(
    context: &Arc<Context>,
    image: vk::Image,
    spec: ImageSpec,
) -> Result<Owned<vk::ImageView>, GpuError> {
    let aspect = if spec.usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT) {
        vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL
    } else {
        vk::ImageAspectFlags::COLOR
    };
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(spec.levels)
        .layer_count(1);
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(spec.format)
        .subresource_range(range);
    // SAFETY: the image is bound to memory, and has this format and at least these levels.
    context.own(unsafe { context.device().create_image_view(&info, None) })
}
