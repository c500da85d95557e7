//! A pipeline, as plain data.

use std::mem::offset_of;

use crate::frame::LabelVertex;
use crate::shaders::{self, Entry};
use crate::stage::{
    AreaVertex, BuildingVertex, CircleVertex, MeasuredVertex, RibbonVertex, StrokeVertex,
    VertexLayout,
};

/// The type of a vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// This many `f32`.
    Float(u8),
    /// This many `i16`.
    Short(u8),
    /// One `u32`.
    Row,
    /// Four `i8`.
    Bytes,
    /// This many `i8`, read as numbers from -1 to 1.
    Normalised(u8),
    /// Four unsigned numbers of this many bytes each, read as numbers from 0 to 1.
    Shares(u8),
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
    Edges(VertexLayout),
    /// The same, on both sides of each edge.
    Outlines(VertexLayout),
}

impl Input {
    /// The size of a vertex, and the type and offset of each location.
    pub fn attributes(self) -> (usize, Vec<(Attribute, usize)>) {
        use Attribute::{Bytes, Float, Normalised, Row, Shares, Short};
        let (Self::Triangles(layout) | Self::Edges(layout) | Self::Outlines(layout)) = self else {
            return (0, Vec::new());
        };
        let side = [(Short(4), 0), (Bytes, offset_of!(StrokeVertex, across))];
        let (size, mut attributes) = match layout {
            VertexLayout::Area | VertexLayout::StyledArea => {
                let directions = (Normalised(4), offset_of!(AreaVertex, directions));
                let directions = (self != Self::Triangles(layout)).then_some(directions);
                (size_of::<AreaVertex>(), [(Short(2), 0)].into_iter().chain(directions).collect())
            }
            VertexLayout::Stroke => (size_of::<StrokeVertex>(), side.into()),
            VertexLayout::StyledStroke => (
                size_of::<MeasuredVertex>(),
                vec![side[0], side[1], (Float(3), offset_of!(MeasuredVertex, distance))],
            ),
            VertexLayout::Ribbon => (
                size_of::<RibbonVertex>(),
                vec![
                    (Float(4), 0),
                    (Short(4), offset_of!(RibbonVertex, extrusion)),
                    (Float(2), offset_of!(RibbonVertex, max_half_width)),
                    (Bytes, offset_of!(RibbonVertex, across)),
                    (Normalised(4), offset_of!(RibbonVertex, normal)),
                ],
            ),
            VertexLayout::Building | VertexLayout::StyledBuilding => (
                size_of::<BuildingVertex>(),
                vec![
                    (Short(4), 0),
                    (Short(1), offset_of!(BuildingVertex, height)),
                    (Normalised(2), offset_of!(BuildingVertex, normal)),
                ],
            ),
            VertexLayout::Label => (
                size_of::<LabelVertex>(),
                vec![
                    (Float(3), 0),
                    (Short(2), offset_of!(LabelVertex, texel)),
                    (Shares(1), offset_of!(LabelVertex, color)),
                    (Shares(1), offset_of!(LabelVertex, halo_color)),
                    (Shares(2), offset_of!(LabelVertex, edges)),
                ],
            ),
            VertexLayout::Circle => (size_of::<CircleVertex>(), vec![(Short(4), 0)]),
        };
        if !layout.has_rows() {
            return (size, attributes);
        }
        attributes.push((Row, size));
        (size + size_of::<u32>(), attributes)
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
    /// Replaces the colour where the mask matches.
    MaskedOpaque,
    /// Blends where the mask matches and the depth is the greatest so far.
    MaskedOnce,
    /// Blends everywhere.
    Overlay,
    /// Blends where nothing is nearer.
    Seen,
    /// Replaces the colour where it is nearest.
    Solid,
    /// Blends everywhere, and writes the depth.
    Laid,
    /// Writes the depth where it is nearest, and nothing else.
    SolidDepth,
    /// Blends where nothing is nearer and the mask differs, and sets the mask.
    SolidOnce,
    /// Sets [`RIDGE_MASK`](crate::frame::RIDGE_MASK) where something is nearer, and nothing else.
    MarkHidden,
    /// Blends where something is nearer and that bit is not set.
    Hidden,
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
    /// What is on, of `parts/switches.wgsl`.
    pub switches: u32,
}

impl Technique {
    /// Whether none of its shaders is a user's.
    pub fn is_built_in(&self) -> bool {
        self.fragment
            .iter()
            .chain([&self.vertex])
            .all(|entry| matches!(entry.words, std::borrow::Cow::Borrowed(_)))
    }

    /// Mixes two finished pictures into the host's image.
    pub fn composition() -> Self {
        Self::quad(shaders::COMPOSE_VERTEX, Some(shaders::COMPOSE_FRAGMENT), Mode::Backdrop)
    }

    pub(super) fn quad(vertex: Entry, fragment: Option<Entry>, mode: Mode) -> Self {
        Self { input: Input::Quad, mode, vertex, fragment, switches: 0 }
    }

    pub(super) fn labels(vertex: Entry, fragment: Entry) -> Self {
        let input = Input::Triangles(VertexLayout::Label);
        Self { input, ..Self::quad(vertex, Some(fragment), Mode::Overlay) }
    }

    /// For settled grids, and for the others.
    pub(super) fn grids(fragment: &Entry, mode: Mode) -> [Self; 2] {
        [shaders::TERRAIN_SETTLED_VERTEX, shaders::TERRAIN_VERTEX].map(|vertex| Self {
            input: Input::Grid,
            mode,
            vertex,
            fragment: Some(fragment.clone()),
            switches: 0,
        })
    }
}
