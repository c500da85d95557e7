//! Routes of a million points: what it costs to set one, to make its tiles, and to draw it in a
//! warm 1920x720 frame that is finished on the device and read back.
//!
//! `cargo bench --bench routes`

use criterion::{Criterion, SamplingMode};
use hairpin::stage::RouteIndex;
use hairpin::{Camera, Device, Engine, LonLat, Offscreen, Route, Scene, TileId, Viewport};

const POINTS: u32 = 1_000_000;
const ZOOMS: [u8; 5] = [4, 8, 12, 16, 22];

/// A winding road of about 1,100 km.
fn road() -> Vec<LonLat> {
    let latitude = |step: f64| 45.0 + 0.3 * (step / 4e4).sin() + 0.002 * (step / 300.0).sin();
    (0..POINTS).map(f64::from).map(|step| LonLat::new(step * 1e-5, latitude(step))).collect()
}

/// The worst case: a random walk that fills some 20 km square.
fn scribble() -> Vec<LonLat> {
    let (mut random, mut at) = (fastrand::Rng::with_seed(1), LonLat::new(5.0, 45.0));
    let mut step = || (random.f64() - 0.5) * 4e-4;
    let walk = (0..POINTS).map(|_| {
        at = LonLat::new(at.lon + step(), at.lat + step());
        at
    });
    walk.collect()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let device = Device::open(None).unwrap();
    for (name, points) in [("road", road()), ("scribble", scribble())] {
        let mut group = criterion.benchmark_group(format!("route, {name}"));
        group.sampling_mode(SamplingMode::Flat);
        let measure = || Route::new(points.iter().copied()).unwrap();
        let (route, center) = (measure(), points[points.len() / 2]);
        group.bench_function("measure", |b| b.iter(measure));
        group.bench_function("index", |b| b.iter(|| RouteIndex::new(&route, None)));

        let index = RouteIndex::new(&route, None);
        let mut engine = Engine::new(Scene::new(), Default::default()).unwrap();
        engine.set_route(route).unwrap();
        let view = engine.add_view(Viewport::new(1920, 720), Camera::default()).unwrap();
        let mut host = Offscreen::new(engine, device.clone()).unwrap();
        for zoom in ZOOMS {
            let tile = TileId::containing(center.to_world(), zoom);
            group.bench_function(format!("tile {zoom}"), |b| b.iter(|| index.tile(tile)));

            let camera = Camera { center, zoom: zoom.into(), pitch: 60.0, bearing: 80.0 };
            host.engine().set_camera(view, camera).unwrap();
            group.bench_function(format!("frame {zoom}"), |b| {
                b.iter(|| {
                    let progress_m = host.engine().progress() + 1.0;
                    host.engine().set_progress(progress_m).unwrap();
                    host.render(view).unwrap().report
                })
            });
        }
    }
    criterion.final_summary();
}
