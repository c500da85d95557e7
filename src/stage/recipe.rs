//! What the stages are to make of each tile of one source.
//!
//! A recipe holds only what shapes geometry. While it stays equal, a change to the scene builds
//! and uploads nothing.

use std::collections::BTreeMap;

use crate::geo::{Camera, TILE_EXTENT, world_size_px};
use crate::scene::{Building, Cap, Filter, Join, Reads, Renderer, Shape, Width};
use crate::source::mvt::GeometryKind;

/// The type of a mesh's vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexLayout {
    /// [`AreaVertex`](super::AreaVertex).
    Area,
    /// [`StrokeVertex`](super::StrokeVertex).
    Stroke,
    /// [`RibbonVertex`](super::RibbonVertex).
    Ribbon,
    /// [`BuildingVertex`](super::BuildingVertex).
    Building,
}

/// What decides the triangles of a stroke.
#[derive(Clone, Debug, PartialEq)]
pub struct StrokeShape {
    pub(super) cap: Cap,
    pub(super) join: Join,
    pub(super) miter_limit: f32,
    outlines: bool,
    /// The width, if it is static.
    pub(super) baked: Option<Width>,
    /// Whether the shader needs to know where along the line it is, or which way the line faces.
    pub(super) is_patterned: bool,
    /// Whether a texture fans around the corners.
    pub(super) has_fans: bool,
    /// Whether this is the mesh of the 3D lines, rather than of all the others.
    pub(super) is_raised: bool,
}

impl StrokeShape {
    pub(super) fn layout(&self) -> VertexLayout {
        if self.is_patterned || self.baked.is_some() {
            VertexLayout::Ribbon
        } else {
            VertexLayout::Stroke
        }
    }

    /// How far the ends and corners reach from their points, in half widths.
    pub fn reach(&self) -> f32 {
        let miter = if self.join == Join::Miter { self.miter_limit } else { 1.0 };
        miter.max(std::f32::consts::SQRT_2)
    }

    /// A static stroke's half width on a tile of level `z` seen at `zoom`, in tile coordinates.
    pub(super) fn half_width(&self, z: u8, zoom: f64) -> f32 {
        let in_tiles = self
            .baked
            .as_ref()
            .map_or(0.0, |width| width.px_at(zoom) / world_size_px(zoom - f64::from(z)));
        (in_tiles as f32).min(1.0) * TILE_EXTENT / 2.0
    }

    /// The largest that this gets at any zoom at which the tile is drawn.
    pub(super) fn widest_half_width(&self, z: u8) -> f32 {
        let zooms = (z..=z.max(Camera::MAX_ZOOM as u8)).map(f64::from);
        zooms.map(|zoom| self.half_width(z, zoom)).fold(0.0, f32::max)
    }
}

/// The form of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub enum MeshShape {
    /// Filled polygons.
    Area,
    /// Lines.
    Stroke(StrokeShape),
    /// Extruded polygons.
    Building(Building),
}

impl MeshShape {
    fn of(renderer: &Renderer, is_raised: bool) -> Self {
        let material = &renderer.material;
        let has_fans = material.texture.is_some() || material.shader.is_some();
        match &renderer.shape {
            Shape::Area => Self::Area,
            Shape::Building(building) => Self::Building(building.clone()),
            Shape::Stroke(stroke) => Self::Stroke(StrokeShape {
                cap: stroke.cap,
                join: stroke.join,
                miter_limit: stroke.miter_limit,
                outlines: stroke.outlines,
                baked: (!stroke.dynamic_width).then(|| stroke.width.clone()),
                is_patterned: has_fans || material.glints() || is_raised || !stroke.dash.is_empty(),
                has_fans,
                is_raised,
            }),
        }
    }

    /// The type of its vertices.
    pub fn layout(&self) -> VertexLayout {
        match self {
            Self::Area => VertexLayout::Area,
            Self::Stroke(stroke) => stroke.layout(),
            Self::Building(_) => VertexLayout::Building,
        }
    }

    /// Whether it stands up from the map, rather than being part of the flat sheet.
    pub fn is_solid(&self) -> bool {
        matches!(self, Self::Building(_) | Self::Stroke(StrokeShape { is_raised: true, .. }))
    }

    /// Whether it can be made of such a feature.
    pub(super) fn takes(&self, kind: GeometryKind, is_raised: bool) -> bool {
        match (self, kind) {
            (Self::Stroke(stroke), GeometryKind::Lines) => stroke.is_raised == is_raised,
            (Self::Stroke(stroke), GeometryKind::Rings) => stroke.outlines && !stroke.is_raised,
            (_, kind) => kind == GeometryKind::Rings,
        }
    }
}

/// One mesh of every tile.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshRecipe {
    /// The layers to read.
    pub layers: Vec<String>,
    /// The features to keep.
    pub filter: Option<Filter>,
    /// Whether to cut them to the tile.
    pub clip: bool,
    /// What to make of them.
    pub shape: MeshShape,
}

/// The meshes that a scene needs from one source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The layers to decode, each with what is read of its features.
    pub layers: BTreeMap<String, Reads>,
    /// The meshes to make.
    pub meshes: Vec<MeshRecipe>,
}

impl Recipe {
    /// How far outside its tile a stroke of dynamic width is kept: 32 px at the tile's own zoom.
    pub(super) const DYNAMIC_REACH: f32 = TILE_EXTENT / 16.0;

    /// Adds what a renderer needs for its 3D lines, or for all else, and returns the index of the
    /// mesh. A road and its casing get the same one.
    pub fn add(&mut self, renderer: &Renderer, is_raised: bool) -> usize {
        let (layers, filter) = (renderer.layers.clone(), renderer.filter.clone());
        let mesh = MeshRecipe {
            layers,
            filter,
            clip: renderer.clip,
            shape: MeshShape::of(renderer, is_raised),
        };
        if let Some(shared) = self.meshes.iter().position(|known| *known == mesh) {
            return shared;
        }
        for layer in &mesh.layers {
            let reads = self.layers.entry(layer.clone()).or_default();
            mesh.filter.iter().for_each(|filter| reads.add(filter.reads()));
            if let MeshShape::Building(Building { height, base }) = &mesh.shape {
                reads.keys.extend(height.keys.iter().chain(&base.keys).cloned());
            }
        }
        self.meshes.push(mesh);
        self.meshes.len() - 1
    }

    /// Which mesh of this older recipe can stand in for one of a newer, until tiles are rebuilt.
    pub fn stand_in_for(&self, newer: &Self, index: usize) -> Option<usize> {
        let wanted = &newer.meshes[index];
        let fits = |mesh: &MeshRecipe| {
            let form = |mesh: &MeshRecipe| (mesh.shape.layout(), mesh.shape.is_solid());
            mesh.layers == wanted.layers && form(mesh) == form(wanted)
        };
        let was_replaced = |mesh: &MeshRecipe| fits(mesh) && !newer.meshes.contains(mesh);
        (self.meshes.iter().position(|mesh| mesh == wanted))
            .or_else(|| {
                self.meshes.iter().position(|mesh| fits(mesh) && mesh.filter == wanted.filter)
            })
            .or_else(|| self.meshes.get(index).is_some_and(was_replaced).then_some(index))
    }
}
