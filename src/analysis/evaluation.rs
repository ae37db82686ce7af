//! Everything that follows from a complete run's scores: each track's numbers, each rule's decision, and the caveats.

use indexmap::IndexMap;

use super::Unit;
use super::at_look::AtLook;
use super::column::Measurements;
use super::rules::{RuleSummary, Silence};
use super::sheet::Sheet;
use super::track::{Metric, TrackSummary};
use crate::looks::Looks;
use crate::notice::AnalysisNotice;
use crate::prereg::{Bound, Plan, Rule, Track};
use crate::score::Scorer;
use crate::stats::{Level, Look};

/// A `t` interval is at its weakest on fewer clusters than this.
const ENOUGH_CLUSTERS: usize = 40;

pub struct Evaluation {
    /// The level of the tracks' intervals: the plan's, or that of the last look that was taken.
    pub level: Level,
    /// Only what the scores say is filled in.
    pub tracks: IndexMap<String, TrackSummary>,
    pub rules: IndexMap<String, RuleSummary>,
    pub notices: Vec<AnalysisNotice>,
}

impl Evaluation {
    pub fn of(plan: &Plan, all: &impl Measurements) -> Self {
        let look = all.looks().map_or(Look::ONLY, Looks::current);
        let level = look.level(plan.analysis.level);
        let measurements = AtLook { all, look };
        let decided_early = |rule: usize| all.looks()?.decided(rule);

        let mut tracks = IndexMap::new();
        let mut notices = Vec::new();
        if plan.analysis.approximate {
            notices.push(AnalysisNotice::ApproximateIntervals);
        }
        for (index, track) in plan.tracks.iter().enumerate() {
            let sheet = measurements.sheet(index);
            tracks.insert(track.name.clone(), measure(plan, index, &sheet, &measurements, level));
            notices.extend(silence_notices(track, Silence::of(&measurements, index)));
            for (index, rule) in plan.rules.iter().enumerate() {
                // An early look ships nothing on few clusters.
                if decided_early(index).is_none() {
                    notices.extend(few_clusters(rule, track, &sheet));
                }
            }
        }

        let mut rules = IndexMap::new();
        for (index, rule) in plan.rules.iter().enumerate() {
            let summary = match decided_early(index) {
                Some(decided) => {
                    let look = decided.look;
                    RuleSummary::as_decided(plan, rule, &AtLook { all, look }, decided)
                }
                None => RuleSummary::at_look(plan, rule, &measurements, look),
            };
            rules.insert(rule.name.clone(), summary);
        }
        Self {
            level,
            tracks,
            rules,
            notices,
        }
    }
}

fn measure(plan: &Plan, index: usize, sheet: &Sheet, measurements: &impl Measurements, level: Level) -> TrackSummary {
    let track = &plan.tracks[index];
    let pairs = plan.pairs(track);
    let mut summary = TrackSummary {
        n: sheet.whole().items.len(),
        planned: measurements.looks().is_some().then_some(sheet.whole().planned),
        ..TrackSummary::default()
    };
    for (name, measure) in track.measures() {
        let scorer = track.metrics.get(name);
        if !scorer.is_none_or(Scorer::is_reported) {
            continue;
        }
        let column = measurements.column(index, measure);
        let about = Metric {
            unit: Unit::of(name, column.scale()),
            is_score: scorer.is_some(),
            lower_is_better: scorer.is_none_or(Scorer::counts_faults),
        };
        summary.add(sheet, name, about, &column, &pairs, level);
    }
    summary
}

fn silence_notices(track: &Track, silence: Silence) -> Vec<AnalysisNotice> {
    let track = || track.name.clone();
    match silence {
        Silence::Outage => vec![AnalysisNotice::Outage { track: track() }],
        Silence::Arms(arms) => arms
            .into_iter()
            .map(|arm| AnalysisNotice::MostlyNoAnswer { track: track(), arm })
            .collect(),
    }
}

/// A warning if the rule has a bound on few of this track's clusters.
pub fn few_clusters(rule: &Rule, track: &Track, sheet: &Sheet) -> Option<AnalysisNotice> {
    let on_track = rule.when.iter().filter(|condition| condition.track == track.name);
    let bounds = on_track.filter(|condition| condition.stat.bound() != Bound::Estimate);
    let groups = bounds.flat_map(|condition| sheet.groups().filter(|group| group.is_under(&condition.stratum)));
    let clusters = groups.filter_map(|group| group.clusters()).min()?;
    (clusters < ENOUGH_CLUSTERS).then(|| AnalysisNotice::FewClusters {
        rule: rule.name.clone(),
        track: track.name.clone(),
        clusters,
    })
}
