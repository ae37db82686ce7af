//! Conditions that no outcome of a run could meet.

use crate::analysis::{Cell, Cells, Column, ConditionSummary, Sheet};
use crate::notice::AnalysisNotice;
use crate::prereg::{Condition, Measure, Op, Plan, Rule, Stat, Track};
use crate::score::{Scale, Scorer};
use crate::words::count;

/// Stand-ins for the limits of a metric that has none.
const TINY_AND_HUGE: (f64, f64) = (1e-9, 1e9);

/// The values that [`nudged`] gives may miss a threshold by this much when the true extremes meet it.
const NUDGE_TOLERANCE: f64 = 1e-6;

/// One condition, on the planned items of its track.
struct Trying<'a> {
    plan: &'a Plan,
    rule: &'a Rule,
    condition: &'a Condition,
    track: &'a Track,
    sheet: &'a Sheet,
    measure: Measure,
}

/// A warning for each of a rule's conditions on this track that cannot be met.
pub fn conditions(plan: &Plan, rule: &Rule, track: &Track, sheet: &Sheet) -> Vec<AnalysisNotice> {
    let on_track = rule.when.iter().filter(|condition| condition.track == track.name);
    let notice = |condition: &Condition| {
        let trying = Trying {
            plan,
            rule,
            condition,
            track,
            sheet,
            measure: track.measure(&condition.metric)?,
        };
        Some(AnalysisNotice::CannotShip {
            rule: rule.name.clone(),
            condition: condition.text.clone(),
            why: trying.why_unreported().or_else(|| trying.why_out_of_reach())?,
        })
    };
    on_track.filter_map(notice).collect()
}

impl Trying<'_> {
    fn why_unreported(&self) -> Option<String> {
        let arms = self.track.arms.iter();
        for arm in arms.filter(|arm| self.rule.reads_in(self.condition, &arm.name)) {
            let endpoint = &self.plan.endpoints[&arm.endpoint];
            if self.measure == Measure::Usd && endpoint.chat().is_some() && arm.price.is_none() {
                return Some(format!(
                    "the arm `{}` has no `price`, which it needs unless its provider reports each call's cost",
                    arm.name
                ));
            }
            if self.measure.is_reported_by_seat() && endpoint.gives_text_only() {
                return Some("a command that prints plain text does not report that".into());
            }
        }
        None
    }

    /// Tries the extremes: every item won, lost or tied.
    fn why_out_of_reach(&self) -> Option<String> {
        let condition = self.condition;
        let scorer = self.track.metrics.get(&condition.metric);
        // A value between the extremes may meet `==`, and confidences have no one best outcome.
        if condition.op == Op::Equal || scorer.is_some_and(Scorer::stores_confidence) {
            return None;
        }
        let scale = self.track.scale(self.measure);
        let (low, high) = scale.limits().unwrap_or(TINY_AND_HUGE);
        let mut failed = Vec::new();
        for (arm, others) in [(high, low), (low, high), (high, high), (low, low)] {
            let outcome = self.outcome_if(arm, others);
            if outcome.holds {
                return None;
            }
            let margin = outcome.value.map_or(f64::NEG_INFINITY, |value| condition.margin(value));
            failed.push((margin, outcome));
        }
        let (margin, best) = failed.into_iter().max_by(|one, other| one.0.total_cmp(&other.0))?;
        let are_true_extremes = scale != Scale::Unbounded || matches!(condition.stat, Stat::Ratio(_));
        let is_clear_miss = are_true_extremes && margin < -NUDGE_TOLERANCE;
        if best.value.is_some() && scale != Scale::YesNo && !is_clear_miss {
            return None;
        }
        let items = count(self.sheet.whole().items.len(), "item|s");
        Some(format!("at best, on {items}, {}", best.reason?))
    }

    /// The condition's outcome if the rule's arm scores `own` on every item, and every other arm scores `others`.
    fn outcome_if(&self, own: f64, others: f64) -> ConditionSummary {
        let track = self.track;
        let scale = track.scale(self.measure);
        let cells_of = |arm: usize| {
            let score = if track.arms[arm].name == self.rule.arm {
                own
            } else {
                others
            };
            // Two repeats give the same method and the same mean as any more.
            let cell = |item| Cell::from_iter(vec![Some(nudged(score, scale, item, arm)); track.repeats.min(2)]);
            Some((0..self.sheet.whole().items.len()).map(cell).collect())
        };
        let column = Column::new(track, self.measure, |_| Cells {
            scale,
            by_arm: (0..track.arms.len()).map(cells_of).collect(),
        });
        let look = self.plan.last_look();
        ConditionSummary::read(
            self.rule,
            self.condition,
            self.sheet,
            &column,
            look,
            self.plan.rule_level(),
        )
    }
}

/// Values that do not vary give no plain t interval, so a score is moved inwards by a trace that differs by item.
fn nudged(score: f64, scale: Scale, item: usize, arm: usize) -> f64 {
    if scale == Scale::YesNo {
        return score;
    }
    let (low, high) = scale.limits().unwrap_or(TINY_AND_HUGE);
    let steps = (item * (arm + 2)) % 7;
    score + (low.midpoint(high) - score) * 1e-9 * steps as f64
}
