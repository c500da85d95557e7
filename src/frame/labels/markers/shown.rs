//! The markers that one view shows: where each stands, the room that it takes, and its quads.

use glam::Vec2;

use super::ridges::Ridges;
use super::{MarkerId, Markers, Pin, paint};
use crate::frame::atmosphere::Fog;
use crate::frame::labels::axes::Axes;
use crate::frame::labels::icon::IconBox;
use crate::frame::labels::quads::{LabelVertex, QuadWriter};
use crate::frame::labels::sight::Sight;
use crate::geo::Rect;
use crate::scene::Color;
use crate::shaders::{PAGE_GLYPHS, PAGE_IMAGES, PAGE_PX, PAGE_SPRITES};

/// A marker in the picture.
#[derive(Debug)]
struct Stand {
    /// Its level and its id, by which markers are stacked.
    rank: (i32, MarkerId),
    /// Its place among the pins, in this frame.
    pin: usize,
    image: Option<Rect>,
    text: Option<Rect>,
    visibility: f32,
}

impl Stand {
    fn boxes(&self) -> impl Iterator<Item = Rect> + use<> {
        self.image.into_iter().chain(self.text)
    }
}

/// The markers of a view's last frame, lowest first.
#[derive(Debug, Default)]
pub(in crate::frame) struct Shown {
    stands: Vec<Stand>,
    is_dense: bool,
    ridges: Ridges,
}

impl Markers {
    /// A pin's image with its top left at the origin, and the page that it is on.
    fn icon(&self, pin: &Pin, is_dense: bool) -> Option<(IconBox<'_>, u32)> {
        let image = self.images.get(pin.image.as_ref()?)?;
        let page = if image.room.is_some() { PAGE_IMAGES } else { PAGE_SPRITES };
        Some((IconBox::new(image.icon.as_ref()?, is_dense, 1.0, None, [false; 2]), page))
    }

    /// The boxes of a pin's image and of its words, when its point is at `px`.
    fn lay_out(&self, pin: &Pin, px: Vec2, is_dense: bool) -> [Option<Rect>; 2] {
        let place = |size: Vec2, part: Vec2, at: Vec2| {
            let min = at - size * part;
            Rect { min, max: min + size }
        };
        let icon = self.icon(pin, is_dense);
        let image = icon.map(|(icon, _)| place(icon.image.size_px(), pin.anchor, px));
        let text = self.text(pin).map(|(text, caption)| {
            let (part, at) = image.map_or((pin.anchor, px), |Rect { min, max }| {
                (1.0 - caption.side, min + (max - min) * caption.side)
            });
            place(text.size_em * caption.paint.size, part, at + caption.offset_px)
        });
        [image, text]
    }
}

impl Shown {
    /// Finds the markers in view, each on the copy of the world that is nearest to `center_x`.
    /// `is_steady` is whether the camera and the ground hold still.
    pub(in crate::frame) fn place(
        &mut self,
        markers: &Markers,
        sight: &Sight<'_>,
        fog: Option<Fog>,
        (center_x, is_dense, is_steady): (f64, bool, bool),
    ) {
        let _span = tracing::debug_span!("place markers").entered();
        self.ridges.start(markers.pins.len(), is_steady);
        let stand = |(index, pin): (usize, &Pin)| {
            let x = pin.world.x - (pin.world.x - center_x).round();
            let seen = sight.see_world(pin.world.with_x(x))?;
            let [image, text] = markers.lay_out(pin, seen.px, is_dense);
            let visibility = sight.visibility(&seen, fog);
            let stand = Stand { rank: (pin.level, pin.id), pin: index, image, text, visibility };
            let shows = visibility > 0.0
                && stand.boxes().any(|rect| sight.area.touches(rect))
                && (pin.shows_through_terrain
                    || sight.is_flat()
                    || !self.ridges.hide((index, pin.id), &seen, sight));
            shows.then_some(stand)
        };
        self.stands.clear();
        self.stands.extend(markers.pins.iter().enumerate().filter_map(stand));
        self.stands.sort_unstable_by_key(|stand| stand.rank);
        self.is_dense = is_dense;
    }

    /// Has the next frame test every marker against the terrain.
    pub(in crate::frame) fn settle(&mut self) {
        self.ridges = Ridges::default();
    }

    /// Whether more frames would change nothing.
    pub(in crate::frame) fn is_settled(&self) -> bool {
        self.ridges.are_settled()
    }

    /// The room that they take.
    pub(in crate::frame) fn boxes(&self) -> impl Iterator<Item = Rect> {
        self.stands.iter().flat_map(Stand::boxes)
    }

    /// Those that come within `radius_px` of a point, topmost first.
    pub(in crate::frame) fn at(&self, px: Vec2, radius_px: f32) -> impl Iterator<Item = MarkerId> {
        let is_hit = move |stand: &&Stand| stand.boxes().any(|it| it.distance(px) <= radius_px);
        self.stands.iter().rev().filter(is_hit).map(|stand| stand.rank.1)
    }

    /// Appends their quads for a single draw, so that each marker covers the whole of those below.
    pub(in crate::frame) fn write(&self, markers: &Markers, writer: &mut QuadWriter<'_>) {
        let upright = |rect: Rect| Axes::upright(rect.min);
        for stand in &self.stands {
            let (pin, start) = (&markers.pins[stand.pin], writer.vertices.len());
            if let Some(((icon, page), rect)) = markers.icon(pin, self.is_dense).zip(stand.image) {
                let paint = paint(1.0, pin.image_color, Color::CLEAR, 0.0);
                writer.icon(&icon, upright(rect), &paint, stand.visibility);
                turn_to(page, &mut writer.vertices[start..]);
            }
            let Some(((text, caption), rect)) = markers.text(pin).zip(stand.text) else { continue };
            let (em, start) =
                (upright(rect).turned(Vec2::X * caption.paint.size), writer.vertices.len());
            let finish = writer.text_finish(&caption.paint, stand.visibility, em);
            for glyph in &text.glyphs {
                writer.glyph(glyph, em.moved(glyph.origin_em), finish, None);
            }
            turn_to(PAGE_GLYPHS, &mut writer.vertices[start..]);
            if std::mem::take(&mut writer.has_halos) {
                put_halos_under(start, &mut writer.vertices);
            }
        }
    }
}

/// Has quads read one of the three images that `label.wgsl` lays side by side.
fn turn_to(page: u32, vertices: &mut [LabelVertex]) {
    vertices.iter_mut().for_each(|vertex| vertex.texel[0] += (page * PAGE_PX) as i16);
}

/// Doubles the quads from `start` on, and has the first of each two be filled as its halo.
fn put_halos_under(start: usize, vertices: &mut Vec<LabelVertex>) {
    let glyphs = start..vertices.len();
    vertices.extend_from_within(glyphs.clone());
    for LabelVertex { color, halo_color, edges, .. } in &mut vertices[glyphs] {
        (*color, edges[0], edges[2]) = (*halo_color, edges[1], edges[3]);
    }
}
