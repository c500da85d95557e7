//! A scene, arranged for drawing: the sources to open, the meshes to make, and the pipelines and
//! textures to have ready.

mod shading;
mod steps;
mod technique;
mod user_shader;

use std::hash::BuildHasher;
use std::sync::Arc;

pub(super) use self::steps::{Role, Step};
pub use self::technique::{Attribute, Input, Mode, Technique};
use self::user_shader::UserShader;
use crate::pipeline::{SourceId, Work};
use crate::scene::{Altitude, Blend, Renderer, Scene, SceneError, Shape, Source, Terrain, Texture};
use crate::shaders;
use crate::stage::{MeshShape, Recipe};

/// A source, and what to make of it.
#[derive(Clone, Debug)]
pub struct Feed {
    pub(super) id: SourceId,
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) work: Work,
}

/// One mesh of one renderer. A stroke renderer of GeoJSON has a second for its 3D lines.
#[derive(Debug)]
pub(super) struct Pass {
    pub(super) renderer: Renderer,
    pub(super) source: SourceId,
    pub(super) recipe: Arc<Recipe>,
    pub(super) mesh: usize,
    pub(super) texture: Option<usize>,
    /// What its user's shader reads.
    pub(super) uniforms: Vec<u8>,
    /// Whether its 3D lines are measured from the sea, in a scene where that is not the ground.
    pub(super) from_sea: bool,
    pub(super) steps: Vec<Step>,
}

impl Pass {
    pub(super) fn shape(&self) -> &MeshShape {
        &self.recipe.meshes[self.mesh].shape
    }
}

/// The techniques that belong to no renderer, as indices. Those of grids come in four: without fog
/// and with, each for settled grids and for the others.
#[derive(Debug, Default)]
pub(super) struct Fixtures {
    pub(super) backdrop: usize,
    pub(super) mask: usize,
    pub(super) terrain: [[usize; 2]; 2],
    pub(super) overlay: [[usize; 2]; 2],
}

/// A valid scene, with its names resolved to indices and its shaders compiled.
#[derive(Debug, Default)]
pub struct Program {
    /// The scene.
    pub scene: Scene,
    /// Every pipeline that a frame may use.
    pub techniques: Vec<Technique>,
    /// The materials' textures, premultiplied.
    pub textures: Vec<Texture>,
    /// What hillshade and slopes lay over the map, by the ground's normal.
    pub shading: Option<Texture>,
    pub(super) feeds: Vec<Feed>,
    /// The terrain's source.
    pub(super) elevation: Option<SourceId>,
    pub(super) passes: Vec<Pass>,
    pub(super) fixtures: Fixtures,
    /// Counts the changes to what the indices of meshes, techniques and textures mean.
    pub(super) generation: u64,
    /// What each of `textures` was made from.
    originals: Vec<(Texture, Blend)>,
    shaders: Vec<Arc<UserShader>>,
}

/// The same name in the same role is the same source in every scene, so its tiles outlive a change.
fn source_id(name: &str, is_terrain: bool) -> SourceId {
    SourceId(foldhash::quality::FixedState::default().hash_one((name, is_terrain)))
}

