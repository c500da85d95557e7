//! The boxes that are taken in the picture, in a grid.

use glam::Vec2;

use crate::geo::Rect;

const CELL_PX: f32 = 64.0;

#[derive(Debug, Default)]
pub(super) struct Taken {
    origin: Vec2,
    last: [usize; 2],
    cells: Vec<Vec<Rect>>,
}

impl Taken {
    /// Empties the grid, and lays it over an area. Its outer cells take what lies beyond.
    pub(super) fn start(&mut self, area: Rect) {
        self.origin = area.min;
        self.last = ((area.max - area.min) / CELL_PX).to_array().map(|cells| cells as usize);
        self.cells.iter_mut().for_each(Vec::clear);
        self.cells.resize_with((self.last[0] + 1) * (self.last[1] + 1), Vec::new);
    }

    fn cells_of(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let cell = |at: Vec2, axis: usize| {
            (((at[axis] - self.origin[axis]) / CELL_PX) as usize).min(self.last[axis])
        };
        let (columns, width) = (cell(rect.min, 0)..cell(rect.max, 0) + 1, self.last[0] + 1);
        (cell(rect.min, 1)..cell(rect.max, 1) + 1)
            .flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    pub(super) fn is_free(&self, boxes: &[Rect]) -> bool {
        let meets = |rect: Rect| {
            self.cells_of(rect).any(|cell| self.cells[cell].iter().any(|other| other.touches(rect)))
        };
        !boxes.iter().copied().any(meets)
    }

    pub(super) fn take(&mut self, boxes: &[Rect]) {
        for &rect in boxes {
            self.cells_of(rect).for_each(|cell| self.cells[cell].push(rect));
        }
    }
}
