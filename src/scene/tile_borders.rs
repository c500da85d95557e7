//! Outlines and numbers tiles, for those who look into their data.

use super::{Color, Label, Length, Renderer, Scene, Shape, Source, SourceKind, Stroke};

/// The layer that the pipeline adds to a tile for this: a line with `outline == true`, and a point
/// in the middle with the tile's `id`.
pub const BORDER_LAYER: &str = "hairpin:tile";

const RED: Color = Color::hex(0xe0002a);

impl Scene {
    /// The ordinary renderers that `tile_borders` stands for.
    pub(crate) fn border_renderers(&self) -> impl Iterator<Item = Renderer> {
        let is_tiled = |source: &Source| source.kind == SourceKind::Vector;
        let drawn = self.renderers.iter().filter(|it| it.visible && it.shape != Shape::Background);
        let read = drawn.map(|renderer| &renderer.source).filter(|_| self.tile_borders);
        let tiled = read.filter(move |name| self.sources.get(*name).is_some_and(is_tiled));
        tiled.take(1).flat_map(|source| {
            let outline = Renderer::stroke(source, BORDER_LAYER, Stroke::new(Length::Pixels(2.0)));
            let number = "{id}".parse().map(|text| {
                let mut label = Label::new(text).size(15.0).halo(Color::hex(0xffffff), 2.0);
                label.text_ink.may_overlap = true;
                (Renderer::label(source, BORDER_LAYER, label), "outline != true")
            });
            let both = [(outline, "outline == true")].into_iter().chain(number);
            both.map(|(renderer, filter)| Renderer {
                filter: filter.parse().ok(),
                ..renderer.color(RED)
            })
        })
    }
}
