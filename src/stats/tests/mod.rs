mod bound;
mod power;
mod rates;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn level(level: f64) -> Level {
    level.try_into().unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-8 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

#[track_caller]
fn assert_bounds(found: impl Into<Option<Interval>>, lower: f64, upper: f64) {
    let found = found.into().expect("there is an interval");
    assert_near(found.lower, lower);
    assert_near(found.upper, upper);
}

fn released(values: Values, clusters: Option<&[u32]>) -> Estimator<'_> {
    Estimator {
        values,
        clusters,
        methods: Methods::Released,
        level: Level::default(),
    }
}

fn t_pair(control: &[f64], arm: &[f64]) -> Paired {
    released(Values::Unlimited, None).paired(control, arm).unwrap()
}

#[test]
fn a_level_is_a_proportion_and_rules_share_its_error() {
    assert_eq!("0.9".parse(), Ok(level(0.9)));
    for text in ["95", "95%", "0", "1", "nan"] {
        assert!(
            text.parse::<Level>()
                .unwrap_err()
                .ends_with("; write it as a proportion, such as 0.95")
        );
    }
    assert!(serde_json::from_str::<Level>("95").is_err());
    assert_near(level(0.95).shared_among(5).get(), 0.99);
    assert_eq!(level(0.3).shared_among(0), level(0.3));
}

#[test]
fn exact_intervals_agree_with_scipy_from_one_pair_to_a_million() {
    for (wins, losses, n, lower, upper, p) in [
        (1, 0, 1, -0.95, 1.0, 1.0),
        (5, 6, 40, -0.2138067304, 0.1651300011, 1.0),
        (5, 0, 40, -0.0055630574, 0.2680329174, 0.0625),
        (6, 0, 40, 0.0097482231, 0.2983526668, 0.03125),
        (0, 0, 40, -0.0880973029, 0.0880973029, 1.0),
        (12, 8, 20, -0.2789148254, 0.6176198785, 0.503444671631),
        (101_000, 100_000, 1_000_000, 0.0001202899, 0.0018797112, 0.0258623924397),
        (500_000, 1, 1_000_000, 0.4990165113, 0.5009794847, 0.0),
    ] {
        assert_bounds(exact::difference(wins, losses, n, Level::default()), lower, upper);
        assert_near(exact::mcnemar(wins, losses), p);
    }
    assert_bounds(exact::rate(23, 40, Level::default()), 0.408900580427, 0.729570968731);
    assert_bounds(
        exact::rate(0, 40, Level::default()),
        0.0,
        1.0 - 0.025_f64.powf(1.0 / 40.0),
    );
}

#[test]
fn the_binomial_is_right_at_the_centre_of_ten_million_trials() {
    // With an odd number of fair coins, a majority of heads has a chance of one half.
    assert_near(beta::binomial_from(5_000_001, 10_000_001, 0.5), 0.5);
}

#[test]
fn a_tail_that_equals_the_levels_is_not_significant() {
    // Three wins of three have the chance 1/8, which is what the level 0.75 leaves on one side.
    assert!(exact::difference(3, 0, 10, level(0.75)).lower <= 0.0);
    assert_eq!(super::power::power(3, 1.0, 1.0, level(0.75)), 0.0);
}

#[test]
fn on_40_pairs_a_change_that_should_not_ship_does_so_at_most_once_in_40() {
    let tables = (0..=40).flat_map(|wins| (0..=40 - wins).map(move |losses| (wins, losses)));
    let bounds: Vec<_> = tables
        .map(|(w, l)| (w, l, exact::difference(w, l, 40, Level::default()).lower))
        .collect();
    let factorials: Vec<f64> = (0..=40).map(|n| (1..=n).map(f64::from).product()).collect();
    let term = |count: u64, chance: f64| chance.powi(count as i32) / factorials[count as usize];
    let worst = |margin: f64| {
        let ships = |discordance: f64| -> f64 {
            let (win, loss) = ((discordance - margin) / 2.0, (discordance + margin) / 2.0);
            let shipped = bounds.iter().filter(|(.., lower)| *lower > -margin);
            shipped
                .map(|&(w, l, _)| term(w, win) * term(l, loss) * term(40 - w - l, 1.0 - discordance))
                .sum()
        };
        let discordances = (1..=200)
            .map(|step| f64::from(step) / 200.0)
            .filter(|&discordance| discordance >= margin);
        factorials[40] * discordances.map(ships).fold(0.0, f64::max)
    };
    // The manual gives these two figures, in per cent.
    assert_eq!(format!("{:.2}", 100.0 * worst(0.0)), "1.92");
    assert_eq!(format!("{:.2}", 100.0 * worst(0.05)), "1.95");
}

#[test]
fn students_sleep_data_give_the_textbook_interval() {
    let control = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
    let found = t_pair(&control, &[1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]);
    assert_bounds(found.interval, 0.700114236723, 2.45988576328);
    assert_near(found.p.unwrap(), 0.00283289019738);
    assert_eq!((found.wins, found.losses, found.ties), (9, 0, 1));
    // The control's own interval holds 0, so the ratio has no bounds.
    assert_eq!(found.ratio.unwrap().interval, None);
    assert_bounds(
        released(Values::Unlimited, None).mean(&control).unwrap().interval,
        -0.529780413526,
        2.029780413526,
    );
}

