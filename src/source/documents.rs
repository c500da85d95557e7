//! Whole documents: scenes, styles, sprites, TileJSON and GeoJSON.

use std::io::{self, Read};
use std::path::Path;

use crate::scene::{Address, Fetch, SceneError};

/// The most that a document may hold.
pub(super) const MAX_DOCUMENT_BYTES: usize = 128 << 20;

/// Reads documents from local files.
#[derive(Debug)]
pub struct Documents;

impl Fetch for Documents {
    fn read(&self, address: &Address) -> Result<Vec<u8>, SceneError> {
        read(address).map_err(|cause| SceneError::Read { path: address.to_string().into(), cause })
    }
}

pub(super) fn read(address: &Address) -> io::Result<Vec<u8>> {
    let path = address.path().ok_or_else(|| io::Error::other("it is not a local file"))?;
    read_file(path, MAX_DOCUMENT_BYTES)
}

/// A whole file, unless it is larger than `max_bytes`.
pub fn read_file(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if std::fs::File::open(path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes)? > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", max_bytes >> 20)));
    }
    Ok(bytes)
}
