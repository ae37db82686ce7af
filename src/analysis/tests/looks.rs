//! Early stopping, against runs and sums from an independent implementation of the same rules.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Experiment, Scores, assert_fields, cases, yes_no};
use crate::analysis::{Decision, Evaluation, RuleSummary, take_look};
use crate::looks::{Looks, Ruling, Schedule};
use crate::stats::{Level, Look};

/// A run whose items are listed in the order in which they are asked.
#[derive(Deserialize)]
struct Case {
    name: String,
    analysis: Value,
    tracks: IndexMap<String, Scores>,
    ship: Value,
    /// By rule: the fields of its summary.
    decided: IndexMap<String, Value>,
    /// By rule: the value of each condition that is a bound.
    bounds: IndexMap<String, Vec<Option<f64>>>,
    /// By track and arm: how many items it is asked.
    asked: IndexMap<String, IndexMap<String, usize>>,
}

fn in_listed_order(scores: &Scores, looks: usize) -> Schedule {
    let by_item = || (0..scores.items()).map(|item| item.to_string()).collect();
    let unit_of_item: Vec<String> = scores.cluster.clone().unwrap_or_else(by_item);
    let units: indexmap::IndexSet<&String> = unit_of_item.iter().collect();
    let look_of = |unit: &String| Look::first_covering(units.get_index_of(unit).unwrap(), units.len(), looks);
    Schedule {
        look_of_item: unit_of_item.iter().map(|unit| look_of(unit).number as u8).collect(),
        strata: scores
            .stratum
            .iter()
            .flatten()
            .cloned()
            .counts()
            .into_iter()
            .sorted()
            .collect(),
    }
}

impl Experiment {
    fn begin_looks(&mut self) {
        let planned = self.plan.last_look().planned;
        let schedules = self.tracks.iter().map(|scores| in_listed_order(scores, planned));
        self.looks = Some(Looks::new(&self.plan, schedules.collect()));
    }

    fn run_looks(&mut self) -> Evaluation {
        self.begin_looks();
        while let Some(looks) = self.looks.as_ref().filter(|looks| looks.awaits_ruling()) {
            let ruling = take_look(&self.plan, looks, &*self);
            self.looks.as_mut().unwrap().apply(&self.plan, &ruling).unwrap();
        }
        Evaluation::of(&self.plan, &*self)
    }
}

fn one_rule(scores: Scores, condition: &str, looks: usize) -> Experiment {
    let ship = json!({"rule": {"arm": "new", "when": [condition]}});
    Experiment::new(
        IndexMap::from([("qa".to_owned(), scores)]),
        &ship,
        &json!({"looks": looks}),
    )
}

#[test]
fn each_look_covers_its_share_of_the_units_at_its_share_of_the_error_rate() {
    for (level, rules, units, expected_units, early, last) in [
        (0.95, 1, 1319, vec![264, 528, 792, 1056, 1319], 0.99875, 0.955),
        (0.95, 1, 40, vec![40], 0.95, 0.95),
        (0.95, 2, 100, vec![20, 40, 60, 80, 100], 0.999375, 0.9775),
        (0.9, 1, 41, vec![21, 41], 0.99, 0.91),
        (
            0.99,
            3,
            7,
            vec![1, 2, 3, 3, 4, 5, 5, 6, 7, 7],
            1.0 - 0.001 / 27.0,
            0.997,
        ),
    ] {
        let rule_level = Level::try_from(level).unwrap().shared_among(rules);
        for (look, expected_units) in Look::all(expected_units.len()).zip(expected_units) {
            let expected_level = if look.is_last() { last } else { early };
            assert_eq!(look.covers(units), expected_units);
            assert!(
                (look.level(rule_level).get() - expected_level).abs() < 1e-12,
                "{look:?}"
            );
        }
    }
}

#[test]
fn a_run_stops_at_the_look_that_decides_it_and_asks_each_arm_no_more_than_its_rules_need() {
    for case in cases::<Case>(include_str!("looks.jsonl")) {
        let name = &case.name;
        let mut experiment = Experiment::new(case.tracks, &case.ship, &case.analysis);
        let found = experiment.run_looks();
        for (rule, summary) in &found.rules {
            assert_fields(&json!(summary), &case.decided[rule], name);
            for (condition, bound) in summary.conditions.iter().zip_eq(&case.bounds[rule]) {
                if let Some(bound) = bound {
                    assert_fields(&json!(condition), &json!({"value": bound}), name);
                }
            }
        }
        let looks = experiment.looks.as_ref().unwrap();
        for (track, (by_arm, scores)) in case.asked.values().zip(&experiment.tracks).enumerate() {
            let asked = |arm| {
                (0..scores.items())
                    .filter(|&item| looks.is_due(track, item, arm))
                    .count()
            };
            let expected: Vec<usize> = by_arm.values().copied().collect();
            assert_eq!((0..by_arm.len()).map(asked).collect_vec(), expected, "{name}");
            assert_eq!(Some(&found.tracks[track].n), expected.iter().max(), "{name}");
        }
    }
}

