//! The engine's clock, and drawing on demand.

use std::ffi::c_void;

use super::arguments::{give, required, seconds};
use super::engine::{hairpin_engine, with_engine, with_view};
use super::status::{call, hairpin_status};
use super::values::hairpin_view_id;

/// Says that something has come which a view may want to show. It should only signal the host's
/// thread, which then asks each view whether it needs a frame.
pub type hairpin_wake_callback = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// Sets the time of the calls and frames that follow, in seconds on any clock of the host's. All
/// that moves or fades goes by it. Until the first call, the engine reads the system's.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_set_time(
    engine: Option<&hairpin_engine>,
    time_s: f64,
) -> hairpin_status {
    with_engine(engine, |state| seconds(time_s, "time_s").map(|time| state.engine.set_time(time)))
}

/// The time on that clock, which fixes are stamped with.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_get_time(
    engine: Option<&hairpin_engine>,
    out: Option<&mut f64>,
) -> hairpin_status {
    with_engine(engine, |state| give(out, state.engine.time().as_secs_f64()))
}

/// Sets or, with null, removes the wake callback. When this returns, the one before is no longer
/// running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_set_wake(
    engine: Option<&hairpin_engine>,
    callback: hairpin_wake_callback,
    user: *mut c_void,
) -> hairpin_status {
    call(|| required(engine, "engine").map(|engine| engine.wake.set(callback, user)))
}

/// Sets a view's rate, as the least time between the frames that it asks for. At first it is 0.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_set_frame_interval(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    interval_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        Ok(engine.set_frame_interval(view, seconds(interval_s, "interval_s")?)?)
    })
}

/// Whether a frame of the view would differ from its last, and is due at its rate.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_needs_frame(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    out: Option<&mut bool>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| give(out, engine.needs_frame(view)?))
}

/// The seconds until the view needs a frame: 0 for now, and infinity if it needs none until the
/// host changes something or is woken.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_next_frame_in(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    out: Option<&mut f64>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        give(out, engine.next_frame_in(view)?.map_or(f64::INFINITY, |wait| wait.as_secs_f64()))
    })
}
