//! The `command` and `python` scorers: the user's own code gives the score.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::scale::Scale;
use super::scoring::{Grader, Scoring, ScoringContext, Step};
use super::seat::Seat;
use crate::diagnostic::Diagnostic;
use crate::endpoint::{Endpoint, Function};
use crate::trial::{Cause, Outcome, Reply, Request, Void};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Command {
    /// The program and its arguments.
    run: Vec<String>,
    /// `[0, 1]` unless given.
    scale: Option<WrittenScale>,
    /// Keep the program running. It reads `{id, item, reply, seat}` and prints `{id, score}`, one a line.
    #[serde(default)]
    worker: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Python {
    function: Function,
    /// The interpreter; `python3` unless given.
    python: Option<String>,
    /// `yes_no` unless given.
    scale: Option<WrittenScale>,
}

/// `yes_no`, or the lowest and highest score, such as `[1, 5]`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(rename = "ProgramScale", extend("anyOf" = [
    {"const": "yes_no"},
    {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2},
]))]
struct WrittenScale(Scale);

impl TryFrom<Value> for WrittenScale {
    type Error = &'static str;

    fn try_from(written: Value) -> Result<Self, Self::Error> {
        if written == "yes_no" {
            return Ok(Self(Scale::YesNo));
        }
        match <[f64; 2]>::deserialize(written) {
            Ok([low, high]) => Ok(Self(Scale::Between(low, high))),
            Err(_) => Err("this is not a scale; write `yes_no`, or the lowest and highest score, such as [1, 5]"),
        }
    }
}

/// What differs between the two kinds of scoring program.
pub(super) trait Program {
    fn endpoint(&self) -> Endpoint;

    fn scale_of_scores(&self) -> Scale;
}

impl Program for Command {
    fn endpoint(&self) -> Endpoint {
        Endpoint::scoring_command(self.run.clone(), self.worker)
    }

    fn scale_of_scores(&self) -> Scale {
        self.scale.map_or(Scale::Between(0.0, 1.0), |written| written.0)
    }
}

impl Program for Python {
    fn endpoint(&self) -> Endpoint {
        Endpoint::scoring_function(self.function.clone(), self.python.clone())
    }

    fn scale_of_scores(&self) -> Scale {
        self.scale.map_or(Scale::YesNo, |written| written.0)
    }
}

impl<P: Program> Scoring for P {
    fn scale(&self) -> Scale {
        self.scale_of_scores()
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn check(&self) -> Result<(), Diagnostic> {
        self.scale().check()?;
        self.endpoint().check()
    }

    fn score(&self, _: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        Ok(Step::Ask)
    }

    fn grader(&self) -> Option<&dyn Grader> {
        Some(self)
    }
}

impl<P: Program> Grader for P {
    fn request(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Request, Diagnostic> {
        let input = json!({"item": seat.item, "reply": seat.last.indented_answer(), "seat": seat.to_json()});
        Ok(Request::from_prompt(input.to_string()))
    }

    fn read(&self, said: &Reply) -> Outcome {
        let scale = self.scale_of_scores();
        if let Some(score) = score_in(&said.text, scale) {
            return Outcome::Score(score);
        }
        let wanted = match scale {
            Scale::Between(low, high) => format!("a number from {low} to {high}"),
            Scale::YesNo | Scale::Unbounded => "true, false, 1 or 0 (for other scores, set `scale`)".to_owned(),
        };
        Outcome::Void(Void::new(Cause::NoVerdict, format!("not {wanted}: {}", said.text)))
    }

    fn program(&self) -> Option<Endpoint> {
        Some(self.endpoint())
    }
}

fn score_in(said: &str, scale: Scale) -> Option<f64> {
    if scale == Scale::YesNo
        && let Ok(passed) = said.to_ascii_lowercase().parse::<bool>()
    {
        return Some(passed.into());
    }
    said.parse().ok().filter(|score| scale.includes(*score))
}
