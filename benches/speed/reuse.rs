//! What `--reuse` saves, by the server's own count, and what it costs to find a stored reply.

use serde_json::json;

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;

const REUSING: &str = "run T --dev --reuse";

pub fn run(setup: &Setup) {
    let server = Server::start();
    edits(setup, &server);
    lookup(setup, &server);
}

fn edit_prompt(project: &mut Project, edit: usize) {
    project.set("arms.careful.system", json!(format!("Answer carefully. Edit {edit}.")));
}

fn edits(setup: &Setup, server: &Server) {
    let report = |what: &str| {
        let calls = server.take_counts();
        println!(
            "{what}: {} calls for the control, {} for the edited arm, {} for the judge",
            calls.brief, calls.careful, calls.judge
        );
    };
    let mut project = Project::sums(100, server.endpoint("fast", 8)).judged_by(server.endpoint("judge", 8));
    project.measure(&setup.binary, REUSING);
    report("the first run of 100 items");

    for edit in 0..10 {
        edit_prompt(&mut project, edit);
        project.measure(&setup.binary, REUSING);
    }
    report("ten edits of one arm's prompt");

    let rubric = json!({"correct": {"kind": "judge", "prompt": "Is this {{ answer }}? {{ reply }}"}});
    project.set("tracks.qa.suite.score", rubric);
    project.measure(&setup.binary, REUSING);
    report("a new rubric");
}

/// Each dev run has another prompt. The measured run goes back to the first prompt, whose replies are the oldest.
fn lookup(setup: &Setup, server: &Server) {
    for dev_runs in [setup.size(10), setup.size(1000)] {
        let mut project = Project::sums(20, server.endpoint("fast", 8));
        for edit in 0..dev_runs {
            edit_prompt(&mut project, edit);
            project.measure(&setup.binary, "run T --dev");
        }
        server.take_counts();

        edit_prompt(&mut project, 0);
        let usage = project.measure(&setup.binary, REUSING);
        let calls = server.take_counts();
        println!(
            "20 items after {dev_runs} dev runs: {:.2} s, and {} calls",
            usage.wall,
            calls.brief + calls.careful
        );
    }
}
