//! Carries out the plans of one frame: first all that can fail, and then the commands.

use super::arena::Span;
use super::barrier::Use;
use super::commands::{Commands, DrawCounts};
use super::compose::Layer;
use super::descriptors::DescriptorSet;
use super::drape::Drapes;
use super::draw::Painter;
use super::glyphs::{Glyphs, Staged};
use super::render_pass::{Framebuffer, Scratch};
use super::{Backend, Frame, GpuError};
use crate::frame::FramePlan;

/// Records a pass, as a span on this thread and as a zone on the device.
macro_rules! pass {
    ($backend:ident, $frame:ident, $name:literal, $record:expr) => {{
        let _span = tracing::debug_span!($name).entered();
        $record;
        #[cfg(feature = "tracy")]
        $backend.stopwatch.lap(&$backend.context, $frame, $name);
    }};
}

/// The images that belong to one view.
#[derive(Default)]
pub struct ViewImages {
    scratch: Scratch,
    layers: Vec<Layer>,
    apart: Option<Layer>,
}

impl ViewImages {
    /// The memory of those that a frame of this size can use.
    pub fn bytes(&self, size_px: [u32; 2]) -> u64 {
        let layers = self.layers.iter().chain(&self.apart).map(|layer| &layer.image);
        layers
            .chain(&self.scratch)
            .filter(|it| it.spec.size_px == size_px)
            .map(|it| it.bytes())
            .sum()
    }
}

/// A plan, with the images that it has to itself.
pub struct Sitting<'a> {
    /// What to draw.
    pub plan: FramePlan,
    /// The id of the program that it was planned from.
    pub program: u64,
    /// Its drapes.
    pub drapes: &'a mut Drapes,
}

/// What a sitting reads, in mapped memory.
struct Ready {
    frame_set: DescriptorSet,
    labels: Option<Staged>,
    /// `None` if only its drapes are drawn.
    framebuffer: Option<Framebuffer>,
    _blocks: Span,
}

impl Backend {
    /// Records one sitting, or two, of which `share` of the second shows. With a share of 0, only
    /// its drapes are drawn. If this fails, nothing has been recorded.
    pub fn record(
        &mut self,
        sittings: &mut [Sitting<'_>],
        share: f32,
        images: &mut ViewImages,
        frame: &Frame,
    ) -> Result<DrawCounts, GpuError> {
        let _span = tracing::debug_span!("record").entered();
        let (target, shown) = (frame.target, if share > 0.0 { sittings.len() } else { 1 });
        let layers = if shown > 1 || self.composer.is_srgb { shown } else { 0 };
        images.layers.retain(|layer| layer.image.spec.size_px == target.size_px);
        images.layers.truncate(layers);
        while images.layers.len() < layers {
            images.layers.push(Layer::new(&self.resident.maker, &self.pass, target.size_px)?);
        }
        let composed = (layers > 0).then(|| self.composer.framebuffer(&target)).transpose()?;
        images.apart.take_if(|layer| layer.image.spec.size_px != target.size_px);
        if images.apart.is_none() && sittings.iter().any(|sitting| sitting.plan.apart.is_some()) {
            images.apart = Some(Layer::new(&self.resident.maker, &self.pass, target.size_px)?);
        }
        let mut framebuffer = |layer: &Layer| {
            self.pass.framebuffer(*layer.image.view, target.size_px, &mut images.scratch)
        };
        let apart =
            images.apart.as_ref().map(|it| framebuffer(it).map(|to| (it, to))).transpose()?;
        let mut ready = Vec::new();
        for (index, sitting) in sittings.iter_mut().enumerate() {
            let color = images.layers.get(index).map_or(target.view, |layer| *layer.image.view);
            let framebuffer = (index < shown)
                .then(|| self.pass.framebuffer(color, target.size_px, &mut images.scratch));
            ready.push(self.stage(sitting, framebuffer.transpose()?)?);
        }

        let mut commands = Commands::new(
            &self.context.host,
            frame,
            *self.descriptors.pipeline_layout,
            self.slicer.as_ref(),
        );
        #[cfg(feature = "tracy")]
        self.stopwatch.start(&self.context, frame);
        pass!(self, frame, "copy pass", self.resident.record_copies(&mut commands));
        let layers: Vec<_> = images.layers.iter().collect();
        let drawn: Vec<_> =
            layers.iter().map(|it| *it.image.handle).chain([target.image]).collect();
        commands.transition(&drawn, 0..1, Use::DISCARDED, Use::DRAWN);
        for (Sitting { plan, program, drapes }, ready) in sittings.iter().zip(&ready) {
            if let Some((glyphs, staged)) = self.glyphs.as_mut().zip(ready.labels.as_ref()) {
                pass!(self, frame, "glyph pass", glyphs.record_copies(staged, &mut commands));
            }
            let painter = Painter {
                kit: &self.kits[program],
                resident: &self.resident,
                grids: &self.grids,
                labels: self.glyphs.as_ref().zip(ready.labels.as_ref()),
                drapes,
                apart: images.apart.as_ref(),
                frame_set: ready.frame_set.handle,
            };
            let draw = |commands: &mut Commands<'_>, to: &_, canvas: &_| {
                painter.record(commands, to, canvas)
            };
            pass!(self, frame, "drape pass", drapes.redraw(&mut commands, &plan.drapes, draw));
            if let Some(framebuffer) = &ready.framebuffer {
                if let Some((canvas, (layer, framebuffer))) =
                    plan.apart.as_ref().zip(apart.as_ref())
                {
                    let image = [*layer.image.handle];
                    commands.transition(&image, 0..1, Use::DISCARDED, Use::DRAWN);
                    pass!(self, frame, "solid pass", draw(&mut commands, framebuffer, canvas));
                    commands.transition(&image, 0..1, Use::DRAWN, Use::SAMPLED);
                }
                pass!(self, frame, "map pass", draw(&mut commands, framebuffer, &plan.target));
            }
        }
        if let Some(framebuffer) = &composed {
            let composer = &self.composer;
            pass!(
                self,
                frame,
                "mix pass",
                composer.record(&mut commands, framebuffer, &layers, share)
            );
        }
        commands.transition(&[target.image], 0..1, Use::DRAWN, target.then.into());
        Ok(commands.counts)
    }

    fn stage(
        &mut self,
        Sitting { plan, program, drapes }: &mut Sitting<'_>,
        framebuffer: Option<Framebuffer>,
    ) -> Result<Ready, GpuError> {
        let (maker, blocks) = (&self.resident.maker, self.arena.store(&plan.blocks.0)?);
        let frame_set = self.descriptors.frame_set(
            blocks.buffer,
            blocks.offset(),
            self.kits[program].shading,
        )?;
        drapes.reserve(plan.drape_count, plan.drape_px, maker, &self.pass)?;
        let has_labels = !plan.labels.is_empty();
        if has_labels && self.glyphs.is_none() {
            self.glyphs = Some(Glyphs::new(maker, &mut self.arena)?);
        }
        let labels = (self.glyphs.as_mut().filter(|_| has_labels))
            .map(|glyphs| glyphs.stage(plan, maker, &mut self.arena))
            .transpose()?;
        Ok(Ready { frame_set, labels, framebuffer, _blocks: blocks })
    }
}
