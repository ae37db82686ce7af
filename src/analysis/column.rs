//! One metric's values on a sheet's items, and the estimator that goes with them.

use super::cells::Cells;
use super::sheet::{Group, Sheet};
use super::voids::WithVoids;
use crate::prereg::Measure;
use crate::score::Scale;
use crate::stats::{ItemResult, Level, Mean, Paired};

/// Where an analysis gets its values. Tracks are given by their places in the plan.
pub trait Measurements {
    fn sheet(&self, track: usize) -> Sheet;

    /// Columns are made one at a time, as a large run's are large.
    fn column(&self, track: usize, measure: Measure) -> Column;
}

/// Each way of estimating a metric is a variant. Tables, rules and looks read a metric only through the methods below.
pub enum Column {
    /// Every trial has a value, and an arm's figure is their mean.
    Averaged(Cells),
}

impl Column {
    pub fn scale(&self) -> Scale {
        match self {
            Self::Averaged(cells) => cells.scale,
        }
    }

    /// Whether any arm reports this metric.
    pub fn is_reported(&self) -> bool {
        match self {
            Self::Averaged(cells) => cells.by_arm.iter().any(Option::is_some),
        }
    }

    /// One arm's figure. None if the arm has none on this metric.
    pub fn mean(&self, group: Group<'_>, arm: usize, level: Level) -> Option<WithVoids<Mean>> {
        match self {
            Self::Averaged(cells) => cells.mean(group, arm, level),
        }
    }

    /// `arm` minus `against`. None if the two cannot be compared on this metric.
    pub fn paired(&self, group: Group<'_>, arm: usize, against: usize, level: Level) -> Option<WithVoids<Paired>> {
        match self {
            Self::Averaged(cells) => cells.paired(group, arm, against, level),
        }
    }

    /// The items that both arms were measured on, each with the result that a pair's `wins` and `losses` count.
    pub fn item_results(&self, group: Group<'_>, arm: usize, against: usize) -> Vec<(usize, ItemResult)> {
        match self {
            Self::Averaged(cells) => cells.item_results(group, arm, against),
        }
    }
}
