//! Scenes, their properties and their sources, through C.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hairpin::ffi::hairpin_status::*;
use hairpin::ffi::*;

use super::host::*;
use crate::support::gpu::{BLUE, RED, WHITE, validated};
use crate::support::online::eventually;
use crate::support::server::{Response, Server};
use crate::support::world::{HOME, above, filled_tile};

/// It names a source that it leaves to the host.
const RED_AREAS: &str = "background = '#fff'
    [[renderer]]
    name = 'land'
    kind = 'area'
    source = 'own'
    layer = 'red'
    material.color = '#f00'";

fn with_source(source: hairpin_source<'_>) -> Box<hairpin_scene> {
    let mut scene = scene_of(RED_AREAS);
    let source = hairpin_source { min_zoom: HOME.z.into(), max_zoom: HOME.z.into(), ..source };
    ok(unsafe { hairpin_scene_set_source(Some(&mut scene), c"own".into(), &source) });
    scene
}

#[derive(Default)]
struct Database {
    reentries: Mutex<Vec<hairpin_status>>,
    releases: AtomicUsize,
}

impl Database {
    fn source(&self) -> hairpin_source<'static> {
        unsafe extern "C" fn ask(
            user: *mut c_void,
            it: *mut hairpin_tile_request,
            z: u8,
            x: u32,
            y: u32,
        ) {
            let (database, request) = (&*user.cast::<Database>(), Some(Box::from_raw(it)));
            database.reentries.lock().unwrap().push(hairpin_scene_demo(Some(&mut null_mut())));
            let tile = filled_tile("red");
            ok(match (z, x, y) == (HOME.z, HOME.x, HOME.y) {
                true => hairpin_tile_request_answer(request, tile.as_ptr().cast(), tile.len()),
                false => hairpin_tile_request_absent(request),
            });
        }
        unsafe extern "C" fn release(user: *mut c_void) {
            (*user.cast::<Database>()).releases.fetch_add(1, Relaxed);
        }
        let (user, source) =
            (std::ptr::from_ref(self).cast_mut().cast(), defaults(hairpin_source_init));
        let source = hairpin_source { attribution: c"© Us".into(), ..source };
        hairpin_source { request_tile: Some(ask), release: Some(release), user, ..source }
    }
}

#[test]
fn a_callback_gives_tiles_may_not_call_back_and_is_released_once() {
    let database = Database::default();
    let mut scene = with_source(database.source());
    let twofold = hairpin_source { url: c"a.pmtiles".into(), ..database.source() };
    refused(unsafe { hairpin_scene_set_source(Some(&mut scene), c"b".into(), &twofold) }, "one of");
    validated(|device| {
        let mut host = Host::new(device, engine_of(&mut scene), Some(above(HOME)));
        hairpin_scene_destroy(Some(scene));
        assert_eq!((host.middle(), database.releases.load(Relaxed)), (RED, 0));
        hairpin_engine_destroy(Some(host.engine));
    });
    eventually(|| database.releases.load(Relaxed) == 1);
    assert_eq!(*database.reentries.lock().unwrap(), [HAIRPIN_ERROR_USAGE]);
}

#[test]
fn properties_change_in_place_and_a_wrong_one_is_taken_back() {
    let database = Database::default();
    validated(|device| {
        let mut scene = with_source(database.source());
        let mut host = Host::new(device, engine_of(&mut scene), Some(above(HOME)));
        assert_eq!(host.middle(), RED);
        let mut after = |change: &dyn Fn(Option<&mut hairpin_scene>) -> hairpin_status| {
            ok(change(Some(&mut scene)));
            (hairpin_engine_update_scene(host.engine(), Some(&mut scene)), host.middle())
        };
        let (key, land) = (c"renderer.land.material.color".into(), c"land".into());
        assert_eq!(after(&|it| hairpin_scene_set(it, key, c"#00f".into())), (HAIRPIN_OK, BLUE));
        let (status, color) = after(&|it| hairpin_scene_set(it, key, c"bleu".into()));
        fails(status, HAIRPIN_ERROR_INPUT, "`bleu` is not a colour");
        assert_eq!(color, BLUE);
        let (status, _) = after(&|it| hairpin_scene_set_visible(it, c"sea".into(), false));
        fails(status, HAIRPIN_ERROR_INPUT, "no renderer or style layer `sea`");
        assert_eq!(after(&|it| hairpin_scene_set_visible(it, land, false)), (HAIRPIN_OK, WHITE));
        assert_eq!(after(&|it| hairpin_scene_set_visible(it, land, true)), (HAIRPIN_OK, BLUE));
        assert_eq!(after(&|it| hairpin_scene_set(it, key, Text::default())), (HAIRPIN_OK, RED));
        let green = hairpin_color { r: 0.0, g: 1.0, b: 0.0, a: 1.0 };
        assert_eq!(after(&|it| hairpin_scene_set_color(it, land, green)).1, [0, 255, 0, 255]);
        assert_eq!(host.stats().tiles_loaded, 1);
        let (mut credits, mut size) = ([1u8; 16], 16);
        let text = credits.as_mut_ptr().cast();
        ok(unsafe { hairpin_engine_get_attribution(host.engine(), text, Some(&mut size)) });
        assert_eq!(&credits[..size], c"© Us".to_bytes_with_nul());

        let mut other = scene_of("background = '#00f'");
        ok(hairpin_engine_set_scene(host.engine(), Some(&mut other)));
        assert_eq!(host.middle(), BLUE);
    });
    eventually(|| database.releases.load(Relaxed) == 1);
}

