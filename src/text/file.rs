//! A font file that is read one table at a time, as each is first needed.
//!
//! To learn a font's name costs a few kilobytes, and only one that is drawn has its outlines read.
//! A table is read once, however many fonts of a collection and however many scenes share it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use bytes::Bytes;
use skrifa::font::{Blob, TableFunction};
use skrifa::raw::{FontData, FontRead, TTCHeader, TableDirectory};
use skrifa::{Font, Tag};

use crate::source::locked;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// Room for a directory of 255 tables, or for the header of a collection of 1,000 fonts.
const HEADER_BYTES: u64 = 4096;
const NOT_A_FONT: &str = "it is not a TrueType or OpenType font";

/// An offset and a length in bytes.
type Span = (u64, u64);

pub(super) struct FontFile {
    place: Place,
    length: u64,
}

enum Place {
    Memory(Bytes),
    /// The file is not held open, since a system has thousands. A table that failed is `None`.
    Disk(PathBuf, Mutex<BTreeMap<Span, Option<Bytes>>>),
}

impl FontFile {
    pub(super) fn in_memory(bytes: Bytes) -> Arc<Self> {
        Arc::new(Self { length: bytes.len() as u64, place: Place::Memory(bytes) })
    }

    /// The same file by any path is one value, for as long as it is in use and unchanged.
    pub(super) fn on_disk(path: &Path) -> io::Result<Arc<Self>> {
        type Identity = (PathBuf, u64, Option<SystemTime>);
        static IN_USE: Mutex<BTreeMap<Identity, Weak<FontFile>>> = Mutex::new(BTreeMap::new());

        let path = path.canonicalize()?;
        let metadata = path.metadata()?;
        let length = metadata.len();
        if !metadata.is_file() {
            return Err(io::Error::other(NOT_A_FONT));
        } else if length > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(io::Error::other(format!("it is larger than {limit} MiB")));
        }
        let mut in_use = locked(&IN_USE);
        let known = in_use.entry((path.clone(), length, metadata.modified().ok())).or_default();
        let file = known
            .upgrade()
            .unwrap_or_else(|| Arc::new(Self { place: Place::Disk(path, <_>::default()), length }));
        *known = Arc::downgrade(&file);
        Ok(file)
    }

    /// The one font of the file, or those of a collection.
    pub(super) fn fonts(self: &Arc<Self>) -> io::Result<Vec<Font>> {
        let header = self.header(0)?;
        match header.get(..4) {
            Some(b"ttcf") => {
                let collection = TTCHeader::read(FontData::new(&header)).map_err(damaged)?;
                let offsets = collection.table_directory_offsets();
                if offsets.is_empty() {
                    return Err(damaged("the collection has no fonts"));
                }
                offsets.iter().map(|at| self.font(&self.header(at.get().into())?)).collect()
            }
            Some(b"\0\x01\0\0" | b"OTTO" | b"true") => Ok(vec![self.font(&header)?]),
            Some(b"wOFF" | b"wOF2") => {
                Err(io::Error::other("it is a WOFF file; convert it to TrueType or OpenType"))
            }
            _ => Err(io::Error::other(NOT_A_FONT)),
        }
    }

    fn font(self: &Arc<Self>, header: &[u8]) -> io::Result<Font> {
        let directory = TableDirectory::read(FontData::new(header)).map_err(damaged)?;
        let records = directory.table_records().iter();
        let tables: BTreeMap<Tag, Span> =
            records.map(|it| (it.tag(), (it.offset().into(), it.length().into()))).collect();
        if tables.values().any(|(offset, length)| offset + length > self.length) {
            return Err(damaged("it is cut short"));
        }
        let has = |tag: &[u8; 4]| tables.contains_key(&Tag::new(tag));
        if let Some(tag) = [b"cmap", b"head", b"hhea", b"hmtx"].into_iter().find(|tag| !has(tag)) {
            return Err(damaged(format!("it has no `{}` table", Tag::new(tag))));
        }
        if ![b"glyf", b"CFF ", b"CFF2"].into_iter().any(has) {
            return Err(io::Error::other("it has no outlines"));
        }
        let file = self.clone();
        let table = move |tag| Some(Blob::Shared(Arc::new(file.table(*tables.get(&tag)?)?)));
        Font::new(TableFunction::new(Arc::new(table)), 0)
            .ok_or_else(|| io::Error::other(NOT_A_FONT))
    }

    fn header(&self, offset: u64) -> io::Result<Bytes> {
        let offset = offset.min(self.length);
        self.read((offset, HEADER_BYTES.min(self.length - offset)))
    }

    fn table(&self, span: Span) -> Option<Bytes> {
        let Place::Disk(path, tables) = &self.place else { return self.read(span).ok() };
        // Held while reading, so that a second worker waits for the table and does not read it too.
        let mut tables = locked(tables);
        if let Some(known) = tables.get(&span) {
            return known.clone();
        }
        let held: usize = tables.values().flatten().map(Bytes::len).sum();
        let table = match held as u64 + span.1 > self.length {
            true => Err(damaged("its tables overlap")),
            false => self.read(span),
        };
        if let (Err(error), true) = (&table, tables.values().all(Option::is_some)) {
            tracing::warn!("cannot read the font {}: {error}", path.display());
        }
        tables.entry(span).or_insert(table.ok()).clone()
    }

    /// The span lies within the file.
    fn read(&self, (offset, length): Span) -> io::Result<Bytes> {
        match &self.place {
            Place::Memory(bytes) => Ok(bytes.slice(offset as usize..(offset + length) as usize)),
            Place::Disk(path, _) => {
                let (mut file, mut bytes) = (File::open(path)?, vec![0; length as usize]);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(&mut bytes).map(|()| bytes.into())
            }
        }
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("it is damaged: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_are_read_when_needed_and_once_for_all_paths() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.ttf"), notosans::REGULAR_TTF).unwrap();
        let open = |name| FontFile::on_disk(&folder.path().join(name)).unwrap();
        let (file, again) = (open("a.ttf"), open("./a.ttf"));
        let (font, twin) = (&file.fonts().unwrap()[0], &again.fonts().unwrap()[0]);
        assert!(font.names().get(skrifa::raw::types::NameId::FAMILY_NAME).is_some());

        let Place::Disk(_, tables) = &file.place else { unreachable!() };
        let held: usize = tables.lock().unwrap().values().flatten().map(Bytes::len).sum();
        assert!((1..4096).contains(&held), "{held}");
        let outlines = [font, twin].map(|font| font.tables().glyf_data().unwrap());
        assert!(std::ptr::eq(outlines[0], outlines[1]));
    }
}
