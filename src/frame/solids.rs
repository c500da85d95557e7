//! Plans what stands up from the map: buildings, 3D lines and circles.

use super::flat;
use super::look::{Look, Painted};
use super::meshes::{self, Lens, Placed};
use super::plan::{Canvas, Op};
use super::terrain::Stance;
use super::tiles::Demand;
use crate::geo::Rect;
use crate::pipeline::SourceId;
use crate::scene::Building;
use crate::shaders::View;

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
        let gathered =
            flat::gather((look.sources(), look.zoom), projection, demand, |info, tile, demand| {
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

    /// The tiles in which a pass may draw into a box of normalised device coordinates.
    pub(super) fn within(
        &self,
        painted: &Painted<'_>,
        window: Rect,
    ) -> impl Iterator<Item = &Placed<'a>> {
        let own = self.0.iter().filter(|(source, _)| Some(*source) == painted.pass.source);
        own.flat_map(|(_, tiles)| tiles).filter(move |placed| placed.may_draw_in(painted, window))
    }

    /// Appends the draws of one pass, which marks the pixels that it has blended with `mask`.
    pub(super) fn draw(
        &mut self,
        painted: &Painted<'_>,
        mask: u8,
        look: &Look<'_>,
        ops: &mut Vec<Op>,
    ) {
        let _span = tracing::debug_span!("plan solids").entered();
        if let Some((_, tiles)) =
            self.0.iter_mut().find(|(source, _)| Some(*source) == painted.pass.source)
        {
            tiles.iter_mut().for_each(|placed| placed.mask = mask);
            meshes::draw(painted, false, look, tiles, ops);
        }
    }

    /// A canvas with the look's only pass, if that is translucent and has so many triangles that
    /// drawing them once and laying the image over a flat map is cheaper than drawing them twice.
    pub(super) fn apart(&self, look: &Look<'_>, size_px: [u32; 2]) -> Option<Canvas> {
        const PX_PER_INDEX: usize = 16;
        let [painted] = &look.passes[..] else { return None };
        let (_, tiles) = self.0.iter().find(|(source, _)| Some(*source) == painted.pass.source)?;
        let mut canvas = Canvas::default();
        meshes::draw(painted, true, look, tiles, &mut canvas.ops);
        let indices = |op: &Op| if let Op::Mesh { indices, .. } = op { indices.len() } else { 0 };
        let indices: usize = canvas.ops.iter().map(indices).sum();
        (indices * PX_PER_INDEX > size_px[0] as usize * size_px[1] as usize).then_some(canvas)
    }
}
