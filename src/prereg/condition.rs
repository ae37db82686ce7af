//! One condition of a ship rule: `TRACK.METRIC.STAT OP NUMBER`.

use serde::Deserialize;

use crate::diagnostic::Diagnostic;
use crate::score::Scale;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Condition {
    pub text: String,
    pub track: String,
    pub stratum: Stratum,
    pub metric: String,
    pub stat: Stat,
    pub op: Op,
    /// A proportion, where the text has per cent or points.
    pub threshold: f64,
    has_unit: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stratum {
    WholeTrack,
    Every,
    Named(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stat {
    Diff(Bound),
    Ratio(Bound),
    Mean(Bound),
    Wins,
    Losses,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Estimate,
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Above,
    AtLeast,
    Below,
    AtMost,
    Equal,
}

const STATS: [(&str, Stat); 11] = [
    ("diff", Stat::Diff(Bound::Estimate)),
    ("diff_lower", Stat::Diff(Bound::Lower)),
    ("diff_upper", Stat::Diff(Bound::Upper)),
    ("ratio", Stat::Ratio(Bound::Estimate)),
    ("ratio_lower", Stat::Ratio(Bound::Lower)),
    ("ratio_upper", Stat::Ratio(Bound::Upper)),
    ("mean", Stat::Mean(Bound::Estimate)),
    ("mean_lower", Stat::Mean(Bound::Lower)),
    ("mean_upper", Stat::Mean(Bound::Upper)),
    ("wins", Stat::Wins),
    ("losses", Stat::Losses),
];

const OPS: [(&str, Op); 5] = [
    (">=", Op::AtLeast),
    ("<=", Op::AtMost),
    ("==", Op::Equal),
    (">", Op::Above),
    ("<", Op::Below),
];

impl Stratum {
    /// Whether a condition applies to the stratum `name`, or with `None` to the whole track.
    pub fn covers(&self, name: Option<&String>) -> bool {
        match self {
            Self::WholeTrack => name.is_none(),
            Self::Every => name.is_some(),
            Self::Named(named) => name == Some(named),
        }
    }
}

impl Op {
    /// Values that differ only by rounding are equal, so that 80 of 100 is at least 80%.
    pub fn holds(self, value: f64, threshold: f64) -> bool {
        let equal = (value - threshold).abs() <= 1e-12 * threshold.abs().max(1e-2);
        match self {
            Self::Above => !equal && value > threshold,
            Self::AtLeast => equal || value > threshold,
            Self::Below => !equal && value < threshold,
            Self::AtMost => equal || value < threshold,
            Self::Equal => equal,
        }
    }

    /// How far `value` is on the passing side of `threshold`.
    pub fn margin(self, value: f64, threshold: f64) -> f64 {
        match self {
            Self::Above | Self::AtLeast => value - threshold,
            Self::Below | Self::AtMost => threshold - value,
            Self::Equal => -(value - threshold).abs(),
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Above => "above",
            Self::AtLeast => "at least",
            Self::Below => "below",
            Self::AtMost => "at most",
            Self::Equal => "equal to",
        }
    }
}

impl Condition {
    pub(super) fn check_units(&self, scale: Scale) -> Result<(), Diagnostic> {
        let (metric, number) = (&self.metric, self.threshold);
        let refuse = |problem: String, fix: String| Err(Diagnostic::new(problem, fix));
        match (self.stat, scale == Scale::YesNo, self.has_unit) {
            (Stat::Ratio(_), true, _) => refuse(
                format!("`{metric}` is a yes/no metric, which has no ratio"),
                "use `diff`, `diff_lower` or `diff_upper`".into(),
            ),
            (Stat::Diff(_) | Stat::Mean(_), true, false) if number != 0.0 => {
                let unit = if matches!(self.stat, Stat::Diff(_)) { "pp" } else { "%" };
                let points = if number.abs() <= 1.0 {
                    (number * 1e8).round() / 1e6
                } else {
                    number
                };
                refuse(
                    format!("`{number}` needs its unit: `{metric}` is a yes/no metric"),
                    format!("write `{points}{unit}`, if that is what you mean"),
                )
            }
            (Stat::Diff(_) | Stat::Mean(_), false, true) | (Stat::Wins | Stat::Losses, _, true) => refuse(
                "this number cannot be in `pp` or `%`".into(),
                format!("write a plain number: this is not a rate of `{metric}`"),
            ),
            _ => Ok(()),
        }
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let shape = || {
            "this is not a condition; write TRACK.METRIC.STAT OP NUMBER, such as `qa.correct.diff_lower > 0`".to_owned()
        };
        let plain = text.replace('−', "-").replace('≥', ">=").replace('≤', "<=");
        // A stratum's name may hold anything, so it is taken out first.
        let (rest, stratum) = match (plain.split_once('['), plain.rsplit_once(']')) {
            (Some((track, _)), Some((inside, after))) if inside.len() > track.len() => {
                match inside[track.len() + 1..].trim() {
                    "*" => (format!("{track}{after}"), Stratum::Every),
                    name => (format!("{track}{after}"), Stratum::Named(name.to_owned())),
                }
            }
            _ => (plain, Stratum::WholeTrack),
        };
        let ((path, number), op) = OPS
            .iter()
            .find_map(|(sign, op)| Some((rest.split_once(sign)?, *op)))
            .ok_or_else(shape)?;
        let [track, metric, stat] = path.trim().split('.').collect::<Vec<_>>()[..] else {
            return Err(shape());
        };
        let Some((_, stat)) = STATS.into_iter().find(|(name, _)| *name == stat) else {
            let unknown = Diagnostic::unknown("statistic", stat, STATS.map(|(name, _)| name));
            return Err(format!("{}; {}", unknown.problem(), unknown.fix()));
        };
        let number = number.trim();
        let Some((threshold, has_unit)) = read_amount(number) else {
            return Err(format!(
                "`{number}` is not a number; write one such as 0, 0.5, -5pp or 95%"
            ));
        };
        Ok(Self {
            track: track.to_owned(),
            stratum,
            metric: metric.to_owned(),
            stat,
            op,
            threshold,
            has_unit,
            text,
        })
    }
}

/// Reads `0.05`, `5%` or `5pp`, and says whether it had a unit.
pub fn read_amount(text: &str) -> Option<(f64, bool)> {
    let hundredths = text.strip_suffix("pp").or_else(|| text.strip_suffix('%'));
    let value = hundredths
        .unwrap_or(text)
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|value| value.is_finite())?;
    Some(if hundredths.is_some() {
        (value / 100.0, true)
    } else {
        (value, false)
    })
}
