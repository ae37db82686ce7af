//! Drives a queue against made-up endpoints, on a simulated clock.

use super::*;

const DEFAULTS: Limits = Limits {
    concurrency: 8,
    gap: 0.0,
    retries: 4,
    wait: 300.0,
};

/// How long an endpoint takes to turn a call down.
const REFUSAL_TIME: f64 = 0.003;

#[derive(Clone, Copy)]
enum Response {
    Answer,
    RateLimit(Option<f64>),
    Error,
}

#[derive(Default)]
struct Outcome {
    seconds: f64,
    answered: usize,
    /// The run stops at its first void.
    void: Option<usize>,
    /// The start, the end and the call of each attempt.
    attempts: Vec<(f64, f64, usize)>,
}

/// Runs `calls` calls, two to an item. `endpoint` is given the time and the item.
fn simulate(limits: Limits, calls: usize, latency: f64, mut endpoint: impl FnMut(f64, usize) -> Response) -> Outcome {
    let mut queue = Queue::new(limits);
    let mut unqueued = 0..calls;
    let mut in_flight: Vec<(f64, Response, Ticket<usize>)> = Vec::new();
    let mut outcome = Outcome::default();
    let mut now = 0.0;
    while outcome.void.is_none() {
        if let Some(ticket) = queue.start(now) {
            let response = endpoint(now, ticket.call / 2);
            let spread = 0.8 + 0.4 * (outcome.attempts.len() as f64 * 0.618).fract();
            let takes = if matches!(response, Response::Answer) {
                latency
            } else {
                REFUSAL_TIME
            };
            outcome.attempts.push((now, now + takes * spread, ticket.call));
            in_flight.push((now + takes * spread, response, ticket));
            continue;
        }
        if !queue.has_new_calls()
            && let Some(call) = unqueued.next()
        {
            queue.push_new(call, (0, call / 2));
            continue;
        }
        if in_flight.is_empty() && queue.wake().is_none() {
            queue.release_held();
        }
        let ends = in_flight.iter().map(|(end, ..)| *end);
        let Some(next) = ends.chain(queue.wake()).reduce(f64::min) else {
            break;
        };
        now = next.max(now);
        for (_, response, ticket) in in_flight.extract_if(.., |(end, ..)| *end <= now) {
            let (is_rate_limit, pause) = match response {
                Response::Answer => {
                    queue.answered(ticket, now);
                    outcome.answered += 1;
                    continue;
                }
                Response::RateLimit(pause) => (true, pause),
                Response::Error => (false, None),
            };
            let jitter = (now * 997.0).fract();
            let setback = Setback {
                is_rate_limit,
                pause,
                jitter,
            };
            outcome.void = outcome.void.or(queue.failed(ticket, setback, now));
        }
    }
    outcome.seconds = now;
    outcome
}

impl Outcome {
    fn attempts_at(&self, call: usize) -> usize {
        self.attempts.iter().filter(|attempt| attempt.2 == call).count()
    }
}

/// What a limiter says in `Retry-After`, given the time until it would take a call.
type Header = fn(f64) -> Option<f64>;
const HEADERS: [(&str, Header); 3] = [
    ("none", |_| None),
    ("exact", Some),
    ("whole seconds", |wait| Some(wait.ceil())),
];

type Limiter = Box<dyn FnMut(f64, usize) -> Response>;

fn bucket(rate: f64, header: Header) -> Limiter {
    let mut tokens = rate;
    let mut last = 0.0;
    Box::new(move |now, _| {
        tokens = rate.min(tokens + (now - last) * rate);
        last = now;
        if tokens < 1.0 {
            return Response::RateLimit(header((1.0 - tokens) / rate));
        }
        tokens -= 1.0;
        Response::Answer
    })
}

fn fixed_window(quota: f64, window: f64, header: Header) -> Limiter {
    let mut used = 0.0;
    let mut ends = 0.0;
    Box::new(move |now, _| {
        if now >= ends {
            used = 0.0;
            ends = ((now / window).floor() + 1.0) * window;
        }
        if used >= quota {
            return Response::RateLimit(header(ends - now));
        }
        used += 1.0;
        Response::Answer
    })
}

fn sliding_window(quota: f64, window: f64, header: Header) -> Limiter {
    let mut taken = VecDeque::new();
    Box::new(move |now, _| {
        taken.retain(|at| at + window > now);
        if taken.len() as f64 >= quota {
            return Response::RateLimit(header(taken[0] + window - now));
        }
        taken.push_back(now);
        Response::Answer
    })
}

type MakeLimiter = fn(f64, Header) -> Limiter;

#[test]
fn a_run_reaches_85_percent_of_a_steady_limit() {
    let limiters: [(&str, MakeLimiter); 3] = [
        ("bucket", bucket),
        ("fixed window", |rate, header| fixed_window(rate, 1.0, header)),
        ("sliding window", |rate, header| sliding_window(rate, 1.0, header)),
    ];
    let mut too_slow = Vec::new();
    for (limiter, make) in limiters {
        for (header_name, header) in HEADERS {
            for rate in [5.0, 10.0, 50.0] {
                for (concurrency, latency) in [(8, 0.002), (8, 0.05), (64, 0.002), (64, 0.05), (64, 0.8)] {
                    for seconds in [15.0, 60.0] {
                        let calls = (rate * seconds) as usize;
                        let limits = Limits {
                            concurrency,
                            ..DEFAULTS
                        };
                        let outcome = simulate(limits, calls, latency, make(rate, header));
                        let share = seconds / outcome.seconds;
                        let case = format!("{limiter}, {header_name}, {rate}/s, {concurrency} at once, {latency} s");
                        assert_eq!(outcome.answered, calls, "{case}");
                        let refusals = outcome.attempts.len() - calls;
                        if share < 0.85 || refusals > calls + 3 * concurrency {
                            too_slow.push(format!("{case}, for {seconds} s: {share:.2}, with {refusals} refusals"));
                        }
                    }
                }
            }
        }
    }
    assert!(too_slow.is_empty(), "{too_slow:#?}");
}

