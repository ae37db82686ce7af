//! Everything that follows from a complete run's scores: each track's numbers, each rule's decision, and the caveats.

use indexmap::{IndexMap, IndexSet};

use super::Unit;
use super::column::Measurements;
use super::rules::{RuleSummary, Silence};
use super::sheet::Sheet;
use super::track::{Metric, TrackSummary};
use crate::notice::AnalysisNotice;
use crate::prereg::{Bound, Plan, Track};
use crate::score::Scorer;
use crate::stats::{Level, Look};

/// A `t` interval is at its weakest on fewer clusters than this.
const ENOUGH_CLUSTERS: usize = 40;

pub struct Evaluation {
    /// Only what the scores say is filled in.
    pub tracks: IndexMap<String, TrackSummary>,
    pub rules: IndexMap<String, RuleSummary>,
    pub notices: Vec<AnalysisNotice>,
}

impl Evaluation {
    pub fn of(plan: &Plan, measurements: &impl Measurements) -> Self {
        let mut tracks = IndexMap::new();
        let mut notices = Vec::new();
        if plan.analysis.approximate {
            notices.push(AnalysisNotice::ApproximateIntervals);
        }
        for (index, track) in plan.tracks.iter().enumerate() {
            let sheet = measurements.sheet(index);
            let numbers = measure(plan, index, &sheet, measurements, plan.analysis.level);
            tracks.insert(track.name.clone(), numbers);
            notices.extend(silence_notices(track, Silence::of(measurements, index)));
            notices.extend(few_clusters(plan, track, &sheet));
        }
        let rules = plan.rules.iter().map(|rule| {
            let summary = RuleSummary::at_look(plan, rule, measurements, Look::ONLY);
            (rule.name.clone(), summary)
        });
        Self {
            tracks,
            rules: rules.collect(),
            notices,
        }
    }
}

fn measure(plan: &Plan, index: usize, sheet: &Sheet, measurements: &impl Measurements, level: Level) -> TrackSummary {
    let track = &plan.tracks[index];
    let pairs = pairs(plan, track);
    let mut summary = TrackSummary {
        n: sheet.whole().items.len(),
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

/// Every arm is compared with the first, and a rule may add its own pair.
fn pairs(plan: &Plan, track: &Track) -> Vec<(usize, usize)> {
    // The other designs compare their arms themselves.
    if !plan.design.is_paired() {
        return Vec::new();
    }
    let with_first = (1..track.arms.len()).map(|arm| (arm, 0));
    let of_rules = plan.rules.iter().filter_map(|rule| {
        let against = rule.against.as_ref()?;
        track.arm(&rule.arm).zip(track.arm(against))
    });
    let pairs: IndexSet<_> = with_first.chain(of_rules).collect();
    pairs.into_iter().collect()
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

/// A warning for each rule that has a bound on few of this track's clusters.
pub fn few_clusters(plan: &Plan, track: &Track, sheet: &Sheet) -> Vec<AnalysisNotice> {
    let mut notices = Vec::new();
    for rule in &plan.rules {
        let on_track = rule.when.iter().filter(|condition| condition.track == track.name);
        let bounds = on_track.filter(|condition| condition.stat.bound() != Bound::Estimate);
        let groups =
            bounds.flat_map(|condition| sheet.groups().filter(|group| condition.stratum.covers(group.stratum)));
        let fewest = groups.filter_map(|group| group.clusters()).min();
        if let Some(clusters) = fewest.filter(|&clusters| clusters < ENOUGH_CLUSTERS) {
            notices.push(AnalysisNotice::FewClusters {
                rule: rule.name.clone(),
                track: track.name.clone(),
                clusters,
            });
        }
    }
    notices
}
