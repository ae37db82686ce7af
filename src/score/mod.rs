//! Scorers: a reply becomes a score, or a request for a judge and a way to read its reply. Nothing here calls.

mod action;
mod choice;
mod judge;
pub mod lookup;
mod metrics;
mod number;
pub mod scm;
#[cfg(test)]
mod tests;
mod text;
mod verdict;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use action::{canonical, proposed};
pub use judge::{Canary, Judge};
pub use metrics::{CORRECT, Scores};

use crate::causal::LinkGraph;
use crate::diagnostic::Diagnostic;
use crate::setting::{Amount, Pattern};
use crate::trial::{Cause, Fields, Item, Outcome, Reply, Template, Void};
use crate::words::shorten;
use number::Decimal;

/// How a reply is scored. Higher is better.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "kind", deny_unknown_fields)]
pub enum Scorer {
    /// The reply is the answer, ignoring case, spacing, marks around it and a final full stop.
    Exact {},
    /// The answer occurs in the reply.
    Contains {},
    /// The reply's last number is the answer's last number.
    Number {
        /// How far apart the two may be.
        #[serde(default)]
        tolerance: Amount,
    },
    /// The reply picks the answer from a set of labels.
    Choice {
        /// The labels; the file's distinct answers unless given.
        choices: Option<Vec<String>>,
    },
    /// The reply matches a pattern.
    Regex {
        pattern: Pattern,
        /// Score 1 when it does not match.
        #[serde(default)]
        absent: bool,
    },
    /// The seat called a tool.
    Tool {
        /// The tool's name.
        name: String,
        /// Arguments that the call must have. Others are ignored.
        #[serde(default)]
        arguments: Fields,
    },
    /// A program reads `{"item", "reply"}` on its standard input and prints a number from 0 to 1.
    Command {
        /// The program and its arguments.
        run: Vec<String>,
    },
    /// A judge says whether the reply is correct, or grades it on a scale.
    Judge(Judge),
    #[serde(skip)]
    Lookup,
    #[serde(skip)]
    FalseLinks,
    #[serde(skip)]
    World(scm::Reading),
}

/// The values that a metric can take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    YesNo,
    /// From the first number to the second.
    Between(f64, f64),
    Unbounded,
}

/// What a track's scorers know beyond one item.
#[derive(Default)]
pub struct ScoringContext {
    /// The labels of a `choice` scorer that lists none.
    pub choices: Vec<String>,
    /// The graph as it is when the run starts.
    pub graph: Option<LinkGraph>,
}

pub enum Step {
    /// `note` says what the scorer saw, where the reply does not make that plain.
    Scored { score: f64, note: Option<String> },
    /// A judge or a program must be asked.
    Ask,
}

impl Scale {
    pub fn limits(self) -> Option<(f64, f64)> {
        match self {
            Self::YesNo => Some((0.0, 1.0)),
            Self::Between(low, high) => Some((low, high)),
            Self::Unbounded => None,
        }
    }

    /// The score of a trial with no answer.
    pub fn lowest(self) -> f64 {
        self.limits().map_or(0.0, |(low, _)| low)
    }
}

impl Scorer {
    pub fn scale(&self) -> Scale {
        match self {
            Self::Command { .. } => Scale::Between(0.0, 1.0),
            Self::Judge(Judge {
                scale: Some([low, high]),
                ..
            }) => Scale::Between(*low, *high),
            Self::FalseLinks => Scale::Unbounded,
            _ => Scale::YesNo,
        }
    }

    /// Whether it counts mistakes, so that less is better.
    pub fn counts_faults(&self) -> bool {
        matches!(
            self,
            Self::FalseLinks | Self::World(scm::Reading::Wrong | scm::Reading::CantTell)
        )
    }

    pub fn judge(&self) -> Option<&Judge> {
        match self {
            Self::Judge(judge) => Some(judge),
            _ => None,
        }
    }

    pub fn reads(&self, column: &str) -> bool {
        match self {
            Self::Exact {} | Self::Contains {} | Self::Number { .. } | Self::Choice { .. } => column == "answer",
            Self::Judge(judge) => judge.reads(column),
            _ => false,
        }
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        match self {
            Self::Judge(judge) => judge.check(),
            Self::Choice { choices: Some(choices) } if choices.len() < 2 => {
                Err(Diagnostic::new("there is nothing to choose between", "list two or more labels").under(["choices"]))
            }
            _ => Ok(()),
        }
    }

