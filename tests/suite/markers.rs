//! The application's markers, against the arithmetic of where they should be.

use glam::DVec2;
use hairpin::{
    Camera, Color, Label, Length, LonLat, Marker, MarkerId, MarkerText, Renderer, Scene, Side,
    Source, SpriteImage, Sprites, Texture, Viewport,
};
use serde_json::json;

use crate::support::gpu::{BLUE, Map, RED, Shot, WHITE, assert_near, validated};
use crate::support::hills::{TERRARIUM_PNG, VIEWPORT, elevation, expected_px, hill_m};
use crate::support::style::point;
use crate::support::world::{HOME, ONE_TILE, above, within};

pub fn block(size_px: [u32; 2], color: [u8; 4]) -> Texture {
    Texture::from_rgba(size_px, vec![color; (size_px[0] * size_px[1]) as usize]).unwrap()
}

/// A marker on a pixel of `HOME`.
pub fn at(x: f64, y: f64) -> Marker {
    Marker::new(LonLat::from_world(within(HOME, x / 512.0, y / 512.0)))
}

pub fn blank() -> Scene {
    let mut scene = Scene::new().background(Color::hex(0xffffff));
    scene.fonts.system = false;
    scene
}

fn with_sprite(color: [u8; 4]) -> Scene {
    let image = SpriteImage {
        name: "block".into(),
        texture: block([10, 10], color),
        pixel_ratio: 1.0,
        is_dense: false,
        is_distance_field: false,
        stretch: Default::default(),
    };
    let mut scene = blank();
    scene.sprites = Sprites::new(vec![image]).unwrap();
    scene
}

fn red_words(words: &str) -> MarkerText {
    MarkerText::new(words).size(30.0).color(Color::hex(0xff0000)).halo(Color::CLEAR, 0.0)
}

pub fn with_map(scene: Scene, viewport: Viewport, test: impl FnOnce(&mut Map)) {
    validated(|device| test(&mut Map::new(device, scene, viewport)));
}

fn add(map: &mut Map, marker: Marker) -> MarkerId {
    map.host.engine().add_marker(marker).unwrap()
}

/// The left, top, right and bottom of the pixels of one colour.
fn bounds(shot: &Shot, color: [u8; 4]) -> [f64; 4] {
    let found = || shot.each().filter(|(_, pixel)| *pixel == color).map(|(at, _)| at);
    let min = found().reduce(DVec2::min).expect("no pixel has that colour") - 0.5;
    let max = found().reduce(DVec2::max).unwrap() + 0.5;
    [min.x, min.y, max.x, max.y]
}

#[test]
fn an_image_has_its_anchor_on_its_point_at_any_pixel_ratio() {
    with_map(blank(), Viewport { pixel_ratio: 2.0, ..ONE_TILE }, |map| {
        let marker = at(100.0, 200.0).image(block([40, 60], RED), 2.0);
        let id = add(map, marker.clone());
        for (anchor, expected) in [
            (Side::Center, [180.0, 370.0, 220.0, 430.0]),
            (Side::Bottom, [180.0, 340.0, 220.0, 400.0]),
            (Side::TopLeft, [200.0, 400.0, 240.0, 460.0]),
        ] {
            map.host.engine().set_marker(id, marker.clone().anchor(anchor)).unwrap();
            let shot = map.shoot(above(HOME));
            assert_eq!(bounds(&shot, RED), expected);
            assert_eq!(shot.count(WHITE), 1024 * 1024 - 40 * 60);
        }
    });
}

