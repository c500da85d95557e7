//! The error of the public API.

use std::path::PathBuf;

use crate::geo::CameraError;
use crate::gpu::GpuError;
use crate::scene::{RouteError, SceneError};
use crate::source::SourceError;

/// Why a call failed. A damaged tile is not an error: it gives a `tracing` warning and is counted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene cannot be read, or does not make sense.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A route cannot be read, or does not make sense.
    #[error(transparent)]
    Route(#[from] RouteError),
    /// A source cannot be opened.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// A camera or a viewport is out of range.
    #[error(transparent)]
    Camera(#[from] CameraError),
    /// Vulkan failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A picture or a region cannot be saved.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// The caller has stopped a download.
    #[error("the download was stopped")]
    Stopped,
    /// The engine's threads cannot be started, or have ended.
    #[error("the tile threads are not running: {0}")]
    Threads(std::io::Error),
    /// There is no display, or it refuses a window.
    #[error("cannot open a window: {0}")]
    Window(String),
    /// The API was called in a way that it does not allow.
    #[error("{0}")]
    Usage(&'static str),
}
