//! Checks features' drawing commands, and has mvt-reader decode them a batch at a time.
//!
//! mvt-reader reserves room for a feature's whole command stream once for each of its parts, so
//! memory grows with the square of the part count, and it copies each ring three times to group it
//! by an `f32` area. So a batch goes to it as one line, on which the pen is never lifted, and what
//! comes back is cut into parts again.

use geo_types::Coord;
use glam::IVec2;

use super::DecodeError;
use crate::geo::TILE_EXTENT;
use crate::source::mvt::{self, GeometryKind};
use crate::source::protobuf::{Wire, WireError, put_bytes, put_integer, put_varint};
use crate::stage::Layer;

/// An `f32` holds every whole number up to this, and it is thousands of tiles away.
pub(super) const MAX_COORDINATE: i64 = 1 << 24;
/// A batch is small enough that what mvt-reader makes of it stays in the processor's cache.
const BATCH_BYTES: usize = 4 << 10;

/// A batch of features' shapes, still as they were on the wire.
#[derive(Default)]
pub(super) struct Shapes {
    /// The steps from point to point, without their commands.
    steps: Vec<u8>,
    /// The number of points of each part.
    parts: Vec<u32>,
    /// Each feature's kind and number of parts.
    features: Vec<(GeometryKind, u32)>,
    /// Where the line has got to, since each feature starts from the end of the one before.
    pen: [i64; 2],
}

impl Shapes {
    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.parts.clear();
        self.features.clear();
        self.pen = [0, 0];
    }

    /// Whether the batch is large enough, or its line could soon leave the range of an `i32`.
    pub(super) fn is_full(&self) -> bool {
        self.steps.len() >= BATCH_BYTES || self.pen.iter().any(|at| at.abs() > 64 * MAX_COORDINATE)
    }

    /// Adds a feature and returns its number of points, or adds nothing if it is broken.
    pub(super) fn push(&mut self, kind: GeometryKind, commands: &[u8]) -> Option<usize> {
        let (steps, parts) = (self.steps.len(), self.parts.len());
        let mut reader =
            Commands { wire: Wire::new(commands), cursor: [0, 0], steps: &mut self.steps };
        while self.parts.len() == parts || !reader.wire.rest().is_empty() {
            let Some(points) = reader.part(kind) else {
                self.steps.truncate(steps);
                self.parts.truncate(parts);
                return None;
            };
            self.parts.push(points);
        }
        self.pen = [0, 1].map(|axis| self.pen[axis] + reader.cursor[axis]);
        self.features.push((kind, (self.parts.len() - parts) as u32));
        Some(self.parts[parts..].iter().sum::<u32>() as usize)
    }

    /// Appends the batch's features to the layer's geometry, and empties the batch.
    pub(super) fn drain(&mut self, layer: &mut Layer) -> Result<(), DecodeError> {
        let decode = |tile| mvt_reader::Reader::new(tile)?.get_features_as::<i32>(0);
        let tile = self.as_tile();
        let decoded = tracing::trace_span!("mvt-reader").in_scope(|| decode(tile))?.pop();
        let Some(geo_types::Geometry::LineString(line)) = decoded.map(|it| it.geometry) else {
            return Err(WireError.into());
        };
        let scale = TILE_EXTENT / layer.extent as f32;
        let point = |coord: &Coord<i32>| IVec2::new(coord.x, coord.y);
        let (mut parts, mut pen) = (self.parts.iter(), 0);
        for &(kind, part_count) in &self.features {
            let origin = point(&line.0[pen]);
            for &points in parts.by_ref().take(part_count as usize) {
                let part = match &line.0[pen + 1..][..points as usize] {
                    [open @ .., last]
                        if kind == GeometryKind::Rings && open.first() == Some(last) =>
                    {
                        open
                    }
                    part => part,
                };
                layer
                    .geometry
                    .push_part(part.iter().map(|it| (point(it) - origin).as_vec2() * scale));
                pen += points as usize;
            }
            layer.geometry.end_feature(kind);
        }
        self.clear();
        Ok(())
    }

    /// A tile with one line, which starts at zero and takes every step.
    fn as_tile(&self) -> Vec<u8> {
        let message = || Vec::with_capacity(self.steps.len() + 32);
        let [mut commands, mut feature, mut layer, mut tile] = [(); 4].map(|()| message());
        let points = u64::from(self.parts.iter().sum::<u32>());
        for word in [mvt::MOVE_TO | 1 << 3, 0, 0, mvt::LINE_TO | points << 3] {
            put_varint(&mut commands, word);
        }
        commands.extend_from_slice(&self.steps);
        put_integer(&mut feature, mvt::FEATURE_KIND, GeometryKind::Lines as u64);
        put_bytes(&mut feature, mvt::FEATURE_GEOMETRY, &commands);
        put_integer(&mut layer, mvt::LAYER_VERSION, 2);
        put_bytes(&mut layer, mvt::LAYER_FEATURE, &feature);
        put_bytes(&mut tile, mvt::TILE_LAYER, &layer);
        tile
    }
}

struct Commands<'a> {
    wire: Wire<'a>,
    cursor: [i64; 2],
    steps: &'a mut Vec<u8>,
}

impl Commands<'_> {
    /// Copies the steps of the next part, and returns how many it has. All of a feature's points
    /// are one part.
    fn part(&mut self, kind: GeometryKind) -> Option<u32> {
        let mut points = self.take(mvt::MOVE_TO)?;
        self.follow(points)?;
        let goes_on = match kind {
            GeometryKind::Points => mvt::MOVE_TO,
            _ => (points == 1).then_some(mvt::LINE_TO)?,
        };
        while let Some(count) = self.take(goes_on) {
            self.follow(count)?;
            points += count;
        }
        if kind == GeometryKind::Rings {
            (self.take(mvt::CLOSE_PATH)? == 1).then_some(())?;
        }
        Some(points as u32)
    }

    /// Reads the next command's count, if it is this command and its count is not zero.
    #[inline]
    fn take(&mut self, command: u64) -> Option<u64> {
        let mut ahead = self.wire;
        let word = ahead.varint().ok().filter(|word| word & 7 == command && word >> 3 > 0)?;
        self.wire = ahead;
        Some(word >> 3)
    }

    #[inline]
    fn follow(&mut self, count: u64) -> Option<()> {
        let (start, mut wire, mut cursor) = (self.wire.rest(), self.wire, self.cursor);
        for _ in 0..count {
            for along in &mut cursor {
                *along = along.saturating_add(mvt::unzigzag(wire.varint().ok()?));
                (-MAX_COORDINATE..=MAX_COORDINATE).contains(along).then_some(())?;
            }
        }
        self.steps.extend_from_slice(&start[..start.len() - wire.rest().len()]);
        (self.wire, self.cursor) = (wire, cursor);
        Some(())
    }
}
