//! One view's side of planning: its camera, the tiles that it holds, and what carries over from
//! frame to frame.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use super::labels::{Board, GlyphAtlas, MarkerId, Markers, PlacedLabel};
use super::pick::{self, Picked, Reader};
use super::plan::FramePlan;
use super::survey::{Outlook, Survey};
use super::terrain::{DrapeLimits, Drapes, Footing, Landscape, Morphs, Stance};
use super::tiles::{Demand, Holding, Wants};
use super::{Cache, Program, Readiness};
use crate::geo::{Aim, Camera, Pose, Rect, TileId, Viewport};
use crate::pipeline::Pipeline;
use crate::source::SourceError;

/// Plans the frames of one view.
#[derive(Debug)]
pub struct Planner {
    /// Where the view looks.
    pub aim: Aim,
    /// The view's size, which has no side of zero.
    pub viewport: Viewport,
    /// Where the puck is drawn.
    pub puck: Option<Pose>,
    limits: DrapeLimits,
    held: Holding,
    route_tiles: Option<Arc<[TileId]>>,
    has_route_tiles: bool,
    footing: Footing,
    morphs: Morphs,
    drapes: Drapes,
    board: Board,
    /// Where the last frame looked.
    drawn_from: Option<Aim>,
    /// Whether the next frame may take as long as it needs.
    is_still: bool,
    is_draped: bool,
}

impl Planner {
    /// A view that holds nothing yet.
    pub fn new(aim: Aim, viewport: Viewport) -> Self {
        let (limits, held, footing, morphs, drapes, board) = Default::default();
        let (drawn_from, is_still, is_draped) = (None, false, false);
        Self {
            aim,
            viewport,
            puck: None,
            limits,
            held,
            route_tiles: None,
            has_route_tiles: false,
            footing,
            morphs,
            drapes,
            board,
            drawn_from,
            is_still,
            is_draped,
        }
    }

    /// A second planner for the view, with the same ground and labels, and no tiles or drapes yet.
    pub fn fork(&self) -> Self {
        Self {
            limits: self.limits,
            footing: self.footing.clone(),
            morphs: self.morphs.clone(),
            board: self.board.fork(),
            drawn_from: self.drawn_from,
            ..Self::new(self.aim, self.viewport)
        }
    }

    /// Sets the size and the number of its drapes.
    pub fn set_limits(&mut self, limits: DrapeLimits) {
        if limits.size_px != self.limits.size_px || limits.count < self.drapes.count() {
            self.forget_drapes();
        }
        self.limits = limits;
    }

    /// The size and the number of the drapes that it has.
    pub fn drapes(&self) -> DrapeLimits {
        DrapeLimits { count: self.drapes.count(), ..self.limits }
    }

    /// Whether it has planned a frame that had a drape for all its ground.
    pub fn is_draped(&self) -> bool {
        self.is_draped
    }

    /// Whether it has planned a frame.
    pub fn has_drawn(&self) -> bool {
        self.drawn_from.is_some()
    }

    /// Has every drape drawn anew, because the last plan was not carried out.
    pub fn forget_drapes(&mut self) {
        self.drapes = Drapes::default();
    }

    /// Has the next frame go straight to the settled picture, with no morphing, fading or drape
    /// budget.
    pub fn settle(&mut self) {
        (self.footing, self.morphs, self.is_still) = (Footing::default(), Morphs::default(), true);
        self.board.settle();
        self.board.markers.settle();
    }

    /// Whether the next frame is to be that.
    pub fn is_still(&self) -> bool {
        self.is_still
    }

    /// How many of the tiles that the view last wanted were there.
    pub fn readiness(&self) -> Readiness {
        // A route that is on its way holds up no change of scene.
        let of_route = if self.has_route_tiles { Readiness::Whole } else { Readiness::Stalled };
        self.held.readiness().min(of_route)
    }

    /// Whether the last frame left nothing moving or fading.
    pub fn is_at_rest(&self) -> bool {
        self.footing.is_settled()
            && self.morphs.is_settled()
            && self.drapes.is_settled()
            && self.board.is_settled()
            && self.board.markers.is_settled()
    }

    /// The ground as the view shows it.
    pub fn landscape<'a>(&'a self, program: &Program, cache: &'a Cache) -> Landscape<'a> {
        self.landscape_from(&self.aim, program, cache)
    }

