//! Turns laid-out glyphs and sprites into vertices.

use glam::{Vec2, Vec4};

use super::atlas::GlyphAtlas;
use super::icon::IconBox;
use super::ink::Paint;
use super::layout::Axes;
use crate::geo::Rect;
use crate::scene::Color;
use crate::text::{Glyph, GlyphImage};

/// Half the width of an edge's fade, in device pixels.
const TEXT_SOFTNESS_PX: f32 = 0.75;
const ICON_SOFTNESS_PX: f32 = 0.84;
/// A sprite that is a distance field has its outline at this value, which changes by 1 in so many
/// of its pixels.
const ICON_EDGE: f32 = 0.75;
const ICON_PX_PER_UNIT: f32 = 8.0;

/// A corner of a glyph or a sprite, as `label.wgsl` takes it. Four make a quad.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct LabelVertex {
    pub(in crate::frame) place: [f32; 3],
    pub(in crate::frame) texel: [i16; 2],
    pub(in crate::frame) color: [u8; 4],
    pub(in crate::frame) halo_color: [u8; 4],
    pub(in crate::frame) edges: [u16; 4],
}

/// What the quads of one half of one label share.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    vertex: LabelVertex,
    opacity: f32,
}

fn packed(color: Vec4) -> [u8; 4] {
    (color * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// Appends the quads of one frame.
pub(in crate::frame) struct QuadWriter<'a> {
    pub(in crate::frame) vertices: Vec<LabelVertex>,
    pub(in crate::frame) atlas: &'a mut GlyphAtlas,
    pub(in crate::frame) pixel_ratio: f32,
    /// Whether the camera is at rest, so that sprites can be put on whole pixels without jittering.
    pub(in crate::frame) snaps: bool,
    /// Whether any quad has a halo, since this was last cleared.
    pub(in crate::frame) has_halos: bool,
}

impl QuadWriter<'_> {
    /// `field` holds the value of a distance field on its outline, how many logical pixels a
    /// change of 1 in it spans, and the softness of its edges.
    fn finish(&mut self, paint: &Paint, fade: f32, field: Option<[f32; 3]>) -> Finish {
        let (opacity, mut edges, mut halo_color) = (paint.opacity * fade, Vec4::ZERO, Vec4::ZERO);
        if let Some([edge, px_per_unit, softness_px]) = field {
            let softness = softness_px / self.pixel_ratio / px_per_unit;
            let halo_softness = softness + 1.19 * paint.halo_blur_px / px_per_unit;
            edges = Vec4::new(
                edge,
                edge - paint.halo_width_px / px_per_unit,
                softness.max(1e-4),
                halo_softness,
            );
            halo_color = paint.halo_color * f32::from(paint.halo_width_px > 0.0);
        }
        let color = if field.is_some() { paint.color } else { Vec4::ONE };
        let [color, halo_color] = [color, halo_color].map(|color| packed(color * opacity));
        self.has_halos |= halo_color[3] > 0;
        let edges = (edges * 65535.0).to_array().map(|edge| edge as u16);
        Finish {
            vertex: LabelVertex { place: [0.0; 3], texel: [0; 2], color, halo_color, edges },
            opacity,
        }
    }

    /// For glyphs of about the size that these axes of one em have.
    pub(super) fn text_finish(&mut self, paint: &Paint, fade: f32, em: Axes) -> Finish {
        let px_per_unit = GlyphImage::PX_PER_UNIT / GlyphImage::PX_PER_EM * em.scale();
        let mut finish =
            self.finish(paint, fade, Some([GlyphImage::EDGE, px_per_unit, TEXT_SOFTNESS_PX]));
        // A halo must have faded where the field ends, or each letter's quad would show.
        let [edge, halo_edge, _, halo_softness] = &mut finish.vertex.edges;
        *halo_softness = (*halo_softness).min(*edge);
        *halo_edge = (*halo_edge).max(*halo_softness);
        finish
    }

    fn quad(&mut self, vertex: LabelVertex, axes: Axes, steps: Rect, texels: Rect) {
        let corner = |Rect { min, max }: Rect, index: usize| {
            Vec2::new([min.x, max.x][index & 1], [min.y, max.y][index >> 1])
        };
        self.vertices.extend([0, 1, 2, 3].map(|index| LabelVertex {
            place: axes.at(corner(steps, index)).into(),
            texel: corner(texels, index).to_array().map(|texel| texel as i16),
            ..vertex
        }));
    }

    /// `em` holds axes of one em at the glyph's pen position.
    pub(super) fn glyph(
        &mut self,
        glyph: &Glyph,
        em: Axes,
        mut finish: Finish,
        own_color: Option<Color>,
    ) {
        let Some(corner) = self.atlas.corner(&glyph.image) else { return };
        if let Some(color) = own_color {
            finish.vertex.color = packed(Vec4::from(color.premultiplied()) * finish.opacity);
        }
        // Its outermost texels are left out, as they blend with its neighbours in the atlas.
        let inner =
            Rect { min: Vec2::ONE, max: Vec2::from(glyph.image.size_px.map(|px| px as f32)) - 1.0 };
        let [steps, texels] = [
            (glyph.image.corner_px, glyph.scale / GlyphImage::PX_PER_EM),
            (corner.map(f32::from).into(), 1.0),
        ]
        .map(|(from, scale)| Rect {
            min: (from + inner.min) * scale,
            max: (from + inner.max) * scale,
        });
        self.quad(finish.vertex, em, steps, texels);
    }

    pub(super) fn icon(&mut self, icon: &IconBox<'_>, mut axes: Axes, paint: &Paint, fade: f32) {
        let field = [ICON_EDGE, ICON_PX_PER_UNIT * paint.size * axes.scale(), ICON_SOFTNESS_PX];
        let Finish { vertex, .. } =
            self.finish(paint, fade, icon.image.is_distance_field.then_some(field));
        let is_one_to_one =
            axes.is_upright() && (icon.texel_px * self.pixel_ratio - 1.0).abs() < 1e-3;
        if self.snaps && is_one_to_one && !icon.image.is_distance_field {
            let corner = axes.at(icon.outer().min).truncate() * self.pixel_ratio;
            axes = axes.moved(((corner - 0.5).ceil() - corner) / self.pixel_ratio);
        }
        let (columns, rows, origin) =
            (icon.cuts(0), icon.cuts(1), Vec2::from_slice(&icon.image.sprite.rect_px));
        for (down, across) in
            rows.windows(2).flat_map(|down| columns.windows(2).map(move |across| (down, across)))
        {
            let [from, to] = [0, 1].map(|end| {
                (
                    origin + Vec2::new(across[end].0, down[end].0),
                    Vec2::new(across[end].1, down[end].1),
                )
            });
            self.quad(
                vertex,
                axes,
                Rect { min: from.1, max: to.1 },
                Rect { min: from.0, max: to.0 },
            );
        }
    }
}
