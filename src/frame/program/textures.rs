//! The textures of a program, made ready for blending.

use super::{Program, index_of};
use crate::scene::{Blend, Renderer, Shape, Texture, premultiplied};

impl Program {
    pub(super) fn texture(&mut self, renderer: &Renderer, previous: &Self) -> Option<usize> {
        let (material, blend) = (&renderer.material, renderer.material.blend);
        let texture = match &renderer.shape {
            _ if material.pattern.is_some() => self.scene.sprites.tiled_atlas(),
            Shape::Stroke(stroke) => stroke.gradient.as_ref().or(material.texture.as_ref()),
            _ => material.texture.as_ref(),
        }?;
        Some(self.image(texture.clone(), blend, previous))
    }

    pub(super) fn image(&mut self, texture: Texture, blend: Blend, previous: &Self) -> usize {
        let index = index_of(&mut self.originals, (texture.clone(), blend));
        if index == self.textures.len() {
            let made = previous.originals.iter().position(|known| *known == self.originals[index]);
            self.textures.push(made.map_or_else(
                || for_blending(&texture, blend),
                |made| previous.textures[made].clone(),
            ));
        }
        index
    }
}

fn for_blending(texture: &Texture, blend: Blend) -> Texture {
    if texture.is_opaque() || blend == Blend::Premultiplied {
        return texture.clone();
    }
    Texture::from_fn(texture.size_px(), |x, y| {
        let [r, g, b, alpha] = texture.at(x, y);
        premultiplied([r, g, b, if blend == Blend::Opaque { 255 } else { alpha }])
    })
}
