//! Checks a feature's drawing commands, and rewrites them as small features for mvt-reader.
//!
//! mvt-reader reserves room for a feature's whole command stream once for each of its parts, so
//! memory grows with the square of the part count. A *run* is a few parts, passed as a feature of
//! their own. Rings are passed as lines: mvt-reader would copy each ring three times to group it
//! by an `f32` area, and the tessellator groups them by their exact area anyway.

use crate::source::mvt::{self, GeometryKind};
use crate::source::protobuf::{Wire, put_bytes, put_integer};

/// An `f32` holds every whole number up to this, and it is thousands of tiles away.
pub(super) const MAX_COORDINATE: i64 = 1 << 24;

const RUN_PARTS: usize = 8;
/// A run also ends at this size, so that short parts never reserve room for a long one.
const RUN_BYTES: usize = 512;
/// A batch is small enough that what mvt-reader makes of it stays in the processor's cache.
const BATCH_BYTES: usize = 8 << 10;

/// A batch of runs, ready for mvt-reader.
#[derive(Default)]
pub(super) struct Runs {
    /// The runs, as the feature fields of a layer.
    pub(super) wire: Vec<u8>,
    /// For each of the tile's features, its kind and how many runs it became.
    pub(super) features: Vec<(GeometryKind, u32)>,
    commands: Vec<u8>,
    message: Vec<u8>,
}

impl Runs {
    pub(super) fn clear(&mut self) {
        self.wire.clear();
        self.features.clear();
    }

    pub(super) fn is_full(&self) -> bool {
        self.wire.len() >= BATCH_BYTES
    }

    /// Adds a feature and returns its number of points, or adds nothing if it is broken.
    pub(super) fn push_feature(&mut self, kind: GeometryKind, commands: &[u8]) -> Option<usize> {
        let before = self.wire.len();
        let mut reader = Commands { wire: Wire::new(commands), cursor: [0, 0], points: 0 };
        let Some(runs) = self.cut(kind, &mut reader) else {
            self.wire.truncate(before);
            return None;
        };
        self.features.push((kind, runs));
        Some(reader.points)
    }

    fn cut(&mut self, kind: GeometryKind, reader: &mut Commands<'_>) -> Option<u32> {
        let (mut runs, mut parts) = (1, 0);
        self.commands.clear();
        loop {
            let part = reader.part(kind)?;
            let is_full = parts == RUN_PARTS || self.commands.len() + part.len() > RUN_BYTES;
            if is_full && parts > 0 && kind != GeometryKind::Points {
                self.end_run(kind);
                (runs, parts) = (runs + 1, 0);
            }
            self.commands.extend_from_slice(part);
            parts += 1;
            if reader.wire.rest().is_empty() {
                self.end_run(kind);
                return Some(runs);
            }
        }
    }

    fn end_run(&mut self, kind: GeometryKind) {
        let passed_as = if kind == GeometryKind::Points { kind } else { GeometryKind::Lines };
        self.message.clear();
        put_integer(&mut self.message, mvt::FEATURE_KIND, passed_as as u64);
        put_bytes(&mut self.message, mvt::FEATURE_GEOMETRY, &self.commands);
        put_bytes(&mut self.wire, mvt::LAYER_FEATURE, &self.message);
        self.commands.clear();
    }
}

struct Commands<'a> {
    wire: Wire<'a>,
    cursor: [i64; 2],
    points: usize,
}

impl<'a> Commands<'a> {
    /// The bytes of the next part, without a ring's closing command.
    fn part(&mut self, kind: GeometryKind) -> Option<&'a [u8]> {
        let start = self.wire.rest();
        let moves = self.take(mvt::MOVE_TO)?;
        self.follow(moves)?;
        if kind != GeometryKind::Points {
            (moves == 1).then_some(())?;
            while let Some(count) = self.take(mvt::LINE_TO) {
                self.follow(count)?;
            }
        }
        let part = &start[..start.len() - self.wire.rest().len()];
        if kind == GeometryKind::Rings {
            (self.take(mvt::CLOSE_PATH)? == 1).then_some(())?;
        }
        Some(part)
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
        for _ in 0..count {
            for along in &mut self.cursor {
                *along = along.saturating_add(mvt::unzigzag(self.wire.varint().ok()?));
                (-MAX_COORDINATE..=MAX_COORDINATE).contains(along).then_some(())?;
            }
        }
        self.points += count as usize;
        Some(())
    }
}
