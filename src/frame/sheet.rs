//! Draws the flat map on one canvas, be it the target or a drape.
//!
//! Each pixel is masked for one tile of a source, so tiles never overlap, whatever their buffers
//! hold and whichever of them stand in for others.

use super::look::Look;
use super::meshes::{self, Lens, Placed};
use super::plan::Op;
use super::tiles::Piece;
use crate::geo::Cell;
use crate::pipeline::SourceId;
use crate::shaders::Placement;

/// A source's pieces, each with its copy of the world.
pub(super) type Pieces<'a> = (SourceId, Vec<(i32, Piece<'a>)>);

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
        for &(wrap, piece) in pieces {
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
                    tiles.push(Placed::new(piece, wrap, mask, lens, size_px, look.zoom));
                    mask
                }
            };
            masks.extend((mask != 0).then_some((mask, cell.with_tile(piece.region))));
        }
        Self { source: *source, tiles, masks }
    }
}

/// Appends the draws of a look's passes. `mask` is the technique that draws masks.
pub(super) fn draw(
    pieces: &[Pieces<'_>],
    look: &Look<'_>,
    lens: Lens<'_>,
    size_px: [u32; 2],
    mask: usize,
    ops: &mut Vec<Op>,
) {
    let layouts: Vec<_> =
        pieces.iter().map(|pieces| Layout::new(pieces, look, lens, size_px)).collect();
    let (mut masked_for, mut is_masked) = (None, false);
    for painted in &look.passes {
        let Some(layout) = layouts.iter().find(|layout| layout.source == painted.pass.source)
        else {
            continue;
        };
        let start = ops.len();
        meshes::draw(painted, look, &layout.tiles, ops);
        if ops.len() == start || masked_for.replace(layout.source) == Some(layout.source) {
            continue;
        }
        let reset =
            std::mem::replace(&mut is_masked, !layout.masks.is_empty()).then_some(Op::Reset);
        let style = is_masked.then_some(Op::Style(look.fixture(mask)));
        let masks = layout.masks.iter().map(|&(mask, cell)| {
            Op::Mask(
                mask,
                Placement {
                    to_clip: lens.to_clip(cell, 1.0).as_mat4().to_cols_array_2d(),
                    ..Placement::default()
                },
            )
        });
        ops.splice(start..start, reset.into_iter().chain(style).chain(masks));
    }
}
