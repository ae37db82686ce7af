//! How each item came out, for the page's filters. Wins, losses and ties are those that `analysis` counted.

use serde::Serialize;

use crate::analysis::{Measurements, Metric, Sheet, TrackSummary};
use crate::journal::Run;
use crate::prereg::{Measure, Track};
use crate::report::numbers::counted_metrics;
use crate::report::tally::{Choice, Outcome};
use crate::report::tone::Tone;
use crate::stats::ItemResult;

/// Two arms on one metric, or the only arm of a track.
#[derive(Serialize)]
pub struct Comparison {
    metric: String,
    arm: String,
    against: Option<String>,
    /// By item.
    #[serde(serialize_with = "Outcome::as_letters")]
    pub outcomes: Vec<Outcome>,
    choices: Vec<Choice>,
}

/// One metric of one track.
struct Scores<'a> {
    run: &'a Run,
    track: usize,
    name: &'a str,
    measure: Measure,
}

/// A track's comparisons, with the one that a rule reads first. An unfinished run has none.
pub fn of_track(run: &Run, track: usize, sheet: &Sheet, measured: &TrackSummary) -> Vec<Comparison> {
    let plan = &run.plan.tracks[track];
    let mut comparisons = Vec::new();
    for (name, about) in counted_metrics(measured) {
        let Some(measure) = plan.measure(name) else { continue };
        let scores = Scores {
            run,
            track,
            name,
            measure,
        };
        if plan.arms.len() == 1 {
            comparisons.extend(scores.of_only_arm());
        } else if run.plan.design.is_paired() {
            comparisons.extend(scores.of_pairs(sheet, about, measured));
        }
    }
    comparisons.sort_by_key(|comparison| comparison.place_in_rules(run, plan).unwrap_or(usize::MAX));
    comparisons
}

impl Comparison {
    /// Whether the arms differ on this item, or the only arm got it wrong.
    pub fn stands_out(&self, item: usize) -> bool {
        let is_marked = |choice: &Choice| choice.tone != Tone::Plain && choice.covers(self.outcomes[item]);
        self.choices.iter().any(is_marked)
    }

    fn place_in_rules(&self, run: &Run, track: &Track) -> Option<usize> {
        run.plan.rules.iter().position(|rule| {
            let mut conditions = rule.when.iter();
            let reads_metric = conditions.any(|read| read.track == track.name && read.metric == self.metric);
            reads_metric && rule.arm == self.arm && rule.against == self.against
        })
    }
}

impl Scores<'_> {
    fn of_pairs(&self, sheet: &Sheet, about: &Metric, measured: &TrackSummary) -> Vec<Comparison> {
        let column = self.run.column(self.track, self.measure);
        let pairs = measured.numbers.iter().flat_map(|numbers| &numbers.pairs);
        let mut comparisons = Vec::new();
        for pair in pairs.filter(|pair| pair.metric == self.name) {
            let Some((arm, against)) = sheet.arm(&pair.arm).zip(sheet.arm(&pair.against)) else {
                continue;
            };
            let mut outcomes = vec![Outcome::Unmeasured; self.items()];
            for (item, result) in column.item_results(sheet.whole(), arm, against) {
                outcomes[item] = match result {
                    ItemResult::Win => Outcome::Higher,
                    ItemResult::Loss => Outcome::Lower,
                    ItemResult::Tie => self.rightness(item, arm),
                };
            }
            let mut choices = Choice::of_pair(about).to_vec();
            if self.is_right_or_wrong() {
                choices.extend(Choice::KINDS_OF_TIE);
            }
            comparisons.push(Comparison {
                metric: self.name.to_owned(),
                arm: pair.arm.clone(),
                against: Some(pair.against.clone()),
                outcomes,
                choices,
            });
        }
        comparisons
    }

    fn of_only_arm(&self) -> Option<Comparison> {
        let track = &self.run.plan.tracks[self.track];
        self.is_right_or_wrong().then(|| Comparison {
            metric: self.name.to_owned(),
            arm: track.arms[0].name.clone(),
            against: None,
            outcomes: (0..self.items()).map(|item| self.rightness(item, 0)).collect(),
            choices: Choice::of_one_arm(track.repeats),
        })
    }

    fn items(&self) -> usize {
        self.run.state.tracks[self.track].items().len()
    }

    fn is_right_or_wrong(&self) -> bool {
        let Measure::Score(metric) = self.measure else {
            return false;
        };
        self.run.plan.tracks[self.track].metrics[metric].passes_or_fails_a_reply()
    }

    /// Whether the arm got the item right in every repeat that was measured, or in none.
    fn rightness(&self, item: usize, arm: usize) -> Outcome {
        if !self.is_right_or_wrong() {
            return Outcome::Between;
        }
        let state = &self.run.state.tracks[self.track];
        let trials = state.trials_of(self.track, item).filter(|trial| trial.arm == arm);
        let scores: Vec<f64> = trials.filter_map(|trial| state.value(trial, self.measure)).collect();
        match (scores.contains(&1.0), scores.contains(&0.0)) {
            (true, false) => Outcome::Right,
            (false, true) => Outcome::Wrong,
            (true, true) => Outcome::Between,
            (false, false) => Outcome::Unmeasured,
        }
    }
}
