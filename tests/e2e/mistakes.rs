//! A mistake is shown with its place, its text and a fix, before anything is sealed or called.

use crate::support::{PLAN, Project};

#[test]
fn a_mistake_in_a_prereg_is_shown_with_its_line_and_a_fix() {
    // The first text is replaced by the second, whose last line is the one at fault.
    let cases = [
        ("format: 1", "format: 2", "format: 1"),
        ("id: T", "id: ../T", "letters"),
        ("id: T", "id: T\nbugdet: {calls: 3}", "`budget`"),
        ("id: T", "id: T\nbudget: {time: 90}", "90s"),
        ("id: T", "id: T\nanalysis: {level: 1.5}", "0.95"),
        ("id: T", "id: T\nfingerprint: [app/*.txt]", "names no file"),
        ("kind: http", "kind: htpp", "`http`"),
        ("concurrency: 2", "concurency: 2", "`concurrency`"),
        ("concurrency: 2", "rate: fast", "600/min"),
        ("concurrency: 2", "void_if: '('", "regular expression"),
        ("concurrency: 2", "text: out.0", "/out/0"),
        ("concurrency: 2", "body: {q: '{{ promt }}'}", "`prompt`"),
        ("model: referee", "params: {stream: true}", "remove it"),
        ("  old: {}", "  old: {}\n  old: {model: x}", "old"),
        ("old: {}", "old: {endpoint: seet}", "`seat`"),
        ("old: {}", "old: {prompt: '{{ questoin }}'}", "`question`"),
        (
            "old: {}",
            "old: {prompt: '{{ question }} {{ answer }}'}",
            "only scorers",
        ),
        ("old: {}", "old: {prompt: '{{ question'}", "template"),
        ("{NEW: off}", "{NEW: off, VERSION: 1.10}", "`\"1.10\"`"),
        ("{NEW: on}", "{NEW: yes}", "`on` or `off`"),
        ("old: {}", "old: {prompt: 'Think. {question}'}", "{{ question }}"),
        ("{NEW: on}", "{NEWW: on}", "`NEW`"),
        ("score: exact", "score: exakt", "`exact`"),
        ("score: exact", "score: {seconds: {kind: exact}}", "another name"),
        (
            "score: exact",
            "score: {correct: {kind: judge, prompt: Is it right?}}",
            "{{ reply }}",
        ),
        (
            "score: exact",
            "score: {correct: {kind: judge, scale: [5, 1]}}",
            "[1, 5]",
        ),
        ("repeats: 1", "n: 13", "12"),
        ("repeats: 1", "arms: [old, nwe]", "new"),
        ("against: old", "against: olde", "`old`"),
        ("against: old", "against: new", "another arm"),
        ("qa.correct", "qa.corect", "`correct`"),
        ("qa.correct.diff_lower > 0", "'qa[hard].correct.diff_lower > 0'", "hard"),
        ("diff_lower", "diff_lowr", "`diff_lower`"),
        ("> 0", "> -5", "pp"),
        ("[qa.correct.diff_lower > 0]", "[]", "add a condition"),
    ];
    let project = Project::new();
    for (old, new, fix) in cases {
        let line = PLAN[..PLAN.find(old).unwrap()].matches('\n').count() + new.lines().count();
        project.write("prereg/T.yaml", PLAN).edit(old, new);
        let source = project
            .read("prereg/T.yaml")
            .lines()
            .nth(line - 1)
            .unwrap()
            .trim()
            .to_owned();
        project
            .bench("run prereg/T.yaml")
            .exits(2)
            .says(&format!("prereg/T.yaml:{line}:"))
            .says(&source)
            .says(fix);
    }
    assert!(project.server.calls().is_empty() && !project.has("sealed"));
}

#[test]
fn a_mistake_in_a_suite_file_is_shown_in_that_file() {
    let project = Project::new();
    project.edit(
        "\n      kind: questions\n      file: suites/doubles.csv\n      score: exact",
        " suites/own.yaml",
    );
    let cases = [
        ("scoer: exact", "`score`"),
        ("score: {correct: {kind: judge, endpoint: jugde}}", "`judge`"),
        ("score: {correct: {kind: number, tolerance: -1}}", "0 or more"),
    ];
    for (last_line, fix) in cases {
        project.write(
            "suites/own.yaml",
            format!("kind: questions\nfile: suites/doubles.csv\n{last_line}\n"),
        );
        project
            .is_refused()
            .says("suites/own.yaml:3:")
            .says(last_line)
            .says(fix);
    }
}

#[test]
fn a_mistake_in_a_question_file_is_shown_with_its_row() {
    let rows: [(&[u8], &str); 7] = [
        (b"b,Take 5 from 0,(5)", "(5)"),
        (b"b,Halve 25,\"12,5\"", "12,5"),
        (b"b,Halve 1,1/2", "1/2"),
        (b"a,Double 2,4", "`a`"),
        (b"b,Double 2,", "answer"),
        (b"b,Double 2,four", "digits"),
        (b"b,Caf\xe9,4", "encoding"),
    ];
    let project = Project::new();
    project.set("score", "number");
    for (row, words) in rows {
        project.write(
            "suites/doubles.csv",
            [b"id,question,answer\na,Double 1,2\n", row].concat(),
        );
        project.is_refused().says("suites/doubles.csv, line 3").says(words);
    }
    project
        .write("suites/doubles.csv", "question,truth\nDouble 1,2\n")
        .is_refused()
        .says("columns");
}

#[test]
fn a_key_pasted_in_place_of_its_variables_name_is_not_repeated() {
    Project::new()
        .edit("model: referee", "api_key_env: made-up-0123456789")
        .is_refused()
        .says("api_key_env")
        .never_says("0123456789");
}

#[test]
fn a_list_in_a_cell_and_a_prompt_without_the_item_are_warned_of() {
    let project = Project::new();
    project
        .write("suites/doubles.csv", "question,answer\nDouble 1,\"['2', 'two']\"\n")
        .set("old", "{prompt: Guess.}");
    project
        .bench("check T")
        .exits(0)
        .says("looks like a list")
        .says("`old` asks the same of every item");
}
