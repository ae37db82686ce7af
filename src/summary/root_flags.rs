//! `bench gate --all`: one set of flags for the whole root.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::Summary;
use super::gate::refuse_deviations;
use super::survey::{Sealed, Stage, Survey};
use crate::error::{Error, Result};
use crate::ledger::Overrides;
use crate::notice::{HistoryNotice, Notices};
use crate::prereg::Plan;
use crate::trial::{Switch, Switches};
use crate::words::list;

#[derive(Default, Serialize)]
pub struct RootFlags {
    /// Sorted by name.
    pub switches: Switches,
    pub sources: BTreeMap<String, FlagSource>,
    /// An arm that ran with exactly these flags, in a run that still counts. Of several, that of the last seal.
    pub tested_by: Option<TestedBy>,
    #[serde(flatten)]
    pub notices: Notices,
}

/// Where a flag's value comes from. In JSON it is the prereg's id, or `override`.
#[derive(Clone, Debug, PartialEq)]
pub enum FlagSource {
    Override {
        reason: String,
    },
    /// `rule` is the one that ships. If none does, the flag has that prereg's live value.
    Decision {
        prereg: String,
        rule: Option<String>,
    },
    Live {
        prereg: String,
    },
}

#[derive(Debug, PartialEq, Serialize)]
pub struct TestedBy {
    pub prereg: String,
    pub arm: String,
}

/// What one sealed prereg has to say about the flags.
struct Voice {
    id: String,
    sealed_at: Timestamp,
    live: Switches,
    /// The arms of the run that gates. Empty if none does.
    arms: Vec<(String, Switches)>,
    decision: Option<Decision>,
}

struct Decision {
    completed: Timestamp,
    /// The rule that ships.
    rule: Option<String>,
    /// What `gate` gives for this prereg.
    switches: Switches,
}

impl RootFlags {
    /// With `strict`, a run that decides a flag may have no deviation.
    pub fn of(survey: &Survey, strict: bool) -> Result<Self> {
        let sealed = sealed_preregs(survey)?;
        let overrides = survey.overrides.as_ref().map_err(Error::clone)?;
        refuse_lapsed(&sealed)?;
        let voices = sealed
            .iter()
            .map(|(plan, sealed)| Voice::of(plan, sealed))
            .collect_vec();
        let mut flags = Self::resolve(&voices, overrides);
        for (plan, sealed) in sealed {
            let id = plan.id.clone();
            match sealed.result() {
                Some(summary) if flags.is_decided_by(&id) => flags.answer_for(summary, strict)?,
                None if sealed.completed.is_none() => flags.notices.push(HistoryNotice::NoResultYet { id }),
                Some(_) | None => {}
            }
        }
        let removed = survey.removed.iter().cloned();
        flags
            .notices
            .extend(removed.map(|id| HistoryNotice::PreregRemoved { id }));
        Ok(flags)
    }

    fn resolve(voices: &[Voice], overrides: &Overrides) -> Self {
        let mut flags = Self::default();
        // Each step writes over the one before it.
        let mut resolved: BTreeMap<&String, (&Switch, FlagSource)> = BTreeMap::new();
        for voice in voices.iter().sorted_by_key(|voice| voice.sealed_at) {
            for (name, value) in &voice.live {
                let prereg = voice.id.clone();
                resolved.insert(name, (value, FlagSource::Live { prereg }));
            }
        }
        let decided = voices
            .iter()
            .filter_map(|voice| Some((voice, voice.decision.as_ref()?)));
        let mut undone = BTreeMap::new();
        for (voice, decision) in decided.sorted_by_key(|(_, decision)| decision.completed) {
            for (name, value) in decision.switches.iter().filter(|(name, _)| voice.varies(name)) {
                let source = FlagSource::Decision {
                    prereg: voice.id.clone(),
                    rule: decision.rule.clone(),
                };
                let earlier = resolved.insert(name, (value, source));
                if decision.rule.is_some() {
                    undone.remove(name);
                } else if let Some((shipped, FlagSource::Decision { prereg, rule: Some(_) })) = earlier
                    && shipped != value
                {
                    let notice = HistoryNotice::ShipUndone {
                        switch: name.clone(),
                        shipped_by: prereg,
                        undone_by: voice.id.clone(),
                    };
                    undone.insert(name, notice);
                }
            }
        }
        for (name, set) in &overrides.0 {
            undone.remove(name);
            let reason = set.reason.clone();
            resolved.insert(name, (&set.value, FlagSource::Override { reason }));
        }

        flags.notices.extend(undone.into_values());
        for (name, (value, source)) in resolved {
            flags.switches.insert(name.clone(), value.clone());
            flags.sources.insert(name.clone(), source);
        }
        flags.look_for_a_test(voices);
        flags
    }

    /// The flags that are on. A number or a text counts if a rule shipped it.
    fn on(&self) -> Vec<&String> {
        let is_on = |name: &&String| match &self.switches[*name] {
            Switch::Flag(on) => *on,
            Switch::Number(_) | Switch::Text(_) => {
                matches!(self.sources[*name], FlagSource::Decision { rule: Some(_), .. })
            }
        };
        self.switches.keys().filter(is_on).collect()
    }

