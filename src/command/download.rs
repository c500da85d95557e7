//! `hairpin download`.

use std::io::IsTerminal;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hairpin::{Address, Archive, DownloadSettings, Network, Override, Region, SceneFile};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use crate::Result;
use crate::network_flags::NetworkFlags;
use crate::values::{Parsed, numbers};

const PATIENCE_S: u64 = 30;

#[derive(clap::Args)]
pub struct Download {
    /// A .toml scene, a style or an archive
    scene: Address,
    /// The region, in degrees
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true, value_parser = bbox)]
    bbox: [f64; 4],
    /// The zooms at which it is to be shown, or just one
    #[arg(long, value_name = "A-B", value_parser = zooms)]
    zoom: RangeInclusive<u8>,
    /// The folder to fill
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The format of the archives
    #[arg(long, value_parser = ["pmtiles", "mbtiles"], default_value = "pmtiles")]
    format: String,
    /// Leave out elevation, and with it terrain, hillshade and contours
    #[arg(long)]
    no_elevation: bool,
    /// Say how many tiles it would be, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Change a dotted key of the scene first
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Download {
    pub fn run(self) -> Result<String> {
        let mut settings = DownloadSettings::default();
        settings.archive =
            if self.format == "mbtiles" { Archive::MbTiles } else { Archive::PmTiles };
        (settings.elevation, settings.network) = (!self.no_elevation, self.network.settings()?);
        settings.network.patience =
            Duration::from_secs(self.network.patience.unwrap_or(PATIENCE_S));
        let fetch = Arc::new(Network::new(settings.network.clone()));
        let file = SceneFile::read_with(self.scene, fetch)?.with(self.overrides);
        let download =
            hairpin::Download::plan(&file, Region::new(self.bbox, self.zoom)?, settings)?;
        let total = download.tile_count();
        crate::print(&format!("{total} tiles\n"))?;
        if self.dry_run {
            return Ok(String::new());
        }

        // A bar on a terminal, and elsewhere a line for each tenth.
        let style =
            ProgressStyle::with_template("{wide_bar} {pos}/{len} tiles, {msg}, {eta} left")?;
        let (bar, has_bar) =
            (ProgressBar::new(total).with_style(style), std::io::stderr().is_terminal());
        let scene = download.run(&self.output, |progress| {
            let [before, now] =
                [bar.position(), progress.tiles].map(|tiles| 10 * tiles / total.max(1));
            bar.set_message(HumanBytes(progress.bytes).to_string());
            bar.set_position(progress.tiles);
            if !has_bar && now > before {
                eprintln!("{}/{total} tiles, {}", progress.tiles, bar.message());
            }
            ControlFlow::Continue(())
        });
        bar.finish_and_clear();
        Ok(format!("{}\n", scene?.display()))
    }
}

fn bbox(text: &str) -> Parsed<[f64; 4]> {
    let bbox = numbers(text, &[','], "W,S,E,N, such as 6.8,45.85,7,46")?;
    Ok(Region::new(bbox, 0..=0).map(|_| bbox)?)
}

fn zooms(text: &str) -> Parsed<RangeInclusive<u8>> {
    let expected = "whole zooms, such as 8-14 or 14";
    let one = numbers(text, &[], expected).map(|[zoom]| [zoom; 2]);
    let [first, last] = one.or_else(|_| numbers(text, &['-'], expected))?;
    let zooms = first..=last;
    Ok(Region::new([0.0, 0.0, 1.0, 1.0], zooms.clone()).map(|_| zooms)?)
}
