//! Copies opaque panels onto a drawn image, which takes no pipeline.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::panel::Panel;
use crate::gpu::{Buffer, Context, GpuError, TargetUse, Use, transition};

/// The panels of one frame, ready to be copied.
pub(super) struct Overlay {
    buffer: Buffer,
    copies: Vec<vk::BufferImageCopy>,
}

impl Overlay {
    /// Each panel comes with its top left, and must lie within the image. `None` if there are none.
    pub(super) fn new(
        context: &Arc<Context>,
        format: vk::Format,
        panels: &[(UVec2, &Panel)],
    ) -> Result<Option<Self>, GpuError> {
        let bytes: usize = panels.iter().map(|(_, panel)| size_of_val(&panel.pixels[..])).sum();
        if bytes == 0 {
            return Ok(None);
        }
        let (usage, location) = (vk::BufferUsageFlags::TRANSFER_SRC, MemoryLocation::CpuToGpu);
        let mut buffer = Buffer::new(context, "notes", bytes as u64, usage, location)?;
        let is_bgra = matches!(format, vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB);
        let (texels, mut start) = (buffer.bytes_mut().as_chunks_mut::<4>().0, 0);
        let color = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let mut copies = Vec::new();
        for (at, Panel { size_px, pixels }) in panels.iter().filter(|it| !it.1.pixels.is_empty()) {
            for (texel, &[r, g, b, alpha]) in texels[start..].iter_mut().zip(pixels) {
                *texel = if is_bgra { [b, g, r, alpha] } else { [r, g, b, alpha] };
            }
            copies.push(
                vk::BufferImageCopy::default()
                    .buffer_offset(4 * start as u64)
                    .image_subresource(color)
                    .image_offset(vk::Offset3D { x: at.x as i32, y: at.y as i32, z: 0 })
                    .image_extent(vk::Extent3D { width: size_px.x, height: size_px.y, depth: 1 }),
            );
            start += pixels.len();
        }
        Ok(Some(Self { buffer, copies }))
    }

    /// Copies the panels, each over those before it, and leaves the image ready to be presented.
    ///
    /// # Safety
    ///
    /// `commands` must be recording the context's newest frame, and have left the image as
    /// `TargetUse::Draw` says.
    pub(super) unsafe fn record(
        self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        image: vk::Image,
    ) {
        let mut from = Use::from(TargetUse::Draw);
        let mut go_on = |to| {
            // SAFETY: the caller's promise.
            unsafe { transition(device, commands, &[image], 0..1, [from, to]) };
            from = to;
        };
        for copy in self.copies {
            go_on(Use::COPIED_TO);
            // SAFETY: the same, and the buffer retires only when this frame has completed.
            unsafe {
                device.cmd_copy_buffer_to_image(
                    commands,
                    *self.buffer.handle,
                    image,
                    Use::COPIED_TO.0,
                    &[copy],
                )
            };
        }
        go_on(TargetUse::Present.into());
    }
}
