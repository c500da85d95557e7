//! The demo's vector features, before they are cut into tiles.

use std::collections::BTreeMap;

use glam::Vec2;

use super::relief::Relief;
use super::{landcover, settlement};
use crate::geo::Rect;
use crate::scene::Value;
use crate::source::mvt::GeometryKind;

pub(super) struct Feature {
    pub(super) kind: GeometryKind,
    pub(super) parts: Vec<Vec<Vec2>>,
    pub(super) bounds: Rect,
    pub(super) properties: Vec<(&'static str, Value)>,
}

/// The features of each layer.
#[derive(Default)]
pub(super) struct Features(pub(super) BTreeMap<&'static str, Vec<Feature>>);

impl Features {
    pub(super) fn generate(relief: &Relief) -> Self {
        let mut features = Self::default();
        landcover::add(relief, &mut features);
        settlement::add(relief, &mut features);
        features
    }

    pub(super) fn add(
        &mut self,
        layer: &'static str,
        kind: GeometryKind,
        parts: Vec<Vec<Vec2>>,
        properties: &[(&'static str, Value)],
    ) {
        let bounds = parts.iter().map(|part| Rect::around(part)).fold(Rect::EMPTY, Rect::union);
        let feature = Feature { kind, parts, bounds, properties: properties.into() };
        self.0.entry(layer).or_default().push(feature);
    }

    /// A feature of one part, with a class and perhaps a name.
    pub(super) fn add_one(
        &mut self,
        layer: &'static str,
        kind: GeometryKind,
        part: Vec<Vec2>,
        class: &str,
        name: &str,
    ) {
        let properties = [("class", class.into()), ("name", name.into())];
        self.add(layer, kind, vec![part], &properties[..if name.is_empty() { 1 } else { 2 }]);
    }
}

/// Rounds a line's corners by cutting them off, again and again. Its ends stay where they are.
pub(super) fn smoothed(mut line: Vec<Vec2>, rounds: u32) -> Vec<Vec2> {
    for _ in 0..rounds {
        let cuts = line.windows(2).flat_map(|ends| [0.25, 0.75].map(|t| ends[0].lerp(ends[1], t)));
        line = line.first().copied().into_iter().chain(cuts).chain(line.last().copied()).collect();
    }
    line
}
