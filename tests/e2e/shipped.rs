//! What the repository ships stays true: its project, its schemas and the preregs in its docs.

use std::fs;

use crate::support::{Project, fenced_blocks, repository};

#[test]
fn a_fresh_clone_verifies_gates_and_runs_gh2() {
    let project = Project::shipped();
    project.bench("verify").exits(0);
    project.bench("gate GH").exits(0);
    project.bench("gate GH2").exits(4);
    let summary = project.bench("run prereg/GH2.yaml --json").exits(0).json();
    let track = &summary["tracks"]["e2e"];
    assert_eq!(
        [&track["n"], &track["held_out_uses"], &summary["cost"]["calls"]],
        [40, 2, 162]
    );
    // The seat is rule-based, so the same switches give the same answers as in the committed run.
    let earlier = project.bench("report GH --json").exits(0).json();
    assert_eq!(
        track["arms"]["control"]["correct"],
        earlier["tracks"]["e2e"]["arms"]["control"]["correct"]
    );
}

#[test]
fn every_shipped_prereg_is_valid() {
    let project = Project::shipped();
    for file in project.files("prereg") {
        project.bench(&format!("check {file}")).exits(0).never_says("broken");
    }
}

#[test]
fn the_schemas_are_those_of_the_types() {
    for name in ["prereg", "suite", "summary", "certificate"] {
        let file = format!("schemas/{name}.schema.json");
        let fresh = Project::empty().bench(&format!("schema {name}")).exits(0).stdout;
        let stored = fs::read_to_string(repository().join(&file)).unwrap();
        assert!(
            stored.lines().eq(fresh.lines()),
            "{file} is out of date; regenerate it: cargo run -- schema {name} > {file}"
        );
    }
}

/// A prereg in the docs may name the shipped files, those of `bench init` and of the support example, and any that its
/// page has shown above it in a block with a `title="PATH"`.
#[test]
fn every_prereg_in_the_docs_is_valid() {
    let docs = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([repository().join("README.md")])
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
        // This page makes its question file with a command, and another test follows all of it.
        .filter(|page| !page.ends_with("month.md"));
    let mut checked = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let project = Project::shipped();
        project.bench("init").exits(0);
        project.add_files_of(&repository().join("examples/support"));
        // One recipe checks out a second revision of the example here.
        project.write("revisions/main/app/assistant.py", project.read("app/assistant.py"));
        for block in fenced_blocks(&text) {
            if let Some(file) = block.title() {
                project.write(file, &block.text);
            }
            let has_format = block.text.lines().any(|line| line.starts_with("format: 1"));
            if block.info.starts_with("yaml") && has_format {
                let file = block.title().unwrap_or("prereg/shown.yaml");
                let check = project.write(file, &block.text).bench(&format!("check {file}"));
                assert!(check.code == Some(0), "{}:{}: {check}", page.display(), block.line);
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "no prereg was found in the docs");
}
