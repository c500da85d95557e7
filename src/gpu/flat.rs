//! The flat pass: draws one sheet of the flat map, into the target or into a drape.

use glam::Mat3;

use super::arena::{Arena, Span};
use super::commands::Commands;
use super::descriptors::UNIFORM_BYTES;
use super::pipelines::Pipelines;
use super::render_pass::Canvas;
use super::tiles::Tiles;
use super::{GpuError, shaders};
use crate::frame::{Draw, Op, Paint, Primitive, Sheet};
use crate::geo::Projection;

/// Writes a frame's paints, one uniform block each.
pub(super) fn store_paints(paints: &[Paint], arena: &mut Arena) -> Result<Span, GpuError> {
    let mut span = arena.allocate(paints.len() * UNIFORM_BYTES)?;
    for (index, &Paint { color, half_width_px }) in paints.iter().enumerate() {
        span.write(
            index * UNIFORM_BYTES,
            bytemuck::bytes_of(&shaders::Paint { color, half_width_px }),
        );
    }
    Ok(span)
}

pub(super) struct FlatPass<'a> {
    pub(super) pipelines: &'a Pipelines,
    pub(super) tiles: &'a Tiles,
    pub(super) paints: &'a Span,
}

impl FlatPass<'_> {
    pub(super) fn record(&self, commands: &mut Commands<'_>, canvas: &Canvas, sheet: &Sheet) {
        let clear = if sheet.ground_edges.is_some() { [0.0; 4] } else { sheet.background };
        commands.pass(canvas, clear, |commands| {
            if let Some(edges) = sheet.ground_edges {
                let [north_edge, south_edge] = edges.map(|edge| edge.extend(0.0).to_array());
                commands.bind_pipeline(*self.pipelines.ground);
                commands.push(&shaders::Ground { color: sheet.background, north_edge, south_edge });
                commands.draw_quad();
            }
            let mut previous = None;
            for op in &sheet.ops {
                match op {
                    Op::ClearMasks => commands.clear_masks(canvas.size_px),
                    Op::Mask { mask, to_clip } => {
                        commands.bind_pipeline(*self.pipelines.mask);
                        commands.set_mask(*mask);
                        commands.push(&placement(*to_clip, 0.0, canvas));
                        commands.draw_quad();
                        previous = None;
                    }
                    Op::Draw(draw) => {
                        self.draw(commands, canvas, sheet, draw, previous.replace(draw))
                    }
                }
            }
        });
    }

    /// Sets only the state that differs from the previous draw's.
    fn draw(
        &self,
        commands: &mut Commands<'_>,
        canvas: &Canvas,
        sheet: &Sheet,
        draw: &Draw,
        previous: Option<&Draw>,
    ) {
        let Some(buffer) = self.tiles.buffer(draw.tile) else { return };
        if previous.is_none_or(|previous| previous.primitive != draw.primitive) {
            commands.bind_pipeline(match draw.primitive {
                Primitive::Area => *self.pipelines.area,
                Primitive::AreaEdge => *self.pipelines.area_edge,
                Primitive::Stroke => *self.pipelines.stroke,
            });
        }
        if previous.is_none_or(|previous| previous.paint != draw.paint) {
            let offset = self.paints.offset() as usize + draw.paint * UNIFORM_BYTES;
            commands.bind_sets(0, &[self.paints.uniforms], &[offset as u32]);
        }
        let same_tile = previous.filter(|previous| previous.placement == draw.placement);
        if same_tile.is_none() {
            let placed = sheet.placements[draw.placement];
            commands.push(&placement(placed.to_clip, placed.units_per_px, canvas));
            commands.set_mask(draw.mask);
            commands.bind_indices(buffer);
        }
        if same_tile.is_none_or(|previous| previous.vertices_at != draw.vertices_at) {
            commands.bind_vertices(buffer, draw.vertices_at);
        }
        commands.draw_indexed(draw.indices.clone());
    }
}

fn placement(to_clip: Mat3, units_per_px: f32, canvas: &Canvas) -> shaders::Placement {
    shaders::Placement {
        to_clip: [0, 1, 2].map(|column| to_clip.col(column).extend(0.0).to_array()),
        half_size_px: canvas.size_px.map(|px| px as f32 / 2.0),
        units_per_px,
        depth: Projection::NEAR as f32,
    }
}
