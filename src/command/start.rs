//! Opens the device while the scene is read and its first tiles load.

use std::sync::Arc;

use hairpin::{Device, Engine, Offscreen, ViewId};

use crate::Result;

/// `open` gives an engine and its view.
pub fn offscreen(
    open: impl FnOnce() -> Result<(Engine, ViewId)>,
) -> Result<(Offscreen, ViewId, Arc<Device>)> {
    std::thread::scope(|scope| {
        let opening = std::thread::Builder::new().spawn_scoped(scope, || Device::open(None))?;
        let (mut engine, view) = open()?;
        engine.update(view)?;
        let device = opening.join().map_err(|_| "opening the Vulkan device panicked")??;
        Ok((Offscreen::new(engine, device.clone())?, view, device))
    })
}
