//! Mistakes in C's arguments give a status and a message, and change nothing.

use std::mem::MaybeUninit;
use std::ptr::{dangling, dangling_mut, null, null_mut};

use hairpin::ash::vk;
use hairpin::ffi::hairpin_status::*;
use hairpin::ffi::*;

use super::host::*;
use crate::support::gpu::{RED, validated};

const PLAIN: &str = "background = '#f00'";
const NAN: f64 = f64::NAN;

/// An enum with a value that it does not have.
fn out_of_range<T>() -> MaybeUninit<T> {
    unsafe { std::mem::transmute_copy(&77) }
}

fn labelled() -> hairpin_marker<'static> {
    hairpin_marker { text: c"here".into(), ..defaults(hairpin_marker_init) }
}

#[test]
fn null_pointers_are_named_and_constructors_leave_null() {
    let (mut scene, mut out) = (scene_of(PLAIN), dangling_mut());
    let engine = engine_of(&mut scene);
    let (engine, none) = (Some(&*engine), Text::default());
    let view = given(|out| hairpin_view_add(engine, VIEWPORT, None, out));
    unsafe {
        refused(hairpin_engine_create(None, null(), None, Some(&mut out)), "`scene` is null");
        assert!(out.is_null());
        refused(hairpin_scene_demo(None), "`out` is null");
        refused(hairpin_scene_load(none, None, Some(&mut null_mut())), "`address` is null");
        refused(hairpin_scene_set(Some(&mut scene), none, none), "`key` is null");
        refused(hairpin_scene_set_source(Some(&mut scene), c"a".into(), null()), "`source` is");
        refused(hairpin_marker_init(null_mut(), size_of::<hairpin_marker>()), "`out` is null");
        refused(hairpin_engine_attach(engine, null()), "`device` is null");
        refused(hairpin_engine_get_stats(engine, null_mut()), "`out` is null");
        refused(hairpin_view_load(None, view), "`engine` is null");
        refused(hairpin_view_record(engine, view, null(), null_mut()), "`frame` is null");
        refused(hairpin_view_set_camera(engine, view, None), "`camera` is null");
        refused(hairpin_view_keep_clear(engine, view, null(), 1), "`boxes` is null");
        ok(hairpin_view_keep_clear(engine, view, null(), 0));
        refused(hairpin_marker_add(engine, &labelled(), None), "`out` is null");
        refused(hairpin_image_from_rgba(1, 1, null(), Some(&mut null_mut())), "`pixels` is null");
    }
    refused(hairpin_tile_request_absent(None), "`request` is null");
    assert_eq!(hairpin_picks_count(None), 0);
    hairpin_engine_destroy(None);
}

#[test]
fn numbers_that_are_not_finite_or_out_of_range_are_refused() {
    let mut scene = scene_of(PLAIN);
    let engine = engine_of(&mut scene);
    let engine = Some(&*engine);
    let view = given(|out| hairpin_view_add(engine, VIEWPORT, None, out));
    let camera = given(|out| hairpin_view_get_camera(engine, view, out));
    for bad in [NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let (position, point) =
            (hairpin_lon_lat { lon: bad, lat: 0.0 }, hairpin_point { x: 0.0, y: bad });
        let zoomed = hairpin_camera { zoom: bad, ..camera };
        refused(hairpin_view_set_camera(engine, view, Some(&zoomed)), "zoom");
        let dense = hairpin_viewport { pixel_ratio: bad, ..VIEWPORT };
        refused(hairpin_view_set_viewport(engine, view, dense), "pixel ratio");
        refused(hairpin_view_add(engine, dense, None, Some(&mut 0)), "pixel ratio");
        refused(hairpin_engine_set_time(engine, bad), "`time_s`");
        let (height, found) = (Some(&mut 0.0), Some(&mut false));
        refused(hairpin_view_ground_height(engine, view, position, height, found), "`position`");
        let (ground, found) = (Some(&mut Default::default()), Some(&mut false));
        refused(hairpin_view_screen_to_ground(engine, view, point, ground, found), "`point`");
        refused(hairpin_view_pick(engine, view, point, 1.0, Some(&mut null_mut())), "finite");
        let color = hairpin_color { a: bad as f32, ..Default::default() };
        refused(hairpin_scene_set_color(Some(&mut scene), c"a".into(), color), "`color`");
        let widget = hairpin_box { top: bad as f32, ..Default::default() };
        unsafe {
            refused(hairpin_view_keep_clear(engine, view, &widget, 1), "`boxes` is not finite");
            let marker = hairpin_marker { text_size_px: bad as f32, ..labelled() };
            refused(hairpin_marker_add(engine, &marker, Some(&mut 0)), "size_px");
            let name = c"glow".into();
            refused(hairpin_scene_set_uniform(Some(&mut scene), name, &(bad as f32), 1), "finite");
        }
    }
    assert_eq!(given(|out| hairpin_view_get_camera(engine, view, out)), camera);
    refused(hairpin_engine_set_time(engine, -1.0), "`time_s` is -1");
    refused(hairpin_scene_set(Some(&mut scene), c"\xff".into(), c"1".into()), "not UTF-8");
    unsafe {
        refused(hairpin_view_keep_clear(engine, view, dangling(), usize::MAX), "cannot have");
        let huge = hairpin_image_from_rgba(u32::MAX, 2, dangling(), Some(&mut null_mut()));
        refused(huge, "4096");
        let marker = hairpin_marker { anchor: out_of_range(), ..labelled() };
        refused(hairpin_marker_add(engine, &marker, Some(&mut 0)), "`anchor` is 77");
        let idle = hairpin_settings { workers: 0, ..defaults(hairpin_settings_init) };
        let created = hairpin_engine_create(Some(&mut scene), &idle, None, Some(&mut null_mut()));
        fails(created, HAIRPIN_ERROR_INPUT, "workers");
    }
}

