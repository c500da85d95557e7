//! The engine's route, and where the car is.

use super::arguments::{give, give_any, seconds, versioned};
use super::engine::{hairpin_engine, with_engine};
use super::route::hairpin_route;
use super::status::hairpin_status;
use super::values::{hairpin_lon_lat, hairpin_pose};
use crate::Fix;

/// Where the car was at some time, and how it moved.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hairpin_fix {
    /// The size of this struct.
    pub struct_size: usize,
    /// When it was measured, on the engine's clock.
    pub time_s: f64,
    /// Where the car was.
    pub position: hairpin_lon_lat,
    /// In metres a second, and negative in reverse.
    pub speed_m_s: f64,
    /// Without a heading, the car faces the way that it has come since the fix before.
    pub has_heading: bool,
    /// In degrees clockwise from north.
    pub heading: f64,
    /// With progress and a route, the car is shown on the route and facing along it. Leave it out
    /// while the car is off the route.
    pub has_progress: bool,
    /// In ground metres along the engine's route.
    pub progress_m: f64,
}

/// Shows a copy of a route in all views, or with null none. A reroute or new traffic swaps in
/// whole, with no empty frame, and the progress stays.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_set_route(
    engine: Option<&hairpin_engine>,
    route: Option<&hairpin_route>,
) -> hairpin_status {
    with_engine(engine, |state| Ok(state.engine.set_route(route.map(|route| route.0.clone()))?))
}

/// Says how many ground metres of the route have been travelled, where fixes do not.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_set_progress(
    engine: Option<&hairpin_engine>,
    metres: f64,
) -> hairpin_status {
    with_engine(engine, |state| Ok(state.engine.set_progress(metres)?))
}

/// The progress that was last set, or that the car had in the last frame, in ground metres.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_get_progress(
    engine: Option<&hairpin_engine>,
    out: Option<&mut f64>,
) -> hairpin_status {
    with_engine(engine, |state| give(out, state.engine.progress()))
}

/// Says where the car is, about once a second. The puck shows from the first fix on, and moves
/// smoothly in between.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_set_position(
    engine: Option<&hairpin_engine>,
    fix: *const hairpin_fix,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the caller's promise.
        let fix = unsafe { versioned(fix, "fix") }?;
        Ok(state.engine.set_position(Fix {
            time: seconds(fix.time_s, "time_s")?,
            position: fix.position.checked("position")?,
            speed_m_s: fix.speed_m_s,
            heading: fix.has_heading.then_some(fix.heading),
            progress_m: fix.has_progress.then_some(fix.progress_m),
        })?)
    })
}

/// Hides the puck until the next fix. Views that follow the car wait where they are.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_clear_position(engine: Option<&hairpin_engine>) -> hairpin_status {
    with_engine(engine, |state| {
        state.engine.clear_position();
        Ok(())
    })
}

/// Where the puck is at the engine's time. It is not found before the first fix.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_get_position(
    engine: Option<&hairpin_engine>,
    out: Option<&mut hairpin_pose>,
    found: Option<&mut bool>,
) -> hairpin_status {
    with_engine(engine, |state| give_any(out, found, state.engine.position().map(Into::into)))
}
