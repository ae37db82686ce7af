//! Small values of a prereg, each checked as it is read.

use std::fmt;
use std::time::Duration;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::trial::Usage;

/// A length of time, such as `500ms`, `90s`, `30m` or `2h`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(rename = "Span")]
pub struct TimeSpan(pub Duration);

/// Calls in a span of time, such as `600/min`, `10/s` or `1000/h`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Rate {
    pub gap: Duration,
}

/// A number, 0 or more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Amount(pub f64);

/// A regular expression, in the syntax of Rust's `regex` crate.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pattern(#[schemars(with = "String")] pub Regex);

/// USD per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For the prompt, cached tokens included.
    pub input: Amount,
    /// For the reply, reasoning included.
    pub output: Amount,
}

/// Past this, adding a span to the clock could overflow.
const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

impl TryFrom<String> for TimeSpan {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // The parser takes `M` for months, which nobody means here.
        match humantime::parse_duration(&text.to_lowercase()) {
            Ok(span) if !span.is_zero() && span <= LONGEST => Ok(Self(span)),
            Ok(_) => Err(format!(
                "`{text}` is out of range; give a duration above zero and within a year"
            )),
            Err(_) => Err(format!(
                "`{text}` is not a duration; write it with its unit, such as 500ms, 90s, 30m or 2h"
            )),
        }
    }
}

impl fmt::Display for TimeSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl TryFrom<String> for Rate {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let gap = text.split_once('/').and_then(|(calls, span)| {
            let span =
                TimeSpan::try_from(span.trim().to_owned()).or_else(|_| TimeSpan::try_from(format!("1{}", span.trim())));
            Duration::try_from_secs_f64(span.ok()?.0.as_secs_f64() / calls.trim().parse::<f64>().ok()?).ok()
        });
        gap.filter(|gap| *gap <= LONGEST)
            .map(|gap| Self { gap })
            .ok_or_else(|| format!("`{text}` is not a rate; write calls per unit of time, such as 600/min or 10/s"))
    }
}

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if number >= 0.0 {
            Ok(Self(number))
        } else {
            Err("this number is negative; write 0 or more")
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("this is not a regular expression: {cause}; correct it, with `\\` before a character that is meant literally")
        })
    }
}

impl Price {
    pub fn of(self, usage: Usage) -> f64 {
        (usage.input_tokens as f64 * self.input.0 + usage.output_tokens as f64 * self.output.0) / 1e6
    }
}
