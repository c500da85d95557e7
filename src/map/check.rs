//! Finds the problems of a scene file without drawing it.

use std::collections::{BTreeMap, BTreeSet};

use super::Inspection;
use crate::frame::{Repertoire, Succession};
use crate::scene::{Conventions, Scene, SceneError, SceneFile, Source, SourceKind};
use crate::source::{Network, SourceError, TileSource};

/// Reads a scene, compiles its shaders, opens its sources and looks for its layers in them.
/// Returns every problem that it finds, each at its line. This blocks.
pub fn check(file: &SceneFile, network: &Network) -> Vec<SceneError> {
    let scene = match file.scene() {
        Ok(scene) => scene,
        Err(error) => return vec![error],
    };
    let mut problems = missing_data(&scene, network);
    problems.extend(
        Repertoire::new(scene, &Repertoire::default(), Succession::Switch, (false, false)).err(),
    );
    problems.into_iter().map(|problem| file.locate(problem)).collect()
}

/// A problem that several themes share is given once, at the first.
fn missing_data(scene: &Scene, network: &Network) -> Vec<SceneError> {
    let (mut problems, mut said, mut layers) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    let themes = scene.themes.iter().map(|(name, look)| (format!("themes.{name}."), look));
    for (prefix, look) in [(String::new(), scene)].into_iter().chain(themes) {
        let mut report = |key: String, message: String, conventions| {
            let problem = SceneError::value(format!("{prefix}{key}"), &message);
            match (said.insert((key, message)), conventions) {
                (false, _) => {}
                (true, Conventions::Hairpin) => problems.push(problem),
                // A style is made for a whole schema, of which a region has only a part.
                (true, Conventions::MapLibre) => tracing::warn!("{problem}"),
            }
        };
        for (name, source) in &look.sources {
            let key = match (&source.url, &source.data) {
                (Some(_), _) => "url",
                (_, Some(_)) => "data",
                _ => "tiles",
            };
            layers.entry(name).or_insert_with(|| {
                layers_of(source, network).unwrap_or_else(|error| {
                    report(format!("source.{name}.{key}"), error.to_string(), Conventions::Hairpin);
                    None
                })
            });
        }
        for (key, renderer) in look.keyed_renderers() {
            let Some(Some(found)) = layers.get(&renderer.source) else { continue };
            if !renderer.layers.iter().any(|layer| found.contains(layer)) {
                let found = if found.is_empty() {
                    "none".into()
                } else {
                    Vec::from_iter(found.iter().cloned()).join(", ")
                };
                let (source, wanted) = (&renderer.source, renderer.layers.join("` or `"));
                let message = format!("source `{source}` has no layer `{wanted}`; it has {found}");
                report(format!("{key}.layer"), message, renderer.conventions);
            }
        }
    }
    problems
}

/// The layers that a source lists, and those in a sample of its tiles. `None` if it is of a kind
/// that has none.
fn layers_of(source: &Source, network: &Network) -> Result<Option<BTreeSet<String>>, SourceError> {
    let open = TileSource::open_blocking(source, network)?;
    if source.kind != SourceKind::Vector {
        return Ok(None);
    }
    let metadata = open.metadata()?;
    let listed = metadata["vector_layers"].as_array().into_iter().flatten();
    let listed = listed.filter_map(|layer| layer["id"].as_str().map(String::from));
    Ok(Some(Inspection::of_source(&open)?.layers.into_keys().chain(listed).collect()))
}
