//! The columns of a run's `pairwise` and audited metrics.

use super::audited::Labelled;
use super::comparisons::Comparisons;
use crate::journal::{AuditDraw, Comparison, Run};
use crate::prereg::{Audit, Measure};
use crate::score::LabelKind;
use crate::stats::judging::{Compared, Evidence, Scores, Winner};
use crate::trial::Round;

pub(super) fn comparisons(run: &Run, track: usize, metric: usize) -> Comparisons {
    let plan = &run.plan.tracks[track];
    let mut comparisons = Comparisons::default();
    for arms in run.plan.compared_arms(plan) {
        let compared = rounds(run, track).map(|round| compared(run, round, arms, metric));
        comparisons.add(arms, plan.repeats, compared.collect());
    }
    comparisons
}

/// Each item's scores before any label. `None` for an item with a void.
pub fn judged_scores(run: &Run, audit: Audit) -> Vec<Option<Scores>> {
    let state = &run.state.tracks[audit.track];
    let scores = |round: Round| match audit.kind {
        LabelKind::YesNo => Some(Scores {
            arm: state.value(round.trial(1), Measure::Score(audit.metric))?,
            control: state.value(round.trial(0), Measure::Score(audit.metric))?,
        }),
        LabelKind::Preference => compared(run, round, [1, 0], audit.metric).scores(),
    };
    rounds(run, audit.track).map(scores).collect()
}

pub(super) fn labelled(run: &Run, audit: Audit, draw: &AuditDraw) -> Labelled {
    let unchecked = |judge: Option<Scores>| judge.map_or(Evidence::Void, |judge| Evidence::NotDrawn { judge });
    let mut by_item: Vec<Evidence> = judged_scores(run, audit).into_iter().map(unchecked).collect();
    for &item in &draw.voids {
        by_item[item] = Evidence::Void;
    }
    // What needed no label, such as no answer, keeps the score that it has.
    for &item in &draw.items {
        if let Evidence::NotDrawn { judge } = by_item[item] {
            by_item[item] = Evidence::Labelled { judge, people: judge };
        }
    }
    let track = &run.plan.tracks[audit.track];
    for (key, task) in &draw.tasks {
        let Evidence::Labelled { judge, people } = by_item[task.item] else {
            continue;
        };
        let arms: Vec<usize> = task.arms.iter().filter_map(|name| track.arm(name)).collect();
        by_item[task.item] = match run.state.audit.labels.get(key) {
            Some(&label) => Evidence::Labelled {
                judge,
                people: with_label(people, audit.kind, &arms, label),
            },
            None => Evidence::Unlabelled {
                judge,
                is_identical: audit.kind == LabelKind::YesNo && arms.len() == 2,
            },
        };
    }
    Labelled {
        rate: audit.rate,
        by_item,
    }
}

/// `arms` are those of the task that was given `label`.
fn with_label(scores: Scores, kind: LabelKind, arms: &[usize], label: f64) -> Scores {
    match kind {
        LabelKind::YesNo => Scores {
            arm: if arms.contains(&1) { label } else { scores.arm },
            control: if arms.contains(&0) { label } else { scores.control },
        },
        LabelKind::Preference if arms == [1, 0] => Scores::of_winner(Winner::of_score(label)),
        LabelKind::Preference => Scores::of_winner(Winner::of_score(label).swapped()),
    }
}

/// By item and then by repeat.
fn rounds(run: &Run, track: usize) -> impl Iterator<Item = Round> {
    let items = 0..run.state.tracks[track].items().len();
    let rounds = itertools::iproduct!(items, 0..run.plan.tracks[track].repeats);
    rounds.map(move |(item, repeat)| Round { track, item, repeat })
}

fn compared(run: &Run, round: Round, [first, second]: [usize; 2], metric: usize) -> Compared {
    let first = round.trial(first);
    run.state.tracks[round.track].compared(Comparison { first, second, metric })
}
