//! How much of the machine an engine may use, and the profiles that say so.

use std::path::Path;

use serde::{Deserialize, Deserializer};

use super::Error;
use super::budget::Budget;
use crate::scene::{SceneError, read_text};
use crate::source::Network;

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Antialiasing {
    /// In the shaders, for all that lies on the map.
    #[default]
    Shader,
    /// With four samples a pixel as well, which also smooths buildings and ridges.
    Msaa,
}

/// How much of the machine an engine may use. A profile has the same keys, with sizes in MiB.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The number of threads that run the stages. The default is one a core, up to four.
    pub workers: usize,
    /// The most CPU memory for tiles, queues, workers and caches. The scene's own data is extra.
    #[serde(rename = "cpu_memory_mb", deserialize_with = "mebibytes")]
    pub cpu_bytes: usize,
    /// The most device memory that the engine allocates. Near it, the map gets coarser.
    #[serde(rename = "gpu_memory_mb", deserialize_with = "mebibytes")]
    pub gpu_bytes: usize,
    /// Tiles that no view needs are evicted while all tiles together are larger than this.
    #[serde(rename = "cache_mb", deserialize_with = "mebibytes")]
    pub cache_bytes: usize,
    /// The most that one frame of one view copies into GPU memory.
    #[serde(rename = "upload_mb_per_frame", deserialize_with = "mebibytes")]
    pub upload_bytes_per_frame: usize,
    /// How edges are smoothed.
    pub antialiasing: Antialiasing,
    /// The width of a drape in logical pixels. At 512, terrain is as sharp as a flat map.
    pub drape_px: u32,
    /// The most that one view's drapes may take. At the limit terrain gets blurrier, the distance
    /// first.
    #[serde(rename = "drape_mb", deserialize_with = "mebibytes")]
    pub drape_bytes: usize,
    /// The most drapes that one frame of one view redraws. The others keep their old content, or
    /// borrow their parent's, until their turn comes. Ground that would be bare does not wait.
    pub drapes_per_frame: usize,
    /// From -2 to 2. Each step up halves the distance at which the ground gets coarser.
    pub lod_bias: f64,
    /// The connections and the disk cache for sources on servers.
    #[serde(skip)]
    pub network: Network,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            workers: std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4)),
            cpu_bytes: 512 << 20,
            gpu_bytes: 2048 << 20,
            cache_bytes: 64 << 20,
            upload_bytes_per_frame: 4 << 20,
            antialiasing: Antialiasing::default(),
            drape_px: 512,
            drape_bytes: 256 << 20,
            drapes_per_frame: 6,
            lod_bias: 0.0,
            network: Network::default(),
        }
    }
}

fn mebibytes<'de, D: Deserializer<'de>>(from: D) -> Result<usize, D::Error> {
    let size = f64::deserialize(from)?;
    let bytes = (0.0..=1e6).contains(&size).then(|| (size * f64::from(1 << 20)) as usize);
    bytes.ok_or_else(|| serde::de::Error::custom("expected a size from 0 to 1000000 MiB"))
}

impl Settings {
    /// Reads a profile. What it leaves out has its default. This blocks.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let at = |place, message: &str| SceneError::in_file(path, &text, place, message);
        let of_toml = |error| SceneError::in_toml(path, &text, &error);
        let keys = toml::de::DeTable::parse(&text).map_err(of_toml)?;
        let settings =
            Self::deserialize(toml::de::Deserializer::from(keys.clone())).map_err(of_toml)?;
        match settings.mistake() {
            Some((key, message)) => {
                Err(at(keys.get_ref().get(key).map_or(0, |it| it.span().start), &message).into())
            }
            None => Ok(settings),
        }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.mistake().map_or(Ok(()), |(key, message)| Err(SceneError::value(key, message).into()))
    }

    /// The profile's key for the first value that is out of range, and what is wrong with it.
    fn mistake(&self) -> Option<(&'static str, String)> {
        let (cpu, gpu) = (Budget::least_cpu_bytes(self.workers.min(256)), Budget::LEAST_GPU_BYTES);
        let rules = [
            ("workers", (1..=256).contains(&self.workers), "there must be 1 to 256 workers".into()),
            (
                "cpu_memory_mb",
                self.cpu_bytes >= cpu,
                format!("{} workers need {} MiB of CPU memory or more", self.workers, cpu >> 20),
            ),
            (
                "gpu_memory_mb",
                self.gpu_bytes >= gpu,
                format!("a map needs {} MiB of GPU memory or more", gpu >> 20),
            ),
            (
                "upload_mb_per_frame",
                self.upload_bytes_per_frame > 0,
                "the upload budget must be above zero".into(),
            ),
            (
                "drape_px",
                (128..=1024).contains(&self.drape_px),
                "a drape must be 128 to 1024 px wide".into(),
            ),
            (
                "drapes_per_frame",
                self.drapes_per_frame > 0,
                "a frame must redraw at least one drape".into(),
            ),
            (
                "lod_bias",
                (-2.0..=2.0).contains(&self.lod_bias),
                "the LOD bias must be from -2 to 2".into(),
            ),
        ];
        rules.into_iter().find(|(_, holds, _)| !holds).map(|(key, _, message)| (key, message))
    }
}
