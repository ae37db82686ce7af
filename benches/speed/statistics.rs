//! What early stopping saves, and what the interval for graded scores costs.

use serde_json::json;

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;
use crate::usage::medians;

/// Experiments on a change that has no effect, each on questions of its own. The server counts the calls.
pub fn looks(setup: &Setup) {
    const ITEMS: usize = 500;
    let experiments = setup.size(100);
    let server = Server::start();
    for experiment in 0..experiments {
        let mut project = Project::sums(0, server.endpoint("no-effect", 32));
        project.write_sums("sums.csv", experiment * ITEMS..(experiment + 1) * ITEMS);
        project.set("analysis.looks", json!(5));
        project.measure(&setup.binary, "run T");
    }
    let calls = server.take_counts();
    let made = calls.brief + calls.careful;
    let planned = 2 * ITEMS * experiments;
    println!(
        "{experiments} experiments of {ITEMS} items with five looks: {made} of {planned} calls, so {:.0}% were saved",
        100.0 - 100.0 * made as f64 / planned as f64
    );
}

/// Nearly every score is different, which is the most work for the bound.
pub fn bound(setup: &Setup) {
    let items = setup.size(1_000_000);
    let project = Project::sums(0, json!({}));
    let score = |row: usize| (row.wrapping_mul(row).wrapping_mul(2_654_435_761) % 1_000_003) as f64 / 1_000_003.0;
    let rows = (0..2 * items).map(|row| format!("{},{},{}", row / 2, ["old", "new"][row % 2], score(row)));
    project.write_table("scores.csv", "item,arm,score", rows);

    let command = "compare scores.csv --scale 0,1";
    let [bounded, approximate] = medians(setup.rounds(3), || {
        [
            project.measure(&setup.binary, command),
            project.measure(&setup.binary, &format!("{command} --approximate")),
        ]
    });
    println!(
        "`compare` on {items} graded items: {:.2} s of CPU, of which the bounds add {:.2} s to `--approximate`",
        bounded.cpu,
        bounded.cpu - approximate.cpu
    );
}
