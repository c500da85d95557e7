//! Plans what stands up from the map: buildings, 3D lines and circles.

use super::flat;
use super::look::{Look, Painted};
use super::meshes::{self, Lens, Placed};
use super::plan::Op;
use super::terrain::Stance;
use super::tiles::Demand;
use crate::pipeline::SourceId;
use crate::scene::{Building, Conventions};
use crate::shaders::View;
use crate::stage::MeshShape;

/// Each source's tiles, standing on their ground.
pub(super) struct Solids<'a>(Vec<(SourceId, Vec<Placed<'a>>)>);

impl<'a> Solids<'a> {
    pub(super) fn gather(
        look: &Look<'_>,
        stance: &Stance,
        view: &View,
        size_px: [u32; 2],
        demand: &mut Demand<'a>,
    ) -> Self {
        let projection = &stance.projection;
        let gathered = flat::gather(look, projection, demand, |info, tile, demand| {
            // As if the tallest building stood on each tile, or a tower whose foot is below the
            // picture's edge would vanish. Above the eye, the foot is in view whenever the top is.
            let buildings = (f64::from(Building::TALLEST_M) * stance.world_per_metre)
                .min(projection.distance());
            let lines = info.top_m * stance.world_per_metre * stance.relief.max(1.0);
            let [low, high] = stance.z_range(tile, demand);
            [low, high + buildings.max(lines)]
        });
        let sources = gathered.into_iter().map(|(source, pieces)| {
            let mut tiles = Vec::new();
            for (wrap, piece) in pieces {
                if look.passes.iter().any(|painted| {
                    painted.pass.source == Some(source) && piece.has_geometry(painted.pass)
                }) {
                    let mut placed =
                        Placed::new(piece, wrap, 0, Lens::Camera(projection), size_px, look.zoom);
                    placed.stand_on(
                        stance.ground_under(piece.tile, demand),
                        view.rise,
                        view.altitude_scale,
                    );
                    tiles.push(placed);
                }
            }
            (source, tiles)
        });
        Self(sources.collect())
    }

    /// Appends the draws of some of the look's passes. Translucent ones come last, so that they
    /// blend over the others, unless they keep MapLibre's order.
    pub(super) fn draw(&mut self, passes: &[Painted<'_>], look: &Look<'_>, ops: &mut Vec<Op>) {
        let mut passes: Vec<_> = passes.iter().collect();
        passes.sort_by_key(|Painted { pass, steps, .. }| {
            let blends = steps.len() > 1 || pass.shape() == Some(&MeshShape::Circle);
            blends && pass.renderer.conventions == Conventions::Hairpin
        });
        let mut mask = 0;
        for painted in passes {
            let Some((_, tiles)) =
                self.0.iter_mut().find(|(source, _)| Some(*source) == painted.pass.source)
            else {
                continue;
            };
            // A pass marks the pixels that it has blended with a mask of its own.
            mask = mask % u8::MAX + 1;
            tiles.iter_mut().for_each(|placed| placed.mask = mask);
            meshes::draw(painted, look, tiles, ops);
        }
    }
}
