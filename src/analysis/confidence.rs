//! An `auroc` or a `risk`: each trial's confidence beside whether it should have been high.

use super::cells::Cells;
use super::sheet::Group;
use super::voids::{Voids, WithVoids};
use crate::score::Scale;
use crate::stats::{
    ConfidenceStatistic, Estimator, ItemResult, Level, Mean, Paired, Prediction, Values, average_precision,
};

pub struct Confidences {
    pub scale: Scale,
    pub statistic: ConfidenceStatistic,
    /// By arm and then by item. None for a void.
    by_arm: Vec<Vec<Option<Prediction>>>,
}

/// The items of a group on which each of some arms has a prediction.
struct Measured<const ARMS: usize> {
    items: Vec<usize>,
    by_arm: [Vec<Prediction>; ARMS],
    has_voids: bool,
}

impl Confidences {
    pub(super) fn new(statistic: ConfidenceStatistic, stated: &Cells, positives: &Cells, no_answers: &Cells) -> Self {
        let prediction = |arm: usize, item: usize| {
            let has_no_answer = no_answers.value(arm, item)? == 1.0;
            let confidence = if has_no_answer {
                f64::NEG_INFINITY
            } else {
                stated.value(arm, item)?
            };
            Some(Prediction {
                confidence,
                is_positive: positives.value(arm, item)? == 1.0,
            })
        };
        let by_arm = stated.by_arm.iter().enumerate().map(|(arm, cells)| {
            let items = cells.as_ref().map_or(0, Vec::len);
            (0..items).map(|item| prediction(arm, item)).collect()
        });
        Self {
            scale: stated.scale,
            statistic,
            by_arm: by_arm.collect(),
        }
    }

    pub(super) fn mean(&self, group: Group<'_>, arm: usize, level: Level) -> WithVoids<Mean> {
        self.measured(group, [arm])
            .estimate(group, level, |[arm], estimator| self.statistic.of_arm(arm, estimator))
    }

    pub(super) fn paired(&self, group: Group<'_>, arm: usize, against: usize, level: Level) -> WithVoids<Paired> {
        self.measured(group, [against, arm])
            .estimate(group, level, |[control, arm], estimator| {
                self.statistic.paired(control, arm, estimator)
            })
    }

    pub(super) fn item_results(&self, group: Group<'_>, arm: usize, against: usize) -> Vec<(usize, ItemResult)> {
        let measured = self.measured(group, [against, arm]);
        let [control, arm] = &measured.by_arm;
        let results = self.statistic.item_results(control, arm);
        measured.items.into_iter().zip(results).collect()
    }

    /// None unless this is an AUROC.
    pub(super) fn auprc(&self, group: Group<'_>, arm: usize) -> Option<f64> {
        if self.statistic != ConfidenceStatistic::Auroc {
            return None;
        }
        let [predictions] = self.measured(group, [arm]).by_arm;
        average_precision(&predictions)
    }

    fn measured<const ARMS: usize>(&self, group: Group<'_>, arms: [usize; ARMS]) -> Measured<ARMS> {
        let prediction = |arm: usize, item: usize| *self.by_arm[arm].get(item)?;
        let mut items = group.items.to_vec();
        items.retain(|&item| arms.iter().all(|&arm| prediction(arm, item).is_some()));
        Measured {
            by_arm: arms.map(|arm| items.iter().filter_map(|&item| prediction(arm, item)).collect()),
            has_voids: items.len() < group.items.len(),
            items,
        }
    }
}

impl<const ARMS: usize> Measured<ARMS> {
    fn estimate<T>(
        &self,
        group: Group<'_>,
        level: Level,
        compute: impl Fn(&[Vec<Prediction>; ARMS], Estimator<'_>) -> Option<T>,
    ) -> WithVoids<T> {
        let clusters = group.sheet.clusters_of(&self.items);
        let estimator = Estimator {
            values: Values::YesNo,
            clusters: clusters.as_deref(),
            methods: group.sheet.methods,
            level,
        };
        WithVoids {
            measured: compute(&self.by_arm, estimator),
            // A missing confidence changes what every other item contributes, so no filling is the worst one.
            voids: if self.has_voids { Voids::Unbounded } else { Voids::None },
        }
    }
}
