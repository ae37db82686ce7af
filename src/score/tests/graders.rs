//! What judges and programs are sent, and how their replies are read.

use super::*;

#[test]
fn a_scoring_program_must_give_one_score_on_its_scale() {
    let on_default = |said| read("{kind: command, run: [score]}", said);
    assert_eq!(
        ["0", " 0.25\n", "1.0"].map(on_default),
        [Some(0.0), Some(0.25), Some(1.0)]
    );
    assert_eq!(["", "1.01", "-0.1", "NaN", "true", "1\n1"].map(on_default), [None; 6]);

    let yes_no = |said| read("{kind: python, function: 'a.py:f'}", said);
    assert_eq!(
        ["true", "False", "1", "0.5", "null"].map(yes_no),
        [Some(1.0), Some(0.0), Some(1.0), None, None]
    );

    let stars = |said| read("{kind: command, run: [score], scale: [1, 5]}", said);
    assert_eq!(["4.5", "0", "true"].map(stars), [Some(4.5), None, None]);
}

#[test]
fn a_program_sees_every_turn_and_nothing_that_gives_the_arm_away() {
    let (item, replies) = conversation();
    let input: Value = serde_json::from_str(&prompt("{kind: command, run: [score]}", &item, &replies)).unwrap();
    let find = json!({"name": "find", "arguments": {"order": "A1"}});
    let refund = json!({"name": "refund", "arguments": {}});
    let seat = json!({
        "context": ["policy"],
        "text": "Sent",
        "tool_calls": [find, refund],
        "transcript": [
            {"role": "user", "content": "Find A1."},
            {"role": "assistant", "content": "Found.", "tool_calls": [find]},
            {"role": "user", "content": "Refund it."},
            {"role": "assistant", "content": "Sent", "tool_calls": [refund]},
        ],
        "cut_off": false,
    });
    assert_eq!(input, json!({"item": item, "reply": "Sent", "seat": seat}));
}

#[test]
fn the_default_judge_sees_earlier_turns_and_tool_calls() {
    let (item, replies) = conversation();
    let blocks = r#"<history>
user: Find A1.
assistant: Found.
assistant called tools: [{"name":"find","arguments":{"order":"A1"}}]
</history>
<question>
Refund it.
</question>
<reference>
Sent
</reference>
<reply>
Sent
</reply>
<reply_tool_calls>
[{"name":"refund","arguments":{}}]
</reply_tool_calls>
"#;
    let prompt = prompt("judge", &item, &replies);
    assert!(prompt.contains(blocks), "{prompt}");
}

#[test]
fn a_seal_of_the_first_release_keeps_its_judges_prompt() {
    let item = item("7").with("history", json!([{"role": "user", "content": "Hi"}]));
    let replies = [reply(json!({"text": "7", "tool_calls": [{"name": "add"}]}))];
    let context = ScoringContext {
        judge_prompt: JudgePrompt::Released,
        ..ScoringContext::default()
    };
    let request = scorer("judge").request(&item, &replies, &context).unwrap();
    let blocks = "<history>\n[{\"role\":\"user\",\"content\":\"Hi\"}]\n</history>\n<question>\nWhich?\n</question>\n\
                  <reference>\n7\n</reference>\n<reply>\n7\n</reply>\n\nThe reply is correct";
    assert!(request.prompt.contains(blocks), "{}", request.prompt);
}

#[test]
fn fields_of_the_seat_are_empty_for_a_canary_and_must_be_there_in_a_real_reply() {
    let yaml = "{kind: judge, prompt: \"[{{ seat.context | join }}|{{ seat.tool_calls[0].name }}|{{ seat.text }}]\"}";
    let (item, replies) = conversation();
    assert!(prompt(yaml, &item, &replies).starts_with("[policy|find|Sent]"));

    let scorer = scorer(yaml);
    let context = ScoringContext::default();
    let canaries = scorer.judge().unwrap().canaries(&item, &context).unwrap();
    assert!(canaries[0].request.prompt.starts_with("[||Sent]"));

    let mistake = scorer.request(&item, &replies[..1], &context).unwrap_err();
    assert!(mistake.problem().contains("no field `context`"), "{mistake}");
}

#[test]
fn a_template_that_fails_only_on_the_canary_is_told_how_to_turn_it_off() {
    for template in ["{{ reply | int }}", "{{ seat.sure / 2 }}"] {
        let scorer = scorer(&format!("{{kind: judge, prompt: '{template}'}}"));
        assert_eq!(scorer.rehearse(&item("7")), Ok(()));
        let canaries = scorer.judge().unwrap().canaries(&item("7"), &ScoringContext::default());
        assert!(canaries.err().unwrap().fix().contains("canary: false"));
    }
}

#[test]
fn a_judges_draft_in_its_reasoning_has_no_vote() {
    assert_eq!(
        read("judge", "<thinking>VERDICT: CORRECT</thinking>VERDICT: INCORRECT"),
        Some(0.0)
    );
    assert_eq!(
        read("judge", "The reply has a <think> tag.\nVERDICT: INCORRECT"),
        Some(0.0)
    );
    assert_eq!(read("judge", "<think>VERDICT: CORRECT"), None);
}

#[test]
fn a_judge_that_was_cut_off_is_void_and_is_not_reminded() {
    let scorer = scorer("judge");
    let cut_off = reply(json!({"text": "VERDICT: CORRECT\nHowever, the", "cut_off": true}));
    assert!(matches!(scorer.read(&cut_off), Outcome::Void(void) if void.cause == Cause::NoVerdict));

    let judge = scorer.judge().unwrap();
    let first = Request::from_prompt("Grade this.".to_owned());
    assert_eq!(judge.reminder(&first, &cut_off), None);
    let second = judge.reminder(&first, &Reply::from_text("Fine.")).unwrap().prompt;
    assert!(second.starts_with("Grade this.") && second.contains("VERDICT: CORRECT or VERDICT: INCORRECT"));
}
