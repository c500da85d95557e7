//! A source that the host implements.

use std::sync::Arc;

use tokio::sync::oneshot;

use crate::geo::TileId;

/// Gives Hairpin tiles from the host's own storage or network stack.
///
/// ```
/// use hairpin::{Source, SourceKind, TileProvider, TileRequest};
///
/// struct Database;
///
/// impl TileProvider for Database {
///     fn request(&self, request: TileRequest) {
///         let path = format!("/maps/{}.mvt", request.tile());
///         request.answer(std::fs::read(path).ok());
///     }
/// }
///
/// let source = Source::provided(SourceKind::Vector, std::sync::Arc::new(Database)).max_zoom(14);
/// ```
pub trait TileProvider: Send + Sync {
    /// Takes a request, on one of Hairpin's threads. It may block, or keep the request and answer
    /// it later from any thread.
    fn request(&self, request: TileRequest);
}

/// A [`TileProvider`] in a scene. Two are equal if they are the same object.
#[derive(Clone)]
pub struct Provider(pub Arc<dyn TileProvider>);

impl Provider {
    /// What messages call it.
    pub(crate) const PLACE: &str = "the host's source";
}

impl PartialEq for Provider {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Provider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Provider")
    }
}

type Answer = Result<Option<Vec<u8>>, String>;

/// A request for one tile. Dropping it without an answer counts as [`TileRequest::fail`].
#[derive(Debug)]
pub struct TileRequest {
    tile: TileId,
    answer: oneshot::Sender<Answer>,
}

impl TileRequest {
    pub(crate) fn new(tile: TileId) -> (Self, oneshot::Receiver<Answer>) {
        let (answer, receiver) = oneshot::channel();
        (Self { tile, answer }, receiver)
    }

    /// The tile that is wanted.
    pub fn tile(&self) -> TileId {
        self.tile
    }

    /// Gives the tile's bytes, which may be compressed, or `None` if there is no such tile.
    pub fn answer(self, bytes: Option<Vec<u8>>) {
        _ = self.answer.send(Ok(bytes));
    }

    /// Says that the tile cannot be had just now. It is asked for again after a while.
    pub fn fail(self, cause: impl ToString) {
        _ = self.answer.send(Err(cause.to_string()));
    }

    /// Whether the tile has left the view or the request has timed out, so that nobody waits.
    pub fn is_cancelled(&self) -> bool {
        self.answer.is_closed()
    }

    /// Waits until [`TileRequest::is_cancelled`], on any executor.
    pub async fn cancelled(&mut self) {
        self.answer.closed().await;
    }
}
