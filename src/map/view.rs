//! One view: the program that it shows, and the one that it is changing to.

use std::sync::Arc;
use std::time::Duration;

use crate::frame::{Cache, Planner, Program, Readiness, Repertoire, Scout};
use crate::geo::{Camera, Viewport};
use crate::gpu::{Drapes, ViewImages};
use crate::navigation::Rig;
use crate::pipeline::Pipeline;

/// A program, as one view draws it.
pub(super) struct Act {
    pub(super) program: Arc<Program>,
    pub(super) planner: Planner,
    pub(super) drapes: Drapes,
}

/// An act that is taking over. It loads and draws its drapes unseen, and then it fades in.
pub(super) struct Change {
    pub(super) act: Act,
    fade: Duration,
    /// Whether the act before is a theme of the same scene, and so would lack the same tiles.
    is_theme: bool,
    /// How much of it shows, and as of when. `None` until it is ready.
    progress: Option<(f32, Duration)>,
}

impl Change {
    pub(super) fn share(&self) -> f32 {
        self.progress.map_or(0.0, |(share, _)| share)
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.progress.is_none()
    }

    /// Whether it has the tiles to take over from an act.
    pub(super) fn has_tiles(&self, shown: &Act) -> bool {
        !self.is_hidden()
            || self.act.planner.readiness() >= Readiness::Stalled
            || self.is_theme && shown.planner.readiness() == Readiness::Waiting
    }
}

pub(super) struct View {
    pub(super) shown: Act,
    pub(super) change: Option<Change>,
    pub(super) images: ViewImages,
    pub(super) viewport: Viewport,
    pub(super) rig: Rig,
    pub(super) scout: Scout,
    /// The theme that the host has chosen, which a later scene need not have.
    pub(super) theme: Option<String>,
    /// Whether the host has changed anything since the last frame.
    pub(super) is_stale: bool,
    /// Whether anything has come from the pipeline since then.
    pub(super) has_news: bool,
    pub(super) drawn_at: Option<Duration>,
    pub(super) frame_interval: Duration,
}

impl View {
    pub(super) fn new(program: Arc<Program>, camera: Camera, viewport: Viewport) -> Self {
        let planner = Planner::new(camera.into(), viewport.at_least_a_pixel());
        Self {
            shown: Act { program, planner, drapes: Drapes::default() },
            change: None,
            images: ViewImages::default(),
            viewport,
            rig: Rig::new(camera),
            scout: Scout::default(),
            theme: None,
            is_stale: true,
            has_news: false,
            drawn_at: None,
            frame_interval: Duration::ZERO,
        }
    }

    pub(super) fn acts(&self) -> impl Iterator<Item = &Act> {
        [&self.shown].into_iter().chain(self.change.iter().map(|change| &change.act))
    }

    pub(super) fn acts_mut(&mut self) -> impl Iterator<Item = &mut Act> {
        [&mut self.shown].into_iter().chain(self.change.iter_mut().map(|change| &mut change.act))
    }

    /// Makes a change to what each act's planner is told, and asks for a frame.
    pub(super) fn tell(&mut self, tell: impl Fn(&mut Planner)) {
        self.acts_mut().for_each(|act| tell(&mut act.planner));
        self.is_stale = true;
    }

    /// Tells the planners where the rig looks, if that is news.
    pub(super) fn take_aim(&mut self) {
        let aim = self.rig.aim(&self.viewport);
        if aim != self.shown.planner.aim {
            self.tell(|planner| planner.aim = aim);
        }
    }

    /// A view with no area gives back its tiles and its images.
    pub(super) fn resize(&mut self, viewport: Viewport, cache: &mut Cache) {
        self.viewport = viewport;
        self.tell(|planner| planner.viewport = viewport.at_least_a_pixel());
        self.take_aim();
        if viewport.is_empty() {
            self.finish_change(cache);
            self.shown.planner.release(cache);
            self.scout.release(cache);
            self.drop_images();
            cache.ease();
        }
    }

