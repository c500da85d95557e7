//! What an engine reports about its work.

use super::arguments::versioned_mut;
use super::engine::{hairpin_engine, with_engine};
use super::status::hairpin_status;
use crate::{FrameReport, Stats};

/// What one frame of one view did. Set `struct_size`, and Hairpin fills the rest.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_frame_report {
    /// The size of this struct.
    pub struct_size: usize,
    /// Whether this was the settled picture, with nothing still on its way.
    pub is_complete: bool,
    /// What was copied into GPU memory for tiles.
    pub uploaded_bytes: u64,
    /// Draw calls.
    pub draws: u32,
    /// Indices and unindexed vertices in those calls.
    pub vertices: u64,
    /// Terrain grids.
    pub grids: u32,
    /// Drapes that were drawn anew.
    pub drapes_drawn: u32,
}

/// An engine's totals. Set `struct_size`, and Hairpin fills the rest.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct hairpin_stats {
    /// The size of this struct.
    pub struct_size: usize,
    /// Tiles with something to draw.
    pub tiles_loaded: u64,
    /// Tiles that have nothing for this scene.
    pub tiles_empty: u64,
    /// Tiles that their source does not have.
    pub tiles_absent: u64,
    /// Tiles that cannot be read. Each gives a warning.
    pub tiles_damaged: u64,
    /// Requests that were dropped because the tile left the view first.
    pub tiles_cancelled: u64,
    /// Tiles that were dropped to stay within the caps.
    pub tiles_evicted: u64,
    /// Tiles that did not fit the memory caps, even with the map at its coarsest.
    pub tiles_crowded_out: u64,
    /// Broken features that were left out of otherwise sound tiles.
    pub dropped_features: u64,
    /// The size of the cached tiles.
    pub cache_bytes: u64,
    /// All the device memory that it has allocated.
    pub gpu_bytes: u64,
    /// All that has been copied into GPU memory for tiles.
    pub uploaded_bytes: u64,
    /// How many half levels coarser than it should be the map is, to fit the memory caps.
    pub coarsening: u32,
}

impl From<FrameReport> for hairpin_frame_report {
    fn from(report: FrameReport) -> Self {
        Self {
            struct_size: size_of::<Self>(),
            is_complete: report.is_complete,
            uploaded_bytes: report.uploaded_bytes as u64,
            draws: report.drawn.draws,
            vertices: report.drawn.vertices,
            grids: report.drawn.grids,
            drapes_drawn: report.drawn.drapes_drawn,
        }
    }
}

impl From<Stats> for hairpin_stats {
    fn from(stats: Stats) -> Self {
        Self {
            struct_size: size_of::<Self>(),
            tiles_loaded: stats.tiles.loaded,
            tiles_empty: stats.tiles.empty,
            tiles_absent: stats.tiles.absent,
            tiles_damaged: stats.tiles.damaged,
            tiles_cancelled: stats.tiles.cancelled,
            tiles_evicted: stats.tiles.evicted,
            tiles_crowded_out: stats.tiles.crowded_out,
            dropped_features: stats.tiles.dropped_features,
            cache_bytes: stats.cache_bytes as u64,
            gpu_bytes: stats.gpu_bytes,
            uploaded_bytes: stats.uploaded_bytes,
            coarsening: stats.coarsening,
        }
    }
}

/// The totals so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_get_stats(
    engine: Option<&hairpin_engine>,
    out: *mut hairpin_stats,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the caller's promise.
        *unsafe { versioned_mut(out, "out") }? = state.engine.stats().into();
        Ok(())
    })
}
