//! One arm's mean and two arms' difference, each by the method that its data call for.

use schemars::JsonSchema;
use serde::Serialize;

use super::student::{NOISE, Student};
use super::{Inference, Interval, Level, Limits, exact, limited, released, unlimited};

/// How an interval was computed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// For a yes/no metric that is asked once, without clusters.
    Exact,
    /// Gaffke's bound, for any other metric with limits, without clusters.
    Bounded,
    /// Approximate: for clusters, and for a metric with no limits.
    T,
    /// Gaffke's bound, on a judge's scores as people's labels correct them.
    Audit,
}

/// Which set of methods a plan uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Methods {
    #[default]
    Current,
    /// Plain t intervals for all but `exact` data. They are narrower on few items, and wrong more often.
    Released,
}

/// What an item's value can be, as known before any is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    /// 0 or 1.
    YesNo,
    /// The share of its repeats that said yes.
    RepeatedYesNo,
    Between(Limits),
    Unlimited,
}

/// Everything but the values that an interval depends on. It decides the method, so that nobody can pick a kinder one
/// after seeing a result.
#[derive(Clone, Copy)]
pub struct Estimator<'a> {
    pub values: Values,
    /// Each item's cluster.
    pub clusters: Option<&'a [u32]>,
    pub methods: Methods,
    pub level: Level,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    pub n: usize,
    pub mean: f64,
    pub interval: Option<Interval>,
    pub method: Method,
}

/// The arm's mean over the control's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    pub interval: Option<Interval>,
}

/// The arm minus the control.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paired {
    pub n: usize,
    pub diff: f64,
    pub interval: Option<Interval>,
    pub p: Option<f64>,
    pub method: Method,
    pub wins: usize,
    pub losses: usize,
    pub ties: usize,
    /// Only for a metric other than yes/no, and a control whose mean is positive.
    pub ratio: Option<Ratio>,
}

/// How the arm did on one item. A win is a higher value, even where lower is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemResult {
    Win,
    Loss,
    Tie,
}

/// The formulas behind a [`Method`].
#[derive(Clone, Copy)]
enum Formula {
    Exact,
    Limited(Limits),
    Unlimited,
    ReleasedRate,
    Released,
}

impl ItemResult {
    /// Each item's result. The two lists hold the same items in the same order.
    pub fn of_each(control: &[f64], arm: &[f64]) -> impl Iterator<Item = Self> {
        let largest = largest(control).max(largest(arm));
        let pairs = arm.iter().zip(control);
        pairs.map(move |(arm, control)| Self::of(arm - control, largest))
    }

    fn of(difference: f64, largest_score: f64) -> Self {
        if difference > NOISE * largest_score {
            Self::Win
        } else if difference < -NOISE * largest_score {
            Self::Loss
        } else {
            Self::Tie
        }
    }
}

