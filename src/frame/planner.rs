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
use super::tiles::Demand;
use super::{Cache, Program, Readiness};
use crate::geo::{Camera, Pose, Rect, TileId, Viewport};
use crate::pipeline::{Pipeline, TileKey};
use crate::source::SourceError;

/// Plans the frames of one view.
#[derive(Debug)]
pub struct Planner {
    /// Where the view looks.
    pub camera: Camera,
    /// The view's size, which has no side of zero.
    pub viewport: Viewport,
    /// Where the puck is drawn.
    pub puck: Option<Pose>,
    limits: DrapeLimits,
    held: Vec<(TileKey, f32)>,
    route_tiles: Option<Arc<[TileId]>>,
    readiness: Readiness,
    footing: Footing,
    morphs: Morphs,
    drapes: Drapes,
    board: Board,
    /// The camera of the last frame.
    drawn_from: Option<Camera>,
    /// Whether the next frame may take as long as it needs.
    is_still: bool,
    is_draped: bool,
}

impl Planner {
    /// A view that holds nothing yet.
    pub fn new(camera: Camera, viewport: Viewport) -> Self {
        let (limits, held, readiness, footing, morphs, drapes, board) = Default::default();
        let (drawn_from, is_still, is_draped) = (None, false, false);
        Self {
            camera,
            viewport,
            puck: None,
            limits,
            held,
            route_tiles: None,
            readiness,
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
            ..Self::new(self.camera, self.viewport)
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

    /// How many of the tiles that the view last wanted were there.
    pub fn readiness(&self) -> Readiness {
        self.readiness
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
        self.landscape_from(&self.camera, program, cache)
    }

    fn landscape_from<'a>(
        &'a self,
        camera: &Camera,
        program: &Program,
        cache: &'a Cache,
    ) -> Landscape<'a> {
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, camera, &self.viewport, &self.footing, &mut demand);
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
        let Some(camera) = self.drawn_from else { return Ok(Vec::new()) };
        let outlook = Outlook { camera, ..self.outlook(program, Duration::ZERO) };
        let landscape = self.landscape_from(&camera, program, cache);
        let survey = Survey::new(outlook, &landscape.stance, &self.morphs, &mut Demand::new(cache));
        let labels = self.board.at(program, px, radius_px);
        pick::features((program, &survey, &landscape), (px, radius_px), labels, read)
    }

    /// Lets go of every tile.
    pub fn release(&mut self, cache: &mut Cache) {
        cache.release(&std::mem::take(&mut self.held));
        (self.route_tiles, self.readiness) = (None, Readiness::Waiting);
    }

    /// Requests the tiles that the view needs, and lets go of the others.
    pub fn request(&mut self, program: &Program, cache: &mut Cache, pipeline: &mut Pipeline) {
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, &self.camera, &self.viewport, &self.footing, &mut demand);
        let outlook = self.outlook(program, Duration::ZERO);
        let route_tiles = Survey::new(outlook, &stance, &self.morphs, &mut demand).route.wanted();
        self.hold(demand.finish(), cache, pipeline);
        self.hold_route(route_tiles, cache, pipeline);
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
        let stance = Stance::new(program, &self.camera, &self.viewport, &self.footing, &mut demand);
        let survey = Survey::new(self.outlook(program, now), &stance, &self.morphs, &mut demand);
        let route_tiles = survey.route.wanted();
        let (plan, morphs) = survey.into_plan(&mut self.drapes, &mut self.board, shared);
        (self.drawn_from, self.is_draped) = (Some(self.camera), !self.drapes.has_bare_patches());
        (self.footing, self.morphs, self.is_still) = (stance.footing.clone(), morphs, false);
        self.hold(demand.finish(), cache, pipeline);
        self.hold_route(route_tiles, cache, pipeline);
        plan
    }

    fn outlook<'a>(&self, program: &'a Program, now: Duration) -> Outlook<'a> {
        let per_frame = if self.is_still { usize::MAX } else { self.limits.per_frame };
        let limits = DrapeLimits { per_frame, ..self.limits };
        let (size_px, pixel_ratio) = (self.viewport.size_in_device_px(), self.viewport.pixel_ratio);
        let is_at_rest = self.is_still || self.drawn_from == Some(self.camera);
        Outlook {
            program,
            camera: self.camera,
            puck: self.puck,
            size_px,
            pixel_ratio,
            limits,
            now,
            is_at_rest,
        }
    }

    /// A route that is on its way holds up no change of scene.
    fn hold_route(&mut self, tiles: Arc<[TileId]>, cache: &mut Cache, pipeline: &Pipeline) {
        if !cache.routes.has_all(&tiles) {
            self.readiness = self.readiness.min(Readiness::Stalled);
        }
        cache.routes.hold(self.route_tiles.insert(tiles), pipeline);
    }

    fn hold(
        &mut self,
        (held, readiness): (Vec<(TileKey, f32)>, Readiness),
        cache: &mut Cache,
        pipeline: &mut Pipeline,
    ) {
        cache.hold(&held, pipeline);
        cache.release(&std::mem::replace(&mut self.held, held));
        self.readiness = readiness;
    }
}
