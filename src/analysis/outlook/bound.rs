//! A bound in a rule, as the plan fixes it before any score is known.

use crate::analysis::Unit;
use crate::analysis::cells::values_on;
use crate::analysis::rules::locate;
use crate::analysis::sheet::{Group, Sheet};
use crate::prereg::{Bound, Condition, Measure, Plan, Rule, Stat, Track};
use crate::score::{Figure, Scale};
use crate::stats::judging::{AuditRate, GOOD_JUDGE, Target};
use crate::stats::{Estimator, Level, Limits, Method, Methods, Scenario, YesNoPair, units_to_pass_on_ties};

#[derive(Clone, Copy)]
pub(super) struct PlannedBound<'a> {
    pub rule: &'a Rule,
    pub condition: &'a Condition,
    pub track: &'a Track,
    pub sheet: &'a Sheet,
    pub scale: Scale,
    /// The most by which two arms can differ on one item. None without limits.
    pub widest_gap: Option<f64>,
    pub methods: Methods,
    /// Given if the metric is audited.
    pub audit: Option<AuditRate>,
    /// The rule's level at the last look.
    pub level: Level,
}

/// What is supposed to be true of a condition's statistic.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    pub value: f64,
    pub unit: Unit,
    pub scenario: Scenario,
}

/// Why a condition's chance is not given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoFigure {
    /// It is a count or a plain estimate, or a bound that a wide interval helps.
    NotAGuard,
    Clusters {
        clusters: usize,
        /// For a margin, the fewest clusters on which arms that tie on every item pass.
        needed_on_ties: Option<u64>,
    },
    TooManyStrata {
        most: usize,
    },
    /// Nothing about the values can be guessed, as with cost and time.
    NeedsDevRun,
    /// The earlier run lacks the track, an arm, the metric or the stratum, or has under two items of it.
    NotMeasured,
    OtherRepeats,
    NoFormula,
}

