//! What a host calls before each frame, in Rust and through the C API with its checks and its lock.
//!
//! `cargo bench --bench calls`

#![allow(unsafe_code)]

use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::Duration;

use criterion::Criterion;
use hairpin::ffi::hairpin_status::HAIRPIN_OK;
use hairpin::ffi::*;
use hairpin::{Camera, Engine, Scene, Viewport};

fn calls(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("set_time, set_camera and needs_frame");
    let mut engine = Engine::new(Scene::demo().unwrap(), Default::default()).unwrap();
    let view = engine.add_view(Viewport::new(1920, 720), Camera::default()).unwrap();
    group.bench_function("Rust", |b| {
        b.iter(|| {
            engine.set_time(black_box(Duration::from_millis(1500)));
            engine.set_camera(view, black_box(Camera::default())).unwrap();
            engine.needs_frame(view).unwrap()
        })
    });

    let (mut scene, mut engine, mut view) = (null_mut(), null_mut(), 0);
    assert_eq!(hairpin_scene_demo(Some(&mut scene)), HAIRPIN_OK);
    // SAFETY: each handle is null, or what its constructor made.
    let engine = unsafe {
        _ = hairpin_engine_create(scene.as_mut(), null(), None, Some(&mut engine));
        engine.as_ref()
    };
    let viewport = hairpin_viewport { width: 1920, height: 720, pixel_ratio: 1.0 };
    let camera = hairpin_camera::default();
    assert_eq!(hairpin_view_add(engine, viewport, Some(&camera), Some(&mut view)), HAIRPIN_OK);
    group.bench_function("C", |b| {
        b.iter(|| {
            [
                hairpin_engine_set_time(engine, black_box(1.5)),
                hairpin_view_set_camera(engine, view, black_box(Some(&camera))),
                hairpin_view_needs_frame(engine, view, Some(&mut false)),
            ]
        })
    });
}

criterion::criterion_group!(benches, calls);
criterion::criterion_main!(benches);
