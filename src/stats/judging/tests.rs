//! Figures with eight decimals are from a separate implementation of the formulas.

use super::agreement::{GradedPair, GradedReply};
use super::*;
use crate::stats::{Draw, Level};

const WIN: Scores = Scores { arm: 1.0, control: 0.0 };
const LOSS: Scores = Scores { arm: 0.0, control: 1.0 };
const TIE: Scores = Scores { arm: 1.0, control: 1.0 };
const BOTH_WRONG: Scores = Scores { arm: 0.0, control: 0.0 };

fn rate(share: f64) -> AuditRate {
    format!("{}%", share * 100.0).try_into().unwrap()
}

#[track_caller]
fn assert_figure(found: Option<Figure>, expected: [f64; 3]) {
    let Figure { value, lower, upper } = found.expect("the statistic is there");
    let found = [value, lower, upper];
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| (found - expected).abs() < 1e-8);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// Twenty replies of rising length, of which every other one is right.
fn graded(passes: impl Fn(usize) -> bool) -> Agreement {
    let reply = |length| GradedReply {
        passed: passes(length),
        is_right: length % 2 == 0,
        length,
    };
    Agreement::on_replies(&(0..20).map(reply).collect::<Vec<_>>(), Level::default()).unwrap()
}

#[test]
fn a_judge_that_passes_the_long_replies_is_no_better_than_chance_and_shows_its_bias() {
    let found = graded(|length| length >= 10);
    assert_figure(found.get(Statistic::Agreement), [0.5, 0.271_957_85, 0.728_042_15]);
    assert_figure(found.get(Statistic::Kappa), [0.0, -0.456_084_30, 0.456_084_30]);
    assert_figure(found.get(Statistic::Specificity), [0.5, 0.187_086_03, 0.812_913_97]);
    assert_figure(found.get(Statistic::LengthBiasWrong), [1.0, 0.202_705_91, 1.0]);
}

#[test]
fn a_judge_that_is_always_wrong_has_the_lowest_kappa() {
    let found = graded(|length| length % 2 == 1);
    assert_figure(found.get(Statistic::Kappa), [-1.0, -1.0, -0.663_133_06]);
    assert_figure(found.get(Statistic::Sensitivity), [0.0, 0.0, 0.308_497_11]);
    assert_figure(
        found.get(Statistic::LengthBiasRight),
        [0.0, -0.521_823_75, 0.521_823_75],
    );
}

#[test]
fn a_statistic_with_nothing_to_count_is_absent() {
    let reply = GradedReply {
        passed: true,
        is_right: true,
        length: 5,
    };
    let found = Agreement::on_replies(&[reply; 20], Level::default()).unwrap();
    let present = Statistic::OF_REPLIES.map(|statistic| found.get(statistic).is_some());
    assert_eq!(present, [true, false, true, false, false, false]);
}

#[test]
fn a_win_in_one_order_beats_a_tie_in_the_other_and_opposite_verdicts_tie() {
    let outcome = |as_given, swapped| BothOrders { as_given, swapped }.outcome();
    assert_eq!(outcome(Winner::A, Winner::B), Winner::A);
    assert_eq!(outcome(Winner::Tie, Winner::A), Winner::B);
    assert_eq!(outcome(Winner::A, Winner::A), Winner::Tie);
}

#[test]
fn pairs_give_a_net_win_rate_and_the_effects_of_order() {
    let pair = |(as_given, swapped)| GradedPair {
        verdicts: BothOrders { as_given, swapped },
        label: Winner::A,
        lengths: [1, 1],
    };
    let kinds = [
        (Winner::A, Winner::Tie),
        (Winner::Tie, Winner::B),
        (Winner::Tie, Winner::Tie),
    ];
    let found = Agreement::on_pairs(&kinds.map(pair).repeat(3), Level::default()).unwrap();
    assert_figure(
        found.get(Statistic::NetWinRate),
        [2.0 / 3.0, 0.044_266_58, 0.925_145_37],
    );
    assert_figure(
        found.get(Statistic::Consistency),
        [1.0 / 3.0, 0.074_854_63, 0.700_704_94],
    );
    assert_figure(found.get(Statistic::PositionBias), [0.0, -0.571_922_62, 0.571_922_62]);
    assert_eq!(found.get(Statistic::LengthBias), None);
}

#[test]
fn a_judge_that_overrules_people_only_for_the_longer_reply_has_the_greatest_length_bias() {
    let pair = |label| GradedPair {
        verdicts: BothOrders::of_scores(1.0, -1.0),
        label,
        lengths: [90, 10],
    };
    let found = Agreement::on_pairs(&[Winner::A, Winner::B].map(pair).repeat(5), Level::default()).unwrap();
    assert_figure(found.get(Statistic::LengthBias), [1.0, 0.202_705_91, 1.0]);
}

