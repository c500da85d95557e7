//! Changing the scene while the map runs.

use hairpin::Length::{Metres, Pixels};
use hairpin::{Camera, Cap, Color, Palette, Scene, Sky, Source, Stroke, Theme};

use crate::support::gpu::{Map, RED, WHITE, shoot, validated};
use crate::support::world::{HOME, ONE_TILE, above, lines, red_stroke, scene_of};

fn road(dynamic_width: bool) -> Scene {
    let stroke = Stroke::new(Pixels(6.0)).dynamic_width(dynamic_width);
    scene_of(
        lines(&[&[[100.0, 256.0], [300.0, 256.0], [310.0, 400.0]]]),
        red_stroke(stroke).name("road"),
    )
}

fn stroke(scene: &mut Scene) -> &mut Stroke {
    scene.renderer_mut("road").unwrap().stroke_mut().unwrap()
}

/// How many tiles have been tessellated, and how many bytes uploaded.
fn work(map: &mut Map) -> (u64, u64) {
    let stats = map.stats();
    (stats.tiles.loaded + stats.tiles.empty, stats.uploaded_bytes)
}

#[test]
fn widths_colors_and_visibility_change_in_the_next_frame_and_build_nothing() {
    let edits: [fn(&mut Scene); 7] = [
        |scene| stroke(scene).width = Pixels(40.0).into(),
        |scene| stroke(scene).width = [(10.0, Pixels(1.0)), (15.0, Metres(30.0))].into(),
        |scene| scene.renderers[0].material.color = Color::hex(0x00ff00).into(),
        |scene| scene.renderers[0].visible = false,
        |scene| scene.renderers[0].visible = true,
        |scene| scene.background = Color::hex(0x000000),
        |scene| scene.renderers[0].min_zoom = 14.5,
    ];
    validated(|device| {
        let mut map = Map::new(device, road(true), ONE_TILE);
        let mut last = map.shoot(above(HOME));
        let before = work(&mut map);
        for (index, edit) in edits.into_iter().enumerate() {
            map.edit(edit);
            let shot = map.shoot_now(above(HOME));
            let fresh =
                Map::new(device, map.host.engine().scene().clone(), ONE_TILE).shoot(above(HOME));
            assert!(
                shot.report.is_complete
                    && shot.differences(&fresh, 0) == 0
                    && shot.differences(&last, 0) > 0,
                "{index}"
            );
            last = shot;
        }
        // These need other pipelines, which come a moment later, but no other geometry.
        map.edit(|scene| {
            (scene.renderers[0].min_zoom, scene.renderers[0].material.intensity) = (0.0, 0.5.into())
        });
        map.edit(|scene| {
            *scene = scene.clone().sky(Sky::default()).fog(Metres(900.0), Metres(800.0))
        });
        assert!(map.shoot(above(HOME)).differences(&last, 0) > 0);
        assert_eq!(work(&mut map), before);
    });
}

#[test]
fn a_change_of_geometry_keeps_the_old_picture_until_the_new_one_is_ready() {
    let edits: [fn(&mut Scene); 4] = [
        |scene| stroke(scene).width = Pixels(20.0).into(),
        |scene| stroke(scene).cap = Cap::Square.into(),
        |scene| scene.renderers[0].filter = Some("!has(closed)".parse().unwrap()),
        |scene| {
            _ = scene.sources.insert("tiles".into(), lines(&[&[[50.0, 256.0], [250.0, 256.0]]]))
        },
    ];
    validated(|device| {
        let mut map = Map::new(device, road(false), ONE_TILE);
        map.shoot(above(HOME));
        for edit in edits {
            let before = work(&mut map);
            map.edit(edit);
            let settled = std::iter::repeat_with(|| map.shoot_now(above(HOME)))
                .inspect(|shot| assert_eq!(shot.at(200, 256), RED))
                .find(|shot| shot.report.is_complete);
            let fresh = shoot(map.host.engine().scene().clone(), ONE_TILE, above(HOME));
            assert!(settled.unwrap().differences(&fresh, 0) == 0 && work(&mut map).0 > before.0);
        }
    });
}

#[test]
fn a_mistake_leaves_the_map_as_it_was_or_can_be_undone() {
    validated(|device| {
        let mut map = Map::new(device, road(true), ONE_TILE);
        let error = map
            .host
            .engine()
            .edit_scene(|scene| stroke(scene).width = Pixels(-1.0).into())
            .unwrap_err();
        assert!(error.to_string().starts_with("renderer.0.width"), "{error}");
        assert_eq!(map.shoot(above(HOME)).at(200, 256), RED);

        map.edit(|scene| {
            _ = scene.sources.insert("tiles".into(), Source::vector("missing.pmtiles"))
        });
        assert!(map.host.render(map.view).err().unwrap().to_string().contains("missing.pmtiles"));
        assert_eq!(map.shoot_scene(road(true), above(HOME)).at(200, 256), RED);
        assert_eq!(
            map.shoot_scene(Scene::new().background(Color::hex(0xffffff)), above(HOME))
                .at(200, 256),
            WHITE
        );
        map.shoot(above(HOME));
        assert_eq!(map.stats().cache_bytes, 0);
    });
}

#[test]
fn day_turns_to_night_without_building_anything() {
    let scene =
        |theme| Palette { theme, ..Palette::default() }.scene(Source::vector("demo://streets"));
    let camera = Camera {
        zoom: 14.5,
        pitch: 40.0,
        center: hairpin::LonLat::new(-30.057, 45.951),
        bearing: 0.0,
    };
    validated(|device| {
        let mut map = Map::new(device, scene(Theme::Day), ONE_TILE);
        let (day, before) = (map.shoot(camera), work(&mut map));
        assert!(map.shoot_scene(scene(Theme::Night), camera).differences(&day, 60) > 250_000);
        assert_eq!(work(&mut map), before);
    });
}
