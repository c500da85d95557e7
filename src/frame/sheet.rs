//! Lays renderers and tiles out on one sheet, be it the screen or a drape.

use glam::{DMat3, DVec2, Vec2, Vec3, Vec3Swizzles};

use super::demand::Piece;
use super::plan::{Draw, Op, Paint, Placement, Primitive, Sheet};
use super::program::Pass;
use crate::geo::{Cell, Rect, TILE_EXTENT, world_size_px};
use crate::scene::Shape;
use crate::stage::{Chunk, stroke_reach};

/// Masks overlap by this part of their width, so that rounding leaves no pixel between two.
const MASK_OVERLAP: f64 = 2e-5;
/// Antialiasing reaches less far than this from any geometry.
const FRINGE_PX: f32 = 2.0;

/// What the renderers look like in one frame.
pub(super) struct Look<'a> {
    pub(super) background: [f32; 4],
    pub(super) passes: Vec<Pass<'a>>,
    /// One for each pass.
    pub(super) paints: Vec<Paint>,
    /// The zoom that sets the widths of strokes.
    pub(super) zoom: f64,
}

impl<'a> Look<'a> {
    pub(super) fn new(background: [f32; 4], passes: Vec<Pass<'a>>, zoom: f64) -> Self {
        let paint = |pass: &Pass| Paint {
            color: pass.renderer.material.color.premultiplied(),
            half_width_px: match &pass.renderer.shape {
                Shape::Area => 0.0,
                Shape::Stroke(stroke) => stroke.width.px_at(zoom) as f32 / 2.0,
            },
        };
        Self { background, paints: passes.iter().map(paint).collect(), passes, zoom }
    }

    /// The sources that are drawn, each once.
    pub(super) fn sources(&self) -> Vec<usize> {
        let mut sources: Vec<_> = self.passes.iter().map(|pass| pass.source).collect();
        sources.sort_unstable();
        sources.dedup();
        sources
    }
}

/// A tile on the sheet.
struct Placed<'a> {
    source: usize,
    cell: Cell,
    piece: Piece<'a>,
    mask: u8,
    /// The sheet's four sides as lines in tile coordinates, positive inside.
    sides: [Vec3; 4],
}

/// Collects the pieces of a sheet, and then orders their draws.
pub(super) struct SheetBuilder<'a, F> {
    look: &'a Look<'a>,
    size_px: Vec2,
    /// From a cell's unit square to clip x, y and w.
    cell_to_clip: F,
    /// In step with `sheet.placements`.
    placed: Vec<Placed<'a>>,
    /// Each source's masks.
    masks: Vec<(usize, u8, Cell)>,
    sheet: Sheet,
}

impl<'a, F: Fn(Cell) -> DMat3> SheetBuilder<'a, F> {
    pub(super) fn new(look: &'a Look<'a>, size_px: [u32; 2], cell_to_clip: F) -> Self {
        let size_px = Vec2::from(size_px.map(|px| px as f32));
        let sheet = Sheet { background: look.background, ..Sheet::default() };
        Self { look, size_px, cell_to_clip, placed: Vec::new(), masks: Vec::new(), sheet }
    }

    /// Adds a piece. One that `fills_sheet` needs no mask drawn.
    pub(super) fn add(&mut self, source: usize, wrap: i32, piece: Piece<'a>, fills_sheet: bool) {
        let cell = Cell { tile: piece.tile, wrap };
        let same_source = || self.placed.iter().filter(|placed| placed.source == source);
        let mask = match same_source().find(|placed| placed.cell == cell) {
            Some(placed) => placed.mask,
            None => {
                // The cover's limit leaves room for stand-ins. Should they overrun it all the
                // same, the furthest go without.
                let Ok(next) = u8::try_from(same_source().count() + 1) else { return };
                let mask = if fills_sheet { 0 } else { next };
                self.place(source, cell, piece, mask);
                mask
            }
        };
        if mask != 0 {
            self.masks.push((source, mask, cell.with_tile(piece.region)));
        }
    }

