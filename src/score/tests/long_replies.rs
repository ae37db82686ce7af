//! Reading takes time in proportion to a reply's length.
//!
//! Nothing is timed. Each reply repeats a short piece so often that a reader which went over the whole text again at
//! every repeat would need tens of billions of steps. The deadline only turns such a hang into a failure.

use std::sync::mpsc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::any_text::odd_text;
use super::*;

/// The largest reply that an endpoint accepts.
const LARGEST_REPLY: usize = 16 << 20;

const LONG_REPLY: usize = 512 << 10;

const CHOICE: &str = "{kind: choice, choices: [A, B, '1']}";

#[track_caller]
fn assert_ends(what: &str, reading: impl FnOnce() + Send + 'static) {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        reading();
        sender.send(())
    });
    let ending = receiver.recv_timeout(Duration::from_secs(300));
    assert_eq!(ending, Ok(()), "reading {what:?} failed or never ended");
}

fn repeated(piece: &str, bytes: usize) -> String {
    piece.repeat(bytes / piece.len().max(1))
}

#[track_caller]
fn assert_scored(yaml: &'static str, piece: &str) {
    let text = repeated(piece, LONG_REPLY);
    assert_ends(piece, move || {
        let found = step(&scorer(yaml), &item("1"), &[Reply::from_text(&text)]);
        assert!(matches!(found, Step::Scored { score: 0.0 | 1.0, .. }));
    });
}

#[track_caller]
fn assert_judged(piece: &str) {
    let text = repeated(piece, LONG_REPLY);
    assert_ends(piece, move || {
        assert!(matches!(read("judge", &text), None | Some(0.0 | 1.0)));
    });
}

#[test]
fn what_a_reader_looks_for_may_be_repeated_without_end() {
    for piece in ["选A", "选Aé", "A ", "Answer: A,", "answer is ", "1."] {
        assert_scored(CHOICE, piece);
    }
    for piece in [r"\boxed{", r"\frac{1", "####", "Answer: 1 ", "1,111", "{"] {
        assert_scored("number", piece);
    }
    for piece in ["1", "1,", "-1", "<thinking></thinking>"] {
        assert_scored("contains", piece);
    }
    for piece in ["{", "{\"a\":", "{\"", "Verdict:\n", "final "] {
        assert_judged(piece);
    }
}

#[test]
fn the_answer_at_the_end_of_the_largest_reply_is_read() {
    for (yaml, answer) in [("number", "1"), (CHOICE, "B")] {
        let text = repeated("Let me think this through once more. ", LARGEST_REPLY) + "Answer: " + answer;
        assert_ends(yaml, move || {
            assert!(passes(&scorer(yaml), &item(answer), &[Reply::from_text(&text)]));
        });
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 3,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_may_be_repeated_without_end(piece in odd_text()) {
        for yaml in ["exact", "contains", "number", "json", CHOICE] {
            assert_scored(yaml, &piece);
        }
        assert_judged(&piece);
    }
}
