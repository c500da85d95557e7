//! The outlines and numbers of tiles.

use glam::DVec2;
use hairpin::geo::TileId;
use hairpin::{Camera, LonLat};

use crate::support::gpu::{Map, WHITE, validated};
use crate::support::hills::{TERRARIUM_PNG, VIEWPORT, elevation, hill_m};
use crate::support::world::{Folder, HOME, above, filled_tile, within};

#[test]
fn borders_lie_on_the_edges_of_tiles_flat_and_on_terrain() {
    let around = (0..9).map(|i| TileId::new(HOME.z, HOME.x + i % 3 - 1, HOME.y + i / 3 - 1));
    let tiles = Folder::of(around.map(|tile| (tile, filled_tile("undrawn"))));
    let heights = elevation(TERRARIUM_PNG, hill_m);
    validated(|device| {
        let mut map = Map::new(device, heights.under(tiles.scene()), VIEWPORT);
        for pitch in [0.0, 25.0] {
            let center = LonLat::from_world(within(HOME, 0.3, 0.3));
            let camera = Camera { center, pitch, ..above(HOME) };
            map.edit(|scene| scene.tile_borders = false);
            assert_eq!(map.shoot(camera).count(WHITE), 640 * 480);
            map.edit(|scene| scene.tile_borders = true);
            let shot = map.shoot(camera);
            for (x, y, is_red) in [(0.0, 0.2, true), (0.4, 0.0, true), (0.03, 0.2, false)] {
                let position = LonLat::from_world(within(HOME, x, y));
                let px = map.host.engine().ground_to_screen(map.view, position).unwrap().unwrap();
                let pixel = shot.at_point(DVec2::from(px));
                assert_eq!(pixel[1] < 128, is_red, "{pixel:?} at {x}, {y} and a pitch of {pitch}");
            }
            assert!(map.labels().iter().any(|label| label.text == "14/8504/5832"));
        }
    });
}
