//! What the process holds, and whether that stays flat.

use std::time::{Duration, Instant};

use crate::Result;
use crate::watchdog::ensure;

/// It sees all of Rust's allocations, but not SQLite's or the driver's.
#[global_allocator]
pub static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// Workers keep their scratch memory for a second.
const WORKERS_IDLE: Duration = Duration::from_millis(1100);
/// What an engine with nothing to show may hold, however many rounds it has been through.
const HEAP_AT_REST_BYTES: usize = 4 << 20;
/// The driver and the validation layer keep shaders and pools.
const RESIDENT_SLACK_BYTES: usize = 256 << 20;

#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
// SAFETY: this is its signature in glibc, and it may be called at any time.
unsafe extern "C" {
    safe fn malloc_trim(kept_bytes: usize) -> std::ffi::c_int;
}

pub fn mib(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub heap_bytes: usize,
    resident_bytes: usize,
    /// The engines' own.
    threads: usize,
    pub files: usize,
}

impl Reading {
    fn now() -> Result<Self> {
        // Or else the resident size would be that of the worst storm so far.
        #[cfg(target_env = "gnu")]
        malloc_trim(0);
        let status = std::fs::read_to_string("/proc/self/status")?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let resident_kib: usize =
            resident.ok_or("no VmRSS")?.trim_end_matches("kB").trim().parse()?;
        let names = std::fs::read_dir("/proc/self/task")?
            .filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("comm")).ok());
        Ok(Self {
            heap_bytes: HEAP.current_usage(),
            resident_bytes: resident_kib << 10,
            threads: names.filter(|name| name.starts_with("hairpin-")).count(),
            files: std::fs::read_dir("/proc/self/fd")?.count(),
        })
    }
}

impl std::fmt::Display for Reading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (heap, resident) = (mib(self.heap_bytes), mib(self.resident_bytes));
        let Self { threads, files, .. } = self;
        write!(
            f,
            "heap {heap:.2} MiB, resident {resident:.0} MiB, {threads} threads, {files} files"
        )
    }
}

/// Reads until a reading is as wanted, since other threads let go of things in their own time.
fn await_reading(wanted: &str, is_wanted: impl Fn(Reading) -> bool) -> Result<Reading> {
    let start = Instant::now();
    loop {
        let now = Reading::now()?;
        if is_wanted(now) {
            return Ok(now);
        }
        ensure!(start.elapsed() < Duration::from_secs(30), "expected {wanted}, but found {now}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Takes a reading once no engine has left anything running, or more files open than these.
pub fn without_engines(files: usize) -> Result<Reading> {
    await_reading("no threads and no more files", |now| now.threads == 0 && now.files <= files)
}

/// Takes the reading of an engine with nothing to show, and fails if it has grown since earlier
/// ones. `before` is from before the engine was made.
pub fn at_rest(before: Reading, earlier: &[Reading], workers: usize) -> Result<Reading> {
    std::thread::sleep(WORKERS_IDLE);
    // Each worker has a reader. The network keeps up to 64 threads for a while, and a few files.
    let (threads, files) = (2 * workers + 67, before.files + 8);
    let heap_bytes = before.heap_bytes + HEAP_AT_REST_BYTES;
    // Until every kind of scene has been drawn, the driver is still compiling shaders.
    let warm = earlier.get(..5).and_then(|warm| warm.iter().map(|it| it.resident_bytes).max());
    let resident_bytes = warm.unwrap_or(Reading::now()?.resident_bytes) + RESIDENT_SLACK_BYTES;
    let most = Reading { heap_bytes, resident_bytes, threads, files };
    await_reading(&format!("at most {most}"), |now| {
        (now.heap_bytes <= heap_bytes && now.resident_bytes <= resident_bytes)
            && (now.threads <= threads && now.files <= files)
    })
}
