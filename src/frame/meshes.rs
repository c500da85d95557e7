//! Places one tile on a canvas, and draws the visible chunks of its meshes.

use std::ops::Range;

use glam::{DMat4, DVec2, DVec3, Mat4, Vec2, Vec3, Vec4};

use super::cover::ground_distances;
use super::look::{Look, Painted};
use super::plan::{Op, Style};
use super::program::Role;
use super::tiles::{Ground, Piece};
use crate::geo::{Cell, EQUATOR_M, Projection, Rect, TILE_EXTENT, TileId, world_size_px};
use crate::shaders::Placement;
use crate::stage::{Chunk, Mesh};

/// Antialiasing reaches less far than this from any geometry.
const FRINGE_PX: f32 = 2.0;
/// Fewer indices than this are not worth a draw of their own to spare them the mask.
const LEAST_UNMASKED: usize = 384;
const EXTENT: f64 = TILE_EXTENT as f64;

/// What a canvas is seen through.
#[derive(Clone, Copy)]
pub(super) enum Lens<'a> {
    /// A view's camera.
    Camera(&'a Projection),
    /// Straight down on exactly one cell.
    Drape(TileId),
}

impl Lens<'_> {
    /// From a cell, `extent` units wide, and heights in Web Mercator metres to clip space.
    pub(super) fn to_clip(self, cell: Cell, extent: f64) -> DMat4 {
        match self {
            Self::Camera(projection) => {
                let scale = DVec2::splat(cell.tile.size() / extent).extend(1.0 / EQUATOR_M);
                projection.to_clip(cell.origin().extend(0.0), scale)
            }
            Self::Drape(patch) => {
                let (corner, size) = cell.tile.within(patch);
                DMat4::from_translation((2.0 * corner - 1.0).extend(Projection::NEAR))
                    * DMat4::from_scale(DVec2::splat(2.0 * size / extent).extend(0.0))
            }
        }
    }

    /// Where a cell lies, with widths as they are at a zoom.
    pub(super) fn placement(self, cell: Cell, zoom: f64) -> Placement {
        let size = cell.tile.size();
        let eye = match self {
            Self::Camera(projection) => {
                let eye = projection.eye();
                ((eye.truncate() - cell.origin()) / size * EXTENT).extend(eye.z * EQUATOR_M)
            }
            Self::Drape(_) => DVec3::Z,
        };
        Placement {
            to_clip: self.to_clip(cell, EXTENT).as_mat4().to_cols_array_2d(),
            eye: eye.as_vec3().into(),
            metres_per_unit: (size * EQUATOR_M / EXTENT) as f32,
            units_per_px: (EXTENT / (world_size_px(zoom) * size)) as f32,
            ..Placement::default()
        }
    }
}

/// A tile on a canvas.
pub(super) struct Placed<'a> {
    pub(super) cell: Cell,
    pub(super) piece: Piece<'a>,
    pub(super) mask: u8,
    /// A part of it where no other mask lies, in tile coordinates.
    pub(super) uncontested: Rect,
    pub(super) placement: Placement,
    ground: Option<Ground>,
    /// The lowest and highest ground, and the height of a true metre, in Web Mercator metres.
    ground_range: [f32; 2],
    rise: f32,
    /// The canvas's four sides as planes, positive inside.
    sides: [Vec4; 4],
    /// How far its furthest point is along the ground, in world units.
    furthest: f64,
}

impl<'a> Placed<'a> {
    pub(super) fn new(
        piece: Piece<'a>,
        wrap: i32,
        mask: u8,
        lens: Lens<'_>,
        size_px: [u32; 2],
        zoom: f64,
    ) -> Self {
        let cell = Cell { tile: piece.tile, wrap };
        let furthest = match lens {
            Lens::Camera(projection) => ground_distances(projection, cell)[1],
            Lens::Drape(_) => 0.0,
        };
        let (corner, share) = piece.region.within(piece.tile);
        let region = (corner.extend(share) * EXTENT).as_vec3().into();
        let placement = Placement { region, ..lens.placement(cell, zoom) };
        let widened = 1.0 + 2.0 * FRINGE_PX / Vec2::from(size_px.map(|px| px as f32));
        let sides = sides(&placement, Rect { min: -widened, max: widened });
        Self {
            cell,
            piece,
            mask,
            uncontested: Rect::EMPTY,
            placement,
            ground: None,
            ground_range: [0.0; 2],
            rise: 0.0,
            sides,
            furthest,
        }
    }

    /// Makes room for heights of `rise` Web Mercator metres to the metre, on ground of which
    /// `relief` shows.
    pub(super) fn stand_on(&mut self, ground: Option<Ground>, rise: f32, relief: f32) {
        self.rise = rise;
        if let Some(Ground { tile, heights, .. }) = &ground {
            let ((corner, size), cells) = (self.cell.tile.within(*tile), f64::from(heights.cells));
            self.placement.ground_origin = (corner * cells).as_vec2().into();
            self.placement.cells_per_unit = (size * cells / EXTENT) as f32;
            self.placement.ground_scale = [heights.lowest_m, heights.step_m];
            self.ground_range =
                heights.range_m(corner, size).map(|metres| metres as f32 * rise * relief);
        }
        self.rise *= relief.max(1.0);
        self.ground = ground;
    }

