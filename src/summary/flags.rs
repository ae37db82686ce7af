//! How switches resolve today: by the first rule that ships, or else as they are live, and then by any override.

use super::Summary;
use crate::analysis::{Decision, RuleSummary};
use crate::error::Result;
use crate::journal::{Kind, Run, Status};
use crate::ledger::{Overrides, Seal};
use crate::notice::HistoryNotice;
use crate::prereg::{Plan, Track};
use crate::trial::Switches;

/// Where a switch's value comes from.
pub enum Origin<'a> {
    Live,
    Rule(&'a str),
    Override(&'a str),
}

impl Summary {
    /// A run's summary as it stands today: with its seal's later history, its staleness and the overrides.
    ///
    /// `stored` is its summary under the journal's own terms, if that is at hand.
    pub fn today(run: &Run, seal: Option<&Seal>, stored: Option<Self>) -> Result<Self> {
        let Some(seal) = seal else {
            return stored.map_or_else(|| Self::of(run, &run.terms()), Ok);
        };
        let terms = seal.terms(run)?;
        let mut summary = stored
            .filter(|_| terms == run.terms())
            .map_or_else(|| Self::of(run, &terms), Ok)?;
        if !seal.covers(run) {
            summary.notices.push(HistoryNotice::Superseded);
            summary.superseded = true;
            summary.switches = run.plan.switches.clone();
        } else if summary.status == Status::Complete {
            summary.stale = seal.changed_since(run)?;
            summary.seal = Some(seal.lock.hash.clone());
            summary.warn_of_later_runs(run, seal)?;
        }
        if !summary.stale.is_empty() {
            let used_up = |track: &Track| {
                terms
                    .held_out_uses
                    .get(&track.name)
                    .is_some_and(|uses| *uses >= track.max_uses)
            };
            let first = match run.plan.tracks.iter().find(|track| used_up(track)) {
                Some(track) => format!(
                    "The held-out items of `{}` are used up: amend the plan with another seed or a higher `max_uses`. Then ",
                    track.name
                ),
                None => String::new(),
            };
            summary.next = Some(
                format!(
                    "{first}`bench run {}` tests the files as they are now, with every arm fresh.",
                    summary.id
                )
                .into(),
            );
            summary.switches = run.plan.switches.clone();
        }
        summary.apply(Overrides::read(&seal.root)?);
        Ok(summary)
    }

    /// A later run never replaces this one, but whoever relies on this one should know if it came out otherwise.
    fn warn_of_later_runs(&mut self, run: &Run, seal: &Seal) -> Result<()> {
        for name in seal.runs().into_iter().skip_while(|name| name != run.name()).skip(1) {
            let Some(later) = seal.open_run(&name).ok().filter(|later| seal.covers(later)) else {
                continue;
            };
            let later = Self::of(&later, &later.terms())?;
            for (rule, theirs) in later
                .rules
                .iter()
                .filter(|(_, theirs)| theirs.outcome != Decision::Undecided)
            {
                if self.rules.get(rule).is_some_and(|ours| ours.outcome != theirs.outcome) {
                    self.notices.push(HistoryNotice::LaterRunDiffers {
                        run: name.clone(),
                        run_kind: later.kind.to_string(),
                        rule: rule.clone(),
                        outcome: theirs.outcome.to_string(),
                    });
                }
            }
        }
        Ok(())
    }

    /// What is known of a plan with no run that speaks for it: its live switches and their overrides.
    pub fn without_run(plan: &Plan, overrides: Overrides) -> Self {
        let blank = Self::new(
            &plan.id,
            "",
            Kind::Confirmatory,
            Status::Incomplete,
            plan.analysis.level,
        );
        let mut summary = Self {
            switches: plan.switches.clone(),
            ..blank
        };
        summary.apply(overrides);
        summary
    }

    fn apply(&mut self, Overrides(mut overrides): Overrides) {
        overrides.retain(|name, _| self.switches.contains_key(name));
        self.switches
            .extend(overrides.iter().map(|(name, call)| (name.clone(), call.value.clone())));
        self.overrides = overrides;
    }

    /// Whether this run may set flags.
    pub fn gates(&self) -> bool {
        self.kind == Kind::Confirmatory && self.status == Status::Complete && self.stale.is_empty() && !self.superseded
    }

    /// The rule that sets the flags.
    pub fn shipping(&self) -> Option<(&String, &RuleSummary)> {
        self.rules
            .iter()
            .find(|(_, rule)| rule.outcome == Decision::Ship)
            .filter(|_| self.gates())
    }

    pub fn origin(&self, switch: &str) -> Origin<'_> {
        match (self.overrides.get(switch), self.shipping()) {
            (Some(call), _) => Origin::Override(&call.reason),
            (None, Some((rule, _))) => Origin::Rule(rule),
            (None, None) => Origin::Live,
        }
    }

    /// The arms of this run whose switches are `switches`, if it gates.
    pub fn arms_with<'a>(&'a self, switches: &'a Switches) -> impl Iterator<Item = &'a String> {
        self.arms
            .iter()
            .filter(move |(_, arm)| self.gates() && arm.switches == *switches && !arm.asks.is_empty())
            .map(|(name, _)| name)
    }
}
