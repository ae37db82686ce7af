//! A run that may stop early: which look each item belongs to, and what the looks so far have decided.
//!
//! Nothing here reads a score. `analysis` takes each look, and the journal keeps its [`Ruling`].

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::prereg::Plan;
use crate::stats::{Draw, Look};
use crate::trial::Item;

/// How one track's items are shared among the looks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// For each item, the first look that covers it.
    pub look_of_item: Vec<u8>,
    /// How many items each stratum has in all, as a look must allow for those that are not yet asked.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub strata: IndexMap<String, usize>,
}

/// What an early look decided. It names no rule if the run simply goes on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub look: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ship: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hold: Vec<String>,
}

/// A rule that an early look has decided for good.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decided {
    pub look: Look,
    pub ships: bool,
}

/// How far a run has come through its looks.
#[derive(Clone, Debug)]
pub struct Looks {
    schedules: Vec<Schedule>,
    /// The look whose items are being asked, or the one at which the run stopped.
    current: Look,
    /// For each rule of the plan.
    decided: Vec<Option<Decided>>,
    /// By track and arm: the last look whose items the arm is asked, as far as is known.
    last_look: Vec<Vec<usize>>,
}

impl Schedule {
    /// Orders the track's units by a hash of the seed and their names, and cuts that order into `looks` equal parts.
    ///
    /// The file's order must play no part. If it is sorted by topic, an early look would see only some topics.
    pub fn draw<E>(seed: u64, looks: usize, items: impl Iterator<Item = Result<Item, E>>) -> Result<Self, E> {
        let mut strata: IndexMap<String, usize> = IndexMap::new();
        let mut hash_of_item = Vec::new();
        for item in items {
            let item = item?;
            let unit = item.cluster().unwrap_or(item.id());
            hash_of_item.push(Draw::new(&format!("look/{unit}"), seed, 0).word());
            if let Some(stratum) = item.stratum() {
                *strata.entry(stratum.to_owned()).or_default() += 1;
            }
        }
        let mut units = hash_of_item.clone();
        units.sort_unstable();
        units.dedup();
        let look_of = |hash: &u64| {
            let place = units.partition_point(|earlier| earlier < hash);
            Look::first_covering(place, units.len(), looks).number as u8
        };
        Ok(Self {
            look_of_item: hash_of_item.iter().map(look_of).collect(),
            strata,
        })
    }

    /// Whether it gives each of a track's items one of the plan's looks.
    pub fn fits(&self, plan: &Plan, items: usize) -> bool {
        let looks = 1..=plan.last_look().planned;
        self.look_of_item.len() == items && self.look_of_item.iter().all(|&look| looks.contains(&look.into()))
    }
}

impl Looks {
    /// A run at its first look, with a schedule for each of the plan's tracks.
    pub fn new(plan: &Plan, schedules: Vec<Schedule>) -> Self {
        Self {
            schedules,
            current: Look {
                number: 1,
                ..plan.last_look()
            },
            decided: vec![None; plan.rules.len()],
            last_look: plan.tracks.iter().map(|track| vec![1; track.arms.len()]).collect(),
        }
    }

    pub fn current(&self) -> Look {
        self.current
    }

    /// Whether the current look needs a ruling before the run can go on or end. The last look needs none.
    pub fn awaits_ruling(&self) -> bool {
        !self.current.is_last() && self.decided.contains(&None)
    }

    pub fn decided(&self, rule: usize) -> Option<Decided> {
        self.decided[rule]
    }

    pub fn schedule(&self, track: usize) -> &Schedule {
        &self.schedules[track]
    }

    /// For each arm of a track, the last look whose items it is asked, as far as is known.
    pub fn last_look_of_arms(&self, track: usize) -> &[usize] {
        &self.last_look[track]
    }

    /// Whether the looks so far call for this arm to be asked this item.
    pub fn is_due(&self, track: usize, item: usize, arm: usize) -> bool {
        self.look_of(track, item) <= self.last_look[track][arm]
    }

    /// Whether an item belongs to a look that has its ruling.
    pub fn is_ruled_on(&self, track: usize, item: usize) -> bool {
        let has_stopped = !self.decided.contains(&None);
        has_stopped || self.look_of(track, item) < self.current.number
    }

    /// Takes in the current look's ruling, and moves on to the next look if a rule is still open.
    ///
    /// An error says what is wrong with the ruling, as in "line 7 of this journal …".
    pub fn apply(&mut self, plan: &Plan, ruling: &Ruling) -> Result<(), &'static str> {
        if !self.awaits_ruling() || ruling.look != self.current.number {
            return Err("decides a look out of turn");
        }
        for name in ruling.ship.iter().chain(&ruling.hold) {
            let rule = plan.rules.iter().position(|rule| rule.name == *name);
            let open_rule = rule.filter(|&rule| self.decided[rule].is_none());
            self.decided[open_rule.ok_or("decides a rule that is not open")?] = Some(Decided {
                look: self.current,
                ships: ruling.ship.contains(name),
            });
        }
        if self.decided.contains(&None) {
            self.begin_next_look(plan);
        }
        Ok(())
    }

    /// An arm leaves a track once all rules that read it there are decided. What no rule reads goes on to the end.
    fn begin_next_look(&mut self, plan: &Plan) {
        self.current.number += 1;
        for (track, last_looks) in plan.tracks.iter().zip(&mut self.last_look) {
            for (arm, last_look) in track.arms.iter().zip(last_looks) {
                let rules = plan.rules.iter().zip(&self.decided);
                let mut readers = rules.filter(|(rule, _)| rule.reads(&track.name, &arm.name)).peekable();
                if readers.peek().is_none() || readers.any(|(_, decided)| decided.is_none()) {
                    *last_look = self.current.number;
                }
            }
        }
    }

    fn look_of(&self, track: usize, item: usize) -> usize {
        self.schedules[track].look_of_item[item].into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::convert::Infallible;

    use itertools::Itertools;

    use super::*;

    fn looks_by_id(seed: u64, items: impl Iterator<Item = Item>) -> BTreeMap<String, u8> {
        let items: Vec<Item> = items.collect();
        let Ok(schedule) = Schedule::draw(seed, 5, items.iter().cloned().map(Ok::<_, Infallible>));
        let ids = items.iter().map(|item| item.id().to_owned());
        ids.zip(schedule.look_of_item).collect()
    }

    fn numbered(number: usize) -> Item {
        Item::new(format!("q{number}"))
    }

    #[test]
    fn an_items_look_depends_on_the_seed_and_not_on_the_files_order() {
        let forwards = looks_by_id(2, (0..103).map(numbered));
        assert_eq!(forwards, looks_by_id(2, (0..103).rev().map(numbered)));
        assert_ne!(forwards, looks_by_id(3, (0..103).map(numbered)));
        // A fifth of 103, rounded up at each look, is 21, 42, 62, 83 and 103.
        let sizes = forwards.values().counts();
        assert_eq!([1, 2, 3, 4, 5].map(|look| sizes[&look]), [21, 21, 20, 21, 20]);
    }

    #[test]
    fn a_cluster_is_never_split_and_counts_once_whatever_its_size() {
        let cluster_of = |number: usize| number.isqrt();
        let item = |number| numbered(number).with("cluster", cluster_of(number).to_string());
        let looks = looks_by_id(0, (0..100).map(item));
        let of_clusters = (0..100).map(|number| (cluster_of(number), looks[&format!("q{number}")]));
        let looks_of_clusters: Vec<u8> = of_clusters.unique().map(|(_, look)| look).sorted().collect();
        assert_eq!(looks_of_clusters, [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]);
    }
}
