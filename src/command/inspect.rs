//! `hairpin inspect`.

use std::fmt::Write;

use hairpin::{Inspection, KeySummary};

use crate::Result;

#[derive(clap::Args)]
pub struct Inspect {
    /// A vector tile, a .pmtiles or .mbtiles archive, or a template such as tiles/{z}/{x}/{y}.mvt
    file: String,
    /// How many of each key's values to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    values: usize,
}

impl Inspect {
    pub fn run(self) -> Result<String> {
        let found = Inspection::of(&self.file)?;
        let mut out = String::new();
        if let Some(source) = &found.source {
            let content = if source.holds_images { "images" } else { "vector tiles" };
            writeln!(out, "{content}, zoom {} to {}", source.zooms[0], source.zooms[1])?;
            if let Some([west, south, east, north]) = source.bounds {
                writeln!(out, "bounds: {west:.4},{south:.4},{east:.4},{north:.4}")?;
            }
            if source.holds_images {
                return Ok(out);
            }
            writeln!(out, "tiles sampled: {}", found.tiles_read)?;
        }
        if found.damaged_tiles > 0 || found.dropped_features > 0 {
            let (tiles, features) = (found.damaged_tiles, found.dropped_features);
            tracing::warn!("damaged data was skipped (tiles: {tiles}, features: {features})");
        }
        writeln!(out, "layers: {}", found.layers.len())?;
        for (name, layer) in &found.layers {
            let kinds =
                [("points", layer.points), ("lines", layer.lines), ("polygons", layer.polygons)];
            let kinds = kinds
                .iter()
                .filter(|kind| kind.1 > 0)
                .map(|(kind, count)| format!("{kind}: {count}"));
            writeln!(out, "\n{} ({})", name.escape_debug(), kinds.collect::<Vec<_>>().join(", "))?;
            for (key, summary) in &layer.keys {
                writeln!(out, "  {}: {}", key.escape_debug(), self.list(summary))?;
            }
        }
        Ok(out)
    }

    fn list(&self, summary: &KeySummary) -> String {
        let values = summary.values();
        let mut shown: Vec<_> = values
            .iter()
            .take(self.values)
            .map(|(value, count)| format!("{value:.60} ({count})"))
            .collect();
        if values.len() > shown.len() || summary.has_more {
            let at_least = if summary.has_more { "over " } else { "" };
            shown.push(format!("and {at_least}{} more", values.len() - shown.len()));
        }
        shown.join(", ")
    }
}