    fn landscape_from<'a>(
        &'a self,
        aim: &Aim,
        program: &Program,
        cache: &'a Cache,
    ) -> Landscape<'a> {
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, aim, &self.viewport, &self.footing, &mut demand);
        Landscape { stance, morphs: &self.morphs, demand }
    }

    /// Keeps labels out of some boxes of the picture.
    pub fn keep_clear(&mut self, boxes: Vec<Rect>) {
        self.board.kept_clear = boxes;
    }

    /// The labels that were on in the last frame.
    pub fn labels(&self, program: &Program) -> Vec<PlacedLabel> {
        self.board.placed(program)
    }

    /// The markers of the last frame that come within a radius of a point, topmost first.
    pub fn markers_at(&self, px: Vec2, radius_px: f32) -> impl Iterator<Item = MarkerId> {
        self.board.markers.at(px, radius_px)
    }

    /// The same for its labels and features.
    pub fn features_at(
        &self,
        (program, cache): (&Program, &Cache),
        (px, radius_px): (Vec2, f32),
        read: &Reader<'_>,
    ) -> Result<Vec<Picked>, SourceError> {
        let Some(aim) = self.drawn_from else { return Ok(Vec::new()) };
        let outlook = Outlook { camera: aim.camera, ..self.outlook(program, Duration::ZERO) };
        let landscape = self.landscape_from(&aim, program, cache);
        let survey = Survey::new(outlook, &landscape.stance, &self.morphs, &mut Demand::new(cache))
            .painted();
        let labels = self.board.at(program, px, radius_px);
        pick::features((program, &survey, &landscape), (px, radius_px), labels, read)
    }

    /// Lets go of every tile.
    pub fn release(&mut self, cache: &mut Cache) {
        self.held.release(cache);
        self.route_tiles = None;
    }

    /// Requests the tiles that the view needs, and lets go of the others.
    pub fn request(&mut self, program: &Program, cache: &mut Cache, pipeline: &mut Pipeline) {
        let (wants, route_tiles) =
            self.wants(&self.aim, (&self.footing, &self.morphs), program, cache);
        self.held.replace(wants, cache, pipeline);
        self.hold_route(route_tiles, cache, pipeline);
    }

    /// The tiles that it would need somewhere else.
    pub(super) fn wants_from(&self, camera: Camera, program: &Program, cache: &Cache) -> Wants {
        let (footing, morphs) = Default::default();
        self.wants(&Aim { camera, ..self.aim }, (&footing, &morphs), program, cache).0
    }

    /// Those of the sources, and those of the route.
    fn wants(
        &self,
        aim: &Aim,
        (footing, morphs): (&Footing, &Morphs),
        program: &Program,
        cache: &Cache,
    ) -> (Wants, Arc<[TileId]>) {
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, aim, &self.viewport, footing, &mut demand);
        let outlook = Outlook { camera: aim.camera, ..self.outlook(program, Duration::ZERO) };
        let route_tiles = Survey::new(outlook, &stance, morphs, &mut demand).route.wanted();
        (demand.finish(), route_tiles)
    }

    /// Does as [`Planner::request`], and plans a frame from the tiles that are there. The plan
    /// must be carried out, because its drapes and glyphs now count as drawn.
    pub fn plan(
        &mut self,
        program: &Program,
        cache: &mut Cache,
        pipeline: &mut Pipeline,
        shared: (&mut GlyphAtlas, &mut Markers),
        now: Duration,
    ) -> FramePlan {
        shared.1.follow_sprites(program);
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, &self.aim, &self.viewport, &self.footing, &mut demand);
        let survey = Survey::new(self.outlook(program, now), &stance, &self.morphs, &mut demand);
        let route_tiles = survey.route.wanted();
        let (plan, morphs) = survey.painted().into_plan(&mut self.drapes, &mut self.board, shared);
        (self.drawn_from, self.is_draped) = (Some(self.aim), !self.drapes.has_bare_patches());
        (self.footing, self.morphs, self.is_still) = (stance.footing.clone(), morphs, false);
        self.held.replace(demand.finish(), cache, pipeline);
        self.hold_route(route_tiles, cache, pipeline);
        plan
    }

    fn outlook<'a>(&self, program: &'a Program, now: Duration) -> Outlook<'a> {
        let per_frame = if self.is_still { usize::MAX } else { self.limits.per_frame };
        let limits = DrapeLimits { per_frame, ..self.limits };
        let (size_px, pixel_ratio) = (self.viewport.size_in_device_px(), self.viewport.pixel_ratio);
        let is_at_rest = self.is_still || self.drawn_from == Some(self.aim);
        Outlook {
            program,
            camera: self.aim.camera,
            puck: self.puck,
            size_px,
            pixel_ratio,
            limits,
            now,
            is_at_rest,
        }
    }

    fn hold_route(&mut self, tiles: Arc<[TileId]>, cache: &mut Cache, pipeline: &Pipeline) {
        self.has_route_tiles = cache.routes.has_all(&tiles);
        cache.routes.hold(self.route_tiles.insert(tiles), pipeline);
    }
}
