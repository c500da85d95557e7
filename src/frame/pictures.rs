//! Draws what has no mesh: tiles that are images, and backgrounds.

use glam::{DVec2, Vec2, Vec4, Vec4Swizzles};

use super::look::{Look, Painted};
use super::meshes::{Lens, Placed};
use super::plan::Op;
use super::tiles::Piece;
use crate::geo::{Cell, TILE_EXTENT, TileId};
use crate::shaders::Placement;

/// Cuts away what later pieces cover, so that images need no masks and never blend twice.
pub(super) fn without_overlaps<'a>(pieces: &[(i32, Piece<'a>)]) -> Vec<(i32, Piece<'a>)> {
    let (mut kept, mut regions) = (Vec::new(), Vec::new());
    for (index, &(wrap, piece)) in pieces.iter().enumerate() {
        regions.push(piece.region);
        while let Some(region) = regions.pop() {
            let later = pieces[index + 1..].iter().filter(|(other, _)| *other == wrap);
            let mut inside = later
                .map(|(_, other)| other.region)
                .filter(|other| other.ancestor(region.z) == region);
            match inside.next() {
                None => kept.push((wrap, Piece { region, ..piece })),
                Some(first) if first == region || inside.any(|other| other == region) => {}
                Some(_) => regions.extend(region.children()),
            }
        }
    }
    kept
}

/// Appends the region of each tile's image.
pub(super) fn draw_tiles(
    painted: &Painted<'_>,
    look: &Look<'_>,
    tiles: &[Placed<'_>],
    size_px: [u32; 2],
    ops: &mut Vec<Op>,
) {
    for placed in tiles.iter().filter(|placed| placed.piece.is_image()) {
        let style = painted.steps[0].1[usize::from(placed.is_fogged(painted, look))];
        ops.extend([
            Op::Style(style),
            Op::Quad(Some(placed.piece.handle), on_pixels(placed.placement, size_px)),
        ]);
    }
}

/// Moves a tile that is seen squarely at a whole zoom onto the nearest pixel, so that it stays sharp.
fn on_pixels(mut placement: Placement, size_px: [u32; 2]) -> Placement {
    let half_px = Vec2::from(size_px.map(|px| px as f32)) / 2.0;
    let [east, south, _, origin] = placement.to_clip.map(Vec4::from);
    let sides_px = [east, south].map(|axis| (axis.xy() * half_px * TILE_EXTENT / origin.w).abs());
    let is_square = |side: &Vec2| {
        side.min_element() < 0.01 && (side.max_element() / 64.0 + 1e-3).fract() < 2e-3
    };
    if sides_px.iter().all(is_square) && (east.w.abs() + south.w.abs()) * TILE_EXTENT < 1e-5 {
        let corner = ((origin.xy() / origin.w + 1.0) * half_px).round() / half_px - 1.0;
        placement.to_clip[3] = origin.with_xy(corner * origin.w).into();
    }
    placement
}

/// Appends a background over the whole canvas.
pub(super) fn draw_ground(
    painted: &Painted<'_>,
    look: &Look<'_>,
    lens: Lens<'_>,
    ops: &mut Vec<Op>,
) {
    let cell = match lens {
        Lens::Drape(tile) => Cell { tile, wrap: 0 },
        Lens::Camera(projection) => {
            let under_eye = projection.eye().truncate();
            Cell {
                tile: TileId::containing(under_eye, look.zoom as u8),
                wrap: under_eye.x.floor() as i32,
            }
        }
    };
    let poles = (DVec2::Y - cell.origin().y) / cell.tile.size();
    let placement = Placement {
        region: (poles.as_vec2() * TILE_EXTENT).extend(0.0).into(),
        pattern_origin: [cell.tile.x, cell.tile.y].map(|index| index as f32),
        ..lens.placement(cell, look.zoom)
    };
    ops.extend([Op::Style(painted.steps[0].1[1]), Op::Quad(None, placement)]);
}
