//! The files of a region: safe names for them, and writing that leaves none half done.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::map::Error;

const MAX_STEM_CHARS: usize = 48;

/// The name of a file in the region's folder. Only [`Output::name`] makes one.
#[derive(Clone)]
pub(super) struct Name(String);

impl Name {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn with_suffix(&self, suffix: &'static str) -> Self {
        Self(format!("{}{suffix}", self.0))
    }
}

#[derive(Default)]
pub(super) struct Output {
    /// In lower case, since some file systems do not tell cases apart.
    taken: BTreeSet<String>,
    /// The local files that the region is made from.
    inputs: Vec<PathBuf>,
    /// All but the archives, to be written in this order.
    pub(super) files: Vec<(Name, Vec<u8>)>,
}

impl Output {
    /// A new name that is like the one wished for, which may come from anywhere.
    pub(super) fn name(&mut self, wish: &str, suffix: &'static str) -> Name {
        let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let stem: String = wish.chars().take(MAX_STEM_CHARS).map(safe).collect();
        let stem =
            Some(stem.trim_matches(['_', '-'])).filter(|it| !it.is_empty()).unwrap_or("source");
        let (mut name, mut number) = (format!("{stem}{suffix}"), 1);
        while !self.taken.insert(name.to_ascii_lowercase()) {
            number += 1;
            name = format!("{stem}-{number}{suffix}");
        }
        Name(name)
    }

    /// Adds a file, and returns its name.
    pub(super) fn add(&mut self, wish: &str, suffix: &'static str, bytes: Vec<u8>) -> String {
        let name = self.name(wish, suffix);
        self.files.push((name.clone(), bytes));
        name.0
    }

    pub(super) fn protect(&mut self, input: Option<&Path>) {
        self.inputs.extend(input.and_then(|path| path.canonicalize().ok()));
    }

    /// Makes the folder. Fails if a file would replace one of the region's own inputs.
    pub(super) fn prepare<'a>(
        &'a self,
        folder: &Path,
        archives: impl Iterator<Item = &'a Name>,
    ) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(|cause| Error::Write { path: folder.into(), cause })?;
        let is_input =
            |path: &PathBuf| path.canonicalize().is_ok_and(|path| self.inputs.contains(&path));
        let names = archives.chain(self.files.iter().map(|(name, _)| name));
        names.map(|name| folder.join(&name.0)).find(is_input).map_or(Ok(()), |path| {
            let cause = io::Error::other("the region is made from it; choose another folder");
            Err(Error::Write { path, cause })
        })
    }
}

/// Has `write` make a file under another name, and renames it once it is all on the disk.
pub(super) fn publish(
    folder: &Path,
    name: &Name,
    write: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<PathBuf, Error> {
    let [path, partial] = [name, &name.with_suffix(".partial")].map(|name| folder.join(&name.0));
    _ = fs::remove_file(&partial);
    let written = write(&partial)
        .and_then(|()| File::options().write(true).open(&partial)?.sync_all())
        .and_then(|()| fs::rename(&partial, &path));
    if let Err(cause) = written {
        _ = fs::remove_file(partial);
        return Err(Error::Write { path, cause });
    }
    Ok(path)
}
