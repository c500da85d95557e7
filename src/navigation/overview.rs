//! The camera that shows the whole of a route.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::framing::{Area, Framing};
use super::{Ground, direction};
use crate::geo::{Camera, CameraError, LonLat, Projection, Track, Viewport, check_range};

/// A longer track is fitted by the corners of the boxes around so many runs of its points.
const RUNS: usize = 128;
/// How much of the way from the focal point up to the horizon a track may take.
const BELOW_HORIZON: f64 = 0.8;

/// How a view shows the whole route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overview {
    /// Degrees away from looking straight down.
    pub pitch: f64,
    /// The compass direction that is up in the picture.
    pub bearing: f64,
    /// The logical pixels that stay free inside the view's padding, on every side.
    pub margin_px: f64,
    /// The closest that it comes to a short route.
    pub max_zoom: f64,
}

impl Default for Overview {
    fn default() -> Self {
        Self { pitch: 0.0, bearing: 0.0, margin_px: 32.0, max_zoom: 17.0 }
    }
}

impl Overview {
    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), CameraError> {
        self.closest(DVec2::splat(0.5)).validate()?;
        check_range("margin", self.margin_px, 0.0..=16384.0)
    }

    /// Looks straight down on the whole of a track, in a view with no padding.
    pub(crate) fn opening(track: &Track, viewport: &Viewport) -> Camera {
        let area = Framing::centred().last_area(viewport);
        Fit::new(Self::default(), track).camera(viewport, area, &mut |_, _| None)
    }

    fn closest(&self, center: DVec2) -> Camera {
        let Self { pitch, bearing, max_zoom: zoom, .. } = *self;
        Camera { center: LonLat::from_world(center).wrapped(), zoom, pitch, bearing }
    }
}

/// An overview of one track.
#[derive(Clone, Debug)]
pub(super) struct Fit {
    overview: Overview,
    pub(super) track: Track,
    /// World positions that are all in view only if the track is.
    outline: Vec<DVec2>,
}

impl Fit {
    pub(super) fn new(overview: Overview, track: &Track) -> Self {
        let (points, ahead) = (track.world_points(), direction(overview.bearing));
        let back = ahead.with_y(-ahead.y);
        let corners = |run: &[DVec2]| {
            let turned = run.iter().map(|&point| back.rotate(point));
            let (min, max) = turned.fold((DVec2::MAX, DVec2::MIN), |(min, max), point| {
                (min.min(point), max.max(point))
            });
            [min, min.with_x(max.x), max, min.with_y(max.y)].map(|corner| ahead.rotate(corner))
        };
        let outline = if points.len() > 4 * RUNS {
            points.chunks(points.len().div_ceil(RUNS)).flat_map(corners).collect()
        } else {
            // The ground rises and falls between points that are far apart.
            let between = |run| track.at(track.length_m() * run as f64 / RUNS as f64).0.to_world();
            points.iter().copied().chain((1..RUNS).map(between)).collect()
        };
        Self { overview, track: track.clone(), outline }
    }

    pub(super) fn of_track(&self, track: &Track) -> Self {
        Self::new(self.overview, track)
    }

    /// The closest camera that shows the track in an area. Until the heights are there, that is
    /// the one for flat ground.
    pub(super) fn camera(
        &self,
        viewport: &Viewport,
        area: Area,
        ground: &mut Ground<'_>,
    ) -> Camera {
        let flat: Vec<_> = self.outline.iter().map(|point| point.extend(0.0)).collect();
        let camera = self.around(&flat, viewport, area, &mut |_| 0.0);
        let raised: Vec<_> =
            self.outline.iter().filter_map(|&at| Some(at.extend(ground(&camera, at)?))).collect();
        if raised.len() < flat.len() || raised == flat {
            return camera;
        }
        self.around(&raised, viewport, area, &mut |at| ground(&camera, at).unwrap_or(raised[0].z))
    }

    fn around(
        &self,
        points: &[DVec3],
        viewport: &Viewport,
        area: Area,
        ground_z: &mut dyn FnMut(DVec2) -> f64,
    ) -> Camera {
        let closest = self.overview.closest(points[0].xy());
        let projection = Projection::new(&closest, viewport, 0.0);
        // To homogeneous pixels from the focal point, whose last is the depth.
        let to_px = DMat3::from_translation(-projection.size_px() / 2.0) * projection.to_pixels();
        let margin = ((area.max - area.min) / 4.0).min(DVec2::splat(self.overview.margin_px));
        let ahead = to_px * direction(closest.bearing).extend(0.0);
        let horizon = DVec2::new(f64::MIN, BELOW_HORIZON * ahead.y / ahead.z.max(0.0));
        let low = (area.min + margin - area.focus).max(horizon);
        let high = (area.max - margin - area.focus).max(low + 1.0);

        // Each side of the area is a plane through the eye. Moved in until it touches a point, it
        // says how far along each axis, and how near, the eye can be.
        let (mut most, mut least, mut nearest) = (DVec2::MAX, DVec2::MIN, f64::MAX);
        for seen in points.iter().map(|&point| to_px * (point - points[0])) {
            most = most.min(seen.xy() - low * seen.z);
            least = least.max(seen.xy() - high * seen.z);
            nearest = nearest.min(seen.z);
        }
        let depth = ((most - least) / (high - low)).min_element().min(nearest - 1.0);
        let to_world = to_px.inverse();
        let eye = points[0]
            + to_world * (most.midpoint(least) + low.midpoint(high) * depth).extend(depth);

        // The centre is where the line of sight meets the ground.
        let sight = to_world.z_axis;
        let lowest_z = points.iter().map(|point| point.z).fold(0.0, f64::min);
        let [mut above, mut below] = [0.0, (lowest_z - eye.z) / sight.z];
        for _ in 0..40 {
            let (depth, point) = (above.midpoint(below), eye + sight * above.midpoint(below));
            *if point.z > ground_z(point.xy()) { &mut above } else { &mut below } = depth;
        }
        let zoom = (closest.zoom - below.max(1.0).log2()).max(0.0);
        Camera { zoom, ..self.overview.closest((eye + sight * below).xy()) }
    }
}
