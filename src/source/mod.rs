//! Reads the bytes of tiles from archives, folders, servers, the host and the demo's generator,
//! and GeoJSON.
//!
//! A source answers with a tile's bytes as they are stored, or with `None` where it has no tile.
//! Inflating them is the decode stage's work. Everything here is `async` and runs on tokio, with
//! the blocking calls on its blocking threads. Each call is one attempt: [`persevere`] repeats it.

mod archive_file;
mod attribution;
mod compression;
pub(crate) mod demo;
mod documents;
mod error;
mod flights;
mod folder;
mod geojson;
mod info;
mod mbtiles;
pub mod mvt;
pub mod mvt_writer;
mod net;
mod open;
mod pmtiles;
pub mod protobuf;
mod provided;
mod template;
mod tilejson;
mod turnstile;
pub mod write;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use serde_json::Value as Json;
use tokio_util::task::AbortOnDropHandle;

pub use self::geojson::{Feature, FeatureSet};
pub use archive_file::ArchiveFile;
pub use compression::{Compression, InflateError, MAX_TILE_BYTES};
pub use error::{Delay, SourceError, persevere, with_patience};
pub use info::{Content, SourceInfo};
pub use net::{Network, NetworkSettings};
pub use template::is_template;
pub use turnstile::{Pass, Priority, Turnstile};

use crate::geo::TileId;

/// A tile's bytes as they are stored, or `None` if the source has no such tile.
pub type Stored = Result<Option<Vec<u8>>, SourceError>;
type Shared = Result<Option<Bytes>, SourceError>;

/// A local container of tiles. Its calls block.
trait Container: Send + Sync {
    fn read(&self, tile: TileId) -> Stored;

    /// What it says about itself, with the keys of TileJSON.
    fn metadata(&self) -> Json {
        Json::Null
    }
}

#[derive(Clone)]
enum Store {
    Local(Arc<dyn Container>),
    PmTiles(Arc<pmtiles::PmTiles>),
    Server(Arc<(template::Templates, net::Link, net::Role)>),
    Provided(Arc<provided::Provided>),
    Features(Arc<FeatureSet>),
}

/// An open source.
#[derive(Clone)]
pub struct TileSource {
    store: Store,
    network: Network,
    tilejson: Option<Arc<Json>>,
    /// Its file, if it is a local archive.
    pub file: Option<Arc<ArchiveFile>>,
    /// What the source says about itself, with its levels narrowed to the scene's.
    pub info: SourceInfo,
}

impl TileSource {
    /// The features, if this is GeoJSON. It has no stored tiles: the decode stage cuts them.
    pub fn features(&self) -> Option<&Arc<FeatureSet>> {
        if let Store::Features(features) = &self.store { Some(features) } else { None }
    }

    /// Whether a tile may be long in coming. Such a source limits its open requests by itself.
    pub fn is_remote(&self) -> bool {
        match &self.store {
            Store::Local(_) | Store::Features(_) => false,
            Store::PmTiles(archive) => archive.is_remote(),
            Store::Server(_) | Store::Provided(_) => true,
        }
    }

    /// Whether its tiles go through a disk cache, so that some are at hand however long others take.
    pub fn is_cached(&self) -> bool {
        self.is_remote()
            && !matches!(self.store, Store::Provided(_))
            && self.network.settings().cache_dir.is_some()
    }

    /// How many requests may be open to it, if it is remote.
    pub fn connections(&self) -> usize {
        self.network.settings().connections
    }

    /// One attempt at a tile.
    pub async fn fetch(&self, tile: TileId, priority: &Priority) -> Stored {
        Ok(self.fetch_shared(tile, priority).await?.map(Vec::from))
    }

    /// The same without a copy, where several callers get one answer.
    pub async fn fetch_shared(&self, tile: TileId, priority: &Priority) -> Shared {
        // Boxed, or each of the hundreds of tiles that wait for their turn would hold room for it.
        let stored = Box::pin(self.read(tile, priority)).await;
        if let Some(file) = &self.file {
            file.check().await?;
        }
        stored
    }

    async fn read(&self, tile: TileId, priority: &Priority) -> Shared {
        Ok(match &self.store {
            Store::Local(container) => {
                let container = container.clone();
                blocking(move || container.read(tile)).await?.map(Bytes::from)
            }
            Store::PmTiles(archive) => archive.read(tile, priority).await?,
            Store::Server(server) => {
                let (templates, link, role) = &**server;
                link.get(link.ask(&templates.address(tile), *role, priority)?).await?
            }
            Store::Provided(provided) => provided.read(tile, priority).await?,
            Store::Features(_) => None,
        })
    }

    /// A tile, with as many attempts as the network's patience allows.
    pub async fn fetch_patiently(&self, tile: TileId) -> Stored {
        let priority = Priority::default();
        with_patience(self.network.settings().patience, || self.fetch(tile, &priority)).await
    }

    /// A tile without a runtime, for callers that may block.
    pub fn fetch_blocking(&self, tile: TileId) -> Stored {
        let source = self.clone();
        self.network.wait_for(async move { source.fetch_patiently(tile).await })
    }

    /// Several tiles at once, for callers that may block.
    pub fn fetch_all_blocking(&self, tiles: Vec<TileId>) -> Result<Vec<Stored>, SourceError> {
        let source = self.clone();
        self.network.wait_for(async move {
            let fetches = tiles.into_iter().map(|tile| source.fetch_patiently(tile));
            Ok(futures_util::future::join_all(fetches).await)
        })
    }

    /// The source's TileJSON, or the like from an archive. This blocks.
    pub fn metadata(&self) -> Result<Json, SourceError> {
        match (self.tilejson.as_deref(), self.store.clone()) {
            (Some(json), _) => Ok(json.clone()),
            (_, Store::Local(container)) => Ok(container.metadata()),
            (_, Store::PmTiles(archive)) => {
                let patience = self.network.settings().patience;
                self.network
                    .wait_for(async move { with_patience(patience, || archive.metadata()).await })
            }
            _ => Ok(Json::Null),
        }
    }
}

/// Dropping the future cancels the work, unless it has begun.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, SourceError> + Send + 'static,
) -> Result<T, SourceError> {
    let task = AbortOnDropHandle::new(tokio::task::spawn_blocking(work));
    task.await.map_err(|error| SourceError::new("the reader", error))?
}

/// Nothing here leaves its data half changed, so a lock is as good after a panic as before.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
