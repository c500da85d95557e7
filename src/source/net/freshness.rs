//! How long a reply holds, by RFC 9111 for a private cache.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use headers::{Date, HeaderMapExt};
use http::header::{self, HeaderMap, HeaderName};

use super::Reply;

/// The headers that say so, as they came. A 304 replaces those that it repeats. The names of the
/// fields are part of the disk cache's format.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Terms {
    control: Option<String>,
    expires: Option<String>,
    vary: Option<String>,
}

impl Terms {
    fn updated(&self, headers: &HeaderMap) -> Self {
        Self {
            control: list(headers, header::CACHE_CONTROL).or(self.control.clone()),
            expires: text(headers, header::EXPIRES).or(self.expires.clone()),
            vary: list(headers, header::VARY).or(self.vary.clone()),
        }
    }

    /// The argument of the first directive of this name. Not the `headers` crate's parser, which
    /// minds case, and drops every directive if one is broken.
    fn argument(&self, name: &str) -> Option<&str> {
        members(self.control.as_deref()?).find_map(|directive| {
            let (found, argument) = directive.split_once('=').unwrap_or((directive, ""));
            found.eq_ignore_ascii_case(name).then(|| argument.trim_matches('"'))
        })
    }

    fn has(&self, directive: &str) -> bool {
        self.argument(directive).is_some()
    }

    /// The seconds that are left of the lifetime, if one is stated. A broken one has run out.
    fn fresh_for_s(&self, headers: &HeaderMap, now: SystemTime) -> Option<u64> {
        // Any header that a reply can vary by is in its key, or never changes.
        let always_varies = self.vary.iter().flat_map(|vary| members(vary)).any(|name| name == "*");
        // With an argument, `no-cache` is only about the headers that it names.
        let lifetime_s = if always_varies || self.argument("no-cache") == Some("") {
            0
        } else if let Some(max_age) = self.argument("max-age") {
            delta_seconds(max_age).unwrap_or(0)
        } else {
            until(self.expires.as_deref()?, headers, now).unwrap_or_default().as_secs()
        };
        let age_s = text(headers, header::AGE).and_then(|age| delta_seconds(members(&age).next()?));
        Some(lifetime_s.saturating_sub(age_s.unwrap_or(0)))
    }
}

impl Reply {
    /// Takes the headers of a new reply, or of a 304 that confirms this one. Its age counts from
    /// when it was `asked` for.
    pub(super) fn take_headers(&mut self, headers: &HeaderMap, asked: SystemTime) {
        self.etag = text(headers, header::ETAG).or(self.etag.take());
        self.last_modified = text(headers, header::LAST_MODIFIED).or(self.last_modified.take());
        self.terms = self.terms.updated(headers);
        self.received_s = seconds(asked);
        self.fresh_for_s = self.terms.fresh_for_s(headers, asked).unwrap_or(0);
        self.must_revalidate = self.terms.has("must-revalidate");
        self.must_not_be_stored = self.terms.has("no-store");
    }

    /// A reply from the future is not fresh: the clock has been reset.
    pub(super) fn is_fresh(&self, now: SystemTime) -> bool {
        seconds(now).checked_sub(self.received_s).is_some_and(|age_s| age_s < self.fresh_for_s)
    }
}

/// How long a redirect may be relied on. Only a permanent one holds without saying so.
pub(super) fn redirect_holds_s(status: u16, headers: &HeaderMap) -> u64 {
    let terms = Terms::default().updated(headers);
    let unstated = if matches!(status, 301 | 308) { u64::MAX } else { 0 };
    let stated = terms.fresh_for_s(headers, SystemTime::now());
    if terms.has("no-store") { 0 } else { stated.unwrap_or(unstated) }
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// The time until a date, by the server's own clock, since a car's may be far off.
pub(super) fn until(date: &str, headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let now = headers.typed_get::<Date>().map_or(now, SystemTime::from);
    httpdate::parse_http_date(date).ok()?.duration_since(now).ok()
}

/// Digits alone. Too many of them mean the longest time.
pub(super) fn delta_seconds(text: &str) -> Option<u64> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u64::MAX))
}

/// The first line of a header.
pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    Some(headers.get(name)?.to_str().ok()?.trim().into())
}

/// All the lines of a header that is a list.
fn list(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    let lines: Vec<_> = headers.get_all(name).iter().filter_map(|it| it.to_str().ok()).collect();
    (!lines.is_empty()).then(|| lines.join(","))
}

fn members(list: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_member = move |next| {
        is_quoted ^= next == '"';
        next == ',' && !is_quoted
    };
    list.split(ends_member).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    type Headers = &'static [(&'static str, &'static str)];

    const CONTROL: &str = "cache-control";
    const DATE: (&str, &str) = ("date", "Sun, 06 Nov 1994 08:00:00 GMT");
    const LATER: (&str, &str) = ("date", "Sun, 06 Nov 1994 09:00:00 GMT");
    const EXPIRES: (&str, &str) = ("expires", "Sun, 06 Nov 1994 08:05:00 GMT");

    /// A reply, and the 304s that confirm it.
    #[track_caller]
    fn assert_fresh_for(exchanges: &[Headers], fresh_for_s: u64) {
        let (mut reply, at) = (Reply::default(), |s| UNIX_EPOCH + Duration::from_secs(s));
        let parse = |&(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        for headers in exchanges {
            reply.take_headers(&headers.iter().map(parse).collect(), at(1000));
        }
        let fresh = (0..2000).filter(|&s| reply.is_fresh(at(s)));
        assert!(fresh.eq(1000..1000 + fresh_for_s), "{exchanges:?}");
    }

    #[test]
    fn a_reply_is_fresh_for_as_long_as_its_headers_say() {
        for (headers, fresh_for_s) in [
            (&[(CONTROL, "public, max-age=60")][..], 60),
            (&[(CONTROL, "public"), (CONTROL, "Max-Age=\"60\", max-age=90")], 60),
            (&[(CONTROL, "s-maxage=x, no-cache=\"a, max-age=1\", max-age=60")], 60),
            (&[(CONTROL, "max-age=99999999999999999999999")], 1000),
            (&[(CONTROL, "max-age=60"), ("age", "45, 1")], 15),
            (&[(CONTROL, "max-age=60"), DATE, EXPIRES], 60),
            (&[(CONTROL, "max-age=-1"), DATE, EXPIRES], 0),
            (&[(CONTROL, "no-cache, max-age=60")], 0),
            (&[(CONTROL, "max-age=60"), ("vary", "origin, *")], 0),
            (&[DATE, EXPIRES], 300),
            (&[LATER, EXPIRES], 0),
            (&[("expires", "0")], 0),
            (&[], 0),
        ] {
            assert_fresh_for(&[headers], fresh_for_s);
        }
    }

    #[test]
    fn a_304_replaces_only_the_headers_that_it_repeats() {
        assert_fresh_for(&[&[(CONTROL, "max-age=60"), ("age", "45")], &[]], 60);
        assert_fresh_for(&[&[(CONTROL, "max-age=60")], &[(CONTROL, "public")]], 0);
        assert_fresh_for(&[&[(CONTROL, "no-cache")], &[DATE, EXPIRES]], 0);
        assert_fresh_for(&[&[DATE, EXPIRES], &[LATER]], 0);
    }
}
