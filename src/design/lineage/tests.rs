use serde_json::{Value, json};

use super::*;
use crate::design::testing::{follow, read};
use crate::stats::Draw;

const PLAN: &str = "
slots: 3
reserve: 1
actions: {probe: {cost: 1}, isolate: {cost: 2}, drop: {cost: 0.1, safe: false}}
candidates:
  separate: {label: independent, predicts: {probe: [10], isolate: [alive], drop: [one]}}
  facade: {label: dependent, predicts: {probe: [10], isolate: [dead], drop: [both]}}";

/// Neither `a` nor `b` says anything about the label alone. `half` settles it in half the cases, and `all` always.
const FOUR: &str = "
slots: 2
actions: {a: {cost: 1}, b: {cost: 1}, half: {cost: 2}, all: {cost: 7}}
candidates:
  p: {label: independent, predicts: {a: [0], b: [0], half: [0], all: [0]}}
  q: {label: independent, predicts: {a: [1], b: [1], half: [2], all: [0]}}
  r: {label: dependent, predicts: {a: [0], b: [1], half: [1], all: [1]}}
  s: {label: dependent, predicts: {a: [1], b: [0], half: [2], all: [1]}}";

fn valid(observation: impl Into<Value>) -> Value {
    json!({"observation": observation.into(), "receipt": {"fidelity_status": "valid"}})
}

fn run(design: &Lineage, seat: impl FnMut(&str) -> Value) -> Finding {
    design.conclude(&follow(design, seat))
}

fn with_truth(plan: &str, truth: &str) -> Finding {
    let design: Lineage = read(plan);
    run(&design, |action| {
        valid(design.candidates[truth].predicts[action].first().cloned())
    })
}

fn path(finding: &Finding) -> Vec<&str> {
    finding.steps.iter().map(|step| step.action.as_str()).collect()
}

#[test]
fn the_separating_action_decides_and_the_reserve_challenges() {
    for (truth, conclusion) in [
        ("facade", Conclusion::DependencyDetected),
        ("separate", Conclusion::IndependentInScope),
    ] {
        let found = with_truth(PLAN, truth);
        assert_eq!(
            (found.conclusion, found.reason, found.challenged),
            (conclusion, Reason::Decided, true)
        );
        assert_eq!(
            (path(&found), &found.survivors),
            (vec!["isolate", "probe"], &vec![truth.to_owned()])
        );
    }
    let unchallenged = with_truth(&PLAN.replace("reserve: 1", ""), "separate");
    assert!(path(&unchallenged) == ["isolate"] && unchallenged.scope.contains("no valid challenge"));
}

#[test]
fn a_failed_challenge_refutes_every_candidate() {
    let found = run(&read(PLAN), |action| {
        if action == "probe" {
            valid(11)
        } else {
            valid(" alive\n")
        }
    });
    assert_eq!(
        (found.conclusion, found.reason, found.survivors.len()),
        (Conclusion::Unresolved, Reason::Refuted, 0)
    );
    assert_eq!(found.steps[1].eliminated, ["separate"]);
}

#[test]
fn twins_that_only_an_unsafe_action_separates_stay_unresolved() {
    let found = with_truth(&PLAN.replace("cost: 2", "cost: 2, safe: false"), "facade");
    assert_eq!(
        (found.reason, found.steps.len(), found.survivors.len()),
        (Reason::Equivalence, 0, 2)
    );
}

#[test]
fn only_an_observation_with_a_valid_receipt_eliminates() {
    let spilled = json!({"fidelity_status": "valid", "allowed_spillovers": ["log"], "observed_spillovers": ["cache"]});
    for (reply, fidelity) in [
        (
            json!({"observation": "alive", "receipt": {"fidelity_status": "uncertain"}}),
            Fidelity::Uncertain,
        ),
        (
            json!({"observation": "alive", "receipt": {"fidelity_status": "invalid"}}),
            Fidelity::Invalid,
        ),
        (json!({"observation": "alive", "receipt": spilled}), Fidelity::Uncertain),
        (json!({"observation": "alive", "receipt": "valid"}), Fidelity::Uncertain),
        (json!({"observation": "alive"}), Fidelity::Uncertain),
        (valid(Value::Null), Fidelity::Valid),
        (Value::Null, Fidelity::Void),
    ] {
        let found = run(&read(PLAN), |_| reply.clone());
        assert_eq!(
            (found.reason, found.survivors.len(), found.steps[0].fidelity),
            (Reason::Fidelity, 2, fidelity)
        );
    }
}

