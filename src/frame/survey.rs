//! One frame of one view: first all that it would show, and then the order in which it is drawn.

use std::time::Duration;

use super::atmosphere::Atmosphere;
use super::labels::{Board, GlyphAtlas, Lettered, Markers, Sight, Supply};
use super::look::Look;
use super::meshes::Lens;
use super::plan::{Blocks, Canvas, FramePlan, Op};
use super::route::{PlacedPuck, Spread};
use super::sheet::{self, Pieces, Sheet};
use super::solids::Solids;
use super::stack::Stack;
use super::styling::Moment;
use super::terrain::{DrapeLimits, Drapes, Morphs, Patches, Relief, Stance};
use super::tiles::Demand;
use super::{Program, flat};
use crate::geo::{Camera, Pose};
use crate::shaders::View;

/// What a frame is of.
#[derive(Clone, Copy)]
pub(super) struct Outlook<'a> {
    pub(super) program: &'a Program,
    pub(super) camera: Camera,
    pub(super) puck: Option<Pose>,
    pub(super) size_px: [u32; 2],
    pub(super) pixel_ratio: f64,
    pub(super) limits: DrapeLimits,
    /// The time on the host's clock.
    pub(super) now: Duration,
    /// Whether the camera is where it was in the frame before.
    pub(super) is_at_rest: bool,
}

