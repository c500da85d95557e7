//! The device, its allocator, and the retirement of objects that frames in flight may still use.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::{During, GpuError, HostDevice};
use crate::source::locked;

/// Small buffers and images share blocks of this size.
pub(super) const BLOCK_BYTES: u64 = 4 << 20;

type Destructor = Box<dyn FnOnce(&Context) + Send>;

/// Shared by every object on one device. It is dropped last, and destroys what is still retired.
pub struct Context {
    // Declared before `host`, which may be all that keeps the device alive.
    allocator: Mutex<Allocator>,
    /// Dropped objects, each with the last frame that may have used it.
    retired: Mutex<VecDeque<(u64, Destructor)>>,
    /// The latest frame that has been recorded, or is being.
    frame: AtomicU64,
    cap_bytes: AtomicU64,
    /// How many buffers and images have memory of their own.
    pub(super) dedicated: AtomicU32,
    pub(super) properties: vk::PhysicalDeviceProperties,
    /// A bit for each type of memory that a tiler backs only if its tiles overflow.
    pub(super) lazy_types: u32,
    pub(super) is_software: bool,
    pub(super) host: HostDevice,
}

impl Context {
    /// Starts an allocator on the host's device, which takes no more than `cap_bytes` of it.
    pub fn new(host: HostDevice, cap_bytes: u64) -> Result<Arc<Self>, GpuError> {
        let allocation_sizes = AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: host.instance.clone(),
            device: host.device.clone(),
            physical_device: host.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes,
        })
        .map_err(|error| GpuError::of_allocator("the allocator", error))?;
        // SAFETY: the host has promised that the physical device belongs to the instance.
        let (properties, memory) = unsafe {
            (
                host.instance.get_physical_device_properties(host.physical),
                host.instance.get_physical_device_memory_properties(host.physical),
            )
        };
        let lazy_types = memory.memory_types_as_slice().iter().rfold(0, |bits, kind| {
            bits << 1
                | u32::from(kind.property_flags.contains(vk::MemoryPropertyFlags::LAZILY_ALLOCATED))
        });
        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        let (allocator, retired, frame) = (allocator.into(), Mutex::default(), AtomicU64::new(0));
        Ok(Arc::new(Self {
            allocator,
            retired,
            frame,
            cap_bytes: cap_bytes.into(),
            dedicated: AtomicU32::new(0),
            properties,
            lazy_types,
            is_software,
            host,
        }))
    }

    /// The device.
    pub fn device(&self) -> &ash::Device {
        &self.host.device
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        locked(&self.allocator)
    }

    pub(super) fn frame(&self) -> u64 {
        self.frame.load(Ordering::Relaxed)
    }

    pub(super) fn cap_bytes(&self) -> u64 {
        self.cap_bytes.load(Ordering::Relaxed)
    }

    pub(super) fn set_cap(&self, bytes: u64) {
        self.cap_bytes.store(bytes, Ordering::Relaxed);
    }

    /// Notes the frame that is being recorded.
    pub fn begin(&self, number: u64) {
        self.frame.fetch_max(number, Ordering::Relaxed);
    }

    /// Destroys what no frame in flight can use.
    pub fn collect(&self, completed: u64) {
        let due: Vec<_> = {
            let mut retired = locked(&self.retired);
            let count = retired.partition_point(|&(last_use, _)| last_use <= completed);
            retired.drain(..count).collect()
        };
        due.into_iter().for_each(|(_, destroy)| destroy(self));
    }

    /// Runs `destroy` once every frame recorded so far has completed.
    pub(super) fn retire(&self, destroy: impl FnOnce(&Context) + Send + 'static) {
        locked(&self.retired).push_back((self.frame(), Box::new(destroy)));
    }

    /// Takes ownership of the object that a `vkCreate*` call returned.
    pub fn own<T: Destroy>(
        self: &Arc<Self>,
        made: Result<T, vk::Result>,
    ) -> Result<Owned<T>, GpuError> {
        Ok(Owned { handle: made.during(T::CREATED_BY)?, context: self.clone() })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.collect(u64::MAX);
        let leaks = self.allocator().generate_report().allocations;
        debug_assert!(leaks.is_empty(), "GPU memory was leaked: {leaks:?}");
    }
}

/// A Vulkan object that the device destroys.
pub trait Destroy: Copy + Send + 'static {
    /// The call that makes one, for error messages.
    const CREATED_BY: &'static str;

    /// # Safety
    ///
    /// The object must belong to `device`, and must not be used again.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($object:ident: $destroy:ident,)*) => {$(
        impl Destroy for vk::$object {
            const CREATED_BY: &'static str = concat!("vkCreate", stringify!($object));

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise is the one that Vulkan asks for.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Framebuffer: destroy_framebuffer,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineCache: destroy_pipeline_cache,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    RenderPass: destroy_render_pass,
    Sampler: destroy_sampler,
    Semaphore: destroy_semaphore,
    ShaderModule: destroy_shader_module,
}

/// A Vulkan object that retires when it is dropped.
pub struct Owned<T: Destroy> {
    handle: T,
    context: Arc<Context>,
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        let handle = self.handle;
        // SAFETY: this was the only owner, and `retire` waits for the frames that used it.
        self.context.retire(move |context| unsafe { handle.destroy(context.device()) });
    }
}
