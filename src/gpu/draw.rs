//! Records one canvas of a plan: the target, or a drape.

use std::ops::Range;

use ash::vk;

use super::backend::{Brush, Kit};
use super::commands::Commands;
use super::compose::Layer;
use super::drape::Drapes;
use super::glyphs::{Glyphs, Staged};
use super::grids::Grids;
use super::render_pass::Framebuffer;
use super::resident::Resident;
use crate::frame::{Canvas, Handle, Op, RIDGE_MASK, Style};
use crate::shaders::Grid;

pub(super) struct Painter<'a> {
    pub(super) kit: &'a Kit,
    pub(super) resident: &'a Resident,
    pub(super) grids: &'a Grids,
    pub(super) labels: Option<(&'a Glyphs, &'a Staged)>,
    pub(super) drapes: &'a Drapes,
    /// The image of the solids that were drawn apart.
    pub(super) apart: Option<&'a Layer>,
    /// Set 0, with this frame's uniforms.
    pub(super) frame_set: vk::DescriptorSet,
}

/// What is bound, so that nothing is bound twice in a row.
#[derive(Default)]
struct Bound {
    pipeline: vk::Pipeline,
    /// A pipeline whose mask is not optional makes this unknown.
    tests_mask: Option<bool>,
    /// The offsets of set 0.
    blocks: Option<[u32; 3]>,
    /// Sets 1, 2 and 3.
    images: [vk::DescriptorSet; 3],
    vertices_at: Option<u32>,
}

impl Bound {
    fn brush(&mut self, commands: &mut Commands<'_>, brush: &Brush) {
        if std::mem::replace(&mut self.pipeline, brush.pipeline) != brush.pipeline {
            commands.bind_pipeline(brush.pipeline);
            self.tests_mask.take_if(|_| !brush.has_optional_mask);
        }
    }

    fn test_mask(&mut self, commands: &mut Commands<'_>, tests: bool) {
        if self.tests_mask.replace(tests) != Some(tests) {
            commands.test_mask(tests);
        }
    }

    fn image(&mut self, commands: &mut Commands<'_>, number: usize, set: vk::DescriptorSet) {
        if std::mem::replace(&mut self.images[number - 1], set) != set {
            commands.bind_sets(number as u32, &[set], &[]);
        }
    }
}

impl Painter<'_> {
    /// Binds what a grid is made from, and returns its indices.
    fn bind_grid(
        &self,
        grid: &Grid,
        heights: &[Option<Handle>; 2],
        bound: &mut Bound,
        commands: &mut Commands<'_>,
    ) -> Range<u32> {
        bound.image(commands, 2, self.resident.heights(heights[0]));
        bound.image(commands, 3, self.resident.heights(heights[1]));
        commands.bind_indices(&self.grids.indices);
        commands.push(grid);
        self.grids.range(grid)
    }

    pub(super) fn record(
        &self,
        commands: &mut Commands<'_>,
        framebuffer: &Framebuffer,
        canvas: &Canvas,
    ) {
        let (mut bound, mut buffer, resident) = (Bound::default(), None, self.resident);
        commands.pass(framebuffer, canvas.clear, |commands| {
            let mut brush = &Brush::default();
            for op in &canvas.ops {
                match op {
                    Op::Reset { depth } => commands.reset(framebuffer.size_px, *depth),
                    Op::Style(Style { technique, texture, blocks }) => {
                        brush = &self.kit.pipelines[*technique];
                        bound.brush(commands, brush);
                        if bound.blocks.replace(*blocks) != Some(*blocks) {
                            commands.bind_sets(0, &[self.frame_set], blocks);
                        }
                        bound.image(
                            commands,
                            1,
                            texture.map_or(resident.no_texture(), |index| self.kit.textures[index]),
                        );
                    }
                    Op::Backdrop(backdrop) => {
                        commands.push(backdrop);
                        commands.draw_quad();
                    }
                    Op::Mask(mask, placement) => {
                        commands.set_mask(*mask);
                        commands.push(placement);
                        commands.draw_quad();
                    }
                    Op::Quad(tile, placement) => {
                        if let Some(tile) = tile {
                            bound.image(commands, 1, resident.picture(*tile));
                        }
                        bound.image(commands, 3, resident.table(None));
                        commands.push(placement);
                        commands.draw_quad();
                    }
                    Op::Tile { tile, has_table, heights, mask, placement } => {
                        (buffer, bound.vertices_at) = (resident.buffer(*tile), None);
                        buffer.inspect(|buffer| commands.bind_indices(buffer));
                        bound.image(commands, 2, resident.heights(*heights));
                        bound.image(commands, 3, resident.table(has_table.then_some(*tile)));
                        commands.set_mask(*mask);
                        commands.push(placement);
                    }
                    Op::Mesh { vertices_at, indices, is_within_mask } => {
                        let Some(buffer) = buffer else { continue };
                        if brush.has_optional_mask {
                            bound.test_mask(commands, !is_within_mask);
                        }
                        if bound.vertices_at.replace(*vertices_at) != Some(*vertices_at) {
                            commands.bind_vertices(buffer, *vertices_at);
                        }
                        commands.draw_instances(indices.clone(), brush.instances.clone());
                    }
                    Op::Labels { quads, are_glyphs, has_halos } => {
                        let Some((glyphs, staged)) = self.labels else { continue };
                        if *are_glyphs {
                            bound.image(commands, 1, glyphs.atlas.set.handle);
                        }
                        glyphs.draw(staged, quads.clone(), *has_halos, commands);
                    }
                    Op::Markers(quads) => {
                        let Some((glyphs, staged)) = self.labels else { continue };
                        let images = glyphs.images.as_ref().unwrap_or(&glyphs.atlas);
                        bound.image(commands, 2, glyphs.atlas.set.handle);
                        bound.image(commands, 3, images.set.handle);
                        glyphs.draw(staged, quads.clone(), false, commands);
                    }
                    Op::Grid { grid, drape, heights } => {
                        bound.image(
                            commands,
                            1,
                            drape.map_or(resident.no_drape(), |number| self.drapes.set(number)),
                        );
                        let indices = self.bind_grid(grid, heights, &mut bound, commands);
                        commands.draw_indexed(indices);
                        commands.counts.grids += 1;
                    }
                    Op::Route { tile, cells, grid, heights } => {
                        bound.image(commands, 1, resident.table(Some(*tile)));
                        commands.set_mask(RIDGE_MASK);
                        let indices = self.bind_grid(grid, heights, &mut bound, commands);
                        commands.draw_instances(indices, cells.clone());
                    }
                    Op::Lay => {
                        let Some(layer) = self.apart else { continue };
                        bound.image(commands, 1, layer.set.handle);
                        commands.draw_quad();
                    }
                    Op::Puck(puck) => {
                        commands.push(puck);
                        commands.draw_quad();
                    }
                }
            }
        });
    }
}