    fn look_for_a_test(&mut self, voices: &[Voice]) {
        let on = self.on();
        let agrees_on = |arm: &Switches, name: &String| arm.get(name) == self.switches.get(name);
        let mut with_all_on = Vec::new();
        for voice in voices.iter().sorted_by_key(|voice| voice.sealed_at).rev() {
            let arms = voice.arms.iter();
            let arms = arms.filter(|(_, arm)| on.iter().all(|name| agrees_on(arm, name)));
            with_all_on.extend(arms.map(|(name, arm)| (voice, name, arm)));
        }
        let exact = with_all_on
            .iter()
            .find(|(.., arm)| arm.keys().all(|name| agrees_on(arm, name)));
        let tested_by = exact.map(|(voice, arm, _)| TestedBy {
            prereg: voice.id.clone(),
            arm: (*arm).clone(),
        });
        let preregs = on.iter().filter_map(|name| self.sources[*name].prereg());
        if with_all_on.is_empty() && preregs.unique().count() > 1 {
            let switches = on.into_iter().cloned().collect();
            self.notices.push(HistoryNotice::UntestedTogether { switches });
        }
        self.tested_by = tested_by;
    }

    fn is_decided_by(&self, id: &str) -> bool {
        let mut sources = self.sources.values();
        sources.any(|source| matches!(source, FlagSource::Decision { prereg, .. } if prereg == id))
    }

    /// Passes on, or with `strict` refuses, the deviations of a run that decides a flag.
    fn answer_for(&mut self, summary: &Summary, strict: bool) -> Result<()> {
        if strict {
            refuse_deviations(summary)?;
        }
        let deviations = summary.notices.deviations().len();
        if deviations > 0 {
            self.notices.push(HistoryNotice::DecidedWithDeviations {
                id: summary.id.clone(),
                deviations,
            });
        }
        Ok(())
    }
}

/// The sealed preregs, unless one cannot be read. Damage is reported before any other trouble.
fn sealed_preregs(survey: &Survey) -> Result<Vec<(&Plan, &Sealed)>> {
    let mut sealed = Vec::new();
    let mut errors = Vec::new();
    for prereg in &survey.preregs {
        match &prereg.stage {
            Stage::Sealed(stage) => sealed.extend(prereg.plan.as_ref().map(|plan| (plan, &**stage))),
            Stage::Broken(error) => errors.push(error),
            Stage::Invalid(_) | Stage::Unsealed => {}
        }
    }
    match errors
        .into_iter()
        .find_or_first(|error| matches!(error, Error::Broken(_)))
    {
        Some(error) => Err(error.clone()),
        None => Ok(sealed),
    }
}

/// Refuses to give flags while a decision has lapsed, because a flag that it shipped would turn off in silence.
fn refuse_lapsed(sealed: &[(&Plan, &Sealed)]) -> Result<()> {
    let mut problems = Vec::new();
    let mut fix = None;
    for (Plan { id, .. }, sealed) in sealed {
        let Some(run) = &sealed.lapsed else { continue };
        let stale = sealed.summary.as_ref().map_or(&[][..], |summary| &summary.stale);
        if stale.is_empty() {
            problems.push(format!(
                "run {run} of `{id}` no longer gates, and no complete run has replaced it"
            ));
            fix.get_or_insert(format!(
                "get a result for today's plan with `bench run {id}`; if that plan has no rule, close it afterwards"
            ));
        } else {
            problems.push(format!("run {run} of `{id}` is stale: {} changed", list(stale, ", ")));
            fix.get_or_insert(format!(
                "keep its decision with `bench close {id} --reason TEXT`, or see how to test today's files: `bench gate {id}`"
            ));
        }
    }
    match fix {
        Some(fix) => Err(Error::unfinished(list(&problems, "; "), fix)),
        None => Ok(()),
    }
}

impl Voice {
    fn of(plan: &Plan, sealed: &Sealed) -> Self {
        let mut voice = Self {
            id: plan.id.clone(),
            sealed_at: sealed.at,
            live: plan.switches.clone(),
            arms: Vec::new(),
            decision: None,
        };
        let Some(summary) = sealed.result() else { return voice };
        let asked = summary.arms.iter().filter(|(_, arm)| !arm.asks.is_empty());
        voice.arms = asked.map(|(name, arm)| (name.clone(), arm.switches.clone())).collect();
        if !summary.rules.is_empty() {
            voice.decision = Some(Decision {
                completed: sealed.completed.unwrap_or(Timestamp::MAX),
                rule: summary.shipping().map(|(name, _)| name.clone()),
                switches: summary.switches.clone(),
            });
        }
        voice
    }

    /// Whether its arms differ in this switch. A lone arm is set against the live value.
    fn varies(&self, switch: &str) -> bool {
        match self.arms.as_slice() {
            [(_, only)] => only.get(switch) != self.live.get(switch),
            arms => !arms.iter().map(|(_, arm)| arm.get(switch)).all_equal(),
        }
    }
}

impl FlagSource {
    fn prereg(&self) -> Option<&str> {
        match self {
            Self::Decision { prereg, .. } | Self::Live { prereg } => Some(prereg),
            Self::Override { .. } => None,
        }
    }
}

impl Serialize for FlagSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.prereg().unwrap_or("override"))
    }
}

impl fmt::Display for FlagSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Override { reason } => write!(f, "override: {reason}"),
            Self::Decision {
                prereg,
                rule: Some(rule),
            } => write!(f, "{prereg}: the rule {rule} ships"),
            Self::Decision { prereg, rule: None } => write!(f, "{prereg}: no rule ships"),
            Self::Live { prereg } => write!(f, "{prereg}: live when it was sealed"),
        }
    }
}

#[cfg(test)]
mod tests;
