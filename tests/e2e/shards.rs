//! `run --shard` and `merge`.

use crate::support::stand_in::out_of_credit;
use crate::support::{Call, Project, findings};

fn sealed() -> Project {
    let project = Project::judged();
    project
        .write("app.txt", "one")
        .set("fingerprint", "[app.txt]")
        .bench("seal T")
        .exits(0);
    project
}

fn machine(home: &Project) -> Project {
    Project::copy_of(&home.path(""))
}

fn ran(machine: Project, shard: &str) -> Project {
    machine.bench(&format!("run T --shard {shard}")).exits(0);
    machine
}

#[track_caller]
fn merge(home: &Project, machines: &[&Project]) -> crate::support::Finished {
    let mut command = home.command("merge T --json");
    command.args(machines.iter().map(|machine| machine.path("results")));
    crate::support::Running::start(command).finish()
}

#[test]
fn shards_of_other_machines_merge_to_the_unsharded_result_and_a_missing_one_is_named() {
    let home = sealed();
    let expected = findings(&machine(&home).run(0));
    let [first, second, third] = ["1/3", "2/3", "3/3"].map(|shard| ran(machine(&home), shard));
    assert_eq!(second.server.count(Call::is_seat), 8);
    merge(&home, &[&first, &third]).exits(4).says("2/3");
    home.bench("gate T").exits(4);
    for _ in 0..2 {
        let summary = merge(&home, &[&second, &first, &second]).exits(0).json();
        assert_eq!(
            (findings(&summary), &summary["split_pairs"]),
            (expected.clone(), &0.into())
        );
    }
    home.bench("verify").exits(0);
    home.bench("gate T").exits(0);
    assert!(home.server.calls().is_empty());
}

#[test]
fn shards_may_share_one_folder_at_the_same_time_but_not_with_their_twin() {
    let home = sealed();
    home.server.hold_after(0);
    let shards = ["1/2", "2/2"].map(|shard| home.start(&format!("run T --shard {shard}")));
    home.server.wait_until_holding(4);
    home.bench("run T --shard 2/2").exits(4).says("locked");
    home.bench("run T").exits(4).says("locked");
    home.server.release();
    shards.into_iter().for_each(|shard| _ = shard.finish().exits(0));
    merge(&home, &[]).exits(0);
    assert_eq!(home.server.count(Call::is_seat), 24);
    home.bench("verify").exits(0);
}

#[test]
fn a_void_shard_makes_the_merge_void_until_it_is_run_again() {
    let home = sealed();
    let (first, second) = (ran(machine(&home), "1/2"), machine(&home));
    second.server.answer(|call| call.is_verdict().then(out_of_credit));
    second.bench("run T --shard 2/2").exits(3);
    merge(&home, &[&first, &second]).exits(3);
    second.server.recover();
    merge(&home, &[&ran(second, "2/2")]).exits(0);
}

#[test]
fn merge_refuses_what_is_not_a_share_of_this_run_and_copies_nothing() {
    let home = sealed();
    let first = ran(machine(&home), "1/2");
    let refuses = |other: &Project, code: i32, words: &str| {
        merge(&home, &[&first, other]).exits(code).says(words);
        assert!(!home.has("results/T/001"), "{words}");
    };
    refuses(&ran(machine(&home), "1/2"), 2, "conflict");
    refuses(&ran(machine(&home), "2/3"), 2, "shard");

    let other = machine(&home);
    refuses(&other, 2, "no run of `T`");
    other.set("score", "number").amend("elsewhere");
    refuses(&ran(other, "2/2"), 2, "another plan");

    let other = machine(&home);
    other.write("app.txt", "two");
    refuses(&ran(other, "2/2"), 2, "app.txt");

    let other = ran(machine(&home), "2/2");
    refuses(other.replace(&other.journal(), "INCORRECT", "CORRECT"), 5, "hash");
    merge(&home, &[]).exits(4).says("no shard");
}

#[test]
fn a_shard_cannot_be_swapped_for_a_luckier_one_after_the_merge() {
    let home = sealed();
    let [first, second, luckier] = ["1/2", "2/2", "2/2"].map(|shard| ran(machine(&home), shard));
    merge(&home, &[&first, &second]).exits(0);
    merge(&home, &[&luckier]).exits(2).says("conflict");
    home.remove("results");
    merge(&home, &[&first, &luckier]).exits(5);
    home.amend("mislaid");
    merge(&home, &[&first, &luckier]).exits(2).says("given up");
}

#[test]
fn a_shard_needs_a_seal_keeps_its_count_and_gets_its_share_of_the_budget() {
    let project = Project::new();
    project
        .set("budget", "{calls: 20}")
        .bench("run T --shard 1/2")
        .exits(2)
        .says("bench seal T");
    project.bench("seal T").exits(0);
    project.bench("run T --shard 1/2").exits(4);
    for mistake in ["1/3", "0/2", "3/2", "2", "2/2 --dev"] {
        project.bench(&format!("run T --shard {mistake}")).exits(2);
    }
    assert_eq!(project.server.calls().len(), 10);
}

#[test]
fn more_shards_than_items_still_merge() {
    let project = Project::new();
    project.questions(2).bench("seal T").exits(0);
    merge(&["3/3", "1/3", "2/3"].into_iter().fold(project, ran), &[]).exits(0);
}

#[test]
fn a_shard_is_refused_before_any_call_if_its_sibling_tested_other_files() {
    let project = Project::new();
    project
        .write("app/prompt.txt", "first")
        .set("fingerprint", "[app]")
        .bench("seal T")
        .exits(0);
    project.bench("run T --shard 1/2").exits(0);
    project
        .write("app/prompt.txt", "second")
        .bench("run T --shard 2/2")
        .exits(2)
        .says("app/prompt.txt");
    assert_eq!(project.server.calls().len(), 12);
}

/// Spends both shards' budget, raises it in each of `roots`, and finishes them.
fn finish_after_an_amendment(shards: [&Project; 2], roots: &[&Project]) {
    let each = |code| {
        shards
            .iter()
            .zip(1..)
            .map(move |(root, i)| root.bench(&format!("run T --shard {i}/2")).exits(code))
    };
    each(4)
        .zip(1..)
        .for_each(|(stopped, i)| _ = stopped.says(&format!("{i}/2")).never_says("`bench run T`"));
    roots
        .iter()
        .for_each(|root| _ = root.set("budget", "{calls: 24}").amend("thrifty"));
    assert_eq!(each(0).count(), 2);
}

#[test]
fn shards_that_outlive_an_amendment_merge_into_a_run_that_verifies_and_shows_it() {
    let home = Project::new();
    home.set("budget", "{calls: 8}").bench("seal T").exits(0);
    let (one, two, shared) = (machine(&home), machine(&home), machine(&home));
    finish_after_an_amendment([&shared, &shared], &[&shared]);
    finish_after_an_amendment([&one, &two], &[&one, &two]);
    for (root, merged) in [
        (&shared, shared.bench("merge T --json")),
        (&home, merge(&home, &[&one, &two])),
    ] {
        assert_eq!(
            merged.exits(0).json()["deviations"]
                .to_string()
                .matches("thrifty")
                .count(),
            1
        );
        root.bench("verify").exits(0);
    }
}
