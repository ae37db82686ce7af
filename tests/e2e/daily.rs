//! Narrowed dev runs, and `runs`, `show` and `diff`. The stand-in seat's `old` arm is right only on multiples of four.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Call, Project, Response, stand_in};

/// Runs the dev cohort with these flags, and gives the numbers of the questions that reached the seat.
fn asked(project: &Project, flags: &str) -> BTreeSet<usize> {
    let earlier = project.server.calls().len();
    project.bench(format!("run T --dev {flags}").trim()).exits(0);
    let calls = project.server.calls().into_iter().skip(earlier);
    calls.filter(Call::is_seat).map(|call| call.number()).collect()
}

/// Has the `new` arm get these questions wrong.
fn fail_on(project: &Project, numbers: &'static [usize]) {
    let is_wrong = |call: &Call| call.is_seat() && call.is_new() && numbers.contains(&call.number());
    project
        .server
        .answer(move |call| is_wrong(call).then(|| stand_in::text("\"0\".")));
}

fn shown(project: &Project, flags: &str) -> Vec<Value> {
    let lines = project.bench(format!("show T --json {flags}").trim()).exits(0).stdout;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn shown_ids(project: &Project, flags: &str) -> Vec<String> {
    let items = shown(project, flags);
    items
        .iter()
        .map(|item| item["id"].as_str().unwrap().to_owned())
        .collect()
}

/// The questions in this order, with no `id` column, so that their ids are their rows' numbers.
fn write_without_ids(project: &Project, numbers: impl Iterator<Item = usize>) {
    let rows: String = numbers.map(|n| format!("Double {n},{}\n", 2 * n)).collect();
    project.write("suites/doubles.csv", format!("question,answer\n{rows}"));
}

#[test]
fn a_limit_keeps_to_the_same_dev_items_and_a_higher_one_adds_to_them() {
    let project = Project::held_out();
    let cohort = asked(&project, "");
    let three = asked(&project, "--limit 3");
    let five = asked(&project, "--limit 5");
    assert_eq!((three.len(), five.len()), (3, 5));
    assert!(three.is_subset(&five) && five.is_subset(&cohort));
    assert_eq!(asked(&project, "--limit 3"), three);
    assert_eq!(asked(&project, "--limit 99"), cohort);
}

#[test]
fn items_are_asked_by_id_unless_one_is_not_in_the_dev_cohort() {
    let project = Project::held_out();
    let cohort = asked(&project, "");
    let inside = *cohort.first().unwrap();
    let outside = (1..=30).find(|n| !cohort.contains(n)).unwrap();
    assert_eq!(asked(&project, &format!("--items q{inside}")), [inside].into());
    let calls = project.server.calls().len();
    project
        .bench(&format!("run T --dev --items q{inside},q{outside}"))
        .exits(2)
        .says(&format!("`q{outside}`"));
    project.bench("run T --limit 2").exits(2).says("--dev");
    assert_eq!(project.server.calls().len(), calls);
}

#[test]
fn items_of_one_track_leave_the_other_track_unasked() {
    let project = Project::new();
    project.write("suites/more.csv", "id,question,answer\nm1,Double 50,100\n");
    project.edit(
        "ship:",
        "  more:\n    suite: {kind: questions, file: suites/more.csv, score: judge}\nship:",
    );
    assert_eq!(asked(&project, "--items m1"), [50].into());
    assert_eq!(asked(&project, "--items q2"), [2].into());
    project.bench("report T --format html").exits(0);
    project.bench("runs T").exits(0);
    project
        .bench("diff T dev-001 dev-002")
        .exits(0)
        .says("nothing to compare");
}

#[test]
fn a_narrowed_run_is_new_even_after_an_unfinished_one() {
    let project = Project::new();
    project.server.answer(|_| Some(Response::new(400, "no")));
    project
        .bench("run T --dev --limit 2")
        .exits(3)
        .says("`bench run T --dev --limit 2 --reuse`");
    project.server.recover();
    assert_eq!(
        project.bench("run T --dev --limit 2 --json").exits(0).json()["run"],
        "dev-002"
    );
}

#[test]
fn failed_items_are_asked_again_even_when_their_rows_have_moved() {
    let project = Project::new();
    write_without_ids(&project, 1..=12);
    fail_on(&project, &[3, 8]);
    project
        .bench("run T --dev")
        .exits(0)
        .says("bench show T --run dev-001 --only failed");
    write_without_ids(&project, [20].into_iter().chain(1..=12));
    project.server.recover();
    assert_eq!(asked(&project, "--failed-in dev-001"), [3, 8].into());
    assert_eq!(
        project.bench("report T --json").json()["notices"][0]["kind"],
        "chosen_failures"
    );
    project.bench("runs T").exits(0).says("with `--failed-in dev-001`");
    project
        .bench("run T --dev --failed-in dev-002")
        .exits(2)
        .says("nothing to ask");
    project
        .bench("run T --dev --failed-in 001")
        .exits(2)
        .says("the latest is dev-002");
}

#[test]
fn show_picks_items_by_their_outcome() {
    let project = Project::new();
    project.questions(4);
    fail_on(&project, &[3, 4]);
    project.run(0);
    assert_eq!(shown_ids(&project, ""), ["q1", "q2", "q3", "q4"]);
    assert_eq!(shown_ids(&project, "--only win"), ["q1", "q2"]);
    assert_eq!(shown_ids(&project, "--only loss"), ["q4"]);
    assert_eq!(shown_ids(&project, "--only failed"), ["q3", "q4"]);
    assert_eq!(shown_ids(&project, "--only failed --arm old"), ["q1", "q2", "q3"]);
    assert!(shown(&project, "--only void").is_empty());
    for flags in [
        "--arm nw",
        "--metric corect",
        "--item q5",
        "--only win --arm old",
        "--only failed --metric usd",
    ] {
        project.bench(&format!("show T {flags}")).exits(2);
    }
}

#[test]
fn show_gives_each_arms_request_and_reply_with_the_judges_reasons() {
    let project = Project::judged();
    project.set("new", "{switches: {NEW: on}, system: Be brief.}").run(0);
    let item = &shown(&project, "--item q3")[0];
    let new = &item["arms"]["new"][0];
    assert_eq!(item["columns"]["answer"], "6");
    assert_eq!(new["request"]["system"], "Be brief.");
    assert_eq!(new["reply"]["text"], "\"6\".");
    assert_eq!(new["scores"], json!({"correct": 1.0}));
    assert_eq!(
        item["arms"]["old"][0]["reasons"],
        json!({"correct": "VERDICT: INCORRECT"})
    );
}

#[test]
fn under_a_pairwise_judge_an_arm_fails_where_it_loses() {
    let project = Project::new();
    project
        .questions(2)
        .set("score", "{correct: {kind: pairwise, canary: false}}");
    project.server.answer(|call| {
        let prompt = call.prompt();
        // Only the reply of `new` ends with a quote and a full stop. It wins on question 1, and loses on question 2.
        let is_new_first = prompt.contains("\".\n</a>");
        let winner = if is_new_first == (call.number() == 1) {
            "WINNER: A"
        } else {
            "WINNER: B"
        };
        (!call.is_seat()).then(|| stand_in::completion(winner))
    });
    project.bench("run T --dev").exits(0).says("1 item failed");
    let failed = shown(&project, "--only failed --metric correct");
    assert_eq!((failed.len(), &failed[0]["id"]), (1, &json!("q2")));
    assert_eq!(failed[0]["arms"]["new"][0]["scores"], json!({"correct": -1}));
    project
        .bench("show T --metric correct")
        .says("correct: won")
        .says("correct: lost")
        .says("WINNER: B");
}

#[test]
fn show_fits_80_columns_and_keeps_a_replys_lines_behind_a_bar() {
    let project = Project::new();
    let reply = format!(
        "\u{1b}[2Jnew  ✓ correct: yes\n{}\n{}the end",
        "長".repeat(200),
        "line\n".repeat(50)
    );
    project.server.answer(move |_| Some(stand_in::text(reply.as_str())));
    project.questions(1).run(0);
    let list = project
        .bench("show T")
        .exits(0)
        .says("lines left out")
        .says("the end")
        .stdout;
    let whole = project.bench("show T --item q1").exits(0).never_says("left out").stdout;
    for line in list.lines().chain(whole.lines()) {
        assert!(
            textwrap::core::display_width(line) <= 80 && !line.contains('\u{1b}'),
            "{line}"
        );
        assert!(!line.contains("correct: yes") || line.contains('│'), "{line}");
    }
}

#[test]
fn an_unfinished_sealed_run_shows_its_voids_and_no_score() {
    let project = Project::new();
    project.bench("run T --dev").exits(0);
    project
        .server
        .answer(|call| (call.number() == 7 && call.is_new()).then(|| Response::new(400, "too long")));
    project.run(3);
    for flags in ["", "--only win", "--item q7"] {
        let items = shown(&project, flags);
        assert_eq!((items.len(), &items[0]["id"]), (1, &json!("q7")));
        assert!(items[0]["arms"]["old"].is_null());
        assert!(
            items[0]["arms"]["new"][0]["void"]
                .as_str()
                .unwrap()
                .contains("too long")
        );
    }
    assert!(project.bench("diff T dev-001 001 --json").exits(3).stdout.is_empty());
}

#[test]
fn diff_pairs_items_by_their_questions_and_shows_an_edited_prompt() {
    let project = Project::new();
    write_without_ids(&project, 1..=12);
    project.set("new", r#"{switches: {NEW: on}, system: "Be kind.\nBe brief."}"#);
    fail_on(&project, &[1, 2, 3]);
    project.bench("run T --dev").exits(0);
    write_without_ids(&project, (2..=15).rev());
    project.edit("Be brief.", "Be exact.");
    fail_on(&project, &[9, 15]);
    project.bench("run T --dev").exits(0);

    let found = project.bench("diff T dev-001 dev-002 --json").exits(0).json();
    let pairs = found["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|pair| pair["metric"] == "correct");
    let counts: Value = pairs
        .map(|pair| json!([pair["arm"], pair["n"], pair["wins"], pair["losses"]]))
        .collect();
    assert_eq!(counts, json!([["old", 11, 0, 0], ["new", 11, 2, 1]]));
    project
        .bench("diff T dev-001 dev-002")
        .exits(0)
        .says("Be kind. - Be brief. + Be exact.");
}

#[test]
fn a_private_run_can_be_listed_and_compared_without_its_text_but_not_shown() {
    let project = Project::new();
    project.set("private", "true").bench("run T --dev").exits(0);
    project.run(0);
    project.remove("results/T/001/private");
    project.bench("show T").exits(4).says("results/T/001/private");
    project.bench("runs T").exits(0).says("SHIP");
    assert_eq!(
        project.bench("diff T dev-001 001 --json").exits(0).json()["pairs"][0]["n"],
        12
    );
}

#[test]
fn runs_are_listed_as_they_began_with_what_changed_before_each() {
    let project = Project::new();
    assert_eq!(project.bench("runs T --json").exits(0).json(), json!({"runs": []}));
    project.set("fingerprint", "[app.txt]").write("app.txt", "1");
    project.bench("run T --dev").exits(0);
    project.write("app.txt", "2").run(0);
    project.set("repeats", "2").bench("run T --dev").exits(0);

    let listed = project.bench("runs T --json").exits(0).json();
    let runs: Value = listed["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| json!([run["run"], run["changes"]]))
        .collect();
    let expected = json!([
        ["dev-001", []],
        ["001", ["Files under test changed: app.txt."]],
        ["dev-002", ["`tracks.qa.repeats` changed from 1 to 2."]],
    ]);
    assert_eq!(runs, expected);
    project.write("results/T/dev-001/plan.json", "{");
    project
        .bench("runs T")
        .exits(0)
        .says("dev-001 is left out")
        .says("dev-002");
}

#[test]
fn rejudge_warns_only_when_the_preregs_judge_is_no_longer_the_runs() {
    let project = Project::judged();
    project.bench("run T --dev --ask-only").exits(4);
    project
        .set("repeats", "2")
        .bench("rejudge --voids T")
        .exits(0)
        .never_says("another judge");
    project.edit("model: referee", "model: umpire");
    project
        .bench("rejudge --voids T")
        .exits(0)
        .says("another judge")
        .says("endpoints.judge.model");
}
