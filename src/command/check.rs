//! `hairpin check`.

use std::sync::Arc;

use hairpin::{Address, Network, Override, SceneFile};

use crate::Result;
use crate::network_flags::NetworkFlags;

#[derive(clap::Args)]
pub struct Check {
    /// A .toml scene, a MapLibre style or an archive
    scene: Address,
    /// Change a dotted key of the scene first
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Check {
    pub fn run(self) -> Result<String> {
        let network = Network::new(self.network.settings()?);
        let file = SceneFile::read_with(self.scene.clone(), Arc::new(network.clone()))?;
        let problems = hairpin::check(&file.with(self.overrides), &network);
        if problems.is_empty() {
            return Ok(format!("{}: no problems\n", self.scene));
        }
        Err(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\nerror: ").into())
    }
}
