//! A frame as plain data.

use std::ops::Range;

use super::{GlyphUpload, Handle, ImageUpload, LabelVertex};
use crate::shaders::{Backdrop, Grid, Placement, Puck};

/// The size of each block of uniforms, which is also a multiple of any device's alignment.
pub const UNIFORM_BYTES: usize = 512;

/// The bit of a pixel's mask that says that a ridge hides the route there. Solids leave it alone.
pub const RIDGE_MASK: u8 = 0x80;

/// Everything that the back end needs to record one frame of one view.
#[derive(Debug)]
pub struct FramePlan {
    /// The width and height of a drape.
    pub drape_px: u32,
    /// How many drapes the view has.
    pub drape_count: usize,
    /// The uniforms of all styles.
    pub blocks: Blocks,
    /// The quads of all labels and markers.
    pub labels: Vec<LabelVertex>,
    /// The glyphs that they need and that the atlas does not have yet.
    pub new_glyphs: Vec<GlyphUpload>,
    /// The same for the images of markers.
    pub new_images: Vec<ImageUpload>,
    /// The drapes that are out of date, by number, each with its new content.
    pub drapes: Vec<(usize, Canvas)>,
    /// Solids that are drawn in an image of their own, before the target.
    pub apart: Option<Canvas>,
    /// The content of the target.
    pub target: Canvas,
}

/// Blocks of uniforms, one after the other.
#[derive(Debug, Default)]
pub struct Blocks(pub Vec<u8>);

impl Blocks {
    /// Adds a block, and returns where it starts.
    pub(super) fn push(&mut self, bytes: &[u8]) -> u32 {
        let start = self.0.len();
        self.0.extend_from_slice(bytes);
        self.0.resize(start + UNIFORM_BYTES, 0);
        start as u32
    }
}

/// What is drawn into one image. Each pixel also carries a depth and a mask number, at first 0.
#[derive(Debug, Default)]
pub struct Canvas {
    /// The colour that it starts with, premultiplied.
    pub clear: [f32; 4],
    /// What to do, in order.
    pub ops: Vec<Op>,
}

/// How the draws that follow look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Style {
    /// An index into [`Program::techniques`](super::Program::techniques).
    pub technique: usize,
    /// An index into [`Program::textures`](super::Program::textures); white if `None`.
    pub texture: Option<usize>,
    /// Where the view's, the paint's and the user's blocks start.
    pub blocks: [u32; 3],
}

/// A step in drawing a canvas.
#[derive(Debug)]
pub enum Op {
    /// Sets every pixel's mask back to 0.
    Reset {
        /// Whether its depth too.
        depth: bool,
    },
    /// Sets the style.
    Style(Style),
    /// Draws the sky and the background.
    Backdrop(Backdrop),
    /// Sets the mask of the pixels in a region.
    Mask(u8, Placement),
    /// Draws a region of a tile's image or, with none, the whole canvas.
    Quad(Option<Handle>, Placement),
    /// Chooses the tile that meshes are drawn from.
    Tile {
        /// Its buffer.
        tile: Handle,
        /// Whether the meshes read its table of paint.
        has_table: bool,
        /// The elevation tile that it stands on.
        heights: Option<Handle>,
        /// The mask number that its draws test for.
        mask: u8,
        /// Where it lies.
        placement: Placement,
    },
    /// Draws part of a mesh.
    Mesh {
        /// Where in the tile's buffer the vertex of index 0 lies.
        vertices_at: u32,
        /// The indices, counted in `u16` from the start of that buffer.
        indices: Range<u32>,
        /// Whether they lie wholly where the mask is their tile's, so that it need not be tested.
        is_within_mask: bool,
    },
    /// Draws some of the quads of labels.
    Labels {
        /// Which.
        quads: Range<u32>,
        /// Whether their image is the glyph atlas, rather than the style's texture.
        are_glyphs: bool,
        /// Whether any of them has a halo.
        has_halos: bool,
    },
    /// Draws the quads of markers, from the style's texture and both atlases.
    Markers(Range<u32>),
    /// Draws a skirted grid.
    Grid {
        /// Where it lies, and its size.
        grid: Grid,
        /// The number of its drape; clear if `None`.
        drape: Option<usize>,
        /// The elevation tile that it takes its shape from, and the one that it morphs from.
        heights: [Option<Handle>; 2],
    },
    /// Draws some cells of a route's tile, each as a skirted grid.
    Route {
        /// Its table.
        tile: Handle,
        /// The rows of the cells.
        cells: Range<u32>,
        /// The ground that they lie on.
        grid: Grid,
        /// As for that ground.
        heights: [Option<Handle>; 2],
    },
    /// Draws the image of [`FramePlan::apart`].
    Lay,
    /// Draws the puck.
    Puck(Puck),
}
