//! Reads a scene from TOML, over a style if it has one, and points mistakes back at their line.

mod overrides;
mod parts;
mod renderer_keys;
mod scene_keys;
mod themes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use self::overrides::Override;
use self::themes::Themed;
use super::spelling::reworded;
use super::text::without_bom;
use super::{Address, Document, Fetch, Preset, Scene, SceneError, Source, style, text_of};

/// The text of a scene, and changes to make to it.
///
/// A *place* is a byte offset into the text or, past its end, the number of an override.
#[derive(Clone)]
pub struct SceneFile {
    text: String,
    address: Address,
    fetch: Arc<dyn Fetch>,
    overrides: Vec<Override>,
    sources: Vec<(String, Source)>,
}

/// The text may hold an API key.
impl std::fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("SceneFile").field(&self.address).field(&self.fetch).finish()
    }
}

/// A wrong value, and how far into it the mistake lies, if it is a string that was parsed.
struct Mistake(SceneError, Option<usize>);

impl From<SceneError> for Mistake {
    fn from(error: SceneError) -> Self {
        Self(error, None)
    }
}

impl SceneFile {
    /// [`SceneFile::new`], with the documents that it names read through `fetch`.
    pub fn new_with(
        text: impl Into<String>,
        address: impl Into<Address>,
        fetch: Arc<dyn Fetch>,
    ) -> Self {
        let (overrides, sources) = Default::default();
        let text = without_bom(&text.into()).into();
        Self { text, address: address.into(), fetch, overrides, sources }
    }

    /// [`SceneFile::read`], through `fetch`.
    pub fn read_with(
        address: impl Into<Address>,
        fetch: Arc<dyn Fetch>,
    ) -> Result<Self, SceneError> {
        let address = address.into();
        let fail = |message| SceneError::value(address.to_string(), message);
        if let Some(archive) = address.archive() {
            let name = address.path().and_then(Path::file_name).map(|name| name.to_string_lossy());
            let url = format!("{}://{}", archive.extension(), name.unwrap_or(address.exposed()));
            let mut text =
                format!("source.streets.url = {}\n[sky]\n", serde_json::Value::from(url));
            for name in Preset::ALL.iter().map(|preset| preset.name()) {
                text += &format!("[[renderer]]\npreset = '{name}'\nsource = 'streets'\n");
            }
            return Ok(Self::new_with(text, address, fetch));
        }
        let kinds = "a scene must be a .toml file, a style, or a .pmtiles or .mbtiles archive";
        if ["geojson", "gpx", "mvt", "pbf", "png"].contains(&&*address.extension()) {
            return Err(fail(kinds));
        }
        let text = text_of(&address.to_string(), &fetch.read(&address, Document::Style)?);
        let is_named_as_text = ["toml", "json"].contains(&&*address.extension());
        let text = text.map_err(|error| if is_named_as_text { error } else { fail(kinds) })?;
        Ok(Self::new_with(text, address, fetch))
    }

    /// Adds changes, which are made in order.
    pub fn with(mut self, overrides: impl IntoIterator<Item = Override>) -> Self {
        self.overrides.extend(overrides);
        self
    }

    /// Adds a source that text cannot describe, such as the host's own, for the file's renderers to
    /// name. It replaces one of that name in the file.
    pub fn source(mut self, name: impl Into<String>, source: Source) -> Self {
        self.sources.push((name.into(), source));
        self
    }

    /// Makes the scene, and reads the style, sprites, textures and shaders that it names.
    pub fn scene(&self) -> Result<Scene, SceneError> {
        let (themed, mut bases) = (self.themed()?, BTreeMap::new());
        let mut look = |name: &String| {
            let document = self.theme_document(&themed, name)?;
            Ok(Scene { theme_name: name.clone(), ..self.look(document, &mut bases)? })
        };
        let mut scene = look(&themed.first)?;
        scene.sources.extend(self.sources.iter().cloned());
        let others = themed.others.iter();
        scene.themes = others
            .map(|name| Ok((name.clone(), look(name)?)))
            .collect::<Result<_, SceneError>>()?;
        scene.looks().map(|_| scene).map_err(|error| self.locate(error))
    }

