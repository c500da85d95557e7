//! Where the bytes of an archive are.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;

use super::format::START_BYTES;
use crate::scene::Address;
use crate::source::documents::NOT_THERE;
use crate::source::net::{Link, Role};
use crate::source::{MAX_TILE_BYTES, Priority, SourceError, blocking, locked};

const CHANGED: &str = "the archive changed while it was read";

/// One version of an archive.
pub(super) struct Medium {
    pub(super) address: Address,
    pub(super) size: u64,
    /// The first bytes or, from a server that ignores Range, all of them.
    pub(super) start: Bytes,
    rest: Rest,
}

enum Rest {
    File(Arc<Mutex<File>>),
    /// Ranges of this version.
    Server(Link, Option<String>),
}

/// Whether a failure means that the archive must be opened again.
pub(super) fn has_changed(error: &SourceError) -> bool {
    error.cause == CHANGED
}

impl Medium {
    pub(super) async fn open(
        address: Address,
        link: &Link,
        must_reload: bool,
    ) -> Result<Self, SourceError> {
        if address.path().is_some() {
            let open = move || {
                Self::open_file(&address).map_err(|error| SourceError::new(&address, error))
            };
            return blocking(open).await;
        }
        let mut ask = link.ask(&address, Role::Document, &Priority::default())?;
        (ask.range, ask.must_reload) = (Some(0..START_BYTES), must_reload);
        let reply = link.send(ask).await?;
        if reply.is_absent {
            return Err(SourceError::new(address, NOT_THERE));
        }
        let size = reply.range_of_bytes.unwrap_or(reply.body.len() as u64);
        Ok(Self {
            address,
            size,
            rest: Rest::Server(link.clone(), reply.version()),
            start: reply.body,
        })
    }

    fn open_file(address: &Address) -> std::io::Result<Self> {
        let (file, mut start) = (File::open(address.path().unwrap_or("".as_ref()))?, Vec::new());
        (&file).take(START_BYTES).read_to_end(&mut start)?;
        let size = file.metadata()?.len();
        let rest = Rest::File(Arc::new(file.into()));
        Ok(Self { address: address.clone(), size, start: start.into(), rest })
    }

    pub(super) fn error(&self, cause: impl ToString) -> SourceError {
        SourceError::new(&self.address, cause)
    }

    pub(super) async fn read(
        &self,
        range: Range<u64>,
        role: Role,
        priority: &Priority,
    ) -> Result<Bytes, SourceError> {
        let length = range.end - range.start;
        match &self.rest {
            _ if length == 0 => Ok(Bytes::new()),
            _ if length > MAX_TILE_BYTES as u64 => {
                Err(self.error(format!("an entry of {length} bytes is too large")))
            }
            _ if range.end > self.size => Err(self.error("an entry lies beyond the archive's end")),
            _ if range.end <= self.start.len() as u64 => {
                Ok(self.start.slice(range.start as usize..range.end as usize))
            }
            Rest::File(file) => {
                let file = file.clone();
                let read = blocking(move || {
                    let (mut file, mut bytes) = (locked(&file), vec![0; length as usize]);
                    let sought = file.seek(SeekFrom::Start(range.start));
                    Ok(sought.and_then(|_| file.read_exact(&mut bytes)).map(|()| bytes.into()))
                });
                read.await?.map_err(|error| self.error(error))
            }
            Rest::Server(link, version) => {
                let mut ask = link.ask(&self.address, role, priority)?;
                (ask.range, ask.version) = (Some(range), version.clone());
                let reply = link.send(ask).await?;
                let is_same = reply.is_of(version);
                is_same
                    .then_some(reply.body)
                    .ok_or_else(|| self.error(CHANGED).passing(Duration::ZERO))
            }
        }
    }
}
