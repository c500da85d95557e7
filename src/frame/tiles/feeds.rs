//! Keeps the open sources in step with the scene.
//!
//! A source that changes is opened again in the background. Until then, and until each of its
//! tiles has been made anew, the old ones stay on screen.

use foldhash::HashMap;

use crate::frame::Feed;
use crate::pipeline::{Pipeline, SourceId, Supply, Ticket};
use crate::scene::Source;
use crate::source::{Delay, Network, SourceError, SourceInfo, TileSource};

struct State {
    wanted: Feed,
    /// One at a time, so that changes that come faster than a source opens do not pile up.
    opening: Option<(u64, Source, Ticket)>,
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
pub struct Feeds {
    states: HashMap<SourceId, State>,
    /// Those of the newest scene, in its order.
    order: Vec<SourceId>,
    /// Numbers the requests to open, and the versions of supplies.
    count: u64,
    network: Network,
}

impl Feeds {
    pub(super) fn new(network: Network) -> Self {
        Self { states: HashMap::default(), order: Vec::new(), count: 0, network }
    }

    /// Takes those of the newest scene. The others stay, until [`Feeds::retain`] drops them.
    pub(super) fn set(&mut self, feeds: &[Feed], pipeline: &Pipeline) {
        self.order = feeds.iter().map(|feed| feed.id).collect();
        for feed in feeds {
            let new = || State { wanted: feed.clone(), opening: None, opened: None, supply: None };
            self.states.entry(feed.id).or_insert_with(new).wanted = feed.clone();
            self.advance(feed.id, false, pipeline);
        }
    }

    /// Drops those of earlier scenes that are no longer drawn. Returns whether there were any.
    pub(super) fn retain(&mut self, is_drawn: impl Fn(SourceId) -> bool) -> bool {
        let before = self.states.len();
        self.states.retain(|&id, _| self.order.contains(&id) || is_drawn(id));
        self.states.len() < before
    }

    /// In the scene's order.
    fn needed(&self) -> impl Iterator<Item = &State> {
        self.order.iter().map(|id| &self.states[id]).filter(|state| state.wanted.is_needed)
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
        state.opened = state.opening.take().map(|(_, source, _)| (source, outcome));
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
        // A server may never answer, so nothing waits for one that is no longer wanted.
        state
            .opening
            .take_if(|(_, source, _)| source.is_remote() && *source != state.wanted.source);
        if state.outcome().is_none() && state.opening.is_none() {
            let source = &state.wanted.source;
            let ticket = pipeline.open(self.count, source.clone(), self.network.clone());
            state.opening = Some((self.count, source.clone(), ticket));
        }
    }

    /// Why needed sources that may yet open have not.
    pub(super) fn delays(&self) -> impl Iterator<Item = Delay> {
        self.needed().filter_map(|state| state.opening.as_ref()?.2.delay())
    }

    /// Whether a source is being opened, and has not failed so far.
    pub(super) fn is_due(&self, id: SourceId) -> bool {
        let opening = self.states.get(&id).and_then(|state| state.opening.as_ref());
        opening.is_some_and(|(.., ticket)| !ticket.is_delayed())
    }

    /// Whether any needed source is being opened, and has not failed so far.
    pub fn is_any_due(&self) -> bool {
        self.needed().any(|state| self.is_due(state.wanted.id))
    }

    /// Whether every needed source has been opened as the scene now has it, or has failed to be.
    pub fn are_settled(&self) -> bool {
        self.needed().all(|state| state.opening.is_none())
    }

    /// Fails with the first needed source that cannot be opened.
    pub fn check(&self) -> Result<(), SourceError> {
        self.needed()
            .find_map(|state| state.outcome()?.as_ref().err())
            .map_or(Ok(()), |error| Err(error.clone()))
    }

    /// What the needed sources that are open say about themselves, in the scene's order.
    pub fn infos(&self) -> impl Iterator<Item = &SourceInfo> {
        self.needed().filter_map(|state| self.info(state.wanted.id))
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
