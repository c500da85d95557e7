//! How much of the machine an engine may use.

use super::arguments::{Text, initialize};
use super::status::{call, hairpin_status};
use crate::{Antialiasing, Settings};

/// How much of the machine an engine may use. Start from `hairpin_settings_init` or `_load`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct hairpin_settings {
    /// The size of this struct.
    pub struct_size: usize,
    /// The number of threads that decode and tessellate.
    pub workers: usize,
    /// The most CPU memory for tiles, queues, workers and caches.
    pub cpu_bytes: usize,
    /// The most device memory that the engine allocates. Near it, the map gets coarser.
    pub gpu_bytes: usize,
    /// Tiles that no view needs are evicted above this.
    pub cache_bytes: usize,
    /// The most that one frame of one view copies into GPU memory.
    pub upload_bytes_per_frame: usize,
    /// Whether four samples a pixel smooth buildings and ridges too. Shaders smooth all else.
    pub msaa: bool,
    /// The width of a drape in logical pixels. At 512, terrain is as sharp as a flat map.
    pub drape_px: u32,
    /// The most that one view's drapes may take.
    pub drape_bytes: usize,
    /// The most drapes that one frame of one view redraws.
    pub drapes_per_frame: usize,
    /// From -2 to 2. Each step up halves the distance at which the ground gets coarser.
    pub lod_bias: f64,
}

/// Converts both ways, so that no member can be forgotten in one.
macro_rules! members {
    ($($name:ident),*) => {
        impl From<Settings> for hairpin_settings {
            fn from(settings: Settings) -> Self {
                let msaa = settings.antialiasing == Antialiasing::Msaa;
                Self { struct_size: size_of::<Self>(), msaa, $($name: settings.$name),* }
            }
        }

        impl From<hairpin_settings> for Settings {
            fn from(settings: hairpin_settings) -> Self {
                let antialiasing =
                    if settings.msaa { Antialiasing::Msaa } else { Antialiasing::Shader };
                Self { $($name: settings.$name,)* antialiasing, network: Default::default() }
            }
        }
    };
}

members!(
    workers,
    cpu_bytes,
    gpu_bytes,
    cache_bytes,
    upload_bytes_per_frame,
    drape_px,
    drape_bytes,
    drapes_per_frame,
    lod_bias
);

/// Gives the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_settings_init(
    out: *mut hairpin_settings,
    struct_size: usize,
) -> hairpin_status {
    // SAFETY: the caller's promise.
    call(|| unsafe { initialize(out, struct_size, Settings::default().into()) })
}

/// Reads a profile, such as the installed `share/hairpin/profiles/cluster.toml`. This blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_settings_load(
    path: Text<'_>,
    out: *mut hairpin_settings,
    struct_size: usize,
) -> hairpin_status {
    // SAFETY: the caller's promise.
    call(|| unsafe { initialize(out, struct_size, Settings::load(path.required("path")?)?.into()) })
}
