//! A scene, arranged for drawing: which sources to open, and which mesh each renderer draws.

use crate::pipeline::{SourceSpec, Work};
use crate::scene::{Renderer, Scene};
use crate::stage::Recipe;

/// A valid scene, with its names resolved to indices.
#[derive(Debug)]
pub struct Program {
    /// The scene.
    pub scene: Scene,
    /// The sources that are used, with their names: vector sources first.
    pub sources: Vec<(String, SourceSpec)>,
    /// The index of the terrain's source.
    pub(super) elevation: Option<usize>,
    /// For each renderer, the index of its source and of its mesh in that source's recipe.
    meshes: Vec<(usize, usize)>,
}

/// A renderer that draws in this frame.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    /// The renderer's place in the scene.
    pub(super) index: usize,
    pub(super) renderer: &'a Renderer,
    pub(super) source: usize,
    pub(super) mesh: usize,
}

impl Program {
    /// Arranges a scene that [`Scene::validate`] has passed.
    pub fn new(scene: Scene) -> Self {
        let mut recipes: Vec<(&String, Recipe)> = Vec::new();
        let mut meshes = Vec::new();
        for renderer in &scene.renderers {
            let known = recipes.iter().position(|(name, _)| **name == renderer.source);
            let source = known.unwrap_or_else(|| {
                recipes.push((&renderer.source, Recipe::default()));
                recipes.len() - 1
            });
            meshes.push((source, recipes[source].1.add(renderer)));
        }
        let heights = scene.terrain.as_ref().and_then(|terrain| {
            Some((&terrain.source, Work::Heights(scene.sources[&terrain.source].encoding?)))
        });
        let elevation = heights.is_some().then_some(recipes.len());
        let sources =
            (recipes.into_iter().map(|(name, recipe)| (name, Work::Meshes(recipe.into()))))
                .chain(heights)
                .map(|(name, work)| {
                    (name.clone(), SourceSpec { source: scene.sources[name].clone(), work })
                })
                .collect();
        Self { scene, sources, elevation, meshes }
    }

    /// The renderers that draw at a camera zoom, from the bottom one up.
    pub(super) fn passes(&self, zoom: f64) -> Vec<Pass<'_>> {
        (self.scene.renderers.iter().zip(&self.meshes).enumerate())
            .map(|(index, (renderer, &(source, mesh)))| Pass { index, renderer, source, mesh })
            .filter(|pass| pass.renderer.draws_at(zoom))
            .collect()
    }
}
