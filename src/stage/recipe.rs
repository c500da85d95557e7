//! What the stages are to make of each tile of one source.
//!
//! A recipe holds only what shapes geometry, and the paint that differs from feature to feature.
//! While it stays equal, a change to the scene builds and uploads nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Column, Lettering, MeshShape};
use crate::geo::{Camera, TILE_EXTENT, TileId};
use crate::scene::{Conventions, Filter, Property, Reads, Renderer};

/// The zooms that a tile is made for.
#[derive(Clone, Copy, Debug)]
pub struct Purpose {
    /// Whether it is of its source's deepest level, and so is enlarged for all deeper zooms.
    pub is_deepest: bool,
    /// Only the meshes that fall due from the first of these zooms until the second are made. Labels
    /// do at the zoom from which they show, and all else at 0.
    pub due: [f64; 2],
}

impl Default for Purpose {
    fn default() -> Self {
        Self { is_deepest: false, due: [0.0, f64::INFINITY] }
    }
}

impl Purpose {
    /// The last whole zoom that a tile is for.
    pub(super) fn last_zoom(self, id: TileId) -> u8 {
        if self.is_deepest { id.z.max(Camera::MAX_ZOOM as u8) } else { id.z }
    }
}

/// One mesh of every tile.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshRecipe {
    /// The layers to read.
    pub layers: Vec<String>,
    /// The features to keep.
    pub filter: Option<Filter>,
    /// The order to draw them in.
    pub sort_key: Option<Property<f32>>,
    /// Whether to cut them to the tile.
    pub clip: bool,
    /// What to make of them.
    pub shape: MeshShape,
    /// The paint of all the renderers that share it, as far as that differs by feature.
    pub columns: Vec<Column>,
    /// The camera zooms at which any of them may draw.
    pub zooms: Range<f64>,
}

impl MeshRecipe {
    /// The cell of a row at which a column starts.
    pub fn cell_of(&self, column: &Column) -> Option<usize> {
        let index = self.columns.iter().position(|known| known == column)?;
        Some(self.columns[..index].iter().map(Column::cell_count).sum())
    }

    /// Whether a tile needs it, now or once the camera is closer. In the distance, a tile also
    /// serves the zoom after its last.
    fn is_ever_for(&self, id: TileId, purpose: Purpose) -> bool {
        f64::from(id.z) < self.zooms.end && self.zooms.start < f64::from(purpose.last_zoom(id) + 2)
    }

    /// Most of a city's labels show only close up, and cost more than all its streets.
    fn due(&self) -> f64 {
        if matches!(self.shape, MeshShape::Label(_)) { self.zooms.start.max(0.0) } else { 0.0 }
    }

    /// Whether a tile gets it.
    pub(super) fn is_for(&self, id: TileId, purpose: Purpose) -> bool {
        self.is_ever_for(id, purpose) && (purpose.due[0]..purpose.due[1]).contains(&self.due())
    }

    /// Whether it matters which of two features that overlap is drawn last.
    pub(super) fn keeps_order(&self) -> bool {
        let is_building = matches!(self.shape, MeshShape::Building(_));
        self.sort_key.is_some() || !(is_building || self.columns.is_empty())
    }

    fn has_triangles_of(&self, other: &Self) -> bool {
        (&self.filter, &self.sort_key) == (&other.filter, &other.sort_key)
            && (&self.layers, self.clip, &self.shape) == (&other.layers, other.clip, &other.shape)
    }
}

/// The meshes that a scene needs from one source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The layers to decode, each with what is read of its features.
    pub layers: BTreeMap<String, Reads>,
    /// The meshes to make.
    pub meshes: Vec<MeshRecipe>,
    /// What labels are made with. It must be set before a label renderer is added.
    pub lettering: Option<Lettering>,
}

impl Recipe {
    /// How far outside its tile a stroke of dynamic width is kept: 32 px at the tile's own zoom.
    pub(super) const DYNAMIC_REACH: f32 = TILE_EXTENT / 16.0;

    /// Adds what a renderer needs for its 3D lines, or for all else, with the columns of its paint.
    /// Returns the index of its mesh, if it has one. A road and its casing get the same.
    pub fn add(
        &mut self,
        renderer: &Renderer,
        is_raised: bool,
        columns: &[&Column],
    ) -> Option<usize> {
        let wanted = MeshRecipe {
            layers: renderer.layers.clone(),
            filter: renderer.filter.clone(),
            sort_key: renderer.sort_key.clone(),
            clip: renderer.clip,
            shape: MeshShape::of(renderer, is_raised, !columns.is_empty())?,
            columns: Vec::new(),
            zooms: match renderer.conventions {
                Conventions::Hairpin => 0.0..f64::INFINITY,
                Conventions::MapLibre => renderer.min_zoom..renderer.max_zoom,
            },
        };
        let mut reads = wanted.shape.reads();
        self.lettering.iter().for_each(|lettering| lettering.add_reads(&mut reads));
        (columns.iter().map(|column| column.reads()))
            .chain(wanted.filter.iter().map(Filter::reads))
            .chain(wanted.sort_key.iter().map(Property::reads))
            .for_each(|more| reads.add(more));
        for layer in &wanted.layers {
            self.layers.entry(layer.clone()).or_default().add(&reads);
        }

        let Range { start, end } = wanted.zooms;
        let index = self.meshes.iter().position(|known| known.has_triangles_of(&wanted));
        let index = index.unwrap_or_else(|| {
            self.meshes.push(wanted);
            self.meshes.len() - 1
        });
        let mesh = &mut self.meshes[index];
        mesh.zooms = mesh.zooms.start.min(start)..mesh.zooms.end.max(end);
        for &column in columns {
            if !mesh.columns.contains(column) {
                mesh.columns.push(column.clone());
            }
        }
        Some(index)
    }

    /// Those of its layers that a tile's meshes are made from.
    pub fn layers_for(&self, id: TileId, purpose: Purpose) -> BTreeMap<&str, &Reads> {
        let names =
            self.meshes.iter().filter(|it| it.is_for(id, purpose)).flat_map(|it| &it.layers);
        names.filter_map(|name| Some((name.as_str(), self.layers.get(name)?))).collect()
    }

    /// The zoom at which the next of the labels that a tile did not get fall due. It may be infinite.
    pub fn next_due(&self, id: TileId, purpose: Purpose) -> f64 {
        let all = self.meshes.iter().filter(|it| it.is_ever_for(id, purpose)).map(MeshRecipe::due);
        all.filter(|&due| due >= purpose.due[1]).fold(f64::INFINITY, f64::min)
    }

    /// Which mesh of this older recipe can stand in for one of a newer, until tiles are rebuilt.
    pub fn stand_in_for(&self, newer: &Self, index: usize) -> Option<usize> {
        let wanted = &newer.meshes[index];
        let fits = |mesh: &MeshRecipe| {
            let form = |mesh: &MeshRecipe| (mesh.shape.layout(), mesh.shape.is_solid());
            let columns = |mesh| <[Column]>::iter(mesh).map(Column::layout);
            mesh.layers == wanted.layers
                && form(mesh) == form(wanted)
                && columns(&mesh.columns).eq(columns(&wanted.columns))
        };
        let was_replaced = |mesh: &MeshRecipe| fits(mesh) && !newer.meshes.contains(mesh);
        (self.meshes.iter().position(|mesh| mesh == wanted))
            .or_else(|| {
                self.meshes.iter().position(|mesh| fits(mesh) && mesh.filter == wanted.filter)
            })
            .or_else(|| self.meshes.get(index).is_some_and(was_replaced).then_some(index))
    }
}
