//! The scene's data on the GPU: its tiles and its textures.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use foldhash::HashMap;

use super::GpuError;
use super::arena::{Arena, Span};
use super::commands::Commands;
use super::descriptors::DescriptorSet;
use super::textures::{self, ImageMaker, Sampled};
use crate::frame::{Handle, Program, Upload, UploadForm};
use crate::stage::MipChain;

pub(super) struct Resident {
    /// Meshes, and images that have only partly arrived.
    buffers: HashMap<Handle, Span>,
    /// Elevation, raster and hillshade tiles.
    images: HashMap<Handle, Sampled>,
    /// For the buffers that start with a table of paint.
    tables: HashMap<Handle, DescriptorSet>,
    no_table: (DescriptorSet, Span),
    /// The materials' textures and the shading tables, of all programs.
    textures: Vec<(Arc<MipChain>, Sampled)>,
    /// What is bound where there is no texture, no drape and no elevation tile.
    white: Sampled,
    clear: Sampled,
    level: Sampled,
    pub(super) maker: ImageMaker,
}

impl Resident {
    pub(super) fn new(maker: ImageMaker, arena: &mut Arena) -> Result<Self, GpuError> {
        let mut plain = |texel: [u8; 4]| {
            maker.image("a plain texture", [2; 2], 1, arena.store([texel; 4].as_flattened())?)
        };
        let (white, clear, level) = (plain([255; 4])?, plain([0; 4])?, plain([0, 0, 128, 128])?);
        let (buffers, images, tables, textures) = Default::default();
        let empty = arena.store(&[0; 4])?;
        let no_table = (maker.descriptors.table_set(&empty, 4)?, empty);
        Ok(Self { buffers, images, tables, no_table, textures, white, clear, level, maker })
    }

    /// A program's textures and its shading table, which are made if they are new.
    pub(super) fn load(
        &mut self,
        program: &Program,
        arena: &mut Arena,
    ) -> Result<(Vec<vk::DescriptorSet>, vk::ImageView), GpuError> {
        let shading = match &program.shading {
            Some(table) => *self.texture(table, arena)?.image.view,
            None => *self.clear.image.view,
        };
        let sets = program.textures.iter().map(|it| Ok(self.texture(it, arena)?.set.handle));
        Ok((sets.collect::<Result<_, GpuError>>()?, shading))
    }

    fn texture(
        &mut self,
        texture: &Arc<MipChain>,
        arena: &mut Arena,
    ) -> Result<&Sampled, GpuError> {
        let known = self.textures.iter().position(|(known, _)| known == texture);
        if known.is_none() {
            let MipChain { size_px, levels, ref texels } = **texture;
            let staged = arena.store(texels.as_flattened())?;
            self.textures
                .push((texture.clone(), self.maker.image("a texture", size_px, levels, staged)?));
        }
        Ok(&self.textures[known.unwrap_or(self.textures.len() - 1)].1)
    }

    /// Drops the textures that none of these programs has.
    pub(super) fn retain(&mut self, programs: &[Arc<Program>]) {
        let wanted =
            programs.iter().flat_map(|program| program.textures.iter().chain(&program.shading));
        self.textures.retain(|(texture, _)| wanted.clone().any(|it| it == texture));
    }

    pub(super) fn texture_bytes(&self) -> u64 {
        self.textures.iter().map(|(_, sampled)| sampled.image.bytes()).sum()
    }

    pub(super) fn upload(&mut self, upload: Upload<'_>, arena: &mut Arena) -> Result<(), GpuError> {
        let mut span = match self.buffers.entry(upload.handle) {
            Entry::Occupied(span) => span,
            Entry::Vacant(slot) => slot.insert_entry(arena.allocate(upload.bytes.len())?),
        };
        span.get_mut().write(upload.part.start, &upload.bytes[upload.part.clone()]);
        match upload.form {
            _ if upload.part.end < upload.bytes.len() => {}
            UploadForm::Meshes { table_bytes: 0 } => {}
            UploadForm::Meshes { table_bytes } => {
                self.tables.insert(
                    upload.handle,
                    self.maker.descriptors.table_set(span.get(), table_bytes)?,
                );
            }
            UploadForm::Image { size_px, levels } => {
                self.images.insert(
                    upload.handle,
                    self.maker.image("a tile", size_px, levels, span.remove())?,
                );
            }
        }
        Ok(())
    }

    /// Returns whether there was anything to free.
    pub(super) fn free(&mut self, handle: Handle) -> bool {
        self.tables.remove(&handle);
        self.buffers.remove(&handle).is_some() | self.images.remove(&handle).is_some()
    }

    pub(super) fn record_copies(&mut self, commands: &mut Commands<'_>) {
        let textures = self.textures.iter_mut().map(|(_, sampled)| sampled);
        let images = self.images.values_mut().chain(textures).chain([
            &mut self.white,
            &mut self.clear,
            &mut self.level,
        ]);
        textures::record_copies(images, commands);
    }

    pub(super) fn buffer(&self, handle: Handle) -> Option<&Span> {
        self.buffers.get(&handle)
    }

    pub(super) fn heights(&self, handle: Option<Handle>) -> vk::DescriptorSet {
        handle.and_then(|handle| self.images.get(&handle)).unwrap_or(&self.level).set.handle
    }

    pub(super) fn picture(&self, handle: Handle) -> vk::DescriptorSet {
        self.images.get(&handle).unwrap_or(&self.clear).set.handle
    }

    pub(super) fn table(&self, handle: Option<Handle>) -> vk::DescriptorSet {
        handle.and_then(|handle| self.tables.get(&handle)).unwrap_or(&self.no_table.0).handle
    }

    pub(super) fn no_texture(&self) -> vk::DescriptorSet {
        self.white.set.handle
    }

    pub(super) fn no_drape(&self) -> vk::DescriptorSet {
        self.clear.set.handle
    }
}
