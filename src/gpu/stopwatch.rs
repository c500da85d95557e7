//! Times passes on the device, for Tracy, while that is connected and the device has timestamps.
//!
//! A frame's zones are sent all at once when the host says that it has completed. So nothing waits
//! for the device, and Tracy never gets half a zone when it connects.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use super::{Context, Frame, Owned};
use crate::profiler::tracy::{Client, GpuContext, GpuContextType};

/// More than a view has passes.
const QUERIES: u32 = 16;

/// One view of one frame: a timestamp at its start, and one after each pass.
struct Run {
    frame: u64,
    recorded_at: Instant,
    pool: Owned<vk::QueryPool>,
    passes: Vec<&'static str>,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    runs: VecDeque<Run>,
    /// Whether the last of them is the one that is being recorded.
    is_running: bool,
    spare: Vec<Owned<vk::QueryPool>>,
    timeline: Option<GpuContext>,
}

impl Run {
    fn stamp(&self, context: &Context, frame: &Frame) {
        let (stage, query) = (vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.passes.len() as u32);
        // SAFETY: the buffer is recording, and the query has been reset and not used since.
        unsafe { context.device().cmd_write_timestamp(frame.commands, stage, *self.pool, query) };
    }
}

impl Stopwatch {
    /// Starts timing a view, outside a render pass. One that finds no memory goes untimed.
    pub(super) fn start(&mut self, context: &Arc<Context>, frame: &Frame) {
        self.is_running = false;
        if !Client::is_connected()
            || context.properties.limits.timestamp_compute_and_graphics == vk::FALSE
        {
            return;
        }
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(QUERIES);
        // SAFETY: the device is alive.
        let new = || context.own(unsafe { context.device().create_query_pool(&info, None) }).ok();
        let Some(pool) = self.spare.pop().or_else(new) else { return };
        // SAFETY: the buffer is recording outside a render pass, and the pool's last frame is over.
        unsafe { context.device().cmd_reset_query_pool(frame.commands, *pool, 0, QUERIES) };
        let run =
            Run { frame: frame.number, recorded_at: Instant::now(), pool, passes: Vec::new() };
        run.stamp(context, frame);
        self.runs.push_back(run);
        self.is_running = true;
    }

    /// Notes that a pass has been recorded.
    pub(super) fn lap(&mut self, context: &Context, frame: &Frame, pass: &'static str) {
        let has_room = |run: &&mut Run| self.is_running && run.passes.len() + 1 < QUERIES as usize;
        if let Some(run) = self.runs.back_mut().filter(has_room) {
            run.passes.push(pass);
            run.stamp(context, frame);
        }
    }

    /// Sends the zones of the frames that have completed.
    pub(super) fn report(&mut self, context: &Context, completed: u64) {
        let count = self.runs.partition_point(|run| run.frame <= completed);
        for Run { recorded_at, pool, passes, .. } in self.runs.drain(..count) {
            let (mut ticks, flags) = (vec![0_i64; passes.len() + 1], vk::QueryResultFlags::TYPE_64);
            // SAFETY: so many queries were written. Without the flag for it, this does not wait.
            let read =
                unsafe { context.device().get_query_pool_results(*pool, 0, &mut ticks, flags) };
            self.spare.push(pool);
            if read.is_ok() && self.timeline.is_none() {
                // Vulkan 1.1 cannot compare the two clocks, so the first run is taken to have
                // started when it was recorded.
                let tick_ns = context.properties.limits.timestamp_period;
                let since = recorded_at.elapsed().as_nanos() as f64 / f64::from(tick_ns);
                let (kind, now) = (GpuContextType::Vulkan, ticks[0].wrapping_add(since as i64));
                self.timeline =
                    Client::start().new_gpu_context(Some("Hairpin"), kind, now, tick_ns).ok();
            }
            let Some(timeline) = self.timeline.as_ref().filter(|_| read.is_ok()) else { continue };
            for (pass, ends) in passes.iter().zip(ticks.windows(2)) {
                if let Ok(mut zone) = timeline.span_alloc(pass, "", file!(), line!()) {
                    zone.end_zone();
                    zone.upload_timestamp_start(ends[0]);
                    zone.upload_timestamp_end(ends[1]);
                }
            }
        }
    }
}