#[test]
fn a_marker_moves_shows_in_every_view_and_goes() {
    with_map(blank(), ONE_TILE, |map| {
        let id = add(map, at(100.0, 100.0).image(block([10, 10], [255, 0, 0, 128]), 1.0));
        let other = add(map, at(300.0, 50.0).image(block([10, 10], BLUE), 1.0));
        assert_near(map.shoot(above(HOME)).at(100, 100), [255, 127, 127, 255], 1);

        let engine = map.host.engine();
        engine.remove_marker(id).unwrap();
        engine.move_marker(other, at(266.0, 256.0).position).unwrap();
        map.view = engine.add_view(Viewport::new(100, 100), above(HOME)).unwrap();
        let shot = map.shoot(Camera { bearing: 90.0, ..above(HOME) });
        assert_eq!(bounds(&shot, BLUE), [45.0, 35.0, 55.0, 45.0]);

        map.host.engine().remove_marker(other).unwrap();
        assert_eq!(map.shoot(above(HOME)).count(WHITE), 100 * 100);
    });
}

#[test]
fn a_marker_shows_across_the_antimeridian() {
    with_map(blank(), ONE_TILE, |map| {
        add(map, Marker::new(LonLat::new(-179.0, 0.0)).image(block([10, 10], RED), 1.0));
        let camera = Camera { center: LonLat::new(179.0, 0.0), zoom: 5.0, ..Camera::default() };
        let expected = DVec2::new(256.0 + 2.0 / 360.0 * 512.0 * 32.0, 256.0);
        assert!(map.shoot(camera).red_spot().0.distance(expected) < 0.6);
    });
}

#[test]
fn words_stand_beside_the_image_inside_their_halo() {
    with_map(blank(), ONE_TILE, |map| {
        let text = red_words("H").halo(Color::hex(0x00ff00), 3.0);
        let marker = at(256.0, 256.0).image(block([20, 20], BLUE), 1.0);
        let id = add(map, marker.clone().text(text.clone()));
        let shot = map.shoot(above(HOME));
        let (letter, halo) = (bounds(&shot, RED), bounds(&shot, [0, 255, 0, 255]));
        // Its line is 36 px high and starts at the image's foot.
        assert!((letter[0].midpoint(letter[2]) - 256.0).abs() <= 1.0, "{letter:?}");
        assert!((letter[1].midpoint(letter[3]) - 284.0).abs() <= 2.5, "{letter:?}");
        assert!(
            (0..4).all(|side| (2.0..=4.0).contains(&(halo[side] - letter[side]).abs())),
            "{halo:?}"
        );
        assert!(halo[0] < letter[0] && halo[3] > letter[3]);

        map.host
            .engine()
            .set_marker(id, marker.text(text.beside(Side::Right, [9.0, 0.0])))
            .unwrap();
        let [left, top, _, bottom] = bounds(&map.shoot(above(HOME)), RED);
        assert!((275.0..280.0).contains(&left) && (top.midpoint(bottom) - 256.0).abs() <= 2.5);
    });
}

#[test]
fn no_frame_is_complete_until_words_are_shaped_and_the_old_ones_show_until_then() {
    with_map(blank(), ONE_TILE, |map| {
        let id = add(map, at(256.0, 256.0).text(red_words("I")));
        let before = map.shoot(above(HOME));
        map.host.engine().set_marker(id, at(256.0, 256.0).text(red_words("III"))).unwrap();
        // The frame that sends the words off cannot have them back.
        let meanwhile = map.shoot_now(above(HOME));
        assert!(!meanwhile.report.is_complete);
        assert_eq!(meanwhile.differences(&before, 0), 0);
        let growth = map.shoot(above(HOME)).red_spot().1 / before.red_spot().1;
        assert!((growth - 3.0).abs() < 0.1, "{growth}");
    });
}

#[test]
fn a_marker_covers_the_words_of_those_below() {
    with_map(blank(), ONE_TILE, |map| {
        let words = at(256.0, 256.0).text(red_words("I").size(12.0).font("Bold"));
        let id = add(map, words.clone());
        add(map, at(256.0, 256.0).image(block([30, 30], BLUE), 1.0));
        assert_eq!(map.shoot(above(HOME)).count(BLUE), 900);
        map.host.engine().set_marker(id, words.level(1)).unwrap();
        assert!(map.shoot(above(HOME)).red_spot().1 > 5.0);
    });
}

