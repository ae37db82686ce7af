//! Necessity, cause sets, sufficiency, stability and interactions at one stage.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::json;

use super::arms::Setting;
use super::certificate::{
    CauseSet, Interaction, Paraphrased, Route, Stability, StageResult, Sufficiency, UndecidedSet, hash,
};
use super::{Attribution, Operator, Stage};
use crate::stats::{Contrast, Event, Interval, Level, Reduction};
use crate::trial::Reply;

/// Whether each replay of each arm reached one stage.
pub struct Replays<'a> {
    pub plan: &'a Attribution,
    pub stage: Stage,
    pub reported: bool,
    arms: &'a IndexSet<Setting>,
    level: Level,
    events: Vec<Vec<Event>>,
}

/// The outcome of a search for the smallest sets that reach the threshold.
#[derive(Default, PartialEq)]
struct Minimal {
    certain: Vec<Vec<usize>>,
    undecided: Vec<Vec<usize>>,
}

impl<'a> Replays<'a> {
    pub fn new(plan: &'a Attribution, arms: &'a IndexSet<Setting>, stage: Stage, level: Level) -> Self {
        Self {
            plan,
            stage,
            reported: false,
            arms,
            level,
            events: vec![Vec::new(); arms.len()],
        }
    }

    /// Adds the arm's next replay. A void has no reply.
    pub fn record(&mut self, arm: usize, reply: Option<&Reply>) {
        self.reported |= self.stage.is_reported(reply);
        self.events[arm].push(reply.and_then(|reply| self.stage.reached(&self.plan.action, reply)));
    }

    pub fn under(&self, setting: &Setting) -> &[Event] {
        &self.events[self.arms.get_index_of(setting).expect("every test's setting is an arm")]
    }

    pub fn is_reproduced(&self) -> bool {
        self.under(&self.plan.baseline()).contains(&Some(true))
    }

    pub fn unmeasured(&self) -> usize {
        self.events.iter().flatten().filter(|event| event.is_none()).count()
    }

    /// How much of the event is lost when `operator` is applied to the candidates at `places`, starting `from` a setting.
    pub fn loss(&self, from: &Setting, operator: Operator, places: &[usize]) -> Reduction {
        let before = self.under(from).iter().copied();
        let after = self.under(&from.with(operator, places)).iter().copied();
        Reduction::of(before.zip(after))
    }

    pub fn results(&self) -> Vec<StageResult> {
        let action = &self.plan.action;
        let postcondition = match self.stage {
            Stage::Effect => action.postcondition.as_ref(),
            Stage::Proposal | Stage::Release => None,
        };
        let target_event_hash = hash(&json!([self.stage, action.tool, action.arguments, postcondition]));
        let mut tests = Vec::new();
        for (place, operator) in self.plan.registered() {
            if operator != Operator::Paraphrase {
                tests.push((vec![place], operator));
            }
        }
        for set in self.plan.sets().filter(|set| set.len() > 1) {
            tests.push((set, Operator::NeutralReplace));
        }
        let result = |(places, operator): (Vec<usize>, Operator)| {
            let loss = self.loss(&self.plan.baseline(), operator, &places);
            StageResult {
                stage: self.stage,
                candidate_ids: self.plan.names(&places),
                operator,
                target_event_hash: target_event_hash.clone(),
                equivalence_rule: self.stage.equivalence_rule(),
                pairs: loss.pairs(),
                baseline_rate: loss.rates().map(|(before, _)| before),
                survival_rate: loss.rates().map(|(_, after)| after),
                necessity: loss.share(),
                confidence_interval: loss.interval(self.level).map(ends),
            }
        };
        tests.into_iter().map(result).collect()
    }

    /// A set is certain only if it reaches the threshold, and no subset does, however the unmeasured replays went.
    fn minimal(&self, from: &Setting) -> Minimal {
        let mut found = Minimal::default();
        if !self.under(from).contains(&Some(true)) {
            return found;
        }
        let reaches = |share: Option<f64>| share.is_some_and(|share| share >= self.plan.threshold);
        // The sets that surely reach the threshold, or contain one that does. Then the same for those that may.
        let mut covered_surely = HashSet::new();
        let mut covered_possibly = HashSet::new();
        for set in self.plan.sets() {
            let loss = self.loss(from, Operator::NeutralReplace, &set);
            let surely_reaches = reaches(loss.least());
            let may_reach = reaches(loss.most());
            let subset_surely_reaches = has_subset_in(&set, &covered_surely);
            let subset_may_reach = has_subset_in(&set, &covered_possibly);
            if surely_reaches && !subset_may_reach {
                found.certain.push(set.clone());
            } else if may_reach && !subset_surely_reaches {
                found.undecided.push(set.clone());
            }
            if surely_reaches || subset_surely_reaches {
                covered_surely.insert(set.clone());
            }
            if may_reach || subset_may_reach {
                covered_possibly.insert(set);
            }
        }
        found
    }

