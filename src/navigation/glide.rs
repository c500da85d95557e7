//! A number on its way to rest.

use std::time::Duration;

/// A cubic from a value and a rate to another value, where it stays.
///
/// One glide takes over from another with no step in value or rate. Started anew towards a moving
/// target, it is a low-pass filter that lags by two thirds of its length, and that does stop.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glide {
    pub(super) start: Duration,
    pub(super) length: Duration,
    pub(super) from: f64,
    /// A second.
    pub(super) rate: f64,
    pub(super) to: f64,
}

impl Glide {
    pub(super) fn still(value: f64) -> Self {
        Self { from: value, to: value, ..Self::default() }
    }

    /// Takes over at `start`.
    pub(super) fn towards(&self, to: f64, start: Duration, length: Duration) -> Self {
        Self { start, length, from: self.at(start), rate: self.rate_at(start), to }
    }

    pub(super) fn is_over(&self, now: Duration) -> bool {
        now.saturating_sub(self.start) >= self.length
    }

    /// How much of its time has gone, unless all has.
    fn share(&self, now: Duration) -> Option<f64> {
        (!self.is_over(now)).then(|| now.saturating_sub(self.start).div_duration_f64(self.length))
    }

    pub(super) fn at(&self, now: Duration) -> f64 {
        let Some(t) = self.share(now) else { return self.to };
        let coasted = self.rate * self.length.as_secs_f64() * t * (1.0 - t) * (1.0 - t);
        self.from + (self.to - self.from) * t * t * (3.0 - 2.0 * t) + coasted
    }

    pub(super) fn rate_at(&self, now: Duration) -> f64 {
        let Some(t) = self.share(now) else { return 0.0 };
        let mean = (self.to - self.from) / self.length.as_secs_f64();
        (1.0 - t) * (6.0 * t * mean + (1.0 - 3.0 * t) * self.rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glide_takes_over_without_a_step_and_ends_at_rest() {
        let ms = Duration::from_millis;
        let first = Glide::still(1.0).towards(5.0, ms(1000), ms(2000));
        assert_eq!([0, 1000, 2000, 3000].map(|t| first.at(ms(t))), [1.0, 1.0, 3.0, 5.0]);
        let second = first.towards(-2.0, ms(2000), ms(500));
        assert_eq!((second.at(ms(2000)), second.rate_at(ms(2000))), (3.0, 3.0));
        let measured = (second.at(ms(2201)) - second.at(ms(2199))) / 0.002;
        assert!((second.rate_at(ms(2200)) - measured).abs() < 1e-3);
        assert_eq!((second.at(ms(2500)), second.rate_at(ms(2500))), (-2.0, 0.0));
    }
}
