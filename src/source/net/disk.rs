//! The disk cache: one file for each reply, and no index that a power cut could leave wrong.
//!
//! Every later release must read this format; a new one gets a folder beside `v1`.
//!
//! - An entry is `v1/NAME`, where `NAME` is the SHA-256 of the request's key in hexadecimal.
//! - It holds a 12-byte nonce, and then the reply sealed with ChaCha20-Poly1305 under that key.
//!   So a torn file does not open, and the API keys that styles and TileJSON repeat from their own
//!   address cannot be read without that address.
//! - The reply is one line of JSON, and then the body.
//! - A file's time says when it was last used.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use bytes::Bytes;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::digest::{SHA256, digest};

use super::Reply;
use crate::scene::read_file;
use crate::source::documents::MAX_DOCUMENT_BYTES;
use crate::source::locked;

/// A style is read once at the start of a drive, and the next start needs it before any tile. So
/// documents count as this much newer.
const DOCUMENTS_LEAD: Duration = Duration::from_secs(30 * 24 * 3600);
/// How long nothing is written after the disk has refused a file.
const REST: Duration = Duration::from_secs(300);
const BLOCK_BYTES: u64 = 4096;
const NAME_CHARS: usize = 64;

/// Its calls block, and never fail: what cannot be read is not there.
pub(super) struct Disk {
    folder: PathBuf,
    max_bytes: u64,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// At least what this process knows the files to take. `None` until they have been counted.
    bytes: Option<u64>,
    refused_at: Option<Instant>,
}

impl Disk {
    pub(super) fn new(folder: &Path, max_bytes: u64) -> Self {
        Self { folder: folder.join("v1"), max_bytes, ledger: Mutex::default() }
    }

    fn path(&self, key: [u8; 32]) -> PathBuf {
        let name = digest(&SHA256, &key);
        self.folder.join(name.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }

    pub(super) fn read(&self, key: [u8; 32], is_document: bool) -> Option<Reply> {
        let path = self.path(key);
        let reply = unseal(key, read_file(&path, 2 * MAX_DOCUMENT_BYTES).ok()?)?;
        _ = File::options().write(true).open(path).and_then(|file| touch(&file, is_document));
        Some(reply)
    }

    pub(super) fn write(&self, key: [u8; 32], is_document: bool, reply: &Reply) {
        let path = self.path(key);
        // One reply must not push out most of the others.
        if reply.must_not_be_stored || reply.body.len() as u64 > self.max_bytes / 2 {
            _ = fs::remove_file(path);
            return;
        }
        if locked(&self.ledger).refused_at.is_some_and(|time| time.elapsed() < REST) {
            return;
        }
        let Some(sealed) = seal(key, reply) else { return };
        let partial = path.with_extension(format!("{:016x}", fastrand::u64(..)));
        let write = || {
            self.make_room(blocks(sealed.len() as u64))?;
            let mut file = File::create_new(&partial)?;
            file.write_all(&sealed)?;
            touch(&file, is_document)?;
            // A power cut may cost a new entry, but not the one that it replaces.
            if path.exists() {
                file.sync_data()?;
            }
            fs::rename(&partial, &path)
        };
        if let Err(error) = write() {
            _ = fs::remove_file(partial);
            let rest = Ledger { bytes: None, refused_at: Some(Instant::now()) };
            if std::mem::replace(&mut *locked(&self.ledger), rest).refused_at.is_none() {
                tracing::warn!("nothing more is cached in {}: {error}", self.folder.display());
            }
        }
    }

    fn make_room(&self, needed: u64) -> io::Result<()> {
        let mut ledger = locked(&self.ledger);
        let held = match ledger.bytes {
            Some(held) if held + needed <= self.max_bytes => held,
            // To a tenth below the limit, so that the folder is not listed for each new file.
            _ => self.shrink_to((self.max_bytes / 10 * 9).saturating_sub(needed))?,
        };
        ledger.bytes = Some(held + needed);
        Ok(())
    }

    /// Removes the entries that were used longest ago, and what a power cut left half written,
    /// but nobody else's files. Returns the size of the rest.
    fn shrink_to(&self, max_bytes: u64) -> io::Result<u64> {
        fs::create_dir_all(&self.folder)?;
        let describe = |entry: io::Result<fs::DirEntry>| {
            let (entry, is_ours) =
                (entry.ok()?, |name: &[u8]| name.iter().all(u8::is_ascii_hexdigit));
            entry.file_name().as_encoded_bytes().get(..NAME_CHARS).filter(|name| is_ours(name))?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, blocks(metadata.len()), entry.path()))
        };
        let mut files: Vec<_> = fs::read_dir(&self.folder)?.filter_map(describe).collect();
        files.sort_unstable();
        let mut held: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in files {
            if held <= max_bytes {
                break;
            }
            match fs::remove_file(path) {
                // Another process may share the folder.
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => held -= bytes,
            }
        }
        Ok(held)
    }
}

