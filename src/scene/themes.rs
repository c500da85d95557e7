//! Other looks of one scene, which a view can fade to without loading anything.

use super::{Scene, SceneError};

impl Scene {
    /// Adds a theme: another scene, whose sprites, fonts and language are this one's, and so are
    /// the sources that both name. Every tile is made once, for all themes.
    ///
    /// ```
    /// use hairpin::{Color, Scene};
    ///
    /// let day = Scene::new().background(Color::hex(0xf4f1ea));
    /// let night = day.clone().background(Color::hex(0x161b26));
    /// assert!(day.theme("night", night).theme_names().eq(["day", "night"]));
    /// ```
    pub fn theme(mut self, name: impl Into<String>, look: Self) -> Self {
        self.themes.insert(name.into(), look);
        self
    }

    /// The scene's own [`theme_name`](Self::theme_name), and then those of its other themes.
    pub fn theme_names(&self) -> impl Iterator<Item = &str> {
        let others = self.themes.keys().filter(|&name| *name != self.theme_name);
        [&self.theme_name].into_iter().chain(others).map(String::as_str)
    }

    /// Makes a change to the scene and to each of its themes, unless it brings themes of its own.
    pub(crate) fn edit_each(&mut self, mut edit: impl FnMut(&mut Self)) {
        let mut themes = std::mem::take(&mut self.themes);
        edit(self);
        if self.themes.is_empty() {
            themes.values_mut().for_each(edit);
            self.themes = themes;
        }
    }

    /// A whole, valid scene for each of [`Scene::theme_names`].
    pub(crate) fn looks(&self) -> Result<Vec<Self>, SceneError> {
        let look = |name: &str| {
            let other = self.themes.get(name).filter(|_| name != self.theme_name);
            let own = other.unwrap_or(self).clone();
            let look = Self {
                sources: own.sources.into_iter().chain(self.sources.clone()).collect(),
                sprites: self.sprites.clone(),
                fonts: self.fonts.clone(),
                language: self.language.clone(),
                theme_name: name.into(),
                themes: Default::default(),
                ..own
            };
            match look.validate() {
                Err(SceneError::Value { key, message }) if other.is_some() => {
                    Err(SceneError::Value { key: format!("themes.{name}.{key}"), message })
                }
                checked => checked.map(|()| look),
            }
        };
        self.theme_names().map(look).collect()
    }
}
