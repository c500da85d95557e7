//! The table of a tile's paint, for properties that differ from feature to feature.
//!
//! Features that are alike in all that a mesh's expressions read share a row, and each vertex names
//! its row. A column holds a property's value at each of its zoom stops, which the GPU mixes. So an
//! expression runs once a row and stop, and never in a frame.

use super::{Layer, MeshRecipe, Rows};
use crate::geo::{Camera, TileId};
use crate::scene::{Color, Filter, ImageName, Input, Property, Reads, Sprite, Sprites};

/// A property, with the way in which it is laid out in cells of 32 bits.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// One `f32`.
    Number(Property<f32>),
    /// Four bytes, premultiplied.
    Color(Property<Color>),
    /// A [`Dashes`].
    Dashes(Property<Vec<f32>>),
    /// A [`Sprite`] for plain views, and one for dense ones.
    Sprite(Property<ImageName>, Sprites),
    /// A bit for each whole zoom at which the filter passes.
    Shown(Filter),
}

const SPRITE_CELLS: usize = 5;

/// Up to four dashes, as the shaders take them. Lengths are in widths.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Dashes {
    /// Where each starts.
    pub starts: [f32; 4],
    /// How long each is.
    pub lengths: [f32; 4],
    /// After how long they repeat.
    pub period: f32,
}

impl Dashes {
    /// From the lengths of dashes and gaps in turn. Without any, the line is one dash.
    pub fn new(lengths: &[f32]) -> Self {
        let mut dashes = Self::default();
        for (index, pair) in lengths.chunks(2).take(4).enumerate() {
            (dashes.starts[index], dashes.lengths[index]) = (dashes.period, pair[0].max(0.0));
            dashes.period += pair.iter().map(|length| length.max(0.0)).sum::<f32>();
        }
        if dashes.period > 0.0 { dashes } else { Self::new(&[1.0]) }
    }
}

impl Column {
    /// What it depends on.
    pub fn reads(&self) -> &Reads {
        match self {
            Self::Number(property) => property.reads(),
            Self::Color(property) => property.reads(),
            Self::Dashes(property) => property.reads(),
            Self::Sprite(property, _) => property.reads(),
            Self::Shown(filter) => filter.reads(),
        }
    }

    /// Whether it goes into the table, rather than being the same for all features.
    pub fn is_by_feature(&self) -> bool {
        matches!(self, Self::Shown(_)) || self.reads().feature()
    }

    /// The number of its stops, and of the cells of each.
    fn form(&self) -> (usize, usize) {
        match self {
            Self::Number(property) => (property.stop_count(), 1),
            Self::Color(property) => (property.stop_count(), 1),
            Self::Dashes(property) => (property.stop_count(), size_of::<Dashes>() / 4),
            Self::Sprite(property, _) => (property.stop_count(), 2 * SPRITE_CELLS),
            Self::Shown(_) => (1, 1),
        }
    }

    /// Two columns that agree in this can be read in the same way.
    pub(super) fn layout(&self) -> impl PartialEq + use<> {
        (std::mem::discriminant(self), self.form())
    }

    pub(super) fn cell_count(&self) -> usize {
        self.form().0 * self.form().1
    }

    /// Where among its cells the two values to mix start, and the share of the second.
    pub fn cells_at(&self, zoom: f64, is_dense: bool) -> ([usize; 2], f32) {
        let (stops, share) = match self {
            Self::Number(property) => property.stops_at(zoom),
            Self::Color(property) => property.stops_at(zoom),
            Self::Dashes(property) => property.stops_at(zoom),
            Self::Sprite(property, _) => property.stops_at(zoom),
            Self::Shown(_) => ([0; 2], 0.0),
        };
        let within = if is_dense && matches!(self, Self::Sprite(..)) { SPRITE_CELLS } else { 0 };
        (stops.map(|stop| stop * self.form().1 + within), share)
    }

    /// `input` has the first and `last_zoom` is the last of the zooms that the tile is for.
    fn write(&self, stop: usize, input: &Input<'_>, last_zoom: u8, cells: &mut Vec<u32>) {
        match self {
            Self::Number(property) => cells.push(property.at_stop(stop, input).to_bits()),
            Self::Color(property) => {
                let color = property.at_stop(stop, input).premultiplied();
                cells.push(u32::from_le_bytes(color.map(|part| (part * 255.0 + 0.5) as u8)));
            }
            Self::Dashes(property) => {
                cells.extend(bytemuck::cast_slice(&[Dashes::new(&property.at_stop(stop, input))]));
            }
            Self::Sprite(property, sprites) => {
                let input = Input { has_image: Some(&|name| sprites.has(name)), ..*input };
                for Sprite { rect_px, pixel_ratio } in
                    sprites.find(&property.at_stop(stop, &input).0)
                {
                    cells.extend(rect_px.into_iter().chain([pixel_ratio]).map(f32::to_bits));
                }
            }
            Self::Shown(filter) => {
                let bit = |zoom: u8| {
                    let held = f64::from(zoom.min(last_zoom)).max(input.zoom);
                    u32::from(filter.passes(&Input { zoom: held, ..*input })) << zoom
                };
                cells.push((0..=Camera::MAX_ZOOM as u8).map(bit).sum());
            }
        }
    }
}

/// The table of one tile.
#[derive(Default)]
pub(super) struct Table {
    pub(super) cells: Vec<u32>,
}

impl Table {
    /// Adds the rows of some features, and returns the cell at which each feature's starts.
    /// `largest` keeps the greatest size of a number in each cell of a row.
    pub(super) fn add(
        &mut self,
        mesh: &MeshRecipe,
        (layer, features): (&Layer, &[u32]),
        (id, last_zoom): (TileId, u8),
        largest: &mut Vec<f32>,
    ) -> Vec<u32> {
        if mesh.columns.is_empty() {
            return Vec::new();
        }
        let mut reads = Reads::default();
        mesh.columns.iter().for_each(|column| reads.add(column.reads()));
        let Rows { of_feature: mut rows, firsts } = Rows::of(layer, features, &reads);
        let (start, width) = (self.cells.len(), mesh.columns.iter().map(Column::cell_count).sum());
        largest.resize(width, 0.0);
        for first in firsts {
            let feature = layer.feature(first, id);
            let input = Input { zoom: id.z.into(), feature: Some(&feature), ..Input::default() };
            for column in &mesh.columns {
                (0..column.form().0)
                    .for_each(|stop| column.write(stop, &input, last_zoom, &mut self.cells));
            }
            for (largest, &cell) in largest.iter_mut().zip(&self.cells[self.cells.len() - width..])
            {
                *largest = largest.max(f32::from_bits(cell).abs());
            }
        }
        rows.iter_mut().for_each(|row| *row = (start + *row as usize * width) as u32);
        rows
    }
}
