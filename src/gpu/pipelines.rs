//! The pipelines of the scene. They are made on a thread of their own, never in a frame.

use std::sync::Arc;
use std::thread::JoinHandle;

use ash::vk;

use super::descriptors::Descriptors;
use super::render_pass::RenderPass;
use super::{Context, GpuError, Owned, pipeline};
use crate::frame::Technique;

type Made = Vec<(Technique, Owned<vk::Pipeline>)>;

pub(super) struct Pipelines {
    made: Made,
    making: Option<JoinHandle<Result<Made, GpuError>>>,
    /// In the order of the scene's techniques.
    current: Vec<vk::Pipeline>,
    pass: Arc<RenderPass>,
    descriptors: Arc<Descriptors>,
    context: Arc<Context>,
}

impl Pipelines {
    pub(super) fn new(
        context: &Arc<Context>,
        descriptors: &Arc<Descriptors>,
        pass: &Arc<RenderPass>,
    ) -> Self {
        let (context, descriptors, pass) = (context.clone(), descriptors.clone(), pass.clone());
        Self { made: Vec::new(), making: None, current: Vec::new(), pass, descriptors, context }
    }

    /// Works towards having these techniques, and returns whether they are all there.
    pub(super) fn prepare(
        &mut self,
        techniques: &[Technique],
        blocks: bool,
    ) -> Result<bool, GpuError> {
        let failed =
            |cause: String| GpuError::Unsupported(format!("cannot make pipelines: {cause}"));
        loop {
            if let Some(thread) = self.making.take_if(|thread| blocks || thread.is_finished()) {
                self.made
                    .extend(thread.join().map_err(|_| failed("their thread panicked".into()))??);
            }
            let missing: Vec<_> = techniques
                .iter()
                .filter(|&technique| self.find(technique).is_none())
                .cloned()
                .collect();
            if missing.is_empty() || self.making.is_some() {
                return Ok(missing.is_empty());
            }
            let (context, descriptors, pass) =
                (self.context.clone(), self.descriptors.clone(), self.pass.clone());
            let make = move |technique: Technique| {
                pipeline::create(&context, *descriptors.pipeline_layout, *pass.handle, &technique)
                    .map(|made| (technique, made))
            };
            let thread = std::thread::Builder::new().name("hairpin-shaders".into());
            self.making = Some(
                thread
                    .spawn(move || missing.into_iter().map(make).collect())
                    .map_err(|error| failed(error.to_string()))?,
            );
        }
    }

    /// Switches to techniques that have been prepared. Built-in ones stay for later scenes, as
    /// there are only so many; users' do not.
    pub(super) fn select(&mut self, techniques: &[Technique]) {
        self.made
            .retain(|(technique, _)| technique.is_built_in() || techniques.contains(technique));
        self.current = techniques.iter().filter_map(|technique| self.find(technique)).collect();
    }

    fn find(&self, technique: &Technique) -> Option<vk::Pipeline> {
        self.made.iter().find(|(known, _)| known == technique).map(|(_, pipeline)| **pipeline)
    }

    pub(super) fn get(&self, technique: usize) -> vk::Pipeline {
        self.current[technique]
    }
}

impl Drop for Pipelines {
    /// The thread must not outlive the engine, because the host may destroy the device next.
    fn drop(&mut self) {
        self.making.take().map(JoinHandle::join);
    }
}
