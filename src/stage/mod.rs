//! The five stages that turn a tile's bytes into buffers for the GPU.
//!
//! ```text
//! vector:     decode -> filter -> clip -> tessellate
//! raster:     decode
//! elevation:  decode -> terrain grid
//! contours:   decode -> terrain grid -> filter -> clip -> tessellate
//! ```
//!
//! A stage is a struct that owns its scratch space, reads flat arrays and writes flat arrays. It
//! knows nothing of threads, so it is tested and timed alone. A [`Recipe`] says what to make.

mod border;
mod clip;
mod decode;
mod filter;
mod geometry;
mod label;
mod layer;
mod mesh;
mod mip_chain;
mod recipe;
mod route;
mod rows;
mod shape;
mod table;
mod terrain;
mod tessellate;

pub use clip::ClipStage;
pub use decode::{DecodeError, DecodeStage, Decoded, Elevation, LayerChoice};
pub use filter::{Batch, FilterStage};
pub use geometry::Geometry;
pub use label::{
    Candidate, Content, Course, LabelShape, Labels, Lettering, Pacing, SetIcon, SetText, Site,
};
pub use layer::Layer;
pub use mesh::{
    AreaVertex, BuildingVertex, Chunk, CircleVertex, MeasuredVertex, Mesh, RibbonVertex,
    StrokeVertex, TileMeshes,
};
pub use mip_chain::MipChain;
pub use recipe::{MeshRecipe, Purpose, Recipe};
pub use route::{
    ROUTE_BLOCK_M, ROUTE_CELLS, ROUTE_REACH_PX, ROUTE_TILE_PX, RouteIndex, RouteLayer, RouteTile,
    split_metres,
};
pub use rows::Rows;
pub use shape::{MeshShape, StrokeShape, VertexLayout};
pub use table::{Column, Dashes};
pub use terrain::{GRID_CELLS, Heights, Rim, Rims, TerrainGridStage, TerrainTile};
pub use tessellate::{HeightReader, TessellateStage};
