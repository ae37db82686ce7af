//! A labelled row with the judge's verdicts on it, as a journal stores it.

use serde::{Deserialize, Serialize};

use super::agreement::{GradedPair, GradedReply};
use super::orders::BothOrders;
use super::winner::Winner;

/// The label and the verdicts are scores: 1 or 0 for a reply, and a [`Winner::score`] for a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GradedRow {
    pub label: f64,
    /// The length of each reply, in characters.
    pub lengths: Vec<usize>,
    /// One for a reply. For a pair, the order as given and then the other.
    pub verdicts: Vec<f64>,
}

impl GradedRow {
    /// The judge's verdict. For a pair, it is the outcome of both orders.
    pub fn outcome(&self) -> f64 {
        match self.verdicts[..] {
            [as_given, swapped] => BothOrders::of_scores(as_given, swapped).outcome().score(),
            _ => self.verdicts.iter().sum(),
        }
    }

    pub fn as_reply(&self) -> Option<GradedReply> {
        Some(GradedReply {
            passed: *self.verdicts.first()? == 1.0,
            is_right: self.label == 1.0,
            length: *self.lengths.first()?,
        })
    }

    pub fn as_pair(&self) -> Option<GradedPair> {
        let [as_given, swapped] = *self.verdicts.first_chunk()?;
        Some(GradedPair {
            verdicts: BothOrders::of_scores(as_given, swapped),
            label: Winner::of_score(self.label),
            lengths: *self.lengths.first_chunk()?,
        })
    }
}
