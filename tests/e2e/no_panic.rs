//! No bytes given as a prereg, a stored file or a provider's body cause a panic. The readers of bodies and verdicts
//! have many more cases in their unit tests.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::formats::stored_project;
use crate::support::{Dice, Finished, Project, Response, stand_in};

const ODD_YAML: [&str; 20] = [
    "0",
    "-1",
    "1e308",
    "18446744073709551615",
    ".nan",
    ".inf",
    "~",
    "[]",
    "{}",
    "''",
    "é",
    "*a",
    "&a [*a]",
    "!!binary x",
    "\"\\0\"",
    "[[1]]",
    "'{{ 1 // 0 }}'",
    "'{{ question[99] }}'",
    "0.9999999999999999",
    "\t",
];

#[track_caller]
fn survives(project: &Project, command: &str, case: &str) -> Finished {
    let ended = project.bench(command);
    assert!(
        ended.code.is_some_and(|code| code <= 5) && !ended.stderr.contains("panicked"),
        "{ended}\n--- given\n{case}"
    );
    ended
}

/// The means and comparisons of each track.
fn measured(tracks: &Value) -> Vec<[&Value; 2]> {
    let tracks = tracks.as_object().unwrap().values();
    tracks.map(|track| [&track["arms"], &track["pairs"]]).collect()
}

fn noise(dice: &mut Dice, most: usize) -> Vec<u8> {
    (0..dice.below(most)).map(|_| dice.below(256) as u8).collect()
}

/// Replaces a few bytes, or all that follow some point, with noise.
fn mangle(text: &str, dice: &mut Dice) -> Vec<u8> {
    let (bytes, at) = (text.as_bytes(), dice.below(text.len()));
    let rest = bytes.get(at + dice.pick(&[0, 1, 9, text.len()])..).unwrap_or_default();
    [&bytes[..at], &noise(dice, 4), rest].concat()
}

/// Replaces some value inside `value` with an odd one, mostly of the same type, so that it is still read.
fn twist(value: &mut Value, dice: &mut Dice) {
    let inner: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(values) => values.iter_mut().collect(),
        _ => Vec::new(),
    };
    if !inner.is_empty() && dice.below(12) > 0 {
        let index = dice.below(inner.len());
        return twist(inner.into_iter().nth(index).unwrap(), dice);
    }
    *value = match value {
        Value::Number(_) => dice
            .pick(&[json!(0), json!(-1), json!(7), json!(0.5), json!(u64::MAX), json!(1e308)])
            .clone(),
        Value::String(_) => json!(dice.pick(&["", "é", "new", "correct", "1/1", "judge_only"])),
        _ => dice.pick(&[json!(null), json!({}), json!([]), json!(true)]).clone(),
    };
}

/// A journal whose hashes are right, whatever its records say.
fn chained(records: &[Value]) -> String {
    let mut hash = [0; 32];
    let lines = records.iter().map(|record| {
        let body = record.to_string().replacen('{', ",", 1);
        hash = Sha256::new().chain_update(hash).chain_update(&body).finalize().into();
        format!("{{\"hash\":\"{}\"{body}\n", hex::encode(hash))
    });
    format!("{{\"format\":2}}\n{}", lines.collect::<String>())
}

#[test]
fn no_prereg_causes_a_panic() {
    let project = Project::shipped();
    project.questions(12).bench("init").exits(0);
    let shipped = ["first", "EXPOSURE", "ATTRIBUTION", "LINEAGE"].map(|id| project.read(&format!("prereg/{id}.yaml")));
    let (comment, value) = (
        regex::Regex::new("#.*").unwrap(),
        regex::Regex::new(r"[:,] +([\w./-]+)").unwrap(),
    );
    let valid: Vec<_> = shipped
        .iter()
        .map(|plan| comment.replace_all(plan, ""))
        .chain([crate::support::PLAN.into()])
        .collect();
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let plan = dice.pick(&valid);
        let values: Vec<_> = value
            .captures_iter(plan)
            .map(|found| found.get(1).unwrap().range())
            .collect();
        let place = dice.pick(&values);
        let bytes = match dice.below(10) {
            0 => noise(&mut dice, 200),
            1..4 => mangle(plan, &mut dice),
            _ => [&plan[..place.start], *dice.pick(&ODD_YAML), &plan[place.end..]]
                .concat()
                .into_bytes(),
        };
        survives(
            project.write("odd.yaml", &bytes),
            "check odd.yaml",
            &String::from_utf8_lossy(&bytes),
        );
    }
}

