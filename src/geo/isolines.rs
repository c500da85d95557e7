//! Traces the lines along which a grid of values is a whole number, by marching squares.

use foldhash::HashMap;
use glam::Vec2;

/// A whole number, and a side of a cell that its line crosses: twice the index of the side's
/// first corner, plus one if it runs south.
type Crossing = (i32, u32);

/// Traces grids, and keeps its scratch space between calls.
#[derive(Debug, Default)]
pub struct Isolines {
    bands: Vec<i32>,
    /// Where a line that enters a cell leaves it.
    exits: HashMap<Crossing, u32>,
    /// Every entry, in the order of the grid, which makes the output the same every time.
    entries: Vec<Crossing>,
    line: Vec<Vec2>,
}

impl Isolines {
    /// Calls `emit` with each line's number and its points, measured in cells. `values` is a
    /// square of `side` rows. Higher values lie to a line's right. A line either runs from border
    /// to border, or ends on its first point.
    pub fn trace(&mut self, values: &[f32], side: usize, mut emit: impl FnMut(i32, &[Vec2])) {
        self.find_crossings(values, side);
        let on_border = |&(_, edge): &Crossing| {
            let across =
                if edge % 2 == 0 { edge as usize / 2 / side } else { edge as usize / 2 % side };
            across == 0 || across == side - 1
        };
        // Open lines go first, or one might be picked up in its middle.
        let open = self.entries.iter().filter(|entry| on_border(entry));
        for &(level, first) in open.chain(&self.entries) {
            let point = |edge: u32| {
                let from = edge as usize / 2;
                let (to, step) = if edge.is_multiple_of(2) {
                    (from + 1, Vec2::X)
                } else {
                    (from + side, Vec2::Y)
                };
                let along = (level as f32 - values[from]) / (values[to] - values[from]);
                Vec2::new((from % side) as f32, (from / side) as f32) + step * along
            };
            self.line.clear();
            let mut edge = first;
            while let Some(next) = self.exits.remove(&(level, edge)) {
                self.line.push(point(edge));
                edge = next;
            }
            if !self.line.is_empty() {
                self.line.push(point(edge));
                emit(level, &self.line);
            }
        }
    }

    fn find_crossings(&mut self, values: &[f32], side: usize) {
        self.bands.clear();
        self.bands.extend(
            values.iter().map(|&value| value as i32 - i32::from((value as i32 as f32) > value)),
        );
        self.entries.clear();
        for cell in (0..side - 1).flat_map(|row| row * side..(row + 1) * side - 1) {
            // Clockwise from the north-west. Side `i` runs from corner `i` to the next.
            let corners = [cell, cell + 1, cell + side + 1, cell + side].map(|i| self.bands[i]);
            let sides = [2 * cell, 2 * cell + 3, 2 * (cell + side), 2 * cell + 1].map(|i| i as u32);
            let [low, high] =
                [i32::min, i32::max].map(|pick| corners.into_iter().fold(corners[0], pick));
            for level in low + 1..=high {
                let is_high = |corner: usize| corners[corner % 4] >= level;
                let rises = |side: &usize| !is_high(*side) && is_high(side + 1);
                for entry in (0..4).filter(|&side| is_high(side) && !is_high(side + 1)) {
                    // In a saddle, stay on one side of the diagonal that the terrain is drawn with.
                    let exit = [entry ^ 1, entry ^ 2, entry ^ 3].into_iter().find(rises);
                    self.exits.extend(exit.map(|exit| ((level, sides[entry]), sides[exit])));
                    self.entries.push((level, sides[entry]));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geo::signed_area;

    fn trace(value: impl Fn(Vec2) -> f32) -> Vec<(i32, Vec<Vec2>)> {
        let values: Vec<_> =
            (0..41 * 41).map(|i| value(Vec2::new((i % 41) as f32, (i / 41) as f32))).collect();
        let mut lines = Vec::new();
        Isolines::default().trace(&values, 41, |level, line| lines.push((level, line.to_vec())));
        lines
    }

    #[test]
    fn a_cone_has_clockwise_circles() {
        let lines = trace(|at| (2.5 - at.distance(Vec2::splat(20.0)) / 6.0).max(-0.5));
        assert_eq!(lines.len(), 3);
        for (level, line) in lines {
            let radius = (2.5 - f64::from(level)) * 6.0;
            assert_eq!(line.first(), line.last());
            assert!(
                (signed_area(&line) / (std::f64::consts::PI * radius * radius) - 1.0).abs() < 0.05
            );
        }
    }

    #[test]
    fn lines_through_noise_cross_each_side_once_and_end_only_at_the_border() {
        let (mut random, mut isolines) = (fastrand::Rng::with_seed(7), Isolines::default());
        for round in 0..300 {
            let side = random.usize(2..12);
            // Values that are whole put lines exactly through corners.
            let step = [1.0, 0.5, 0.001][round % 3];
            let value = |_| ((random.f32() * 7.0 - 3.0) / step).round() * step;
            let values: Vec<f32> = (0..side * side).map(value).collect();
            let (mut crossings, last) = (0, side as f32 - 1.0);
            isolines.trace(&values, side, |level, line| {
                let (from, to) = (line[0], line[line.len() - 1]);
                let on_border = |at: Vec2| at.min_element() == 0.0 || at.max_element() == last;
                assert!(from == to || (on_border(from) && on_border(to)));
                for at in line {
                    let value = |at: Vec2| values[at.y as usize * side + at.x as usize];
                    let (low, high) = (value(at.floor()), value(at.ceil()));
                    assert!(
                        (low + (high - low) * at.fract().max_element() - level as f32).abs() < 1e-4
                    );
                }
                assert!(line.windows(2).all(|pair| (pair[0] - pair[1]).abs().max_element() <= 1.0));
                crossings += 2 * (line.len() - 1);
            });
            // Each step of a line joins two of the places where a level meets a cell's outline.
            let around = |cell: usize| {
                let corners = [cell, cell + 1, cell + side + 1, cell + side, cell];
                let bands = corners.map(|corner| values[corner].floor());
                bands.windows(2).map(|pair| (pair[0] - pair[1]).abs() as usize).sum::<usize>()
            };
            let cells = (0..side * (side - 1)).filter(|cell| cell % side < side - 1);
            assert_eq!(crossings, cells.map(around).sum::<usize>());
        }
    }

    #[test]
    fn a_slope_has_one_unbroken_line_a_level() {
        let lines = trace(|at| -3.3 + at.x * 0.1 + at.y * 0.05);
        assert!(lines.iter().all(|(level, line)| {
            line.iter().all(|at| (-3.3 + at.x * 0.1 + at.y * 0.05 - *level as f32).abs() < 1e-4)
        }));
        let mut levels: Vec<_> = lines.iter().map(|(level, _)| *level).collect();
        levels.sort_unstable();
        assert_eq!(levels, [-3, -2, -1, 0, 1, 2]);
    }
}
