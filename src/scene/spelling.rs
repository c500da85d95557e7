//! Finds the word that was meant, and puts parsers' messages in a user's words.

/// A longer list of keys is no help in a message.
const MAX_LISTED_KEYS: usize = 12;

/// How serde and the TOML parser end a message, and what that means to the file's author.
const ENDINGS: [(&str, &str); 8] = [
    ("expected f32", "expected a number"),
    ("expected f64", "expected a number"),
    ("expected u8", "expected a whole number from 0 to 255"),
    ("expected u32", "expected a whole number"),
    ("expected usize", "expected a whole number"),
    ("map, expected a sequence", "expected a list; in TOML, a list of tables has [[two brackets]]"),
    ("expected a sequence", "expected a list"),
    ("expected unicode hexadecimal value", "or a path with backslashes needs 'single quotes'"),
];

/// The known word that a word is a slip of. One with a whole part more, as `line-z-offset` has, is
/// another word.
pub(super) fn nearly<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let parts = || word.split('-').filter(|part| !part.is_empty());
    let similar = known.filter(|known| {
        let own = known.split('-');
        known.len().abs_diff(word.len()) <= 2
            && (parts().count() <= own.clone().count()
                || !own.clone().all(|it| parts().any(|part| part == it)))
    });
    nearest(word, similar, |known| 1 + usize::from(known.len() > 7))
}

/// `; did you mean ...?`, or nothing, for a word that is certainly wrong. So it may be further from
/// the right one than for [`nearly`].
pub(super) fn hint<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let meant = nearest(&word.to_lowercase(), known, |known| 1 + known.len() / 5);
    meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

/// A parser's message in plain words, with the word that was meant in place of a list of them all.
pub(super) fn reworded(message: &str) -> String {
    let of_unknown_word = || {
        let (unknown, list) = message.rsplit_once(", expected ")?;
        let (kind, word) = unknown.strip_prefix("unknown ")?.strip_suffix('`')?.split_once(" `")?;
        let known = || list.split('`').skip(1).step_by(2);
        let hint = hint(word, known());
        let is_long = kind == "field" && known().count() > MAX_LISTED_KEYS;
        (is_long || !hint.is_empty()).then(|| format!("{unknown}{hint}"))
    };
    let ending =
        |(theirs, ours): (&str, &str)| Some(message.strip_suffix(theirs)?.to_owned() + ours);
    let plain = of_unknown_word().or_else(|| ENDINGS.into_iter().find_map(ending));
    plain.unwrap_or_else(|| message.into())
}

/// A JSON parser's message without its line and column.
pub(super) fn unplaced(message: &str) -> &str {
    message.rsplit_once(" at line ").map_or(message, |(cause, _)| cause)
}

fn nearest<'a>(
    word: &str,
    known: impl Iterator<Item = &'a str>,
    most_slips: impl Fn(&str) -> usize,
) -> Option<&'a str> {
    // The distance costs the product of the lengths, and no one types a longer name.
    let known = known.filter(|known| known.len().max(word.len()) <= 64);
    let (slips, known) = known.map(|it| (strsim::damerau_levenshtein(word, it), it)).min()?;
    (slips <= most_slips(known)).then_some(known)
}
