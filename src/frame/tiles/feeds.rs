//! Keeps the open sources in step with the scene.
//!
//! A source that changes is opened again in the background. Until then, and until each of its
//! tiles has been made anew, the old ones stay on screen.

use foldhash::HashMap;

use crate::frame::program::Feed;
use crate::pipeline::{Pipeline, SourceId, Supply};
use crate::scene::Source;
use crate::source::{SourceError, SourceInfo, TileSource};

struct State {
    wanted: Feed,
    /// One at a time, so that changes that come faster than a source opens do not pile up.
    opening: Option<(u64, Source)>,
    opened: Option<(Source, Result<TileSource, SourceError>)>,
    supply: Option<(Supply, SourceInfo)>,
}

impl State {
    /// How opening went, if it was for the source that is wanted now.
    fn outcome(&self) -> Option<&Result<TileSource, SourceError>> {
        self.opened
            .as_ref()
            .filter(|(source, _)| *source == self.wanted.source)
            .map(|(_, outcome)| outcome)
    }
}

/// The sources of the scene.
#[derive(Default)]
pub struct Feeds {
    states: HashMap<SourceId, State>,
    /// In the scene's order.
    order: Vec<SourceId>,
    /// Numbers the requests to open, and the versions of supplies.
    count: u64,
}

impl Feeds {
    pub(super) fn set(&mut self, feeds: &[Feed], pipeline: &Pipeline) {
        self.order = feeds.iter().map(|feed| feed.id).collect();
        self.states.retain(|id, _| self.order.contains(id));
        for feed in feeds {
            let new = || State { wanted: feed.clone(), opening: None, opened: None, supply: None };
            self.states.entry(feed.id).or_insert_with(new).wanted = feed.clone();
            self.advance(feed.id, false, pipeline);
        }
    }

    pub(super) fn opened(
        &mut self,
        number: u64,
        outcome: Result<TileSource, SourceError>,
        pipeline: &Pipeline,
    ) {
        let is_it =
            |state: &&mut State| state.opening.as_ref().is_some_and(|opening| opening.0 == number);
        let Some(state) = self.states.values_mut().find(is_it) else { return };
        state.opened = state.opening.take().map(|(_, source)| (source, outcome));
        let id = state.wanted.id;
        self.advance(id, true, pipeline);
    }

    fn advance(&mut self, id: SourceId, is_newly_open: bool, pipeline: &Pipeline) {
        let Some(state) = self.states.get_mut(&id) else { return };
        self.count += 1;
        // New work waits for a new source, or it would be done on the old one's tiles.
        let has_new_work = state.outcome().is_some()
            && state.supply.as_ref().is_none_or(|(supply, _)| supply.work != state.wanted.work);
        if let Some((_, Ok(source))) = &state.opened
            && (is_newly_open || has_new_work)
        {
            let supply = Supply::new(source.clone(), state.wanted.work.clone(), self.count);
            let info = supply.info();
            state.supply = Some((supply, info));
        }
        if state.outcome().is_none() && state.opening.is_none() {
            state.opening = Some((self.count, state.wanted.source.clone()));
            pipeline.open(self.count, state.wanted.source.clone());
        }
    }

    /// Whether every source has been opened as the scene now has it, or has failed to be.
    pub fn are_settled(&self) -> bool {
        self.states.values().all(|state| state.opening.is_none())
    }

    /// Fails with the first source that cannot be opened.
    pub fn check(&self) -> Result<(), SourceError> {
        self.order
            .iter()
            .find_map(|id| self.states[id].outcome()?.as_ref().err())
            .map_or(Ok(()), |error| Err(error.clone()))
    }

    /// What the open sources say about themselves, in the scene's order.
    pub fn infos(&self) -> impl Iterator<Item = &SourceInfo> {
        self.order.iter().filter_map(|&id| self.info(id))
    }

    /// The name that the scene gives a source.
    pub fn name(&self, id: SourceId) -> &str {
        self.states.get(&id).map_or("", |state| &state.wanted.name)
    }

    pub(super) fn info(&self, id: SourceId) -> Option<&SourceInfo> {
        self.states.get(&id)?.supply.as_ref().map(|(_, info)| info)
    }

    pub(super) fn supply(&self, id: SourceId) -> Option<&Supply> {
        self.states.get(&id)?.supply.as_ref().map(|(supply, _)| supply)
    }

    pub(super) fn is_current(&self, id: SourceId, version: u64) -> bool {
        self.supply(id).is_some_and(|supply| supply.version == version)
    }
}
