//! The candidates that the steps so far leave, and the action to take next.

use std::collections::{BTreeSet, HashSet};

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
        seen.iter().for_each(|observation| search.update(observation));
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
            let refuted = |candidate: &Structure| candidate.predicts.get(action).is_some_and(|p| !p.contains(evidence));
            let eliminated = self.survivors.extract_if(.., |(_, candidate)| refuted(candidate));
            step.eliminated = eliminated.map(|(name, _)| name.clone()).collect();
        }
        self.steps.push(step);
    }

    /// The label that every survivor has, if there are survivors and they agree.
    pub fn label(&self) -> Option<Label> {
        let first = self.survivors.first()?.1.label;
        self.survivors
            .iter()
            .all(|(_, candidate)| candidate.label == first)
            .then_some(first)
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

    fn separate(&self, unused: impl Iterator<Item = &'a str>) -> Result<&'a str, Reason> {
        let options: Vec<_> = unused
            .filter_map(|action| Some((action, self.split(action)?)))
            .collect();
        if options.is_empty() {
            let wasted = self
                .steps
                .iter()
                .any(|step| step.evidence().is_none() && self.split(&step.action).is_some());
            return Err(if wasted { Reason::Fidelity } else { Reason::Equivalence });
        }
        if self.steps.len() + self.plan.reserve >= self.plan.slots.get() {
            return Err(Reason::Budget);
        }
        let allowed = |split: &Split| self.plan.guardrail.is_none_or(|most| split.worst <= most);
        Split::best(options.into_iter().filter(|(_, split)| allowed(split))).ok_or(Reason::Guardrail)
    }

    /// The action for which the survivors allow the fewest observations, since it is the easiest to fail.
    fn challenge(&self, unused: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        if self
            .steps
            .iter()
            .filter(|step| step.purpose == Purpose::Challenge)
            .count()
            >= self.plan.reserve
        {
            return None;
        }
        let allowed = |action| {
            self.predictions(action)
                .flat_map(|(_, all)| all)
                .collect::<BTreeSet<_>>()
                .len()
        };
        let ranked = unused.map(|action| (allowed(action), self.plan.actions[action].cost, action));
        ranked
            .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(_, _, action)| action)
    }

    fn split(&self, action: &str) -> Option<Split> {
        Split::of(
            &self.predictions(action).collect::<Vec<_>>(),
            self.plan.actions.get(action)?.cost,
        )
    }

    fn predictions(&self, action: &str) -> impl Iterator<Item = (Label, &'a BTreeSet<String>)> {
        self.survivors
            .iter()
            .filter_map(move |(_, candidate)| Some((candidate.label, candidate.predicts.get(action)?)))
    }
}
