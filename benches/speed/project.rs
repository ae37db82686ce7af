//! Scratch projects to measure. Each has the prereg `T`, with the arms `brief` and `careful` and the track `qa`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::usage::{Usage, measure};

pub struct Project {
    folder: TempDir,
    plan: Value,
}

impl Project {
    /// Two arms on so many sums, scored by their last number. With the server's seat, `careful` ships.
    pub fn sums(items: usize, seat: Value) -> Self {
        let track = json!({"suite": {"kind": "questions", "file": "sums.csv", "score": "number"}});
        let project = Self::new(seat, track);
        project.write_sums("sums.csv", 0..items);
        project
    }

    pub fn new(seat: Value, track: Value) -> Self {
        let plan = json!({
            "format": 1,
            "id": "T",
            "endpoints": {"seat": seat},
            "arms": {"brief": {"system": "Answer briefly."}, "careful": {"system": "Answer carefully."}},
            "tracks": {"qa": track},
            "ship": {"careful": {"arm": "careful", "against": "brief", "when": ["qa.correct.diff_lower > 0"]}},
        });
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("prereg")).unwrap();
        let project = Self { folder, plan };
        project.save_plan();
        project
    }

    pub fn judged_by(mut self, judge: Value) -> Self {
        self.set("endpoints.judge", judge);
        self.set("tracks.qa.suite.score", json!("judge"));
        self
    }

    /// Sets one key of the prereg, named as in `arms.careful.system`.
    pub fn set(&mut self, key: &str, value: Value) {
        let place = key.split('.').fold(&mut self.plan, |parent, name| &mut parent[name]);
        *place = value;
        self.save_plan();
    }

    /// Saves the plan under its `id`, so that a new `id` adds a prereg. JSON is YAML too.
    fn save_plan(&self) {
        let id = self.plan["id"].as_str().unwrap();
        self.write(&format!("prereg/{id}.yaml"), format!("{:#}", self.plan));
    }

    /// One question for each of these numbers.
    pub fn write_sums(&self, name: &str, numbers: Range<usize>) {
        let rows = numbers.map(|number| format!("q{number},What is {number} + 7?,{}", number + 7));
        self.write_table(name, "id,question,answer", rows);
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Line by line, since a child's peak memory starts at its parent's.
    pub fn write_table(&self, name: &str, header: &str, rows: impl Iterator<Item = String>) {
        let mut out = BufWriter::new(File::create(self.path(name)).unwrap());
        writeln!(out, "{header}").unwrap();
        for row in rows {
            writeln!(out, "{row}").unwrap();
        }
        out.flush().unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, binary: &Path, arguments: &str) -> Command {
        let mut command = Command::new(binary);
        command.args(arguments.split(' ')).current_dir(self.folder.path());
        command
    }

    pub fn measure(&self, binary: &Path, arguments: &str) -> Usage {
        measure(&mut self.command(binary, arguments))
    }
}
