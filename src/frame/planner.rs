//! One view's side of planning: its camera, the tiles that it holds, and what carries over from
//! frame to frame.

use std::time::Duration;

use glam::Vec2;

use super::labels::{Board, GlyphAtlas, MarkerId, Markers, PlacedLabel};
use super::pick::{self, Picked, Reader};
use super::plan::FramePlan;
use super::survey::{Outlook, Survey};
use super::terrain::{DrapeLimits, Drapes, Footing, Landscape, Morphs, Stance};
use super::tiles::Demand;
use super::{Cache, Program};
use crate::geo::{Camera, Rect, Viewport};
use crate::pipeline::{Pipeline, TileKey};
use crate::source::SourceError;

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
    board: Board,
    /// The camera of the last frame.
    drawn_from: Option<Camera>,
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
            board: Board::default(),
            drawn_from: None,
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

    /// Has the next frame go straight to the settled picture, with no morphing, fading or drape
    /// budget.
    pub fn settle(&mut self) {
        (self.footing, self.morphs, self.is_still) = (Footing::default(), Morphs::default(), true);
        self.board.settle();
        self.board.markers.settle();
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
    pub fn close(self, cache: &mut Cache) {
        cache.release(&self.held);
    }

    /// Requests the tiles that the view needs, and lets go of the others.
    pub fn request(&mut self, program: &Program, cache: &mut Cache, pipeline: &mut Pipeline) {
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, &self.camera, &self.viewport, &self.footing, &mut demand);
        Survey::new(self.outlook(program, Duration::ZERO), &stance, &self.morphs, &mut demand);
        self.hold(demand.finish(), cache, pipeline);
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
        let mut demand = Demand::new(cache);
        let stance = Stance::new(program, &self.camera, &self.viewport, &self.footing, &mut demand);
        let survey = Survey::new(self.outlook(program, now), &stance, &self.morphs, &mut demand);
        let (plan, morphs) = survey.into_plan(&mut self.drapes, &mut self.board, shared);
        self.drawn_from = Some(self.camera);
        (self.footing, self.morphs, self.is_still) = (stance.footing.clone(), morphs, false);
        self.hold(demand.finish(), cache, pipeline);
        plan
    }

    fn outlook<'a>(&self, program: &'a Program, now: Duration) -> Outlook<'a> {
        let per_frame = if self.is_still { usize::MAX } else { self.limits.per_frame };
        let limits = DrapeLimits { per_frame, ..self.limits };
        let (size_px, pixel_ratio) = (self.viewport.size_in_device_px(), self.viewport.pixel_ratio);
        let is_at_rest = self.is_still || self.drawn_from == Some(self.camera);
        Outlook { program, camera: self.camera, size_px, pixel_ratio, limits, now, is_at_rest }
    }

    fn hold(
        &mut self,
        (held, has_all_tiles): (Vec<(TileKey, f32)>, bool),
        cache: &mut Cache,
        pipeline: &mut Pipeline,
    ) {
        cache.hold(&held, pipeline);
        cache.release(&std::mem::replace(&mut self.held, held));
        self.has_all_tiles = has_all_tiles;
    }
}