#[test]
fn equal_clusters_give_the_t_interval_of_their_means() {
    // The means are 2, 6 and 4, and t with 2 degrees of freedom is 0.95 √(2 / (1 - 0.95²)).
    let found = released(Values::Unlimited, Some(&[900, 7, 900, 7, 31, 31])).mean(&[1.0, 5.0, 3.0, 7.0, 4.0, 4.0]);
    let reach = 0.95 * (2.0_f64 / 0.0975).sqrt() * 2.0 / 3.0_f64.sqrt();
    assert_bounds(found.unwrap().interval, 4.0 - reach, 4.0 + reach);
}

#[test]
fn at_each_bound_of_a_ratio_the_scaled_difference_is_just_significant() {
    let (control, arm) = ([10.0, 12.0, 9.0, 14.0, 11.0], [8.0, 7.0, 8.5, 12.0, 6.0]);
    let Interval { lower, upper } = t_pair(&control, &arm).ratio.unwrap().interval.unwrap();
    assert!(lower < upper);
    for bound in [lower, upper] {
        assert_near(t_pair(&control.map(|value| value * bound), &arm).p.unwrap(), 0.05);
    }
}

#[test]
fn values_that_do_not_vary_or_share_one_cluster_give_no_interval() {
    let shifted = t_pair(&[94.19, 61.3, 7.7], &[94.29, 61.4, 7.8]);
    assert_eq!((shifted.interval, shifted.p, shifted.wins), (None, None, 3));
    assert_eq!(t_pair(&[1.0, 1.1, 1.2], &[2.0, 2.2, 2.4]).ratio.unwrap().interval, None);
    assert_eq!(t_pair(&[0.0, 0.0], &[1.0, 2.0]).ratio, None);
    assert_eq!(
        released(Values::Unlimited, None)
            .mean(&vec![0.1; 100_000])
            .unwrap()
            .interval,
        None
    );
    assert_eq!(
        released(Values::RepeatedYesNo, Some(&[3, 3]))
            .mean(&[0.0, 1.0])
            .unwrap()
            .interval,
        None
    );
    assert_eq!(released(Values::YesNo, None).mean(&[]), None);
}

#[test]
fn a_yes_no_metric_keeps_an_interval_when_every_item_agrees() {
    let found = released(Values::RepeatedYesNo, None)
        .paired(&[0.0; 8], &[1.0; 8])
        .unwrap();
    assert_bounds(found.interval, 2.0 * 0.025_f64.powf(1.0 / 8.0) - 1.0, 1.0);
    assert_near(found.p.unwrap(), 2.0 / 256.0);
    let tied = released(Values::RepeatedYesNo, Some(&[0, 0, 1, 1]))
        .paired(&[1.0; 4], &[1.0; 4])
        .unwrap();
    assert_bounds(tied.interval, 0.025_f64.sqrt() - 1.0, 1.0 - 0.025_f64.sqrt());
}

#[test]
fn thirds_that_cancel_are_no_gain() {
    let found = released(Values::RepeatedYesNo, None)
        .paired(&[2.0 / 3.0, 1.0 / 3.0], &[1.0, 0.0])
        .unwrap();
    assert_eq!(found.diff, 0.0);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_exact_interval_holds_its_estimate_and_excludes_0_just_when_p_is_small(
        wins in 0..60_u64, losses in 0..60_u64, ties in 1..2000_u64, confidence in 0.5..0.9999,
    ) {
        let n = wins + losses + ties;
        let Interval { lower, upper } = exact::difference(wins, losses, n, level(confidence));
        let diff = (wins as f64 - losses as f64) / n as f64;
        prop_assert!(-1.0 <= lower && lower < diff && diff < upper && upper <= 1.0);
        prop_assert_eq!(lower > 0.0 || upper < 0.0, exact::mcnemar(wins, losses) < 1.0 - confidence);
    }

    #[test]
    fn whatever_the_values_every_number_given_is_finite(
        pairs in prop::collection::vec((prop::num::f64::ANY, prop::num::f64::ANY, 0..3_u32), 0..5),
        values in prop::sample::select(&[Values::YesNo, Values::RepeatedYesNo, Values::Unlimited, Values::Between(Limits { low: 0.0, high: f64::MAX })][..]),
        methods in prop::sample::select(&[Methods::Current, Methods::Released][..]),
        has_clusters: bool,
    ) {
        let (control, arm, clusters): (Vec<_>, Vec<_>, Vec<_>) = pairs.into_iter().collect();
        let estimator = Estimator { methods, ..released(values, has_clusters.then_some(&clusters[..])) };
        let shown = format!("{:?} {:?}", estimator.mean(&arm), estimator.paired(&control, &arm));
        prop_assert!(!shown.contains("NaN") && !shown.contains("inf"), "{}", shown);
    }
}
