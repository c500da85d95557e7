//! What each type of a style's layers draws, against arithmetic.

use glam::DVec2;
use hairpin::geo::TileId;
use hairpin::{Camera, Viewport};
use image::{ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::{Value as Json, json};

use crate::support::gpu::{BLUE, Map, RED, Shot, WHITE, assert_near, shoot, validated};
use crate::support::hills::{self, TERRARIUM_PNG};
use crate::support::style::{draw, line, point, read, square, style};
use crate::support::world::{Folder, HOME, ONE_TILE, above, within};

const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const ACROSS: [[f64; 2]; 2] = [[56.0, 256.0], [456.0, 256.0]];

fn at_zoom(zoom: f64) -> Camera {
    Camera { zoom, ..above(HOME) }
}

/// How many pixels' worth of a column are red on white.
fn redness(shot: &Shot, x: u32, rows: std::ops::Range<u32>) -> f64 {
    rows.map(|y| f64::from(255 - shot.at(x, y)[1]) / 255.0).sum()
}

fn red_line(paint: Json, layout: Json) -> Json {
    let mut layer = json!({ "type": "line", "paint": paint, "layout": layout });
    layer["paint"]["line-color"] = "red".into();
    layer
}

#[test]
fn paint_by_zoom_and_feature_is_exact_between_stops_and_loads_nothing_anew() {
    let tiles = [[200.0, 240.0], [272.0, 240.0]];
    let squares = [("red", "blue"), ("lime", "black")].into_iter().zip(tiles);
    let squares: Vec<_> =
        squares.map(|((a, b), at)| square(at, 40.0, json!({ "a": a, "b": b }))).collect();
    let color = json!(["interpolate", ["linear"], ["zoom"], 14, ["get", "a"], 16, ["get", "b"]]);
    let mut style = style(&squares, json!([{ "type": "fill", "paint": { "fill-color": color } }]));
    style["sources"]["shapes"]["maxzoom"] = 14.into();
    validated(|device| {
        let mut map = Map::new(device, read(&style).unwrap(), ONE_TILE);
        for share in [0.0, 0.3, 0.75, 1.0] {
            let shot = map.shoot(at_zoom(14.0 + 2.0 * share));
            let [left, gone] = [1.0 - share, share].map(|part| (255.0 * part) as u8);
            let offset = (24.0 * 4f64.powf(share)) as u32;
            assert_near(shot.at(256 - offset, 256), [left, 0, gone, 255], 1);
            assert_near(shot.at(256 + offset, 256), [0, left, 0, 255], 1);
        }
        assert_eq!(map.stats().tiles.loaded, 1);
    });
}

#[test]
fn a_road_and_its_casing_share_one_mesh_though_their_paint_differs_by_feature() {
    let wavy: Vec<_> =
        (0..400).map(|x| [56.0 + f64::from(x), 100.0 + f64::from(x % 2) * 9.0]).collect();
    let roads = [line(&wavy, json!({ "w": 2 })), line(&ACROSS, json!({ "w": 10 }))];
    let layer = |color, more| json!({ "type": "line", "paint": { "line-color": color, "line-width": ["+", ["get", "w"], more] } });
    let [(_, alone), (shot, both)] =
        [json!([layer("red", 0)]), json!([layer("blue", 8), layer("red", 0)])].map(|layers| {
            validated(|device| {
                let mut map = Map::new(device, read(&style(&roads, layers)).unwrap(), ONE_TILE);
                (map.shoot(above(HOME)), map.stats().uploaded_bytes)
            })
        });
    assert_eq!([260, 263, 266].map(|y| shot.at(256, y)), [RED, BLUE, WHITE]);
    assert!(both < alone + 200, "{both} {alone}");
}

#[test]
fn filters_and_keywords_follow_the_zoom_on_enlarged_tiles() {
    let short = [[246.0, 256.0], [266.0, 256.0]];
    let mut layer = red_line(
        json!({ "line-width": 20 }),
        json!({ "line-cap": ["step", ["zoom"], "butt", 17, "square"] }),
    );
    layer["filter"] = json!([">=", ["zoom"], ["get", "from"]]);
    let mut style = style(&[line(&short, json!({ "from": 15 }))], json!([layer]));
    style["sources"]["shapes"]["maxzoom"] = 14.into();
    validated(|device| {
        let mut map = Map::new(device, read(&style).unwrap(), ONE_TILE);
        for (zoom, length) in [(14.9, 0.0), (15.0, 40.0), (16.0, 80.0), (17.0, 180.0)] {
            let (_, area) = map.shoot(at_zoom(zoom)).red_spot();
            assert!((area - 20.0 * length).abs() <= 0.015 * area, "{area} at {zoom}");
        }
    });
}

#[test]
fn translucent_features_stack_in_the_order_of_their_keys_unless_the_layer_fades_as_one() {
    let squares = [
        square([100.0; 2], 200.0, json!({ "color": "red", "key": 2 })),
        square([200.0; 2], 200.0, json!({ "color": "blue", "key": 1 })),
    ];
    let overlap = |paint: Json, layout: Json| {
        draw(&style(&squares, json!([{ "type": "fill", "paint": paint, "layout": layout }])))
            .at(250, 250)
    };
    let (colored, sorted) =
        (json!({ "fill-color": ["get", "color"] }), json!({ "fill-sort-key": ["get", "key"] }));
    assert_eq!([overlap(colored.clone(), json!({})), overlap(colored, sorted)], [BLUE, RED]);
    assert_near(overlap(json!({ "fill-opacity": 0.5 }), json!({})), [64, 64, 64, 255], 1);
    assert_near(overlap(json!({ "fill-layer-opacity": 0.5 }), json!({})), [128, 128, 128, 255], 1);
}

#[test]
fn a_translucent_line_blends_once_at_its_corners_and_twice_where_it_crosses_itself() {
    let knot = [[100.0, 200.0], [300.0, 200.0], [300.0, 100.0], [200.0, 100.0], [200.0, 300.0]];
    for join in ["miter", "bevel", "round"] {
        let layer = red_line(
            json!({ "line-width": 30, "line-opacity": 0.5 }),
            json!({ "line-join": join }),
        );
        let shot = draw(&style(&[line(&knot, json!({}))], json!([layer])));
        let twice: Vec<_> = shot.each().filter(|(_, pixel)| pixel[1] < 120).collect();
        assert!(twice.iter().all(|(at, _)| (*at - 200.0).abs().max_element() < 16.0), "{join}");
        assert!(twice.len() >= 900, "{join}");
        assert_eq!(shot.at(313, 213)[1] < 200, join == "miter");
        assert_eq!(shot.at(309, 209)[1] < 200, join != "bevel");
    }
}

#[test]
fn a_line_takes_its_gap_offset_blur_and_translation() {
    let with =
        |paint| draw(&style(&[line(&ACROSS, json!({}))], json!([red_line(paint, json!({}))])));
    let gap = with(json!({ "line-width": 6, "line-gap-width": 20 }));
    assert_eq!([256, 264, 269, 273].map(|y| gap.at(256, y)), [WHITE, WHITE, RED, WHITE]);
    // The line runs east, so its right is the south.
    let (center, area) =
        with(json!({ "line-width": 6, "line-offset": 30, "line-translate": [10, 5] })).red_spot();
    assert!(center.distance(DVec2::new(266.0, 291.0)) < 0.1 && (area - 2400.0).abs() < 5.0);
    let blurred = with(json!({ "line-width": 40, "line-blur": 10 }));
    assert!((redness(&blurred, 256, 200..320) - 30.0).abs() < 0.1);
    assert_near(blurred.at(256, 270), [255, 116, 116, 255], 2);
}

#[test]
fn dashes_are_in_widths_by_feature_and_take_round_caps() {
    let dashed = |dash: Json, cap| {
        let layer = red_line(
            json!({ "line-width": 20, "line-dasharray": dash }),
            json!({ "line-cap": cap }),
        );
        draw(&style(&[line(&ACROSS, json!({ "kind": "path" }))], json!([layer])))
    };
    let by_kind =
        json!(["match", ["get", "kind"], "path", ["literal", [1, 3]], ["literal", [1, 0]]]);
    let square = dashed(by_kind, "butt");
    assert_eq!([57, 75, 77, 135, 137].map(|x| square.at(x, 256)), [RED, RED, WHITE, WHITE, RED]);
    assert_eq!(square.differences(&dashed(json!([1, 3]), "butt"), 1), 0);
    let dots = dashed(json!([0, 4]), "round");
    let area: f64 = (100..170).map(|x| redness(&dots, x, 230..280)).sum();
    assert!((area / (100.0 * std::f64::consts::PI) - 1.0).abs() < 0.05, "{area}");
}

#[test]
fn a_gradient_runs_along_the_whole_line_across_tiles() {
    let color = json!(["interpolate", ["linear"], ["line-progress"], 0, "red", 1, "blue"]);
    let layer = json!({ "type": "line", "paint": { "line-width": 10, "line-gradient": color } });
    let shot =
        draw(&style(&[line(&[[-512.0, 256.0], [1536.0, 256.0]], json!({}))], json!([layer])));
    assert_near(shot.at(0, 256), [191, 0, 64, 255], 1);
    assert_near(shot.at(511, 256), [128, 0, 127, 255], 1);
}

/// A sheet with one image, `halves`: a square of 8 logical pixels in two colours.
fn write_sheet(stem: &std::path::Path, ratio: u32, [left, right]: [[u8; 4]; 2]) {
    let stem = format!("{}{}", stem.display(), if ratio == 2 { "@2x" } else { "" });
    let side = 8 * ratio;
    let pixel = |x, _| {
        Rgba(if x < 3 {
            GREEN
        } else if x < 3 + side / 2 {
            left
        } else {
            right
        })
    };
    RgbaImage::from_fn(3 + side, side, pixel).save(format!("{stem}.png")).unwrap();
    let entry = json!({ "x": 3, "y": 0, "width": side, "height": side, "pixelRatio": ratio });
    std::fs::write(format!("{stem}.json"), json!({ "halves": entry }).to_string()).unwrap();
}

#[test]
fn patterns_come_from_the_sheet_for_the_pixel_ratio_and_repeat_without_a_seam() {
    let folder = tempfile::tempdir().unwrap();
    let [main, more] = ["main", "more"].map(|name| folder.path().join(name));
    write_sheet(&main, 1, [RED, BLUE]);
    write_sheet(&main, 2, [BLUE, RED]);
    write_sheet(&more, 1, [BLACK, RED]);
    let named = |top, name| square([64.0, top], 64.0, json!({ "image": name }));
    let shapes = [
        named(64.0, "halves"),
        named(160.0, "more:halves"),
        named(256.0, "missing"),
        line(&[[64.0, 400.0], [400.0, 400.0]], json!({})),
    ];
    let mut style = style(
        &shapes,
        json!([
            { "type": "fill", "paint": { "fill-pattern": ["get", "image"] } },
            { "type": "line", "filter": ["!has", "image"], "paint": { "line-pattern": "halves", "line-width": 32 } },
        ]),
    );
    style["sprite"] = json!([{ "id": "default", "url": main }, { "id": "more", "url": more }]);
    for (ratio, halves) in [(1, [RED, BLUE]), (2, [BLUE, RED])] {
        let shot = shoot(
            read(&style).unwrap(),
            Viewport { pixel_ratio: ratio.into(), ..ONE_TILE },
            above(HOME),
        );
        let row = |xs: [u32; 2], y: u32| xs.map(|x| shot.at(x * ratio, y * ratio));
        assert_eq!([row([82, 86], 100), row([72, 88], 400)], [halves; 2]);
        assert_eq!([row([82, 86], 200), row([82, 86], 300)], [[BLACK, RED], [WHITE; 2]]);
        assert!(
            shot.pixels.iter().all(|pixel| pixel[1] <= pixel[0].max(pixel[2])),
            "the sheet's green bleeds in"
        );
    }
}

#[test]
fn circles_have_their_radius_and_rim_and_lie_flat_only_if_asked() {
    let circle = |paint: Json| {
        style(
            &[point([256.0; 2], json!({ "r": 30 }))],
            json!([{ "type": "circle", "paint": paint }]),
        )
    };
    let rimmed = draw(&circle(
        json!({ "circle-radius": ["get", "r"], "circle-color": "red", "circle-stroke-width": 10, "circle-stroke-color": "blue" }),
    ));
    assert_eq!([284, 290, 297].map(|x| rimmed.at(x, 256)), [RED, BLUE, WHITE]);
    for (alignment, share) in [("viewport", 1.0), ("map", 0.5)] {
        let style = circle(
            json!({ "circle-radius": 30.5, "circle-color": "red", "circle-pitch-alignment": alignment }),
        );
        let (_, area) =
            shoot(read(&style).unwrap(), ONE_TILE, Camera { pitch: 60.0, ..above(HOME) })
                .red_spot();
        assert!((area / (900.0 * std::f64::consts::PI) - share).abs() < 0.01, "{area}");
    }
}

#[test]
fn on_terrain_a_circle_stands_on_the_ground_and_a_ridge_hides_it() {
    let heights = hills::elevation(TERRARIUM_PNG, hills::hill_m);
    let camera = Camera { pitch: 75.0, zoom: 13.0, ..above(HOME) };
    let spot = |px: [f64; 2]| {
        let layer =
            json!({ "type": "circle", "paint": { "circle-color": "red", "circle-radius": 8 } });
        let mut style = style(&[point(px, json!({}))], json!([layer]));
        style["sources"]["height"] = json!({ "type": "raster-dem", "tiles": [heights.url()], "maxzoom": 12, "encoding": "terrarium" });
        style["terrain"] = json!({ "source": "height" });
        shoot(read(&style).unwrap(), hills::VIEWPORT, camera).red_spot()
    };
    let near = within(HOME, 0.7, 0.8);
    let expected = hills::expected_px(&camera, hills::VIEWPORT, near, hills::hill_m(near) - 1600.0);
    let (center, area) = spot([0.7 * 512.0, 0.8 * 512.0]);
    assert!(center.distance(expected) < 1.0 && area > 170.0, "{center} {expected} {area}");
    assert_eq!(spot([256.0, -200.0]).1, 0.0);
}

#[test]
fn extrusions_grow_with_the_zoom_under_the_styles_light_and_later_layers_cover_them() {
    let height = json!(["interpolate", ["linear"], ["zoom"], 13, 0, 15, ["get", "h"]]);
    let tower = json!({ "type": "fill-extrusion", "paint": { "fill-extrusion-color": "#800000", "fill-extrusion-height": height } });
    let block = [square([246.0; 2], 20.0, json!({ "h": 600 }))];
    let mut lit = style(&block, json!([tower]));
    lit["light"] = json!({ "position": [1, 0, 0], "intensity": 0.25 });
    let camera = Camera { pitch: 60.0, ..above(HOME) };
    let shot = shoot(read(&lit).unwrap(), ONE_TILE, camera);
    let roof = hills::expected_px(&camera, ONE_TILE, within(HOME, 0.5, 0.5), 300.0);
    // The roof gets 1.25 less the colour's luma, and a wall in the shade 0.75.
    assert_near(shot.at_point(roof), [155, 9, 9, 255], 1);
    assert_near(shot.at_point(roof + DVec2::Y * 10.0), [101, 6, 6, 255], 2);
    assert_eq!(shot.at_point(roof - DVec2::Y * 8.0), WHITE);

    let veil = json!({ "type": "background", "paint": { "background-color": "blue" } });
    assert_eq!(draw(&style(&block, json!([tower, veil]))).at(256, 256), BLUE);
    assert_ne!(draw(&style(&block, json!([veil, tower]))).at(256, 256), BLUE);
}

fn pictures(format: ImageFormat, tiles: &[(TileId, [u8; 3])]) -> Folder {
    Folder::of(tiles.iter().map(|&(tile, color)| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        RgbImage::from_pixel(256, 256, Rgb(color)).write_to(&mut bytes, format).unwrap();
        (tile, bytes.into_inner())
    }))
}

