//! What one label shows: its words, shaped, and its sprite.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::LabelShape;
use crate::geo::TileId;
use crate::scene::{
    Case, Color, Feature, GeometryType, Icon, Input, Justify, LabelIcon, LabelText, Reads, Side,
    Sprites, Value,
};
use crate::text::{Fonts, Paragraph, Run, Shaper, Text};

/// How much less far than its box the ink of a line of text reaches up and down, in ems.
const LEADING_EM: f32 = 7.0 / 24.0;

/// What all of a scene's labels are made with.
#[derive(Clone, Debug, PartialEq)]
pub struct Lettering {
    /// The fonts.
    pub fonts: Arc<Fonts>,
    /// The sprites.
    pub sprites: Sprites,
    /// The keys that hold a name in the scene's language, best first.
    name_keys: Vec<String>,
}

impl Lettering {
    /// `language` is a tag such as `de` or `zh-Hant`.
    pub fn new(fonts: Arc<Fonts>, sprites: Sprites, language: Option<&str>) -> Self {
        let language = language.map(as_in_tiles);
        let tags = std::iter::successors(language.as_deref(), |tag| Some(tag.rsplit_once('-')?.0));
        let name_keys =
            tags.flat_map(|tag| [format!("name:{tag}"), format!("name_{tag}")]).collect();
        Self { fonts, sprites, name_keys }
    }

    pub(in crate::stage) fn add_reads(&self, reads: &mut Reads) {
        if reads.keys.iter().any(|key| is_name(key)) {
            reads.keys.extend(self.name_keys.iter().cloned());
        }
    }
}

/// `ZH_hant` as `zh-Hant`.
fn as_in_tiles(tag: &str) -> String {
    let mut parts: Vec<_> = tag.trim().split(['-', '_']).map(str::to_ascii_lowercase).collect();
    for part in parts.iter_mut().skip(1) {
        let capitals = if part.len() == 2 { 2 } else { 1 };
        part.get_mut(..capitals).into_iter().for_each(str::make_ascii_uppercase);
    }
    parts.join("-")
}

/// Whether a key holds the name in some language, unlike `name_len` or `name:etymology`.
fn is_name(key: &str) -> bool {
    let letters = |tag: &str| tag.find(['-', '_']).unwrap_or(tag.len());
    match key.strip_prefix("name").map(|rest| rest.split_at_checked(1)) {
        Some(Some((":", tag))) => letters(tag) <= 3 || tag.ends_with("latin"),
        Some(Some(("_", tag))) => letters(tag) == 2 || tag == "int",
        _ => key == "name",
    }
}

/// A feature that has one name, in the scene's language, under whichever key a style asks for.
struct Translated<'a> {
    feature: &'a dyn Feature,
    name: Option<&'a Value>,
}

impl Feature for Translated<'_> {
    fn get(&self, key: &str) -> Option<&Value> {
        match (self.name, key) {
            // These hold the same name again in another script, for a second line.
            (Some(_), "name:nonlatin" | "name2" | "name3" | "script" | "pgf:name") => None,
            (Some(name), key) if is_name(key) => Some(name),
            _ => self.feature.get(key),
        }
    }

    fn properties(&self) -> BTreeMap<String, Value> {
        self.feature.properties()
    }

    fn id(&self) -> &Value {
        self.feature.id()
    }

    fn geometry_type(&self) -> GeometryType {
        self.feature.geometry_type()
    }

    fn tile(&self) -> TileId {
        self.feature.tile()
    }

    fn parts(&self) -> Vec<Vec<DVec2>> {
        self.feature.parts()
    }
}

/// Words in one of the places that they may take around their point.
#[derive(Debug)]
pub struct SetText {
    /// The glyphs.
    pub text: Arc<Text>,
    /// The top left of their box, from the point.
    pub corner_em: Vec2,
    /// As in `text`, which placement then need not fetch.
    pub size_em: Vec2,
}

/// A sprite, as a feature has it.
#[derive(Debug)]
pub struct SetIcon {
    /// For plain views and for dense ones.
    pub images: [Arc<Icon>; 2],
    /// The part that lies on the point, from 0 to 1.
    pub side: Vec2,
    /// In its own pixels.
    pub offset_px: Vec2,
    /// Clockwise, in radians.
    pub rotation: f32,
    /// As [`LabelIcon::fit_padding`].
    pub fit_padding_px: [f32; 4],
}

/// What one label shows.
#[derive(Debug)]
pub struct Content {
    /// The same in every tile for the same words or, without any, the same sprite.
    pub key: u64,
    /// Its words, as they are shown.
    pub words: Box<str>,
    /// The places to try in turn. Empty for a label without words.
    pub texts: Vec<SetText>,
    /// The colour of each run of the words that has its own. Empty if none has.
    pub colors: Vec<Option<Color>>,
    /// Clockwise, in radians.
    pub text_rotation: f32,
    /// The sprite.
    pub icon: Option<SetIcon>,
}

