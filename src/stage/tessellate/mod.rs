//! The tessellate stage: from polygons and lines to triangles, with lyon.
//!
//! Each polygon or line is a *piece*. A mesh's pieces are laid out along a Hilbert curve and
//! grouped into chunks, because at deep zooms most of a tile is off screen.

mod area;
mod building;
mod circle;
mod ears;
mod path;
mod stroke;
mod writer;

use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec2;

pub use self::building::HeightReader;
use self::writer::{MeshWriter, Shape};
use super::label::{Labeller, Labels};
use super::table::Table;
use super::{
    Batch, CircleVertex, Decoded, Geometry, Layer, MeasuredVertex, Mesh, MeshShape, Recipe,
    RibbonVertex, StrokeShape, StrokeVertex, TileMeshes, VertexLayout,
};
use crate::geo::{Rect, TILE_EXTENT, TileId, signed_area};
use crate::scene::Input;
use crate::source::mvt::GeometryKind;

/// One polygon with its holes, or one line or outline.
struct Piece {
    order: u16,
    /// The feature's index in its layer.
    feature: u32,
    /// Where its row starts in the tile's table.
    row: u32,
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
        Self { order, feature, row: 0, is_ring, parts: part as u32..part as u32 + 1, bounds }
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
    measured: Shape<MeasuredVertex>,
    circles: Shape<CircleVertex>,
    labeller: Labeller,
    table: Table,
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
        let is_label =
            |batch: &&Batch| matches!(recipe.meshes[batch.mesh].shape, MeshShape::Label(_));
        for batches in batches.chunk_by(|a, b| a.mesh == b.mesh) {
            let (mesh, mut labels) = (&recipe.meshes[batches[0].mesh], Labels::default());
            let (MeshShape::Label(shape), Some(lettering)) = (&mesh.shape, &recipe.lettering)
            else {
                continue;
            };
            batches.iter().for_each(|batch| {
                self.labeller.add(&mut labels, (tile, batch, id), (mesh, shape, lettering))
            });
            meshes[batches[0].mesh].labels = (!labels.candidates.is_empty()).then(|| labels.into());
        }
        let batches: Vec<_> = batches.iter().filter(|batch| !is_label(batch)).collect();
        self.table.cells.clear();
        self.areas.start_tile();
        let rows = batches.iter().map(|batch| {
            let (features, level) =
                ((&tile.layers[batch.layer], &batch.features[..]), (id, tile.last_zoom(id)));
            self.table.add(
                &recipe.meshes[batch.mesh],
                features,
                level,
                &mut meshes[batch.mesh].largest,
            )
        });
        let rows: Vec<_> = rows.collect();
        self.writer.start_tile(&self.table.cells);
        for (batch, rows) in batches.iter().zip(rows) {
            let (geometry, layer) = (batch.geometry(tile), &tile.layers[batch.layer]);
            let (recipe, mesh) = (&recipe.meshes[batch.mesh], &mut meshes[batch.mesh]);
            self.pieces.clear();
            for (place, (feature, index)) in batch.indices().enumerate() {
                let start = self.pieces.len();
                match recipe.shape {
                    MeshShape::Stroke(_) | MeshShape::Circle => {
                        self.add_lines(geometry, feature, index)
                    }
                    _ => self.add_polygons(geometry, feature, index),
                }
                if let Some(&row) = rows.get(place) {
                    self.pieces[start..].iter_mut().for_each(|piece| piece.row = row);
                }
            }
            self.writer.defers_border = !(recipe.keeps_order() || recipe.shape.is_solid());
            if !recipe.keeps_order() {
                self.pieces.sort_by_key(|piece| piece.order);
            }
            if let MeshShape::Stroke(stroke) = &recipe.shape {
                let cut = if batch.clipped.is_some() {
                    Rect::around(geometry.points())
                } else {
                    layer.bounds
                };
                mesh.baked_half_width = self.stroke_pieces(layer, geometry, cut, stroke, id);
            } else {
                self.fill_pieces(layer, geometry, &recipe.shape, id);
            }
            mesh.chunks.extend(self.writer.end_mesh());
        }
        TileMeshes { dropped_polygons: self.areas.dropped, ..self.writer.end_tile(meshes) }
    }

    fn fill_pieces(&mut self, layer: &Layer, geometry: &Geometry, shape: &MeshShape, id: TileId) {
        let heights = if let MeshShape::Building(heights) = shape { Some(heights) } else { None };
        let heights = heights.map(|heights| HeightReader::new(heights, layer, id));
        for piece in &self.pieces {
            self.writer.row = shape.layout().has_rows().then_some(piece.row);
            let rings = piece.parts.clone().map(|part| geometry.part(part as usize));
            if let Some(heights) = &heights {
                let inside = building::uncut_region(layer, piece.feature, piece.bounds);
                let roof = self.areas.polygon(rings, inside);
                let solid =
                    self.buildings.extrude(roof, piece.bounds, inside, heights.of(piece.feature));
                self.writer.append(solid, piece.bounds);
            } else if let MeshShape::Circle = shape {
                circle::squares(geometry.part(piece.parts.start as usize), &mut self.circles);
                self.writer.append(&self.circles, piece.bounds);
            } else {
                self.writer.append(self.areas.polygon(rings, shape.outlined()), piece.bounds);
            }
        }
    }

    /// `cut` is the box that the geometry was cut to. Returns the half width that was baked in.
    fn stroke_pieces(
        &mut self,
        layer: &Layer,
        geometry: &Geometry,
        cut: Rect,
        shape: &StrokeShape,
        id: TileId,
    ) -> f32 {
        let mut style = stroke::Style::new(shape, id, geometry.is_measured());

        for piece in &self.pieces {
            let (part, feature) = (piece.parts.start as usize, layer.feature(piece.feature, id));
            style.follow(&Input { zoom: id.z.into(), feature: Some(&feature), ..Input::default() });
            self.writer.row = shape.layout.has_rows().then_some(piece.row);
            self.path.trace(
                geometry.part(part),
                geometry.measures(part),
                piece.is_ring.then_some(cut),
                shape.is_raised,
                |line| {
                    style.measure(line, geometry.whole_length(part));
                    let (stroker, writer) = (&mut self.stroker, &mut self.writer);
                    match shape.layout {
                        VertexLayout::Stroke => writer
                            .append(stroker.line(line, &style, &mut self.strokes), piece.bounds),
                        VertexLayout::Ribbon => writer
                            .append(stroker.line(line, &style, &mut self.ribbons), piece.bounds),
                        _ => writer
                            .append(stroker.line(line, &style, &mut self.measured), piece.bounds),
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
