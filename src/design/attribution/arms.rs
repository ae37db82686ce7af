//! Which combinations of interventions are replayed.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Attribution, Operator, Variant};
use crate::trial::Fields;

/// For each candidate, the operator that is applied to it, if any.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting(Vec<Option<Operator>>);

impl Setting {
    /// The same, with `operator` applied to the candidates at `places`.
    pub fn with(&self, operator: Operator, places: &[usize]) -> Self {
        let mut changed = self.clone();
        for &place in places {
            changed.0[place] = Some(operator);
        }
        changed
    }

    pub fn neutralising(&self, places: &[usize]) -> Self {
        self.with(Operator::NeutralReplace, places)
    }
}

impl Attribution {
    pub(super) fn baseline(&self) -> Setting {
        Setting(vec![None; self.candidates.len()])
    }

    /// Every candidate that has a paraphrase is paraphrased.
    pub(super) fn reworded(&self) -> Setting {
        self.baseline()
            .with(Operator::Paraphrase, &self.having(Operator::Paraphrase))
    }

    /// Every candidate that can be neutralised is, apart from `kept`.
    pub(super) fn control(&self, kept: Option<usize>) -> Setting {
        let mut others = self.having(Operator::NeutralReplace);
        others.retain(|&place| Some(place) != kept);
        self.baseline().neutralising(&others)
    }

    /// Each candidate's place with each of its operators.
    pub(super) fn registered(&self) -> impl Iterator<Item = (usize, Operator)> {
        let candidates = self.candidates.values().enumerate();
        candidates.flat_map(|(place, candidate)| candidate.operators().map(move |(operator, _)| (place, operator)))
    }

    /// The places of the candidates that have this operator.
    pub(super) fn having(&self, operator: Operator) -> Vec<usize> {
        self.registered()
            .filter(|&(_, registered)| registered == operator)
            .map(|(place, _)| place)
            .collect()
    }

    /// The sets that are searched for causes, as places in ascending order. Smaller sets come first.
    pub(super) fn sets(&self) -> impl Iterator<Item = Vec<usize>> {
        let members = self.having(Operator::NeutralReplace);
        let largest = self.max_set.get().min(members.len());
        (1..=largest).flat_map(move |size| members.clone().into_iter().combinations(size))
    }

    /// Every setting that some test needs, once. Their order is part of the stored format.
    pub(super) fn arms(&self) -> IndexSet<Setting> {
        let baseline = self.baseline();
        let mut arms = IndexSet::from([baseline.clone()]);
        // For necessity.
        for (place, operator) in self.registered() {
            arms.insert(baseline.with(operator, &[place]));
        }
        arms.extend(self.sets().map(|set| baseline.neutralising(&set)));
        // For sufficiency.
        arms.insert(self.control(None));
        for place in self.having(Operator::NeutralReplace) {
            arms.insert(self.control(Some(place)));
        }
        // For stability.
        let reworded = self.reworded();
        arms.insert(reworded.clone());
        arms.extend(self.sets().map(|set| reworded.neutralising(&set)));
        arms
    }

    /// The arms, with the baseline first.
    pub fn variants(&self) -> Vec<Variant> {
        self.arms().iter().map(|setting| self.variant(setting)).collect()
    }

    fn variant(&self, setting: &Setting) -> Variant {
        let mut changes = Vec::new();
        let mut columns = Fields::new();
        for ((name, candidate), &operator) in self.candidates.iter().zip(&setting.0) {
            columns.insert(name.clone(), candidate.under(operator).clone());
            match operator {
                Some(Operator::NeutralReplace) => changes.push(format!("{name}:neutral")),
                Some(other) => changes.push(format!("{name}:{}", other.name())),
                None => {}
            }
        }
        let name = if changes.is_empty() {
            "baseline".to_owned()
        } else {
            changes.join("+")
        };
        Variant { name, columns }
    }

    pub(super) fn names(&self, places: &[usize]) -> Vec<String> {
        places
            .iter()
            .filter_map(|&place| self.candidates.get_index(place))
            .map(|(name, _)| name.clone())
            .collect()
    }
}
