//! Tells what was asked for from what a hotspot or a server out of quota sends with status 200.

use std::time::Duration;

use super::{Ask, Reply, Role};
use crate::source::pmtiles::format::MAGIC;
use crate::source::{Compression, SourceError};

/// How much of a body decides whether it is text.
const SAMPLE_BYTES: usize = 256;

/// Whether a reply, with its `Content-Encoding` undone, may be cached. One that may not is left for
/// its reader to refuse, unless it is plainly a message: that is a failure which may pass.
pub(super) fn is_as_asked(ask: &Ask, reply: &Reply) -> Result<bool, SourceError> {
    // A later range of an archive may hold anything, so it is enough that it is a range.
    if reply.is_absent || ask.version.is_some() {
        return Ok(reply.is_absent || reply.range_of_bytes.is_some());
    }
    let body = &reply.body[..];
    let (fits, is_binary) = match ask.role {
        Role::Document if ask.range.is_some() => (body.starts_with(MAGIC), true),
        Role::Document => (ask.expected.fits(body), false),
        Role::Tile | Role::Elevation => (is_tile(body), true),
    };
    let start = body.trim_ascii_start().get(..5).unwrap_or_default();
    let instead = if [b"<!doc", b"<html"].iter().any(|tag| start.eq_ignore_ascii_case(*tag)) {
        "a web page"
    } else if !fits && is_binary && is_text(body) {
        // It is not quoted, because it may repeat an API key.
        "a text message"
    } else {
        return Ok(fits);
    };
    if reply.range_of_bytes.is_some() {
        return Ok(false);
    }
    Err(ask.error(format!("the server sent {instead} instead")).passing(Duration::ZERO))
}

fn is_tile(body: &[u8]) -> bool {
    let has_signature = |bytes: &[u8]| Compression::of_tile(bytes, None) != Compression::Brotli;
    // Brotli has no signature, and some letters are a whole empty stream of it.
    has_signature(body)
        || (Compression::Brotli.inflate(body, &mut Vec::new()))
            .is_ok_and(|plain| has_signature(plain) && (!plain.is_empty() || body.len() <= 2))
}

fn is_text(body: &[u8]) -> bool {
    body.iter().take(SAMPLE_BYTES).all(|byte| byte.is_ascii_whitespace() || *byte >= b' ')
}
