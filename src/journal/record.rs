//! The events of a journal. Their JSON is a stored format: fields may be added, never changed.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::notice::{Notice, Severity};
use crate::trial::{Item, Reply, Void};

/// The hash of each file under test, by its path from the root.
pub type Fingerprint = BTreeMap<String, String>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// Opens every file.
    Start(Box<Start>),
    /// An item, stored before it is first asked.
    Item {
        track: String,
        index: usize,
        columns: Item,
    },
    /// A call is about to be made. Written only under a budget of calls, which must hold across a kill.
    Sent {},
    /// The seat's reply, with the scores that needed no further call.
    Answer(Answered),
    /// What a judge or a scoring program made of an answer.
    Verdict {
        trial: Place,
        metric: String,
        score: f64,
        reply: Reply,
    },
    /// A call that failed for good. With a `metric` it is the scorer's, and otherwise the seat's.
    Void {
        trial: Place,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        metric: Option<String>,
        failed: Failed,
    },
    /// An attempt that failed and may be made again.
    Retry(Failed),
    CanaryPassed {
        endpoint: String,
        reply: Reply,
    },
    CanaryFailed(Failed),
    /// Time since the invocation began, so that a budget of time holds across a kill.
    Tick {
        seconds: f64,
    },
    End(End),
}

/// Which trial a record is about. `item` is the item's index in its track.
#[derive(Debug, Serialize, Deserialize)]
pub struct Place {
    pub track: String,
    pub item: usize,
    pub arm: String,
    pub repeat: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answered {
    pub trial: Place,
    /// The successful attempt alone, without queueing or backoff.
    pub seconds: f64,
    /// Why this counts as no answer, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_answer: Option<String>,
    pub scores: BTreeMap<String, f64>,
    /// What a scorer saw in the reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// `None` if the trial overran its time.
    pub reply: Option<Reply>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failed {
    pub endpoint: String,
    pub void: Void,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<Box<Reply>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub run: String,
    pub kind: Kind,
    /// The hash of the plan that the run is under.
    pub experiment: String,
    /// Tells invocations apart. One that fills a file goes on in another with the same value.
    pub invocation: String,
    pub at: Timestamp,
    /// The release that wrote this.
    pub bench: String,
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The endpoint that judged in place of the plan's, without its unsealed keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<serde_json::Value>,
    pub fingerprint: Fingerprint,
    pub terms: SealContext,
}

/// What a summary needs to know from outside its run, as it stood when an invocation began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredContext")]
pub struct SealContext {
    pub tolerate_voids: usize,
    /// By track: how many confirmatory runs its held-out items have given, this one included.
    pub held_out_uses: IndexMap<String, usize>,
    /// The warnings about the plan, and what the seal's history says of this run.
    pub notices: Vec<Notice>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredContext {
    tolerate_voids: usize,
    held_out_uses: IndexMap<String, usize>,
    notices: Vec<Notice>,
    deviations: Vec<String>,
    warnings: Vec<String>,
}

impl From<StoredContext> for SealContext {
    fn from(stored: StoredContext) -> Self {
        let deviations = stored
            .deviations
            .into_iter()
            .map(|text| Notice::from_earlier_release(Severity::Deviation, text));
        let warnings = stored
            .warnings
            .into_iter()
            .map(|text| Notice::from_earlier_release(Severity::Warning, text));
        Self {
            tolerate_voids: stored.tolerate_voids,
            held_out_uses: stored.held_out_uses,
            notices: deviations.chain(warnings).chain(stored.notices).collect(),
        }
    }
}

impl SealContext {
    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(move |notice| notice.severity() == severity)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The first run under a seal and fingerprint. Only this kind gates.
    Confirmatory,
    /// A further run, asked for with `--again`.
    Replication,
    /// A run with `--dev`, or a comparison of existing scores.
    Exploratory,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    AskAndJudge,
    AskOnly,
    JudgeOnly,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub seconds: f64,
    /// `None` if the invocation did all that it had to do.
    pub stop: Option<Stop>,
    /// Given only if it differs from the start's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Void,
    Interrupted,
    /// This total of the budget is spent.
    Budget(String),
    /// A reply did not say how much of this total it used.
    Unmetered(String),
}

/// Share `index` of `of`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    of: u32,
}

impl Shard {
    pub fn count(self) -> u32 {
        self.of
    }

    /// The shard, of as many as this one is among, that takes the item at this index.
    pub fn taking(self, item: usize) -> Self {
        Self {
            index: (item % self.of as usize) as u32 + 1,
            ..self
        }
    }

    pub fn takes(self, item: usize) -> bool {
        self.taking(item) == self
    }

    /// Its part of a total. The parts add up to the total, and the shards with the most items get the remainder.
    pub fn share(self, total: u64) -> u64 {
        total / u64::from(self.of) + u64::from(u64::from(self.index) <= total % u64::from(self.of))
    }

    pub fn in_file_name(self) -> String {
        format!("shard-{}-of-{}", self.index, self.of)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, of)| {
            Some(Self {
                index: index.parse().ok()?,
                of: of.parse().ok()?,
            })
        });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, such as 2/8")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Confirmatory => "confirmatory",
            Self::Replication => "replication",
            Self::Exploratory => "exploratory",
        })
    }
}
