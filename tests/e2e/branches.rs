//! What git does to a root: merging branches, and throwing work away.

use crate::support::stand_in::text;
use crate::support::{Project, notice_kinds};

fn sealed_in_git(project: Project) -> Project {
    let project = project.with_git();
    project.bench("seal T").exits(0);
    project.commit();
    project
}

/// Finishes the run on the branch `first`, where it holds, and then on `second`, where it ships.
fn run_on_two_branches(project: &Project) {
    project.server.answer(|_| Some(text("no idea")));
    for branch in ["first", "second"] {
        project.git(&format!("switch --create {branch} main")).run(0);
        project.commit().server.recover();
    }
}

/// Merges over the conflict marks that git leaves in the summaries.
fn merge_branches(project: &Project, into: &str, other: &str) {
    project
        .git(&format!("switch {into}"))
        .try_git(&format!("merge --no-edit {other}"));
    assert!(!project.read("sealed/T.runs.jsonl").contains("<<<<"));
    project.bench("gate T").exits(4).says("bench merge T");
    project
        .bench("seal T --amend --reason tidy")
        .exits(4)
        .says("bench merge T");
    project.bench("merge T").exits(0);
}

#[test]
fn of_two_branches_that_ran_one_seal_the_first_to_begin_decides() {
    for (into, other) in [("first", "second"), ("second", "first")] {
        let project = sealed_in_git(Project::held_out());
        run_on_two_branches(&project);
        merge_branches(&project, into, other);
        project.bench("merge T").exits(0);
        let clone = project.cloned();
        clone.bench("verify").exits(0).says("2 runs");
        assert_eq!(
            notice_kinds(&clone.bench("gate T --json").exits(1).json())
                .pop()
                .unwrap(),
            "later_run_differs"
        );
        let later = clone.bench("report T --run 2 --json").exits(0).json();
        assert_eq!(
            [&later["kind"], &later["rules"]["better"]["outcome"]],
            ["replication", "ship"]
        );
    }
}

#[test]
fn branches_that_each_finished_one_run_both_keep_its_start() {
    let project = Project::new().with_git();
    project.set("budget", "{calls: 4}").run(4);
    project.set("budget", "{calls: 99}").amend("more");
    project.commit();
    run_on_two_branches(&project);
    merge_branches(&project, "second", "first");
    for run in ["001", "002"] {
        assert_eq!(project.files(&format!("results/T/{run}/journal")).len(), 2);
    }
    project.bench("verify").exits(0);
    project.bench("gate T").exits(1);
}

#[test]
fn the_private_text_of_the_later_branch_moves_with_its_run() {
    let project = Project::new();
    project.set("private", "true");
    let project = sealed_in_git(project);
    run_on_two_branches(&project);
    merge_branches(&project, "first", "second");
    project.bench("report T --run 1 --format csv").exits(0).says("no idea");
    project
        .bench("report T --run 2 --format csv")
        .exits(0)
        .never_says("no idea");
    project.commit().try_git("grep no.idea").exits(1);
}

#[test]
fn overrides_from_two_branches_merge_and_the_later_one_wins() {
    let project = sealed_in_git(Project::new());
    project
        .git("switch --create trial")
        .bench("override NEW=on --reason trial")
        .exits(0);
    project
        .commit()
        .git("switch main")
        .bench("override NEW=off --reason incident")
        .exits(0);
    project.commit().git("merge --no-edit trial");
    project.bench("gate T --switch NEW").exits(1);
}

#[test]
fn a_run_that_was_thrown_away_is_a_deviation_of_the_next_in_every_clone() {
    for throw_away in [&["stash --include-untracked"][..], &["clean -dfx", "checkout ."]] {
        let project = sealed_in_git(Project::new());
        assert!(notice_kinds(&project.run(0)).is_empty());
        for command in throw_away {
            project.git(command);
        }
        project.run(0);
        let clone = project.cloned();
        assert_eq!(
            notice_kinds(&clone.bench("gate T --json").exits(0).json()),
            ["run_missing"]
        );
        clone.bench("verify").exits(0);
    }
}

#[test]
fn resuming_sharding_and_replicating_are_no_second_tries() {
    let project = sealed_in_git(Project::judged());
    project.bench("run T --shard 1/2").exits(0);
    project.bench("run T --shard 2/2 --ask-only").exits(4);
    assert!(!notice_kinds(&project.run(0)).contains(&"run_missing".to_owned()));
    let again = project.bench("run T --again --json").exits(0).json();
    assert!(notice_kinds(&again).is_empty());
}

#[test]
fn the_same_arms_under_other_names_and_another_id_are_a_repeated_comparison() {
    let project = Project::new();
    project.run(0);
    let copy = project.copy_prereg("U");
    project
        .replace(&copy, "old: {}", "live: {}")
        .replace(&copy, "against: old", "against: live");
    let warnings = || notice_kinds(&project.bench("check U --json").exits(0).json());
    assert_eq!(warnings(), ["repeated_comparison"]);
    project.replace(&copy, "live: {}", "live: {system: Be brief.}");
    assert!(warnings().is_empty());
}

#[test]
fn the_rest_of_a_run_that_was_thrown_away_is_a_deviation_too() {
    let project = sealed_in_git(Project::judged());
    project.bench("run T --ask-only").exits(4);
    project.commit().bench("rejudge --voids T").exits(0);
    project.git("stash --include-untracked");
    assert_eq!(notice_kinds(&project.run(0)), ["run_missing"]);
}

#[test]
fn a_run_that_was_thrown_away_is_not_hidden_by_asking_one_item_fewer() {
    let project = sealed_in_git(Project::held_out());
    project.run(0);
    project.git("stash --include-untracked").set("n", "11").amend("fewer");
    assert!(notice_kinds(&project.run(0)).contains(&"run_missing".to_owned()));
}

#[test]
fn a_closed_run_keeps_its_decision_against_a_branch_that_began_earlier() {
    let project = sealed_in_git(Project::held_out());
    run_on_two_branches(&project);
    project.bench("close T --reason shipped").exits(0);
    project.commit().try_git("merge --no-edit first");
    project.bench("gate T").exits(4).says("bench merge T");
    project.bench("merge T").exits(0);
    assert!(notice_kinds(&project.bench("gate T --json").exits(0).json()).contains(&"later_run_differs".to_owned()));
    project.bench("verify").exits(0).says("2 runs");
}
