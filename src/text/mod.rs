//! Turns strings into placed glyphs, each with a distance field to draw it from.
//!
//! ```text
//! text-font names -> stack of faces -.
//!                                     v
//! runs -> items of one face, script and direction -> clusters -> lines -> Text
//!                                                       '-> outline -> distance field
//! ```
//!
//! [`Fonts`] is shared by all workers, and each has a [`Shaper`]. Lengths are in ems of the label's
//! size, with x to the right and y down.

mod breaks;
mod cache;
mod catalog;
mod clusters;
mod face;
mod field;
mod file;
mod fonts;
mod items;
mod lines;
mod name;
mod outline;
mod shaper;
mod stack;

use std::sync::Arc;

use glam::Vec2;

pub use self::field::GlyphImage;
pub use self::fonts::Fonts;
pub use self::shaper::Shaper;

/// A part of a text that has its own fonts or size.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The characters, in logical order.
    pub text: &'a str,
    /// Names as in `text-font`. One without a family, such as `Bold`, takes the first there is.
    pub fonts: &'a [String],
    /// Its size, as a multiple of the label's.
    pub scale: f32,
}

/// How a text is set in lines.
#[derive(Clone, Copy, Debug)]
pub struct Paragraph {
    /// The width that lines are balanced for. Without it there is one line, whatever the text.
    pub max_width_em: Option<f32>,
    /// The height of a line whose largest run has a scale of 1.
    pub line_height_em: f32,
    /// Room between clusters, except in scripts whose letters join.
    pub letter_spacing_em: f32,
    /// Where a shorter line goes: 0 is left, 0.5 the centre and 1 right.
    pub justify: f32,
}

/// A text that is ready to draw, in a box whose top left is the origin.
#[derive(Debug)]
pub struct Text {
    /// Line by line, from left to right. Blanks are left out.
    pub glyphs: Vec<Glyph>,
    /// The width of the widest line, and the height of all.
    pub size_em: Vec2,
}

/// A glyph in its place.
#[derive(Clone, Debug)]
pub struct Glyph {
    /// What it looks like.
    pub image: Arc<GlyphImage>,
    /// The pen's position on the baseline, or off it for a mark that the font moves.
    pub origin_em: Vec2,
    /// Its run's scale.
    pub scale: f32,
    /// The x of the middle of its cluster. On a curve, a cluster turns about it as one.
    pub pivot_em: f32,
    /// The index of its run.
    pub run: u8,
}
