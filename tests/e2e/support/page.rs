//! Follows a page of the manual word for word, in one shell.
//!
//! | fenced block | what happens |
//! |---|---|
//! | any, with `title="PATH"` | its text is saved as that file |
//! | `sh` | its commands run, and must all succeed |
//! | `console` | each `$ command` runs, and must print the lines under it. A line `...` stands for any lines |
//! | `sh skip`, and all others | nothing |
//!
//! Progress, spacing, timings, dates and seal hashes are not compared. With `UPDATE_PAGES=1` in the environment, output that
//! differs is written into the page.

use std::fs;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use tempfile::TempDir;

use super::{PROGRESS_LINE, Project, Running, repository};

pub struct Block<'a> {
    /// The number of the line that opens it, counted from 1.
    pub line: usize,
    /// What follows the opening backticks.
    pub info: &'a str,
    pub text: String,
}

impl<'a> Block<'a> {
    pub fn title(&self) -> Option<&'a str> {
        let (_, rest) = self.info.split_once("title=\"")?;
        rest.split('"').next()
    }
}

pub fn fenced_blocks(page: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = page.lines().zip(1..);
    while let Some((opening, line)) = lines.find(|(text, _)| text.trim_start().starts_with("```")) {
        let indent = opening.find('`').unwrap();
        let info = opening[indent..].trim_start_matches('`');
        let fence = opening.strip_suffix(info).unwrap().trim();
        let text = lines
            .by_ref()
            .take_while(|(text, _)| text.trim() != fence)
            .map(|(text, _)| format!("{}\n", text.get(indent..).unwrap_or_default()))
            .collect();
        blocks.push(Block { line, info, text });
    }
    blocks
}

/// One thing that the reader does.
struct Step {
    line: usize,
    script: String,
    /// For a `$ command`: which of the page's lines show its output, counted from 0.
    shown: Option<Range<usize>>,
}

fn steps_of(block: &Block) -> Vec<Step> {
    let must_succeed = |commands: &str| Step {
        line: block.line,
        script: format!("set -e\n{commands}\nset +e"),
        shown: None,
    };
    if let Some(file) = block.title() {
        let text = &block.text;
        let save = format!("mkdir -p \"$(dirname '{file}')\"\ncat > '{file}' <<'END_OF_BLOCK'\n{text}END_OF_BLOCK");
        return vec![must_succeed(&save)];
    }
    match block.info {
        "sh" => vec![must_succeed(&block.text)],
        "console" => console_steps(block),
        _ => Vec::new(),
    }
}

fn console_steps(block: &Block) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for (text, line) in block.text.lines().zip(block.line + 1..) {
        if let Some(command) = text.strip_prefix("$ ") {
            steps.push(Step {
                line,
                script: command.to_owned(),
                shown: Some(line..line),
            });
        } else {
            let shown = steps.last_mut().and_then(|step| step.shown.as_mut());
            shown.expect("a console block opens with `$ `").end = line;
        }
    }
    steps
}

/// Runs the steps in one shell, so that `cd`, `export` and `$?` carry over. Gives the output of each step that began.
fn run_steps(project: &Project, steps: &[Step]) -> Vec<String> {
    let scratch = TempDir::new().unwrap();
    let output_file = |index: usize| scratch.path().join(index.to_string());
    let mut script = String::from("PATH=\"$(dirname \"$BENCH\"):$PATH\"\n");
    for (index, step) in steps.iter().enumerate() {
        script += &format!("{{\n{}\n}} > '{}' 2>&1\n", step.script, output_file(index).display());
    }
    script += &format!(": > '{}'\n", output_file(steps.len()).display());

    let git_settings = scratch.path().join("gitconfig");
    let settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
    fs::write(&git_settings, settings).unwrap();
    let mut shell = project.program("bash");
    shell.env("GIT_CONFIG_GLOBAL", git_settings).arg("-c").arg(script);
    Running::start(shell).finish();
    let progress = Regex::new(PROGRESS_LINE).unwrap();
    (0..=steps.len())
        .map_while(|index| fs::read_to_string(output_file(index)).ok())
        .map(|output| progress.replace_all(&output, "").into_owned())
        .collect()
}

/// The words of some output, without what changes from one run to the next.
fn steady_words(output: &str) -> String {
    let changing = Regex::new(concat!(
        r"(?m)^ *seconds .*$",
        r"|\b[\d.]+ m?s\b",
        r"|\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+Z?)?",
        r"|\b[0-9a-f]{12}\b",
    ))
    .unwrap();
    changing.replace_all(output, "_").split_whitespace().join(" ")
}

fn is_as_shown(output: &str, shown: &[&str]) -> bool {
    let pattern = shown
        .split(|line| line.trim() == "...")
        .map(|lines| regex::escape(&steady_words(&lines.join("\n"))))
        .join(".*");
    Regex::new(&format!("^{pattern}$"))
        .unwrap()
        .is_match(&steady_words(output))
}

fn rewrite_page(path: &Path, lines: &[&str], corrections: &[(Range<usize>, &String)]) {
    let mut lines = lines.to_vec();
    // From the end, so that the earlier line numbers stay right.
    for (shown, output) in corrections.iter().rev() {
        lines.splice(shown.clone(), output.lines());
    }
    fs::write(path, lines.join("\n") + "\n").unwrap();
}

impl Project {
    /// Does all that a page tells its reader to do, starting in this project's folder.
    #[track_caller]
    pub fn follow(&self, page: &str) {
        let path = repository().join(page);
        let text = fs::read_to_string(&path).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        let steps: Vec<Step> = fenced_blocks(&text).iter().flat_map(steps_of).collect();
        assert!(!steps.is_empty(), "{page} has nothing to run");

        let outputs = run_steps(self, &steps);
        let last_begun = outputs.len() - 1;
        if let Some(failed) = steps.get(last_begun) {
            panic!("{page}:{}: this block failed:\n{}", failed.line, outputs[last_begun]);
        }

        let mut corrections = Vec::new();
        for (step, output) in steps.iter().zip(&outputs) {
            if let Some(shown) = &step.shown
                && !is_as_shown(output, &lines[shown.clone()])
            {
                corrections.push((shown.clone(), output));
            }
        }
        if std::env::var_os("UPDATE_PAGES").is_some() {
            return rewrite_page(&path, &lines, &corrections);
        }
        let differences = corrections
            .iter()
            .map(|(shown, output)| format!("{page}:{}: this command now prints:\n{output}", shown.start))
            .join("\n");
        assert!(
            corrections.is_empty(),
            "{differences}\nIf that is right, run the test again with UPDATE_PAGES=1."
        );
    }
}

#[test]
fn shown_output_may_differ_only_in_timings_spacing_and_what_it_leaves_out() {
    let output = "SHIP\n  cost  80 calls in 0.204 s\n  flags NEW=on\n";
    assert!(is_as_shown(output, &["SHIP", "cost 80 calls in 1.5 s", "flags NEW=on"]));
    assert!(is_as_shown(output, &["SHIP", "...", "flags NEW=on"]));
    assert!(!is_as_shown(output, &["SHIP", "cost 81 calls in 0.204 s", "..."]));
    assert!(!is_as_shown(output, &["SHIP"]));
    assert!(!is_as_shown(output, &[]));
}
