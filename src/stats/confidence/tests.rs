use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ConfidenceStatistic::{Auroc, Risk};
use super::*;
use crate::stats::{Draw, Level, Methods};

fn estimator(level: f64) -> Estimator<'static> {
    Estimator {
        values: Values::YesNo,
        clusters: None,
        methods: Methods::Current,
        level: Level::try_from(level).unwrap(),
    }
}

fn predictions(pairs: impl IntoIterator<Item = (f64, bool)>) -> Vec<Prediction> {
    let prediction = |(confidence, is_positive)| Prediction {
        confidence,
        is_positive,
    };
    pairs.into_iter().map(prediction).collect()
}

/// Twenty items, of which every second is positive.
fn alternating(of_positives: f64, of_negatives: f64) -> Vec<Prediction> {
    predictions([(of_positives, true), (of_negatives, false)].repeat(10))
}

#[track_caller]
fn assert_close<const N: usize>(found: [f64; N], expected: [f64; N]) {
    let is_close = found
        .iter()
        .zip(expected)
        .all(|(one, other)| (one - other).abs() < 1e-6);
    assert!(is_close, "{found:?} is not {expected:?}");
}

#[test]
fn a_perfect_ranking_beats_a_flat_one() {
    // The bounds come from a separate implementation of the same formulas, in Python.
    let perfect = alternating(1.0, 0.0);
    let flat = alternating(0.5, 0.5);
    let one_arm = Auroc.of_arm(&perfect, estimator(0.9)).unwrap();
    let Interval { lower, upper } = one_arm.interval.unwrap();
    assert_close([one_arm.mean, lower, upper], [1.0, 0.706_326_8, 1.0]);

    let pair = Auroc.paired(&flat, &perfect, estimator(0.9)).unwrap();
    let Interval { lower, upper } = pair.interval.unwrap();
    assert_close(
        [pair.diff, lower, upper, pair.p.unwrap()],
        [0.5, 0.059_490_3, 0.646_836_6, 0.064_321_7],
    );
    assert_eq!((pair.wins, pair.losses), (20, 0));
}

#[test]
fn auroc_and_average_precision_match_scikit_learns_documented_example() {
    let example = predictions([(0.1, false), (0.4, false), (0.35, true), (0.8, true)]);
    let auroc = Auroc.of_arm(&example, estimator(0.95)).unwrap().mean;
    assert_close([auroc, average_precision(&example).unwrap()], [0.75, 5.0 / 6.0]);
}

#[test]
fn a_risk_counts_replies_on_the_threshold_and_has_an_exact_interval() {
    let risk = Risk { threshold: 0.5 }.of_arm(&alternating(0.5, 0.49), estimator(0.95));
    let risk = risk.unwrap();
    // No error in ten has the upper bound 1 - 0.025^(1/10).
    assert_close(
        [risk.mean, risk.interval.unwrap().upper],
        [0.0, 1.0 - 0.025_f64.powf(0.1)],
    );
    assert_eq!(risk.n, 10);
}

#[test]
fn a_class_of_one_gives_no_auroc_and_no_difference() {
    let one_negative = predictions((0..20).map(|item| (f64::from(item), item > 0)));
    let flat = alternating(0.5, 0.5);
    assert_eq!(Auroc.of_arm(&one_negative, estimator(0.95)), None);
    assert_eq!(Auroc.paired(&flat, &one_negative, estimator(0.95)), None);
    assert_eq!(
        Risk { threshold: 19.0 }.paired(&one_negative, &one_negative, estimator(0.95)),
        None
    );
    assert_eq!(Risk { threshold: 0.9 }.of_arm(&flat, estimator(0.95)), None);
}

fn any_arm() -> impl Strategy<Value = Vec<Prediction>> {
    let confidence = prop::sample::select(vec![f64::NEG_INFINITY, -1e308, -0.0, 0.0, 0.3, 0.7, 1e308]);
    prop::collection::vec((confidence, any::<bool>()), 12).prop_map(predictions)
}

/// The definition: every positive is set against every negative.
fn auroc_by_counting(arm: &[Prediction]) -> f64 {
    let (positives, negatives): (Vec<&Prediction>, Vec<_>) = arm.iter().partition(|one| one.is_positive);
    let mut points = 0;
    for (positive, negative) in itertools::iproduct!(&positives, &negatives) {
        points += u32::from(positive.confidence > negative.confidence);
        points += u32::from(positive.confidence >= negative.confidence);
    }
    f64::from(points) / (2 * positives.len() * negatives.len()) as f64
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_difference_of_aurocs_is_that_of_the_definition(control in any_arm(), arm in any_arm()) {
        let pair = Auroc.paired(&control, &arm, estimator(0.95));
        prop_assume!(pair.is_some());
        assert_close([pair.unwrap().diff], [auroc_by_counting(&arm) - auroc_by_counting(&control)]);
    }

    #[test]
    fn swapping_the_arms_mirrors_an_interval_that_holds_its_estimate(one in any_arm(), other in any_arm()) {
        for statistic in [Auroc, Risk { threshold: 0.0 }] {
            let Some(pair) = statistic.paired(&one, &other, estimator(0.95)) else { continue };
            let Interval { lower, upper } = pair.interval.unwrap();
            prop_assert!([-1.0, lower, pair.diff + 1e-9, upper + 2e-9, 1.0 + 2e-9].is_sorted());
            let mirrored = statistic.paired(&other, &one, estimator(0.95)).unwrap().interval.unwrap();
            assert_close([mirrored.lower, mirrored.upper], [-upper, -lower]);
        }
    }
}

#[test]
fn two_equal_arms_rarely_seem_to_differ() {
    let mut random = Draw::new("test", 1, 0);
    let mut arm = || {
        predictions((0..30).map(|_| {
            let is_right = random.chance(7, 10);
            let confidence = random.below(5) + 2 * usize::from(is_right);
            (confidence as f64, is_right)
        }))
    };
    for statistic in [Auroc, Risk { threshold: 3.0 }] {
        // A 50% interval may miss in half of the runs, which few runs are enough to check.
        let intervals = (0..100).filter_map(|_| statistic.paired(&arm(), &arm(), estimator(0.5))?.interval);
        let misses = intervals.filter(|interval| interval.lower > 0.0 || interval.upper < 0.0);
        assert!((1..=50).contains(&misses.count()), "{statistic:?}");
    }
}
