//! A seeded endurance test: `cargo run --release --example soak`.
//!
//! One engine for each profile goes through rounds, under the validation layer. A round is a storm
//! of random calls and faults, after which the map must settle to the picture of a new engine, and
//! then give back all that it took. The seed fixes the calls, but not the timing of threads.
//!
//! It reads `/proc`, and so needs Linux.

#[path = "../../examples/guest/canvas.rs"]
#[allow(unsafe_code)]
mod canvas;
#[allow(unsafe_code)]
mod display;
mod drive;
mod gauges;
mod panics;
mod provider;
mod round;
mod storm;
mod watchdog;
mod world;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use fastrand::Rng;
use hairpin::{Device, Settings, ValidationLog};

use crate::drive::Drive;
use crate::gauges::mib;
use crate::round::Figures;
use crate::watchdog::ensure;
use crate::world::World;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Drives a map through random calls and faults, and fails at the first thing that goes wrong.
#[derive(Parser)]
struct Flags {
    /// Fixes the calls and the faults.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The time for all profiles together. The checks after the last storm of each come on top.
    #[arg(long, default_value_t = 1800)]
    seconds: u32,
    /// The steps of a round.
    #[arg(long, default_value_t = 200)]
    steps: u32,
    /// The number of the first round, to repeat one that failed.
    #[arg(long, default_value_t = 1)]
    round: u32,
    /// A profile's file; may be repeated. Without it, the three in profiles/.
    #[arg(long)]
    profile: Vec<PathBuf>,
}

fn main() {
    let flags = Flags::parse();
    watchdog::start(flags.seed);
    panics::install();
    run(&flags).unwrap_or_else(|error| watchdog::fail(error));
}

fn run(flags: &Flags) -> Result {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("profiles");
    let own = ["cluster", "center-display", "desktop"].map(|it| folder.join(format!("{it}.toml")));
    let profiles = if flags.profile.is_empty() { &own[..] } else { &flags.profile };
    let (start, world) = (Instant::now(), World::make()?);
    for (done, profile) in (1..).zip(profiles) {
        let share = Duration::from_secs(flags.seconds.into()) * done / profiles.len() as u32;
        soak(flags, profile, &world, start + share)?;
    }
    println!("passed: seed {}, {} s", flags.seed, start.elapsed().as_secs());
    Ok(())
}

/// One engine, on a device of its own.
fn soak(flags: &Flags, profile: &Path, world: &World, end: Instant) -> Result {
    let name = profile.file_stem().unwrap_or_default().to_string_lossy();
    let (settings, log) = (Settings::load(profile)?, ValidationLog::default());
    let device = Device::open(Some(&log))?;
    watchdog::listen_to(log);
    let before = gauges::without_engines(usize::MAX)?;
    let mut drive = Drive::new(&device, settings.clone(), world)?;
    let mut figures = Figures::new(before);
    for number in flags.round.. {
        watchdog::begin(format!("profile {name}, round {number}"));
        let keys = name.bytes().map(u64::from).chain([number.into()]);
        let seed = keys.fold(flags.seed, |seed, key| Rng::with_seed(seed ^ key).u64(..));
        round::play(&mut drive, &mut Rng::with_seed(seed), (flags.steps, end), &mut figures)?;
        if Instant::now() > end {
            break;
        }
    }
    watchdog::begin(format!("profile {name}, at the end"));
    let (frames, tiles) = (drive.display.frames(), drive.engine.stats().tiles);
    let repeated = drive.display.repeated;
    drop(drive);
    gauges::without_engines(before.files)?;
    ensure!(std::sync::Arc::into_inner(device).is_some(), "something still holds the device");
    watchdog::check()?;

    let Figures { rests, peak_heap_bytes, peak_gpu_bytes, slowest_drop, steps, compared, .. } =
        figures;
    let (first, last) = (rests[0], rests[rests.len() - 1]);
    println!(
        "{name}: {} rounds, {steps} steps, {compared} pictures compared
  frames: {frames}, and {repeated} that lacked memory at the first try
  tiles: {} loaded, {} cancelled, {} evicted, {} damaged; {} panics contained
  peak: heap {:.1} of {:.0} MiB, GPU {:.1} of {:.0} MiB; slowest drop {} ms
  before the engine:     {before}
  after the first round: {first}
  after the last round:  {last}",
        rests.len(),
        tiles.loaded,
        tiles.cancelled,
        tiles.evicted,
        tiles.damaged,
        panics::take_count(),
        mib(peak_heap_bytes),
        mib(settings.cpu_bytes),
        mib(peak_gpu_bytes),
        mib(settings.gpu_bytes),
        slowest_drop.as_millis(),
    );
    Ok(())
}
