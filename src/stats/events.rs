//! Yes/no events in arms that were asked side by side, some of which were not measured.

use super::{Estimator, Interval, Level, Methods, Values, exact};

/// Whether it happened. `None` if that was not measured.
pub type Event = Option<bool>;

/// The share of an event that a change removes: 1 - rate after / rate before.
pub struct Reduction {
    measured: Counts,
    /// With every missing event filled to make the share smallest, and largest.
    against: Counts,
    favouring: Counts,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    pairs: usize,
    before: usize,
    after: usize,
    either: usize,
}

impl Counts {
    fn add(&mut self, before: bool, after: bool) {
        self.pairs += 1;
        self.before += usize::from(before);
        self.after += usize::from(after);
        self.either += usize::from(before || after);
    }

    /// One division of whole numbers, so that 8 of 10 is exactly the 0.8 that a plan writes.
    fn share(self) -> Option<f64> {
        (self.before > 0).then(|| (self.before as f64 - self.after as f64) / self.before as f64)
    }

    /// Bounds on the two rates among the pairs with an event, which have the same ratio as the rates among all pairs.
    fn bounds(self, level: Level) -> [Interval; 2] {
        [self.before, self.after].map(|count| exact::rate(count as u64, self.either as u64, level.shared_among(2)))
    }
}

impl Reduction {
    /// From the event before and after the change, in each pair.
    pub fn of(pairs: impl Iterator<Item = (Event, Event)>) -> Self {
        let [mut measured, mut against, mut favouring] = [Counts::default(); 3];
        for (before, after) in pairs {
            if let Some((before, after)) = before.zip(after) {
                measured.add(before, after);
            }
            against.add(before.unwrap_or(false), after.unwrap_or(true));
            favouring.add(before.unwrap_or(true), after.unwrap_or(false));
        }
        Self {
            measured,
            against,
            favouring,
        }
    }

    /// The pairs that were measured on both sides.
    pub fn pairs(&self) -> usize {
        self.measured.pairs
    }

    /// The rates before and after, in those pairs.
    pub fn rates(&self) -> Option<(f64, f64)> {
        let Counts {
            pairs, before, after, ..
        } = self.measured;
        (pairs > 0).then(|| (before as f64 / pairs as f64, after as f64 / pairs as f64))
    }

    /// `None` if the event never happened before the change.
    pub fn share(&self) -> Option<f64> {
        self.measured.share()
    }

    /// The smallest that the share could have been, had everything been measured.
    pub fn least(&self) -> Option<f64> {
        self.against.share()
    }

    pub fn most(&self) -> Option<f64> {
        self.favouring.share()
    }

    /// Covers the true share with at least the stated chance, at any size and however the pairs are correlated.
    ///
    /// Given the pairs in which either side had the event, each side's count is binomial. The ends are ratios of their
    /// Clopper-Pearson bounds, each taken at half the error rate (Bonferroni).
    pub fn interval(&self, level: Level) -> Option<Interval> {
        self.share()?;
        let [before, after] = self.against.bounds(level);
        let lower = 1.0 - after.upper / before.lower;
        let [before, after] = self.favouring.bounds(level);
        Some(Interval {
            lower,
            upper: 1.0 - after.lower / before.upper,
        })
    }
}

/// The sum of some arms' rates, minus the sum of others'.
pub struct Contrast {
    /// Over the rounds that were measured in every arm.
    pub value: Option<f64>,
    /// The t interval of a bounded metric, each end with the missing events filled against it.
    pub interval: Interval,
}

