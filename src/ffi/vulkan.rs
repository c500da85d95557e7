//! The host's device, and its frames.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use ash::vk::{self, Handle};

use self::hairpin_target_use::*;
use super::arguments::{choice, give_bytes, required, versioned, versioned_mut};
use super::engine::{hairpin_engine, with_engine};
use super::stats::hairpin_frame_report;
use super::status::{Result, hairpin_status, misuse};
use super::values::{hairpin_bytes, hairpin_view_id};
use crate::{Completed, Frame, HostDevice, Target, TargetUse};

/// As in Vulkan's header, where it may be null.
pub type PFN_vkGetInstanceProcAddr =
    Option<unsafe extern "system" fn(vk::Instance, *const c_char) -> vk::PFN_vkVoidFunction>;

/// The host's Vulkan 1.1 device, which needs no extension and no optional feature. Hairpin makes
/// its own objects on it. It never submits, waits for it or destroys it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hairpin_device {
    /// The size of this struct.
    pub struct_size: usize,
    /// Hairpin finds all of Vulkan through this, and links to no loader.
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// Made with an `apiVersion` of 1.1 or later.
    pub instance: vk::Instance,
    /// The one that `device` was made from.
    pub physical_device: vk::PhysicalDevice,
    /// It must last until the engine is detached or destroyed.
    pub device: vk::Device,
    /// The family of the graphics queue that the host submits to.
    pub queue_family: u32,
    /// Of all targets: `R8G8B8A8` or `B8G8R8A8`, `UNORM` or `SRGB`.
    pub format: vk::Format,
    /// What `hairpin_engine_get_pipeline_cache` gave in an earlier run, or nothing.
    pub pipeline_cache: hairpin_bytes,
    /// Whether the device was made with `wideLines`, which halves the cost of the outlines of areas.
    pub has_wide_lines: bool,
}

/// What the host does with the target next. Hairpin leaves it in that layout, behind a barrier.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum hairpin_target_use {
    /// Samples it in a fragment shader: `SHADER_READ_ONLY_OPTIMAL`.
    HAIRPIN_TARGET_SAMPLE = 0,
    /// Copies from it: `TRANSFER_SRC_OPTIMAL`.
    HAIRPIN_TARGET_COPY = 1,
    /// Draws over it: `COLOR_ATTACHMENT_OPTIMAL`.
    HAIRPIN_TARGET_DRAW = 2,
    /// Presents it: `PRESENT_SRC_KHR`.
    HAIRPIN_TARGET_PRESENT = 3,
}

/// The place to record one view of one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_frame {
    /// The size of this struct.
    pub struct_size: usize,
    /// A primary command buffer that is recording, outside a render pass. Submit what Hairpin
    /// records once, in the order of recording, to one queue.
    pub commands: vk::CommandBuffer,
    /// The target: a single-sampled colour attachment of the device's format, in any layout. Its
    /// content is discarded, and the result has premultiplied alpha.
    pub image: vk::Image,
    /// A view of its first level and layer.
    pub image_view: vk::ImageView,
    /// Its size, which must be the viewport's in device pixels.
    pub extent: vk::Extent2D,
    /// What happens to it next.
    pub next_use: MaybeUninit<hairpin_target_use>,
    /// Counts the host's frames from 1, and never falls. Views of one frame have the same.
    pub number: u64,
    /// The last frame that the device has finished, or 0. Hairpin frees what those frames used.
    pub completed: u64,
}

fn handle<T: Handle + Copy>(handle: T, name: &str) -> Result<T> {
    required((!handle.is_null()).then_some(handle), name)
}

