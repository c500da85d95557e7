//! Joins a label's runs into one string, and cuts that into items: stretches of one run, face,
//! script and direction, which can each be shaped in one go.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use icu_properties::CodePointMapData;
use icu_properties::props::Script;
use unicode_bidi::{BidiInfo, Level};
use unicode_segmentation::UnicodeSegmentation;

use super::face::{Face, is_invisible};
use super::stack::Stack;
use super::{Fonts, Run};

/// Text beyond this is dropped: over 300 characters of any living script.
pub(super) const MAX_BYTES: usize = 1024;
/// As many as a `u8` can tell apart.
pub(super) const MAX_RUNS: usize = 256;
const MAX_STACKS: usize = 64;
/// No character before Hebrew's block is written from right to left.
const FIRST_RIGHT_TO_LEFT: char = '\u{590}';

pub(super) struct Item {
    pub(super) bytes: Range<usize>,
    pub(super) face: Arc<Face>,
    pub(super) script: Script,
    pub(super) level: Level,
    pub(super) run: u8,
}

#[derive(Default)]
pub(super) struct Items {
    /// Its only control character is `\n`.
    pub(super) text: String,
    /// In logical order. Invisible characters, and those that no font has, belong to none.
    pub(super) items: Vec<Item>,
    /// For each byte of the text, whether a grapheme starts there.
    pub(super) starts_grapheme: Vec<bool>,
    run_ends: Vec<usize>,
    stacks: HashMap<Vec<String>, Stack>,
}

impl Items {
    pub(super) fn fill(&mut self, fonts: &Fonts, runs: &[Run<'_>], is_one_line: bool) {
        self.join(runs, is_one_line);
        let may_turn = self.text.chars().any(|character| character >= FIRST_RIGHT_TO_LEFT);
        let levels = if may_turn { BidiInfo::new(&self.text, None).levels } else { Vec::new() };
        self.items.clear();
        self.starts_grapheme.clear();
        self.starts_grapheme.resize(self.text.len(), false);
        if self.stacks.len() > MAX_STACKS {
            self.stacks.clear();
        }
        for (index, run) in runs.iter().enumerate() {
            self.cut(fonts, run.fonts, index, &levels);
        }
    }

    fn join(&mut self, runs: &[Run<'_>], is_one_line: bool) {
        self.text.clear();
        self.run_ends.clear();
        for run in runs {
            let text = clipped(run.text, MAX_BYTES - self.text.len());
            self.text.extend(text.chars().filter_map(|character| match character {
                '\n' | '\u{2028}' | '\u{2029}' => Some(if is_one_line { ' ' } else { '\n' }),
                '\t' => Some(' '),
                _ => Some(character).filter(|it| !it.is_control()),
            }));
            self.run_ends.push(self.text.len());
        }
    }

    fn cut(&mut self, fonts: &Fonts, names: &[String], run: usize, levels: &[Level]) {
        let stack = match self.stacks.get_mut(names) {
            Some(stack) => stack,
            None => self.stacks.entry(names.into()).or_insert(Stack::new(names)),
        };
        let start = run.checked_sub(1).map_or(0, |before| self.run_ends[before]);
        let text = &self.text[start..self.run_ends[run]];
        // Spaces, digits and punctuation go with the letters before them, or else with the first.
        let mut script = text.chars().find_map(script_of).unwrap_or(Script::Common);
        let mut last_letter: Option<usize> = None;

        for (offset, grapheme) in text.grapheme_indices(true) {
            let bytes = start + offset..start + offset + grapheme.len();
            self.starts_grapheme[bytes.start] = true;
            if grapheme == "\n" {
                last_letter = None;
                continue;
            } else if grapheme.chars().all(is_invisible) {
                continue;
            }
            let own_script = grapheme.chars().find_map(script_of);
            script = own_script.unwrap_or(script);
            let Some(first) = stack.face_for(fonts, grapheme) else { continue };
            let inherits = own_script.is_none() && !first.has_ranges();
            let inherited = last_letter.filter(|_| inherits).map(|item| &self.items[item].face);
            let face = inherited.filter(|face| face.covers(grapheme)).unwrap_or(first);
            let (level, run) =
                (levels.get(bytes.start).copied().unwrap_or(Level::ltr()), run as u8);
            let goes_on = self.items.last().is_some_and(|last| {
                (last.bytes.end, last.face.id, last.script, last.level, last.run)
                    == (bytes.start, face.id, script, level, run)
            });
            if !goes_on {
                self.items.push(Item {
                    bytes: bytes.clone(),
                    face: face.clone(),
                    script,
                    level,
                    run,
                });
            }
            let item = self.items.len() - 1;
            self.items[item].bytes.end = bytes.end;
            last_letter = own_script.map_or(last_letter, |_| Some(item));
        }
    }
}

/// The whole graphemes at the start of a text that fit in so many bytes.
pub(super) fn clipped(text: &str, max_bytes: usize) -> &str {
    if text.len() <= max_bytes {
        return text;
    }
    let starts = text.grapheme_indices(true).map(|(start, _)| start);
    &text[..starts.take_while(|&start| start <= max_bytes).last().unwrap_or(0)]
}

/// A character's script, unless all scripts share it.
fn script_of(character: char) -> Option<Script> {
    if character.is_ascii() {
        return character.is_ascii_alphabetic().then_some(Script::Latin);
    }
    let script = CodePointMapData::<Script>::new().get(character);
    (![Script::Common, Script::Inherited, Script::Unknown].contains(&script)).then_some(script)
}
