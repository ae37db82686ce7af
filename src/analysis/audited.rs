//! A metric of two arms whose scores are corrected by people's labels.

use schemars::JsonSchema;
use serde::Serialize;

use super::sheet::Group;
use super::voids::{Estimate, Voids, WithVoids};
use crate::stats::judging::{AuditRate, Corrected, Evidence, Target};
use crate::stats::{Level, Mean, Method, Paired};

/// What is known of each item. The track's second arm is the evidence's `arm`, and its first is the `control`.
pub struct Labelled {
    pub rate: AuditRate,
    pub by_item: Vec<Evidence>,
}

/// What an audit adds to a pair.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AuditedPair {
    /// Items that were drawn for the audit and have their labels.
    pub audited: usize,
    /// Items that were drawn, and were left without their labels. The interval counts them at their worst.
    pub unlabelled: usize,
    /// The difference before the labels corrected it.
    pub judge_only: JudgeOnly,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JudgeOnly {
    pub diff: f64,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

impl Labelled {
    pub(super) fn mean(&self, group: Group<'_>, arm: usize, level: Level) -> Option<WithVoids<Mean>> {
        let found = self.rate.correct(Target::Arm, &self.evidence(group, arm), level)?;
        Some(with_missing(found, |mean| Mean {
            n: found.n,
            mean,
            interval: Some(found.interval),
            method: Method::Audit,
        }))
    }

    /// The counts of wins, losses and ties stay those of `judged`, as no label corrects them.
    pub(super) fn paired(
        &self,
        group: Group<'_>,
        arm: usize,
        judged: Paired,
        level: Level,
    ) -> Option<WithVoids<Paired>> {
        let found = self
            .rate
            .correct(Target::Difference, &self.evidence(group, arm), level)?;
        Some(with_missing(found, |diff| Paired {
            diff,
            interval: Some(found.interval),
            p: Some(found.p),
            method: Method::Audit,
            ..judged
        }))
    }

    pub(super) fn describe(&self, group: Group<'_>, judged: &WithVoids<Paired>) -> Option<AuditedPair> {
        let items = || group.items.iter().map(|&item| self.by_item[item]);
        let alone = judged.estimate(Estimate::of_diff);
        Some(AuditedPair {
            audited: items().filter(|item| matches!(item, Evidence::Labelled { .. })).count(),
            unlabelled: items()
                .filter(|item| matches!(item, Evidence::Unlabelled { .. }))
                .count(),
            judge_only: JudgeOnly {
                diff: alone.value?,
                lower: alone.lower,
                upper: alone.upper,
            },
        })
    }

    /// The group's evidence, with `arm` in the place of the arm.
    fn evidence(&self, group: Group<'_>, arm: usize) -> Vec<Evidence> {
        let items = group.items.iter().map(|&item| self.by_item[item]);
        items.map(|item| if arm == 0 { item.swapped() } else { item }).collect()
    }
}

/// The interval already allows for missing labels and voids. A condition on the estimate itself must do so too.
fn with_missing<T>(found: Corrected, statistic: impl Fn(f64) -> T) -> WithVoids<T> {
    let voids = if found.least < found.most {
        Voids::Filled {
            lowest: statistic(found.least),
            highest: statistic(found.most),
        }
    } else {
        Voids::None
    };
    WithVoids {
        measured: Some(statistic(found.value)),
        voids,
    }
}