fn index_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Program {
    /// Checks and arranges a scene. Whatever `previous` has worked out already is taken from there.
    pub fn new(scene: Scene, previous: &Self) -> Result<Self, SceneError> {
        scene.validate()?;
        let mut program = Self { scene, ..Self::default() };
        program.add_passes(previous)?;
        program.add_terrain(previous);
        program.fixtures.backdrop = program.technique(Technique::quad(
            shaders::SKY_VERTEX,
            Some(shaders::SKY_FRAGMENT),
            Mode::Backdrop,
        ));
        program.fixtures.mask =
            program.technique(Technique::quad(shaders::MASK_VERTEX, None, Mode::Mask));

        let means_the_same = |(a, b): (&Pass, &Pass)| {
            Arc::ptr_eq(&a.recipe, &b.recipe) && (a.source, a.mesh) == (b.source, b.mesh)
        };
        let is_same = (&program.techniques, &program.originals)
            == (&previous.techniques, &previous.originals)
            && program.passes.iter().zip(&previous.passes).all(means_the_same);
        program.generation = previous.generation + u64::from(!is_same);
        Ok(program)
    }

    fn technique(&mut self, technique: Technique) -> usize {
        index_of(&mut self.techniques, technique)
    }

    /// The scene's renderers with their dotted keys, and the contours below the first stroke.
    fn renderers(&self) -> Vec<(String, Renderer)> {
        let keyed =
            |(index, renderer): (usize, &Renderer)| (format!("renderer.{index}"), renderer.clone());
        let mut renderers: Vec<_> = self.scene.renderers.iter().enumerate().map(keyed).collect();
        let at = renderers
            .iter()
            .take_while(|(_, renderer)| !matches!(renderer.shape, Shape::Stroke(_)))
            .count();
        let contours = self.scene.terrain.iter().flat_map(Terrain::contour_renderers);
        renderers.splice(at..at, contours.map(|renderer| ("terrain".into(), renderer)));
        renderers
    }

    fn add_passes(&mut self, previous: &Self) -> Result<(), SceneError> {
        let (mut names, mut recipes, mut meshes) = (Vec::new(), Vec::<Recipe>::new(), Vec::new());
        for (key, mut renderer) in self.renderers() {
            let (source, feed) = (
                &self.scene.sources[&renderer.source],
                index_of(&mut names, renderer.source.clone()),
            );
            recipes.resize_with(names.len(), Recipe::default);
            if source.is_geojson() {
                renderer.layers = vec![String::new()];
            }
            let may_rise = source.is_geojson()
                && source.altitude != Altitude::Ignore
                && renderer.stroke_mut().is_some();
            for is_raised in [false, true].into_iter().filter(|&is_raised| may_rise || !is_raised) {
                meshes.push((
                    key.clone(),
                    renderer.clone(),
                    feed,
                    recipes[feed].add(&renderer, is_raised),
                ));
            }
        }
        let mut shared = Vec::new();
        for (name, recipe) in names.into_iter().zip(recipes) {
            let (id, source) = (source_id(&name, false), self.scene.sources[&name].clone());
            let before = previous
                .feeds
                .iter()
                .find(|feed| feed.id == id)
                .and_then(|feed| feed.work.recipe());
            let recipe = before
                .filter(|before| ***before == recipe)
                .cloned()
                .unwrap_or_else(|| recipe.into());
            let work = source.encoding.map_or(Work::Meshes(recipe.clone()), |encoding| {
                Work::Contours(encoding, recipe.clone())
            });
            self.feeds.push(Feed { id, name, source, work });
            shared.push(recipe);
        }
        for (key, renderer, feed, mesh) in meshes {
            let from_sea =
                self.scene.terrain.is_some() && self.feeds[feed].source.altitude == Altitude::Sea;
            let (source, recipe, texture) =
                (self.feeds[feed].id, shared[feed].clone(), self.texture(&renderer, previous));
            let mut pass = Pass {
                renderer,
                source,
                recipe,
                mesh,
                texture,
                uniforms: Vec::new(),
                from_sea,
                steps: Vec::new(),
            };
            let shader = self.user_shader(&pass, previous)?;
            if let Some(shader) = &shader {
                let unset = |message| SceneError::value(format!("{key}.material.shader"), message);
                pass.uniforms = shader
                    .uniforms(&pass.renderer.material.uniforms, &self.scene.uniforms)
                    .map_err(unset)?;
            }
            pass.steps = steps::of(&pass, &self.scene, shader.as_deref(), &mut self.techniques);
            self.passes.push(pass);
        }
        Ok(())
    }

    fn texture(&mut self, renderer: &Renderer, previous: &Self) -> Option<usize> {
        let (texture, blend) = (renderer.material.texture.as_ref()?, renderer.material.blend);
        let index = index_of(&mut self.originals, (texture.clone(), blend));
        if index == self.textures.len() {
            let made = previous.originals.iter().position(|known| *known == self.originals[index]);
            self.textures.push(made.map_or_else(
                || premultiplied(texture, blend),
                |made| previous.textures[made].clone(),
            ));
        }
        Some(index)
    }

    fn user_shader(
        &mut self,
        pass: &Pass,
        previous: &Self,
    ) -> Result<Option<Arc<UserShader>>, SceneError> {
        let Some(source) = &pass.renderer.material.shader else { return Ok(None) };
        let layout = pass.shape().layout();
        let mut known = self.shaders.iter().chain(&previous.shaders);
        let shader = match known.find(|known| known.is_made_of(source, layout)) {
            Some(shader) => shader.clone(),
            None => UserShader::compile(source, layout)?.into(),
        };
        self.shaders.push(shader.clone());
        Ok(Some(shader))
    }

    fn add_terrain(&mut self, previous: &Self) {
        let Some(terrain) = self.scene.terrain.clone() else { return };
        let is_same = |before: &&Terrain| shading::inputs(before) == shading::inputs(&terrain);
        self.shading = match previous.scene.terrain.as_ref().filter(is_same) {
            Some(_) => previous.shading.clone(),
            None => shading::table(&terrain),
        };
        let source = self.scene.sources[&terrain.source].clone();
        if let Some(encoding) = source.encoding {
            let id = source_id(&terrain.source, true);
            self.feeds.push(Feed {
                id,
                name: terrain.source,
                source,
                work: Work::Terrain(encoding),
            });
            self.elevation = Some(id);
        }
        let overlay =
            if terrain.slopes { shaders::TERRAIN_SLOPED_OVERLAY } else { shaders::TERRAIN_OVERLAY };
        let fragments = match self.shading {
            Some(_) if terrain.slopes => [shaders::TERRAIN_SLOPED; 2],
            Some(_) => [shaders::TERRAIN_PLAIN_SHADED, shaders::TERRAIN_FOGGY_SHADED],
            None => [shaders::TERRAIN_PLAIN, shaders::TERRAIN_FOGGY],
        };
        let tiers = [0, usize::from(self.scene.has_fog())];
        let mut add = |fragment: &_, mode| {
            Technique::grids(fragment, mode).map(|grids| index_of(&mut self.techniques, grids))
        };
        self.fixtures.terrain = tiers.map(|tier| add(&fragments[tier], Mode::Solid));
        if self.shading.is_some() {
            self.fixtures.overlay = [add(&overlay, Mode::Overlay); 2];
        }
    }
}

fn premultiplied(texture: &Texture, blend: Blend) -> Texture {
    if texture.is_opaque() || blend == Blend::Premultiplied {
        return texture.clone();
    }
    Texture::from_fn(texture.size_px(), |x, y| {
        let [r, g, b, alpha] = texture.at(x, y);
        let alpha = if blend == Blend::Opaque { 255 } else { alpha };
        let [r, g, b] =
            [r, g, b].map(|channel| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8);
        [r, g, b, alpha]
    })
}