/// Everything that a frame would show. Making it tells the demand which tiles that takes.
pub(super) struct Survey<'a> {
    outlook: Outlook<'a>,
    stance: &'a Stance,
    pub(super) air: Atmosphere<'a>,
    view: View,
    blocks: Blocks,
    pub(super) flat_look: Look<'a>,
    pub(super) solid_look: Look<'a>,
    pub(super) patches: Patches<'a>,
    morphs: Morphs,
    /// The flat map, unless it is draped.
    pub(super) pieces: Option<Vec<Pieces<'a>>>,
    pub(super) solids: Solids<'a>,
    pub(super) route: Spread<'a>,
    supply: Supply<'a>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        outlook: Outlook<'a>,
        stance: &'a Stance,
        before: &Morphs,
        demand: &mut Demand<'a>,
    ) -> Self {
        let _span = tracing::debug_span!("cover").entered();
        let Outlook { program, camera, size_px, pixel_ratio, limits, .. } = outlook;
        demand.zoom = camera.zoom;
        let (projection, is_draped) = (&stance.projection, stance.relief > 0.0);
        let air = Atmosphere::new(&program.scene, camera, pixel_ratio, projection, stance.relief);
        let view = air.view(projection, size_px, stance.center_z().min(0.0), stance.relief);

        let flat_look = Look::new(program, false, &camera, (!is_draped).then_some(&air));
        let solid_look = Look::new(program, true, &camera, Some(&air));
        let mut patches =
            Patches::gather(stance, is_draped.then_some(&flat_look), air.map, limits.count, demand);
        let morphs = patches.morph(before, demand);
        let pieces = (!is_draped).then(|| {
            flat::gather((flat_look.sources(), camera.zoom), projection, demand, |_, _, _| [0.0; 2])
        });
        let solids = Solids::gather(&solid_look, stance, &view, size_px, demand);
        let now = Moment::new(camera.zoom, camera.bearing, &view);
        let supply = Supply::gather(program, now, &air, stance, demand);
        let route = Spread::new(demand.routes(), program, stance, &patches, air.map);
        Self {
            route,
            supply,
            outlook,
            stance,
            air,
            view,
            blocks: Blocks::default(),
            flat_look,
            solid_look,
            patches,
            morphs,
            pieces,
            solids,
        }
    }

    /// Works out how its passes look, which finding its tiles does not take.
    pub(super) fn painted(mut self) -> Self {
        let view = match &self.pieces {
            Some(pieces) => {
                self.flat_look.passes.retain(|it| sheet::may_draw(pieces, it.pass));
                self.view
            }
            // All drapes have one look, whatever is in view.
            None => self.air.drape_view([self.outlook.limits.size_px; 2]),
        };
        self.flat_look.paint(&view, &mut self.blocks);
        self.solid_look.paint(&self.view, &mut self.blocks);
        self
    }

    /// Returns the plan of a survey that has been painted, and the shapes that it gives the ground.
    pub(super) fn into_plan(
        mut self,
        drapes: &mut Drapes,
        board: &mut Board,
        (atlas, markers): (&mut GlyphAtlas, &mut Markers),
    ) -> (FramePlan, Morphs) {
        let _span = tracing::debug_span!("plan").entered();
        let Outlook { program, camera, puck, size_px, pixel_ratio, limits, now, is_at_rest } =
            self.outlook;
        let (projection, fixtures, look, air) =
            (&self.stance.projection, &program.fixtures, &self.solid_look, &self.air);
        let redrawn = if self.pieces.is_some() {
            *drapes = Drapes::default();
            Vec::new()
        } else {
            let fingerprint = self.flat_look.fingerprint(program, &self.blocks);
            self.patches.redraw(&self.flat_look, fingerprint, fixtures.mask, drapes, limits)
        };
        let grids = self.patches.into_grids(drapes);
        let route = self.route.into_draws(
            (program, look, &camera),
            (self.stance, &grids),
            &mut self.blocks,
        );
        let relief = || Relief::new(&self.morphs, self.stance);
        let puck = puck.and_then(|pose| {
            PlacedPuck::new(pose, &program.scene.puck, &camera, (self.stance, relief(), air.map))
        });
        board.puck = puck.as_ref().map(|puck| puck.bounds);
        let sight = Sight::new(self.stance, camera.zoom, relief());
        let center_x = camera.center.to_world().x.rem_euclid(1.0);
        let is_steady = is_at_rest && self.morphs.is_settled();
        board.markers.place(markers, &sight, air.map, (center_x, pixel_ratio > 1.0, is_steady));
        let rounds = self.supply.into_rounds(program, air, board);
        board.place(program, &rounds, &sight, now);
        let labels = Lettered::new(
            board,
            &rounds,
            &sight,
            (atlas, markers),
            (pixel_ratio as f32, is_at_rest),
        );

        let mut target = Canvas::default();
        let ops = &mut target.ops;
        let backdrop =
            |backdrop| [Op::Style(look.fixture(fixtures.backdrop)), Op::Backdrop(backdrop)];
        let apart = self.pieces.as_ref().and_then(|_| self.solids.apart(look, size_px));
        let mut stack = Stack {
            program,
            look,
            solids: self.solids,
            are_apart: apart.is_some(),
            labels: &labels,
            route: &route,
        };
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
            let shade = |ops: &mut _| {
                program.shading.iter().for_each(|_| grids.draw(look, fixtures.overlay, air, ops))
            };
            stack.draw_with_sheet(sheet, &self.flat_look.passes, shade, ops);
        } else {
            grids.draw(look, fixtures.terrain, air, ops);
            // Last, so that it is drawn only where it shows.
            ops.extend(
                air.terrain_backdrop(projection, grids.lowest_z()).into_iter().flat_map(backdrop),
            );
            stack.draw_on_terrain(
                |ops| grids.draw(look, [fixtures.terrain_depth; 2], air, ops),
                ops,
            );
        }
        labels.draw_markers(program, look, ops);
        if let Some((placed, guidance)) = puck.zip(fixtures.guidance.as_ref()) {
            ops.extend([Op::Style(look.fixture(guidance.puck)), Op::Puck(placed.puck)]);
        }

        let plan = FramePlan {
            drape_px: limits.size_px,
            drape_count: drapes.count(),
            blocks: self.blocks,
            labels: labels.vertices,
            new_glyphs: labels.new_glyphs,
            new_images: labels.new_images,
            drapes: redrawn,
            apart,
            target,
        };
        (plan, self.morphs)
    }
}