fn raster(folder: &Folder, paint: Json) -> Json {
    let mut style = style(&[], json!([{ "type": "raster", "source": "photo", "paint": paint }]));
    style["sources"]["photo"] =
        json!({ "type": "raster", "tiles": [folder.url()], "tileSize": 256 });
    style
}

#[test]
fn raster_tiles_of_each_format_show_at_their_own_size_and_are_retouched() {
    let tiles = [(HOME, [0, 255, 0]), (HOME.children()[0], [200, 100, 0])];
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let shot = draw(&raster(&pictures(format, &tiles), json!({})));
        assert_near(shot.at(255, 255), [200, 100, 0, 255], 2);
        assert_near(shot.at(256, 256), GREEN, 2);
    }
    let folder = pictures(ImageFormat::Png, &tiles);
    for (paint, expected) in [
        (json!({ "raster-opacity": 0.5 }), [228, 178, 128, 255]),
        (json!({ "raster-saturation": -1 }), [100, 100, 100, 255]),
        (json!({ "raster-hue-rotate": 120 }), [0, 200, 100, 255]),
        (json!({ "raster-contrast": -0.5 }), [164, 114, 64, 255]),
        (json!({ "raster-brightness-min": 1, "raster-brightness-max": 0 }), [55, 155, 255, 255]),
    ] {
        assert_near(draw(&raster(&folder, paint)).at(100, 100), expected, 1);
    }
}

