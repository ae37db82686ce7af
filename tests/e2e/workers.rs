//! Workers and Python functions: what they are sent, and how each way of failing is reported.

use std::fs::File;
use std::io::Read;

use rustix::process::Signal;

use crate::support::{Project, assert_mentions, mean, wait_until};

const READY: &str = r#"echo '{"ready": true}'"#;

/// Sets `id` to that of the request in `line`.
const READ_ID: &str = r#"id=${line#*:}; id=${id%%,*}"#;

const REPLY: &str = r#"echo "{\"id\": $id, \"text\": \"2\"}""#;

fn with_worker(keys: &str, script: &str) -> Project {
    let project = Project::new();
    project.questions(3).write("worker.sh", script);
    project.set(
        "seat",
        &format!("{{kind: command, run: [sh, worker.sh], worker: true, {keys}}}"),
    );
    project
}

/// A worker that runs `each` for each request.
fn serving(each: &str) -> String {
    format!("{READY}\nwhile read -r line; do\n{READ_ID}\n{each}\ndone\n")
}

fn with_function(source: &str) -> Project {
    let project = Project::new();
    project.questions(3).write("app/seat.py", source);
    project.set("seat", "{kind: python, function: 'app/seat.py:answer', concurrency: 1}");
    project
}

#[test]
fn a_worker_is_started_once_for_each_set_of_switches_and_may_log() {
    let logs = r#"echo working; echo '{"level": "info", "text": "a log"}'; echo working >&2"#;
    let script = format!("printf $NEW >> starts\n{}", serving(&format!("{logs}\n{REPLY}")));
    let project = with_worker("concurrency: 1", &script);
    project.bench("check T").exits(0);
    assert!(!project.has("starts"));
    assert_eq!(mean(&project.run(0), "new", "correct"), 1.0 / 3.0);
    assert!(["01", "10"].contains(&project.read("starts").as_str()));
}

#[test]
fn a_worker_that_does_not_become_ready_is_quoted() {
    for (script, said) in [
        (
            "echo no database >&2; exit 7",
            "ended before it was ready (exit status: 7). It last printed: no database",
        ),
        ("printf loading; sleep 300", "was not ready within its `timeout` of 2s"),
    ] {
        let project = with_worker("concurrency: 1, timeout: 2s", script);
        // A slow start must not be scored as the arm's slow answer.
        project.set("budget", "{per_item: {time: 1s}}");
        assert_mentions(&project.run(3)["causes"], said);
    }
}

#[test]
fn each_way_for_a_worker_to_fail_a_call_has_its_own_cause_and_message() {
    let flood = "head -c 17000000 /dev/zero; sleep 300";
    for (each, timeout, cause, said) in [
        ("echo out of memory >&2; exit 1", "60s", "command", "out of memory"),
        ("sleep 300 & exit 1", "60s", "command", "ended before it replied"),
        ("sleep 300", "2s", "timeout", "no reply within 2s"),
        (flood, "60s", "too_large", "16 MiB"),
        (
            r#"echo '{"id": 99, "text": "2"}'"#,
            "2s",
            "malformed",
            "must have that same `id`",
        ),
        (r#"echo '{"text": "2"}'"#, "2s", "malformed", "must have that same `id`"),
    ] {
        let project = with_worker(&format!("concurrency: 1, timeout: {timeout}"), &serving(each));
        let causes = &project.run(3)["causes"];
        assert_eq!(causes[0]["cause"], cause, "{each}");
        assert_mentions(causes, said);
    }
}

#[test]
fn a_worker_that_dies_is_replaced() {
    let die_once = "[ -e died ] || { touch died; exit 1; }";
    let project = with_worker("concurrency: 1", &serving(&format!("{die_once}\n{REPLY}")));
    let summary = project.set("analysis", "{tolerate_voids: 1}").run(0);
    assert_eq!([&summary["voids"], &summary["trials"]["scored"]], [1, 5]);
}

#[test]
fn a_worker_gets_time_to_finish_when_its_input_closes() {
    let project = with_worker("concurrency: 1", &format!("{}echo $NEW >> flushed", serving(REPLY)));
    project.run(0);
    assert_eq!(project.read("flushed").lines().count(), 2);
}

#[test]
fn a_busy_worker_and_its_children_end_even_if_bench_is_killed() {
    let project = with_worker("concurrency: 1", &serving("exec 3> pipe; sleep 300 & touch busy; wait"));
    assert!(project.program("mkfifo").arg("pipe").status().unwrap().success());
    let running = project.start("run T");
    let mut pipe = File::open(project.path("pipe")).unwrap();
    wait_until("the worker is busy", || project.has("busy"));
    running.signal(Signal::KILL);
    // The pipe ends only when no process has it open.
    let reader = std::thread::spawn(move || pipe.read_to_end(&mut Vec::new()));
    wait_until("the worker and its child have ended", || reader.is_finished());
}

#[test]
fn an_async_function_keeps_one_event_loop_and_may_print_and_read_stdin() {
    let project = with_function(
        r#"
import asyncio, sys
from .numbers import double
loops = set()

async def answer(request):
    print("thinking", sys.stdin.read(), end="")
    loops.add(asyncio.get_running_loop())
    return {"text": double(request["prompt"]) * len(loops), "id": "its own"}
"#,
    );
    project.write("app/__init__.py", "");
    project.write(
        "app/numbers.py",
        "def double(prompt):\n    return 2 * int(prompt.split()[1])",
    );
    assert_eq!(mean(&project.run(0), "old", "correct"), 1.0);
    assert!(!project.has("app/__pycache__"));
}

#[test]
fn a_function_that_cannot_answer_is_a_failed_command_that_says_why() {
    for (source, said) in [
        (
            "def reply(request): pass",
            "seat.py has no function `answer`. It defines: reply",
        ),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("def answer(request) pass", "SyntaxError"),
        ("def answer(request): return request['absent']", "KeyError: 'absent'"),
        ("def answer(request): pass", "must return a string or a dict"),
        ("def answer(request): return {'text': '2', 'seen': {1}}", "type `set`"),
    ] {
        let causes = &with_function(source).run(3)["causes"];
        assert_eq!(causes[0]["cause"], "command", "{source}");
        assert_mentions(causes, said);
    }
}

#[test]
fn a_missing_file_is_named_before_anything_is_sealed() {
    let project = with_function("");
    project.remove("app/seat.py").is_refused().says("app/seat.py");
    project
        .edit("app/seat.py:answer", "app.seat")
        .is_refused()
        .says("FILE:NAME");
}

#[test]
fn a_key_in_a_traceback_is_struck_even_where_the_message_is_cut() {
    let source = "import os\ndef answer(request):\n    raise OSError(os.environ['HUB_TOKEN'] * 100)";
    let project = with_function(source).with_variable("HUB_TOKEN", "made-up-0123456789");
    project.bench("run T").exits(3).says("[secret]").never_says("6789");
    assert!(
        project
            .files("results")
            .iter()
            .all(|file| !project.read(file).contains("6789made"))
    );
}