    fn place(&mut self, source: usize, cell: Cell, piece: Piece<'a>, mask: u8) {
        let extent = f64::from(TILE_EXTENT);
        let to_clip =
            ((self.cell_to_clip)(cell) * DMat3::from_scale(DVec2::splat(1.0 / extent))).as_mat3();
        let units_per_px = (extent / (world_size_px(self.look.zoom) * cell.tile.size())) as f32;
        let widened = 1.0 + 2.0 * FRINGE_PX / self.size_px;
        let (x, y, w) = (to_clip.row(0) / widened.x, to_clip.row(1) / widened.y, to_clip.row(2));
        self.placed.push(Placed { source, cell, piece, mask, sides: [w + x, w - x, w + y, w - y] });
        self.sheet.placements.push(Placement { to_clip, units_per_px });
    }

    pub(super) fn finish(mut self) -> Sheet {
        let (mut masked_for, mut is_masked) = (None, false);
        for (index, pass) in self.look.passes.iter().enumerate() {
            let (primitives, reach) = match &pass.renderer.shape {
                Shape::Area => (&[Primitive::Area, Primitive::AreaEdge][..], 0.0),
                Shape::Stroke(stroke) => {
                    (&[Primitive::Stroke][..], stroke_reach(stroke.cap, stroke.join))
                }
            };
            let start = self.sheet.ops.len();
            for &primitive in primitives {
                self.draw(index, primitive, reach * self.look.paints[index].half_width_px);
            }
            if self.sheet.ops.len() > start && masked_for != Some(pass.source) {
                let mut masks = self.mask_ops(pass.source);
                if std::mem::replace(&mut is_masked, !masks.is_empty()) {
                    masks.insert(0, Op::ClearMasks);
                }
                self.sheet.ops.splice(start..start, masks);
                masked_for = Some(pass.source);
            }
        }
        self.sheet
    }

    fn mask_ops(&self, source: usize) -> Vec<Op> {
        let (scale, corner) = (DVec2::splat(1.0 + 2.0 * MASK_OVERLAP), DVec2::splat(-MASK_OVERLAP));
        let overlap = DMat3::from_scale_angle_translation(scale, 0.0, corner);
        let op = |&(_, mask, cell): &(usize, u8, Cell)| Op::Mask {
            mask,
            to_clip: ((self.cell_to_clip)(cell) * overlap).as_mat3(),
        };
        self.masks.iter().filter(|mask| mask.0 == source).map(op).collect()
    }

    /// Draws the visible chunks of one pass in every tile, with neighbours joined into one draw.
    fn draw(&mut self, paint: usize, primitive: Primitive, reach_px: f32) {
        let pass = &self.look.passes[paint];
        for (placement, placed) in self.placed.iter().enumerate() {
            if placed.source != pass.source {
                continue;
            }
            let reach = reach_px * self.sheet.placements[placement].units_per_px;
            let is_visible = |chunk: &&Chunk| {
                let Rect { min, max } = chunk.bounds.grown(reach);
                let furthest =
                    |side: &Vec3| (side.xy() * min).max(side.xy() * max).element_sum() + side.z;
                placed.sides.iter().all(|side| furthest(side) >= 0.0)
            };
            let (mask, tile) = (placed.mask, placed.piece.handle);
            for chunk in placed.piece.meshes[pass.mesh].iter().filter(is_visible) {
                let indices =
                    if primitive == Primitive::AreaEdge { &chunk.edges } else { &chunk.triangles };
                let (indices, vertices_at) = (indices.clone(), chunk.vertices_at);
                match self.sheet.ops.last_mut() {
                    _ if indices.is_empty() => {}
                    Some(Op::Draw(last))
                        if (last.paint, last.placement, last.primitive)
                            == (paint, placement, primitive)
                            && (last.vertices_at, last.indices.end)
                                == (vertices_at, indices.start) =>
                    {
                        last.indices.end = indices.end;
                    }
                    _ => {
                        let draw =
                            Draw { primitive, paint, placement, mask, tile, vertices_at, indices };
                        self.sheet.ops.push(Op::Draw(draw));
                    }
                }
            }
        }
    }
}
