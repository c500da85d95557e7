//! Which tiles load, in what order, what stands in for them, and what they may cost.

use hairpin::geo::TileId;
use hairpin::pipeline::{Event, Pipeline, SourceId, Supply, TileKey, Work};
use hairpin::source::TileSource;
use hairpin::source::mvt::GeometryKind::Rings;
use hairpin::{Camera, Engine, LonLat, Settings, Viewport};

use crate::support::gpu::{BLUE, Map, RED, WHITE, shoot, validated};
use crate::support::world::{self, Folder, HOME, above, filled_tile};

const VIEWPORT: Viewport = Viewport::new(256, 256);

/// Over the corner that the four children of `HOME` share, at their level.
fn among_children() -> Camera {
    Camera { zoom: 15.0, ..above(HOME) }
}

/// A row of tiles, each with `count` little squares.
fn row_of_tiles(length: u32, count: i32) -> Vec<(TileId, Vec<u8>)> {
    let corner = |i: i32| [i % 64 * 64, i / 64 * 64];
    let squares: Vec<_> =
        (0..count).map(|i| world::rectangle(corner(i), corner(i).map(|c| c + 40))).collect();
    let bytes = world::vector_tile("red", Rings, &[&squares]);
    (0..length).map(|i| (TileId { x: HOME.x + i, ..HOME }, bytes.clone())).collect()
}

#[test]
fn absent_empty_and_damaged_are_three_different_things() {
    let [sound, empty, damaged, _absent] = HOME.children();
    let folder = Folder::of([
        (HOME, filled_tile("blue")),
        (sound, filled_tile("red")),
        (empty, Vec::new()),
        (damaged, filled_tile("red")[..20].into()),
    ]);
    validated(|device| {
        let mut map = Map::new(device, folder.scene(), VIEWPORT);
        let shot = map.shoot(among_children());
        for (at, pixel) in shot.each() {
            let expected = [[RED, WHITE], [BLUE, BLUE]][at.y as usize / 128][at.x as usize / 128];
            assert_eq!(pixel, expected, "{at}");
        }
        let tiles = map.stats().tiles;
        assert_eq!([tiles.loaded, tiles.empty, tiles.damaged, tiles.absent], [2, 1, 1, 1]);
    });
}

#[test]
fn a_parent_or_children_stand_in_until_a_tile_is_ready() {
    let children = HOME.children().map(|child| (child, filled_tile("red")));
    let folder = Folder::of(children.into_iter().chain([(HOME, filled_tile("blue"))]));
    validated(|device| {
        for [(first, stand_in), (then, settled)] in [
            [(above(HOME), BLUE), (among_children(), RED)],
            [(among_children(), RED), (above(HOME), BLUE)],
        ] {
            let mut map = Map::new(device, folder.scene(), VIEWPORT);
            map.shoot(first);
            // This frame makes the requests, so it cannot have their tiles.
            let early = map.shoot_now(then);
            assert!(!early.report.is_complete);
            assert_eq!(early.count(stand_in), early.pixels.len());
            assert_eq!(map.shoot(then).count(settled), early.pixels.len());
        }
    });
}

#[test]
fn the_most_urgent_tile_goes_first_and_cancelled_ones_never_do() {
    let tiles = row_of_tiles(40, 1);
    let folder = Folder::of(tiles.clone());
    let supply = Supply::new(
        TileSource::open_url(&folder.url()).unwrap(),
        Work::Meshes(Default::default()),
        1,
    );
    let mut pipeline = Pipeline::start(1, usize::MAX).unwrap();
    let request = |&(tile, _): &(TileId, _)| {
        pipeline.request(TileKey { source: SourceId(0), tile }, &supply, 0.0)
    };
    let mut tickets: Vec<_> = tiles.iter().map(request).collect();
    tickets.truncate(30);
    tickets.iter().rev().zip(0u8..).for_each(|(ticket, rank)| ticket.set_priority(rank.into()));
    pipeline.flush();

    for finished in 0..30 {
        let Some(Event::Finished(key, ..)) = pipeline.wait() else { panic!("no tile") };
        let rank = (HOME.x + 29).checked_sub(key.tile.x).expect("a cancelled tile finished");
        // One worker has two tiles in flight, which may overtake each other.
        assert!(rank <= finished + 1, "rank {rank} finished as number {finished}");
    }
}

