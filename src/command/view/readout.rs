//! The frame statistics.

use std::collections::VecDeque;
use std::time::Duration;

use hairpin::{Camera, Error, Window, WindowEvent};

#[derive(Default)]
pub struct Readout {
    /// When the frames of the last second began.
    recent: VecDeque<Duration>,
    frames: u64,
    text: String,
}

impl Readout {
    /// The figures as of the last frame. They change only with a frame, and so never cause one.
    pub fn text(&mut self, window: &mut Window, event: WindowEvent) -> Result<String, Error> {
        match event {
            WindowEvent::Frame(now) => {
                self.frames += 1;
                self.recent.retain(|&then| now - then < Duration::from_secs(1));
                self.recent.push_back(now);
            }
            _ if self.text.is_empty() => {}
            _ => return Ok(self.text.clone()),
        }
        let (view, stats) = (window.view(), window.engine().stats());
        let Camera { center, zoom, pitch, bearing } = window.engine().camera(view)?;
        let mut lines = vec![
            format!("Centre\t{:.5}, {:.5}", center.lon, center.lat),
            format!("Camera\tzoom {zoom:.2}, pitch {pitch:.0}°, bearing {bearing:.0}°"),
            format!("Frames\t{}, {} in the last second", self.frames, self.recent.len()),
        ];
        if let Some(frame) = window.last_frame() {
            let (ms, drawn) = (frame.cpu_time.as_secs_f64() * 1e3, frame.report.drawn);
            lines.push(format!(
                "Recording\t{ms:.1} ms, {} kB uploaded",
                frame.report.uploaded_bytes / 1000
            ));
            lines.push(format!(
                "Draws\t{}, with {} k vertices",
                drawn.draws,
                drawn.vertices / 1000
            ));
            lines.push(format!(
                "Terrain\t{} grids, {} drapes redrawn",
                drawn.grids, drawn.drapes_drawn
            ));
        }
        let (tiles, [cache, gpu]) =
            (stats.tiles, [stats.cache_bytes as u64, stats.gpu_bytes].map(|it| it >> 20));
        lines.push(format!("Tiles\t{} loaded, {} damaged", tiles.loaded, tiles.damaged));
        lines.push(format!("Memory\t{cache} MiB of tiles, {gpu} MiB on the GPU"));
        self.text = lines.join("\n");
        Ok(self.text.clone())
    }
}
