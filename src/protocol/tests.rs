use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};

use super::*;
use crate::journal::testing::{Fixture, answer, fail, item, plan, reply, trial};
use crate::journal::{Mode, NoAnswer, Settled, Then};
use crate::trial::{CallId, Cause, Item, Reply, Usage, column};

const JUDGED: usize = 1;

fn seat(arm: usize, turn: usize) -> CallId {
    let trial = trial(0, arm);
    CallId::Seat { trial, turn }
}

fn grade(arm: usize) -> CallId {
    CallId::Grade {
        trial: trial(0, arm),
        metric: JUDGED,
    }
}

fn needed(fixture: &Fixture, mode: Mode) -> Vec<CallId> {
    let run = &fixture.run;
    advance(&run.plan.tracks[0], &run.state.tracks[0], trial(0, 0).round(), mode)
}

/// What the control's first reply to `item` settles.
fn settled_by(plan: &Value, item: Item, reply: &Reply) -> Settled {
    let run = &Fixture::new(plan).run;
    let protocol = Protocol::new(Path::new(""), &run.plan, run, Mode::AskAndJudge).unwrap();
    let text = RoundText::read(run, trial(0, 0).round(), Rc::new(item)).unwrap();
    protocol.read(run, seat(0, 0), Some(&text), reply).unwrap().settled
}

fn no_answer(why: NoAnswer) -> Settled {
    Settled::Answer {
        no_answer: Some(why),
        scores: [("exact".to_owned(), 0.0), ("judged".to_owned(), 0.0)].into(),
        nothing_read: Vec::new(),
        identical: std::collections::BTreeMap::new(),
    }
}

#[test]
fn each_mode_asks_only_its_own_calls() {
    let mut fixture = Fixture::new(&plan());
    assert_eq!(needed(&fixture, Mode::AskAndJudge), [seat(0, 0), seat(1, 0)]);
    fixture.invoke(|writer| reply(writer, seat(0, 0), "Lima", answer()));
    assert_eq!(needed(&fixture, Mode::AskAndJudge), [grade(0), seat(1, 0)]);
    assert_eq!(needed(&fixture, Mode::AskOnly), [seat(1, 0)]);
    assert_eq!(needed(&fixture, Mode::JudgeOnly), [grade(0)]);
}

#[test]
fn a_void_is_asked_again_and_a_stored_reply_never_is() {
    let mut fixture = Fixture::new(&plan());
    fixture.invoke(|writer| {
        reply(writer, seat(0, 0), "Lima", answer());
        fail(writer, grade(0), Cause::Money, Then::Void);
        reply(writer, seat(1, 0), "Hello", Settled::Turn);
        fail(writer, seat(1, 1), Cause::Service, Then::Void);
    });
    assert_eq!(needed(&fixture, Mode::AskAndJudge), [grade(0), seat(1, 1)]);
    fixture.invoke(|writer| {
        reply(writer, grade(0), "VERDICT: CORRECT", Settled::Score(1.0));
        reply(writer, seat(1, 1), "Lima", answer());
        reply(writer, grade(1), "VERDICT: CORRECT", Settled::Score(1.0));
    });
    assert_eq!(needed(&fixture, Mode::AskAndJudge), []);
}

#[test]
fn a_reply_settles_the_scores_that_need_no_judge() {
    assert_eq!(settled_by(&plan(), item(0), &Reply::from_text("Lima.")), answer());
}

#[test]
fn a_conversation_goes_on_until_a_turn_has_no_answer() {
    let chat = || item(0).with(column::TURNS, json!(["Hi", "Capital of Peru?"]));
    assert_eq!(settled_by(&plan(), chat(), &Reply::from_text("Hello")), Settled::Turn);
    assert_eq!(
        settled_by(&plan(), chat(), &Reply::default()),
        no_answer(NoAnswer::Empty)
    );
}

#[test]
fn a_right_reply_past_its_token_budget_is_no_answer() {
    let mut plan = plan();
    plan["budget"] = json!({"per_item": {"tokens": 10}});
    let using = |output_tokens| Reply {
        usage: Some(Usage {
            input_tokens: 5,
            output_tokens,
        }),
        ..Reply::from_text("Lima")
    };
    assert_eq!(settled_by(&plan, item(0), &using(5)), answer());
    assert_eq!(
        settled_by(&plan, item(0), &using(6)),
        no_answer(NoAnswer::OverranTokens)
    );
}
