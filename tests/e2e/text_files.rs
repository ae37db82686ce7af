//! Prompts that are kept in files: what is sent, what is sealed, and when git is read.

use crate::support::{Call, Project};

const PROMPT: &str = "prompts/system.md";

/// The arm `new` takes its system prompt from `written`.
fn with_system(written: &str) -> Project {
    let project = Project::new();
    project.questions(1);
    project.set("new", &format!("{{switches: {{NEW: on}}, system: {written}}}"));
    project
}

/// The system prompt that the arm `new` sent last.
#[track_caller]
fn system_sent(project: &Project) -> String {
    let call = project.server.calls().into_iter().rfind(Call::is_new).unwrap();
    call.body["system"].as_str().unwrap().to_owned()
}

#[track_caller]
/// Commits `text` as the prompt, and leaves another in the working folder.
fn commit(project: &Project, text: &str) {
    project.write(PROMPT, text);
    project.git("add prompts");
    project.git("commit -m prompt");
    project.write(PROMPT, "Draft");
}

#[test]
fn a_prompt_file_is_a_template_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}Café\r\n{{ id }}"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        "Café\n{{ id }}\n".as_bytes(),
        "\u{feff}Café\r\n{{ id }}\r\n".as_bytes(),
        &utf16,
    ] {
        let project = with_system("{file: prompts/system.md}");
        project.write(PROMPT, saved).run(0);
        assert_eq!(system_sent(&project), "Café\nq1");
    }
}

#[test]
fn a_file_that_is_not_a_template_is_refused_until_it_is_marked_raw() {
    let text = "Reply as\n{{\"sum\": N}} {# {% endraw %} {{ answer }}\n";
    let project = with_system("{file: prompts/system.md}");
    project.write(PROMPT, text);
    project.is_refused().says(PROMPT).says("line 2").says("raw: true");
    project.edit("system.md}", "system.md, raw: true}").run(0);
    assert_eq!(system_sent(&project), text);
}

#[test]
fn a_prompt_file_may_not_show_the_answer() {
    let project = with_system("{file: prompts/system.md}");
    project.write(PROMPT, "Say {{ answer }}.");
    project.is_refused().says("only scorers may read the answer");
}

#[test]
fn a_judges_prompt_can_be_a_file() {
    let project = Project::new();
    project.questions(1).write("rubric.md", "My rubric: {{ reply }}");
    project.set(
        "score",
        "{correct: {kind: judge, canary: false, prompt: {file: rubric.md}}}",
    );
    project.run(0);
    assert_eq!(project.server.count(|call| call.prompt().starts_with("My rubric: ")), 2);
}

#[test]
fn editing_the_file_breaks_the_seal_until_it_is_amended_and_a_dev_run_reads_the_edit() {
    let project = with_system("{file: prompts/system.md}");
    project.write(PROMPT, "Sealed").bench("seal T").exits(0);
    project.write(PROMPT, "Edited").bench("run T").exits(5).says(PROMPT);
    assert!(project.server.calls().is_empty());

    project.bench("run T --dev").exits(0);
    assert_eq!(system_sent(&project), "Edited");

    project.write(PROMPT, "Amended").amend("clearer");
    project.run(0);
    assert_eq!(system_sent(&project), "Amended");
}

#[test]
fn a_result_gates_with_other_line_ends_and_without_the_file() {
    let project = with_system("{file: prompts/system.md}");
    project.questions(12).write(PROMPT, "One\nTwo\n").run(0);
    project.write(PROMPT, "One\r\nTwo\r\n").bench("gate T").exits(0);
    project.remove("prompts").bench("gate T").exits(0);
    project.bench("verify").exits(0);
}

#[test]
fn at_reads_git_at_each_dev_run_and_once_for_a_seal() {
    let project = with_system("{file: prompts/system.md, at: main}").with_git();
    commit(&project, "Sealed");
    project.bench("seal T").exits(0);

    commit(&project, "Merged");
    project.bench("run T --dev").exits(0);
    assert_eq!(system_sent(&project), "Merged");

    project.set("budget", "{calls: 10}").amend("budget");
    project.remove(".git").run(0);
    assert_eq!(system_sent(&project), "Sealed");
}

#[test]
fn at_finds_the_file_from_a_root_inside_a_larger_repository() {
    let project = with_system("{file: ../prompts/system.md, at: main}").with_git();
    project.write("evals/prereg/T.yaml", project.read("prereg/T.yaml"));
    project.write("evals/suites/doubles.csv", project.read("suites/doubles.csv"));
    commit(&project, "Committed");
    project.bench("run evals/prereg/T.yaml").exits(0);
    assert_eq!(system_sent(&project), "Committed");
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_cause() {
    for (written, said) in [
        ("{file: absent.md}", "cannot read absent.md"),
        ("{file: prompts}", "not a regular file"),
        ("{file: large.md}", "past the limit of 1 MiB"),
        ("{file: latin.md}", "UTF-8"),
        ("{file: large.md, at: main}", "the file is not in it"),
        ("{file: prompts/system.md, at: nowhere}", "no such revision"),
        ("{file: prompts/system.md, rwa: true}", "did you mean `raw`?"),
        ("{file: prompts/system.md, text: Other}", "no key is named `text`"),
        ("{path: prompts/system.md}", "{file: PATH}"),
        ("!include prompts/system.md", "`!include`"),
        ("!!python/object prompts/system.md", "YAML tag"),
    ] {
        let project = with_system(written).with_git();
        commit(&project, "Committed");
        project.write("large.md", "x".repeat((1 << 20) + 1));
        project.write("latin.md", b"Caf\xe9 au lait");
        project.is_refused().says(said);
    }
}
