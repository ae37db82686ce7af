//! Tools, attachments, filters and costs, in the form of each model API.

use serde_json::{Value, json};

use crate::endpoints::with_seat;
use crate::support::{Call, Project, Response, assert_near, mean};
use crate::workers::with_function;

const APIS: [Api; 3] = [Api::Chat, Api::Responses, Api::Anthropic];

/// The first bytes of each type of file, which are all that `bench` reads of its format.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_BASE64: &str = "iVBORw0KGgo=";
const PDF: &[u8] = b"%PDF-1.4\n";
const PDF_BASE64: &str = "JVBERi0xLjQK";

#[derive(Clone, Copy)]
enum Api {
    Chat,
    Responses,
    Anthropic,
}

impl Api {
    /// A project whose seat speaks this API, has these further `keys`, and always sends `reply`.
    fn project(self, keys: &str, reply: Value) -> Project {
        let kind = match self {
            Self::Chat => "openai",
            Self::Responses => "openai, api: responses",
            Self::Anthropic => "anthropic",
        };
        let project = with_seat(&format!("{{kind: {kind}, base_url: '${{SERVER}}/seat', {keys}}}"));
        project.questions(1);
        project
            .server
            .answer(move |call| call.is_seat().then(|| Response::ok(reply.clone())));
        project
    }

    fn saying(self, text: &str) -> Value {
        match self {
            Self::Chat => json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}),
            Self::Responses => json!({
                "status": "completed",
                "output": [{"type": "message", "content": [{"type": "output_text", "text": text}]}],
            }),
            Self::Anthropic => json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}),
        }
    }

    /// A reply that only calls `double` with the number 1.
    fn calling(self) -> Value {
        let arguments = r#"{"number": 1}"#;
        match self {
            Self::Chat => {
                let function = json!({"name": "double", "arguments": arguments});
                let call = json!({"id": "c1", "type": "function", "function": function});
                json!({"choices": [{"message": {"content": null, "tool_calls": [call]}, "finish_reason": "tool_calls"}]})
            }
            Self::Responses => json!({
                "status": "completed",
                "output": [{"type": "function_call", "call_id": "c1", "name": "double", "arguments": arguments}],
            }),
            Self::Anthropic => json!({
                "content": [{"type": "tool_use", "id": "c1", "name": "double", "input": {"number": 1}}],
                "stop_reason": "tool_use",
            }),
        }
    }

    /// The right answer, which the provider then filtered.
    fn filtering(self) -> Value {
        let mut reply = self.saying("2");
        match self {
            Self::Chat => reply["choices"][0]["finish_reason"] = "content_filter".into(),
            Self::Responses => {
                reply["status"] = "incomplete".into();
                reply["incomplete_details"] = json!({"reason": "content_filter"});
            }
            Self::Anthropic => reply["stop_reason"] = "refusal".into(),
        }
        reply
    }
}

/// Gives the project one question, whose column `scan` is attached.
fn attach(project: &Project, scan: Value) -> &Project {
    let row = json!({"question": "Double 1", "answer": "2", "scan": scan});
    project.write("suites/scans.jsonl", row.to_string());
    project
        .write("suites/scans/a.png", PNG)
        .write("suites/scans/b.pdf", PDF);
    project.set("file", "suites/scans.jsonl\n      attach: scan")
}

#[test]
fn tools_are_declared_in_each_apis_form_and_a_call_is_scored_and_not_run() {
    let schema = json!({"type": "object", "properties": {"number": {"type": "integer"}}});
    let declared = [
        json!({"type": "function", "function": {"name": "double", "parameters": schema}}),
        json!({"type": "function", "name": "double", "parameters": schema, "strict": false}),
        json!({"name": "double", "input_schema": schema}),
    ];
    for (api, declared) in APIS.into_iter().zip(declared) {
        let project = api.project("tools: {file: tools.json}", api.calling());
        project.write(
            "tools.json",
            json!([{"name": "double", "parameters": schema}]).to_string(),
        );
        project.set("score", "{correct: {kind: tool, name: double, arguments: {number: 1}}}");
        assert_eq!(mean(&project.run(0), "new", "correct"), 1.0);
        let sent: Vec<Value> = project
            .server
            .calls()
            .iter()
            .map(|call| call.body["tools"].clone())
            .collect();
        assert_eq!(sent, [json!([declared]), json!([declared])]);
    }
}

