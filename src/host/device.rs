//! A Vulkan instance and device of our own.

use std::ffi::c_char;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::ext::{debug_utils, extended_dynamic_state};
use ash::vk;

use super::validation::{self, ValidationLog};
use crate::gpu::{During, GpuError, HostDevice};
use crate::source::locked;

pub(super) struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    messenger: Option<(vk::DebugUtilsMessengerEXT, ValidationLog)>,
}

/// The best Vulkan 1.1 device of this machine, with one graphics queue.
pub struct Device {
    raw: ash::Device,
    queue: Mutex<vk::Queue>,
    queue_family: u32,
    physical: vk::PhysicalDevice,
    name: String,
    has_wide_lines: bool,
    skips_masks: bool,
    instance: Arc<Instance>,
}

impl Instance {
    pub(super) fn new(
        log: Option<&ValidationLog>,
        extensions: &[*const c_char],
    ) -> Result<Arc<Self>, GpuError> {
        // SAFETY: the system's Vulkan loader does nothing unsound when it is loaded.
        let entry =
            unsafe { ash::Entry::load() }.map_err(|error| GpuError::NoDevice(error.to_string()))?;
        let application =
            vk::ApplicationInfo::default().engine_name(c"Hairpin").api_version(vk::API_VERSION_1_1);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let layers = [validation::LAYER.as_ptr()];
        let mut extensions = extensions.to_vec();
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if log.is_some() {
            extensions
                .extend([debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: everything that `info` points to is alive.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => GpuError::Unsupported(
                "the Vulkan validation layer is missing; on Debian or Ubuntu, install vulkan-validationlayers".into(),
            ),
            _ => GpuError::NoDevice(result.to_string()),
        })?;
        let mut instance = Self { entry, raw, messenger: None };
        if let Some(log) = log {
            // SAFETY: the extension is enabled, and the log is kept as long as the messenger.
            let made = unsafe {
                instance.debug_utils().create_debug_utils_messenger(&log.messenger(), None)
            };
            instance.messenger =
                Some((made.during("vkCreateDebugUtilsMessengerEXT")?, log.clone()));
        }
        Ok(instance.into())
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }

    /// Whether to turn on `extendedDynamicState`, so that draws within their tile skip its mask.
    /// A GPU tests masks for free, but a software driver spends a tenth of a frame on them.
    fn should_skip_masks(&self, device: vk::PhysicalDevice) -> Result<bool, GpuError> {
        // SAFETY: the device is one of this instance's.
        let (properties, offered) = unsafe {
            (
                self.raw.get_physical_device_properties(device),
                self.raw.enumerate_device_extension_properties(device),
            )
        };
        let offered = offered.during("vkEnumerateDeviceExtensionProperties")?;
        let mut names = offered.iter().map(vk::ExtensionProperties::extension_name_as_c_str);
        Ok(properties.device_type == vk::PhysicalDeviceType::CPU
            && names.any(|name| name == Ok(extended_dynamic_state::NAME)))
    }

    /// The most capable device that can draw, with its name and a graphics queue family that suits.
    fn best_device(
        &self,
        suits: impl Fn(vk::PhysicalDevice, u32) -> bool,
    ) -> Result<(vk::PhysicalDevice, String, u32), GpuError> {
        use vk::PhysicalDeviceType as Type;
        let preferred = [Type::CPU, Type::VIRTUAL_GPU, Type::INTEGRATED_GPU, Type::DISCRETE_GPU];
        // SAFETY: the instance is alive.
        let devices = unsafe { self.raw.enumerate_physical_devices() };
        let devices = devices.map_err(|result| GpuError::NoDevice(result.to_string()))?;
        let usable = devices.into_iter().filter_map(|device| {
            // SAFETY: the device is one of this instance's.
            let (properties, families) = unsafe {
                (
                    self.raw.get_physical_device_properties(device),
                    self.raw.get_physical_device_queue_family_properties(device),
                )
            };
            let (family, _) = (0..).zip(families).find(|(index, family)| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS) && suits(device, *index)
            })?;
            let rank = preferred.iter().position(|&kind| kind == properties.device_type);
            let name = properties.device_name_as_c_str().ok()?.to_string_lossy().into();
            (properties.api_version >= vk::API_VERSION_1_1)
                .then_some((rank, (device, name, family)))
        });
        let best = usable.max_by_key(|(rank, _)| *rank).map(|(_, found)| found);
        best.ok_or_else(|| GpuError::NoDevice("none of the devices can draw".into()))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: all else that was made from the instance held it, and so is gone.
        unsafe {
            if let Some((messenger, _)) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

impl Device {
    /// Opens the device. With a log, it runs under the validation layer, which also checks
    /// synchronisation.
    pub fn open(log: Option<&ValidationLog>) -> Result<Arc<Self>, GpuError> {
        Self::of(Instance::new(log, &[])?, &[], |_, _| true)
    }

    /// The best of the devices that have a queue family that suits.
    pub(super) fn of(
        instance: Arc<Instance>,
        extensions: &[*const c_char],
        suits: impl Fn(vk::PhysicalDevice, u32) -> bool,
    ) -> Result<Arc<Self>, GpuError> {
        let (physical, name, queue_family) = instance.best_device(suits)?;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        // SAFETY: the device belongs to the instance.
        let offered = unsafe { instance.raw.get_physical_device_features(physical) };
        let has_wide_lines = offered.wide_lines == vk::TRUE;
        let features = vk::PhysicalDeviceFeatures::default().wide_lines(has_wide_lines);
        let mut info =
            vk::DeviceCreateInfo::default().enabled_features(&features).queue_create_infos(&queues);
        let (skips_masks, mut extensions) =
            (instance.should_skip_masks(physical)?, extensions.to_vec());
        let mut dynamic = vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT::default()
            .extended_dynamic_state(true);
        if skips_masks {
            extensions.push(extended_dynamic_state::NAME.as_ptr());
            info = info.push_next(&mut dynamic);
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: the device belongs to the instance, and the family has at least one queue.
        let (raw, queue) = unsafe {
            let raw = instance.raw.create_device(physical, &info, None).during("vkCreateDevice")?;
            let queue = raw.get_device_queue(queue_family, 0);
            (raw, queue)
        };
        Ok(Arc::new(Self {
            raw,
            queue: queue.into(),
            queue_family,
            physical,
            name,
            has_wide_lines,
            skips_masks,
            instance,
        }))
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The instance, the physical device and the device.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        (&self.instance.raw, self.physical, &self.raw)
    }

    /// The family of the queue.
    pub fn queue_family(&self) -> u32 {
        self.queue_family
    }

    /// The queue, which one thread may use at a time.
    pub fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        locked(&self.queue)
    }

    /// Lends the device to an engine that draws into targets of this format.
    pub fn lend(self: &Arc<Self>, format: vk::Format) -> HostDevice {
        // SAFETY: the handles belong together, and the loan keeps them alive.
        unsafe {
            HostDevice::new(self.instance.raw.clone(), self.physical, self.raw.clone(), format)
                .wide_lines(self.has_wide_lines)
                .skipping_masks(self.skips_masks)
        }
        .owned_by(self.clone())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: whatever Hairpin made on the device held a loan, so it has been destroyed.
        unsafe { self.raw.destroy_device(None) };
    }
}