unsafe fn borrow(given: &hairpin_device) -> Result<HostDevice> {
    let find = required(given.get_instance_proc_addr, "get_instance_proc_addr")?;
    let (instance, device) = (handle(given.instance, "instance")?, handle(given.device, "device")?);
    let physical = handle(given.physical_device, "physical_device")?;
    // SAFETY: the caller's promise, that the function and the handles are Vulkan's and belong
    // together. ash stands in for a function that is missing with one that would abort.
    unsafe {
        let load = |name: &CStr| {
            find(instance, name.as_ptr()).map_or(std::ptr::null(), |it| it as *const c_void)
        };
        if load(c"vkGetDeviceProcAddr").is_null() {
            return Err(misuse("`get_instance_proc_addr` does not find the instance's functions"));
        }
        let instance = ash::Instance::load_with(load, instance);
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family = families.get(given.queue_family as usize);
        if !family.is_some_and(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS)) {
            return Err(misuse(format!("queue family {} cannot draw", given.queue_family)));
        }
        let device = ash::Device::load(instance.fp_v1_0(), device);
        let cache = given.pipeline_cache.as_slice("pipeline_cache")?;
        Ok(HostDevice::new(instance, physical, device, given.format)
            .wide_lines(given.has_wide_lines)
            .pipeline_cache(cache))
    }
}

/// Lends the host's device to an engine, and blocks while the scene's pipelines are made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_attach(
    engine: Option<&hairpin_engine>,
    device: *const hairpin_device,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the caller's promise.
        let (given, device) = unsafe { versioned(device, "device").map(|it| (it, borrow(it)))? };
        state.engine.attach(device?)?;
        state.device = given.device;
        Ok(())
    })
}

/// Destroys all that the engine has made on its device, which must be lost or have finished its
/// frames. Scenes, views, markers and the route stay. Once it is attached again, tiles load again
/// and frames may count from 1.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_detach(engine: Option<&hairpin_engine>) -> hairpin_status {
    with_engine(engine, |state| {
        state.engine.detach();
        Ok(())
    })
}

/// What to keep for `hairpin_device`, so that the next run starts sooner. `size` gives the room in
/// `data`, and is set to the bytes that are needed. With null `data`, that is all that happens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_get_pipeline_cache(
    engine: Option<&hairpin_engine>,
    data: *mut c_void,
    size: Option<&mut usize>,
) -> hairpin_status {
    // SAFETY: the caller's promise.
    with_engine(engine, |it| unsafe { give_bytes(data.cast(), size, &it.engine.pipeline_cache()?) })
}

/// Says that the device has finished all frames up to this one, and frees what they used. Recording
/// does so too, so this is for when no frame follows soon.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_collect(
    engine: Option<&hairpin_engine>,
    completed: u64,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the comment above asks the same of the caller.
        state.engine.collect(unsafe { Completed::new(completed) });
        Ok(())
    })
}

/// Records a view into the host's command buffer and image, with the tiles that are there. If it
/// fails, nothing has been recorded. `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_view_record(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    frame: *const hairpin_frame,
    report: *mut hairpin_frame_report,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the caller's promise.
        let (given, next_use, report) = unsafe {
            let given = versioned(frame, "frame")?;
            let report = (!report.is_null()).then(|| versioned_mut(report, "report"));
            (given, choice(given.next_use, "next_use")?, report.transpose()?)
        };
        let target = Target {
            image: handle(given.image, "image")?,
            view: handle(given.image_view, "image_view")?,
            size_px: [given.extent.width, given.extent.height],
            then: match next_use {
                HAIRPIN_TARGET_SAMPLE => TargetUse::Sample,
                HAIRPIN_TARGET_COPY => TargetUse::Copy,
                HAIRPIN_TARGET_DRAW => TargetUse::Draw,
                HAIRPIN_TARGET_PRESENT => TargetUse::Present,
            },
        };
        let (commands, number, completed) =
            (handle(given.commands, "commands")?, given.number, given.completed);
        if completed >= number {
            return Err(misuse(format!("frame {number} cannot come after {completed} completed")));
        }
        // SAFETY: the comments of `hairpin_frame` ask the same of the caller.
        let frame = unsafe { Frame::new(state.device, commands, target, number, completed) };
        let done = state.engine.record(state.views.get(view)?, &frame)?;
        report.into_iter().for_each(|report| *report = done.into());
        Ok(())
    })
}
