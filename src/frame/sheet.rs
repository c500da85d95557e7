//! Draws the flat map on one canvas, be it the target or a drape.
//!
//! Each pixel is masked for one vector tile of a source, so tiles never overlap, whatever their buffers
//! hold and whichever of them stand in for others.

use super::cover::region_in;
use super::look::{Look, Painted};
use super::meshes::{self, Lens, Placed};
use super::pictures;
use super::plan::Op;
use super::program::Pass;
use super::tiles::Piece;
use crate::geo::{Cell, Rect};
use crate::pipeline::SourceId;
use crate::shaders::Placement;

/// A source's pieces, each with its copy of the world.
pub(super) type Pieces<'a> = (SourceId, Vec<(i32, Piece<'a>)>);

/// Whether a pass has anything to draw in these pieces.
pub(super) fn may_draw(pieces: &[Pieces<'_>], pass: &Pass) -> bool {
    let own = pieces.iter().filter(|(source, _)| Some(*source) == pass.source);
    pass.mesh.is_none() || own.flat_map(|(_, it)| it).any(|(_, piece)| piece.has_geometry(pass))
}

/// One source's tiles, and the regions that are masked for them.
struct Layout<'a> {
    source: SourceId,
    tiles: Vec<Placed<'a>>,
    masks: Vec<(u8, Cell)>,
}

impl<'a> Layout<'a> {
    fn new(
        (source, pieces): &Pieces<'a>,
        look: &Look<'_>,
        lens: Lens<'_>,
        size_px: [u32; 2],
    ) -> Self {
        let (mut tiles, mut masks) = (Vec::<Placed>::new(), Vec::new());
        if pieces.iter().any(|(_, piece)| piece.is_image()) {
            let place = |(wrap, piece)| Placed::new(piece, wrap, 0, lens, size_px, look.zoom);
            let tiles = pictures::without_overlaps(pieces).into_iter().map(place).collect();
            return Self { source: *source, tiles, masks };
        }
        for (index, &(wrap, piece)) in pieces.iter().enumerate() {
            let cell = Cell { tile: piece.tile, wrap };
            let mask = match tiles.iter().find(|placed| placed.cell == cell) {
                Some(placed) => placed.mask,
                None => {
                    // The cover's limit leaves room for stand-ins. Should they overrun it all the
                    // same, the furthest go without.
                    let Ok(next) = u8::try_from(tiles.len() + 1) else { continue };
                    let mask = if matches!(lens, Lens::Drape(patch) if patch == piece.region) {
                        0
                    } else {
                        next
                    };
                    let mut placed = Placed::new(piece, wrap, mask, lens, size_px, look.zoom);
                    placed.uncontested = uncontested(pieces, index, lens);
                    tiles.push(placed);
                    mask
                }
            };
            masks.extend((mask != 0).then_some((mask, cell.with_tile(piece.region))));
        }
        Self { source: *source, tiles, masks }
    }
}

/// The region of one of the pieces, unless another reaches into it.
fn uncontested(pieces: &[(i32, Piece<'_>)], index: usize, lens: Lens<'_>) -> Rect {
    let (wrap, Piece { tile, region, .. }) = pieces[index];
    let overlaps = |(other_wrap, other): &&(i32, Piece<'_>)| {
        *other_wrap == wrap && other.region.ancestor(region.z) == region.ancestor(other.region.z)
    };
    match lens {
        _ if pieces.iter().filter(overlaps).count() > 1 => Rect::EMPTY,
        Lens::Drape(patch) if patch == region => Rect::TILE.grown(f32::INFINITY),
        _ => region_in(region, tile),
    }
}

/// The tiles of all sources on one canvas.
pub(super) struct Sheet<'a> {
    layouts: Vec<Layout<'a>>,
    look: &'a Look<'a>,
    lens: Lens<'a>,
    size_px: [u32; 2],
    /// The technique that draws masks.
    mask: usize,
    /// The source whose masks the canvas has, and whether any of them is not 0.
    masked_for: Option<SourceId>,
    is_masked: bool,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(
        pieces: &[Pieces<'a>],
        look: &'a Look<'a>,
        lens: Lens<'a>,
        size_px: [u32; 2],
        mask: usize,
    ) -> Self {
        let layouts =
            pieces.iter().map(|pieces| Layout::new(pieces, look, lens, size_px)).collect();
        Self { layouts, look, lens, size_px, mask, masked_for: None, is_masked: false }
    }

    /// Appends what leaves the canvas with no masks.
    pub(super) fn clear(&mut self, ops: &mut Vec<Op>) {
        (self.masked_for, self.is_masked) = (None, false);
        ops.push(self.look.reset());
    }

    /// Appends the draws of some of the look's passes.
    pub(super) fn draw(&mut self, passes: &[Painted<'_>], ops: &mut Vec<Op>) {
        let _span = tracing::debug_span!("plan flat map").entered();
        let Self { look, lens, .. } = *self;
        for painted in passes {
            let Some(source) = painted.pass.source else {
                pictures::draw_ground(painted, look, lens, ops);
                continue;
            };
            let Some(layout) = self.layouts.iter().find(|layout| layout.source == source) else {
                continue;
            };
            if painted.pass.mesh.is_none() {
                pictures::draw_tiles(painted, look, &layout.tiles, self.size_px, ops);
                continue;
            }
            let start = ops.len();
            meshes::draw(painted, false, look, &layout.tiles, ops);
            if ops.len() == start || self.masked_for.replace(source) == Some(source) {
                continue;
            }
            let reset = std::mem::replace(&mut self.is_masked, !layout.masks.is_empty())
                .then(|| look.reset());
            let style = self.is_masked.then_some(Op::Style(look.fixture(self.mask)));
            let masks = layout.masks.iter().map(|&(mask, cell)| {
                let to_clip = lens.to_clip(cell, 1.0).as_mat4().to_cols_array_2d();
                Op::Mask(mask, Placement { to_clip, ..Placement::default() })
            });
            ops.splice(start..start, reset.into_iter().chain(style).chain(masks));
        }
    }
}
