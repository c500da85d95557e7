//! One round: a storm, the calm after it, and a rest.

use std::time::{Duration, Instant};

use fastrand::Rng;
use hairpin::{Camera, Marker, Scene, Texture, ViewId, Viewport};

use crate::drive::Drive;
use crate::gauges::{self, HEAP, Reading, mib};
use crate::provider::Fault;
use crate::watchdog::{self, ensure};
use crate::{Result, panics, storm};

const FEWEST_STEPS: u32 = 20;
const VIEWPORT: Viewport = Viewport::new(192, 128);
/// Two engines may differ faintly at the edges of glyphs.
const TOLERANCE: u8 = 16;
/// The atlases, and blocks of memory that they keep from being freed.
const GPU_AT_REST_BYTES: u64 = 64 << 20;
/// Well above the longest wait between attempts at a source.
const PATIENCE: Duration = Duration::from_secs(40);
/// A drop that waits for a stalled source takes far longer, and any other far less.
const LONGEST_DROP: Duration = Duration::from_secs(10);

/// What has been measured of one engine.
pub struct Figures {
    before: Reading,
    /// One for each round.
    pub rests: Vec<Reading>,
    pub peak_heap_bytes: usize,
    pub peak_gpu_bytes: usize,
    pub slowest_drop: Duration,
    pub steps: u32,
    pub compared: u32,
}

impl Figures {
    /// `before` is from before the engine was made.
    pub fn new(before: Reading) -> Self {
        let (peak_heap_bytes, peak_gpu_bytes, slowest_drop, steps, compared) = Default::default();
        Self {
            before,
            rests: Vec::new(),
            peak_heap_bytes,
            peak_gpu_bytes,
            slowest_drop,
            steps,
            compared,
        }
    }

    fn check_caps(&mut self, drive: &Drive<'_>) -> Result {
        let heap = HEAP.peak_usage().saturating_sub(self.before.heap_bytes);
        let gpu = drive.engine.stats().gpu_bytes as usize;
        ensure!(heap <= drive.settings.cpu_bytes, "{:.1} MiB of heap is over the cap", mib(heap));
        ensure!(gpu <= drive.settings.gpu_bytes, "{:.1} MiB on the GPU is over the cap", mib(gpu));
        self.peak_heap_bytes = self.peak_heap_bytes.max(heap);
        self.peak_gpu_bytes = self.peak_gpu_bytes.max(gpu);
        Ok(())
    }
}

/// The storm has so many steps, unless it ends early at `end`.
pub fn play(
    drive: &mut Drive<'_>,
    rng: &mut Rng,
    (steps, end): (u32, Instant),
    figures: &mut Figures,
) -> Result {
    HEAP.reset_peak_usage();
    let (does_damage, damaged) = (rng.bool(), drive.engine.stats().tiles.damaged);
    drive.world.mend(rng)?;
    drive.engine.set_scene(drive.world.scene(&drive.faults, rng)?)?;
    drive.views.push(drive.engine.add_view(VIEWPORT, storm::camera(drive.world, rng))?);
    for _ in (0..steps).take_while(|&step| step < FEWEST_STEPS || Instant::now() < end) {
        figures.steps += 1;
        storm::step(drive, does_damage, rng)?;
        figures.check_caps(drive)?;
    }

    watchdog::step("ending the faults")?;
    let camera = storm::camera(drive.world, rng);
    let view = calm_down(drive, camera, does_damage, rng)?;
    watchdog::step("drawing with a new engine")?;
    let (mut twin, twin_view) = twin_of(drive, view, camera)?;
    let right = twin.settle(twin_view, PATIENCE)?.ok_or("it never settles")?;
    let is_coarse = twin.engine.stats().coarsening > 0;
    watchdog::step("dropping an engine with work in flight")?;
    figures.slowest_drop = figures.slowest_drop.max(drop_at_work(twin, twin_view, rng)?);
    watchdog::step("settling")?;
    figures.compared += u32::from(await_picture(drive, view, &right, is_coarse)?);
    let more = drive.engine.stats().tiles.damaged - damaged;
    ensure!(does_damage || more == 0, "{more} sound tiles were read as damaged");

    watchdog::step("resting")?;
    empty(drive)?;
    let rest = gauges::at_rest(figures.before, &figures.rests, drive.settings.workers)?;
    figures.rests.push(rest);
    Ok(())
}

