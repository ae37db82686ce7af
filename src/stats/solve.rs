//! Searches over the reals and the integers, and one quadrature.

/// Where the increasing function `f` reaches the positive `target`, or the end of `low..=high` that comes nearest.
///
/// Ridders' method (1979), doi:10.1109/TCS.1979.1084580. Each round at least halves the bracket.
pub(super) fn solve(f: impl Fn(f64) -> f64, target: f64, low: f64, high: f64) -> f64 {
    const CLOSE: f64 = 1e-10;

    #[derive(Clone, Copy)]
    struct Point {
        x: f64,
        /// The log of `f(x) / target`, as the log of a tail is much straighter than the tail.
        miss: f64,
    }

    let at = |x: f64| Point {
        x,
        miss: (f(x) / target).max(1e-14).ln(),
    };
    let mut low = at(low);
    let mut high = at(high);
    for _ in 0..64 {
        if low.miss > -CLOSE || high.miss < CLOSE || high.x <= low.x.next_up() {
            break;
        }
        let middle = at(low.x.midpoint(high.x));
        let spread = (middle.miss * middle.miss - low.miss * high.miss).sqrt();
        let guess = at(middle.x - (middle.x - low.x) * middle.miss / spread);
        for point in [middle, guess] {
            let is_inside = low.x < point.x && point.x < high.x;
            if is_inside && point.miss < 0.0 {
                low = point;
            } else if is_inside {
                high = point;
            }
        }
    }
    if -low.miss < high.miss { low.x } else { high.x }
}

/// The first integer above `short` at which `holds` turns true. It is taken to be false at `short` and true at `enough`.
pub(super) fn first_after(mut short: u64, mut enough: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while enough - short > 1 {
        let middle = short.midpoint(enough);
        if holds(middle) {
            enough = middle;
        } else {
            short = middle;
        }
    }
    enough
}

/// The integer of `0..end` at which `holds` turns true, or `end` if it never does.
///
/// It steps away from `guess`, twice as far each time, so a good guess saves most of the calls to `holds`.
pub(super) fn first_near(guess: u64, mut step: u64, end: u64, holds: impl Fn(u64) -> bool) -> u64 {
    let holds = |at: u64| at == end || holds(at);
    let mut here = guess.min(end);
    if holds(here) {
        while here > 0 {
            let below = here.saturating_sub(step);
            if !holds(below) {
                return first_after(below, here, holds);
            }
            here = below;
            step *= 2;
        }
        return 0;
    }
    loop {
        let above = end.min(here + step);
        if holds(above) {
            return first_after(here, above, holds);
        }
        here = above;
        step *= 2;
    }
}

/// The integral of an `f` that is smooth on a tenth of `from..to`: ten panels of the 8-point Gauss-Legendre rule.
pub(super) fn integrate(f: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    const PANELS: u8 = 10;
    const NODES: [(f64, f64); 4] = [
        (0.183_434_642_495_649_8, 0.362_683_783_378_362),
        (0.525_532_409_916_329, 0.313_706_645_877_887_3),
        (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
        (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
    ];
    let half = (to - from) / f64::from(2 * PANELS);
    let centres = (0..PANELS).map(|panel| from + half * f64::from(2 * panel + 1));
    let terms =
        centres.flat_map(|centre| NODES.map(|(x, weight)| weight * (f(centre - half * x) + f(centre + half * x))));
    half * terms.sum::<f64>()
}