/// The chance of shipping, and the mean share of items asked, summed over every outcome of 30 items.
fn over_every_outcome(looks: usize, condition: &str, effect: f64, discordance: f64) -> Value {
    const ITEMS: usize = 30;
    let steps = [
        ((1, 0), (discordance + effect) / 2.0),
        ((0, 1), (discordance - effect) / 2.0),
        ((0, 0), 1.0 - discordance),
    ];
    let mut experiment = one_rule(yes_no(ITEMS, 0, 0), condition, looks);
    experiment.begin_looks();
    let mut running = IndexMap::from([((0, 0), 1.0)]);
    let mut ships = 0.0;
    let mut items_asked = 0.0;
    let mut asked = 0;
    for look in Look::all(looks) {
        while asked < look.covers(ITEMS) {
            asked += 1;
            for ((wins, losses), chance) in std::mem::take(&mut running) {
                items_asked += chance;
                for ((won, lost), step) in steps {
                    *running.entry((wins + won, losses + lost)).or_default() += chance * step;
                }
            }
        }
        running.retain(|&(wins, losses), chance| {
            experiment.tracks[0] = yes_no(ITEMS, wins, losses);
            let outcome = experiment.outcome_at(look);
            if outcome == Decision::Ship {
                ships += *chance;
            }
            outcome == Decision::Undecided
        });
        if !look.is_last() {
            experiment.pass(look);
        }
    }
    json!({"ships": ships, "share_asked": items_asked / ITEMS as f64})
}

impl Experiment {
    fn outcome_at(&self, look: Look) -> Decision {
        let so_far = crate::analysis::at_look::AtLook { all: self, look };
        RuleSummary::at_look(&self.plan, &self.plan.rules[0], &so_far, look).outcome
    }

    /// Moves on from a look that decided nothing.
    fn pass(&mut self, look: Look) {
        let ruling = Ruling {
            look: look.number,
            ship: Vec::new(),
            hold: Vec::new(),
        };
        self.looks.as_mut().unwrap().apply(&self.plan, &ruling).unwrap();
    }
}

#[test]
fn ships_and_items_asked_summed_over_every_outcome_are_the_reference_figures() {
    for (looks, threshold, effect, discordance, ships, share_asked) in [
        (5, "0", 0.0, 0.6, 0.01247103741, 0.5865607539),
        (3, "0", 0.25, 0.35, 0.5671188, 0.9609365199),
        (4, "-10pp", -0.1, 0.4, 0.01179082655, 0.6313458262),
    ] {
        let condition = format!("qa.correct.diff_lower > {threshold}");
        let found = over_every_outcome(looks, &condition, effect, discordance);
        assert_fields(&found, &json!({"ships": ships, "share_asked": share_asked}), &condition);
    }
}

#[test]
fn a_look_is_never_taken_again_when_its_voids_are_filled_in() {
    // Eleven wins ship at the first look, but not beside a void that could be a loss.
    let mut experiment = one_rule(yes_no(100, 11, 0), "qa.correct.diff_lower > 0", 5);
    experiment.tracks[0].metrics[0].arms["new"][19] = Value::Null;
    assert_eq!(experiment.run_looks().rules[0].look, Some(5));
    experiment.tracks[0] = yes_no(100, 11, 0);
    assert_eq!(Evaluation::of(&experiment.plan, &experiment).rules[0].look, Some(5));
    assert_eq!(experiment.run_looks().rules[0].look, Some(1));
}

#[test]
fn a_ruling_out_of_turn_or_on_an_unknown_rule_is_refused() {
    let mut experiment = one_rule(yes_no(100, 0, 0), "qa.correct.diff_lower > 0", 5);
    experiment.begin_looks();
    let looks = experiment.looks.as_mut().unwrap();
    let mut apply = |ruling: Value| looks.apply(&experiment.plan, &serde_json::from_value(ruling).unwrap());
    assert!(apply(json!({"look": 2})).is_err());
    assert!(apply(json!({"look": 1, "ship": ["another"]})).is_err());
    assert!(apply(json!({"look": 1, "hold": ["rule"]})).is_ok());
    assert!(apply(json!({"look": 1, "ship": ["rule"]})).is_err());
}
