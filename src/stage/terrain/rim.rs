//! The outermost pixels of elevation tiles, which their neighbours need in order to meet them.

use crate::stage::Elevation;

/// A tile's northern and southern rows, and its western and eastern columns.
#[derive(Debug)]
pub struct Rim([Vec<f32>; 4]);

/// The rims of the nine tiles around and including one, row after row from the north-west.
pub type Rims = [Option<std::sync::Arc<Rim>>; 9];

impl Rim {
    /// Copies the rim of a tile.
    pub fn of(Elevation { size, heights_m }: &Elevation) -> Self {
        let row = |y: usize| heights_m[y * size..][..*size].to_vec();
        let column = |x: usize| heights_m[x..].iter().step_by(*size).copied().collect();
        Self([row(0), row(size - 1), column(0), column(size - 1)])
    }
}

/// Copies a tile into `padded` with one more pixel all round: its neighbours' or, where there is
/// none, its own slope carried on.
pub(super) fn pad(Elevation { size, heights_m }: &Elevation, rims: &Rims, padded: &mut Vec<f32>) {
    let (size, side) = (*size, size + 2);
    let facing = |neighbour: usize, edge: usize| {
        rims[neighbour].as_ref().map(|rim| &rim.0[edge][..]).filter(|edge| edge.len() == size)
    };
    padded.clear();
    padded.resize(side, 0.0);
    let (west, east) = (facing(3, 3), facing(5, 2));
    for (y, row) in heights_m.chunks_exact(size).enumerate() {
        padded.push(west.map_or(2.0 * row[0] - row[1], |column| column[y]));
        padded.extend_from_slice(row);
        padded.push(east.map_or(2.0 * row[size - 1] - row[size - 2], |column| column[y]));
    }
    padded.resize(side * side, 0.0);

    // For the northern and then the southern row: where it lies, the two rows inside it, the first
    // of its three neighbours, and the edge of theirs that faces this tile.
    for (row, [near, far], first, edge) in [(0, [1, 2], 0, 1), (side - 1, [size, size - 1], 6, 0)] {
        let [left, middle, right] = [0, 1, 2].map(|offset| facing(first + offset, edge));
        for x in (1..=size).chain([0, side - 1]) {
            let (known, inwards) = match x {
                0 => (left.map(|row| row[size - 1]), [1, 2]),
                _ if x > size => (right.map(|row| row[0]), [size, size - 1]),
                _ => (middle.map(|row| row[x - 1]), [x; 2]),
            };
            // Without a diagonal neighbour, carry on in the direction that the tile across the
            // known edge also takes, so that the two still agree.
            let [near, far] = match middle {
                Some(_) => inwards.map(|x| padded[row * side + x]),
                None => [near, far].map(|y| padded[y * side + x]),
            };
            padded[row * side + x] = known.unwrap_or(2.0 * near - far);
        }
    }
}
