//! Draws into a window, with two frames in flight.

use std::sync::Arc;
use std::time::Instant;

use ash::vk;
use glam::{DVec2, UVec2};

use super::LastFrame;
use super::notes::Notes;
use super::overlay::Overlay;
use super::panel::Panel;
use super::swapchain::{Surface, Swapchain};
use crate::geo::Viewport;
use crate::gpu::{Context, During, Frame, GpuError, Owned, Target, TargetUse};
use crate::host::Device;
use crate::host::recorder::Recorder;
use crate::map::{Engine, Error, ViewId};
use crate::scene::Color;

const FRAMES_IN_FLIGHT: u64 = 2;

/// What one frame in flight needs.
struct Flight {
    recorder: Recorder,
    acquired: Owned<vk::Semaphore>,
    finished: Owned<vk::Fence>,
}

impl Flight {
    fn new(context: &Arc<Context>, queue_family: u32) -> Result<Self, GpuError> {
        let raw = context.device();
        let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the device is alive.
        unsafe {
            Ok(Self {
                recorder: Recorder::new(context, queue_family)?,
                acquired: context.own(raw.create_semaphore(&Default::default(), None))?,
                finished: context.own(raw.create_fence(&signalled, None))?,
            })
        }
    }
}

/// A device, and all that it takes to show its frames in a window. After an error it can only be
/// dropped, which waits for the frames in flight.
pub(super) struct Screen {
    swapchain: Option<Swapchain>,
    is_stale: bool,
    flights: Vec<Flight>,
    /// How many have been submitted.
    frames: u64,
    format: vk::Format,
    context: Arc<Context>,
    surface: Arc<Surface>,
    device: Arc<Device>,
}

impl Screen {
    /// Opens a device for the window, and attaches the engine to it.
    pub(super) fn new(
        window: Arc<winit::window::Window>,
        engine: &mut Engine,
    ) -> Result<Self, Error> {
        let (surface, device) = Surface::open(window)?;
        let format = surface.format(&device)?;
        let context = Context::new(device.lend(format), u64::MAX)?;
        let flights = (0..FRAMES_IN_FLIGHT).map(|_| Flight::new(&context, device.queue_family()));
        let flights = flights.collect::<Result<_, _>>()?;
        engine.attach(device.lend(format))?;
        let surface = surface.into();
        Ok(Self {
            swapchain: None,
            is_stale: true,
            flights,
            frames: 0,
            format,
            context,
            surface,
            device,
        })
    }

    /// Has the next frame follow a change of the window's size.
    pub(super) fn resize(&mut self) {
        self.is_stale = true;
    }

    /// Makes ready for a frame, and returns the view that fills the window, unless it has no area.
    pub(super) fn prepare(&mut self, pixel_ratio: f64) -> Result<Option<Viewport>, GpuError> {
        if std::mem::take(&mut self.is_stale) {
            self.wait_until_idle()?;
            let (on, old) = ((&self.surface, self.format), self.swapchain.take());
            self.swapchain = Swapchain::new(on, (&self.device, &self.context), old)?;
        }
        Ok(self.swapchain.as_ref().and_then(|swapchain| fitted(swapchain.size_px, pixel_ratio)))
    }

    /// Draws and presents a view of that size. `None` if the window has changed in the meantime.
    pub(super) fn draw(
        &mut self,
        engine: &mut Engine,
        view: ViewId,
        notes: &mut Notes,
    ) -> Result<Option<LastFrame>, Error> {
        let Some(index) = self.acquire()? else { return Ok(None) };
        let Some(swapchain) = &self.swapchain else { return Ok(None) };
        let (started, raw, number) = (Instant::now(), self.context.device(), self.frames + 1);
        let (slide, commands) =
            (&swapchain.slides[index as usize], self.flight().recorder.commands);
        let completed = number.saturating_sub(FRAMES_IN_FLIGHT);
        self.context.collect(completed);
        self.context.begin(number);

        let viewport = engine.viewport(view)?;
        let (whole_px, size_px) = (UVec2::from(swapchain.size_px), viewport.size_in_device_px());
        // Whole logical pixels may leave a sliver of the window over.
        let margins = UVec2::AXES.map(|axis| axis * UVec2::from(size_px));
        let margins = margins.map(|at| (at, Panel::filled(whole_px - at, Color::hex(0))));
        let mut panels = Vec::from_iter(margins.iter().map(|(at, panel)| (*at, panel)));
        panels.extend(notes.panels(whole_px, viewport.pixel_ratio as f32));
        let overlay = Overlay::new(&self.context, self.format, &panels)?;

        let then = if overlay.is_some() { TargetUse::Draw } else { TargetUse::Present };
        let target = Target { image: slide.image, view: *slide.view, size_px, then };
        // SAFETY: `acquire` waited for this buffer's last frame. This one is submitted below, and
        // all are waited for before the engine is detached.
        let frame = unsafe {
            self.flight().recorder.begin(raw)?;
            Frame::new(raw.handle(), commands, target, number, completed)
        };
        let report = engine.record(view, &frame)?;
        if let Some(overlay) = overlay {
            // SAFETY: the engine has left the image as `then` says.
            unsafe { overlay.record(raw, commands, slide.image) };
        }
        let cpu_time = started.elapsed();
        self.is_stale |= self.present(swapchain, index)?;
        self.frames = number;
        crate::profiler::mark_host_frame();
        Ok(Some(LastFrame { report, cpu_time }))
    }

