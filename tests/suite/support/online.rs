//! Maps and sources that read from a test's server. None uses the user's cache folder.

use std::path::Path;
use std::time::{Duration, Instant};

use hairpin::source::TileSource;
use hairpin::{Color, Network, NetworkSettings, Renderer, Scene, Settings, Source, TileId};
use pmtiles::{PmTilesWriter, TileCoord, TileType};

use super::server::{Request, Response, Server};
use super::world::{HOME, filled_tile, scene_of};

/// A network with no cache, and more patience than a busy machine needs.
pub fn network(change: impl FnOnce(&mut NetworkSettings)) -> Network {
    let mut settings = NetworkSettings::default();
    settings.cache_dir = None;
    (settings.timeout, settings.patience) = (Duration::from_secs(120), Duration::from_secs(120));
    change(&mut settings);
    Network::new(settings)
}

/// A network that gives up at the first failure.
pub fn impatient(cache_dir: Option<&Path>) -> Network {
    network(|it| (it.patience, it.cache_dir) = (Duration::ZERO, cache_dir.map(Into::into)))
}

pub fn settings(network: Network) -> Settings {
    let mut settings = Settings::default();
    settings.network = network;
    settings
}

/// The server's tiles, down to the level of `HOME`.
pub fn tiles_of(server: &Server) -> Source {
    Source::vector(server.url("{z}/{x}/{y}")).max_zoom(HOME.z)
}

pub fn open(server: &Server, network: &Network) -> TileSource {
    TileSource::open_blocking(&tiles_of(server), network).unwrap()
}

/// The tile that a path ends with.
pub fn tile_of(request: &Request) -> TileId {
    let mut numbers = request.path.rsplit('/').map(|number| number.parse::<u32>().unwrap());
    let [y, x, z] = [(); 3].map(|()| numbers.next().unwrap());
    TileId::new(z as u8, x, y)
}

/// Red tiles on the level of `HOME`, and blue ones on the others.
pub fn red_under_blue(request: &Request) -> Response {
    Response::ok(filled_tile(if tile_of(request).z == HOME.z { "red" } else { "blue" }))
}

/// A white scene with the layers `red` and `blue` filled in those colours.
pub fn red_and_blue(source: Source) -> Scene {
    scene_of(source, Renderer::area("tiles", "red").color(Color::hex(0xff0000)))
        .renderer(Renderer::area("tiles", "blue").color(Color::hex(0x0000ff)))
}

/// An archive from the `pmtiles` crate's writer.
pub fn archive(tiles: impl IntoIterator<Item = (TileId, Vec<u8>)>) -> Vec<u8> {
    let mut tiles: Vec<_> = tiles.into_iter().collect();
    tiles.sort_by_key(|(tile, _)| (tile.z, tile.hilbert_index()));
    let mut file = std::io::Cursor::new(Vec::new());
    let writer = PmTilesWriter::new(TileType::Mvt).tile_compression(pmtiles::Compression::None);
    let mut writer = writer.create(&mut file).unwrap();
    for (tile, bytes) in tiles {
        writer.add_tile(TileCoord::new(tile.z, tile.x, tile.y).unwrap(), &bytes).unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

/// The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(100), "it never came to pass");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Every file below a folder.
pub fn files_in(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

pub fn mentions(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}
