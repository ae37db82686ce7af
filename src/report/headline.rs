//! The sentence that leads a report: what was compared, both figures, the difference with its interval, and on how
//! many items.

use crate::analysis::{ArmMean, Metric, Numbers, Pair, RuleSummary, Unit};
use crate::prereg::{Condition, Rule, Stat, Stratum};
use crate::stats::Level;
use crate::summary::Summary;
use crate::words::{count, percent};

/// One metric on the items of a track, or of one of its strata.
pub struct Scope<'a> {
    summary: &'a Summary,
    track: &'a str,
    stratum: Option<&'a str>,
    metric: &'a str,
    about: &'a Metric,
    numbers: &'a Numbers,
}

/// The sentence for a rule. It is about the rule's first condition on a score, or else its first condition.
pub fn of_rule(summary: &Summary, rule: &Rule) -> String {
    let decided = &summary.rules[&rule.name];
    let mut conditions: Vec<usize> = (0..rule.when.len()).collect();
    conditions.sort_by_key(|&index| {
        let is_on_score = Scope::of_condition(summary, &rule.when[index]).is_some_and(|scope| scope.about.is_score);
        !is_on_score
    });
    let described = conditions
        .into_iter()
        .find_map(|index| of_condition(summary, decided, index, &rule.when[index]));
    described.unwrap_or_else(|| super::page::sentence(&decided.reason))
}

fn of_condition(summary: &Summary, rule: &RuleSummary, index: usize, condition: &Condition) -> Option<String> {
    let scope = Scope::of_condition(summary, condition)?;
    let against = rule.against.as_deref();
    let Some(pair) = against.and_then(|against| scope.numbers.pair(&rule.arm, against, scope.metric)) else {
        return scope.describe_arm(&rule.arm);
    };
    // Several rules share the error rate, so a rule's interval may be wider than the table's. Its own is the one that
    // explains its decision, unless it was decided at an earlier look, on other items.
    let mut estimates = rule.conditions[index].estimates.iter();
    let own = estimates.find(|(stratum, _)| stratum.as_deref() == scope.stratum);
    if let (Stat::Diff(_), Some((_, own))) = (condition.stat, own)
        && own.value == Some(pair.diff)
    {
        return Some(scope.compare(pair, own.lower.zip(own.upper), rule.level));
    }
    Some(scope.describe_pair(pair))
}

impl<'a> Scope<'a> {
    /// None if the track has no numbers for this metric or stratum.
    pub fn new(summary: &'a Summary, track: &'a str, stratum: Option<&'a str>, metric: &'a str) -> Option<Self> {
        let measured = summary.tracks.get(track)?;
        let numbers = match stratum {
            Some(name) => &measured.strata.get(name)?.numbers,
            None => measured.numbers.as_ref()?,
        };
        Some(Self {
            summary,
            track,
            stratum,
            metric,
            about: measured.metrics.get(metric)?,
            numbers,
        })
    }

    fn of_condition(summary: &'a Summary, condition: &'a Condition) -> Option<Self> {
        let stratum = match &condition.stratum {
            Stratum::Named(_) => {
                let mut strata = summary.tracks.get(&condition.track)?.strata.keys();
                Some(strata.find(|name| condition.stratum.covers(Some(name)))?.as_str())
            }
            Stratum::WholeTrack | Stratum::Every => None,
        };
        Self::new(summary, &condition.track, stratum, &condition.metric)
    }

    pub fn describe_pair(&self, pair: &Pair) -> String {
        self.compare(pair, pair.lower.zip(pair.upper), self.summary.level)
    }

    /// One arm's figure, where there is no other arm to compare it with.
    pub fn describe_arm(&self, arm: &str) -> Option<String> {
        let mean = self.mean(arm)?;
        let unit = self.about.unit;
        let interval = mean
            .lower
            .zip(mean.upper)
            .map(|(lower, upper)| format!("{} to {}", unit.value(lower), unit.value(upper)));
        Some(format!(
            "`{arm}` {} ({}) on {}.",
            self.achievement(mean.mean),
            with_level(interval, self.summary.level),
            self.items(mean.n)
        ))
    }

    fn compare(&self, pair: &Pair, interval: Option<(f64, f64)>, level: Level) -> String {
        let arm = self.name(&pair.arm, &pair.against);
        let against = self.name(&pair.against, &pair.arm);
        let figures = match (self.mean(&pair.arm), self.mean(&pair.against)) {
            (Some(ours), Some(theirs)) => format!(
                "{arm} {}, against {} for {against}",
                self.achievement(ours.mean),
                self.about.unit.value(theirs.mean)
            ),
            _ if pair.audit.is_some() => format!("{arm} against {against} on `{}`", self.metric),
            // A judge that compares two replies gives neither arm a figure of its own.
            _ => format!(
                "{arm} was preferred on `{}` {}, against {} for {against}",
                self.metric,
                count(pair.wins, "time|s"),
                count(pair.losses, "")
            ),
        };
        let interval = interval.map(|interval| interval_in_words(self.about, interval));
        let sentence = format!(
            "{figures}: {} ({}) on {}.",
            difference_in_words(self.about, pair.diff),
            with_level(interval, level),
            self.items(pair.n)
        );
        match super::judged::correction(pair) {
            Some(correction) => format!("{sentence} {correction}"),
            None => sentence,
        }
    }

