//! Labels from frame to frame: they fade, and they neither overlap nor blink.

use std::time::Duration;

use hairpin::{Camera, LonLat, PlacedLabel, Scene, Shape, Viewport};
use serde_json::json;

use crate::labels::{named, names};
use crate::support::data;
use crate::support::gpu::{Map, Shot, validated};
use crate::support::style::{read, style};
use crate::support::world::{HOME, ONE_TILE, above};

/// Frame `step` of 60 a second, with all its tiles but nothing else settled.
fn step(map: &mut Map, step: u32, camera: Camera) -> Shot {
    let engine = map.host.engine();
    engine.set_camera(map.view, camera).unwrap();
    engine.set_time(Duration::from_secs(step.into()) / 60);
    while !engine.update(map.view).unwrap() {
        std::thread::sleep(Duration::from_millis(1));
    }
    map.shoot_now(camera)
}

#[test]
fn a_label_fades_on_the_hosts_clock_and_rests_before_it_comes_back() {
    let scene = read(&style(&[named([256.0; 2], "Fade")], json!([names(json!({}))]))).unwrap();
    validated(|device| {
        let mut map = Map::new(device, scene, ONE_TILE);
        let whole = step(&mut map, 0, above(HOME)).red_spot().1;
        let mut at = |frame: u32, boxes: &[[f32; 4]]| {
            map.host.engine().keep_clear(map.view, boxes).unwrap();
            let shot = step(&mut map, frame, above(HOME));
            ((shot.red_spot().1 / whole * 10.0).round() as u8, shot.report.is_complete)
        };
        assert_eq!(at(1, &[]), (10, true));
        assert_eq!(at(10, &[[0.0, 0.0, 512.0, 512.0]]), (5, false));
        // The room is free again at once, and the label stays away all the same.
        assert_eq!(
            [at(19, &[]), at(90, &[]), at(99, &[]), at(110, &[])],
            [(0, false), (0, false), (5, false), (10, true)]
        );
    });
}

#[test]
fn labels_of_deeper_zooms_are_added_to_the_tiles_that_are_there() {
    let from = |zoom: u8| {
        let mut layer = names(json!({ "text-allow-overlap": true, "text-rotate": zoom }));
        layer["minzoom"] = zoom.into();
        layer
    };
    let layers = json!([from(0), from(HOME.z + 1), from(HOME.z + 2)]);
    let mut style = style(&[named([257.0; 2], "Near")], layers);
    style["sources"]["shapes"]["maxzoom"] = HOME.z.into();
    let closer = |levels: f64| Camera { zoom: above(HOME).zoom + levels, ..above(HOME) };
    validated(|device| {
        let mut map = Map::new(device, read(&style).unwrap(), ONE_TILE);
        let seen = [0.5, 1.0, 2.5, 0.5].map(|levels| {
            map.shoot(closer(levels));
            let stats = map.host.engine().stats();
            (map.labels().len(), stats.tiles.loaded, stats.cache_bytes)
        });
        assert_eq!(
            seen.map(|(labels, tiles, _)| (labels, tiles)),
            [(1, 1), (2, 1), (3, 1), (1, 1)]
        );
        let [far, middle, near, back] = seen.map(|(.., bytes)| bytes);
        assert!(far < middle && middle < near && near == back, "{seen:?}");
    });
}

/// Whether `b` shows what `a` does: its words nearby or, if it has none, its sprite.
fn is_same(a: &PlacedLabel, b: &PlacedLabel, zoom: f64) -> bool {
    let px = a.position.to_world().distance(b.position.to_world()) * 512.0 * zoom.exp2();
    a.renderer == b.renderer
        && if a.text.is_empty() { px < 1.0 } else { a.text == b.text && px < 30.0 }
}

/// Plays a scene's labels along cameras. Returns how many went off, and the fewest that were on.
fn play(name: &str, cameras: impl Iterator<Item = Camera>) -> (usize, usize) {
    let mut scene = Scene::load(data::path(&format!("scenes/{name}.json"))).unwrap();
    scene.fonts.system = false;
    scene.renderers.retain(|renderer| match &renderer.shape {
        Shape::Label(label) => {
            ![&label.text_ink, &label.icon_ink].iter().any(|ink| ink.may_overlap || ink.is_ignored)
        }
        _ => false,
    });
    validated(|device| {
        let mut map = Map::new(device, scene, Viewport::new(960, 400));
        let (mut before, mut gone, mut fewest) =
            (Vec::<PlacedLabel>::new(), Vec::new(), usize::MAX);
        for (frame, camera) in (0..).zip(cameras) {
            step(&mut map, frame, camera);
            let (now, same) = (map.labels(), |a: &_, b: &_| is_same(a, b, camera.zoom));
            for (index, label) in now.iter().enumerate() {
                let is_back = |(then, old): &(u32, _)| frame <= then + 60 && same(old, label);
                let is_new = !before.iter().any(|old| same(label, old));
                assert!(
                    !(is_new && gone.iter().any(is_back)),
                    "{name}: {label:?} blinks at {frame}"
                );
                let meet = |a: &[f32; 4], b: &[f32; 4]| {
                    (0..2).all(|axis| a[axis] < b[axis + 2] && b[axis] < a[axis + 2])
                };
                for other in &now[..index] {
                    let overlaps =
                        label.boxes.iter().any(|a| other.boxes.iter().any(|b| meet(a, b)));
                    assert!(!overlaps, "{name}: {label:?} overlaps {other:?} at {frame}");
                }
            }
            gone.extend(
                before
                    .into_iter()
                    .filter(|old| !now.iter().any(|label| same(old, label)))
                    .map(|old| (frame, old)),
            );
            (fewest, before) = (fewest.min(now.len()), now);
        }
        (gone.len(), fewest)
    })
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn along_each_path_no_two_labels_overlap_and_none_blinks() {
    for (scene, path) in [
        ("paris", "paris"),
        ("san-francisco", "san-francisco"),
        ("perth", "perth"),
        ("chamonix-flat", "chamonix"),
        ("chamonix-terrain", "chamonix"),
    ] {
        let cameras = data::cameras(path).into_iter();
        let (gone, fewest) = play(scene, cameras.clone().chain(cameras.rev()));
        assert!(gone > 3 && fewest > 3, "{scene}: {gone} {fewest}");
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_zoom_that_wobbles_between_two_levels_leaves_the_labels_on() {
    let wobble = |frame: u32| Camera {
        center: LonLat::new(-122.415, 37.779),
        zoom: 14.0 + 0.01 * (f64::from(frame) / 4.0).cos(),
        ..Camera::default()
    };
    let (gone, fewest) = play("san-francisco", (0..150).map(wobble));
    assert!(fewest > 20 && gone < fewest / 3, "{gone} {fewest}");
}
