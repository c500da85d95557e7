//! Lists the fonts there are, by family, weight and slant, without reading their glyphs.

use std::collections::BTreeMap;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use skrifa::raw::model::attribute::{Style, Width};
use skrifa::raw::types::NameId;
use skrifa::{Font, Tag};

use super::face::Face;
use super::file::{FontFile, damaged};
use super::name::Name;
use crate::scene::{FontFace, FontSource, font_files};
use crate::source::locked;

const BUILT_IN: [&[u8]; 3] = [notosans::REGULAR_TTF, notosans::BOLD_TTF, notosans::ITALIC_TTF];
const WEIGHT_AXIS: Tag = Tag::new(b"wght");

/// One font of a family.
pub(super) struct Member {
    pub(super) name: Name,
    /// The family in its older form, which may name the width too: `dejavusanscondensed`.
    narrow_family: String,
    is_normal_width: bool,
    /// The lightest and the boldest that it can be, which differ in a variable font.
    weights: [u16; 2],
    font: Font,
    origin: String,
    pub(super) ranges: Vec<RangeInclusive<u32>>,
    /// By weight.
    faces: Mutex<BTreeMap<u16, Arc<Face>>>,
}

impl Member {
    /// A font under its own name, or under the one that a style gives it.
    fn new(font: Font, origin: &str, given: Option<&FontFace>) -> io::Result<Self> {
        if font.units_per_em() < 16 {
            return Err(damaged("its em has no size"));
        }
        let family = |id| {
            let name = font.names().get(id)?.english_or_first()?.name();
            Some(Name::parse(&name.to_string()).family)
        };
        let attributes = font.default_attributes();
        let narrow_family = family(NameId::FAMILY_NAME).unwrap_or_default();
        let own_name = || Name {
            family: family(NameId::TYPOGRAPHIC_FAMILY_NAME).unwrap_or(narrow_family.clone()),
            weight: attributes.weight.value() as u16,
            is_italic: attributes.style != Style::Normal,
        };
        let name = given.map_or_else(own_name, |face| Name::parse(&face.name));
        let axis = font.axes().get_by_tag(WEIGHT_AXIS);
        Ok(Self {
            weights: axis.map_or([name.weight; 2], |it| [it.min_value() as _, it.max_value() as _]),
            name,
            narrow_family,
            is_normal_width: given.is_some() || attributes.width == Width::NORMAL,
            font,
            origin: origin.into(),
            ranges: given.map(|face| face.ranges.clone()).unwrap_or_default(),
            faces: Mutex::default(),
        })
    }

    pub(super) fn is_of(&self, family: &str) -> bool {
        self.name.family == family || self.narrow_family == family
    }

    /// Less for a better match. Width counts most, then slant, then weight. Of two weights that
    /// are equally near, the one further from medium is better, as in CSS.
    pub(super) fn distance(&self, wanted: &Name) -> impl Ord + use<> {
        let weight = self.nearest_weight(wanted);
        (
            !self.is_normal_width,
            self.name.is_italic != wanted.is_italic,
            weight.abs_diff(wanted.weight),
            (weight > wanted.weight) != (wanted.weight > 500),
        )
    }

    pub(super) fn face(&self, wanted: &Name) -> Arc<Face> {
        let weight = self.nearest_weight(wanted);
        let new = || {
            let at_weight = self.font.instance_builder().variations([(WEIGHT_AXIS, weight.into())]);
            Arc::new(Face::new(at_weight.build(), self.origin.clone(), self.ranges.clone()))
        };
        locked(&self.faces).entry(weight).or_insert_with(new).clone()
    }

    fn nearest_weight(&self, wanted: &Name) -> u16 {
        wanted.weight.max(self.weights[0]).min(self.weights[1])
    }
}

/// A scene's fonts in its order, and then the built-in ones. What cannot be read gives a warning.
pub(super) fn own_fonts(sources: &[FontSource]) -> Vec<Member> {
    let mut members = Vec::new();
    let mut add = |origin: &str, file, given| match read(origin, file, given) {
        Ok(found) => members.extend(found),
        Err(error) => tracing::warn!("the font {origin} is skipped: {error}"),
    };
    for source in sources {
        match source {
            FontSource::Face(face) => {
                let file = FontFile::in_memory(face.bytes.clone());
                add(&format!("`{}`", face.name), Ok(file), Some(face));
            }
            FontSource::Path(path) => {
                let files = font_files(path);
                if files.is_empty() {
                    tracing::warn!("there are no .ttf, .otf or .ttc fonts in {}", path.display());
                }
                for path in files {
                    add(&path.to_string_lossy(), FontFile::on_disk(&path), None);
                }
            }
        }
    }
    for bytes in BUILT_IN {
        add("that is built in", Ok(FontFile::in_memory(Bytes::from_static(bytes))), None);
    }
    members
}

/// The system's fonts, those that look most like a map's first.
pub(super) fn system_fonts() -> Vec<Member> {
    let folders = system_folders().into_iter().filter(|folder| folder.is_dir());
    let read = |path: PathBuf| {
        let members = read(&path.to_string_lossy(), FontFile::on_disk(&path), None);
        members.inspect_err(|error| tracing::debug!("{} is skipped: {error}", path.display())).ok()
    };
    let files = folders.flat_map(|folder| font_files(&folder));
    let mut members: Vec<_> = files.filter_map(read).flatten().collect();
    members.sort_by_key(|member| {
        let says = |word| member.name.family.contains(word);
        (says("mono"), !says("notosans"), !says("sans"))
    });
    members
}

fn system_folders() -> Vec<PathBuf> {
    let under = |variable, rest| Some(Path::new(&std::env::var_os(variable)?).join(rest));
    let shared = [
        "/usr/local/share/fonts",
        "/usr/share/fonts",
        "/system/fonts",
        "/usr/fonts",
        "/Library/Fonts",
        "/System/Library/Fonts",
    ];
    let personal = [
        under("XDG_DATA_HOME", "fonts").or_else(|| under("HOME", ".local/share/fonts")),
        under("HOME", ".fonts"),
        under("WINDIR", "Fonts"),
    ];
    personal.into_iter().flatten().chain(shared.map(PathBuf::from)).collect()
}

fn read(
    origin: &str,
    file: io::Result<Arc<FontFile>>,
    given: Option<&FontFace>,
) -> io::Result<Vec<Member>> {
    file?.fonts()?.into_iter().map(|font| Member::new(font, origin, given)).collect()
}
