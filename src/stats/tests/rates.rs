//! How often a change with no effect ships on awkward data, by seeded simulation.

use super::released;
use crate::stats::{Draw, Estimator, Gaffke, Level, Limits, Look, Methods, Values};

const RUNS: u32 = 10_000;
const GRADES: Limits = Limits { low: 1.0, high: 5.0 };
const CLUSTER_SIZE: usize = 10;

/// One item's difference in grades: 16% of items gain a grade, and 4% lose four.
fn skewed_grade(draw: &mut Draw) -> f64 {
    match draw.below(25) {
        0 => -4.0,
        1..=4 => 1.0,
        _ => 0.0,
    }
}

/// One item's difference in grades: a third gain a grade, and a third lose one.
fn even_grade(draw: &mut Draw) -> f64 {
    draw.below(3) as f64 - 1.0
}

/// By Box and Muller's transform.
fn normal(draw: &mut Draw) -> f64 {
    let [u, v] = [(); 2].map(|()| (draw.word() as f64 + 1.0) / u64::MAX as f64);
    (-2.0 * u.ln()).sqrt() * (std::f64::consts::TAU * v).cos()
}

/// With a mean of 1.
fn log_normal(draw: &mut Draw, sigma: f64) -> f64 {
    (sigma * normal(draw) - sigma * sigma / 2.0).exp()
}

/// The control's time and the arm's, which has the longer tail.
fn long_tailed_times(draw: &mut Draw) -> (f64, f64) {
    (log_normal(draw, 0.5), log_normal(draw, 1.0))
}

/// The control's cost and the arm's, which is 30% lower but for one item in 50.
fn costs_with_spikes(draw: &mut Draw) -> (f64, f64) {
    let factor = if draw.chance(1, 50) { 15.7 } else { 0.7 };
    (log_normal(draw, 0.2), factor * log_normal(draw, 0.2))
}

/// The arms disagree on 30% of items, and a cluster leans two to one towards one of them.
fn leaning_cluster(draw: &mut Draw) -> [f64; CLUSTER_SIZE] {
    let lean = *draw.pick(&[1.0, -1.0]);
    std::array::from_fn(|_| match draw.below(10) {
        0 | 1 => lean,
        2 => -lean,
        _ => 0.0,
    })
}

/// One cluster in ten loses 90% of its items, and the others gain 10% of theirs.
fn breaking_cluster(draw: &mut Draw) -> [f64; CLUSTER_SIZE] {
    let (change, in_ten) = if draw.chance(1, 10) { (-1.0, 9) } else { (1.0, 1) };
    std::array::from_fn(|_| if draw.chance(in_ten, 10) { change } else { 0.0 })
}

/// The share of runs that ship.
fn rate(mut ships: impl FnMut(&mut Draw) -> bool) -> f64 {
    let mut draw = Draw::new("false ships", 1, 0);
    (0..RUNS).filter(|_| ships(&mut draw)).count() as f64 / f64::from(RUNS)
}

fn gains(estimator: Estimator<'_>, differences: &[f64]) -> bool {
    let interval = estimator.difference(differences).unwrap().interval;
    interval.is_some_and(|interval| interval.lower > 0.0)
}

/// Some look's `bounded` lower bound is above 0. No run is held early, which could only lower the rate.
fn grades_ship(item: fn(&mut Draw) -> f64, items: usize, looks: usize) -> f64 {
    let looks: Vec<(Look, usize)> = Look::all(looks).map(|look| (look, look.covers(items))).collect();
    rate(|draw| {
        let differences: Vec<f64> = (0..items).map(|_| item(draw)).collect();
        looks.iter().any(|&(look, asked)| {
            let so_far = Gaffke::for_mean(&differences[..asked], None, GRADES.of_difference().low);
            so_far.chance_at_most(0.0) < look.level(Level::default()).tail()
        })
    })
}

