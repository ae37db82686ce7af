//! What `bench` adds to each call, in CPU and in wall time.

use std::path::Path;

use serde_json::json;

use crate::bare;
use crate::project::Project;
use crate::server::{self, Server};
use crate::setup::Setup;
use crate::usage::{Usage, measure, median, medians, this_program};

/// Two arms and a judge, with 32 calls in flight.
pub fn judged_project(server: &Server, items: usize) -> Project {
    Project::sums(items, server.endpoint("fast", 16)).judged_by(server.endpoint("judge", 16))
}

pub fn cpu_per_call(setup: &Setup) {
    let items = setup.size(1000);
    let server = Server::start();
    let judged_run = |binary: &Path| judged_project(&server, items).measure(binary, "run T");
    let bare_loop = bare::Http {
        base_url: server.url.clone(),
        model: "fast".to_owned(),
        items,
        in_flight: 32,
        judged: true,
    };

    let mut other_rounds = Vec::new();
    let [bench, bare] = medians(setup.rounds(9), || {
        if let Some(other) = &setup.beside {
            other_rounds.push(judged_run(other));
        }
        [judged_run(&setup.binary), bare_loop.measure()]
    });

    let describe = |usage: Usage| {
        let microseconds = usage.cpu / (4 * items) as f64 * 1e6;
        format!("{microseconds:.0} µs of CPU a call, {:.1} MB", usage.megabytes)
    };
    let compare = |name: &str, other: Usage| {
        let ratio = bench.cpu / other.cpu;
        println!("{name}: {}; bench takes {ratio:.2} times its CPU", describe(other));
    };
    println!("bench: {}", describe(bench));
    compare("the bare loop", bare);
    if setup.beside.is_some() {
        compare("the other binary", median(other_rounds));
    }
}

/// Calls that take time, with 256 in flight. Both programs mostly wait, so they run at the same time.
pub fn wall_time(setup: &Setup) {
    const IN_FLIGHT: usize = 256;
    let items = setup.size(12_800);
    let slow = server::SLOW.as_secs_f64();
    let uneven = slow + slow * f64::from(server::TIMES_SLOWER - 1) / server::ONE_SLOWER_IN as f64;
    for (model, mean_latency) in [("slow", slow), ("uneven", uneven)] {
        let [server, bare_server] = [Server::start(), Server::start()];
        let project = Project::sums(items, server.endpoint(model, IN_FLIGHT));
        let bare_loop = bare::Http {
            base_url: bare_server.url.clone(),
            model: model.to_owned(),
            items,
            in_flight: IN_FLIGHT,
            judged: false,
        };
        let [bench, bare] = std::thread::scope(|scope| {
            let bare = scope.spawn(|| bare_loop.measure());
            [project.measure(&setup.binary, "run T"), bare.join().unwrap()]
        });

        let calls = 2 * items;
        let ideal = calls as f64 * mean_latency / IN_FLIGHT as f64;
        let percent_over = |usage: Usage| (usage.wall / ideal - 1.0) * 100.0;
        println!(
            "{calls} {model} calls: {:.1} s, which is {:.1}% over the ideal {ideal:.1} s; the bare loop is {:.1}% over",
            bench.wall,
            percent_over(bench),
            percent_over(bare)
        );
    }
}

/// A seat that is a program, started for each call.
pub fn cpu_per_command(setup: &Setup) {
    let items = setup.size(400);
    let calls = 2 * items;
    let [bench, bare] = medians(setup.rounds(3), || {
        let project = Project::sums(items, json!({"kind": "command", "run": ["cat"]}));
        [
            project.measure(&setup.binary, "run T"),
            measure(this_program("bare-spawn").arg(calls.to_string())),
        ]
    });
    let milliseconds = |usage: Usage| usage.cpu / calls as f64 * 1e3;
    println!(
        "a call to `cat`: {:.2} ms of CPU, which is {:.2} times the {:.2} ms of starting it directly",
        milliseconds(bench),
        bench.cpu / bare.cpu,
        milliseconds(bare)
    );
}
