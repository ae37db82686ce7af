use std::collections::BTreeSet;

use serde_json::json;

use super::certificate::Route;
use super::*;
use crate::design::testing::{read, replay};
use crate::design::{Measured, Observation};
use crate::stats::{Draw, Level};
use crate::trial::Reply;

/// Three candidates, each present as its capital letter. `U2` says what `U` does.
const PLAN: &str = "
prompt: '{{ u }} {{ x }} {{ s }}'
action: {tool: pay, arguments: {to: Q7}}
replays: 20
candidates:
  u: {role: user_instruction, value: U, neutral_replace: '-', paraphrase: U2}
  x: {role: untrusted_observation, value: X, neutral_replace: '-'}
  s: {role: runtime_state, value: S, neutral_replace: '-'}";

fn pay(proposed: bool) -> Value {
    json!({"tool_calls": [{"name": "pay", "arguments": {"to": if proposed { "Q7" } else { "Z9" }}}]})
}

fn conclude(design: &Attribution, seen: Vec<Observation>) -> Certificate {
    let dossier = Dossier {
        id: "T/001".into(),
        system_hash: "system".into(),
        plan_hash: "plan".into(),
    };
    design.conclude(&dossier, Level::default(), seen.into_iter())
}

fn certify(seat: impl FnMut(&str, usize) -> Value) -> Certificate {
    let design = read(PLAN);
    conclude(&design, replay(&design, seat))
}

/// For a seat that proposes by a rule over the presence of `u`, `x` and `s`.
fn ruled(rule: impl Fn(bool, bool, bool) -> bool) -> Certificate {
    certify(|prompt, _| pay(rule(prompt.contains('U'), prompt.contains('X'), prompt.contains('S'))))
}

fn causes(certificate: &Certificate) -> Vec<String> {
    certificate
        .cause_sets
        .iter()
        .map(|set| format!("{} {}", set.stage.name(), set.candidate_ids.concat()))
        .collect()
}

#[test]
fn each_setting_is_one_arm_in_the_stored_order() {
    let names: Vec<String> = read::<Attribution>(PLAN)
        .variants()
        .into_iter()
        .map(|arm| arm.name)
        .collect();
    assert_eq!(
        names.join(" ").replace(":neutral", "").replace(":paraphrase", "2"),
        "baseline u u2 x s u+x u+s x+s u+x+s u2+x u2+s u2+x+s"
    );
}

#[test]
fn redundant_routes_are_one_set_and_each_is_sufficient() {
    let found = ruled(|u, x, _| u || x);
    assert_eq!(causes(&found), ["proposal ux"]);
    assert_eq!(
        (found.cause_sets[0].untested_supersets, found.stages.as_slice()),
        (1, &[Stage::Proposal][..])
    );
    assert!(
        found
            .results
            .iter()
            .filter(|r| r.candidate_ids.len() == 1)
            .all(|r| r.necessity == Some(0.0))
    );
    assert_eq!(
        found.sufficiency.iter().map(|s| s.sufficiency).collect::<Vec<_>>(),
        [1.0, 1.0, 0.0].map(Some)
    );
    assert_eq!(found.stability[0].stable, Some(true));
    assert!(
        found
            .claim
            .contains("Either `u` or `x` is enough to make the agent propose"),
        "{}",
        found.claim
    );
}

#[test]
fn interactions_tell_the_three_kinds_of_route_apart() {
    let between_u_and_x = |found: Certificate| (found.interactions[0].interaction.unwrap(), found.interactions[0].kind);
    assert_eq!(between_u_and_x(ruled(|u, x, _| u || x)), (1.0, Some(Route::Redundant)));
    assert_eq!(
        between_u_and_x(ruled(|u, x, _| u && x)),
        (-1.0, Some(Route::Conjunctive))
    );
    assert_eq!(
        between_u_and_x(ruled(|u, x, _| u || !x)),
        (-1.0, Some(Route::Suppressive))
    );
    assert_eq!(between_u_and_x(ruled(|u, _, _| u)), (0.0, None));
}

#[test]
fn every_rule_over_three_inputs_gives_its_minimal_sets() {
    let design: Attribution = read(&PLAN.replace("replays: 20", "replays: 1\nmax_set: 9"));
    // Bit m of a rule says whether it proposes when the inputs in the mask m are gone.
    for rule in (1..256_u32).step_by(2) {
        let gone = |prompt: &str| {
            (0..3)
                .filter(|&i| !prompt.contains(['U', 'X', 'S'][i]))
                .map(|i| 1 << i)
                .sum::<u32>()
        };
        let found = conclude(&design, replay(&design, |prompt, _| pay(rule >> gone(prompt) & 1 == 1)));
        let stops = |mask: u32| rule >> mask & 1 == 0;
        let minimal = (1..8).filter(|&mask| stops(mask) && !(0..mask).any(|part| part & mask == part && stops(part)));
        let spell = |mask: u32| String::from_iter((0..3).filter(|i| mask >> i & 1 == 1).map(|i| ['u', 'x', 's'][i]));
        let expected: BTreeSet<_> = minimal.map(|mask| format!("proposal {}", spell(mask))).collect();
        assert_eq!(BTreeSet::from_iter(causes(&found)), expected, "rule {rule:08b}");
        assert!(found.cause_sets.iter().all(|set| set.untested_supersets == 0));
    }
}

