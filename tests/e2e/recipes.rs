//! The recipes work as written, and the support example gives the results that they tell of.

use std::fs;

use serde_json::json;

use crate::support::stand_in::completion;
use crate::support::{Project, Response, fenced_blocks, repository};

/// A copy of the support example, without any run that was made in this checkout.
fn support_example() -> Project {
    let project = Project::copy_of(&repository().join("examples/support"));
    for folder in ["sealed", "results"] {
        if project.has(folder) {
            project.remove(folder);
        }
    }
    project
}

#[test]
fn each_plan_of_the_support_example_ships_with_the_counts_in_the_recipes() {
    let project = support_example();
    for (id, [track, metric, arm], expected) in [
        ("prompt", ["policies", "correct", "careful"], [15.0, 25.0]),
        ("retrieval", ["policies", "faithful", "stemming"], [16.0, 26.0]),
        ("tools", ["orders", "steps", "checking"], [7.0, 18.0]),
        ("conversation", ["chats", "resolved", "remembering"], [4.0, 16.0]),
        ("ticket", ["tickets", "valid", "numeric"], [7.0, 16.0]),
    ] {
        let summary = project.bench(&format!("run {id} --json")).exits(0).json();
        let passed = |arm: &str| {
            let figure = &summary["tracks"][track]["arms"][arm][metric];
            (figure["mean"].as_f64().unwrap() * figure["n"].as_f64().unwrap()).round()
        };
        assert_eq!([passed("control"), passed(arm)], expected, "{id}");
        assert_eq!(summary["rules"][arm]["outcome"], "ship", "{id}");
        assert_eq!(summary["notices"], json!([]), "{id}");
    }
}

#[test]
fn the_recipes_work_as_written() {
    let project = Project::empty();
    let example = support_example();
    for file in example.files("") {
        project.write(
            &format!("examples/support/{file}"),
            fs::read(example.path(&file)).unwrap(),
        );
    }
    project.server.answer(|call| {
        Some(match call.target.as_str() {
            "/ask" => Response::ok(json!({"result": {"answer": "1"}})),
            _ => completion("1"),
        })
    });
    let address = project.server.url.clone();
    let project = project
        .with_variable("LLM_URL", &address)
        .with_variable("LLM_KEY", "not-a-real-key")
        .with_variable("SERVICE_URL", &address)
        .with_variable("SERVICE_TOKEN", "not-a-real-token");
    project.follow("docs/recipes.md");
    assert_eq!(project.server.count(|call| call.body["model"] == "small-model"), 100);
    assert_eq!(project.server.count(|call| call.body["options"]["rerank"] == true), 100);
}

/// `check` reads a plan and calls nothing.
#[test]
fn each_providers_settings_are_valid() {
    let page = fs::read_to_string(repository().join("docs/recipes.md")).unwrap();
    let mut blocks = fenced_blocks(&page);
    blocks.retain(|block| block.text.starts_with("seat:") || block.text.starts_with("judge:"));
    assert!(!blocks.is_empty());
    for block in blocks {
        let settings: String = block.text.lines().skip(1).map(|line| format!("  {line}\n")).collect();
        let project = Project::new();
        project.edit("endpoints:\n", &format!("endpoints:\n  provider:\n{settings}"));
        project.bench("check T").exits(0);
    }
}
