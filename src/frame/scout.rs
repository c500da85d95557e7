//! The tiles that a view holds without drawing them: the heights that its camera steers by, and
//! those of the route ahead.

use super::terrain::ground_z;
use super::tiles::{Demand, Holding};
use super::{Cache, Planner, Program, Readiness};
use crate::geo::Camera;
use crate::navigation::{Ground, Lookahead};
use crate::pipeline::Pipeline;

/// No station is added while held tiles take more than this share of their memory.
const ROOMY: f64 = 0.75;

/// A place ahead, and the tiles that the view will want there.
#[derive(Debug)]
struct Station {
    metres: f64,
    camera: Camera,
    tiles: Holding,
}

/// Holds them for one view.
#[derive(Debug, Default)]
pub struct Scout {
    heights: Holding,
    /// Nearest first. Only the last may still wait for tiles.
    stations: Vec<Station>,
    /// Where a station had to go for lack of room. No other is tried until the view has moved on.
    full_at_m: Option<f64>,
}

impl Scout {
    /// Lends the ground to `steer`, and requests the heights that it asks for.
    pub fn steer(
        &mut self,
        (program, cache, pipeline): (&Program, &mut Cache, &mut Pipeline),
        steer: impl FnOnce(&mut Ground<'_>),
    ) {
        let mut demand = Demand::new(cache);
        steer(&mut |camera, at| ground_z(program, camera, at, &mut demand));
        self.heights.replace(demand.finish(), cache, pipeline);
    }

    /// Whether they were all there.
    pub fn has_heights(&self) -> bool {
        self.heights.readiness() == Readiness::Whole
    }

    /// Takes one step in loading the way ahead, as far as there is room beside the views' own tiles.
    pub fn look_ahead(
        &mut self,
        ahead: Option<Lookahead<'_>>,
        planner: &Planner,
        (program, cache, pipeline): (&Program, &mut Cache, &mut Pipeline),
    ) {
        let is_ahead = |it: &Station| ahead.is_some_and(|ahead| ahead.holds(it.metres, &it.camera));
        for mut passed in self.stations.extract_if(.., |station| !is_ahead(station)) {
            passed.tiles.release(cache);
        }
        let Some(ahead) = ahead else { return };
        while cache.holds_more_than(1.0)
            && let Some(mut furthest) = self.stations.pop()
        {
            furthest.tiles.release(cache);
            self.full_at_m = Some(ahead.progress_m);
        }
        self.full_at_m.take_if(|metres| (ahead.progress_m - *metres).abs() > ahead.step_m());
        if self.stations.last().is_none_or(|last| last.tiles.readiness() == Readiness::Whole) {
            let next = (ahead.after(self.stations.last().map(|last| last.metres)))
                .filter(|_| self.full_at_m.is_none() && !cache.holds_more_than(ROOMY));
            let Some((metres, camera)) = next else { return };
            self.stations.push(Station { metres, camera, tiles: Holding::default() });
        }
        if let Some(Station { camera, tiles, .. }) = self.stations.last_mut() {
            tiles.replace(planner.wants_from(*camera, program, cache).ahead(), cache, pipeline);
        }
    }

    /// Lets go of every tile.
    pub fn release(&mut self, cache: &mut Cache) {
        self.heights.release(cache);
        self.stations.drain(..).for_each(|mut station| station.tiles.release(cache));
    }
}
