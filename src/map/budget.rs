//! Shares the memory caps among all that an engine holds.
//!
//! What has a fixed size comes off first. Drapes and tiles share the rest, and get coarser to fit.

use super::Settings;
use super::settings::Antialiasing;
use super::view::View;
use crate::frame::{Allowance, DrapeLimits, Repertoire, Weight};
use crate::geo::Viewport;
use crate::gpu::{Backend, GpuLimits};
use crate::pipeline::Pipeline;

const MIB: usize = 1 << 20;
/// What a worker needs for the densest city tiles, with those that wait for it.
const WORKER_BYTES: usize = 12 * MIB;
/// The caches of shaped words, glyphs and elevation rims, and a frame's plan.
const CACHES_BYTES: usize = 12 * MIB;
/// The blocks of GPU memory that are never full, and the glyph atlas before it is made.
const SLACK_BYTES: usize = 10 * MIB;
const ATLAS_BYTES: usize = 4 * MIB;
const FEWEST_DRAPES: usize = 8;
/// What a frame gets however little is free just now.
const LAST_DRAPES: usize = 4;
const SMALLEST_DRAPE_PX: u32 = 128;

/// How the caps are shared, for some views and a scene.
#[derive(Default)]
pub(super) struct Budget {
    pub(super) tiles: Allowance,
    drape_bytes_per_px: f64,
    most_drape_bytes: usize,
    drape_px: u32,
    drapes_per_frame: usize,
    scratch_bytes_per_px: usize,
    /// Those, and the images that a view may be composed of.
    view_bytes_per_px: usize,
    /// Drapes do not grow beyond this much GPU memory in all.
    ceiling_bytes: usize,
}

fn area_px(viewport: &Viewport) -> usize {
    viewport.size_in_device_px().map(|px| px as usize).iter().product()
}

/// Four bytes a pixel, and a third more for the mip levels.
fn drape_bytes(size_px: u32) -> usize {
    (size_px as usize).pow(2) * 16 / 3
}

impl Budget {
    pub(super) const LEAST_GPU_BYTES: usize = 48 * MIB;

    pub(super) fn least_cpu_bytes(workers: usize) -> usize {
        workers * WORKER_BYTES + CACHES_BYTES + 8 * MIB
    }

    /// The most for tiles that are finished and wait to be uploaded.
    pub(super) fn finished_bytes(settings: &Settings) -> usize {
        Self::spare_cpu_bytes(settings) / 4
    }

    /// The most for the answers of remote elevation sources that are kept for their neighbours.
    pub(super) fn kept_elevation_bytes(settings: &Settings) -> usize {
        Self::spare_cpu_bytes(settings) / 6
    }

    fn spare_cpu_bytes(settings: &Settings) -> usize {
        settings.cpu_bytes - settings.workers * WORKER_BYTES - CACHES_BYTES
    }

    pub(super) fn gpu_limits(settings: &Settings) -> GpuLimits {
        GpuLimits {
            cap_bytes: settings.gpu_bytes as u64,
            // Enough for the markers' atlas, or for one more view while tiles make way for it.
            headroom_bytes: (settings.gpu_bytes / 6).max(16 * MIB) as u64,
            is_multisampled: settings.antialiasing == Antialiasing::Msaa,
            threads: settings.workers,
        }
    }

