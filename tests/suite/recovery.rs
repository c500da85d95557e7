//! A device that is lost, or out of memory.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use hairpin::ash::vk;
use hairpin::{Device, Error, GpuError, HostDevice, Marker, Offscreen, Scene, Texture, Viewport};

use crate::support::gpu::{Map, RED, validated};

/// A Vulkan call with four arguments that always fails.
extern "system" fn fail<const RESULT: i32>(_: usize, _: usize, _: usize, _: usize) -> vk::Result {
    vk::Result::from_raw(RESULT)
}

/// The device, with one call replaced.
fn failing<const RESULT: i32>(device: &Arc<Device>, call: &CStr) -> HostDevice {
    let (instance, physical, real) = device.raw();
    // SAFETY: each function is the device's own, or one that reads none of its arguments.
    unsafe {
        let load = |name: &CStr| match name == call {
            true => fail::<RESULT> as *const c_void,
            false => std::mem::transmute::<vk::PFN_vkVoidFunction, *const c_void>(
                instance.get_device_proc_addr(real.handle(), name.as_ptr()),
            ),
        };
        let patched = ash::Device::load_with(load, real.handle());
        HostDevice::new(instance.clone(), physical, patched, vk::Format::R8G8B8A8_UNORM)
    }
}

#[test]
fn after_a_lost_device_the_map_carries_on_with_the_same_picture() {
    const LOST: i32 = vk::Result::ERROR_DEVICE_LOST.as_raw();
    const FULL: i32 = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.as_raw();
    let (engine, view, camera, first, cache) = validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), Viewport::new(320, 200));
        let (engine, pin) = (map.host.engine(), Texture::from_rgba([9, 9], vec![RED; 81]).unwrap());
        let camera = engine.camera(map.view).unwrap();
        engine.add_marker(Marker::new(camera.center).image(pin, 1.0).text("Here")).unwrap();
        let (first, engine) = (map.shoot(camera), map.host.engine());
        let cache = engine.pipeline_cache().unwrap();

        engine.detach();
        let error = engine.attach(failing::<FULL>(device, c"vkAllocateMemory")).unwrap_err();
        assert!(
            matches!(error, Error::Gpu(GpuError::OutOfMemory { cap_bytes: None, .. })),
            "{error}"
        );
        engine.attach(failing::<LOST>(device, c"vkCreateFramebuffer")).unwrap();
        let error = map.host.render(map.view).err().unwrap();
        assert!(matches!(error, Error::Gpu(GpuError::DeviceLost)), "{error}");
        (map.host.into_engine(), map.view, camera, first, cache)
    });
    validated(|device| {
        let mut map = Map { host: Offscreen::new(engine, device.clone()).unwrap(), view };
        assert!(map.host.engine().needs_frame(view).unwrap() && first.count(RED) > 40);
        assert_eq!(map.shoot(camera).differences(&first, 0), 0);

        // A cache has a header of 32 bytes, and one from elsewhere is ignored.
        assert!(cache.len() >= 32);
        for data in [&cache[..], &[7; 100]] {
            map.host.engine().detach();
            map.host
                .engine()
                .attach(device.lend(vk::Format::R8G8B8A8_UNORM).pipeline_cache(data))
                .unwrap();
            assert_eq!(map.shoot(camera).differences(&first, 0), 0);
        }
    });
}