fn grades_ship_by_plain_t(item: fn(&mut Draw) -> f64, items: usize) -> f64 {
    let estimator = released(Values::Between(GRADES.of_difference()), None);
    rate(|draw| gains(estimator, &(0..items).map(|_| item(draw)).collect::<Vec<_>>()))
}

/// The rule is `ratio_upper < 1`.
fn amounts_ship(item: fn(&mut Draw) -> (f64, f64), items: usize, methods: Methods) -> f64 {
    let estimator = Estimator {
        methods,
        ..released(Values::Unlimited, None)
    };
    rate(|draw| {
        let (control, arm): (Vec<f64>, Vec<f64>) = (0..items).map(|_| item(draw)).unzip();
        let ratio = estimator.paired(&control, &arm).unwrap().ratio.unwrap();
        ratio.interval.is_some_and(|interval| interval.upper < 1.0)
    })
}

fn clusters_ship(cluster: fn(&mut Draw) -> [f64; CLUSTER_SIZE], clusters: u32, methods: Methods) -> f64 {
    let cluster_of_item: Vec<u32> = (0..clusters).flat_map(|cluster| [cluster; CLUSTER_SIZE]).collect();
    let estimator = Estimator {
        methods,
        ..released(Values::YesNo, Some(&cluster_of_item))
    };
    rate(|draw| {
        gains(
            estimator,
            &(0..clusters).flat_map(|_| cluster(draw)).collect::<Vec<_>>(),
        )
    })
}

#[test]
fn skewed_grades_with_no_effect_ship_at_most_once_in_40_with_one_look_or_five() {
    for looks in [1, 5] {
        let rate = grades_ship(skewed_grade, 100, looks);
        println!("skewed grades on 100 items, {looks} looks: {rate:.4}");
        assert!((0.003..=0.025).contains(&rate), "{rate}");
    }
}

#[test]
fn uneven_clusters_ship_a_null_change_at_most_once_in_40_unless_they_are_ignored() {
    let sizes = (0..).zip([30, 2, 3, 2, 3]);
    let clusters: Vec<u32> = sizes.flat_map(|(cluster, size)| vec![cluster; size]).collect();
    let [declared, ignored] = [Some(clusters.as_slice()), None].map(|known_clusters| {
        rate(|draw| {
            let shared = [(); 5].map(|()| 0.3_f64.sqrt() * normal(draw));
            let difference = |&cluster: &u32| shared[cluster as usize] + 0.7_f64.sqrt() * normal(draw);
            let differences: Vec<f64> = clusters.iter().map(difference).collect();
            gains(released(Values::Unlimited, known_clusters), &differences)
        })
    });
    println!("declared: {declared:.4}, ignored: {ignored:.4}");
    assert!((0.01..=0.025).contains(&declared) && ignored > 0.2);
}

#[test]
#[ignore = "takes minutes in a debug build; it gives the table in docs/statistics.md"]
fn false_ships_on_awkward_data_are_never_more_than_by_plain_t() {
    let row = |data: &str, units: usize, [current, plain]: [f64; 2]| {
        println!(
            "{data}, {units}: {:.1}% (plain t: {:.1}%)",
            100.0 * current,
            100.0 * plain
        );
        assert!(current <= plain);
    };
    let both = [Methods::Current, Methods::Released];
    for items in [20, 100, 400] {
        let grades = |item| [grades_ship(item, items, 1), grades_ship_by_plain_t(item, items)];
        let amounts = |item| both.map(|methods| amounts_ship(item, items, methods));
        row("even grades", items, grades(even_grade));
        row("skewed grades", items, grades(skewed_grade));
        row("long-tailed times", items, amounts(long_tailed_times));
        row("costs with spikes", items, amounts(costs_with_spikes));
    }
    for clusters in [10, 40, 100] {
        let rates = |cluster| both.map(|methods| clusters_ship(cluster, clusters, methods));
        row("leaning clusters", clusters as usize, rates(leaning_cluster));
        row("breaking clusters", clusters as usize, rates(breaking_cluster));
    }
}
