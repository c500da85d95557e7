//! One view's side of planning: the tiles that it holds and the drapes that it has drawn.

use super::demand::Demand;
use super::drapes::Drapes;
use super::plan::{FramePlan, Surface};
use super::sheet::Look;
use super::terrain::{self, Landscape};
use super::{Cache, Program, flat};
use crate::geo::{Camera, Projection, Viewport};
use crate::pipeline::{Pipeline, TileKey};

/// Drapes are drawn at this many fixed steps per zoom, so that zooming seldom redraws them.
const DRAPE_STEPS_PER_ZOOM: f64 = 4.0;

/// The size and number of a view's drapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrapeLimits {
    /// The width and height of each, in device pixels.
    pub size_px: u32,
    /// The most that a frame may use.
    pub count: usize,
}

/// Plans the frames of one view.
#[derive(Debug)]
pub struct Planner {
    /// Where the view looks.
    pub camera: Camera,
    viewport: Viewport,
    limits: DrapeLimits,
    held: Vec<(TileKey, f32)>,
    drapes: Drapes,
    is_complete: bool,
}

impl Planner {
    /// A view that holds nothing yet.
    pub fn new(camera: Camera, viewport: Viewport, limits: DrapeLimits) -> Self {
        let drapes = Drapes::default();
        Self { camera, viewport, limits, held: Vec::new(), drapes, is_complete: false }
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

    /// Whether every tile that the view last wanted was there.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Requests the tiles that the view needs, and lets go of the others.
    pub fn request(&mut self, program: &Program, cache: &mut Cache, pipeline: &mut Pipeline) {
        let mut demand = Demand::new(cache);
        let (look, landscape) = self.survey(program, &mut demand);
        match landscape {
            Some(landscape) => drop(landscape.gather(&look, &mut demand)),
            None => drop(flat::gather(&look, &self.flat_projection(), &mut demand)),
        }
        self.hold(demand.finish(), cache, pipeline);
    }

    /// Does as [`Planner::request`], and plans a frame from the tiles that are there. The plan
    /// must be carried out, because its drapes now count as drawn.
    pub fn plan(
        &mut self,
        program: &Program,
        cache: &mut Cache,
        pipeline: &mut Pipeline,
    ) -> FramePlan {
        let size_px = self.viewport.size_in_device_px();
        let mut demand = Demand::new(cache);
        let (look, landscape) = self.survey(program, &mut demand);
        let surface = match landscape {
            Some(landscape) => {
                let draped = landscape.gather(&look, &mut demand);
                terrain::surface(&draped, &look, self.limits.size_px, &mut self.drapes)
            }
            None => {
                let projection = self.flat_projection();
                let pieces = flat::gather(&look, &projection, &mut demand);
                Surface::Flat(flat::sheet(&pieces, &look, &projection, size_px))
            }
        };
        self.hold(demand.finish(), cache, pipeline);
        FramePlan { size_px, paints: look.paints, surface }
    }

    /// Lets go of every tile.
    pub fn close(self, cache: &mut Cache) {
        cache.release(&self.held);
    }

    fn flat_projection(&self) -> Projection {
        Projection::new(&self.camera, &self.viewport, 0.0)
    }

    fn survey<'a>(
        &self,
        program: &'a Program,
        demand: &mut Demand<'_>,
    ) -> (Look<'a>, Option<Landscape>) {
        let (camera, scene) = (&self.camera, &program.scene);
        let scale =
            scene.terrain.as_ref().map_or(0.0, |t| t.altitude_scale) * terrain::relief(camera);
        let landscape = program.elevation.filter(|_| scale > 0.0).map(|source| {
            Landscape::new(camera, &self.viewport, (source, scale), self.limits.count, demand)
        });
        let stepped = (camera.zoom * DRAPE_STEPS_PER_ZOOM).round() / DRAPE_STEPS_PER_ZOOM;
        let zoom = if landscape.is_some() { stepped } else { camera.zoom };
        (Look::new(scene.background.premultiplied(), program.passes(camera.zoom), zoom), landscape)
    }

    fn hold(
        &mut self,
        (held, is_met): (Vec<(TileKey, f32)>, bool),
        cache: &mut Cache,
        pipeline: &mut Pipeline,
    ) {
        cache.hold(&held, pipeline);
        cache.release(&std::mem::replace(&mut self.held, held));
        self.is_complete = is_met;
    }
}
