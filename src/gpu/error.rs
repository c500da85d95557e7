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
    /// Memory could not be allocated.
    #[error("cannot allocate GPU memory for {name}: {cause}")]
    Allocation {
        /// What it was for.
        name: &'static str,
        /// What the allocator said.
        cause: String,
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

/// Names the call that a Vulkan result came from.
pub(crate) trait During<T> {
    fn during(self, call: &'static str) -> Result<T, GpuError>;
}

impl<T> During<T> for Result<T, vk::Result> {
    fn during(self, call: &'static str) -> Result<T, GpuError> {
        self.map_err(|result| GpuError::Vulkan { call, result })
    }
}
