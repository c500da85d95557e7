//! Lays one label out in the picture. Placement and drawing both start from this.

use glam::{Vec2, Vec3A};

use super::axes::{Axes, to_px};
use super::icon::IconBox;
use super::ink::{Half, Inks};
use super::path::Path;
use super::sight::{Seen, Sight};
use super::spots::{Offer, Spot};
use crate::geo::Rect;
use crate::scene::{Anchor, Conventions};
use crate::stage::{Content, Course, SetText, Site};
use crate::text::Glyph;

/// How far past the vertical a label on a line may lean before it is turned round, as a sine. So
/// one on a road that runs straight up the picture does not flip to and fro.
const LEAN: f32 = 0.1;
/// For a label to come on, and to stay on: how far past the vertical any one letter may lean, as a
/// sine, and the cosine of the sharpest turn between standing letters.
const STEEPEST_LETTER: [f32; 2] = [0.3, 0.5];
const SHARPEST_TURN: [f32; 2] = [0.7, 0.5];

/// What a label keeps from one frame to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pose {
    /// Which of its texts it shows.
    pub(super) variant: usize,
    /// Whether it runs against its line. `None` before it has been laid out.
    pub(super) is_reversed: Option<bool>,
}

/// One label in one frame.
pub(super) struct Layout<'a> {
    pub(super) inks: &'a Inks<'a>,
    pub(super) sight: &'a Sight<'a>,
    pub(super) content: &'a Content,
    pub(super) row: &'a [u32],
    offer: &'a Offer,
    spot: Spot,
    pub(super) seen: &'a Seen,
    course: Option<&'a Course>,
}

impl<'a> Layout<'a> {
    #[inline]
    pub(super) fn new(
        inks: &'a Inks<'a>,
        sight: &'a Sight<'a>,
        offer: &'a Offer,
        spot: Spot,
        seen: &'a Seen,
    ) -> Self {
        let (candidate, content, row) = offer.candidate(spot);
        let course = if let Site::Line(course) = &candidate.site { Some(course) } else { None };
        Self { inks, sight, content, row, offer, spot, seen, course }
    }

    #[inline]
    fn lies_flat(&self, half: Half) -> bool {
        self.inks.of(half).lies_flat && self.sight.is_flat()
    }

    /// Under MapLibre's conventions labels shrink with distance, by half as much as the map.
    #[inline]
    fn perspective(&self, half: Half) -> f32 {
        let depth = self.seen.place.z;
        match (self.inks.pass.renderer.conventions, self.lies_flat(half)) {
            (Conventions::Hairpin, false) => 1.0,
            (Conventions::MapLibre, false) => (0.5 + 0.5 / depth).min(4.0),
            (_, true) => (0.5 + 0.5 * depth).min(4.0),
        }
    }

    /// How far a half is moved in the picture.
    #[inline]
    fn shift(&self, half: Half) -> Vec3A {
        let (shift, ink) = (self.inks.shift_px[half as usize], self.inks.of(half));
        if shift == Vec2::ZERO {
            return Vec3A::ZERO;
        }
        let on_ground = Vec2::from_angle(self.inks.now.turn(ink.translate_anchor)).rotate(shift);
        let moved = self.sight.ground_at(self.seen).at(on_ground);
        match (self.lies_flat(half), ink.translate_anchor) {
            (true, _) => moved - self.seen.place,
            (false, Anchor::Map) => (to_px(moved) - self.seen.px).extend(0.0).into(),
            (false, Anchor::Viewport) => shift.extend(0.0).into(),
        }
    }

    /// Steps of a pixel at a label's nominal size, for a half that does not bend.
    fn axes(&self, half: Half, rotation: f32) -> Axes {
        let (ink, ground) = (self.inks.of(half), self.sight.ground_at(self.seen));
        let on_ground = match self.course {
            _ if !ink.turns => self.inks.level,
            Some(course) => course.at(self.spot.along).1,
            None => Vec2::X,
        };
        let ahead = if ink.turns { ground.heading(on_ground) } else { Vec2::X };
        let (axes, mut right) = match self.lies_flat(half) {
            true => (ground, on_ground),
            false => (Axes::upright(self.seen.px), ahead.normalize_or(Vec2::X)),
        };
        if ink.keeps_upright && self.course.is_some() && ahead.x < 0.0 {
            right = -right;
        }
        if rotation != 0.0 {
            right = Vec2::from_angle(rotation).rotate(right);
        }
        let right = right * self.perspective(half);
        let axes = Axes { origin: axes.origin + self.shift(half), ..axes };
        if right.abs_diff_eq(Vec2::X, 1e-4) { axes } else { axes.turned(right) }
    }

    #[inline]
    fn text(&self, pose: Pose) -> Option<(&'a SetText, f32)> {
        Some((self.content.texts.get(pose.variant)?, self.inks.size(Half::Text, self.row)))
    }

    #[inline]
    fn text_box(&self, pose: Pose) -> Option<Rect> {
        let (&SetText { corner_em, size_em, .. }, size) = self.text(pose)?;
        Some(Rect { min: corner_em * size, max: (corner_em + size_em) * size })
    }

