//! `hairpin bench`: the first camera cold, and then the whole path twice.
//!
//! Every timed frame has all its tiles, is finished on the device and is read back.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hairpin::{Camera, LonLat, Offscreen, PartialCamera, Stats, ViewId};

use crate::view_flags::ViewFlags;
use crate::{Result, start, usage};

const MAX_PATH_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Bench {
    /// A list of {center: [lon, lat], zoom, pitch, bearing}
    #[arg(long, value_name = "CAMERAS.json")]
    path: PathBuf,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct PathStep {
    center: Option<[f64; 2]>,
    zoom: Option<f64>,
    pitch: Option<f64>,
    bearing: Option<f64>,
}

#[derive(serde::Serialize)]
struct Report {
    device: String,
    size_px: [u32; 2],
    frames: usize,
    first_frame_ms: f64,
    tile_cpu_ms: f64,
    peak_rss_mb: f64,
    first_pass: Pass,
    warm_pass: Pass,
    totals: Stats,
}

#[derive(serde::Serialize)]
struct Pass {
    frame_ms: Percentiles,
    main_cpu_ms: Percentiles,
}

#[derive(serde::Serialize)]
struct Percentiles {
    p50: f64,
    p99: f64,
}

impl Percentiles {
    /// By nearest rank, of at least one sample.
    fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let at = |percent: usize| samples[(samples.len() * percent).div_ceil(100) - 1];
        Self { p50: at(50), p99: at(99) }
    }
}

impl Bench {
    pub fn run(self) -> Result<String> {
        let in_path = |error| format!("{}: {error}", self.path.display());
        let steps = read_path(&self.path).map_err(in_path)?;

        let (start, mut cameras) = (Instant::now(), Vec::new());
        let (mut host, view, device) = start::offscreen(|| {
            let (mut engine, opening) = self.view.open()?;
            cameras.extend(steps.iter().map(|step| step.or(opening)));
            let view = engine.add_view(self.view.viewport(), cameras[0])?;
            Ok((engine, view))
        })?;
        let size_px = host.render(view)?.size_px;
        let first_frame_ms = start.elapsed().as_secs_f64() * 1e3;

        let first_pass = fly(&mut host, view, &cameras)?;
        let tile_cpu_ms = usage::tile_cpu_ms()?;
        let warm_pass = fly(&mut host, view, &cameras)?;
        let report = Report {
            device: device.name().into(),
            size_px,
            frames: cameras.len(),
            first_frame_ms,
            tile_cpu_ms,
            peak_rss_mb: usage::peak_rss_mb()?,
            first_pass,
            warm_pass,
            totals: host.engine().stats(),
        };
        Ok(serde_json::to_string_pretty(&report)? + "\n")
    }
}

fn read_path(path: &Path) -> Result<Vec<PartialCamera>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_PATH_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_PATH_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_PATH_BYTES >> 20).into());
    }
    let steps: Vec<PathStep> = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?;
    if steps.is_empty() {
        return Err("the path has no cameras".into());
    }
    let camera = |(index, PathStep { center, zoom, pitch, bearing })| {
        let center = center.map(|[lon, lat]| LonLat::new(lon, lat));
        let camera = PartialCamera { center, zoom, pitch, bearing };
        let checked = camera.or(Camera::default()).validate();
        checked.map(|()| camera).map_err(|error| format!("camera {index}: {error}").into())
    };
    (1..).zip(steps).map(camera).collect()
}

fn fly(host: &mut Offscreen, view: ViewId, cameras: &[Camera]) -> Result<Pass> {
    let (mut frame_ms, mut main_cpu_ms) = (Vec::new(), Vec::new());
    for &camera in cameras {
        let (start, cpu_before) = (Instant::now(), usage::own_cpu_ms());
        host.engine().set_camera(view, camera)?;
        host.render(view)?;
        main_cpu_ms.push(usage::own_cpu_ms() - cpu_before);
        frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(Pass { frame_ms: Percentiles::of(frame_ms), main_cpu_ms: Percentiles::of(main_cpu_ms) })
}
