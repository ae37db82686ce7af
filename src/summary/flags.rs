//! A run's summary as it stands today: with its seal's later history, its staleness and the overrides.

use super::Summary;
use crate::analysis::{Decision, RuleSummary};
use crate::error::Result;
use crate::journal::{Kind, Run, SealContext, Status};
use crate::ledger::{Ledger, Overrides, Seal};
use crate::notice::HistoryNotice;
use crate::prereg::Track;
use crate::trial::Switches;

impl Summary {
    /// `stored` is the run's summary under the journal's own terms, if that is at hand.
    pub fn today(run: &Run, seal: Option<&Seal>, stored: Option<Self>) -> Result<Self> {
        match (seal, stored) {
            (Some(seal), stored) => Self::today_in(&Ledger::new(&seal.root), run, seal, stored),
            (None, Some(stored)) => Ok(stored),
            (None, None) => Self::of(run, &run.terms()),
        }
    }

    /// The same for a command that summarises many sealed runs.
    pub(super) fn today_in(ledger: &Ledger, run: &Run, seal: &Seal, stored: Option<Self>) -> Result<Self> {
        let terms = seal.terms_in(ledger, run)?;
        let mut summary = match stored {
            Some(stored) if terms == run.terms() => stored,
            _ => Self::of(run, &terms)?,
        };
        if !seal.covers(run) {
            summary.notices.push(HistoryNotice::Superseded);
            summary.superseded = true;
            summary.switches = run.plan.switches.clone();
        } else if summary.status == Status::Complete {
            summary.stale = seal.changed_since(run)?;
            summary.seal = Some(seal.lock.hash.clone());
            summary.closed = seal.closing_of(run).cloned();
            summary.warn_of_later_runs(run, seal)?;
        }
        if !summary.stale.is_empty() {
            summary.next = Some(ways_out_of_staleness(run, seal, &terms).into());
            summary.switches = run.plan.switches.clone();
        }
        summary.apply(Overrides::read(&seal.root)?);
        Ok(summary)
    }

    /// A later run never replaces this one, but whoever relies on this one should know if it came out otherwise.
    fn warn_of_later_runs(&mut self, run: &Run, seal: &Seal) -> Result<()> {
        for name in seal.runs().into_iter().skip_while(|name| name != run.name()).skip(1) {
            let later = match seal.open_run(&name) {
                Ok(later) if seal.covers(&later) => Self::of(&later, &later.terms())?,
                _ => continue,
            };
            for (rule, theirs) in &later.rules {
                let differs = self.rules.get(rule).is_some_and(|ours| ours.outcome != theirs.outcome);
                if differs && theirs.outcome != Decision::Undecided {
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

    fn apply(&mut self, Overrides(mut overrides): Overrides) {
        overrides.retain(|name, _| self.switches.contains_key(name));
        for (name, set) in &overrides {
            self.switches.insert(name.clone(), set.value.clone());
        }
        self.overrides = overrides;
    }

    /// Whether this run may set flags.
    pub fn gates(&self) -> bool {
        self.kind == Kind::Confirmatory && self.status == Status::Complete && self.stale.is_empty() && !self.superseded
    }

    /// The rule that sets the flags.
    pub fn shipping(&self) -> Option<(&String, &RuleSummary)> {
        if !self.gates() {
            return None;
        }
        self.rules.iter().find(|(_, rule)| rule.outcome == Decision::Ship)
    }

    /// The arms of this run whose switches are `switches`, if it gates.
    pub fn arms_with<'a>(&'a self, switches: &'a Switches) -> impl Iterator<Item = &'a String> {
        self.arms
            .iter()
            .filter(move |(_, arm)| self.gates() && arm.switches == *switches && !arm.asks.is_empty())
            .map(|(name, _)| name)
    }
}

fn ways_out_of_staleness(run: &Run, seal: &Seal, terms: &SealContext) -> String {
    let id = &run.plan.id;
    if let Some(closing) = &seal.lock.closed {
        return format!("`{id}` is closed, and run {} has its decision.", closing.run);
    }
    let keep = format!("If this decision should stand, make it final with `bench close {id} --reason TEXT`.");
    let is_used_up = |track: &&Track| {
        let uses = terms.held_out_uses.get(&track.name);
        uses.is_some_and(|uses| *uses >= track.max_uses)
    };
    match run.plan.tracks.iter().find(is_used_up) {
        None => format!("{keep} Otherwise `bench run {id}` tests the files as they are now."),
        Some(track) => format!(
            "{keep} The held-out items of `{}` are used up, so to test the files as they are now, amend the plan \
             with `fresh: true` or a higher `max_uses`, which gives up run {}. Then run `bench run {id}`.",
            track.name,
            run.name()
        ),
    }
}