#[test]
fn a_struct_of_another_size_is_neither_read_nor_written() {
    let engine = engine_of(&mut scene_of(PLAIN));
    let mut small = [2 * size_of::<usize>(), 5];
    unsafe {
        let pointer = small.as_mut_ptr();
        refused(hairpin_engine_get_stats(Some(&engine), pointer.cast()), "`struct_size` of `out`");
        refused(hairpin_marker_add(Some(&engine), pointer.cast(), Some(&mut 0)), "`struct_size`");
        refused(hairpin_source_init(pointer.cast(), size_of::<[usize; 2]>()), "`struct_size`");
    }
    assert_eq!(small[1], 5);
}

#[test]
fn ids_that_are_stale_or_foreign_are_refused() {
    let engines = [(); 2].map(|()| engine_of(&mut scene_of(PLAIN)));
    let [engine, other] = engines.each_ref().map(|engine| Some(&**engine));
    let view = given(|out| hairpin_view_add(engine, VIEWPORT, None, out));
    let marker = given(|out| unsafe { hairpin_marker_add(engine, &labelled(), out) });
    refused(hairpin_view_remove(other, view), "no view");
    refused(hairpin_view_remove(engine, marker), "no view");
    refused(hairpin_view_remove(engine, 0), "no view 0");
    refused(hairpin_marker_remove(other, marker), "no marker");
    ok(hairpin_view_remove(engine, view));
    ok(hairpin_marker_remove(engine, marker));
    assert_ne!(given(|out| hairpin_view_add(engine, VIEWPORT, None, out)), view);
    refused(hairpin_view_update(engine, view, None), "no view");
    refused(hairpin_marker_move(engine, marker, Default::default()), "no marker");
}

#[test]
fn a_device_or_a_frame_that_is_wrong_is_refused_and_the_next_is_drawn() {
    validated(|device| unsafe {
        let engine = engine_of(&mut scene_of(PLAIN));
        let good = lent(device);
        let attach = |device| hairpin_engine_attach(Some(&engine), &device);
        refused(attach(hairpin_device { get_instance_proc_addr: None, ..good }), "proc_addr` is");
        refused(attach(hairpin_device { device: vk::Device::null(), ..good }), "`device` is null");
        refused(attach(hairpin_device { queue_family: 99, ..good }), "family 99");
        let deep = hairpin_device { format: vk::Format::R16_SFLOAT, ..good };
        fails(attach(deep), HAIRPIN_ERROR_GPU, "R16_SFLOAT");

        let mut host = Host::new(device, engine, None);
        refused(hairpin_engine_attach(host.engine(), &good), "already attached");
        let good = host.begin();
        let record = |frame| hairpin_view_record(host.engine(), host.view, &frame, null_mut());
        refused(record(hairpin_frame { image: vk::Image::null(), ..good }), "`image` is null");
        refused(record(hairpin_frame { next_use: out_of_range(), ..good }), "`next_use` is 77");
        refused(record(hairpin_frame { completed: good.number, ..good }), "cannot come after");
        let extent = vk::Extent2D { width: 8, height: 8 };
        fails(record(hairpin_frame { extent, ..good }), HAIRPIN_ERROR_GPU, "8x8 px");
        assert_eq!(host.middle(), RED);
    });
}

#[test]
fn each_thread_has_its_own_message() {
    refused(hairpin_scene_demo(None), "`out`");
    assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
    assert!(last_error().contains("`out`"));
}
