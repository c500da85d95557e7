//! What damage costs, and how often it is reported.

use hairpin::source::mvt::GeometryKind;
use hairpin::{Camera, Viewport};

use crate::fonts::warnings;
use crate::support::gpu::{BLUE, Map, RED, WHITE, validated};
use crate::support::online::*;
use crate::support::server::{Response, Server};
use crate::support::world::{self, Folder, HOME, above, filled_tile};

const VIEWPORT: Viewport = Viewport::new(64, 64);

#[test]
fn damage_is_counted_and_is_reported_once_however_often_its_tile_is_read() {
    let halves = [0, 2048].map(|left| [world::rectangle([left, 0], [left + 2048, 4096])]);
    let mut tile = world::vector_tile("red", GeometryKind::Rings, &[&halves[0], &halves[1]]);
    // The eastern half loses the command that closes it.
    *tile.last_mut().unwrap() = 0;
    let east = HOME.neighbour(1, 0).unwrap();
    let folder = Folder::of([
        (HOME, tile),
        (east, filled_tile("red")[..20].into()),
        (east.ancestor(13), filled_tile("blue")),
    ]);
    let log = warnings(|| {
        validated(|device| {
            let mut map = Map::new(device, folder.scene(), VIEWPORT);
            for reads in 1..=2 {
                let shot = map.shoot(above(HOME));
                assert_eq!([shot.at(10, 32), shot.at(54, 32)], [RED, WHITE]);
                assert_eq!(map.shoot(Camera { zoom: 16.0, ..above(east) }).at(32, 32), BLUE);
                let tiles = map.stats().tiles;
                assert_eq!((tiles.dropped_features, tiles.damaged), (reads, 1));
                // Every mesh has to be made again for a new device.
                map.host.engine().detach();
                map.host.engine().attach(device.lend(ash::vk::Format::R8G8B8A8_UNORM)).unwrap();
            }
        })
    });
    for warning in ["has damaged features", "is damaged and was skipped"] {
        assert_eq!(log.iter().filter(|line| line.contains(warning)).count(), 1, "{log:?}");
    }
}

#[test]
fn a_whole_reply_that_does_not_inflate_is_a_damaged_tile_and_no_outage() {
    let server = Server::new(|request| match tile_of(request) {
        HOME => Response::ok(*b"\x1f\x8b\x08\0").header("Content-Encoding", "gzip"),
        _ => red_under_blue(request),
    });
    validated(|device| {
        let (scene, settings) = (red_and_blue(tiles_of(&server)), settings(impatient(None)));
        let mut map = Map::with_settings(device, scene, VIEWPORT, settings);
        assert_eq!(map.shoot(above(HOME)).at(32, 32), BLUE);
        assert_eq!(map.stats().tiles.damaged, 1);
    });
}

#[test]
fn a_refused_tile_shows_its_parent_on_a_live_map_and_fails_a_call_that_blocks() {
    let server = Server::new(|request| match tile_of(request) {
        HOME => Response::status(403),
        _ => red_under_blue(request),
    });
    validated(|device| {
        let (scene, settings) = (red_and_blue(tiles_of(&server)), settings(impatient(None)));
        let mut map = Map::with_settings(device, scene, VIEWPORT, settings);
        eventually(|| map.shoot_now(above(HOME)).at(32, 32) == BLUE);
        let error = map.host.render(map.view).err().unwrap().to_string();
        assert!(error.contains("403 Forbidden") && map.stats().tiles.damaged == 0, "{error}");
    });
}
