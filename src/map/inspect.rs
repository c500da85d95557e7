//! Summarises a tile or an archive, for people who are about to write filters for it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Error;
use crate::geo::TileId;
use crate::scene::{Address, Filter, read_file};
use crate::source::mvt::GeometryKind;
use crate::source::{
    Compression, Content, MAX_TILE_BYTES, SourceError, SourceInfo, TileSource, is_template,
};
use crate::stage::{DecodeError, DecodeStage, Layer, LayerChoice};

/// How many tiles of each level of an archive are read. The largest are followed down.
const TILES_PER_LEVEL: usize = 12;
/// How many distinct values of a key are counted.
const MAX_VALUES: usize = 1000;

/// What a tile or an archive holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Inspection {
    /// What an archive or a folder says about itself; `None` for a single tile.
    pub source: Option<SourceSummary>,
    /// How many vector tiles were read. Of an archive, that is a sample of each level.
    pub tiles_read: usize,
    /// How many more could not be read.
    pub damaged_tiles: usize,
    /// How many broken features were left out.
    pub dropped_features: u64,
    /// The layers of those tiles, by name.
    pub layers: BTreeMap<String, LayerSummary>,
}

/// What an archive or a folder says about itself.
#[derive(Debug)]
#[non_exhaustive]
pub struct SourceSummary {
    /// Whether it holds pictures or elevation, rather than vector tiles.
    pub holds_images: bool,
    /// Its shallowest and deepest level.
    pub zooms: [u8; 2],
    /// West, south, east and north.
    pub bounds: Option<[f64; 4]>,
}

/// One layer, over all the tiles that were read.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LayerSummary {
    /// The number of point features.
    pub points: u64,
    /// The number of line features.
    pub lines: u64,
    /// The number of polygon features.
    pub polygons: u64,
    /// The keys, by name.
    pub keys: BTreeMap<String, KeySummary>,
}

/// The values of one key.
#[derive(Debug, Default)]
pub struct KeySummary {
    counts: HashMap<String, u64>,
    /// Whether the key has more distinct values than were counted.
    pub has_more: bool,
}

impl KeySummary {
    /// The values as a filter would spell them, each with its number of features, commonest first.
    pub fn values(&self) -> Vec<(&str, u64)> {
        let mut values: Vec<_> =
            self.counts.iter().map(|(value, &count)| (&**value, count)).collect();
        values.sort_unstable_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
        values
    }
}

impl Inspection {
    /// Reads a vector tile, a `.pmtiles` or `.mbtiles` archive, a `{z}/{x}/{y}` template, or
    /// TileJSON on a server.
    pub fn of(path: &str) -> Result<Self, Error> {
        let address = Address::from(path);
        if address.archive().is_some() || is_template(&address) || address.is_remote() {
            return Ok(Self::of_source(&TileSource::open_url(path)?)?);
        }
        let bytes = read_file(path.as_ref(), MAX_TILE_BYTES)
            .map_err(|error| SourceError::new(path, error))?;
        let mut inspection = Self::default();
        inspection.add_tile(&bytes, None, &mut DecodeStage::default()).map_err(|error| {
            SourceError::new(path, format!("not a readable tile or archive: {error}"))
        })?;
        Ok(inspection)
    }

    pub(super) fn of_source(source: &TileSource) -> Result<Self, SourceError> {
        let (mut inspection, mut decoder) = (Self::default(), DecodeStage::default());
        let info = &source.info;
        let holds_images = info.content == Some(Content::Images);
        let bounds = info.bounds.map(|bounds| bounds.to_degrees());
        inspection.source =
            Some(SourceSummary { holds_images, zooms: [info.min_zoom, info.max_zoom], bounds });
        if holds_images {
            return Ok(inspection);
        }
        let mut candidates = Vec::new();
        for z in info.min_zoom..=info.max_zoom {
            candidates.extend(around_center(info, z));
            candidates.sort_unstable();
            candidates.dedup();
            let mut found = Vec::new();
            let stored = source.fetch_all_blocking(candidates.clone())?;
            for (tile, stored) in candidates.drain(..).zip(stored) {
                match stored {
                    Ok(bytes) => found.extend(bytes.map(|bytes| (tile, bytes))),
                    Err(error) if error.retry_after.is_some() => return Err(error),
                    Err(_) => inspection.damaged_tiles += 1,
                }
            }
            found.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
            for (tile, bytes) in found.into_iter().take(TILES_PER_LEVEL) {
                inspection.damaged_tiles += usize::from(
                    inspection.add_tile(&bytes, info.compression, &mut decoder).is_err(),
                );
                candidates.extend(tile.children());
            }
        }
        Ok(inspection)
    }

    fn add_tile(
        &mut self,
        bytes: &[u8],
        compression: Option<Compression>,
        decoder: &mut DecodeStage,
    ) -> Result<(), DecodeError> {
        let tile = decoder.vector(bytes, compression, LayerChoice::All)?;
        self.tiles_read += 1;
        self.dropped_features += u64::from(tile.dropped_features);
        for layer in &tile.layers {
            self.layers.entry(layer.name.clone()).or_default().add(layer);
        }
        Ok(())
    }
}

/// The tiles of a level that are nearest to the middle of a source's data.
fn around_center(info: &SourceInfo, z: u8) -> impl Iterator<Item = TileId> {
    let center = info.opening_camera(&crate::geo::Viewport::new(512, 512)).center.to_world();
    let size = TileId::new(z, 0, 0).size();
    let offset = move |i: i32| glam::DVec2::new(f64::from(i % 5 - 2), f64::from(i / 5 - 2)) * size;
    (0..25).map(move |i| TileId::containing(center + offset(i), z))
}

impl LayerSummary {
    fn add(&mut self, layer: &Layer) {
        let mut uses = HashMap::<[u32; 2], u64>::default();
        for feature in 0..layer.ids.len() as u32 {
            *match layer.geometry.kind(feature) {
                GeometryKind::Points => &mut self.points,
                GeometryKind::Lines => &mut self.lines,
                GeometryKind::Rings => &mut self.polygons,
            } += 1;
            layer.tags(feature).iter().for_each(|&tag| *uses.entry(tag).or_default() += 1);
        }
        let mut uses: Vec<_> = uses.into_iter().collect();
        uses.sort_unstable();
        for ([key, value], count) in uses {
            let summary = self.keys.entry(layer.keys[key as usize].clone()).or_default();
            let value = Filter::spell(&layer.values[value as usize]);
            if summary.counts.len() < MAX_VALUES || summary.counts.contains_key(&value) {
                *summary.counts.entry(value).or_default() += count;
            } else {
                summary.has_more = true;
            }
        }
    }
}
