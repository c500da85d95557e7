//! Prepares a tile's labels: shapes their words, finds their sprites and the places where they may
//! go. Which of them show is decided for each frame.

mod content;
mod course;
mod interior;

use glam::Vec2;

pub use self::content::{Content, Lettering, SetIcon, SetText};
pub use self::course::{Course, Pacing};
use super::table::Table;
use super::{Batch, Decoded, MeshRecipe, Rows};
use crate::geo::{Clipper, Rect, TileId};
use crate::scene::{Conventions, Input, Label, LabelIcon, LabelText, Placement, Reads, Renderer};
use crate::source::mvt::GeometryKind;
use crate::text::Shaper;

/// The words of one batch that are set, far more than a tile has room for. Each byte may be a glyph.
const MAX_WORD_BYTES: usize = 2 << 20;

/// What decides a renderer's candidates.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelShape {
    text: Option<LabelText>,
    icon: Option<LabelIcon>,
    placement: Placement,
    /// Whether the words follow their line, and so have one line.
    follows_line: bool,
    /// Whether a line that is labelled as a point has it at its start, rather than its middle.
    labels_starts: bool,
    /// The zooms of its renderer, within which its layout is evaluated.
    zooms: [f64; 2],
}

impl LabelShape {
    pub(super) fn new(renderer: &Renderer, label: &Label) -> Self {
        let Label { text, icon, placement, .. } = label.clone();
        let follows_line = label.follows_line();
        let mut shape = Self {
            text,
            icon,
            placement,
            follows_line,
            labels_starts: renderer.conventions == Conventions::MapLibre,
            zooms: [0.0; 2],
        };
        if shape.reads().zoom {
            shape.zooms = [renderer.min_zoom.floor(), renderer.max_zoom.ceil() - 1.0];
        }
        shape
    }

    pub(super) fn reads(&self) -> Reads {
        let mut reads = Reads::default();
        if let Some(it) = &self.text {
            let numbers = [
                &it.max_width,
                &it.line_height,
                &it.letter_spacing,
                &it.radial_offset,
                &it.rotation,
            ];
            let others = [
                it.content.reads(),
                it.fonts.reads(),
                it.justify.reads(),
                it.case.reads(),
                it.side.reads(),
                it.offset.reads(),
            ];
            numbers
                .map(|number| number.reads())
                .into_iter()
                .chain(others)
                .for_each(|one| reads.add(one));
        }
        if let Some(it) = &self.icon {
            let all = [
                it.image.reads(),
                it.side.reads(),
                it.offset.reads(),
                it.rotation.reads(),
                it.fit_padding.reads(),
            ];
            all.into_iter().for_each(|one| reads.add(one));
        }
        reads
    }

    pub(super) fn takes(&self, kind: GeometryKind) -> bool {
        self.placement == Placement::Point || kind != GeometryKind::Points
    }
}

/// Where a label may go, in tile coordinates.
#[derive(Debug)]
pub enum Site {
    /// On a point.
    Point(Vec2),
    /// Deep inside the part of a polygon that the tile has.
    Interior {
        /// The point.
        at: Vec2,
        /// Whether other tiles have parts too.
        is_cut: bool,
    },
    /// Along a line.
    Line(Course),
}

/// A label that may be shown.
#[derive(Debug)]
pub struct Candidate {
    /// Where.
    pub site: Site,
    /// Its index in [`Labels::contents`].
    pub content: u32,
    /// Where its row starts in [`Labels::cells`].
    pub row: u32,
    /// Lesser keys are placed first.
    pub sort_key: f32,
    /// Its feature's index in its layer. Lines that have been joined have that of the first.
    pub feature: u32,
    /// That layer's place in [`MeshRecipe::layers`].
    pub layer: u32,
}

/// The candidates of one renderer in one tile, most important first.
#[derive(Debug, Default)]
pub struct Labels {
    /// The candidates.
    pub candidates: Vec<Candidate>,
    /// What they show.
    pub contents: Vec<Content>,
    /// Their table of paint.
    pub cells: Vec<u32>,
}

impl Labels {
    /// About how much memory they hold, without the glyphs' images, which all tiles share.
    pub fn bytes(&self) -> usize {
        let lines = self
            .candidates
            .iter()
            .map(|it| if let Site::Line(line) = &it.site { line.bytes() } else { 0 });
        let texts = self.contents.iter().flat_map(|content| &content.texts);
        size_of_val(&self.candidates[..])
            + size_of_val(&self.contents[..])
            + size_of_val(&self.cells[..])
            + lines.chain(texts.map(|set| size_of_val(&set.text.glyphs[..]))).sum::<usize>()
    }
}

