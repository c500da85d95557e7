//! The textures of a program, made ready for blending.

use std::sync::Arc;

use super::{Program, index_of};
use crate::scene::{Blend, Renderer, Shape, Texture, premultiplied};
use crate::stage::MipChain;

/// What one of a program's textures is made from.
#[derive(Debug, PartialEq)]
pub(super) struct Original {
    pub(super) texture: Texture,
    pub(super) blend: Blend,
    /// An atlas has no mip levels, because they would mix its images.
    pub(super) is_atlas: bool,
}

impl Original {
    fn prepared(&self) -> MipChain {
        let pixels = self.texture.pixels();
        let texels = match self.blend {
            _ if self.texture.is_opaque() => pixels.to_vec(),
            Blend::Premultiplied => pixels.to_vec(),
            Blend::Opaque => pixels.iter().map(|&[r, g, b, _]| [r, g, b, 255]).collect(),
            _ => pixels.iter().copied().map(premultiplied).collect(),
        };
        MipChain::new(self.texture.size_px(), texels, if self.is_atlas { 1 } else { u32::MAX })
    }
}

impl Program {
    pub(super) fn texture(&mut self, renderer: &Renderer, previous: &Self) -> Option<usize> {
        let (material, is_atlas) = (&renderer.material, renderer.material.pattern.is_some());
        let texture = match &renderer.shape {
            _ if is_atlas => self.scene.sprites.tiled_atlas(),
            Shape::Stroke(stroke) => stroke.gradient.as_ref().or(material.texture.as_ref()),
            _ => material.texture.as_ref(),
        }?;
        let original = Original { texture: texture.clone(), blend: material.blend, is_atlas };
        Some(self.image(original, previous))
    }

    pub(super) fn image(&mut self, original: Original, previous: &Self) -> usize {
        let index = index_of(&mut self.originals, original);
        if index == self.textures.len() {
            let original = &self.originals[index];
            let made = previous.originals.iter().position(|known| known == original);
            self.textures.push(made.map_or_else(
                || Arc::new(original.prepared()),
                |made| previous.textures[made].clone(),
            ));
        }
        index
    }
}