    /// Refuses an item whose answer no reply could match.
    pub fn check_answers(&self, item: &Item, background: &ScoringContext) -> Result<(), Diagnostic> {
        for answer in item.answers() {
            match self {
                Self::Number { .. } if Decimal::last_in(answer).is_none() => {
                    let problem = format!(
                        "the answer `{}` holds no number for the `number` scorer",
                        shorten(answer, 80)
                    );
                    return Err(Diagnostic::new(problem, "write it in digits, or use another scorer"));
                }
                Self::Number { .. } if number::is_misread(answer) => {
                    let problem = format!("the `number` scorer could misread the answer `{}`", shorten(answer, 80));
                    return Err(Diagnostic::new(
                        problem,
                        "write it as one number with a decimal point, such as -1234.5, or use `exact`",
                    ));
                }
                Self::Choice { choices } => {
                    let labels = choices.as_ref().unwrap_or(&background.choices);
                    if !labels.iter().any(|label| label == answer.trim()) {
                        let problem = format!("the answer `{}` is not one of the `choices`", shorten(answer, 80));
                        return Err(Diagnostic::new(
                            problem,
                            format!("add it to them, or use one of: {}", labels.join(", ")),
                        ));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Scores a reply, or says that someone must be asked. A void here is the seat's: its reply is in no known format.
    pub fn score(&self, item: &Item, reply: &Reply, background: &ScoringContext) -> Result<Step, Void> {
        let text = text::without_reasoning(&reply.text);
        let any_answer = |matches: &dyn Fn(&str) -> bool| item.answers().into_iter().any(matches);
        let right = match self {
            Self::Exact {} => any_answer(&|answer| text::exact(text, answer)),
            Self::Contains {} => any_answer(&|answer| text::contains(text, answer)),
            Self::Number { tolerance } => Decimal::last_in(text).is_some_and(|given| {
                any_answer(&|answer| {
                    Decimal::last_in(answer).is_some_and(|answer| given.is_within(tolerance.0, &answer))
                })
            }),
            Self::Choice { choices } => choice::pick(text, choices.as_ref().unwrap_or(&background.choices))
                .is_some_and(|pick| any_answer(&|answer| answer.trim() == pick)),
            // The whole text, or a reply that only mentions `<think>` could hide what must be absent.
            Self::Regex { pattern, absent } => pattern.0.is_match(&reply.text) != *absent,
            Self::Tool { name, arguments } => proposed(reply, name, arguments),
            Self::World(reading) => scm::read(item, text) == *reading,
            Self::Lookup | Self::FalseLinks => {
                let graph = background
                    .graph
                    .as_ref()
                    .expect("a lookup track's graph is loaded before its seat is asked");
                let case = lookup::read(graph, item, reply)?;
                let shown = if case.shown.is_empty() {
                    "none".to_owned()
                } else {
                    case.shown.join("; ")
                };
                return Ok(match self {
                    Self::Lookup => Step::Scored {
                        score: case.correct.into(),
                        note: Some(format!("links shown: {shown}")),
                    },
                    _ => Step::Scored {
                        score: case.false_links as f64,
                        note: None,
                    },
                });
            }
            Self::Command { .. } | Self::Judge(_) => return Ok(Step::Ask),
        };
        Ok(Step::Scored {
            score: right.into(),
            note: None,
        })
    }

    /// What to send the judge or the program after [`Step::Ask`].
    pub fn prompt(&self, item: &Item, reply: &Reply) -> Result<String, Diagnostic> {
        let text = text::without_reasoning(&reply.text).trim();
        match self {
            Self::Judge(judge) => judge.prompt(item, text),
            _ => Ok(json!({"item": item, "reply": text}).to_string()),
        }
    }

    /// Reads what the judge or the program said.
    pub fn read(&self, said: &Reply) -> Outcome {
        match (self, said.text.parse::<f64>()) {
            (Self::Judge(judge), _) => judge.read(said),
            (_, Ok(score)) if (0.0..=1.0).contains(&score) => Outcome::Score(score),
            _ => Outcome::Void(Void::new(
                Cause::NoVerdict,
                format!("not a number from 0 to 1: {}", said.text),
            )),
        }
    }
}

/// Renders a template for one item, and names the missing column if that is why it fails.
pub fn render<'a>(
    template: &Template,
    item: &Item,
    lookup: impl Fn(&str) -> Option<&'a Value>,
) -> Result<String, Diagnostic> {
    template.render(&lookup).map_err(|error| {
        let id = shorten(item.id(), 80);
        match template.names().find(|name| lookup(name).is_none()) {
            Some(name) => Diagnostic::new(
                format!("this template reads `{name}`, and item `{id}` has no such column"),
                Diagnostic::unknown("column", name, item.columns.keys()).fix(),
            ),
            None => Diagnostic::new(
                format!("this template fails on item `{id}`: {error}"),
                "correct the template or the item",
            ),
        }
    })
}