impl<'a> PlannedBound<'a> {
    pub fn new(
        plan: &'a Plan,
        rule: &'a Rule,
        condition: &'a Condition,
        sheets: &'a [Sheet],
    ) -> Result<Self, NoFigure> {
        if !condition.guards_against_luck() {
            return Err(NoFigure::NotAGuard);
        }
        let (index, measure) = locate(plan, condition).ok_or(NoFigure::NoFormula)?;
        let track = &plan.tracks[index];
        let scale = track.scale(measure);
        let scorer = track.metrics.get(&condition.metric);
        let widest_gap = match scorer.map(|scorer| scorer.figure(&condition.metric)) {
            None | Some(Figure::Mean) => scale.limits().map(|(low, high)| high - low),
            Some(Figure::MeanLoss { widest_gap }) => Some(widest_gap),
            Some(Figure::Confidence { .. }) => return Err(NoFigure::NoFormula),
        };
        let audit = plan
            .audit
            .filter(|audit| (audit.track, Measure::Score(audit.metric)) == (index, measure));
        let bound = Self {
            rule,
            condition,
            track,
            sheet: &sheets[index],
            scale,
            widest_gap,
            methods: sheets[index].methods,
            audit: audit.map(|audit| audit.rate),
            level: plan.last_look().level(plan.rule_level()),
        };
        match bound.groups().filter_map(Group::clusters).min() {
            Some(clusters) => Err(NoFigure::Clusters {
                clusters,
                needed_on_ties: bound.units_needed_on_ties(),
            }),
            None => Ok(bound),
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = Group<'a>> + use<'a> {
        let condition = self.condition;
        self.sheet.groups().filter(|group| group.is_under(&condition.stratum))
    }

    pub fn method(&self) -> Method {
        let estimator = Estimator {
            values: values_on(self.scale, self.track.repeats > 1),
            clusters: None,
            methods: self.methods,
            level: self.level,
        };
        estimator.method()
    }

    /// 1 for a lower bound and -1 for an upper one. Values are multiplied by it, so that higher always passes.
    pub fn sign(&self) -> f64 {
        if self.condition.stat.bound() == Bound::Upper {
            -1.0
        } else {
            1.0
        }
    }

    /// How much worse than the other arm the condition allows this one to be, if it allows any.
    pub fn margin(&self) -> Option<f64> {
        let margin = self.condition.margin(0.0);
        (matches!(self.condition.stat, Stat::Diff(_)) && margin > 0.0).then_some(margin)
    }

    /// How far one item's values are on the passing side of the threshold.
    pub fn lead(&self, arm: f64, control: f64) -> f64 {
        let threshold = self.condition.threshold;
        let lead = match self.condition.stat {
            Stat::Ratio(_) => arm - threshold * control,
            Stat::Mean(_) => arm - threshold,
            Stat::Diff(_) | Stat::Wins | Stat::Losses => arm - control - threshold,
        };
        self.sign() * lead
    }

    /// The truth of an `exact` difference.
    pub fn yes_no_pair(&self, diff: f64, discordance: f64) -> Truth {
        if let Some(audit) = self.audit {
            let spread = audit.spread_of_difference(diff, discordance, GOOD_JUDGE);
            return self.audited(diff, spread, audit.limits(Target::Difference));
        }
        let pair = YesNoPair {
            discordance,
            threshold: self.sign() * self.condition.threshold,
        };
        let effect = self.sign() * diff;
        self.truth(diff, Scenario::YesNoPair { pair, effect })
    }

    /// The truth of an `exact` rate. An upper bound on it is a lower bound on the rate of the opposite outcome.
    pub fn rate(&self, rate: f64) -> Truth {
        if let Some(audit) = self.audit {
            return self.audited(rate, audit.spread_of_rate(rate, GOOD_JUDGE), audit.limits(Target::Arm));
        }
        let facing_up = |share: f64| if self.sign() > 0.0 { share } else { 1.0 - share };
        let scenario = Scenario::Rate {
            rate: facing_up(rate),
            threshold: facing_up(self.condition.threshold),
        };
        self.truth(rate, scenario)
    }

    /// The truth of any other statistic. The items' leads have the mean `gap` and the standard deviation `spread`,
    /// and `larger_mean` is the larger of the arms' means in size.
    pub fn averaged(&self, value: f64, gap: f64, spread: f64, larger_mean: f64) -> Truth {
        let student = |size| Scenario::Student { gap, spread, size };
        let scenario = match (self.methods, self.room()) {
            (Methods::Current, Some(room)) => Scenario::Bounded { gap, spread, room },
            (Methods::Current, None) => student(larger_mean),
            // Of the plain t intervals, only a yes/no metric's allows for unseen items.
            (Methods::Released, Some(room)) if self.scale == Scale::YesNo => student(room + gap),
            (Methods::Released, _) => student(0.0),
        };
        self.truth(value, scenario)
    }

    /// `spread` and `limits` are those of what one item adds to the corrected value.
    fn audited(&self, value: f64, spread: f64, limits: Limits) -> Truth {
        let gap = self.lead(value, 0.0);
        let room = -self.lead(limits.low, 0.0).min(self.lead(limits.high, 0.0));
        self.truth(value, Scenario::Bounded { gap, spread, room })
    }

    fn truth(&self, value: f64, scenario: Scenario) -> Truth {
        Truth {
            value,
            unit: Unit::of(&self.condition.metric, self.scale),
            scenario,
        }
    }

    /// How far the worst possible item is on the failing side. None without limits.
    fn room(&self) -> Option<f64> {
        let (low, high) = self.scale.limits()?;
        let gap = self.widest_gap?;
        let extremes = match self.condition.stat {
            Stat::Diff(_) => [(0.0, gap), (gap, 0.0)],
            Stat::Ratio(_) | Stat::Mean(_) | Stat::Wins | Stat::Losses => [(low, high), (high, low)],
        };
        let [one, other] = extremes.map(|(arm, control)| -self.lead(arm, control));
        Some(one.max(other).max(0.0))
    }

    fn units_needed_on_ties(&self) -> Option<u64> {
        units_to_pass_on_ties(self.margin()? / self.widest_gap?, self.level)
    }
}
