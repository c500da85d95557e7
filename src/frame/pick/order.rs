//! Which of two passes is on top, as `stack` draws them.

use crate::frame::Program;
use crate::frame::program::Pass;
use crate::scene::{Conventions, Shape};

/// Greater ones are on top. Passes of equal rank share a depth buffer.
pub(super) type Rank = (usize, bool, u8, usize);

pub(super) fn rank(program: &Program, index: usize, is_draped: bool) -> Rank {
    let (passes, pass) = (&program.passes, &program.passes[index]);
    let is_of_style = |pass: &Pass| pass.renderer.conventions == Conventions::MapLibre;
    let covers = |pass: &Pass| !is_draped && is_of_style(pass) && !pass.is_solid();
    let tier = match pass.renderer.shape {
        _ if is_of_style(pass) || !pass.is_solid() => 0,
        Shape::Label(_) => 2,
        Shape::Circle(_) => 1,
        _ => 0,
    };
    let has_depth = |pass: &Pass| {
        pass.is_solid() && matches!(pass.renderer.shape, Shape::Building(_) | Shape::Stroke(_))
    };
    let place = passes.iter().rposition(has_depth).filter(|_| has_depth(pass)).unwrap_or(index);
    (passes[..=index].iter().rposition(covers).unwrap_or(0), pass.is_solid(), tier, place)
}
