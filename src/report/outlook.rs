//! Each condition's chance of being met, and what would raise it, in words.

use itertools::Itertools;

use super::page::Block;
use crate::analysis::{Grounds, NoFigure, Outlook, Unit};
use crate::prereg::Stat;
use crate::stats::{Scenario, USUAL_POWER};
use crate::words::{count, percent};

/// Below this power, a rule is more likely to hold a good change than to ship it.
const LITTLE_CHANCE: f64 = 0.5;

/// `analysis.approximate` is mentioned only if it adds this much power.
const WORTH_MENTIONING: f64 = 0.1;

/// A heading and a list for each rule that has a bound.
pub fn outlook(conditions: &[Outlook]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (rule, of_rule) in &conditions.iter().chunk_by(|condition| &condition.rule) {
        let of_rule: Vec<&Outlook> = of_rule.collect();
        let lines: Vec<String> = of_rule.iter().filter_map(|condition| line(condition)).collect();
        if lines.is_empty() {
            continue;
        }
        let mut powers = of_rule.iter().filter_map(|condition| condition.power);
        blocks.push(Block::Text(if powers.any(|power| power < LITTLE_CHANCE) {
            format!("The rule `{rule}` would probably not ship a change like this:")
        } else {
            format!("The chances of the rule `{rule}`:")
        }));
        blocks.push(Block::List(lines));
    }
    blocks
}

/// A chance in whole per cent. It is never rounded to a certainty.
pub fn chance(chance: f64) -> String {
    if chance < 0.005 {
        "under 1%".to_owned()
    } else if chance >= 0.995 {
        "over 99%".to_owned()
    } else {
        format!("{:.0}%", chance * 100.0)
    }
}

fn line(condition: &Outlook) -> Option<String> {
    let words = match &condition.grounds {
        Ok(grounds) => {
            let power = condition.power?;
            let items = count(grounds.items, "item|s");
            let passes = format!("passes {} of the time on {items}", chance(power));
            format!(
                "{passes} {}. {}",
                supposition(grounds),
                help(grounds, power, condition.needed)
            )
        }
        Err(why) => why_no_figure(*why)?,
    };
    Some(format!("`{}` {words}", condition.text))
}

fn supposition(grounds: &Grounds) -> String {
    let Grounds { stat, truth, .. } = *grounds;
    let place = match &grounds.stratum {
        Some(stratum) => format!(" in `{stratum}`"),
        None => String::new(),
    };
    let are_equal = matches!(stat, Stat::Diff(_)) && truth.value == 0.0;
    let they = if are_equal { "they" } else { "the arms" };
    let value = if are_equal {
        format!("if the arms are equally good{place}")
    } else {
        let value = truth.unit.of_stat(stat, truth.value);
        format!("if the true {}{place} is {value}", stat.noun())
    };
    match truth.scenario {
        Scenario::YesNoPair { pair, .. } => {
            format!(
                "{value} and {they} disagree on {:.0}% of items",
                pair.discordance * 100.0
            )
        }
        Scenario::Bounded { spread, .. } | Scenario::Student { spread, .. } if !matches!(stat, Stat::Ratio(_)) => {
            let spread = truth.unit.difference(spread);
            format!(
                "{value}, with a standard deviation of {} across items",
                spread.trim_start_matches('+')
            )
        }
        Scenario::Rate { .. } | Scenario::Bounded { .. } | Scenario::Student { .. } => value,
    }
}

fn help(grounds: &Grounds, power: f64, needed: Option<u64>) -> String {
    let usual = percent(USUAL_POWER);
    if !grounds.truth.scenario.is_true() {
        return "That value does not pass, so more items will not help.".to_owned();
    }
    let mut help = match needed {
        Some(needed) => format!("A chance of {usual} takes {}.", count(needed, "item|s")),
        None => format!("Even 10 million items would not give a chance of {usual}."),
    };
    if power >= USUAL_POWER {
        return help;
    }
    if grounds.is_margin {
        help += " A wider margin would take fewer.";
    }
    if let Some(approximate) = grounds.approximate_power
        && approximate >= power + WORTH_MENTIONING
    {
        help += &format!(
            " `analysis.approximate: true` would give {} on these items, but ships a bad change more often.",
            chance(approximate)
        );
    }
    help
}

/// None for a condition that nobody would expect a chance for.
fn why_no_figure(why: NoFigure) -> Option<String> {
    Some(match why {
        NoFigure::NotAGuard => return None,
        NoFigure::Clusters {
            clusters,
            needed_on_ties: Some(needed),
        } if needed > clusters as u64 => format!(
            "has little chance for an arm that is only as good as the other. Even if the two tie on every item, it \
             takes {}, and there are {clusters}. Add clusters, or widen the margin.",
            count(needed, "cluster|s")
        ),
        NoFigure::Clusters { clusters, .. } => format!(
            "rests on {}, and no formula gives its chance. More clusters help far more than larger ones.",
            count(clusters, "cluster|s")
        ),
        NoFigure::TooManyStrata { most } => {
            format!("must pass in each of over {most} strata, which takes many items in every one.")
        }
        NoFigure::NeedsDevRun => "depends on how much the values vary, which only a dev run can show.".to_owned(),
        NoFigure::NotMeasured => "was not measured in that run. Make a new dev run.".to_owned(),
        NoFigure::OtherRepeats => "was measured with other `repeats` in that run. Make a new dev run.".to_owned(),
        NoFigure::NoFormula => "has no formula for its chance.".to_owned(),
    })
}

/// A share of items as points, without a sign for a gain: `5.0 pp`.
pub fn points(share: f64) -> String {
    Unit::Rate.difference(share).trim_start_matches('+').to_owned()
}
