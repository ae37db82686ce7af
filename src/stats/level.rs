//! The confidence level.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A two-sided confidence level between 0 and 1, such as 0.95.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
pub struct Level(f64);

const FIX: &str = "write it as a proportion, such as 0.95";

impl Level {
    pub fn get(self) -> f64 {
        self.0
    }

    /// The level of each of several rules, so that together they err no more often than one would (Bonferroni).
    #[must_use]
    pub fn shared_among(self, rules: usize) -> Self {
        if rules <= 1 {
            self
        } else {
            Self((1.0 - (1.0 - self.0) / rules as f64).min(1.0_f64.next_down()))
        }
    }

    /// The stricter level that errs only `share` times as often.
    pub(super) fn with_share_of_error(self, share: f64) -> Self {
        Self((1.0 - (1.0 - self.0) * share).min(1.0_f64.next_down()))
    }

    /// The chance left on each side of an interval.
    pub(super) fn tail(self) -> f64 {
        (1.0 - self.0) / 2.0
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(0.95)
    }
}

impl TryFrom<f64> for Level {
    type Error = String;

    fn try_from(level: f64) -> Result<Self, String> {
        if level > 0.0 && level < 1.0 {
            Ok(Self(level))
        } else {
            Err(format!("the level {level} is not between 0 and 1; {FIX}"))
        }
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim()
            .parse::<f64>()
            .map_err(|_| format!("the level `{text}` is not a number; {FIX}"))?
            .try_into()
    }
}