    fn mean(&self, arm: &str) -> Option<&ArmMean> {
        self.numbers.arms.get(arm)?.get(self.metric)
    }

    /// The arm's name, with its model if that is what sets it apart from `other`.
    fn name(&self, arm: &str, other: &str) -> String {
        const LONGEST_MODEL_NAME: usize = 40;
        let asks = |arm: &str| self.summary.arms.get(arm).map(|arm| arm.asks.as_slice());
        match asks(arm) {
            Some([model]) if asks(arm) != asks(other) && model.len() <= LONGEST_MODEL_NAME => {
                format!("`{arm}` ({model})")
            }
            _ => format!("`{arm}`"),
        }
    }

    fn achievement(&self, mean: f64) -> String {
        let figure = self.about.unit.value(mean);
        match (self.metric, self.about.unit) {
            ("correct", Unit::Rate) => format!("got {figure} right"),
            (metric, _) if self.about.is_score => format!("scored {figure} on `{metric}`"),
            (metric, _) => format!("averaged {figure} on `{metric}`"),
        }
    }

    fn items(&self, n: usize) -> String {
        let mut items = count(n, "item|s");
        if self.summary.tracks.len() > 1 {
            items += &format!(" of `{}`", self.track);
        }
        if let Some(stratum) = self.stratum {
            items += &format!(" in `{stratum}`");
        }
        items
    }
}

fn with_level(interval: Option<String>, level: Level) -> String {
    match interval {
        Some(interval) => format!("{} interval {interval}", percent(level.get())),
        None => "the data give no interval".to_owned(),
    }
}

/// `17.2 points better`, or `$0.02 lower`.
fn difference_in_words(about: &Metric, difference: f64) -> String {
    if difference == 0.0 {
        return "no difference".to_owned();
    }
    let points = if about.unit == Unit::Rate { " points" } else { "" };
    format!("{}{points} {}", size(about, difference), direction(about, difference))
}

/// `14.3 to 20.0` if the interval is on one side of zero, and otherwise `21.4 worse to 16.5 better`.
fn interval_in_words(about: &Metric, (lower, upper): (f64, f64)) -> String {
    let low = size(about, lower);
    let high = size(about, upper);
    if lower >= 0.0 {
        format!("{low} to {high}")
    } else if upper <= 0.0 {
        format!("{high} to {low}")
    } else {
        format!(
            "{low} {} to {high} {}",
            direction(about, lower),
            direction(about, upper)
        )
    }
}

fn size(about: &Metric, difference: f64) -> String {
    about.unit.value(difference.abs()).trim_end_matches('%').to_owned()
}

fn direction(about: &Metric, difference: f64) -> &'static str {
    let is_higher = difference > 0.0;
    match (about.is_merit(), is_higher) {
        (true, true) => "better",
        (true, false) => "worse",
        (false, true) => "higher",
        (false, false) => "lower",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACCURACY: Metric = Metric {
        unit: Unit::Rate,
        is_score: true,
        lower_is_better: false,
    };
    const COST: Metric = Metric {
        unit: Unit::Usd,
        is_score: false,
        lower_is_better: true,
    };

    #[test]
    fn a_difference_says_which_way_it_goes() {
        assert_eq!(difference_in_words(&ACCURACY, 0.172), "17.2 points better");
        assert_eq!(difference_in_words(&ACCURACY, -0.025), "2.5 points worse");
        assert_eq!(difference_in_words(&ACCURACY, 0.0), "no difference");
        assert_eq!(difference_in_words(&COST, -0.25), "$0.250 lower");
    }

    #[test]
    fn an_interval_that_spans_zero_names_both_directions() {
        assert_eq!(interval_in_words(&ACCURACY, (0.143, 0.2)), "14.3 to 20.0");
        assert_eq!(interval_in_words(&ACCURACY, (-0.15, -0.05)), "5.0 to 15.0");
        assert_eq!(
            interval_in_words(&ACCURACY, (-0.214, 0.165)),
            "21.4 worse to 16.5 better"
        );
        assert_eq!(interval_in_words(&COST, (-0.5, 0.25)), "$0.500 lower to $0.250 higher");
    }
}