#[test]
fn a_renderer_that_only_one_theme_has_can_be_changed() {
    let themes = "source.own.url = 'demo://streets'\nthemes.night.renderer.land.name = 'dark'";
    let mut scene = scene_of(&format!("{themes}\n{RED_AREAS}"));
    for name in [c"land", c"dark"] {
        ok(hairpin_scene_set_visible(Some(&mut scene), name.into(), false));
        ok(hairpin_scene_build(Some(&mut scene)));
    }
}

#[test]
fn headers_reach_their_server_and_an_outage_is_told() {
    let server = Server::new(|_| Response::ok(filled_tile("red")));
    let (root, url) = (c(server.url("")), c(server.url("{z}/{x}/{y}")));
    let car = hairpin_header { name: c"X-Car".into(), value: c"7".into() };
    let header = hairpin_server_header { server: (*root).into(), header: car };
    let settings = hairpin_network_settings {
        cache_bytes: 0,
        patience_s: 0.0,
        headers: &header,
        header_count: 1,
        ..defaults(hairpin_network_settings_init)
    };
    let network = made(|out| unsafe { hairpin_network_create(&settings, out) });
    let key = hairpin_header { name: c"X-Key".into(), value: c"secret".into() };
    let source = defaults(hairpin_source_init);
    let mut scene = with_source(hairpin_source {
        url: (*url).into(),
        headers: &key,
        header_count: 1,
        ..source
    });
    let engine =
        made(|out| unsafe { hairpin_engine_create(Some(&mut scene), null(), Some(&network), out) });
    hairpin_network_destroy(Some(network));
    validated(|device| {
        let mut host = Host::new(device, engine, Some(above(HOME)));
        assert_eq!(host.middle(), RED);
        let request = &server.take_requests()[0];
        assert_eq!([request.header("x-car"), request.header("x-key")], [Some("7"), Some("secret")]);
        ok(hairpin_engine_check_sources(host.engine()));

        server.answer_with(|_| Response::status(503));
        let elsewhere = above(HOME.neighbour(9, 0).unwrap()).into();
        ok(hairpin_view_set_camera(host.engine(), host.view, Some(&elsewhere)));
        fails(hairpin_view_load(host.engine(), host.view), HAIRPIN_ERROR_SOURCE, "503");
        fails(hairpin_engine_check_sources(host.engine()), HAIRPIN_ERROR_SOURCE, "503");
    });
}

#[test]
fn a_file_that_is_missing_or_wrong_is_named() {
    let loaded = hairpin_scene_load(c"nowhere.toml".into(), None, Some(&mut null_mut()));
    fails(loaded, HAIRPIN_ERROR_INPUT, "nowhere.toml");
    fails(hairpin_scene_build(Some(&mut scene_of("\nzom = 3"))), HAIRPIN_ERROR_INPUT, "2 | zom");
    let mut scene = made(|out| hairpin_scene_load(c"examples/areas.toml".into(), None, out));
    ok(hairpin_scene_build(Some(&mut scene)));
}

#[test]
fn warnings_reach_the_log_callback_until_it_is_removed() {
    static MESSAGES: Mutex<Vec<(hairpin_log_level, String)>> = Mutex::new(Vec::new());
    unsafe extern "C" fn keep(_: *mut c_void, level: hairpin_log_level, text: *const c_char) {
        MESSAGES.lock().unwrap().push((level, CStr::from_ptr(text).to_string_lossy().into()));
    }
    let style = r#"{"version": 8, "sources": {}, "layers": [{"id": "glow-c", "type": "heatmap"}]}"#;
    let warning = hairpin_log_level::HAIRPIN_LOG_WARNING;
    for callback in [Some(keep as _), None] {
        ok(unsafe { hairpin_set_log(MaybeUninit::new(warning), callback, null_mut()) });
        ok(hairpin_scene_build(Some(&mut scene_of(style))));
    }
    let messages = MESSAGES.lock().unwrap();
    let own = messages.iter().filter(|(_, text)| text.contains("glow-c")).map(|(level, _)| *level);
    assert_eq!(Vec::from_iter(own), [warning], "{messages:?}");
}
