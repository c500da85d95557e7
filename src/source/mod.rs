//! Reads the bytes of tiles from archives, folders and the demo's generator, and GeoJSON.
//!
//! A source answers with a tile's bytes as they are stored, or with `None` where it has no tile.
//! Inflating them is the decode stage's work. Everything here is `async` and runs on tokio, with
//! the blocking calls on its blocking threads.

mod compression;
mod demo;
mod documents;
mod folder;
mod geojson;
mod info;
mod mbtiles;
pub mod mvt;
pub mod mvt_writer;
mod pmtiles;
pub mod protobuf;
mod template;
mod tilejson;

use std::sync::Arc;

pub use self::geojson::{Feature, FeatureSet};
pub use compression::{Compression, InflateError, MAX_TILE_BYTES};
pub use documents::{Documents, read_file};
pub use info::{Content, SourceInfo};
pub use template::is_template;

use self::mbtiles::MbTiles;
use self::pmtiles::PmTiles;
use self::template::Templates;
use crate::geo::TileId;
use crate::scene::{Address, Archive, Source};

/// A source that cannot be opened, or a tile that cannot be read from it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct SourceError {
    /// The file, folder or address.
    pub place: String,
    /// What is wrong with it.
    pub cause: String,
}

impl SourceError {
    pub(crate) fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }
}

/// A container of tiles. Its calls block.
trait Container: Send + Sync {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError>;

    /// The JSON in which the container lists its `vector_layers`, if it has any.
    fn metadata(&self) -> serde_json::Value {
        serde_json::Value::Null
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
        let mut opened = Self::open_any(source)?;
        let place = source.addresses().next().map_or("GeoJSON data".into(), Address::to_string);
        opened.info.narrow(source).map_err(|cause| SourceError::new(place, cause))?;
        Ok(opened)
    }

    /// Opens an archive or a folder, whatever kind of tiles it holds. This blocks.
    pub fn open_url(url: &str) -> Result<Self, SourceError> {
        Self::open_any(&Source::vector(url))
    }

    fn open_any(source: &Source) -> Result<Self, SourceError> {
        fn boxed((container, info): (impl Container + 'static, SourceInfo)) -> TileSource {
            TileSource { store: Store::Tiles(Arc::new(container)), info }
        }
        let read = |url| documents::read(url).map_err(|error| SourceError::new(url, error));
        if source.is_geojson() {
            let file = source.url.as_ref().map(read).transpose()?.unwrap_or_default();
            let file = String::from_utf8_lossy(&file);
            let (features, info) =
                FeatureSet::open(source.data.as_ref().map_or(&file, |text| text), source)?;
            return Ok(Self { store: Store::Features(features.into()), info });
        }
        if let Some(templates) = Templates::of(source) {
            let first = templates.first().clone();
            first.path().ok_or_else(|| unknown_kind(&first))?;
            let mut opened = folder::Folder::open(templates, source).map(boxed)?;
            opened.info.content = Content::from_format(&first.extension());
            return Ok(opened);
        }
        let url =
            source.url.as_ref().ok_or_else(|| SourceError::new("a source", "it has no `url`"))?;
        match (url.archive(), url.path(), url.exposed().strip_prefix("demo://")) {
            (Some(Archive::PmTiles), Some(path), _) => PmTiles::open(path).map(boxed),
            (Some(Archive::MbTiles), Some(path), _) => MbTiles::open(path).map(boxed),
            (_, _, Some(name)) => demo::Demo::open(name).map(boxed),
            _ if url.extension() == "json" => {
                Self::open_any(&tilejson::read(&read(url)?, url, source)?.0)
            }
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
        let metadata = container.metadata();
        let layers = metadata["vector_layers"].as_array().into_iter().flatten();
        layers.filter_map(|layer| layer["id"].as_str().map(String::from)).collect()
    }
}

fn unknown_kind(address: &Address) -> SourceError {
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
