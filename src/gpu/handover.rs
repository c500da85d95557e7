//! What the host lends to Hairpin. Making one of these values is the host's promise that its
//! handles are sound, which is why the rest of the API can be safe.

use std::any::Any;
use std::sync::Arc;

use ash::ext::extended_dynamic_state;
use ash::vk;

/// The host's Vulkan device. Hairpin creates its own objects on it, and nothing else.
#[derive(Clone)]
pub struct HostDevice {
    pub(super) instance: ash::Instance,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) device: ash::Device,
    pub(super) format: vk::Format,
    pub(super) pipeline_cache: Arc<[u8]>,
    pub(super) has_wide_lines: bool,
    pub(super) dynamic_state: Option<extended_dynamic_state::Device>,
    owner: Option<Arc<dyn Any + Send + Sync>>,
}

impl HostDevice {
    /// Lends a device, for targets of one format: `R8G8B8A8` or `B8G8R8A8`, `UNORM` or `SRGB`.
    ///
    /// # Safety
    ///
    /// `device` must have been made from `physical`, and that from `instance`, for Vulkan 1.1 or
    /// later. They must outlive every engine that this is attached to.
    pub unsafe fn new(
        instance: ash::Instance,
        physical: vk::PhysicalDevice,
        device: ash::Device,
        format: vk::Format,
    ) -> Self {
        Self {
            instance,
            physical,
            device,
            format,
            pipeline_cache: Arc::default(),
            has_wide_lines: false,
            dynamic_state: None,
            owner: None,
        }
    }

    /// Says whether the device was made with the feature `wideLines`, which halves the cost of the
    /// outlines of areas.
    ///
    /// # Safety
    ///
    /// If this says so, it must have been.
    pub unsafe fn wide_lines(self, has_wide_lines: bool) -> Self {
        Self { has_wide_lines, ..self }
    }

    /// Has draws that lie within their tile's mask go without a test of it, if this says so.
    ///
    /// # Safety
    ///
    /// The device must then have been made with the feature `extendedDynamicState`.
    pub(crate) unsafe fn skipping_masks(self, skips: bool) -> Self {
        let functions = || extended_dynamic_state::Device::new(&self.instance, &self.device);
        Self { dynamic_state: skips.then(functions), ..self }
    }

    /// Starts from what [`Engine::pipeline_cache`](crate::Engine::pipeline_cache) gave in an earlier
    /// run. Data that is damaged, or that another driver or device made, is ignored.
    pub fn pipeline_cache(self, data: &[u8]) -> Self {
        Self { pipeline_cache: data.into(), ..self }
    }

    /// Keeps a value alive, such as the device's owner, for as long as Hairpin uses the device.
    pub fn owned_by(mut self, owner: Arc<dyn Any + Send + Sync>) -> Self {
        self.owner = Some(owner);
        self
    }
}

/// What the host does with the target next. Hairpin leaves it in that layout, behind a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetUse {
    /// Copies from it: `TRANSFER_SRC_OPTIMAL`.
    Copy,
    /// Samples it in a fragment shader: `SHADER_READ_ONLY_OPTIMAL`.
    Sample,
    /// Draws over it: `COLOR_ATTACHMENT_OPTIMAL`.
    Draw,
    /// Presents it: `PRESENT_SRC_KHR`.
    Present,
}

/// The host's image. Its earlier content is discarded, and the result has premultiplied alpha.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// A single-sampled colour attachment of the format that the [`HostDevice`] names.
    pub image: vk::Image,
    /// A view of its first level and layer.
    pub view: vk::ImageView,
    /// Its size, which must be the viewport's in device pixels.
    pub size_px: [u32; 2],
    /// What happens to it next.
    pub then: TargetUse,
}

/// The last frame that the device has finished.
#[derive(Clone, Copy, Debug)]
pub struct Completed(pub(super) u64);

impl Completed {
    /// # Safety
    ///
    /// Every frame up to this number must have finished, and no later frame may be given a number
    /// as low.
    pub unsafe fn new(number: u64) -> Self {
        Self(number)
    }
}

/// The place to record one view of one frame.
#[derive(Debug)]
pub struct Frame {
    pub(super) device: vk::Device,
    pub(super) commands: vk::CommandBuffer,
    pub(super) target: Target,
    pub(super) number: u64,
    pub(super) completed: Completed,
}

impl Frame {
    /// `number` counts the host's frames from 1, and never falls. `completed` is the last frame
    /// that the device has finished, or 0. Any number of frames may be in flight.
    ///
    /// # Safety
    ///
    /// - `commands` must be a primary command buffer of `device`, recording and outside a render
    ///   pass, and `target` must be as its fields describe, for as long as this value lives.
    /// - What Hairpin records must be submitted once, in the order of recording, to one graphics
    ///   queue.
    /// - Every frame up to `completed` must have finished, and every frame must have finished
    ///   before the engine is detached or dropped.
    pub unsafe fn new(
        device: vk::Device,
        commands: vk::CommandBuffer,
        target: Target,
        number: u64,
        completed: u64,
    ) -> Self {
        Self { device, commands, target, number, completed: Completed(completed) }
    }
}
