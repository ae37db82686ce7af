//! What a seal covers, and how it is amended and verified.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Call, PLAN, Project, assert_mentions};

#[test]
fn comments_layout_line_ends_and_unsealed_keys_do_not_break_a_seal() {
    let project = Project::new();
    project.run(0);
    project.edit(
        "concurrency: 2",
        "concurrency: 5, retries: 9, rate: 10/s, timeout: 5s, # faster\n    ",
    );
    project
        .edit("switches: {NEW: off}", "switches:\n  NEW: off")
        .set("arm", "'new'");
    for file in project.files("") {
        project.write(&file, project.read(&file).replace('\n', "\r\n"));
    }
    project.bench("verify").exits(0);
    project.bench("gate T").exits(0);
}

#[test]
fn any_other_edit_breaks_the_seal_until_it_is_undone() {
    let project = Project::new();
    project.bench("seal T").exits(0);
    let edits = [
        ("> 0]", "> -1pp]", "when"),
        ("score: exact", "score: contains", "score"),
        ("/seat", "/seat2", "url"),
        ("{NEW: off}", "{NEW: on}", "NEW"),
        (
            "  old: {}\n  new: {switches: {NEW: on}}",
            "  new: {switches: {NEW: on}}\n  old: {}",
            "arms",
        ),
        ("id: T", "id: T\nanalysis: {level: 0.8}", "analysis"),
    ];
    for (old, new, named) in edits {
        project
            .edit(old, new)
            .bench("run T")
            .exits(5)
            .says(named)
            .says("--amend");
        project.write("prereg/T.yaml", PLAN);
    }
    for file in ["suites/doubles.csv", "sealed/T/qa.jsonl"] {
        project
            .replace(file, "Double 7", "Halve 28")
            .bench("run T")
            .exits(5)
            .says(file);
        project.replace(file, "Halve 28", "Double 7");
    }
    assert!(project.server.calls().is_empty());
    project.run(0);
}

#[test]
fn frozen_items_are_private_and_are_drawn_again_when_missing() {
    let project = Project::held_out();
    project.bench("seal T").exits(0);
    let frozen = project.read("sealed/T/qa.jsonl");
    assert!(!project.read("sealed/T.lock.json").contains("Double"));
    project.remove("sealed/T").run(0);
    assert_eq!(project.read("sealed/T/qa.jsonl"), frozen);
    assert_eq!(
        project
            .path("sealed/T/qa.jsonl")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn an_amendment_before_any_run_is_kept_but_is_no_deviation() {
    let project = Project::new();
    project.bench("seal T").exits(0);
    project.set("score", "number").bench("seal T").exits(5);
    project.bench("seal T --amend").exits(2);
    project.amend("typo");
    assert!(project.read("sealed/T.lock.json").contains("typo"));
    assert_eq!(project.run(0)["deviations"], json!([]));
}

#[test]
fn an_edited_shortened_reordered_or_missing_journal_is_broken_for_every_command() {
    let project = Project::new();
    project.run(0);
    let (file, journal) = (project.journal(), project.read(&project.journal()));
    let lines: Vec<&str> = journal.split_inclusive('\n').collect();
    let damaged = [
        journal.replacen(r#""correct":0.0"#, r#""correct":1.0"#, 1),
        lines[..lines.len() - 1].concat(),
        journal[..journal.len() - 9].to_owned(),
        [&lines[..3], &[lines[4], lines[3]], &lines[5..]].concat().concat(),
        String::new(),
    ];
    for text in damaged {
        project.write(&file, text);
        for command in ["verify", "gate T", "run T", "report T"] {
            project.bench(command).exits(5).says("journal");
        }
    }
    project.remove(&file).bench("gate T").exits(5);
    project.write(&file, journal).bench("gate T").exits(0);
    assert_eq!(project.server.calls().len(), 24);
}

#[test]
fn items_from_reuses_a_set_on_record_after_the_graph_has_changed() {
    let project = Project::on_a_graph();
    project.run(0);
    let second = project.copy_prereg("U");
    let own_suite = "suite:\n      kind: links\n      graph: graph.csv\n    n: 12\n    seeds: {dev: 1, held_out: 2}";
    project
        .replace(&second, own_suite, "items_from: T")
        .replace("graph.csv", "from,to", "to,from");
    project.bench("run U").exits(2).says("max_uses: 2");
    assert_eq!(project.server.calls().len(), 24);
    let summary = project
        .replace(&second, "items_from: T", "items_from: T\n    max_uses: 2")
        .bench("run U --json")
        .exits(0)
        .json();
    assert_eq!(summary["tracks"]["qa"]["held_out_uses"], 2);
    // Every link is now reversed, which leaves only the four `NONE` answers true.
    assert_mentions(&summary["warnings"], "contradicts 8 of the frozen answers");
    let calls = project.server.calls();
    let prompts = |calls: &[Call]| {
        calls
            .iter()
            .map(|call| call.prompt().to_owned())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(prompts(&calls[..24]), prompts(&calls[24..]));
}

#[test]
fn lost_items_are_not_replaced_by_others_from_a_graph_that_has_changed() {
    let project = Project::on_a_graph();
    project.bench("seal T").exits(0);
    project
        .remove("sealed/T")
        .replace("graph.csv", "from,to", "to,from")
        .bench("run T")
        .exits(5);
    assert!(project.server.calls().is_empty());
}

#[test]
fn a_fingerprint_follows_a_symbolic_link() {
    let project = Project::new();
    project
        .write("versions/one/prompt.txt", "first")
        .set("fingerprint", "[app]");
    std::os::unix::fs::symlink("versions/one", project.path("app")).unwrap();
    project.run(0);
    project
        .write("versions/one/prompt.txt", "second")
        .bench("gate T")
        .exits(4)
        .says("app/prompt.txt");
}

#[test]
fn a_summary_with_its_numbers_cut_out_fails_verify() {
    let project = Project::new();
    let mut summary = project.run(0);
    summary["tracks"] = json!({});
    project
        .write("results/T/001/summary.json", summary.to_string())
        .bench("verify")
        .exits(5)
        .says("tracks");
}

#[test]
fn a_glob_watches_nothing_that_git_or_python_write_for_themselves() {
    let project = Project::new();
    project.write("app/agent.py", "").set("fingerprint", "['**/*']").run(0);
    project
        .write(".git/objects/ab", "")
        .write("app/__pycache__/agent.pyc", "")
        .bench("gate T")
        .exits(0);
    project.write("app/agent.py", "pass").bench("gate T").exits(4);
}

#[test]
fn resuming_a_run_whose_files_have_changed_warns_before_it_spends() {
    let project = Project::judged();
    project
        .write("app/prompt.txt", "first")
        .set("fingerprint", "[app]")
        .bench("run T --ask-only")
        .exits(4);
    project.write("app/prompt.txt", "second").server.hold_after(0);
    project
        .start("run T")
        .wait_for_note("changed since this run last asked the seat: app/prompt.txt");
}

#[test]
fn a_run_of_an_earlier_plan_says_what_it_would_have_done_and_sets_no_flags() {
    let project = Project::new();
    project.run(0);
    project.set("score", "number").amend("other");
    project
        .bench("report T --run 1")
        .exits(0)
        .says("WOULD SHIP")
        .says("sets no flags")
        .never_says("flags NEW");
}
