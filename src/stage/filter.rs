//! The filter stage: chooses the features of each mesh.
//!
//! A test looks at each distinct value of the layer at most once. Features are then decided by
//! their tags' indices, with no string compared per feature.

use super::{Decoded, Geometry, Layer, Recipe};
use crate::scene::filter::{Node, Test};

/// The features of one layer that go into one mesh.
#[derive(Debug)]
pub struct Batch {
    /// The mesh's index in the recipe.
    pub mesh: usize,
    /// The layer's index in the decoded tile.
    pub layer: usize,
    /// The features' indices in the layer.
    pub features: Vec<u32>,
    /// The same features in the same order, if they have been clipped.
    pub clipped: Option<Geometry>,
}

impl Batch {
    /// The features' geometry.
    pub fn geometry<'a>(&'a self, tile: &'a Decoded) -> &'a Geometry {
        self.clipped.as_ref().unwrap_or(&tile.layers[self.layer].geometry)
    }

    /// Each feature's index in the layer, and its index in [`Batch::geometry`].
    pub fn indices(&self) -> impl Iterator<Item = (u32, u32)> {
        let is_clipped = self.clipped.is_some();
        (0..)
            .zip(&self.features)
            .map(move |(place, &feature)| (feature, if is_clipped { place } else { feature }))
    }
}

/// Chooses features.
#[derive(Default)]
pub struct FilterStage {
    /// What the current test says of each value of the layer, once it has been asked.
    verdicts: Vec<Option<bool>>,
}

impl FilterStage {
    /// Returns a batch for each layer of each mesh that has any features in this tile.
    pub fn run(&mut self, tile: &Decoded, recipe: &Recipe) -> Vec<Batch> {
        let _span = tracing::debug_span!("filter").entered();
        let mut batches = Vec::new();
        for (mesh, recipe) in recipe.meshes.iter().enumerate() {
            for (index, layer) in tile.layers.iter().enumerate() {
                if !recipe.layers.contains(&layer.name) {
                    continue;
                }
                let drawable = |&feature: &u32| {
                    let is_raised = layer.raised.get(feature as usize) == Some(&true);
                    recipe.shape.takes(layer.geometry.kind(feature), is_raised)
                };
                let mut features = (0..layer.ids.len() as u32).filter(drawable).collect();
                if let Some(filter) = &recipe.filter {
                    self.retain(&filter.0, true, layer, &mut features);
                }
                if !features.is_empty() {
                    batches.push(Batch { mesh, layer: index, features, clipped: None });
                }
            }
        }
        batches
    }

    /// Keeps the features for which `node` comes out as `wanted`. They stay in rising order.
    fn retain(&mut self, node: &Node, wanted: bool, layer: &Layer, features: &mut Vec<u32>) {
        match (node, wanted) {
            (Node::Test(key, test), _) => self.retain_by_test(key, test, wanted, layer, features),
            (Node::Not(node), _) => self.retain(node, !wanted, layer, features),
            (Node::All(nodes), true) | (Node::Any(nodes), false) => {
                nodes.iter().for_each(|node| self.retain(node, wanted, layer, features));
            }
            (Node::All(_), false) | (Node::Any(_), true) => {
                let mut others = features.clone();
                self.retain(node, !wanted, layer, &mut others);
                let mut others = others.into_iter().peekable();
                features.retain(|feature| others.next_if_eq(feature).is_none());
            }
        }
    }

    fn retain_by_test(
        &mut self,
        key: &str,
        test: &Test,
        wanted: bool,
        layer: &Layer,
        features: &mut Vec<u32>,
    ) {
        let key = layer.keys.iter().position(|known| known == key).map(|index| index as u32);
        self.verdicts.clear();
        self.verdicts.resize(layer.values.len(), None);
        features.retain(|&feature| {
            let tag = layer.tags(feature).iter().find(|tag| Some(tag[0]) == key);
            let passes = tag.map(|tag| tag[1] as usize).is_some_and(|value| {
                *self.verdicts[value].get_or_insert_with(|| test.passes(&layer.values[value]))
            });
            passes == wanted
        });
    }
}
