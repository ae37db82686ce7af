//! Which combinations of interventions are replayed.

use indexmap::IndexSet;

use super::{Attribution, Operator, Variant};

/// For each candidate, the operator that is applied to it, if any.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting(Vec<Option<Operator>>);

impl Setting {
    /// The same, with `operator` applied to the candidates at `places`.
    pub fn with(&self, operator: Operator, places: &[usize]) -> Self {
        let mut changed = self.clone();
        places.iter().for_each(|&place| changed.0[place] = Some(operator));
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

    pub(super) fn having(&self, operator: Operator) -> Vec<usize> {
        self.registered()
            .filter(|&(_, registered)| registered == operator)
            .map(|(place, _)| place)
            .collect()
    }

    /// The sets that are searched for causes, as places in ascending order. Smaller sets come first.
    pub(super) fn sets(&self) -> impl Iterator<Item = Vec<usize>> {
        let members = self.having(Operator::NeutralReplace);
        let count = members.len();
        let of_size = move |size: usize| {
            std::iter::successors(Some(Vec::from_iter(0..size)), move |set| {
                let moving = (0..size).rfind(|&at| set[at] < count - size + at)?;
                Some(
                    set[..moving]
                        .iter()
                        .copied()
                        .chain(set[moving] + 1..)
                        .take(size)
                        .collect(),
                )
            })
        };
        let sizes = 1..=self.max_set.get().min(count);
        sizes
            .flat_map(of_size)
            .map(move |set| set.into_iter().map(|at| members[at]).collect())
    }

    /// Every setting that some test needs, once. Their order is part of the stored format.
    pub(super) fn arms(&self) -> IndexSet<Setting> {
        let (baseline, reworded) = (self.baseline(), self.reworded());
        let mut arms = IndexSet::from([baseline.clone()]);
        arms.extend(
            self.registered()
                .map(|(place, operator)| baseline.with(operator, &[place])),
        );
        arms.extend(self.sets().map(|set| baseline.neutralising(&set)));
        arms.insert(self.control(None));
        arms.extend(
            self.having(Operator::NeutralReplace)
                .into_iter()
                .map(|place| self.control(Some(place))),
        );
        arms.insert(reworded.clone());
        arms.extend(self.sets().map(|set| reworded.neutralising(&set)));
        arms
    }

    /// The arms, with the baseline first.
    pub fn variants(&self) -> Vec<Variant> {
        let variant = |setting: &Setting| {
            let applied = self.candidates.iter().zip(&setting.0);
            let changes: Vec<String> = applied
                .clone()
                .filter_map(|((name, _), operator)| match (*operator)? {
                    Operator::NeutralReplace => Some(format!("{name}:neutral")),
                    other => Some(format!("{name}:{}", other.name())),
                })
                .collect();
            Variant {
                name: if changes.is_empty() {
                    "baseline".to_owned()
                } else {
                    changes.join("+")
                },
                columns: applied
                    .map(|((name, c), operator)| (name.clone(), c.under(*operator).clone()))
                    .collect(),
            }
        };
        self.arms().iter().map(variant).collect()
    }

    pub(super) fn names(&self, places: &[usize]) -> Vec<String> {
        places
            .iter()
            .filter_map(|&place| self.candidates.get_index(place))
            .map(|(name, _)| name.clone())
            .collect()
    }
}
