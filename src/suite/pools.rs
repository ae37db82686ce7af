//! What the two graph suites share: cohorts taken in equal shares from pools of pairs, and how names are asked.

use std::collections::HashSet;
use std::hash::Hash;

use sha2::{Digest, Sha256};

use super::Cohort;
use crate::causal::links::{fold, is_function_word, words};
use crate::diagnostic::Diagnostic;
use crate::stats::Draw;

/// A cohort of `n` items in equal shares of `strata`. The first strata take what does not divide.
pub(super) struct Shares {
    n: usize,
    strata: usize,
    cohort: Cohort,
    tightest: Option<Shortage>,
}

/// A pool that is too small.
struct Shortage {
    pool: &'static str,
    holds: usize,
    /// The largest `n` that it allows.
    allows: usize,
}

impl Shares {
    pub fn new(n: usize, strata: usize, cohort: Cohort) -> Self {
        Self {
            n,
            strata,
            cohort,
            tightest: None,
        }
    }

    /// The stream for the choices that remain once the pools are drawn.
    pub fn draw(&self, purpose: &str) -> Draw {
        Draw::new(purpose, self.cohort.seed(), 0)
    }

    /// The members for each of the strata `served` (in rising order) from the pool that `shuffled` lists in full.
    /// They make a cohort only if [`check`](Self::check) passes afterwards.
    pub fn take<T: Copy + Eq + Hash, I: Iterator<Item = T>>(
        &mut self,
        pool: &'static str,
        served: &[usize],
        shuffled: impl Fn(u64) -> I,
    ) -> Vec<(usize, T)> {
        // Once one pool is short, the others need only show whether they are shorter: unrelated pairs are legion.
        let n = self.tightest.as_ref().map_or(self.n, |shortage| shortage.allows);
        let share = |stratum: usize| n / self.strata + usize::from(stratum < n % self.strata);
        let wanted: usize = served.iter().map(|&stratum| share(stratum)).sum();
        let seed = match self.cohort {
            Cohort::Open { seed } | Cohort::HeldOut { seed, .. } | Cohort::DevFile { seed } => seed,
            Cohort::Dev { held_out, .. } => held_out,
        };
        let needed = wanted.saturating_mul(self.cohorts());
        let mut members: Vec<T> = shuffled(seed).take(needed).collect();
        if members.len() < needed {
            let each = members.len() / self.cohorts();
            let allows = each / served.len() * self.strata + served[each % served.len()];
            self.tightest = Some(Shortage {
                pool,
                holds: members.len(),
                allows,
            });
            return Vec::new();
        }
        members.truncate(wanted);
        if let Cohort::Dev { seed, .. } = self.cohort {
            let held_out: HashSet<T> = members.into_iter().collect();
            members = shuffled(seed)
                .filter(|member| !held_out.contains(member))
                .take(wanted)
                .collect();
        }
        served
            .iter()
            .flat_map(|&stratum| std::iter::repeat_n(stratum, share(stratum)))
            .zip(members)
            .collect()
    }

    /// Refuses a graph in which any pool was too small.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let Some(Shortage { pool, holds, allows }) = &self.tightest else {
            return Ok(());
        };
        let each = if self.cohorts() == 2 {
            " for each of the dev and held-out cohorts"
        } else {
            ""
        };
        Err(Diagnostic::new(
            format!(
                "this graph can give {allows} items{each}, not {}: it has {holds} {pool}",
                self.n
            ),
            if *allows < self.strata {
                "record more links of that kind".to_owned()
            } else {
                format!("lower `n` to {allows}, or record more links")
            },
        ))
    }

    fn cohorts(&self) -> usize {
        match self.cohort {
            Cohort::Open { .. } | Cohort::HeldOut { dev: None, .. } | Cohort::DevFile { .. } => 1,
            Cohort::HeldOut { .. } | Cohort::Dev { .. } => 2,
        }
    }
}

/// Lists `members` in the order that a seed gives them.
pub(super) fn shuffling<T: Copy>(purpose: &str, members: Vec<T>) -> impl Fn(u64) -> std::vec::IntoIter<T> {
    move |seed| {
        let mut members = members.clone();
        Draw::new(purpose, seed, 0).shuffle(&mut members);
        members.into_iter()
    }
}

/// An id that is the same for the same names in any cohort and order, and so says nothing about the answer.
pub(super) fn item_id(kind: &str, x: &str, y: &str) -> String {
    let mut names = [fold(x), fold(y)];
    names.sort();
    format!("{kind}-{}", hex::encode(&Sha256::digest(names.join("\n"))[..6]))
}

/// Puts `x` and `y` for `{x}` and `{y}`. Braces in the names themselves are left alone.
pub(super) fn ask(wording: &str, x: &str, y: &str) -> String {
    let y = set_off(y);
    wording
        .split("{x}")
        .map(|part| part.replace("{y}", &y))
        .collect::<Vec<_>>()
        .join(&set_off(x))
}

/// A name in quotes if it could be taken for part of the question: "Does a cause b cause c?" has two readings.
fn set_off(name: &str) -> String {
    const VERBS: [&str; 7] = ["caus", "lead", "led", "result", "prevent", "affect", "effect"];
    let folded = fold(name);
    let mut edges = [words(&folded).next(), words(&folded).next_back()].into_iter();
    let blends_in = edges.any(|word| word.is_none_or(is_function_word))
        || words(&folded).any(|word| VERBS.iter().any(|verb| word.starts_with(verb)))
        || name.starts_with('“');
    if blends_in {
        format!("“{name}”")
    } else {
        name.to_owned()
    }
}
