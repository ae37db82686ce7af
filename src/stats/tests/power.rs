//! Power and its inverses, against figures from SciPy and against sums over every table.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{assert_near, level};
use crate::stats::beta::binomial_at;
use crate::stats::{Level, Look, Scenario, YesNoPair, exact, units_to_pass_on_ties};

fn pair(discordance: f64, threshold: f64) -> YesNoPair {
    YesNoPair { discordance, threshold }
}

#[test]
fn power_for_a_gain_and_its_inverses_agree_with_scipy() {
    let usual = Level::default();
    assert_near(pair(0.275, 0.0).power(40, 0.2, usual), 0.6176957735);
    assert_near(pair(0.275, 0.0).power(40, -0.1, usual), 0.0002579162);
    assert_near(pair(0.2, 0.0).power(1_000_000, 0.001, usual), 0.6079102948);
    assert_near(pair(0.275, 0.0).detectable(40, 0.8, usual).unwrap(), 0.230710752566);
    assert_eq!(pair(0.1, 0.0).detectable(20, 0.8, usual), None);
    assert_eq!(pair(0.275, 0.0).needed(0.05, 0.8, usual), Some(896));
    assert_eq!(pair(1.0, 0.0).needed(1.0, 0.8, usual), Some(6));
    assert_eq!(pair(0.3, 0.0).needed(0.0001, 0.8, usual), None);
}

#[test]
fn the_items_needed_for_a_gain_are_the_first_to_reach_the_power_even_where_power_dips() {
    for discordance in [0.9, 0.99, 1.0] {
        let pair = pair(discordance, 0.0);
        for (effect, wanted) in [(0.15, 0.5), (0.2, 0.8), (0.25, 0.8), (0.3, 0.9), (0.4, 0.8)] {
            let first = (1..).find(|&n| pair.power(n, effect, Level::default()) >= wanted);
            assert_eq!(pair.needed(effect, wanted, Level::default()), first);
        }
    }
}

#[test]
fn power_at_a_threshold_agrees_with_scipy() {
    for (n, effect, discordance, threshold, confidence, expected) in [
        (100, 0.0, 0.1, -0.05, 0.95, 0.2496075808),
        (400, 0.0, 0.1, -0.05, 0.95, 0.8433918119),
        (1319, 0.0, 0.3, -0.05, 0.95, 0.9040318719),
        (400, -0.05, 0.3, -0.05, 0.95, 0.02064383421),
        (71, 0.0, 0.0, -0.05, 0.95, 0.0),
        (72, 0.0, 0.0, -0.05, 0.95, 1.0),
        (200, 0.03, 0.1, -0.02, 0.9, 0.6463556826),
        (150, -0.02, 0.02, -0.1, 0.99, 0.918123315),
        (100, 0.25, 0.3, 0.1, 0.95, 0.8051960567),
        (30, 0.2, 1.0, -0.2, 0.955, 0.5784657285),
    ] {
        assert_near(
            pair(discordance, threshold).power(n, effect, level(confidence)),
            expected,
        );
    }
}

#[test]
fn the_inverses_of_power_at_a_margin_just_reach_it() {
    let usual = Level::default();
    // n ties have the lower bound 0.025^(1/n) - 1, which passes -0.05 at 72.
    assert_eq!(pair(0.0, -0.05).needed(0.0, 0.8, usual), Some(72));
    assert_eq!(units_to_pass_on_ties(0.05, usual), Some(72));
    let margin = pair(0.1, -0.05);
    let n = margin.needed(0.0, 0.8, usual).unwrap();
    assert!(margin.power(n - 1, 0.0, usual) < 0.8 && margin.power(n, 0.0, usual) >= 0.8);
    assert_near(
        margin.power(100, margin.detectable(100, 0.8, usual).unwrap(), usual),
        0.8,
    );
    assert_eq!(margin.needed(-0.05, 0.8, usual), None);
}

