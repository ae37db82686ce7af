//! A root with many finished experiments: the commands that read them all must take time in proportion.

use serde_json::json;

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;
use crate::usage::medians;

/// Small runs, so that any cost for each pair of preregs stands out.
pub fn status_and_verify(setup: &Setup) {
    growth(setup, 10, &["status", "verify"]);
}

/// `check` compares the held-out items of the next prereg with all that were used before.
pub fn held_out_uses(setup: &Setup) {
    growth(setup, 334, &["check T", "status"]);
}

/// Times each command after a tenth of the preregs have run, and again after all of them.
fn growth(setup: &Setup, items_each: usize, commands: &[&str]) {
    let few = setup.size(30);
    let many = 10 * few;
    let server = Server::start();
    let mut project = Project::sums(items_each, server.endpoint("fast", 32));
    project.set("tracks.qa.n", json!(items_each));
    project.set("tracks.qa.seeds", json!({"held_out": 2}));

    let mut seconds_after = |preregs| -> Vec<f64> {
        for prereg in preregs {
            add_finished_prereg(setup, &mut project, prereg, items_each);
        }
        let seconds = |command: &&str| {
            let [usage] = medians(setup.rounds(3), || [project.measure(&setup.binary, command)]);
            usage.cpu
        };
        commands.iter().map(seconds).collect()
    };
    let after_few = seconds_after(1..=few);
    let after_many = seconds_after(few + 1..=many);

    for (command, after_few, after_many) in itertools::izip!(commands, after_few, after_many) {
        println!(
            "`{command}` after {many} preregs and {} held-out items: {after_many:.2} s of CPU, {:.1} times a tenth as many",
            many * items_each,
            after_many / after_few
        );
    }
}

/// Each prereg holds out a file of questions that no other has.
fn add_finished_prereg(setup: &Setup, project: &mut Project, prereg: usize, items: usize) {
    let file = format!("sums-{prereg}.csv");
    project.write_sums(&file, prereg * items..(prereg + 1) * items);
    project.set("id", json!(format!("P{prereg}")));
    project.set("tracks.qa.suite.file", json!(file));
    project.measure(&setup.binary, &format!("run P{prereg}"));
}
