//! Warm 1920x720 frames, finished on the device and read back: each renderer alone, and Chamonix
//! on terrain beside the same view flat. Also the placement of labels.
//!
//! `HAIRPIN_TEST_DATA=DIR cargo bench --bench frames`

#[path = "support/timer.rs"]
mod timer;

use std::sync::Arc;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use hairpin::{
    Building, Camera, Color, Device, Encoding, Engine, Length, LonLat, Material, Offscreen,
    Palette, Preset, Renderer, Scene, Shape, Sky, Source, Stroke, Style, Terrain, Viewport,
};

const PARIS: Camera =
    Camera { center: LonLat::new(2.325, 48.873), zoom: 15.3, pitch: 0.0, bearing: 0.0 };
const SAN_FRANCISCO: Camera =
    Camera { center: LonLat::new(-122.415, 37.779), zoom: 15.35, pitch: 60.0, bearing: 45.0 };
const CHAMONIX: Camera =
    Camera { center: LonLat::new(6.8625, 45.919), zoom: 13.35, pitch: 60.0, bearing: 45.0 };

fn data(name: &str) -> String {
    format!("{}/{name}", std::env::var("HAIRPIN_TEST_DATA").expect("HAIRPIN_TEST_DATA is not set"))
}

fn area(name: &str) -> String {
    data(&format!("areas/{name}.pmtiles"))
}

fn frame(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    device: &Arc<Device>,
    scene: Scene,
    camera: Camera,
) {
    let mut engine = Engine::new(scene, Default::default()).unwrap();
    let view = engine.add_view(Viewport::new(1920, 720), camera).unwrap();
    let mut host = Offscreen::new(engine, device.clone()).unwrap();
    group
        .sampling_mode(SamplingMode::Flat)
        .bench_function(name, |b| b.iter(|| host.render(view).unwrap().report));
}

fn renderers(criterion: &mut Criterion, device: &Arc<Device>) {
    let empty = Scene::new()
        .background(Color::hex(0xffffff))
        .source("streets", Source::vector(area("san-francisco.omt")));
    let with = |renderer| empty.clone().renderer(renderer);
    let roads = |stroke: Stroke| Renderer::stroke("streets", "transportation", stroke);
    let plain = || Stroke::new(Length::Metres(8.0));
    let textured = Palette { style: Style::Textured, ..Palette::default() }
        .renderer(Preset::MajorRoads, "streets")
        .material;
    let translucent = Material::new(Color::hex(0x808080).with_alpha(0.5));
    let buildings = Renderer::building("streets", "building", Building::default());
    let mut group = criterion.benchmark_group("renderer frame");
    for (name, scene) in [
        ("nothing", empty.clone()),
        (
            "sky",
            empty.clone().sky(Sky::default()).fog(Length::Metres(5000.0), Length::Metres(3000.0)),
        ),
        ("area", with(Renderer::area("streets", "building"))),
        ("dynamic stroke", with(roads(plain()))),
        ("static stroke", with(roads(plain().dynamic_width(false)))),
        ("textured stroke", with(roads(plain()).material(textured))),
        ("translucent stroke", with(roads(plain()).material(translucent.clone()))),
        ("building", with(buildings.clone())),
        ("translucent building", with(buildings.material(translucent))),
    ] {
        frame(&mut group, name, device, scene, SAN_FRANCISCO);
    }
}

fn terrain(criterion: &mut Criterion, device: &Arc<Device>) {
    let map = Palette::default().scene(Source::vector(area("chamonix.omt")));
    let map = map.source(
        "height",
        Source::elevation(area("chamonix.terrarium-png256"), Encoding::Terrarium),
    );
    let mut group = criterion.benchmark_group("chamonix frame");
    for (views, has_lines) in [("hillshade", false), ("hillshade and contours", true)] {
        for (form, scale) in [("flat", 0.0), ("terrain", 1.0)] {
            let terrain = Terrain::new("height")
                .hillshade(true)
                .elevation_lines(has_lines)
                .altitude_scale(scale);
            frame(
                &mut group,
                &format!("palette with {views}, {form}"),
                device,
                map.clone().terrain(terrain),
                CHAMONIX,
            );
        }
    }
    for form in ["flat", "terrain"] {
        let style = Scene::load(data(&format!("scenes/chamonix-{form}.json"))).unwrap();
        frame(&mut group, &format!("style with hillshade, {form}"), device, style, CHAMONIX);
    }
}

/// The host thread's time to place one frame's labels: from nothing, and with those of the frame
/// before as the map turns. Nothing else is drawn, which only shortens the wait between samples.
fn placement(criterion: &mut Criterion, device: &Arc<Device>) {
    let (timer, _timing) = timer::Timer::start("place labels");
    let mut group = criterion.benchmark_group("label placement");
    group
        .sampling_mode(SamplingMode::Flat)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(200));
    for (name, camera) in
        [("paris", PARIS), ("san-francisco", SAN_FRANCISCO), ("chamonix-terrain", CHAMONIX)]
    {
        let mut scene = Scene::load(data(&format!("scenes/{name}.json"))).unwrap();
        scene.renderers.retain(|renderer| matches!(renderer.shape, Shape::Label(_)));
        let mut engine = Engine::new(scene, Default::default()).unwrap();
        let view = engine.add_view(Viewport::new(1920, 720), camera).unwrap();
        let (mut host, mut frame) = (Offscreen::new(engine, device.clone()).unwrap(), 0);
        for (form, is_afresh) in [("afresh", true), ("moving", false)] {
            let mut draw = || {
                frame += 1;
                host.engine().set_time(Duration::from_secs(frame) / 60);
                host.engine()
                    .set_camera(
                        view,
                        Camera { bearing: camera.bearing + frame as f64 / 4.0, ..camera },
                    )
                    .unwrap();
                if is_afresh { host.render(view) } else { host.render_now(view) }.unwrap();
                timer.take()
            };
            group.bench_function(format!("{name}, {form}"), |b| {
                b.iter_custom(|count| (0..count).map(|_| draw()).sum())
            });
        }
    }
}

fn main() {
    let (mut criterion, device) =
        (Criterion::default().sample_size(20).configure_from_args(), Device::open(None).unwrap());
    renderers(&mut criterion, &device);
    terrain(&mut criterion, &device);
    placement(&mut criterion, &device);
    criterion.final_summary();
}
