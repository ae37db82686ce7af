//! The candidates that the steps so far leave, and the action to take next.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::receipt::observed;
use super::{ACTION, Fidelity, Label, Lineage, Purpose, Reason, Split, Step, Structure};
use crate::design::Observation;

pub struct Search<'a> {
    pub plan: &'a Lineage,
    pub survivors: Vec<(&'a String, &'a Structure)>,
    pub steps: Vec<Step>,
}

impl<'a> Search<'a> {
    pub fn after(plan: &'a Lineage, seen: &[Observation]) -> Self {
        let mut search = Self {
            plan,
            survivors: plan.candidates.iter().collect(),
            steps: Vec::new(),
        };
        for observation in seen {
            search.update(observation);
        }
        search
    }

    fn update(&mut self, Observation { item, measured, .. }: &Observation) {
        let action = item.text(ACTION).unwrap_or_default();
        let reply = measured.as_ref().map(|measured| &measured.reply);
        let mut step = Step {
            action: action.to_owned(),
            purpose: if self.label().is_some() {
                Purpose::Challenge
            } else {
                Purpose::Search
            },
            cost: self.plan.actions.get(action).map(|action| action.cost),
            observation: reply.and_then(|reply| observed(reply, self.plan.predictions(action))),
            fidelity: reply.map_or(Fidelity::Void, Fidelity::of),
            receipt: reply.and_then(|reply| reply.fields.get("receipt").cloned()),
            eliminated: Vec::new(),
        };
        if let Some(evidence) = step.evidence() {
            let refuted = |candidate: &Structure| {
                let allowed = candidate.predicts.get(action);
                allowed.is_some_and(|allowed| !allowed.contains(evidence))
            };
            let eliminated = self.survivors.extract_if(.., |(_, candidate)| refuted(candidate));
            step.eliminated = eliminated.map(|(name, _)| name.clone()).collect();
        }
        self.steps.push(step);
    }

    /// The label that every survivor has, if there are survivors and they agree.
    pub fn label(&self) -> Option<Label> {
        let labels = self.survivors.iter().map(|(_, candidate)| candidate.label);
        labels.dedup().exactly_one().ok()
    }

    /// The next action, or why there is none.
    pub fn choose(&self) -> Result<&'a str, Reason> {
        if self.survivors.is_empty() {
            return Err(Reason::Refuted);
        }
        let used: HashSet<&str> = self.steps.iter().map(|step| step.action.as_str()).collect();
        let unused = self.plan.named(true).filter(|action| !used.contains(action));
        if self.label().is_some() {
            self.challenge(unused).ok_or(Reason::Decided)
        } else {
            self.separate(unused)
        }
    }

    /// The action that best tells the survivors apart.
    fn separate(&self, unused: impl Iterator<Item = &'a str>) -> Result<&'a str, Reason> {
        let options: Vec<_> = unused
            .filter_map(|action| Some((action, self.split(action)?)))
            .collect();
        if options.is_empty() {
            let would_have_helped = |step: &Step| step.evidence().is_none() && self.split(&step.action).is_some();
            let lost_a_useful_step = self.steps.iter().any(would_have_helped);
            return Err(if lost_a_useful_step {
                Reason::Fidelity
            } else {
                Reason::Equivalence
            });
        }
        if self.steps.len() + self.plan.reserve >= self.plan.slots.get() {
            return Err(Reason::Budget);
        }
        let allowed = |split: &Split| self.plan.guardrail.is_none_or(|most| split.worst <= most);
        Split::best(options.into_iter().filter(|(_, split)| allowed(split))).ok_or(Reason::Guardrail)
    }

    /// The action for which the survivors allow the fewest observations, since it is the easiest to fail.
    fn challenge(&self, unused: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let challenges = self.steps.iter().filter(|step| step.purpose == Purpose::Challenge);
        if challenges.count() >= self.plan.reserve {
            return None;
        }
        let observations_allowed = |action: &str| self.predictions(action).flat_map(|(_, all)| all).unique().count();
        let cost = |action: &str| self.plan.actions[action].cost;
        let easiest_to_fail = unused.min_set_by_key(|action| observations_allowed(action));
        easiest_to_fail
            .into_iter()
            .min_by(|one, other| cost(one).total_cmp(&cost(other)))
    }

    fn split(&self, action: &str) -> Option<Split> {
        let predictions: Vec<_> = self.predictions(action).collect();
        Split::of(&predictions, self.plan.actions.get(action)?.cost)
    }

    fn predictions(&self, action: &str) -> impl Iterator<Item = (Label, &'a BTreeSet<String>)> {
        self.survivors
            .iter()
            .filter_map(move |(_, candidate)| Some((candidate.label, candidate.predicts.get(action)?)))
    }
}
