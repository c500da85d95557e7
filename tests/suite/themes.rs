//! Themes, their fades, and switches from one scene to another.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use hairpin::{Camera, Color, Engine, LonLat, Marker, Palette, Scene, SceneFile, Source, Viewport};
use serde_json::json;

use crate::support::gpu::{BLUE, Map, RED, Shot, WHITE, assert_near, shoot, validated};
use crate::support::style;
use crate::support::world::{Folder, HOME, above, filled_tile};

pub const SMALL: Viewport = Viewport::new(256, 160);
const SECOND: Duration = Duration::from_secs(1);

pub fn at(map: &mut Map, seconds: f64) -> Shot {
    map.host.engine().set_time(Duration::from_secs_f64(seconds));
    map.host.render_now(map.view).unwrap().into()
}

pub fn fade(map: &mut Map, theme: &str) {
    map.host.engine().set_theme(map.view, theme, SECOND).unwrap();
}

pub fn black_at_night() -> Scene {
    let day = Scene::new().background(Color::hex(0xffffff));
    day.clone().theme("night", day.background(Color::hex(0)))
}

#[test]
fn a_fade_follows_the_hosts_clock_and_can_turn_back() {
    validated(|device| {
        let mut map = Map::new(device, black_at_night(), SMALL);
        map.shoot(above(HOME));
        fade(&mut map, "night");
        for (seconds, grey) in [(10.0, 255), (10.25, 191), (10.75, 64)] {
            let shot = at(&mut map, seconds);
            assert_near(shot.at(5, 5), [grey, grey, grey, 255], 1);
            assert!(!shot.report.is_complete && map.host.engine().needs_frame(map.view).unwrap());
        }
        fade(&mut map, "day");
        assert_near(at(&mut map, 11.0).at(5, 5), [128, 128, 128, 255], 1);
        let end = at(&mut map, 11.5);
        assert!(end.at(5, 5) == WHITE && end.report.is_complete);
        let error = map.host.engine().set_theme(map.view, "dusk", SECOND).unwrap_err();
        assert!(error.to_string().contains("it has `day`, `night`"), "{error}");
    });
}

#[test]
fn a_theme_toggled_every_second_tessellates_nothing_and_leaves_markers_alone() {
    validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), SMALL);
        let camera = map.host.engine().camera(map.view).unwrap();
        let pin = hairpin::Texture::from_rgba([9, 9], vec![RED; 81]).unwrap();
        map.host.engine().add_marker(Marker::new(camera.center).image(pin, 1.0)).unwrap();
        let (day, before) = (map.shoot(camera), map.stats());
        assert!(day.count(RED) > 40);
        let mut most_changed = 0;
        for step in 0..40 {
            if step % 10 == 0 {
                fade(&mut map, ["night", "day"][step / 10 % 2]);
            }
            let shot = at(&mut map, step as f64 / 10.0);
            assert_eq!(shot.count(RED), day.count(RED));
            most_changed = most_changed.max(shot.differences(&day, 30));
        }
        assert!(most_changed > 5000, "{most_changed}");
        assert_eq!(map.shoot(camera).differences(&day, 0), 0);
        let after = map.stats();
        assert_eq!((after.tiles, after.uploaded_bytes), (before.tiles, before.uploaded_bytes));
    });
}

#[test]
fn views_have_their_own_themes_and_decode_each_tile_once() {
    let scene =
        |theme| Palette { theme, ..Palette::default() }.scene(Source::vector("demo://streets"));
    let camera =
        Camera { zoom: 14.5, pitch: 40.0, center: LonLat::new(-30.057, 45.951), bearing: 0.0 };
    let night = shoot(scene(hairpin::Theme::Night), SMALL, camera);
    validated(|device| {
        let mut map = Map::new(device, scene(hairpin::Theme::Day), SMALL);
        let (day, tiles) = (map.shoot(camera), map.stats().tiles);
        let other = map.host.engine().add_view(SMALL, camera).unwrap();
        map.host.engine().set_theme(other, "night", SECOND).unwrap();
        let draw_other = |map: &mut Map| Shot::from(map.host.render(other).unwrap());
        assert_eq!(draw_other(&mut map).differences(&night, 0), 0);
        assert_eq!(map.shoot(camera).differences(&day, 0), 0);
        assert!(day.differences(&night, 60) > 30_000);
        map.host.engine().remove_view(map.view).unwrap();
        map.host.engine().trim();
        assert_eq!(draw_other(&mut map).differences(&night, 0), 0);
        assert_eq!(map.stats().tiles.loaded, tiles.loaded);

        map.edit(|scene| scene.renderers.clear());
        assert!(draw_other(&mut map).differences(&night, 0) > 1000, "an edit is for all themes");
    });
}

