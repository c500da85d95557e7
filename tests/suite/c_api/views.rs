//! Cameras, terrain, markers and picking, through C.

use hairpin::ffi::hairpin_picked_kind::*;
use hairpin::ffi::hairpin_value_kind::*;
use hairpin::ffi::*;
use hairpin::{Camera, Scene};

use super::host::*;
use crate::support::gpu::{BLUE, Map, RED, WHITE, validated};

fn picked(picks: &hairpin_picks, index: usize) -> hairpin_picked<'_> {
    let mut out = hairpin_picked { struct_size: size_of::<hairpin_picked>(), ..Default::default() };
    ok(unsafe { hairpin_picks_get(Some(picks), index, &mut out) });
    out
}

#[test]
fn the_demo_has_the_pixels_and_the_ground_that_it_has_in_rust() {
    validated(|device| {
        let mut host = Host::new(device, engine_of(&mut made(|out| hairpin_scene_demo(out))), None);
        let pixels = host.shoot();
        let (engine, view) = (host.engine(), host.view);
        let camera = given(|out| hairpin_view_get_camera(engine, view, out));
        let mut map = Map::new(device, Scene::demo().unwrap(), VIEWPORT.into());
        let shot = map.shoot(camera.into());
        assert!(pixels == shot.pixels && host.report.is_complete);
        assert_eq!(host.report.draws, shot.report.drawn.draws);

        let center = camera.center;
        let height =
            found(|out, found| hairpin_view_ground_height(engine, view, center, out, found));
        let in_rust = map.host.engine().ground_height(map.view, Camera::from(camera).center);
        assert!(height > Some(100.0) && height == in_rust.unwrap());
        let ground =
            |px| found(|out, found| hairpin_view_screen_to_ground(engine, view, px, out, found));
        assert_eq!(ground(hairpin_point { x: 48.0, y: -200.0 }), None);
        let near = ground(hairpin_point { x: 20.0, y: 80.0 }).unwrap();
        let px = found(|out, found| hairpin_view_ground_to_screen(engine, view, near, out, found));
        assert!(px.is_some_and(|px| (px.x - 20.0).hypot(px.y - 80.0) < 0.1), "{px:?}");
    });
}

#[test]
fn markers_and_new_geojson_are_drawn_and_picked_with_their_properties() {
    let field = cr#"{"type": "Feature", "id": 7,
        "properties": {"name": "Pr\u00e9\u0000", "ha": 2.5, "open": true, "tags": [1]},
        "geometry": {"type": "Polygon", "coordinates": [[[-1,-1], [1,-1], [1,1], [-1,1], [-1,-1]]]}}"#;
    let nothing = cr#"{"type": "FeatureCollection", "features": []}"#;
    let mut scene = scene_of(
        "background = '#fff'
        renderer = [{ name = 'fields', kind = 'area', source = 'own', material.color = '#f00' }]",
    );
    let set = |scene: &mut hairpin_scene, geojson| {
        let source = hairpin_source { geojson, ..defaults(hairpin_source_init) };
        ok(unsafe { hairpin_scene_set_source(Some(scene), c"own".into(), &source) });
    };
    set(&mut scene, nothing.into());
    validated(|device| {
        let camera = Camera { zoom: 5.0, ..Camera::default() };
        let mut host = Host::new(device, engine_of(&mut scene), Some(camera));
        assert_eq!(host.middle(), WHITE);
        set(&mut scene, field.into());
        ok(hairpin_engine_update_scene(host.engine(), Some(&mut scene)));
        assert_eq!(host.middle(), RED);

        let image =
            made(|out| unsafe { hairpin_image_from_rgba(8, 8, [BLUE; 64].as_ptr().cast(), out) });
        let marker = hairpin_marker { image: Some(&image), ..defaults(hairpin_marker_init) };
        let id = given(|out| unsafe { hairpin_marker_add(host.engine(), &marker, out) });
        hairpin_image_destroy(Some(image));
        assert_eq!(host.middle(), BLUE);

        let picks = made(|out| hairpin_view_pick(host.engine(), host.view, MIDDLE, 2.0, out));
        assert_eq!(hairpin_picks_count(Some(&picks)), 2);
        let [top, below] = [0, 1].map(|index| picked(&picks, index));
        assert_eq!(
            (top.kind, top.marker, below.kind),
            (HAIRPIN_PICKED_MARKER, id, HAIRPIN_PICKED_FEATURE)
        );
        assert_eq!([below.renderer, below.source, below.id].map(words), ["fields", "own", "7"]);
        let properties: Vec<_> = (0..below.property_count)
            .map(|index| given(|out| hairpin_picks_get_property(Some(&picks), 1, index, out)))
            .map(|it| (words(it.key), it.kind, words(it.text), it.number))
            .collect();
        let expected = [
            ("ha", HAIRPIN_VALUE_NUMBER, "2.5", 2.5),
            ("name", HAIRPIN_VALUE_STRING, "Pré\u{fffd}", 0.0),
            ("open", HAIRPIN_VALUE_BOOL, "true", 1.0),
            ("tags", HAIRPIN_VALUE_JSON, "[1]", 0.0),
        ];
        assert_eq!(properties, expected);
        let out = Some(&mut hairpin_property::default());
        refused(hairpin_picks_get_property(Some(&picks), 2, 0, out), "`index` is 2");

        ok(hairpin_marker_move(host.engine(), id, hairpin_lon_lat { lon: 0.5, lat: 0.0 }));
        assert_eq!(host.middle(), RED);
        let picks =
            made(|out| hairpin_view_pick_markers(host.engine(), host.view, MIDDLE, 2.0, out));
        assert_eq!(hairpin_picks_count(Some(&picks)), 0);
    });
}

#[test]
fn another_thread_may_move_the_camera_while_frames_are_recorded() {
    validated(|device| {
        let mut host = Host::new(device, engine_of(&mut scene_of("background = '#f00'")), None);
        let (engine, view) = (unsafe { &*std::ptr::from_ref(&*host.engine) }, host.view);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for step in 0..=2000 {
                    let camera = Camera { zoom: f64::from(step) / 100.0, ..Camera::default() };
                    ok(hairpin_view_set_camera(Some(engine), view, Some(&camera.into())));
                }
            });
            (0..20).for_each(|_| assert_eq!(at(&host.draw(), MIDDLE), RED));
        });
        assert_eq!(given(|out| hairpin_view_get_camera(Some(engine), view, out)).zoom, 20.0);
    });
}

#[test]
fn a_finger_drags_the_map() {
    let engine = engine_of(&mut scene_of("background = '#f00'"));
    let (engine, camera) = (Some(&*engine), hairpin_camera { zoom: 1.0, ..Default::default() });
    let view = given(|out| hairpin_view_add(engine, VIEWPORT, Some(&camera), out));
    let mut gestures = made(|out| hairpin_gestures_create(out));
    refused(hairpin_gestures_press(Some(&mut gestures), -3, MIDDLE), "`pointer` is -3");
    ok(hairpin_gestures_press(Some(&mut gestures), 4, MIDDLE));
    ok(hairpin_gestures_move(Some(&mut gestures), 4, hairpin_point { x: 16.0, ..MIDDLE }, 0.0));
    assert!(hairpin_gestures_are_moving(Some(&gestures)));
    ok(hairpin_gestures_apply(Some(&mut gestures), engine, view, 0.0));
    let lon = given(|out| hairpin_view_get_camera(engine, view, out)).center.lon;
    assert!((lon - 32.0 / 1024.0 * 360.0).abs() < 1e-6, "{lon}");
}
