//! Turns laid-out glyphs and sprites into vertices.

use glam::{IVec2, Vec2, Vec3A, Vec4};

use super::atlas::GlyphAtlas;
use super::axes::Axes;
use super::icon::IconBox;
use super::ink::Paint;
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
    /// How many texels on each side of a glyph's image would come out clear.
    clear_px: i32,
}

fn packed(color: Vec4) -> [u8; 4] {
    let color = color * 255.0 + 0.5;
    [color.x as u8, color.y as u8, color.z as u8, color.w as u8]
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
        let (color, halo_color) = (packed(color * opacity), packed(halo_color * opacity));
        self.has_halos |= halo_color[3] > 0;
        let edges = edges * 65535.0;
        let edges = [edges.x as u16, edges.y as u16, edges.z as u16, edges.w as u16];
        Finish {
            vertex: LabelVertex { place: [0.0; 3], texel: [0; 2], color, halo_color, edges },
            opacity,
            clear_px: 0,
        }
    }

    /// For glyphs of about the size that these axes of one em have.
    pub(super) fn text_finish(&mut self, paint: &Paint, fade: f32, em: Axes) -> Finish {
        let px_per_unit = GlyphImage::PX_PER_UNIT / GlyphImage::PX_PER_EM * em.scale();
        let mut finish =
            self.finish(paint, fade, Some([GlyphImage::EDGE, px_per_unit, TEXT_SOFTNESS_PX]));
        // A halo must have faded where the field ends, or each letter's quad would show.
        let [edge, halo_edge, softness, halo_softness] = &mut finish.vertex.edges;
        *halo_softness = (*halo_softness).min(*edge);
        *halo_edge = (*halo_edge).max(*halo_softness);
        let mut faintest = edge.saturating_sub(*softness);
        if finish.vertex.halo_color[3] > 0 {
            faintest = faintest.min(*halo_edge - *halo_softness);
        }
        // The outermost texels are always left out, as they blend with neighbours in the atlas.
        let clear_px = f32::from(faintest) / 65535.0 * GlyphImage::PX_PER_UNIT - 0.1;
        Finish { clear_px: (clear_px as i32).max(1), ..finish }
    }

    #[inline]
    fn quad(&mut self, vertex: &LabelVertex, axes: &Axes, steps: Rect, [from, to]: [IVec2; 2]) {
        let (start, size) = (axes.at(steps.min), steps.max - steps.min);
        let (right, down) = (axes.steps[0] * size.x, axes.steps[1] * size.y);
        let corner = |place: Vec3A, x: i32, y: i32| LabelVertex {
            place: place.into(),
            texel: [x as i16, y as i16],
            ..*vertex
        };
        self.vertices.extend_from_slice(&[
            corner(start, from.x, from.y),
            corner(start + right, to.x, from.y),
            corner(start + down, from.x, to.y),
            corner(start + right + down, to.x, to.y),
        ]);
    }

    /// `em` holds axes of one em at the glyph's pen position.
    #[inline]
    pub(super) fn glyph(
        &mut self,
        glyph: &Glyph,
        em: Axes,
        mut finish: Finish,
        own_color: Option<Color>,
    ) {
        let Some([left, top]) = self.atlas.corner(&glyph.image) else { return };
        if let Some(color) = own_color {
            finish.vertex.color = packed(Vec4::from(color.premultiplied()) * finish.opacity);
        }
        let GlyphImage { size_px: [width, height], corner_px, .. } = *glyph.image;
        let from = IVec2::splat(finish.clear_px);
        let to = IVec2::new(width as i32, height as i32) - from;
        let step = |at: IVec2| (corner_px + at.as_vec2()) * (glyph.scale / GlyphImage::PX_PER_EM);
        let (steps, corner) =
            (Rect { min: step(from), max: step(to) }, IVec2::new(left.into(), top.into()));
        self.quad(&finish.vertex, &em, steps, [corner + from, corner + to]);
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
        let (columns, rows) = (icon.cuts(0), icon.cuts(1));
        let texel =
            |x, y| (Vec2::from_slice(&icon.image.sprite.rect_px) + Vec2::new(x, y)).as_ivec2();
        for (top, bottom) in rows.clone().zip(rows.skip(1)) {
            for (left, right) in columns.clone().zip(columns.clone().skip(1)) {
                let steps =
                    Rect { min: Vec2::new(left.1, top.1), max: Vec2::new(right.1, bottom.1) };
                self.quad(&vertex, &axes, steps, [texel(left.0, top.0), texel(right.0, bottom.0)]);
            }
        }
    }
}
