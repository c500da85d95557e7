//! Whole documents: scenes, styles, sprites, TileJSON and GeoJSON.

use std::io::{self, Read};
use std::path::Path;

use super::net::{Link, Role};
use super::{Network, Priority, SourceError, blocking, with_patience};
use crate::scene::{Address, Fetch, SceneError};

/// The most that a document may hold.
pub(super) const MAX_DOCUMENT_BYTES: usize = 128 << 20;

impl Fetch for Network {
    fn read(&self, address: &Address) -> Result<Vec<u8>, SceneError> {
        let from_server = || {
            let (link, address) = (Link::new(self, None)?, address.clone());
            let patience = self.settings().patience;
            self.wait_for(async move { with_patience(patience, || find(&link, &address)).await })
        };
        let read = match address.path() {
            Some(path) => read_file(path, MAX_DOCUMENT_BYTES),
            None => match from_server() {
                Ok(found) => {
                    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, NOT_THERE))
                }
                Err(error) => Err(io::Error::other(error.cause)),
            },
        };
        read.map_err(|cause| SceneError::Read { path: address.to_string().into(), cause })
    }
}

pub(super) const NOT_THERE: &str = "the server has no such file";

async fn find(link: &Link, address: &Address) -> Result<Option<Vec<u8>>, SourceError> {
    Ok(link.get(address, Role::Document, &Priority::default()).await?.map(Vec::from))
}

/// One attempt at a document, wherever it is.
pub(super) async fn read(link: &Link, address: &Address) -> Result<Vec<u8>, SourceError> {
    let Some(path) = address.path().map(Path::to_owned) else {
        return find(link, address).await?.ok_or_else(|| SourceError::new(address, NOT_THERE));
    };
    blocking(move || {
        read_file(&path, MAX_DOCUMENT_BYTES)
            .map_err(|error| SourceError::new(path.display(), error))
    })
    .await
}

/// A whole file, unless it is larger than `max_bytes`.
pub fn read_file(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(max_bytes as u64) as usize);
    if file.take(max_bytes as u64 + 1).read_to_end(&mut bytes)? > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", max_bytes >> 20)));
    }
    Ok(bytes)
}
