//! Makes the tiles of a route, which come from no source.

use std::sync::Arc;

use super::job::Stub;
use super::outbox::Outbox;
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
    /// Whether some were left out, to be asked for again once these have been uploaded.
    pub is_cut: bool,
}

/// As many of the tiles as may wait to be uploaded, unless the request is cancelled.
pub(super) fn make(
    source: RouteSource,
    tiles: Vec<TileId>,
    stub: &Stub,
    report: &Outbox,
) -> RouteTiles {
    let span = || tracing::debug_span!("route tiles");
    let index = match source {
        RouteSource::Index(index) => index,
        RouteSource::New(route, before) => {
            let arrange = || span().in_scope(|| RouteIndex::new(&route, before.as_deref()));
            report.contain("the route", arrange).unwrap_or_default().into()
        }
    };
    let make = |id| {
        let tile = report.contain("a tile of the route", || span().in_scope(|| index.tile(id)));
        (id, tile.unwrap_or_default())
    };
    let (mut wanted, mut tiles, mut bytes) = (tiles.into_iter(), Vec::new(), 0);
    while bytes <= report.route_bytes()
        && !stub.is_cancelled()
        && let Some((id, tile)) = wanted.next().map(make)
    {
        bytes += size_of_val(&tile.table[..]);
        tiles.push((id, tile));
    }
    RouteTiles { index, tiles, is_cut: wanted.next().is_some() }
}
