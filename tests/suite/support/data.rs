//! The real data that `HAIRPIN_TEST_DATA` points at. The benchmarks share this file.

use std::path::PathBuf;

use hairpin::geo::TileId;
use hairpin::source::TileSource;
use hairpin::{Camera, LonLat, Scene, SceneFile};

/// The path of a file or folder, which must exist.
pub fn path(name: &str) -> String {
    let root = std::env::var_os("HAIRPIN_TEST_DATA").expect("HAIRPIN_TEST_DATA is not set");
    let path = std::path::absolute(PathBuf::from(root).join(name)).unwrap();
    assert!(path.exists(), "{} is missing", path.display());
    path.to_str().unwrap().into()
}

/// One of the camera paths.
pub fn cameras(name: &str) -> Vec<Camera> {
    let text = std::fs::read(path(&format!("paths/{name}.json"))).unwrap();
    let camera = |step: &serde_json::Value| {
        let [lon, lat, zoom, pitch, bearing] =
            ["/center/0", "/center/1", "/zoom", "/pitch", "/bearing"]
                .map(|key| step.pointer(key).unwrap().as_f64().unwrap());
        Camera { center: LonLat::new(lon, lat), zoom, pitch, bearing }
    };
    serde_json::from_slice::<Vec<_>>(&text).unwrap().iter().map(camera).collect()
}

/// Every tile within an archive's bounds, as it is stored.
pub fn tiles(name: &str) -> Vec<(TileId, Vec<u8>)> {
    let source = TileSource::open_url(&path(name)).unwrap();
    let bounds = source.info.bounds.unwrap();
    let mut tiles = Vec::new();
    for z in source.info.min_zoom..=source.info.max_zoom {
        let [first, last] =
            [bounds.min, bounds.max - 1e-12].map(|corner| TileId::containing(corner, z));
        // An archive may hold a ring of tiles around its bounds.
        let around = |first: u32, last: u32| first.saturating_sub(1)..(last + 2).min(1 << z);
        for y in around(first.y, last.y) {
            for tile in around(first.x, last.x).map(|x| TileId::new(z, x, y)) {
                tiles.extend(source.fetch_blocking(tile).unwrap().map(|bytes| (tile, bytes)));
            }
        }
    }
    tiles
}

/// The areas, roads and building footprints of an OpenMapTiles source.
pub fn street_scene(url: &str) -> Scene {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/openmaptiles.toml");
    SceneFile::read(file)
        .unwrap()
        .with([format!("source.streets.url={url}").parse().unwrap()])
        .scene()
        .unwrap()
}
