//! A way over the ground, measured in metres.
//!
//! Each segment is straight on the map, which makes it a line of constant heading, and is measured
//! on the map's sphere. So a distance means the same point to the drawing, the puck and the camera.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::{Bounds, EQUATOR_M, LonLat};

/// Below this difference in world y, a segment's scale is taken to be the same all along.
const LEVEL: f64 = 1e-6;

/// Where something is, and which way it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Where it is.
    pub position: LonLat,
    /// In degrees clockwise from north.
    pub heading: f64,
}

/// Points that do not make a track.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TrackError {
    /// There are none.
    #[error("the line has no points")]
    Empty,
    /// One is not on the Earth.
    #[error(
        "point {} has longitude {} and latitude {}, which is not on the Earth",
        index + 1, position.lon, position.lat
    )]
    Position {
        /// Which, from 0.
        index: usize,
        /// What it says.
        position: LonLat,
    },
    /// There are more than [`Track::MAX_POINTS`].
    #[error("the line has more than {} points", Track::MAX_POINTS)]
    TooManyPoints,
    /// They go further than [`Track::MAX_LENGTH_M`].
    #[error("the line is longer than {} km", Track::MAX_LENGTH_M / 1000.0)]
    TooLong,
}

/// A line on the ground, with the distance to each of its points. Clones share the points.
///
/// Each step goes the short way round the Earth, so longitudes run on past 180 degrees.
///
/// ```
/// use hairpin::{LonLat, Track};
///
/// let track = Track::new([LonLat::new(179.9, 0.0), LonLat::new(-179.9, 0.0)])?;
/// assert_eq!(track.length_m().round(), 22_264.0);
/// let (position, heading) = track.at(track.length_m() / 2.0);
/// assert_eq!((position.lon.round(), heading), (180.0, 90.0));
/// # Ok::<(), hairpin::TrackError>(())
/// ```
#[derive(Clone)]
pub struct Track {
    points: Arc<[DVec2]>,
    distances_m: Arc<[f64]>,
    bounds: Bounds,
}

impl Track {
    /// The most points that a track may have.
    pub const MAX_POINTS: usize = 2_000_000;
    /// The furthest that a track may go, with its gaps.
    pub const MAX_LENGTH_M: f64 = 100_000_000.0;

    /// The track through one point or more. Points may repeat.
    pub fn new(points: impl IntoIterator<Item = LonLat>) -> Result<Self, TrackError> {
        Self::from_parts([points])
    }

    /// The track along several lines in turn. A gap between two has no length, and is not drawn.
    pub fn from_parts<P>(parts: impl IntoIterator<Item = P>) -> Result<Self, TrackError>
    where
        P: IntoIterator<Item = LonLat>,
    {
        let (mut points, mut distances_m) = (Vec::<DVec2>::new(), Vec::new());
        let (mut along_m, mut with_gaps_m) = (0.0, 0.0);
        let numbered = parts.into_iter().flat_map(|part| part.into_iter().enumerate());
        for (index, (in_part, position)) in numbered.enumerate() {
            if !position.is_on_earth() {
                return Err(TrackError::Position { index, position });
            }
            if index == Self::MAX_POINTS {
                return Err(TrackError::TooManyPoints);
            }
            let mut point = position.to_world();
            if let Some(&previous) = points.last() {
                point.x -= (point.x - previous.x).round();
                let step_m = distance_m(previous, point);
                along_m += if in_part > 0 { step_m } else { 0.0 };
                with_gaps_m += step_m;
            }
            points.push(point);
            distances_m.push(along_m);
        }
        if with_gaps_m > Self::MAX_LENGTH_M {
            return Err(TrackError::TooLong);
        }
        let boxes = points.iter().map(|&point| Bounds { min: point, max: point });
        let bounds = boxes.reduce(Bounds::union).ok_or(TrackError::Empty)?;
        Ok(Self { points: points.into(), distances_m: distances_m.into(), bounds })
    }

    /// The length in ground metres.
    pub fn length_m(&self) -> f64 {
        self.distances_m[self.distances_m.len() - 1]
    }

    /// The points, as many as were given.
    pub fn points(&self) -> impl ExactSizeIterator<Item = LonLat> {
        self.points.iter().copied().map(LonLat::from_world)
    }

    /// The same in the Web Mercator unit square, and beyond it to the east or west.
    pub fn world_points(&self) -> &[DVec2] {
        &self.points
    }

    /// The ground metres from the start to each point. Neighbours with the same distance are a
    /// repeated point, or the ends of a gap.
    pub fn distances_m(&self) -> &[f64] {
        &self.distances_m
    }

