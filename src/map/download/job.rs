//! One archive of a region: fetches its tiles into the journal, and writes it from there.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use ring::digest::{SHA256, digest};
use serde_json::{Map, json};

use super::journal::Journal;
use super::output::{Name, publish};
use super::region::{Region, Selection};
use crate::geo::{LonLat, TileId};
use crate::map::Error;
use crate::scene::{Archive, Encoding, Source, SourceKind, without_keys};
use crate::source::write::{Description, as_archived, write_archive};
use crate::source::{Network, SourceError, Stored, TileSource, blocking};

/// The most tiles of one source. The directory of so many takes 240 MB while it is written.
const MAX_TILES: usize = 10_000_000;
/// How many tiles are asked for ahead for each connection, so that a slow one idles no others.
const AHEAD: usize = 8;
const TILES_PER_COMMIT: u32 = 256;

pub(super) struct Job {
    pub(super) source: Source,
    pub(super) file: Name,
    pub(super) tile_count: u32,
    /// The same in every run that wants the same tiles.
    pub(super) id: i64,
    open: TileSource,
    selection: Selection,
    description: Description,
}

impl Job {
    /// Opens the source. `layers` are those that the scene reads of it.
    pub(super) fn new(
        source: &Source,
        file: Name,
        layers: BTreeSet<&str>,
        region: &Region,
        network: &Network,
    ) -> Result<Self, Error> {
        let open = TileSource::open_blocking(source, network)?;
        let selection = Selection::new(region, source.kind, &open.info);
        let tile_count = selection.tiles().take(MAX_TILES + 1).count();
        if tile_count > MAX_TILES {
            let message =
                "a source has over 10 million tiles there; take a smaller box or fewer zooms";
            return Err(Error::Usage(message));
        }

        // Not the rest of the source's metadata, which may hold an API key.
        let (stated, is_vector) = (open.metadata()?, source.kind == SourceKind::Vector);
        let mut metadata = Map::from_iter([("name".into(), file.as_str().into())]);
        if let Some(credit) = source.attribution.as_deref().or(stated["attribution"].as_str()) {
            let credit = without_keys(credit, source, &stated["tiles"].to_string());
            metadata.insert("attribution".into(), credit.into());
        }
        if is_vector {
            let read = || layers.iter().map(|id| json!({ "id": id, "fields": {} })).collect();
            let listed = stated["vector_layers"].as_array().cloned().unwrap_or_else(read);
            metadata.insert("vector_layers".into(), listed.into());
        }
        let (levels, bounds) = (selection.levels, selection.bounds());
        let center = region.center().to_world().clamp(bounds.min, bounds.max);
        let center = (LonLat::from_world(center), levels[0]);

        let addresses: Vec<_> = source.addresses().map(|address| address.exposed()).collect();
        let wanted = format!("{} {addresses:?} {:?} {selection:?}", file.as_str(), source.scheme);
        let hash = digest(&SHA256, wanted.as_bytes());
        Ok(Self {
            source: source.clone(),
            file,
            tile_count: tile_count as u32,
            id: i64::from_le_bytes(std::array::from_fn(|index| hash.as_ref()[index])),
            open,
            selection,
            description: Description { is_vector, levels, bounds, center, metadata },
        })
    }

    /// Fetches the tiles that the journal lacks, and tells `on_tile` the size of each.
    pub(super) fn fetch(
        &self,
        journal: &Journal,
        network: &Network,
        mut on_tile: impl FnMut(usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start = |tile| network.start(self.archived(tile)).map(|pending| (tile, pending));
        let mut starts = self.selection.tiles().skip(journal.done(self.id)? as usize).map(start);
        let mut ahead: VecDeque<_> = starts
            .by_ref()
            .take(AHEAD * network.settings().connections)
            .collect::<Result<_, _>>()?;
        let (mut uncommitted, mut damage) = (0, None);
        while let Some((tile, pending)) = ahead.pop_front() {
            ahead.extend(starts.next().transpose()?);
            if uncommitted == TILES_PER_COMMIT || !pending.is_ready() {
                journal.commit()?;
                uncommitted = 0;
            }
            let bytes = match pending.wait() {
                Err(error) if error.retry_after.is_none() => {
                    tracing::warn!("tile {tile} is damaged and was skipped: {error}");
                    damage = Some(error);
                    None
                }
                Err(error) => return journal.commit().and(Err(error.into())),
                Ok(bytes) => bytes.filter(|bytes| !bytes.is_empty()),
            };
            journal.add(self.id, tile, bytes.as_deref())?;
            uncommitted += 1;
            on_tile(bytes.map_or(0, |bytes| bytes.len()))
                .or_else(|stop| journal.commit().and(Err(stop)))?;
        }
        // With not one sound tile it is the source that is at fault, and it may be put right.
        if let Some(SourceError { place, cause, .. }) = damage
            && journal.is_empty(self.id)?
        {
            journal.restart(self.id)?;
            return Err(SourceError::new(place, format!("every tile is damaged: {cause}")).into());
        }
        journal.commit()
    }

    fn archived(&self, tile: TileId) -> impl Future<Output = Stored> + use<> {
        let (source, is_vector) = (self.open.clone(), self.description.is_vector);
        let place = self.source.place();
        async move {
            let Some(stored) = source.fetch_patiently(tile).await? else { return Ok(None) };
            blocking(move || {
                let archived = as_archived(stored, source.info.compression, is_vector);
                archived.map(Some).map_err(|error| SourceError::new(place, error))
            })
            .await
        }
    }

    pub(super) fn write(
        &self,
        archive: Archive,
        folder: &Path,
        journal: &Journal,
    ) -> Result<(), Error> {
        let write = |path: &Path| {
            journal.replay(self.id, |tiles| write_archive(archive, path, &self.description, tiles))
        };
        publish(folder, &self.file, write).map(drop)
    }

    pub(super) fn attribution(&self) -> Option<&str> {
        self.description.metadata.get("attribution")?.as_str()
    }

    /// How the source's elevation tiles hold heights, if its TileJSON has had the last word.
    pub(super) fn encoding(&self) -> Option<Encoding> {
        self.open.info.encoding
    }
}
