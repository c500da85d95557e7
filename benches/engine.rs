//! Whole frames of the demo's town under growing loads: markers, views, pixels and a fade.
//! Each is warm, finished on the device and read back.
//!
//! `cargo bench --bench engine`

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use hairpin::{
    Camera, Device, Engine, LonLat, Marker, Offscreen, Palette, Source, Texture, ViewId, Viewport,
};

const TOWN: Camera =
    Camera { center: LonLat::new(-30.057, 45.951), zoom: 15.0, pitch: 50.0, bearing: 20.0 };
const WIDE: Viewport = Viewport::new(1920, 720);

fn town(viewports: &[Viewport]) -> (Offscreen, Vec<ViewId>) {
    let scene = Palette::default().scene(Source::vector("demo://streets"));
    let mut engine = Engine::new(scene, Default::default()).unwrap();
    let views = viewports.iter().map(|&it| engine.add_view(it, TOWN).unwrap()).collect();
    (Offscreen::new(engine, Device::open(None).unwrap()).unwrap(), views)
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("town");
    group.sampling_mode(SamplingMode::Flat);
    let dense = Viewport { pixel_ratio: 2.0, ..Viewport::new(1920, 1080) };
    for (name, viewports) in
        [("one view", &[WIDE][..]), ("three views", &[WIDE; 3]), ("4K", &[dense])]
    {
        let (mut host, views) = town(viewports);
        group.bench_function(name, |b| {
            b.iter(|| views.iter().for_each(|&view| _ = host.render(view).unwrap()))
        });
    }

    let (mut host, views) = town(&[WIDE]);
    host.render(views[0]).unwrap();
    host.engine().set_theme(views[0], "night", Duration::from_secs(3600)).unwrap();
    group.bench_function("in a fade", |b| b.iter(|| host.render_now(views[0]).unwrap().report));

    let pin = Texture::from_rgba([12, 12], vec![[200, 30, 30, 255]; 144]).unwrap();
    for count in [1000, 10_000] {
        let ((mut host, views), mut random) = (town(&[WIDE]), fastrand::Rng::with_seed(1));
        for _ in 0..count {
            let px = [random.f64() * 1920.0, random.f64() * 720.0];
            let position = host.engine().screen_to_ground(views[0], px).unwrap().unwrap();
            host.engine().add_marker(Marker::new(position).image(pin.clone(), 1.0)).unwrap();
        }
        group.bench_function(format!("{count} markers"), |b| {
            b.iter(|| host.render(views[0]).unwrap().report)
        });
    }
    group.finish();
    criterion.final_summary();
}
