//! The pipelines of the scenes. They are made on threads of their own, never in a frame.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use ash::vk;
use crossbeam::channel::{self, Receiver};

use super::{Context, GpuError, Owned, pipeline, pipeline_cache};
use crate::frame::Technique;
use crate::pipeline::Waker;
use crate::source::locked;

type Made = Vec<(Technique, Owned<vk::Pipeline>)>;
type Outcome = Result<Made, GpuError>;

pub(super) struct Pipelines {
    made: Made,
    making: Option<(JoinHandle<()>, Receiver<Outcome>)>,
    pub(super) setup: pipeline::Setup,
    cache: Owned<vk::PipelineCache>,
    threads: usize,
    waker: Waker,
    context: Arc<Context>,
}

fn failed(cause: impl std::fmt::Display) -> GpuError {
    GpuError::Unsupported(format!("cannot make pipelines: {cause}"))
}

fn new_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("hairpin-shaders".into())
}

/// `threads` counts the calling one.
fn make_all(
    techniques: Vec<Technique>,
    context: &Arc<Context>,
    setup: pipeline::Setup,
    threads: usize,
) -> Outcome {
    let (threads, queue) = (threads.min(techniques.len()), Mutex::new(techniques.into_iter()));
    let make = |it: Technique| pipeline::create(context, setup, &it).map(|made| (it, made));
    let work = || std::iter::from_fn(|| locked(&queue).next()).map(make).collect::<Outcome>();
    std::thread::scope(|scope| {
        let others = (1..threads).map(|_| new_thread().spawn_scoped(scope, work).map_err(failed));
        let others: Vec<_> = others.collect::<Result<_, _>>()?;
        let mut made = work()?;
        for other in others {
            made.extend(other.join().map_err(|_| failed("a thread panicked"))??);
        }
        Ok(made)
    })
}

impl Pipelines {
    /// The layout and the pass must outlive this.
    pub(super) fn new(
        context: &Arc<Context>,
        setup: pipeline::Setup,
        threads: usize,
        waker: Waker,
    ) -> Result<Self, GpuError> {
        let cache = pipeline_cache::create(context)?;
        let (setup, context) = (pipeline::Setup { cache: *cache, ..setup }, context.clone());
        Ok(Self { made: Vec::new(), making: None, setup, cache, threads, waker, context })
    }

    pub(super) fn cache_data(&self) -> Result<Vec<u8>, GpuError> {
        pipeline_cache::save(&self.context, &self.cache)
    }

    /// Whether a thread is at work.
    pub(super) fn is_busy(&self) -> bool {
        self.making.as_ref().is_some_and(|(thread, made)| made.is_empty() && !thread.is_finished())
    }

    /// Waits for the thread. It must not outlive the engine, as the host may destroy the device next.
    fn collect(&mut self) -> Result<(), GpuError> {
        if let Some((thread, made)) = self.making.take() {
            _ = thread.join();
            self.made.extend(made.recv().map_err(|_| failed("their thread panicked"))??);
        }
        Ok(())
    }

    /// Works towards having these techniques, and returns whether they are all there.
    pub(super) fn prepare(
        &mut self,
        techniques: &[&Technique],
        blocks: bool,
    ) -> Result<bool, GpuError> {
        loop {
            if blocks || !self.is_busy() {
                self.collect()?;
            }
            let mut missing: Vec<Technique> = Vec::new();
            for &technique in techniques {
                if self.find(technique).is_none() && !missing.contains(technique) {
                    missing.push(technique.clone());
                }
            }
            if missing.is_empty() || self.making.is_some() {
                return Ok(missing.is_empty());
            }
            let (context, setup, waker) = (self.context.clone(), self.setup, self.waker.clone());
            let ((sender, results), threads) = (channel::bounded(1), self.threads);
            let work = move || {
                _ = sender.send(make_all(missing, &context, setup, threads));
                waker.wake();
            };
            self.making = Some((new_thread().spawn(work).map_err(failed)?, results));
        }
    }

    /// Drops users' pipelines that are not needed. Built-in ones stay for later scenes, as there
    /// are only so many.
    pub(super) fn retain(&mut self, is_needed: impl Fn(&Technique) -> bool) {
        self.made.retain(|(technique, _)| technique.is_built_in() || is_needed(technique));
    }

    pub(super) fn find(&self, technique: &Technique) -> Option<vk::Pipeline> {
        self.made.iter().find(|(known, _)| known == technique).map(|(_, pipeline)| **pipeline)
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        _ = self.collect();
    }
}
