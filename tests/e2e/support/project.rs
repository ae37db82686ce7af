//! A project in a scratch folder, with a server of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{Finished, Running, Server};

const BENCH: &str = env!("CARGO_BIN_EXE_bench");

/// One key to a line, for [`Project::set`]. Its run makes 24 calls, two at a time, and ships.
pub const PLAN: &str = r#"format: 1
id: T
endpoints:
  seat: {kind: http, url: "${SERVER}/seat", concurrency: 2}
  judge: {kind: openai, base_url: "${SERVER}/judge", model: referee, concurrency: 2}
switches: {NEW: off}
arms:
  old: {}
  new: {switches: {NEW: on}}
tracks:
  qa:
    suite:
      kind: questions
      file: suites/doubles.csv
      score: exact
    repeats: 1
ship:
  better:
    arm: new
    against: old
    when: [qa.correct.diff_lower > 0]
"#;

const PREREG: &str = "prereg/T.yaml";

pub struct Project {
    folder: TempDir,
    pub server: Server,
    variables: Vec<(String, String)>,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn copy_folder(from: &Path, to: &Path) {
    for file in files_under(from) {
        let target = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(file, target).unwrap();
    }
}

/// In the order of their names. A folder that does not exist has none.
fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
}

impl Project {
    pub fn empty() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            server: Server::start(),
            variables: Vec::new(),
        }
    }

    /// [`PLAN`], on twelve questions.
    pub fn new() -> Self {
        let project = Self::empty();
        project.write(PREREG, PLAN).questions(12);
        project
    }

    /// The same, scored by the judge: 24 verdicts and two canaries more.
    pub fn judged() -> Self {
        let project = Self::new();
        project.set("score", "judge");
        project
    }

    /// The same, on twelve held-out questions of thirty.
    pub fn held_out() -> Self {
        let project = Self::new();
        project
            .questions(30)
            .edit("repeats: 1", "n: 12\n    seeds: {dev: 1, held_out: 2}");
        project
    }

    /// The same, on twelve held-out questions about a graph of forty separate links.
    pub fn on_a_graph() -> Self {
        let project = Self::held_out();
        let links: String = (1..=40).map(|n| format!("storm {n},flood {n}\n")).collect();
        project.write("graph.csv", format!("from,to\n{links}"));
        project.edit(
            "kind: questions\n      file: suites/doubles.csv\n      score: exact",
            "kind: links\n      graph: graph.csv",
        );
        project
    }

    pub fn copy_of(root: &Path) -> Self {
        let project = Self::empty();
        project.add_files_of(root);
        project
    }

    pub fn add_files_of(&self, folder: &Path) {
        copy_folder(folder, &self.path(""));
    }

    /// The repository's own project, as a fresh clone has it, whatever has been run in this checkout.
    pub fn shipped() -> Self {
        let project = Self::empty();
        for folder in ["prereg", "suites", "results/GH"] {
            copy_folder(&repository().join(folder), &project.path(folder));
        }
        let read = |file: &str| fs::read_to_string(repository().join(file)).unwrap();
        for file in ["sealed/GH.lock.json", "sealed/GH.runs.jsonl", "sealed/GH2.lock.json"] {
            project.write(file, read(file));
        }
        let list = read("sealed/GH2.runs.jsonl");
        let seals: String = list
            .split_inclusive('\n')
            .filter(|line| line.contains(r#""event":"sealed""#))
            .collect();
        project.write("sealed/GH2.runs.jsonl", seals);
        project
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn has(&self, file: &str) -> bool {
        self.path(file).exists()
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
        self
    }

    #[track_caller]
    pub fn remove(&self, file: &str) -> &Self {
        fs::remove_file(self.path(file))
            .or_else(|_| fs::remove_dir_all(self.path(file)))
            .unwrap();
        self
    }

    /// The files under a folder, by their paths from the root, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let from_root = |file: PathBuf| file.strip_prefix(self.folder.path()).unwrap().display().to_string();
        files_under(&self.path(folder)).map(from_root).collect()
    }

    /// The first journal of the first run.
    pub fn journal(&self) -> String {
        self.files("results/T/001/journal").remove(0)
    }

    /// Writes the question file: "Double 1" up to "Double `count`".
    pub fn questions(&self, count: usize) -> &Self {
        let rows: String = (1..=count).map(|n| format!("q{n},Double {n},{}\n", 2 * n)).collect();
        self.write("suites/doubles.csv", format!("id,question,answer\n{rows}"))
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "`{old}` is not in {file}:\n{text}");
        self.write(file, text.replacen(old, new, 1))
    }

    /// Replaces the first `old` in the prereg.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) -> &Self {
        self.replace(PREREG, old, new)
    }

    /// Gives the prereg's line for `key` another value, or adds the key at the top level.
    pub fn set(&self, key: &str, value: &str) -> &Self {
        let plan = self.read(PREREG);
        let opening = format!("{key}: ");
        let mut lines = plan.lines().map(str::trim_start);
        match lines.find(|line| line.starts_with(&opening)) {
            Some(line) => self.edit(&format!("{line}\n"), &format!("{key}: {value}\n")),
            None => self.write(PREREG, format!("{plan}{key}: {value}\n")),
        }
    }

    /// Writes the prereg again under another id.
    pub fn copy_prereg(&self, id: &str) -> String {
        let file = format!("prereg/{id}.yaml");
        self.write(&file, self.read(PREREG).replacen("id: T", &format!("id: {id}"), 1));
        file
    }

    /// A program in the root, with none of the caller's keys, proxies or colour settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LLVM_PROFILE_FILE"));
        command
            .env("SERVER", &self.server.url)
            .env("BENCH", BENCH)
            .envs(self.variables.clone());
        command
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BENCH);
        command.args(arguments.split(' '));
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running::start(self.command(arguments))
    }

    #[track_caller]
    pub fn bench(&self, arguments: &str) -> Finished {
        self.start(arguments).finish()
    }

    /// The commands that `bench --help` lists.
    pub fn commands(&self) -> Vec<String> {
        let help = self.bench("--help").exits(0).stdout;
        let listed = help.lines().take_while(|line| *line != "Options:");
        let commands: Vec<String> = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .map(str::to_owned)
            .collect();
        assert!(commands.contains(&"run".to_owned()), "{help}");
        commands
    }

    /// The summary of `bench run T`, which must exit with `code`.
    #[track_caller]
    pub fn run(&self, code: i32) -> Value {
        self.bench("run T --json").exits(code).json()
    }

    #[track_caller]
    pub fn amend(&self, reason: &str) -> Finished {
        self.bench(&format!("seal T --amend --reason {reason}")).exits(0)
    }

    /// What `bench status` says of the first prereg.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.bench("status --json").exits(0).json()["preregs"][0].take()
    }

    /// Checks that `bench run T` refuses the prereg before anything is sealed or called.
    #[track_caller]
    pub fn is_refused(&self) -> Finished {
        let refusal = self.bench("run T").exits(2);
        assert!(
            self.server.calls().is_empty() && !self.has("sealed/T.lock.json"),
            "it went ahead: {refusal}"
        );
        refusal
    }
}
