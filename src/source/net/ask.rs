//! One request.

use std::ops::Range;
use std::sync::Arc;

use http::HeaderMap;
use ring::digest::{Context, SHA256};
use url::{Origin, Url};

use crate::scene::{Address, Document};
use crate::source::documents::MAX_DOCUMENT_BYTES;
use crate::source::{MAX_TILE_BYTES, Priority, SourceError};

/// What is asked for, which decides how large it may be and how long it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::source) enum Role {
    /// Something without which tiles are of no use, such as a style or an archive's directory.
    Document,
    Tile,
    /// A tile that is likely to be asked for again in a moment.
    Elevation,
}

/// The headers for each server that has any.
pub(super) type Credentials = Vec<(Origin, HeaderMap)>;

/// One request. It has no `Debug`, because its URL and headers may hold API keys.
#[derive(Clone)]
pub(in crate::source) struct Ask {
    pub(super) url: Url,
    pub(super) credentials: Arc<Credentials>,
    pub(super) role: Role,
    pub(super) priority: Priority,
    /// The bytes wanted, which must not be none. Without it, the whole file.
    pub(in crate::source) range: Option<Range<u64>>,
    /// The [`Reply::version`](super::Reply::version) that a range must be of.
    pub(in crate::source) version: Option<String>,
    /// Whether the cache's copy is known to be out of date.
    pub(in crate::source) must_reload: bool,
    /// What it must look like to be cached, if it is a whole document.
    pub(in crate::source) expected: Document,
    /// Whether it is not worth asking a server that is known to be slow.
    pub(in crate::source) is_optional: bool,
}

impl Ask {
    pub(in crate::source) fn error(&self, cause: impl ToString) -> SourceError {
        SourceError::new(Address::from(self.url.as_str()), cause)
    }

    pub(super) fn max_bytes(&self) -> usize {
        if self.role == Role::Document { MAX_DOCUMENT_BYTES } else { MAX_TILE_BYTES }
    }

    /// The headers that may go to the server of `url`.
    pub(super) fn headers_for(&self, url: &Url) -> HeaderMap {
        let mut all = HeaderMap::new();
        for (_, headers) in self.credentials.iter().filter(|(origin, _)| *origin == url.origin()) {
            all.extend(headers.clone());
        }
        all
    }

    /// A digest of all that decides the reply. It is part of the disk cache's format.
    pub(super) fn key(&self) -> [u8; 32] {
        let headers = self.headers_for(&self.url);
        let mut headers: Vec<_> =
            headers.iter().map(|(name, value)| [name.as_ref(), value.as_bytes()]).collect();
        headers.sort_unstable();
        let range = self.range.as_ref().map(|range| format!("{}-{}", range.start, range.end));
        let fields = [Some(self.url.as_str()), range.as_deref(), self.version.as_deref()];
        let fields = fields.map(|field| field.unwrap_or_default().as_bytes());
        let mut digest = Context::new(&SHA256);
        for field in fields.iter().chain(headers.as_flattened()) {
            digest.update(field);
            digest.update(b"\n");
        }
        let digest = digest.finish();
        std::array::from_fn(|index| digest.as_ref()[index])
    }
}