impl Estimator<'_> {
    pub fn method(self) -> Method {
        match self.formula(Limits::RATE) {
            Formula::Exact => Method::Exact,
            Formula::Limited(_) if self.clusters.is_none() => Method::Bounded,
            Formula::Limited(_) | Formula::Unlimited | Formula::ReleasedRate | Formula::Released => Method::T,
        }
    }

    /// `values` has an entry for each item, with its repeats averaged. None without a finite mean.
    pub fn mean(self, values: &[f64]) -> Option<Mean> {
        let n = values.len();
        let mean = average(values)?;
        let student = || Student::new(n, self.clusters, largest(values), self.level);
        let interval = match self.formula(Limits::RATE) {
            Formula::Exact => {
                let successes = values.iter().filter(|&&value| value > 0.5).count();
                Some(exact::rate(successes as u64, n as u64, self.level))
            }
            Formula::Limited(limits) => limited::mean(values, self.clusters, limits, self.level),
            Formula::Unlimited => student()
                .and_then(|student| unlimited::mean(&student, values, mean, mean.abs()))
                .map(|found| found.interval),
            Formula::ReleasedRate => student().map(|student| released::rate(&student, values, mean, 0.0).interval),
            Formula::Released => student()
                .and_then(|student| released::mean(&student, values, mean))
                .map(|found| found.interval),
        };
        Some(Mean {
            n,
            mean,
            interval,
            method: self.method(),
        })
    }

    /// The two lists hold the same items in the same order. None without a finite difference.
    pub fn paired(self, control: &[f64], arm: &[f64]) -> Option<Paired> {
        assert_eq!(control.len(), arm.len(), "each item has a value in both arms");
        let differences: Vec<f64> = arm.iter().zip(control).map(|(arm, control)| arm - control).collect();
        let largest_score = largest(control).max(largest(arm));
        let larger_mean = average(control)?.abs().max(average(arm)?.abs());
        let mut of_differences = self;
        if let Values::Between(limits) = self.values {
            of_differences.values = Values::Between(limits.of_difference());
        }
        Some(Paired {
            ratio: self.ratio(control, arm, largest_score),
            ..of_differences.difference_of_scores(&differences, largest_score, larger_mean)?
        })
    }

    /// As [`Self::paired`], where one item's two values are known to differ by at most `widest_gap`.
    pub fn paired_within(self, widest_gap: f64, control: &[f64], arm: &[f64]) -> Option<Paired> {
        let limits = Limits {
            low: -widest_gap,
            high: widest_gap,
        };
        // A void is filled with an end of the whole scale, which may be further off than its item allows.
        let difference = |(arm, control): (&f64, &f64)| (arm - control).clamp(limits.low, limits.high);
        let differences: Vec<f64> = arm.iter().zip(control).map(difference).collect();
        let of_differences = Self {
            values: Values::Between(limits),
            ..self
        };
        Some(Paired {
            ratio: self.ratio(control, arm, largest(control).max(largest(arm))),
            ..of_differences.difference(&differences)?
        })
    }

    /// For a metric that gives each item's difference itself. There is no ratio.
    ///
    /// Here [`Values::Between`] holds the limits of a difference, and yes/no differences run from -1 to 1.
    pub fn difference(self, differences: &[f64]) -> Option<Paired> {
        self.difference_of_scores(differences, largest(differences), average(differences)?.abs())
    }

    fn difference_of_scores(self, differences: &[f64], largest_score: f64, larger_mean: f64) -> Option<Paired> {
        let n = differences.len();
        let mut diff = average(differences)?;
        // Thirds that cancel leave a last digit, which must not satisfy `diff > 0`.
        if diff.abs() <= f64::EPSILON * largest_score {
            diff = 0.0;
        }
        let count = |result| {
            let results = differences.iter().map(|&one| ItemResult::of(one, largest_score));
            results.filter(|&one| one == result).count()
        };
        let wins = count(ItemResult::Win);
        let losses = count(ItemResult::Loss);
        let student = || Student::new(n, self.clusters, largest_score, self.level);
        let inference = match self.formula(Limits::RATE.of_difference()) {
            Formula::Exact => Some(Inference {
                interval: exact::difference(wins as u64, losses as u64, n as u64, self.level),
                p: exact::mcnemar(wins as u64, losses as u64),
            }),
            Formula::Limited(limits) => {
                let by_cluster = self.clusters.and_then(|_| student());
                limited::difference(
                    differences,
                    diff,
                    self.clusters,
                    by_cluster.as_ref(),
                    limits,
                    self.level,
                )
            }
            Formula::Unlimited => {
                student().and_then(|student| unlimited::mean(&student, differences, diff, larger_mean))
            }
            Formula::ReleasedRate => student().map(|student| released::rate(&student, differences, diff, -1.0)),
            Formula::Released => student().and_then(|student| released::mean(&student, differences, diff)),
        };
        Some(Paired {
            n,
            diff,
            interval: inference.map(|found| found.interval),
            p: inference.map(|found| found.p),
            method: self.method(),
            wins,
            losses,
            ties: n - wins - losses,
            ratio: None,
        })
    }

    fn ratio(self, control: &[f64], arm: &[f64], largest_score: f64) -> Option<Ratio> {
        if matches!(self.values, Values::YesNo | Values::RepeatedYesNo) {
            return None;
        }
        let control_mean = average(control).filter(|&mean| mean > f64::EPSILON * largest(control))?;
        let value = Some(average(arm)? / control_mean).filter(|value| value.is_finite())?;
        let student = || Student::new(arm.len(), self.clusters, largest_score, self.level);
        let interval = match self.formula(Limits::RATE) {
            Formula::Limited(limits) => limited::ratio(control, arm, self.clusters, limits, self.level),
            Formula::Unlimited => {
                student().and_then(|student| unlimited::ratio(&student, control, control_mean, arm, value))
            }
            Formula::Released => {
                student().and_then(|student| released::ratio(&student, control, control_mean, arm, value))
            }
            Formula::Exact | Formula::ReleasedRate => None,
        };
        Some(Ratio { value, interval })
    }

    /// `yes_no_limits` are the limits of what is being estimated, if the metric is yes/no.
    fn formula(self, yes_no_limits: Limits) -> Formula {
        match (self.values, self.methods) {
            (Values::YesNo, _) if self.clusters.is_none() => Formula::Exact,
            (Values::YesNo | Values::RepeatedYesNo, Methods::Current) => Formula::Limited(yes_no_limits),
            (Values::Between(limits), Methods::Current) => Formula::Limited(limits),
            (Values::Unlimited, Methods::Current) => Formula::Unlimited,
            (Values::YesNo | Values::RepeatedYesNo, Methods::Released) => Formula::ReleasedRate,
            (Values::Between(_) | Values::Unlimited, Methods::Released) => Formula::Released,
        }
    }
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// Neumaier's compensated sum, so that a million equal values have that value as their mean and no variance.
pub(super) fn average(values: &[f64]) -> Option<f64> {
    // Dividing by a power of two is exact, and keeps the sum of the largest numbers finite.
    let scale = values.len().next_power_of_two() as f64;
    let mut sum = 0.0_f64;
    let mut lost = 0.0;
    for value in values.iter().map(|value| value / scale) {
        let next = sum + value;
        lost += if sum.abs() >= value.abs() {
            sum - next + value
        } else {
            value - next + sum
        };
        sum = next;
    }
    Some((sum + lost) / (values.len() as f64 / scale)).filter(|mean| mean.is_finite())
}
