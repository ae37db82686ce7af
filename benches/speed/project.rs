//! Scratch projects to measure.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub struct Project(TempDir);

impl Project {
    /// Two arms on so many sums. With a judge, or with a server's seat, the second arm ships.
    pub fn sums(items: usize, seat: &str, judge: Option<&str>) -> Self {
        let (judge, score) = judge.map_or((String::new(), "number"), |judge| {
            (format!(", judge: {judge}"), "judge")
        });
        let project = Self::with(
            &format!("{{seat: {seat}{judge}}}"),
            &format!("{{suite: {{kind: questions, file: sums.csv, score: {score}}}}}"),
        );
        project.write(
            "sums.csv",
            "id,question,answer",
            (0..items).map(|item| format!("q{item},What is {item} + 7?,{}", item + 7)),
        );
        project
    }

    pub fn generated(suite: &str, n: usize) -> Self {
        Self::with(
            "{seat: {kind: command, run: [cat], input: json}}",
            &format!("{{suite: {suite}, n: {n}, seeds: {{dev: 1, held_out: 2}}}}"),
        )
    }

    fn with(endpoints: &str, track: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        let lines = [
            format!("id: T\nendpoints: {endpoints}\ntracks: {{qa: {track}}}"),
            "arms: {brief: {system: Answer briefly.}, careful: {system: Answer carefully.}}".to_owned(),
            "ship: {careful: {arm: careful, against: brief, when: [qa.correct.diff_lower > 0]}}".to_owned(),
        ];
        project.write("T.yaml", "format: 1", lines.into_iter());
        project
    }

    /// A connected graph with two links for each node, each to a node up to 1,000 places further on.
    pub fn write_graph(&self, links: usize) {
        let name = |node: usize| format!("service {} fault {}", node % 997, node / 997);
        let link = |link: usize| {
            let (from, step) = (link / 2, 1 + link.wrapping_mul(2_654_435_761) % 1000);
            format!(
                "{},{},{}",
                name(from),
                name(from + step),
                if link.is_multiple_of(4) { "-" } else { "+" }
            )
        };
        self.write("links.csv", "from,to,sign", (0..links).map(link));
    }

    /// Line by line, since a child's peak memory starts at its parent's.
    fn write(&self, name: &str, first: &str, mut lines: impl Iterator<Item = String>) {
        let mut out = BufWriter::new(File::create(self.path(name)).unwrap());
        writeln!(out, "{first}")
            .and_then(|()| lines.try_for_each(|line| writeln!(out, "{line}")))
            .and_then(|()| out.flush())
            .unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn bench(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bench"));
        command.args(args).current_dir(self.0.path());
        command
    }
}
