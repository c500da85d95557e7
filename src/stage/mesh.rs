//! What the tessellate stage makes: one buffer a tile, and a table of what lies where in it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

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

/// A point on the side of a stroke, whose width is applied in the shader.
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
    /// Keeps the vertex aligned.
    pub unused: i8,
}

impl StrokeVertex {
    /// The length of an extrusion of half a width.
    pub const UNIT: f32 = 4096.0;
}

/// A piece of a mesh that is compact on the ground, so that it can be culled by its box.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// The box around its vertices, before strokes are widened.
    pub bounds: Rect,
    /// Where in the buffer the vertex of index 0 lies.
    pub vertices_at: u32,
    /// Its triangle list, counted in `u16` from the start of the buffer.
    pub triangles: Range<u32>,
    /// Its line list, likewise. Strokes have none.
    pub edges: Range<u32>,
}

/// All the meshes of one tile.
#[derive(Debug, Default)]
pub struct TileMeshes {
    /// Indices and vertices, as the GPU reads them.
    pub buffer: Vec<u8>,
    /// For each mesh of the recipe, its chunks. Neighbours in the list are neighbours in the
    /// buffer, so a run of visible chunks is one draw.
    pub meshes: Vec<Vec<Chunk>>,
}
