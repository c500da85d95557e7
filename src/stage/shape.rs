//! What decides the triangles of a mesh, and the type of its vertices.

use super::LabelShape;
use crate::geo::{Camera, Rect, TILE_EXTENT, world_size_px};
use crate::scene::{
    Building, Cap, Conventions, Height, Join, Property, Reads, Renderer, Shape, Stroke, Width,
};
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
    /// [`AreaVertex`](super::AreaVertex), and then a `u32` that names its row in the tile's table.
    StyledArea,
    /// [`MeasuredVertex`](super::MeasuredVertex), and its row.
    StyledStroke,
    /// [`BuildingVertex`](super::BuildingVertex), and its row. Heights only tell roofs from feet.
    StyledBuilding,
    /// [`CircleVertex`](super::CircleVertex), and its row.
    Circle,
    /// The vertices of labels, which are made in each frame.
    Label,
}

impl VertexLayout {
    /// Whether each vertex ends with its row.
    pub fn has_rows(self) -> bool {
        matches!(self, Self::StyledArea | Self::StyledStroke | Self::StyledBuilding | Self::Circle)
    }
}

/// How the stretches of a stroke meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Corners {
    /// They overlap on the inside, which is right at any width.
    Overlapping,
    /// They draw back, and a texture fans around the corner.
    Fanned,
    /// Mitred ones share both vertices, as MapLibre's do, and the others overlap.
    Mitred,
    /// The same, but all except sharp ones share the inner vertex, so that nothing blends twice.
    Shared,
}

/// What decides the triangles of a stroke.
#[derive(Clone, Debug, PartialEq)]
pub struct StrokeShape {
    pub(super) cap: Property<Cap>,
    pub(super) join: Property<Join>,
    pub(super) miter_limit: Property<f32>,
    pub(super) round_limit: Property<f32>,
    pub(super) corners: Corners,
    outlines: bool,
    /// The width, if it is static.
    pub(super) baked: Option<Width>,
    /// Whether the shader needs to know where along the line it is, or which way the line faces.
    pub(super) is_patterned: bool,
    /// Whether this is the mesh of the 3D lines, rather than of all the others.
    pub(super) is_raised: bool,
    pub(super) layout: VertexLayout,
}

impl StrokeShape {
    /// The longest miter that a vertex can hold.
    pub(super) const LONGEST_MITER: f32 = 7.9;

    fn new(renderer: &Renderer, stroke: &Stroke, is_raised: bool, has_table: bool) -> Self {
        let (material, is_styled) = (&renderer.material, renderer.is_styled());
        let has_fans = material.texture.is_some() || material.shader.is_some();
        let is_patterned = has_fans
            || material.glints()
            || is_raised
            || stroke.is_dashed()
            || stroke.gradient.is_some()
            || material.pattern.is_some();
        let shows_overlaps = is_patterned || material.is_translucent() || !stroke.is_plain();
        Self {
            cap: stroke.cap.clone(),
            join: stroke.join.clone(),
            miter_limit: stroke.miter_limit.clone(),
            round_limit: stroke.round_limit.clone(),
            corners: match is_styled {
                true if shows_overlaps => Corners::Shared,
                true => Corners::Mitred,
                false if has_fans => Corners::Fanned,
                false => Corners::Overlapping,
            },
            outlines: stroke.outlines,
            baked: (!stroke.dynamic_width).then(|| stroke.width.clone()),
            is_patterned,
            is_raised,
            layout: match is_styled {
                true if is_patterned || has_table => VertexLayout::StyledStroke,
                false if is_patterned || !stroke.dynamic_width => VertexLayout::Ribbon,
                _ => VertexLayout::Stroke,
            },
        }
    }

