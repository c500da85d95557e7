//! How much of the machine an engine may use.

use super::Error;
use crate::frame::DrapeLimits;
use crate::geo::Viewport;
use crate::source::Network;

/// How much of the machine an engine may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The number of threads that run the stages. The default is one a core, up to four.
    pub workers: usize,
    /// Tiles that no view needs are evicted while all tiles together are larger than this.
    pub cache_bytes: usize,
    /// The most that one frame of one view copies into GPU memory.
    pub upload_bytes_per_frame: usize,
    /// The most that one view's drapes may take. At the limit terrain gets blurrier, the distance
    /// first.
    pub drape_bytes: usize,
    /// The most drapes that one frame of one view redraws. The others keep their old content, or
    /// borrow their parent's, until their turn comes. Ground that would be bare does not wait.
    pub drapes_per_frame: usize,
    /// The connections and the disk cache for sources on servers.
    pub network: Network,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            workers: std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4)),
            cache_bytes: 64 << 20,
            upload_bytes_per_frame: 4 << 20,
            drape_bytes: 256 << 20,
            drapes_per_frame: 6,
            network: Network::default(),
        }
    }
}

impl Settings {
    pub(super) fn validate(&self) -> Result<(), Error> {
        let has_budgets = self.upload_bytes_per_frame > 0 && self.drapes_per_frame > 0;
        let is_valid = has_budgets && (1..=256).contains(&self.workers);
        is_valid
            .then_some(())
            .ok_or(Error::Usage("the settings need 1 to 256 workers, and budgets above zero"))
    }

    pub(super) fn drape_limits(&self, viewport: &Viewport) -> DrapeLimits {
        let size_px = ((512.0 * viewport.pixel_ratio) as u32).next_multiple_of(64).min(2048);
        // Four bytes a pixel, and a third more for the mip levels.
        let count = self.drape_bytes / (size_px as usize).pow(2) * 3 / 16;
        DrapeLimits { size_px, count: count.max(8), per_frame: self.drapes_per_frame }
    }
}
