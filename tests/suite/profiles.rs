//! Profiles, and the limits that they set.

use hairpin::{Antialiasing, Camera, Scene, Settings, Viewport};

use crate::support::gpu::{Map, RED, WHITE, shoot, validated};
use crate::support::world::{Folder, HOME, above, filled_tile};
use crate::support::{data, hills};

fn profile(name: &str) -> Settings {
    Settings::load(format!("{}/profiles/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_profile_draws_the_demo_nearly_as_the_defaults_do() {
    let viewport = Viewport::new(400, 240);
    validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), viewport);
        let camera = map.host.engine().camera(map.view).unwrap();
        let usual = map.shoot(camera);
        for (name, is_same) in [("cluster", false), ("center-display", true), ("desktop", false)] {
            let mut map =
                Map::with_settings(device, Scene::demo().unwrap(), viewport, profile(name));
            let shot = map.shoot(camera);
            assert_eq!(shot.differences(&usual, 0) == 0, is_same, "{name}");
            assert!(shot.differences(&usual, 40) < shot.pixels.len() / 20, "{name}");
        }
    });
}

#[test]
fn a_mistake_in_a_profile_is_shown_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: &str| {
        std::fs::write(folder.path().join("p.toml"), text).unwrap();
        Settings::load(folder.path().join("p.toml"))
    };
    let settings = load("\u{feff}workers = 3\r\nupload_mb_per_frame = 0.5\r\n").unwrap();
    assert_eq!((settings.workers, settings.upload_bytes_per_frame), (3, 1 << 19));
    for (line, message) in [
        ("gpu_memory_mb = 4", "48 MiB of GPU memory or more"),
        ("cpu_memory_mb = -1", "expected a size"),
        ("cpu_memory_mb = 20", "2 workers need 44 MiB"),
        ("antialiasing = 'fxaa'", "`shader` or `msaa`"),
        ("lod_bias = nan", "from -2 to 2"),
        ("drape_size = 256", "`drape_px`"),
    ] {
        let error = load(&format!("workers = 2\n{line}\n")).unwrap_err().to_string();
        assert!(error.contains("p.toml:2:") && error.contains(message), "{error}");
    }
}

#[test]
fn four_samples_smooth_a_ridge() {
    let blends = |antialiasing| {
        let mut settings = Settings::default();
        settings.antialiasing = antialiasing;
        let heights = hills::elevation(hills::TERRARIUM_PNG, hills::hill_m);
        let scene = heights.under(Scene::new().background(hairpin::Color::hex(0xffffff)));
        let camera = Camera { pitch: 85.0, ..above(HOME) };
        let shot = validated(|device| {
            Map::with_settings(device, scene, Viewport::new(200, 150), settings).shoot(camera)
        });
        shot.pixels.iter().filter(|pixel| (60..200).contains(&pixel[3])).count()
    };
    let [plain, smoothed] = [Antialiasing::Shader, Antialiasing::Msaa].map(blends);
    assert!(smoothed > plain + 10, "{plain} {smoothed}");
}

#[test]
fn fifty_tiles_that_arrive_at_once_keep_to_the_upload_budget() {
    let tiles =
        (0..81).map(|i| hairpin::TileId::new(HOME.z, HOME.x - 4 + i % 9, HOME.y - 4 + i / 9));
    let folder = Folder::of(tiles.map(|tile| (tile, filled_tile("red"))));
    let viewport = Viewport { pixel_ratio: 0.25, ..Viewport::new(3600, 3600) };
    let mut settings = Settings::default();
    settings.upload_bytes_per_frame = 1000;
    let mut engine = hairpin::Engine::new(folder.scene(), settings).unwrap();
    let view = engine.add_view(viewport, above(HOME)).unwrap();
    // Without a device, finished tiles pile up.
    while engine.stats().tiles.loaded < 81 {
        engine.update(view).unwrap();
        std::thread::yield_now();
    }
    validated(|device| {
        let mut map = Map { host: hairpin::Offscreen::new(engine, device.clone()).unwrap(), view };
        let mut uploads = Vec::new();
        let last = std::iter::repeat_with(|| map.shoot_now(above(HOME)))
            .inspect(|shot| uploads.push(shot.report.uploaded_bytes))
            .find(|shot| shot.report.is_complete);
        assert!(
            uploads.len() > 3 && uploads.iter().all(|bytes| (1..=1000).contains(bytes)),
            "{uploads:?}"
        );
        assert_eq!(last.unwrap().count(RED), 900 * 900);
    });
}

