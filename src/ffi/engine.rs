//! The engine, behind a lock so that any thread may call it.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::arguments::{give_bytes, required, versioned_or_null};
use super::callback::Slot;
use super::ids::Ids;
use super::network::{hairpin_network, or_default};
use super::scene::{built, hairpin_scene};
use super::settings::hairpin_settings;
use super::status::{Failure, Result, c_string, call, create, destroy, hairpin_status};
use super::values::hairpin_view_id;
use crate::{Engine, Error, MarkerId, Settings, ViewId};

/// Loads a scene's tiles on its own threads, and records its views into the host's frames. Any
/// thread may call it, and the calls take turns.
pub struct hairpin_engine {
    state: Mutex<State>,
    pub(super) wake: Arc<Slot<unsafe extern "C" fn(*mut c_void)>>,
}

/// An engine, and the numbers that C knows its parts by.
pub(super) struct State {
    pub(super) engine: Engine,
    /// The device that it was last attached to.
    pub(super) device: vk::Device,
    pub(super) views: Ids<ViewId>,
    pub(super) markers: Ids<MarkerId>,
}

pub(super) fn locked<T>(
    engine: Option<&hairpin_engine>,
    body: impl FnOnce(&mut State) -> Result<T>,
) -> Result<T> {
    let message = "an earlier call met a bug in Hairpin; destroy the engine";
    let broken = |_| Failure(hairpin_status::HAIRPIN_ERROR_INTERNAL, message.into());
    body(&mut *required(engine, "engine")?.state.lock().map_err(broken)?)
}

/// Runs the body of a function of an engine.
pub(super) fn with_engine(
    engine: Option<&hairpin_engine>,
    body: impl FnOnce(&mut State) -> Result,
) -> hairpin_status {
    call(|| locked(engine, body))
}

/// Runs the body of a function of a view.
pub(super) fn with_view(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    body: impl FnOnce(&mut Engine, ViewId) -> Result,
) -> hairpin_status {
    with_engine(engine, |state| body(&mut state.engine, state.views.get(view)?))
}

/// Makes an engine with a copy of a scene, and starts opening its sources. No GPU is needed yet.
/// `settings` and `network` may be null, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_create(
    scene: Option<&mut hairpin_scene>,
    settings: *const hairpin_settings,
    network: Option<&hairpin_network>,
    out: Option<&mut *mut hairpin_engine>,
) -> hairpin_status {
    create(out, || {
        if cfg!(feature = "tracy") {
            super::log::subscribe();
        }
        // SAFETY: the caller's promise.
        let settings = unsafe { versioned_or_null(settings, "settings") }?;
        let settings = settings.map_or_else(Settings::default, |&settings| settings.into());
        let mut engine =
            Engine::new(built(scene)?, Settings { network: or_default(network), ..settings })?;
        let wake = Arc::new(Slot::<unsafe extern "C" fn(_)>::empty());
        let slot = wake.clone();
        // SAFETY: the promise of whoever sets the callback.
        engine.set_wake(move || slot.run(|wake, user| unsafe { wake(user) }));
        let state = State {
            engine,
            device: vk::Device::null(),
            views: Ids::of("view"),
            markers: Ids::of("marker"),
        };
        Ok(hairpin_engine { state: state.into(), wake })
    })
}

/// Frees an engine, its views and its Vulkan objects, and waits for its threads. Every frame that
/// it recorded must have completed, its device must still exist, and no other call may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_destroy(engine: Option<Box<hairpin_engine>>) {
    engine.iter().for_each(|engine| engine.wake.set(None, std::ptr::null_mut()));
    destroy(engine);
}

/// Switches to another scene. The old picture stays until the new one is ready, or for good if the
/// new scene has a mistake. A source that cannot be opened is left out until it can be: see
/// `hairpin_engine_check_sources`.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_set_scene(
    engine: Option<&hairpin_engine>,
    scene: Option<&mut hairpin_scene>,
) -> hairpin_status {
    call(|| {
        let scene = built(scene)?;
        locked(engine, |state| Ok(state.engine.set_scene(scene)?))
    })
}

/// Takes a scene's changes in place, and redoes only what differs. Colours, visibility, fog, light
/// and the terrain's settings build no geometry.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_update_scene(
    engine: Option<&hairpin_engine>,
    scene: Option<&mut hairpin_scene>,
) -> hairpin_status {
    call(|| {
        let changed = built(scene)?;
        locked(engine, |state| Ok(state.engine.edit_scene(|scene| scene.clone_from(&changed))?))
    })
}

/// Gives back the tiles that no view needs, and the views' images, which their next frames make
/// anew. GPU memory goes once the frames in flight have completed: see `hairpin_engine_collect`.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_trim(engine: Option<&hairpin_engine>) -> hairpin_status {
    with_engine(engine, |state| {
        state.engine.trim();
        Ok(())
    })
}

/// The credits that the host must show with the map, one a line, once their sources are open. `size`
/// gives the room in `text`, and is set to the bytes that are needed with the final zero. With null
/// `text`, that is all that happens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_engine_get_attribution(
    engine: Option<&hairpin_engine>,
    text: *mut c_char,
    size: Option<&mut usize>,
) -> hairpin_status {
    with_engine(engine, |state| {
        let credits = c_string(state.engine.attribution().join("\n"));
        // SAFETY: the caller's promise.
        unsafe { give_bytes(text.cast(), size, credits.as_bytes_with_nul()) }
    })
}

/// Fails with `HAIRPIN_ERROR_SOURCE` while something that a view needs cannot be had, as when the
/// network is gone. The engine goes on trying, and frames can still be drawn.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_engine_check_sources(engine: Option<&hairpin_engine>) -> hairpin_status {
    with_engine(engine, |state| {
        state.engine.outage().map_or(Ok(()), |outage| Err(Error::from(outage).into()))
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::ptr::{null, null_mut};

    use super::hairpin_status::*;
    use super::*;
    use crate::ffi::{hairpin_last_error, hairpin_scene_demo};

    #[test]
    fn a_panic_becomes_a_status_and_the_engine_is_not_used_again() {
        let (mut scene, mut engine) = (null_mut(), null_mut());
        // SAFETY: each handle is used after the call that makes it has succeeded.
        unsafe {
            assert_eq!(hairpin_scene_demo(Some(&mut scene)), HAIRPIN_OK);
            let created = hairpin_engine_create(scene.as_mut(), null(), None, Some(&mut engine));
            assert_eq!(created, HAIRPIN_OK);
            assert_eq!(with_engine(engine.as_ref(), |_| panic!("oh")), HAIRPIN_ERROR_INTERNAL);
            assert_eq!(CStr::from_ptr(hairpin_last_error()), c"a bug in Hairpin: oh");
            assert_eq!(hairpin_engine_trim(engine.as_ref()), HAIRPIN_ERROR_INTERNAL);
            drop((Box::from_raw(scene), Box::from_raw(engine)));
        }
    }
}