#[test]
fn power_for_t_and_bounded_intervals_agrees_with_scipy() {
    let student = |gap, spread, size| Scenario::Student { gap, spread, size };
    let bounded = |gap, spread, room| Scenario::Bounded { gap, spread, room };
    for (scenario, n, confidence, expected) in [
        (student(0.5, 1.0, 1.0), 20, 0.95, 0.5561191956),
        (student(0.15, 0.7, 2.0), 200, 0.95, 0.8544448962),
        (student(0.0, 2.0, 1.0), 50, 0.9, 0.05),
        (student(3.0, 1.5, 4.0), 5, 0.99, 0.4506941069),
        (student(0.09, 0.1, 1.0), 40, 0.95, 0.5475830443),
        (bounded(0.6, 1.2, 4.0), 40, 0.95, 0.585737171),
        (bounded(0.2, 0.7, 3.8), 100, 0.95, 0.4484787163),
        (bounded(0.05, 0.3, 0.95), 400, 0.955, 0.8690911909),
    ] {
        assert_near(scenario.power(n, level(confidence)), expected);
    }
    // An arm that is exactly 30% cheaper passes once 1 - 0.025^(1/n) is below 0.3.
    assert_eq!(student(0.3, 0.0, 1.0).needed(0.8, Level::default()), Some(11));
}

#[test]
fn a_rate_passes_only_with_enough_successes() {
    // On 72 items, only a perfect score has its lower bound above 0.95.
    let scenario = Scenario::Rate {
        rate: 0.99,
        threshold: 0.95,
    };
    assert_near(scenario.power(72, Level::default()), 0.99_f64.powi(72));
    assert_near(scenario.power(71, Level::default()), 0.0);
}

/// For each look, the items so far and which tables of wins and losses ship there.
fn tables_that_ship(items: usize, looks: usize, threshold: f64) -> Vec<(usize, Vec<Vec<bool>>)> {
    let at = |look: Look| {
        let n = look.covers(items) as u64;
        let level = look.level(Level::default());
        let ships = |wins, losses| exact::is_lower_bound_above(threshold, wins, losses, n, level);
        let row = |wins| (0..=n - wins).map(|losses| ships(wins, losses)).collect();
        (n as usize, (0..=n).map(row).collect())
    };
    Look::all(looks).map(at).collect()
}

/// The chance of shipping at some look, summed over every outcome. No run is held early, which could only lower it.
fn chance_of_shipping(looks: &[(usize, Vec<Vec<bool>>)], win: f64, loss: f64) -> f64 {
    let most = looks[looks.len() - 1].0;
    let mut running = vec![vec![0.0; most + 1]; most + 1];
    running[0][0] = 1.0;
    let mut shipped = 0.0;
    for asked in 1..=most {
        for wins in (0..=asked).rev() {
            for losses in (0..=asked - wins).rev() {
                let by_a_win = if wins > 0 { running[wins - 1][losses] * win } else { 0.0 };
                let by_a_loss = if losses > 0 {
                    running[wins][losses - 1] * loss
                } else {
                    0.0
                };
                running[wins][losses] = running[wins][losses] * (1.0 - win - loss) + by_a_win + by_a_loss;
            }
        }
        for (_, ships) in looks.iter().filter(|(items, _)| *items == asked) {
            let tables = running
                .iter_mut()
                .zip(ships)
                .flat_map(|(row, ships)| row.iter_mut().zip(ships));
            for (chance, _) in tables.filter(|(_, ships)| **ships) {
                shipped += std::mem::take(chance);
            }
        }
    }
    shipped
}

#[test]
fn with_five_looks_a_change_that_should_not_ship_does_so_at_most_once_in_40() {
    // The manual gives these rates, in per cent.
    for (items, margin, stated) in [(100, 0.0, "1.83"), (60, 0.05, "1.94")] {
        let looks = tables_that_ship(items, 5, -margin);
        let ships =
            |discordance: f64| chance_of_shipping(&looks, (discordance - margin) / 2.0, (discordance + margin) / 2.0);
        let worst = (1..=20).map(|step| ships(f64::from(step) / 20.0)).fold(0.0, f64::max);
        assert!(worst <= 0.025, "{worst}");
        assert_eq!(format!("{:.2}", 100.0 * worst), stated);
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn power_at_any_threshold_is_the_sum_over_the_tables_whose_bound_passes(
        n in 1..14_u64, discordance in 0.0..1.0_f64, lead in -1.0..1.0_f64, threshold in -1.1..1.1_f64,
    ) {
        let effect = lead * discordance;
        let mut expected = 0.0;
        for differ in 0..=n {
            for wins in 0..=differ {
                if exact::difference(wins, differ - wins, n, level(0.8)).lower > threshold {
                    expected += binomial_at(differ, n, discordance) * binomial_at(wins, differ, (1.0 + lead) / 2.0);
                }
            }
        }
        assert_near(pair(discordance, threshold).power(n, effect, level(0.8)), expected);
    }
}
