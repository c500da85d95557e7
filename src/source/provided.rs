//! Tiles that the host provides.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;

use super::flights::Flights;
use super::{MAX_TILE_BYTES, Network, Pass, Priority, SourceError, Turnstile, blocking};
use crate::geo::TileId;
use crate::scene::{Provider, TileRequest};

/// The requests to all providers of a network, by the provider's address and the tile. Terrain,
/// contours and hillshade each open their source, and share its answers here.
pub(super) type Requests = Flights<(usize, TileId), Option<Bytes>>;

pub(super) struct Provided {
    provider: Provider,
    network: Network,
    open_requests: Turnstile,
    /// How many requests have had their turn.
    turns: AtomicU64,
    is_elevation: bool,
}

impl Provided {
    pub(super) fn new(provider: Provider, network: Network, is_elevation: bool) -> Self {
        let open_requests = Turnstile::new(network.settings().connections);
        Self { provider, network, open_requests, turns: 0.into(), is_elevation }
    }

    pub(super) async fn read(
        self: &Arc<Self>,
        tile: TileId,
        priority: &Priority,
    ) -> Result<Option<Bytes>, SourceError> {
        // On the network's threads, where a host that blocks holds up no local source.
        let flight = self.network.clone().run(self.clone().ask(tile, priority.clone()));
        let keep =
            |bytes: &Option<Bytes>| self.is_elevation.then(|| bytes.as_ref().map_or(0, Bytes::len));
        let key = (self.address(), tile);
        self.network.provided().join(key, flight, keep, self.network.kept_bytes()).await
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.provider.0).addr()
    }

    /// `None` if the line has stopped. A request ends within the timeout, so then the host has
    /// kept every thread.
    async fn turn(&self, priority: &Priority) -> Option<Pass> {
        let mut turn = pin!(self.open_requests.enter(priority));
        loop {
            let before = self.turns.load(Ordering::Relaxed);
            match tokio::time::timeout(2 * self.network.settings().timeout, &mut turn).await {
                Ok(pass) => {
                    self.turns.fetch_add(1, Ordering::Relaxed);
                    return Some(pass);
                }
                Err(_) if self.turns.load(Ordering::Relaxed) == before => return None,
                Err(_) => {}
            }
        }
    }

    async fn ask(
        self: Arc<Self>,
        tile: TileId,
        priority: Priority,
    ) -> Result<Option<Bytes>, SourceError> {
        let fail = |cause: &str| SourceError::new(Provider::PLACE, format!("tile {tile}: {cause}"));
        let stuck = || fail("earlier requests have not returned").passing(Duration::ZERO);
        let pass = Arc::new(self.turn(&priority).await.ok_or_else(stuck)?);
        let (request, answer) = TileRequest::new(tile);
        let (provider, thread_pass) = (self.provider.clone(), pass.clone());
        let answer = async {
            blocking(move || {
                provider.0.request(request);
                drop(thread_pass);
                Ok(())
            })
            .await?;
            let answer = answer.await.unwrap_or_else(|_| Err("the request was dropped".into()));
            answer.map_err(|cause| fail(&cause).passing(Duration::ZERO))
        };
        match tokio::time::timeout(self.network.settings().timeout, answer).await {
            Err(_) => Err(fail("no answer came in time").passing(Duration::ZERO)),
            Ok(Ok(Some(bytes))) if bytes.len() > MAX_TILE_BYTES => Err(fail("it is too large")),
            Ok(answer) => Ok(answer?.map(Bytes::from)),
        }
    }
}

impl Drop for Provided {
    /// Another provider may get the same address.
    fn drop(&mut self) {
        self.network.provided().forget(|&(address, _)| address == self.address());
    }
}
