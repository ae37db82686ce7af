//! Intervals against figures from an independent implementation of the same formulas.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Scores, assert_fields, cases};
use crate::analysis::{Metric, Numbers, TrackSummary, Unit};
use crate::stats::{Level, Methods};

#[derive(Deserialize)]
struct Case {
    name: String,
    level: Level,
    track: Scores,
    pair: Value,
    means: IndexMap<String, Value>,
}

fn numbers(scores: &Scores, level: Level) -> Numbers {
    let about = Metric {
        unit: Unit::Number,
        is_score: true,
        lower_is_better: false,
    };
    let mut track = TrackSummary::default();
    let sheet = scores.sheet(Methods::Current);
    track.add(&sheet, "score", about, &scores.metrics[0].column(), &[(1, 0)], level);
    track.numbers.unwrap()
}

#[test]
fn grades_repeats_clusters_and_costs_get_the_reference_intervals() {
    for case in cases::<Case>(include_str!("intervals.jsonl")) {
        let found = numbers(&case.track, case.level);
        assert_fields(&json!(found.pairs[0]), &case.pair, &case.name);
        for (arm, expected) in &case.means {
            assert_fields(&json!(found.arms[arm]["score"]), expected, &case.name);
        }
    }
}

#[test]
fn p_is_the_error_rate_at_which_the_interval_starts_to_leave_out_0() {
    let mut checked = 0;
    for case in cases::<Case>(include_str!("intervals.jsonl")) {
        let leaves_out_0 = |error_rate: f64| {
            let pair = &numbers(&case.track, (1.0 - error_rate).try_into().unwrap()).pairs[0];
            pair.lower.unwrap() > 0.0 || pair.upper.unwrap() < 0.0
        };
        let p = numbers(&case.track, case.level).pairs[0].p;
        if let Some(p) = p.filter(|p| (1e-8..0.99).contains(p)) {
            assert!(
                leaves_out_0(p * 1.001) && !leaves_out_0(p * 0.999),
                "{}: p is {p}",
                case.name
            );
            checked += 1;
        }
    }
    assert!(checked >= 20, "only {checked} cases have a p in range");
}