#[test]
fn markers_outlive_a_scene_and_take_the_sprites_of_the_next() {
    with_map(with_sprite(RED), ONE_TILE, |map| {
        add(map, at(100.0, 100.0).sprite("block"));
        add(map, at(300.0, 300.0).image(block([4, 4], [0, 255, 0, 255]), 1.0));
        assert_eq!(bounds(&map.shoot(above(HOME)), RED), [95.0, 95.0, 105.0, 105.0]);
        assert_eq!(map.shoot_scene(with_sprite(BLUE), above(HOME)).count(BLUE), 100);
        assert_eq!(map.shoot_scene(blank(), above(HOME)).count(WHITE), 512 * 512 - 16);
    });
}

#[test]
fn labels_give_way_and_no_tile_is_rebuilt() {
    let names = [
        point([100.0, 100.0], json!({ "name": "Under" })),
        point([400.0, 400.0], json!({ "name": "Clear" })),
    ];
    let data = json!({ "type": "FeatureCollection", "features": names }).to_string();
    let labels = Renderer::label("names", "", Label::new("{name}".parse().unwrap()));
    with_map(blank().source("names", Source::geojson(data)).renderer(labels), ONE_TILE, |map| {
        let shown = |map: &mut Map| {
            map.shoot(above(HOME));
            let labels = map.host.engine().labels(map.view).unwrap();
            Vec::from_iter(labels.into_iter().map(|label| label.text))
        };
        assert_eq!(shown(map), ["Under", "Clear"]);
        let tiles = map.stats().tiles;
        add(map, at(110.0, 100.0).image(block([10, 10], RED), 1.0));
        assert_eq!(shown(map), ["Clear"]);
        assert_eq!(map.stats().tiles, tiles);
    });
}

#[test]
fn a_marker_stands_on_the_summit_and_one_behind_it_is_hidden() {
    let hill = elevation(TERRARIUM_PNG, hill_m);
    with_map(hill.under(blank()), VIEWPORT, |map| {
        let center = within(HOME, 0.5, 1.3);
        let camera =
            Camera { center: LonLat::from_world(center), zoom: 12.5, pitch: 78.0, bearing: 0.0 };
        add(map, at(256.0, 256.0).image(block([12, 12], RED), 1.0));
        let behind = at(256.0, -60.0).image(block([12, 12], BLUE), 1.0);
        let id = add(map, behind.clone());
        let shot = map.shoot(camera);
        let expected =
            expected_px(&camera, VIEWPORT, within(HOME, 0.5, 0.5), 1600.0 - hill_m(center));
        assert!(shot.red_spot().0.distance(expected) < 2.0, "{:?} {expected}", shot.red_spot());
        assert_eq!((shot.count(RED), shot.count(BLUE)), (144, 0));
        map.host.engine().set_marker(id, behind.through_terrain()).unwrap();
        assert_eq!(map.shoot(camera).count(BLUE), 144);
    });
}

#[test]
fn a_crowd_takes_turns_at_the_ridge_and_ends_as_a_still_picture_has_it() {
    let hill = elevation(TERRARIUM_PNG, hill_m);
    with_map(hill.under(blank()), VIEWPORT, |map| {
        for index in 0..2500 {
            let [x, y] = [index % 50, index / 50].map(|step| f64::from(12 * step - 40));
            add(map, at(x, y).image(block([2, 2], RED), 1.0));
        }
        let [south, north] =
            [0.0, 180.0].map(|bearing| Camera { zoom: 12.0, pitch: 80.0, bearing, ..above(HOME) });
        let still = map.shoot(north);
        let shown = |map: &mut Map| {
            map.host.engine().pick_markers(map.view, [320.0, 260.0], 100.0).unwrap()
        };
        let expected = shown(map);
        map.shoot(south);
        assert!(!map.shoot_now(north).report.is_complete);
        assert_ne!(shown(map), expected);
        let settled = (0..100).map(|_| map.shoot_now(north)).find(|shot| shot.report.is_complete);
        assert_eq!(settled.unwrap().differences(&still, 0), 0);
        assert_eq!(shown(map), expected);
    });
}

