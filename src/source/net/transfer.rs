//! One exchange with a server: redirects, the status, and a body that must keep coming.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use headers::{ContentRange, HeaderMapExt};
use reqwest::header::{self, HeaderMap};
use reqwest::{Client, Response, StatusCode};
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::freshness::{delta_seconds, redirect_holds_s, text, until};
use super::server::Server;
use super::{Ask, NetworkSettings, Reply};
use crate::source::SourceError;

const MAX_REDIRECTS: usize = 8;
/// How much of a body earns it another timeout.
const PROGRESS_BYTES: usize = 8 << 10;
/// How many timeouts a whole body may take.
const TIMEOUTS_PER_BODY: u32 = 30;
/// Long enough for all requests in line to learn that the server cannot be reached.
const PAUSE_IF_UNREACHABLE: Duration = Duration::from_millis(100);
const PAUSE_IF_BUSY: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);

/// This reads the system's certificates, and so blocks.
pub(super) fn client(settings: &NetworkSettings) -> Result<Client, Box<dyn std::error::Error>> {
    // Not reqwest's own setup, which would install a provider for the host's whole process.
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    settings.root_certificates.iter().try_for_each(|der| roots.add(der[..].into()))?;
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but is small and quick to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
    Ok(Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("hairpin/", env!("CARGO_PKG_VERSION")))
        // It would take headers that it does not know for secrets along to another server.
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(settings.timeout)
        // Or a connection that died in a tunnel would go on taking every request.
        .http2_keep_alive_interval(settings.timeout)
        .http2_keep_alive_timeout(settings.timeout)
        .build()?)
}

pub(super) struct Transfer<'a> {
    pub(super) client: &'a Client,
    pub(super) server: &'a Server,
    pub(super) ask: &'a Ask,
    /// The cache's copy, which the server may confirm.
    pub(super) stale: Option<&'a Reply>,
    pub(super) timeout: Duration,
}

