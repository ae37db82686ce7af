use std::fs;

use super::chain::Chain;
use super::testing::{Fixture, answer, fail, plan, reply, trial};
use super::*;
use crate::error::Error;
use crate::prereg::Measure;
use crate::trial::{CallId, Cause};

fn seat(item: usize, arm: usize, turn: usize) -> CallId {
    let trial = trial(item, arm);
    CallId::Seat { trial, turn }
}

fn private_fixture() -> Fixture {
    let mut plan = plan();
    plan["private"] = true.into();
    let mut fixture = Fixture::new(&plan);
    fixture.invoke(|writer| {
        reply(writer, seat(0, 0, 0), "Lima", answer());
        fail(writer, seat(0, 1, 0), Cause::Service, Then::Void);
    });
    fixture
}

#[test]
fn a_conversation_sums_its_turns_and_the_attempts_that_timed_out() {
    let mut fixture = Fixture::new(&plan());
    fixture.invoke(|writer| {
        reply(writer, seat(0, 0, 0), "Hello", Settled::Turn);
        fail(writer, seat(0, 0, 1), Cause::Timeout, Then::Void);
    });
    assert_eq!(fixture.run.voids(), 1);
    fixture.invoke(|writer| {
        fail(writer, seat(0, 0, 1), Cause::Service, Then::Retry);
        reply(writer, seat(0, 0, 1), "Lima", answer());
    });
    let run = fixture.reopen().unwrap();
    let track = &run.state.tracks[0];
    let said: Vec<_> = run.state.replies(trial(0, 0)).unwrap();
    assert_eq!([&said[0].text, &said[1].text], ["Hello", "Lima"]);
    assert_eq!(track.value(trial(0, 0), Measure::Seconds), Some(12.0));
    assert_eq!(
        track.arms[0].failures,
        [(Cause::Timeout, 1), (Cause::Service, 1)].into()
    );
    assert_eq!(run.voids(), 0);
    assert_eq!(run.state.spent().calls, 4);
}

#[test]
fn a_full_file_is_followed_by_another_of_the_same_invocation() {
    let mut fixture = Fixture::new(&plan());
    let long_reply = "x".repeat(3000);
    fixture.invoke(|writer| {
        writer.largest_file = 2500;
        for item in 0..3 {
            reply(writer, seat(item, 0, 0), &long_reply, answer());
        }
    });
    let run = fixture.reopen().unwrap();
    assert_eq!(run.extents.len(), 4);
    assert_eq!(run.state.invocations.len(), 1);
    assert_eq!(run.state.replies(trial(2, 0)).unwrap()[0].text, long_reply);
}

#[test]
fn an_unknown_record_with_a_right_hash_is_from_a_later_release() {
    let fixture = Fixture::new(&plan());
    let mut bytes = Chain::first_line().into_bytes();
    Chain::default().write(&mut bytes, |out| out.extend(br#"{"streamed":{}}"#));
    let folder = Run::journal_folder(&fixture.run.folder);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("0001-a.jsonl"), bytes).unwrap();
    assert!(matches!(fixture.reopen(), Err(Error::UnknownFormat(_))));
}

#[test]
fn two_answers_to_one_trial_are_a_conflict() {
    let copies = ["Lima", "Cusco"].map(|said| {
        let mut fixture = Fixture::new(&plan());
        fixture.invoke(|writer| reply(writer, seat(1, 1, 0), said, answer()));
        fixture
    });
    let journals = copies.iter().flat_map(|copy| Run::journals(&copy.run.folder));
    let first = &copies[0].run;
    let joined = Run::replay(&first.folder, first.stored.clone(), journals.collect(), &[]);
    assert!(matches!(joined, Err(ReplayError::Conflict(_))));
}

#[test]
fn a_private_journal_gives_its_numbers_without_its_text() {
    let fixture = private_fixture();
    let journal = fs::read_to_string(&Run::journals(&fixture.run.folder)[0]).unwrap();
    assert!(!journal.contains("Lima") && !journal.contains("Peru"));
    assert_eq!(fixture.run.state.replies(trial(0, 0)).unwrap()[0].text, "Lima");

    fs::remove_dir_all(fixture.run.text_folder()).unwrap();
    let run = fixture.reopen().unwrap();
    assert_eq!(run.state.tracks[0].value(trial(0, 0), Measure::Score(0)), Some(1.0));
    assert_eq!(run.state.item_id(trial(2, 0)).unwrap(), "q2");
    assert!(matches!(run.state.replies(trial(0, 0)), Err(Error::Unfinished(_))));
}

#[test]
fn a_change_to_any_byte_of_the_private_text_is_found() {
    let fixture = private_fixture();
    let file = text_file_of(&Run::journals(&fixture.run.folder)[0]);
    let whole = fs::read(&file).unwrap();
    fixture.run.state.check_private_text().unwrap();
    for (index, byte) in whole.iter().enumerate().filter(|(_, byte)| **byte != b'\n') {
        let mut edited = whole.clone();
        edited[index] = byte ^ 1;
        fs::write(&file, edited).unwrap();
        assert!(fixture.run.state.check_private_text().is_err(), "byte {index}");
    }
}

#[test]
fn the_same_private_reply_has_another_digest_in_another_run() {
    let last_digest = |fixture: Fixture| {
        let journal = fs::read_to_string(&Run::journals(&fixture.run.folder)[0]).unwrap();
        journal.rsplit_once("\"digest\"").unwrap().1.to_owned()
    };
    assert_ne!(last_digest(private_fixture()), last_digest(private_fixture()));
}
