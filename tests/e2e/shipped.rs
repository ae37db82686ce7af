//! What the repository ships stays true: its project, its schemas and the preregs in its docs.

use std::fs;

use crate::support::{Project, repository};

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

/// Each fenced block's line number, info string and text.
fn fenced_blocks(page: &str) -> Vec<(usize, &str, String)> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().zip(1..));
    while let Some((opening, number)) = lines.find(|(line, _)| line.trim_start().starts_with("```")) {
        let info = opening.trim_start().trim_start_matches('`');
        let (indent, fence) = (opening.find('`').unwrap(), opening.strip_suffix(info).unwrap().trim());
        let inside = lines
            .by_ref()
            .map(|(line, _)| line)
            .take_while(|line| line.trim() != fence);
        blocks.push((
            number,
            info,
            inside
                .map(|line| format!("{}\n", line.get(indent..).unwrap_or_default()))
                .collect(),
        ));
    }
    blocks
}

/// A prereg in the docs may name the shipped files, those of `bench init`, and any that its page has shown above it
/// in a block with a `title="PATH"`.
#[test]
fn every_prereg_in_the_docs_is_valid() {
    let docs = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([repository().join("README.md")])
        .filter(|page| page.extension().is_some_and(|end| end == "md"));
    let mut checked = 0;
    for page in pages {
        let (text, project) = (fs::read_to_string(&page).unwrap(), Project::shipped());
        project.bench("init").exits(0);
        for (line, info, block) in fenced_blocks(&text) {
            let title = info.split_once("title=\"").and_then(|(_, rest)| rest.split('"').next());
            let is_prereg = info.starts_with("yaml") && block.lines().any(|line| line.starts_with("format: 1"));
            let Some(file) = title.or(is_prereg.then_some("prereg/shown.yaml")) else {
                continue;
            };
            project.write(file, block);
            if is_prereg {
                let check = project.bench(&format!("check {file}"));
                assert!(check.code == Some(0), "{}:{line}: {check}", page.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "no prereg was found in the docs");
}
