//! The tessellate stage: from polygons and lines to triangles, with lyon.
//!
//! Each polygon or line is a *piece*. A mesh's pieces are laid out along a Hilbert curve and
//! grouped into chunks, because at deep zooms most of a tile is off screen.

mod area;
mod ears;
mod stroke;
mod writer;

use std::ops::Range;
use std::sync::LazyLock;

pub use self::stroke::reach as stroke_reach;
use self::writer::MeshWriter;
use super::{Batch, Decoded, Geometry, MeshShape, Recipe, TileMeshes};
use crate::geo::{Rect, TILE_EXTENT, TileId, signed_area};
use crate::source::mvt::GeometryKind;

/// One polygon with its holes, or one line or outline.
struct Piece {
    order: u16,
    is_ring: bool,
    parts: Range<u32>,
    bounds: Rect,
}

impl Piece {
    fn new(geometry: &Geometry, part: usize, is_ring: bool) -> Self {
        static CURVE: LazyLock<[u8; 256]> = LazyLock::new(|| {
            std::array::from_fn(|i| {
                TileId::new(4, i as u32 % 16, i as u32 / 16).hilbert_index() as u8
            })
        });
        let bounds = Rect::around(geometry.part(part));
        let cell = bounds.min.midpoint(bounds.max) * (16.0 / TILE_EXTENT);
        let place = CURVE[(cell.y as usize).min(15) * 16 + (cell.x as usize).min(15)];
        // Large pieces go together, or each would blow up the box of a chunk of small ones.
        let is_large = (bounds.max - bounds.min).max_element() > TILE_EXTENT / 4.0;
        let order = u16::from_be_bytes([is_large.into(), place]);
        Self { order, is_ring, parts: part as u32..part as u32 + 1, bounds }
    }
}

/// Tessellates batches.
#[derive(Default)]
pub struct TessellateStage {
    pieces: Vec<Piece>,
    areas: area::AreaTessellator,
    strokes: stroke::StrokeTessellator,
    writer: MeshWriter,
}

impl TessellateStage {
    /// Makes the meshes of a tile of level `z`.
    pub fn run(&mut self, tile: &Decoded, batches: &[Batch], recipe: &Recipe, z: u8) -> TileMeshes {
        let _span = tracing::debug_span!("tessellate").entered();
        let mut meshes = vec![Vec::new(); recipe.meshes.len()];
        for batch in batches {
            let (geometry, mesh) = (batch.geometry(tile), &recipe.meshes[batch.mesh]);
            self.pieces.clear();
            for &feature in &batch.features {
                match mesh.shape {
                    MeshShape::Area => self.add_polygons(geometry, feature),
                    MeshShape::Stroke(..) => self.add_lines(geometry, feature),
                }
            }
            self.pieces.sort_by_key(|piece| piece.order);

            let half_width = mesh.widest_half_width(z);
            for piece in &self.pieces {
                let parts = piece.parts.clone().map(|part| geometry.part(part as usize));
                match mesh.shape {
                    MeshShape::Area => self.writer.append(self.areas.polygon(parts), piece.bounds),
                    MeshShape::Stroke(cap, join) => {
                        let style = stroke::Style { cap, join, half_width };
                        let line = geometry.part(piece.parts.start as usize);
                        self.writer
                            .append(self.strokes.line(line, piece.is_ring, style), piece.bounds);
                    }
                }
            }
            meshes[batch.mesh] = self.writer.end_mesh();
        }
        self.writer.end_tile(meshes)
    }

    /// A ring that winds like the feature's first starts a polygon, and any other is a hole in it.
    /// This also reads version 1 tiles, whose rings may wind either way.
    fn add_polygons(&mut self, geometry: &Geometry, feature: u32) {
        let parts = geometry.part_numbers(feature);
        let mut outer_area = 0.0;
        for part in parts.clone() {
            let area = if parts.len() > 1 { signed_area(geometry.part(part)) } else { 0.0 };
            match self.pieces.last_mut() {
                Some(polygon) if outer_area != 0.0 && area * outer_area <= 0.0 => {
                    polygon.parts.end += 1;
                    polygon.bounds = polygon.bounds.union(Rect::around(geometry.part(part)));
                }
                _ => {
                    outer_area = area;
                    self.pieces.push(Piece::new(geometry, part, true));
                }
            }
        }
    }

    fn add_lines(&mut self, geometry: &Geometry, feature: u32) {
        let is_ring = geometry.kind(feature) == GeometryKind::Rings;
        let parts = geometry.part_numbers(feature);
        self.pieces.extend(parts.map(|part| Piece::new(geometry, part, is_ring)));
    }
}

/// Copies a part onto whole tile coordinates, which is all that a vertex can hold, without the
/// points that then repeat.
fn snap_into(out: &mut Vec<glam::Vec2>, part: &[glam::Vec2], is_ring: bool) {
    // Adding and taking away 1.5 * 2^23 rounds without a call into the maths library.
    const ROUNDER: f32 = 12_582_912.0;
    let start = out.len();
    for point in part.iter().map(|&point| (point + ROUNDER) - ROUNDER) {
        if out[start..].last() != Some(&point) {
            out.push(point);
        }
    }
    if is_ring && out.len() > start + 1 && out.last() == out.get(start) {
        out.pop();
    }
}

fn to_i16(point: glam::Vec2) -> [i16; 2] {
    [point.x as i16, point.y as i16]
}
