//! Keys reach the endpoint that needs them, and no file or message.

use crate::endpoints::{KEY, with_script, with_seat};
use crate::support::{Project, Response, assert_mentions};
use crate::workers::with_function;

#[track_caller]
fn assert_no_result_holds(project: &Project, text: &str) {
    let files = project.files("results");
    assert!(!files.is_empty());
    for file in files {
        assert!(!project.read(&file).contains(text), "`{text}` is in {file}");
    }
}

#[test]
fn a_key_that_a_server_echoes_reaches_no_file_and_no_message() {
    let echoes = [
        (3, Response::new(401, format!("bad key {KEY}"))),
        (
            3,
            Response::new(302, "").header("location", &format!("/login?key={}", KEY.replace('/', "%2F"))),
        ),
        (3, Response::new(200, format!("not JSON {KEY}"))),
        (
            0,
            Response::new(
                200,
                format!(
                    r#"{{"text": "{}", "model": "{KEY}", "debug": {{"{KEY}": 1}}}}"#,
                    KEY.replace('/', r"\/")
                ),
            ),
        ),
    ];
    let project = with_seat("{kind: http, url: '${SERVER}/seat', retries: 0, headers: {X-Key: 'Token ${TEST_KEY}'}}");
    for (code, echo) in echoes {
        project.server.answer(move |_| Some(echo.clone()));
        project.bench("run T").exits(code).never_says("0123456789");
    }
    assert_eq!(project.server.calls()[0].headers["x-key"], format!("Token {KEY}"));
    assert!(
        project
            .files("")
            .iter()
            .all(|file| !project.read(file).contains("0123456789"))
    );
}

#[test]
fn a_command_that_prints_the_judges_key_does_not_get_it_stored() {
    let project = with_script(
        "input: text",
        r#"echo "$TEST_KEY"; echo "$TEST_KEY" >&2; [ -e healthy ]"#,
    );
    project.edit("model: referee", "model: referee, api_key_env: TEST_KEY");
    project.bench("run T").exits(3).never_says(KEY);
    project.write("healthy", "").bench("run T").exits(0);
    assert!(project.files("").iter().all(|file| !project.read(file).contains(KEY)));
}

#[test]
fn a_missing_key_is_named_before_anything_is_sealed_and_check_needs_none() {
    let project = Project::judged();
    project
        .edit("model: referee", "model: referee, api_key_env: ABSENT_KEY")
        .is_refused()
        .says("ABSENT_KEY");
    project.bench("check T").exits(0);
}

#[test]
fn a_key_in_the_address_is_struck_when_the_server_echoes_it() {
    let project =
        with_seat("{kind: http, url: '${SERVER}/seat?key=${KEY}'}").with_variable("KEY", "made-up-0123456789");
    project
        .server
        .answer(|call| Some(Response::new(404, call.target.clone())));
    project.bench("run T").exits(3).says("key=[secret]");
    assert!(
        project
            .files("results")
            .iter()
            .all(|file| !project.read(file).contains("0123456789"))
    );
}

#[test]
fn a_variable_in_an_addresss_path_and_its_password_in_basic_form_are_struck() {
    let project = with_seat("{kind: http, url: '${SIGNED_IN}/${ACCOUNT}/seat'}");
    let signed_in = project.server.url.replace("//", "//me:made-up%40password@");
    let project = project.with_variable("SIGNED_IN", &signed_in);
    let project = project.with_variable("ACCOUNT", "made-up-0123456789");
    project.server.answer(|call| {
        let echo = format!("{} for {}", call.target, call.headers["authorization"]);
        Some(Response::new(404, echo))
    });
    assert_mentions(&project.run(3)["causes"], "/[secret]/seat for Basic [secret]");
}

#[test]
fn a_key_written_in_the_prereg_is_warned_of_without_being_repeated() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', headers: {X-Api-Key: made-up-0123456789}}");
    let checked = project.bench("check T").exits(0);
    checked
        .says("endpoints.seat.headers.X-Api-Key")
        .never_says("0123456789");
}

#[test]
fn a_key_in_a_traceback_is_struck_even_where_the_message_is_cut() {
    let raise = "raise OSError(os.environ['HUB_TOKEN'] * 100)";
    let at_import = format!("import os\n{raise}");
    let in_a_call = format!("import os\ndef answer(request): {raise}");
    for source in [at_import, in_a_call] {
        let project = with_function(&source).with_variable("HUB_TOKEN", "made-up-ghijklmnop");
        project.bench("run T").exits(3).says("[secret]").never_says("mnop");
        assert_no_result_holds(&project, "mnop");
    }
}

#[test]
fn a_key_that_a_scoring_function_raises_is_struck() {
    let project = Project::new().with_variable("DB_PASSWORD", "made-up-ghijklmnop");
    let source = "import os\ndef grade(item, reply, seat): raise OSError(os.environ['DB_PASSWORD'])";
    project.write("checks.py", source);
    project.set("score", "{correct: {kind: python, function: 'checks.py:grade'}}");
    project.bench("run T").exits(3).says("OSError: [secret]");
    assert_no_result_holds(&project, "mnop");
}