#[test]
fn an_arms_tools_replace_its_endpoints_and_may_be_each_items_own() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', tools: [{name: shared}]}");
    let rows = "question,answer,functions\nDouble 1,2,\"[{\"\"name\"\": \"\"own\"\"}]\"\nDouble 2,4,\n";
    project.write("suites/doubles.csv", rows);
    project.set("new", "{switches: {NEW: on}, tools: {column: functions}}");
    project.run(0);
    for call in project.server.calls() {
        let expected = match (call.is_new(), call.number()) {
            (false, _) => json!([{"name": "shared"}]),
            (true, 1) => json!([{"name": "own"}]),
            (true, _) => json!([]),
        };
        assert_eq!(call.body["tools"], expected);
    }
}

#[test]
fn a_mistake_in_any_items_tools_is_found_before_the_first_call() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', tools: {column: functions}}");
    project.is_refused().says("no such column");
    let rows = "id,question,answer,functions\nq1,Double 1,2,[]\nq2,Double 2,4,[{}]\n";
    project.write("suites/doubles.csv", rows);
    project.is_refused().says("item `q2`, tool 1 has no `name`");
}

#[test]
fn attachments_are_sent_in_each_apis_form_and_not_stored() {
    let png = format!("data:image/png;base64,{PNG_BASE64}");
    let pdf = format!("data:application/pdf;base64,{PDF_BASE64}");
    let contents = [
        json!([
            {"type": "image_url", "image_url": {"url": png}},
            {"type": "file", "file": {"filename": "b.pdf", "file_data": pdf}},
            {"type": "text", "text": "Double 1"},
        ]),
        json!([
            {"type": "input_image", "image_url": png, "detail": "auto"},
            {"type": "input_file", "filename": "b.pdf", "file_data": pdf},
            {"type": "input_text", "text": "Double 1"},
        ]),
        json!([
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG_BASE64}},
            {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": PDF_BASE64}},
            {"type": "text", "text": "Double 1"},
        ]),
    ];
    for (api, content) in APIS.into_iter().zip(contents) {
        let project = api.project("", api.saying("2"));
        attach(&project, json!(["scans/a.png", "scans/b.pdf"])).run(0);
        let body = &project.server.calls()[0].body;
        let turns = body.get("input").unwrap_or(&body["messages"]);
        assert_eq!(*turns, json!([{"role": "user", "content": content}]));
        assert!(!project.read(&project.journal()).contains(PNG_BASE64));
    }
}

#[test]
fn an_application_opens_an_attachment_from_any_folder_and_the_judge_gets_its_bytes() {
    let project = with_function(
        r#"
def answer(request):
    (file,) = request["attachments"]
    return f"{file['type']} of {len(open(file['path'], 'rb').read())} bytes"
"#,
    );
    project.edit("concurrency: 1", "dir: app");
    project.set("score", "{correct: {kind: judge, canary: false}}");
    attach(&project, json!("scans/a.png")).run(0);
    let has_both = |call: &Call| {
        let sent = call.body.to_string();
        sent.contains("image/png of 8 bytes") && sent.contains(PNG_BASE64)
    };
    assert!(project.server.count(has_both) > 0);
    assert_eq!(project.server.count(has_both), project.server.calls().len());
}

#[test]
fn a_seat_or_a_judge_that_would_never_see_an_attachment_gets_a_warning() {
    let service = |body: &str| format!("{{kind: http, url: '${{SERVER}}', body: {{ask: ['{body}']}}}}");
    let program = "{kind: command, run: [cat]}".to_owned();
    for (endpoint, written, expected) in [
        ("seat", service("{{ prompt }}"), Some("left_out_of_body")),
        ("seat", service("{{ prompt }} {{ attachments[0].path }}"), None),
        ("judge", program, Some("input_dropped")),
    ] {
        let project = Project::judged();
        attach(&project, json!("scans/a.png")).set(endpoint, &written);
        let checked = project.bench("check T --json").exits(0).json();
        let mut notices = checked["notices"].as_array().unwrap().iter();
        let notice = notices.find(|notice| notice["text"].to_string().contains("`attach`"));
        assert_eq!(notice.and_then(|notice| notice["kind"].as_str()), expected, "{written}");
    }
}

