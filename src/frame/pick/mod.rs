//! Finds the labels and the features at a point of the picture.
//!
//! A frame's survey says which tiles each pass draws. The few that can reach the finger are read
//! again, one at a time, and their features are tested against it.

mod finger;
mod order;
mod shapes;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use glam::Vec2;

use self::finger::Finger;
use self::order::{Rank, rank};
use self::shapes::{Plot, Trial};
use super::labels::{LabelSource, MarkerId};
use super::look::Painted;
use super::survey::Survey;
use super::terrain::Landscape;
use super::{Program, pictures};
use crate::geo::{Cell, world_size_px};
use crate::pipeline::{Supply, TileKey};
use crate::scene::{Feature, Value};
use crate::source::SourceError;
use crate::stage::{Batch, Decoded, Layer};

/// Something that a view shows at a point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Picked {
    /// A marker.
    Marker(MarkerId),
    /// The feature that a label is of.
    Label(PickedFeature),
    /// An area, a stroke, a circle or a building.
    Feature(PickedFeature),
}

impl Picked {
    /// The feature, unless it is a marker.
    pub fn feature(&self) -> Option<&PickedFeature> {
        match self {
            Self::Marker(_) => None,
            Self::Label(feature) | Self::Feature(feature) => Some(feature),
        }
    }
}

/// A feature, and the renderer that drew it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PickedFeature {
    /// The name of the renderer, which in a style is the layer's id.
    pub renderer: Option<String>,
    /// The name of the source.
    pub source: String,
    /// The source's layer. Empty for GeoJSON.
    pub layer: String,
    /// Its id, or null.
    pub id: Value,
    /// All its properties, whether or not the scene reads them.
    pub properties: BTreeMap<String, Value>,
}

/// Reads a tile again: see [`Pipeline::read`](crate::pipeline::Pipeline::read).
pub type Reader<'a> = dyn Fn(TileKey, &Supply) -> Result<(Decoded, Vec<Batch>), SourceError> + 'a;

/// What is to be looked for in one tile.
#[derive(Default)]
struct Errand<'a> {
    plots: Vec<Plot<'a>>,
    labels: Vec<LabelSource<'a>>,
}

struct Hit {
    rank: Rank,
    depth: f64,
    /// Its pass, and its place in the order in which that draws its tile's features.
    drawn: (usize, usize),
    cell: Cell,
    picked: Picked,
}

/// What a frame has within `radius_px` of a point, topmost first, given the labels that are there.
pub(super) fn features(
    (program, survey, landscape): (&Program, &Survey<'_>, &Landscape<'_>),
    (px, radius_px): (Vec2, f32),
    labels: Vec<LabelSource<'_>>,
    read: &Reader<'_>,
) -> Result<Vec<Picked>, SourceError> {
    let finger = Finger::new(landscape, px, radius_px, world_size_px(survey.solid_look.zoom));
    let mut errands = BTreeMap::<TileKey, Errand<'_>>::new();
    let key = |pass: usize, cell: Cell| {
        Some(TileKey { source: program.passes[pass].source?, tile: cell.tile })
    };
    for plot in plots(survey, &finger) {
        if let Some(key) = key(plot.painted.index, plot.cell) {
            errands.entry(key).or_default().plots.push(plot);
        }
    }
    for label in labels {
        if let Some(key) = key(label.pass, label.cell) {
            errands.entry(key).or_default().labels.push(label);
        }
    }

    let mut hits = Vec::new();
    let mut found = |(pass, place): (usize, usize), cell: Cell, depth, layer: &Layer, index| {
        let (renderer, feature) = (&program.passes[pass].renderer, layer.feature(index, cell.tile));
        let kind =
            if program.passes[pass].label().is_some() { Picked::Label } else { Picked::Feature };
        let picked = kind(PickedFeature {
            renderer: renderer.name.clone(),
            source: renderer.source.clone(),
            layer: layer.name.clone(),
            id: feature.id().clone(),
            properties: feature.properties(),
        });
        let rank = rank(program, pass, landscape.stance.relief > 0.0);
        hits.push(Hit { rank, depth, drawn: (pass, place), cell, picked });
    };
    for (key, Errand { plots, labels }) in errands {
        let Some(supply) = landscape.demand.supply(key.source) else { continue };
        let (tile, batches) = read(key, supply)?;
        for plot in &plots {
            let (trial, pass) = (Trial::new(plot, &finger), plot.painted.pass);
            let mesh = (supply.work.recipe().zip(pass.mesh.as_ref()))
                .and_then(|(recipe, mesh)| recipe.stand_in_for(&mesh.all, mesh.index));
            let drawn = batches.iter().filter(|batch| Some(batch.mesh) == mesh).flat_map(|batch| {
                batch.features.iter().map(|&index| (&tile.layers[batch.layer], index))
            });
            for (place, (layer, index)) in drawn.enumerate() {
                if let Some(depth) = trial.depth_of(layer, index) {
                    found((plot.painted.index, place), plot.cell, depth, layer, index);
                }
            }
        }
        for (place, label) in labels.iter().enumerate() {
            if let Some(layer) = tile.layers.iter().find(|layer| label.is_in(layer)) {
                found((label.pass, place), label.cell, 0.0, layer, label.feature);
            }
        }
    }
    Ok(topmost_first(hits))
}

/// The parts of tiles in which each pass may have something under the finger.
fn plots<'a>(survey: &'a Survey<'a>, finger: &Finger<'_>) -> Vec<Plot<'a>> {
    let (mut plots, draped) = (Vec::new(), survey.pieces.is_none());
    let zoom = survey.flat_look.zoom;
    for (source, pieces) in survey.pieces.clone().unwrap_or_else(|| survey.patches.pieces()) {
        let passes = || survey.flat_look.passes.iter().filter(|it| it.pass.source == Some(source));
        for (wrap, piece) in pictures::without_overlaps(&pieces) {
            let (cell, region) = (Cell { tile: piece.tile, wrap }, piece.region);
            let plot = |painted: &'a Painted<'a>| {
                let fog = if draped { survey.air.map } else { painted.fog };
                Plot { painted, zoom, fog, cell, region }
            };
            let drawn = passes().filter(|painted| piece.has_geometry(painted.pass)).map(plot);
            plots.extend(drawn.filter(|plot| Trial::new(plot, finger).is_under_finger()));
        }
    }
    let zoom = survey.solid_look.zoom;
    for painted in &survey.solid_look.passes {
        plots.extend(survey.solids.within(painted, finger.window()).map(|placed| Plot {
            painted,
            zoom,
            fog: painted.fog,
            cell: placed.cell,
            region: placed.piece.region,
        }));
    }
    plots
}

/// A feature is listed once for each renderer. In another tile, one with the same id and properties
/// is taken for the same.
fn topmost_first(mut hits: Vec<Hit>) -> Vec<Picked> {
    hits.sort_by(|a, b| {
        b.rank.cmp(&a.rank).then(a.depth.total_cmp(&b.depth)).then(b.drawn.cmp(&a.drawn))
    });
    let (mut listed, mut first_cells) = (HashSet::default(), HashMap::default());
    let is_new = |hit: &&Hit| {
        *first_cells.entry((hit.drawn.0, hit.picked.clone())).or_insert(hit.cell) == hit.cell
            && listed.insert((hit.cell, hit.drawn))
    };
    hits.iter().filter(is_new).map(|hit| hit.picked.clone()).collect()
}