impl Content {
    /// `None` if there is nothing to show.
    pub(super) fn new(
        shape: &LabelShape,
        lettering: &Lettering,
        feature: &dyn Feature,
        zoom: f64,
        shaper: &mut Shaper,
    ) -> Option<Self> {
        let mut named =
            |name| Self::of(shape, lettering, &Translated { feature, name }, zoom, shaper);
        // A name that is empty, or that no font can draw, gives way to the feature's own.
        let name = lettering.name_keys.iter().find_map(|key| feature.get(key));
        let translated = name.and_then(|name| named(Some(name)));
        translated.filter(|content| !content.texts.is_empty()).or_else(|| named(None))
    }

    fn of(
        shape: &LabelShape,
        lettering: &Lettering,
        feature: &dyn Feature,
        zoom: f64,
        shaper: &mut Shaper,
    ) -> Option<Self> {
        let has_image = |name: &str| lettering.sprites.has(name);
        let input =
            Input { zoom, feature: Some(feature), has_image: Some(&has_image), ..Input::default() };
        let mut content = Self {
            key: 0,
            words: Box::default(),
            texts: Vec::new(),
            colors: Vec::new(),
            text_rotation: 0.0,
            icon: None,
        };
        if let Some(icon) = &shape.icon {
            content.set_icon(icon, &input, &lettering.sprites);
        }
        if let Some(text) = &shape.text {
            content.set_text(text, shape.follows_line, &input, &lettering.fonts, shaper);
        }
        (content.icon.is_some() || !content.texts.is_empty()).then_some(content)
    }

    fn set_icon(&mut self, icon: &LabelIcon, input: &Input<'_>, sprites: &Sprites) {
        let name = icon.image.evaluate(input).0;
        self.key = key_of(&name);
        self.icon = sprites.icon(&name).map(|images| SetIcon {
            images: images.clone(),
            side: icon.side.evaluate(input).share(),
            offset_px: icon.offset.evaluate(input).into(),
            rotation: icon.rotation.evaluate(input).to_radians(),
            fit_padding_px: icon.fit_padding.evaluate(input),
        });
    }

    fn set_text(
        &mut self,
        text: &LabelText,
        follows_line: bool,
        input: &Input<'_>,
        fonts: &Fonts,
        shaper: &mut Shaper,
    ) {
        let (sections, case) = (text.content.evaluate(input).0, text.case.evaluate(input));
        let cased = |words| match case {
            Case::None => Cow::Borrowed(words),
            Case::Uppercase => str::to_uppercase(words).into(),
            Case::Lowercase => str::to_lowercase(words).into(),
        };
        let words: Vec<_> = sections.iter().map(|it| cased(&*it.text)).collect();
        let names = match text.fonts.constant() {
            Some(names) => names,
            None => &text.fonts.evaluate(input),
        };
        let runs = sections.iter().zip(&words).map(|(section, text)| Run {
            text,
            fonts: section.fonts.as_ref().unwrap_or(names),
            scale: section.scale.unwrap_or(1.0),
        });
        let (runs, own_side): (Vec<_>, _) = (runs.collect(), [text.side.evaluate(input)]);
        let varies = !(text.sides.is_empty() || follows_line);
        let sides = if varies { &text.sides[..] } else { &own_side };
        self.texts.reserve_exact(sides.len());
        for side in sides {
            let paragraph = Paragraph {
                max_width_em: (!follows_line).then(|| text.max_width.evaluate(input)),
                line_height_em: text.line_height.evaluate(input),
                letter_spacing_em: text.letter_spacing.evaluate(input),
                justify: match text.justify.evaluate(input) {
                    Justify::Auto => side.share().x,
                    Justify::Left => 0.0,
                    Justify::Center => 0.5,
                    Justify::Right => 1.0,
                },
            };
            let Some(shaped) = shaper.shape(fonts, &runs, paragraph) else { return };
            let corner_em = offset_em(text, *side, varies, input) - shaped.size_em * side.share();
            self.texts.push(SetText { size_em: shaped.size_em, text: shaped, corner_em });
        }
        self.words = words.concat().into();
        (self.key, self.text_rotation) =
            (key_of(&self.words), text.rotation.evaluate(input).to_radians());
        if sections.iter().any(|section| section.color.is_some()) {
            self.colors = sections.iter().map(|section| section.color).collect();
        }
    }
}

fn key_of(words: &impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(words)
}

/// Where a side goes. A radial offset, and any offset of a side that varies, leads away from the point.
fn offset_em(text: &LabelText, side: Side, varies: bool, input: &Input<'_>) -> Vec2 {
    let (away, offset) = (1.0 - 2.0 * side.share(), Vec2::from(text.offset.evaluate(input)));
    let leading = Vec2::Y * away * LEADING_EM;
    match text.radial_offset.evaluate(input) {
        0.0 if varies => away * offset.abs() - leading,
        0.0 => offset,
        radius => away.normalize_or_zero() * radius.max(0.0) - leading,
    }
}
