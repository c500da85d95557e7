//! The way that the host has found, and what it knows about it.

mod geojson;
mod gpx;
mod polyline;
mod style;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::style::{PuckStyle, RouteStyle};
use super::text::without_bom;
use super::{lossy_text, read_file};
use crate::geo::{LonLat, Track, TrackError};

/// A route that cannot be read or does not make sense.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RouteError {
    /// Its points do not make a track.
    #[error(transparent)]
    Track(#[from] TrackError),
    /// Its text, or something that was added to it, is wrong.
    #[error("{0}")]
    Content(String),
    /// Its file cannot be read, or has one of those mistakes.
    #[error("cannot read the route {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
}

/// How bad traffic is. Each has a colour in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Congestion {
    /// Slower than usual.
    Slow,
    /// Stop and go.
    Heavy,
    /// At a standstill, or closed.
    Blocked,
}

/// A stretch of a route on which traffic does not flow freely.
#[derive(Clone, Debug, PartialEq)]
pub struct TrafficSpan {
    /// Where it starts and ends, in ground metres along the route.
    pub metres: Range<f64>,
    /// How bad it is.
    pub congestion: Congestion,
}

/// A track to follow, with its traffic, alternatives, manoeuvres and waypoints. Clones share them.
///
/// ```
/// use hairpin::{Congestion, LonLat, Route, TrafficSpan};
///
/// let route = Route::from_polyline("_p~iF~ps|U_ulLnnqC_mqNvxq`@", 5)?
///     .with_traffic([TrafficSpan { metres: 2000.0..3500.0, congestion: Congestion::Heavy }])?
///     .with_manoeuvres([252_900.0])?
///     .with_waypoints([LonLat::new(-126.453, 43.252)])?;
/// assert_eq!(route.track().points().len(), 3);
/// # Ok::<(), hairpin::RouteError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    track: Track,
    traffic: Arc<[TrafficSpan]>,
    alternatives: Arc<[Track]>,
    manoeuvres_m: Arc<[f64]>,
    waypoints: Arc<[LonLat]>,
}

impl From<Track> for Route {
    fn from(track: Track) -> Self {
        let (traffic, alternatives, manoeuvres_m, waypoints) = Default::default();
        Self { track, traffic, alternatives, manoeuvres_m, waypoints }
    }
}

impl Route {
    /// The most alternatives that a route may have.
    pub const MAX_ALTERNATIVES: usize = 8;
    /// The most traffic spans, manoeuvres or waypoints that it may have.
    pub const MAX_DETAILS: usize = 100_000;
    /// The size of the largest file that is read.
    pub const MAX_FILE_BYTES: usize = 256 << 20;

    /// The route through some points, as [`Track::new`] takes them.
    pub fn new(points: impl IntoIterator<Item = LonLat>) -> Result<Self, RouteError> {
        Ok(Track::new(points)?.into())
    }

