//! Whole documents: scenes, styles, sprites, TileJSON and GeoJSON.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::net::{Link, Role};
use super::{Network, Priority, SourceError, blocking, with_patience};
use crate::scene::{Address, Document, Fetch, SceneError, Source, read_file};

/// The most that a document may hold.
pub(super) const MAX_DOCUMENT_BYTES: usize = 128 << 20;

pub(super) const NOT_THERE: &str = "the server has no such file";

impl Fetch for Network {
    fn read(&self, address: &Address, expected: Document) -> Result<Vec<u8>, SceneError> {
        for_scene(address, || self.read_document(address, expected, None))
    }

    fn read_once(&self, address: &Address, expected: Document) -> Result<Vec<u8>, SceneError> {
        for_scene(address, || {
            let (link, address) = (Link::new(self, None)?, address.clone());
            self.wait_for(async move { from_server(&link, &address, expected, true).await })
        })
    }
}

/// A file, or else what `remote` gives, with the kinds of error that [`Fetch`] promises.
fn for_scene(
    address: &Address,
    remote: impl FnOnce() -> Result<Vec<u8>, SourceError>,
) -> Result<Vec<u8>, SceneError> {
    let classify = |SourceError { cause, retry_after, .. }| {
        // Object stores answer 403 for a file that they do not have.
        let is_absent = cause == NOT_THERE || cause.ends_with("403 Forbidden");
        let kind = match retry_after {
            _ if is_absent || !address.is_remote() => ErrorKind::NotFound,
            Some(_) => ErrorKind::NetworkDown,
            None => ErrorKind::Other,
        };
        io::Error::new(kind, cause)
    };
    let read = match address.path() {
        Some(path) => read_file(path, MAX_DOCUMENT_BYTES),
        None => remote().map_err(classify),
    };
    read.map_err(|cause| SceneError::Read { path: address.to_string().into(), cause })
}

impl Network {
    /// A document, with the headers of the source that names it. This blocks.
    pub(crate) fn read_document(
        &self,
        address: &Address,
        expected: Document,
        source: Option<&Source>,
    ) -> Result<Vec<u8>, SourceError> {
        let (link, address, patience) =
            (Link::new(self, source)?, address.clone(), self.settings().patience);
        self.wait_for(
            async move { with_patience(patience, || read(&link, &address, expected)).await },
        )
    }
}

async fn from_server(
    link: &Link,
    address: &Address,
    expected: Document,
    is_optional: bool,
) -> Result<Vec<u8>, SourceError> {
    let mut ask = link.ask(address, Role::Document, &Priority::default())?;
    (ask.expected, ask.is_optional) = (expected, is_optional);
    link.get(ask).await?.map(Vec::from).ok_or_else(|| SourceError::new(address, NOT_THERE))
}

/// One attempt at a document, wherever it is.
pub(super) async fn read(
    link: &Link,
    address: &Address,
    expected: Document,
) -> Result<Vec<u8>, SourceError> {
    let Some(path) = address.path().map(Path::to_owned) else {
        return from_server(link, address, expected, false).await;
    };
    blocking(move || {
        read_file(&path, MAX_DOCUMENT_BYTES)
            .map_err(|error| SourceError::new(path.display(), error))
    })
    .await
}
