//! What an engine reports about its work.

use crate::frame::TileCounts;
use crate::gpu::DrawCounts;

/// An engine's totals.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// How tiles have ended since the engine started.
    pub tiles: TileCounts,
    /// The size of the cached tiles.
    pub cache_bytes: usize,
    /// All the device memory that it has allocated.
    pub gpu_bytes: u64,
    /// All that has been copied into GPU memory for tiles.
    pub uploaded_bytes: u64,
    /// How many half levels coarser than it should be the map is, to fit the memory caps.
    pub coarsening: u32,
}

/// What one frame of one view did.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct FrameReport {
    /// Whether this was the settled picture. If not, tiles, drapes or the ground are still on their
    /// way, and the host should draw again.
    pub is_complete: bool,
    /// What was copied into GPU memory for tiles.
    pub uploaded_bytes: usize,
    /// What was drawn.
    #[serde(flatten)]
    pub drawn: DrawCounts,
}
