//! Makes the tiles of a route, which come from no source.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::job::Stub;
use crate::geo::TileId;
use crate::scene::Route;
use crate::stage::{RouteIndex, RouteTile};

/// What the tiles of a route are made from.
pub enum RouteSource {
    /// Its index.
    Index(Arc<RouteIndex>),
    /// The route itself, and the index of one that it may share tracks with.
    New(Route, Option<Arc<RouteIndex>>),
}

/// Some tiles of a route, and the index that more can be made from.
pub struct RouteTiles {
    /// The index.
    pub index: Arc<RouteIndex>,
    /// The tiles.
    pub tiles: Vec<(TileId, RouteTile)>,
}

/// All the tiles, unless the request is cancelled.
pub(super) fn make(source: RouteSource, tiles: Vec<TileId>, stub: &Stub) -> RouteTiles {
    let _span = tracing::debug_span!("route tiles").entered();
    let index = match source {
        RouteSource::Index(index) => index,
        RouteSource::New(route, before) => RouteIndex::new(&route, before.as_deref()).into(),
    };
    let make = |id| (id, catch_unwind(AssertUnwindSafe(|| index.tile(id))).unwrap_or_default());
    let tiles = tiles.into_iter().take_while(|_| !stub.is_cancelled()).map(make).collect();
    RouteTiles { index, tiles }
}
