//! The same two experiments in `bench` and in promptfoo, one after the other. Both must count the same right answers.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;
use crate::usage::{Usage, measure};
use crate::{calls, python};

/// promptfoo's way to call the function that `bench` calls.
const PROVIDER: &str = r#"
import json

def call_api(prompt, options, context):
    return {"output": answer({"prompt": json.loads(prompt)[-1]["content"]})}
"#;

/// What a comparison asks of promptfoo.
struct Task {
    items: usize,
    provider: Value,
    assertion: Value,
    in_flight: usize,
}

pub fn run(setup: &Setup) {
    let Some(promptfoo) = &setup.promptfoo else {
        return println!("not measured: name its executable with --promptfoo");
    };
    let items = setup.size(1000);

    let server = Server::start();
    let model = |name: &str| json!({"id": format!("openai:chat:{name}"), "config": {"apiBaseUrl": server.url}});
    let judged = Task {
        items,
        provider: model("fast"),
        assertion: json!({"type": "llm-rubric", "value": "The answer is {{answer}}", "provider": model("judge")}),
        in_flight: 32,
    };
    let project = calls::judged_project(&server, items);
    let usages = run_both(setup, promptfoo, &project, &judged);
    print_comparison("two arms and a judge", 4 * items, usages);

    let function = Task {
        items,
        provider: json!({"id": "file://app.py", "config": {"workers": python::PROCESSES}}),
        assertion: json!({"type": "equals", "value": "{{answer}}"}),
        in_flight: python::PROCESSES,
    };
    let project = python::project(items, &format!("{}{PROVIDER}", python::FUNCTION));
    let usages = run_both(setup, promptfoo, &project, &function);
    print_comparison("a Python function", 2 * items, usages);
}

fn run_both(setup: &Setup, promptfoo: &Path, project: &Project, task: &Task) -> [Usage; 2] {
    let bench_usage = project.measure(&setup.binary, "run T");

    project.write("promptfooconfig.json", configuration(task).to_string());
    let arguments = format!("eval -j {} --no-table --no-progress-bar -o out.json", task.in_flight);
    let mut command = project.command(promptfoo, &arguments);
    command.env("PROMPTFOO_CONFIG_DIR", project.path("promptfoo"));
    command.env("PROMPTFOO_DISABLE_TELEMETRY", "1");
    command.env("PROMPTFOO_DISABLE_UPDATE", "1");
    command.env("PROMPTFOO_FAILED_TEST_EXIT_CODE", "0");
    command.env("OPENAI_API_KEY", "unused");
    let promptfoo_usage = measure(&mut command);

    let summary: Value = read_json(&project.path("results/T/001/summary.json"));
    let output: Output = read_json(&project.path("out.json"));
    for (arm, prompt) in ["brief", "careful"].into_iter().zip(output.results.prompts) {
        let share = summary["tracks"]["qa"]["arms"][arm]["correct"]["mean"].as_f64();
        let right = (share.unwrap() * task.items as f64).round();
        assert_eq!(prompt["metrics"]["testPassCount"], right, "the tools disagree on {arm}");
    }
    [bench_usage, promptfoo_usage]
}

fn configuration(task: &Task) -> Value {
    let prompt = |system: &str| {
        let messages = json!([{"role": "system", "content": system}, {"role": "user", "content": "{{question}}"}]);
        json!({"label": system, "raw": messages.to_string()})
    };
    json!({
        "prompts": [prompt("Answer briefly."), prompt("Answer carefully.")],
        "providers": [task.provider],
        "defaultTest": {"assert": [task.assertion]},
        "tests": "file://sums.csv",
    })
}

/// Only the totals of promptfoo's output are kept, since a child's peak memory starts at its parent's.
#[derive(Deserialize)]
struct Output {
    results: Totals,
}

#[derive(Deserialize)]
struct Totals {
    prompts: [Value; 2],
}

fn read_json<T: DeserializeOwned>(file: &Path) -> T {
    serde_json::from_reader(BufReader::new(File::open(file).unwrap())).unwrap()
}

fn print_comparison(work: &str, calls: usize, [bench, promptfoo]: [Usage; 2]) {
    println!(
        "{work}, {calls} calls: promptfoo takes {:.0} times the CPU",
        promptfoo.cpu / bench.cpu
    );
    for (tool, usage) in [("bench", bench), ("promptfoo", promptfoo)] {
        println!(
            "  {tool}: {:.3} ms of CPU a call, {:.0} MB, {:.1} s",
            usage.cpu / calls as f64 * 1e3,
            usage.megabytes,
            usage.wall
        );
    }
}