#[test]
fn a_view_that_goes_away_cancels_its_requests() {
    let folder = Folder::of(row_of_tiles(1, 1));
    let mut engine = Engine::new(folder.scene(), Settings::default()).unwrap();
    let camera = engine.opening_camera(VIEWPORT).unwrap();
    let [first, second] = [(); 2].map(|()| engine.add_view(VIEWPORT, camera).unwrap());
    assert!(!engine.update(first).unwrap());
    engine.remove_view(first).unwrap();
    assert_eq!(engine.stats().tiles.cancelled, 1);
    assert!(engine.update(first).is_err() && engine.update(second).is_ok());
}

#[test]
fn the_cache_and_the_gpu_stay_within_the_budget_along_a_drive() {
    let tiles = row_of_tiles(30, 4096);
    let folder = Folder::of(tiles.clone());
    let mut settings = Settings::default();
    settings.cache_bytes = 1 << 20;
    validated(|device| {
        let mut map = Map::with_settings(device, folder.scene(), VIEWPORT, settings);
        let first = map.shoot(above(HOME));
        let gpu_bytes = map.stats().gpu_bytes;
        for (tile, _) in tiles.iter().chain(&tiles[..1]) {
            assert_eq!(map.shoot(above(*tile)).differences(&first, 1), 0);
            assert!(
                map.stats().cache_bytes <= 1 << 20
                    && map.stats().gpu_bytes <= gpu_bytes + (2 << 20)
            );
        }
        assert!(map.stats().uploaded_bytes > 6 << 20 && map.stats().tiles.evicted > 20);
    });
}

#[test]
fn uploads_keep_to_their_budget_even_within_one_tile() {
    let folder = Folder::of(row_of_tiles(1, 4096));
    let mut settings = Settings::default();
    settings.upload_bytes_per_frame = 30_000;
    let whole = shoot(folder.scene(), VIEWPORT, above(HOME));
    validated(|device| {
        let mut map = Map::with_settings(device, folder.scene(), VIEWPORT, settings);
        let mut uploads = Vec::new();
        let last = loop {
            let shot = map.shoot_now(above(HOME));
            uploads.extend(Some(shot.report.uploaded_bytes).filter(|&bytes| bytes > 0));
            if shot.report.is_complete {
                break shot;
            }
            assert_eq!(shot.count(WHITE), shot.pixels.len(), "half a tile was drawn");
        };
        assert!(uploads.len() > 5 && uploads.iter().all(|&bytes| bytes <= 30_000), "{uploads:?}");
        assert_eq!(last.differences(&whole, 0), 0);
    });
}

#[test]
fn overzoom_to_22_loads_nothing_and_keeps_edges_in_place() {
    let right_half = world::rectangle([2048, -64], [4160, 4160]);
    let folder = Folder::of([(HOME, world::vector_tile("red", Rings, &[&[right_half]]))]);
    validated(|device| {
        let mut map = Map::new(device, folder.scene(), VIEWPORT);
        map.shoot(above(HOME));
        let before = map.stats();
        for zoom in 15..=22 {
            let shot = map.shoot(Camera { zoom: zoom.into(), ..above(HOME) });
            assert_eq!([shot.at(126, 40), shot.at(128, 40)], [WHITE, RED], "zoom {zoom}");
        }
        let after = map.stats();
        assert_eq!(
            (after.tiles, after.cache_bytes, after.gpu_bytes),
            (before.tiles, before.cache_bytes, before.gpu_bytes)
        );
    });
}

#[test]
fn the_world_wraps() {
    let folder = Folder::of([
        (TileId::new(3, 7, 3), filled_tile("red")),
        (TileId::new(3, 0, 3), filled_tile("blue")),
    ]);
    validated(|device| {
        let mut map = Map::new(device, folder.scene(), VIEWPORT);
        for lon in [180.0, -180.0, 900.0] {
            let shot = map.shoot(Camera {
                center: LonLat::new(lon, 20.0),
                zoom: 3.0,
                ..Camera::default()
            });
            assert_eq!([shot.at(127, 128), shot.at(128, 128)], [RED, BLUE], "{lon}");
        }
    });
}
