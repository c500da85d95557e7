//! The part of a view that the host's widgets leave, and the point in it that the camera aims at.

use std::time::Duration;

use glam::DVec2;

use super::glide::Glide;
use crate::geo::{CameraError, Viewport, check_range};

/// How much of a view's edges the host's widgets cover, in logical pixels. The map is still drawn
/// there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Padding {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Padding {
    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), CameraError> {
        self.sides().into_iter().try_for_each(|px| check_range("padding", px, 0.0..=16384.0))
    }

    fn sides(&self) -> [f64; 4] {
        [self.left, self.top, self.right, self.bottom]
    }
}

/// Numbers that glide together, from the first frame after they are set.
#[derive(Clone, Debug)]
struct Slide<const N: usize> {
    glides: [Glide; N],
    next: Option<([f64; N], Duration)>,
}

impl<const N: usize> Slide<N> {
    fn still(values: [f64; N]) -> Self {
        Self { glides: values.map(Glide::still), next: None }
    }

    fn set(&mut self, values: [f64; N], length: Duration) {
        if length.is_zero() {
            *self = Self::still(values);
        } else {
            self.next = (values != self.glides.map(|glide| glide.to)).then_some((values, length));
        }
    }

    fn start(&mut self, now: Duration) {
        if let Some((values, length)) = self.next.take() {
            self.glides = std::array::from_fn(|i| self.glides[i].towards(values[i], now, length));
        }
    }

    fn at(&self, now: Duration) -> [f64; N] {
        self.glides.map(|glide| glide.at(now))
    }

    fn last(&self) -> [f64; N] {
        self.next.map_or(self.glides.map(|glide| glide.to), |(values, _)| values)
    }

    fn is_moving(&self, now: Duration) -> bool {
        self.next.is_some() || !self.glides[0].is_over(now)
    }
}

/// A view's size, with no side of zero.
pub(super) fn size_px(viewport: &Viewport) -> DVec2 {
    DVec2::new(viewport.width.into(), viewport.height.into()).max(DVec2::ONE)
}

/// A view's padded area and its focal point, in logical pixels from the top left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub(super) min: DVec2,
    pub(super) max: DVec2,
    pub(super) focus: DVec2,
}

impl Area {
    /// Padding that would leave less than nothing shrinks in proportion.
    fn new(size: DVec2, [left, top, right, bottom]: [f64; 4], focus: [f64; 2]) -> Self {
        let [near, far] = [[left, top], [right, bottom]].map(|px| DVec2::from(px).max(DVec2::ZERO));
        let scale = size / (near + far).max(size);
        let (min, max) = (near * scale, size - far * scale);
        Self { min, max, focus: min + (max - min) * DVec2::from(focus).saturate() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Framing {
    padding: Slide<4>,
    /// In shares of the padded area.
    focus: Slide<2>,
}

impl Framing {
    pub(super) fn centred() -> Self {
        Self { padding: Slide::still([0.0; 4]), focus: Slide::still([0.5; 2]) }
    }

    pub(super) fn set_padding(&mut self, padding: Padding, length: Duration) {
        self.padding.set(padding.sides(), length);
    }

    pub(super) fn set_focus(&mut self, focus: [f64; 2], length: Duration) {
        self.focus.set(focus, length);
    }

    /// Starts the changes that have been asked for.
    pub(super) fn start(&mut self, now: Duration) {
        self.padding.start(now);
        self.focus.start(now);
    }

    pub(super) fn is_moving(&self, now: Duration) -> bool {
        self.padding.is_moving(now) || self.focus.is_moving(now)
    }

    pub(super) fn area(&self, viewport: &Viewport, now: Duration) -> Area {
        Area::new(size_px(viewport), self.padding.at(now), self.focus.at(now))
    }

    /// The area once all changes are over.
    pub(super) fn last_area(&self, viewport: &Viewport) -> Area {
        Area::new(size_px(viewport), self.padding.last(), self.focus.last())
    }
}
