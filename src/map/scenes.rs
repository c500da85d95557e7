//! Changes of scene and of theme while the map runs.

use std::sync::Arc;
use std::time::Duration;

use super::views::NO_SUCH_VIEW;
use super::{Engine, Error, ViewId};
use crate::frame::{Program, Repertoire, Succession};
use crate::scene::{Scene, SceneError};

impl Engine {
    /// The scene, as it was last set.
    pub fn scene(&self) -> &Scene {
        &self.newest().scene
    }

    /// Switches to another scene. If it has a mistake, the old one stays.
    ///
    /// Each view keeps its old picture, which still follows the camera, until the new one is ready.
    /// Tiles that would be the same in both are not made again. A source that cannot be opened
    /// is left out until it can be, and meanwhile [`Engine::outage`] says why.
    pub fn set_scene(&mut self, scene: Scene) -> Result<(), Error> {
        self.take_scene(scene, Succession::Switch)
    }

    /// Changes the scene in place, and each of its themes in the same way. If that makes a mistake,
    /// nothing changes.
    ///
    /// Only what differs is done anew. Colours, dynamic widths, visibility, fog, light and the
    /// terrain's settings build and upload no geometry. After other changes, the old tiles show
    /// until the new ones are ready.
    ///
    /// ```
    /// # let mut engine = hairpin::Engine::new(hairpin::Scene::demo()?, Default::default())?;
    /// engine.edit_scene(|scene| {
    ///     if let Some(buildings) = scene.renderer_mut("buildings") {
    ///         buildings.visible = false;
    ///     }
    /// })?;
    /// # Ok::<(), hairpin::Error>(())
    /// ```
    pub fn edit_scene(&mut self, edit: impl FnMut(&mut Scene)) -> Result<(), Error> {
        let mut scene = self.scene().clone();
        scene.edit_each(edit);
        self.take_scene(scene, Succession::Edit)
    }

    /// Fades a view to one of the scene's themes, over a time on the engine's clock. Nothing is
    /// decoded or tessellated. The view keeps the theme in later scenes that have one of that name.
    pub fn set_theme(&mut self, view: ViewId, theme: &str, fade: Duration) -> Result<(), Error> {
        if self.newest().find(theme).is_none() {
            let known = Vec::from_iter(self.scene().theme_names()).join("`, `");
            let message = format!("the scene has no theme `{theme}`; it has `{known}`");
            return Err(SceneError::value("theme", message).into());
        }
        let view = self.views.get_mut(&view).ok_or(NO_SUCH_VIEW)?;
        view.theme = Some(theme.into());
        if let Some(program) = self.repertoire.find(theme) {
            view.change_to((program.clone(), &self.repertoire), fade, &mut self.cache);
        }
        Ok(())
    }

    /// The theme that a view shows, or is fading to.
    pub fn theme(&self, view: ViewId) -> Result<&str, Error> {
        Ok(&self.newest().choose(self.view(view)?.theme.as_deref()).scene.theme_name)
    }

    pub(super) fn newest(&self) -> &Repertoire {
        self.next.as_ref().map_or(&self.repertoire, |(next, _)| next)
    }

    fn take_scene(&mut self, scene: Scene, succession: Succession) -> Result<(), Error> {
        let next = Repertoire::new(
            scene,
            self.newest(),
            succession,
            (!self.markers.is_empty(), self.guides),
        )?;
        // An edit of a scene that is not yet in force is part of the switch to it.
        let earlier = self.next.take().map(|(_, earlier)| earlier);
        self.next =
            Some((next, earlier.filter(|&it| it == Succession::Switch).unwrap_or(succession)));
        self.put_in_force(false)
    }

    /// Puts the newest scene in force, if its pipelines are ready or once they are.
    pub(super) fn put_in_force(&mut self, blocks: bool) -> Result<(), Error> {
        let Some((next, _)) = &self.next else { return Ok(()) };
        let is_ready =
            self.backend.as_mut().map_or(Ok(true), |gpu| gpu.prepare(&next.programs, blocks));
        let Some((next, succession)) = self.next.take_if(|_| !matches!(is_ready, Ok(false))) else {
            return Ok(());
        };
        is_ready?;
        self.cache.follow(&next.feeds, &self.pipeline);
        self.markers.follow(next.main());
        for view in self.views.values_mut() {
            if succession == Succession::Edit {
                view.edit(&self.repertoire, &next);
            } else {
                let program = next.choose(view.theme.as_deref()).clone();
                view.change_to((program, &next), Duration::ZERO, &mut self.cache);
            }
        }
        (self.repertoire, self.has_old_programs) = (next, true);
        self.drop_old_programs();
        self.share_memory();
        Ok(())
    }

    /// Every program that a frame may be planned from.
    pub(super) fn programs(&self) -> Vec<Arc<Program>> {
        let shown = self.views.values().flat_map(|view| view.acts()).map(|act| &act.program);
        shown.chain(&self.repertoire.programs).cloned().collect()
    }

    /// Drops the sources, pipelines and textures of scenes that no view shows any more.
    pub(super) fn drop_old_programs(&mut self) {
        if self.has_old_programs && self.next.is_none() {
            let programs = self.programs();
            self.cache.retain(&programs);
            self.backend.iter_mut().for_each(|gpu| gpu.retain(&programs));
            self.has_old_programs = !programs.iter().all(|it| self.repertoire.has(it));
        }
    }
}