    pub(super) fn is_fogged(&self, painted: &Painted<'_>, look: &Look<'_>) -> bool {
        [painted.fog, look.ground_fog].into_iter().flatten().any(|fog| fog.touches(self.furthest))
    }

    /// The placement of one pass's mesh.
    fn placement_of(&self, painted: &Painted<'_>, mesh: &Mesh) -> Placement {
        let tile = self.cell.tile;
        let pattern_origin = if painted.pass.is_styled {
            [tile.x, tile.y].map(|index| index as f32)
        } else {
            (tile.bounds().min * EQUATOR_M * DVec2::from(painted.pattern_scale))
                .fract()
                .as_vec2()
                .into()
        };
        let mut placement =
            Placement { pattern_origin, baked_half_width: mesh.baked_half_width, ..self.placement };
        let shift = (painted.shift_px * placement.units_per_px).extend(0.0).extend(1.0);
        placement.to_clip[3] = (Mat4::from_cols_array_2d(&placement.to_clip) * shift).into();
        placement
    }

    /// Whether a pass may draw any of it into a box of normalised device coordinates.
    pub(super) fn may_draw_in(&self, painted: &Painted<'_>, window: Rect) -> bool {
        self.piece.mesh(painted.pass).is_some_and(|mesh| {
            let (sides, reach) = (
                sides(&self.placement, window),
                painted.reach_px(mesh) * self.placement.units_per_px,
            );
            mesh.chunks.iter().any(|chunk| self.is_within(&sides, chunk, reach))
        })
    }

    fn is_within(&self, sides: &[Vec4; 4], chunk: &Chunk, reach: f32) -> bool {
        let Rect { min, max } = chunk.bounds.grown(reach);
        let (min, max) = (
            min.extend(self.ground_range[0]),
            max.extend(self.ground_range[1].max(0.0) + chunk.top_m * self.rise),
        );
        let furthest = |normal: Vec3| (normal * min).max(normal * max).element_sum();
        sides.iter().all(|side| furthest(side.truncate()) + side.w >= 0.0)
    }
}

fn sides(placement: &Placement, Rect { min, max }: Rect) -> [Vec4; 4] {
    let [x, y, w] = [0, 1, 3].map(|row| Mat4::from_cols_array_2d(&placement.to_clip).row(row));
    [x - w * min.x, w * max.x - x, y - w * min.y, w * max.y - y]
}

/// Appends the steps of a pass for the canvas of the map, or for one that it has to itself, for each
/// of its source's tiles.
pub(super) fn draw(
    painted: &Painted<'_>,
    is_apart: bool,
    look: &Look<'_>,
    tiles: &[Placed<'_>],
    ops: &mut Vec<Op>,
) {
    for &(role, styles) in
        painted.steps.iter().filter(|(role, _)| (*role == Role::Apart) == is_apart)
    {
        let mut current: Option<Style> = None;
        for placed in tiles {
            let Some(mesh) = placed.piece.mesh(painted.pass) else { continue };
            let reach = painted.reach_px(mesh) * placed.placement.units_per_px;
            let start = ops.len();
            let (is_outline, mut is_leading) = (role.is_edge() && !painted.pass.is_solid(), true);
            let clear =
                placed.uncontested.grown(-reach - FRINGE_PX * placed.placement.units_per_px);
            for chunk in
                mesh.chunks.iter().filter(|chunk| placed.is_within(&placed.sides, chunk, reach))
            {
                let indices = if is_outline { &chunk.edges } else { &chunk.triangles };
                is_leading &= clear.contains(chunk.bounds);
                push_range(ops, start, (chunk.vertices_at, indices), is_leading);
            }
            if ops.len() == start {
                continue;
            }
            let style = styles[usize::from(placed.is_fogged(painted, look))];
            let placement = placed.placement_of(painted, mesh);
            let heights = placed.ground.as_ref().map(|ground| ground.handle);
            let (tile, has_table) = (placed.piece.handle, !mesh.largest.is_empty());
            let tile = Op::Tile { tile, has_table, heights, mask: placed.mask, placement };
            let style = (current.replace(style) != Some(style)).then_some(Op::Style(style));
            ops.splice(start..start, style.into_iter().chain([tile]));
        }
    }
}

/// Appends a draw, or lengthens the last one after `start` if it runs straight on. Ranges that are
/// within their mask must come first, because a short draw takes on `is_within` from the next.
fn push_range(ops: &mut Vec<Op>, start: usize, (at, range): (u32, &Range<u32>), is_within: bool) {
    match ops[start..].last_mut() {
        _ if range.is_empty() => {}
        Some(Op::Mesh { vertices_at, indices, is_within_mask })
            if (*vertices_at, indices.end) == (at, range.start)
                && (*is_within_mask == is_within || indices.len() < LEAST_UNMASKED) =>
        {
            (indices.end, *is_within_mask) = (range.end, is_within)
        }
        _ => ops.push(Op::Mesh {
            vertices_at: at,
            indices: range.clone(),
            is_within_mask: is_within,
        }),
    }
}
