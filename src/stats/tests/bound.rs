//! Gaffke's bound, on samples that are too many or too large for a table of cases.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{assert_near, level};
use crate::stats::{Draw, Gaffke, Level, exact};

#[test]
fn on_zeros_and_ones_the_bound_is_clopper_and_pearsons_by_recursion_and_by_integral() {
    for (ones, items) in [(7, 20), (300, 500), (1860, 3000), (3000, 3000), (2, 5000)] {
        let values: Vec<f64> = (0..items).map(|item| f64::from(item < ones)).collect();
        let found = Gaffke::for_mean(&values, None, 0.0).lower_bound(Level::default());
        assert_near(found, exact::rate(ones, items, Level::default()).lower);
    }
}

#[test]
fn a_million_distinct_values_have_the_bound_of_normal_theory() {
    const ITEMS: u32 = 1_000_000;
    // An even spread from 0 to 1 has the variance 1/12.
    let values: Vec<f64> = (0..ITEMS)
        .map(|item| (f64::from(item) + 0.5) / f64::from(ITEMS))
        .collect();
    let expected = 0.5 - 1.959_964 * (1.0 / 12.0 / f64::from(ITEMS)).sqrt();
    let found = Gaffke::for_mean(&values, None, 0.0).lower_bound(Level::default());
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn binning_uneven_clusters_barely_changes_the_chance() {
    let mut draw = Draw::new("bins", 1, 0);
    let mut clusters: Vec<u32> = (0..1000).flat_map(|cluster| vec![cluster; 1 + draw.below(4)]).collect();
    let mut values: Vec<f64> = clusters.iter().map(|_| draw.below(1000) as f64 / 1000.0).collect();
    let trial = values.iter().sum::<f64>() / values.len() as f64 - 0.012;
    let by_recursion = Gaffke::for_mean(&values, Some(&clusters), 0.0).chance_at_most(trial);
    // A unit at the trial value has no say, but it takes the sample past the limit of the recursion.
    clusters.push(1000);
    values.push(trial);
    let by_integral = Gaffke::for_mean(&values, Some(&clusters), 0.0).chance_at_most(trial);
    assert!((0.01..0.05).contains(&by_recursion));
    assert!(
        (by_recursion - by_integral).abs() < 1e-5,
        "{by_recursion} and {by_integral}"
    );
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_worse_score_never_raises_the_bound(
        values in prop::collection::vec(1.0..5.0_f64, 1..30), share_kept in 0.0..1.0_f64, confidence in 0.5..0.999,
    ) {
        let bound = |values: &[f64]| Gaffke::for_mean(values, None, 1.0).lower_bound(level(confidence));
        let mut worse = values.clone();
        worse[0] = 1.0 + (worse[0] - 1.0) * share_kept;
        prop_assert!(1.0 <= bound(&worse) && bound(&worse) <= bound(&values) + 1e-9);
    }
}