    /// Gives back its images, which the next frame makes anew.
    pub(super) fn drop_images(&mut self) {
        self.images = ViewImages::default();
        for Act { planner, drapes, .. } in self.acts_mut() {
            planner.forget_drapes();
            *drapes = Drapes::default();
        }
    }

    /// Goes on in place with an edited scene. What it still shows of an earlier scene stays.
    pub(super) fn edit(&mut self, old: &Repertoire, new: &Repertoire) {
        if old.has(&self.shown.program) {
            self.shown.program = new.choose(Some(&self.shown.program.scene.theme_name)).clone();
        }
        self.head_for(new.choose(self.theme.as_deref()).clone());
    }

    fn head_for(&mut self, program: Arc<Program>) {
        self.change.as_mut().map_or(&mut self.shown, |change| &mut change.act).program = program;
        self.is_stale = true;
    }

    /// Starts a change to another program. A fade that is turned back goes on from where it is.
    pub(super) fn change_to(
        &mut self,
        (program, scene): (Arc<Program>, &Repertoire),
        fade: Duration,
        cache: &mut Cache,
    ) {
        let is_of = |act: &Act| Arc::ptr_eq(&act.program, &program);
        let (is_shown, is_unseen) =
            (is_of(&self.shown), self.viewport.is_empty() || !self.shown.planner.has_drawn());
        match &mut self.change {
            None if is_shown => return,
            None if is_unseen => return self.head_for(program),
            None => {}
            Some(change) if is_of(&change.act) => return,
            Some(Change { act, fade: time, progress: Some((share, _)), .. }) if is_shown => {
                std::mem::swap(act, &mut self.shown);
                (*time, *share, self.is_stale) = (fade, 1.0 - *share, true);
                return;
            }
            Some(change) if change.share() > 0.5 => self.finish_change(cache),
            Some(_) => {}
        }
        let new = (!is_shown).then(|| {
            let (planner, drapes) = (self.shown.planner.fork(), Drapes::default());
            let is_theme = scene.has(&self.shown.program);
            Change { act: Act { program, planner, drapes }, fade, is_theme, progress: None }
        });
        if let Some(mut old) = std::mem::replace(&mut self.change, new) {
            old.act.planner.release(cache);
        }
        self.is_stale = true;
    }

    /// Moves the change on to the time of a frame.
    pub(super) fn advance(&mut self, now: Duration, cache: &mut Cache, pipeline: &mut Pipeline) {
        let Some(change) = &mut self.change else { return };
        if change.is_hidden() {
            let Act { program, planner, .. } = &mut change.act;
            planner.request(program, cache, pipeline);
            let is_warm = program.scene.terrain.is_none() || planner.is_draped();
            if !(is_warm && change.has_tiles(&self.shown)) {
                return;
            }
        }
        let (share, then) = change.progress.unwrap_or((0.0, now));
        let passed = now.saturating_sub(then).min(change.fade);
        let step = if change.fade.is_zero() { 1.0 } else { passed.div_duration_f32(change.fade) };
        change.progress = Some((share + step, now));
        if share + step > 0.999 {
            self.finish_change(cache);
        }
    }

    pub(super) fn finish_change(&mut self, cache: &mut Cache) {
        if let Some(change) = self.change.take() {
            std::mem::replace(&mut self.shown, change.act).planner.release(cache);
        }
    }

    /// Requests its tiles.
    pub(super) fn request(&mut self, cache: &mut Cache, pipeline: &mut Pipeline) {
        if !self.viewport.is_empty() {
            self.acts_mut().for_each(|act| act.planner.request(&act.program, cache, pipeline));
        }
    }

    pub(super) fn has_all_tiles(&self) -> bool {
        self.viewport.is_empty()
            || self.scout.has_heights()
                && self.acts().all(|act| act.planner.readiness() == Readiness::Whole)
    }

    /// Whether time alone would change its picture.
    pub(super) fn is_moving(&self) -> bool {
        !self.shown.planner.is_at_rest()
            || self.change.as_ref().is_some_and(|change| change.has_tiles(&self.shown))
    }
}
