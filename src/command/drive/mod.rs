//! `hairpin drive`: a made-up car that sends one fix a second, and a view that follows it.

mod car;
#[cfg(feature = "window")]
mod window;

use std::path::{Path, PathBuf};
use std::time::Duration;

use hairpin::{Device, Engine, Error, Follow, Offscreen, Route, ViewId};

use self::car::Car;
use crate::Result;
use crate::values::number_within;
use crate::view_flags::ViewFlags;

/// The car is below the middle, so that more of the way ahead shows.
const FOCUS: [f64; 2] = [0.5, 0.7];
/// How long the flight from `--center` to the car takes.
const APPROACH: Duration = Duration::from_secs(3);
/// How many frames are written unless the flags say.
const FRAMES: u32 = 300;

#[derive(clap::Args)]
#[command(mut_arg("scene", |scene| scene.requires("route")))]
pub struct Drive {
    /// Write numbered PNG files to this folder, and open no window
    #[arg(short, long, value_name = "DIR", required = cfg!(not(feature = "window")))]
    output: Option<PathBuf>,
    /// In kilometres an hour
    #[arg(long, value_name = "KM/H", default_value = "60", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| number_within(text, 2.0, 3600.0))]
    speed: f64,
    /// Frames to a second of the drive
    #[arg(long, value_name = "N", default_value = "30", requires = "output")]
    #[arg(allow_negative_numbers = true, value_parser = |text: &str| number_within(text, 0.001, 1000.0))]
    fps: f64,
    /// Write at most so many frames [default: 300]
    #[arg(long, value_name = "N", requires = "output", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Write at most so many seconds of the drive instead
    #[arg(long, value_name = "S", requires = "output", conflicts_with = "frames")]
    #[arg(allow_negative_numbers = true, value_parser = |text: &str| number_within(text, 0.001, 1e6))]
    seconds: Option<f64>,
    #[command(flatten)]
    view: ViewFlags,
}

impl Drive {
    pub fn run(self) -> Result<String> {
        let (mut engine, camera) = self.view.open()?;
        let route = engine.route().cloned().map_or_else(Route::demo, Ok)?;
        let mut car = Car::new(route.track().clone(), engine.progress(), self.speed / 3.6);
        engine.set_route(route)?;
        car.drive(&mut engine, Duration::ZERO)?;

        let given = self.view.camera();
        let usual = Follow::HEADING_UP;
        let follow = Follow {
            bearing: given.bearing,
            pitch: given.pitch.unwrap_or(usual.pitch),
            slow_zoom: given.zoom.unwrap_or(usual.slow_zoom),
            fast_zoom: given.zoom.unwrap_or(usual.fast_zoom),
        };
        let view = engine.add_view(self.view.viewport(), camera)?;
        if given.bearing.is_none() {
            engine.set_focus(view, FOCUS, Duration::ZERO)?;
        }
        engine.follow(view, follow, given.center.map_or(Duration::ZERO, |_| APPROACH))?;
        #[cfg(feature = "window")]
        if self.output.is_none() {
            return window::show(&self.view.title(), engine, view, car, follow);
        }
        self.write_frames(engine, view, car, self.output.as_ref().ok_or("there is no folder")?)
    }

    fn write_frames(
        &self,
        engine: Engine,
        view: ViewId,
        mut car: Car,
        folder: &Path,
    ) -> Result<String> {
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::Write { path: folder.into(), cause })?;
        let of_seconds = self.seconds.map(|seconds| (seconds * self.fps).round().max(1.0) as u32);
        let most = self.frames.or(of_seconds).unwrap_or(FRAMES);
        // The last frame is the first that shows the car at the end.
        let count = most.min(((car.arrival_s() * self.fps).ceil() as u32).saturating_add(1));

        let mut host = Offscreen::new(engine, Device::open(None)?)?;
        let bar = indicatif::ProgressBar::new(count.into());
        for frame in bar.wrap_iter(0..count) {
            car.drive(host.engine(), Duration::from_secs_f64(f64::from(frame) / self.fps))?;
            host.engine().load_tiles(view)?;
            host.render_now(view)?.save_png(folder.join(format!("{frame:05}.png")))?;
        }
        bar.finish_and_clear();
        let (reached_m, length_m) = (host.engine().progress(), car.length_m());
        Ok(format!(
            "{count} frames in {}, to {reached_m:.0} of {length_m:.0} m\n",
            folder.display()
        ))
    }
}