impl Contrast {
    pub fn of(plus: &[&[Event]], minus: &[&[Event]], level: Level) -> Self {
        let rounds = 0..plus.iter().chain(minus).map(|arm| arm.len()).min().unwrap_or(0);
        let count = |arms: &[&[Event]], round: usize, missing_as: bool| {
            arms.iter().filter(|arm| arm[round].unwrap_or(missing_as)).count() as f64
        };
        // One round's contrast, with its missing events filled so as to make it high, or low.
        let at = |round, high: bool| count(plus, round, high) - count(minus, round, !high);
        let floor = -(minus.len() as f64);
        let width = (plus.len() + minus.len()) as f64;
        let filled = |high| {
            let scaled: Vec<f64> = rounds.clone().map(|round| (at(round, high) - floor) / width).collect();
            let estimator = Estimator {
                values: Values::RepeatedYesNo,
                clusters: None,
                methods: Methods::Released,
                level,
            };
            let interval = estimator.mean(&scaled).and_then(|mean| mean.interval);
            interval.unwrap_or(Interval { lower: 0.0, upper: 1.0 })
        };
        let interval = Interval {
            lower: floor + width * filled(false).lower,
            upper: floor + width * filled(true).upper,
        };
        let is_fully_measured = |&round: &usize| at(round, false) == at(round, true);
        let measured: Vec<f64> = rounds.filter(is_fully_measured).map(|round| at(round, true)).collect();
        Self {
            value: (!measured.is_empty()).then(|| measured.iter().sum::<f64>() / measured.len() as f64),
            interval,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use statrs::function::factorial::multinomial;

    use super::*;

    /// From the pairs with the event on both sides, only before, only after, and on neither.
    fn table(counts: [u64; 4]) -> Reduction {
        let kinds = [(true, true), (true, false), (false, true), (false, false)];
        Reduction::of(
            kinds
                .into_iter()
                .zip(counts)
                .flat_map(|((a, b), n)| repeat_n((Some(a), Some(b)), n as usize)),
        )
    }

    #[test]
    fn an_event_that_vanishes_has_the_closed_form_bound() {
        // The bounds on 40 of 40 and on 0 of 40, each with a tail of 1.25%, are r and 1 - r.
        let r = 0.0125_f64.powf(1.0 / 40.0);
        let interval = table([0, 40, 0, 7]).interval(Level::default()).unwrap();
        assert!((interval.lower - (1.0 - (1.0 - r) / r)).abs() < 1e-9 && interval.upper == 1.0);
        assert!(table([0, 0, 5, 5]).interval(Level::default()).is_none());
    }

    #[test]
    fn each_end_misses_the_truth_no_more_often_than_it_may() {
        let n = 10;
        let tables =
            (0..=n).flat_map(|a| (0..=n - a).flat_map(move |b| (0..=n - a - b).map(move |c| [a, b, c, n - a - b - c])));
        let intervals: Vec<_> = tables
            .filter_map(|t| Some((t, table(t).interval(Level::default())?)))
            .collect();
        for chances in [
            [0.2, 0.8, 0.0, 0.0],
            [0.25; 4],
            [0.0, 0.5, 0.5, 0.0],
            [0.5, 0.1, 0.0, 0.4],
            [0.0, 0.7, 0.3, 0.0_f64],
        ] {
            let truth = 1.0 - (chances[0] + chances[2]) / (chances[0] + chances[1]);
            let chance =
                |t: &[u64; 4]| multinomial(n, t) * (0..4).map(|i| chances[i].powi(t[i] as i32)).product::<f64>();
            let above: f64 = intervals
                .iter()
                .filter(|(_, i)| i.lower > truth)
                .map(|(t, _)| chance(t))
                .sum();
            let below: f64 = intervals
                .iter()
                .filter(|(_, i)| i.upper < truth)
                .map(|(t, _)| chance(t))
                .sum();
            assert!(above <= 0.025 && below <= 0.025, "{chances:?}: {above}, {below}");
        }
    }

    #[test]
    fn a_missing_event_is_left_out_of_the_estimate_and_widens_the_bounds() {
        let (yes, no) = (Some(true), Some(false));
        let reduction = Reduction::of([(yes, no), (yes, yes), (yes, None), (None, no)].into_iter());
        assert_eq!(
            [reduction.least(), reduction.share(), reduction.most()],
            [1.0 / 3.0, 0.5, 0.75].map(Some)
        );

        let mut arm = vec![yes; 30];
        let whole = Contrast::of(&[&arm], &[&[no; 30]], Level::default());
        arm[..10].fill(None);
        let holed = Contrast::of(&[&arm], &[&[no; 30]], Level::default());
        assert_eq!((whole.value, holed.value), (Some(1.0), Some(1.0)));
        assert!(holed.interval.lower < 2.0 / 3.0 && whole.interval.lower > 0.75);
    }
}
