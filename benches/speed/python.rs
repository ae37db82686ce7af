//! A seat that is a Python function.

use serde_json::json;

use crate::project::Project;
use crate::setup::Setup;
use crate::usage::medians;

pub const PROCESSES: usize = 4;

pub const FUNCTION: &str = r#"
def answer(request):
    return str(int(request["prompt"].split()[2]) + 7)
"#;

/// Takes two seconds, and leaves a mark each time.
const SLOW_IMPORT: &str = r#"
import time

with open("imports", "a") as marks:
    marks.write("x")
time.sleep(2)
"#;

pub fn run(setup: &Setup) {
    let items = setup.size(5000);
    let [usage] = medians(setup.rounds(3), || {
        [project(items, FUNCTION).measure(&setup.binary, "run T")]
    });
    println!(
        "{} calls: {:.3} ms of CPU a call, with Python's own time and its start-up",
        2 * items,
        usage.cpu / (2 * items) as f64 * 1e3
    );

    let items = setup.size(1000);
    let project = project(items, &format!("{SLOW_IMPORT}{FUNCTION}"));
    let usage = project.measure(&setup.binary, "run T");
    let imports = std::fs::read(project.path("imports")).unwrap().len();
    println!(
        "{} calls after an import of 2 s: {imports} imports for {PROCESSES} processes, {:.1} s in all",
        2 * items,
        usage.wall
    );
}

pub fn project(items: usize, source: &str) -> Project {
    let seat = json!({"kind": "python", "function": "app.py:answer", "concurrency": PROCESSES});
    let project = Project::sums(items, seat);
    project.write("app.py", source);
    project
}
