//! A panic on one of the engine's threads costs one tile. The stages are made to panic by a
//! subscriber of their spans, which must be the whole process's.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hairpin::{Camera, Engine, Renderer, Route, Scene, Settings, Source, SourceKind, Stats};
use hairpin::{TileProvider, TileRequest, Viewport};
use tracing_subscriber::filter::dynamic_filter_fn;
use tracing_subscriber::layer::SubscriberExt;

/// Runs an engine of one worker until its figures are as wanted.
fn run_until(engine: &mut Engine, is_done: impl Fn(Stats) -> bool) {
    let start = Instant::now();
    let camera = Camera { zoom: 13.0, pitch: 60.0, ..engine.scene().camera.or(Camera::default()) };
    let view = engine.add_view(Viewport::new(256, 256), camera).unwrap();
    while !is_done(engine.stats()) {
        assert!(start.elapsed() < Duration::from_secs(100), "{:?}", engine.stats());
        engine.update(view).unwrap();
        std::thread::sleep(Duration::from_millis(2));
    }
    engine.remove_view(view).unwrap();
    engine.trim();
}

fn engine(scene: Scene) -> Engine {
    let mut settings = Settings::default();
    settings.workers = 1;
    Engine::new(scene, settings).unwrap()
}

#[test]
fn a_panic_in_any_stage_is_counted_and_the_only_worker_carries_on() {
    static DOOMED: Mutex<Option<&str>> = Mutex::new(None);
    let saboteur = dynamic_filter_fn(|span, _| {
        let doomed = DOOMED.lock().unwrap().take_if(|name| *name == span.name());
        doomed.is_some_and(|name| panic!("on purpose, in {name}"))
    });
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(saboteur)).unwrap();

    let mut scene = Scene::demo().unwrap();
    scene.themes.clear();
    scene.renderers.iter_mut().for_each(|renderer| renderer.clip = true);
    let mut engine = engine(scene);
    engine.set_wake(|| std::panic::resume_unwind(Box::new("the host's callback is at fault")));
    let stages = ["decode", "filter", "clip", "tessellate", "terrain grid", "route tiles"];
    for (count, stage) in (1..).zip(stages) {
        *DOOMED.lock().unwrap() = Some(stage);
        engine.set_route(Route::demo().unwrap()).unwrap();
        run_until(&mut engine, |stats| stats.tiles.damaged == count);
        engine.set_route(None).unwrap();
        let loaded = engine.stats().tiles.loaded;
        run_until(&mut engine, |stats| stats.tiles.loaded > loaded);
    }
}

#[test]
fn a_panic_in_the_hosts_provider_costs_that_tile() {
    struct Once(AtomicBool);
    impl TileProvider for Once {
        fn request(&self, request: TileRequest) {
            assert!(self.0.swap(true, Ordering::Relaxed), "on purpose");
            request.answer(None);
        }
    }
    let source = Source::provided(SourceKind::Vector, Arc::new(Once(false.into())));
    let scene = Scene::new().source("tiles", source).renderer(Renderer::area("tiles", "water"));
    run_until(&mut engine(scene), |stats| stats.tiles.damaged == 1 && stats.tiles.absent > 0);
}