    /// That of the frame that is being drawn.
    fn flight(&self) -> &Flight {
        &self.flights[(self.frames % FRAMES_IN_FLIGHT) as usize]
    }

    /// Waits for a frame to be free, and for an image to draw it in.
    fn acquire(&mut self) -> Result<Option<u32>, GpuError> {
        let _span = tracing::debug_span!("acquire").entered();
        let (Some(Swapchain { api, handle, .. }), flight) = (&self.swapchain, self.flight()) else {
            return Ok(None);
        };
        // SAFETY: once the fence is signalled, the semaphore's last wait is over.
        let acquired = unsafe {
            let finished =
                self.context.device().wait_for_fences(&[*flight.finished], true, u64::MAX);
            finished.during("vkWaitForFences")?;
            api.acquire_next_image(*handle, u64::MAX, *flight.acquired, vk::Fence::null())
        };
        if acquired == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.is_stale = true;
            return Ok(None);
        }
        Ok(Some(acquired.during("vkAcquireNextImageKHR")?.0))
    }

    /// Submits the frame and has its image shown. Returns whether the swapchain should be replaced.
    fn present(&self, swapchain: &Swapchain, index: u32) -> Result<bool, GpuError> {
        let _span = tracing::debug_span!("present").entered();
        let (raw, flight, queue) = (self.context.device(), self.flight(), self.device.queue());
        let (acquired, drawn) = ([*flight.acquired], [*swapchain.slides[index as usize].drawn]);
        let submit = vk::SubmitInfo::default()
            .wait_semaphores(&acquired)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT])
            .command_buffers(std::slice::from_ref(&flight.recorder.commands))
            .signal_semaphores(&drawn);
        let present = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(std::slice::from_ref(&swapchain.handle))
            .image_indices(std::slice::from_ref(&index));
        self.surface.window.pre_present_notify();
        // SAFETY: the image was acquired, and the buffer leaves it ready to be presented.
        let presented = unsafe {
            raw.end_command_buffer(flight.recorder.commands).during("vkEndCommandBuffer")?;
            raw.reset_fences(&[*flight.finished]).during("vkResetFences")?;
            raw.queue_submit(*queue, &[submit], *flight.finished).during("vkQueueSubmit")?;
            swapchain.api.queue_present(*queue, &present)
        };
        if presented == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            Ok(true)
        } else {
            presented.during("vkQueuePresentKHR")
        }
    }

    fn wait_until_idle(&self) -> Result<(), GpuError> {
        // SAFETY: the queue is locked.
        unsafe { self.context.device().queue_wait_idle(*self.device.queue()) }
            .during("vkQueueWaitIdle")
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A lost device has nothing in flight either.
        _ = self.wait_until_idle();
    }
}

/// The largest view that fits in so many device pixels.
fn fitted(size_px: [u32; 2], pixel_ratio: f64) -> Option<Viewport> {
    let room: DVec2 = UVec2::from(size_px).as_dvec2() + 0.49;
    let [width, height] = (room / pixel_ratio).as_uvec2().min(UVec2::splat(16384)).to_array();
    (width > 0 && height > 0).then_some(Viewport { width, height, pixel_ratio })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_view_fills_the_window_to_within_a_logical_pixel() {
        for (side, ratio) in
            (3..999).flat_map(|side| [0.5, 1.0, 1.25, 1.5, 2.0, 3.0].map(|it| (side, it)))
        {
            let [width, _] = fitted([side; 2], ratio).unwrap().size_in_device_px();
            assert!(width <= side && f64::from(side - width) < ratio, "{side} at {ratio}");
        }
        assert_eq!(fitted([1, 500], 2.0), None);
    }
}
