//! Shapes items into clusters: glyphs that stay together, whatever the line or the curve.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec2;
use harfrust::{Buffer, BufferFlags, Direction, Feature, ShapeOptions, ShapePlan, ShaperFont, Tag};
use icu_properties::PropertyNamesShort;
use icu_properties::props::Script;
use unicode_bidi::Level;

use super::items::{Item, Items};
use super::{Fonts, GlyphImage, Run};

const ZERO_WIDTH_SPACE: char = '\u{200b}';
const MAX_PLANS: usize = 128;
const MAX_IMAGES: usize = 512;
/// A font can make any number of glyphs of one character.
const MAX_GLYPHS: usize = 2048;

/// Scripts whose letters touch, by their strokes or by a line along their tops.
const JOINING: [Script; 12] = [
    Script::Adlam,
    Script::Arabic,
    Script::Bengali,
    Script::Devanagari,
    Script::Gurmukhi,
    Script::HanifiRohingya,
    Script::Mandaic,
    Script::Mongolian,
    Script::Nko,
    Script::PhagsPa,
    Script::Syriac,
    Script::Tibetan,
];

pub(super) struct Cluster {
    /// Its first byte in the text.
    pub(super) start: usize,
    /// Its part of [`Clusters::glyphs`], from left to right.
    pub(super) glyphs: Range<usize>,
    pub(super) advance_em: f32,
    /// The letter spacing that goes beside it.
    pub(super) spacing_em: f32,
    pub(super) level: Level,
    pub(super) scale: f32,
    pub(super) run: u8,
}

impl Cluster {
    pub(super) fn is_blank(&self) -> bool {
        self.glyphs.is_empty()
    }
}

pub(super) struct ShapedGlyph {
    pub(super) image: Arc<GlyphImage>,
    /// From the left end of its cluster's baseline.
    pub(super) offset_em: Vec2,
}

#[derive(PartialEq, Eq, Hash)]
struct PlanKey {
    face: u32,
    script: Script,
    is_right_to_left: bool,
    is_spaced: bool,
}

#[derive(Default)]
pub(super) struct Clusters {
    /// In logical order.
    pub(super) clusters: Vec<Cluster>,
    pub(super) glyphs: Vec<ShapedGlyph>,
    buffer: Buffer,
    plans: HashMap<PlanKey, ShapePlan>,
    /// The glyphs of recent texts, by their images' ids, to be had without a lock.
    images: HashMap<u64, Option<Arc<GlyphImage>>>,
}

impl Clusters {
    pub(super) fn fill(&mut self, fonts: &Fonts, items: &Items, runs: &[Run<'_>], spacing_em: f32) {
        self.clusters.clear();
        self.glyphs.clear();
        if self.plans.len() > MAX_PLANS {
            self.plans.clear();
        }
        if self.images.len() > MAX_IMAGES {
            self.images.clear();
        }
        for item in &items.items {
            let spacing_em = if JOINING.contains(&item.script) { 0.0 } else { spacing_em };
            if self.shape(&items.text, item, spacing_em != 0.0).is_ok() {
                self.collect(fonts, item, runs[usize::from(item.run)].scale, spacing_em);
            }
        }
    }

    /// Leaves an item's glyphs in the buffer.
    fn shape(
        &mut self,
        text: &str,
        item: &Item,
        is_spaced: bool,
    ) -> Result<(), harfrust::ShapeError> {
        let Item { bytes, face, script, level, .. } = item;
        let is_right_to_left = level.is_rtl();
        // A ligature would keep its letters together while the others stand apart.
        let no_ligatures = [b"liga", b"clig"].map(|tag| Feature::new(Tag::new(tag), 0, ..));
        let features = if is_spaced { &no_ligatures[..] } else { &[] };
        let key = PlanKey { face: face.id, script: *script, is_right_to_left, is_spaced };
        let plan = self.plans.entry(key).or_insert_with(|| {
            let direction =
                if is_right_to_left { Direction::RightToLeft } else { Direction::LeftToRight };
            let tag = PropertyNamesShort::new().get(*script).and_then(|name| name.parse().ok());
            let script = tag.and_then(harfrust::Script::from_iso15924_tag);
            ShapePlan::new(&face.font, direction, script, None, features)
        });

        let buffer = &mut self.buffer;
        buffer.clear();
        for (offset, character) in text[bytes.clone()].char_indices() {
            buffer.push(character.into(), (bytes.start + offset) as u32);
        }
        // Arabic letters join across a change of font or colour, but not where a line may end.
        let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
        buffer.set_pre_context(if before.ends_with(ZERO_WIDTH_SPACE) { "" } else { before });
        buffer.set_post_context(if after.starts_with(ZERO_WIDTH_SPACE) { "" } else { after });
        buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
        buffer.set_direction(plan.direction());
        buffer.set_script(plan.script());
        let options = ShapeOptions::new().plan(Some(plan)).features(features);
        harfrust::shape(&ShaperFont::new(&face.font), buffer, options)
    }

    fn collect(&mut self, fonts: &Fonts, item: &Item, scale: f32, spacing_em: f32) {
        let em_per_unit = scale / f32::from(item.face.font.units_per_em());
        let first = self.clusters.len();
        let mut positions = self.buffer.glyph_positions().iter();
        for infos in self.buffer.glyph_infos().chunk_by(|one, next| one.cluster == next.cluster) {
            let (first_glyph, mut pen_em) = (self.glyphs.len(), 0.0);
            // Glyph 0 is the box that stands for a mark which the face lacks.
            for (info, at) in infos.iter().zip(&mut positions).filter(|(it, _)| it.glyph_id != 0) {
                let offset = Vec2::new(at.x_offset as f32, -(at.y_offset as f32));
                let offset_em = offset * em_per_unit + Vec2::X * pen_em;
                if self.glyphs.len() < MAX_GLYPHS {
                    let known = self.images.entry(item.face.image_id(info.glyph_id));
                    let image =
                        known.or_insert_with(|| fonts.image(&item.face, info.glyph_id)).clone();
                    self.glyphs.extend(image.map(|image| ShapedGlyph { image, offset_em }));
                }
                pen_em += at.x_advance as f32 * em_per_unit;
            }
            let (start, glyphs) = (infos[0].cluster as usize, first_glyph..self.glyphs.len());
            self.clusters.push(Cluster {
                start,
                glyphs,
                advance_em: pen_em,
                spacing_em,
                level: item.level,
                scale,
                run: item.run,
            });
        }
        if item.level.is_rtl() {
            self.clusters[first..].reverse();
        }
    }
}
