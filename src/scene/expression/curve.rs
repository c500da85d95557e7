//! The stops of `step` and `interpolate`: which two lie around an input, and how much of each.

/// How the output moves from one stop to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum Easing {
    Step,
    /// With this base. At 1 it is linear.
    Exponential(f64),
    /// The two inner control points of a curve from (0, 0) to (1, 1).
    Bezier([f64; 4]),
}

/// The inputs of at least one stop, rising strictly. The first of a stepped curve is -∞.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::scene) struct Curve {
    pub(super) inputs: Vec<f64>,
    pub(super) easing: Easing,
}

impl Curve {
    pub(super) fn is_stepped(&self) -> bool {
        self.easing == Easing::Step
    }

    /// The stops on either side of `input`, and the share of the second. Where that is none, the
    /// two are the same.
    pub(super) fn locate(&self, input: f64) -> ([usize; 2], f64) {
        let lower = self.inputs.partition_point(|&stop| stop <= input).saturating_sub(1);
        let (progress, span) = match self.inputs[lower..] {
            [from, to, ..] if input > from => (input - from, to - from),
            _ => return ([lower; 2], 0.0),
        };
        let share = match self.easing {
            Easing::Step => return ([lower; 2], 0.0),
            Easing::Exponential(1.0) => progress / span,
            Easing::Exponential(base) => (base.powf(progress) - 1.0) / (base.powf(span) - 1.0),
            Easing::Bezier(controls) => bezier(controls, progress / span),
        };
        // Powers overflow between distant stops, and the share is then all but none.
        ([lower, lower + 1], if share.is_finite() { share } else { 0.0 })
    }
}

/// By bisection, as x never falls while the control points lie in the unit square.
fn bezier([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    let at = |a: f64, b: f64, t: f64| 3.0 * (1.0 - t) * t * ((1.0 - t) * a + t * b) + t * t * t;
    let (mut t, mut step) = (0.5, 0.25);
    for _ in 0..32 {
        t += if at(x1, x2, t) < x { step } else { -step };
        step /= 2.0;
    }
    at(y1, y2, t)
}
