//! Notices about what happened to a seal, or to its held-out items, before or after a run.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Severity, Wording};
use crate::words::{count, list, listed};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HistoryNotice {
    Amended {
        at: Timestamp,
        /// `None` if the record of the earlier runs was lost.
        after_run: Option<String>,
        reason: String,
        changes: Vec<String>,
    },
    HeldOutLooked {
        at: Timestamp,
        how: String,
    },
    HeldOutSeen(Overlap),
    HeldOutOverused(UsedUp),
    /// `check` found that a run would be refused.
    HeldOutUsedUp(UsedUp),
    /// `check` found that the seal no longer matches.
    SealBroken {
        problem: String,
        fix: String,
    },
    EarlierTries {
        id: String,
        runs: Vec<String>,
    },
    /// A confirmatory run began at that time in this clone, and is no longer in the root.
    RunMissing {
        run: String,
        at: Timestamp,
    },
    RepeatedComparison {
        track: String,
        /// As `ID/RUN`.
        runs: Vec<String>,
    },
    ClosedStale {
        at: Timestamp,
        reason: String,
        changed: Vec<String>,
    },
    UntestedTogether {
        switches: Vec<String>,
    },
    /// A later prereg that does not ship gives a switch its own live value, in place of one that had shipped.
    ShipUndone {
        switch: String,
        shipped_by: String,
        undone_by: String,
    },
    /// A track holds nothing out, and the prereg has had dev runs.
    TunedOnItems {
        track: String,
    },
    NoResultYet {
        id: String,
    },
    PreregRemoved {
        id: String,
    },
    DecidedWithDeviations {
        id: String,
        deviations: usize,
    },
    Superseded,
    LaterRunDiffers {
        run: String,
        run_kind: String,
        rule: String,
        outcome: String,
    },
}

/// Another run has asked some of a track's held-out items.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Overlap {
    pub track: String,
    /// The other run, as `ID/RUN`.
    pub run: String,
    pub asked: usize,
    pub held_out: usize,
}

/// Every held-out item of a track has given as many results as its plan allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UsedUp {
    pub track: String,
    pub items: usize,
    pub max_uses: usize,
    /// The runs that used them, as `ID/RUN`.
    pub runs: Vec<String>,
}

impl UsedUp {
    pub fn problem(&self) -> String {
        format!(
            "the {} of `{}` were already used by {} {}, and `max_uses` allows {}",
            count(self.items, "held-out item|s"),
            self.track,
            if self.runs.len() == 1 { "run" } else { "runs" },
            list(&self.runs, ", "),
            count(self.max_uses, "use|s")
        )
    }
}

impl Wording for HistoryNotice {
    fn severity(&self) -> Severity {
        match self {
            Self::Amended { .. }
            | Self::HeldOutLooked { .. }
            | Self::HeldOutSeen(_)
            | Self::HeldOutOverused(_)
            | Self::RunMissing { .. }
            | Self::ClosedStale { .. } => Severity::Deviation,
            Self::HeldOutUsedUp(_)
            | Self::RepeatedComparison { .. }
            | Self::UntestedTogether { .. }
            | Self::ShipUndone { .. }
            | Self::TunedOnItems { .. }
            | Self::NoResultYet { .. }
            | Self::PreregRemoved { .. }
            | Self::DecidedWithDeviations { .. }
            | Self::SealBroken { .. }
            | Self::EarlierTries { .. }
            | Self::Superseded
            | Self::LaterRunDiffers { .. } => Severity::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Amended {
                at,
                after_run,
                reason,
                changes,
            } => {
                let when = match after_run {
                    Some(run) => format!("after run {run} began"),
                    None => "when the record of any earlier runs was lost".to_owned(),
                };
                format!("amended on {}, {when} (\"{reason}\"): {}", day(at), list(changes, "; "))
            }
            Self::HeldOutLooked { at, how } => format!("a look at held-out items, recorded on {}: {how}", day(at)),
            Self::HeldOutSeen(overlap) => format!(
                "the run {} has already asked {} of the {} held-out items of `{}`",
                overlap.run, overlap.asked, overlap.held_out, overlap.track
            ),
            Self::HeldOutOverused(used) => format!(
                "the held-out items of `{}` were used past their `max_uses` of {}: {} had already used them",
                used.track,
                used.max_uses,
                list(&used.runs, ", ")
            ),
            Self::HeldOutUsedUp(used) => format!("{}, so a run would be refused", used.problem()),
            Self::SealBroken { problem, fix } => format!("{problem}; {fix}"),
            Self::EarlierTries { id, runs } => format!(
                "this is confirmatory run {} of the same plan: the files under test changed after {}; \
                 see `bench report {id} --run {}`",
                runs.len() + 1,
                list(runs, ", "),
                runs.last().map_or("", String::as_str)
            ),
            Self::RunMissing { run, at } => format!(
                "work on run {run} that began on {} is missing: it was stashed, deleted or left on another branch, \
                 so this is a second try",
                day(at)
            ),
            Self::RepeatedComparison { track, runs } => format!(
                "the same arms were already compared on the items of `{track}` by {}, and each try is one more chance \
                 of a lucky result",
                list(runs, ", ")
            ),
            Self::ClosedStale { at, reason, changed } => format!(
                "closed on {} (\"{reason}\"), when these had already changed since the run: {}",
                day(at),
                list(changed, "; ")
            ),
            Self::UntestedTogether { switches } => format!(
                "the flags {} come from different preregs, and no arm has run with all of them on",
                listed(switches)
            ),
            Self::ShipUndone {
                switch,
                shipped_by,
                undone_by,
            } => format!(
                "`{shipped_by}` shipped `{switch}`, and `{undone_by}` has undone that: it finished later, ships nothing, \
                 and lists another live value under `switches`; use `bench override` if the shipped value should stay"
            ),
            Self::TunedOnItems { track } => format!(
                "`{track}` holds no items out, so dev runs could ask the items that decide; if you tuned on them, \
                 the result is too good; next time give the track `n` and `seeds: {{dev: 1, held_out: 2}}`"
            ),
            Self::NoResultYet { id } => format!("`{id}` has no result yet, so it gives only its live values"),
            Self::PreregRemoved { id } => {
                format!("`{id}` had a result, but its prereg is gone, so it no longer sets any flag")
            }
            Self::DecidedWithDeviations { id, deviations } => format!(
                "a flag comes from `{id}`, whose run has {}; see `bench report {id}`",
                count(*deviations, "deviation|s")
            ),
            Self::Superseded => "this run was made under an earlier plan, and no longer gates".to_owned(),
            Self::LaterRunDiffers {
                run,
                run_kind,
                rule,
                outcome,
            } => format!("the later {run_kind} run {run} of this plan gave `{rule}` a {outcome}"),
        }
    }
}

fn day(at: &Timestamp) -> String {
    at.strftime("%F").to_string()
}