    pub(super) fn icon(&self, pose: Pose) -> Option<(Axes, IconBox<'a>)> {
        let (icon, scale) = (self.content.icon.as_ref()?, self.inks.size(Half::Icon, self.row));
        let fits = self.inks.label.icon.as_ref().map_or([false; 2], |icon| icon.fits);
        let text = if fits == [false; 2] { None } else { self.text_box(pose) };
        let laid = IconBox::new(icon, self.inks.now.is_dense, scale, text, fits);
        Some((self.axes(Half::Icon, icon.rotation), laid))
    }

    #[inline]
    fn padded(&self, half: Half, rect: Rect) -> Rect {
        let [top, right, bottom, left] = self.inks.padding_px[half as usize];
        Rect { min: rect.min - Vec2::new(left, top), max: rect.max + Vec2::new(right, bottom) }
    }

    pub(super) fn icon_box(&self, pose: Pose) -> Option<Rect> {
        let (axes, icon) = self.icon(pose)?;
        Some(self.padded(Half::Icon, axes.around(icon.outer())))
    }

    /// Traces the line of words that follow one, and turns them upright. Returns the length of an
    /// em along it, which is negative if they run against it, or `None` if they do not fit.
    fn bend(&self, course: &Course, pose: &mut Pose, path: &mut Path) -> Option<f32> {
        let (SetText { corner_em, size_em, .. }, size) = self.text(*pose)?;
        let em = size * self.perspective(Half::Text);
        let reach = em * corner_em.x.abs().max((corner_em.x + size_em.x).abs());
        let line = (course, self.offer.cell, self.spot.along);
        path.trace(line, self.seen, reach, self.lies_flat(Half::Text), self.sight).then_some(())?;
        let lean = (path.px_at(reach) - path.px_at(-reach)).normalize_or_zero().x;
        let is_reversed = self.inks.label.text_ink.keeps_upright
            && lean < pose.is_reversed.map_or(0.0, |was| if was { LEAN } else { -LEAN });
        pose.is_reversed = Some(is_reversed);
        Some(if is_reversed { -em } else { em })
    }

    /// Appends the boxes that the words take. Returns false if they cannot be shown.
    pub(super) fn text_boxes(
        &self,
        pose: &mut Pose,
        path: &mut Path,
        boxes: &mut Vec<Rect>,
    ) -> bool {
        let (Some((set, _)), Some(whole)) = (self.text(*pose), self.text_box(*pose)) else {
            return false;
        };
        let Some(course) = self.course.filter(|_| self.inks.label.follows_line()) else {
            let axes = self.axes(Half::Text, self.content.text_rotation);
            boxes.push(self.padded(Half::Text, axes.around(whole)));
            return true;
        };
        let was_on = usize::from(pose.is_reversed.is_some());
        let Some(em) =
            self.bend(course, pose, path).filter(|_| path.is_even(SHARPEST_TURN[was_on]))
        else {
            return false;
        };
        // A square for each em or so, which is as tight around a slanting label as around a level one.
        let (count, middle_em) =
            (set.size_em.x.ceil().max(1.0), set.corner_em.y + set.size_em.y / 2.0);
        let steepest =
            if self.inks.label.text_ink.keeps_upright { STEEPEST_LETTER[was_on] } else { 2.0 };
        let (width_em, shift) = (set.size_em.x / count, self.shift(Half::Text));
        (0..count as u16).all(|index| {
            let along = (set.corner_em.x + width_em * (f32::from(index) + 0.5)) * em;
            let (at, right) = path.chord_at(along, em / 2.0);
            let axes = path.plane.moved(at);
            let ahead = axes.heading(right);
            let center = to_px(axes.at(right.perp() * (middle_em * em.abs())) + shift);
            let half = em.abs() * axes.scale() / 2.0;
            boxes.push(self.padded(Half::Text, Rect { min: center - half, max: center + half }));
            ahead.x >= 0.0 || ahead.x >= -steepest * ahead.length()
        })
    }

    /// Calls `visit` with each glyph, and axes of one em at its pen position.
    pub(super) fn glyphs(
        &self,
        mut pose: Pose,
        path: &mut Path,
        mut visit: impl FnMut(&Glyph, Axes),
    ) {
        let Some((SetText { text, corner_em, .. }, size)) = self.text(pose) else { return };
        let Some(course) = self.course.filter(|_| self.inks.label.follows_line()) else {
            let axes = self.axes(Half::Text, self.content.text_rotation).turned(Vec2::X * size);
            return text
                .glyphs
                .iter()
                .for_each(|glyph| visit(glyph, axes.moved(*corner_em + glyph.origin_em)));
        };
        let (Some(em), shift) = (self.bend(course, &mut pose, path), self.shift(Half::Text)) else {
            return;
        };
        let plane = Axes { origin: path.plane.origin + shift, ..path.plane };
        for glyph in &text.glyphs {
            let (at, right) = path.chord_at((corner_em.x + glyph.pivot_em) * em, 0.4 * em);
            let axes = plane.moved(at).turned(right * em.abs());
            visit(glyph, axes.moved(glyph.origin_em + Vec2::new(-glyph.pivot_em, corner_em.y)));
        }
    }
}
