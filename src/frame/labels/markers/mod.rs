//! The application's markers: what the engine keeps of them, and how a view shows them.
//!
//! They belong to no tile. Each frame projects them all, and those in view take their room before
//! any label does. Adding, moving or removing one touches no other.

mod images;
mod pool;
mod ridges;
mod shown;
mod texts;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use glam::{DVec2, Vec2};

pub use self::images::ImageUpload;
use self::images::Images;
use self::pool::Share;
pub(in crate::frame) use self::shown::Shown;
use self::texts::Texts;
use super::ink::Paint;
use crate::frame::Program;
use crate::geo::LonLat;
use crate::pipeline::{Phrase, Pipeline};
use crate::scene::{Color, Marker, MarkerText, SceneError};
use crate::text::Text;

/// Names a marker of the engine that made it. No two markers ever have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MarkerId(u64);

/// A marker, with what it shares looked up.
struct Pin {
    id: MarkerId,
    world: DVec2,
    anchor: Vec2,
    level: i32,
    shows_through_terrain: bool,
    image: Option<Share>,
    image_color: Color,
    caption: Option<Caption>,
}

struct Caption {
    words: Share,
    /// What the marker said before, so that it does not blink while its new words are shaped.
    stand_in: Option<Arc<Text>>,
    paint: Paint,
    side: Vec2,
    offset_px: Vec2,
}

fn paint(size: f32, color: Color, halo_color: Color, halo_width_px: f32) -> Paint {
    let [color, halo_color] = [color, halo_color].map(|color| color.premultiplied().into());
    Paint { color, halo_color, opacity: 1.0, size, halo_width_px, halo_blur_px: 0.0 }
}

/// The markers of one engine.
#[derive(Default)]
pub struct Markers {
    pins: Vec<Pin>,
    indices: HashMap<MarkerId, usize>,
    images: Images,
    /// The id of the program whose sprites those are.
    sprites_of: u64,
    texts: Texts,
}

/// The place of a marker that is there, until one is removed.
#[derive(Clone, Copy)]
pub struct Found(usize);

impl Markers {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pins.is_empty()
    }

    /// `None` if it has been removed.
    pub fn find(&self, id: MarkerId) -> Option<Found> {
        self.indices.get(&id).copied().map(Found)
    }

    /// Adds a valid marker, if there is room for its image.
    pub fn add(&mut self, marker: Marker) -> Result<MarkerId, SceneError> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let id = MarkerId(MADE.fetch_add(1, Ordering::Relaxed));
        let pin = self.pin(id, marker, None)?;
        self.indices.insert(id, self.pins.len());
        self.pins.push(pin);
        Ok(id)
    }

    /// Replaces one with a valid marker, if there is room for its image beside the old.
    pub fn set(&mut self, Found(index): Found, marker: Marker) -> Result<(), SceneError> {
        let old = &self.pins[index];
        let pin = self.pin(old.id, marker, self.text(old).map(|(text, _)| text.clone()))?;
        let old = std::mem::replace(&mut self.pins[index], pin);
        self.release(old);
        Ok(())
    }

    /// Moves one to a valid position.
    pub fn set_position(&mut self, Found(index): Found, position: LonLat) {
        self.pins[index].world = position.to_world();
    }

    /// Removes one.
    pub fn remove(&mut self, Found(index): Found) {
        let old = self.pins.swap_remove(index);
        self.indices.remove(&old.id);
        self.indices.extend(self.pins.get(index).map(|moved| (moved.id, index)));
        self.release(old);
    }

    /// Takes the sprites of the scene that they are about to be drawn with.
    pub(in crate::frame) fn follow_sprites(&mut self, program: &Program) {
        if std::mem::replace(&mut self.sprites_of, program.id) != program.id {
            self.images.follow(&program.scene.sprites);
        }
    }

    /// Takes the fonts of a new scene.
    pub fn follow(&mut self, program: &Program) {
        self.texts.follow(program.fonts.as_ref());
    }

    /// Has new words shaped, unless earlier ones still are.
    pub fn request(&mut self, pipeline: &Pipeline) {
        self.texts.request(pipeline);
    }

    /// Takes what the pipeline has shaped.
    pub fn shaped(&mut self, number: u64, texts: Vec<Option<Arc<Text>>>) {
        self.texts.shaped(number, texts);
    }

    /// Whether all their words are shaped.
    pub fn are_ready(&self) -> bool {
        self.texts.are_shaped()
    }

    /// The images that the GPU lacks, which from now on count as there.
    pub(in crate::frame) fn take_uploads(&mut self) -> Vec<ImageUpload> {
        self.images.take_uploads()
    }

    /// Has every image uploaded anew, because the last plan was not carried out.
    pub fn forget_uploads(&mut self) {
        self.images.forget_uploads();
    }

    fn pin(
        &mut self,
        id: MarkerId,
        marker: Marker,
        stand_in: Option<Arc<Text>>,
    ) -> Result<Pin, SceneError> {
        let image = marker.image.map(|image| self.images.share(image)).transpose()?;
        let caption = marker.text.map(|text| {
            let MarkerText { words, fonts, size_px, color, halo_color, halo_width_px, .. } = text;
            let side = text.side.share();
            // Lines keep to the image, or to the point.
            let keeps_to = if image.is_some() { 1.0 - side.x } else { marker.anchor.share().x };
            Caption {
                words: self.texts.share(Phrase { words, fonts, halves: (2.0 * keeps_to) as u8 }),
                stand_in,
                paint: paint(size_px, color, halo_color, halo_width_px),
                side,
                offset_px: text.offset_px.into(),
            }
        });
        Ok(Pin {
            id,
            world: marker.position.to_world(),
            anchor: marker.anchor.share(),
            level: marker.level,
            shows_through_terrain: marker.shows_through_terrain,
            image,
            image_color: marker.image_color,
            caption,
        })
    }

    fn release(&mut self, pin: Pin) {
        pin.image.into_iter().for_each(|image| self.images.release(image));
        pin.caption.into_iter().for_each(|caption| self.texts.release(caption.words));
    }

    fn text<'a>(&'a self, pin: &'a Pin) -> Option<(&'a Arc<Text>, &'a Caption)> {
        let caption = pin.caption.as_ref()?;
        Some((self.texts.get(&caption.words, caption.stand_in.as_ref())?, caption))
    }
}