/// Flies every so many cameras of a path under a cap. Returns the coarsest that the map got.
fn fly_under(cap_mb: usize, scene: &str, path: &str, every: usize) -> u32 {
    let mut settings = Settings::default();
    settings.gpu_bytes = cap_mb << 20;
    let scene = Scene::load(data::path(&format!("scenes/{scene}.json"))).unwrap();
    validated(|device| {
        let mut map = Map::with_settings(device, scene, Viewport::new(1920, 720), settings);
        let mut coarsest = 0;
        for camera in data::cameras(path).into_iter().step_by(every) {
            for shot in [map.shoot_now(camera), map.shoot(camera)] {
                assert!(map.stats().gpu_bytes <= (cap_mb as u64) << 20, "{:?}", map.stats());
                assert!(shot.pixels.last().unwrap()[3] == 255);
                assert!(!shot.report.is_complete || shot.report.drawn.vertices > 10_000);
            }
            coarsest = coarsest.max(map.stats().coarsening);
        }
        assert_eq!(map.stats().tiles.crowded_out, 0);
        coarsest
    })
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_cap_of_96_mb_holds_along_the_san_francisco_path() {
    assert_eq!(fly_under(96, "san-francisco", "san-francisco", 4), 0);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn under_a_tight_cap_a_city_and_a_terrain_get_coarser_and_go_on() {
    assert!((1..=5).contains(&fly_under(61, "san-francisco", "san-francisco", 13)));
    assert!((1..=5).contains(&fly_under(96, "chamonix-terrain", "chamonix", 13)));
}

#[test]
fn a_view_that_grows_beside_others_makes_do_with_the_memory_that_is_left() {
    let mut settings = Settings::default();
    settings.gpu_bytes = 64 << 20;
    let mut scene = Scene::demo().unwrap();
    scene.renderers.truncate(1);
    let center = hairpin::LonLat::new(-30.046, 45.970);
    let camera = hairpin::Camera { center, zoom: 13.0, pitch: 70.0, bearing: 0.0 };
    validated(|device| {
        let mut map = Map::with_settings(device, scene, Viewport::new(640, 480), settings);
        map.shoot(camera);
        let large = Viewport { pixel_ratio: 2.0, ..Viewport::new(1280, 480) };
        map.view = map.host.engine().add_view(large, camera).unwrap();
        assert_eq!(map.shoot_now(camera).pixels.last().unwrap()[3], 255);
    });
}

#[test]
fn a_tile_that_can_never_fit_is_left_out() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2600, 2600, RED.into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let folder = Folder::of([(HOME, png.into_inner())]);
    let scene = Scene::new()
        .background(hairpin::Color::hex(0xffffff))
        .source("it", hairpin::Source::raster(folder.url()).min_zoom(HOME.z).max_zoom(HOME.z))
        .renderer(hairpin::Renderer::raster("it", Default::default()));
    let viewport = Viewport::new(64, 64);
    assert_eq!(shoot(scene.clone(), viewport, above(HOME)).at(9, 9), RED);
    let mut settings = Settings::default();
    settings.gpu_bytes = 48 << 20;
    validated(|device| {
        let mut map = Map::with_settings(device, scene, viewport, settings);
        assert_eq!(map.shoot(above(HOME)).at(9, 9), WHITE);
        assert_eq!(map.stats().tiles.crowded_out, 1);
    });
}

#[test]
fn a_route_that_is_too_large_to_wait_in_memory_comes_in_parts_and_ends_up_whole() {
    let corner = |index: u32| {
        let across = |step: u32| f64::from(index * step % 97) / 16.0 - 2.5;
        hairpin::LonLat::from_world(crate::support::world::within(HOME, across(37), across(61)))
    };
    let route = hairpin::Route::new((0..90).map(corner)).unwrap();
    validated(|device| {
        let [whole, in_parts] = [512, 32].map(|cpu_mb| {
            let mut settings = Settings::default();
            (settings.workers, settings.cpu_bytes) = (1, cpu_mb << 20);
            settings.upload_bytes_per_frame = usize::MAX;
            let mut map =
                Map::with_settings(device, Scene::new(), Viewport::new(1280, 720), settings);
            map.host.engine().set_route(route.clone()).unwrap();
            let mut most_at_once = 0;
            crate::support::online::eventually(|| {
                let report = map.shoot_now(above(HOME)).report;
                most_at_once = report.uploaded_bytes.max(most_at_once);
                report.is_complete
            });
            (map.shoot(above(HOME)), most_at_once)
        });
        assert_eq!(in_parts.0.differences(&whole.0, 0), 0);
        assert!(in_parts.1 < whole.1, "{} and {} bytes", in_parts.1, whole.1);
    });
}
