//! The programs of a scene's themes, which share their sources and their meshes.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use super::passes::{self, Recipes};
use super::{Program, fresh_number};
use crate::pipeline::{SourceId, Work};
use crate::scene::{Scene, SceneError, Shape, Source};
use crate::stage::Recipe;
use crate::text::Fonts;

/// A source, and what to make of it.
#[derive(Clone, Debug)]
pub struct Feed {
    pub(in crate::frame) id: SourceId,
    pub(in crate::frame) name: String,
    pub(in crate::frame) source: Source,
    pub(in crate::frame) work: Work,
    /// Whether the terrain or a visible renderer reads it. If not, it is opened all the same, to
    /// be ready, but nothing waits for it or fails with it.
    pub(in crate::frame) is_needed: bool,
}

/// How a scene takes over from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Succession {
    /// In place. The tiles of a source of the same name stand in until they have been made anew.
    Edit,
    /// Beside it. Only tiles that would be the same are shared, so both can be drawn.
    Switch,
}

/// Numbers the feeds of a new scene.
pub(super) struct Roster<'a> {
    feeds: Vec<Feed>,
    before: &'a [Feed],
    succession: Succession,
}

impl Roster<'_> {
    pub(super) fn id(
        &mut self,
        scene: &Scene,
        name: &str,
        work: Work,
        is_needed: bool,
    ) -> SourceId {
        let is_it =
            |feed: &Feed| feed.name == name && discriminant(&feed.work) == discriminant(&work);
        if let Some(feed) = self.feeds.iter_mut().find(|feed| is_it(feed)) {
            feed.is_needed |= is_needed;
            return feed.id;
        }
        let source = scene.sources[name].clone();
        let kept = self.before.iter().find(|feed| is_it(feed)).filter(|feed| {
            self.succession == Succession::Edit || (&feed.source, &feed.work) == (&source, &work)
        });
        let id = kept.map_or_else(|| SourceId(fresh_number()), |feed| feed.id);
        self.feeds.push(Feed { id, name: name.into(), source, work, is_needed });
        id
    }
}

/// A scene with its themes, arranged for drawing.
#[derive(Debug)]
pub struct Repertoire {
    /// The scene.
    pub scene: Scene,
    /// One for each theme, the scene's own first.
    pub programs: Vec<Arc<Program>>,
    /// What they read.
    pub feeds: Vec<Feed>,
}

impl Default for Repertoire {
    fn default() -> Self {
        Self { scene: Scene::new(), programs: vec![Arc::default()], feeds: Vec::new() }
    }
}

impl Repertoire {
    /// Checks and arranges a scene. Whatever `previous` has worked out already is taken from there.
    pub fn new(
        scene: Scene,
        previous: &Self,
        succession: Succession,
        (has_markers, guides): (bool, bool),
    ) -> Result<Self, SceneError> {
        let looks = scene.looks()?;
        let fonts = || {
            let kept =
                previous.main().fonts.clone().filter(|_| previous.scene.fonts == scene.fonts);
            kept.unwrap_or_else(|| Fonts::new(&scene.fonts))
        };
        let mut renderers = looks.iter().flat_map(passes::renderers);
        let has_labels = renderers.any(|(_, it)| matches!(it.shape, Shape::Label(_)));
        let fonts = (has_markers || has_labels).then(fonts);

        let mut recipes = BTreeMap::new();
        let drafts: Vec<_> =
            looks.iter().map(|look| passes::draft(look, fonts.as_ref(), &mut recipes)).collect();
        let recipes = previous.shared(recipes);
        let mut roster = Roster { feeds: Vec::new(), before: &previous.feeds, succession };
        let mut programs: Vec<Arc<Program>> = Vec::new();
        for (look, drafts) in looks.into_iter().zip(drafts) {
            let alike = previous.find(&look.theme_name).or(programs.first());
            let alike = alike.unwrap_or(previous.main()).clone();
            let mut program = Program { scene: look, fonts: fonts.clone(), ..Program::default() };
            program.add_passes(drafts, &recipes, &mut roster, &alike)?;
            program.add_fixtures(&mut roster, &alike);
            if guides {
                program.add_guidance();
            }
            programs.push(program.numbered(&alike).into());
        }
        Ok(Self { scene, programs, feeds: roster.feeds })
    }

    /// The program of the scene's own look.
    pub fn main(&self) -> &Arc<Program> {
        &self.programs[0]
    }

    /// Whether a program is one of its own.
    pub fn has(&self, program: &Arc<Program>) -> bool {
        self.programs.iter().any(|own| Arc::ptr_eq(own, program))
    }

    /// The program of a theme.
    pub fn find(&self, theme: &str) -> Option<&Arc<Program>> {
        self.programs.iter().find(|program| program.scene.theme_name == theme)
    }

    /// The program of a theme if the scene has it, or else of its own look.
    pub fn choose(&self, theme: Option<&str>) -> &Arc<Program> {
        theme.and_then(|theme| self.find(theme)).unwrap_or(self.main())
    }

    /// Each recipe as the very one that this scene has, where they are equal.
    fn shared(&self, recipes: BTreeMap<String, Recipe>) -> Recipes {
        let share = |(name, recipe): (String, Recipe)| {
            let before = self.feeds.iter().filter(|feed| feed.name == name);
            let same =
                before.filter_map(|feed| feed.work.recipe()).find(|before| ***before == recipe);
            let recipe = same.cloned().unwrap_or_else(|| recipe.into());
            (name, recipe)
        };
        recipes.into_iter().map(share).collect()
    }
}
