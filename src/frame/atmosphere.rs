//! The fog, the sky and the light of one frame.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::cover::MOUNTAINS_M;
use crate::geo::{Camera, EQUATOR_M, Projection, world_per_metre};
use crate::scene::{Length, Renderer, Scene};
use crate::shaders::{Backdrop, View};

/// Under a sky with no draw distance, the map ends this many times as far away as its centre.
const DEFAULT_DISTANCE: f64 = 16.0;

/// The range of sines of the elevation that the sky's gradients span at a spread of 1.
const GRADIENT_SINES: f32 = 1.0 / 3.0;

/// Where things start to fade and where they are gone, in Web Mercator metres along the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fog {
    pub(super) start_m: f64,
    pub(super) end_m: f64,
}

impl Fog {
    /// As the shaders take it. Zeros stand for no fog.
    pub(super) fn uniform(fog: Option<Self>) -> [f32; 2] {
        fog.map_or([0.0; 2], |Self { start_m, end_m }| {
            [start_m as f32, (1.0 / (end_m - start_m).max(end_m * 1e-5)) as f32]
        })
    }

    /// The draw distance in world units.
    pub(super) fn reach(self) -> f64 {
        self.end_m / EQUATOR_M
    }

    /// The twin of `visibility` in `view.wgsl`, for a distance in world units.
    pub(super) fn visibility(self, distance: f64) -> f32 {
        let [start_m, per_metre] = Self::uniform(Some(self));
        let t = (((distance * EQUATOR_M) as f32 - start_m) * per_metre).clamp(0.0, 1.0);
        1.0 - t * t * (3.0 - 2.0 * t)
    }

    /// Whether it touches anything this far away in world units.
    pub(super) fn touches(self, distance: f64) -> bool {
        distance * EQUATOR_M > self.start_m
    }
}

pub(super) struct Atmosphere<'a> {
    scene: &'a Scene,
    camera: Camera,
    pixel_ratio: f64,
    /// The draw distance of a scene that has a sky and states none.
    default_m: Option<f64>,
    pub(super) map: Option<Fog>,
    pub(super) ground: Option<Fog>,
}

impl<'a> Atmosphere<'a> {
    /// `relief` is how much of the terrain's true heights shows.
    pub(super) fn new(
        scene: &'a Scene,
        camera: Camera,
        pixel_ratio: f64,
        projection: &Projection,
        relief: f64,
    ) -> Self {
        let mountains = MOUNTAINS_M * world_per_metre(camera.center.lat) * relief.min(1.0);
        let default_m = scene
            .sky
            .as_ref()
            .map(|_| (DEFAULT_DISTANCE * projection.distance()).max(mountains) * EQUATOR_M);
        let mut atmosphere =
            Self { scene, camera, pixel_ratio, default_m, map: None, ground: None };
        atmosphere.map = atmosphere.fog(None, None);
        atmosphere.ground =
            atmosphere.fog(scene.sky.as_ref().and_then(|sky| sky.horizon_distance), None);
        atmosphere
    }

    fn fog(&self, draw_distance: Option<Length>, fog_depth: Option<Length>) -> Option<Fog> {
        let metres = |length: Length| length.metres_at(self.camera.zoom);
        let stated_m = draw_distance.or(self.scene.draw_distance).map(metres);
        let end_m = stated_m.or(self.default_m)?;
        // A distance that is only a default gets a long haze, and a stated one stays clear longer.
        let sky = self.scene.sky.as_ref().filter(|_| stated_m.is_none());
        let share = sky.map_or(0.25, |sky| {
            1.0 - f64::from(sky.fog_start.at(self.camera.zoom)).clamp(0.0, 1.0)
        });
        let depth_m = fog_depth.or(self.scene.fog_depth).map_or(share * end_m, metres);
        Some(Fog { start_m: end_m - depth_m, end_m })
    }

    pub(super) fn of(&self, renderer: &Renderer) -> Option<Fog> {
        self.fog(renderer.draw_distance, renderer.fog_depth)
    }

    /// What a drape's shaders may know, which is nothing that follows the camera.
    pub(super) fn drape_view(&self, size_px: [u32; 2]) -> View {
        let light = self.scene.light;
        let (heading, climb) = (
            Vec2::from_angle(light.azimuth.to_radians()),
            Vec2::from_angle(light.elevation.to_radians()),
        );
        View {
            light: Vec3::new(heading.y * climb.x, -heading.x * climb.x, climb.y).extend(0.0).into(),
            light_color: light.color.premultiplied(),
            half_size_px: size_px.map(|px| px as f32 / 2.0),
            pixel_ratio: self.pixel_ratio as f32,
            is_drape: 1.0,
            ..View::default()
        }
    }

