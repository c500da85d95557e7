//! Who the map's data is from.

use super::Engine;

impl Engine {
    /// The credits that the host must show with the map, as plain text.
    ///
    /// Each source in use gives its [`attribution`](crate::Source::attribution), or else that of its
    /// TileJSON or its archive, once it is open. A credit that is a part of another is left out.
    pub fn attribution(&self) -> Vec<String> {
        let mut credits = Vec::<String>::new();
        for credit in self.cache.feeds.infos().filter_map(|info| info.attribution.as_deref()) {
            if !credits.iter().any(|known| known.contains(credit)) {
                credits.retain(|known| !credit.contains(known));
                credits.push(credit.into());
            }
        }
        credits
    }
}
