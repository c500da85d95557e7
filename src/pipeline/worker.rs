//! A worker: owns one of each stage, and serves all the queues.

use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crossbeam::channel::Receiver;

use super::job::{Outcome, Work};
use super::queues::{Features, Queues, Step};
use crate::stage::{
    ClipStage, DecodeError, DecodeStage, FilterStage, LayerChoice, TerrainGridStage,
    TessellateStage,
};

#[derive(Default)]
struct Stages {
    decode: DecodeStage,
    filter: FilterStage,
    clip: ClipStage,
    tessellate: TessellateStage,
    terrain_grid: TerrainGridStage,
}

/// Only new tiles ring the bell. A worker that passes a tile on looks at the queues again before
/// it parks, so no step is ever left waiting.
pub(super) fn run(queues: &Queues, bell: &Receiver<()>) {
    let mut stages = Stages::default();
    while bell.recv().is_ok() {
        while let Some((job, step)) = queues.pop() {
            if job.request.priority().is_none() {
                continue;
            }
            let z = job.request.key.tile.z;
            match catch_unwind(AssertUnwindSafe(|| stages.advance(step, z))) {
                Ok(Ok(Continue(step))) => queues.push(job, step),
                Ok(Ok(Break(outcome))) => job.finish(outcome),
                Ok(Err(error)) => job.finish(Outcome::Damaged(error.to_string())),
                Err(_) => {
                    stages = Stages::default();
                    job.finish(Outcome::Damaged("a stage panicked on it".into()));
                }
            }
        }
    }
}

impl Stages {
    fn advance(&mut self, step: Step, z: u8) -> Result<ControlFlow<Outcome, Step>, DecodeError> {
        Ok(match step {
            Step::Decode(bytes, _, Work::Heights(_)) if bytes.is_empty() => Break(Outcome::Absent),
            Step::Decode(bytes, compression, Work::Heights(encoding)) => {
                Continue(Step::TerrainGrid(self.decode.elevation(&bytes, compression, encoding)?))
            }
            Step::Decode(bytes, compression, Work::Meshes(recipe)) => {
                let choice = LayerChoice::Only(&recipe.layers);
                let tile = self.decode.vector(&bytes, compression, choice)?;
                Continue(Step::Filter(Features { recipe, tile, batches: Vec::new() }))
            }
            Step::Filter(Features { recipe, tile, .. }) => {
                let batches = self.filter.run(&tile, &recipe);
                let needs_clip = ClipStage::is_needed(&tile, &batches, &recipe, z);
                let next = if needs_clip { Step::Clip } else { Step::Tessellate };
                Continue(next(Features { recipe, tile, batches }))
            }
            Step::Clip(mut features) => {
                self.clip.run(&features.tile, &mut features.batches, &features.recipe, z);
                Continue(Step::Tessellate(features))
            }
            Step::Tessellate(Features { recipe, tile, batches }) => Break(Outcome::Meshes {
                meshes: self.tessellate.run(&tile, &batches, &recipe, z),
                dropped_features: tile.dropped_features,
            }),
            Step::TerrainGrid(elevation) => {
                Break(Outcome::Heights(self.terrain_grid.run(&elevation)))
            }
        })
    }
}
