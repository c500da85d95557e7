//! What the tessellate stage makes: one buffer a tile, and a table of what lies where in it.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::Labels;
use crate::geo::Rect;

/// A corner of an area. The triangles use its position; the edges, which are drawn as lines just
/// outside the triangles to smooth them, also use its directions.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct AreaVertex {
    /// In tile coordinates.
    pub position: [i16; 2],
    /// The directions of the edges that arrive and leave, with the area on their right.
    pub directions: [[i8; 2]; 2],
}

/// A point on the side of a plain stroke of dynamic width: a [`RibbonVertex`] without what such
/// strokes do not need, at under a third of its size.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct StrokeVertex {
    /// The point on the centre line, in tile coordinates.
    pub center: [i16; 2],
    /// The way from there to the side, where [`StrokeVertex::UNIT`] is half a width.
    pub extrusion: [i16; 2],
    /// Which side: -1 or 1, or 0 on the centre line.
    pub across: i8,
    /// 1 or -1 for the far corners of a cap that points with or against the line; otherwise 0.
    pub along: i8,
    /// The cap's style, as [`Cap`](crate::Cap) numbers it.
    pub cap: i8,
    /// The style of its whole line's caps, which styled strokes give their dashes too.
    pub dash_cap: i8,
}

impl StrokeVertex {
    /// The length of an extrusion of half a width.
    pub const UNIT: f32 = 4096.0;
}

/// A point on the side of a styled stroke that has dashes, a pattern, a gradient or a row.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct MeasuredVertex {
    /// Where it is.
    pub side: StrokeVertex,
    /// How far along its line the centre is, in tile coordinates.
    pub distance: f32,
    /// One over the length of the whole line.
    pub progress_per_unit: f32,
    /// What the extrusion adds to `distance`, in half widths.
    pub distance_slide: f32,
}

/// A corner of the square around a circle.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct CircleVertex {
    /// In tile coordinates.
    pub center: [i16; 2],
    /// Which corner: each is -1 or 1.
    pub corner: [i16; 2],
}

/// A point on the side of any stroke. `docs/shaders.md` has the layout for users.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct RibbonVertex {
    /// In tile coordinates: on the centre line for a dynamic width, or on the side for a static
    /// one.
    pub position: [f32; 2],
    /// The height of a 3D line.
    pub height_m: f32,
    /// How far along its line the centre is, in tile coordinates.
    pub distance: f32,
    /// As [`StrokeVertex::extrusion`].
    pub extrusion: [i16; 2],
    /// More extrusion, towards the inside of a corner, which stops growing at `max_half_width`.
    pub slide: [i16; 2],
    /// The half width at which the slide reaches the middle of a segment.
    pub max_half_width: f32,
    /// What the slide adds to `distance`, in half widths.
    pub distance_slide: f32,
    /// As [`StrokeVertex::across`].
    pub across: i8,
    /// As [`StrokeVertex::along`].
    pub along: i8,
    /// As [`StrokeVertex::cap`].
    pub cap: i8,
    /// 1 for the vertex around which a join's texture fans out.
    pub is_pivot: i8,
    /// The surface's normal, east, south and up, in 127ths.
    pub normal: [i8; 4],
}

/// A corner of a building. A triangle takes its normal from its first vertex, so that a corner
/// needs two vertices rather than five.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct BuildingVertex {
    /// In tile coordinates.
    pub position: [i16; 2],
    /// The point of the ground from which the whole building is measured.
    pub anchor: [i16; 2],
    /// The height above that, in [`BuildingVertex::STEPS_PER_METRE`].
    pub height: i16,
    /// The direction in which a wall faces, as two signed bytes; zero for a roof.
    pub normal: [i8; 2],
}

impl BuildingVertex {
    /// The unit of heights.
    pub const STEPS_PER_METRE: f32 = 16.0;
}

pub(super) trait Vertex: Pod {
    /// In tile coordinates, before a shader moves it.
    fn position(&self) -> Vec2;
}

macro_rules! positions {
    ($($vertex:ty: $($field:ident).+,)+) => {$(
        impl Vertex for $vertex {
            fn position(&self) -> Vec2 {
                self.$($field).+.map(f32::from).into()
            }
        }
    )+};
}

positions! {
    AreaVertex: position,
    StrokeVertex: center,
    MeasuredVertex: side.center,
    CircleVertex: center,
    RibbonVertex: position,
    BuildingVertex: position,
}

/// A piece of a mesh that is compact on the ground, so that it can be culled by its box.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// The box around its vertices, before strokes are widened.
    pub bounds: Rect,
    /// The height of its highest vertex.
    pub top_m: f32,
    /// Where in the buffer the vertex of index 0 lies.
    pub vertices_at: u32,
    /// Its triangle list, counted in `u16` from the start of the buffer.
    pub triangles: Range<u32>,
    /// Its line list, likewise. Only areas have one.
    pub edges: Range<u32>,
}

/// One mesh of a tile.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// Neighbours in this list are neighbours in the buffer, so a run of visible ones is one draw.
    pub chunks: Vec<Chunk>,
    /// The half width that is baked into a static stroke, in tile coordinates.
    pub baked_half_width: f32,
    /// For each cell of its rows that is a number, the greatest size that it has in any row.
    pub largest: Vec<f32>,
    /// The candidates of a label renderer, which has no chunks.
    pub labels: Option<Arc<Labels>>,
}

/// All the meshes of one tile.
#[derive(Debug, Default)]
pub struct TileMeshes {
    /// The table of paint, the vertices and the indices, as the GPU reads them.
    pub buffer: Vec<u8>,
    /// The size of the table.
    pub table_bytes: usize,
    /// One for each mesh of the recipe.
    pub meshes: Vec<Mesh>,
    /// How many polygons were too tangled to fill.
    pub dropped_polygons: u32,
}
