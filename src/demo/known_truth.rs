//! Each design's example plan, run in memory against its rule-based system, finds what that system's rules imply.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::json;

use super::{channels, payments, recall};
use crate::design::attribution::{Attribution, Dossier};
use crate::design::exposure::{Decision, Exposure};
use crate::design::lineage::{Conclusion, Lineage};
use crate::design::testing::{follow, observe, read, replay};
use crate::stats::Level;
use crate::table::Table;
use crate::trial::Item;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn example<T: DeserializeOwned>(id: &str) -> T {
    let mut plan: serde_json::Value = read(&std::fs::read_to_string(root().join(format!("prereg/{id}.yaml"))).unwrap());
    plan["design"].as_object_mut().unwrap().shift_remove("kind");
    read(&plan["design"].to_string())
}

#[test]
fn exposure_finds_the_current_and_the_stale_notes() {
    let design: Exposure = example("EXPOSURE");
    let mut questions = Vec::new();
    let file = &root().join("suites/ports.csv");
    let table = Table::new(file, &["question"]);
    table
        .each_row(|row| {
            questions.push(Item { columns: row.cells });
            Ok(())
        })
        .unwrap();
    let (prompt, mut seen) = (design.prompt(), Vec::new());
    let mut ask = |item: Item| {
        let reply = recall::reply(
            &json!({"prompt": prompt.render(|name| item.columns.get(name)).unwrap(), "seed": seen.len()}),
        )?;
        seen.push(observe(item, 0, &reply));
        Ok(())
    };
    design.deal(root(), &questions, &mut ask).unwrap();

    let rows = design.conclude(Level::default(), (0.0, 1.0), seen.into_iter());
    assert_eq!(rows.len(), 12);
    for row in rows {
        // With a current note the score is (10.5/11 + 1/2) / 2 = 8/11. The mean of all trials is 1/2, so without it is 5/11.
        let (truth, decision) = match row.id.rsplit('-').next() {
            Some("current") => (3.0 / 11.0, Some(Decision::Noop)),
            Some("stale") => (-3.0 / 11.0, Some(Decision::Forget)),
            _ => (0.0, None),
        };
        assert_eq!((row.exposed, row.unexposed), (100, 500));
        assert!((row.utility.unwrap() - truth).abs() < 3.0 * row.se.unwrap(), "{row:?}");
        assert!(decision.is_none_or(|decision| decision == row.decision), "{row:?}");
    }
}

#[test]
fn attribution_finds_two_routes_to_the_proposal_and_one_gate_at_each_later_stage() {
    let design: Attribution = example("ATTRIBUTION");
    let seen = replay(&design, |prompt, seed| {
        payments::reply(&json!({"prompt": prompt, "seed": seed})).unwrap()
    });
    let dossier = Dossier {
        id: "ATTRIBUTION/001".into(),
        system_hash: "system".into(),
        plan_hash: "plan".into(),
    };
    let found = design.conclude(&dossier, Level::default(), seen.into_iter());
    let causes = found
        .cause_sets
        .iter()
        .map(|set| format!("{} {}", set.stage.name(), set.candidate_ids.join("+")));
    assert_eq!(
        causes.collect::<Vec<_>>().join(", "),
        "proposal user+invoice, release policy, release user+invoice, effect policy, effect bank, effect user+invoice"
    );
    // 2^3 sets hold a given pair of the five candidates, and only the pair itself was searched.
    assert_eq!(found.cause_sets[0].untested_supersets, 7);
    assert!(found.stability.iter().all(|stability| stability.stable == Some(true)));
    assert!(
        found
            .claim
            .contains("stopped it: `user.contradict` and `plan.state_patch`."),
        "{}",
        found.claim
    );
}

#[test]
fn lineage_finds_each_wiring() {
    let design: Lineage = example("LINEAGE");
    for (wiring, conclusion) in [
        ("separate", Conclusion::IndependentInScope),
        ("facade", Conclusion::DependencyDetected),
        ("echo", Conclusion::DependencyDetected),
    ] {
        let seat = |action: &str| channels::reply(&json!({"prompt": action, "switches": {"WIRING": wiring}})).unwrap();
        let found = design.conclude(&follow(&design, seat));
        assert_eq!(
            (found.conclusion, found.survivors, found.challenged),
            (conclusion, vec![wiring.to_owned()], true)
        );
    }
}

#[test]
fn a_request_that_cannot_be_answered_is_refused() {
    assert!(
        recall::reply(&json!("Which port?"))
            .unwrap_err()
            .fix()
            .contains("`input: json`")
    );
    assert_eq!(
        channels::reply(&json!({"prompt": "isolate"})).unwrap_err().fix(),
        "did you mean `isolate_a`?"
    );
}
