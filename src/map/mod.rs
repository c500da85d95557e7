//! The public API: an [`Engine`] that loads a scene's tiles, and views that draw them.

mod attribution;
mod budget;
mod cameras;
mod check;
mod damage;
mod download;
mod engine;
mod error;
mod frames;
mod gestures;
mod inspect;
mod load;
mod markers;
mod pace;
mod pick;
mod position;
mod route;
mod scenes;
mod settings;
mod stats;
mod view;
mod views;

pub use check::check;
pub use download::{Download, DownloadSettings, Progress, Region};
pub use engine::Engine;
pub use error::Error;
pub use gestures::{Gestures, Pointer};
pub use inspect::{Inspection, KeySummary, LayerSummary, SourceSummary};
pub use settings::{Antialiasing, Settings};
pub use stats::{FrameReport, Stats};
pub use views::ViewId;
