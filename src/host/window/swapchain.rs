//! A window's surface, and the images that are shown on it.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::gpu::{Context, During, GpuError, ImageSpec, Owned, view};
use crate::host::Device;
use crate::host::device::Instance;

/// Notes are copied onto the image after the map is drawn.
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::COLOR_ATTACHMENT.as_raw() | vk::ImageUsageFlags::TRANSFER_DST.as_raw(),
);
/// In order of preference.
const FORMATS: [vk::Format; 4] = [
    vk::Format::B8G8R8A8_UNORM,
    vk::Format::R8G8B8A8_UNORM,
    vk::Format::B8G8R8A8_SRGB,
    vk::Format::R8G8B8A8_SRGB,
];

/// A window, as Vulkan knows it.
pub(super) struct Surface {
    handle: vk::SurfaceKHR,
    api: khr::surface::Instance,
    _instance: Arc<Instance>,
    pub(super) window: Arc<winit::window::Window>,
}

impl Surface {
    /// Returns the surface, and the best device that can show images on it.
    pub(super) fn open(
        window: Arc<winit::window::Window>,
    ) -> Result<(Self, Arc<Device>), GpuError> {
        let unusable =
            |error: raw_window_handle::HandleError| GpuError::Unsupported(error.to_string());
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let native = window.window_handle().map_err(unusable)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display);
        let instance = Instance::new(None, extensions.during("finding the surface's extensions")?)?;
        let Instance { entry, raw, .. } = &*instance;
        // SAFETY: the instance has the extensions, and the surface keeps it and the window alive.
        let handle = unsafe { ash_window::create_surface(entry, raw, display, native, None) };
        let (handle, api) =
            (handle.during("vkCreateSurfaceKHR")?, khr::surface::Instance::new(entry, raw));
        let surface = Self { handle, api, _instance: instance.clone(), window };
        let can_show = |physical, family| {
            // SAFETY: the device and the surface are of one instance.
            unsafe {
                surface.api.get_physical_device_surface_support(physical, family, handle)
                    == Ok(true)
            }
        };
        let device = Device::of(instance, &[khr::swapchain::NAME.as_ptr()], can_show)?;
        Ok((surface, device))
    }

    pub(super) fn format(&self, device: &Device) -> Result<vk::Format, GpuError> {
        // SAFETY: the device was chosen for this surface.
        let offered =
            unsafe { self.api.get_physical_device_surface_formats(device.raw().1, self.handle) };
        let offered = offered.during("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let is_offered =
            |&format: &_| offered.contains(&vk::SurfaceFormatKHR { format, color_space });
        let none = || GpuError::Unsupported("the display has no 8-bit RGBA or BGRA format".into());
        FORMATS.into_iter().find(is_offered).ok_or_else(none)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchains held it, and so are gone.
        unsafe { self.api.destroy_surface(self.handle, None) };
    }
}

/// One of a swapchain's images.
pub(super) struct Slide {
    pub(super) image: vk::Image,
    pub(super) view: Owned<vk::ImageView>,
    /// Signalled when it has been drawn. Only its next acquisition shows that this is free again.
    pub(super) drawn: Owned<vk::Semaphore>,
}

/// The device must be idle when this is dropped.
pub(super) struct Swapchain {
    pub(super) handle: vk::SwapchainKHR,
    pub(super) api: khr::swapchain::Device,
    pub(super) slides: Vec<Slide>,
    pub(super) size_px: [u32; 2],
    _owners: (Arc<Surface>, Arc<Device>),
}

impl Swapchain {
    /// One of the window's present size, unless it has no area.
    pub(super) fn new(
        (surface, format): (&Arc<Surface>, vk::Format),
        (device, context): (&Arc<Device>, &Arc<Context>),
        old: Option<Self>,
    ) -> Result<Option<Self>, GpuError> {
        let (instance, physical, raw) = device.raw();
        // SAFETY: the device was chosen for this surface.
        let can = unsafe {
            surface.api.get_physical_device_surface_capabilities(physical, surface.handle)
        };
        let can = can.during("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?;
        let (size, least, most) =
            (surface.window.inner_size(), can.min_image_extent, can.max_image_extent);
        let width = size.width.max(least.width).min(most.width);
        let height = size.height.max(least.height).min(most.height);
        if width == 0 || height == 0 {
            return Ok(None);
        }
        if !can.supported_usage_flags.contains(USAGE) {
            return Err(GpuError::Unsupported("the display's images cannot be copied to".into()));
        }
        // The lowest bit is `OPAQUE`, and one of the four is always there.
        let alpha = 1 << can.supported_composite_alpha.as_raw().trailing_zeros();
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform = if can.supported_transforms.contains(upright) {
            upright
        } else {
            can.current_transform
        };
        let most_images = if can.max_image_count == 0 { u32::MAX } else { can.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.handle)
            .min_image_count(can.min_image_count.max(3).min(most_images))
            .image_format(format)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(USAGE)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(old.as_ref().map_or(vk::SwapchainKHR::null(), |old| old.handle));
        let api = khr::swapchain::Device::new(instance, raw);
        // SAFETY: all that `info` asks for is within the surface's capabilities.
        let handle = unsafe { api.create_swapchain(&info, None) }.during("vkCreateSwapchainKHR")?;
        let (size_px, _owners) = ([width, height], (surface.clone(), device.clone()));
        let mut swapchain = Self { handle, api, slides: Vec::new(), size_px, _owners };
        // SAFETY: the swapchain is alive.
        let images = unsafe { swapchain.api.get_swapchain_images(handle) };
        for image in images.during("vkGetSwapchainImagesKHR")? {
            let view = view(context, image, ImageSpec::new("the window", size_px, format, USAGE))?;
            // SAFETY: the device is alive.
            let drawn = context.own(unsafe { raw.create_semaphore(&Default::default(), None) })?;
            swapchain.slides.push(Slide { image, view, drawn });
        }
        Ok(Some(swapchain))
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: the device is idle, so nothing uses the images.
        unsafe { self.api.destroy_swapchain(self.handle, None) };
    }
}
