//! The records that open and close an invocation: one process's work on a run.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shard::Shard;
use crate::notice::{Notice, Severity};

/// The hash of each file under test, by its path from the root.
pub type Fingerprint = BTreeMap<String, String>;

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
    /// A digest of the address of each endpoint that it may call over HTTP.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub addresses: BTreeMap<String, String>,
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

/// Format 1 kept finished sentences where format 2 keeps notices.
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
    /// `bench calibrate`, which has only labelled rows graded.
    Calibrate,
    /// It makes no call, and stores an audit's draw or labels.
    Label,
}

impl Mode {
    pub fn asks_seat(self) -> bool {
        match self {
            Self::AskAndJudge | Self::AskOnly => true,
            Self::JudgeOnly | Self::Calibrate | Self::Label => false,
        }
    }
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

/// Why an invocation stopped with work left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Void,
    Interrupted,
    /// This total of the budget is spent.
    Budget(Total),
    /// A reply did not say how much of this total it used.
    Unmetered(Total),
}

/// A total that a budget can limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Total {
    Calls,
    Tokens,
    Usd,
    Time,
}

impl fmt::Display for Total {
    /// Writes its key under `budget`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Calls => "calls",
            Self::Tokens => "tokens",
            Self::Usd => "usd",
            Self::Time => "time",
        })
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
