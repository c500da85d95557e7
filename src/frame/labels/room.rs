//! Finds out whether there is room for one label, and takes it.

use super::collision::Taken;
use super::ink::Half;
use super::layout::{Layout, Pose};
use super::path::Path;
use crate::frame::atmosphere::Fog;
use crate::geo::Rect;
use crate::scene::Conventions;

/// A label that the fog leaves less of takes no room.
const FAINTEST: f32 = 0.1;
/// On a flat map, MapLibre shows no label beyond this depth.
const DEEPEST: f32 = 5.0;
/// How much of a label must show over a ridge: more to come on than to stay on. One that comes on
/// must pass both tests, because a thin ridge can lie between the samples of either.
const PEEK_PX: [f32; 2] = [5.0, 12.0];

/// The room in the picture, as one label tries for it.
pub(super) struct Room<'a> {
    pub(super) taken: &'a mut Taken,
    pub(super) boxes: &'a mut Vec<Rect>,
    pub(super) path: &'a mut Path,
    pub(super) was_on: bool,
}

impl Room<'_> {
    /// Takes room for as much of a label as has it and is allowed. Returns which halves got it.
    pub(super) fn claim(
        &mut self,
        layout: &Layout<'_>,
        fog: Option<Fog>,
        allowed: [bool; 2],
        pose: &mut Pose,
    ) -> [bool; 2] {
        let (sight, seen, start) = (layout.sight, layout.seen, self.boxes.len());
        let (text_ink, icon_ink) = (layout.inks.of(Half::Text), layout.inks.of(Half::Icon));
        let is_cut_off = layout.inks.pass.renderer.conventions == Conventions::MapLibre
            && sight.is_flat()
            && !(text_ink.may_overlap || icon_ink.may_overlap)
            && seen.place.z > DEEPEST;
        if is_cut_off || sight.visibility(seen, fog) < FAINTEST {
            return [false; 2];
        }
        let has = [!layout.content.texts.is_empty(), layout.content.icon.is_some()];
        let needs = [has[0] && !text_ink.is_optional, has[1] && !icon_ink.is_optional];
        let fits_text =
            layout.inks.label.icon.as_ref().is_some_and(|icon| icon.fits.contains(&true));
        let free_icon = |taken: &Taken, pose| {
            layout
                .icon_box(pose)
                .filter(|&rect| allowed[1] && (icon_ink.may_overlap || taken.is_free(&[rect])))
        };
        let mut icon = free_icon(self.taken, *pose);
        if needs[1] && icon.is_none() && !fits_text {
            return [false; 2];
        }
        // The place that it had comes first.
        let (count, first) = (layout.content.texts.len(), pose.variant);
        let has_text = allowed[0]
            && (0..count).any(|turn| {
                pose.variant = (first + turn) % count;
                self.boxes.truncate(start);
                layout.text_boxes(pose, self.path, self.boxes)
                    && (text_ink.may_overlap || self.taken.is_free(&self.boxes[start..]))
            });
        if !has_text {
            pose.variant = first;
            self.boxes.truncate(start);
        } else if fits_text {
            icon = free_icon(self.taken, *pose);
        }
        let is_on = [has_text, icon.is_some()];
        let is_whole = (0..2).all(|half| is_on[half] || !needs[half]);
        if !(is_whole && is_on.contains(&true))
            || PEEK_PX[usize::from(self.was_on)..].iter().any(|&px| sight.is_hidden(seen, px))
        {
            self.boxes.truncate(start);
            return [false; 2];
        }
        if !text_ink.is_ignored {
            self.taken.take(&self.boxes[start..]);
        }
        self.taken.take(icon.filter(|_| !icon_ink.is_ignored).as_slice());
        self.boxes.extend(icon);
        is_on
    }
}
