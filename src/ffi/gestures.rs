//! Moves a view's camera by touch and mouse.

use super::arguments::{finite, required, seconds};
use super::engine::{hairpin_engine, with_view};
use super::status::{Result, call, create, destroy, hairpin_status, misuse};
use super::values::{hairpin_point, hairpin_view_id};
use crate::{Gestures, Pointer};

/// Drags, zooms, rotates and tilts a view, with inertia. Tell it of input as that comes, with times
/// on any one clock, and apply it before each frame. One thread may use it at a time.
pub struct hairpin_gestures(Gestures);

/// A finger, by any number from 0 that tells it from the others, or one of the `HAIRPIN_POINTER_`
/// values. One finger drags. Two pinch and twist, or tilt if they move up or down side by side.
pub type hairpin_pointer = i64;

/// A mouse that drags the ground.
pub const HAIRPIN_POINTER_DRAG: hairpin_pointer = -1;

/// A mouse that rotates the map by moving sideways, and tilts it by moving up and down.
pub const HAIRPIN_POINTER_TURN: hairpin_pointer = -2;

fn read(pointer: hairpin_pointer) -> Result<Pointer> {
    match pointer {
        HAIRPIN_POINTER_DRAG => Ok(Pointer::Drag),
        HAIRPIN_POINTER_TURN => Ok(Pointer::Turn),
        0.. => Ok(Pointer::Finger(pointer.unsigned_abs())),
        _ => Err(misuse(format!("`pointer` is {pointer}, which is no finger and no mouse"))),
    }
}

fn with_gestures(
    gestures: Option<&mut hairpin_gestures>,
    body: impl FnOnce(&mut Gestures) -> Result,
) -> hairpin_status {
    call(|| body(&mut required(gestures, "gestures")?.0))
}

/// Makes gestures for one view.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_create(
    out: Option<&mut *mut hairpin_gestures>,
) -> hairpin_status {
    create(out, || Ok(hairpin_gestures(Gestures::default())))
}

/// Frees them.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_destroy(gestures: Option<Box<hairpin_gestures>>) {
    destroy(gestures);
}

/// A pointer has come down. This stops a glide.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_press(
    gestures: Option<&mut hairpin_gestures>,
    pointer: hairpin_pointer,
    point: hairpin_point,
) -> hairpin_status {
    with_gestures(gestures, |gestures| {
        gestures.press(read(pointer)?, point.checked("point")?);
        Ok(())
    })
}

/// A pointer has moved. One that is not down does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_move(
    gestures: Option<&mut hairpin_gestures>,
    pointer: hairpin_pointer,
    point: hairpin_point,
    time_s: f64,
) -> hairpin_status {
    with_gestures(gestures, |gestures| {
        gestures.move_to(read(pointer)?, point.checked("point")?, seconds(time_s, "time_s")?);
        Ok(())
    })
}

/// A pointer has gone up. If it was the last and was moving, the map glides on.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_release(
    gestures: Option<&mut hairpin_gestures>,
    pointer: hairpin_pointer,
    time_s: f64,
) -> hairpin_status {
    with_gestures(gestures, |gestures| {
        gestures.release(read(pointer)?, seconds(time_s, "time_s")?);
        Ok(())
    })
}

/// Forgets all pointers and stops, as when the system has taken the input away.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_cancel(
    gestures: Option<&mut hairpin_gestures>,
) -> hairpin_status {
    call(|| required(gestures, "gestures").map(|gestures| gestures.0.cancel()))
}

/// Zooms smoothly by some levels about a point, as for a wheel or a knob.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_zoom(
    gestures: Option<&mut hairpin_gestures>,
    point: hairpin_point,
    levels: f64,
    time_s: f64,
) -> hairpin_status {
    with_gestures(gestures, |gestures| {
        let [levels] = finite([levels], "levels")?;
        gestures.zoom(point.checked("point")?, levels, seconds(time_s, "time_s")?);
        Ok(())
    })
}

/// Whether there is anything to apply. While there is, the host should draw.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_are_moving(gestures: Option<&hairpin_gestures>) -> bool {
    gestures.is_some_and(|gestures| gestures.0.is_moving())
}

/// Moves a view's camera by all that is due at this time.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_gestures_apply(
    gestures: Option<&mut hairpin_gestures>,
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    time_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        Ok(required(gestures, "gestures")?.0.apply(engine, view, seconds(time_s, "time_s")?)?)
    })
}
