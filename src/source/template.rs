//! Addresses with placeholders, such as `tiles/{z}/{x}/{y}.mvt`.

use crate::geo::{EQUATOR_M, TileId};
use crate::scene::{Address, Scheme, Source};

/// One or more templates that all have the same tiles.
pub(super) struct Templates {
    /// Never empty.
    all: Vec<Address>,
    scheme: Scheme,
}

impl Templates {
    /// `None` if the source names none.
    pub(super) fn of(source: &Source) -> Option<Self> {
        let url = source.url.iter().filter(|url| is_template(url));
        let all: Vec<_> = url.chain(&source.tiles).cloned().collect();
        (!all.is_empty()).then(|| Self { all, scheme: source.scheme.unwrap_or_default() })
    }

    pub(super) fn first(&self) -> &Address {
        &self.all[0]
    }

    pub(super) fn are_all(&self, test: impl Fn(&Address) -> bool) -> bool {
        self.all.iter().all(test)
    }

    /// A tile with its row as the templates count it. This is its own inverse.
    pub(super) fn renumbered(&self, tile: TileId) -> TileId {
        if self.scheme == Scheme::Tms { tile.flipped() } else { tile }
    }

    /// A tile always gets the same template, so that caches know it again.
    pub(super) fn address(&self, tile: TileId) -> Address {
        let template = &self.all[(tile.x + tile.y) as usize % self.all.len()];
        let (TileId { z, x, y }, row) = (tile, self.renumbered(tile).y);
        let quadkey = (0..z).rev().map(|bit| ((x >> bit & 1) + 2 * (y >> bit & 1)).to_string());
        let [min, max] = [tile.bounds().min, tile.bounds().max].map(|at| (at - 0.5) * EQUATOR_M);
        let values = [
            ("{z}", z.to_string()),
            ("{x}", x.to_string()),
            ("{y}", row.to_string()),
            ("{quadkey}", quadkey.collect()),
            ("{prefix}", format!("{:x}{:x}", x % 16, y % 16)),
            ("{bbox-epsg-3857}", format!("{},{},{},{}", min.x, 0.0 - max.y, max.x, 0.0 - min.y)),
            // Views of every pixel ratio share the tiles.
            ("{ratio}", String::new()),
        ];
        template.edited(|text| {
            values.iter().fold(text.into(), |text: String, (name, value)| text.replace(name, value))
        })
    }
}

/// Whether an address names a different place for each tile.
pub fn is_template(address: &Address) -> bool {
    let text = address.exposed();
    ["{z}", "{x}", "{y}", "{quadkey}", "{bbox-epsg-3857}"].iter().any(|name| text.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_filled_as_maplibre_fills_them() {
        let fill = |template: &str, scheme, tile| {
            let templates = Templates::of(&Source::vector(template).scheme(scheme)).unwrap();
            templates.address(tile).to_string()
        };
        let tile = TileId::new(3, 3, 5);
        assert_eq!(fill("{prefix}/{quadkey}{ratio}/{y}", Scheme::Xyz, tile), "35/213/5");
        assert_eq!(fill("{z}-{x}-{y}", Scheme::Tms, tile), "3-3-2");
        assert_eq!(
            fill("{bbox-epsg-3857}", Scheme::Xyz, TileId::new(1, 0, 0)),
            "-20037508.342789244,0,0,20037508.342789244"
        );
    }
}
