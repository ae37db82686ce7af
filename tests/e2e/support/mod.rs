//! What the tests share: a scratch project, the server behind it, and the `bench` processes that they start.

mod dice;
mod git;
mod page;
mod process;
mod project;
mod server;
pub mod stand_in;

use std::time::{Duration, Instant};

use serde_json::Value;

pub use dice::Dice;
pub use page::fenced_blocks;
pub use process::{Finished, Running};
pub use project::{PLAN, Project, repository};
pub use server::{Call, Response, Server};

/// A pattern for the line of progress that a run prints once it has taken a few seconds, as on a busy machine.
pub const PROGRESS_LINE: &str = r"(?m)^.*\d+/\d+ trials.*\n";

/// Waits for something that must happen. The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A summary without what depends on the clock, or on how many invocations the run took.
pub fn findings(summary: &Value) -> Value {
    const LEFT_OUT: [&str; 6] = ["seconds", "cost", "failures", "split_pairs", "deviations", "notices"];
    match summary {
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !LEFT_OUT.contains(&key.as_str()))
            .map(|(key, value)| (key.clone(), findings(value)))
            .collect(),
        Value::Array(values) => values
            .iter()
            .filter(|pair| pair["metric"] != "seconds")
            .map(findings)
            .collect(),
        other => other.clone(),
    }
}

/// The comparison of `new` against `old` on one metric of the track `qa`.
#[track_caller]
pub fn pair<'a>(summary: &'a Value, metric: &str) -> &'a Value {
    let found = summary["tracks"]["qa"]["pairs"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|pair| pair["metric"] == metric);
    found.unwrap_or_else(|| panic!("no pair on `{metric}` in {summary:#}"))
}

#[track_caller]
pub fn mean(summary: &Value, arm: &str, metric: &str) -> f64 {
    let found = summary["tracks"]["qa"]["arms"][arm][metric]["mean"].as_f64();
    found.unwrap_or_else(|| panic!("no mean of `{metric}` for `{arm}` in {summary:#}"))
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64) {
    assert!(
        value.as_f64().is_some_and(|value| (value - expected).abs() < 1e-6),
        "{value} is not {expected}"
    );
}

/// For lists of sentences, such as `deviations`.
#[track_caller]
pub fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "`{words}` is not in {value:#}");
}

/// The kinds of the notices in a command's JSON, in order.
#[track_caller]
pub fn notice_kinds(result: &Value) -> Vec<String> {
    let notices = result["notices"].as_array().unwrap().iter();
    notices
        .map(|notice| notice["kind"].as_str().unwrap().to_owned())
        .collect()
}
