//! How much of a provider's rate limit a run reaches, when the plan does not say what the limit is.

use itertools::iproduct;

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;

/// How long each run would take at exactly the limit.
const IDEAL_SECONDS: usize = 20;

/// The runs mostly wait, so they all go at once, each against a server of its own.
pub fn run(setup: &Setup) {
    std::thread::scope(|scope| {
        let runs: Vec<_> = iproduct!([5, 10, 50], [true, false], [8, 64])
            .map(|(limit, retry_after, concurrency)| {
                scope.spawn(move || run_against(setup, limit, retry_after, concurrency))
            })
            .collect();
        for run in runs {
            println!("{}", run.join().unwrap());
        }
    });
}

fn run_against(setup: &Setup, limit: usize, retry_after: bool, concurrency: usize) -> String {
    let (model, header) = if retry_after {
        (format!("limit-{limit}-retry-after"), "with Retry-After")
    } else {
        (format!("limit-{limit}"), "no Retry-After")
    };
    // The server lets one second's worth of calls through at the start. They do not count towards the rate.
    let burst = limit;
    let items = (burst + limit * IDEAL_SECONDS) / 2;
    let server = Server::start();
    let usage = Project::sums(items, server.endpoint(&model, concurrency)).measure(&setup.binary, "run T");

    let counts = server.take_counts();
    let percent_of_limit = |seconds: f64| (2 * items - burst) as f64 / seconds / limit as f64 * 100.0;
    format!(
        "{limit:2} a second, {header:16}, concurrency {concurrency:2}: {:.0}% of the limit, or {:.0}% from first call to last; {} refusals",
        percent_of_limit(usage.wall),
        percent_of_limit(counts.limited_seconds),
        counts.refused
    )
}