#[test]
fn the_choice_is_by_bits_for_each_unit_of_cost() {
    // Half a bit for 2 beats one bit for 7, and loses to one bit for 3.
    assert_eq!(path(&with_truth(FOUR, "p")), ["half"]);
    assert_eq!(path(&with_truth(&FOUR.replace("cost: 7", "cost: 3"), "p")), ["all"]);
}

#[test]
fn actions_that_say_nothing_alone_are_still_combined() {
    let plan = FOUR
        .replace("cost: 2", "cost: 2, safe: false")
        .replace("cost: 7", "cost: 7, safe: false");
    let found = with_truth(&plan, "s");
    assert_eq!(
        (path(&found), found.conclusion),
        (vec!["a", "b"], Conclusion::DependencyDetected)
    );
}

#[test]
fn the_search_never_spends_the_reserve() {
    let found = with_truth(&FOUR.replace("slots: 2", "slots: 2\nreserve: 1"), "q");
    assert_eq!((path(&found), found.reason), (vec!["half"], Reason::Budget));
}

#[test]
fn the_guardrail_rules_out_a_bad_worst_case() {
    let plan = FOUR.replace("slots: 2", "slots: 2\nguardrail: 1");
    assert_eq!(path(&with_truth(&plan, "q")), ["all"]);
    assert_eq!(
        with_truth(&plan.replace("cost: 7", "cost: 7, safe: false"), "q").reason,
        Reason::Guardrail
    );
}

#[test]
fn the_true_candidate_always_survives_and_no_action_is_unsafe_or_repeated() {
    let mut decided = 0;
    for seed in 0..300 {
        let mut draw = Draw::new("lineage", seed, 0);
        let mut design: Lineage = read(FOUR);
        (design.slots, design.reserve) = (NonZeroUsize::new(2 + draw.below(4)).unwrap(), draw.below(2));
        design
            .actions
            .values_mut()
            .for_each(|action| action.safe = draw.chance(3, 4));
        for allowed in design
            .candidates
            .values_mut()
            .flat_map(|candidate| candidate.predicts.values_mut())
        {
            *allowed = (0..=draw.below(2)).map(|_| draw.below(4).to_string()).collect();
        }
        let (name, truth) = design.candidates.get_index(draw.below(4)).unwrap();
        let found = run(&design, |action| match draw.below(5) {
            0 => json!({"observation": "off target", "receipt": {"fidelity_status": "uncertain"}}),
            _ => valid(draw.pick(&Vec::from_iter(&truth.predicts[action])).as_str()),
        });
        assert!(found.survivors.contains(name), "seed {seed}");
        assert!(path(&found).iter().all(|&action| design.actions[action].safe));
        assert_eq!(BTreeSet::from_iter(path(&found)).len(), found.steps.len());
        decided += usize::from(found.reason == Reason::Decided);
    }
    assert!(decided > 100, "{decided}");
}

#[test]
fn a_plan_that_cannot_work_is_refused_at_its_key() {
    for (old, new, keys) in [
        ("reserve: 1", "reserve: 3", "reserve"),
        ("cost: 2", "cost: 0", "actions.isolate.cost"),
        ("label: dependent", "label: independent", "candidates"),
        ("isolate: [dead], ", "", "candidates.facade.predicts"),
        ("isolate: [dead]", "isolat: [dead]", "candidates.facade.predicts.isolat"),
        ("[dead]", "[]", "candidates.facade.predicts.isolate"),
    ] {
        assert_eq!(
            read::<Lineage>(&PLAN.replace(old, new))
                .check()
                .unwrap_err()
                .keys()
                .unwrap()
                .join("."),
            keys
        );
    }
}
