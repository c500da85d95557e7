//! The flags of every command that may read from a server.

use std::path::PathBuf;
use std::time::Duration;

use hairpin::NetworkSettings;

use crate::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
pub struct NetworkFlags {
    /// Send a header to one server, such as 'https://maps.example.com X-Key: 1234'
    #[arg(long = "header", value_name = "SERVER NAME: VALUE")]
    headers: Vec<String>,
    /// The disk cache [default: $HAIRPIN_CACHE_DIR, or `hairpin` in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Neither read nor write the disk cache
    #[arg(long, conflicts_with = "cache_dir")]
    no_cache: bool,
    /// How many requests may be open to one server [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    connections: Option<u8>,
    /// How long to go on trying while nothing arrives [default: 10, and 30 for download]
    #[arg(long, value_name = "SECONDS")]
    pub patience: Option<u64>,
}

impl NetworkFlags {
    pub fn settings(&self) -> Result<NetworkSettings> {
        let mut settings = NetworkSettings::default();
        settings.cache_dir =
            self.cache_dir.clone().or(settings.cache_dir).filter(|_| !self.no_cache);
        settings.connections = self.connections.map_or(settings.connections, usize::from);
        settings.patience = self.patience.map_or(settings.patience, Duration::from_secs);
        // Not parsed by clap, whose message would quote the value.
        for header in &self.headers {
            let parts = header.split_once(' ').filter(|(server, _)| server.contains("://"));
            let parts = parts.and_then(|(server, rest)| Some((server, rest.split_once(':')?)));
            let (server, (name, value)) = parts.ok_or("--header needs 'SERVER NAME: VALUE'")?;
            settings.add_header(server, name.trim(), value.trim());
        }
        Ok(settings)
    }
}
