//! What a plan with a `loss`, an `auroc` or a `risk` must keep to.

use super::{Condition, Stat, Track};
use crate::diagnostic::Diagnostic;
use crate::score::Figure;

/// Checks a metric against the rest of its track.
pub(super) fn check_metric(track: &Track, name: &str) -> Result<(), Diagnostic> {
    let Figure::Confidence { positives, .. } = track.metrics[name].figure(name) else {
        return Ok(());
    };
    if track.repeats > 1 {
        return Err(Diagnostic::new(
            "`auroc` and `risk` need one reply for each item and arm, and this track has `repeats`",
            "remove `repeats`, or move this metric to a track without them",
        ));
    }
    let metrics = track.metrics.iter();
    let usable = metrics.filter(|(_, scorer)| scorer.passes_or_fails_a_reply());
    let usable: Vec<&String> = usable.map(|(name, _)| name).collect();
    if usable.contains(&&positives) {
        return Ok(());
    }
    let fix = if usable.is_empty() {
        "add one beside this metric, such as `correct: {kind: exact}`".to_owned()
    } else {
        Diagnostic::unknown("metric", &positives, usable).fix().to_owned()
    };
    let problem = format!("`{positives}` is not a metric of this track that passes or fails each reply");
    Err(Diagnostic::new(problem, fix).under(["of"]))
}

/// The other designs take a trial's score as its merit, which a loss or a confidence is not.
pub(super) fn refuse_outside_paired_design(track: &Track) -> Result<(), Diagnostic> {
    for (name, scorer) in &track.metrics {
        if !matches!(scorer.figure(name), Figure::Mean) {
            let mistake = Diagnostic::new(
                "`loss`, `auroc` and `risk` are for plans that compare arms, and this one has a `design`",
                "use a scorer that gives a better reply a higher score, such as `choice`",
            );
            return Err(mistake.under(["tracks", &track.name, "suite", "score", name]));
        }
    }
    Ok(())
}

/// Refuses the statistics that such a metric does not have.
pub(super) fn check_condition(track: &Track, condition: &Condition) -> Result<(), Diagnostic> {
    let metric = &condition.metric;
    let Some(scorer) = track.metrics.get(metric) else {
        return Ok(());
    };
    if !scorer.is_reported() {
        let problem = format!("`{metric}` only marks the positive items, and is the same in every arm");
        return Err(Diagnostic::new(
            problem,
            "put the condition on the `auroc` metric itself",
        ));
    }
    if scorer.stores_confidence() && matches!(condition.stat, Stat::Wins | Stat::Losses | Stat::Ratio(_)) {
        return Err(Diagnostic::new(
            format!("`{metric}` is one figure for a whole arm, so a rule cannot read its wins, losses or ratio"),
            "use `diff` or `mean`, or one of their bounds, such as `diff_lower`",
        ));
    }
    Ok(())
}
