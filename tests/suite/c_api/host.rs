//! A host that uses nothing but the C API.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use hairpin::ffi::hairpin_status::*;
use hairpin::ffi::*;
use hairpin::{Camera, Device};

use super::canvas::{Canvas, FORMAT};

pub const SIDE: u32 = 96;
pub const VIEWPORT: hairpin_viewport =
    hairpin_viewport { width: SIDE, height: SIDE, pixel_ratio: 1.0 };
pub const MIDDLE: hairpin_point = hairpin_point { x: 48.0, y: 48.0 };

pub fn last_error() -> String {
    unsafe { CStr::from_ptr(hairpin_last_error()) }.to_string_lossy().into()
}

#[track_caller]
pub fn ok(status: hairpin_status) {
    assert_eq!(status, HAIRPIN_OK, "{}", last_error());
}

#[track_caller]
pub fn fails(status: hairpin_status, expected: hairpin_status, cause: &str) {
    assert!(status == expected && last_error().contains(cause), "{status:?}: {}", last_error());
}

#[track_caller]
pub fn refused(status: hairpin_status, cause: &str) {
    fails(status, HAIRPIN_ERROR_USAGE, cause);
}

pub fn c(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).unwrap()
}

pub fn words(text: Text<'_>) -> &str {
    text.as_c_str().unwrap().to_str().unwrap()
}

/// What a constructor makes.
#[track_caller]
pub fn made<T>(create: impl FnOnce(Option<&mut *mut T>) -> hairpin_status) -> Box<T> {
    let mut out = null_mut();
    ok(create(Some(&mut out)));
    unsafe { Box::from_raw(out) }
}

/// What a call gives through its last argument.
#[track_caller]
pub fn given<T: Default>(get: impl FnOnce(Option<&mut T>) -> hairpin_status) -> T {
    let mut out = T::default();
    ok(get(Some(&mut out)));
    out
}

/// The answer to a question that may have none.
pub fn found<T: Default>(
    ask: impl FnOnce(Option<&mut T>, Option<&mut bool>) -> hairpin_status,
) -> Option<T> {
    let mut is_found = false;
    let value = given(|out| ask(out, Some(&mut is_found)));
    is_found.then_some(value)
}

pub fn defaults<T>(init: unsafe extern "C" fn(*mut T, usize) -> hairpin_status) -> T {
    let mut out = MaybeUninit::uninit();
    unsafe {
        ok(init(out.as_mut_ptr(), size_of::<T>()));
        out.assume_init()
    }
}

pub fn scene_of(text: &str) -> Box<hairpin_scene> {
    made(|out| hairpin_scene_from_text((*c(text)).into(), Text::default(), None, out))
}

pub fn engine_of(scene: &mut hairpin_scene) -> Box<hairpin_engine> {
    made(|out| unsafe { hairpin_engine_create(Some(scene), null(), None, out) })
}

pub fn lent(device: &Device) -> hairpin_device {
    let (instance, physical_device, raw) = device.raw();
    // The same loader as the device's, which keeps it loaded.
    let entry = unsafe { hairpin::ash::Entry::load() }.unwrap();
    hairpin_device {
        has_wide_lines: false,
        struct_size: size_of::<hairpin_device>(),
        get_instance_proc_addr: Some(entry.static_fn().get_instance_proc_addr),
        instance: instance.handle(),
        physical_device,
        device: raw.handle(),
        queue_family: device.queue_family(),
        format: FORMAT,
        pipeline_cache: Default::default(),
    }
}

/// An engine with one view.
pub struct Host {
    pub engine: Box<hairpin_engine>,
    pub view: hairpin_view_id,
    pub report: hairpin_frame_report,
    canvas: Canvas,
    frames: u64,
}

impl Host {
    pub fn new(device: &Device, engine: Box<hairpin_engine>, camera: Option<Camera>) -> Self {
        let camera = camera.map(hairpin_camera::from);
        let view = given(|out| hairpin_view_add(Some(&engine), VIEWPORT, camera.as_ref(), out));
        Self::on(device, lent(device), engine, view)
    }

    pub fn on(
        device: &Device,
        lent: hairpin_device,
        engine: Box<hairpin_engine>,
        view: u64,
    ) -> Self {
        ok(unsafe { hairpin_engine_attach(Some(&engine), &lent) });
        let canvas = unsafe { Canvas::new(device.raw(), device.queue_family(), [SIDE; 2]) };
        let struct_size = size_of::<hairpin_frame_report>();
        let report = hairpin_frame_report { struct_size, ..Default::default() };
        Self { engine, view, report, canvas: canvas.unwrap(), frames: 0 }
    }

    pub fn engine(&self) -> Option<&hairpin_engine> {
        Some(&self.engine)
    }

    pub fn begin(&mut self) -> hairpin_frame {
        self.frames += 1;
        hairpin_frame {
            struct_size: size_of::<hairpin_frame>(),
            commands: self.canvas.begin().unwrap(),
            image: self.canvas.image,
            image_view: self.canvas.view,
            extent: self.canvas.extent,
            next_use: MaybeUninit::new(hairpin_target_use::HAIRPIN_TARGET_COPY),
            number: self.frames,
            completed: self.frames - 1,
        }
    }

    /// A frame with whatever is there.
    pub fn draw(&mut self) -> Vec<[u8; 4]> {
        let frame = self.begin();
        unsafe {
            ok(hairpin_view_record(Some(&self.engine), self.view, &frame, &mut self.report));
            self.canvas.finish().unwrap()
        }
    }

    /// A frame with all its tiles.
    pub fn shoot(&mut self) -> Vec<[u8; 4]> {
        ok(hairpin_view_load(self.engine(), self.view));
        self.draw()
    }

    pub fn middle(&mut self) -> [u8; 4] {
        at(&self.shoot(), MIDDLE)
    }

    pub fn stats(&self) -> hairpin_stats {
        let mut out =
            hairpin_stats { struct_size: size_of::<hairpin_stats>(), ..Default::default() };
        ok(unsafe { hairpin_engine_get_stats(self.engine(), &mut out) });
        out
    }
}

pub fn at(pixels: &[[u8; 4]], point: hairpin_point) -> [u8; 4] {
    pixels[point.y as usize * SIDE as usize + point.x as usize]
}
