//! The boxes that are taken in the picture, in a grid.

use glam::{Vec2, Vec4};

use crate::geo::Rect;

const CELL_PX: f32 = 40.0;
/// The boxes of words on a line lie side by side, so this many are looked up as one.
const RUN: usize = 4;
/// Ends a cell's chain. No link has this index.
const END: u32 = u32::MAX;

/// Each cell is a chain through one list, so that the whole grid stays in the processor's cache.
#[derive(Debug, Default)]
pub(super) struct Taken {
    origin: Vec2,
    /// The last column and row.
    last: Vec2,
    heads: Vec<u32>,
    /// A box as its `min` and its negated `max`, and the next link of its cell.
    links: Vec<([f32; 4], u32)>,
}

#[inline]
fn lanes(first: Vec2, second: Vec2) -> Vec4 {
    Vec4::new(first.x, first.y, second.x, second.y)
}

impl Taken {
    /// Empties the grid, and lays it over an area. Its outer cells take what lies beyond.
    pub(super) fn start(&mut self, area: Rect) {
        (self.origin, self.last) = (area.min, ((area.max - area.min) / CELL_PX).floor());
        self.links.clear();
        self.heads.clear();
        self.heads.resize((self.last + 1.0).element_product() as usize, END);
    }

    /// The left, top, right and bottom cells of a box, and the length of a row.
    #[inline]
    fn cells_of(&self, rect: Rect) -> ([usize; 4], usize) {
        let cells = (lanes(rect.min, rect.max) - lanes(self.origin, self.origin)) * CELL_PX.recip();
        let cells = cells.min(lanes(self.last, self.last));
        let whole = |cells: f32| usize::from(cells as u16);
        ([whole(cells.x), whole(cells.y), whole(cells.z), whole(cells.w)], whole(self.last.x) + 1)
    }

    pub(super) fn is_free(&self, boxes: &[Rect]) -> bool {
        boxes.chunks(RUN).all(|run| self.is_run_free(run))
    }

    fn is_run_free(&self, run: &[Rect]) -> bool {
        let touches = |other: Vec4, rect: &Rect| other.cmple(lanes(rect.max, -rect.min)).all();
        let hull = run.iter().fold(Rect::EMPTY, |hull, &rect| hull.union(rect));
        let ([left, top, right, bottom], width) = self.cells_of(hull);
        for row in top..bottom + 1 {
            for column in left..right + 1 {
                let mut link = self.heads[row * width + column];
                while let Some(&(other, next)) = self.links.get(link as usize) {
                    if touches(other.into(), &hull)
                        && run.iter().any(|it| touches(other.into(), it))
                    {
                        return false;
                    }
                    link = next;
                }
            }
        }
        true
    }

    pub(super) fn take(&mut self, boxes: &[Rect]) {
        for &rect in boxes {
            let (([left, top, right, bottom], width), sides) =
                (self.cells_of(rect), lanes(rect.min, -rect.max).to_array());
            for row in top..bottom + 1 {
                for column in left..right + 1 {
                    let head = &mut self.heads[row * width + column];
                    let next = std::mem::replace(head, self.links.len() as u32);
                    self.links.push((sides, next));
                }
            }
        }
    }
}
