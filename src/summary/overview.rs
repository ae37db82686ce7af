//! `bench status`: where every prereg of a root stands, and how each resolves its switches.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::{Origin, Summary};
use crate::error::Result;
use crate::journal::Status;
use crate::ledger::{Overrides, Seal};
use crate::prereg::{Plan, Prereg, Root};
use crate::trial::Switch;
use crate::words::count;

#[derive(Default, Serialize)]
pub struct Overview {
    pub preregs: Vec<Entry>,
    /// Sorted by name.
    pub switches: Vec<Flag>,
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
        let mut overview = Self::default();
        root.preregs()
            .into_iter()
            .for_each(|(id, file)| overview.add(id, &file));
        overview.switches.sort_by(|a, b| a.name.cmp(&b.name));
        overview
    }

    fn add(&mut self, id: String, file: &Path) {
        let prereg = match Prereg::load(file) {
            Ok(prereg) => prereg,
            Err(mistake) => {
                return self.preregs.push(Entry::without_run(
                    id,
                    State::Broken,
                    &format!("invalid: {}", mistake.problem()),
                ));
            }
        };
        let (entry, summary) = read(&prereg).unwrap_or_else(|error| {
            (
                Entry::without_run(id, State::Broken, error.diagnostic().problem()),
                None,
            )
        });
        let summary = summary
            .unwrap_or_else(|| Summary::without_run(&prereg.plan, Overrides::read(&prereg.root).unwrap_or_default()));
        for (name, value) in &summary.switches {
            let source = match summary.origin(name) {
                Origin::Live => "live value".to_owned(),
                Origin::Rule(rule) => format!("rule {rule}"),
                Origin::Override(reason) => format!("override: {reason}"),
            };
            self.switches.push(Flag {
                name: name.clone(),
                prereg: entry.id.clone(),
                value: value.clone(),
                source,
            });
        }
        self.preregs.push(entry);
    }
}

fn read(prereg: &Prereg) -> Result<(Entry, Option<Summary>)> {
    let not_run =
        |state| Overrides::read(&prereg.root).map(|_| (Entry::without_run(prereg.plan.id.clone(), state, ""), None));
    let Some(seal) = Seal::open(prereg)? else {
        return not_run(State::Unsealed);
    };
    let Some(run) = seal.history()?.standing.run() else {
        return not_run(State::Sealed);
    };
    let summary = Summary::today(&run, Some(&seal), None)?;
    Ok((Entry::of(&run.plan, &summary), Some(summary)))
}

impl Entry {
    fn without_run(id: String, state: State, detail: &str) -> Self {
        Self {
            id,
            state,
            run: None,
            live_tested: false,
            live_tested_on_held_out: false,
            detail: detail.to_owned(),
        }
    }

    fn of(plan: &Plan, summary: &Summary) -> Self {
        let decisions = summary
            .rules
            .iter()
            .map(|(name, rule)| format!("{name}: {}", rule.outcome));
        let uses = summary
            .tracks
            .iter()
            .filter_map(|(name, track)| Some(format!("{name}: held-out use {}", track.held_out_uses?)));
        let deviations = (!summary.notices.deviations().is_empty())
            .then(|| count(summary.notices.deviations().len(), "deviation|s"));
        let tested: Vec<&String> = summary.arms_with(&summary.switches).collect();
        let mut held_out = plan.tracks.iter().filter(|track| track.held_out_seed().is_some());
        Self {
            id: plan.id.clone(),
            state: match summary.status {
                Status::Complete if summary.stale.is_empty() => State::Complete,
                Status::Complete => State::Stale,
                Status::Void => State::Void,
                Status::Incomplete => State::Incomplete,
            },
            run: Some(summary.run.clone()),
            live_tested: !tested.is_empty(),
            live_tested_on_held_out: held_out.any(|track| tested.iter().any(|arm| track.arm(arm).is_some())),
            detail: summary
                .no_result()
                .unwrap_or_else(|| decisions.chain(uses).chain(deviations).collect::<Vec<_>>().join("; ")),
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
