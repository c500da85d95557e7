//! How a view sees points of the ground: where they appear, and whether anything hides them.

use glam::{DMat3, DVec2, DVec3, Mat3, Vec2, Vec3};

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
    pub(super) place: Vec3,
}

impl Seen {
    pub(super) fn px(&self) -> Vec2 {
        self.place.truncate() / self.place.z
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
    pub(super) ground: [Vec3; 2],
    /// The picture with its margin.
    pub(super) area: Rect,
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
            ground: [to_pixels.x_axis, to_pixels.y_axis].map(|axis| (axis / world_px).as_vec3()),
            area: Rect { min: Vec2::ZERO, max: projection.size_px().as_vec2() }.grown(MARGIN_PX),
            world_px,
            relief,
        }
    }

    pub(super) fn is_flat(&self) -> bool {
        self.relief.is_none()
    }

    pub(super) fn vantage(&self) -> Vantage {
        Vantage { eye: self.eye, to_pixels: self.to_pixels }
    }

    /// From a cell's tile coordinates to places, on a flat map.
    pub(super) fn plane(&self, cell: Cell) -> Mat3 {
        let [east, south] = self.ground.map(|axis| axis * self.px_per_unit(cell));
        Mat3::from_cols(
            east,
            south,
            (self.to_pixels * (cell.origin().extend(0.0) - self.eye)).as_vec3(),
        )
    }

    /// The size of one of a cell's tile coordinates in pixels, at depth 1.
    pub(super) fn px_per_unit(&self, cell: Cell) -> f32 {
        (cell.tile.size() * self.world_px) as f32 / TILE_EXTENT
    }

    /// `None` behind the camera, and where no ground is drawn.
    pub(super) fn see(&self, cell: Cell, at: Vec2) -> Option<Seen> {
        self.see_world(cell.origin() + at.as_dvec2() * (cell.tile.size() / f64::from(TILE_EXTENT)))
    }

    pub(super) fn see_world(&self, at: DVec2) -> Option<Seen> {
        let world = at.extend(self.relief.as_ref().map_or(Some(0.0), |relief| relief.z(at))?);
        let place = (self.to_pixels * (world - self.eye)).as_vec3();
        (f64::from(place.z) >= Projection::NEAR).then_some(Seen { world, place })
    }

    pub(super) fn holds(&self, px: Vec2) -> bool {
        self.area.contains(Rect { min: px, max: px })
    }

    /// From 1 in the clear to 0 where the fog hides everything.
    pub(super) fn visibility(&self, seen: &Seen, fog: Option<Fog>) -> f32 {
        fog.map_or(1.0, |fog| fog.visibility(seen.world.truncate().distance(self.eye.truncate())))
    }

    /// Whether the ground hides what stands `height_px` tall on a point.
    pub(super) fn is_hidden(&self, seen: &Seen, height_px: f32) -> bool {
        let top = seen.world + DVec3::Z * f64::from(height_px * seen.place.z) / self.world_px;
        self.relief.as_ref().is_some_and(|relief| relief.is_between(top, self.eye))
    }
}
