//! Calibration: how well a judge's verdicts agree with the labels of the same replies.
//!
//! A statistic is absent where it has no cases to count.

use std::hash::Hash;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::figure::{Figure, Share, Tally};
use super::orders::{BothOrders, OrderEffects};
use super::statistic::Statistic;
use super::two_rates;
use super::winner::Winner;
use crate::stats::Level;

/// One labelled reply, with the judge's verdict on it.
#[derive(Clone, Copy, Debug)]
pub struct GradedReply {
    pub passed: bool,
    pub is_right: bool,
    /// In characters.
    pub length: usize,
}

/// One labelled pair of replies, with the judge's verdicts on it.
#[derive(Clone, Copy, Debug)]
pub struct GradedPair {
    pub verdicts: BothOrders,
    pub label: Winner,
    /// Of A and of B, in characters.
    pub lengths: [usize; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Agreement {
    /// The share of rows on which the judge agrees with the label.
    pub agreement: Share,
    /// Cohen's kappa: 1 is full agreement, and 0 is what chance would give. Its interval is approximate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kappa: Option<Figure>,
    #[serde(flatten)]
    pub by_kind: ByKind,
}

/// The statistics that only one kind of judge has.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ByKind {
    /// Of a judge that compares two replies.
    Pairs {
        /// The share of pairs that the judge gives to `a`, minus the share that it gives to `b`.
        net_win_rate: Figure,
        #[serde(flatten)]
        order: OrderEffects,
        /// How often the judge picks the longer reply when the label is the shorter, minus the reverse.
        #[serde(skip_serializing_if = "Option::is_none")]
        length_bias: Option<Figure>,
    },
    /// Of a judge that passes or fails one reply.
    Replies {
        /// The share of right replies that the judge passes.
        #[serde(skip_serializing_if = "Option::is_none")]
        sensitivity: Option<Share>,
        /// The share of wrong replies that the judge fails.
        #[serde(skip_serializing_if = "Option::is_none")]
        specificity: Option<Share>,
        /// Among right replies, the pass rate of those above their median length, minus that of the rest.
        #[serde(skip_serializing_if = "Option::is_none")]
        length_bias_right: Option<Figure>,
        /// The same among wrong replies.
        #[serde(skip_serializing_if = "Option::is_none")]
        length_bias_wrong: Option<Figure>,
    },
}

impl Agreement {
    /// `None` without any rows.
    pub fn on_replies(replies: &[GradedReply], level: Level) -> Option<Self> {
        let rows = replies.iter().map(|reply| (reply.passed, reply.is_right)).collect_vec();
        let (right, wrong): (Vec<GradedReply>, Vec<GradedReply>) = replies.iter().partition(|reply| reply.is_right);
        let right_passed: Tally = right.iter().map(|reply| reply.passed).collect();
        let wrong_failed: Tally = wrong.iter().map(|reply| !reply.passed).collect();
        let by_kind = ByKind::Replies {
            sensitivity: right_passed.share(level),
            specificity: wrong_failed.share(level),
            length_bias_right: length_bias(&right, level),
            length_bias_wrong: length_bias(&wrong, level),
        };
        Self::of(&rows, by_kind, level)
    }

    /// `None` without any rows.
    pub fn on_pairs(pairs: &[GradedPair], level: Level) -> Option<Self> {
        let verdicts = pairs.iter().map(|pair| pair.verdicts).collect_vec();
        let rows = pairs
            .iter()
            .map(|pair| (pair.verdicts.outcome(), pair.label))
            .collect_vec();
        let overruled = |label_is: fn(&GradedPair) -> Winner| {
            let chosen = pairs
                .iter()
                .filter(|pair| pair.label != Winner::Tie && pair.label == label_is(pair));
            chosen
                .map(|pair| pair.verdicts.outcome() == pair.label.swapped())
                .collect()
        };
        let by_kind = ByKind::Pairs {
            net_win_rate: Figure::net_share(verdicts.iter().map(|both| both.outcome()), level)?,
            order: OrderEffects::of(&verdicts, level)?,
            length_bias: two_rates::gap(overruled(GradedPair::shorter), overruled(GradedPair::longer), level),
        };
        Self::of(&rows, by_kind, level)
    }

    /// Each row is the judge's verdict and the label.
    fn of<V: Copy + Eq + Hash>(rows: &[(V, V)], by_kind: ByKind, level: Level) -> Option<Self> {
        let agreed: Tally = rows.iter().map(|(verdict, label)| verdict == label).collect();
        let agreement = agreed.share(level)?;

        let labels = rows.iter().map(|(_, label)| label).counts();
        let matches_by_chance: usize = rows.iter().filter_map(|(verdict, _)| labels.get(verdict)).sum();
        let chance_of_disagreeing = 1.0 - matches_by_chance as f64 / (rows.len() as f64).powi(2);
        let kappa_of = |agreement: f64| (1.0 - (1.0 - agreement) / chance_of_disagreeing).max(-1.0);
        let kappa = (chance_of_disagreeing > 0.0).then(|| Figure {
            value: kappa_of(agreement.figure.value),
            lower: kappa_of(agreement.figure.lower),
            upper: kappa_of(agreement.figure.upper),
        });
        Some(Self {
            agreement,
            kappa,
            by_kind,
        })
    }

    /// `None` if the rows do not measure it, or it is one of the other kind of judge.
    pub fn get(&self, statistic: Statistic) -> Option<Figure> {
        match (statistic, &self.by_kind) {
            (Statistic::Agreement, _) => Some(self.agreement.figure),
            (Statistic::Kappa, _) => self.kappa,
            (Statistic::Sensitivity, ByKind::Replies { sensitivity, .. }) => sensitivity.map(|share| share.figure),
            (Statistic::Specificity, ByKind::Replies { specificity, .. }) => specificity.map(|share| share.figure),
            (Statistic::LengthBiasRight, ByKind::Replies { length_bias_right, .. }) => *length_bias_right,
            (Statistic::LengthBiasWrong, ByKind::Replies { length_bias_wrong, .. }) => *length_bias_wrong,
            (Statistic::NetWinRate, ByKind::Pairs { net_win_rate, .. }) => Some(*net_win_rate),
            (Statistic::Consistency, ByKind::Pairs { order, .. }) => Some(order.consistency.figure),
            (Statistic::PositionBias, ByKind::Pairs { order, .. }) => Some(order.position_bias),
            (Statistic::LengthBias, ByKind::Pairs { length_bias, .. }) => *length_bias,
            _ => None,
        }
    }
}

fn length_bias(replies: &[GradedReply], level: Level) -> Option<Figure> {
    // With an even count the median lies between two lengths, and the lower one splits the replies in the same way.
    let median = replies
        .iter()
        .map(|reply| reply.length)
        .sorted_unstable()
        .nth(replies.len().checked_sub(1)? / 2)?;
    let passed = |is_long: bool| {
        let half = replies.iter().filter(|reply| (reply.length > median) == is_long);
        half.map(|reply| reply.passed).collect()
    };
    two_rates::gap(passed(true), passed(false), level)
}

impl GradedPair {
    fn longer(&self) -> Winner {
        let [a, b] = self.lengths;
        Winner::of_score(a as f64 - b as f64)
    }

    fn shorter(&self) -> Winner {
        self.longer().swapped()
    }
}
