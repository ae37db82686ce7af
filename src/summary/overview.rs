//! `bench status`: where every prereg of a root stands, and the flags that follow.

use std::fmt;

use serde::Serialize;

use super::Summary;
use super::root_flags::RootFlags;
use super::survey::{Sealed, Stage, Survey, Surveyed};
use crate::journal::Status;
use crate::ledger::Overrides;
use crate::prereg::{Plan, Root};
use crate::trial::Switch;
use crate::words::count;

#[derive(Serialize)]
pub struct Overview {
    pub preregs: Vec<Entry>,
    /// Each switch as each prereg alone resolves it, sorted by name.
    pub switches: Vec<Flag>,
    #[serde(flatten)]
    pub flags: Flags,
}

/// What `gate --all` would give.
#[derive(Serialize)]
pub enum Flags {
    #[serde(rename = "flags")]
    Given(RootFlags),
    #[serde(rename = "no_flags")]
    Withheld { problem: String, fix: String },
}

#[derive(Serialize)]
pub struct Entry {
    pub id: String,
    pub state: State,
    pub run: Option<String>,
    /// Whether some arm of the run that gates had exactly today's flags.
    pub live_tested: bool,
    /// Whether that arm was asked held-out items.
    pub live_tested_on_held_out: bool,
    /// Its decisions, or why it has none.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Unsealed,
    Sealed,
    Incomplete,
    Void,
    Complete,
    Closed,
    Stale,
    Broken,
}

/// A switch as one prereg resolves it.
#[derive(Serialize)]
pub struct Flag {
    pub name: String,
    pub prereg: String,
    pub value: Switch,
    pub source: String,
}

impl Overview {
    pub fn of(root: &Root) -> Self {
        let survey = Survey::of(root);
        let no_overrides = Overrides::default();
        let overrides = survey.overrides.as_ref().unwrap_or(&no_overrides);
        let preregs = survey.preregs.iter();
        let mut switches: Vec<Flag> = preregs.flat_map(|prereg| Flag::all_of(prereg, overrides)).collect();
        switches.sort_by(|a, b| a.name.cmp(&b.name));
        let flags = match RootFlags::of(&survey, false) {
            Ok(flags) => Flags::Given(flags),
            Err(error) => Flags::Withheld {
                problem: error.diagnostic().problem().to_owned(),
                fix: error.diagnostic().fix().to_owned(),
            },
        };
        Self {
            preregs: survey.preregs.iter().map(|prereg| Entry::of(prereg, &survey)).collect(),
            switches,
            flags,
        }
    }
}

impl Flag {
    fn all_of(prereg: &Surveyed, overrides: &Overrides) -> Vec<Self> {
        let Some(plan) = &prereg.plan else { return Vec::new() };
        let summary = match &prereg.stage {
            Stage::Sealed(sealed) => sealed.result(),
            Stage::Invalid(_) | Stage::Unsealed | Stage::Broken(_) => None,
        };
        let rule = summary.and_then(Summary::shipping).map(|(name, _)| name);
        let mut flags = Vec::new();
        for (name, value) in summary.map_or(&plan.switches, |summary| &summary.switches) {
            let (value, source) = match (overrides.0.get(name), rule) {
                (Some(set), _) => (&set.value, format!("override: {}", set.reason)),
                (None, Some(rule)) => (value, format!("rule {rule}")),
                (None, None) => (value, "live value".to_owned()),
            };
            flags.push(Self {
                name: name.clone(),
                prereg: prereg.id.clone(),
                value: value.clone(),
                source,
            });
        }
        flags
    }
}

impl Entry {
    fn of(prereg: &Surveyed, survey: &Survey) -> Self {
        let without_run = |state, detail: &str| Self {
            id: prereg.id.clone(),
            state,
            run: None,
            live_tested: false,
            live_tested_on_held_out: false,
            detail: detail.to_owned(),
        };
        match (&prereg.stage, &survey.overrides) {
            (Stage::Invalid(mistake), _) => without_run(State::Broken, &format!("invalid: {}", mistake.problem())),
            (Stage::Broken(error), _) | (_, Err(error)) => without_run(State::Broken, error.diagnostic().problem()),
            (Stage::Unsealed, _) => without_run(State::Unsealed, ""),
            (Stage::Sealed(sealed), _) => match (&prereg.plan, &**sealed) {
                (
                    Some(plan),
                    Sealed {
                        summary: Some(summary), ..
                    },
                ) => Self::of_run(plan, summary),
                (_, Sealed { lapsed: Some(run), .. }) => {
                    without_run(State::Sealed, &format!("amended after run {run}"))
                }
                _ => without_run(State::Sealed, ""),
            },
        }
    }

    fn of_run(plan: &Plan, summary: &Summary) -> Self {
        let tested: Vec<&String> = summary.arms_with(&summary.switches).collect();
        let mut held_out = plan.tracks.iter().filter(|track| track.held_out_seed().is_some());
        Self {
            id: plan.id.clone(),
            state: match summary.status {
                Status::Complete if summary.closed.is_some() => State::Closed,
                Status::Complete if summary.stale.is_empty() => State::Complete,
                Status::Complete => State::Stale,
                Status::Void => State::Void,
                Status::Incomplete => State::Incomplete,
            },
            run: Some(summary.run.clone()),
            live_tested: !tested.is_empty(),
            live_tested_on_held_out: held_out.any(|track| tested.iter().any(|arm| track.arm(arm).is_some())),
            detail: summary.no_result().unwrap_or_else(|| outcome(summary)),
        }
    }
}

fn outcome(summary: &Summary) -> String {
    let mut parts = Vec::new();
    for (name, rule) in &summary.rules {
        parts.push(format!("{name}: {}", rule.outcome));
    }
    for (name, track) in &summary.tracks {
        parts.extend(track.held_out_uses.map(|uses| format!("{name}: held-out use {uses}")));
    }
    let deviations = summary.notices.deviations().len();
    if deviations > 0 {
        parts.push(count(deviations, "deviation|s"));
    }
    parts.join("; ")
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
