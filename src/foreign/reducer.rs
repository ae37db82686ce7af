//! Inspect's epoch reducers, which make one score of a sample's repeats.

use itertools::Itertools;

use crate::diagnostic::Diagnostic;

/// For those with a `k`, an epoch is right if it scores 1 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reducer {
    Median,
    /// The most common score; of several, the one that came first.
    Mode,
    /// The score of more than half of the epochs.
    Majority,
    Max,
    Min,
    /// 1 if at least `k` epochs are right.
    AtLeast(usize),
    /// The chance that some of `k` epochs, drawn without replacement, is right (pass@k).
    PassAt(usize),
    /// The chance that all of them are (pass^k).
    PassAll(usize),
}

impl Reducer {
    /// The reducer that a log names. `None` for the mean, since `compare` averages an item's repeats by itself.
    pub fn named(name: &str) -> Result<Option<Self>, Diagnostic> {
        let numbered = name
            .rsplit_once('_')
            .and_then(|(stem, k)| Some((stem, k.parse().ok()?)));
        Ok(Some(match (name, numbered) {
            ("mean", _) => return Ok(None),
            ("median", _) => Self::Median,
            ("mode", _) => Self::Mode,
            ("majority", _) => Self::Majority,
            ("max", _) => Self::Max,
            ("min", _) => Self::Min,
            (_, Some(("at_least", k))) => Self::AtLeast(k),
            (_, Some(("pass_at", k))) => Self::PassAt(k),
            (_, Some(("pass_k", k))) => Self::PassAll(k),
            _ => {
                let problem = format!("this log joins its epochs with the reducer `{name}`, which bench does not know");
                let fix = "export the reduced scores as a table with `item`, `arm` and `score`";
                return Err(Diagnostic::new(problem, fix));
            }
        }))
    }

    /// `None` where these scores do not determine a result, which makes the sample void.
    pub fn reduce(self, scores: &[f64]) -> Option<f64> {
        let epochs = scores.len();
        let right = scores.iter().filter(|score| **score >= 1.0).count();
        let sorted = scores.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let times = |score: f64| sorted.partition_point(|s| *s <= score) - sorted.partition_point(|s| *s < score);
        // Of equal counts `max_by_key` gives the last, so the order is reversed to get the first.
        let mode = scores.iter().copied().rev().max_by_key(|score| times(*score))?;
        match self {
            Self::Median => Some(sorted[(epochs - 1) / 2].midpoint(sorted[epochs / 2])),
            Self::Mode => Some(mode),
            Self::Majority => (2 * times(mode) > epochs).then_some(mode),
            Self::Max => sorted.last().copied(),
            Self::Min => sorted.first().copied(),
            Self::AtLeast(k) => Some(f64::from(right >= k)),
            Self::PassAt(k) => chance_that_all_are_among(epochs - right, k, epochs).map(|all_wrong| 1.0 - all_wrong),
            Self::PassAll(k) => chance_that_all_are_among(right, k, epochs),
        }
    }
}

/// The chance that `drawn` of the `epochs` all come from a group of this size: C(group, drawn) / C(epochs, drawn).
fn chance_that_all_are_among(group: usize, drawn: usize, epochs: usize) -> Option<f64> {
    let chance_of_next = |earlier: usize| group.saturating_sub(earlier) as f64 / (epochs - earlier) as f64;
    (drawn <= epochs).then(|| (0..drawn).map(chance_of_next).product())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reducer_gives_what_its_definition_does() {
        // Of the six pairs of these epochs, one is both wrong and one is both right.
        let scores = [0.0, 1.0, 1.0, 0.0];
        for (name, expected) in [
            ("median", Some(0.5)),
            ("mode", Some(0.0)),
            ("majority", None),
            ("max", Some(1.0)),
            ("min", Some(0.0)),
            ("at_least_2", Some(1.0)),
            ("at_least_3", Some(0.0)),
            ("pass_at_2", Some(5.0 / 6.0)),
            ("pass_at_3", Some(1.0)),
            ("pass_at_5", None),
            ("pass_k_2", Some(1.0 / 6.0)),
        ] {
            let reduced = Reducer::named(name).unwrap().unwrap().reduce(&scores);
            let rounded = |score: f64| format!("{score:.9}");
            assert_eq!(reduced.map(rounded), expected.map(rounded), "{name}");
        }
    }

    #[test]
    fn a_reducer_of_the_users_own_is_refused() {
        assert!(Reducer::named("top_5").unwrap_err().problem().contains("`top_5`"));
    }
}
