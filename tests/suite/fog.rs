//! Draw distance, fog and sky.

use glam::{DVec2, dvec2};
use hairpin::Length::Metres;
use hairpin::geo::TileId;
use hairpin::{Building, Camera, Color, Height, Renderer, Scene, Sky, Stroke, Viewport};
use serde_json::json;

use crate::support::gpu::{BLUE, CLEAR, Map, RED, Shot, WHITE, assert_near, shoot, validated};
use crate::support::hills::{self, TERRARIUM_PNG, expected_px};
use crate::support::world::{self, Folder, HOME, above, boxes, scene_of};

const VIEWPORT: Viewport = Viewport::new(400, 900);
const EQUATOR_M: f64 = 40_075_016.686;

fn camera() -> Camera {
    Camera { pitch: 60.0, zoom: 15.0, ..above(HOME) }
}

/// The point that is this far along the ground from the camera, a little off straight ahead.
fn ahead(distance_m: f64) -> DVec2 {
    let behind = 1350.0 * 60f64.to_radians().sin() / (512.0 * 32768.0);
    camera().center.to_world()
        + dvec2(0.0, behind)
        + DVec2::from_angle(-1.5) * distance_m / EQUATOR_M
}

fn at_distance(shot: &Shot, distance_m: f64) -> [u8; 4] {
    shot.at_point(expected_px(&camera(), VIEWPORT, ahead(distance_m), 0.0))
}

/// Red as far as the eye can see.
fn red_plain(renderer: Renderer) -> Scene {
    scene_of(
        boxes(&[([-9000.0, -9000.0, 9000.0, 9000.0], json!({}))]),
        renderer.color(Color::hex(0xff0000)),
    )
}

fn blue_sky() -> Sky {
    let mut sky = Sky::default();
    (sky.sky, sky.sky_horizon) = (Color::hex(0x0000ff).into(), Color::hex(0x0000ff).into());
    (sky.ground, sky.ground_horizon) = (Color::hex(0x00ff00).into(), Color::hex(0x00ff00).into());
    sky
}

#[track_caller]
fn assert_fades(shot: &Shot, [start_m, end_m]: [f64; 2], into: [u8; 4]) {
    // At a quarter of the way, smoothstep has reached 5/32.
    for (share, faded) in
        [(-0.05, 0.0), (0.25, 5.0 / 32.0), (0.5, 0.5), (0.75, 27.0 / 32.0), (1.02, 1.0)]
    {
        let expected = std::array::from_fn(|i| {
            (f64::from(RED[i]) * (1.0 - faded) + f64::from(into[i]) * faded).round() as u8
        });
        assert_near(at_distance(shot, start_m + share * (end_m - start_m)), expected, 3);
    }
}

#[test]
fn fog_is_none_half_and_whole_where_the_formula_says() {
    let slab = Building { height: Height::constant(0.1), ..Building::default() };
    let unlit = |renderer: Renderer| renderer.material(hairpin::Material::new(Color::CLEAR));
    let plateau = hills::elevation(TERRARIUM_PNG, |_| 2000.0);
    let pixel =
        |distance_m| ((ahead(distance_m) - HOME.bounds().min) / HOME.size() * 512.0).to_array();
    let road = world::red_stroke(Stroke::new(Metres(200.0)));
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), VIEWPORT);
        for scene in [
            red_plain(Renderer::area("tiles", "")),
            red_plain(unlit(Renderer::building("tiles", "", slab))),
            scene_of(world::lines(&[&[pixel(1000.0), pixel(9000.0)]]), road),
            plateau.under(red_plain(Renderer::area("tiles", ""))),
        ] {
            let scene = scene.fog(Metres(5000.0), Metres(2000.0));
            assert_fades(&map.shoot_scene(scene.clone(), camera()), [3000.0, 5000.0], WHITE);
            assert_fades(
                &map.shoot_scene(scene.clone().background(Color::CLEAR), camera()),
                [3000.0, 5000.0],
                CLEAR,
            );
            // Neither the white background nor the green ground shows through as haze.
            assert_fades(&map.shoot_scene(scene.sky(blue_sky()), camera()), [3000.0, 5000.0], BLUE);
        }
    });
}

