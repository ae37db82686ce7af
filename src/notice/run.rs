//! Notices about how a run's calls went, as its journal shows it.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};
use crate::words::{count, list};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunNotice {
    SplitPairs {
        pairs: usize,
    },
    ToleratedVoids {
        voids: usize,
    },
    JudgeReplaced {
        judge: String,
    },
    CalibrationRetried {
        metric: String,
        failures: usize,
    },
    FingerprintChanged {
        files: Vec<String>,
    },
    ModelChanged {
        of: ModelUser,
        models: Vec<String>,
    },
    HeldOutReused {
        track: String,
        uses: usize,
    },
    LimitNotApplied {
        limit: String,
    },
    AddressChanged {
        endpoint: String,
    },
    ScorersChanged {
        track: String,
        metric: String,
        trials: usize,
    },
    UnevenFailures(Uneven),
    UnevenNoAnswer(Uneven),
    CutOff {
        track: String,
        arms: Vec<ArmCount>,
    },
    NothingRead {
        track: String,
        metric: String,
        arm: String,
        unread: usize,
        replies: usize,
    },
    /// A dev run asked only the items that had failed in `run`.
    ChosenFailures {
        run: String,
    },
    Redacted {
        replies: usize,
    },
}

/// In how many of an arm's trials something happened.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArmCount {
    pub arm: String,
    pub trials: usize,
}

/// Two arms, of which one met something more often than chance explains.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Uneven {
    pub track: String,
    pub more: ArmCount,
    pub fewer: ArmCount,
}

impl Uneven {
    /// `what` goes between an arm's name and its count of trials.
    fn text(&self, what: &str) -> String {
        let Self { track, more, fewer } = self;
        let trials = count(more.trials, "trial|s");
        format!(
            "on `{track}`, `{}` {what} {trials}, against {} for `{}`",
            more.arm,
            count(fewer.trials, ""),
            fewer.arm
        )
    }
}

/// Who asked a model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelUser {
    Arm(String),
    Judge(String),
}

impl Wording for RunNotice {
    fn severity(&self) -> Severity {
        match self {
            Self::SplitPairs { .. }
            | Self::ToleratedVoids { .. }
            | Self::JudgeReplaced { .. }
            | Self::CalibrationRetried { .. }
            | Self::FingerprintChanged { .. }
            | Self::ModelChanged { .. }
            | Self::AddressChanged { .. }
            | Self::ScorersChanged { .. }
            | Self::UnevenFailures(_) => Severity::Deviation,
            Self::HeldOutReused { .. }
            | Self::LimitNotApplied { .. }
            | Self::UnevenNoAnswer(_)
            | Self::CutOff { .. }
            | Self::NothingRead { .. }
            | Self::ChosenFailures { .. }
            | Self::Redacted { .. } => Severity::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::SplitPairs { pairs } => format!(
                "{}: the run was stopped and resumed, so on these items the arms were not asked side by side",
                count(*pairs, "split pair|s")
            ),
            Self::ToleratedVoids { voids } => format!(
                "{}: the means leave these trials out, and the intervals and conditions assume the worst of them",
                count(*voids, "tolerated void|s")
            ),
            Self::JudgeReplaced { judge } => format!("the judge was replaced for some verdicts by {judge}"),
            Self::CalibrationRetried { metric, failures } => format!(
                "the judge of `{metric}` fell short of `require` in {}, and met it only when it was checked again",
                count(*failures, "check|s")
            ),
            Self::FingerprintChanged { files } => {
                format!("the fingerprint changed during the run: {}", list(files, ", "))
            }
            Self::ModelChanged { of, models } => {
                let whose = match of {
                    ModelUser::Arm(name) => format!("the arm `{name}`"),
                    ModelUser::Judge(name) => format!("the judge `{name}`"),
                };
                format!("the model reported for {whose} changed: {}", list(models, ", "))
            }
            Self::HeldOutReused { track, uses } => format!(
                "this is use {uses} of the held-out items of `{track}`, and each use makes a lucky result likelier"
            ),
            Self::AddressChanged { endpoint } => format!(
                "the address of `{endpoint}` changed when the run was resumed, so its replies may come from two systems"
            ),
            Self::ScorersChanged { track, metric, trials } => format!(
                "an earlier release began this run, and today's scorer of `{track}.{metric}` would read {} differently; \
                 the stored scores were kept, so not all trials were scored by the same rules",
                count(*trials, "stored trial|s")
            ),
            Self::UnevenFailures(uneven) => format!(
                "{}; only the attempts that worked were scored, which can flatter the arm that failed more",
                uneven.text("had a failed attempt in")
            ),
            Self::UnevenNoAnswer(uneven) => format!(
                "{}; each of those got the worst score, so check for a filter or a limit that only one arm meets",
                uneven.text("gave no answer in")
            ),
            Self::CutOff { track, arms } => {
                let counts = arms
                    .iter()
                    .map(|one| format!("{} for `{}`", count(one.trials, ""), one.arm));
                format!(
                    "on `{track}`, replies were cut off at the token limit and scored as they were: {}; \
                     the result may measure that limit, so consider raising it",
                    list(&counts.collect::<Vec<_>>(), ", ")
                )
            }
            Self::NothingRead {
                track,
                metric,
                arm,
                unread,
                replies,
            } => format!(
                "the scorer of `{track}.{metric}` found nothing to read in {} of the {} replies of `{arm}`, and gave \
                 them the worst score; read a few with `bench show`, then ask for a fixed format or set `extract`",
                count(*unread, ""),
                count(*replies, "")
            ),
            Self::ChosenFailures { run } => format!(
                "only items that failed in {run} were asked, so these numbers say nothing of the other items; \
                 ask the whole dev cohort before you trust a gain"
            ),
            Self::Redacted { replies } => format!(
                "a secret was struck from {} before storing; built-in scorers read the original text, \
                 while judges and scoring programs read the altered text",
                count(*replies, if *replies == 1 { "reply" } else { "replies" })
            ),
            Self::LimitNotApplied { limit } => {
                format!("`per_item.{limit}` could not be applied to replies that do not report their {limit}")
            }
        }
    }
}
