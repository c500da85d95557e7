//! What the process has used, as the kernel counts it.

use std::fs;

use rustix::time::{ClockId, clock_gettime};

use crate::Result;

/// The CPU time of the calling thread.
pub fn own_cpu_ms() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

/// The CPU time of the engine's worker and I/O threads.
pub fn tile_cpu_ms() -> Result<f64> {
    let mut nanoseconds = 0.0;
    for thread in fs::read_dir("/proc/self/task")? {
        let thread = thread?.path();
        // A thread of the driver may end between the listing and the reading.
        let name = fs::read_to_string(thread.join("comm")).unwrap_or_default();
        if ["hairpin-work\n", "hairpin-io\n", "hairpin-read\n", "hairpin-net\n"].contains(&&*name) {
            nanoseconds += first_number(&fs::read_to_string(thread.join("schedstat"))?)?;
        }
    }
    Ok(nanoseconds / 1e6)
}

/// The most memory that the process has had resident, the driver included.
pub fn peak_rss_mb() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let (_, kilobytes) =
        status.split_once("VmHWM:").ok_or("the kernel does not report peak memory")?;
    Ok(first_number(kilobytes)? / 1024.0)
}

fn first_number(text: &str) -> Result<f64> {
    Ok(text.split_whitespace().next().unwrap_or_default().parse()?)
}
