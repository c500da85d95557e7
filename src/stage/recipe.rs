//! What the stages are to make of each tile of one source.

use std::collections::{BTreeMap, BTreeSet};

use crate::geo::{Camera, TILE_EXTENT, world_size_px};
use crate::scene::{Cap, Filter, Join, Renderer, Shape, Width};

/// The form of a mesh. Renderers that differ in nothing else share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshShape {
    /// Filled polygons.
    Area,
    /// Lines whose width is applied in the shader.
    Stroke(Cap, Join),
}

/// One mesh of every tile.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshRecipe {
    /// The layer to read.
    pub layer: String,
    /// The features to keep.
    pub filter: Option<Filter>,
    /// Whether to cut them to the tile.
    pub clip: bool,
    /// What to make of them.
    pub shape: MeshShape,
    widths: Vec<Width>,
}

impl MeshRecipe {
    /// The largest half width, in tile coordinates, at which a tile of level `z` will be drawn.
    pub fn widest_half_width(&self, z: u8) -> f32 {
        let steps = (u32::from(z) * 4..=Camera::MAX_ZOOM as u32 * 4).chain([u32::from(z) * 4]);
        let in_tiles = steps.map(|step| f64::from(step) / 4.0).flat_map(|zoom| {
            let tile_px = world_size_px(zoom - f64::from(z));
            self.widths.iter().map(move |width| width.px_at(zoom) / tile_px)
        });
        (in_tiles.fold(0.0, f64::max) as f32).min(1.0) * TILE_EXTENT / 2.0
    }
}

/// The meshes that a scene needs from one source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The layers to decode, each with the keys that are read.
    pub layers: BTreeMap<String, BTreeSet<String>>,
    /// The meshes to make.
    pub meshes: Vec<MeshRecipe>,
}

impl Recipe {
    /// Adds what a renderer needs, and returns the index of its mesh. A road and its casing get
    /// the same one.
    pub fn add(&mut self, renderer: &Renderer) -> usize {
        let keys = self.layers.entry(renderer.layer.clone()).or_default();
        if let Some(filter) = &renderer.filter {
            filter.0.for_each_key(&mut |key| _ = keys.insert(key.into()));
        }
        let (shape, width) = match &renderer.shape {
            Shape::Area => (MeshShape::Area, None),
            Shape::Stroke(stroke) => {
                (MeshShape::Stroke(stroke.cap, stroke.join), Some(stroke.width.clone()))
            }
        };
        let (layer, filter, clip) = (&renderer.layer, &renderer.filter, renderer.clip);
        let shared = self.meshes.iter().position(|mesh| {
            (&mesh.layer, &mesh.filter, mesh.clip, mesh.shape) == (layer, filter, clip, shape)
        });
        let index = shared.unwrap_or_else(|| {
            let (layer, filter) = (layer.clone(), filter.clone());
            self.meshes.push(MeshRecipe { layer, filter, clip, shape, widths: Vec::new() });
            self.meshes.len() - 1
        });
        self.meshes[index].widths.extend(width);
        index
    }
}
