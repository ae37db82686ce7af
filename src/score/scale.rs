//! The values that a metric can take.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::Diagnostic;

/// The values that a metric can take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    YesNo,
    /// From the first number to the second.
    Between(f64, f64),
    Unbounded,
}

impl Scale {
    pub fn limits(self) -> Option<(f64, f64)> {
        match self {
            Self::YesNo => Some((0.0, 1.0)),
            Self::Between(low, high) => Some((low, high)),
            Self::Unbounded => None,
        }
    }

    /// Whether `score` is one of its values.
    pub fn includes(self, score: f64) -> bool {
        match self {
            Self::YesNo => score == 0.0 || score == 1.0,
            Self::Between(low, high) => (low..=high).contains(&score),
            Self::Unbounded => score.is_finite(),
        }
    }

    /// Checks a scale that a plan gives under the key `scale`.
    pub(super) fn check(self) -> Result<(), Diagnostic> {
        if self.limits().is_some_and(|(low, high)| low >= high) {
            let mistake = Diagnostic::new("this scale does not rise", "give the lowest score first: [1, 5]");
            return Err(mistake.under(["scale"]));
        }
        Ok(())
    }
}