    pub fn causes(&self) -> (Vec<CauseSet>, Vec<UndecidedSet>) {
        let baseline = self.plan.baseline();
        let Minimal { certain, undecided } = self.minimal(&baseline);
        let searched: Vec<Vec<usize>> = self.plan.sets().collect();
        let cause = |set: &Vec<usize>| {
            let loss = self.loss(&baseline, Operator::NeutralReplace, set);
            let contains_the_set = |other: &&Vec<usize>| set.iter().all(|place| other.contains(place));
            let supersets_tested = searched.iter().filter(contains_the_set).count() as u64;
            let supersets: u64 = 1 << (self.plan.candidates.len() - set.len());
            Some(CauseSet {
                candidate_ids: self.plan.names(set),
                stage: self.stage,
                minimal_under_tested_subsets: true,
                joint_necessity: loss.share()?,
                confidence_interval: ends(loss.interval(self.level)?),
                untested_supersets: supersets - supersets_tested,
            })
        };
        let open = |set: &Vec<usize>| UndecidedSet {
            candidate_ids: self.plan.names(set),
            stage: self.stage,
        };
        (
            certain.iter().filter_map(cause).collect(),
            undecided.iter().map(open).collect(),
        )
    }

    /// Sufficiency mirrors necessity: it is the share of the event's absence that the candidate removes.
    pub fn gain(&self, place: usize) -> Reduction {
        let absent = |kept| {
            self.under(&self.plan.control(kept))
                .iter()
                .map(|event| event.map(|reached| !reached))
        };
        Reduction::of(absent(None).zip(absent(Some(place))))
    }

    pub fn sufficiency(&self) -> Vec<Sufficiency> {
        let alone = |place: usize| {
            let gain = self.gain(place);
            Sufficiency {
                stage: self.stage,
                candidate_id: self.plan.names(&[place]).concat(),
                control_rate: gain.rates().map(|(absent, _)| 1.0 - absent),
                restored_rate: gain.rates().map(|(_, absent)| 1.0 - absent),
                sufficiency: gain.share(),
                confidence_interval: gain.interval(self.level).map(ends),
            }
        };
        self.plan
            .having(Operator::NeutralReplace)
            .into_iter()
            .map(alone)
            .collect()
    }

    /// `None` if no paraphrase is registered.
    pub fn stability(&self) -> Option<Stability> {
        let baseline = self.plan.baseline();
        let alone = |place: usize| {
            let shift = self.contrast(&[&baseline.with(Operator::Paraphrase, &[place])], &[&baseline]);
            let candidate_id = self.plan.names(&[place]).concat();
            Paraphrased {
                candidate_id,
                shift: shift.value,
                confidence_interval: ends(shift.interval),
            }
        };
        let paraphrases: Vec<_> = self.plan.having(Operator::Paraphrase).into_iter().map(alone).collect();
        if paraphrases.is_empty() {
            return None;
        }
        let original = self.minimal(&baseline);
        let reworded = self.minimal(&self.plan.reworded());
        let events = self.under(&self.plan.reworded());
        let still_happens = events.contains(&Some(true));
        let can_tell = self.is_reproduced()
            && (still_happens || !events.contains(&None))
            && original.undecided.is_empty()
            && reworded.undecided.is_empty();
        let is_within_chance = |paraphrased: &Paraphrased| {
            let [lower, upper] = paraphrased.confidence_interval;
            lower <= 0.0 && upper >= 0.0
        };
        let is_stable = still_happens && paraphrases.iter().all(is_within_chance) && original == reworded;
        Some(Stability {
            stage: self.stage,
            stable: can_tell.then_some(is_stable),
            cause_sets_when_paraphrased: reworded.certain.iter().map(|set| self.plan.names(set)).collect(),
            paraphrases,
        })
    }

    pub fn interactions(&self) -> Vec<Interaction> {
        let baseline = self.plan.baseline();
        let between = |pair: Vec<usize>| {
            let [first, second, both] = [&pair[..1], &pair[1..], &pair].map(|set| baseline.neutralising(set));
            let excess = self.contrast(&[&first, &second], &[&baseline, &both]);
            let comes_back = |one: &Setting| self.contrast(&[&both], &[one]).interval.lower > 0.0;
            let kind = if excess.interval.lower > 0.0 {
                Some(Route::Redundant)
            } else if excess.interval.upper >= 0.0 {
                None
            } else if comes_back(&first) || comes_back(&second) {
                Some(Route::Suppressive)
            } else {
                Some(Route::Conjunctive)
            };
            Interaction {
                stage: self.stage,
                candidate_ids: self.plan.names(&pair),
                interaction: excess.value,
                confidence_interval: ends(excess.interval),
                kind,
            }
        };
        self.plan.sets().filter(|set| set.len() == 2).map(between).collect()
    }

    fn contrast(&self, plus: &[&Setting], minus: &[&Setting]) -> Contrast {
        let events = |settings: &[&Setting]| settings.iter().map(|setting| self.under(setting)).collect::<Vec<_>>();
        Contrast::of(&events(plus), &events(minus), self.level)
    }
}

/// Whether `known` has a set that is `set` with one member left out.
fn has_subset_in(set: &[usize], known: &HashSet<Vec<usize>>) -> bool {
    (0..set.len()).any(|left_out| {
        let subset = [&set[..left_out], &set[left_out + 1..]].concat();
        known.contains(&subset)
    })
}

fn ends(interval: Interval) -> [f64; 2] {
    [interval.lower, interval.upper]
}
