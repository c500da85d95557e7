//! The way back from a label to its feature.

use glam::Vec2;

use super::spots::{Offer, Spot};
use crate::geo::Cell;
use crate::stage::{Layer, Site};

/// The feature that a label was made of.
pub(in crate::frame) struct LabelSource<'a> {
    /// The pass's place in the program.
    pub(in crate::frame) pass: usize,
    pub(in crate::frame) cell: Cell,
    /// Its index in its layer.
    pub(in crate::frame) feature: u32,
    layer: &'a str,
    /// A point within the feature's bounds.
    witness: Vec2,
}

impl<'a> LabelSource<'a> {
    pub(super) fn new(pass: usize, offer: &'a Offer, spot: Spot) -> Self {
        let (candidate, (recipe, mesh)) = (offer.candidate(spot).0, &offer.made_by);
        let witness = match &candidate.site {
            Site::Point(at) | Site::Interior { at, .. } => *at,
            Site::Line(course) => course.at(0.0).0,
        };
        let layer = &recipe.meshes[*mesh].layers[candidate.layer as usize];
        Self { pass, cell: offer.cell, feature: candidate.feature, layer, witness }
    }

    /// Whether a layer that has been read again has it. A label can outlive its source's data.
    pub(in crate::frame) fn is_in(&self, layer: &Layer) -> bool {
        layer.name == self.layer
            && (self.feature as usize) < layer.ids.len()
            && layer.geometry.bounds(self.feature).distance(self.witness) <= 1.0
    }
}
