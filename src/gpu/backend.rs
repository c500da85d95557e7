//! Carries out plans, with everything on the GPU that views share.

use std::sync::Arc;

use super::arena::Arena;
use super::commands::{Commands, DrawCounts, Use};
use super::descriptors::Descriptors;
use super::drape::Drapes;
use super::draw::Painter;
use super::glyphs::Glyphs;
use super::grids::Grids;
use super::pipelines::Pipelines;
use super::render_pass::RenderPass;
use super::resident::Resident;
use super::textures::ImageMaker;
use super::{Context, Frame, GpuError, HostDevice, Image};
use crate::frame::{FramePlan, Handle, Program, Upload};

/// The images that belong to one view.
#[derive(Default)]
pub struct ViewImages {
    drapes: Drapes,
    depth: Option<Image>,
}

/// Everything on the GPU that views share.
pub struct Backend {
    resident: Resident,
    grids: Grids,
    glyphs: Option<Glyphs>,
    arena: Arena,
    pipelines: Pipelines,
    pass: Arc<RenderPass>,
    descriptors: Arc<Descriptors>,
    context: Arc<Context>,
}

impl Backend {
    /// Sets up on the host's device. It can draw once a program has been taken.
    pub fn new(host: HostDevice) -> Result<Self, GpuError> {
        let context = Context::new(host)?;
        let (descriptors, pass) =
            (Arc::new(Descriptors::new(&context)?), Arc::new(RenderPass::new(&context)?));
        let (pipelines, mut arena) =
            (Pipelines::new(&context, &descriptors, &pass), Arena::new(&context));
        let maker = ImageMaker { descriptors: descriptors.clone(), context: context.clone() };
        let (resident, grids) = (Resident::new(maker, &mut arena)?, Grids::new(&mut arena)?);
        Ok(Self { resident, grids, glyphs: None, arena, pipelines, pass, descriptors, context })
    }

    /// Switches to a program if its pipelines are ready, and returns whether they were. If not,
    /// they are being made, and the program before stays in force.
    pub fn take(&mut self, program: &Program, blocks: bool) -> Result<bool, GpuError> {
        let is_ready = self.pipelines.prepare(&program.techniques, blocks)?;
        if is_ready {
            self.resident.select(program, &mut self.arena)?;
            self.pipelines.select(&program.techniques);
        }
        Ok(is_ready)
    }

    /// The size of all buffers and images.
    pub fn allocated_bytes(&self) -> u64 {
        self.context.allocator().generate_report().total_allocated_bytes
    }

    /// Copies a part of a tile into mapped memory.
    pub fn upload(&mut self, upload: Upload<'_>) -> Result<(), GpuError> {
        self.resident.upload(upload, &mut self.arena)
    }

    /// Retires a tile's data.
    pub fn free(&mut self, tile: Handle) {
        self.resident.free(tile);
    }

    /// Checks that a frame is for this device and of this size, and frees what its completed
    /// frames were using.
    pub fn begin(&mut self, frame: &Frame, size_px: [u32; 2]) -> Result<(), GpuError> {
        if frame.device != self.context.device().handle() {
            return Err(GpuError::Unsupported(
                "the frame is for another device than the engine".into(),
            ));
        }
        if frame.target.size_px != size_px {
            let ([width, height], [wanted_width, wanted_height]) = (frame.target.size_px, size_px);
            return Err(GpuError::Unsupported(format!(
                "the target is {width}x{height} px, but the view is {wanted_width}x{wanted_height} px"
            )));
        }
        self.context.advance(frame.number, frame.completed);
        self.arena.collect(frame.completed);
        Ok(())
    }

    /// Records a plan. If this fails, nothing has been recorded.
    pub fn record(
        &mut self,
        plan: &FramePlan,
        images: &mut ViewImages,
        frame: &Frame,
    ) -> Result<DrawCounts, GpuError> {
        let _span = tracing::debug_span!("record").entered();
        let target = frame.target;
        let framebuffer = self
            .pass
            .framebuffer(target.view, self.pass.depth(&mut images.depth, plan.size_px)?)?;
        let blocks = self.arena.store(&plan.blocks.0)?;
        let frame_set =
            self.descriptors.frame_set(blocks.buffer, blocks.offset(), self.resident.shading())?;
        images.drapes.reserve(
            plan.drape_count,
            plan.drape_px,
            &self.context,
            &self.descriptors,
            &self.pass,
        )?;

        let has_labels = !plan.labels.is_empty();
        if has_labels && self.glyphs.is_none() {
            self.glyphs = Some(Glyphs::new(&self.resident.maker, &mut self.arena)?);
        }
        let staged = (self.glyphs.as_mut().filter(|_| has_labels))
            .map(|glyphs| glyphs.stage(plan, &self.resident.maker, &mut self.arena))
            .transpose()?;

        let mut commands =
            Commands::new(self.context.device(), frame, *self.descriptors.pipeline_layout);
        self.resident.record_copies(&mut commands);
        if let Some((glyphs, staged)) = self.glyphs.as_mut().zip(staged.as_ref()) {
            glyphs.record_copies(staged, &mut commands);
        }
        let Self { pipelines, resident, grids, glyphs, .. } = self;
        let painter = Painter {
            pipelines,
            resident,
            grids,
            labels: glyphs.as_ref().zip(staged.as_ref()),
            drapes: &images.drapes,
            frame_set: frame_set.handle,
        };
        images.drapes.redraw(&mut commands, &plan.drapes, |commands, drape, canvas| {
            painter.record(commands, drape, canvas)
        });
        commands.transition(&[target.image], 0..1, Use::DISCARDED, Use::DRAWN);
        painter.record(&mut commands, &framebuffer, &plan.target);
        commands.transition(&[target.image], 0..1, Use::DRAWN, target.then.into());
        Ok(commands.counts)
    }
}