fn blocks(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK_BYTES)
}

fn touch(file: &File, is_document: bool) -> io::Result<()> {
    file.set_modified(SystemTime::now() + DOCUMENTS_LEAD * is_document.into())
}

fn cipher(key: [u8; 32]) -> Option<LessSafeKey> {
    UnboundKey::new(&CHACHA20_POLY1305, &key).ok().map(LessSafeKey::new)
}

fn seal(key: [u8; 32], reply: &Reply) -> Option<Vec<u8>> {
    let nonce: [u8; NONCE_LEN] =
        ring::rand::generate(&ring::rand::SystemRandom::new()).ok()?.expose();
    let mut file = [&nonce[..], &serde_json::to_vec(reply).ok()?, b"\n", &reply.body].concat();
    let nonce = Nonce::assume_unique_for_key(nonce);
    let tag = cipher(key)?.seal_in_place_separate_tag(nonce, Aad::empty(), &mut file[NONCE_LEN..]);
    file.extend_from_slice(tag.ok()?.as_ref());
    Some(file)
}

fn unseal(key: [u8; 32], mut file: Vec<u8>) -> Option<Reply> {
    let (nonce, sealed) = file.split_first_chunk_mut()?;
    let nonce = Nonce::assume_unique_for_key(*nonce);
    let plain = cipher(key)?.open_in_place(nonce, Aad::empty(), sealed).ok()?;
    let line = plain.iter().position(|&byte| byte == b'\n')?;
    let (reply, end) = (serde_json::from_slice(&plain[..line]).ok()?, NONCE_LEN + plain.len());
    Some(Reply { body: Bytes::from(file).slice(NONCE_LEN + line + 1..end), ..reply })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Source;
    use crate::source::net::{Link, Network, Role};

    /// The file was written by another program, from this module's description. Never change it.
    #[test]
    fn an_entry_of_the_first_format_opens() {
        let source = Source::vector("https://example.com/a.pmtiles?k=1").header("X-Key", "2");
        let link = Link::new(&Network::default(), Some(&source)).unwrap();
        let mut ask = link.ask(&source.url.unwrap(), Role::Tile, &Default::default()).unwrap();
        (ask.range, ask.version) = (Some(5..9), Some("100 \"a\"".into()));
        let disk = Disk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cache").as_ref(), 0);
        let expected = Reply {
            range_of_bytes: Some(100),
            encoding: Some("identity".into()),
            etag: Some("\"a\"".into()),
            last_modified: Some("then".into()),
            received_s: 1000,
            fresh_for_s: 60,
            must_revalidate: true,
            is_absent: true,
            body: "ti\nl".into(),
            ..Reply::default()
        };
        assert_eq!(
            unseal(ask.key(), fs::read(disk.path(ask.key())).unwrap()),
            Some(expected.clone())
        );
        assert_eq!(expected.version(), ask.version);
    }
}
