use std::collections::BTreeMap;

use super::compare_with_reference;
use crate::support::stand_in::completion;
use crate::support::{Finished, Project, assert_near, mean, pair};

type Row = BTreeMap<String, String>;

/// The judge passes every reply, so it sees none of the 9 wins in 12 that the labels do.
fn audited(rate: &str) -> Project {
    let project = Project::new();
    project.set("score", &format!("{{correct: {{kind: judge, audit: {rate}}}}}"));
    project
        .server
        .answer(|call| call.is_verdict().then(|| completion("Splendid.\nVERDICT: CORRECT")));
    project
}

fn export(project: &Project) -> Vec<Row> {
    project.bench("label T --out todo.csv").exits(0);
    let mut reader = csv::Reader::from_path(project.path("todo.csv")).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn is_right(row: &Row, column: &str) -> bool {
    row[column].trim_matches(['`', '"', '.']) == row["answer"]
}

fn true_labels(rows: &[Row]) -> String {
    let line = |row: &Row| format!("{},{}\n", row["key"], u8::from(is_right(row, "reply")));
    rows.iter().map(line).collect()
}

fn import(project: &Project, labels: &str) -> Finished {
    project.write("done.csv", format!("key,label\n{labels}"));
    project.bench("label T --import done.csv --by Ada")
}

#[test]
fn a_full_audit_gives_the_result_of_the_labels_with_the_judges_beside_it() {
    let project = audited("100%");
    project.bench("check T").exits(0).says("24 labels");
    project
        .bench("run T")
        .exits(4)
        .says("bench label T --out")
        .never_says("100.0%");
    project.bench("gate T").exits(4);
    import(&project, &true_labels(&export(&project)))
        .exits(0)
        .says("the judge alone gave 0.0 pp");

    let summary = project.bench("gate T --json").exits(0).json();
    let found = pair(&summary, "correct");
    assert_eq!(found["method"], "audit");
    assert_near(&found["diff"], 0.75);
    // Nine fair coins all land alike in 2 of 512 ways.
    assert_near(&found["p"], 2.0 / 512.0);
    assert_near(&found["judge_only"]["diff"], 0.0);
    assert_eq!(mean(&summary, "old", "correct"), 0.25);
    project.bench("verify").exits(0);
}

#[test]
fn a_file_with_one_bad_row_imports_nothing() {
    let project = audited("100%");
    project.run(4);
    let rows = export(&project);
    let good = true_labels(&rows[..2]);
    let key = &rows[2]["key"];
    for (bad, said) in [
        (format!("{key},maybe\n"), "`maybe` is not a label"),
        ("k123,1\n".to_owned(), "has no reply with the key `k123`"),
        (format!("{key},1\n{key},0\n"), "cannot be changed"),
    ] {
        import(&project, &format!("{good}{bad}"))
            .exits(2)
            .says(said)
            .says("done.csv, line");
        assert_eq!(export(&project).len(), 24);
    }
}

#[test]
fn labels_come_in_parts_and_a_label_that_is_in_cannot_change() {
    let project = audited("100%");
    project.run(4);
    let rows = export(&project);
    let first = true_labels(&rows[..10]);
    import(&project, &first).exits(4);
    assert_eq!(export(&project), rows[10..]);
    let flipped = format!("{},{}\n", rows[0]["key"], u8::from(!is_right(&rows[0], "reply")));
    import(&project, &flipped).exits(2);
    import(&project, &true_labels(&rows)).exits(0);
    import(&project, &first).exits(0);
}

#[test]
fn a_file_that_a_spreadsheet_saved_still_imports() {
    let project = audited("100%");
    project.run(4);
    let mut saved = b"Label;Notes;Key\r\n".to_vec();
    for row in export(&project).iter().rev() {
        saved.extend(if is_right(row, "reply") { "TRUE;" } else { "0,00;" }.bytes());
        saved.extend(b"\"caf\xe9\r\nagain\";");
        saved.extend(format!("{} \r\n", row["key"].to_uppercase()).bytes());
    }
    saved.extend(b";;\r\n");
    project.write("done.csv", saved);
    let summary = project
        .bench("label T --import done.csv --by Ada --json")
        .exits(0)
        .json();
    assert_near(&pair(&summary, "correct")["diff"], 0.75);
}

#[test]
fn finishing_without_labels_cannot_ship_and_takes_no_more_of_them() {
    let project = audited("100%");
    project.set("when", "[qa.correct.diff > -50pp]").run(4);
    let rows = export(&project);
    project
        .bench("label T --finish")
        .exits(0)
        .says("12 drawn items that nobody labelled");
    project.bench("gate T").exits(1);
    import(&project, &true_labels(&rows)).exits(2).says("finished");
}

#[test]
fn no_verdict_changes_after_the_draw() {
    let project = audited("50%");
    project.set("analysis", "{tolerate_voids: 1}");
    project
        .server
        .answer(|call| (call.is_verdict() && call.is_new() && call.number() == 3).then(|| completion("Pass.")));
    assert_eq!(project.run(4)["voids"], 1);
    let rows = export(&project);
    let calls = project.server.calls().len();
    project.server.recover();
    project.run(4);
    project
        .bench("rejudge T --voids")
        .exits(0)
        .says("once an audit is drawn");
    assert_eq!(project.server.calls().len(), calls);
    assert_eq!(export(&project), rows);
}

#[test]
fn shards_draw_once_and_draw_what_a_whole_run_would() {
    let whole = audited("50%");
    whole.run(4);
    let sharded = audited("50%");
    sharded.bench("seal T").exits(0);
    sharded.bench("run T --shard 1/2").exits(0);
    sharded.bench("label T --out todo.csv").exits(4);
    sharded.bench("run T --shard 2/2").exits(0);
    sharded.bench("merge T").exits(4);
    assert_eq!(export(&sharded), export(&whole));
}

#[test]
fn a_private_audit_needs_its_folder_to_label_and_not_to_gate() {
    let project = audited("100%");
    project.set("private", "true").run(4);
    let labels = true_labels(&export(&project));
    let away = Project::copy_of(&project.path(""));
    away.remove("results/T/001/private");
    away.bench("label T --out todo.csv").exits(4).says("private");
    import(&project, &labels).exits(0);
    project.remove("results/T/001/private").bench("gate T").exits(0);
}

#[test]
fn a_scorer_that_is_no_judge_can_be_audited_and_a_dev_run_is_not() {
    let project = Project::new();
    project.set("score", "{correct: {kind: exact, audit: 100%}}");
    project.bench("run T --dev").exits(0);
    project.run(4);
    import(&project, &true_labels(&export(&project))).exits(0);
}

#[test]
fn a_pairwise_audit_shows_the_arms_on_either_side() {
    let project = Project::new();
    project
        .questions(40)
        .set("score", "{correct: {kind: pairwise, audit: 100%}}");
    project.server.answer(compare_with_reference);
    project.run(4);
    let rows = export(&project);
    let new_first = rows.iter().filter(|row| row["a"].starts_with('"')).count();
    assert!((5..=35).contains(&new_first), "{new_first}");
    let line = |row: &Row| match ["a", "b"].map(|side| is_right(row, side)) {
        [true, false] => format!("{},a\n", row["key"]),
        [false, true] => format!("{},b\n", row["key"]),
        _ => format!("{},tie\n", row["key"]),
    };
    import(&project, &rows.iter().map(line).collect::<String>()).exits(0);
    assert_near(&pair(&project.run(0), "correct")["diff"], 0.75);
}

#[test]
fn an_audit_that_could_not_keep_its_error_rate_is_refused() {
    audited("50%").set("repeats", "2").is_refused().says("`repeats`");
    audited("50%")
        .set("analysis", "{looks: 2}")
        .is_refused()
        .says("cannot stop early");
    audited("50%")
        .set("when", "[qa.correct.losses == 0]")
        .is_refused()
        .says("cannot correct a count");
    audited("50%")
        .set(
            "score",
            "{correct: {kind: exact, audit: 5%}, too: {kind: judge, audit: 5%}}",
        )
        .is_refused()
        .says("only one audit");
    audited("50%")
        .write("suites/doubles.csv", "question,answer,cluster\nDouble 1,2,a\n")
        .is_refused()
        .says("clusters");
}

#[test]
fn labels_that_were_stashed_and_given_again_are_a_deviation() {
    let project = audited("100%").with_git();
    project.run(4);
    let labels = true_labels(&export(&project));
    import(project.commit(), &labels.replace(",1\n", ",0\n")).exits(0);
    import(project.git("stash --include-untracked"), &labels).exits(0);
    project.bench("gate T").exits(0);
    project.bench("gate T --strict").exits(4).says("second try");
}

#[test]
fn a_rule_cannot_read_an_audited_judges_verdicts_through_another_metric() {
    let project = Project::new();
    let risk = "{kind: risk, of: correct, field: confidence, threshold: 0.5}";
    project.set(
        "score",
        &format!("{{correct: {{kind: judge, audit: 20%}}, wrong: {risk}}}"),
    );
    project
        .set("when", "[qa.wrong.diff_upper < 0]")
        .is_refused()
        .says("cannot correct it");
}
