//! `items_from`: a track that takes its items from the track of the same name in another prereg.

use itertools::Itertools;

use super::plan::Plan;
use crate::diagnostic::Diagnostic;
use crate::yaml::Node;

/// The keys that `items_from` replaces.
pub(super) const INHERITED: [&str; 3] = ["suite", "n", "seeds"];

/// Loads the plan of the prereg that has this id.
type LoadPlan<'a> = &'a dyn Fn(&str) -> Result<Plan, Diagnostic>;

/// Copies the inherited keys into each track that has `items_from`.
pub(super) fn fill_in(plan: &mut Node, load: LoadPlan<'_>) -> Result<(), Diagnostic> {
    let is_private = plan.get("private").is_some_and(|private| private.to_json() == true);
    let load = &|id: &str| {
        let source = load(id)?;
        if source.private && !is_private {
            let problem = format!("`{id}` is private, and this plan would put its items in git");
            return Err(Diagnostic::new(problem, "add `private: true` to this plan"));
        }
        Ok(source)
    };
    let Some(tracks) = plan.get_mut("tracks") else {
        return Ok(());
    };
    for (name, track) in tracks.entries_mut() {
        if let Some(id) = track.get("items_from").and_then(Node::text).map(str::to_owned) {
            inherit(track, name, &id, load).map_err(|e| e.under(["tracks", name]))?;
        }
    }
    Ok(())
}

fn inherit(track: &mut Node, name: &str, id: &str, load: LoadPlan<'_>) -> Result<(), Diagnostic> {
    if let Some(key) = INHERITED.into_iter().find(|key| track.get(key).is_some()) {
        let problem = format!("`items_from` stands in for `{key}`");
        return Err(Diagnostic::new(problem, "remove one of the two").under([key]));
    }
    let source = load(id).map_err(|e| e.under(["items_from"]))?;
    let theirs = &source.values["tracks"][name];
    if theirs.is_null() || !source.design.is_paired() {
        let problem = format!("`{id}` has no paired track named `{name}`");
        let names = source.tracks.iter().map(|track| &track.name).join(", ");
        let fix = format!("give this track the name of a paired track there: {names}");
        return Err(Diagnostic::new(problem, fix).under(["items_from"]));
    }
    for key in INHERITED {
        if let Some(value) = theirs.get(key) {
            track.set(key, value.into());
        }
    }
    // The other track may itself have `items_from`, with a `score` of its own.
    if let Some(score) = theirs.get("score")
        && let Some(suite) = track.get_mut("suite")
    {
        suite.set("score", score.into());
    }
    Ok(())
}
