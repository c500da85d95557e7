//! A worker: owns one of each stage, and serves all the queues.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use crossbeam::channel::Receiver;

use super::job::{Outcome, Request};
use super::panics::contain;
use super::queues::{Queues, Step};
use super::supply::{Fetched, Neighbour, Supply, Work};
use crate::geo::TileId;
use crate::scene::Reads;
use crate::stage::{
    Batch, ClipStage, DecodeError, DecodeStage, Decoded, Elevation, FilterStage, LayerChoice,
    Purpose, Recipe, TerrainGridStage, TessellateStage,
};

/// A worker that has had nothing to do for this long gives its scratch memory back.
const IDLE: Duration = Duration::from_secs(1);
/// How many heights of neighbours a worker keeps until then: 2 MiB.
const KEPT_HEIGHTS: usize = 1 << 19;

#[derive(Default)]
struct Stages {
    decode: DecodeStage,
    filter: FilterStage,
    clip: ClipStage,
    tessellate: TessellateStage,
    terrain_grid: TerrainGridStage,
    /// The elevation tiles that were last decoded for their rims. Many are wanted themselves next.
    neighbours: Vec<Arc<Elevation>>,
}

/// Only new tiles ring the bell. A worker that passes a tile on looks at the queues again before
/// it parks, so no step is ever left waiting.
pub(super) fn run(queues: &Queues, bell: &Receiver<()>) {
    let mut stages = Stages::default();
    loop {
        if bell.recv_timeout(IDLE).is_err() {
            stages = Stages::default();
            let Ok(()) = bell.recv() else { return };
        }
        while let Some((job, step)) = queues.pop() {
            if job.request.stub.is_cancelled() {
                continue;
            }

            match contain(|| stages.advance(step, &job.request)) {
                Some(Ok(Continue(step))) => queues.push(job, step),
                Some(Ok(Break(outcome))) => job.finish(outcome),
                Some(Err(error)) => job.finish(Outcome::Damaged(error.to_string())),
                None => {
                    stages = Stages::default();
                    job.finish(Outcome::Damaged("a stage panicked on it".into()));
                }
            }
        }
    }
}

/// Takes a tile as far as through the filter. `None` if it is damaged, or is not of features.
pub(super) fn select(fetched: Fetched, request: &Request) -> Option<(Decoded, Vec<Batch>)> {
    let run = || {
        let (mut stages, mut step) = (Stages::default(), Step::Decode(fetched));
        loop {
            step = match stages.advance(step, request).ok()?.continue_value()? {
                Step::Clip(tile, batches) | Step::Tessellate(tile, batches) => {
                    return Some((tile, batches));
                }
                next => next,
            };
        }
    };
    contain(run)?
}

type Next = ControlFlow<Outcome, Step>;

impl Stages {
    fn advance(&mut self, step: Step, request: &Request) -> Result<Next, DecodeError> {
        let (id, supply, nothing) = (request.key.tile, &request.supply, Recipe::default());
        let recipe = supply.work.recipe().map_or(&nothing, |recipe| recipe);
        let is_deepest = id.z >= supply.info().max_zoom;
        let purpose = Purpose { is_deepest, due: supply.due };
        Ok(match step {
            Step::Decode(Fetched::Bytes(bytes)) if matches!(supply.work, Work::Raster) => Break(
                self.decode
                    .raster(&bytes, supply.source.info.compression)?
                    .map_or(Outcome::Absent, Outcome::Image),
            ),
            Step::Decode(Fetched::Bytes(bytes)) => {
                let choice = LayerChoice::For(recipe, id, purpose);
                Continue(Step::Filter(self.decode.vector(
                    &bytes,
                    supply.source.info.compression,
                    choice,
                )?))
            }
            Step::Decode(Fetched::GeoJson(features)) => {
                let mut reads = Reads::default();
                recipe.layers.values().for_each(|layer| reads.add(layer));
                Continue(Step::Filter(self.decode.geojson(&features, id, &reads)))
            }
            Step::Decode(Fetched::Elevation(stored, bytes, around)) => {
                self.decode_elevation(stored, &bytes, *around, supply)?
            }
            Step::TerrainGrid(_, elevation, rims) if matches!(supply.work, Work::Terrain(_)) => {
                Break(Outcome::Terrain(self.terrain_grid.grid(&elevation, &rims, id)))
            }
            Step::TerrainGrid(_, elevation, rims) if matches!(supply.work, Work::Slopes(_)) => {
                Break(Outcome::Image(self.terrain_grid.slopes(&elevation, &rims, id)))
            }
            Step::TerrainGrid(stored, elevation, rims) => {
                Continue(Step::Filter(self.terrain_grid.contours(&elevation, &rims, stored, id)))
            }
            Step::Filter(mut tile) => {
                tile.purpose = purpose;
                tile.add_border(recipe, id);
                let batches = self.filter.run(&tile, recipe, id);
                let needs_clip = ClipStage::is_needed(&tile, &batches, recipe, id.z);
                Continue(if needs_clip {
                    Step::Clip(tile, batches)
                } else {
                    Step::Tessellate(tile, batches)
                })
            }
            Step::Clip(tile, mut batches) => {
                self.clip.run(&tile, &mut batches, recipe, id.z);
                Continue(Step::Tessellate(tile, batches))
            }
            Step::Tessellate(tile, batches) => {
                let meshes = self.tessellate.run(&tile, &batches, recipe, id);
                Break(Outcome::Meshes {
                    dropped_features: tile.dropped_features + meshes.dropped_polygons,
                    meshes,
                    due: supply.due[0]..recipe.next_due(id, purpose),
                })
            }
        })
    }

    fn decode_elevation(
        &mut self,
        stored: TileId,
        bytes: &[u8],
        around: [Neighbour; 9],
        supply: &Supply,
    ) -> Result<Next, DecodeError> {
        let mut decode = |bytes: &[u8]| match supply.work.encoding() {
            Some(encoding) => {
                let encoding = supply.source.info.encoding.unwrap_or(encoding);
                let elevation =
                    self.decode.elevation(bytes, supply.source.info.compression, encoding)?;
                Ok(elevation.map(Arc::new))
            }
            None => Ok::<_, DecodeError>(None),
        };
        let elevation =
            supply.known_elevation(stored).map_or_else(|| decode(bytes), |it| Ok(Some(it)))?;
        let Some(elevation) = elevation else { return Ok(Break(Outcome::Absent)) };
        supply.remember(stored, Some(&elevation));
        self.neighbours.retain(|kept| !Arc::ptr_eq(kept, &elevation));
        let rims = around.map(|neighbour| match neighbour {
            Neighbour::Known(rim) => rim,
            // Another worker may have got to it since it was fetched. If it is damaged, that is
            // reported when it is wanted for itself.
            Neighbour::Fetched(tile, bytes) => supply.known_rim(tile).unwrap_or_else(|| {
                let elevation = decode(&bytes).ok().flatten();
                self.neighbours.extend(elevation.clone());
                supply.remember(tile, elevation.as_ref())
            }),
        });
        let room = KEPT_HEIGHTS / elevation.heights_m.len();
        self.neighbours.drain(..self.neighbours.len().saturating_sub(room));
        Ok(Continue(Step::TerrainGrid(stored, elevation, rims)))
    }
}
