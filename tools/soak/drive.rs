//! An engine with its display, and what the host has told it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use hairpin::{
    Device, Engine, Marker, MarkerId, Network, NetworkSettings, Scene, Settings, ViewId,
};

use crate::Result;
use crate::display::Display;
use crate::provider::Faults;
use crate::world::World;

/// How far the engine's clock moves with each step.
const TICK: Duration = Duration::from_millis(50);
const REFRESH: Duration = Duration::from_millis(16);

pub struct Drive<'a> {
    pub engine: Engine,
    pub display: Display,
    pub settings: Settings,
    pub world: &'a World,
    pub faults: Arc<Faults>,
    pub views: Vec<ViewId>,
    /// In the order in which they were added.
    pub markers: Vec<(MarkerId, Marker)>,
    woken: Receiver<()>,
}

impl<'a> Drive<'a> {
    /// It has an empty scene, and no view.
    pub fn new(device: &Arc<Device>, settings: Settings, world: &'a World) -> Result<Self> {
        let (mut network, mut own) = (NetworkSettings::default(), settings.clone());
        network.cache_dir = None;
        (network.timeout, network.patience) = (Duration::from_millis(500), Duration::ZERO);
        own.network = Network::new(network);
        let (mut engine, mut display) = (Engine::new(Scene::new(), own)?, Display::new(device));
        let (wake, woken) = mpsc::sync_channel(1);
        engine.set_wake(move || _ = wake.try_send(()));
        engine.set_time(Duration::ZERO);
        display.attach(&mut engine)?;
        let (faults, views, markers) = Default::default();
        Ok(Self { engine, display, settings, world, faults, views, markers, woken })
    }

    pub fn add_marker(&mut self, marker: Marker) -> Result {
        self.markers.push((self.engine.add_marker(marker.clone())?, marker));
        Ok(())
    }

    /// Waits a moment for news as a display would, moves the clock on, and draws the views that
    /// need it.
    pub fn tick(&mut self) -> Result {
        _ = self.woken.recv_timeout(REFRESH);
        self.engine.set_time(self.engine.time() + TICK);
        for &view in &self.views {
            if self.engine.needs_frame(view)? || self.engine.viewport(view)?.is_empty() {
                self.display.draw(&mut self.engine, view)?;
            }
        }
        Ok(())
    }

    /// Draws a view only when the engine asks for it, until a frame is complete. Returns its
    /// pixels, or `None` if the engine has asked for nothing within `patience`.
    pub fn settle(&mut self, view: ViewId, patience: Duration) -> Result<Option<Vec<[u8; 4]>>> {
        loop {
            while !self.engine.needs_frame(view)? {
                if self.woken.recv_timeout(patience).is_err() {
                    return Ok(None);
                }
            }
            self.engine.set_time(self.engine.time() + 4 * TICK);
            if self.display.draw(&mut self.engine, view)?.is_complete {
                // Labels stay where they are while they fit, and this has them chosen afresh.
                match self.engine.load(view) {
                    Ok(()) if self.display.draw(&mut self.engine, view)?.is_complete => {
                        return self.display.finish(&mut self.engine).map(Some);
                    }
                    Ok(()) | Err(hairpin::Error::Source(_)) => {}
                    Err(error) => return Err(error.into()),
                }
            }
        }
    }
}
