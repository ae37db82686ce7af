//! Workers and Python functions: what they are sent, and how each way of failing is reported.

use std::io;
use std::thread::JoinHandle;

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

pub fn with_function(source: &str) -> Project {
    let project = Project::new();
    project.questions(3).write("app/seat.py", source);
    project.set("seat", "{kind: python, function: 'app/seat.py:answer', concurrency: 1}");
    project
}

/// Reads the named pipe `pipe` to its end, which comes only when no process that opened it is left.
struct OpenPipe(JoinHandle<io::Result<Vec<u8>>>);

impl OpenPipe {
    fn make(project: &Project) -> Self {
        assert!(project.program("mkfifo").arg("pipe").status().unwrap().success());
        let path = project.path("pipe");
        Self(std::thread::spawn(move || std::fs::read(path)))
    }

    fn wait_until_closed(self) {
        wait_until("the worker and its children have ended", || self.0.is_finished());
        self.0.join().unwrap().unwrap();
    }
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
    let pipe = OpenPipe::make(&project);
    let running = project.start("run T");
    wait_until("the worker is busy", || project.has("busy"));
    running.signal(Signal::KILL);
    pipe.wait_until_closed();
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
fn a_traceback_is_shown_line_by_line_and_its_worker_goes_on() {
    let project = with_function(
        r#"
open("imports", "a").write("x")
def answer(request):
    return {"Double 1": "2", "Double 3": "6"}[request["prompt"]]
"#,
    );
    project.set("analysis", "{tolerate_voids: 2}").run(0);
    assert_eq!(project.read("imports"), "xx");

    let shown = project.set("analysis", "{}").bench("run T --dev").exits(3).stdout;
    let lines: Vec<&str> = shown.lines().map(str::trim).collect();
    assert!(lines.contains(&r#"> File "app/seat.py", line 4, in answer"#), "{shown}");
    assert!(lines.contains(&"> KeyError: 'Double 2'"), "{shown}");
}

#[test]
fn a_function_gets_its_interpreter_its_folder_its_env_and_its_switches() {
    let project = with_function(
        r#"
import os, settings
def answer(request):
    assert (settings.NAME, os.environ["REGION"], os.environ["VIA"]) == ("shop", "north", "venv")
    return "2" if os.environ["NEW"] == "1" else "0"
"#,
    );
    project.write("service/settings.py", "NAME = 'shop'");
    project.write("venv/python", "#!/bin/sh\nVIA=venv exec python3 \"$@\"");
    let made_executable = project.program("chmod").args(["+x", "venv/python"]).status();
    assert!(made_executable.unwrap().success());
    project.edit(
        "concurrency: 1",
        "python: venv/python, dir: service, env: {REGION: north}",
    );
    let summary = project.run(0);
    assert_eq!(mean(&summary, "old", "correct"), 0.0);
    assert_eq!(mean(&summary, "new", "correct"), 1.0 / 3.0);
}

#[test]
fn a_function_may_flood_its_output_since_that_is_not_the_reply() {
    let project = with_function("def answer(request):\n    print('x' * 20_000_000)\n    return '2'");
    assert_eq!(mean(&project.run(0), "new", "correct"), 1.0 / 3.0);
}

#[test]
fn a_worker_that_prints_before_it_reads_a_long_request_does_not_deadlock() {
    let chatter = "head -c 1000000 /dev/zero; echo";
    let script = format!(
        "{READY}\nwhile {chatter}; head -n 1 > /dev/null; do\nid=$((id + 1))\n{REPLY}\n[ $id = 3 ] && exit\ndone"
    );
    let project = with_worker("concurrency: 1", &script);
    project.set("old", r#"{prompt: "{{ question }}{{ ' ' * 300000 }}"}"#);
    assert_eq!(mean(&project.run(0), "old", "correct"), 1.0 / 3.0);
}

#[test]
fn a_worker_that_ignores_the_end_of_its_input_is_ended_with_the_run() {
    let script = format!("{}sleep 300", serving(REPLY));
    let project = with_worker("concurrency: 1", &format!("exec 3> pipe\n{script}"));
    project.set("new", "{system: Be brief.}");
    let pipe = OpenPipe::make(&project);
    project.run(0);
    pipe.wait_until_closed();
}

#[test]
fn a_function_can_be_the_judge_and_learns_no_switch() {
    let project = Project::judged().with_variable("NEW", "1");
    let source = r#"
import os, re
def grade(request):
    assert "NEW" not in os.environ and not request["switches"]
    reference, reply = (re.search(f"<{tag}>\n(.*)", request["prompt"])[1] for tag in ("reference", "reply"))
    return "VERDICT: CORRECT" if reply.strip('`".') == reference else "VERDICT: INCORRECT"
"#;
    project.write("judge.py", source);
    let summary = project
        .set("judge", "{kind: python, function: 'judge.py:grade'}")
        .run(0);
    assert_eq!(mean(&summary, "old", "correct"), 3.0 / 12.0);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
}
