//! What the summary says after a hold.

use serde_json::Value;

use crate::support::stand_in::{completion, text};
use crate::support::{Project, assert_mentions};

/// The rule's condition after a run of `n` items, in which `new` wins the first `wins` and loses the next `losses`.
fn after(condition: &str, n: usize, wins: usize, losses: usize) -> Value {
    let project = Project::new();
    project
        .questions(n)
        .set("when", &format!("[qa.correct.{condition}]"))
        .server
        .answer(move |call| {
            let misses = if call.is_new() {
                wins + 1..=wins + losses
            } else {
                1..=wins
            };
            Some(text(if misses.contains(&call.number()) {
                1
            } else {
                2 * call.number()
            }))
        });
    project.run(0)["rules"]["better"]["conditions"][0].take()
}

#[test]
fn the_effect_that_is_supposed_is_one_that_the_interval_has_not_ruled_out() {
    // 400 ties give an upper bound of 1 - 0.025^(1/400), or 0.92 points.
    let held = after("diff_lower > 0", 400, 0, 0);
    assert_mentions(
        &held["advice"],
        "and +0.9 pp (95% interval). If the true difference is +0.5 pp",
    );
    assert!(held["items_needed"].as_u64() > Some(400));
}

#[test]
fn an_arm_that_is_worse_is_called_so_even_if_a_margin_is_not_settled() {
    let held = after("diff_lower > -5pp", 60, 1, 8);
    assert_mentions(&held["advice"], "detectably lower");
    assert!(!held["advice"].to_string().contains("difference is 0.0"), "{held}");
}

#[test]
fn a_bound_on_one_arms_rate_is_priced_too() {
    // All of n right has the lower bound 0.025^(1/n), which passes 0.95 at n = 72.
    assert_eq!(after("mean_lower >= 95%", 40, 0, 0)["items_needed"], 72);
}

#[test]
fn a_hold_that_voids_may_have_caused_points_to_rejudge_and_not_to_more_items() {
    let project = Project::judged();
    project.set("analysis", "{tolerate_voids: 8}");
    project
        .server
        .answer(|call| (call.is_verdict() && call.number() <= 2).then(|| completion("")));
    let held = project.run(0)["rules"]["better"]["conditions"][0].take();
    assert_mentions(&held["advice"], "bench rejudge --voids");
    assert!(held["items_needed"].is_null());
}
