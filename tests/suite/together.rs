//! Themes, switches, routes, devices and memory caps, each in the midst of another.

use std::sync::{Arc, Mutex};

use hairpin::{
    Camera, Color, Follow, Offscreen, Palette, Renderer, Route, Scene, SceneFile, Settings, Source,
    SourceKind, TileProvider, TileRequest, Viewport,
};

use crate::support::car::Car;
use crate::support::gpu::{Map, RED, Shot, assert_near, validated};
use crate::support::online::impatient;
use crate::support::server::{Response, Server};
use crate::support::world::{HOME, above};
use crate::support::{hills, routes};
use crate::themes::{SMALL, at, black_at_night, fade};

/// Never answers.
#[derive(Default)]
struct Silent(Mutex<Vec<TileRequest>>);

impl TileProvider for Silent {
    fn request(&self, request: TileRequest) {
        self.0.lock().unwrap().push(request);
    }
}

fn with_silent_source(scene: Scene) -> Scene {
    let source = Source::provided(SourceKind::Vector, Arc::new(Silent::default()));
    scene.source("silent", source).renderer(Renderer::area("silent", "water"))
}

#[test]
fn night_falls_while_tiles_do_not_come() {
    let day = with_silent_source(Scene::new()).background(Color::hex(0xffffff));
    validated(|device| {
        let scene = day.clone().theme("night", day.background(Color::hex(0)));
        let mut map = Map::new(device, scene, SMALL);
        at(&mut map, 0.0);
        fade(&mut map, "night");
        assert_eq!([0.0, 1.0].map(|seconds| at(&mut map, seconds).at(5, 5)[0]), [255, 0]);
    });
}

#[test]
fn a_first_route_in_mid_fade_shows_in_both_themes_and_the_fade_can_turn_back() {
    let day = routes::plain(Scene::new());
    validated(|device| {
        let scene = day.clone().theme("night", day.background(Color::hex(0)));
        let mut map = Map::new(device, scene, SMALL);
        map.shoot(above(HOME));
        fade(&mut map, "night");
        at(&mut map, 0.0);
        let route = Route::from(routes::track(&[[0.0, 256.0], [512.0, 256.0]]));
        map.host.engine().set_route(route).unwrap();
        map.host.engine().load_tiles(map.view).unwrap();
        assert_eq!(at(&mut map, 0.4).at(128, 80), RED);
        fade(&mut map, "day");
        assert_near(at(&mut map, 0.5).at(5, 5), [178, 178, 178, 255], 1);
    });
}

#[test]
fn terrain_stays_sharp_while_a_flat_scene_is_awaited() {
    validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), SMALL);
        let camera = map.host.engine().camera(map.view).unwrap();
        let old = map.shoot(camera);
        map.host.engine().set_scene(with_silent_source(Scene::new())).unwrap();
        map.host.engine().opening_camera(SMALL).unwrap();
        for _ in 0..3 {
            assert_eq!(map.shoot_now(camera).differences(&old, 0), 0);
        }
    });
}

#[test]
fn what_is_added_to_a_palettes_scene_is_there_at_night_too() {
    let heights = hills::elevation(hills::TERRARIUM_PNG, hills::hill_m);
    let scene = heights.under(Palette::default().scene(Source::vector("demo://streets")));
    let scene = scene.renderer(Renderer::area("streets", "depots"));
    let night = &scene.themes["night"];
    assert_eq!((&night.terrain, night.renderers.last()), (&scene.terrain, scene.renderers.last()));
}

#[test]
fn contours_and_their_heights_are_dim_at_night() {
    let heights = hills::elevation(hills::TERRARIUM_PNG, hills::hill_m);
    let text = format!(
        "background = '#000'\nsource.h = {{ url = '{}', encoding = 'terrarium' }}\n\
         terrain = {{ source = 'h', elevation_lines = true }}\n[sky]",
        heights.url()
    );
    validated(|device| {
        let scene = SceneFile::new(text, "a.toml").scene().unwrap();
        let mut map = Map::new(device, scene, Viewport::new(400, 400));
        let (day, tiles) = (map.shoot(above(HOME)), map.stats().tiles);
        fade(&mut map, "night");
        let night = map.shoot(above(HOME));
        let glare = |shot: &Shot| shot.pixels.iter().filter(|pixel| pixel[2] > 200).count();
        assert!(glare(&day) > 50 && glare(&night) == 0, "{} {}", glare(&day), glare(&night));
        assert!(!map.labels().is_empty() && map.stats().tiles == tiles);
    });
}

