//! The words of markers, which the pipeline shapes one batch at a time.

use std::sync::Arc;

use super::pool::{Pool, Share};
use crate::pipeline::{Phrase, Pipeline, Ticket};
use crate::text::{Fonts, Text};

#[derive(Default)]
struct Words {
    text: Option<Arc<Text>>,
    /// Whether `text` is what the scene's fonts make of them.
    is_shaped: bool,
}

#[derive(Default)]
pub(super) struct Texts {
    pool: Pool<Arc<Phrase>, Words>,
    fonts: Option<Arc<Fonts>>,
    /// Whether there may be words that are neither shaped nor in the batch.
    are_any_waiting: bool,
    /// The batch that is being shaped, and its number.
    batch: Option<(u64, Vec<Arc<Phrase>>, Ticket)>,
    batches: u64,
}

impl Texts {
    pub(super) fn share(&mut self, phrase: Phrase) -> Share {
        let phrase = Arc::new(phrase);
        self.pool.share_known(&phrase).unwrap_or_else(|| {
            self.are_any_waiting = true;
            self.pool.share_new(phrase, Words::default())
        })
    }

    pub(super) fn release(&mut self, share: Share) {
        self.pool.release(share);
    }

    /// The shaped words or, while there are none yet, the stand-in.
    pub(super) fn get<'a>(
        &'a self,
        share: &Share,
        stand_in: Option<&'a Arc<Text>>,
    ) -> Option<&'a Arc<Text>> {
        let words = self.pool.get(share)?;
        words.text.as_ref().or(stand_in.filter(|_| !words.is_shaped))
    }

    /// With other fonts, the words stay as they are until they have been shaped again.
    pub(super) fn follow(&mut self, fonts: Option<&Arc<Fonts>>) {
        if self.fonts.as_ref() != fonts {
            (self.fonts, self.batch, self.are_any_waiting) = (fonts.cloned(), None, true);
            self.pool.iter_mut().for_each(|(_, words)| words.is_shaped = false);
        }
    }

    pub(super) fn request(&mut self, pipeline: &Pipeline) {
        if self.batch.is_some() || !std::mem::take(&mut self.are_any_waiting) {
            return;
        }
        let waiting = self.pool.iter_mut().filter(|(_, words)| !words.is_shaped);
        let phrases: Vec<_> = waiting.map(|(phrase, _)| phrase.clone()).collect();
        if let Some(fonts) = self.fonts.clone().filter(|_| !phrases.is_empty()) {
            self.batches += 1;
            let ticket = pipeline.shape(self.batches, phrases.clone(), fonts);
            self.batch = Some((self.batches, phrases, ticket));
        }
    }

    pub(super) fn shaped(&mut self, number: u64, texts: Vec<Option<Arc<Text>>>) {
        let Some((_, phrases, _)) = self.batch.take_if(|batch| batch.0 == number) else { return };
        for (phrase, text) in phrases.iter().zip(texts) {
            if let Some(words) = self.pool.find_mut(phrase) {
                *words = Words { text, is_shaped: true };
            }
        }
    }

    pub(super) fn are_shaped(&self) -> bool {
        self.batch.is_none() && !self.are_any_waiting
    }
}
