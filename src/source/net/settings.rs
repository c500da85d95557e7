//! How the network and the disk cache may be used.

use std::path::PathBuf;
use std::time::Duration;

use etcetera::BaseStrategy;

use crate::scene::{Address, Headers};

/// How the network and the disk cache may be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NetworkSettings {
    /// The disk cache's folder, or `None` for no cache. The default is what `HAIRPIN_CACHE_DIR`
    /// names, or else `hairpin` in the user's cache folder.
    pub cache_dir: Option<PathBuf>,
    /// The most that the disk cache holds. What was used longest ago goes first.
    pub cache_bytes: u64,
    /// How many requests may be open to one server, or to a source of the host's.
    pub connections: usize,
    /// How long a reply may take to start, and then to bring each further 8 kB. The whole of it
    /// may take 30 times as long.
    pub timeout: Duration,
    /// How long a call that blocks goes on trying while nothing arrives. A live map never stops.
    pub patience: Duration,
    /// Headers, each set for the server (scheme, host and port) of an address.
    pub headers: Vec<(Address, Headers)>,
    /// Root certificates in DER form to trust beside the system's.
    pub root_certificates: Vec<Vec<u8>>,
}

impl Default for NetworkSettings {
    fn default() -> Self {
        let of_user = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("hairpin"));
        let named = std::env::var_os("HAIRPIN_CACHE_DIR").filter(|path| !path.is_empty());
        Self {
            cache_dir: named.map(PathBuf::from).or_else(of_user),
            cache_bytes: 256 << 20,
            connections: 8,
            timeout: Duration::from_secs(10),
            patience: Duration::from_secs(10),
            headers: Vec::new(),
            root_certificates: Vec::new(),
        }
    }
}

impl NetworkSettings {
    /// Sends a header with every request to one server, such as `https://maps.example.com`.
    pub fn add_header(&mut self, server: impl Into<Address>, name: &str, value: impl Into<String>) {
        let mut headers = Headers::default();
        headers.insert(name, value);
        self.headers.push((server.into(), headers));
    }

    /// Moves values with which nothing would ever load, or times would overflow, into range.
    pub(super) fn within_limits(self) -> Self {
        let timeout = self.timeout.clamp(Duration::from_millis(1), Duration::from_secs(3600));
        Self { connections: self.connections.clamp(1, 256), timeout, ..self }
    }
}
