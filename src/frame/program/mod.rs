//! A scene, arranged for drawing: the sources to open, the meshes to make, and the pipelines and
//! textures to have ready.

mod shading;
mod slots;
mod steps;
mod styled;
mod technique;
mod user_shader;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

pub(super) use self::slots::Slot;
pub(super) use self::steps::{Role, Step};
pub use self::technique::{Attribute, Input, Mode, Technique};
use self::user_shader::UserShader;
use crate::pipeline::{SourceId, Work};
use crate::scene::{
    Altitude, Blend, Label, Renderer, Scene, SceneError, Shape, Source, Terrain, Texture,
    premultiplied,
};
use crate::shaders;
use crate::stage::{Lettering, MeshRecipe, MeshShape, Recipe};
use crate::text::Fonts;

/// A source, and what to make of it.
#[derive(Clone, Debug)]
pub struct Feed {
    pub(super) id: SourceId,
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) work: Work,
}

/// One of the meshes of a recipe.
#[derive(Debug)]
pub(super) struct MeshRef {
    pub(super) all: Arc<Recipe>,
    pub(super) index: usize,
}

impl MeshRef {
    fn recipe(&self) -> &MeshRecipe {
        &self.all.meshes[self.index]
    }
}

/// What one renderer draws. A stroke renderer of GeoJSON has a second for its 3D lines.
#[derive(Debug)]
pub(super) struct Pass {
    pub(super) renderer: Renderer,
    /// `None` for a background.
    pub(super) source: Option<SourceId>,
    /// `None` for a background and for images.
    pub(super) mesh: Option<MeshRef>,
    pub(super) is_styled: bool,
    pub(super) texture: Option<usize>,
    /// What its user's shader reads.
    pub(super) uniforms: Vec<u8>,
    /// Whether its 3D lines are measured from the sea, in a scene where that is not the ground.
    pub(super) from_sea: bool,
    pub(super) steps: Vec<Step>,
    /// The paint of a label renderer, which has no steps.
    pub(super) inks: Vec<Slot>,
    /// The same for all label renderers of one name, which is that of one layer of a style.
    pub(super) family: u64,
}

impl Pass {
    pub(super) fn shape(&self) -> Option<&MeshShape> {
        self.mesh.as_ref().map(|mesh| &mesh.recipe().shape)
    }

    pub(super) fn label(&self) -> Option<&Label> {
        if let Shape::Label(label) = &self.renderer.shape { Some(label) } else { None }
    }

    pub(super) fn is_solid(&self) -> bool {
        self.shape().is_some_and(MeshShape::is_solid)
    }
}

/// The techniques that belong to no renderer, as indices. Those of grids come in four: without fog
/// and with, each for settled grids and for the others.
#[derive(Debug, Default)]
pub(super) struct Fixtures {
    pub(super) backdrop: usize,
    pub(super) mask: usize,
    pub(super) terrain: [[usize; 2]; 2],
    /// For settled grids and the others, if circles need the depth of the terrain alone.
    pub(super) terrain_depth: [usize; 2],
    pub(super) overlay: [[usize; 2]; 2],
    /// For words and for sprites: the halo and the fill.
    pub(super) labels: [[usize; 2]; 2],
    /// `None` if the scene has no labels and there were no markers.
    pub(super) markers: Option<usize>,
    /// The texture of sprites.
    pub(super) icons: Option<usize>,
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
    /// The scene's fonts, once a renderer or a marker needs them.
    pub(super) fonts: Option<Arc<Fonts>>,
}

/// The same name for the same kind of work is the same source in every scene, so its tiles outlive
/// a change.
fn source_id(name: &str, work: &Work) -> SourceId {
    SourceId(
        foldhash::quality::FixedState::default().hash_one((name, std::mem::discriminant(work))),
    )
}

