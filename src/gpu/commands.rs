//! The commands that Hairpin records, over the host's command buffer.
//!
//! Every call rests on the same two promises. The host's [`Frame`] says that the buffer is
//! recording. The back end passes only its own objects, which retire after the frame completes.

use std::ops::Range;

use ash::ext::extended_dynamic_state;
use ash::vk;

use super::arena::Span;
use super::barrier::{self, Use};
use super::descriptors::{PUSH_CONSTANT_BYTES, STAGES};
use super::render_pass::Framebuffer;
use super::slicer::{SLICE_INDICES, Slicer};
use super::{Frame, HostDevice, Image};
use crate::stage::MipChain;

/// What one frame of one view drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct DrawCounts {
    /// Draw calls.
    pub draws: u32,
    /// Indices and unindexed vertices in those calls.
    pub vertices: u64,
    /// Terrain grids.
    pub grids: u32,
    /// Drapes that were drawn anew.
    pub drapes_drawn: u32,
}

/// Tightly packed rows in a span, and their place in an image.
pub(super) struct Patch {
    /// Where in the span they start.
    pub(super) at: u64,
    pub(super) level: u32,
    pub(super) corner: [u32; 2],
    pub(super) size_px: [u32; 2],
}

pub(super) struct Commands<'a> {
    device: &'a ash::Device,
    dynamic_state: Option<&'a extended_dynamic_state::Device>,
    buffer: vk::CommandBuffer,
    layout: vk::PipelineLayout,
    slicer: Option<&'a Slicer>,
    /// How many slices have been cut, and how many more indices the next one takes.
    slices: u32,
    slice_room: u32,
    pub(super) counts: DrawCounts,
}

fn level(mip_level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(mip_level)
        .layer_count(1)
}