#[test]
fn a_drive_goes_on_through_a_fade_a_trim_and_a_new_device() {
    let drive = |is_disturbed: bool| {
        validated(|device| {
            let route = Route::demo().unwrap();
            let mut car = Car::new(&route, 3000.0, 15.0);
            let mut map = Map::with_route(device, Scene::demo().unwrap(), SMALL, route);
            map.host.engine().follow(map.view, Follow::HEADING_UP, Default::default()).unwrap();
            for step in 0..8 {
                let engine = map.host.engine();
                car.drive(engine, f64::from(step) / 4.0);
                match (step, is_disturbed) {
                    (1, _) => fade(&mut map, "night"),
                    (3, true) => engine.trim(),
                    (4, true) => {
                        let spare = hairpin::Engine::new(Scene::new(), Settings::default());
                        let mut engine = std::mem::replace(engine, spare.unwrap());
                        engine.detach();
                        map.host = Offscreen::new(engine, device.clone()).unwrap();
                    }
                    (5, true) => engine.set_scene(Scene::demo().unwrap()).unwrap(),
                    _ => {}
                }
                map.host.engine().load_tiles(map.view).unwrap();
                map.host.render_now(map.view).unwrap();
            }
            Shot::from(map.host.render(map.view).unwrap())
        })
    };
    assert_eq!(drive(true).differences(&drive(false), 2), 0);
}

/// Has the same picture for every tile.
struct Wallpaper(Vec<u8>);

impl TileProvider for Wallpaper {
    fn request(&self, request: TileRequest) {
        request.answer(Some(self.0.clone()));
    }
}

#[test]
fn detail_comes_back_when_the_view_that_filled_the_memory_has_gone() {
    let mut png = std::io::Cursor::new(Vec::new());
    let picture = image::RgbaImage::from_pixel(512, 512, RED.into());
    picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let source = Source::provided(SourceKind::Raster, Arc::new(Wallpaper(png.into_inner())));
    let scene = black_at_night().source("it", source);
    let scene = scene.renderer(Renderer::raster("it", Default::default()));
    let mut settings = Settings::default();
    settings.gpu_bytes = 48 << 20;
    validated(|device| {
        let mut map = Map::with_settings(device, scene, Viewport::new(64, 64), settings);
        map.shoot(above(HOME));
        let wide = Viewport { pixel_ratio: 0.25, ..Viewport::new(3000, 3000) };
        let elsewhere = Camera { center: hairpin::LonLat::new(60.0, 10.0), ..above(HOME) };
        let other = map.host.engine().add_view(wide, elsewhere).unwrap();
        map.host.render(other).unwrap();
        map.shoot(above(HOME));
        assert!(map.stats().coarsening > 1, "{:?}", map.stats());
        map.host.engine().remove_view(other).unwrap();
        assert!(map.host.engine().needs_frame(map.view).unwrap());
        while map.host.engine().needs_frame(map.view).unwrap() {
            map.shoot(above(HOME));
        }
        assert_eq!(map.stats().coarsening, 0);
    });
}

#[test]
fn a_check_looks_at_the_sources_and_layers_of_every_theme() {
    let text = "source.s.url = 'demo://streets'\n\
        [[renderer]]\nname = 'it'\nkind = 'area'\nsource = 's'\nlayer = 'water'\n\
        [themes.dusk]\n\
        [themes.night]\nrenderer.it.layer = 'wter'\nsource.lamps.url = 'none.pmtiles'\n";
    let problems = |text: &str| {
        let found = hairpin::check(&SceneFile::new(text, "a.toml"), &Default::default());
        Vec::from_iter(found.iter().map(ToString::to_string))
    };
    let found = problems(text);
    assert!(found.len() == 2 && found[0].contains("a.toml:10:"), "{found:?}");
    assert!(found[1].contains("no layer `wter`") && found[1].contains("a.toml:9:"), "{found:?}");
    assert_eq!(problems(&text.replace("'water'", "'sea'")).len(), 3, "each is said once");
}

#[test]
fn heights_alone_do_not_make_a_scene_ready() {
    let server = Server::new(|_| Response::status(503));
    let heights = hills::elevation(hills::TERRARIUM_PNG, hills::hill_m);
    let scene = |rgb| heights.under(Scene::new().background(Color::hex(rgb)));
    let online = scene(0).source("it", Source::vector(server.url("{z}/{x}/{y}")).max_zoom(1));
    let mut settings = Settings::default();
    settings.network = impatient(None);
    validated(|device| {
        let mut map = Map::with_settings(device, scene(0xff0000), SMALL, settings);
        let old = map.shoot(above(HOME));
        map.host.engine().set_scene(online.renderer(Renderer::area("it", "water"))).unwrap();
        assert!(map.host.engine().load_tiles(map.view).is_err());
        for _ in 0..5 {
            assert_eq!(map.shoot_now(above(HOME)).differences(&old, 0), 0);
        }
    });
}