fn reaches_edge(bounds: Rect) -> bool {
    !Rect::TILE.grown(-1.0).contains(bounds)
}

/// Makes candidates.
#[derive(Default)]
pub(super) struct Labeller {
    shaper: Shaper,
    clipper: Clipper<Vec2>,
    line: Vec<Vec2>,
}

impl Labeller {
    /// Adds those of one batch.
    pub(super) fn add(
        &mut self,
        labels: &mut Labels,
        (tile, batch, id): (&Decoded, &Batch, TileId),
        (mesh, shape, lettering): (&MeshRecipe, &LabelShape, &Lettering),
    ) {
        let layer = &tile.layers[batch.layer];
        let layer_place = mesh.layers.iter().position(|name| *name == layer.name).unwrap_or(0);
        let mut table = Table { cells: std::mem::take(&mut labels.cells) };
        let paint =
            table.add(mesh, (layer, &batch.features), (id, tile.last_zoom(id)), &mut Vec::new());
        labels.cells = table.cells;

        let mut reads = shape.reads();
        lettering.add_reads(&mut reads);
        let Rows { of_feature, firsts } = Rows::of(layer, &batch.features, &reads);
        // A row is set when its first site is found: most features of a tile's buffer have none.
        let mut contents = vec![None; firsts.len()];
        let (zoom, start) =
            (f64::from(id.z).min(shape.zooms[1]).max(shape.zooms[0]), labels.candidates.len());
        let (mut sites, mut word_bytes) = (Vec::new(), 0);
        for (place, &index) in batch.features.iter().enumerate() {
            let feature = layer.feature(index, id);
            sites.clear();
            self.find_sites(&layer.geometry, index, shape, &mut sites);
            if sites.is_empty() {
                continue;
            }
            let content = contents[of_feature[place] as usize].get_or_insert_with(|| {
                let new = || Content::new(shape, lettering, &feature, zoom, &mut self.shaper);
                let content = (word_bytes < MAX_WORD_BYTES).then(new)??;
                word_bytes += content.words.len();
                labels.contents.push(content);
                Some(labels.contents.len() as u32 - 1)
            });
            let Some(content) = *content else { continue };
            let input = Input { zoom: id.z.into(), feature: Some(&feature), ..Input::default() };
            let sort_key = mesh.sort_key.as_ref().map_or(0.0, |key| key.evaluate(&input));
            let row = paint.get(place).copied().unwrap_or(0);
            labels.candidates.extend(sites.drain(..).map(|site| Candidate {
                site,
                content,
                row,
                sort_key,
                feature: index,
                layer: layer_place as u32,
            }));
        }
        if shape.placement == Placement::Line && shape.text.is_some() {
            let joined = course::joined(labels.candidates.split_off(start));
            labels.candidates.extend(joined);
        }
        labels.candidates.shrink_to_fit();
        labels.contents.shrink_to_fit();
    }

    fn find_sites(
        &mut self,
        geometry: &super::Geometry,
        index: u32,
        shape: &LabelShape,
        sites: &mut Vec<Site>,
    ) {
        let is_own = |at: &Vec2| at.cmpge(Rect::TILE.min).all() && at.cmplt(Rect::TILE.max).all();
        let (kind, parts) = (geometry.kind(index), geometry.parts(index));
        match (shape.placement, kind) {
            (Placement::Point, GeometryKind::Points) => {
                sites.extend(parts.flatten().copied().filter(is_own).map(Site::Point))
            }
            (Placement::Point, GeometryKind::Lines) => {
                let point_of = |line: &[Vec2]| match shape.labels_starts {
                    true => line.first().copied(),
                    false => Course::new(line).map(|course| course.at(course.length() / 2.0).0),
                };
                sites.extend(parts.filter_map(point_of).filter(is_own).map(Site::Point));
            }
            (Placement::Point, GeometryKind::Rings) => {
                let rings: Vec<_> = parts.collect();
                let is_cut = rings.iter().any(|ring| reaches_edge(Rect::around(ring)));
                let points = interior::of_polygons(&rings).filter(is_own);
                sites.extend(points.map(|at| Site::Interior { at, is_cut }));
            }
            _ => {
                for part in parts {
                    let closing = part.first().filter(|_| kind == GeometryKind::Rings);
                    self.line.clear();
                    self.line.extend(part.iter().chain(closing));
                    let mut add = |line: &[Vec2]| sites.extend(Course::new(line).map(Site::Line));
                    match shape.placement {
                        Placement::Line => self.clipper.line(&self.line, Rect::TILE, add),
                        _ => add(&self.line),
                    }
                }
            }
        }
    }
}
