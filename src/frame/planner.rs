//! Plans the frames of one view, and remembers what carries over between them.

use std::hash::BuildHasher;

use super::atmosphere::Atmosphere;
use super::look::Look;
use super::meshes::Lens;
use super::plan::{Blocks, Canvas, FramePlan, Op};
use super::solids::Solids;
use super::terrain::{DrapeLimits, Drapes, Footing, Landscape, Morphs, Patches, Stance};
use super::tiles::Demand;
use super::{Cache, Program, flat, sheet};
use crate::geo::{Camera, Viewport};
use crate::pipeline::{Pipeline, TileKey};

/// Plans the frames of one view.
#[derive(Debug)]
pub struct Planner {
    /// Where the view looks.
    pub camera: Camera,
    viewport: Viewport,
    limits: DrapeLimits,
    held: Vec<(TileKey, f32)>,
    has_all_tiles: bool,
    footing: Footing,
    morphs: Morphs,
    drapes: Drapes,
    /// Whether the next frame may take as long as it needs.
    is_still: bool,
}

impl Planner {
    /// A view that holds nothing yet.
    pub fn new(camera: Camera, viewport: Viewport, limits: DrapeLimits) -> Self {
        let (held, footing, morphs, drapes) = Default::default();
        Self {
            camera,
            viewport,
            limits,
            held,
            has_all_tiles: false,
            footing,
            morphs,
            drapes,
            is_still: false,
        }
    }

    /// The view's size.
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Changes the view's size.
    pub fn resize(&mut self, viewport: Viewport, limits: DrapeLimits) {
        if limits != self.limits {
            self.forget_drapes();
        }
        (self.viewport, self.limits) = (viewport, limits);
    }

    /// Has every drape drawn anew, because the last plan was not carried out.
    pub fn forget_drapes(&mut self) {
        self.drapes = Drapes::default();
    }

    /// Has the next frame go straight to the settled picture, with no morphing and no drape budget.
    pub fn settle(&mut self) {
        (self.footing, self.morphs, self.is_still) = (Footing::default(), Morphs::default(), true);
    }

    /// Whether every tile that the view last wanted was there.
    pub fn has_all_tiles(&self) -> bool {
        self.has_all_tiles
    }

    /// Whether the last frame was the settled picture.
    pub fn is_settled(&self) -> bool {
        self.has_all_tiles
            && self.footing.is_settled()
            && self.morphs.is_settled()
            && self.drapes.is_settled()
    }

    /// The ground as the view shows it.
    pub fn landscape<'a>(&'a self, program: &Program, cache: &'a Cache) -> Landscape<'a> {
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, &self.camera, &self.viewport, &self.footing, &mut demand);
        Landscape { stance, morphs: &self.morphs, demand }
    }

    /// Lets go of every tile.
    pub fn close(self, cache: &mut Cache) {
        cache.release(&self.held);
    }

    /// Requests the tiles that the view needs, and lets go of the others.
    pub fn request(&mut self, program: &Program, cache: &mut Cache, pipeline: &mut Pipeline) {
        self.survey(program, cache, pipeline, false);
    }

    /// Does as [`Planner::request`], and plans a frame from the tiles that are there. The plan
    /// must be carried out, because its drapes now count as drawn.
    pub fn plan(
        &mut self,
        program: &Program,
        cache: &mut Cache,
        pipeline: &mut Pipeline,
    ) -> FramePlan {
        self.survey(program, cache, pipeline, true)
    }

    /// The plan is left empty unless `draws`.
    fn survey(
        &mut self,
        program: &Program,
        cache: &mut Cache,
        pipeline: &mut Pipeline,
        draws: bool,
    ) -> FramePlan {
        let (camera, size_px, fixtures) =
            (self.camera, self.viewport.size_in_device_px(), &program.fixtures);
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, &camera, &self.viewport, &self.footing, &mut demand);
        let (projection, is_draped) = (&stance.projection, stance.relief > 0.0);
        let air = Atmosphere::new(&program.scene, &camera, projection, stance.relief);
        let view = air.view(projection, size_px, stance.center_z(), stance.relief);

        let mut blocks = Blocks::default();
        let flat_look = if is_draped {
            Look::new(
                program,
                false,
                &camera,
                None,
                &air.drape_view([self.limits.size_px; 2]),
                &mut blocks,
            )
        } else {
            Look::new(program, false, &camera, Some(&air), &view, &mut blocks)
        };
        let flat_blocks = blocks.0.len();
        let solid_look = Look::new(program, true, &camera, Some(&air), &view, &mut blocks);

        let patches = Patches::gather(
            &stance,
            is_draped.then_some(&flat_look),
            air.map,
            self.limits.count,
            &mut demand,
        );
        let (morphs, quarters) = patches.morph(&self.morphs, &mut demand);
        let pieces = (!is_draped)
            .then(|| flat::gather(&flat_look, projection, &mut demand, |_, _| [0.0; 2]));
        let solids = Solids::gather(&solid_look, &stance, &view, size_px, &mut demand);

        let (mut target, mut drapes) = (Canvas::default(), Vec::new());
        if draws {
            let ops = &mut target.ops;
            let backdrop = |backdrop| {
                [Op::Style(solid_look.fixture(fixtures.backdrop)), Op::Backdrop(backdrop)]
            };
            let per_frame = if self.is_still { usize::MAX } else { self.limits.per_frame };
            let styles: Vec<_> = flat_look
                .passes
                .iter()
                .map(|painted| (painted.pass.mesh, painted.steps[0].1))
                .collect();
            let look = (
                program.generation,
                flat_look.zoom.to_bits(),
                styles,
                &blocks.0[..flat_blocks * usize::from(is_draped)],
            );
            let look_hash = foldhash::quality::FixedState::default().hash_one(look);
            drapes = patches.redraw(
                &flat_look,
                look_hash,
                fixtures.mask,
                &mut self.drapes,
                DrapeLimits { per_frame, ..self.limits },
            );
            let grids = patches.grids(quarters, &self.drapes);
            if let Some(pieces) = &pieces {
                let rest = air.flat_backdrop(projection, &view);
                ops.extend(rest.into_iter().flat_map(backdrop));
                sheet::draw(
                    pieces,
                    &flat_look,
                    Lens::Camera(projection),
                    size_px,
                    fixtures.mask,
                    ops,
                );
                if program.shading.is_some() {
                    grids.draw(&solid_look, fixtures.overlay, &air, ops);
                }
                ops.extend((!solid_look.passes.is_empty()).then_some(Op::Reset));
                target.clear = view.base;
            } else {
                grids.draw(&solid_look, fixtures.terrain, &air, ops);
                // Last, so that it is drawn only where it shows.
                ops.extend(
                    air.terrain_backdrop(projection, grids.lowest_z())
                        .into_iter()
                        .flat_map(backdrop),
                );
            }
            solids.draw(&solid_look, ops);
            (self.footing, self.morphs, self.is_still) = (stance.footing.clone(), morphs, false);
        }

        let (held, has_all_tiles) = demand.finish();
        cache.hold(&held, pipeline);
        cache.release(&std::mem::replace(&mut self.held, held));
        self.has_all_tiles = has_all_tiles;
        FramePlan {
            size_px,
            drape_px: self.limits.size_px,
            drape_count: self.drapes.count(),
            blocks,
            drapes,
            target,
        }
    }
}
