//! Past a limit, the refusal names it.

use crate::support::{Project, Response};

#[test]
fn a_prereg_past_its_size_or_depth_is_refused() {
    let refusal = |key: &str, value: &str| Project::new().set(key, value).bench("run prereg/T.yaml").exits(2);
    refusal("hypothesis", &"x".repeat(1 << 20)).says("1 MiB");
    refusal(
        "old",
        &format!("{{params: {{deep: {}{}}}}}", "[".repeat(5000), "]".repeat(5000)),
    )
    .says("64");
    let doubling: String = (1..40)
        .map(|n| format!(", k{n}: &k{n} [*k{0}, *k{0}]", n - 1))
        .collect();
    refusal("old", &format!("{{params: {{k0: &k0 [x]{doubling}}}}}")).says("alias");
}

#[test]
fn an_item_past_8_mib_is_refused() {
    Project::new()
        .write(
            "suites/doubles.csv",
            format!("question,answer\n{},2\n", "x".repeat(8 << 20 | 1)),
        )
        .is_refused()
        .says("8 MiB");
}

#[test]
fn a_run_past_ten_million_trials_is_refused() {
    for repeats in ["416667", "4294967295"] {
        Project::new().set("repeats", repeats).is_refused().says("10 million");
    }
}

#[test]
fn a_reply_past_16_mib_is_void() {
    let project = Project::new();
    project
        .edit("concurrency: 2", "concurrency: 1")
        .server
        .answer(|_| Some(Response::new(200, vec![b' '; 17 << 20])));
    project.bench("run T").exits(3).says("16 MiB");
    assert_eq!(project.server.calls().len(), 1);
    Project::new()
        .set("seat", "{kind: command, run: ['yes'], concurrency: 1}")
        .bench("run T")
        .exits(3)
        .says("16 MiB");
}

#[test]
fn a_retry_after_past_two_minutes_is_a_void_and_not_a_wait() {
    let project = Project::new();
    for wait in ["121", "1e400", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        project
            .server
            .answer(move |_| Some(Response::new(429, "").header("retry-after", wait)));
        project.bench("run T").exits(3).says("120 s");
    }
}

#[test]
fn a_reply_nested_too_deeply_to_be_read_back_does_not_break_the_journal() {
    let project = Project::new();
    project.edit("concurrency: 2", "retries: 0").questions(1);
    for depth in [123, 125, 126, 127, 5000] {
        let body = format!(
            r#"{{"text": "2", "trace": {}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        );
        project.server.answer(move |_| Some(Response::new(200, body.clone())));
        project.run(3);
    }
    project.bench("verify").exits(0);
}
