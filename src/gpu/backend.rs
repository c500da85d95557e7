//! Ties the passes together into one frame.

use std::sync::Arc;

use super::arena::Arena;
use super::commands::{Commands, DrawCounts, Use};
use super::descriptors::Descriptors;
use super::drape::Drapes;
use super::flat::{self, FlatPass};
use super::pipelines::Pipelines;
use super::render_pass::RenderPass;
use super::terrain::Grids;
use super::tiles::Tiles;
use super::{Context, Frame, GpuError, HostDevice, Image};
use crate::frame::{FramePlan, Handle, Surface, Upload};

/// The images that belong to one view.
#[derive(Default)]
pub struct ViewImages {
    drapes: Drapes,
    depth: Option<Image>,
}

/// Everything on the GPU that views share.
pub struct Backend {
    tiles: Tiles,
    grids: Grids,
    arena: Arena,
    pipelines: Pipelines,
    pass: RenderPass,
    descriptors: Arc<Descriptors>,
    context: Arc<Context>,
}

impl Backend {
    /// Makes every pipeline, so that no frame has to.
    pub fn new(host: HostDevice) -> Result<Self, GpuError> {
        let context = Context::new(host)?;
        let descriptors = Arc::new(Descriptors::new(&context)?);
        let pass = RenderPass::new(&context)?;
        let pipelines = Pipelines::new(&context, *descriptors.pipeline_layout, *pass.handle)?;
        let mut arena = Arena::new(&context, &descriptors);
        let (tiles, grids) =
            (Tiles::new(&context, &descriptors, &mut arena)?, Grids::new(&mut arena)?);
        Ok(Self { tiles, grids, arena, pipelines, pass, descriptors, context })
    }

    /// The size of all buffers and images.
    pub fn allocated_bytes(&self) -> u64 {
        self.context.allocator().generate_report().total_allocated_bytes
    }

    /// Copies a part of a tile into mapped memory.
    pub fn upload(&mut self, upload: Upload<'_>) -> Result<(), GpuError> {
        self.tiles.upload(upload, &mut self.arena)
    }

    /// Retires a tile's data.
    pub fn free(&mut self, tile: Handle) {
        self.tiles.free(tile);
    }

    /// Checks that a frame is for this device, and frees what its completed frames were using.
    pub fn begin(&mut self, frame: &Frame) -> Result<(), GpuError> {
        if frame.device != self.context.device().handle() {
            return Err(GpuError::Unsupported(
                "the frame is for another device than the engine".into(),
            ));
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
        if target.size_px != plan.size_px {
            let ([width, height], [wanted_width, wanted_height]) = (target.size_px, plan.size_px);
            return Err(GpuError::Unsupported(format!(
                "the target is {width}x{height} px, but the view is {wanted_width}x{wanted_height} px"
            )));
        }
        let canvas =
            self.pass.canvas(target.view, self.pass.depth(&mut images.depth, plan.size_px)?)?;
        let paints = flat::store_paints(&plan.paints, &mut self.arena)?;
        if let Surface::Terrain { drape_px, patches, .. } = &plan.surface {
            let count = patches.iter().map(|patch| patch.drape + 1).max().unwrap_or(0);
            images.drapes.reserve(
                count,
                *drape_px,
                &self.context,
                &self.descriptors,
                &self.pass,
            )?;
        }

        let mut commands =
            Commands::new(self.context.device(), frame, *self.descriptors.pipeline_layout);
        self.tiles.record_copies(&mut commands);
        let flat = FlatPass { pipelines: &self.pipelines, tiles: &self.tiles, paints: &paints };
        commands.transition(&[target.image], 0..1, Use::DISCARDED, Use::DRAWN);
        match &plan.surface {
            Surface::Flat(sheet) => flat.record(&mut commands, &canvas, sheet),
            Surface::Terrain { redraws, patches, .. } => {
                images.drapes.redraw(&mut commands, &flat, redraws);
                commands.pass(&canvas, [0.0; 4], |commands| {
                    self.grids.record(
                        commands,
                        &self.pipelines,
                        &self.tiles,
                        &images.drapes,
                        patches,
                    );
                });
            }
        }
        commands.transition(&[target.image], 0..1, Use::DRAWN, target.then.into());
        Ok(commands.counts)
    }
}