fn whole([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}

impl<'a> Commands<'a> {
    pub(super) fn new(
        host: &'a HostDevice,
        frame: &'a Frame,
        layout: vk::PipelineLayout,
        slicer: Option<&'a Slicer>,
    ) -> Self {
        let device = &host.device;
        // SAFETY: see the module's comment.
        slicer.inspect(|slicer| unsafe { slicer.start(device, frame.commands) });
        Self {
            device,
            dynamic_state: host.dynamic_state.as_ref(),
            buffer: frame.commands,
            layout,
            slicer,
            slices: 0,
            slice_room: SLICE_INDICES,
            counts: DrawCounts::default(),
        }
    }

    /// One barrier that takes some levels of several colour images from one use to the next.
    pub(super) fn transition(
        &mut self,
        images: &[vk::Image],
        levels: Range<u32>,
        from: Use,
        to: Use,
    ) {
        // SAFETY: see the module's comment.
        unsafe { barrier::transition(self.device, self.buffer, images, levels, [from, to]) };
    }

    /// Fills parts of an image.
    pub(super) fn copy_patches(&mut self, from: &Span, to: &Image, patches: &[Patch]) {
        let region = |patch: &Patch| {
            let [x, y] = patch.corner.map(|px| px as i32);
            vk::BufferImageCopy::default()
                .buffer_offset(from.offset() + patch.at)
                .image_subresource(level(patch.level))
                .image_offset(vk::Offset3D { x, y, z: 0 })
                .image_extent(whole(patch.size_px).extent.into())
        };
        let regions: Vec<_> = patches.iter().map(region).collect();
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_copy_buffer_to_image(
                self.buffer,
                from.buffer,
                *to.handle,
                Use::COPIED_TO.0,
                &regions,
            )
        };
    }

    /// Fills the other mip levels of images whose first is ready to be copied from, and leaves them
    /// ready to be sampled. They must have as many levels, and go through each step together, so that
    /// they share barriers.
    pub(super) fn fill_levels(&mut self, images: &[&Image]) {
        let handles: Vec<_> = images.iter().map(|image| *image.handle).collect();
        let levels = images.first().map_or(1, |image| image.spec.levels);
        self.transition(&handles, 1..levels, Use::DISCARDED, Use::COPIED_TO);
        for level in 1..levels {
            images.iter().for_each(|image| self.shrink(image, level));
            self.transition(&handles, level..level + 1, Use::COPIED_TO, Use::COPIED_FROM);
        }
        self.transition(&handles, 0..levels, Use::COPIED_FROM, Use::SAMPLED);
    }

    fn shrink(&mut self, image: &Image, to: u32) {
        let corners = |level: u32| {
            let [x, y] = MipChain::level_px(image.spec.size_px, level).map(|px| px as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let blit = vk::ImageBlit::default()
            .src_subresource(level(to - 1))
            .src_offsets(corners(to - 1))
            .dst_subresource(level(to))
            .dst_offsets(corners(to));
        let (image, from, to) = (*image.handle, Use::COPIED_FROM.0, Use::COPIED_TO.0);
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_blit_image(
                self.buffer,
                image,
                from,
                image,
                to,
                &[blit],
                vk::Filter::LINEAR,
            )
        };
    }

    /// Clears a framebuffer, and has `draw` draw on the whole of it.
    pub(super) fn pass(
        &mut self,
        framebuffer: &Framebuffer,
        clear: [f32; 4],
        draw: impl FnOnce(&mut Self),
    ) {
        let (area, [width, height]) =
            (whole(framebuffer.size_px), framebuffer.size_px.map(|px| px as f32));
        // Depth is reversed, so 0 is infinitely far.
        let color = vk::ClearValue { color: vk::ClearColorValue { float32: clear } };
        let clears = [color, vk::ClearValue::default(), color];
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(framebuffer.pass)
            .framebuffer(*framebuffer.handle)
            .render_area(area)
            .clear_values(&clears);
        let viewport = vk::Viewport::default().width(width).height(height).max_depth(1.0);
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_begin_render_pass(self.buffer, &info, vk::SubpassContents::INLINE);
            self.device.cmd_set_viewport(self.buffer, 0, &[viewport]);
            self.device.cmd_set_scissor(self.buffer, 0, &[area]);
        }
        self.set_mask(0);
        draw(self);
        // SAFETY: see the module's comment.
        unsafe { self.device.cmd_end_render_pass(self.buffer) };
    }

    /// Sets the stencil back to 0, and perhaps the depth.
    pub(super) fn reset(&mut self, size_px: [u32; 2], depth: bool) {
        let depth = if depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::empty() };
        let stencil =
            vk::ClearAttachment::default().aspect_mask(depth | vk::ImageAspectFlags::STENCIL);
        let rect = vk::ClearRect::default().rect(whole(size_px)).layer_count(1);
        // SAFETY: see the module's comment.
        unsafe { self.device.cmd_clear_attachments(self.buffer, &[stencil], &[rect]) };
    }

    pub(super) fn set_mask(&mut self, mask: u8) {
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_set_stencil_reference(
                self.buffer,
                vk::StencilFaceFlags::FRONT_AND_BACK,
                mask.into(),
            )
        };
    }

    /// For pipelines whose mask is optional.
    pub(super) fn test_mask(&mut self, tests: bool) {
        // SAFETY: see the module's comment. The functions are there only if the feature is.
        self.dynamic_state
            .inspect(|it| unsafe { it.cmd_set_stencil_test_enable(self.buffer, tests) });
    }

    pub(super) fn bind_pipeline(&mut self, pipeline: vk::Pipeline) {
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_bind_pipeline(self.buffer, vk::PipelineBindPoint::GRAPHICS, pipeline)
        };
    }

    pub(super) fn bind_sets(&mut self, first: u32, sets: &[vk::DescriptorSet], offsets: &[u32]) {
        let point = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_bind_descriptor_sets(
                self.buffer,
                point,
                self.layout,
                first,
                sets,
                offsets,
            )
        };
    }

    pub(super) fn bind_indices(&mut self, span: &Span) {
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_bind_index_buffer(
                self.buffer,
                span.buffer,
                span.offset(),
                vk::IndexType::UINT16,
            )
        };
    }

    pub(super) fn bind_vertices(&mut self, span: &Span, at: u32) {
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_bind_vertex_buffers(
                self.buffer,
                0,
                &[span.buffer],
                &[span.offset() + u64::from(at)],
            )
        };
    }

    pub(super) fn push<T: bytemuck::Pod>(&mut self, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES) };
        // SAFETY: see the module's comment.
        unsafe {
            self.device.cmd_push_constants(
                self.buffer,
                self.layout,
                STAGES,
                0,
                bytemuck::bytes_of(constants),
            )
        };
    }

    /// Draws a strip of four vertices that the shader makes up.
    pub(super) fn draw_quad(&mut self) {
        self.count(4);
        // SAFETY: see the module's comment.
        unsafe { self.device.cmd_draw(self.buffer, 4, 1, 0, 0) };
    }

    pub(super) fn draw_indexed(&mut self, indices: Range<u32>) {
        self.draw_instances(indices, 0..1);
    }

    pub(super) fn draw_instances(&mut self, indices: Range<u32>, instances: Range<u32>) {
        let (mut first, copies) = (indices.start, instances.len() as u32);
        self.count(indices.len() as u64 * u64::from(copies));
        while first < indices.end {
            let most = self.slicer.map_or(u32::MAX, |_| self.slice_room.next_multiple_of(6));
            let count = most.min(indices.end - first);
            // SAFETY: see the module's comment. The stage that wrote the indices wrote their vertices.
            unsafe {
                self.device.cmd_draw_indexed(self.buffer, count, copies, first, 0, instances.start)
            };
            first += count;
            self.slice_room = self.slice_room.saturating_sub(count.saturating_mul(copies));
            if let Some(slicer) = self.slicer.filter(|_| self.slice_room == 0) {
                // SAFETY: draws are in a pass, and a software device's passes have the dependency.
                unsafe { slicer.cut(self.device, self.buffer, self.slices) };
                (self.slices, self.slice_room) = (self.slices + 1, SLICE_INDICES);
            }
        }
    }

    fn count(&mut self, vertices: u64) {
        self.counts.draws += 1;
        self.counts.vertices += vertices;
    }
}