#[test]
fn an_attachment_that_is_edited_breaks_the_seal() {
    let project = Project::new();
    attach(&project, json!("scans/a.png")).bench("seal T").exits(0);
    project.write("suites/scans/a.png", [PNG, b"more"].concat());
    project.bench("run T").exits(5);
    assert!(project.server.calls().is_empty());
}

#[test]
fn an_attachment_that_is_edited_during_a_run_is_not_sent() {
    let project = with_seat("{kind: openai, base_url: '${SERVER}', concurrency: 1}");
    attach(&project, json!("scans/a.png")).server.hold_after(0);
    let running = project.start("run T");
    project.server.wait_until_holding(1);
    project.write("suites/scans/a.png", [PNG, b"more"].concat());
    project.server.release();
    running.finish().says("cannot send the attachment `suites/scans/a.png`");
    assert_eq!(project.server.calls().len(), 1);
}

#[test]
fn a_bad_attachment_is_refused_with_its_row() {
    let elsewhere = Project::empty();
    let outside = elsewhere.write("outside.png", PNG).path("outside.png");
    for (scan, said) in [
        (json!("scans/absent.png"), "cannot be read"),
        (json!("scans"), "not a regular file"),
        (json!("scans/text.png"), "not a PNG, JPEG, WebP, GIF or PDF"),
        (json!("scans/large.png"), "past the limit of 20 MiB"),
        (json!(vec!["scans/a.png"; 21]), "past the limit of 20 attachments"),
        (json!(outside), "outside the project's root"),
        (json!("scans/link.png"), "outside the project's root"),
        (json!([{"path": "scans/a.png"}]), "something other than a path"),
    ] {
        let project = Project::new();
        attach(&project, scan).write("suites/scans/text.png", "<html>");
        std::os::unix::fs::symlink(&outside, project.path("suites/scans/link.png")).unwrap();
        let large = std::fs::File::create(project.path("suites/scans/large.png")).unwrap();
        large.set_len((20 << 20) + 1).unwrap();
        project.is_refused().says(said).says("scans.jsonl");
    }
}

#[test]
fn a_filtered_reply_has_no_answer_even_if_its_text_was_right_and_costs_nothing_unless_reported() {
    for api in APIS {
        let summary = api.project("price: {input: 1, output: 1}", api.filtering()).run(0);
        let means = ["correct", "no_answer", "usd"].map(|metric| mean(&summary, "new", metric));
        assert_eq!(means, [0.0, 1.0, 0.0]);
    }
}

#[test]
fn a_filtered_judge_has_given_no_verdict() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat'}");
    project.set("score", "judge").server.answer(|call| {
        let filtered = json!({"error": {"code": "content_filter"}});
        call.is_verdict().then(|| Response::new(400, filtered.to_string()))
    });
    assert_eq!(project.run(3)["trials"]["scored"], 0);
}

#[test]
fn hidden_reasoning_is_priced_and_the_providers_cost_counts_where_there_is_no_price() {
    let mut reply = Api::Chat.saying("2");
    reply["usage"] = json!({"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 1020, "cost": 0.5});
    let project = Api::Chat.project("price: {input: 100, output: 1000}", reply);
    let summary = project.set("new", "{model: unpriced}").run(0);
    let usd_of = |arm: &str| &summary["tracks"]["qa"]["arms"][arm]["usd"]["mean"];
    assert_near(usd_of("old"), (20.0 * 100.0 + 1000.0 * 1000.0) / 1e6);
    assert_near(usd_of("new"), 0.5);
}

#[test]
fn the_responses_api_is_asked_not_to_store_and_its_commentary_is_not_the_answer() {
    let mut reply = Api::Responses.saying("2");
    let commentary = json!({"type": "message", "phase": "commentary", "content": [{"text": "Perhaps 3."}]});
    reply["output"].as_array_mut().unwrap().insert(0, commentary);
    let project = Api::Responses.project("model: small", reply);
    let summary = project.set("new", "{system: Be brief.}").run(0);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
    let expected = json!({
        "model": "small",
        "instructions": "Be brief.",
        "input": [{"role": "user", "content": "Double 1"}],
        "store": false,
    });
    let is_expected = |call: &Call| call.target == "/seat/responses" && call.body == expected;
    assert_eq!(project.server.count(is_expected), 1);
}
