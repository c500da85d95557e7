//! Stands the camera on the terrain: its centre on the ground, and its eye above it.

use glam::{DVec2, Vec3Swizzles};

use super::morph::{MORPH_FRAMES, height_m};
use crate::frame::Program;
use crate::frame::tiles::{Demand, Ground};
use crate::geo::{Aim, Camera, Projection, TileId, Viewport, world_per_metre};
use crate::pipeline::SourceId;
use crate::scene::Source;

/// Cells this many levels above the zoom are so wide that the Earth's range of heights bounds them
/// well enough, which saves loading their elevation.
const MEASURED_LEVELS: u8 = 3;
const EARTH_RANGE_M: [f64; 2] = [-11_000.0, 9000.0];
/// How far the eye stays above the ground, in distances to the centre. The near plane is at 0.02.
const CLEARANCE: f64 = 0.06;

/// The ground's height under a moving point, with the steps between levels of detail smoothed out.
#[derive(Clone, Debug, Default)]
struct Probe {
    at: DVec2,
    /// `None` until there is any elevation to go by.
    height_m: Option<f64>,
    ground: Option<Ground>,
    /// What has been added to that tile's height, and over how many more frames that goes away.
    offset_m: f64,
    frames_left: u8,
}

impl Probe {
    /// `found` is what [`Demand::ground`] has for the new position. A move longer than `stride` is
    /// a jump to another place, and is not smoothed.
    fn follow(&self, (ground, is_coming): (Option<Ground>, bool), at: DVec2, stride: f64) -> Self {
        let before = if self.at.distance(at) < stride { self.clone() } else { Self::default() };
        let Some(new) = &ground else {
            return Self { at, height_m: before.height_m.filter(|_| is_coming), ..Self::default() };
        };
        let (target_m, mut offset_m, mut frames_left) =
            (height_m(new, at, 1), before.offset_m, before.frames_left);
        if let Some(last_m) = before
            .height_m
            .filter(|_| before.ground.as_ref().is_none_or(|old| old.tile.z != new.tile.z))
        {
            let old =
                before.ground.as_ref().filter(|old| TileId::containing(at, old.tile.z) == old.tile);
            (offset_m, frames_left) = (
                old.map_or(last_m, |old| height_m(old, at, 1) + offset_m) - target_m,
                MORPH_FRAMES,
            );
        }
        let left = frames_left.saturating_sub(1);
        offset_m *= f64::from(left) / f64::from(frames_left.max(1));
        Self { at, height_m: Some(target_m + offset_m), ground, offset_m, frames_left: left }
    }
}

/// The ground under the centre and under the eye, as of some frame.
#[derive(Clone, Debug, Default)]
pub(in crate::frame) struct Footing([Probe; 2]);

impl Footing {
    pub(in crate::frame) fn is_settled(&self) -> bool {
        self.0.iter().all(|probe| probe.frames_left == 0)
    }
}

/// How much of the true heights shows at a camera's zoom, and at its pitch too.
fn scales(program: &Program, camera: &Camera, demand: &Demand<'_>) -> [f64; 2] {
    // No heights from so far that mountains are a few pixels high or the source has no level for
    // it, nor from straight above.
    let ease = |t: f64| t.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * t.clamp(0.0, 1.0));
    let widest =
        program.elevation.and_then(|source| demand.info(source)).map_or(0, |info| info.min_zoom);
    let first_zoom = f64::from(widest.saturating_sub(Source::MAX_UNDERZOOM).max(7));
    let scale = program.scene.terrain.as_ref().map_or(0.0, |terrain| terrain.altitude_scale)
        * ease(camera.zoom - first_zoom);
    [scale, scale * ease(camera.pitch / 20.0)]
}

/// The elevation tile that a camera goes by at a position, and whether a better one is on its way.
fn ground_at(
    source: SourceId,
    camera: &Camera,
    at: DVec2,
    demand: &mut Demand<'_>,
) -> (Option<Ground>, bool) {
    demand.ground(source, TileId::containing(at, TileId::MAX_ZOOM), camera.zoom as u8)
}

/// The height in world units that a camera would give the ground, unless that is still on its way.
pub(in crate::frame) fn ground_z(
    program: &Program,
    camera: &Camera,
    at: DVec2,
    demand: &mut Demand<'_>,
) -> Option<f64> {
    let [_, relief] = scales(program, camera, demand);
    let Some(source) = program.elevation.filter(|_| relief > 0.0) else { return Some(0.0) };
    let (ground, is_coming) = ground_at(source, camera, at, demand);
    let metres = ground.map(|ground| height_m(&ground, at, 1)).or((!is_coming).then_some(0.0))?;
    Some(metres * relief * world_per_metre(camera.center.lat))
}

