//! One condition of a ship rule: `TRACK.METRIC.STAT OP NUMBER`.

use serde::Deserialize;

use crate::diagnostic::Diagnostic;
use crate::score::Scale;
use crate::trial::stratum_key;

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
    /// Whether a condition applies to the stratum `name` in any spelling, or with `None` to the whole track.
    pub fn covers(&self, name: Option<&String>) -> bool {
        match self {
            Self::WholeTrack => name.is_none(),
            Self::Every => name.is_some(),
            Self::Named(named) => name.is_some_and(|name| stratum_key(name) == stratum_key(named)),
        }
    }
}

impl Stat {
    /// Which part of the statistic is compared. A count has no interval.
    pub fn bound(self) -> Bound {
        match self {
            Self::Diff(bound) | Self::Ratio(bound) | Self::Mean(bound) => bound,
            Self::Wins | Self::Losses => Bound::Estimate,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Diff(_) => "difference",
            Self::Ratio(_) => "ratio",
            Self::Mean(_) => "mean",
            Self::Wins => "count of wins",
            Self::Losses => "count of losses",
        }
    }
}

impl Op {
    /// Values that differ only by rounding are equal, so that 80 of 100 is at least 80%.
    pub fn is_met(self, value: f64, threshold: f64) -> bool {
        let equal = (value - threshold).abs() <= 1e-12 * threshold.abs().max(1e-2);
        match self {
            Self::Above => !equal && value > threshold,
            Self::AtLeast => equal || value > threshold,
            Self::Below => !equal && value < threshold,
            Self::AtMost => equal || value < threshold,
            Self::Equal => equal,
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
    pub fn is_met_by(&self, value: f64) -> bool {
        self.op.is_met(value, self.threshold)
    }

    /// Whether it is a bound that luck and too few items work against: a lower one that must be above the threshold,
    /// or an upper one that must be below it.
    pub fn guards_against_luck(&self) -> bool {
        matches!(
            (self.stat.bound(), self.op),
            (Bound::Lower, Op::Above | Op::AtLeast) | (Bound::Upper, Op::Below | Op::AtMost)
        )
    }

    /// How far `value` is on the passing side of the threshold. It is negative on the failing side.
    pub fn margin(&self, value: f64) -> f64 {
        match self.op {
            Op::Above | Op::AtLeast => value - self.threshold,
            Op::Below | Op::AtMost => self.threshold - value,
            Op::Equal => -(value - self.threshold).abs(),
        }
    }

    pub(super) fn check_units(&self, scale: Scale) -> Result<(), Diagnostic> {
        let metric = &self.metric;
        let is_yes_no = scale == Scale::YesNo;
        let is_rate = is_yes_no && matches!(self.stat, Stat::Diff(_) | Stat::Mean(_));
        match self.stat {
            Stat::Ratio(_) if is_yes_no => Err(Diagnostic::new(
                format!("`{metric}` is a yes/no metric, which has no ratio"),
                "use `diff`, `diff_lower` or `diff_upper`",
            )),
            Stat::Ratio(_) => Ok(()),
            _ if is_rate && !self.has_unit && self.threshold != 0.0 => Err(self.missing_unit()),
            _ if !is_rate && self.has_unit => Err(Diagnostic::new(
                "this number cannot be in `pp` or `%`",
                format!("write a plain number: this is not a rate of `{metric}`"),
            )),
            _ => Ok(()),
        }
    }

    fn missing_unit(&self) -> Diagnostic {
        let number = self.threshold;
        let unit = if matches!(self.stat, Stat::Diff(_)) { "pp" } else { "%" };
        // Up to 1, it was probably meant as a proportion.
        let hundredths = if number.abs() <= 1.0 {
            (number * 1e8).round() / 1e6
        } else {
            number
        };
        Diagnostic::new(
            format!("`{number}` needs its unit: `{}` is a yes/no metric", self.metric),
            format!("write `{hundredths}{unit}`, if that is what you mean"),
        )
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let shape = || {
            "this is not a condition; write TRACK.METRIC.STAT OP NUMBER, such as `qa.correct.diff_lower > 0`".to_owned()
        };
        let (rest, stratum) = take_stratum(&text);
        let (path, op, number) = split_comparison(&rest).ok_or_else(shape)?;
        let [track, metric, stat] = path.split('.').collect::<Vec<_>>()[..] else {
            return Err(shape());
        };
        let Some((_, stat)) = STATS.into_iter().find(|(name, _)| *name == stat) else {
            return Err(unknown_statistic(stat));
        };
        let Some((threshold, has_unit)) = read_amount(&number) else {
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

/// What stands before the operator, the operator, and what follows it.
pub(super) fn split_comparison(text: &str) -> Option<(String, Op, String)> {
    let plain = text.replace('−', "-").replace('≥', ">=").replace('≤', "<=");
    let ((subject, number), op) = OPS.iter().find_map(|(sign, op)| Some((plain.split_once(sign)?, *op)))?;
    Some((subject.trim().to_owned(), op, number.trim().to_owned()))
}

fn unknown_statistic(name: &str) -> String {
    let unknown = Diagnostic::unknown("statistic", name, STATS.map(|(known, _)| known));
    // By its spelling alone, `lower` would be taken for `losses`.
    let fix = match name {
        "lower" | "upper" => format!("say of what: `diff_{name}`, `ratio_{name}` or `mean_{name}`"),
        _ => unknown.fix().to_owned(),
    };
    format!("{}; {fix}", unknown.problem())
}

/// Splits `qa[billing].correct...` into `qa.correct...` and its stratum, whose name may contain any character.
fn take_stratum(text: &str) -> (String, Stratum) {
    let parts = text
        .split_once('[')
        .and_then(|(track, rest)| Some((track, rest.rsplit_once(']')?)));
    let Some((track, (name, after))) = parts else {
        return (text.to_owned(), Stratum::WholeTrack);
    };
    let stratum = match name.trim() {
        "*" => Stratum::Every,
        name => Stratum::Named(name.to_owned()),
    };
    (format!("{track}{after}"), stratum)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Condition, String> {
        text.to_owned().try_into()
    }

    #[test]
    fn a_condition_is_read_with_its_statistic_operator_and_unit() {
        for (text, stat, op, threshold) in [
            ("qa.correct.diff_lower > 0", Stat::Diff(Bound::Lower), Op::Above, 0.0),
            (
                "qa.correct.diff_upper<=-5pp",
                Stat::Diff(Bound::Upper),
                Op::AtMost,
                -0.05,
            ),
            (
                "qa.correct.diff ≥ −2.5 pp",
                Stat::Diff(Bound::Estimate),
                Op::AtLeast,
                -0.025,
            ),
            ("qa.usd.ratio_upper < 0.7", Stat::Ratio(Bound::Upper), Op::Below, 0.7),
            (
                "qa.usd.ratio_lower >= 1e1",
                Stat::Ratio(Bound::Lower),
                Op::AtLeast,
                10.0,
            ),
            (
                " qa.correct.mean_upper ≤ 95% ",
                Stat::Mean(Bound::Upper),
                Op::AtMost,
                0.95,
            ),
            ("qa.correct.losses == 0", Stat::Losses, Op::Equal, 0.0),
        ] {
            let condition = parse(text).unwrap();
            assert_eq!(
                (condition.stat, condition.op, condition.threshold),
                (stat, op, threshold),
                "{text}"
            );
            assert_eq!(condition.track, "qa");
            assert_eq!(condition.stratum, Stratum::WholeTrack);
        }
    }

    #[test]
    fn a_stratums_name_may_contain_dots_brackets_and_operators() {
        let condition = parse("qa[ v1.2 [old] >= x ].correct.wins > 3").unwrap();
        assert!(condition.stratum.covers(Some(&"v1.2 [old] >= x".to_owned())));
        assert!(!condition.stratum.covers(None));
        assert_eq!((condition.metric.as_str(), condition.op), ("correct", Op::Above));
        assert_eq!(parse("qa[*].correct.wins > 3").unwrap().stratum, Stratum::Every);
    }

    #[test]
    fn a_mistake_in_a_condition_is_named() {
        for (text, said) in [
            ("qa.correct.diff_lower", "TRACK.METRIC.STAT OP NUMBER"),
            ("correct.diff_lower > 0", "TRACK.METRIC.STAT OP NUMBER"),
            ("qa.correct.diff_lower = 0", "TRACK.METRIC.STAT OP NUMBER"),
            ("qa.correct.dif_lower > 0", "`diff_lower`"),
            ("qa.correct.diff_lower > nan", "`nan` is not a number"),
            ("qa.correct.diff_lower > five", "`five` is not a number"),
        ] {
            let mistake = parse(text).unwrap_err();
            assert!(mistake.contains(said), "{text}: {mistake}");
        }
    }

    #[test]
    fn a_rate_needs_its_unit_and_nothing_else_may_have_one() {
        let fix = |text, scale| {
            parse(text)
                .unwrap()
                .check_units(scale)
                .err()
                .map(|e| e.fix().to_owned())
        };
        assert_eq!(fix("qa.correct.diff_lower > 0", Scale::YesNo), None);
        assert_eq!(fix("qa.usd.ratio_upper < 70%", Scale::Unbounded), None);
        assert!(
            fix("qa.correct.diff_lower > -0.05", Scale::YesNo)
                .unwrap()
                .contains("`-5pp`")
        );
        assert!(fix("qa.correct.mean > 90", Scale::YesNo).unwrap().contains("`90%`"));
        assert!(fix("qa.correct.ratio > 1", Scale::YesNo).unwrap().contains("`diff`"));
        assert!(
            fix("qa.correct.wins > 5%", Scale::YesNo)
                .unwrap()
                .contains("plain number")
        );
        assert!(
            fix("qa.grade.diff > 5pp", Scale::Between(1.0, 5.0))
                .unwrap()
                .contains("plain number")
        );
    }

    #[test]
    fn rounding_does_not_decide_a_comparison() {
        let sum = 0.1 + 0.2;
        assert!(Op::Equal.is_met(sum, 0.3) && Op::AtMost.is_met(sum, 0.3));
        assert!(!Op::Above.is_met(sum, 0.3));
        assert!(Op::Above.is_met(0.3 + 1e-9, 0.3));
    }
}
