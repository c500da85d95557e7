//! Works out what kind of place a source names, and opens it.

use std::sync::Arc;

use serde_json::Value as Json;

use super::demo::Demo;
use super::folder::Folder;
use super::mbtiles::MbTiles;
use super::net::{Link, Role};
use super::pmtiles::PmTiles;
use super::provided::Provided;
use super::template::Templates;
use super::{
    ArchiveFile, Container, Content, FeatureSet, Network, SourceError, SourceInfo, Store,
    TileSource, blocking, documents, tilejson, with_patience,
};
use crate::scene::{Address, Archive, Document, Source, SourceKind};

type Opened = Result<(Store, SourceInfo), SourceError>;

impl TileSource {
    /// One attempt to open a source of a scene.
    pub async fn open(source: &Source, network: &Network) -> Result<Self, SourceError> {
        let open = async {
            let mut opened = Self::open_any(source, network).await?;
            opened.info.narrow(source).map_err(|cause| SourceError::new(source.place(), cause))?;
            opened.info.attribution = opened.attribution(source).await?;
            Ok::<_, SourceError>(opened)
        };
        // Whatever a server has sent, it may send something better later.
        open.await.map_err(|error| if source.is_remote() { error.refused() } else { error })
    }

    /// Opens a source without a runtime, for callers that may block.
    pub fn open_blocking(source: &Source, network: &Network) -> Result<Self, SourceError> {
        let (source, own, patience) =
            (source.clone(), network.clone(), network.settings().patience);
        network.wait_for(async move { with_patience(patience, || Self::open(&source, &own)).await })
    }

    /// Opens an archive or a template, whatever kind of tiles it holds. This blocks.
    pub fn open_url(url: &str) -> Result<Self, SourceError> {
        let (source, network) = (Source::vector(url), Network::default());
        let patience = network.settings().patience;
        network.clone().wait_for(async move {
            with_patience(patience, || Self::open_any(&source, &network)).await
        })
    }

    async fn open_any(source: &Source, network: &Network) -> Result<Self, SourceError> {
        let (link, mut tilejson) = (Link::new(network, Some(source))?, None);
        let is_elevation = source.kind == SourceKind::Elevation;
        let role = if is_elevation { Role::Elevation } else { Role::Tile };
        let file = ArchiveFile::of(source).await;
        let (store, info) = match (&source.provider, &source.url, Templates::of(source)) {
            (Some(provider), ..) => {
                let store = Provided::new(provider.clone(), network.clone(), is_elevation);
                (Store::Provided(store.into()), stated_levels(source))
            }
            _ if source.is_geojson() => open_geojson(source.clone(), &link).await?,
            (_, _, Some(templates)) => open_templates(templates, source, link, role).await?,
            (_, Some(url), _) => {
                match (url.archive(), url.path(), url.exposed().strip_prefix("demo://")) {
                    (Some(Archive::PmTiles), ..) => {
                        let (archive, info) = PmTiles::open(url, link, role).await?;
                        (Store::PmTiles(archive.into()), info)
                    }
                    (Some(Archive::MbTiles), Some(path), _) => {
                        let path = path.to_owned();
                        blocking(move || MbTiles::open(&path).map(local)).await?
                    }
                    (Some(Archive::MbTiles), None, _) => {
                        return Err(SourceError::new(
                            url,
                            "MBTiles can only be read from a local file",
                        ));
                    }
                    (.., Some(name)) => Demo::open(name).map(local)?,
                    _ if url.is_remote() || url.extension() == "json" => {
                        let (opened, json) = open_tilejson(source, url, link, role).await?;
                        tilejson = Some(json.into());
                        opened
                    }
                    _ => return Err(unknown_kind(source)),
                }
            }
            _ => return Err(unknown_kind(source)),
        };
        Ok(Self { store, network: network.clone(), tilejson, file, info })
    }
}

fn local((container, info): (impl Container + 'static, SourceInfo)) -> (Store, SourceInfo) {
    (Store::Local(Arc::new(container)), info)
}

async fn open_geojson(source: Source, link: &Link) -> Opened {
    let file = match &source.url {
        Some(url) => documents::read(link, url, Document::GeoJson).await?,
        None => Vec::new(),
    };
    blocking(move || {
        let (features, info) = FeatureSet::open(&file, &source)?;
        Ok((Store::Features(features.into()), info))
    })
    .await
}

async fn open_tilejson(
    source: &Source,
    url: &Address,
    link: Link,
    role: Role,
) -> Result<((Store, SourceInfo), Json), SourceError> {
    let bytes = documents::read(&link, url, Document::TileJson).await?;
    let (described, json) = tilejson::read(&bytes, url, source)?;
    // A local document is the user's own, so the servers that it names get the source's headers.
    let link = if url.is_remote() { link } else { Link::new(&link.network, Some(&described))? };
    let cause = "not valid TileJSON: it has no `tiles`; for GeoJSON, set `kind = \"geojson\"`";
    let templates = Templates::of(&described).ok_or_else(|| SourceError::new(url, cause))?;
    let (store, mut info) = open_templates(templates, &described, link, role).await?;
    info.narrow(&described).map_err(|cause| SourceError::new(url, cause))?;
    info.encoding = described.encoding.filter(|_| described.encoding != source.encoding);
    info.center = tilejson::center(&json).or(info.center);
    Ok(((store, info), json))
}

async fn open_templates(templates: Templates, source: &Source, link: Link, role: Role) -> Opened {
    let content = Content::from_format(&templates.first().extension());
    let (store, info) = if templates.are_all(|template| template.is_remote()) {
        (Store::Server(Arc::new((templates, link, role))), stated_levels(source))
    } else if templates.are_all(|template| template.path().is_some()) {
        let source = source.clone();
        blocking(move || Folder::open(templates, &source).map(local)).await?
    } else {
        return Err(unknown_kind(source));
    };
    Ok((store, SourceInfo { content, ..info }))
}

/// For a source that cannot be asked which levels it has.
fn stated_levels(source: &Source) -> SourceInfo {
    let (min_zoom, max_zoom) = source.levels_or_default();
    SourceInfo::with_zooms(min_zoom, max_zoom)
}

fn unknown_kind(source: &Source) -> SourceError {
    let cause = "a source must be a .pmtiles, .mbtiles, TileJSON or GeoJSON file, or a template \
                 such as tiles/{z}/{x}/{y}.mvt; either local, or at http:// or https://";
    SourceError::new(source.place(), cause)
}
