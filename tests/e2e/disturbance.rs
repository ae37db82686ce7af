//! Faults and interruptions at random points change no result, and only calls in flight are paid for twice.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rustix::process::Signal;

use crate::support::stand_in::{completion, out_of_credit, overloaded};
use crate::support::{Call, Dice, Project, Response, findings, wait_until};

/// Two at the seat and two at the judge.
const MOST_IN_FLIGHT: usize = 4;
const DISTURBED_ROUNDS: usize = 5;

/// For each request, the rounds in which it was given a good reply.
type Paid = Arc<Mutex<BTreeMap<String, Vec<usize>>>>;

fn fault(call: &Call, dice: &mut Dice) -> Option<Response> {
    match dice.below(50) {
        0..5 => Some(overloaded()),
        5 => Some(out_of_credit()),
        6 if !call.is_seat() => Some(completion("")),
        7 => Some(Response::new(200, "  {\"cho").header("retry-after-ms", "1")),
        _ => None,
    }
}

/// A call that the server reads only after its sender was killed would count in the next round, so each has its own path.
fn serve(project: &Project, paid: &Paid, seed: u64) {
    let paid = Arc::clone(paid);
    project.server.answer(move |call| {
        let round: usize = call.target.split('/').nth(1).unwrap().parse().unwrap();
        let fault = fault(call, &mut Dice(seed << 32 | call.index as u64)).filter(|_| round < DISTURBED_ROUNDS);
        if fault.is_none() && (call.is_seat() || call.is_verdict()) {
            paid.lock()
                .unwrap()
                .entry(call.body.to_string())
                .or_default()
                .push(round);
        }
        fault
    });
}

#[test]
fn a_disturbed_run_ends_with_the_summary_of_an_undisturbed_one() {
    let expected = findings(&Project::judged().run(0));
    for seed in 0..12 {
        let (project, paid, mut dice) = (Project::judged(), Paid::default(), Dice(seed));
        serve(&project, &paid, seed);
        let start = |arguments: &str, round: usize| {
            let mut command = project.command(arguments);
            command.env("SERVER", format!("{}/{round}", project.server.url));
            crate::support::Running::start(command)
        };
        let mut killed = Vec::new();
        for round in 0..DISTURBED_ROUNDS {
            let arguments = if round == 0 {
                "run T"
            } else {
                dice.pick(&["run T", "run T", "run T --ask-only", "rejudge --voids T"])
            };
            let signal = *dice.pick(&[Signal::INT, Signal::TERM, Signal::KILL, Signal::KILL]);
            project.server.hold_after(dice.below(16));
            let mut running = start(arguments, round);
            wait_until("a call is held or the run ends", || {
                project.server.held() > 0 || running.has_ended()
            });
            if !running.has_ended() {
                running.signal(signal);
            }
            project.server.release();
            let ended = running.finish();
            assert!(matches!(ended.code, None | Some(0 | 3 | 4)), "seed {seed}: {ended}");
            killed.push(ended.code.is_none() && signal == Signal::KILL);
        }
        assert_eq!(
            findings(&start("run T --json", DISTURBED_ROUNDS).finish().exits(0).json()),
            expected,
            "seed {seed}"
        );
        project.bench("verify").exits(0);

        let mut lost = [0; DISTURBED_ROUNDS + 1];
        let mut paid = paid.lock().unwrap();
        assert_eq!(paid.len(), 48, "seed {seed}");
        for rounds in paid.values_mut() {
            rounds.sort_unstable();
            rounds.iter().rev().skip(1).for_each(|round| lost[*round] += 1);
        }
        for (round, lost) in lost.into_iter().enumerate() {
            let allowed = if killed.get(round) == Some(&true) {
                MOST_IN_FLIGHT
            } else {
                0
            };
            assert!(
                lost <= allowed,
                "seed {seed}: {lost} replies of round {round} were paid for again"
            );
        }
    }
}
