//! The flat map's pictures, against arithmetic.

use glam::DVec2;
use hairpin::geo::TileId;
use hairpin::source::mvt::GeometryKind::{Lines, Rings};
use hairpin::{Camera, Color, Length, Renderer, Scene, Stroke, Viewport};

use crate::support::gpu::{BLUE, CLEAR, Map, RED, WHITE, shoot, validated};
use crate::support::world::{Folder, HOME, ONE_TILE, above, filled_tile, rectangle, vector_tile};

fn red_area_px(features: &[&[Vec<[i32; 2]>]]) -> f64 {
    let folder = Folder::of([(HOME, vector_tile("red", Rings, features))]);
    shoot(folder.scene(), ONE_TILE, above(HOME)).red_spot().1
}

#[test]
fn areas_have_holes_in_either_winding_and_may_cross_themselves() {
    let reversed = |ring: &Vec<[i32; 2]>| ring.iter().rev().copied().collect::<Vec<_>>();
    let (outer, inner) = (rectangle([800; 2], [3200; 2]), rectangle([1600; 2], [2400; 2]));
    let bow_tie = vec![[800, 800], [3200, 3200], [3200, 800], [800, 3200]];
    let star = vec![[2000, 400], [3000, 3400], [400, 1600], [3600, 1600], [1000, 3400]];
    for (rings, area, perimeter) in [
        (vec![outer.clone(), reversed(&inner)], 80_000.0, 1600.0),
        (vec![reversed(&outer), inner], 80_000.0, 1600.0),
        (vec![bow_tie], 45_000.0, 1450.0),
        // Its five points: the middle is wound twice, so it is outside.
        (vec![star], 33_680.0, 2000.0),
    ] {
        // The soft edge adds up to half a pixel all round.
        let extra = red_area_px(&[&rings]) - area;
        assert!(
            (-0.01 * area..0.55 * perimeter + 0.01 * area).contains(&extra),
            "{extra} more for {rings:?}"
        );
    }
}

#[test]
fn a_line_of_more_vertices_than_an_index_holds_is_whole() {
    let teeth = (0..70_000).map(|i| [i % 3500 + 300, 300 + i / 3500 * 8 + i % 2]);
    let folder = Folder::of([(HOME, vector_tile("line", Lines, &[&[teeth.collect()]]))]);
    let stroke = Renderer::stroke("tiles", "line", Stroke::new(Length::Pixels(4.0)));
    let shot = shoot(
        folder.blank_scene().renderer(stroke.color(Color::hex(0xff0000))),
        ONE_TILE,
        above(HOME),
    );
    assert!((40..470).all(|x| (38..57).all(|y| shot.at(x, y) == RED)) && shot.at(250, 62) == WHITE);
}

#[test]
fn the_edges_of_areas_are_smooth() {
    let folder = Folder::of([(
        HOME,
        vector_tile("red", Rings, &[&[vec![[0, 1000], [4096, 1400], [4096, 4096], [0, 4096]]]]),
    )]);
    let shot = shoot(folder.scene(), ONE_TILE, above(HOME));
    for x in 4..508 {
        // Each column holds as much red as lies below the edge, and the same half pixel more.
        let red: f64 = (0..300).map(|y| f64::from(255 - shot.at(x, y)[1]) / 255.0).sum();
        let edge = 125.0 + (f64::from(x) + 0.5) * 50.0 / 512.0;
        assert!((red - (300.0 - edge) - 0.5).abs() < 0.08, "column {x}: {red}");
    }
}

#[test]
fn strokes_are_as_wide_as_they_say() {
    let folder =
        Folder::of([(HOME, vector_tile("line", Lines, &[&[vec![[-64, 1900], [4160, 2200]]]]))]);
    let metres_per_px = 40_075_016.686 / 512.0 / 16384.0;
    validated(|device| {
        for (width, pixel_ratio, expected_px) in [
            (Length::Pixels(6.0), 1.0, 6.0),
            (Length::Pixels(6.0), 2.0, 12.0),
            (Length::Pixels(0.3), 1.0, 0.3),
            (Length::Metres(50.0), 1.0, 50.0 / metres_per_px),
        ] {
            let stroke =
                Renderer::stroke("tiles", "line", Stroke::new(width)).color(Color::hex(0xff0000));
            let viewport = Viewport { pixel_ratio, ..Viewport::new(200, 200) };
            let shot = Map::new(device, folder.blank_scene().renderer(stroke), viewport)
                .shoot(above(HOME));
            for x in 0..shot.size[0] {
                let red: f64 =
                    (0..shot.size[1]).map(|y| f64::from(255 - shot.at(x, y)[1]) / 255.0).sum();
                assert!((red - expected_px).abs() < 0.06, "{width:?}, column {x}: {red}");
            }
        }
    });
}

