//! The shapes of many features, as three flat arrays.

use std::ops::Range;

use glam::{DVec4, Vec2, Vec4Swizzles};

use crate::geo::Rect;
use crate::source::mvt::GeometryKind;

/// The items of the `index`th run, given where each run ends.
#[inline]
pub(super) fn run(ends: &[u32], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |previous| ends[previous] as usize)..ends[index] as usize
}

/// Features made of parts made of points, in tile coordinates.
#[derive(Debug, Default)]
pub struct Geometry {
    points: Vec<Vec2>,
    /// For GeoJSON, each point's height in metres and its distance from the start of its whole
    /// line. Empty for other sources.
    measures: Vec<Vec2>,
    /// For GeoJSON, the length of the whole line that each part was cut from.
    whole_lengths: Vec<f32>,
    part_ends: Vec<u32>,
    feature_ends: Vec<u32>,
    kinds: Vec<GeometryKind>,
}

impl Geometry {
    /// Every point of every feature.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// What a feature's parts are.
    pub fn kind(&self, feature: u32) -> GeometryKind {
        self.kinds[feature as usize]
    }

    /// The kind of every feature.
    pub fn kinds(&self) -> &[GeometryKind] {
        &self.kinds
    }

    /// The numbers of a feature's parts.
    pub fn part_numbers(&self, feature: u32) -> Range<usize> {
        run(&self.feature_ends, feature as usize)
    }

    /// The points of one part.
    pub fn part(&self, number: usize) -> &[Vec2] {
        &self.points[run(&self.part_ends, number)]
    }

    /// Whether its points carry heights and distances, as those of GeoJSON do.
    pub fn is_measured(&self) -> bool {
        !self.measures.is_empty()
    }

    /// The height and the distance along its line of each point of a part, if the source has them.
    pub fn measures(&self, number: usize) -> &[Vec2] {
        self.measures.get(run(&self.part_ends, number)).unwrap_or_default()
    }

    /// The length of the whole line that a part was cut from, if the source has it.
    pub fn whole_length(&self, number: usize) -> Option<f32> {
        self.whole_lengths.get(number).copied()
    }

    /// A feature's parts.
    pub fn parts(&self, feature: u32) -> impl Iterator<Item = &[Vec2]> {
        self.part_numbers(feature).map(|number| self.part(number))
    }

    /// The box around a feature.
    pub fn bounds(&self, feature: u32) -> Rect {
        self.parts(feature).map(Rect::around).fold(Rect::EMPTY, Rect::union)
    }

    pub(super) fn reserve(&mut self, features: usize, points: usize) {
        self.points.reserve(points);
        self.part_ends.reserve(features);
        self.feature_ends.reserve(features);
        self.kinds.reserve(features);
    }

    /// Adds a part to the feature that is being built.
    pub fn push_part(&mut self, points: impl IntoIterator<Item = Vec2>) {
        self.points.extend(points);
        self.part_ends.push(self.points.len() as u32);
    }

    /// Adds a part whose points carry a height and a distance. Either all parts do, or none.
    pub fn push_measured_part(&mut self, points: &[DVec4], whole_length: f64) {
        self.whole_lengths.push(whole_length as f32);
        self.measures.extend(points.iter().map(|point| point.zw().as_vec2()));
        self.push_part(points.iter().map(|point| point.xy().as_vec2()));
    }

    /// Makes a feature of the parts pushed since the last one.
    pub fn end_feature(&mut self, kind: GeometryKind) {
        self.feature_ends.push(self.part_ends.len() as u32);
        self.kinds.push(kind);
    }
}
