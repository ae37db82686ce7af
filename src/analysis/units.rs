//! Numbers for people: rates in per cent, their differences in points, and the rest to three figures.

use schemars::JsonSchema;
use serde::Serialize;

use crate::prereg::Stat;
use crate::score::Scale;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// A yes/no metric.
    Rate,
    Seconds,
    Usd,
    Ratio,
    Number,
}

impl Unit {
    pub fn of(metric: &str, scale: Scale) -> Self {
        match (metric, scale) {
            (_, Scale::YesNo) => Self::Rate,
            ("seconds", _) => Self::Seconds,
            ("usd", _) => Self::Usd,
            _ => Self::Number,
        }
    }

    pub fn value(self, value: f64) -> String {
        match self {
            Self::Rate => format!("{}%", self.digits(value)),
            Self::Seconds => format!("{} s", self.digits(value)),
            Self::Usd => format!("${}", self.digits(value)).replace("$-", "-$"),
            Self::Ratio => format!("{}x", self.digits(value)),
            Self::Number => self.digits(value),
        }
    }

    pub fn difference(self, value: f64) -> String {
        let sign = if value > 0.0 && self != Self::Ratio { "+" } else { "" };
        if self == Self::Rate {
            format!("{sign}{} pp", self.digits(value))
        } else {
            format!("{sign}{}", self.value(value))
        }
    }

    /// A value of one of a condition's statistics, on a metric with this unit.
    pub fn of_stat(self, stat: Stat, value: f64) -> String {
        match stat {
            Stat::Diff(_) => self.difference(value),
            Stat::Mean(_) => self.value(value),
            Stat::Ratio(_) => Self::Ratio.value(value),
            Stat::Wins | Stat::Losses => value.to_string(),
        }
    }

    /// `[-21.4, +16.5]`, with signs if it is an interval for a difference.
    pub fn interval(self, lower: Option<f64>, upper: Option<f64>, signed: bool) -> String {
        let bound = |value: f64| format!("{}{}", if signed && value > 0.0 { "+" } else { "" }, self.digits(value));
        lower.zip(upper).map_or("none".to_owned(), |(lower, upper)| {
            format!("[{}, {}]", bound(lower), bound(upper))
        })
    }

    fn digits(self, value: f64) -> String {
        // Adding zero turns -0 into 0.
        let value = if self == Self::Rate { value * 100.0 } else { value } + 0.0;
        let size = value.abs();
        let decimals = match self {
            // A rate is never shown as all or nothing unless it is.
            Self::Rate if size > 0.0 && (size < 0.05 || size > 99.95 && size < 100.0) => 3,
            Self::Rate => 1,
            _ if size == 0.0 => 0,
            // Below a millisecond, a call's time is noise.
            Self::Seconds if size < 0.1 => 3,
            _ if !(1e-7..1e12).contains(&size) => return format!("{value:.2e}"),
            _ => (2.0 - size.log10().floor()).max(0.0) as usize,
        };
        let text = format!("{value:.decimals$}");
        if self == Self::Number && text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        } else {
            text
        }
    }
}
