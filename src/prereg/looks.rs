//! The value of `analysis.looks`.

use schemars::JsonSchema;
use serde::Deserialize;

const MOST_LOOKS: u8 = 10;

/// A number of looks.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "i64")]
#[schemars(inline, extend("minimum" = 1, "maximum" = MOST_LOOKS))]
pub struct LookCount(pub(super) u8);

impl Default for LookCount {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<i64> for LookCount {
    type Error = String;

    fn try_from(looks: i64) -> Result<Self, String> {
        match u8::try_from(looks) {
            Ok(looks @ 1..=MOST_LOOKS) => Ok(Self(looks)),
            _ => Err(format!(
                "a run cannot take {looks} looks; give a number from 1 to {MOST_LOOKS}, such as 5"
            )),
        }
    }
}
