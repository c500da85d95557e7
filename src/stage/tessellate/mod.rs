//! The tessellate stage: from polygons and lines to triangles, with lyon.
//!
//! Each polygon or line is a *piece*. A mesh's pieces are laid out along a Hilbert curve and
//! grouped into chunks, because at deep zooms most of a tile is off screen.

mod area;
mod building;
mod ears;
mod path;
mod stroke;
mod writer;

use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec2;

use self::writer::{MeshWriter, Shape};
use super::{
    Batch, Decoded, Geometry, Mesh, MeshShape, Recipe, RibbonVertex, StrokeShape, StrokeVertex,
    TileMeshes, VertexLayout,
};
use crate::geo::{Rect, TILE_EXTENT, TileId, signed_area};
use crate::source::mvt::GeometryKind;

/// One polygon with its holes, or one line or outline.
struct Piece {
    order: u16,
    /// The feature's index in its layer.
    feature: u32,
    is_ring: bool,
    parts: Range<u32>,
    bounds: Rect,
}

impl Piece {
    fn new(geometry: &Geometry, feature: u32, part: usize, is_ring: bool) -> Self {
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
        Self { order, feature, is_ring, parts: part as u32..part as u32 + 1, bounds }
    }
}

/// Tessellates batches.
#[derive(Default)]
pub struct TessellateStage {
    pieces: Vec<Piece>,
    areas: area::AreaTessellator,
    buildings: building::Extruder,
    path: path::Path,
    stroker: stroke::Stroker,
    strokes: Shape<StrokeVertex>,
    ribbons: Shape<RibbonVertex>,
    writer: MeshWriter,
}

impl TessellateStage {
    /// Makes the meshes of a tile.
    pub fn run(
        &mut self,
        tile: &Decoded,
        batches: &[Batch],
        recipe: &Recipe,
        id: TileId,
    ) -> TileMeshes {
        let _span = tracing::debug_span!("tessellate").entered();
        let mut meshes = vec![Mesh::default(); recipe.meshes.len()];
        for batch in batches {
            let (geometry, layer) = (batch.geometry(tile), &tile.layers[batch.layer]);
            let (shape, mesh) = (&recipe.meshes[batch.mesh].shape, &mut meshes[batch.mesh]);
            self.pieces.clear();
            for (feature, index) in batch.indices() {
                match shape {
                    MeshShape::Stroke(_) => self.add_lines(geometry, feature, index),
                    _ => self.add_polygons(geometry, feature, index),
                }
            }
            self.pieces.sort_by_key(|piece| piece.order);

            let rings =
                |piece: &Piece| piece.parts.clone().map(|part| geometry.part(part as usize));
            match shape {
                MeshShape::Area => {
                    for piece in &self.pieces {
                        self.writer
                            .append(self.areas.polygon(rings(piece), Rect::TILE), piece.bounds);
                    }
                }
                MeshShape::Building(building) => {
                    let heights = building::HeightReader::new(building, layer);
                    for piece in &self.pieces {
                        let inside = building::uncut_region(layer, piece.feature, piece.bounds);
                        let roof = self.areas.polygon(rings(piece), inside);
                        let solid = self.buildings.extrude(
                            roof,
                            piece.bounds,
                            inside,
                            heights.of(piece.feature),
                        );
                        self.writer.append(solid, piece.bounds);
                    }
                }
                MeshShape::Stroke(stroke) => {
                    let cut = if batch.clipped.is_some() {
                        Rect::around(geometry.points())
                    } else {
                        layer.bounds
                    };
                    mesh.baked_half_width = self.stroke_pieces(geometry, cut, stroke, id);
                }
            }
            mesh.chunks.extend(self.writer.end_mesh());
        }
        self.writer.end_tile(meshes)
    }

    /// `cut` is the box that the geometry was cut to. Returns the half width that was baked in.
    fn stroke_pieces(
        &mut self,
        geometry: &Geometry,
        cut: Rect,
        shape: &StrokeShape,
        id: TileId,
    ) -> f32 {
        let style = stroke::Style::new(shape, id, geometry.is_measured());
        for piece in &self.pieces {
            let part = piece.parts.start as usize;
            self.path.trace(
                geometry.part(part),
                geometry.measures(part),
                piece.is_ring.then_some(cut),
                shape.is_raised,
                |line| {
                    if shape.layout() == VertexLayout::Stroke {
                        self.stroker.line(line, &style, &mut self.strokes);
                        self.writer.append(&self.strokes, piece.bounds);
                    } else {
                        self.stroker.line(line, &style, &mut self.ribbons);
                        self.writer.append(&self.ribbons, piece.bounds);
                    }
                },
            );
        }
        style.baked_half_width
    }

    /// A ring that winds like the feature's first starts a polygon, and any other is a hole in it.
    /// This also reads version 1 tiles, whose rings may wind either way.
    fn add_polygons(&mut self, geometry: &Geometry, feature: u32, index: u32) {
        let parts = geometry.part_numbers(index);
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
                    self.pieces.push(Piece::new(geometry, feature, part, true));
                }
            }
        }
    }

    fn add_lines(&mut self, geometry: &Geometry, feature: u32, index: u32) {
        let is_ring = geometry.kind(index) == GeometryKind::Rings;
        let parts = geometry.part_numbers(index);
        self.pieces.extend(parts.map(|part| Piece::new(geometry, feature, part, is_ring)));
    }
}

/// Rounds to whole tile coordinates, which is all that most vertices can hold.
fn snap(point: Vec2) -> Vec2 {
    // Adding and taking away 1.5 * 2^23 rounds without a call into the maths library.
    const ROUNDER: f32 = 12_582_912.0;
    (point + ROUNDER) - ROUNDER
}

fn to_i16(point: Vec2) -> [i16; 2] {
    [point.x as i16, point.y as i16]
}
