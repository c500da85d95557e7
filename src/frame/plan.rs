//! A frame as plain data. Colours are premultiplied and sRGB-encoded.

use std::ops::Range;

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::Handle;

/// Everything that the back end needs to record one frame of one view.
#[derive(Debug)]
pub struct FramePlan {
    /// The size of the target in device pixels.
    pub size_px: [u32; 2],
    /// How each renderer looks in this frame.
    pub paints: Vec<Paint>,
    /// What is drawn.
    pub surface: Surface,
}

/// The map's surface.
#[derive(Debug)]
pub enum Surface {
    /// The flat map, drawn straight into the target.
    Flat(Sheet),
    /// The flat map, drawn into drapes that are laid over the terrain.
    Terrain {
        /// The width and height of a drape.
        drape_px: u32,
        /// The drapes that are out of date, by number, each with its new content.
        redraws: Vec<(usize, Sheet)>,
        /// The terrain, nearest first.
        patches: Vec<Patch>,
    },
}

/// What a renderer keeps in a buffer rather than in its vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    /// The colour.
    pub color: [f32; 4],
    /// Half a stroke's width in logical pixels.
    pub half_width_px: f32,
}

/// One drawing of the flat map, into the target or a drape.
#[derive(Debug, Default)]
pub struct Sheet {
    /// The colour of the ground.
    pub background: [f32; 4],
    /// The lines that bound the ground, if it does not fill the sheet. Each gives the distance
    /// in pixels from a point in normalised device coordinates.
    pub ground_edges: Option<[Vec3; 2]>,
    /// Where tiles lie.
    pub placements: Vec<Placement>,
    /// What to do, in order.
    pub ops: Vec<Op>,
}

/// Where a tile lies on a sheet.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// From tile coordinates to clip x, y and w.
    pub to_clip: Mat3,
    /// The size of a logical pixel in tile coordinates, for the widths of strokes.
    pub units_per_px: f32,
}

/// A step in drawing a sheet. Each pixel carries a mask number, at first 0, which lets only one
/// tile of a source draw there.
#[derive(Debug)]
pub enum Op {
    /// Sets every pixel's mask back to 0.
    ClearMasks,
    /// Sets the mask of the pixels in a region.
    Mask {
        /// The new number.
        mask: u8,
        /// From the region's unit square to clip x, y and w.
        to_clip: Mat3,
    },
    /// Draws part of a mesh.
    Draw(Draw),
}

/// What a draw's indices make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// The triangles of areas.
    Area,
    /// The lines that smooth their edges.
    AreaEdge,
    /// The triangles of strokes.
    Stroke,
}

/// One indexed draw from a tile's buffer.
#[derive(Clone, Debug)]
pub struct Draw {
    /// What the indices make.
    pub primitive: Primitive,
    /// An index into [`FramePlan::paints`].
    pub paint: usize,
    /// An index into [`Sheet::placements`].
    pub placement: usize,
    /// Only pixels with this mask are drawn.
    pub mask: u8,
    /// The tile.
    pub tile: Handle,
    /// Where in its buffer the vertex of index 0 lies.
    pub vertices_at: u32,
    /// The indices, counted in `u16` from the start of its buffer.
    pub indices: Range<u32>,
}

/// A skirted grid with a drape on it.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// From the patch's unit square and a height in metres to clip space.
    pub to_clip: Mat4,
    /// The number of cells a side, a power of two.
    pub cells: u32,
    /// The number of its drape.
    pub drape: usize,
    /// The elevation tile, or `None` for a patch at sea level.
    pub heights: Option<Handle>,
    /// The patch's north-west corner, in that tile's cells.
    pub origin: Vec2,
    /// The patch's width, in that tile's cells.
    pub span: f32,
    /// The height of sample value 0.
    pub lowest_m: f32,
    /// The height of one step of a sample.
    pub step_m: f32,
    /// How far the skirt hangs below the edge.
    pub skirt_m: f32,
}
