//! The glyph atlas, and the indices of labels' quads.

use std::ops::Range;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::arena::{Arena, Span};
use super::commands::{Commands, Use};
use super::descriptors::DescriptorSet;
use super::textures::ImageMaker;
use super::{GpuError, Image, ImageSpec};
use crate::frame::{GLYPH_ATLAS_PX, GlyphUpload, LabelVertex};

/// As many as 16-bit indices reach, without the last, which restarts strips.
const QUADS_PER_DRAW: u32 = (1 << 14) - 1;

/// Made when the first label is drawn.
pub(super) struct Glyphs {
    pub(super) set: DescriptorSet,
    image: Image,
    is_new: bool,
    indices: Span,
}

/// One frame's labels, in mapped memory.
pub(super) struct Staged {
    vertices: Span,
    texels: Span,
    /// Where in `texels` each new glyph starts, and its corner and size in the atlas.
    regions: Vec<(u64, [u32; 2], [u32; 2])>,
}

impl Staged {
    pub(super) fn new(
        vertices: &[LabelVertex],
        glyphs: &[GlyphUpload],
        arena: &mut Arena,
    ) -> Result<Self, GpuError> {
        let (mut texels, mut regions) = (Vec::new(), Vec::new());
        for (image, corner) in glyphs {
            regions.push((texels.len() as u64, corner.map(u32::from), image.size_px));
            texels.extend_from_slice(&image.distances);
            texels.resize(texels.len().next_multiple_of(4), 0);
        }
        Ok(Self {
            vertices: arena.store(bytemuck::cast_slice(vertices))?,
            texels: arena.store(&texels)?,
            regions,
        })
    }
}

impl Glyphs {
    pub(super) fn new(maker: &ImageMaker, arena: &mut Arena) -> Result<Self, GpuError> {
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST;
        let spec = ImageSpec {
            name: "glyphs",
            size_px: [GLYPH_ATLAS_PX; 2],
            format: vk::Format::R8_UNORM,
            levels: 1,
            usage,
        };
        let image = Image::new(&maker.context, spec)?;
        let quad = |quad: u16| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
        let indices: Vec<_> = (0..QUADS_PER_DRAW as u16).flat_map(quad).collect();
        let (set, indices) = (
            maker.descriptors.image_set(*image.view)?,
            arena.store(bytemuck::cast_slice(&indices))?,
        );
        Ok(Self { set, image, is_new: true, indices })
    }

    pub(super) fn record_copies(&mut self, staged: &Staged, commands: &mut Commands<'_>) {
        if staged.regions.is_empty() {
            return;
        }
        let before =
            if std::mem::take(&mut self.is_new) { Use::NEW } else { Use::READ_BY_BOTH_STAGES };
        commands.transition(&[*self.image.handle], 0..1, before, Use::COPIED_TO);
        commands.copy_to_regions(&staged.texels, &self.image, &staged.regions);
        commands.transition(&[*self.image.handle], 0..1, Use::COPIED_TO, Use::READ_BY_BOTH_STAGES);
    }

    pub(super) fn draw(&self, staged: &Staged, quads: Range<u32>, commands: &mut Commands<'_>) {
        commands.bind_indices(&self.indices);
        for first in quads.clone().step_by(QUADS_PER_DRAW as usize) {
            commands.bind_vertices(&staged.vertices, first * 4 * size_of::<LabelVertex>() as u32);
            commands.draw_indexed(0..6 * (quads.end - first).min(QUADS_PER_DRAW));
        }
    }
}
