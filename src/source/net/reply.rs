//! A server's answer, as the cache keeps it.

use bytes::Bytes;

/// A server's answer. The names of its fields are part of the disk cache's format: add new ones
/// freely, and rename none.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(in crate::source) struct Reply {
    /// Whether the server has no such file.
    pub(in crate::source) is_absent: bool,
    /// The size of the whole file, if this is a range of it.
    pub(in crate::source) range_of_bytes: Option<u64>,
    /// The body's `Content-Encoding`, until it has been undone.
    pub(super) encoding: Option<String>,
    pub(super) etag: Option<String>,
    pub(super) last_modified: Option<String>,
    /// Where redirects led, without the query. The two validators hold only there.
    pub(super) moved_to: Option<String>,
    #[cfg(feature = "http")]
    pub(super) terms: super::freshness::Terms,
    /// When it was last asked for, in seconds since 1970.
    pub(super) received_s: u64,
    /// How long after that it may be used without asking.
    pub(super) fresh_for_s: u64,
    /// Whether it must not be used after that, even when the server cannot be asked.
    pub(super) must_revalidate: bool,
    #[serde(skip)]
    pub(super) must_not_be_stored: bool,
    /// Whether the server stated its length, so that it cannot have been cut off unseen.
    #[serde(skip)]
    pub(super) is_whole: bool,
    /// Whether it is plainly not what was asked for. It neither enters nor changes the cache.
    #[serde(skip)]
    pub(super) is_amiss: bool,
    #[serde(skip)]
    pub(in crate::source) body: Bytes,
}

impl Reply {
    /// Whether it is of the version that was asked for, if one was.
    pub(in crate::source) fn is_of(&self, version: &Option<String>) -> bool {
        version.is_none() || *version == self.version()
    }

    /// Changes when the file that this is a range of is replaced.
    pub(in crate::source) fn version(&self) -> Option<String> {
        let validator = self.etag.as_deref().or(self.last_modified.as_deref());
        Some(format!("{} {}", self.range_of_bytes?, validator.unwrap_or_default()))
    }
}