#[test]
fn a_translucent_lake_shows_no_grid_clipped_or_not() {
    let tiles = (0..81).map(|i| TileId::new(14, HOME.x - 4 + i % 9, HOME.y - 4 + i / 9));
    let folder = Folder::of(tiles.map(|tile| (tile, filled_tile("lake"))));
    for clip in [false, true] {
        let lake =
            Renderer::area("tiles", "lake").clip(clip).color(Color::hex(0x0000ff).with_alpha(0.5));
        let camera = Camera { pitch: 40.0, bearing: 27.0, ..above(HOME) };
        let shot = shoot(folder.blank_scene().renderer(lake), Viewport::new(900, 600), camera);
        assert!(shot.at(0, 0)[0].abs_diff(128) <= 1);
        assert_eq!(shot.count(shot.at(0, 0)), shot.pixels.len(), "clip = {clip}");
    }
}

#[test]
fn geometry_far_outside_the_tile_does_not_wrap_around() {
    let huge = vec![[2048, -900_000], [900_000, 2048], [2048, 900_000]];
    assert!((red_area_px(&[&[huge]]) - 256.5 * 512.0).abs() < 100.0);
}

#[test]
fn two_sources_keep_their_own_tile_borders() {
    let coarse =
        Folder::of([(HOME, vector_tile("blue", Rings, &[&[rectangle([1024; 2], [3072; 2])]]))]);
    let fine = Folder::of([(HOME.children()[0], filled_tile("red"))]);
    let scene = (coarse.scene().source("fine", hairpin::Source::vector(fine.url())))
        .renderer(Renderer::area("fine", "red").color(Color::hex(0xff0000)));
    let shot = shoot(scene, ONE_TILE, Camera { zoom: 15.0, ..above(HOME) });
    assert_eq!(
        [shot.count(RED), shot.count(crate::support::gpu::BLUE)],
        [256 * 256, 3 * 256 * 256]
    );
}

#[test]
fn the_background_covers_the_ground_and_the_rest_is_clear() {
    validated(|device| {
        let mut map = Map::new(
            device,
            Scene::new().background(Color::hex(0xffffff)),
            Viewport::new(100, 600),
        );
        let world = map.shoot(Camera::default());
        assert_eq!([43, 44, 555, 556].map(|y| world.at(50, y)), [CLEAR, WHITE, WHITE, CLEAR]);
        let pitched = map.shoot(Camera { pitch: 85.0, ..above(HOME) });
        let horizon = 300.0 - 900.0 * 5f64.to_radians().tan();
        let is_right = |(at, pixel): (DVec2, _)| {
            (at.y - horizon).abs() < 1.0 || pixel == if at.y < horizon { CLEAR } else { WHITE }
        };
        assert!(pitched.each().all(is_right));
    });
}

#[test]
fn renderers_keep_to_their_zooms() {
    let folder = Folder::of([(HOME, filled_tile("red"))]);
    let area =
        Renderer::area("tiles", "red").min_zoom(14.5).max_zoom(16.25).color(Color::hex(0xff0000));
    validated(|device| {
        let mut map = Map::new(device, folder.blank_scene().renderer(area), Viewport::new(8, 8));
        let colors = [14.49, 14.5, 16.24, 16.25]
            .map(|zoom| map.shoot(Camera { zoom, ..above(HOME) }).at(4, 4));
        assert_eq!(colors, [WHITE, RED, RED, WHITE]);
    });
}

/// The interior of a tile with many triangles is drawn without a test of its mask.
#[test]
fn crowded_tiles_keep_to_their_regions_beside_a_parent_that_stands_in() {
    let dots = |layer| {
        let corners = || (-512..4608).step_by(128);
        let dot = |x, y| vec![rectangle([x + 32, y + 32], [x + 96, y + 96])];
        let dots: Vec<_> = corners().flat_map(|y| corners().map(move |x| dot(x, y))).collect();
        vector_tile(layer, Rings, &Vec::from_iter(dots.iter().map(Vec::as_slice)))
    };
    let [damaged, sound @ ..] = HOME.children();
    let tiles = sound.map(|tile| (tile, dots("red")));
    let folder =
        Folder::of(tiles.into_iter().chain([(damaged, vec![255; 9]), (HOME, dots("blue"))]));
    let shot =
        shoot(folder.scene(), Viewport::new(1024, 1024), Camera { zoom: 15.0, ..above(HOME) });
    for (at, pixel) in shot.each() {
        let (color, period) = if at.max_element() < 512.0 { (BLUE, 32.0) } else { (RED, 16.0) };
        let is_in_dot = ((at / period).fract() - 0.5).abs().max_element() < 0.25;
        let is_clear = ((at / period).fract() - 0.5).abs().max_element() > 0.35;
        assert!(!is_in_dot || pixel == color, "{pixel:?} at {at}");
        assert!(!is_clear || pixel == WHITE, "{pixel:?} at {at}");
    }
}
