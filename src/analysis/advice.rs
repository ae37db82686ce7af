//! What a hold does and does not show, and what it would take to settle the question.

use super::Unit;
use super::reading::{Question, Reading};
use crate::prereg::{Bound, Condition, Stat};
use crate::stats::{self, Level, Method, USUAL_POWER};
use crate::words::{count, percent};

/// Where the estimate itself fails a rule on a rate, the advice supposes that the truth passes by this much.
const MODEST_EFFECT: f64 = 0.05;

/// A margin below this is rounding.
const NO_MARGIN: f64 = 1e-9;

pub(super) struct Advice {
    pub text: String,
    pub items_needed: Option<u64>,
}

/// A bound that failed, with the interval that it is one end of.
struct Failed<'a> {
    condition: &'a Condition,
    unit: Unit,
    level: Level,
    seen: f64,
    lower: f64,
    upper: f64,
}

/// Advice on a bound that failed after all its items were asked.
pub(super) fn after_hold(question: Question<'_>, reading: &Reading, level: Level) -> Option<Advice> {
    let failed = Failed::new(question, reading, level)?;
    let noun = failed.condition.stat.noun();
    if failed.best_margin() < 0.0 {
        return Some(failed.advice(
            &format!("No {noun} in that range would pass, so more items will not help."),
            None,
        ));
    }
    if reading.has_voids && reading.method == Some(Method::Audit) {
        let cause = "That range assumes the worst of any voids and missing labels.";
        return Some(failed.advice(cause, None));
    }
    if reading.has_voids {
        let repair = "That range assumes the worst of the voids. If they lack only a verdict, `bench rejudge --voids` narrows it.";
        return Some(failed.advice(repair, None));
    }
    let Some(effect) = failed.effect_to_suppose() else {
        return Some(failed.advice(
            "The estimate itself fails, so more items are unlikely to pass it.",
            None,
        ));
    };
    let items = question.group.items.len();
    let (supposition, needed) = failed.price(effect, reading, items);
    let power = percent(USUAL_POWER);
    let outlook = match needed {
        Some(needed) if needed <= items as u64 => {
            "A run of this size usually passes with such an effect, so this one may have been unlucky. \
             A run on new items could settle it."
                .to_owned()
        }
        Some(needed) => {
            let needed = count(rounded_up(needed), "item|s");
            format!("{supposition}, about {needed} would settle it ({power} power).")
        }
        None => format!("{supposition}, over 10 million items would be needed to settle it ({power} power)."),
    };
    Some(failed.advice(&outlook, needed))
}

/// Advice on a bound that was given up at an early look.
pub(super) fn after_early_hold(question: Question<'_>, reading: &Reading, level: Level) -> Option<Advice> {
    Failed::new(question, reading, level)?;
    let planned = count(question.group.planned, "planned item|s");
    // An early look's interval is far wider than a final one, so what it fails to detect is left unsaid.
    Some(Advice {
        text: format!("On the items so far, it had about a 2% chance or less of passing on all {planned}."),
        items_needed: None,
    })
}

impl<'a> Failed<'a> {
    fn new(question: Question<'a>, reading: &Reading, level: Level) -> Option<Self> {
        let condition = question.condition;
        if condition.stat.bound() == Bound::Estimate {
            return None;
        }
        Some(Self {
            condition,
            unit: Unit::of(&condition.metric, question.column.scale()),
            level,
            seen: reading.estimate.value?,
            lower: reading.estimate.lower?,
            upper: reading.estimate.upper?,
        })
    }

    /// Says what the interval shows, and then `outlook`.
    fn advice(&self, outlook: &str, items_needed: Option<u64>) -> Advice {
        let text = format!(
            "{}The true {} is probably between {} and {} ({} interval). {outlook}",
            self.what_was_detected(),
            self.condition.stat.noun(),
            self.show(self.lower),
            self.show(self.upper),
            percent(self.level.get()),
        );
        Advice { text, items_needed }
    }

    /// Whether the arms were shown to differ, whatever the rule asked.
    fn what_was_detected(&self) -> &'static str {
        let no_effect = match self.condition.stat {
            Stat::Diff(_) => 0.0,
            Stat::Ratio(_) => 1.0,
            Stat::Mean(_) | Stat::Wins | Stat::Losses => return "",
        };
        if self.upper < no_effect {
            "This arm is detectably lower. "
        } else if self.lower > no_effect {
            "This arm is detectably higher. "
        } else {
            "No effect was detected, which does not show that there is none. "
        }
    }

    /// How far the interval's more favourable end is on the passing side.
    fn best_margin(&self) -> f64 {
        self.condition.margin(self.lower).max(self.condition.margin(self.upper))
    }

    /// How far past the threshold to suppose that the truth lies. It must pass the rule, and lie within the interval.
    fn effect_to_suppose(&self) -> Option<f64> {
        let seen = self.condition.margin(self.seen);
        let best = self.best_margin();
        if seen > NO_MARGIN {
            Some(seen)
        } else if self.unit != Unit::Rate || best <= NO_MARGIN {
            None
        } else if best > MODEST_EFFECT {
            Some(MODEST_EFFECT)
        } else {
            Some(best / 2.0)
        }
    }

    /// The supposition in words, and how many items would then pass with the usual power.
    fn price(&self, effect: f64, reading: &Reading, items: usize) -> (String, Option<u64>) {
        let Self { condition, level, .. } = *self;
        let passing_side = condition.margin(condition.threshold + 1.0).signum();
        let supposed = condition.threshold + effect * passing_side;
        let mut supposition = format!("If the true {} is {}", condition.stat.noun(), self.show(supposed));
        if condition.margin(self.seen) > NO_MARGIN {
            supposition += ", as seen here";
        } else if condition.margin(self.seen) < -NO_MARGIN {
            supposition.insert_str(0, "The estimate itself fails the rule. ");
        }
        let is_exact = reading.method == Some(Method::Exact);
        let needed = match (condition.stat, &reading.paired) {
            (Stat::Diff(_), Some(paired)) if is_exact && effect <= 1.0 => {
                let discordance = ((paired.wins + paired.losses) as f64 / paired.n as f64).max(effect);
                supposition += &format!(", with the arms disagreeing on {:.0}% of items", discordance * 100.0);
                stats::needed(effect, discordance, USUAL_POWER, level)
            }
            (Stat::Mean(_), _) if is_exact => stats::needed_for_rate(supposed, condition.threshold, USUAL_POWER, level),
            _ => stats::scaled_up(items, (self.upper - self.lower) / 2.0, effect, USUAL_POWER, level),
        };
        (supposition, needed)
    }

    fn show(&self, value: f64) -> String {
        self.unit.of_stat(self.condition.stat, value)
    }
}

/// Rounded up to two figures, as it is only an estimate.
pub fn rounded_up(items: u64) -> u64 {
    items.next_multiple_of(10u64.pow(items.max(1).ilog10().saturating_sub(1)))
}