#[test]
fn markers_fade_with_the_fog() {
    let mut scene = blank();
    (scene.draw_distance, scene.fog_depth) =
        (Some(Length::Pixels(200.0)), Some(Length::Pixels(100.0)));
    with_map(scene, ONE_TILE, |map| {
        let bare = map.shoot(above(HOME));
        for away in [50.0, 150.0, 220.0] {
            add(map, at(256.0 + away, 256.0).image(block([10, 10], RED), 1.0));
        }
        let (shot, under) = (map.shoot(above(HOME)), bare.at(406, 256));
        assert_eq!([shot.at(306, 256), shot.at(476, 256)], [RED, bare.at(476, 256)]);
        assert_near(shot.at(406, 256), std::array::from_fn(|i| RED[i].midpoint(under[i])), 2);
    });
}

#[test]
fn ten_thousand_markers_share_one_image_and_all_show() {
    with_map(blank(), ONE_TILE, |map| {
        for index in 0..10_000 {
            let [x, y] = [index % 100, index / 100].map(|step| f64::from(5 * step + 5));
            // Unshared, these would fill the atlas twice over.
            let mut pixels = vec![[0; 4]; 32 * 32];
            pixels[0] = RED;
            let image = Texture::from_rgba([32, 32], pixels).unwrap();
            let unseen = MarkerText::new("ab").color(Color::CLEAR).halo(Color::CLEAR, 0.0);
            add(map, at(x, y).image(image, 1.0).anchor(Side::TopLeft).text(unseen));
        }
        assert_eq!(map.shoot(above(HOME)).count(RED), 10_000);
    });
}

#[test]
fn a_full_atlas_refuses_an_image_until_another_is_removed() {
    with_map(blank(), ONE_TILE, |map| {
        let large = |color| at(256.0, 256.0).image(block([1500, 1500], color), 10.0);
        let first = add(map, large(RED));
        assert_eq!(map.shoot(above(HOME)).at(256, 256), RED);
        let error = map.host.engine().add_marker(large(BLUE)).unwrap_err().to_string();
        assert!(error.contains("no room for 1500x1500 px"), "{error}");
        map.host.engine().remove_marker(first).unwrap();
        add(map, large(BLUE));
        assert_eq!(map.shoot(above(HOME)).at(256, 256), BLUE);
    });
}

#[test]
fn mistakes_are_named() {
    let mut engine = hairpin::Engine::new(blank(), Default::default()).unwrap();
    let (sound, nowhere) = (at(0.0, 0.0).text("a"), LonLat::new(f64::NAN, 0.0));
    for (marker, expected) in [
        (Marker::new(nowhere).text("a"), "marker.position"),
        (Marker::new(LonLat::new(0.0, 91.0)).text("a"), "marker.position"),
        (at(0.0, 0.0), "marker.image"),
        (at(0.0, 0.0).sprite("pin"), "no sprite `pin`"),
        (at(0.0, 0.0).image(block([1, 1], RED), 0.0), "marker.image.pixel_ratio"),
        (at(0.0, 0.0).text(red_words("a").size(f32::NAN)), "marker.text.size_px"),
    ] {
        let error = engine.add_marker(marker).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let id = engine.add_marker(sound.clone()).unwrap();
    assert!(engine.move_marker(id, nowhere).is_err());
    engine.remove_marker(id).unwrap();
    let results = [
        engine.move_marker(id, sound.position),
        engine.set_marker(id, sound),
        engine.remove_marker(id),
    ];
    assert!(results.into_iter().all(|it| it.unwrap_err().to_string().contains("has been removed")));
}
