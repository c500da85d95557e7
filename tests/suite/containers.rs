//! Archives, folders and compressions all lead to the same picture.

use std::io::Write;

use hairpin::geo::TileId;
use hairpin::source::{Compression, TileSource};
use hairpin::stage::DecodeStage;
use hairpin::{Camera, Encoding, Engine, LonLat, Scene, Settings, Viewport};
use pmtiles::{PmTilesWriter, TileCoord, TileType};

use crate::support::data;
use crate::support::gpu::{Map, validated};
use crate::support::world::{self, Folder};

const VIEWPORT: Viewport = Viewport::new(400, 300);

pub fn write_mbtiles(path: &std::path::Path, tiles: &[(TileId, Vec<u8>)]) {
    let archive = rusqlite::Connection::open(path).unwrap();
    archive
        .execute_batch("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        .unwrap();
    for (TileId { z, x, y }, bytes) in tiles {
        archive
            .execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", (z, x, (1 << z) - 1 - y, bytes))
            .unwrap();
    }
}

fn assert_same_pictures(urls: &[String], camera: Camera) {
    validated(|device| {
        let mut shots = urls
            .iter()
            .map(|url| Map::new(device, data::street_scene(url), VIEWPORT).shoot(camera));
        let first = shots.next().unwrap();
        assert!(first.count(first.at(0, 0)) < first.pixels.len() * 9 / 10, "the picture is blank");
        for (shot, url) in shots.zip(&urls[1..]) {
            assert_eq!(shot.differences(&first, 0), 0, "{url}");
        }
    });
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_town_looks_the_same_from_every_container_and_compression() {
    let mut urls = vec![
        data::path("areas/chamonix.omt.pmtiles"),
        data::path("samples/chamonix-valley.leafdirs.pmtiles"),
    ];
    let (scratch, mut folders) = (tempfile::tempdir().unwrap(), Vec::new());
    for compression in ["none", "brotli", "zstd"] {
        let name = format!("samples/chamonix-town.{compression}.pmtiles");
        let (tiles, mbtiles) =
            (data::tiles(&name), scratch.path().join(format!("{compression}.mbtiles")));
        write_mbtiles(&mbtiles, &tiles);
        let folder = Folder::of(tiles);
        urls.extend([data::path(&name), mbtiles.display().to_string(), folder.url()]);
        folders.push(folder);
    }
    let camera =
        Camera { center: LonLat::new(6.87, 45.9228), zoom: 15.5, pitch: 20.0, bearing: 10.0 };
    assert_same_pictures(&urls, camera);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_rows_of_a_real_mbtiles_archive_count_from_the_south() {
    let url = data::path("samples/omt-world-z0-1.mbtiles");
    let archive =
        rusqlite::Connection::open_with_flags(&url, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)
            .unwrap();
    let query =
        "SELECT tile_data FROM tiles WHERE zoom_level = ?1 AND tile_column = ?1 AND tile_row = ?1";
    let stored = |index: u8| archive.query_row(query, [index], |row| row.get(0)).unwrap();
    // Its one tile of level 1 is in row 1, and shows Europe and Asia.
    let folder = Folder::of([(TileId::new(0, 0, 0), stored(0)), (TileId::new(1, 1, 0), stored(1))]);
    let urls = [folder.url(), url];
    assert_same_pictures(
        &urls,
        Camera { center: LonLat::new(5.0, 10.0), zoom: 1.2, ..Camera::default() },
    );
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_other_samples_can_be_read() {
    let mut stage = DecodeStage::default();
    for (_, bytes) in data::tiles("samples/bad-schandau-z10-11.pmtiles") {
        let elevation = stage.elevation(&bytes, None, Encoding::Terrarium).unwrap().unwrap();
        // The Elbe valley, between about 110 and 730 m.
        assert!(
            elevation.size == 512 && elevation.heights_m.iter().all(|h| (90.0..800.0).contains(h))
        );
    }
    let brotli = TileSource::open_url(&data::path("samples/single-tile-brotli.pmtiles")).unwrap();
    let stored = brotli.fetch_blocking(TileId::new(0, 0, 0)).unwrap().unwrap();
    assert!(Compression::Brotli.inflate(&stored, &mut Vec::new()).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn archives_of_other_writers_give_back_each_tile() {
    // Enough tiles, at uneven sizes, that the directory needs leaves. The others are absent.
    let mut random = fastrand::Rng::with_seed(4);
    let mut tiles: Vec<_> = (0..256 * 256)
        .filter(|_| random.bool())
        .map(|i| TileId::new(8, i % 256, i / 256))
        .collect();
    tiles.sort_by_key(|tile| tile.hilbert_index());
    let content = |tile: TileId| tile.to_string().repeat(tile.x as usize % 13 + 1).into_bytes();
    let tiles: Vec<_> = tiles.into_iter().map(|tile| (tile, content(tile))).collect();

    let scratch = tempfile::tempdir().unwrap();
    let (pmtiles, mbtiles) = (scratch.path().join("a.pmtiles"), scratch.path().join("a.MBTiles"));
    let mut writer = PmTilesWriter::new(TileType::Mvt)
        .tile_compression(pmtiles::Compression::None)
        .create(std::fs::File::create(&pmtiles).unwrap())
        .unwrap();
    for (tile, bytes) in &tiles {
        writer.add_tile(TileCoord::new(tile.z, tile.x, tile.y).unwrap(), bytes).unwrap();
    }
    writer.finalize().unwrap();
    assert_ne!(std::fs::read(&pmtiles).unwrap()[48..56], [0; 8], "there are no leaves");
    write_mbtiles(&mbtiles, &tiles[..200]);

    for (path, tiles) in [(pmtiles, &tiles[..]), (mbtiles, &tiles[..200])] {
        let source = TileSource::open_url(path.to_str().unwrap()).unwrap();
        for (tile, bytes) in tiles {
            assert_eq!(source.fetch_blocking(*tile).unwrap().as_ref(), Some(bytes));
        }
        let is_listed = |tile: &TileId| tiles.iter().any(|(listed, _)| listed == tile);
        for tile in (0..20).map(|x| TileId::new(8, x, 3)).filter(|tile| !is_listed(tile)) {
            assert_eq!(source.fetch_blocking(tile).unwrap(), None);
        }
    }
}

#[test]
fn a_folder_may_mix_compressions() {
    let plain = world::filled_tile("red");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&plain).unwrap();
    let stored =
        [gzip.finish().unwrap(), zstd::encode_all(&plain[..], 3).unwrap(), plain.clone(), plain];
    let folder = Folder::of(world::HOME.children().into_iter().zip(stored));
    let camera = Camera { zoom: 15.0, ..world::above(world::HOME) };
    let shot = crate::support::gpu::shoot(folder.scene(), VIEWPORT, camera);
    assert_eq!(shot.count(crate::support::gpu::RED), shot.pixels.len());
}

#[test]
fn a_source_that_cannot_be_opened_is_named_with_its_cause() {
    let scratch = tempfile::tempdir().unwrap();
    let file = |name: &str, bytes: &[u8]| {
        std::fs::write(scratch.path().join(name), bytes).unwrap();
        scratch.path().join(name).display().to_string()
    };
    let mut archive = std::io::Cursor::new(Vec::new());
    let mut writer = PmTilesWriter::new(TileType::Png).create(&mut archive).unwrap();
    writer.add_tile(TileCoord::new(0, 0, 0).unwrap(), &[7; 100]).unwrap();
    writer.finalize().unwrap();
    let archive = archive.into_inner();
    let endless = file("endless.mbtiles", b"");
    let view = "CREATE VIEW tiles AS WITH RECURSIVE n(i) AS (SELECT 99 UNION ALL SELECT i FROM n) \
                SELECT i AS zoom_level FROM n";
    rusqlite::Connection::open(&endless).unwrap().execute(view, []).unwrap();
    for (url, cause) in [
        (endless, "more than 100 million steps"),
        (format!("{}/none.pmtiles", scratch.path().display()), "No such file"),
        (format!("{}/none.mbtiles", scratch.path().display()), "No such file"),
        (format!("{}/{{z}}/{{x}}/{{y}}.mvt", scratch.path().display()), "no tiles here"),
        (file("text.pmtiles", b"hello"), "not a PMTiles archive"),
        (file("text.mbtiles", &[b'x'; 4096]), "not a readable MBTiles archive"),
        (file("cut.pmtiles", &archive[..archive.len() - 10]), "cut off"),
        (file("images.pmtiles", &archive), "holds images"),
        (file("tiles.zip", b""), "a source must be"),
    ] {
        let scene: Scene = data::street_scene(&url);
        let error =
            Engine::new(scene, Settings::default()).unwrap().opening_camera(VIEWPORT).unwrap_err();
        assert!(
            error.to_string().starts_with(&url) && error.to_string().contains(cause),
            "{error}"
        );
    }
}
