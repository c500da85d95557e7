//! Reads a tile again with all its properties, for a caller that waits. Tiles keep neither those
//! nor their geometry once they are meshes.

use std::sync::Arc;
use std::time::Duration;

use crossbeam::channel;

use super::job::Request;
use super::scheduler::Order;
use super::{Pipeline, Supply, Ticket, TileKey, Work, worker};
use crate::source::SourceError;
use crate::stage::{Batch, Decoded};

impl Pipeline {
    /// A tile's features, and those that each of the supply's meshes takes. One that is absent or
    /// damaged has none. This blocks while the tile is fetched, for up to `limit`, and then
    /// decodes it on the calling thread.
    pub fn read(
        &self,
        key: TileKey,
        supply: &Supply,
        limit: Duration,
    ) -> Result<(Decoded, Vec<Batch>), SourceError> {
        let (mut supply, ticket) = (supply.clone(), Ticket::new(f32::MIN));
        if let Work::Meshes(recipe) | Work::Contours(_, recipe) = &mut supply.work {
            Arc::make_mut(recipe).layers.values_mut().for_each(|reads| reads.all_keys = true);
        }
        let request = || Request { key, supply: supply.clone(), stub: ticket.0.clone() };
        let (reply, replies) = channel::bounded(1);
        self.send(Order::Fetch(request().into(), reply));
        let late = |_| SourceError::new(format!("tile {}", key.tile), "it did not come in time");
        let fetched = replies.recv_timeout(limit).map_err(late)??;
        Ok(fetched.and_then(|fetched| worker::select(fetched, &request())).unwrap_or_default())
    }
}