/// A dev run is in no list of runs, so a journal with its hashes mended is read to its end.
#[test]
fn no_records_in_a_journal_cause_a_panic() {
    let project = Project::judged();
    project
        .questions(3)
        .server
        .answer(|call| (call.index == 3).then(stand_in::overloaded));
    project.bench("run T --dev").exits(0);
    let file = project.files("results/T/dev-001/journal").remove(0);
    let without_hash = |line: &str| format!("{{{}", line.split_once(',').unwrap().1).parse().unwrap();
    let records: Vec<Value> = project.read(&file).lines().skip(1).map(without_hash).collect();
    assert_eq!(chained(&records), project.read(&file));
    for seed in 0..250 {
        let (mut dice, mut records) = (Dice(seed), records.clone());
        let (one, other) = (dice.below(records.len()), dice.below(records.len()));
        match dice.below(8) {
            0 => _ = records.remove(one),
            1 => records.swap(one, other),
            2 => records.insert(one, records[other].clone()),
            _ => twist(&mut records[one], &mut dice),
        }
        let command = dice.pick(&[
            "report T",
            "report T --format html",
            "report T --format csv",
            "sweep results",
        ]);
        survives(
            project.write(&file, chained(&records)),
            command,
            &format!("seed {seed}: {}", records[one.min(records.len() - 1)]),
        );
    }
}

#[test]
fn no_damage_to_a_stored_file_causes_a_panic_or_changes_a_number() {
    let project = stored_project();
    let sound_tracks = project.bench("gate T --json").json()["tracks"].take();
    let files = [project.files("sealed"), project.files("results")].concat();
    for seed in 0..120 {
        let mut dice = Dice(seed);
        let file = dice.pick(&files);
        let sound = project.read(file);
        match sound.parse::<Value>() {
            Ok(mut value) if dice.below(4) > 0 => {
                twist(&mut value, &mut dice);
                project.write(file, value.to_string())
            }
            _ => project.write(file, mangle(&sound, &mut dice)),
        };
        let case = format!("seed {seed}: {file}");
        let command = dice.pick(&["verify", "status", "sweep"]);
        survives(&project, command, &case);
        let gate = survives(&project, "gate T --json", &case);
        if matches!(gate.code, Some(0 | 1)) {
            assert_eq!(measured(&gate.json()["tracks"]), measured(&sound_tracks), "{case}");
        }
        project.write(file, sound);
    }
}

#[test]
fn no_body_from_a_seat_or_a_judge_causes_a_panic_or_a_journal_that_does_not_verify() {
    for seed in 0..6 {
        let project = Project::new();
        project
            .edit("concurrency: 2", "retries: 0")
            .edit("concurrency: 2", "retries: 0, price: {input: 1, output: 1}");
        project
            .set("score", "{correct: {kind: judge, canary: false}}")
            .set("analysis", "{tolerate_voids: 24}");
        project.server.answer(move |call| {
            let mut dice = Dice(seed << 32 | call.index as u64);
            let mut body = match call.is_seat() {
                true => json!({"text": "2", "usd": 0.1, "usage": {"input_tokens": 1, "output_tokens": 2}, "tool_calls": []}),
                false => json!({"choices": [{"message": {"content": "VERDICT: CORRECT"}}], "usage": {"prompt_tokens": 1, "completion_tokens": 2}}),
            };
            twist(&mut body, &mut dice);
            Some(if seed % 2 == 0 { Response::ok(body) } else { Response::new(*dice.pick(&[200, 200, 400]), mangle(&body.to_string(), &mut dice)) })
        });
        project.run(0);
        project.bench("verify").exits(0);
    }
}

#[test]
fn the_largest_costs_that_a_seat_can_report_cause_no_panic() {
    let project = Project::new();
    project.server.answer(|call| {
        let usage = json!({"input_tokens": u64::MAX, "output_tokens": u64::MAX});
        Some(Response::ok(
            json!({"text": "2", "usd": if call.index % 3 == 0 { 0.0 } else { 1.7e308 }, "usage": usage}),
        ))
    });
    project.run(0);
    project.bench("verify").exits(0);
}
