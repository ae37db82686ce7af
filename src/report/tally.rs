//! The words for how an item came out. The tables and the HTML report's filters both take them from here.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};

use super::tone::Tone;
use crate::analysis::{Metric, Pair};
use crate::words::count;

/// How an arm did on one item. Each has the letter that stands for it in the HTML report's data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Outcome {
    /// Its value is above that of the arm that it is compared with.
    Higher = b'h',
    Lower = b'l',
    /// It was right, and so was any arm that it is compared with.
    Right = b'r',
    Wrong = b'w',
    /// Any other tie, as of grades, or of repeats of which only some were right.
    Between = b'b',
    Unmeasured = b'-',
}

/// A group of outcomes that a reader can ask for.
#[derive(Clone, Copy, Serialize)]
pub struct Choice {
    /// Its name in links.
    key: &'static str,
    #[serde(rename = "letters", serialize_with = "Outcome::as_letters")]
    outcomes: &'static [Outcome],
    one: &'static str,
    many: &'static str,
    pub tone: Tone,
}

/// A pair's wins, ties and losses, each with a link to its items.
#[derive(Serialize)]
pub struct Tally {
    metric: String,
    pub counts: [Count; 3],
}

#[derive(Clone, Serialize)]
pub struct Count {
    pub items: usize,
    /// Such as `12 wins`.
    text: String,
    tone: Tone,
    /// The fragment of the HTML report's address that lists these items.
    pub link: String,
}

impl Outcome {
    pub fn as_letters<S: Serializer>(outcomes: &[Self], serializer: S) -> Result<S::Ok, S::Error> {
        let letters: String = outcomes.iter().map(|&outcome| char::from(outcome as u8)).collect();
        serializer.serialize_str(&letters)
    }
}

impl Choice {
    const TIE: Self = Self::new("tie", &[Outcome::Right, Outcome::Wrong, Outcome::Between], Tone::Plain).plural("ties");

    pub const KINDS_OF_TIE: [Self; 2] = [
        Self::new("both_right", &[Outcome::Right], Tone::Plain).worded("both right"),
        Self::new("both_wrong", &[Outcome::Wrong], Tone::Plain).worded("both wrong"),
    ];

    pub fn of_one_arm(repeats: usize) -> Vec<Self> {
        let mut choices = vec![
            Self::new("right", &[Outcome::Right], Tone::Plain),
            Self::new("wrong", &[Outcome::Wrong], Tone::Bad),
        ];
        if repeats > 1 {
            choices.push(Self::new("mixed", &[Outcome::Between], Tone::Wary).worded("right in some repeats"));
        }
        choices
    }

    /// The choices for a pair's `wins`, `losses` and `ties`, in that order. `wins` counts the higher values, so where
    /// lower is better it gets another name.
    pub fn of_pair(about: &Metric) -> [Self; 3] {
        if about.lower_is_better {
            [
                Self::new("higher", &[Outcome::Higher], Tone::Bad).worded("worse"),
                Self::new("lower", &[Outcome::Lower], Tone::Good).worded("better"),
                Self::TIE,
            ]
        } else {
            [
                Self::new("win", &[Outcome::Higher], Tone::Good).plural("wins"),
                Self::new("loss", &[Outcome::Lower], Tone::Bad).plural("losses"),
                Self::TIE,
            ]
        }
    }

    pub fn covers(&self, outcome: Outcome) -> bool {
        self.outcomes.contains(&outcome)
    }

    const fn new(key: &'static str, outcomes: &'static [Outcome], tone: Tone) -> Self {
        Self {
            key,
            outcomes,
            one: key,
            many: key,
            tone,
        }
    }

    const fn plural(self, many: &'static str) -> Self {
        Self { many, ..self }
    }

    const fn worded(self, words: &'static str) -> Self {
        Self {
            one: words,
            many: words,
            ..self
        }
    }
}

impl Tally {
    pub fn new(track: &str, stratum: Option<&str>, pair: &Pair, about: &Metric) -> Self {
        let counted = |choice: Choice, items: usize| {
            let view = [
                ("track", track),
                ("arm", &pair.arm),
                ("against", &pair.against),
                ("metric", &pair.metric),
                ("stratum", stratum.unwrap_or_default()),
                ("outcome", choice.key),
            ];
            Count {
                items,
                text: count(items, if items == 1 { choice.one } else { choice.many }),
                tone: choice.tone,
                link: fragment(&view),
            }
        };
        let [higher, lower, tie] = Choice::of_pair(about);
        Self {
            metric: pair.metric.clone(),
            counts: [
                counted(higher, pair.wins),
                counted(tie, pair.ties),
                counted(lower, pair.losses),
            ],
        }
    }
}

fn fragment(view: &[(&str, &str)]) -> String {
    const ENCODED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
    let given = view.iter().filter(|(_, value)| !value.is_empty());
    let fields: Vec<String> = given
        .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ENCODED)))
        .collect();
    format!("#{}", fields.join("&"))
}