#[test]
fn a_translucent_picture_never_blends_twice_where_its_parent_stands_in() {
    let folder = pictures(ImageFormat::Png, &[(HOME, [0; 3]), (HOME.children()[0], [0; 3])]);
    let shot = draw(&raster(&folder, json!({ "raster-opacity": 0.5 })));
    assert_near(shot.at(0, 0), [128, 128, 128, 255], 1);
    assert_eq!(shot.count(shot.at(0, 0)), 512 * 512);
}

#[test]
fn a_hillshade_has_no_seams_and_its_light_keeps_its_anchor() {
    let heights =
        hills::elevation(TERRARIUM_PNG, hills::plane_m(DVec2::X * (-0.9f64).exp2() / 10.0));
    // Level 12 steepens slopes by 2 to the power of 0.9, so this one is shaded as 45 degrees.
    let steep = hills::elevation(TERRARIUM_PNG, hills::plane_m(DVec2::X * (-0.9f64).exp2()));
    let shaded = |folder: &Folder, paint: Json, camera| {
        let mut style =
            style(&[], json!([{ "type": "hillshade", "source": "height", "paint": paint }]));
        style["sources"]["height"] = json!({ "type": "raster-dem", "tiles": [folder.url()], "maxzoom": 12, "encoding": "terrarium" });
        shoot(read(&style).unwrap(), ONE_TILE, camera)
    };
    // The corner of `HOME` is that of four elevation tiles.
    let corner = Camera {
        center: hairpin::LonLat::from_world(within(HOME, 0.0, 0.0)),
        zoom: 16.0,
        ..Camera::default()
    };
    let even = shaded(&heights, json!({}), corner);
    assert!(even.at(0, 0) != WHITE && even.pixels.iter().all(|&pixel| pixel == even.at(0, 0)));

    let basic = |anchor| {
        json!({
            "hillshade-method": "basic", "hillshade-illumination-direction": 270,
            "hillshade-illumination-anchor": anchor, "hillshade-highlight-color": "red", "hillshade-shadow-color": "blue",
        })
    };
    let turned = Camera { bearing: 180.0, ..above(HOME) };
    assert_near(shaded(&steep, basic("map"), turned).at(256, 256), RED, 3);
    assert_near(shaded(&steep, basic("viewport"), turned).at(256, 256), BLUE, 8);
}

#[test]
fn a_sky_has_the_styles_colours() {
    let mut style = style(&[], json!([]));
    let overhead = json!(["step", ["zoom"], "black", 10, "blue"]);
    style["sky"] = json!({ "sky-color": overhead, "horizon-color": "red", "fog-color": "red", "sky-horizon-blend": 0.2 });
    let shot = shoot(read(&style).unwrap(), ONE_TILE, Camera { pitch: 85.0, ..above(HOME) });
    assert_eq!([shot.at(256, 0), shot.at(256, 511)], [BLUE, WHITE]);
    let horizon = (180..200).map(|y| shot.at(256, y)).min_by_key(|pixel| pixel[1].max(pixel[2]));
    assert_near(horizon.unwrap(), RED, 12);
}
