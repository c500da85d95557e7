//! Letters text onto a small opaque picture, from the distance fields that labels use.

use glam::{IVec2, UVec2, Vec2};

use crate::scene::{Color, FontSources};
use crate::text::{Fonts, Glyph, GlyphImage, Paragraph, Run, Shaper};

/// These three are in logical pixels.
const EM_PX: f32 = 13.0;
const PADDING_PX: Vec2 = Vec2::new(8.0, 4.0);
const TAB_PX: f32 = 110.0;
/// No window has room for more.
const MAX_LINES: usize = 100;

/// RGBA pixels, row after row.
pub(super) struct Panel {
    pub(super) size_px: UVec2,
    pub(super) pixels: Vec<[u8; 4]>,
}

impl Panel {
    pub(super) fn filled(size_px: UVec2, color: Color) -> Self {
        let [r, g, b, _] = color.0.map(|channel| (channel * 255.0).round() as u8);
        Self { size_px, pixels: vec![[r, g, b, 255]; size_px.element_product() as usize] }
    }

    /// Draws a glyph in white.
    fn letter(&mut self, glyph: &Glyph, corner_px: Vec2, em_px: f32) {
        let (image, scale) = (&*glyph.image, em_px / GlyphImage::PX_PER_EM);
        // Baselines lie on whole pixels, which keeps small text sharp.
        let pen = corner_px + glyph.origin_em * em_px;
        let origin = pen.with_y(pen.y.round()) + image.corner_px * scale;
        let (size, margin) = (UVec2::from(image.size_px).as_vec2(), GlyphImage::PADDING_PX);
        let min = (origin + margin * scale - 1.0).as_uvec2();
        let max = (origin + (size - margin) * scale + 2.0).as_uvec2().min(self.size_px);
        for at in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| UVec2::new(x, y))) {
            let inside_px = distance(image, (at.as_vec2() + 0.5 - origin) / scale) * scale;
            let cover = (inside_px + 0.5).clamp(0.0, 1.0);
            for channel in &mut self.pixels[(at.y * self.size_px.x + at.x) as usize] {
                *channel += (f32::from(255 - *channel) * cover) as u8;
            }
        }
    }
}

/// How far inside the outline a point of a glyph's image is.
fn distance(image: &GlyphImage, px: Vec2) -> f32 {
    let (corner, share) = ((px - 0.5).floor().as_ivec2(), (px - 0.5).fract_gl());
    let size = UVec2::from(image.size_px).as_ivec2();
    let texel = |x, y| {
        let at = (corner + IVec2::new(x, y)).clamp(IVec2::ZERO, size - 1);
        f32::from(image.distances[(at.y * size.x + at.x) as usize])
    };
    let row = |y| texel(0, y) + (texel(1, y) - texel(0, y)) * share.x;
    ((row(0) + (row(1) - row(0)) * share.y) / 255.0 - GlyphImage::EDGE) * GlyphImage::PX_PER_UNIT
}

/// Makes panels.
pub(super) struct Letterer {
    fonts: std::sync::Arc<Fonts>,
    shaper: Shaper,
}

impl Default for Letterer {
    fn default() -> Self {
        Self { fonts: Fonts::new(&FontSources::default()), shaper: Shaper::default() }
    }
}

impl Letterer {
    /// A panel around the text, cut to `room_px`. Long lines wrap, and a tab starts a column.
    pub(super) fn panel(
        &mut self,
        text: &str,
        color: Color,
        room_px: UVec2,
        pixel_ratio: f32,
    ) -> Panel {
        let (em_px, padding_px) = (EM_PX * pixel_ratio, PADDING_PX * pixel_ratio);
        let (fonts, mut cells, mut end_px) = (["Regular".into()], Vec::new(), padding_px);
        for line in text.lines().take(MAX_LINES) {
            let top_px = end_px.y;
            for (column, text) in line.split('\t').enumerate() {
                let corner_px =
                    Vec2::new(padding_px.x + column as f32 * TAB_PX * pixel_ratio, top_px);
                // The shaper balances lines, and so may overrun the width that it is given.
                let width_em =
                    (0.8 * (room_px.x as f32 - corner_px.x - padding_px.x) / em_px).max(4.0);
                let paragraph = Paragraph {
                    max_width_em: Some(width_em),
                    line_height_em: 1.35,
                    letter_spacing_em: 0.0,
                    justify: 0.0,
                };
                let run = Run { text, fonts: &fonts, scale: 1.0 };
                if let Some(text) = self.shaper.shape(&self.fonts, &[run], paragraph) {
                    end_px = end_px.max(corner_px + text.size_em * em_px);
                    cells.push((corner_px, text));
                }
            }
        }
        let mut panel = Panel::filled((end_px + padding_px).ceil().as_uvec2().min(room_px), color);
        for (corner_px, text) in cells {
            text.glyphs.iter().for_each(|glyph| panel.letter(glyph, corner_px, em_px));
        }
        panel
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn panel(text: &str, room_px: [u32; 2], pixel_ratio: f32) -> Panel {
        Letterer::default().panel(text, Color::hex(0), room_px.into(), pixel_ratio)
    }

    #[test]
    fn twice_the_pixel_ratio_takes_four_times_the_ink() {
        let [single, double] = [1.0, 2.0].map(|ratio| {
            let pixels = panel("© Hairpin\t123", [999; 2], ratio).pixels;
            pixels.iter().map(|pixel| f32::from(pixel[0]) / 255.0).sum::<f32>()
        });
        assert!(single > 100.0 && (double / single - 4.0).abs() < 0.2, "{single} {double}");
    }

    #[test]
    fn long_lines_wrap_and_nothing_leaves_the_room() {
        let text = "many short words ".repeat(9);
        let size_px = panel(&text, [300, 999], 1.0).size_px;
        assert!(size_px.x < 300 && size_px.y > 60, "{size_px}");
        assert_eq!(panel(&text, [20, 9], 1.0).pixels.len(), 180);
    }
}
