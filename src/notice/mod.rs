//! What a reader should know about a result besides its numbers: deviations from the plan, and warnings.
//!
//! A notice is a fact with fields. It is stored as `{"kind": ..., fields}`, and becomes a sentence only when it is
//! shown. Each origin has an enum of its own, and a variant's name is the public `kind` that CI can match.

mod analysis;
mod history;
mod plan;
mod run;
mod table;

use std::fmt;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use analysis::AnalysisNotice;
pub use history::{HistoryNotice, Overlap, UsedUp};
pub use plan::PlanNotice;
pub use run::{ArmCount, ModelUser, RunNotice, Uneven};
pub use table::TableNotice;

use crate::words::Prose;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The run departed from its sealed plan.
    Deviation,
    /// The run kept to its plan, but something weakens the result.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Notice {
    Plan(PlanNotice),
    History(HistoryNotice),
    Run(RunNotice),
    Analysis(AnalysisNotice),
    Table(TableNotice),
    Earlier(EarlierNotice),
}

/// A finished sentence, which is all that a journal of format 1 kept of a notice.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EarlierNotice {
    EarlierRelease { severity: Severity, text: String },
}

/// How the notices of one origin are told to a reader.
trait Wording {
    fn severity(&self) -> Severity;
    /// One sentence, without a capital or a full stop.
    fn text(&self) -> String;
}

impl Wording for EarlierNotice {
    fn severity(&self) -> Severity {
        let Self::EarlierRelease { severity, .. } = self;
        *severity
    }

    fn text(&self) -> String {
        let Self::EarlierRelease { text, .. } = self;
        text.clone()
    }
}

impl Notice {
    pub fn from_earlier_release(severity: Severity, text: String) -> Self {
        Self::Earlier(EarlierNotice::EarlierRelease { severity, text })
    }

    fn wording(&self) -> &dyn Wording {
        match self {
            Self::Plan(notice) => notice,
            Self::History(notice) => notice,
            Self::Run(notice) => notice,
            Self::Analysis(notice) => notice,
            Self::Table(notice) => notice,
            Self::Earlier(notice) => notice,
        }
    }

    pub fn severity(&self) -> Severity {
        self.wording().severity()
    }

    /// The stable name of this kind of notice, such as `split_pairs`.
    pub fn kind(&self) -> String {
        let stored = serde_json::json!(self);
        stored["kind"].as_str().unwrap_or_default().to_owned()
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.wording().text())
    }
}

impl From<PlanNotice> for Notice {
    fn from(notice: PlanNotice) -> Self {
        Self::Plan(notice)
    }
}

impl From<HistoryNotice> for Notice {
    fn from(notice: HistoryNotice) -> Self {
        Self::History(notice)
    }
}

impl From<RunNotice> for Notice {
    fn from(notice: RunNotice) -> Self {
        Self::Run(notice)
    }
}

impl From<AnalysisNotice> for Notice {
    fn from(notice: AnalysisNotice) -> Self {
        Self::Analysis(notice)
    }
}

impl From<TableNotice> for Notice {
    fn from(notice: TableNotice) -> Self {
        Self::Table(notice)
    }
}

/// The notices of one result, each once, in the order in which they were found.
///
/// Flattened into a public JSON object, it gives the fields `deviations`, `warnings` and `notices`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(into = "NoticeLists")]
#[schemars(with = "NoticeLists")]
pub struct Notices(IndexSet<Notice>);

impl Notices {
    pub fn push(&mut self, notice: impl Into<Notice>) {
        self.0.insert(notice.into());
    }

    pub fn iter(&self) -> impl Iterator<Item = &Notice> {
        self.0.iter()
    }

    /// The sentences of the deviations.
    pub fn deviations(&self) -> Vec<Prose> {
        self.sentences(Severity::Deviation)
    }

    /// The sentences of the warnings.
    pub fn warnings(&self) -> Vec<Prose> {
        self.sentences(Severity::Warning)
    }

    fn sentences(&self, severity: Severity) -> Vec<Prose> {
        self.iter()
            .filter(|notice| notice.severity() == severity)
            .map(|notice| notice.to_string().into())
            .collect()
    }
}

impl<N: Into<Notice>> Extend<N> for Notices {
    fn extend<I: IntoIterator<Item = N>>(&mut self, notices: I) {
        self.0.extend(notices.into_iter().map(Into::into));
    }
}

impl<N: Into<Notice>> FromIterator<N> for Notices {
    fn from_iter<I: IntoIterator<Item = N>>(notices: I) -> Self {
        Self(notices.into_iter().map(Into::into).collect())
    }
}

#[derive(Serialize, JsonSchema)]
struct NoticeLists {
    /// Where the run departed from its plan: the texts of the notices of that severity.
    deviations: Vec<Prose>,
    /// What else weakens the result: the texts of the notices of that severity.
    warnings: Vec<Prose>,
    /// Every deviation and warning, each with a stable `kind`.
    #[schemars(default)]
    notices: Vec<WordedNotice>,
}

/// A deviation or a warning.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Notice")]
struct WordedNotice {
    /// A stable name, such as `split_pairs`.
    kind: String,
    severity: Severity,
    /// A sentence for people. Its wording may change between releases.
    text: Prose,
}

impl From<Notices> for NoticeLists {
    fn from(notices: Notices) -> Self {
        let worded = notices.iter().map(|notice| WordedNotice {
            kind: notice.kind(),
            severity: notice.severity(),
            text: notice.to_string().into(),
        });
        Self {
            deviations: notices.deviations(),
            warnings: notices.warnings(),
            notices: worded.collect(),
        }
    }
}
