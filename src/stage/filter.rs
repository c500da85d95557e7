//! The filter stage: chooses the features of each mesh, and their order.
//!
//! Each term of a filter narrows the features that the one before left. It is evaluated once for
//! each row of features that it cannot tell apart, so no string is compared per feature.

use super::rows::RowFinder;
use super::{Decoded, Geometry, Layer, Recipe};
use crate::geo::TileId;
use crate::scene::{Filter, Input, Property};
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
}

impl FilterStage {
    /// Returns a batch for each layer of each mesh that has any features in this tile.
    pub fn run(&mut self, tile: &Decoded, recipe: &Recipe, id: TileId) -> Vec<Batch> {
        let _span = tracing::debug_span!("filter").entered();
        let mut batches = Vec::new();
        let last_zoom = tile.last_zoom(id);
        for (mesh, recipe) in
            recipe.meshes.iter().enumerate().filter(|(_, it)| it.is_for(id.z, last_zoom))
        {
            for (index, layer) in tile.layers.iter().enumerate() {
                if !recipe.layers.contains(&layer.name) {
                    continue;
                }
                let mut features = of_kinds(layer, |kind, raised| recipe.shape.takes(kind, raised));
                match &recipe.filter {
                    Some(filter) if filter.reads().zoom => {
                        features =
                            self.passing_at_any_zoom(filter, layer, (id, last_zoom), features);
                    }
                    Some(filter) => self.retain(filter, layer, id, id.z.into(), &mut features),
                    None => {}
                }
                if let Some(key) = &recipe.sort_key {
                    self.sort(key, layer, id, &mut features);
                }
                if !features.is_empty() {
                    batches.push(Batch { mesh, layer: index, features, clipped: None });
                }
            }
        }
        batches
    }

    /// The tile's table says at which of them each one shows.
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

/// The features that `takes` accepts, given their kind and whether they are 3D lines.
fn of_kinds(layer: &Layer, takes: impl Fn(GeometryKind, bool) -> bool) -> Vec<u32> {
    use GeometryKind::{Lines, Points, Rings};
    let table = [Points, Lines, Rings].map(|kind| [false, true].map(|raised| takes(kind, raised)));
    let mut features = (0..layer.ids.len() as u32).collect();
    let raised = |index| usize::from(layer.raised.get(index) == Some(&true));
    let kinds = layer.geometry.kinds().iter().enumerate();
    keep(&mut features, kinds.map(|(index, &kind)| table[kind as usize - 1][raised(index)]));
    features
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
