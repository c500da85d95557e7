//! The numbers of the Mapbox vector tile format, version 2.1.

/// The field of a tile that holds a layer.
pub const TILE_LAYER: u64 = 3;

/// A layer's name.
pub const LAYER_NAME: u64 = 1;
/// One of a layer's features.
pub const LAYER_FEATURE: u64 = 2;
/// One of a layer's keys.
pub const LAYER_KEY: u64 = 3;
/// One of a layer's values.
pub const LAYER_VALUE: u64 = 4;
/// The width of the tile in the layer's coordinates.
pub const LAYER_EXTENT: u64 = 5;
/// The version of the format.
pub const LAYER_VERSION: u64 = 15;

/// A feature's id.
pub const FEATURE_ID: u64 = 1;
/// A feature's pairs of key and value indices.
pub const FEATURE_TAGS: u64 = 2;
/// A feature's [`GeometryKind`].
pub const FEATURE_KIND: u64 = 3;
/// A feature's drawing commands.
pub const FEATURE_GEOMETRY: u64 = 4;

/// The command that starts a part.
pub const MOVE_TO: u64 = 1;
/// The command that adds points to a part.
pub const LINE_TO: u64 = 2;
/// The command that ends a ring.
pub const CLOSE_PATH: u64 = 7;

/// What a feature's parts are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeometryKind {
    /// One part that holds all the points.
    Points = 1,
    /// Each part is a line.
    Lines = 2,
    /// Each part is a ring, whose last point does not repeat its first.
    Rings = 3,
}

impl GeometryKind {
    /// The kind with this number, if it is one that can be drawn.
    pub fn from_number(number: u64) -> Option<Self> {
        [Self::Points, Self::Lines, Self::Rings].into_iter().find(|&kind| kind as u64 == number)
    }
}

/// The signed number that a coordinate step or a signed value stands for.
#[inline]
pub fn unzigzag(encoded: u64) -> i64 {
    (encoded >> 1) as i64 ^ -((encoded & 1) as i64)
}
