//! A scene file with the changes that C has made to it.

use std::collections::BTreeMap;

use super::status::{Result, misuse};
use crate::{FontSource, Override, Scene, SceneFile, Source};

/// A change to a scene that has been read. It fails if the scene lacks what it names.
pub(super) type Edit = Box<dyn Fn(&mut Scene) -> Result + Send>;

/// A dotted key, and its new value or none for the file's own.
type Key = (String, Option<Override>);

/// Keys are part of the file, so after one has changed the file must be read again. All else is
/// laid over what was read, which is quick. A later change of the same thing replaces the earlier,
/// so nothing grows however often it is changed.
pub(super) struct Draft {
    file: SceneFile,
    keys: Vec<Key>,
    /// The keys that `read` does not have yet.
    new_keys: Vec<Key>,
    read: Option<Scene>,
    pub(super) sources: BTreeMap<String, Source>,
    pub(super) fonts: Vec<FontSource>,
    /// By what they change.
    edits: BTreeMap<String, Edit>,
}

fn replace(keys: &mut Vec<Key>, key: Key) {
    keys.retain(|(name, _)| *name != key.0);
    keys.push(key);
}

impl Draft {
    pub(super) fn new(file: SceneFile) -> Self {
        let (keys, new_keys, sources, fonts, edits) = Default::default();
        Self { file, keys, new_keys, read: None, sources, fonts, edits }
    }

    pub(super) fn set(&mut self, key: &str, value: Option<&str>) -> Result {
        if key.contains('=') {
            return Err(misuse("a key has no `=`; give the value on its own"));
        }
        let change = value.map(|value| format!("{key}={value}").parse().map_err(misuse));
        replace(&mut self.new_keys, (key.into(), change.transpose()?));
        Ok(())
    }

    pub(super) fn edit(&mut self, what: String, edit: Edit) {
        self.edits.insert(what, edit);
    }

    /// The scene with all changes. If a change is at fault, it is taken back.
    pub(super) fn scene(&mut self) -> Result<Scene> {
        let mut scene = match &self.read {
            Some(scene) if self.new_keys.is_empty() => scene.clone(),
            _ => self.read_again()?,
        };
        scene.sources.extend(self.sources.clone());
        scene.fonts.given.extend(self.fonts.clone());
        let mut outcome = Ok(());
        self.edits.retain(|_, edit| {
            // Themes of different styles have different layers, so one that has it is enough.
            let own = edit(&mut scene);
            let edited = scene.themes.values_mut().map(edit).fold(own, Result::or);
            edited.map_err(|error| outcome = Err(error)).is_ok()
        });
        outcome.map(|()| scene)
    }

    fn read_again(&mut self) -> Result<Scene> {
        let mut keys = self.keys.clone();
        self.new_keys.drain(..).for_each(|key| replace(&mut keys, key));
        let file = self.file.clone().with(keys.iter().filter_map(|(_, change)| change.clone()));
        let with_source = |file: SceneFile, (name, source)| file.source(name, source);
        let mut scene = self.sources.clone().into_iter().fold(file, with_source).scene()?;
        // Or it would hold on to a provider that has been replaced.
        scene.sources.retain(|name, _| !self.sources.contains_key(name));
        (self.keys, self.read) = (keys, Some(scene.clone()));
        Ok(scene)
    }
}
