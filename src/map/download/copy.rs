//! Gives each thing that a scene names a place in the region's folder.

use std::path::Path;

use serde_json::Value as Json;

use super::Download;
use super::job::Job;
use super::region::Region;
use crate::map::Error;
use crate::scene::{
    Address, Document, Encoding, FONT_SUFFIXES, Fetch, Scene, Source, lossy_text, without_keys,
};
use crate::source::SourceError;

/// A source as the region's scene has it.
pub(super) struct Copied {
    /// Its file, unless it is GeoJSON within the scene itself.
    pub(super) url: Option<String>,
    pub(super) attribution: Option<String>,
    /// Set where a TileJSON document stated it, which the region has not.
    pub(super) encoding: Option<Encoding>,
}

/// What GeoJSON is made of. Other members, such as links to further pages, may hold an API key.
const GEOJSON_KEYS: [&str; 8] =
    ["type", "bbox", "features", "id", "properties", "geometry", "geometries", "coordinates"];

impl Download {
    pub(super) fn copy_source(
        &mut self,
        name: &str,
        scene: &Scene,
        region: &Region,
    ) -> Result<Copied, Error> {
        let source = &scene.sources[name];
        self.output.protect(source.url.as_ref().and_then(Address::path));
        if source.is_geojson() {
            let url =
                source.url.as_ref().map(|url| self.copy_geojson(name, source, url)).transpose()?;
            let attribution = source.attribution.as_deref().map(|it| without_keys(it, source, ""));
            return Ok(Copied { url, attribution, encoding: None });
        }
        // A style often has the same source twice, for its terrain and for its hillshade.
        let index =
            self.jobs.iter().position(|job| job.source == *source).unwrap_or(self.jobs.len());
        if index == self.jobs.len() {
            let readers = scene.renderers.iter().filter(|renderer| renderer.source == name);
            let layers =
                readers.flat_map(|renderer| &renderer.layers).map(String::as_str).collect();
            let file = self.output.name(name, self.archive.suffix());
            self.jobs.push(Job::new(source, file, layers, region, &self.network)?);
        }
        let job = &self.jobs[index];
        Ok(Copied {
            url: Some(format!("{}://{}", self.archive.extension(), job.file.as_str())),
            attribution: job.attribution().map(String::from),
            encoding: job.encoding(),
        })
    }

    fn copy_geojson(
        &mut self,
        name: &str,
        source: &Source,
        url: &Address,
    ) -> Result<String, Error> {
        let bytes = self.network.read_document(url, Document::GeoJson, Some(source))?;
        let parsed = serde_json::from_str(&lossy_text(&bytes).0);
        let mut json: serde_json::Map<_, _> =
            parsed.map_err(|error| SourceError::new(url, format!("not valid GeoJSON: {error}")))?;
        Document::GeoJson.checked(url, bytes)?;
        json.retain(|key, _| GEOJSON_KEYS.contains(&&**key));
        Ok(self.output.add(name, ".geojson", Json::from(json).to_string().into()))
    }

    /// A sprite sheet in both sizes, or in those that there are. Returns its new address.
    /// One that is missing gives a warning, unless that `is_known`.
    pub(super) fn copy_sprites(
        &mut self,
        sheet: &Address,
        is_known: bool,
        fetch: &dyn Fetch,
    ) -> Result<String, Error> {
        let (stem, mut absences) = (self.output.name("sprite", ""), Vec::new());
        for [index, picture] in [[".json", ".png"], ["@2x.json", "@2x.png"]] {
            let read = |(suffix, expected): (&'static str, Document)| {
                let address = sheet.with_suffix(suffix);
                self.output.protect(address.path());
                let bytes = expected.checked(&address, fetch.read(&address, expected)?);
                bytes.map(|bytes| (stem.with_suffix(suffix), bytes))
            };
            let halves = [(index, Document::SpriteIndex), (picture, Document::Picture)];
            match halves.into_iter().map(read).collect::<Result<Vec<_>, _>>() {
                Ok(files) => self.output.files.extend(files),
                Err(error) if error.is_absence() => absences.push(error),
                Err(error) => return Err(error.into()),
            }
        }
        if let ([error, _], false) = (&absences[..], is_known) {
            tracing::warn!("a sprite sheet is left out of the region: {error}");
        }
        Ok(stem.as_str().into())
    }

    /// A texture, a shader or a font. Returns its new path.
    pub(super) fn copy_file(
        &mut self,
        address: &Address,
        expected: Document,
        fetch: &dyn Fetch,
    ) -> Result<String, Error> {
        self.output.protect(address.path());
        let extension = address.extension();
        let suffix = [".png", ".jpg", ".jpeg", ".webp", ".wgsl", ".spv"]
            .into_iter()
            .chain(FONT_SUFFIXES)
            .find(|it| it[1..] == extension);
        let bytes = expected.checked(address, fetch.read(address, expected)?)?;
        let shown = address.to_string();
        let stem = Path::new(&shown).file_stem().unwrap_or_default();
        let known = self.output.files.iter().find(|(_, known)| *known == bytes);
        let known = known.map(|(name, _)| name.as_str().into());
        Ok(known.unwrap_or_else(|| {
            self.output.add(&stem.to_string_lossy(), suffix.unwrap_or(".data"), bytes)
        }))
    }
}
