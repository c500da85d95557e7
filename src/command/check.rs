//! `hairpin check`.

use std::path::PathBuf;

use hairpin::{Override, SceneFile};

use crate::Result;

#[derive(clap::Args)]
pub struct Check {
    /// A .toml scene
    scene: PathBuf,
    /// Change a dotted key of the scene first
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
}

impl Check {
    pub fn run(self) -> Result<String> {
        let problems = hairpin::check(&SceneFile::read(&self.scene)?.with(self.overrides));
        if problems.is_empty() {
            return Ok(format!("{}: no problems\n", self.scene.display()));
        }
        Err(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\nerror: ").into())
    }
}
