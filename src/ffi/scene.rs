//! Scenes, and changes to them.

use std::ffi::c_void;
use std::sync::Arc;

use super::arguments::{Text, array, required};
use super::draft::Draft;
use super::network::{hairpin_network, or_default};
use super::source::{hairpin_source, read_source};
use super::status::{Failure, Result, call, create, destroy, hairpin_status, misuse};
use super::values::hairpin_color;
use crate::{FontFace, Renderer, Scene, SceneFile, Uniform};

/// A scene file and changes to it. An engine takes a copy, so changes show only after
/// `hairpin_engine_update_scene`. One thread may use it at a time.
pub struct hairpin_scene(Draft);

/// The scene with all its changes. This blocks if it has not been built.
pub(super) fn built(scene: Option<&mut hairpin_scene>) -> Result<Scene> {
    required(scene, "scene")?.0.scene()
}

fn with_draft(
    scene: Option<&mut hairpin_scene>,
    body: impl FnOnce(&mut Draft) -> Result,
) -> hairpin_status {
    call(|| body(&mut required(scene, "scene")?.0))
}

fn edit_renderer(
    draft: &mut Draft,
    name: &str,
    key: &str,
    change: impl Fn(&mut Renderer) + Send + 'static,
) {
    let (what, name) = (format!("renderer.{name}.{key}"), name.to_owned());
    let edit = move |scene: &mut Scene| {
        let message = || format!("the scene has no renderer or style layer `{name}`");
        let missing = || Failure(hairpin_status::HAIRPIN_ERROR_INPUT, message());
        scene.renderer_mut(&name).map(&change).ok_or_else(missing)
    };
    draft.edit(what, Box::new(edit));
}

/// The built-in demo: an alpine valley that needs no file and no network.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_demo(out: Option<&mut *mut hairpin_scene>) -> hairpin_status {
    create(out, || Ok(hairpin_scene(Draft::new(SceneFile::demo()))))
}

/// Reads a TOML scene or a MapLibre style from a path or a URL, or makes the palette's map of a
/// `.pmtiles` or `.mbtiles` archive. `network` may be null. This blocks.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_load(
    address: Text<'_>,
    network: Option<&hairpin_network>,
    out: Option<&mut *mut hairpin_scene>,
) -> hairpin_status {
    create(out, || {
        let file =
            SceneFile::read_with(address.required("address")?, Arc::new(or_default(network)));
        Ok(hairpin_scene(Draft::new(file?)))
    })
}

/// Takes the text of a TOML scene or a MapLibre style, as if it were the file at `address`, where
/// its relative paths start. `address` and `network` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_from_text(
    text: Text<'_>,
    address: Text<'_>,
    network: Option<&hairpin_network>,
    out: Option<&mut *mut hairpin_scene>,
) -> hairpin_status {
    create(out, || {
        let (text, address) = (text.required("text")?, address.optional("address")?);
        let fetch = Arc::new(or_default(network));
        Ok(hairpin_scene(Draft::new(SceneFile::new_with(text, address.unwrap_or("scene"), fetch))))
    })
}

/// Frees a scene. Engines keep their copies.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_destroy(scene: Option<Box<hairpin_scene>>) {
    destroy(scene);
}

/// Checks the scene. The first time, and after `hairpin_scene_set`, this blocks while it reads the
/// style, sprites, textures and shaders that the scene names. The calls that give a scene to an
/// engine do the same, so call this first, on another thread, to keep them from blocking.
///
/// If it fails, the keys that were set since it last succeeded are taken back, or the change that
/// names a renderer which the scene lacks.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_build(scene: Option<&mut hairpin_scene>) -> hairpin_status {
    call(|| Ok(built(scene)?.validate()?))
}

/// Sets a dotted key of the scene file, such as `terrain.altitude_scale` or
/// `renderer.water.material.color`. The value is TOML, or else it is taken as a string. Null brings
/// back the file's own. The scene must then be built again; after the calls below it need not be.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_set(
    scene: Option<&mut hairpin_scene>,
    key: Text<'_>,
    value: Text<'_>,
) -> hairpin_status {
    with_draft(scene, |draft| draft.set(key.required("key")?, value.optional("value")?))
}

/// Adds a source, or replaces the one of that name, as for new GeoJSON data. The file's renderers
/// may name it although the file does not have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_scene_set_source(
    scene: Option<&mut hairpin_scene>,
    name: Text<'_>,
    source: *const hairpin_source<'_>,
) -> hairpin_status {
    with_draft(scene, |draft| {
        // SAFETY: the caller's promise.
        draft.sources.insert(name.required("name")?.into(), unsafe { read_source(source) }?);
        Ok(())
    })
}

/// Shows or hides a renderer or a style's layer.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_set_visible(
    scene: Option<&mut hairpin_scene>,
    renderer: Text<'_>,
    is_visible: bool,
) -> hairpin_status {
    with_draft(scene, |draft| {
        let name = renderer.required("renderer")?;
        edit_renderer(draft, name, "visible", move |it| it.visible = is_visible);
        Ok(())
    })
}

/// Sets the colour of a renderer or of a style's layer.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_set_color(
    scene: Option<&mut hairpin_scene>,
    renderer: Text<'_>,
    color: hairpin_color,
) -> hairpin_status {
    with_draft(scene, |draft| {
        let (name, color) = (renderer.required("renderer")?, color.checked("color")?);
        edit_renderer(draft, name, "color", move |it| it.material.color = color.into());
        Ok(())
    })
}

/// Sets a value of 1 to 4 numbers for the scene's own shaders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_scene_set_uniform(
    scene: Option<&mut hairpin_scene>,
    name: Text<'_>,
    values: *const f32,
    count: usize,
) -> hairpin_status {
    with_draft(scene, |draft| {
        // SAFETY: the caller's promise.
        let (name, values) = (name.required("name")?, unsafe { array(values, count, "values") }?);
        if !(1..=4).contains(&count) || !values.iter().all(|value| value.is_finite()) {
            return Err(misuse("`values` must be 1 to 4 finite numbers"));
        }
        let (key, uniform) = (name.to_owned(), Uniform(values.into()));
        let edit = move |scene: &mut Scene| {
            scene.uniforms.insert(key.clone(), uniform.clone());
            Ok(())
        };
        draft.edit(format!("uniforms.{name}"), Box::new(edit));
        Ok(())
    })
}

/// Has labels show names in a language such as `de` or `zh-Hant`, or with null the local ones.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_scene_set_language(
    scene: Option<&mut hairpin_scene>,
    language: Text<'_>,
) -> hairpin_status {
    with_draft(scene, |draft| {
        let language = language.optional("language")?.map(String::from);
        let edit = move |scene: &mut Scene| {
            scene.language.clone_from(&language);
            Ok(())
        };
        draft.edit("language".into(), Box::new(edit));
        Ok(())
    })
}

/// Adds a TrueType or OpenType font from memory, under a name such as `Brand Bold`. For files and
/// folders, set the key `fonts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_scene_add_font(
    scene: Option<&mut hairpin_scene>,
    name: Text<'_>,
    data: *const c_void,
    size: usize,
) -> hairpin_status {
    with_draft(scene, |draft| {
        // SAFETY: the caller's promise.
        let bytes = unsafe { array(data.cast::<u8>(), size, "data") }?;
        draft.fonts.push(FontFace::new(name.required("name")?, bytes.to_vec()).into());
        Ok(())
    })
}
