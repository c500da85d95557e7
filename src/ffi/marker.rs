//! Images and words that the host pins to the map.

use std::mem::MaybeUninit;

use self::hairpin_side::*;
use super::arguments::{Text, choice, initialize, required, versioned};
use super::engine::{hairpin_engine, with_engine};
use super::image::hairpin_image;
use super::status::{Result, call, hairpin_status, misuse};
use super::values::{hairpin_color, hairpin_lon_lat, hairpin_marker_id, hairpin_point};
use crate::{LonLat, Marker, MarkerText, Side};

/// A part of a box.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum hairpin_side {
    HAIRPIN_SIDE_CENTER = 0,
    HAIRPIN_SIDE_LEFT = 1,
    HAIRPIN_SIDE_RIGHT = 2,
    HAIRPIN_SIDE_TOP = 3,
    HAIRPIN_SIDE_BOTTOM = 4,
    HAIRPIN_SIDE_TOP_LEFT = 5,
    HAIRPIN_SIDE_TOP_RIGHT = 6,
    HAIRPIN_SIDE_BOTTOM_LEFT = 7,
    HAIRPIN_SIDE_BOTTOM_RIGHT = 8,
}

/// An image, words or both, which stand upright on the ground and keep their size. Start from
/// `hairpin_marker_init`. Lengths are in logical pixels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct hairpin_marker<'a> {
    /// The size of this struct.
    pub struct_size: usize,
    /// Where it stands.
    pub position: hairpin_lon_lat,
    /// Its image, or null.
    pub image: Option<&'a hairpin_image>,
    /// How many of the image's pixels make a logical pixel.
    pub image_pixel_ratio: f32,
    /// In place of an image, the name of one of the scene's sprites.
    pub sprite: Text<'a>,
    /// The colour of a sprite that is a distance field.
    pub sprite_color: hairpin_color,
    /// The part of the image that lies on the point. Without an image, the part of the words.
    pub anchor: MaybeUninit<hairpin_side>,
    /// Greater levels cover lesser ones.
    pub level: i32,
    /// Whether it shows even behind a ridge.
    pub shows_through_terrain: bool,
    /// Its words, or null.
    pub text: Text<'a>,
    /// Such as `Noto Sans Bold` or just `Bold`, or null for the regular one.
    pub font: Text<'a>,
    /// The height of an em.
    pub text_size_px: f32,
    /// The colour of the words.
    pub text_color: hairpin_color,
    /// The colour of their halo.
    pub halo_color: hairpin_color,
    /// How far the halo reaches.
    pub halo_width_px: f32,
    /// The side of the image that the words stand beside.
    pub text_side: MaybeUninit<hairpin_side>,
    /// Moves them right and down.
    pub text_offset_px: hairpin_point,
}

impl From<hairpin_side> for Side {
    fn from(side: hairpin_side) -> Self {
        match side {
            HAIRPIN_SIDE_CENTER => Self::Center,
            HAIRPIN_SIDE_LEFT => Self::Left,
            HAIRPIN_SIDE_RIGHT => Self::Right,
            HAIRPIN_SIDE_TOP => Self::Top,
            HAIRPIN_SIDE_BOTTOM => Self::Bottom,
            HAIRPIN_SIDE_TOP_LEFT => Self::TopLeft,
            HAIRPIN_SIDE_TOP_RIGHT => Self::TopRight,
            HAIRPIN_SIDE_BOTTOM_LEFT => Self::BottomLeft,
            HAIRPIN_SIDE_BOTTOM_RIGHT => Self::BottomRight,
        }
    }
}

