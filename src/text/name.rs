//! What a font's name says: `Open Sans Semibold Italic` is a family, a weight and a slant.

const REGULAR: u16 = 400;

/// A word comes before any that it ends with.
const WEIGHTS: [(&str, u16); 20] = [
    ("hairline", 100),
    ("thin", 100),
    ("extralight", 200),
    ("ultralight", 200),
    ("semilight", 350),
    ("demilight", 350),
    ("light", 300),
    ("regular", REGULAR),
    ("normal", REGULAR),
    ("book", REGULAR),
    ("roman", REGULAR),
    ("medium", 500),
    ("semibold", 600),
    ("demibold", 600),
    ("extrabold", 800),
    ("ultrabold", 800),
    ("bold", 700),
    ("extrablack", 950),
    ("black", 900),
    ("heavy", 900),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Name {
    /// In lower case, with only its letters and digits. It is empty in a name such as `Bold`.
    pub(super) family: String,
    /// From 100 to 950, as in CSS.
    pub(super) weight: u16,
    pub(super) is_italic: bool,
}

impl Name {
    pub(super) fn parse(text: &str) -> Self {
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        let mut family: String = letters.flat_map(char::to_lowercase).collect();
        let mut take = |word: &str| {
            let length = family.strip_suffix(word).map(str::len);
            length.map(|length| family.truncate(length)).is_some()
        };
        let is_italic = take("italic") || take("oblique");
        let weight = WEIGHTS.iter().find(|(word, _)| take(word)).map_or(REGULAR, |found| found.1);
        Self { family, weight, is_italic }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_family_a_weight_and_a_slant() {
        for (text, family, weight, is_italic) in [
            ("Noto Sans Italic", "notosans", 400, true),
            ("Open Sans Semibold", "opensans", 600, false),
            ("Metropolis Extra Light Italic", "metropolis", 200, true),
            ("Roboto Condensed Medium", "robotocondensed", 500, false),
            ("DejaVuSans-BoldOblique", "dejavusans", 700, true),
            ("Bold", "", 700, false),
        ] {
            assert_eq!(Name::parse(text), Name { family: family.into(), weight, is_italic });
        }
    }
}
