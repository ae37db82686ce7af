//! Warnings about a plan that is valid, but probably not what its author means.

mod arms;
mod endpoints;
mod files;
mod items;
mod keys;
mod labels;
mod rules;

pub use labels::repeated_questions;

use crate::error::Result;
use crate::notice::{Notice, Notices};
use crate::prereg::{Plan, Root};
use crate::seal::Items;

/// Every warning about `plan` on these items, each once.
pub fn review(root: &Root, plan: &Plan, drawn: &Items) -> Result<Vec<Notice>> {
    let mut warnings = Notices::default();
    warnings.extend(keys::literal_keys(plan));
    warnings.extend(endpoints::claude_in_text_mode(plan));
    for track in &plan.tracks {
        let first = drawn.read(&track.name)?.next().transpose()?;
        if let Some(first) = &first {
            warnings.extend(arms::dropped_input(plan, track, first));
        }
        let is_shown_without_a_template =
            first.is_some_and(|item| item.has_history() || !item.attachments().is_empty());
        if plan.design.is_paired() {
            warnings.extend(arms::identical(plan, track, drawn)?);
            if !is_shown_without_a_template {
                warnings.extend(arms::ignoring_items(plan, track));
            }
        }
        warnings.extend(items::list_as_text(track, drawn)?);
        warnings.extend(items::contradicted_by_graph(root, track, drawn)?);
    }
    warnings.extend(endpoints::unmeasurable_budget(plan));
    warnings.extend(labels::repeated_questions(root, plan));
    warnings.extend(labels::unreachable_requirements(root, plan));
    warnings.extend(rules::unguarded(plan));
    warnings.extend(files::paths_as_prompts(plan));
    warnings.extend(files::without_fingerprint(root, plan));
    warnings.extend(files::tracked_questions(root, plan));
    Ok(warnings.iter().cloned().collect())
}
