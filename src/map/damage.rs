//! Warns of damaged tiles, once each, though a tile may be read again and again: for its labels,
//! for terrain and for hillshade, after an edit, or after the cache has let it go.

use foldhash::HashSet;

use crate::geo::TileId;
use crate::pipeline::Outcome;

/// Beyond this many, the tiles are forgotten, and may warn again.
const MAX_REMEMBERED: usize = 4096;

/// The tiles that have given a warning, each with the name of its source.
#[derive(Default)]
pub(super) struct DamageLog(HashSet<(String, TileId)>);

impl DamageLog {
    /// What is wrong with a tile, if anything.
    pub(super) fn problem(outcome: &Outcome) -> Option<String> {
        match outcome {
            Outcome::Damaged(cause) => Some(format!("is damaged and was skipped: {cause}")),
            Outcome::Meshes { dropped_features: count @ 1.., .. } => {
                Some(format!("has damaged features, which were skipped ({count})"))
            }
            _ => None,
        }
    }

    pub(super) fn warn(&mut self, source: &str, tile: TileId, problem: &str) {
        if self.0.len() == MAX_REMEMBERED {
            self.0.clear();
        }
        if self.0.insert((source.into(), tile)) {
            tracing::warn!("tile {tile} of source `{source}` {problem}");
        }
    }
}
