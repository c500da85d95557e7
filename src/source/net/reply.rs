//! A server's answer, and how long it holds (RFC 9111, for a private cache).

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use headers::{Age, CacheControl, Date, Expires, HeaderMapExt};
use http::header::{self, HeaderMap, HeaderName};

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
    /// When it came or was last confirmed, in seconds since 1970.
    pub(super) received_s: u64,
    /// How long after that it may be used without asking.
    pub(super) fresh_for_s: u64,
    /// Whether it must not be used after that, even when the server cannot be asked.
    pub(super) must_revalidate: bool,
    #[serde(skip)]
    pub(super) must_not_be_stored: bool,
    /// Whether it is plainly not what was asked for. It neither enters nor changes the cache.
    #[serde(skip)]
    pub(super) is_amiss: bool,
    #[serde(skip)]
    pub(in crate::source) body: Bytes,
}

impl Reply {
    /// Takes the headers of a new reply, or of a 304 that confirms this one.
    pub(super) fn take_headers(&mut self, headers: &HeaderMap, now: SystemTime) {
        self.etag = text(headers, header::ETAG).or(self.etag.take());
        self.last_modified = text(headers, header::LAST_MODIFIED).or(self.last_modified.take());
        self.received_s = seconds(now);
        let control = headers.typed_get::<CacheControl>();
        if let Some(control) = &control {
            self.must_revalidate = control.must_revalidate();
            self.must_not_be_stored = control.no_store();
        }
        let by_control = control.and_then(|control| {
            if control.no_cache() { Some(Duration::ZERO) } else { control.max_age() }
        });
        // Against the server's own clock, since a car's may be far off.
        let by_expiry = || {
            let date = headers.typed_get::<Date>().map_or(now, SystemTime::from);
            let expires = SystemTime::from(headers.typed_get::<Expires>()?);
            Some(expires.duration_since(date).unwrap_or_default())
        };
        if let Some(lifetime) = by_control.or_else(by_expiry) {
            let age_s = headers.typed_get::<Age>().map_or(0, |age| age.as_secs());
            self.fresh_for_s = lifetime.as_secs().saturating_sub(age_s);
        }
    }

    /// A reply from the future is not fresh: the clock has been reset.
    pub(super) fn is_fresh(&self, now: SystemTime) -> bool {
        seconds(now).checked_sub(self.received_s).is_some_and(|age_s| age_s < self.fresh_for_s)
    }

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

pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    Some(headers.get(name)?.to_str().ok()?.trim().into())
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_fresh_for_as_long_as_its_headers_say() {
        let now = UNIX_EPOCH + Duration::from_secs(1000);
        let (date, expires) = ("Sun, 06 Nov 1994 08:00:00 GMT", "Sun, 06 Nov 1994 08:05:00 GMT");
        for (headers, fresh_for_s) in [
            (&[("cache-control", "public, max-age=60")][..], 60),
            (&[("cache-control", "max-age=60"), ("age", "45")], 15),
            (&[("cache-control", "max-age=60"), ("date", date), ("expires", expires)], 60),
            (&[("cache-control", "no-cache, max-age=60")], 0),
            (&[("date", date), ("expires", expires)], 300),
            (&[("date", expires), ("expires", date)], 0),
            (&[("expires", "0")], 0),
            (&[], 0),
        ] {
            let parse =
                |&(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
            let mut reply = Reply::default();
            reply.take_headers(&headers.iter().map(parse).collect(), now);
            let fresh = (0..2000).filter(|&s| reply.is_fresh(UNIX_EPOCH + Duration::from_secs(s)));
            assert!(fresh.eq(1000..1000 + fresh_for_s), "{headers:?}");
        }
    }
}