    fn themed(&self) -> Result<Themed<'_>, SceneError> {
        let mut root = self.parsed()?;
        let mut changed = root.get_ref().clone();
        self.apply_overrides(root.get_mut(), Override::is_about_themes)?;
        self.apply_overrides(&mut changed, |_| true)?;
        Themed::new(root, &changed).map_err(|(place, message)| self.error_at(place, &message))
    }

    /// All the keys of one theme.
    fn theme_document<'a>(
        &'a self,
        themed: &Themed<'a>,
        name: &str,
    ) -> Result<Spanned<DeTable<'a>>, SceneError> {
        let mut document =
            themed.document(name).map_err(|(place, message)| self.error_at(place, &message))?;
        self.apply_overrides(document.get_mut(), |change| !change.is_about_themes())?;
        Ok(document)
    }

    /// The scene in one theme. `bases` keeps the styles that have been read.
    fn look(
        &self,
        document: Spanned<DeTable<'_>>,
        bases: &mut BTreeMap<Option<String>, Scene>,
    ) -> Result<Scene, SceneError> {
        let keys = scene_keys::SceneKeys::deserialize(toml::de::Deserializer::from(document));
        let (keys, folder) = (keys.map_err(|error| self.toml_error(&error))?, self.folder()?);
        let base = match (bases.get(&keys.base), &keys.base) {
            (Some(known), _) => known.clone(),
            (None, Some(reference)) => self.base(reference)?.style()?,
            (None, None) if self.is_style() => self.style()?,
            (None, None) => Scene::new(),
        };
        bases.insert(keys.base.clone(), base.clone());
        keys.into_scene(base, folder).map_err(|mistake| self.locate_mistake(mistake))
    }

    /// Points an error about a value of this file's scene at the value's line.
    pub fn locate(&self, error: SceneError) -> SceneError {
        self.locate_mistake(error.into())
    }

    /// A style is read as the base of a TOML scene that holds nothing but the overrides.
    fn is_style(&self) -> bool {
        self.address.extension() == "json" || self.text.trim_start().starts_with('{')
    }

    fn style(&self) -> Result<Scene, SceneError> {
        style::read(&self.text, &self.address, &*self.fetch)
    }

    fn base(&self, reference: &str) -> Result<Self, SceneError> {
        let at_key = |error: &dyn std::fmt::Display| self.locate(SceneError::value("base", error));
        let address = self.address.join(reference).map_err(|error| at_key(&error))?;
        let file = Self::read_with(address, self.fetch.clone()).map_err(|error| at_key(&error))?;
        if !file.is_style() {
            return Err(at_key(&"the base must be a MapLibre style"));
        }
        Ok(file)
    }

    /// Where the paths in a TOML scene start from. One from a server could name any local file.
    fn folder(&self) -> Result<&Path, SceneError> {
        if self.address.path().is_none() && self.address.archive().is_none() && !self.is_style() {
            let message = "a scene from a server must be a style or a .pmtiles archive";
            return Err(SceneError::value(self.address.to_string(), message));
        }
        Ok(self.address.path().and_then(Path::parent).unwrap_or(Path::new("")))
    }

    fn document(&self) -> Result<Spanned<DeTable<'_>>, SceneError> {
        let mut root = self.parsed()?;
        self.apply_overrides(root.get_mut(), |_| true).map(|()| root)
    }

    /// The document without its overrides.
    fn parsed(&self) -> Result<Spanned<DeTable<'_>>, SceneError> {
        let text = if self.is_style() { "" } else { &self.text };
        DeTable::parse(text).map_err(|error| self.toml_error(&error))
    }

    fn apply_overrides<'a>(
        &'a self,
        root: &mut DeTable<'a>,
        is_chosen: impl Fn(&Override) -> bool,
    ) -> Result<(), SceneError> {
        let mut chosen = self.overrides.iter().enumerate().filter(|(_, change)| is_chosen(change));
        chosen.try_for_each(|(index, change)| change.apply(root, self.text.len() + 1 + index))
    }

    /// Follows the key of an error as far as the document has it.
    fn locate_mistake(&self, Mistake(error, offset): Mistake) -> SceneError {
        let (SceneError::Value { key, message }, Ok(root)) = (&error, self.document()) else {
            return error;
        };
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        if let Some(located) = self.locate_in_style(root.get_ref(), key, message) {
            return located;
        }
        // A shader's error has its file for a key.
        if root.get_ref().get(key.split('.').next().unwrap_or_default()).is_none() {
            return error;
        }
        let mut value = &root;
        for step in key.split('.') {
            let by_number = || value.get_ref().get(step.parse::<usize>().ok()?);
            match value.get_ref().get(step).or_else(by_number) {
                Some(inner) => value = inner,
                None => break,
            }
        }
        // An offset into a string is one into the file only up to the first escape.
        let into_string = || {
            let before = value.get_ref().as_str()?.get(..offset?)?;
            let written = self.text.get(value.span())?;
            let start = written.len() - written.trim_start_matches(['"', '\'', '\r', '\n']).len();
            written[start..].starts_with(before).then_some(start + before.len())
        };
        self.error_at(value.span().start + into_string().unwrap_or(0), message)
    }

    /// An error about a key of a source that comes from the style, and not from the TOML.
    fn locate_in_style(&self, root: &DeValue<'_>, key: &str, message: &str) -> Option<SceneError> {
        let (name, key) = key.strip_prefix("source.")?.rsplit_once('.')?;
        let own = root.get("source").and_then(|sources| sources.get_ref().get(name));
        if own.is_some_and(|keys| keys.get_ref().get(key).is_some()) {
            return None;
        }
        let file = match root.get("base") {
            Some(base) => &self.base(base.get_ref().as_str()?).ok()?,
            None => Some(self).filter(|file| file.is_style())?,
        };
        style::in_source(&file.text, &file.address, [name, key], message)
    }

    fn toml_error(&self, error: &toml::de::Error) -> SceneError {
        self.error_at(error.span().map_or(0, |span| span.start), &reworded(error.message()))
    }

    fn error_at(&self, place: usize, message: &str) -> SceneError {
        match place.checked_sub(self.text.len() + 1).and_then(|index| self.overrides.get(index)) {
            Some(change) => change.error(message),
            // An archive's text is none that the user has seen.
            None if self.address.archive().is_some() => {
                let place = self.address.to_string();
                let cause = message.strip_prefix(&format!("{place}: ")).unwrap_or(message);
                SceneError::value(place, cause)
            }
            None => {
                SceneError::in_file(self.address.to_string().as_ref(), &self.text, place, message)
            }
        }
    }
}

/// Replaces a default with what the file gives, key by key.
macro_rules! take_given {
    ($from:expr => $to:expr; $($key:ident),*) => {$(
        if let Some(value) = $from.$key.take() {
            $to.$key = value.into();
        }
    )*};
}
pub(super) use take_given;

/// Reads the file that a key names, if it names one.
fn load<T>(
    key: String,
    path: Option<PathBuf>,
    folder: &Path,
    read: impl FnOnce(PathBuf) -> Result<T, SceneError>,
) -> Result<Option<T>, SceneError> {
    path.map(|path| read(folder.join(path)))
        .transpose()
        .map_err(|error| SceneError::value(key, error))
}