unsafe fn read_marker(marker: *const hairpin_marker<'_>) -> Result<Marker> {
    // SAFETY: the caller's promise.
    let (given, anchor, text_side) = unsafe {
        let it = versioned(marker, "marker")?;
        (it, choice(it.anchor, "anchor")?, choice(it.text_side, "text_side")?)
    };
    let bare = Marker::new(given.position.checked("position")?);
    let mut marker = match (given.image, given.sprite.optional("sprite")?) {
        (None, None) => bare,
        (Some(image), None) => bare.image(image.0.clone(), given.image_pixel_ratio),
        (None, Some(sprite)) => bare.sprite(sprite),
        (Some(_), Some(_)) => {
            return Err(misuse("a marker has an `image` or a `sprite`, not both"));
        }
    };
    marker.image_color = given.sprite_color.checked("sprite_color")?;
    marker.shows_through_terrain = given.shows_through_terrain;
    if let Some(words) = given.text.optional("text")? {
        let offset_px = given.text_offset_px.checked("text_offset_px")?.map(|px| px as f32);
        let text = MarkerText::new(words)
            .size(given.text_size_px)
            .color(given.text_color.checked("text_color")?)
            .halo(given.halo_color.checked("halo_color")?, given.halo_width_px)
            .beside(text_side.into(), offset_px);
        marker.text = Some(given.font.optional("font")?.into_iter().fold(text, MarkerText::font));
    }
    Ok(marker.anchor(anchor.into()).level(given.level))
}

/// Gives the defaults: centred, with black words of 14 px and a white halo below the image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_marker_init(
    out: *mut hairpin_marker<'_>,
    struct_size: usize,
) -> hairpin_status {
    let (defaults, text) = (Marker::new(LonLat::default()), MarkerText::new(""));
    let marker = hairpin_marker {
        struct_size,
        position: defaults.position.into(),
        image: None,
        image_pixel_ratio: 1.0,
        sprite: Text::default(),
        sprite_color: defaults.image_color.into(),
        anchor: MaybeUninit::new(HAIRPIN_SIDE_CENTER),
        level: defaults.level,
        shows_through_terrain: defaults.shows_through_terrain,
        text: Text::default(),
        font: Text::default(),
        text_size_px: text.size_px,
        text_color: text.color.into(),
        halo_color: text.halo_color.into(),
        halo_width_px: text.halo_width_px,
        text_side: MaybeUninit::new(HAIRPIN_SIDE_BOTTOM),
        text_offset_px: hairpin_point::default(),
    };
    // SAFETY: the caller's promise.
    call(|| unsafe { initialize(out, struct_size, marker) })
}

/// Adds a marker to all views. It stays through changes of scene, until it is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_marker_add(
    engine: Option<&hairpin_engine>,
    marker: *const hairpin_marker<'_>,
    out: Option<&mut hairpin_marker_id>,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the caller's promise.
        let (marker, out) = (unsafe { read_marker(marker) }?, required(out, "out")?);
        *out = state.markers.add(state.engine.add_marker(marker).map_err(misuse)?);
        Ok(())
    })
}

/// Replaces a marker with another under the same id. If that fails, the old one stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_marker_set(
    engine: Option<&hairpin_engine>,
    id: hairpin_marker_id,
    marker: *const hairpin_marker<'_>,
) -> hairpin_status {
    with_engine(engine, |state| {
        // SAFETY: the caller's promise.
        let marker = unsafe { read_marker(marker) }?;
        state.engine.set_marker(state.markers.get(id)?, marker).map_err(misuse)
    })
}

/// Moves a marker.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_marker_move(
    engine: Option<&hairpin_engine>,
    id: hairpin_marker_id,
    position: hairpin_lon_lat,
) -> hairpin_status {
    with_engine(engine, |state| {
        let position = position.checked("position")?;
        state.engine.move_marker(state.markers.get(id)?, position).map_err(misuse)
    })
}

/// Removes a marker.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_marker_remove(
    engine: Option<&hairpin_engine>,
    id: hairpin_marker_id,
) -> hairpin_status {
    with_engine(engine, |state| Ok(state.engine.remove_marker(state.markers.remove(id)?)?))
}
