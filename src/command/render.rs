//! `hairpin render`.

use std::path::PathBuf;

use hairpin::{Error, FrameReport, Stats};

use crate::view_flags::ViewFlags;
use crate::{Result, start};

#[derive(clap::Args)]
pub struct Render {
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Also write what was loaded and drawn
    #[arg(long, value_name = "OUT.json")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    totals: Stats,
    frame: FrameReport,
}

impl Render {
    pub fn run(self) -> Result<String> {
        let (mut host, view, _) = start::offscreen(|| {
            let (mut engine, camera) = self.view.open()?;
            let view = engine.add_view(self.view.viewport(), camera)?;
            Ok((engine, view))
        })?;
        let picture = host.render(view)?;
        picture.save_png(&self.output)?;
        if let Some(path) = self.stats {
            let report = Report { frame: picture.report, totals: host.engine().stats() };
            let json = serde_json::to_string_pretty(&report)? + "\n";
            std::fs::write(&path, json).map_err(|cause| Error::Write { path, cause })?;
        }
        Ok(String::new())
    }
}
