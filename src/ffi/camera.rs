//! Where a view looks, and the ways in which it moves by itself.

use super::arguments::{give, initialize, required, seconds, versioned_or_null};
use super::engine::{hairpin_engine, with_view};
use super::status::{call, hairpin_status};
use super::values::{hairpin_camera, hairpin_view_id};
use crate::{Follow, Overview, Padding};

/// How a view follows the car. Start from `hairpin_follow_init`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_follow {
    /// The size of this struct.
    pub struct_size: usize,
    /// Whether the way that the car is going is up in the picture.
    pub is_heading_up: bool,
    /// If not, the compass direction that is: 0 for north.
    pub bearing: f64,
    /// Degrees away from looking straight down. It gets less where a ridge would hide the car.
    pub pitch: f64,
    /// The zoom while the car stands.
    pub slow_zoom: f64,
    /// The zoom from 120 km/h on.
    pub fast_zoom: f64,
}

/// How a view shows the whole route. Start from `hairpin_overview_init`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_overview {
    /// The size of this struct.
    pub struct_size: usize,
    /// Degrees away from looking straight down.
    pub pitch: f64,
    /// The compass direction that is up in the picture.
    pub bearing: f64,
    /// The logical pixels that stay free inside the view's padding, on every side.
    pub margin_px: f64,
    /// The closest that it comes to a short route.
    pub max_zoom: f64,
}

/// How much of each edge of a view the host's widgets cover, in logical pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct hairpin_padding {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// Where a view looks. While it moves by itself, that is as of its last frame.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_get_camera(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    out: Option<&mut hairpin_camera>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| give(out, engine.camera(view)?.into()))
}

/// Moves a view's camera at once. Like each of the calls that move it, this ends whatever the
/// camera was doing, such as following the car.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_set_camera(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    camera: Option<&hairpin_camera>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        Ok(engine.set_camera(view, (*required(camera, "camera")?).into())?)
    })
}

/// Pans, zooms and turns to a camera, over a time that starts with the view's next frame.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_ease_to(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    camera: Option<&hairpin_camera>,
    duration_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        let camera = (*required(camera, "camera")?).into();
        Ok(engine.ease_to(view, camera, seconds(duration_s, "duration_s")?)?)
    })
}

/// The same, but zooming out on the way, as far as the distance calls for.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_fly_to(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    camera: Option<&hairpin_camera>,
    duration_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        let camera = (*required(camera, "camera")?).into();
        Ok(engine.fly_to(view, camera, seconds(duration_s, "duration_s")?)?)
    })
}

/// Gives the defaults: heading up, from behind and above the car.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_follow_init(
    out: *mut hairpin_follow,
    struct_size: usize,
) -> hairpin_status {
    let Follow { bearing, pitch, slow_zoom, fast_zoom } = Follow::default();
    let (is_heading_up, bearing) = (bearing.is_none(), bearing.unwrap_or_default());
    let follow =
        hairpin_follow { struct_size, is_heading_up, bearing, pitch, slow_zoom, fast_zoom };
    // SAFETY: the caller's promise.
    call(|| unsafe { initialize(out, struct_size, follow) })
}

/// Flies to the car, once there is a fix, and keeps it at the view's focal point. The view looks
/// over ridges that would hide it, and loads the tiles of the route ahead. `follow` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_view_follow(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    follow: *const hairpin_follow,
    duration_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        // SAFETY: the caller's promise.
        let follow = unsafe { versioned_or_null(follow, "follow") }?.map(|it| Follow {
            bearing: (!it.is_heading_up).then_some(it.bearing),
            pitch: it.pitch,
            slow_zoom: it.slow_zoom,
            fast_zoom: it.fast_zoom,
        });
        Ok(engine.follow(view, follow.unwrap_or_default(), seconds(duration_s, "duration_s")?)?)
    })
}

/// Whether a view still follows the car.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_is_following(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    out: Option<&mut bool>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| give(out, engine.following(view)?.is_some()))
}

/// Gives the defaults: north up, from straight above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_overview_init(
    out: *mut hairpin_overview,
    struct_size: usize,
) -> hairpin_status {
    let Overview { pitch, bearing, margin_px, max_zoom } = Overview::default();
    let overview = hairpin_overview { struct_size, pitch, bearing, margin_px, max_zoom };
    // SAFETY: the caller's promise.
    call(|| unsafe { initialize(out, struct_size, overview) })
}

/// Flies to where the whole route shows inside the view's padding, and keeps it so when the route,
/// the padding or the size changes. It fails if there is no route. `overview` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_view_overview(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    overview: *const hairpin_overview,
    duration_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        // SAFETY: the caller's promise.
        let overview = unsafe { versioned_or_null(overview, "overview") }?.map(|it| Overview {
            pitch: it.pitch,
            bearing: it.bearing,
            margin_px: it.margin_px,
            max_zoom: it.max_zoom,
        });
        Ok(engine.overview(
            view,
            overview.unwrap_or_default(),
            seconds(duration_s, "duration_s")?,
        )?)
    })
}

/// Says how much of a view the host's widgets cover. The focal point, where the camera's centre
/// appears, moves with the area that is left.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_set_padding(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    padding: hairpin_padding,
    duration_s: f64,
) -> hairpin_status {
    let hairpin_padding { left, top, right, bottom } = padding;
    with_view(engine, view, |engine, view| {
        let padding = Padding { left, top, right, bottom };
        Ok(engine.set_padding(view, padding, seconds(duration_s, "duration_s")?)?)
    })
}

/// Moves the focal point within that area, from (0, 0) at its top left to (1, 1) at its bottom
/// right. At first it is in the middle.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_set_focus(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    x: f64,
    y: f64,
    duration_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        Ok(engine.set_focus(view, [x, y], seconds(duration_s, "duration_s")?)?)
    })
}
