//! Routes, apart from any engine.

use std::mem::MaybeUninit;

use self::hairpin_congestion::*;
use super::arguments::{Text, array, choice, finite, give, required};
use super::status::{Failure, Result, call, create, destroy, hairpin_status, misuse};
use super::values::{hairpin_lon_lat, hairpin_pose};
use crate::{Congestion, LonLat, Route, RouteError, TrafficSpan};

/// A way over the ground, with its traffic, alternatives, manoeuvres and waypoints. An engine takes
/// a copy, so changes show only after `hairpin_engine_set_route`. One thread may use it at a time.
pub struct hairpin_route(pub(super) Route);

/// How bad traffic is. Each has a colour in the scene.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum hairpin_congestion {
    /// Slower than usual.
    HAIRPIN_CONGESTION_SLOW = 0,
    /// Stop and go.
    HAIRPIN_CONGESTION_HEAVY = 1,
    /// At a standstill, or closed.
    HAIRPIN_CONGESTION_BLOCKED = 2,
}

/// A stretch of a route on which traffic does not flow freely.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_traffic_span {
    /// Where it starts, in ground metres along the route.
    pub start_m: f64,
    /// Where it ends.
    pub end_m: f64,
    /// How bad it is.
    pub congestion: MaybeUninit<hairpin_congestion>,
}

impl From<RouteError> for Failure {
    fn from(error: RouteError) -> Self {
        Self(hairpin_status::HAIRPIN_ERROR_INPUT, error.to_string())
    }
}

unsafe fn positions(points: *const hairpin_lon_lat, count: usize) -> Result<Vec<LonLat>> {
    // SAFETY: the caller's promise.
    unsafe { array(points, count, "points") }?.iter().map(|it| it.checked("points")).collect()
}

/// Replaces a route with a changed one, unless that fails.
fn change(
    route: Option<&mut hairpin_route>,
    body: impl FnOnce(Route) -> Result<Route>,
) -> hairpin_status {
    call(|| {
        let route = required(route, "route")?;
        body(route.0.clone()).map(|changed| route.0 = changed)
    })
}

/// The route through one point or more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_route_from_points(
    points: *const hairpin_lon_lat,
    count: usize,
    out: Option<&mut *mut hairpin_route>,
) -> hairpin_status {
    create(out, || {
        // SAFETY: the caller's promise.
        Route::new(unsafe { positions(points, count) }?).map(hairpin_route).map_err(misuse)
    })
}

/// Reads GeoJSON text. Its lines are the route, in their order, and its points are waypoints.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_from_geojson(
    text: Text<'_>,
    out: Option<&mut *mut hairpin_route>,
) -> hairpin_status {
    create(out, || Ok(hairpin_route(Route::from_geojson(text.required("text")?)?)))
}

/// Reads GPX text: its tracks or, without any, its routes; and its waypoints.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_from_gpx(
    text: Text<'_>,
    out: Option<&mut *mut hairpin_route>,
) -> hairpin_status {
    create(out, || Ok(hairpin_route(Route::from_gpx(text.required("text")?)?)))
}

/// Reads an encoded polyline with 5 decimals, as Google's and OSRM's have, or 6, as Valhalla's.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_from_polyline(
    text: Text<'_>,
    precision: u8,
    out: Option<&mut *mut hairpin_route>,
) -> hairpin_status {
    create(out, || Ok(hairpin_route(Route::from_polyline(text.required("text")?, precision)?)))
}

/// Reads a file of GeoJSON, GPX or an encoded polyline. This blocks.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_load(
    path: Text<'_>,
    out: Option<&mut *mut hairpin_route>,
) -> hairpin_status {
    create(out, || Ok(hairpin_route(Route::load(path.required("path")?)?)))
}

/// The pass road of `hairpin_scene_demo`.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_demo(out: Option<&mut *mut hairpin_route>) -> hairpin_status {
    create(out, || Ok(hairpin_route(Route::demo()?)))
}

/// Frees a route. Engines keep their copies.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_destroy(route: Option<Box<hairpin_route>>) {
    destroy(route);
}

/// Replaces the traffic. Where spans overlap, the one that starts later shows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_route_set_traffic(
    route: Option<&mut hairpin_route>,
    spans: *const hairpin_traffic_span,
    count: usize,
) -> hairpin_status {
    let read = |span: &hairpin_traffic_span| {
        let [start, end] = finite([span.start_m, span.end_m], "spans")?;
        // SAFETY: the caller's promise.
        let congestion = match unsafe { choice(span.congestion, "congestion") }? {
            HAIRPIN_CONGESTION_SLOW => Congestion::Slow,
            HAIRPIN_CONGESTION_HEAVY => Congestion::Heavy,
            HAIRPIN_CONGESTION_BLOCKED => Congestion::Blocked,
        };
        Ok(TrafficSpan { metres: start..end, congestion })
    };
    change(route, |route| {
        // SAFETY: the caller's promise.
        let spans = unsafe { array(spans, count, "spans") }?.iter().map(read);
        route.with_traffic(spans.collect::<Result<Vec<_>>>()?).map_err(misuse)
    })
}

/// Replaces the other ways that the driver might take with those of up to 8 other routes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_route_set_alternatives(
    route: Option<&mut hairpin_route>,
    others: *const *mut hairpin_route,
    count: usize,
) -> hairpin_status {
    let own = route.as_deref().map(std::ptr::from_ref);
    let read = |&other: &*mut hairpin_route| match own == Some(other.cast_const()) {
        true => Err(misuse("a route cannot be its own alternative")),
        // SAFETY: the caller's promise.
        false => Ok(required(unsafe { other.as_ref() }, "others")?.0.track().clone()),
    };
    change(route, |route| {
        // SAFETY: the caller's promise.
        let tracks = unsafe { array(others, count, "others") }?.iter().map(read);
        route.with_alternatives(tracks.collect::<Result<Vec<_>>>()?).map_err(misuse)
    })
}

/// Replaces the manoeuvres, each so many ground metres along. An arrow follows the route through
/// each one, until it has been passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_route_set_manoeuvres(
    route: Option<&mut hairpin_route>,
    metres: *const f64,
    count: usize,
) -> hairpin_status {
    change(route, |route| {
        // SAFETY: the caller's promise.
        let metres = unsafe { array(metres, count, "metres") }?;
        route.with_manoeuvres(metres.iter().copied()).map_err(misuse)
    })
}

/// Replaces the stops, which are drawn as dots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_route_set_waypoints(
    route: Option<&mut hairpin_route>,
    points: *const hairpin_lon_lat,
    count: usize,
) -> hairpin_status {
    // SAFETY: the caller's promise.
    change(route, |it| it.with_waypoints(unsafe { positions(points, count) }?).map_err(misuse))
}

/// The length in ground metres.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_get_length(
    route: Option<&hairpin_route>,
    out: Option<&mut f64>,
) -> hairpin_status {
    call(|| give(out, required(route, "route")?.0.track().length_m()))
}

/// The place so many ground metres along, held at the ends.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_route_get_pose(
    route: Option<&hairpin_route>,
    metres: f64,
    out: Option<&mut hairpin_pose>,
) -> hairpin_status {
    call(|| {
        let [metres] = finite([metres], "metres")?;
        let (position, heading) = required(route, "route")?.0.track().at(metres);
        give(out, hairpin_pose { position: position.into(), heading })
    })
}