#[test]
fn two_styles_with_paint_by_feature_are_themes_of_one_set_of_tiles() {
    let scene = |color| {
        let paint = json!({"fill-color": ["match", ["get", "kind"], "a", color, "#000"]});
        let layers = json!([{"id": "it", "type": "fill", "paint": paint}]);
        style::read(&style::style(&[style::square([0.0; 2], 512.0, json!({"kind": "a"}))], layers))
            .unwrap()
    };
    validated(|device| {
        let mut map = Map::new(device, scene("#f00").theme("night", scene("#00f")), SMALL);
        assert_eq!(map.shoot(above(HOME)).at(50, 50), RED);
        let before = map.stats().tiles;
        fade(&mut map, "night");
        assert_eq!([0.0, 1.0].map(|seconds| at(&mut map, seconds).at(50, 50)), [RED, BLUE]);
        assert_eq!(map.stats().tiles, before);
    });
}

#[test]
fn a_scene_file_lays_its_themes_over_its_own_keys() {
    let text = "background = '#fff'\nsource.s.url = 'demo://streets'\n\
        [[renderer]]\npreset = 'water'\nsource = 's'\n\
        [themes.night]\nbackground = '#000'\n\
        [themes.hud]\ntheme = 'night'\nrenderer.water.visible = false\n";
    let read = |text: &str, sets: &[&str]| {
        SceneFile::new(text, "a.toml").with(sets.iter().map(|set| set.parse().unwrap())).scene()
    };
    let scene = read(text, &[]).unwrap();
    assert!(scene.theme_names().eq(["day", "hud", "night"]));
    let [hud, night] = ["hud", "night"].map(|name| &scene.themes[name]);
    assert_eq!([hud.background, night.background], [Color::hex(0xffffff), Color::hex(0)]);
    assert!(!hud.renderers[0].visible && hud.renderers[0].material == night.renderers[0].material);
    assert_ne!(night.renderers[0].material, scene.renderers[0].material);

    let opened = read(text, &["theme=night"]).unwrap();
    assert_eq!((&*opened.theme_name, opened.background), ("night", Color::hex(0)));
    assert_eq!(
        read(text, &["theme=night", "background=#f00"]).unwrap().background,
        Color::hex(0xff0000)
    );
    for (old, new, message) in [
        ("renderer.water", "renderer.wter", "a.toml:10:10: there is no `wter`"),
        ("'#000'", "'#00'", "a.toml:7:"),
        ("background = '#fff'", "theme = 'dusk'", "one of `day`, `hud`, `night`"),
    ] {
        let error = read(&text.replace(old, new), &[]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Gives a blue tile, once the test has come to the barrier.
struct Held(Arc<Barrier>);

impl hairpin::TileProvider for Held {
    fn request(&self, request: hairpin::TileRequest) {
        let barrier = self.0.clone();
        std::thread::spawn(move || {
            barrier.wait();
            request.answer(Some(filled_tile("blue")));
        });
    }
}

#[test]
fn a_switch_of_scene_keeps_the_old_picture_until_the_new_one_is_ready() {
    let (folder, barrier) = (Folder::of([(HOME, filled_tile("red"))]), Arc::new(Barrier::new(2)));
    let mut next = folder.scene().background(Color::hex(0));
    next.sources.values_mut().for_each(|source| {
        *source = Source::provided(hairpin::SourceKind::Vector, Arc::new(Held(barrier.clone())))
    });
    validated(|device| {
        let mut map = Map::new(device, folder.scene(), SMALL);
        let old = map.shoot(above(HOME));
        let engine: &mut Engine = map.host.engine();
        engine.set_scene(next).unwrap();
        for _ in 0..20 {
            let shot = map.shoot_now(above(HOME));
            assert!(shot.differences(&old, 0) == 0 && !shot.report.is_complete);
            std::thread::sleep(Duration::from_millis(2));
        }
        let waiter = std::thread::spawn(move || _ = barrier.wait());
        let mut shots = std::iter::repeat_with(|| map.shoot_now(above(HOME)));
        let new = shots.find(|shot| shot.differences(&old, 0) > 0).unwrap();
        assert!(new.count(BLUE) == new.pixels.len() && new.report.is_complete);
        waiter.join().unwrap();
    });
}
