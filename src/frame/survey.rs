//! One frame of one view: first all that it would show, and then the order in which it is drawn.

use super::atmosphere::Atmosphere;
use super::look::Look;
use super::meshes::Lens;
use super::plan::{Blocks, Canvas, FramePlan, Op};
use super::sheet::{Pieces, Sheet};
use super::solids::Solids;
use super::terrain::{DrapeLimits, Drapes, Morphs, Patches, Stance};
use super::tiles::Demand;
use super::{Program, flat};
use crate::geo::Camera;
use crate::scene::Conventions;
use crate::shaders::View;

/// What a frame is of.
#[derive(Clone, Copy)]
pub(super) struct Outlook<'a> {
    pub(super) program: &'a Program,
    pub(super) camera: Camera,
    pub(super) size_px: [u32; 2],
    pub(super) pixel_ratio: f64,
    pub(super) limits: DrapeLimits,
}

/// Everything that a frame would show. Making it tells the demand which tiles that takes.
pub(super) struct Survey<'a> {
    outlook: Outlook<'a>,
    stance: &'a Stance,
    air: Atmosphere<'a>,
    view: View,
    blocks: Blocks,
    flat_look: Look<'a>,
    solid_look: Look<'a>,
    patches: Patches<'a>,
    morphs: Morphs,
    /// The flat map, unless it is draped.
    pieces: Option<Vec<Pieces<'a>>>,
    solids: Solids<'a>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        outlook: Outlook<'a>,
        stance: &'a Stance,
        before: &Morphs,
        demand: &mut Demand<'a>,
    ) -> Self {
        let Outlook { program, camera, size_px, pixel_ratio, limits } = outlook;
        let (projection, is_draped) = (&stance.projection, stance.relief > 0.0);
        let air = Atmosphere::new(&program.scene, camera, pixel_ratio, projection, stance.relief);
        let view = air.view(projection, size_px, stance.center_z().min(0.0), stance.relief);

        let mut blocks = Blocks::default();
        let flat_look = if is_draped {
            Look::new(
                program,
                false,
                &camera,
                None,
                &air.drape_view([limits.size_px; 2]),
                &mut blocks,
            )
        } else {
            Look::new(program, false, &camera, Some(&air), &view, &mut blocks)
        };
        let solid_look = Look::new(program, true, &camera, Some(&air), &view, &mut blocks);

        let mut patches =
            Patches::gather(stance, is_draped.then_some(&flat_look), air.map, limits.count, demand);
        let morphs = patches.morph(before, demand);
        let pieces =
            (!is_draped).then(|| flat::gather(&flat_look, projection, demand, |_, _, _| [0.0; 2]));
        let solids = Solids::gather(&solid_look, stance, &view, size_px, demand);
        Self {
            outlook,
            stance,
            air,
            view,
            blocks,
            flat_look,
            solid_look,
            patches,
            morphs,
            pieces,
            solids,
        }
    }

    /// Returns the plan, and the shapes that it gives the ground.
    pub(super) fn into_plan(mut self, drapes: &mut Drapes) -> (FramePlan, Morphs) {
        let (Outlook { program, size_px, limits, .. }, projection) =
            (self.outlook, &self.stance.projection);
        let (fixtures, look, air) = (&program.fixtures, &self.solid_look, &self.air);
        let redrawn = if self.pieces.is_some() {
            *drapes = Drapes::default();
            Vec::new()
        } else {
            let fingerprint = self.flat_look.fingerprint(program, &self.blocks);
            self.patches.redraw(&self.flat_look, fingerprint, fixtures.mask, drapes, limits)
        };
        let grids = self.patches.into_grids(drapes);

        let mut target = Canvas::default();
        let ops = &mut target.ops;
        let backdrop =
            |backdrop| [Op::Style(look.fixture(fixtures.backdrop)), Op::Backdrop(backdrop)];
        if let Some(pieces) = &self.pieces {
            target.clear = self.view.base;
            ops.extend(air.flat_backdrop(projection, &self.view).into_iter().flat_map(backdrop));
            let sheet = Sheet::new(
                pieces,
                &self.flat_look,
                Lens::Camera(projection),
                size_px,
                fixtures.mask,
            );
            let (mut flat, mut solid) = (&self.flat_look.passes[..], &look.passes[..]);
            let mut overlay = program.shading.is_some().then_some(fixtures.overlay);
            loop {
                // Under MapLibre's conventions, a flat pass covers the solids that come before it.
                let first_solid = solid.first().map_or(usize::MAX, |painted| painted.index);
                let over = flat.iter().position(|painted| {
                    painted.index > first_solid
                        && painted.pass.renderer.conventions == Conventions::MapLibre
                });
                let (under, over) = flat.split_at(over.unwrap_or(flat.len()));
                let next_flat = over.first().map_or(usize::MAX, |painted| painted.index);
                let (standing, later) =
                    solid.split_at(solid.partition_point(|it| it.index < next_flat));
                sheet.draw(under, ops);
                overlay.take().inspect(|&overlay| grids.draw(look, overlay, air, ops));
                ops.extend((!standing.is_empty()).then(|| self.flat_look.reset()));
                self.solids.draw(standing, look, ops);
                if over.is_empty() {
                    break;
                }
                ops.push(self.flat_look.reset());
                (flat, solid) = (over, later);
            }
        } else {
            grids.draw(look, fixtures.terrain, air, ops);
            // Last, so that it is drawn only where it shows.
            ops.extend(
                air.terrain_backdrop(projection, grids.lowest_z()).into_iter().flat_map(backdrop),
            );
            self.solids.draw(&look.passes, look, ops);
        }

        let (drape_px, drape_count) = (limits.size_px, drapes.count());
        (
            FramePlan {
                size_px,
                drape_px,
                drape_count,
                blocks: self.blocks,
                drapes: redrawn,
                target,
            },
            self.morphs,
        )
    }
}
