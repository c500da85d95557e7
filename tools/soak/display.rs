//! A host with frames in flight. It submits each only when its turn has come to complete, so the
//! validation layer sees anything that the engine has destroyed too early.

use std::collections::VecDeque;
use std::sync::Arc;

use hairpin::{
    Completed, Device, Engine, Error, Frame, FrameReport, GpuError, Target, TargetUse, ViewId,
};

use crate::Result;
use crate::canvas::{Canvas, FORMAT};

const IN_FLIGHT: usize = 2;
const SPARE_CANVASES: usize = 4;

pub struct Display {
    in_flight: VecDeque<Canvas>,
    spare: VecDeque<Canvas>,
    completed: u64,
    pub device: Arc<Device>,
    /// How many frames had to be recorded again, once those in flight had given back memory.
    pub repeated: u32,
}

impl Display {
    pub fn new(device: &Arc<Device>) -> Self {
        let device = device.clone();
        Self {
            in_flight: VecDeque::new(),
            spare: VecDeque::new(),
            completed: 0,
            device,
            repeated: 0,
        }
    }

    pub fn frames(&self) -> u64 {
        self.completed + self.in_flight.len() as u64
    }

    /// Gives the engine the device, as if the one before had been lost.
    pub fn attach(&mut self, engine: &mut Engine) -> Result {
        self.finish(engine)?;
        engine.detach();
        Ok(engine.attach(self.device.lend(FORMAT))?)
    }

    /// Answers a lack of memory as the manual says. The second try must succeed.
    pub fn draw(&mut self, engine: &mut Engine, view: ViewId) -> Result<FrameReport> {
        let first = self.record(engine, view);
        let error = first.as_ref().err().and_then(|error| error.downcast_ref());
        if !matches!(error, Some(Error::Gpu(GpuError::OutOfMemory { .. }))) {
            return first;
        }
        self.repeated += 1;
        engine.trim();
        self.finish(engine)?;
        self.record(engine, view)
    }

    fn record(&mut self, engine: &mut Engine, view: ViewId) -> Result<FrameReport> {
        if self.in_flight.len() > IN_FLIGHT {
            self.complete_one()?;
        }
        let viewport = engine.viewport(view)?;
        let size_px = viewport.size_in_device_px().map(|px| px.max(1));
        let mut canvas = self.canvas(size_px)?;
        let target =
            Target { image: canvas.image, view: canvas.view, size_px, then: TargetUse::Copy };
        let (device, commands) = (self.device.raw().2.handle(), canvas.begin()?);
        // SAFETY: frames are submitted once and in order, and count as completed only after that.
        let frame =
            unsafe { Frame::new(device, commands, target, self.frames() + 1, self.completed) };
        let report = engine.record(view, &frame)?;
        if !viewport.is_empty() {
            self.in_flight.push_back(canvas);
        }
        Ok(report)
    }

    /// Completes all frames, and returns the pixels of the last.
    pub fn finish(&mut self, engine: &mut Engine) -> Result<Vec<[u8; 4]>> {
        let mut pixels = Vec::new();
        while let Some(next) = self.complete_one()? {
            pixels = next;
        }
        // SAFETY: they have been waited for.
        engine.collect(unsafe { Completed::new(self.completed) });
        Ok(pixels)
    }

    fn complete_one(&mut self) -> Result<Option<Vec<[u8; 4]>>> {
        let Some(mut canvas) = self.in_flight.pop_front() else { return Ok(None) };
        // SAFETY: the engine has left the image ready for a copy.
        let pixels = unsafe { canvas.finish() }?;
        self.completed += 1;
        self.spare.push_front(canvas);
        self.spare.truncate(SPARE_CANVASES);
        Ok(Some(pixels))
    }

    fn canvas(&mut self, size_px: [u32; 2]) -> Result<Canvas> {
        let fits = |it: &Canvas| [it.extent.width, it.extent.height] == size_px;
        let spare = self.spare.iter().position(fits).and_then(|index| self.spare.remove(index));
        // SAFETY: the device outlives the canvases, and only this thread uses its queue.
        let new = || unsafe { Canvas::new(self.device.raw(), self.device.queue_family(), size_px) };
        Ok(spare.map_or_else(new, Ok)?)
    }
}
