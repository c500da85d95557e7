//! Turns a scene's renderers into passes, and into the meshes that those need of each source.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use super::repertoire::Roster;
use super::user_shader::UserShader;
use super::{MeshRef, Pass, Program, Role, slots, steps};
use crate::pipeline::Work;
use crate::scene::{Altitude, Renderer, Scene, SceneError, Shape};
use crate::stage::{Lettering, Recipe};
use crate::text::Fonts;

/// By the name of their source.
pub(super) type Recipes = BTreeMap<String, Arc<Recipe>>;

/// A renderer with its dotted key, and its mesh's place in a recipe that is still growing.
pub(super) type Draft = (String, Renderer, Option<usize>);

/// The scene's renderers with their dotted keys, and the contours below the first stroke or label.
pub(super) fn renderers(scene: &Scene) -> Vec<(String, Renderer)> {
    let keyed = scene.keyed_renderers().skip(scene.plain_backgrounds().len());
    let mut renderers: Vec<_> = keyed.map(|(key, renderer)| (key, renderer.clone())).collect();
    let at = renderers
        .iter()
        .take_while(|(_, it)| !matches!(it.shape, Shape::Stroke(_) | Shape::Label(_)))
        .count();
    let contours = scene.terrain.iter().flat_map(|it| it.contour_renderers(scene.time_of_day));
    renderers.splice(at..at, contours.map(|renderer| ("terrain".into(), renderer)));
    renderers.extend(scene.border_renderers().map(|it| ("tile_borders".into(), it)));
    renderers
}

/// Adds what a scene's renderers need to the recipes.
pub(super) fn draft(
    scene: &Scene,
    fonts: Option<&Arc<Fonts>>,
    recipes: &mut BTreeMap<String, Recipe>,
) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (key, mut renderer) in renderers(scene) {
        let geojson = scene.sources.get(&renderer.source).filter(|it| it.is_geojson());
        if geojson.is_some() {
            renderer.layers = vec![String::new()];
        }
        let may_rise = geojson.is_some_and(|source| source.altitude != Altitude::Ignore)
            && matches!(renderer.shape, Shape::Stroke(_))
            && !renderer.is_styled();
        let slots =
            [Role::Color, Role::Edge].map(|role| slots::of(&renderer, role, &scene.sprites));
        let columns = slots.iter().flatten().map(|slot| &slot.column);
        let columns: Vec<_> = columns.filter(|column| column.is_by_feature()).collect();
        let recipe = recipes.entry(renderer.source.clone()).or_default();
        if matches!(renderer.shape, Shape::Label(_)) && recipe.lettering.is_none() {
            let (sprites, language) = (scene.sprites.clone(), scene.language.as_deref());
            recipe.lettering = fonts.map(|fonts| Lettering::new(fonts.clone(), sprites, language));
        }
        for is_raised in [false, true].into_iter().filter(|&is_raised| may_rise || !is_raised) {
            drafts.push((
                key.clone(),
                renderer.clone(),
                recipe.add(&renderer, is_raised, &columns),
            ));
        }
    }
    drafts
}

impl Program {
    pub(super) fn add_passes(
        &mut self,
        drafts: Vec<Draft>,
        recipes: &Recipes,
        roster: &mut Roster<'_>,
        previous: &Self,
    ) -> Result<(), SceneError> {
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
                source: work
                    .map(|work| roster.id(&self.scene, &renderer.source, work, renderer.visible)),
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
}
