//! The camera's arithmetic: from world coordinates to Vulkan's clip space.
//!
//! Clip `w` is the depth along the line of sight, in units of the distance to the map's centre.
//! Clip `z` is the constant [`Projection::NEAR`], which gives reversed depth with no far plane.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};

use super::{Camera, Viewport, world_size_px};

/// The focal length in viewport heights, for a vertical field of view of 36.87 degrees.
const FOCAL_LENGTH: f64 = 1.5;

/// A camera and a viewport, worked out.
#[derive(Clone, Debug)]
pub struct Projection {
    eye: DVec3,
    /// From offsets relative to the eye to clip x, y and w.
    lens: DMat3,
    size_px: DVec2,
    distance: f64,
}

impl Projection {
    /// The depth of the near plane.
    pub const NEAR: f64 = 0.02;

    /// Looks at the camera's centre, on the prime copy of the world and `center_z` above the sea.
    pub fn new(camera: &Camera, viewport: &Viewport, center_z: f64) -> Self {
        Self::lifted(camera, viewport, center_z, 0.0)
    }

    /// The same with the eye raised by `lift`, which lessens the pitch.
    pub fn lifted(camera: &Camera, viewport: &Viewport, center_z: f64, lift: f64) -> Self {
        let size_px = DVec2::new(viewport.width.into(), viewport.height.into());
        let focal_px = FOCAL_LENGTH * size_px.y;
        let level =
            DVec2::from_angle(camera.pitch.to_radians()) * focal_px / world_size_px(camera.zoom);
        let (DVec2 { x: cos_pitch, y: sin_pitch }, distance) =
            (level + DVec2::X * lift).normalize_and_length();

        let (sin_bearing, cos_bearing) = camera.bearing.to_radians().sin_cos();

        let right = DVec3::new(cos_bearing, sin_bearing, 0.0);
        let ahead = DVec3::new(sin_bearing, -cos_bearing, 0.0);
        let sight = ahead * sin_pitch - DVec3::Z * cos_pitch;
        let down = -ahead * cos_pitch - DVec3::Z * sin_pitch;

        let spread = 2.0 * focal_px / size_px / distance;
        let (x, y, w) = (right * spread.x, down * spread.y, sight / distance);
        let center = camera.center.to_world();
        Self {
            eye: DVec3::new(center.x.rem_euclid(1.0), center.y, center_z) - sight * distance,
            lens: DMat3::from_cols(x, y, w).transpose(),
            size_px,
            distance,
        }
    }

    /// Slides the picture until the centre is at `focus`, in shares of its size from the top left.
    /// The eye and the line of sight stay, as with a shift lens.
    pub fn off_centre(self, focus: DVec2) -> Self {
        Self { lens: DMat3::from_translation(2.0 * focus - 1.0) * self.lens, ..self }
    }

    /// The camera's position.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The size of the view in logical pixels.
    pub fn size_px(&self) -> DVec2 {
        self.size_px
    }

    /// The distance from the eye to the map's centre.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// From normalised device coordinates to the way from the eye to what lies there at depth 1.
    pub fn to_ray(&self) -> DMat3 {
        self.lens.inverse()
    }

    /// That way for a point in logical pixels from the top left.
    pub fn ray(&self, px: DVec2) -> DVec3 {
        self.to_ray() * (px / self.size_px * 2.0 - 1.0).extend(1.0)
    }

    /// From offsets relative to the eye to homogeneous logical pixels from the top left, whose last
    /// is the depth.
    pub fn to_pixels(&self) -> DMat3 {
        DMat3::from_scale(self.size_px / 2.0) * DMat3::from_translation(DVec2::ONE) * self.lens
    }

    /// Where a point appears, in logical pixels from the top left, unless it is behind the camera.
    pub fn project(&self, world: DVec3) -> Option<DVec2> {
        let clip = self.lens * (world - self.eye);
        (clip.z >= Self::NEAR).then(|| (clip.xy() / clip.z + 1.0) * 0.5 * self.size_px)
    }

    /// The smallest depth in a box, or `None` if the box is wholly outside the frustum.
    pub fn depth_if_visible(&self, min: DVec3, max: DVec3) -> Option<f64> {
        let (middle, half) = ((min + max) * 0.5 - self.eye, (max - min) * 0.5);
        let reach = |axis: DVec3| axis.abs().dot(half);
        let [x, y, sight] = [0, 1, 2].map(|row| self.lens.row(row));
        // Inward normals of the frustum's four sides, which all pass through the eye.
        let sides = [sight + x, sight - x, sight + y, sight - y];
        let visible = sides.iter().all(|&side| side.dot(middle) + reach(side) > 0.0)
            && sight.dot(middle) + reach(sight) > Self::NEAR;
        visible.then(|| (sight.dot(middle) - reach(sight)).max(Self::NEAR))
    }

    /// To clip space from coordinates that start at `origin` and are in units of `scale`.
    pub fn to_clip(&self, origin: DVec3, scale: DVec3) -> DMat4 {
        let column = |offset: DVec3, z: f64| {
            let clip = self.lens * offset;
            DVec4::new(clip.x, clip.y, z, clip.z)
        };
        let [x, y, z] = DVec3::AXES.map(|axis| column(axis * scale, 0.0));
        DMat4::from_cols(x, y, z, column(origin - self.eye, Self::NEAR))
    }

    /// The northern and southern edges of a flat world at `ground_z`, as lines in normalised device
    /// coordinates. The ground is where both are positive, which also leaves out the sky.
    pub fn ground_edges(&self, ground_z: f64) -> [DVec3; 2] {
        let to_ray = self.to_ray();
        let (south, down) = (to_ray.row(1), -to_ray.row(2));
        let north_edge = down * self.eye.y + south * (self.eye.z - ground_z);
        [north_edge, down - north_edge]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::LonLat;

    const VIEWPORT: Viewport = Viewport::new(800, 600);

    fn looking(zoom: f64, pitch: f64, bearing: f64) -> Projection {
        let camera = Camera { center: LonLat::new(0.0, 0.0), zoom, pitch, bearing };
        Projection::new(&camera, &VIEWPORT, 0.0)
    }

    fn assert_lands(projection: &Projection, world: [f64; 3], px: [f64; 2]) {
        let landed = projection.project(world.into()).unwrap();
        assert!(landed.distance(px.into()) < 1e-6, "{landed}");
    }

    #[test]
    fn the_world_is_512_px_wide_at_zoom_0() {
        assert_lands(&looking(0.0, 0.0, 0.0), [1.0, 0.0, 0.0], [656.0, 44.0]);
    }

    #[test]
    fn a_bearing_of_90_puts_east_at_the_top() {
        assert_lands(&looking(0.0, 0.0, 90.0), [0.75, 0.5, 0.0], [400.0, 172.0]);
    }

    #[test]
    fn pitch_foreshortens_the_ground() {
        // 128 px ahead at a pitch of 60 degrees, seen from 900 px away.
        let up = 900.0 * 128.0 * 0.5 / (900.0 + 128.0 * 0.75f64.sqrt());
        assert_lands(&looking(0.0, 60.0, 0.0), [0.5, 0.25, 0.0], [400.0, 300.0 - up]);
    }

    #[test]
    fn the_ground_ends_at_the_horizon() {
        let horizon = -3.0 * 10f64.to_radians().tan();
        let edges = looking(15.0, 80.0, 0.0).ground_edges(0.0);
        let is_ground = |y| edges.iter().all(|edge| edge.dot(DVec3::new(0.0, y, 1.0)) > 0.0);
        assert!(is_ground(horizon + 0.01) && !is_ground(horizon - 0.01));
    }
}
