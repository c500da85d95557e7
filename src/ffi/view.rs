//! Views.

use super::arguments::{Text, array, finite, required, seconds};
use super::engine::{hairpin_engine, with_engine, with_view};
use super::status::{Result, hairpin_status};
use super::values::{hairpin_box, hairpin_camera, hairpin_view_id, hairpin_viewport};
use crate::{Error, Viewport};

/// Adds a view. With a null `camera` it opens where the scene or its data does, and then this blocks
/// until the sources are open.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_add(
    engine: Option<&hairpin_engine>,
    viewport: hairpin_viewport,
    camera: Option<&hairpin_camera>,
    out: Option<&mut hairpin_view_id>,
) -> hairpin_status {
    with_engine(engine, |state| {
        let (out, viewport) = (required(out, "out")?, Viewport::from(viewport));
        viewport.validate().map_err(Error::from)?;
        let camera = match camera {
            Some(&camera) => camera.into(),
            None => state.engine.opening_camera(viewport)?,
        };
        *out = state.views.add(state.engine.add_view(viewport, camera)?);
        Ok(())
    })
}

/// Removes a view. Its frames in flight and the other views are not disturbed.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_remove(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
) -> hairpin_status {
    with_engine(engine, |state| Ok(state.engine.remove_view(state.views.remove(view)?)?))
}

/// Resizes a view.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_set_viewport(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    viewport: hairpin_viewport,
) -> hairpin_status {
    with_view(engine, view, |engine, view| Ok(engine.set_viewport(view, viewport.into())?))
}

/// Fades a view to one of the scene's themes, such as `day` or `night`. Nothing is decoded or
/// tessellated. The view keeps the theme in later scenes that have one of that name.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_set_theme(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    theme: Text<'_>,
    fade_s: f64,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        Ok(engine.set_theme(view, theme.required("theme")?, seconds(fade_s, "fade_s")?)?)
    })
}

/// Keeps a view's labels out of the places of the host's widgets. These replace those given before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_view_keep_clear(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    boxes: *const hairpin_box,
    count: usize,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        // SAFETY: the caller's promise.
        let boxes = unsafe { array(boxes, count, "boxes") }?.iter();
        let boxes = boxes.map(|it| finite([it.left, it.top, it.right, it.bottom], "boxes"));
        Ok(engine.keep_clear(view, &boxes.collect::<Result<Vec<_>>>()?)?)
    })
}

/// Does a frame's work on tiles without drawing, even before the engine has a device.
/// `has_all_tiles` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_update(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    has_all_tiles: Option<&mut bool>,
) -> hairpin_status {
    with_view(engine, view, |engine, view| {
        *has_all_tiles.unwrap_or(&mut false) = engine.update(view)?;
        Ok(())
    })
}

/// Blocks until a view has all its tiles. Its next frame is then the settled picture.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_load(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
) -> hairpin_status {
    with_view(engine, view, |engine, view| Ok(engine.load(view)?))
}
