//! Questions about the ground that a view shows.

use super::arguments::give_any;
use super::engine::{hairpin_engine, with_view};
use super::status::hairpin_status;
use super::values::{hairpin_lon_lat, hairpin_point, hairpin_view_id};

/// The true height of the ground in metres. It is not found where no elevation is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_ground_height(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    position: hairpin_lon_lat,
    out: Option<&mut f64>,
    found: Option<&mut bool>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        give_any(out, found, engine.ground_height(view, position.checked("position")?)?)
    })
}

/// Where a point of the ground is in a view. It may be outside the view or behind a ridge, and is
/// not found behind the camera.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_ground_to_screen(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    position: hairpin_lon_lat,
    out: Option<&mut hairpin_point>,
    found: Option<&mut bool>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        let px = engine.ground_to_screen(view, position.checked("position")?)?;
        give_any(out, found, px.map(|[x, y]| hairpin_point { x, y }))
    })
}

/// The ground that a view shows at a point. It is not found in the sky.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_screen_to_ground(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    point: hairpin_point,
    out: Option<&mut hairpin_lon_lat>,
    found: Option<&mut bool>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        let ground = engine.screen_to_ground(view, point.checked("point")?)?;
        give_any(out, found, ground.map(Into::into))
    })
}