#[test]
fn a_quota_for_each_minute_is_used_and_voids_nothing() {
    for (name, header) in HEADERS {
        for quota in [10.0, 60.0, 600.0] {
            for limiter in [fixed_window(quota, 60.0, header), sliding_window(quota, 60.0, header)] {
                let calls = 10 * quota as usize;
                let outcome = simulate(DEFAULTS, calls, 0.3, limiter);
                assert_eq!(outcome.answered, calls, "{name}, {quota}");
                assert!(outcome.seconds < 600.0 / 0.85, "{name}, {quota}: {}", outcome.seconds);
            }
        }
    }
}

#[test]
fn the_pace_comes_back_when_a_limit_is_lifted() {
    let mut limited = bucket(5.0, |_| None);
    let endpoint = |now, item| {
        if now < 10.0 {
            limited(now, item)
        } else {
            Response::Answer
        }
    };
    // Eight at once could make these in 25 s.
    assert!(simulate(DEFAULTS, 2000, 0.1, endpoint).seconds < 45.0);
}

#[test]
fn slow_answers_outlast_the_retries_of_the_calls_that_were_refused_meanwhile() {
    let outcome = simulate(DEFAULTS, 20, 40.0, fixed_window(2.0, 60.0, |_| None));
    assert_eq!(outcome.answered, 20);
}

fn down_between(start: f64, end: f64) -> impl FnMut(f64, usize) -> Response {
    move |now, _| {
        if (start..end).contains(&now) {
            Response::Error
        } else {
            Response::Answer
        }
    }
}

#[test]
fn an_outage_is_waited_out_with_one_call_at_a_time_on_changing_items() {
    for (retries, concurrency) in [(1, 1), (1, 8), (4, 1), (4, 8), (4, 64)] {
        let limits = Limits {
            retries,
            concurrency,
            ..DEFAULTS
        };
        let outcome = simulate(limits, 2000, 0.1, down_between(1.0, 200.0));
        assert_eq!(outcome.answered, 2000);
        let probes: Vec<_> = outcome
            .attempts
            .iter()
            .filter(|(start, ..)| (20.0..200.0).contains(start))
            .collect();
        assert!(probes.len() > 35);
        for pair in probes.windows(2) {
            let (start, end, call) = pair[0];
            let (next_start, _, next_call) = pair[1];
            assert!(end <= next_start && next_start - start <= 5.0 && call != next_call);
        }
    }
}

#[test]
fn an_outage_is_given_up_after_the_wait() {
    let outcome = simulate(DEFAULTS, 2000, 0.1, down_between(1.0, f64::MAX));
    assert!(outcome.void.is_some());
    assert!((301.0..302.0).contains(&outcome.seconds), "{}", outcome.seconds);
}

#[test]
fn an_endpoint_that_never_answered_fails_after_its_retries() {
    for response in [Response::Error, Response::RateLimit(None)] {
        let outcome = simulate(DEFAULTS, 2000, 0.1, |_, _| response);
        // The backoffs are at most 0.5, 1, 2 and 4 s.
        assert!(outcome.seconds < 7.6, "{}", outcome.seconds);
        assert_eq!(outcome.attempts_at(outcome.void.unwrap()), 5);
    }
}

#[test]
fn items_that_always_fail_are_void_and_not_an_outage() {
    for bad_items in [&[5][..], &[49], &[5, 6], &[3, 20, 30]] {
        for concurrency in [1, 8] {
            for response in [Response::Error, Response::RateLimit(None)] {
                let endpoint = |_, item| {
                    if bad_items.contains(&item) {
                        response
                    } else {
                        Response::Answer
                    }
                };
                let outcome = simulate(
                    Limits {
                        concurrency,
                        ..DEFAULTS
                    },
                    100,
                    0.1,
                    endpoint,
                );
                assert!(bad_items.contains(&(outcome.void.unwrap() / 2)));
                assert!(
                    outcome.seconds < 200.0,
                    "{bad_items:?}, {concurrency}: {}",
                    outcome.seconds
                );
            }
        }
    }
}

#[test]
fn with_no_retries_no_call_is_tried_twice() {
    let limits = Limits { retries: 0, ..DEFAULTS };
    for endpoint in [bucket(20.0, Some), Box::new(down_between(1.0, 2.0))] {
        let outcome = simulate(limits, 200, 0.1, endpoint);
        assert_eq!(outcome.attempts_at(outcome.void.unwrap()), 1);
    }
}

#[test]
fn a_stated_wait_pauses_every_call() {
    let mut attempts = 0;
    let outcome = simulate(DEFAULTS, 100, 0.1, |_, _| {
        attempts += 1;
        if attempts == 20 {
            Response::RateLimit(Some(30.0))
        } else {
            Response::Answer
        }
    });
    let (_, refused_at, _) = outcome.attempts[19];
    let pause = refused_at..refused_at + 30.0;
    assert!(!outcome.attempts.iter().any(|(start, ..)| pause.contains(start)));
    assert!(outcome.seconds < 45.0, "{}", outcome.seconds);
}

#[test]
fn a_rate_spaces_the_calls_evenly() {
    let outcome = simulate(Limits { gap: 0.1, ..DEFAULTS }, 101, 0.001, |_, _| Response::Answer);
    assert!((9.99..10.01).contains(&outcome.seconds), "{}", outcome.seconds);
}