/// Ends all faults, and leaves one view that holds still.
fn calm_down(
    drive: &mut Drive<'_>,
    camera: Camera,
    was_damaged: bool,
    rng: &mut Rng,
) -> Result<ViewId> {
    panics::in_stage(0);
    drive.faults.set(Fault::None, 0);
    drive.world.mend(rng)?;
    let engine = &mut drive.engine;
    drive.views.drain(1..).try_for_each(|view| engine.remove_view(view))?;
    let view = drive.views[0];
    engine.clear_position();
    engine.set_viewport(view, VIEWPORT)?;
    engine.set_camera(view, camera)?;
    // The markers' atlas takes memory from the drapes, so the new engine must come to have one too.
    let image = Texture::from_rgba([2; 2], vec![[255; 4]; 4])?;
    drive.add_marker(Marker::new(camera.center).image(image, 1.0))?;
    if was_damaged {
        let engine = &mut drive.engine;
        // A damaged tile is not asked for again while its source is open.
        let (scene, route) = (engine.scene().clone(), engine.route().cloned());
        engine.set_route(None)?;
        engine.set_scene(Scene::new())?;
        engine.load(view)?;
        engine.set_scene(scene)?;
        engine.set_route(route)?;
    }
    Ok(view)
}

/// A new engine that has been told only how things stand now.
fn twin_of<'a>(drive: &Drive<'a>, view: ViewId, camera: Camera) -> Result<(Drive<'a>, ViewId)> {
    let mut twin = Drive::new(&drive.display.device, drive.settings.clone(), drive.world)?;
    drive.markers.iter().try_for_each(|(_, marker)| twin.add_marker(marker.clone()))?;
    twin.engine.set_scene(drive.engine.scene().clone())?;
    twin.engine.set_route(drive.engine.route().cloned())?;
    twin.engine.set_progress(drive.engine.progress())?;
    let own = twin.engine.add_view(VIEWPORT, camera)?;
    twin.engine.set_theme(own, drive.engine.theme(view)?, Duration::ZERO)?;
    Ok((twin, own))
}

/// Returns how long the drop took.
fn drop_at_work(mut drive: Drive<'_>, view: ViewId, rng: &mut Rng) -> Result<Duration> {
    drive.faults.set(Fault::Blocking, rng.u64(..));
    drive.engine.set_scene(drive.world.scene(&drive.faults, rng)?)?;
    drive.engine.set_route(drive.world.road.clone())?;
    for _ in 0..rng.u8(1..6) {
        drive.engine.set_camera(view, storm::camera(drive.world, rng))?;
        drive.engine.update(view)?;
        std::thread::sleep(Duration::from_millis(2));
    }
    let start = Instant::now();
    drop(drive.engine);
    let took = start.elapsed();
    drive.faults.set(Fault::None, 0);
    ensure!(took < LONGEST_DROP, "it took {took:?}");
    Ok(took)
}

/// An archive that has been replaced may still show in a complete frame, but then the engine must
/// ask for another. Returns false if the memory caps have made either map coarser, as
/// `is_coarse` says of the new one.
fn await_picture(
    drive: &mut Drive<'_>,
    view: ViewId,
    right: &[[u8; 4]],
    is_coarse: bool,
) -> Result<bool> {
    let mut last = None;
    while let Some(pixels) = drive.settle(view, PATIENCE)? {
        let differs =
            |(a, b): (&[u8; 4], &[u8; 4])| (0..4).any(|i| a[i].abs_diff(b[i]) > TOLERANCE);
        let is_right = !pixels.iter().zip(right).any(differs);
        if is_right || is_coarse || drive.engine.stats().coarsening > 0 {
            return Ok(is_right);
        }
        last = Some(pixels);
    }
    let outage = drive.engine.outage();
    let last = last.ok_or(format!("no frame is complete, and the outage is {outage:?}"))?;
    let (path, both) = (std::env::temp_dir().join("hairpin-soak.png"), [&last, right].concat());
    let (width, height) = (VIEWPORT.width, 2 * VIEWPORT.height);
    image::save_buffer(&path, both.as_flattened(), width, height, image::ColorType::Rgba8)?;
    Err(format!("the picture is not a new engine's, which is below it in {}", path.display())
        .into())
}

/// Takes everything away.
fn empty(drive: &mut Drive<'_>) -> Result {
    let Drive { engine, display, markers, views, .. } = drive;
    markers.drain(..).try_for_each(|(id, _)| engine.remove_marker(id))?;
    engine.set_route(None)?;
    engine.set_scene(Scene::new())?;
    for view in views.drain(..) {
        engine.load(view)?;
        engine.remove_view(view)?;
    }
    engine.trim();
    display.finish(engine)?;
    let stats = engine.stats();
    ensure!(stats.cache_bytes == 0 && stats.gpu_bytes <= GPU_AT_REST_BYTES, "it holds {stats:?}");
    Ok(())
}