    pub(super) fn new<'a>(
        settings: &Settings,
        Repertoire { scene, programs, .. }: &'a Repertoire,
        views: impl ExactSizeIterator<Item = &'a View> + Clone,
        backend: Option<&Backend>,
    ) -> Self {
        let GpuLimits { headroom_bytes, is_multisampled, .. } = Self::gpu_limits(settings);
        // A scene that is on its way out still needs its drapes.
        let shown = views.clone().map(|view| &view.shown.program.scene);
        let mut looks = scene.themes.values().chain([scene]).chain(shown);
        let has_terrain = looks.any(|look| look.terrain.is_some());
        let (count, px) = (views.len(), views.map(|view| area_px(&view.viewport)).sum::<usize>());
        // Depth, or four samples of depth and of colour; and the images that are composed.
        let scratch_bytes_per_px = if is_multisampled { 32 } else { 4 };
        let composes = backend.is_some_and(Backend::always_composes);
        let layers = if scene.themes.is_empty() { usize::from(composes) } else { 2 };
        let layers = layers + usize::from(programs.iter().any(|it| it.may_draw_apart()));
        let shared = backend.map_or(0, |gpu| gpu.shared_bytes() as usize).max(ATLAS_BYTES);
        let view_bytes_per_px = scratch_bytes_per_px + 4 * layers;
        let fixed = SLACK_BYTES + shared + px * view_bytes_per_px;
        let spare = (settings.gpu_bytes - headroom_bytes as usize).saturating_sub(fixed);
        let drapes = if has_terrain { spare / 2 } else { 0 };

        let remote = scene.sources.values().filter(|it| it.is_remote() || it.provider.is_some());
        let has_heights = remote.clone().any(|it| it.encoding.is_some());
        let kept = usize::from(has_heights) * settings.network.kept_bytes();
        let arrivals =
            remote.count().min(1) * Pipeline::arrivals_bytes(Self::finished_bytes(settings));
        // The other third is for what waits to be uploaded: finished tiles, and those of a route.
        let cpu_bytes = Self::spare_cpu_bytes(settings) / 3 * 2;
        let most = Weight {
            gpu_bytes: spare - drapes.min(settings.drape_bytes.saturating_mul(count)),
            cpu_bytes: cpu_bytes.saturating_sub(kept + arrivals).max(cpu_bytes / 2),
        };
        Self {
            tiles: Allowance { most, cache_bytes: settings.cache_bytes },
            drape_bytes_per_px: drapes as f64 / px.max(1) as f64,
            most_drape_bytes: settings.drape_bytes,
            drape_px: settings.drape_px,
            drapes_per_frame: settings.drapes_per_frame,
            scratch_bytes_per_px,
            view_bytes_per_px,
            ceiling_bytes: settings.gpu_bytes - headroom_bytes as usize / 4,
        }
    }

    /// What a set of drapes needs once, to be drawn into.
    fn scratch_bytes(&self, size_px: u32) -> usize {
        self.scratch_bytes_per_px * (size_px as usize).pow(2)
    }

    /// A view's share, whatever is free just now.
    pub(super) fn drape_share(&self, viewport: &Viewport) -> DrapeLimits {
        let bytes = (self.drape_bytes_per_px * area_px(viewport) as f64) as usize;
        let count = |size_px| {
            let left = bytes.saturating_sub(self.scratch_bytes(size_px));
            left.min(self.most_drape_bytes) / drape_bytes(size_px)
        };
        let wanted = (f64::from(self.drape_px) * viewport.pixel_ratio) as u32;
        let mut size_px = wanted.next_multiple_of(64).min(2048);
        while count(size_px) < FEWEST_DRAPES && size_px > SMALLEST_DRAPE_PX {
            size_px /= 2;
        }
        let count = count(size_px).max(FEWEST_DRAPES);
        DrapeLimits { size_px, count, per_frame: self.drapes_per_frame, is_hidden: false }
    }

    /// The limits for the act that a view shows and for one that takes over, when the engine has
    /// this much GPU memory. The second has smaller drapes if there is no room for two sets, and so
    /// has any new set while other views or frames in flight hold its share.
    pub(super) fn drape_limits(&self, view: &View, used_bytes: u64) -> [DrapeLimits; 2] {
        let share = self.drape_share(&view.viewport);
        let own_bytes = view.images.bytes(view.viewport.size_in_device_px()) as usize;
        let lacking = (area_px(&view.viewport) * self.view_bytes_per_px).saturating_sub(own_bytes);
        let mut free = self.ceiling_bytes.saturating_sub(used_bytes as usize + lacking);
        let had = view.shown.planner.drapes();
        let coming = view.change.as_ref().map(|change| change.act.planner.drapes());
        let coming_px = match coming.filter(|drapes| drapes.count > 0) {
            Some(drapes) => drapes.size_px.min(share.size_px),
            None if (had.count + FEWEST_DRAPES) * drape_bytes(share.size_px) > free / 2 => {
                share.size_px / 2
            }
            None => share.size_px,
        };
        let mut claim =
            |had, size_px| self.claim_drapes(had, DrapeLimits { size_px, ..share }, &mut free);
        [claim(had, share.size_px), claim(coming.unwrap_or_default(), coming_px)]
    }

    /// As much of what an act wants as fits into the free bytes, which it then takes from.
    fn claim_drapes(&self, had: DrapeLimits, wanted: DrapeLimits, free: &mut usize) -> DrapeLimits {
        let kept = |size_px| if had.size_px == size_px { had.count } else { 0 };
        let least_bytes = |size_px| match kept(size_px) {
            0 => self.scratch_bytes(size_px) + LAST_DRAPES * drape_bytes(size_px),
            _ => 0,
        };
        let mut size_px = wanted.size_px;
        while least_bytes(size_px) > *free && size_px > SMALLEST_DRAPE_PX {
            size_px /= 2;
        }
        let kept = kept(size_px);
        if kept == 0 {
            *free = free.saturating_sub(self.scratch_bytes(size_px));
        }
        let more = (*free / drape_bytes(size_px)).min(wanted.count.saturating_sub(kept));
        // Few are made at once while two acts grow.
        *free -= more.min(FEWEST_DRAPES) * drape_bytes(size_px);
        DrapeLimits { size_px, count: (kept + more).clamp(LAST_DRAPES, wanted.count), ..wanted }
    }
}