    /// Reads GeoJSON, GPX or an encoded polyline, whichever the file holds. A polyline has 5
    /// decimals, or 6 if the file's name ends in `.polyline6`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RouteError> {
        let path = path.as_ref();
        let failure = |cause| RouteError::File { path: path.into(), cause };
        let bytes = read_file(path, Self::MAX_FILE_BYTES).map_err(|error| failure(error.into()))?;
        // Names are not read, so their encoding does not matter.
        let (text, _) = lossy_text(&bytes);
        // A polyline may start with a brace, but has no `<` and no quotation mark.
        let route = if text.trim_start().starts_with('<') {
            Self::from_gpx(&text)
        } else if text.contains('"') {
            Self::from_geojson(&text)
        } else {
            let is_fine = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("polyline6"));
            Self::from_polyline(&text, if is_fine { 6 } else { 5 })
        };
        route.map_err(|error| failure(error.into()))
    }

    /// Reads GeoJSON. Its lines are the route, in their order, and its points are waypoints.
    ///
    /// A line with the property `"alternative": true` is an alternative instead. One with
    /// `"manoeuvre": true` starts with a manoeuvre, and `"traffic"` may be `"slow"`, `"heavy"` or
    /// `"blocked"`.
    pub fn from_geojson(text: &str) -> Result<Self, RouteError> {
        geojson::read(without_bom(text))
    }

    /// Reads GPX: the segments of its tracks in their order or, without any, its routes; and its
    /// waypoints.
    pub fn from_gpx(text: &str) -> Result<Self, RouteError> {
        gpx::read(without_bom(text).trim_start())
    }

    /// Reads an encoded polyline with 5 decimals, as Google's and OSRM's have, or with 6, as
    /// Valhalla's have.
    pub fn from_polyline(text: &str, precision: u8) -> Result<Self, RouteError> {
        polyline::read(without_bom(text), precision).map(Self::from)
    }

    /// Replaces the traffic. Where spans overlap, the one that starts later shows.
    pub fn with_traffic(
        self,
        spans: impl IntoIterator<Item = TrafficSpan>,
    ) -> Result<Self, RouteError> {
        let mut spans = details(spans, "traffic span", |TrafficSpan { metres, .. }| {
            let is_sound = metres.start.is_finite() && metres.start <= metres.end;
            (!is_sound).then(|| format!("runs from {} m to {} m", metres.start, metres.end))
        })?;
        spans.sort_by(|a, b| a.metres.start.total_cmp(&b.metres.start));
        Ok(Self { traffic: spans.into(), ..self })
    }

    /// Replaces the other ways that the driver might take, which are drawn under the route.
    pub fn with_alternatives(
        self,
        tracks: impl IntoIterator<Item = Track>,
    ) -> Result<Self, RouteError> {
        Ok(Self {
            alternatives: limited(tracks, "alternative", Self::MAX_ALTERNATIVES)?.into(),
            ..self
        })
    }

    /// Replaces the manoeuvres, each so many ground metres along. An arrow follows the route
    /// through each one, until it has been passed.
    pub fn with_manoeuvres(
        self,
        metres: impl IntoIterator<Item = f64>,
    ) -> Result<Self, RouteError> {
        let mut metres = details(metres, "manoeuvre", |metres| {
            (!metres.is_finite()).then(|| format!("is at {metres} m"))
        })?;
        metres.sort_by(f64::total_cmp);
        Ok(Self { manoeuvres_m: metres.into(), ..self })
    }

    /// Replaces the stops, which are drawn as dots.
    pub fn with_waypoints(
        self,
        positions: impl IntoIterator<Item = LonLat>,
    ) -> Result<Self, RouteError> {
        let positions = details(positions, "waypoint", |position @ LonLat { lon, lat }| {
            (!position.is_on_earth()).then(|| {
                format!("has longitude {lon} and latitude {lat}, which is not on the Earth")
            })
        })?;
        Ok(Self { waypoints: positions.into(), ..self })
    }

    /// The way itself.
    pub fn track(&self) -> &Track {
        &self.track
    }

    /// The traffic, in the order in which the spans start.
    pub fn traffic(&self) -> &[TrafficSpan] {
        &self.traffic
    }

    /// The alternatives.
    pub fn alternatives(&self) -> &[Track] {
        &self.alternatives
    }

    /// The ground metres to each manoeuvre, in rising order.
    pub fn manoeuvres_m(&self) -> &[f64] {
        &self.manoeuvres_m
    }

    /// The waypoints.
    pub fn waypoints(&self) -> &[LonLat] {
        &self.waypoints
    }
}

fn limited<T>(
    items: impl IntoIterator<Item = T>,
    noun: &str,
    most: usize,
) -> Result<Vec<T>, RouteError> {
    let items: Vec<_> = items.into_iter().take(most + 1).collect();
    if items.len() > most {
        return Err(RouteError::Content(format!("there are more than {most} {noun}s")));
    }
    Ok(items)
}

/// The items, unless there are too many or one has a mistake.
fn details<T>(
    items: impl IntoIterator<Item = T>,
    noun: &str,
    mistake: impl Fn(&T) -> Option<String>,
) -> Result<Vec<T>, RouteError> {
    let items = limited(items, noun, Route::MAX_DETAILS)?;
    match (1..).zip(&items).find_map(|(number, item)| Some((number, mistake(item)?))) {
        Some((number, mistake)) => Err(RouteError::Content(format!("{noun} {number} {mistake}"))),
        None => Ok(items),
    }
}
