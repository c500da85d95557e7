//! The host that draws still pictures.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::recorder::Recorder;
use super::{Device, Picture};
use crate::gpu::{
    Buffer, Completed, Context, During, Frame, GpuError, Image, ImageSpec, Owned, Target, TargetUse,
};
use crate::map::{Engine, Error, FrameReport, ViewId};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// Draws an engine's views into memory.
pub struct Offscreen {
    engine: Engine,
    /// The image, and the buffer that it is read back through.
    target: Option<(Image, Buffer)>,
    recorder: Recorder,
    fence: Owned<vk::Fence>,
    frames: u64,
    context: Arc<Context>,
    device: Arc<Device>,
}

impl Offscreen {
    /// Attaches the engine to the device.
    pub fn new(mut engine: Engine, device: Arc<Device>) -> Result<Self, Error> {
        engine.attach(device.lend(FORMAT))?;
        let context = Context::new(device.lend(FORMAT), u64::MAX)?;
        let recorder = Recorder::new(&context, device.queue_family())?;
        // SAFETY: the device is alive.
        let fence =
            context.own(unsafe { context.device().create_fence(&Default::default(), None) })?;
        Ok(Self { engine, target: None, recorder, fence, frames: 0, context, device })
    }

    /// The engine.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Detaches the engine and returns it, so that it can go on with another device.
    pub fn into_engine(mut self) -> Engine {
        self.engine.detach();
        self.engine
    }

    /// Draws one complete frame: blocks until the view has all its tiles and the device is done.
    pub fn render(&mut self, view: ViewId) -> Result<Picture<'_>, Error> {
        // Under a tight memory cap, a frame can free memory or change which tiles are wanted.
        const MORE_FRAMES: usize = 3;
        let mut settled = || self.engine.load(view).and_then(|()| self.frame(view));
        let mut report = settled()?;
        for _ in 0..MORE_FRAMES {
            if !report.is_complete {
                report = settled()?;
            }
        }
        self.picture(view, report)
    }

    /// Draws a frame with the tiles that are there, and blocks until the device is done.
    pub fn render_now(&mut self, view: ViewId) -> Result<Picture<'_>, Error> {
        let report = self.frame(view)?;
        self.picture(view, report)
    }

    fn picture(&mut self, view: ViewId, report: FrameReport) -> Result<Picture<'_>, Error> {
        let bytes = self.target.as_mut().map(|(_, buffer)| buffer.bytes_mut());
        Ok(Picture::new(
            self.engine.viewport(view)?.size_in_device_px(),
            bytes.unwrap_or_default(),
            report,
        ))
    }

    fn frame(&mut self, view: ViewId) -> Result<FrameReport, Error> {
        let size_px = self.engine.viewport(view)?.size_in_device_px();
        self.context.collect(self.frames);
        self.frames += 1;
        self.context.begin(self.frames);
        let image_px = size_px.map(|px| px.max(1));
        let kept = self.target.take().filter(|(image, _)| image.spec.size_px == image_px);
        let (image, buffer) = kept.map_or_else(|| self.new_target(image_px), Ok)?;
        let report = self.draw(view, &image, &buffer);
        // SAFETY: the frame has been waited for, or was never submitted.
        self.engine.collect(unsafe { Completed::new(self.frames) });
        self.target = Some((image, buffer));
        report
    }

    fn new_target(&self, size_px: [u32; 2]) -> Result<(Image, Buffer), GpuError> {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let spec = ImageSpec::new("the picture", size_px, FORMAT, usage);
        let image = Image::new(&self.context, spec)?;
        let (bytes, usage) =
            (4 * u64::from(size_px[0]) * u64::from(size_px[1]), vk::BufferUsageFlags::TRANSFER_DST);
        Ok((image, Buffer::new(&self.context, spec.name, bytes, usage, MemoryLocation::GpuToCpu)?))
    }

    fn draw(&mut self, view: ViewId, image: &Image, buffer: &Buffer) -> Result<FrameReport, Error> {
        let (raw, commands, size_px) =
            (self.context.device(), self.recorder.commands, image.spec.size_px);
        let target =
            Target { image: *image.handle, view: *image.view, size_px, then: TargetUse::Copy };
        // SAFETY: every earlier frame was waited for, and this one is submitted and waited for
        // below.
        let frame = unsafe {
            self.recorder.begin(raw)?;
            Frame::new(raw.handle(), commands, target, self.frames, self.frames - 1)
        };
        let report = self.engine.record(view, &frame)?;
        if self.engine.viewport(view)?.is_empty() {
            return Ok(report);
        }

        let color = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let extent = vk::Extent3D { width: size_px[0], height: size_px[1], depth: 1 };
        let region = vk::BufferImageCopy::default().image_subresource(color).image_extent(extent);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        // SAFETY: the engine left the image in this layout, and the buffer is as large as it.
        unsafe {
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            raw.cmd_copy_image_to_buffer(commands, target.image, layout, *buffer.handle, &[region]);
            raw.cmd_pipeline_barrier(commands, from, to, Default::default(), &[to_host], &[], &[]);
            raw.end_command_buffer(commands).during("vkEndCommandBuffer")?;
            raw.queue_submit(*self.device.queue(), &[submit], *self.fence)
                .during("vkQueueSubmit")?;
            raw.wait_for_fences(&[*self.fence], true, u64::MAX).during("vkWaitForFences")?;
            raw.reset_fences(&[*self.fence]).during("vkResetFences")?;
        }
        crate::profiler::mark_host_frame();
        Ok(report)
    }
}
