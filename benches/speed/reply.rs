//! Reading a reply takes time in proportion to its size, up to the limit of 16 MiB.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::json;

use crate::project::Project;
use crate::setup::Setup;

/// Each text is repeated to fill the reply. The later ones open something that they never close, which would make a
/// careless reader search to the end again each time.
const FILLERS: [(&str, &str); 3] = [
    ("prose", "Option B gives 1,200.5, so the answer is 12 or A.\n"),
    ("unclosed boxes", r"\boxed{ 1 + "),
    ("cues on one line", "answer: 1 = "),
];

pub fn run(setup: &Setup) {
    let bytes = setup.size(16 << 20);
    for (name, filler) in FILLERS {
        let quarter = seconds_per_reply(setup, filler, bytes / 4);
        let whole = seconds_per_reply(setup, filler, bytes);
        println!(
            "{:.1} MiB of {name}, stored and read by four scorers: {whole:.2} s of CPU, {:.1} times a quarter as much",
            bytes as f64 / f64::from(1 << 20),
            whole / quarter
        );
    }
}

fn seconds_per_reply(setup: &Setup, filler: &str, bytes: usize) -> f64 {
    let mut project = Project::sums(1, json!({"kind": "command", "run": ["cat", "reply.txt"]}));
    let scorers = json!({
        "correct": {"kind": "number"},
        "exact": {"kind": "exact"},
        "contains": {"kind": "contains"},
        "choice": {"kind": "choice", "choices": ["7", "A", "B"]},
    });
    project.set("tracks.qa.suite.score", scorers);
    let mut reply = BufWriter::new(File::create(project.path("reply.txt")).unwrap());
    for _ in 0..bytes / filler.len() {
        reply.write_all(filler.as_bytes()).unwrap();
    }
    reply.flush().unwrap();
    // One item and two arms.
    project.measure(&setup.binary, "run T").cpu / 2.0
}