/// A camera on the ground, which may be flat.
pub(in crate::frame) struct Stance {
    pub(in crate::frame) projection: Projection,
    /// How much of the true heights shows.
    pub(in crate::frame) relief: f64,
    pub(in crate::frame) world_per_metre: f64,
    pub(in crate::frame) footing: Footing,
    /// The true height of the centre.
    pub(super) center_m: f64,
    pub(in crate::frame) zoom: f64,
    /// The elevation source, unless nothing needs it now.
    pub(super) source: Option<SourceId>,
}

impl Stance {
    pub(in crate::frame) fn new(
        program: &Program,
        Aim { camera, focus }: &Aim,
        viewport: &Viewport,
        before: &Footing,
        demand: &mut Demand<'_>,
    ) -> Self {
        let [scale, relief] = scales(program, camera, demand);
        let mut stance = Self {
            projection: Projection::new(camera, viewport, 0.0).off_centre(*focus),
            relief,
            world_per_metre: world_per_metre(camera.center.lat),
            footing: Footing::default(),
            center_m: 0.0,
            zoom: camera.zoom,
            source: program.elevation.filter(|_| scale > 0.0 || program.shading.is_some()),
        };
        let Some(source) = stance.source.filter(|_| scale > 0.0) else { return stance };

        let points = [camera.center.to_world(), stance.projection.eye().xy()];
        stance.footing = Footing(std::array::from_fn(|index| {
            before.0[index].follow(
                ground_at(source, camera, points[index], demand),
                points[index],
                stance.projection.distance(),
            )
        }));
        let [center_m, under_eye_m] = [0, 1].map(|index| stance.footing.0[index].height_m);
        stance.center_m = center_m.unwrap_or(0.0);
        let rise =
            (under_eye_m.unwrap_or(stance.center_m) - stance.center_m) * stance.z_per_metre();
        let lift = rise + CLEARANCE * stance.projection.distance() - stance.projection.eye().z;
        stance.projection = Projection::lifted(camera, viewport, stance.center_z(), lift.max(0.0))
            .off_centre(*focus);
        stance
    }

    pub(super) fn z_per_metre(&self) -> f64 {
        self.relief * self.world_per_metre
    }

    pub(in crate::frame) fn center_z(&self) -> f64 {
        self.center_m * self.z_per_metre()
    }

    /// The elevation tile that things in a tile stand on, if heights show.
    pub(in crate::frame) fn ground_under(
        &self,
        tile: TileId,
        demand: &mut Demand<'_>,
    ) -> Option<Ground> {
        demand.ground(self.source.filter(|_| self.relief > 0.0)?, tile, tile.z).0
    }

    /// The lowest and highest ground that a tile can have.
    pub(in crate::frame) fn z_range(&self, tile: TileId, demand: &mut Demand<'_>) -> [f64; 2] {
        let source = self.source.filter(|_| self.relief > 0.0);
        source
            .map_or([0.0; 2], |source| self.range_m(source, tile, demand))
            .map(|metres| metres * self.z_per_metre())
    }

    fn range_m(&self, source: SourceId, tile: TileId, demand: &mut Demand<'_>) -> [f64; 2] {
        let Some(info) = demand.info(source) else { return [self.center_m; 2] };
        let first_measured =
            (self.zoom as u8).min(info.max_zoom + 1).saturating_sub(MEASURED_LEVELS);
        if tile.z < first_measured.max(info.min_zoom) {
            return EARTH_RANGE_M;
        }
        let ground = match demand.ground(source, tile, tile.z.saturating_sub(1)) {
            (Some(ground), _) => ground,
            (None, is_coming) => return [if is_coming { self.center_m } else { 0.0 }; 2],
        };
        let (corner, size) = tile.within(ground.tile);
        let [low, high] = ground.heights.range_m(corner, size);
        // Finer levels have peaks and gorges that this one smooths away.
        let cell_m = ground.tile.size() / f64::from(ground.heights.cells) / self.world_per_metre;
        let hidden = if ground.tile.z < info.max_zoom { cell_m.min(1000.0) } else { 0.0 };
        [low - hidden, high + hidden]
    }
}