#[test]
fn a_renderer_may_override_the_distance_unless_it_is_draped() {
    let with =
        |renderer: Renderer| red_plain(renderer).fog(Metres(5000.0), Metres(500.0)).sky(blue_sky());
    let near = Renderer::area("tiles", "").fog(Metres(4000.0), Metres(1500.0));
    assert_fades(&shoot(with(near.clone()), VIEWPORT, camera()), [2500.0, 4000.0], WHITE);
    let mut far = Renderer::area("tiles", "");
    far.draw_distance = Some(Metres(6500.0));
    assert_fades(&shoot(with(far), VIEWPORT, camera()), [6000.0, 6500.0], BLUE);
    let plateau = hills::elevation(TERRARIUM_PNG, |_| 0.0);
    let draped =
        shoot(plateau.under(with(near).fog(Metres(5000.0), Metres(2000.0))), VIEWPORT, camera());
    assert_fades(&draped, [3000.0, 5000.0], BLUE);
}

#[test]
fn the_horizon_follows_the_draw_distance_unless_set() {
    let mut sky = blue_sky();
    (sky.ground, sky.ground_horizon) = (Color::hex(0xff0000).into(), Color::hex(0xff0000).into());
    let scene = |sky| Scene::new().fog(Metres(5000.0), Metres(2000.0)).sky(sky);
    assert_fades(&shoot(scene(sky.clone()), VIEWPORT, camera()), [3000.0, 5000.0], BLUE);
    sky.horizon_distance = Some(Metres(6500.0));
    assert_fades(&shoot(scene(sky), VIEWPORT, camera()), [4500.0, 6500.0], BLUE);
}

#[test]
fn no_tile_beyond_the_distance_is_loaded() {
    // A column of tiles ahead of the camera; those wholly beyond 6 km would be counted as damaged.
    let eye = ahead(0.0);
    let column = (0..8).map(|north| TileId { y: HOME.y + 1 - north, ..HOME });
    let is_beyond = |tile: TileId| (eye.y - tile.bounds().max.y) * EQUATOR_M > 6000.0;
    let folder = Folder::of(column.map(|tile| {
        (tile, if is_beyond(tile) { vec![0x1a, 9] } else { world::filled_tile("red") })
    }));
    validated(|device| {
        let mut map = Map::new(device, folder.scene().fog(Metres(6000.0), Metres(100.0)), VIEWPORT);
        assert_eq!(at_distance(&map.shoot(camera()), 4000.0), RED);
        assert_eq!(map.stats().tiles.damaged, 0);
        map.shoot_scene(folder.scene(), camera());
        assert!(map.stats().tiles.damaged > 0);
    });
}

#[test]
fn an_empty_sky_has_no_line_and_no_hole_at_any_zoom() {
    let sky = hairpin::SceneFile::new("[sky]", "").scene().unwrap();
    validated(|device| {
        let mut map = Map::new(device, sky, Viewport::new(64, 720));
        for (zoom, pitch) in [0.0, 3.0, 9.0, 15.0, 22.0]
            .into_iter()
            .flat_map(|zoom| [0.0, 60.0, 72.0, 85.0].map(|pitch| (zoom, pitch)))
        {
            let shot = map.shoot(Camera { zoom, pitch, ..above(HOME) });
            assert!(shot.pixels.iter().all(|pixel| pixel[3] == 255));
            (1..720).for_each(|y| assert_near(shot.at(32, y), shot.at(32, y - 1), 3));
            assert_near(shot.at(32, 719), [0xf1, 0xee, 0xe6, 255], 1);
            if pitch == 85.0 {
                assert_near(shot.at(32, 0), [0x6a, 0xa5, 0xe0, 255], 8);
            }
        }
    });
}
