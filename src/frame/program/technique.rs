//! A pipeline, as plain data.

use std::mem::offset_of;

use crate::shaders::{self, Entry};
use crate::stage::{AreaVertex, BuildingVertex, RibbonVertex, StrokeVertex, VertexLayout};

/// The type of a vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// This many `f32`.
    Float(u8),
    /// This many `i16`.
    Short(u8),
    /// Four `i8`.
    Bytes,
    /// This many `i8`, read as numbers from -1 to 1.
    Normalised(u8),
}

/// What a pipeline's vertices are, and what they make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A strip of four that the shader makes up.
    Quad,
    /// The triangles of a terrain grid, which the shader makes up from their indices.
    Grid,
    /// The triangles of a mesh.
    Triangles(VertexLayout),
    /// The lines around an area.
    Edges,
}

impl Input {
    /// The size of a vertex, and the type and offset of each location.
    pub fn attributes(self) -> (usize, &'static [(Attribute, usize)]) {
        use Attribute::{Bytes, Float, Normalised, Short};
        match self {
            Self::Quad | Self::Grid => (0, &[]),
            Self::Triangles(VertexLayout::Area) => (size_of::<AreaVertex>(), &[(Short(2), 0)]),
            Self::Edges => (
                size_of::<AreaVertex>(),
                &[(Short(2), 0), (Normalised(4), offset_of!(AreaVertex, directions))],
            ),
            Self::Triangles(VertexLayout::Stroke) => (
                size_of::<StrokeVertex>(),
                &[(Short(4), 0), (Bytes, offset_of!(StrokeVertex, across))],
            ),
            Self::Triangles(VertexLayout::Ribbon) => (
                size_of::<RibbonVertex>(),
                &[
                    (Float(4), 0),
                    (Short(4), offset_of!(RibbonVertex, extrusion)),
                    (Float(2), offset_of!(RibbonVertex, max_half_width)),
                    (Bytes, offset_of!(RibbonVertex, across)),
                    (Normalised(4), offset_of!(RibbonVertex, normal)),
                ],
            ),
            Self::Triangles(VertexLayout::Building) => (
                size_of::<BuildingVertex>(),
                &[
                    (Short(4), 0),
                    (Short(1), offset_of!(BuildingVertex, height)),
                    (Normalised(2), offset_of!(BuildingVertex, normal)),
                ],
            ),
        }
    }
}

/// How a pipeline treats colour, depth and masks. Depth is reversed: greater is nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Replaces the colour where nothing has depth.
    Backdrop,
    /// Writes the mask, and nothing else.
    Mask,
    /// Blends where the mask matches.
    Masked,
    /// Blends where the mask matches and the depth is the greatest so far.
    MaskedOnce,
    /// Blends everywhere.
    Overlay,
    /// Replaces the colour where it is nearest.
    Solid,
    /// Writes the depth where it is nearest, and nothing else.
    SolidDepth,
    /// Blends where nothing is nearer and the mask differs, and sets the mask.
    SolidOnce,
}

/// Everything that makes one pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Technique {
    /// The vertices.
    pub input: Input,
    /// The tests and the blending.
    pub mode: Mode,
    /// The vertex shader.
    pub vertex: Entry,
    /// The fragment shader.
    pub fragment: Option<Entry>,
}

impl Technique {
    /// Whether none of its shaders is a user's.
    pub fn is_built_in(&self) -> bool {
        self.fragment
            .iter()
            .chain([&self.vertex])
            .all(|entry| matches!(entry.words, std::borrow::Cow::Borrowed(_)))
    }

    pub(super) fn quad(vertex: Entry, fragment: Option<Entry>, mode: Mode) -> Self {
        Self { input: Input::Quad, mode, vertex, fragment }
    }

    /// For settled grids, and for the others.
    pub(super) fn grids(fragment: &Entry, mode: Mode) -> [Self; 2] {
        [shaders::TERRAIN_SETTLED_VERTEX, shaders::TERRAIN_VERTEX].map(|vertex| Self {
            input: Input::Grid,
            mode,
            vertex,
            fragment: Some(fragment.clone()),
        })
    }
}
