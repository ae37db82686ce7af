//! Tries a plan on its drawn items, so that nothing which can be found beforehand fails once money is being spent.

use indexmap::IndexSet;

use crate::diagnostic::Diagnostic;
use crate::prereg::{Plan, Root, Stratum, Track, TrackArm};
use crate::score::ScoringContext;
use crate::trial::{Item, Reply, stratum_key};

/// Renders every template that a run would render for this item.
pub(super) fn check_item(plan: &Plan, track: &Track, item: &Item) -> Result<(), Diagnostic> {
    item.check_depth()
        .map_err(|problem| Diagnostic::new(format!("item `{}` {problem}", item.id()), "flatten it"))?;
    if let Some(audit) = plan.audit
        && plan.tracks[audit.track].name == track.name
        && item.cluster().is_some()
    {
        let problem = "an audit needs independent items, and these are in clusters";
        let mistake = Diagnostic::new(problem, "keep one item of each cluster, or remove `audit`").under(["audit"]);
        return Err(mistake.under(track.keys_of_metric(&track.metrics.keys()[audit.metric])));
    }
    for arm in &track.arms {
        check_arm(plan, arm, item)?;
    }
    for (name, scorer) in &track.metrics {
        scorer.rehearse(item).map_err(|e| e.under(track.keys_of_metric(name)))?;
    }
    Ok(())
}

fn check_arm(plan: &Plan, asked: &TrackArm, item: &Item) -> Result<(), Diagnostic> {
    let arm = &plan.arms[&asked.name];
    let in_arm = |mistake: Diagnostic| mistake.under(plan.keys_of_arm(&asked.name));
    // The request of a conversation's last turn holds the prompts of all its turns.
    let earlier = vec![Reply::from_text("1"); item.turns().len().saturating_sub(1)];
    let request = plan.request(asked, item, &earlier, 0)?;
    let is_in_single_braces = |column: &&String| request.prompt.contains(&format!("{{{column}}}"));
    if arm.ignores_items()
        && let Some(column) = item.columns.keys().find(is_in_single_braces)
    {
        let problem = format!("`{{{column}}}` would be sent as it is, for every item");
        let fix = format!("write `{{{{ {column} }}}}`");
        return Err(in_arm(Diagnostic::new(problem, fix).under(["prompt"])));
    }
    plan.endpoints[&asked.endpoint]
        .check_request(&request)
        .map_err(|e| e.under(["endpoints", &asked.endpoint]))
}

/// Renders each judge's canaries, which a run makes from the track's first item.
pub(super) fn check_canaries(track: &Track, first: &Item) -> Result<(), Diagnostic> {
    for (name, scorer) in &track.metrics {
        let Some(judge) = scorer.judge() else { continue };
        judge
            .canaries(first, &ScoringContext::default())
            .map_err(|e| e.under(track.keys_of_metric(name)))?;
    }
    Ok(())
}

/// Reads the labels of each of the track's judges, and renders its prompt for every row.
pub(super) fn check_labels(root: &Root, plan: &Plan, track: &Track) -> Result<(), Diagnostic> {
    for calibration in &plan.calibrations {
        if plan.tracks[calibration.track].name == track.name {
            calibration.rows(root.path(), track)?;
        }
    }
    Ok(())
}

/// Refuses a condition on a stratum that none of the drawn items is in.
pub(super) fn check_strata(plan: &Plan, track: &Track, strata: &IndexSet<String>) -> Result<(), Diagnostic> {
    for rule in &plan.rules {
        for (index, condition) in rule.when.iter().enumerate() {
            if condition.track != track.name {
                continue;
            }
            let mistake = match &condition.stratum {
                Stratum::WholeTrack => continue,
                _ if strata.is_empty() => Diagnostic::new(
                    format!("the items of `{}` have no strata", track.name),
                    "give them a `stratum` column",
                ),
                Stratum::Named(name) if !strata.iter().any(|known| stratum_key(known) == stratum_key(name)) => {
                    Diagnostic::unknown("stratum of the drawn items", name, strata)
                }
                Stratum::Named(_) | Stratum::Every => continue,
            };
            return Err(mistake.under([index]).under(["ship", &rule.name, "when"]));
        }
    }
    Ok(())
}
