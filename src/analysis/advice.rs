//! What a hold does and does not show, and what it would take to settle the question.

use super::rules::{Reading, show};
use super::{Estimate, Unit};
use crate::prereg::{Bound, Condition, Stat};
use crate::stats::{self, Level, USUAL_POWER};
use crate::words::{count, percent};

/// Where the estimate itself fails a rule on a rate, this is the effect whose detection is priced.
const MODEST_EFFECT: f64 = 0.05;

/// Advice on a bound that failed, and the number of items in it.
pub(super) fn after_hold(
    condition: &Condition,
    unit: Unit,
    reading: &Reading,
    level: Level,
) -> Option<(String, Option<u64>)> {
    let what = match condition.stat {
        Stat::Diff(Bound::Lower | Bound::Upper) => "difference",
        Stat::Ratio(Bound::Lower | Bound::Upper) => "ratio",
        Stat::Mean(Bound::Lower | Bound::Upper) => "mean",
        _ => return None,
    };
    let Estimate {
        value: Some(seen),
        lower: Some(lower),
        upper: Some(upper),
    } = reading.estimate
    else {
        return None;
    };
    let (show, margin) = (
        |value| show(condition.stat, unit, value),
        |value| condition.op.margin(value, condition.threshold),
    );
    let (opening, best) = (detected(condition.stat, lower, upper), margin(lower).max(margin(upper)));
    let only = if best < 0.0 { "" } else { "only " };
    let (level_shown, low, high) = (percent(level.get()), show(lower), show(upper));
    let ruled_out =
        format!("{opening}The {level_shown} interval rules out {only}{what}s below {low} and above {high}.");
    if best < 0.0 {
        return Some((
            format!("{ruled_out} That settles it: every {what} in the interval fails."),
            None,
        ));
    }
    if reading.has_voids {
        let repair = "`bench rejudge --voids` narrows it if they lack only a verdict";
        return Some((
            format!("{ruled_out} It takes the voids at their worst, so {repair}."),
            None,
        ));
    }
    // What is supposed to be true must pass the rule, and lie within the interval.
    let (effect, as_seen) = match margin(seen) {
        margin if margin > 1e-9 => (margin, ", as seen here"),
        _ if unit == Unit::Rate && best > 1e-9 => (
            if best > MODEST_EFFECT {
                MODEST_EFFECT
            } else {
                best / 2.0
            },
            "",
        ),
        _ => {
            return Some((
                format!("{ruled_out} The estimate itself fails, so more items are unlikely to pass it."),
                None,
            ));
        }
    };
    let supposed = condition.threshold + effect * margin(condition.threshold + 1.0).signum();
    let mut if_true = format!("If the true {what} is {}{as_seen}", show(supposed));
    let needed = match (condition.stat, &reading.paired) {
        (Stat::Diff(_), Some(paired)) if reading.is_exact && effect <= 1.0 => {
            let discordance = ((paired.wins + paired.losses) as f64 / paired.n as f64).max(effect);
            if_true += &format!(", with the arms disagreeing on {:.0}% of items", discordance * 100.0);
            stats::needed(effect, discordance, USUAL_POWER, level)
        }
        (Stat::Mean(_), _) if reading.is_exact => {
            stats::needed_for_rate(supposed, condition.threshold, USUAL_POWER, level)
        }
        _ => stats::scaled_up(reading.n, (upper - lower) / 2.0, effect, USUAL_POWER, level),
    };
    if needed.is_some_and(|needed| needed <= reading.n as u64) {
        return Some((
            format!("{ruled_out} This many items usually settle it, so a fresh set may."),
            needed,
        ));
    }
    let items = needed.map_or("over 10 million items".to_owned(), |needed| {
        format!("about {}", count(rounded(needed), "item|s"))
    });
    Some((
        format!(
            "{ruled_out} {if_true}, {items} would settle it ({} power).",
            percent(USUAL_POWER)
        ),
        needed,
    ))
}

/// Whether the arms were shown to differ, whatever the rule asked.
fn detected(stat: Stat, lower: f64, upper: f64) -> &'static str {
    let same = match stat {
        Stat::Diff(_) => 0.0,
        Stat::Ratio(_) => 1.0,
        _ => return "",
    };
    match (upper < same, lower > same) {
        (true, _) => "This arm is detectably lower. ",
        (_, true) => "This arm is detectably higher. ",
        _ => "No effect was detected, which does not show that there is none. ",
    }
}

/// Rounded up to two figures, as it is only an estimate.
fn rounded(items: u64) -> u64 {
    items.next_multiple_of(10u64.pow(items.max(1).ilog10().saturating_sub(1)))
}
