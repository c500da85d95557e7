//! Tiles that the host gives.

use std::ffi::c_void;
use std::sync::Arc;

use super::arguments::{Text, array, required};
use super::callback::Callback;
use super::status::{hairpin_status, reentrant_call};
use crate::{TileProvider, TileRequest};

/// A request for one tile. Finish it exactly once, from any thread and at any time, with
/// `hairpin_tile_request_answer`, `_absent` or `_fail`. Each frees it, even if it fails.
pub struct hairpin_tile_request(TileRequest);

/// Takes a request for a tile whose rows count from the north. It may block.
pub type hairpin_tile_callback = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        request: *mut hairpin_tile_request,
        z: u8,
        x: u32,
        y: u32,
    ),
>;

/// Says that `user` will not be passed again.
pub type hairpin_release_callback = Option<unsafe extern "C" fn(user: *mut c_void)>;

struct Host(Callback<(hairpin_tile_callback, hairpin_release_callback)>);

pub(super) fn provider(
    request: hairpin_tile_callback,
    release: hairpin_release_callback,
    user: *mut c_void,
) -> Arc<dyn TileProvider> {
    Arc::new(Host(Callback { function: (request, release), user }))
}

impl TileProvider for Host {
    fn request(&self, request: TileRequest) {
        self.0.run(|(callback, _), user| {
            let Some(callback) = callback else { return };
            let tile = request.tile();
            let request = Box::into_raw(hairpin_tile_request(request).into());
            // SAFETY: the caller's promise.
            unsafe { callback(user, request, tile.z, tile.x, tile.y) };
        });
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: the caller's promise.
        self.0.run(|(_, release), user| release.map_or((), |release| unsafe { release(user) }));
    }
}

/// Gives the tile's bytes, which may be compressed. A callback may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_tile_request_answer(
    request: Option<Box<hairpin_tile_request>>,
    data: *const c_void,
    size: usize,
) -> hairpin_status {
    reentrant_call(|| {
        // SAFETY: the caller's promise.
        let bytes = unsafe { array(data.cast::<u8>(), size, "data") }?;
        required(request, "request").map(|request| request.0.answer(Some(bytes.into())))
    })
}

/// Says that there is no such tile. A callback may call this.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_tile_request_absent(
    request: Option<Box<hairpin_tile_request>>,
) -> hairpin_status {
    reentrant_call(|| required(request, "request").map(|request| request.0.answer(None)))
}

/// Says that the tile cannot be had just now, so that it is asked for again after a while.
/// A callback may call this.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_tile_request_fail(
    request: Option<Box<hairpin_tile_request>>,
    cause: Text<'_>,
) -> hairpin_status {
    reentrant_call(|| {
        let cause = cause.required("cause")?;
        required(request, "request").map(|request| request.0.fail(cause))
    })
}

/// Whether nobody waits for the tile any more. The request must still be finished.
/// A callback may call this.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_tile_request_is_cancelled(
    request: Option<&hairpin_tile_request>,
) -> bool {
    request.is_none_or(|request| request.0.is_cancelled())
}
