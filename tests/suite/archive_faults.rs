//! Local archives that are missing, replaced or removed while a map shows them.

use std::fs;
use std::sync::mpsc::channel;
use std::time::Duration;

use hairpin::{Color, Engine, Error, Renderer, Settings, Source, TileId, Viewport};

use crate::containers::write_mbtiles;
use crate::fonts::warnings;
use crate::support::gpu::{BLUE, Map, RED, WHITE, validated};
use crate::support::online::{archive, eventually, red_and_blue};
use crate::support::world::{HOME, above, boxes, filled_tile};

const VIEWPORT: Viewport = Viewport::new(64, 64);

fn east(tiles: i32) -> TileId {
    HOME.neighbour(tiles, 0).unwrap()
}

/// A row of tiles of one colour. They are too large to lie in what is read on opening, and
/// elsewhere in the file for each colour.
fn edition(extension: &str, layer: &str) -> Vec<u8> {
    let padding = |index: i32| filled_tile(&"x".repeat(5000 * layer.len() + index as usize));
    let tiles = (0..9).map(|index| (east(index), [padding(index), filled_tile(layer)].concat()));
    if extension == "pmtiles" {
        return archive(tiles);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    write_mbtiles(file.path(), &Vec::from_iter(tiles));
    fs::read(file.path()).unwrap()
}

#[test]
fn a_replaced_archive_is_opened_again_and_never_read_with_the_old_directory() {
    let folder = tempfile::tempdir().unwrap();
    validated(|device| {
        for extension in ["pmtiles", "mbtiles"] {
            let [path, beside] =
                ["a", "b"].map(|it| folder.path().join(it).with_extension(extension));
            fs::write(&path, edition(extension, "red")).unwrap();
            let mut map = Map::new(device, red_and_blue(Source::vector(&path)), VIEWPORT);
            assert_eq!(map.shoot(above(east(4))).at(32, 32), RED);

            fs::write(&path, edition(extension, "blue")).unwrap();
            assert_eq!([7, 4].map(|index| map.shoot(above(east(index))).at(32, 32)), [BLUE; 2]);

            // A map that has all its tiles notices too, and asks for frames.
            fs::write(&beside, edition(extension, "red")).unwrap();
            fs::rename(&beside, &path).unwrap();
            let mut shown = map.shoot_now(above(east(4))).at(32, 32);
            eventually(|| {
                if map.host.engine().needs_frame(map.view).unwrap() {
                    shown = map.host.render_now(map.view).unwrap().pixels[32 * 64 + 32];
                }
                shown == RED
            });
            assert_eq!(map.stats().tiles.damaged, 0);
        }
    });
}

#[test]
fn without_its_archive_a_map_draws_the_rest_warns_once_and_recovers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("region.pmtiles");
    let corner = boxes(&[([224.0, 224.0, 240.0, 240.0], serde_json::json!({}))]);
    let rest = red_and_blue(Source::geojson(r#"{"type": "MultiPoint", "coordinates": []}"#))
        .source("corner", corner)
        .renderer(Renderer::area("corner", "").color(Color::hex(0x0000ff)));
    let warnings = warnings(|| {
        validated(|device| {
            let mut map = Map::new(device, rest.clone(), VIEWPORT);
            map.host.engine().set_scene(rest.source("tiles", Source::vector(&path))).unwrap();
            let is_out = |map: &mut Map| {
                map.host.engine().outage().is_some_and(|it| it.place.ends_with("region.pmtiles"))
            };
            eventually(|| map.shoot_now(above(HOME)).at(8, 8) == BLUE && is_out(&mut map));
            let without = map.shoot_now(above(HOME));
            assert!(without.at(32, 32) == WHITE && !without.report.is_complete);
            assert!(matches!(map.host.engine().load(map.view), Err(Error::Source(_))));

            let mend = |map: &mut Map, tile| {
                fs::write(&path, edition("pmtiles", "red")).unwrap();
                eventually(|| map.shoot_now(above(tile)).report.is_complete);
                assert!(map.shoot(above(tile)).at(32, 32) == RED && !is_out(map));
            };
            mend(&mut map, HOME);
            fs::remove_file(&path).unwrap();
            eventually(|| map.shoot_now(above(HOME)).at(32, 32) == RED && is_out(&mut map));
            mend(&mut map, east(5));
        })
    });
    let of_source = warnings.iter().filter(|line| line.contains("`tiles` cannot be opened"));
    assert_eq!(of_source.count(), 2, "{warnings:?}");
}

#[test]
fn dropping_an_engine_does_not_wait_for_a_read_that_hangs() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe.pmtiles");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let engine = Engine::new(red_and_blue(Source::vector(&pipe)), Settings::default()).unwrap();
    std::thread::sleep(Duration::from_millis(200));
    let (sender, dropped) = channel();
    std::thread::spawn(move || {
        drop(engine);
        sender.send(())
    });
    let outcome = dropped.recv_timeout(Duration::from_secs(60));
    // This lets the reader go.
    fs::File::options().read(true).write(true).open(&pipe).unwrap();
    outcome.unwrap();
}