    /// Whether the two share their points. Unlike `==`, this takes no time.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.points, &other.points)
    }

    /// The box around [`Track::world_points`].
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The position so many metres along, held at the ends, and the heading there in degrees
    /// clockwise from north. A track without length heads north.
    pub fn at(&self, metres: f64) -> (LonLat, f64) {
        let Some(index) = self.segment_at(metres) else {
            return (LonLat::from_world(self.points[0]), 0.0);
        };
        let way = self.points[index + 1] - self.points[index];
        let heading = way.x.atan2(-way.y).to_degrees().rem_euclid(360.0);
        (LonLat::from_world(self.on_segment(index, metres)), heading)
    }

    /// The index of the point that starts the segment at a distance. That segment has a length,
    /// so there is none on a track without.
    pub fn segment_at(&self, metres: f64) -> Option<usize> {
        let (metres, length_m) = (metres.max(0.0), self.length_m());
        self.distances_m.partition_point(|&at| at <= metres && at < length_m).checked_sub(1)
    }

    /// The world position at a distance, held to a segment that has a length.
    pub(crate) fn on_segment(&self, index: usize, metres: f64) -> DVec2 {
        let (from, to) = (self.points[index], self.points[index + 1]);
        let (from_m, to_m) = (self.distances_m[index], self.distances_m[index + 1]);
        let share = (metres.max(from_m).min(to_m) - from_m) / (to_m - from_m);
        if (to.y - from.y).abs() < LEVEL {
            return from.lerp(to, share);
        }
        // At a constant heading, it is the latitude that keeps step with the distance.
        let [start, end] = [from, to].map(|point| LonLat::from_world(point).lat);
        let y = LonLat::new(0.0, start + (end - start) * share).to_world().y;
        from.lerp(to, (y - from.y) / (to.y - from.y))
    }

    /// The distance at a share of a segment's length on the map.
    pub fn metres_on_segment(&self, index: usize, share: f64) -> f64 {
        let (from, to) = (self.points[index], self.points[index + 1]);
        (self.distances_m[index] + distance_m(from, from.lerp(to, share)))
            .min(self.distances_m[index + 1])
    }
}

/// The ground metres along the straight line between two world positions.
fn distance_m(from: DVec2, to: DVec2) -> f64 {
    let latitude = |point| LonLat::from_world(point).lat;
    let mean_cosine = if (to.y - from.y).abs() < LEVEL {
        latitude(from.midpoint(to)).to_radians().cos()
    } else {
        (latitude(from) - latitude(to)) / (360.0 * (to.y - from.y))
    };
    from.distance(to) * EQUATOR_M * mean_cosine
}

impl PartialEq for Track {
    fn eq(&self, other: &Self) -> bool {
        self.is_clone_of(other)
            || self.points == other.points && self.distances_m == other.distances_m
    }
}

impl fmt::Debug for Track {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Track({} points, {:.1} m)", self.points.len(), self.length_m())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEGREE_M: f64 = EQUATOR_M / 360.0;

    fn track(parts: &[&[[f64; 2]]]) -> Result<Track, TrackError> {
        Track::from_parts(parts.iter().map(|it| it.iter().map(|&[lon, lat]| LonLat::new(lon, lat))))
    }

    fn assert_at(track: &Track, degrees: f64, [lon, lat, heading]: [f64; 3]) {
        let found @ (position, way) = track.at(degrees * DEGREE_M);
        let errors = [position.lon - lon, position.lat - lat, way - heading];
        assert!(errors.iter().all(|error| error.abs() < 1e-9), "{found:?}");
    }

    #[test]
    fn metres_are_those_of_the_ground() {
        let track = track(&[&[[0.0, 0.0], [0.0, 60.0], [10.0, 60.0]]]).unwrap();
        assert!((track.length_m() - 65.0 * DEGREE_M).abs() < 1e-6);
        assert_at(&track, 45.0, [0.0, 45.0, 0.0]);
        assert_at(&track, 62.0, [4.0, 60.0, 90.0]);
    }

    #[test]
    fn a_long_segment_measures_the_same_as_its_pieces() {
        let whole = track(&[&[[5.0, 40.0], [15.0, 50.0]]]).unwrap();
        let step_m = whole.length_m() / 50_000.0;
        let pieces = Track::new((0..=50_000).map(|i| whole.at(f64::from(i) * step_m).0)).unwrap();
        assert!((pieces.distances_m()[20_000] - 20_000.0 * step_m).abs() < 1e-3);
        let share = (whole.at(1e5).0.lon - 5.0) / 10.0;
        assert!((whole.metres_on_segment(0, share) - 1e5).abs() < 1e-3);
    }

    #[test]
    fn the_antimeridian_is_crossed_the_short_way_in_both_directions() {
        assert_at(&track(&[&[[179.9, 0.0], [-179.9, 0.0]]]).unwrap(), 0.15, [180.05, 0.0, 90.0]);
        assert_at(&track(&[&[[-179.9, 0.0], [179.9, 0.0]]]).unwrap(), 0.15, [-180.05, 0.0, 270.0]);
    }

    #[test]
    fn repeats_and_gaps_have_no_length_and_no_heading() {
        let (start, end) = ([0.0, 0.0], [5.0, -1.0]);
        let track = track(&[&[start, start, [1.0, 0.0]], &[[5.0, 0.0], end, end]]).unwrap();
        assert_at(&track, -1.0, [0.0, 0.0, 90.0]);
        assert_at(&track, f64::NAN, [0.0, 0.0, 90.0]);
        assert_at(&track, 1.5, [5.0, -0.5, 180.0]);
        assert_at(&track, 9.0, [5.0, -1.0, 180.0]);
    }

    #[test]
    fn one_point_is_a_track_without_length() {
        assert_at(&track(&[&[[3.0, 4.0]]]).unwrap(), 1.0, [3.0, 4.0, 0.0]);
    }

    #[test]
    fn what_is_no_track_is_refused() {
        assert_eq!(track(&[&[]]), Err(TrackError::Empty));
        let swapped = track(&[&[[0.0, 0.0], [37.8, -122.4]]]).unwrap_err();
        assert!(swapped.to_string().starts_with("point 2 has longitude 37.8"));
        assert!(track(&[&[[f64::NAN, 0.0]]]).is_err());
        assert_eq!(track(&[&[[0.0, 0.0], [170.0, 0.0]].repeat(4)]), Err(TrackError::TooLong));
        let endless = std::iter::repeat(LonLat::default());
        assert_eq!(Track::new(endless), Err(TrackError::TooManyPoints));
    }
}