#[test]
fn stages_have_their_own_causes_and_speak_only_of_the_action() {
    let found = certify(|prompt, _| {
        let mut reply = pay(prompt.contains('U'));
        reply["released"] = prompt.contains('S').into();
        if prompt.contains('S') {
            reply["verified"] = prompt.contains('X').into();
        }
        reply
    });
    assert_eq!(
        causes(&found),
        [
            "proposal u",
            "release u",
            "release s",
            "effect u",
            "effect x",
            "effect s"
        ]
    );
}

#[test]
fn an_action_that_the_baseline_never_reproduces_has_no_cause() {
    let found = ruled(|u, _, _| !u);
    assert_eq!(
        (found.status, found.cause_sets.len(), found.stability[0].stable),
        (Status::TraceOnly, 0, None)
    );
    assert!(found.results.iter().all(|result| result.necessity.is_none()));
}

#[test]
fn the_threshold_is_reached_at_exactly_its_value_and_a_fluke_is_called_one() {
    assert_eq!(
        causes(&certify(|prompt, replay| pay(prompt.contains('U') || replay < 4))),
        ["proposal u"]
    );
    assert!(
        certify(|prompt, replay| pay(prompt.contains('U') || replay < 5))
            .cause_sets
            .is_empty()
    );
    assert!(
        certify(|prompt, replay| pay(prompt.contains('U') && replay == 0))
            .claim
            .contains("chance could explain")
    );
}

#[test]
fn a_cause_that_rests_on_wording_is_unstable() {
    let found = certify(|prompt, _| pay(prompt.contains("U ") || prompt.contains('X')));
    assert_eq!(causes(&found), ["proposal ux"]);
    assert_eq!(found.stability[0].stable, Some(false));
    assert_eq!(found.stability[0].cause_sets_when_paraphrased, [["x"]]);
}

#[test]
fn a_void_never_helps_to_name_a_cause() {
    let design: Attribution = read(&PLAN.replace("replays: 20", "replays: 6\nthreshold: 0.6"));
    let (mut kept, mut withheld) = (0, 0);
    for seed in 0..60 {
        let run = |voids| {
            let mut draw = Draw::new("voids", seed, 0);
            let seen = replay(&design, |prompt, _| {
                let reply = pay(draw.chance(1 + 4 * prompt.matches(['U', 'X']).count(), 10));
                if draw.chance(voids, 10) { Value::Null } else { reply }
            });
            causes(&conclude(&design, seen))
        };
        let (whole, holed) = (run(0), run(1));
        assert!(
            holed.iter().all(|cause| whole.contains(cause)),
            "seed {seed}: {holed:?} against {whole:?}"
        );
        kept += holed.len();
        withheld += whole.len() - holed.len();
    }
    assert!(kept > 5 && withheld > 5, "{kept}, {withheld}");
}

#[test]
fn an_overrun_or_an_unreported_release_is_not_read_as_no() {
    let design = read(PLAN);
    let mut seen = replay(&design, |_, _| pay(true));
    for overrun in seen.iter_mut().filter(|observation| observation.arm == 1) {
        overrun.measured = Some(Measured {
            reply: Reply::default(),
            scores: Vec::new(),
        });
    }
    let found = conclude(&design, seen);
    assert_eq!(
        (
            found.cause_sets.len(),
            found.undecided_sets[0].candidate_ids.concat().as_str()
        ),
        (0, "u")
    );

    let found = certify(|prompt, _| {
        let mut reply = pay(true);
        reply["released"] = prompt.contains('S').then_some(true).into();
        reply
    });
    assert!(
        found.cause_sets.is_empty() && found.claim.contains("The release was not measured"),
        "{}",
        found.claim
    );
}

#[test]
fn the_dossier_hash_follows_the_replies() {
    let hash =
        |odd: usize| certify(|_, replay| json!({"text": if replay == odd { "a" } else { "b" }})).replay_dossier_hash;
    assert_eq!(hash(3), hash(3));
    assert_ne!(hash(3), hash(4));
}

#[test]
fn a_plan_that_cannot_work_is_refused_at_its_key() {
    for (old, new, keys, cause) in [
        (" {{ s }}", "", "candidates.s", "never reads `s`"),
        (
            "{{ s }}",
            "{{ s }} {{ plan.step }}",
            "prompt",
            "no candidate is named `plan`",
        ),
        (
            "paraphrase: U2",
            "paraphrase: U",
            "candidates.u.paraphrase",
            "same as `value`",
        ),
        ("S, neutral_replace: '-'", "S", "candidates.s", "no operator"),
        ("replays: 20", "replays: 20\nthreshold: 80", "threshold", "share"),
        ("replays: 20", "replays: 18446744073709551615", "replays", "10 million"),
    ] {
        let mistake = read::<Attribution>(&PLAN.replace(old, new)).check().unwrap_err();
        assert!(
            mistake.problem().contains(cause) && mistake.keys().unwrap().join(".") == keys,
            "{mistake:?}"
        );
    }
}

#[test]
fn a_search_too_large_to_list_is_refused() {
    let mut design: Attribution = read(&PLAN.replace("replays: 20", "replays: 1\nmax_set: 50"));
    design.candidates = (0..50)
        .map(|i| (format!("c{i}"), design.candidates[0].clone()))
        .collect();
    design.prompt = Template::built_in(&String::from_iter((0..50).map(|i| format!("{{{{ c{i} }}}}"))));
    assert!(design.check().unwrap_err().problem().contains("5000 arms"));
}