fn index_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Program {
    /// Checks and arranges a scene. Whatever `previous` has worked out already is taken from there.
    pub fn new(scene: Scene, previous: &Self, has_markers: bool) -> Result<Self, SceneError> {
        scene.validate()?;
        let mut program = Self { scene, ..Self::default() };
        program.add_passes(previous)?;
        program.add_labels(previous, has_markers);
        program.add_terrain(previous);
        program.fixtures.backdrop = program.technique(Technique::quad(
            shaders::SKY_VERTEX,
            Some(shaders::SKY_FRAGMENT),
            Mode::Backdrop,
        ));
        program.fixtures.mask =
            program.technique(Technique::quad(shaders::MASK_VERTEX, None, Mode::Mask));

        let means_the_same = |(a, b): (&Pass, &Pass)| {
            let mesh =
                |pass: &Pass| pass.mesh.as_ref().map(|mesh| (Arc::as_ptr(&mesh.all), mesh.index));
            (a.source, mesh(a), a.family) == (b.source, mesh(b), b.family)
        };
        let is_same = (&program.techniques, &program.originals)
            == (&previous.techniques, &previous.originals)
            && program.passes.len() == previous.passes.len()
            && program.passes.iter().zip(&previous.passes).all(means_the_same);
        program.generation = previous.generation + u64::from(!is_same);
        Ok(program)
    }

    /// Whether it has what markers are drawn with.
    pub fn draws_markers(&self) -> bool {
        self.fixtures.markers.is_some()
    }

    fn technique(&mut self, technique: Technique) -> usize {
        index_of(&mut self.techniques, technique)
    }

    /// The scene's renderers with their dotted keys, and the contours below the first stroke or label.
    fn renderers(&self) -> Vec<(String, Renderer)> {
        let keyed = self.scene.keyed_renderers().skip(self.scene.plain_backgrounds().len());
        let mut renderers: Vec<_> = keyed.map(|(key, renderer)| (key, renderer.clone())).collect();
        let at = renderers
            .iter()
            .take_while(|(_, it)| !matches!(it.shape, Shape::Stroke(_) | Shape::Label(_)))
            .count();
        let contours = self.scene.terrain.iter().flat_map(Terrain::contour_renderers);
        renderers.splice(at..at, contours.map(|renderer| ("terrain".into(), renderer)));
        renderers
    }

    fn add_passes(&mut self, previous: &Self) -> Result<(), SceneError> {
        let (mut recipes, mut drafts) = (BTreeMap::<String, Recipe>::new(), Vec::new());
        for (key, mut renderer) in self.renderers() {
            let geojson = self.scene.sources.get(&renderer.source).filter(|it| it.is_geojson());
            if geojson.is_some() {
                renderer.layers = vec![String::new()];
            }
            let may_rise = geojson.is_some_and(|source| source.altitude != Altitude::Ignore)
                && matches!(renderer.shape, Shape::Stroke(_))
                && !renderer.is_styled();
            let slots = [Role::Color, Role::Edge]
                .map(|role| slots::of(&renderer, role, &self.scene.sprites));
            let columns = slots.iter().flatten().map(|slot| &slot.column);
            let columns: Vec<_> = columns.filter(|column| column.is_by_feature()).collect();
            let recipe = recipes.entry(renderer.source.clone()).or_default();
            if matches!(renderer.shape, Shape::Label(_)) && recipe.lettering.is_none() {
                let (fonts, scene) = (self.fonts(previous), &self.scene);
                recipe.lettering =
                    Some(Lettering::new(fonts, scene.sprites.clone(), scene.language.as_deref()));
            }
            for is_raised in [false, true].into_iter().filter(|&is_raised| may_rise || !is_raised) {
                drafts.push((
                    key.clone(),
                    renderer.clone(),
                    recipe.add(&renderer, is_raised, &columns),
                ));
            }
        }
        let share = |(name, recipe): (String, Recipe)| {
            let before = previous.feeds.iter().filter(|feed| feed.name == name);
            let same =
                before.filter_map(|feed| feed.work.recipe()).find(|before| ***before == recipe);
            let recipe = same.cloned().unwrap_or_else(|| recipe.into());
            (name, recipe)
        };
        let recipes: BTreeMap<_, Arc<Recipe>> = recipes.into_iter().map(share).collect();
        for (key, renderer, mesh) in drafts {
            let recipe = &recipes[&renderer.source];
            let source = self
                .scene
                .sources
                .get(&renderer.source)
                .filter(|_| renderer.shape != Shape::Background);
            let work = source.map(|source| match (source.encoding, mesh) {
                (None, Some(_)) => Work::Meshes(recipe.clone()),
                (Some(encoding), Some(_)) => Work::Contours(encoding, recipe.clone()),
                (None, None) => Work::Raster,
                (Some(encoding), None) => Work::Slopes(encoding),
            });
            let mut pass = Pass {
                from_sea: self.scene.terrain.is_some()
                    && source.is_some_and(|it| it.altitude == Altitude::Sea),
                source: work.map(|work| self.feed(&renderer.source, work)),
                mesh: mesh.map(|index| MeshRef { all: recipe.clone(), index }),
                texture: self.texture(&renderer, previous),
                is_styled: renderer.is_styled(),
                inks: Vec::new(),
                family: foldhash::quality::FixedState::default()
                    .hash_one(renderer.name.as_ref().unwrap_or(&key)),
                renderer,
                uniforms: Vec::new(),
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

    fn feed(&mut self, name: &str, work: Work) -> SourceId {
        let id = source_id(name, &work);
        if self.feeds.iter().all(|feed| feed.id != id) {
            self.feeds.push(Feed {
                id,
                name: name.into(),
                source: self.scene.sources[name].clone(),
                work,
            });
        }
        id
    }

    fn texture(&mut self, renderer: &Renderer, previous: &Self) -> Option<usize> {
        let (material, blend) = (&renderer.material, renderer.material.blend);
        let texture = match &renderer.shape {
            _ if material.pattern.is_some() => self.scene.sprites.tiled_atlas(),
            Shape::Stroke(stroke) => stroke.gradient.as_ref().or(material.texture.as_ref()),
            _ => material.texture.as_ref(),
        }?;
        Some(self.image(texture.clone(), blend, previous))
    }

    fn image(&mut self, texture: Texture, blend: Blend, previous: &Self) -> usize {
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

    /// The fonts of the scene before, if they are the same, so that no face is loaded again.
    fn fonts(&mut self, previous: &Self) -> Arc<Fonts> {
        let kept = previous.fonts.clone().filter(|_| previous.scene.fonts == self.scene.fonts);
        self.fonts
            .get_or_insert_with(|| kept.unwrap_or_else(|| Fonts::new(&self.scene.fonts)))
            .clone()
    }

    fn add_labels(&mut self, previous: &Self, has_markers: bool) {
        for pass in self.passes.iter_mut().filter(|pass| pass.label().is_some()) {
            pass.inks = slots::of(&pass.renderer, Role::Color, &self.scene.sprites);
            for slot in &mut pass.inks {
                slot.cell = pass.mesh.as_ref().and_then(|mesh| mesh.recipe().cell_of(&slot.column));
            }
        }
        if self.fonts.is_some() {
            self.fixtures.labels = [shaders::LABEL_GLYPH, shaders::LABEL_ICON].map(|fragment| {
                Technique::labels(&fragment).map(|technique| self.technique(technique))
            });
        }
        // A map with labels is ready for markers, so that the first one shows at once.
        if has_markers || self.fonts.is_some() {
            self.fonts(previous);
            self.fixtures.markers = Some(self.technique(Technique::markers()));
            let sprites = self.scene.sprites.atlas().cloned();
            self.fixtures.icons =
                sprites.map(|atlas| self.image(atlas, Blend::Automatic, previous));
        }
    }

    fn user_shader(
        &mut self,
        pass: &Pass,
        previous: &Self,
    ) -> Result<Option<Arc<UserShader>>, SceneError> {
        let (Some(source), Some(shape)) = (&pass.renderer.material.shader, pass.shape()) else {
            return Ok(None);
        };
        let layout = shape.layout();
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
        let encoding = self.scene.sources[&terrain.source].encoding;
        self.elevation =
            encoding.map(|encoding| self.feed(&terrain.source, Work::Terrain(encoding)));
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
        if self.passes.iter().any(|pass| pass.shape() == Some(&MeshShape::Circle)) {
            self.fixtures.terrain_depth = add(&shaders::TERRAIN_PLAIN, Mode::SolidDepth);
        }
        if self.shading.is_some() {
            self.fixtures.overlay = [add(&overlay, Mode::Overlay); 2];
        }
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
