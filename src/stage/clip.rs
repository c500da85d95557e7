//! The clip stage: cuts geometry to its tile, so that less of it is tessellated and drawn.
//!
//! The GPU masks each tile to its square, so clipping never changes the picture. The cut runs a
//! little outside the square, where the mask hides the caps and edges that it makes. Buildings
//! rise out of any mask, so they are cut exactly.

use super::{Batch, Decoded, Geometry, MeshShape, Recipe};
use crate::geo::{Clipper, Rect, TILE_EXTENT};
use crate::source::mvt::GeometryKind;

/// Room outside the tile for antialiasing: two pixels at the tile's own zoom.
const MARGIN: f32 = TILE_EXTENT / 256.0;
/// Vertices are `i16`, so geometry that reaches further than this is cut even with clipping off.
const GUARD: f32 = 2.5 * TILE_EXTENT;

/// Clips batches.
#[derive(Default)]
pub struct ClipStage {
    clipper: Clipper<glam::Vec2>,
}

impl ClipStage {
    /// Whether [`ClipStage::run`] would change any batch.
    pub fn is_needed(tile: &Decoded, batches: &[Batch], recipe: &Recipe, z: u8) -> bool {
        batches.iter().any(|batch| cut(tile, batch, recipe, z).is_some())
    }

    /// Clips the batches that ask for it, for a tile of level `z`.
    pub fn run(&mut self, tile: &Decoded, batches: &mut [Batch], recipe: &Recipe, z: u8) {
        let _span = tracing::debug_span!("clip").entered();
        for batch in batches {
            let Some(rect) = cut(tile, batch, recipe, z) else { continue };
            let (geometry, mut clipped) = (batch.geometry(tile), Geometry::default());
            let fills_lines = matches!(recipe.meshes[batch.mesh].shape, MeshShape::Area { .. });
            for &feature in &batch.features {
                let kind = geometry.kind(feature);
                let mut push = |part: &[_]| clipped.push_part(part.iter().copied());
                for part in geometry.parts(feature) {
                    if kind == GeometryKind::Lines && !fills_lines {
                        self.clipper.line(part, rect, &mut push);
                    } else if let ring @ [_, ..] = self.clipper.ring(part, rect) {
                        push(ring);
                    }
                }
                clipped.end_feature(kind);
            }

            batch.clipped = Some(clipped);
        }
    }
}

/// The box to cut a batch to, unless its whole layer is inside it.
fn cut(tile: &Decoded, batch: &Batch, recipe: &Recipe, z: u8) -> Option<Rect> {
    let mesh = &recipe.meshes[batch.mesh];
    let margin = match &mesh.shape {
        MeshShape::Circle | MeshShape::Label(_) => return None,
        MeshShape::Building(_) => 0.0,
        _ if !mesh.clip => GUARD,
        MeshShape::Area { .. } => MARGIN,
        // Cutting a line would move the start of its dashes or its texture.
        MeshShape::Stroke(stroke) if stroke.is_patterned => GUARD,
        MeshShape::Stroke(stroke) => {
            let baked = stroke
                .baked
                .as_ref()
                .map(|_| MARGIN + stroke.widest_half_width(z) * stroke.reach());
            baked.map_or(Recipe::DYNAMIC_REACH, |reach| reach.min(GUARD))
        }
    };
    Some(Rect::TILE.grown(margin)).filter(|rect| !rect.contains(tile.layers[batch.layer].bounds))
}
