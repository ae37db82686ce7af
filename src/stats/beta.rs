//! The beta distribution, and the binomial and t distributions that follow from it.
//!
//! Those of `statrs` stop their series too early above about 100,000 trials, and their inverses can hang there.

use std::f64::consts::TAU;

use statrs::function::gamma::ln_gamma;

use super::solve::solve;

/// With a parameter of zero it is a point mass, for which only the tails and quantiles are defined.
#[derive(Clone, Copy)]
pub(super) struct Beta {
    a: f64,
    b: f64,
    /// The value of [`Self::kernel`] at the mean.
    peak: f64,
}

impl Beta {
    pub(super) fn new(a: f64, b: f64) -> Self {
        let correction = stirling_error(a + b) - stirling_error(a) - stirling_error(b);
        Self {
            a,
            b,
            peak: (a * b / (TAU * (a + b))).sqrt() * correction.exp(),
        }
    }

    /// The distribution of 1 - X.
    pub(super) fn mirrored(self) -> Self {
        Self {
            a: self.b,
            b: self.a,
            ..self
        }
    }

    pub(super) fn mean(self) -> f64 {
        self.a / (self.a + self.b)
    }

    /// A range with all but about e^-32 of the mass, from Bernstein's bound in Skorski (2023), doi:10.15559/23-VMSTA223.
    pub(super) fn bulk(self) -> (f64, f64) {
        let mean = self.mean();
        let size = self.a + self.b;
        let spread = 8.0 * (mean * (1.0 - mean) / (size + 1.0)).sqrt();
        let skew = 43.0 * (self.b - self.a) / (size * (size + 2.0));
        (
            (mean - spread + skew.min(0.0)).max(0.0),
            (mean + spread + skew.max(0.0)).min(1.0),
        )
    }

    pub(super) fn density(self, x: f64) -> f64 {
        if x <= 0.0 || x >= 1.0 {
            0.0
        } else {
            self.kernel(x, 1.0 - x) / (x * (1.0 - x))
        }
    }

    /// P(X ≤ x).
    pub(super) fn below(self, x: f64) -> f64 {
        self.tail(x, 1.0 - x)
    }

    /// P(X ≥ x).
    pub(super) fn above(self, x: f64) -> f64 {
        self.mirrored().tail(1.0 - x, x)
    }

    pub(super) fn quantile(self, chance: f64) -> f64 {
        if self.a == 0.0 || self.b == 0.0 {
            return self.mean();
        }
        let (low, high) = self.bulk();
        solve(|x| self.below(x), chance, low, high)
    }

    /// P(X ≤ x). `y` is 1 - x, which a caller may know to more digits.
    fn tail(self, x: f64, y: f64) -> f64 {
        if self.a == 0.0 || y <= 0.0 && self.b > 0.0 {
            1.0
        } else if self.b == 0.0 || x <= 0.0 {
            0.0
        } else if x * (self.a + self.b + 2.0) < self.a + 1.0 {
            self.kernel(x, y) * self.fraction(x) / self.a
        } else {
            1.0 - self.kernel(x, y) * self.mirrored().fraction(y) / self.b
        }
    }

    /// x^a y^b / B(a, b), measured from the mean so that no large logarithms cancel (Loader, 2000).
    fn kernel(self, x: f64, y: f64) -> f64 {
        let Self { a, b, peak } = self;
        let excess = x * b - y * a;
        let term = |count: f64, share: f64, excess: f64| {
            let is_near_the_mean = excess.abs() < count / 2.0;
            let log_ratio = if is_near_the_mean {
                (excess / count).ln_1p()
            } else {
                (share * (a + b) / count).ln()
            };
            count * log_ratio
        };
        peak * (term(a, x, excess) + term(b, y, -excess)).exp()
    }

    /// The continued fraction of DLMF 8.17.22, by Lentz's method.
    fn fraction(self, x: f64) -> f64 {
        let Self { a, b, .. } = self;
        let mut value = 1.0;
        let mut c = 1.0;
        let mut d = 0.0;
        let nonzero = |v: f64| if v == 0.0 { f64::MIN_POSITIVE } else { v };
        // It needs fewer than the square root of a + b rounds; the limit only ends a run on NaN.
        for m in (0..100_000).map(f64::from) {
            let odd = -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0));
            let even = (m + 1.0) * (b - m - 1.0) * x / ((a + 2.0 * m + 1.0) * (a + 2.0 * m + 2.0));
            let before = value;
            for term in [odd, even] {
                c = nonzero(1.0 + term / c);
                d = 1.0 / nonzero(1.0 + term * d);
                value *= c * d;
            }
            if (value - before).abs() <= 1e-14 * value.abs() {
                break;
            }
        }
        1.0 / value
    }
}

/// What Stirling's formula leaves out of ln Γ(z).
fn stirling_error(z: f64) -> f64 {
    if z < 15.0 {
        return ln_gamma(z) - (z - 0.5) * z.ln() + z - TAU.ln() / 2.0;
    }
    let square = z * z;
    (1.0 / 12.0 - (1.0 / 360.0 - (1.0 / 1260.0 - 1.0 / (1680.0 * square)) / square) / square) / z
}

/// P(Binomial(n, p) = k).
pub(super) fn binomial_at(k: u64, n: u64, p: f64) -> f64 {
    if k > n {
        0.0
    } else if p <= 0.0 || p >= 1.0 {
        f64::from(k == if p <= 0.0 { 0 } else { n })
    } else {
        Beta::new(k as f64 + 1.0, (n - k) as f64 + 1.0).density(p) / (n as f64 + 1.0)
    }
}

/// P(Binomial(n, p) ≥ k).
pub(super) fn binomial_from(k: u64, n: u64, p: f64) -> f64 {
    if k > n {
        0.0
    } else {
        Beta::new(k as f64, (n - k) as f64 + 1.0).below(p)
    }
}

/// P(|T| ≥ |t|) for Student's T with `df` degrees of freedom.
pub(super) fn t_beyond(t: f64, df: f64) -> f64 {
    Beta::new(df / 2.0, 0.5).tail(df / (df + t * t), t * t / (df + t * t))
}

/// The t that leaves `tail` above it.
pub(super) fn t_critical(tail: f64, df: f64) -> f64 {
    // On a log scale, as t runs from near 0 to 10^16 with the level and the degrees of freedom.
    (-solve(|minus_log| t_beyond((-minus_log).exp(), df), 2.0 * tail, -40.0, 20.0)).exp()
}