impl Transfer<'_> {
    pub(super) async fn run(&self) -> Result<Reply, SourceError> {
        let _pass = self.server.admit(self.ask).await?;
        let asked = SystemTime::now();
        let (response, url, holds_s) = self.follow_redirects().await?;
        let (status, headers) = (response.status(), response.headers());
        let mut reply = match (status.as_u16(), self.stale_at(&url)) {
            (304, Some(stale)) => stale.clone(),
            (204 | 404 | 410 | 416, _) => Reply { is_absent: true, ..Reply::default() },
            (200 | 203 | 206, _) => {
                Reply { encoding: text(headers, header::CONTENT_ENCODING), ..Reply::default() }
            }
            _ => return Err(self.failure(status, headers)),
        };
        reply.take_headers(headers, asked);
        (reply.moved_to, reply.fresh_for_s) = (self.moved_to(&url), reply.fresh_for_s.min(holds_s));
        reply.is_whole = response.content_length().is_some();
        match status.as_u16() {
            206 => {
                let (length, total) = self.checked_range(headers)?;
                (reply.body, reply.range_of_bytes) =
                    (self.body(response).await?.into(), Some(total));
                if reply.body.len() as u64 != length {
                    return Err(self.passing("the reply was cut off"));
                }
            }
            // The whole of an archive is only worth having instead of its first range.
            200 | 203 if self.ask.version.is_none() => {
                reply.body = self.body(response).await?.into()
            }
            // Reading an error page to its end keeps the connection for the next request.
            _ if reply.is_absent => _ = self.body(response).await,
            _ => {}
        }
        Ok(reply)
    }

    fn passing(&self, cause: impl ToString) -> SourceError {
        self.ask.error(cause).passing(Duration::ZERO)
    }

    /// The query is left out, because a signed one is new each time.
    fn moved_to(&self, url: &Url) -> Option<String> {
        (*url != self.ask.url).then(|| url[..Position::AfterPath].into())
    }

    /// The cache's copy, if it came from this address.
    fn stale_at(&self, url: &Url) -> Option<&Reply> {
        self.stale.filter(|stale| stale.moved_to == self.moved_to(url))
    }

    /// The last response, its address, and for how many seconds the way there holds.
    async fn follow_redirects(&self) -> Result<(Response, Url, u64), SourceError> {
        let (mut url, mut holds_s) = (self.ask.url.clone(), u64::MAX);
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(&url).await?;
            let location = text(response.headers(), header::LOCATION);
            let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
            let Some(location) = location.filter(|_| is_redirect) else {
                return Ok((response, url, holds_s));
            };
            holds_s = holds_s.min(redirect_holds_s(response.status().as_u16(), response.headers()));
            let is_as_safe = |next: &Url| ["https", url.scheme()].contains(&next.scheme());
            url = url.join(&location).ok().filter(is_as_safe).ok_or_else(|| {
                self.ask.error("the server redirects to an address that is not safe").refused()
            })?;
        }
        Err(self.ask.error("the server redirects without end").refused())
    }

    async fn send(&self, url: &Url) -> Result<Response, SourceError> {
        let range = self.ask.range.as_ref();
        let range = range.map(|range| format!("bytes={}-{}", range.start, range.end - 1));
        let encodings = if range.is_some() { "identity" } else { "gzip, br, zstd" };
        let mut request = self.client.get(url.clone()).header(header::ACCEPT_ENCODING, encodings);
        let stale = self.stale_at(url);
        for (name, value) in [
            (header::RANGE, range),
            (header::IF_NONE_MATCH, stale.and_then(|stale| stale.etag.clone())),
            (header::IF_MODIFIED_SINCE, stale.and_then(|stale| stale.last_modified.clone())),
        ] {
            request =
                value.into_iter().fold(request, |request, value| request.header(&name, value));
        }
        let sent = request.headers(self.ask.headers_for(url)).send();
        let unreachable = |cause| self.server.pause(self.ask.error(cause), PAUSE_IF_UNREACHABLE);
        match tokio::time::timeout(self.timeout, sent).await {
            Ok(Ok(response)) => Ok(response),
            Ok(Err(error)) if error.is_connect() => {
                Err(unreachable(format!("cannot connect: {}", root_cause(error))))
            }
            Ok(Err(error)) => Err(self.passing(format!("no reply: {}", root_cause(error)))),
            Err(_) => Err(unreachable(format!("no reply within {:?}", self.timeout))),
        }
    }

    fn failure(&self, status: StatusCode, headers: &HeaderMap) -> SourceError {
        let cause = format!("the server answered {status}");
        match (status.as_u16(), retry_after(headers)) {
            (_, Some(wait)) => {
                let cause = format!("{cause}, and asks to wait {} s", wait.as_secs());
                self.server.pause(self.ask.error(cause), wait)
            }
            (429, _) => self.server.pause(self.ask.error(cause), PAUSE_IF_BUSY),
            (408 | 425 | 500.., _) => self.passing(cause),
            _ => self.ask.error(cause).refused(),
        }
    }

    /// The lengths of the range, which only the file's end may shorten, and of the file.
    fn checked_range(&self, headers: &HeaderMap) -> Result<(u64, u64), SourceError> {
        let check = || {
            let (asked, sent) = (self.ask.range.as_ref()?, headers.typed_get::<ContentRange>()?);
            let ((first, last), total) = (sent.bytes_range()?, sent.bytes_len()?);
            let fits = first == asked.start && last.checked_add(1)? == asked.end.min(total);
            fits.then(|| (last + 1 - first, total))
        };
        check().ok_or_else(|| self.passing("the server sent other bytes than were asked for"))
    }

    async fn body(&self, mut response: Response) -> Result<Vec<u8>, SourceError> {
        let max_bytes = self.ask.max_bytes();
        let too_large = || {
            let why = if self.ask.range.is_some() { "the server ignores Range, and " } else { "" };
            self.ask.error(format!("{why}it is larger than {} MiB", max_bytes >> 20))
        };
        let stated = response.content_length().unwrap_or(0);
        if stated > max_bytes as u64 {
            return Err(too_large());
        }
        let (mut body, start) = (Vec::with_capacity(stated as usize), Instant::now());
        let mut deadline = start + self.timeout;
        loop {
            let chunk = timeout_at(deadline, response.chunk()).await;
            let chunk = chunk.map_err(|_| self.passing("the reply comes too slowly"))?;
            let cut_off =
                |error| self.passing(format!("the reply was cut off: {}", root_cause(error)));
            let Some(chunk) = chunk.map_err(cut_off)? else { return Ok(body) };
            let length = body.len() + chunk.len();
            if length > max_bytes {
                return Err(too_large());
            }
            if length / PROGRESS_BYTES > body.len() / PROGRESS_BYTES {
                deadline =
                    (Instant::now() + self.timeout).min(start + TIMEOUTS_PER_BODY * self.timeout);
            }
            body.extend_from_slice(&chunk);
        }
    }
}

/// A number of seconds, or a date by the server's own clock.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = text(headers, header::RETRY_AFTER)?;
    let until_date = || until(&text, headers, SystemTime::now());
    Some(delta_seconds(&text).map(Duration::from_secs).or_else(until_date)?.min(LONGEST_PAUSE))
}

/// The outer errors say little, and quote the URL with its query.
fn root_cause(error: reqwest::Error) -> String {
    let outer = error.without_url();
    let chain =
        std::iter::successors(Some(&outer as &dyn std::error::Error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