    /// `ground_z` is where the sky's ground lies, which must not be above the terrain.
    pub(super) fn view(
        &self,
        projection: &Projection,
        size_px: [u32; 2],
        ground_z: f64,
        relief: f64,
    ) -> View {
        let (scene, eye) = (self.scene, projection.eye());
        let eye_height_m = (eye.z - ground_z) * EQUATOR_M;
        let [north_edge, south_edge] =
            edges_px(projection, size_px, ground_z).map(|edge| edge.extend(0.0).as_vec4().into());
        let to_ray = (projection.to_ray() / projection.distance()).as_mat3();
        let turns = scene.terrain.as_ref().is_some_and(|terrain| terrain.rotate_light);
        let zoom = self.camera.zoom;
        let backgrounds =
            scene.plain_backgrounds().iter().filter(|renderer| renderer.draws_at(zoom));
        let background = backgrounds.fold(
            scene.background.premultiplied(),
            |under, Renderer { material, .. }| {
                over(material.tint(material.color.at(zoom), zoom), under)
            },
        );
        let mut view = View {
            to_clip: projection
                .to_clip(eye, DVec3::splat(1.0 / EQUATOR_M))
                .as_mat4()
                .to_cols_array_2d(),
            to_ray: [0, 1, 2].map(|column| to_ray.col(column).extend(0.0).into()),
            background,
            // Without a sky, things fade into the background, and above the horizon into nothing.
            sky_horizon: background,
            haze: background,
            is_drape: 0.0,
            horizon: [0.0, 1e4],
            north_edge,
            south_edge,
            fog: Fog::uniform(self.map),
            ground_fog: Fog::uniform(self.ground),
            light_turn: DVec2::from_angle(if turns {
                self.camera.bearing.to_radians()
            } else {
                0.0
            })
            .as_vec2()
            .into(),
            eye_height: eye_height_m as f32,
            rise: (world_per_metre(self.camera.center.lat) * EQUATOR_M) as f32,
            altitude_scale: relief as f32,
            ..self.drape_view(size_px)
        };
        if let (Some(sky), Some(fog)) = (&scene.sky, self.ground) {
            let haze = sky.haze.as_ref().unwrap_or(&sky.sky_horizon);
            let colors = [&sky.sky, &sky.sky_horizon, haze, &sky.ground, &sky.ground_horizon];
            [view.sky, view.sky_horizon, view.haze, view.ground, view.ground_horizon] =
                colors.map(|color| color.at(zoom).with_alpha(1.0).premultiplied());
            view.horizon = [
                (-eye_height_m / eye_height_m.hypot(fog.end_m)) as f32,
                1.0 / (GRADIENT_SINES * sky.spread.at(zoom).clamp(0.01, 1.0)),
            ];
            view.has_sky = 1.0;
        }
        view.base = over(view.background, view.ground);
        view
    }

    /// The part of a flat map's picture that needs more than a clear to the view's base colour.
    pub(super) fn flat_backdrop(&self, projection: &Projection, view: &View) -> Option<Backdrop> {
        let is_plain = |ray: DVec3, distance: f64| {
            let in_gradient = view.background[3] < 1.0
                && ray.normalize().z as f32 > view.horizon[0] - 1.0 / view.horizon[1];
            self.scene.sky.is_none()
                || !(in_gradient || self.ground.is_some_and(|fog| fog.touches(distance)))
        };
        backdrop_above(projection, 0.0, is_plain)
    }

    /// The part of the picture that terrain, which is nowhere below `lowest_z`, may leave open.
    pub(super) fn terrain_backdrop(
        &self,
        projection: &Projection,
        lowest_z: f64,
    ) -> Option<Backdrop> {
        let reach = self.map?.reach();
        backdrop_above(projection, lowest_z, |_, distance| distance < reach)
    }
}

/// From the top of the picture down to the last row whose rays miss the world at `ground_z`, or
/// fail `is_covered`. That takes a ray, and how far along the ground it lands.
fn backdrop_above(
    projection: &Projection,
    ground_z: f64,
    is_covered: impl Fn(DVec3, f64) -> bool,
) -> Option<Backdrop> {
    const ROWS: u8 = 32;
    let (to_ray, edges, height) =
        (projection.to_ray(), projection.ground_edges(ground_z), projection.eye().z - ground_z);
    let is_corner_covered = |corner: DVec3| {
        let ray = to_ray * corner;
        edges.iter().all(|edge| edge.dot(corner) >= 0.0)
            && is_covered(ray, height * ray.truncate().length() / -ray.z)
    };
    let row = |index: u8| 1.0 - 2.0 * f64::from(index) / f64::from(ROWS);
    let is_open = |&index: &u8| {
        ![-1.0, 1.0].into_iter().all(|x| is_corner_covered(DVec3::new(x, row(index), 1.0)))
    };
    (0..=ROWS).find(is_open).map(|index| Backdrop { bottom: row(index.saturating_sub(1)) as f32 })
}

fn over(top: [f32; 4], bottom: [f32; 4]) -> [f32; 4] {
    std::array::from_fn(|channel| top[channel] + bottom[channel] * (1.0 - top[3]))
}

/// The edges of the world, as lines that give distances in pixels.
fn edges_px(projection: &Projection, size_px: [u32; 2], ground_z: f64) -> [DVec3; 2] {
    let half_size = DVec2::from(size_px.map(f64::from)) / 2.0;
    projection.ground_edges(ground_z).map(|edge| edge / (edge.truncate() / half_size).length())
}