#[test]
fn an_audit_corrects_the_difference_and_each_arms_mean() {
    let labelled = |judge, people| Evidence::Labelled { judge, people };
    let not_drawn = |judge| Evidence::NotDrawn { judge };
    let counts = [
        (labelled(WIN, WIN), 8),
        (labelled(WIN, TIE), 1),
        (labelled(LOSS, LOSS), 2),
        (labelled(LOSS, TIE), 2),
        (labelled(TIE, TIE), 10),
        (not_drawn(WIN), 2),
        (not_drawn(LOSS), 3),
        (not_drawn(TIE), 10),
        (not_drawn(BOTH_WRONG), 2),
    ];
    let items: Vec<Evidence> = counts.iter().flat_map(|(item, count)| vec![*item; *count]).collect();
    let swapped: Vec<Evidence> = items.iter().map(|item| item.swapped()).collect();
    let correct = |target, items: &[Evidence]| rate(0.5).correct(target, items, 0.99.try_into().unwrap());
    let figure = |target, items| correct(target, items).map(|found| Figure::new(found.value, found.interval));
    assert_figure(
        figure(Target::Difference, &items),
        [1.0 / 6.0, -0.175_272_29, 0.488_233_92],
    );
    assert_figure(figure(Target::Arm, &items), [0.870_833_33, 0.619_420_45, 1.0]);
    assert_figure(
        figure(Target::Arm, &swapped),
        [0.704_166_67, 0.441_145_93, 0.924_765_68],
    );
    assert!((correct(Target::Difference, &items).unwrap().p - 0.261_179_30).abs() < 1e-8);
}

#[test]
fn a_void_counts_as_a_loss_for_the_lower_bound_and_as_a_win_for_the_upper() {
    let with = |last: Evidence| {
        let mut items = vec![
            Evidence::Labelled {
                judge: WIN,
                people: WIN
            };
            10
        ];
        items.extend(
            [Evidence::Labelled {
                judge: TIE,
                people: TIE,
            }; 10],
        );
        items.push(last);
        rate(1.0).correct(Target::Difference, &items, Level::default()).unwrap()
    };
    let labelled = |people| Evidence::Labelled { judge: TIE, people };
    let found = with(Evidence::Void);
    assert_eq!((found.n, found.value), (20, 0.5));
    assert_eq!(found.interval.lower, with(labelled(LOSS)).interval.lower);
    assert_eq!(found.interval.upper, with(labelled(WIN)).interval.upper);
}

#[test]
fn identical_replies_do_not_differ_even_without_their_label() {
    let correct = |item| rate(0.5).correct(Target::Difference, &[item; 30], Level::default());
    let unlabelled = Evidence::Unlabelled {
        judge: WIN,
        is_identical: true,
    };
    assert_eq!(
        correct(unlabelled),
        correct(Evidence::Labelled {
            judge: WIN,
            people: TIE
        })
    );
}

#[test]
fn a_rigged_judge_ships_an_equal_arm_no_more_often_than_the_level_allows() {
    const RUNS: u64 = 400;
    let rate = rate(0.3);
    let ships = |run: &u64| {
        let mut stream = Draw::new("rigged judge", 1, *run);
        let items: Vec<Evidence> = (0..60)
            .map(|_| {
                let people = *stream.pick(&[WIN, LOSS, TIE, TIE]);
                if rate.draws(WIN, &mut stream) {
                    Evidence::Labelled { judge: WIN, people }
                } else {
                    Evidence::NotDrawn { judge: WIN }
                }
            })
            .collect();
        let found = rate.correct(Target::Difference, &items, Level::default()).unwrap();
        found.interval.lower > 0.0
    };
    // The level allows 2.5%, which is 10 runs.
    assert!((0..RUNS).filter(ships).count() <= 10);
}

#[test]
fn a_full_audit_has_the_spread_of_the_labels_alone() {
    // Differences of 1 or -1 on 36% of the items have the variance 0.36, however often the judge errs.
    assert!((rate(1.0).spread_of_difference(0.0, 0.36, 0.2) - 0.6).abs() < 1e-12);
}

#[test]
fn the_detectable_gain_agrees_with_simulated_audits() {
    // Simulations of a 10-point gain on 500 items, about 100 of them audited, shipped 71% and 32% of the time.
    for (errors, power) in [(GOOD_JUDGE, 0.71), (USELESS_JUDGE, 0.32)] {
        let gain = rate(0.18)
            .detectable(500, 0.25, errors, power, Level::default())
            .unwrap();
        assert!((gain - 0.1).abs() < 0.015, "{gain}");
    }
}

#[test]
fn an_audit_takes_only_a_percentage_that_can_be_drawn() {
    for text in ["0%", "120%", "-5%", "0.2", "20", "NaN%", "1e-320%"] {
        assert!(AuditRate::try_from(text.to_owned()).is_err(), "{text}");
    }
}
