//! The filter stage: chooses the features of each mesh, and their order.
//!
//! A layer's features are first put into classes that none of its filters can tell apart, and only
//! the first of each class is tested. Each term of a filter narrows those that the one before left,
//! and is evaluated once for each row of them that it cannot tell apart.

use super::rows::RowFinder;
use super::{Decoded, Geometry, Layer, MeshShape, Recipe, Rows};
use crate::geo::TileId;
use crate::scene::{Filter, Input, Property, Reads};
use crate::source::mvt::GeometryKind;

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
    rows: RowFinder,
    /// What the current term says of each row.
    verdicts: Vec<bool>,
    features: Vec<u32>,
}

impl FilterStage {
    /// Returns a batch for each layer of each mesh that has any features in this tile.
    pub fn run(&mut self, tile: &Decoded, recipe: &Recipe, id: TileId) -> Vec<Batch> {
        let _span = tracing::debug_span!("filter").entered();
        let mut batches = Vec::new();
        let meshes = || (0..).zip(&recipe.meshes).filter(|(_, it)| it.is_for(id, tile.purpose));
        for (index, layer) in tile.layers.iter().enumerate() {
            let meshes: Vec<_> =
                meshes().filter(|(_, it)| it.layers.contains(&layer.name)).collect();
            let mut reads = Reads::default();
            meshes.iter().flat_map(|(_, it)| &it.filter).for_each(|it| reads.add(it.reads()));
            let classes = Rows::of(layer, &Vec::from_iter(0..layer.ids.len() as u32), &reads);
            for (mesh, recipe) in meshes {
                let mut firsts = classes.firsts.clone();
                match &recipe.filter {
                    Some(filter) if filter.reads().zoom => {
                        firsts = self.passing_at_any_zoom(
                            filter,
                            layer,
                            (id, tile.last_zoom(id)),
                            firsts,
                        );
                    }
                    Some(filter) => self.retain(filter, layer, id, id.z.into(), &mut firsts),
                    None => {}
                }
                if firsts.is_empty() {
                    continue;
                }
                let mut features = self.members(layer, &classes, &firsts, &recipe.shape);
                if let Some(key) = &recipe.sort_key {
                    self.sort(key, layer, id, &mut features);
                }
                if !features.is_empty() {
                    batches.push(Batch { mesh, layer: index, features, clipped: None });
                }
            }
        }
        batches.sort_by_key(|batch| batch.mesh);
        batches
    }

    /// The features of the classes that start with `firsts`, as far as a shape takes their kind.
    fn members(
        &mut self,
        layer: &Layer,
        classes: &Rows,
        firsts: &[u32],
        shape: &MeshShape,
    ) -> Vec<u32> {
        use GeometryKind::{Lines, Points, Rings};
        let takes =
            [Points, Lines, Rings].map(|kind| [false, true].map(|it| shape.takes(kind, it)));
        self.verdicts.clear();
        self.verdicts.resize(classes.firsts.len(), false);
        firsts
            .iter()
            .for_each(|&it| self.verdicts[classes.of_feature[it as usize] as usize] = true);
        let features = layer.geometry.kinds().iter().zip(&classes.of_feature).enumerate();
        self.features.clear();
        self.features.extend(0..classes.of_feature.len() as u32);
        let verdicts = features.map(|(index, (&kind, &class))| {
            let is_raised = layer.raised.get(index) == Some(&true);
            takes[kind as usize - 1][usize::from(is_raised)] & self.verdicts[class as usize]
        });
        keep(&mut self.features, verdicts);
        self.features.clone()
    }

    /// The features that pass at some whole zoom that the tile is for. The tile's table says at
    /// which of those each one shows.
    fn passing_at_any_zoom(
        &mut self,
        filter: &Filter,
        layer: &Layer,
        (id, last_zoom): (TileId, u8),
        features: Vec<u32>,
    ) -> Vec<u32> {
        let mut passing = Vec::new();
        for zoom in id.z..=last_zoom {
            let mut at_zoom = features.clone();
            self.retain(filter, layer, id, zoom.into(), &mut at_zoom);
            passing.append(&mut at_zoom);
        }
        passing.sort();
        passing.dedup();
        passing
    }

    fn sort(&mut self, key: &Property<f32>, layer: &Layer, id: TileId, features: &mut [u32]) {
        let rows = self.rows.find(layer, features, key.reads());
        let of = |&first: &u32| {
            let feature = layer.feature(first, id);
            key.evaluate(&Input { zoom: id.z.into(), feature: Some(&feature), ..Input::default() })
        };
        let keys: Vec<_> = rows.firsts.iter().map(of).collect();
        let keys = rows.of_feature.iter().map(|&row| keys[row as usize]);
        let mut keyed: Vec<_> = keys.zip(features.iter().copied()).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        features.iter_mut().zip(keyed).for_each(|(feature, (_, sorted))| *feature = sorted);
    }

    /// Keeps the features that pass, in their order.
    fn retain(
        &mut self,
        filter: &Filter,
        layer: &Layer,
        id: TileId,
        zoom: f64,
        features: &mut Vec<u32>,
    ) {
        for term in filter.terms() {
            let rows = self.rows.find(layer, features, &term.reads);
            self.verdicts.clear();
            self.verdicts.extend(rows.firsts.iter().map(|&first| {
                let feature = layer.feature(first, id);
                term.passes(&Input { zoom, feature: Some(&feature), ..Input::default() })
            }));
            if !self.verdicts.contains(&true) {
                return features.clear();
            }
            if self.verdicts.contains(&false) {
                let verdicts = &self.verdicts[..];
                keep(features, rows.of_feature.iter().map(|&row| verdicts[row as usize]));
            }
        }
    }
}

/// [`Vec::retain`] with no branch on the verdicts, which follow no pattern.
fn keep(features: &mut Vec<u32>, verdicts: impl Iterator<Item = bool>) {
    let (list, mut kept) = (&mut features[..], 0);
    for (place, is_kept) in verdicts.enumerate() {
        list[kept] = list[place];
        kept += usize::from(is_kept);
    }
    features.truncate(kept);
}
