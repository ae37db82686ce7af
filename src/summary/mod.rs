//! A journal becomes numbers, ship decisions and flags. The types here are the public JSON of `--json`.

mod changed_scorers;
mod deviations;
mod flags;
mod forecast;
mod gate;
mod hidden_effects;
mod judges;
mod looks;
mod of_run;
mod overview;
mod root_flags;
mod stored;
mod survey;
mod unfinished;
mod verify;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

pub use forecast::{AuditForecast, Forecast, TrackForecast, planned_sheets};
pub use gate::Gate;
pub use judges::{AuditProgress, calibration};
pub use looks::LooksSummary;
pub use overview::{Flags, Overview};
pub use root_flags::{FlagSource, RootFlags};
pub use survey::Survey;
pub use unfinished::{Counts, VoidGroup};
pub use verify::verify;

use crate::analysis::{CalibrationSummary, RuleSummary, TrackSummary};
use crate::design::Findings;
use crate::journal::{Kind, Status};
use crate::ledger::Override;
use crate::notice::Notices;
use crate::seal::Closing;
use crate::stats::Level;
use crate::trial::Switches;
use crate::words::{Prose, list, shorten};

/// The version of the summary's JSON. New fields do not raise it.
const FORMAT: u32 = 1;

/// The result of a run, or of a comparison of existing scores. Rates are proportions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Summary {
    /// The version of this format.
    pub format: u32,
    /// The prereg's id.
    pub id: String,
    /// The run's folder, such as `001` or `dev-001`.
    pub run: String,
    pub kind: Kind,
    pub status: Status,
    /// Trials for which nothing was measured.
    pub voids: usize,
    /// Items whose arms were asked in different invocations.
    pub split_pairs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hypothesis: Option<String>,
    /// The level of the intervals under `tracks`.
    pub level: Level,
    /// Absent unless the run may stop early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub looks: Option<LooksSummary>,
    pub arms: IndexMap<String, ArmSummary>,
    pub tracks: IndexMap<String, TrackSummary>,
    pub rules: IndexMap<String, RuleSummary>,
    /// The flags: the switches of the first arm that ships, or else the live values, with any overrides.
    pub switches: Switches,
    /// By `TRACK.METRIC`: how each judge that has `require` did on its labelled rows.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub calibration: IndexMap<String, CalibrationSummary>,
    /// Absent until an audit has been drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<AuditProgress>,
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(flatten)]
    pub notices: Notices,
    pub trials: Counts,
    /// What failed, and what it said.
    pub causes: Vec<VoidGroup>,
    /// Why the run is not complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Prose>,
    /// How to go on with a run that is not complete, or is stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Prose>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// The hash of the run's seal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seal: Option<String>,
    /// The files under test that have changed since the run. If there are any, the run does not gate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<String>,
    /// An amendment has replaced the plan that it ran under, so it does not gate.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    /// Given if `bench close` has made this run's decision final.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed: Option<Closing>,
    /// The operator's calls that replace switches.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub overrides: IndexMap<String, Override>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ArmSummary {
    /// Whether its switches are the ones that were live at sealing.
    pub live: bool,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub switches: Switches,
    /// What it asked: a model, an address or a command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asks: Vec<Prose>,
    /// Which of `system`, `prompt` and `params` set it apart from another arm.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differs_in: Vec<String>,
}

/// What a run has spent, with retries, canary and judge calls.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cost {
    pub calls: u64,
    pub retries: u64,
    /// Replies that `--reuse` took from earlier dev runs. They are not among `calls`, `tokens` or `usd`.
    #[schemars(default)]
    pub reused: u64,
    /// Null if some reply did not report its tokens.
    pub tokens: Option<u64>,
    /// Null if some reply's cost is unknown.
    pub usd: Option<f64>,
    /// Calls that were stopped at `per_item.time`, before they said what they had used. With any, the true `tokens` and
    /// `usd` may be higher.
    #[schemars(default)]
    pub overruns: u64,
    /// Wall-clock time.
    pub seconds: f64,
}

impl Summary {
    /// In one sentence, why the run cannot be relied on, if it cannot.
    pub fn no_result(&self) -> Option<String> {
        let Some(stopped) = &self.stopped else {
            let changed = list(&self.stale, ", ");
            return (!self.stale.is_empty())
                .then(|| format!("run {} is stale: changed since it finished: {changed}", self.run));
        };
        let state = if self.status == Status::Void {
            "void"
        } else {
            "incomplete"
        };
        let mut sentence = format!("the result is {state}: {stopped}");
        for group in self.causes.iter().take(2) {
            let said = shorten(&group.said, 240);
            sentence += &format!("; `{}` {}{}: {said}", group.endpoint, group.cause, group.on_items());
        }
        Some(sentence)
    }

    /// A summary with nothing in it yet.
    pub fn new(id: &str, run: &str, kind: Kind, status: Status, level: Level) -> Self {
        Self {
            format: FORMAT,
            id: id.to_owned(),
            run: run.to_owned(),
            kind,
            status,
            voids: 0,
            split_pairs: 0,
            hypothesis: None,
            level,
            looks: None,
            arms: IndexMap::new(),
            tracks: IndexMap::new(),
            rules: IndexMap::new(),
            switches: Switches::new(),
            calibration: IndexMap::new(),
            audit: None,
            findings: Findings::default(),
            notices: Notices::default(),
            trials: Counts::default(),
            causes: Vec::new(),
            stopped: None,
            next: None,
            cost: None,
            seal: None,
            stale: Vec::new(),
            superseded: false,
            closed: None,
            overrides: IndexMap::new(),
        }
    }
}
