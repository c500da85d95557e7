//! Keeps the open sources in step with the scene.
//!
//! A source that changes is opened again in the background. Until then, and until each of its
//! tiles has been made anew, the old ones stay on screen. So it is with an archive that is replaced.
//! A local source that cannot be opened is tried again for as long as the scene has it.

use foldhash::HashMap;

use crate::frame::Feed;
use crate::pipeline::{Pipeline, SourceId, Supply, Ticket};
use crate::scene::Source;
use crate::source::{Delay, Network, SourceError, SourceInfo, TileSource};

/// A request to open a source. It brings a new outcome whenever there is one.
struct Opening {
    number: u64,
    source: Source,
    ticket: Ticket,
    /// How many of its outcomes have been taken.
    outcomes: usize,
    /// Whether there has been a warning since it last went well.
    is_reported: bool,
}

struct State {
    wanted: Feed,
    /// One at a time, so that changes that come faster than a source opens do not pile up.
    opening: Option<Opening>,
    opened: Option<(Opening, Result<TileSource, SourceError>)>,
    supply: Option<(Supply, SourceInfo)>,
}

impl State {
    /// How opening went, if it was for the source that is wanted now.
    fn outcome(&self) -> Option<&Result<TileSource, SourceError>> {
        self.opened
            .as_ref()
            .filter(|(opening, _)| opening.source == self.wanted.source)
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
        let take = |state: &mut State| {
            let again = state.opened.take_if(|(opening, _)| opening.number == number);
            again.map(|(it, _)| it).or_else(|| state.opening.take_if(|it| it.number == number))
        };
        let mut states = self.states.values_mut();
        let Some((mut opening, state)) = states.find_map(|state| Some((take(state)?, state)))
        else {
            return;
        };
        opening.outcomes += 1;
        opening.is_reported &= outcome.is_err();
        state.opened = Some((opening, outcome));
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
        state.opening.take_if(|it| it.source.is_remote() && it.source != state.wanted.source);
        if state.outcome().is_none() && state.opening.is_none() {
            let (number, source) = (self.count, state.wanted.source.clone());
            let ticket = pipeline.open(number, source.clone(), self.network.clone());
            state.opening =
                Some(Opening { number, source, ticket, outcomes: 0, is_reported: false });
        }
    }

    /// Has another thread look whether an archive has been replaced.
    pub fn doubt(&self) {
        let sources = self.needed().filter_map(|state| state.outcome()?.as_ref().ok());
        sources.filter_map(|source| source.file.as_ref()).for_each(|file| file.doubt());
    }

    /// Whether a source has been opened again by itself, and the pipeline still holds the news.
    pub fn have_news(&self) -> bool {
        let mut opened = self.needed().filter_map(|state| state.opened.as_ref());
        opened.any(|(opening, _)| opening.ticket.openings() > opening.outcomes)
    }

    /// Warns of each needed source that cannot be opened, once until it has been.
    pub fn report(&mut self) {
        for State { wanted, opened, .. } in self.states.values_mut() {
            if let Some((opening, Err(error))) = opened
                && wanted.is_needed
                && !std::mem::replace(&mut opening.is_reported, true)
            {
                tracing::warn!("source `{}` cannot be opened: {error}", wanted.name);
            }
        }
    }

    /// Why needed sources that may yet open have not.
    pub(super) fn delays(&self) -> impl Iterator<Item = Delay> {
        self.needed().filter_map(|state| state.opening.as_ref()?.ticket.delay())
    }

    /// Whether a source is being opened, and has not failed so far.
    pub(super) fn is_due(&self, id: SourceId) -> bool {
        let opening = self.states.get(&id).and_then(|state| state.opening.as_ref());
        opening.is_some_and(|opening| !opening.ticket.is_delayed())
    }

    /// Whether any needed source is being opened, and has not failed so far.
    pub fn is_any_due(&self) -> bool {
        self.needed().any(|state| self.is_due(state.wanted.id))
    }

    /// Whether every needed source has been opened as the scene now has it, or has failed to be.
    pub fn are_settled(&self) -> bool {
        self.needed().all(|state| state.opening.is_none())
    }

    /// Why the first needed source that cannot be opened cannot.
    pub fn failure(&self) -> Option<&SourceError> {
        self.needed().find_map(|state| state.outcome()?.as_ref().err())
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
