//! Reads the bytes of tiles from archives, folders and the demo's generator.
//!
//! A source answers with a tile's bytes as they are stored, or with `None` where it has no tile.
//! Inflating them is the decode stage's work. Everything here is `async` and runs on tokio, with
//! the blocking calls on its blocking threads.

mod compression;
mod demo;
mod folder;
mod info;
mod mbtiles;
pub mod mvt;
pub mod mvt_writer;
mod pmtiles;
pub mod protobuf;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use compression::{Compression, InflateError, MAX_TILE_BYTES};
pub use info::{Content, SourceInfo};

use crate::geo::TileId;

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
}

/// An open source.
#[derive(Clone)]
pub struct TileSource {
    container: Arc<dyn Container>,
    /// What the source says about itself.
    pub info: SourceInfo,
}

impl TileSource {
    /// Opens a source by the `url` that a scene gives it.
    pub async fn open(url: &str) -> Result<Self, SourceError> {
        let owned = url.to_owned();
        blocking(url, move || Self::open_blocking(&owned)).await
    }

    /// Opens a source without a runtime, for callers that may block.
    pub fn open_blocking(url: &str) -> Result<Self, SourceError> {
        fn boxed((container, info): (impl Container + 'static, SourceInfo)) -> TileSource {
            TileSource { container: Arc::new(container), info }
        }
        let extension = Path::new(url).extension().unwrap_or_default().to_string_lossy();
        let extension = extension.to_lowercase();
        match url.split_once("://").unwrap_or((&extension, url)) {
            (_, path) if path.contains("://") => Err(unknown_kind(url)),
            ("pmtiles", path) => pmtiles::PmTiles::open(path.as_ref()).map(boxed),
            ("mbtiles", path) => mbtiles::MbTiles::open(path.as_ref()).map(boxed),
            ("demo", name) if name != url => demo::Demo::open(name).map(boxed),
            (_, path) if path == url && url.contains('{') => folder::Folder::open(url).map(boxed),
            _ => Err(unknown_kind(url)),
        }
    }

    /// A tile's bytes as they are stored, or `None` if the source has no such tile.
    pub async fn fetch(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        let container = self.container.clone();
        blocking("the reader", move || container.read(tile)).await
    }

    /// [`TileSource::fetch`] without a runtime, for callers that may block.
    pub fn fetch_blocking(&self, tile: TileId) -> Result<Option<Vec<u8>>, SourceError> {
        self.container.read(tile)
    }
}

fn unknown_kind(url: &str) -> SourceError {
    // A query may hold an API key, which must not reach a log.
    let address = url.split('?').next().unwrap_or_default();
    let kinds = "a local .pmtiles or .mbtiles file, or a template such as tiles/{z}/{x}/{y}.mvt";
    SourceError::new(address, format!("a source must be {kinds}"))
}

async fn blocking<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> Result<T, SourceError> + Send + 'static,
) -> Result<T, SourceError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| SourceError::new(name, error))?
}
