//! Reads the bytes of tiles from archives, folders and the demo's generator, and GeoJSON.
//!
//! A source answers with a tile's bytes as they are stored, or with `None` where it has no tile.
//! Inflating them is the decode stage's work. Everything here is `async` and runs on tokio, with
//! the blocking calls on its blocking threads.

mod compression;
mod demo;
mod folder;
mod geojson;
mod info;
mod mbtiles;
pub mod mvt;
pub mod mvt_writer;
mod pmtiles;
pub mod protobuf;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::geojson::{Feature, FeatureSet};
pub use compression::{Compression, InflateError, MAX_TILE_BYTES};
pub use info::{Content, SourceInfo};

use self::mbtiles::MbTiles;
use self::pmtiles::PmTiles;
use crate::geo::TileId;
use crate::scene::Source;

/// A source that cannot be opened, or a tile that cannot be read from it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct SourceError {
    /// The file, folder or address.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

impl SourceError {
    pub(crate) fn new(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

/// A container of tiles. Its calls block.
trait Container: Send + Sync {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError>;

    /// The JSON in which the container lists its `vector_layers`, if it has any.
    fn metadata(&self) -> Option<Vec<u8>> {
        None
    }
}

#[derive(Clone)]
enum Store {
    Tiles(Arc<dyn Container>),
    Features(Arc<FeatureSet>),
}

/// An open source.
#[derive(Clone)]
pub struct TileSource {
    store: Store,
    /// What the source says about itself, with its levels narrowed to the scene's.
    pub info: SourceInfo,
}

impl TileSource {
    /// Opens a source of a scene.
    pub async fn open(source: Source) -> Result<Self, SourceError> {
        blocking(move || Self::open_blocking(&source)).await
    }

    /// Opens a source without a runtime, for callers that may block.
    pub fn open_blocking(source: &Source) -> Result<Self, SourceError> {
        let mut opened = if source.is_geojson() {
            let (features, info) = FeatureSet::open(source)?;
            Self { store: Store::Features(features.into()), info }
        } else {
            Self::open_url(&source.url)?
        };
        let info = &mut opened.info;
        info.max_zoom = source.max_zoom.map_or(info.max_zoom, |max| max.min(info.max_zoom));
        info.min_zoom = source.min_zoom.map_or(info.min_zoom, |min| min.max(info.min_zoom));
        let problem = match (info.content, source.encoding) {
            (Some(Content::Images), None) => "it holds images, not vector tiles",
            (Some(Content::Vector), Some(_)) => "it holds vector tiles, not elevation",
            _ if info.min_zoom > info.max_zoom => "it has no level between min_zoom and max_zoom",
            _ => return Ok(opened),
        };
        Err(SourceError::new(&source.url, problem))
    }

    /// Opens an archive or a folder, whatever kind of tiles it holds. This blocks.
    pub fn open_url(url: &str) -> Result<Self, SourceError> {
        fn boxed((container, info): (impl Container + 'static, SourceInfo)) -> TileSource {
            TileSource { store: Store::Tiles(Arc::new(container)), info }
        }
        let extension = Path::new(url).extension().unwrap_or_default().to_ascii_lowercase();
        match url.split_once("://") {
            Some(("pmtiles", path)) if !path.contains("://") => {
                PmTiles::open(path.as_ref()).map(boxed)
            }
            Some(("mbtiles", path)) => MbTiles::open(path.as_ref()).map(boxed),
            Some(("demo", name)) => demo::Demo::open(name).map(boxed),
            None if extension == "pmtiles" => PmTiles::open(url.as_ref()).map(boxed),
            None if extension == "mbtiles" => MbTiles::open(url.as_ref()).map(boxed),
            None if url.contains('{') => folder::Folder::open(url).map(boxed),
            _ => Err(unknown_kind(url)),
        }
    }

    /// The features, if this is GeoJSON. It has no stored tiles: the decode stage cuts them.
    pub fn features(&self) -> Option<&Arc<FeatureSet>> {
        if let Store::Features(features) = &self.store { Some(features) } else { None }
    }

    /// A tile's bytes as they are stored, or `None` if the source has no such tile.
    pub async fn fetch(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        let source = self.clone();
        blocking(move || source.fetch_blocking(tile)).await
    }

    /// [`TileSource::fetch`] without a runtime, for callers that may block.
    pub fn fetch_blocking(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        if let Store::Tiles(container) = &self.store { container.read(tile) } else { Ok(None) }
    }

    /// The layers that an archive's metadata lists. This blocks.
    pub fn listed_layers(&self) -> Vec<String> {
        let Store::Tiles(container) = &self.store else { return Vec::new() };
        let metadata: serde_json::Value = container
            .metadata()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default();
        let layers = metadata["vector_layers"].as_array().into_iter().flatten();
        layers.filter_map(|layer| layer["id"].as_str().map(String::from)).collect()
    }
}

fn unknown_kind(url: &str) -> SourceError {
    // A query may hold an API key, which must not reach a log.
    let address = url.split('?').next().unwrap_or_default();
    let kinds =
        "a local .pmtiles, .mbtiles or .geojson file, or a template such as tiles/{z}/{x}/{y}.mvt";
    SourceError::new(address, format!("a source must be {kinds}"))
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, SourceError> + Send + 'static,
) -> Result<T, SourceError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| SourceError::new("the reader", error))?
}
