//! The public API: an [`Engine`] that loads a scene's tiles, and views that draw them.

mod check;
mod download;
mod engine;
mod error;
mod inspect;
mod load;
mod markers;
mod pick;
mod settings;
mod stats;

pub use check::check;
pub use download::{Download, DownloadSettings, Progress, Region};
pub use engine::{Engine, ViewId};
pub use error::Error;
pub use inspect::{Inspection, KeySummary, LayerSummary, SourceSummary};
pub use settings::Settings;
pub use stats::{FrameReport, Stats};
