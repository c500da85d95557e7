//! What the engine takes and gives back. These count every allocation and thread of the process, so
//! they have one to themselves, and take turns.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hairpin::stage::{DecodeStage, LayerChoice};
use hairpin::{Camera, Device, Engine, Length, Marker, Offscreen, Renderer, Scene, Settings};
use hairpin::{
    Encoding, Raster, Source, SourceKind, Stroke, Terrain, TileProvider, TileRequest, Viewport,
};

#[allow(dead_code)]
#[path = "suite/support/data.rs"]
mod data;
#[allow(dead_code)]
#[path = "suite/support/server.rs"]
mod server;

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    ALLOCATOR.reset_peak_usage();
    turn
}

/// A line of `/proc/…/status`, as a number.
fn status(folder: &std::path::Path, key: &str) -> u64 {
    let text = std::fs::read_to_string(folder.join("status")).unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// The folders in `/proc` of the engine's threads.
fn threads() -> impl Iterator<Item = std::path::PathBuf> {
    let threads = std::fs::read_dir("/proc/self/task").unwrap().map(|it| it.unwrap().path());
    let is_ours = |thread: &std::path::PathBuf| {
        std::fs::read_to_string(thread.join("comm")).is_ok_and(|name| name.starts_with("hairpin-"))
    };
    threads.filter(is_ours)
}

/// How often each of them has gone to sleep.
fn sleeps() -> Vec<u64> {
    threads().map(|thread| status(&thread, "voluntary_ctxt_switches:")).collect()
}

fn small_map(device: &std::sync::Arc<Device>) -> (Offscreen, hairpin::ViewId) {
    let road = r#"{"type": "LineString", "coordinates": [[-1, -1], [0, 0], [1, -1]]}"#;
    let stroke = Renderer::stroke("road", "", Stroke::new(Length::Pixels(4.0)));
    let scene = Scene::new().source("road", Source::geojson(road)).renderer(stroke);
    let mut engine = Engine::new(scene, Settings::default()).unwrap();
    let camera = Camera { zoom: 8.0, pitch: 30.0, ..Camera::default() };
    engine.add_marker(Marker::new(camera.center).text("Here")).unwrap();
    let view = engine.add_view(Viewport::new(64, 64), camera).unwrap();
    let mut host = Offscreen::new(engine, device.clone()).unwrap();
    assert!(host.render(view).unwrap().pixels.iter().any(|pixel| pixel[3] == 255));
    (host, view)
}

/// The validation layer names every Vulkan object and allocation that outlives the engines.
#[test]
fn a_hundred_engines_come_and_go_and_leave_nothing_behind() {
    let (_turn, log) = (turn(), hairpin::ValidationLog::default());
    let device = Device::open(Some(&log)).unwrap();
    let after = |cycles| {
        (0..cycles).for_each(|_| drop(small_map(&device)));
        (ALLOCATOR.current_usage(), std::fs::read_dir("/proc/self/fd").unwrap().count())
    };
    let (start, end) = (after(1), after(100));
    // The test harness may allocate a little meanwhile.
    assert!(end.0 < start.0 + 2000 && end.1 == start.1, "{start:?}, then {end:?}");
    drop(device);
    assert!(sleeps().is_empty() && log.messages().is_empty(), "{:?}", log.messages());
}

#[test]
fn the_threads_of_an_idle_map_sleep() {
    let (_turn, device) = (turn(), Device::open(None).unwrap());
    let (mut host, view) = small_map(&device);
    assert!(!host.engine().needs_frame(view).unwrap());
    // Workers wake once more, to give back their scratch memory.
    let mut counts = std::iter::repeat_with(|| {
        std::thread::sleep(Duration::from_millis(1500));
        sleeps()
    });
    let mut last = Vec::new();
    assert!(counts.by_ref().take(10).any(|now| std::mem::replace(&mut last, now) == last));
    assert!(last.len() >= 2);
}

fn cluster() -> Settings {
    Settings::load(concat!(env!("CARGO_MANIFEST_DIR"), "/profiles/cluster.toml")).unwrap()
}

#[test]
fn the_clusters_cpu_cap_holds_when_a_source_is_faster_than_the_workers() {
    /// Has the same picture everywhere.
    struct Endless(Vec<u8>);
    impl TileProvider for Endless {
        fn request(&self, request: TileRequest) {
            request.answer(Some(self.0.clone()));
        }
    }
    let (_turn, mut png) = (turn(), std::io::Cursor::new(Vec::new()));
    let sea = image::RgbImage::from_pixel(256, 256, [128, 0, 0].into());
    sea.write_to(&mut png, image::ImageFormat::Png).unwrap();
    // What follows a picture's end is not read.
    let tile = [png.into_inner(), vec![0; 300_000]].concat();
    let provider = std::sync::Arc::new(Endless(tile.clone()));
    let server = server::Server::new(move |_| server::Response::ok(tile.clone()));
    for is_provided in [true, false] {
        let source = |kind| match is_provided {
            true => Source::provided(kind, provider.clone()).tile_size(128),
            false => Source::new(kind, server.url("{z}/{x}/{y}")).tile_size(128),
        };
        let scene = Scene::new()
            .source("pictures", source(SourceKind::Raster))
            .source("height", source(SourceKind::Elevation).encoding(Encoding::Terrarium))
            .terrain(Terrain::new("height"))
            .renderer(Renderer::raster("pictures", Raster::default()));
        let (mut settings, mut network) = (cluster(), hairpin::NetworkSettings::default());
        network.cache_dir = None;
        settings.network = hairpin::Network::new(network);
        let (before, mut engine) =
            (ALLOCATOR.current_usage(), Engine::new(scene, settings).unwrap());
        ALLOCATOR.reset_peak_usage();
        let camera = Camera { zoom: 10.0, ..Camera::default() };
        let view = engine.add_view(Viewport::new(2560, 1440), camera).unwrap();
        // With no device, nothing is uploaded, and so the workers soon stop.
        let mut frames_after_first_tile = 0;
        while frames_after_first_tile < 100 {
            engine.update(view).unwrap();
            assert_eq!(engine.stats().tiles.damaged, 0);
            frames_after_first_tile += engine.stats().tiles.loaded.min(1);
            std::thread::sleep(Duration::from_millis(10));
        }
        let peak = ALLOCATOR.peak_usage() - before;
        println!("peak: {peak} bytes");
        assert!(peak < cluster().cpu_bytes);
    }
    // The network's thread ends in its own time, and the other tests count threads.
    while threads().next().is_some() {
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_clusters_cpu_cap_holds_in_a_city_and_on_terrain() {
    let (_turn, device) = (turn(), Device::open(None).unwrap());
    for (scene, path) in [("san-francisco", "san-francisco"), ("chamonix-terrain", "chamonix")] {
        let scene = Scene::load(data::path(&format!("scenes/{scene}.json"))).unwrap();
        let settings = cluster();
        let (cap, before, cameras) =
            (settings.cpu_bytes, ALLOCATOR.current_usage(), data::cameras(path));
        ALLOCATOR.reset_peak_usage();
        let mut engine = Engine::new(scene, settings).unwrap();
        let view = engine.add_view(Viewport::new(1280, 480), cameras[0]).unwrap();
        // A host that is slow to attach must not let finished tiles pile up.
        for _ in 0..100 {
            engine.update(view).unwrap();
            std::thread::sleep(Duration::from_millis(10));
        }
        let mut host = Offscreen::new(engine, device.clone()).unwrap();
        for camera in cameras.into_iter().step_by(8) {
            host.engine().set_camera(view, camera).unwrap();
            assert!(host.render(view).unwrap().report.is_complete);
        }
        println!(
            "peak: {} of {cap} bytes, {:?}",
            ALLOCATOR.peak_usage() - before,
            host.engine().stats()
        );
        assert!(ALLOCATOR.peak_usage() - before < cap);
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_tile_of_many_parts_decodes_within_32_mb() {
    let _turn = turn();
    let bytes = std::fs::read(data::path("samples/many-parts-11-328-791.mvt")).unwrap();
    let tile = DecodeStage::default().vector(&bytes, None, LayerChoice::All).unwrap();
    let most_parts = tile.layers.iter().flat_map(|layer| {
        (0..layer.ids.len() as u32).map(|feature| layer.geometry.part_numbers(feature).len())
    });
    assert!(most_parts.max().unwrap() > 1000 && tile.dropped_features == 0);
    println!("peak: {} bytes", ALLOCATOR.peak_usage());
    assert!(ALLOCATOR.peak_usage() < 32_000_000);
}
