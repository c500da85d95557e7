//! Profiles, drawing on demand, themes, memory and new devices, through C.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use hairpin::ash::vk;
use hairpin::ffi::hairpin_status::*;
use hairpin::ffi::*;

use super::host::*;
use crate::support::gpu::{BLUE, RED, assert_near, validated};

fn demo() -> Box<hairpin_engine> {
    engine_of(&mut made(|out| hairpin_scene_demo(out)))
}

fn next_frame_in(host: &Host) -> f64 {
    given(|out| hairpin_view_next_frame_in(host.engine(), host.view, out))
}

#[test]
fn a_profile_fills_the_settings() {
    let mut settings = defaults(hairpin_settings_init);
    let size = settings.struct_size;
    ok(unsafe { hairpin_settings_load(c"profiles/cluster.toml".into(), &mut settings, size) });
    let in_rust = hairpin::Settings::load("profiles/cluster.toml").unwrap();
    assert!(settings != defaults(hairpin_settings_init) && settings.gpu_bytes == in_rust.gpu_bytes);
    let loaded = unsafe { hairpin_settings_load(c"Cargo.toml".into(), &mut settings, size) };
    fails(loaded, HAIRPIN_ERROR_INPUT, "Cargo.toml:");
}

#[test]
fn a_host_that_sleeps_until_it_is_woken_gets_the_settled_picture_and_then_rests() {
    unsafe extern "C" fn wake(sender: *mut c_void) {
        (*sender.cast::<Sender<()>>()).send(()).unwrap();
    }
    let (mut sender, woken) = channel::<()>();
    validated(|device| {
        let mut host = Host::new(device, demo(), None);
        ok(unsafe { hairpin_engine_set_wake(host.engine(), Some(wake), (&raw mut sender).cast()) });
        while !host.report.is_complete {
            match given(|out| hairpin_view_needs_frame(host.engine(), host.view, out)) {
                true => _ = host.draw(),
                false => woken.recv_timeout(Duration::from_secs(120)).unwrap(),
            }
        }
        assert!(host.stats().tiles_loaded > 0 && next_frame_in(&host) == f64::INFINITY);
    });
}

#[test]
fn a_theme_fades_on_the_hosts_clock_at_the_views_rate() {
    let mut scene = scene_of("background = '#f00'\nthemes.night.background = '#00f'");
    validated(|device| {
        let mut host = Host::new(device, engine_of(&mut scene), None);
        let at_time = |host: &mut Host, time_s| {
            ok(hairpin_engine_set_time(host.engine(), time_s));
            at(&host.draw(), MIDDLE)
        };
        assert_eq!(at_time(&mut host, 10.0), RED);
        let dusk = hairpin_view_set_theme(host.engine(), host.view, c"dusk".into(), 1.0);
        fails(dusk, HAIRPIN_ERROR_INPUT, "no theme `dusk`");
        ok(hairpin_view_set_theme(host.engine(), host.view, c"night".into(), 2.0));
        ok(hairpin_view_set_frame_interval(host.engine(), host.view, 0.5));
        assert!((0.4..=0.5).contains(&next_frame_in(&host)));
        assert_eq!(at_time(&mut host, 10.0), RED);
        assert_near(at_time(&mut host, 11.0), [128, 0, 128, 255], 2);
        assert_eq!(at_time(&mut host, 12.0), BLUE);
    });
}

#[test]
fn trimming_gives_memory_back() {
    validated(|device| {
        let mut host = Host::new(device, demo(), None);
        host.shoot();
        let before = host.stats();
        ok(hairpin_view_remove(host.engine(), host.view));
        ok(hairpin_engine_trim(host.engine()));
        ok(unsafe { hairpin_engine_collect(host.engine(), 1) });
        let after = host.stats();
        assert!(
            after.cache_bytes == 0 && after.gpu_bytes < before.gpu_bytes,
            "{before:?} {after:?}"
        );
    });
}

#[test]
fn the_map_carries_on_with_a_new_device_and_the_old_pipeline_cache() {
    let (engine, view, first, cache) = validated(|device| unsafe {
        let mut host = Host::new(device, demo(), None);
        let first = host.shoot();
        let get = |data, size: Option<&mut _>| {
            hairpin_engine_get_pipeline_cache(host.engine(), data, size)
        };
        let mut cache = vec![0u8; given(|size| get(null_mut(), size))];
        refused(get(cache.as_mut_ptr().cast(), Some(&mut 1)), "bytes are needed");
        ok(get(cache.as_mut_ptr().cast(), Some(&mut cache.len())));
        assert_eq!(cache[..4], 32u32.to_le_bytes(), "the length of Vulkan's header");
        ok(hairpin_engine_detach(host.engine()));
        (host.engine, host.view, first, cache)
    });
    validated(|device| {
        let pipeline_cache = hairpin_bytes { data: cache.as_ptr().cast(), size: cache.len() };
        let mut host =
            Host::on(device, hairpin_device { pipeline_cache, ..lent(device) }, engine, view);
        assert!(host.shoot() == first);
    });
}

/// Vulkan's `vkGetInstanceProcAddr`, except that its devices fail to make a pipeline cache.
unsafe extern "system" fn failing<const RESULT: i32>(
    instance: vk::Instance,
    name: *const std::ffi::c_char,
) -> vk::PFN_vkVoidFunction {
    static REAL: std::sync::OnceLock<vk::PFN_vkGetDeviceProcAddr> = std::sync::OnceLock::new();
    extern "system" fn fail<const RESULT: i32>() -> vk::Result {
        vk::Result::from_raw(RESULT)
    }
    unsafe extern "system" fn of_device<const RESULT: i32>(
        device: vk::Device,
        name: *const std::ffi::c_char,
    ) -> vk::PFN_vkVoidFunction {
        match std::ffi::CStr::from_ptr(name) == c"vkCreatePipelineCache" {
            true => std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(fail::<RESULT> as _),
            false => REAL.wait()(device, name),
        }
    }
    let found = hairpin::ash::Entry::load().unwrap().get_instance_proc_addr(instance, name);
    if std::ffi::CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
        return found;
    }
    REAL.get_or_init(|| std::mem::transmute::<vk::PFN_vkVoidFunction, _>(found));
    std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(of_device::<RESULT> as _)
}

#[test]
fn a_lost_device_and_a_lack_of_memory_have_statuses_of_their_own() {
    const LOST: i32 = vk::Result::ERROR_DEVICE_LOST.as_raw();
    const FULL: i32 = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.as_raw();
    validated(|device| {
        let engine = engine_of(&mut scene_of("background = '#f00'"));
        let attach = |get_instance_proc_addr| unsafe {
            let device = hairpin_device { get_instance_proc_addr, ..lent(device) };
            hairpin_engine_attach(Some(&engine), &device)
        };
        fails(attach(Some(failing::<LOST>)), HAIRPIN_ERROR_DEVICE_LOST, "lost");
        fails(attach(Some(failing::<FULL>)), HAIRPIN_ERROR_OUT_OF_MEMORY, "out of");
        assert_eq!(Host::new(device, engine, None).middle(), RED);
    });
}
