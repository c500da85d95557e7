//! Sets clusters in lines: in visual order, on baselines, and justified.

use std::ops::Range;

use glam::Vec2;
use unicode_bidi::BidiInfo;

use super::clusters::{Cluster, ShapedGlyph};
use super::{Glyph, Paragraph, Text};

/// How far below the middle of its line MapLibre puts the baseline of Noto Sans. Capitals are then
/// about centred, and every face shares it, so that mixed scripts line up.
const BASELINE_EM: f32 = 9.0 / 24.0;

#[derive(Default)]
pub(super) struct Lines {
    /// The glyphs and the width of each line.
    lines: Vec<(Range<usize>, f32)>,
    /// A line's clusters from left to right.
    order: Vec<usize>,
}

impl Lines {
    /// `starts` has the first cluster of each line, and lastly the number of clusters.
    pub(super) fn set(
        &mut self,
        clusters: &[Cluster],
        shaped: &[ShapedGlyph],
        starts: &[usize],
        paragraph: Paragraph,
    ) -> Text {
        let mut text = Text { glyphs: Vec::with_capacity(shaped.len()), size_em: Vec2::ZERO };
        self.lines.clear();
        for ends in starts.windows(2) {
            let line = trimmed(&clusters[ends[0]..ends[1]]);
            let scale = line.iter().map(|cluster| cluster.scale).reduce(f32::max).unwrap_or(1.0);
            let height_em = paragraph.line_height_em * scale;
            let baseline_em = text.size_em.y + height_em / 2.0 + BASELINE_EM * scale;
            let first = text.glyphs.len();
            let width_em = self.set_line(line, shaped, baseline_em, &mut text.glyphs);
            self.lines.push((first..text.glyphs.len(), width_em));
            text.size_em = Vec2::new(text.size_em.x.max(width_em), text.size_em.y + height_em);
        }
        for (glyphs, width_em) in self.lines.drain(..) {
            let indent_em = (text.size_em.x - width_em) * paragraph.justify;
            for glyph in &mut text.glyphs[glyphs] {
                glyph.origin_em.x += indent_em;
                glyph.pivot_em += indent_em;
            }
        }
        text
    }

    /// Returns the line's width.
    fn set_line(
        &mut self,
        line: &[Cluster],
        shaped: &[ShapedGlyph],
        baseline_em: f32,
        glyphs: &mut Vec<Glyph>,
    ) -> f32 {
        self.order.clear();
        if line.iter().any(|cluster| cluster.level.is_rtl()) {
            let levels: Vec<_> = line.iter().map(|cluster| cluster.level).collect();
            self.order.extend(BidiInfo::reorder_visual(&levels));
        } else {
            self.order.extend(0..line.len());
        }
        let (mut pen, mut spacing_em) = (Vec2::new(0.0, baseline_em), 0.0);
        for cluster in self.order.iter().map(|&index| &line[index]) {
            pen.x += spacing_em;
            glyphs.extend(shaped[cluster.glyphs.clone()].iter().map(|glyph| Glyph {
                image: glyph.image.clone(),
                origin_em: pen + glyph.offset_em,
                scale: cluster.scale,
                pivot_em: pen.x + cluster.advance_em / 2.0,
                run: cluster.run,
            }));
            pen.x += cluster.advance_em;
            spacing_em = cluster.spacing_em;
        }
        pen.x
    }
}

/// Without the blanks at either end.
pub(super) fn trimmed(clusters: &[Cluster]) -> &[Cluster] {
    let end = clusters.iter().rposition(|cluster| !cluster.is_blank()).map_or(0, |last| last + 1);
    let start = clusters.iter().position(|cluster| !cluster.is_blank()).unwrap_or(0);
    &clusters[start..end]
}
