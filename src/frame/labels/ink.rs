//! The paint of a label renderer in one frame, and of each of its labels.

use glam::{UVec4, Vec2, Vec4};

use crate::frame::program::{Pass, Slot};
use crate::frame::styling::Moment;
use crate::scene::{Anchor, Ink, Label, Padding, Renderer};
use crate::stage::Column;

/// A label's words, or its sprite. Each has six slots, in the order of [`Paint`]'s fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Half {
    Text = 0,
    Icon = 1,
}

const SLOTS_PER_HALF: usize = 6;
const SIZE: usize = 3;
const SHOWN: usize = 2 * SLOTS_PER_HALF;
/// The largest that MapLibre draws.
const LARGEST_SIZE: f32 = 255.0;

/// The properties of a label renderer that may differ by feature, without their cells.
pub(in crate::frame) fn slots(renderer: &Renderer, label: &Label) -> Vec<Slot> {
    let (material, mut columns) = (&renderer.material, Vec::new());
    for (ink, color, opacity) in [
        (&label.text_ink, &material.color, &material.intensity),
        (&label.icon_ink, &label.icon_color, &label.icon_opacity),
    ] {
        columns.extend([color, &ink.halo_color].map(|color| Column::Color(color.clone())));
        columns.extend(
            [opacity, &ink.size, &ink.halo_width, &ink.halo_blur]
                .map(|number| Column::Number(number.clone())),
        );
    }
    columns.extend(renderer.filter.clone().filter(|filter| filter.reads().zoom).map(Column::Shown));
    (0..).zip(columns).map(|(index, column)| Slot { index, column, cell: None }).collect()
}

/// How one half of one label is painted. Colours are premultiplied.
pub(super) struct Paint {
    pub(super) color: Vec4,
    pub(super) halo_color: Vec4,
    pub(super) opacity: f32,
    pub(super) size: f32,
    pub(super) halo_width_px: f32,
    pub(super) halo_blur_px: f32,
}

#[derive(Clone, Copy)]
enum Lookup {
    Same(Vec4),
    Colors([usize; 2], f32),
    Numbers([usize; 2], f32),
}

impl Lookup {
    fn new(slot: &Slot, zoom: f64) -> Self {
        let cells = slot.cell.map(|start| {
            let ([from, to], share) = slot.column.cells_at(zoom, false);
            ([start + from, start + to], share)
        });
        match (cells, &slot.column) {
            (Some((cells, share)), Column::Color(_)) => Self::Colors(cells, share),
            (Some((cells, share)), _) => Self::Numbers(cells, share),
            (None, Column::Color(color)) => Self::Same(color.at(zoom).premultiplied().into()),
            (None, Column::Number(number)) => Self::Same(Vec4::splat(number.at(zoom))),
            (None, _) => Self::Same(Vec4::ZERO),
        }
    }

    /// `row` holds the cells from the label's row on.
    #[inline]
    fn value(&self, row: &[u32]) -> Vec4 {
        match *self {
            Self::Same(value) => value,
            Self::Colors([from, to], share) => {
                let color = |cell: u32| UVec4::new(cell, cell >> 8, cell >> 16, cell >> 24) & 255;
                color(row[from]).as_vec4().lerp(color(row[to]).as_vec4(), share) / 255.0
            }
            Self::Numbers([from, to], share) => {
                let (from, to) = (f32::from_bits(row[from]), f32::from_bits(row[to]));
                Vec4::splat(from + (to - from) * share)
            }
        }
    }
}

/// A label renderer in one frame.
pub(in crate::frame) struct Inks<'a> {
    pub(super) pass: &'a Pass,
    /// The pass's place among all of the program's.
    pub(super) index: usize,
    pub(super) label: &'a Label,
    pub(super) now: Moment,
    lookups: [Lookup; SHOWN],
    shown: Option<usize>,
    /// For each half: the room above, right of, below and left of it, and how far it is moved.
    pub(super) padding_px: [[f32; 4]; 2],
    pub(super) shift_px: [Vec2; 2],
    pub(super) spacing_px: f32,
    /// The direction on the ground that is level in the picture.
    pub(super) level: Vec2,
    /// The spacing in pixels and the sharpest turn in radians of labels on lines, which keep their
    /// places from one whole zoom to the next.
    pub(super) pace: (f32, f32),
    paced_size: Lookup,
}

impl<'a> Inks<'a> {
    pub(in crate::frame) fn new(
        pass: &'a Pass,
        index: usize,
        label: &'a Label,
        now: Moment,
    ) -> Self {
        let lookups = std::array::from_fn(|index| Lookup::new(&pass.inks[index], now.zoom));
        let (inks, whole) = ([&label.text_ink, &label.icon_ink], now.zoom.floor());
        Self {
            pass,
            index,
            label,
            now,
            lookups,
            shown: pass.inks.get(SHOWN).and_then(|slot| slot.cell),
            padding_px: inks.map(|ink| ink.padding.at(now.zoom)).map(|Padding(sides)| sides),
            shift_px: inks.map(|ink| ink.translate.at(now.zoom).into()),
            spacing_px: label.spacing.at(now.zoom),
            paced_size: Lookup::new(&pass.inks[SIZE], whole),
            level: Vec2::from_angle(now.turn(Anchor::Viewport)),
            pace: (label.spacing.at(whole).max(1.0), label.max_angle.at(whole).to_radians()),
        }
    }

    #[inline]
    pub(super) fn of(&self, half: Half) -> &'a Ink {
        [&self.label.text_ink, &self.label.icon_ink][half as usize]
    }

    #[inline]
    fn value(&self, half: Half, slot: usize, row: &[u32]) -> Vec4 {
        self.lookups[half as usize * SLOTS_PER_HALF + slot].value(row)
    }

    #[inline]
    pub(super) fn size(&self, half: Half, row: &[u32]) -> f32 {
        self.value(half, SIZE, row).x.clamp(0.0, LARGEST_SIZE)
    }

    /// The size of words at the whole zoom, by which they are spread along a line.
    pub(super) fn paced_size(&self, row: &[u32]) -> f32 {
        self.paced_size.value(row).x.clamp(0.0, LARGEST_SIZE)
    }

    pub(super) fn paint(&self, half: Half, row: &[u32]) -> Paint {
        let value = |slot| self.value(half, slot, row);
        Paint {
            color: value(0),
            halo_color: value(1),
            opacity: value(2).x.clamp(0.0, 1.0),
            size: self.size(half, row),
            halo_width_px: value(4).x.max(0.0),
            halo_blur_px: value(5).x.max(0.0),
        }
    }

    /// Whether a label passes the filter at this zoom.
    #[inline]
    pub(super) fn shows(&self, row: &[u32]) -> bool {
        self.shown.is_none_or(|cell| row[cell] >> self.now.zoom as u32 & 1 == 1)
    }
}
