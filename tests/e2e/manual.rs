//! The README and the manual agree with each other, and their links lead somewhere.

use std::fs;
use std::path::Path;

use regex::{Match, Regex};
use walkdir::WalkDir;

use crate::support::{Project, fenced_blocks, repository};

#[test]
fn the_readmes_opening_result_is_the_tutorials() {
    let readme = read("README.md");
    let opening = &fenced_blocks(&readme)[0].text;
    assert!(read("docs/tutorial.md").contains(opening), "{opening}");
}

#[test]
fn the_readme_lists_every_page_of_the_manual() {
    let readme = read("README.md");
    let (_, index) = readme.split_once("## Manual").unwrap();
    let mut unlisted = markdown_files("docs");
    unlisted.retain(|page| !index.contains(&format!("({page})")));
    assert!(unlisted.is_empty(), "{unlisted:?}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let mut broken = Vec::new();
    for page in ["README.md", "docs", "examples", "suites"]
        .into_iter()
        .flat_map(markdown_files)
    {
        let path = repository().join(&page);
        for found in link.captures_iter(&without_code(&read(&page))) {
            let target = match &found[1] {
                "" => path.clone(),
                file => path.with_file_name(file),
            };
            let has_heading = |wanted: Match| anchors(&target).iter().any(|anchor| anchor == wanted.as_str());
            if !(target.exists() && found.get(2).is_none_or(has_heading)) {
                broken.push(format!("{page}: {}", &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_page_on_commands_names_every_command_and_flag() {
    let page = read("docs/commands.md");
    let project = Project::empty();
    let flag = Regex::new(r"--[a-z-]+").unwrap();
    for command in project.commands() {
        let named = Regex::new(&format!(r"`(bench )?{command}\b")).unwrap();
        assert!(named.is_match(&page), "{command}");
        let help = project.bench(&format!("{command} --help")).exits(0).stdout;
        for found in flag.find_iter(&help) {
            assert!(page.contains(found.as_str()), "{command} {}", found.as_str());
        }
    }
}

#[test]
fn the_page_on_notices_has_a_row_for_every_kind() {
    let page = read("docs/notices.md").replace('_', "");
    let notices = Regex::new(r#"(?s)tag = "kind".*?\n\}"#).unwrap();
    let variant = Regex::new(r"(?m)^    ([A-Z]\w+)").unwrap();
    let mut kinds = Vec::new();
    for file in fs::read_dir(repository().join("src/notice")).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        for declaration in notices.find_iter(&source) {
            let variants = variant.captures_iter(declaration.as_str());
            kinds.extend(variants.map(|found| found[1].to_lowercase()));
        }
    }
    assert!(kinds.contains(&"splitpairs".to_owned()), "{kinds:?}");
    kinds.retain(|kind| !page.contains(&format!("| `{kind}` |")));
    assert!(kinds.is_empty(), "{kinds:?}");
}

fn read(page: &str) -> String {
    fs::read_to_string(repository().join(page)).unwrap()
}

/// By their paths from the top of the repository.
fn markdown_files(under: &str) -> Vec<String> {
    let entries = WalkDir::new(repository().join(under)).into_iter().flatten();
    let paths = entries.map(|entry| entry.path().strip_prefix(repository()).unwrap().display().to_string());
    paths.filter(|path| path.ends_with(".md")).collect()
}

fn without_code(page: &str) -> String {
    let code = Regex::new(r"(?s)```.*?```|`[^`\n]*`").unwrap();
    code.replace_all(page, "").into_owned()
}

/// The names that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut anchor = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        anchor
    };
    headings.map(anchor).collect()
}
