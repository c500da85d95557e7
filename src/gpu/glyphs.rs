//! The atlases of glyphs and of markers' images, and the indices of their quads.

use std::ops::Range;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::arena::{Arena, Span};
use super::barrier::Use;
use super::commands::{Commands, Patch};
use super::descriptors::DescriptorSet;
use super::textures::ImageMaker;
use super::{GpuError, Image, ImageSpec};
use crate::frame::{ATLAS_PX, FramePlan, LabelVertex};
use crate::shaders::{FILL_INSTANCE, HALO_INSTANCE};

/// As many as 16-bit indices reach, without the last, which restarts strips.
const QUADS_PER_DRAW: u32 = (1 << 14) - 1;

/// An image that frames fill in, patch by patch.
pub(super) struct Atlas {
    pub(super) set: DescriptorSet,
    image: Image,
    is_new: bool,
}

/// What one frame adds to an atlas, in mapped memory.
struct Patches {
    texels: Span,
    regions: Vec<Patch>,
}

impl Patches {
    fn new<'a>(
        patches: impl Iterator<Item = (&'a [u8], [u16; 2], [u32; 2])>,
        arena: &mut Arena,
    ) -> Result<Self, GpuError> {
        let (mut texels, mut regions) = (Vec::new(), Vec::new());
        for (bytes, corner, size_px) in patches {
            let (at, corner) = (texels.len() as u64, corner.map(u32::from));
            regions.push(Patch { at, level: 0, corner, size_px });
            texels.extend_from_slice(bytes);
            texels.resize(texels.len().next_multiple_of(4), 0);
        }
        Ok(Self { texels: arena.store(&texels)?, regions })
    }
}

impl Atlas {
    fn new(name: &'static str, format: vk::Format, maker: &ImageMaker) -> Result<Self, GpuError> {
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST;
        let spec = ImageSpec::new(name, [ATLAS_PX; 2], format, usage);
        let image = Image::new(&maker.context, spec)?;
        Ok(Self { set: maker.descriptors.image_set(*image.view)?, image, is_new: true })
    }

    /// Even an empty atlas is left fit to be bound.
    fn record_copies(&mut self, patches: &Patches, commands: &mut Commands<'_>) {
        let (image, has_patches) = ([*self.image.handle], !patches.regions.is_empty());
        let before = match std::mem::take(&mut self.is_new) {
            true => Use::NEW,
            false if has_patches => Use::READ_BY_BOTH_STAGES,
            false => return,
        };
        commands.transition(&image, 0..1, before, Use::COPIED_TO);
        if has_patches {
            commands.copy_patches(&patches.texels, &self.image, &patches.regions);
        }
        commands.transition(&image, 0..1, Use::COPIED_TO, Use::READ_BY_BOTH_STAGES);
    }
}

/// Made when the first label or marker is drawn.
pub(super) struct Glyphs {
    pub(super) atlas: Atlas,
    /// Made when a marker first has an image of the host's.
    pub(super) images: Option<Atlas>,
    indices: Span,
}

/// One frame's labels and markers, in mapped memory.
pub(super) struct Staged {
    vertices: Span,
    glyphs: Patches,
    images: Patches,
}

impl Glyphs {
    pub(super) fn new(maker: &ImageMaker, arena: &mut Arena) -> Result<Self, GpuError> {
        let quad = |quad: u16| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
        let indices: Vec<_> = (0..QUADS_PER_DRAW as u16).flat_map(quad).collect();
        Ok(Self {
            atlas: Atlas::new("glyphs", vk::Format::R8_UNORM, maker)?,
            images: None,
            indices: arena.store(bytemuck::cast_slice(&indices))?,
        })
    }

    /// The size of the atlases.
    pub(super) fn bytes(&self) -> u64 {
        self.images.iter().chain([&self.atlas]).map(|atlas| atlas.image.bytes()).sum()
    }

    pub(super) fn stage(
        &mut self,
        plan: &FramePlan,
        maker: &ImageMaker,
        arena: &mut Arena,
    ) -> Result<Staged, GpuError> {
        if self.images.is_none() && !plan.new_images.is_empty() {
            self.images = Some(Atlas::new("markers", vk::Format::R8G8B8A8_UNORM, maker)?);
        }
        let glyphs = plan.new_glyphs.iter().map(|(it, at)| (&it.distances[..], *at, it.size_px));
        let images =
            plan.new_images.iter().map(|(it, at)| (it.pixels().as_flattened(), *at, it.size_px()));
        Ok(Staged {
            vertices: arena.store(bytemuck::cast_slice(&plan.labels))?,
            glyphs: Patches::new(glyphs, arena)?,
            images: Patches::new(images, arena)?,
        })
    }

    pub(super) fn record_copies(&mut self, staged: &Staged, commands: &mut Commands<'_>) {
        self.atlas.record_copies(&staged.glyphs, commands);
        self.images.iter_mut().for_each(|atlas| atlas.record_copies(&staged.images, commands));
    }

    /// All the halos come first, so that none covers a letter.
    pub(super) fn draw(
        &self,
        staged: &Staged,
        quads: Range<u32>,
        has_halos: bool,
        commands: &mut Commands<'_>,
    ) {
        commands.bind_indices(&self.indices);
        for instance in has_halos.then_some(HALO_INSTANCE).into_iter().chain([FILL_INSTANCE]) {
            for first in quads.clone().step_by(QUADS_PER_DRAW as usize) {
                commands
                    .bind_vertices(&staged.vertices, first * 4 * size_of::<LabelVertex>() as u32);
                let indices = 0..6 * (quads.end - first).min(QUADS_PER_DRAW);
                commands.draw_instances(indices, instance..instance + 1);
            }
        }
    }
}
