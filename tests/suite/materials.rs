//! Blend modes, textures and lighting on flat shapes.

use hairpin::Length::{Metres, Pixels};
use hairpin::{Blend, Camera, Color, Light, Material, Renderer, Scene, Stroke, Texture, Viewport};
use serde_json::json;

use crate::support::gpu::{BLUE, Map, RED, assert_near, shoot, validated};
use crate::support::world::{HOME, ONE_TILE, above, boxes, lines, scene_of};

/// The same material on an area and on a wide stroke, both over the picture's middle.
fn on_both(material: &Material) -> [Scene; 2] {
    let area = Renderer::area("tiles", "").material(material.clone());
    let stroke =
        Renderer::stroke("tiles", "", Stroke::new(Pixels(60.0))).material(material.clone());
    [
        scene_of(boxes(&[([-2000.0, -2000.0, 2000.0, 2000.0], json!({}))]), area),
        scene_of(lines(&[&[[0.0, 256.0], [512.0, 256.0]]]), stroke),
    ]
}

#[test]
fn blend_modes_and_intensity() {
    let half_red = Material::new(Color::hex(0xff0000).with_alpha(0.5));
    let textured = |texel| Material::textured(Texture::from_rgba([4, 2], vec![texel; 8]).unwrap());
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), Viewport::new(16, 16));
        for (material, expected) in [
            (half_red.clone(), [255, 128, 128, 255]),
            (half_red.clone().blend(Blend::Premultiplied), [255, 128, 128, 255]),
            (half_red.clone().intensity(0.5), [255, 191, 191, 255]),
            (half_red.clone().blend(Blend::Opaque), RED),
            (half_red.blend(Blend::Opaque).intensity(0.5), [128, 0, 0, 255]),
            (textured([128, 0, 0, 128]), [191, 127, 127, 255]),
            (textured([128, 0, 0, 128]).blend(Blend::Premultiplied), [255, 127, 127, 255]),
            (textured([128, 0, 0, 128]).blend(Blend::Opaque), [128, 0, 0, 255]),
        ] {
            for scene in on_both(&material) {
                assert_near(map.shoot_scene(scene, above(HOME)).at(8, 8), expected, 1);
            }
        }
    });
}

#[test]
fn flat_shapes_can_be_lit() {
    let grey = Material::new(Color::hex(0x808080));
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), Viewport::new(16, 16));
        // The light is 30 degrees up ahead, so a pitch of 60 looks straight into its reflection.
        for (material, pitch, expected) in [
            (grey.clone(), 0.0, [128, 128, 128, 255]),
            (grey.clone().phong(0.5, 0.5, 0.0, 1.0), 0.0, [96, 96, 64, 255]),
            (grey.clone().phong(0.5, 0.5, 0.4, 20.0), 0.0, [96, 96, 64, 255]),
            (grey.phong(0.5, 0.5, 0.4, 20.0), 60.0, [198, 198, 64, 255]),
        ] {
            for mut scene in on_both(&material) {
                scene.light = Light { azimuth: 0.0, elevation: 30.0, color: Color::hex(0xffff00) };
                assert_near(
                    map.shoot_scene(scene, Camera { pitch, ..above(HOME) }).at(8, 8),
                    expected,
                    2,
                );
            }
        }
    });
}

#[test]
fn an_areas_texture_repeats_at_its_size_and_runs_on_across_tiles() {
    let stripes =
        Texture::from_rgba([50, 1], (0..50).map(|x| if x < 25 { RED } else { BLUE }).collect())
            .unwrap();
    let metres_per_px = 40_075_016.686 / 512.0 / 16384.0;
    for (material, period) in [
        (Material::textured(stripes.clone()), 50),
        (Material::textured(stripes).texture_size(Metres(70.0 * metres_per_px)), 70),
    ] {
        let [area, _] = on_both(&material);
        let shot = shoot(area, Viewport { width: 1400, ..ONE_TILE }, above(HOME));
        let is_red = |x| shot.at(x, 100)[0] > 127;
        let starts: Vec<_> = (1..1400).filter(|&x| is_red(x) && !is_red(x - 1)).collect();
        assert!(
            starts.len() >= 19 && starts.windows(2).all(|pair| pair[1] - pair[0] == period),
            "{starts:?}"
        );
    }
}

#[test]
fn translucent_areas_have_one_alpha_where_they_touch_or_overlap() {
    let parts = [
        [0.0, 0.0, 250.0, 512.0],
        [250.0, 0.0, 512.0, 240.0],
        [250.0, 240.0, 512.0, 512.0],
        [230.0, 220.0, 280.0, 270.0],
    ];
    let area = Renderer::area("tiles", "").color(Color::hex(0xff0000).with_alpha(0.5));
    let shot = shoot(
        scene_of(boxes(&parts.map(|part| (part, json!({})))), area),
        Viewport::new(200, 200),
        Camera { bearing: 20.0, ..above(HOME) },
    );
    shot.pixels.iter().for_each(|&pixel| assert_near(pixel, [255, 128, 128, 255], 1));
}