    /// How far the ends and corners reach from their points, in half widths.
    pub fn reach(&self) -> f32 {
        let limit = match self.join.constant() {
            Some(Join::Bevel) => Some(&1.0),
            Some(Join::Round) => self.round_limit.constant(),
            Some(Join::Miter) => self.miter_limit.constant(),
            None => None,
        };
        let least = if self.corners == Corners::Shared { 2.0 } else { std::f32::consts::SQRT_2 };
        limit.map_or(Self::LONGEST_MITER, |limit| limit.clamp(least, Self::LONGEST_MITER))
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
    Area {
        /// Whether its vertices have rows.
        is_styled: bool,
        /// Whose rules say what is filled and outlined.
        conventions: Conventions,
    },
    /// Lines.
    Stroke(StrokeShape),
    /// Extruded polygons, with the heights of their base and their roof.
    Building([Height; 2]),
    /// A square around each point.
    Circle,
    /// No triangles, but the candidates for labels.
    Label(Box<LabelShape>),
}

impl MeshShape {
    /// `None` for a renderer that has no mesh. `has_table` is whether its paint is by feature.
    pub(super) fn of(renderer: &Renderer, is_raised: bool, has_table: bool) -> Option<Self> {
        Some(match &renderer.shape {
            Shape::Area(_) => {
                Self::Area { is_styled: renderer.is_styled(), conventions: renderer.conventions }
            }
            Shape::Stroke(stroke) => {
                Self::Stroke(StrokeShape::new(renderer, stroke, is_raised, has_table))
            }
            Shape::Building(Building { base, height, .. }) => {
                Self::Building([base.clone(), height.clone()])
            }
            Shape::Circle(_) => Self::Circle,
            Shape::Label(label) => Self::Label(LabelShape::new(renderer, label).into()),
            Shape::Raster(_) | Shape::Hillshade(_) | Shape::Background => return None,
        })
    }

    /// The type of its vertices.
    pub fn layout(&self) -> VertexLayout {
        match self {
            Self::Area { is_styled: false, .. } => VertexLayout::Area,
            Self::Area { is_styled: true, .. } => VertexLayout::StyledArea,
            Self::Stroke(stroke) => stroke.layout,
            Self::Building([_, Height::Keys(..)]) => VertexLayout::Building,
            Self::Building([_, Height::Expression(_)]) => VertexLayout::StyledBuilding,
            Self::Circle => VertexLayout::Circle,
            Self::Label(_) => VertexLayout::Label,
        }
    }

    /// Whether it stands up from the map, rather than being part of the flat sheet.
    pub fn is_solid(&self) -> bool {
        matches!(
            self,
            Self::Building(_)
                | Self::Circle
                | Self::Label(_)
                | Self::Stroke(StrokeShape { is_raised: true, .. })
        )
    }

    /// The box in which an area's edges are smoothed. An edge on the tile's border may be a cut,
    /// but MapLibre draws it all the same, and trusts the tile to have a buffer.
    pub(super) fn outlined(&self) -> Rect {
        let is_trusting = matches!(self, Self::Area { conventions: Conventions::MapLibre, .. });
        Rect::TILE.grown(if is_trusting { TILE_EXTENT / 512.0 } else { 0.0 })
    }

    /// What it reads of each feature.
    pub(super) fn reads(&self) -> Reads {
        let mut reads = Reads::default();
        match self {
            Self::Stroke(StrokeShape { cap, join, miter_limit, round_limit, .. }) => {
                let all = [cap.reads(), join.reads(), miter_limit.reads(), round_limit.reads()];
                all.into_iter().for_each(|one| reads.add(one));
            }
            Self::Building(heights) => heights.iter().for_each(|height| match height {
                Height::Keys(keys, _) => reads.keys.extend(keys.iter().cloned()),
                Height::Expression(property) => reads.add(property.reads()),
            }),
            Self::Label(label) => reads = label.reads(),
            Self::Area { .. } | Self::Circle => {}
        }
        reads
    }

    /// Whether it can be made of such a feature.
    pub(super) fn takes(&self, kind: GeometryKind, is_raised: bool) -> bool {
        match (self, kind) {
            (Self::Stroke(stroke), GeometryKind::Lines) => stroke.is_raised == is_raised,
            (Self::Stroke(stroke), GeometryKind::Rings) => stroke.outlines && !stroke.is_raised,
            (Self::Area { conventions, .. }, GeometryKind::Lines) => {
                *conventions == Conventions::MapLibre
            }
            (Self::Circle, _) => true,
            (Self::Label(label), kind) => label.takes(kind),
            (_, kind) => kind == GeometryKind::Rings,
        }
    }
}
