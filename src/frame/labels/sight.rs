//! How a view sees points of the ground: where they appear, and whether anything hides them.

use glam::{DMat3, DVec2, DVec3, Vec2, Vec3A, Vec4};

use super::axes::{Axes, to_px};
use crate::frame::atmosphere::Fog;
use crate::frame::terrain::{Relief, Stance};
use crate::geo::{Cell, Projection, Rect, TILE_EXTENT, world_size_px};

/// Labels are placed this far outside the picture, so that they are there before they come in.
const MARGIN_PX: f32 = 100.0;

/// A point of the ground in the picture.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    pub(super) world: DVec3,
    /// Homogeneous logical pixels from the top left. The last is the depth.
    pub(super) place: Vec3A,
    pub(super) px: Vec2,
}

/// The part of a tile that may be in view, as the four sides of the picture cut it.
pub(super) struct Window {
    /// A point lies inside each side for which `x * across + y * down + offset` is not negative.
    across: Vec4,
    down: Vec4,
    offset: Vec4,
}

impl Window {
    /// `false` if all of a box in tile coordinates is out of view.
    #[inline]
    pub(super) fn may_show(&self, Rect { min, max }: Rect) -> bool {
        let across = (self.across * min.x).max(self.across * max.x);
        let down = (self.down * min.y).max(self.down * max.y);
        (across + down + self.offset).cmpge(Vec4::ZERO).all()
    }
}

/// All that changes when the camera moves.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Vantage {
    /// It jumps by 1 from west to east where the world wraps around.
    pub(super) eye: DVec3,
    to_pixels: DMat3,
}

pub(in crate::frame) struct Sight<'a> {
    eye: DVec3,
    to_pixels: DMat3,
    /// What a step east and a step south add to a place, for a step of one pixel at depth 1.
    ground: [Vec3A; 2],
    /// The picture with its margin.
    pub(super) area: Rect,
    pub(super) zoom: f64,
    pub(super) world_px: f64,
    /// `None` for a flat map.
    relief: Option<Relief<'a>>,
}

impl<'a> Sight<'a> {
    pub(in crate::frame) fn new(stance: &Stance, zoom: f64, relief: Option<Relief<'a>>) -> Self {
        let (projection, world_px) = (&stance.projection, world_size_px(zoom));
        let to_pixels = projection.to_pixels();
        Self {
            eye: projection.eye(),
            to_pixels,
            ground: [to_pixels.x_axis, to_pixels.y_axis].map(|axis| (axis / world_px).as_vec3a()),
            area: Rect { min: Vec2::ZERO, max: projection.size_px().as_vec2() }.grown(MARGIN_PX),
            zoom,
            world_px,
            relief,
        }
    }

    #[inline]
    pub(super) fn is_flat(&self) -> bool {
        self.relief.is_none()
    }

    pub(super) fn vantage(&self) -> Vantage {
        Vantage { eye: self.eye, to_pixels: self.to_pixels }
    }

    /// The ground of a flat map around a point, in steps of one pixel at depth 1.
    #[inline]
    pub(super) fn ground_at(&self, seen: &Seen) -> Axes {
        Axes { origin: seen.place, steps: self.ground }
    }

    /// On terrain, that is all of the cell.
    pub(super) fn window(&self, cell: Cell) -> Window {
        let (Rect { min, max }, weight) = (self.area, f32::from(self.is_flat()));
        let sides = |place: Vec3A| {
            let (min, max, px) = (min * place.z, max * place.z, place.truncate());
            Vec4::from((px - min, max - px)) * weight
        };
        let [across, down] = self.ground.map(|axis| sides(axis * self.px_per_unit(cell)));
        let corner = self.to_pixels * (cell.origin().extend(0.0) - self.eye);
        Window { across, down, offset: sides(corner.as_vec3a()) }
    }

    /// The picture without its margin.
    pub(super) fn picture(&self) -> Rect {
        self.area.grown(-MARGIN_PX)
    }

    /// The size of one of a cell's tile coordinates in pixels, at depth 1.
    #[inline]
    pub(super) fn px_per_unit(&self, cell: Cell) -> f32 {
        (cell.tile.size() * self.world_px) as f32 / TILE_EXTENT
    }

    /// `None` behind the camera, and where no ground is drawn.
    #[inline]
    pub(super) fn see(&self, cell: Cell, at: Vec2) -> Option<Seen> {
        self.see_world(cell.origin() + at.as_dvec2() * (cell.tile.size() / f64::from(TILE_EXTENT)))
    }

    #[inline]
    pub(super) fn see_world(&self, at: DVec2) -> Option<Seen> {
        let world = at.extend(self.relief.as_ref().map_or(Some(0.0), |relief| relief.z(at))?);
        let place = (self.to_pixels * (world - self.eye)).as_vec3a();
        (f64::from(place.z) >= Projection::NEAR).then_some(Seen { world, place, px: to_px(place) })
    }

    #[inline]
    pub(super) fn holds(&self, px: Vec2) -> bool {
        self.area.contains(Rect { min: px, max: px })
    }

    /// From 1 in the clear to 0 where the fog hides everything.
    #[inline]
    pub(super) fn visibility(&self, seen: &Seen, fog: Option<Fog>) -> f32 {
        fog.map_or(1.0, |fog| fog.visibility(seen.world.truncate().distance(self.eye.truncate())))
    }

    /// Whether the ground hides what stands `height_px` tall on a point.
    #[inline]
    pub(super) fn is_hidden(&self, seen: &Seen, height_px: f32) -> bool {
        let top = seen.world + DVec3::Z * f64::from(height_px * seen.place.z) / self.world_px;
        self.relief.as_ref().is_some_and(|relief| relief.is_between(top, self.eye))
    }
}
