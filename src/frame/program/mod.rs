//! A scene, arranged for drawing: the sources to open, the meshes to make, and the pipelines and
//! textures to have ready.

mod fixtures;
mod passes;
mod repertoire;
mod shading;
mod slots;
mod steps;
mod styled;
mod technique;
mod textures;
mod user_shader;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use self::fixtures::Fixtures;
pub use self::repertoire::{Feed, Repertoire, Succession};
pub(super) use self::slots::Slot;
pub(super) use self::steps::{Role, Step};
pub use self::technique::{Attribute, Input, Mode, Technique};
use self::textures::Original;
use self::user_shader::UserShader;
use crate::pipeline::SourceId;
use crate::scene::{Label, Renderer, Scene, Shape};
use crate::stage::{MeshRecipe, MeshShape, MipChain, Recipe};
use crate::text::Fonts;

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

/// A valid scene, with its names resolved to indices and its shaders compiled.
#[derive(Debug, Default)]
pub struct Program {
    /// No other program has the same.
    pub id: u64,
    /// The scene, in one theme.
    pub scene: Scene,
    /// Every pipeline that a frame may use.
    pub techniques: Vec<Technique>,
    /// The materials' textures, premultiplied.
    pub textures: Vec<Arc<MipChain>>,
    /// What hillshade and slopes lay over the map, by the ground's normal.
    pub shading: Option<Arc<MipChain>>,
    /// The terrain's source.
    pub(super) elevation: Option<SourceId>,
    pub(super) passes: Vec<Pass>,
    pub(super) fixtures: Fixtures,
    /// The same for programs in which the indices of meshes, techniques and textures mean the same.
    pub(super) generation: u64,
    /// What each of `textures` was made from.
    originals: Vec<Original>,
    shaders: Vec<Arc<UserShader>>,
    /// The scene's fonts, if a renderer or a marker needs them.
    pub(super) fonts: Option<Arc<Fonts>>,
}

/// A number above 0 that has not been given before.
pub(super) fn fresh_number() -> u64 {
    static GIVEN: AtomicU64 = AtomicU64::new(1);
    GIVEN.fetch_add(1, Ordering::Relaxed)
}

fn index_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Program {
    /// Whether it has what markers are drawn with.
    pub fn draws_markers(&self) -> bool {
        self.fixtures.markers.is_some()
    }

    /// Whether a view may need an image for translucent solids.
    pub fn may_draw_apart(&self) -> bool {
        self.passes.iter().flat_map(|pass| &pass.steps).any(|step| step.role == Role::Apart)
    }

    /// Whether it draws anything from a source.
    pub(super) fn reads(&self, source: SourceId) -> bool {
        self.elevation == Some(source) || self.passes.iter().any(|pass| pass.source == Some(source))
    }

    fn numbered(self, previous: &Self) -> Self {
        let means_the_same = |(a, b): (&Pass, &Pass)| {
            let mesh =
                |pass: &Pass| pass.mesh.as_ref().map(|mesh| (Arc::as_ptr(&mesh.all), mesh.index));
            (a.source, mesh(a), a.family) == (b.source, mesh(b), b.family)
        };
        let is_same = self.techniques.starts_with(&previous.techniques)
            && self.originals == previous.originals
            && self.passes.len() == previous.passes.len()
            && self.passes.iter().zip(&previous.passes).all(means_the_same);
        let id = fresh_number();
        Self { id, generation: if is_same { previous.generation } else { id }, ..self }
    }
}
