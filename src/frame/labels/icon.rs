//! Where the parts of a label's sprite go, stretched around its words if it fits them.

use std::iter::once;

use glam::Vec2;

use crate::geo::Rect;
use crate::scene::Icon;
use crate::stage::SetIcon;

/// A sprite, laid out in logical pixels from its label's point.
pub(super) struct IconBox<'a> {
    pub(super) image: &'a Icon,
    /// Where its content goes: the whole of it, unless it has an area for words.
    inner: Rect,
    fits: [bool; 2],
    /// The size of a texel of a part that does not stretch.
    pub(super) texel_px: f32,
}

impl<'a> IconBox<'a> {
    /// `text` is the box of the words, and `fits` whether to take its width and its height.
    #[inline]
    pub(super) fn new(
        icon: &'a SetIcon,
        is_dense: bool,
        scale: f32,
        text: Option<Rect>,
        fits: [bool; 2],
    ) -> Self {
        let image = &*icon.images[usize::from(is_dense)];
        let (size, offset, texel_px) =
            (image.size_px() * scale, icon.offset_px * scale, scale / image.sprite.pixel_ratio);
        let Some(text) = text.filter(|_| fits.contains(&true)) else {
            let min = offset - size * icon.side;
            return Self {
                image,
                inner: Rect { min, max: min + size },
                fits: [false; 2],
                texel_px,
            };
        };
        let [top, right, bottom, left] = icon.fit_padding_px;
        let (middle, fitted) = (text.min.midpoint(text.max), glam::BVec2::from(fits));
        let min =
            Vec2::select(fitted, text.min - Vec2::new(left, top), middle - size / 2.0) + offset;
        let max =
            Vec2::select(fitted, text.max + Vec2::new(right, bottom), middle + size / 2.0) + offset;
        Self { image, inner: Rect { min, max }, fits, texel_px }
    }

    /// Where a texel's edge goes along an axis.
    #[inline]
    fn position(&self, axis: usize, texel: f32) -> f32 {
        match self.fits[axis] {
            true => self.stretched(axis, texel),
            false => self.inner.min[axis] + texel * self.texel_px,
        }
    }

    fn stretched(&self, axis: usize, texel: f32) -> f32 {
        let whole = [0.0, self.image.sprite.rect_px[2 + axis]];
        let (from, to) = (self.inner.min[axis], self.inner.max[axis]);
        let zones = Some(&self.image.stretch.zones[axis][..]).filter(|zones| !zones.is_empty());
        let stretching = |up_to: f32| {
            let each = zones.unwrap_or(std::slice::from_ref(&whole)).iter();
            each.map(|&[start, end]| (up_to.min(end) - start).max(0.0)).sum::<f32>()
        };
        let [first, last] =
            self.image.stretch.content.map_or(whole, |content| [content[axis], content[2 + axis]]);
        let inside = stretching(last) - stretching(first);
        let factor =
            ((to - from - (last - first - inside) * self.texel_px) / inside.max(1e-3)).max(0.0);
        let stretched = stretching(texel) - stretching(first);
        from + stretched * factor + (texel - first - stretched) * self.texel_px
    }

    #[inline]
    pub(super) fn outer(&self) -> Rect {
        let [_, _, width, height] = self.image.sprite.rect_px;
        let corner = |x, y| Vec2::new(self.position(0, x), self.position(1, y));
        Rect { min: corner(0.0, 0.0), max: corner(width, height) }
    }

    /// The edges of its parts along an axis, each as a texel and a position. They take in the clear
    /// border that the atlas has around it, so that its sides are smooth.
    #[inline]
    pub(super) fn cuts(&self, axis: usize) -> impl Iterator<Item = (f32, f32)> + Clone {
        let side = self.image.sprite.rect_px[2 + axis];
        let zones =
            if self.fits[axis] { self.image.stretch.zones[axis].as_flattened() } else { &[] };
        let inner = zones.iter().map(move |&texel| (texel, self.position(axis, texel)));
        let ends = [
            (-1.0, self.position(axis, 0.0) - self.texel_px),
            (side + 1.0, self.position(axis, side) + self.texel_px),
        ];
        once(ends[0]).chain(inner).chain(once(ends[1]))
    }
}
