use serde_json::json;

use super::*;
use crate::ledger::Override;

/// `A b` turns `A` on and `B` off.
fn switches(written: &str) -> Switches {
    let switch = |word: &str| (word.to_uppercase(), Switch::Flag(word == word.to_uppercase()));
    written.split_whitespace().map(switch).collect()
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn sealed(id: &str, second: i64, live: &str) -> Voice {
    Voice {
        id: id.to_owned(),
        sealed_at: at(second),
        live: switches(live),
        arms: Vec::new(),
        decision: None,
    }
}

/// A prereg, sealed at the start of time, that shipped `new` against `live`.
fn shipped(id: &str, completed: i64, live: &str, new: &str) -> Voice {
    Voice {
        arms: vec![("old".to_owned(), switches(live)), ("new".to_owned(), switches(new))],
        decision: Some(Decision {
            completed: at(completed),
            rule: Some("better".to_owned()),
            switches: switches(new),
        }),
        ..sealed(id, 0, live)
    }
}

fn resolve(voices: &[Voice]) -> RootFlags {
    RootFlags::resolve(voices, &Overrides::default())
}

fn warns(flags: &RootFlags) -> bool {
    flags.notices.iter().any(|notice| notice.kind() == "untested_together")
}

#[test]
fn the_last_result_that_varies_a_switch_beats_any_live_value() {
    let flags = resolve(&[
        shipped("late", 9, "A b", "a b"),
        shipped("early", 5, "a b", "A B"),
        sealed("newest", 20, "A b C"),
        sealed("newer", 10, "c"),
    ]);
    assert_eq!(flags.switches, switches("a B C"));
    assert_eq!(json!(flags.sources), json!({"A": "late", "B": "early", "C": "newest"}));
}

#[test]
fn an_override_beats_a_result_and_leaves_the_flags_untested() {
    let incident = Override {
        value: Switch::Flag(false),
        reason: "an incident".to_owned(),
        at: at(0),
    };
    let overrides = Overrides([("B".to_owned(), incident)].into());
    let flags = RootFlags::resolve(&[shipped("T", 1, "a b", "A B")], &overrides);
    assert_eq!(flags.switches, switches("A b"));
    assert_eq!(json!(flags.sources), json!({"A": "T", "B": "override"}));
    assert_eq!(flags.tested_by, None);
}

#[test]
fn flags_that_shipped_apart_are_untested_until_one_arm_has_both() {
    let first = || shipped("first", 1, "a", "A");
    assert!(!warns(&resolve(&[first()])));
    assert!(warns(&resolve(&[first(), shipped("second", 2, "b", "B")])));
    let on_top = resolve(&[first(), shipped("second", 2, "A b", "A B")]);
    assert!(!warns(&on_top));
    assert_eq!(json!(on_top.tested_by), json!({"prereg": "second", "arm": "new"}));
}

#[test]
fn a_later_hold_that_undoes_a_shipped_flag_is_warned_of() {
    for (live, other_arm, is_undone) in [("a", "A", true), ("A", "a", false)] {
        let mut held = shipped("late", 9, live, other_arm);
        held.decision = Some(Decision {
            completed: at(9),
            rule: None,
            switches: switches(live),
        });
        let flags = resolve(&[shipped("early", 5, "a", "A"), held]);
        assert_eq!(flags.switches, switches(live));
        assert_eq!(
            flags.notices.iter().any(|notice| notice.kind() == "ship_undone"),
            is_undone
        );
    }
}
