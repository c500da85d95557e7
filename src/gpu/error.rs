//! What can go wrong on the GPU's side.

use ash::vk;

/// A failure of Vulkan, or a device or target that Hairpin cannot use.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no loader, no driver or no device that can draw.
    #[error(
        "no usable Vulkan 1.1 device ({0}); on Debian or Ubuntu, install libvulkan1 and \
         mesa-vulkan-drivers, which also draw without a GPU"
    )]
    NoDevice(String),
    /// The device or the target is not one that Hairpin can draw with.
    #[error("{0}")]
    Unsupported(String),
    /// The device has been lost. [`Engine::detach`](crate::Engine::detach), and attach a new one.
    #[error("the Vulkan device has been lost")]
    DeviceLost,
    /// There is no memory for something. The frame can be tried again, for instance after
    /// [`Engine::trim`](crate::Engine::trim).
    #[error("out of GPU memory for {name}{}", cap_bytes.map(|cap| format!(", under a cap of {} MiB", cap >> 20)).unwrap_or_default())]
    OutOfMemory {
        /// What it was for, or the call that failed.
        name: &'static str,
        /// The engine's own cap, if it was that and not the driver that refused.
        cap_bytes: Option<u64>,
    },
    /// A Vulkan call failed.
    #[error("{call} failed: {result}")]
    Vulkan {
        /// The call.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
}

impl GpuError {
    /// The error for what a Vulkan call returned, which a host can use for its own calls too.
    pub fn of_call(call: &'static str, result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory { name: call, cap_bytes: None }
            }
            _ => Self::Vulkan { call, result },
        }
    }

    pub(super) fn of_allocator(name: &'static str, error: gpu_allocator::AllocationError) -> Self {
        match error {
            gpu_allocator::AllocationError::OutOfMemory => {
                Self::OutOfMemory { name, cap_bytes: None }
            }
            other => Self::Unsupported(format!("cannot allocate GPU memory for {name}: {other}")),
        }
    }
}

/// Names the call that a Vulkan result came from.
pub(crate) trait During<T> {
    fn during(self, call: &'static str) -> Result<T, GpuError>;
}

impl<T> During<T> for Result<T, vk::Result> {
    fn during(self, call: &'static str) -> Result<T, GpuError> {
        self.map_err(|result| GpuError::of_call(call, result))
    }
}
